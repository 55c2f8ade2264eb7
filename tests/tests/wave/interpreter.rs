//! Runs a function as a wave does: vector code changes only the lanes in exec.
//!
//! Registers and private memory start with noise, and so does a register after `killed` or `dead`. A
//! function that returns has to leave its caller's registers, lanes and stack as they were.

use std::collections::BTreeMap;

use fastrand::Rng;
use tdgen_runtime::Machine;
use tdgen_runtime::ir::{Block, Body, StackSlot};

use super::chip::Chip;
use super::decode::{Argument, Decoder, Step};
use super::operation::{Alu, Op, Test};

const MAX_STEPS: usize = 200_000;
/// Where global memory starts.
const BASE: u64 = 0x7_0000_1000;
/// The private bytes of each lane that belong to a function's callers.
const CALLERS_BYTES: u32 = 48;
/// A buffer descriptor of private memory, and the wave's place in that, which a kernel has to add.
const DESCRIPTOR: [u32; 4] = [0xffff_8000, 0x12, 0x3456, 0x789a];
const WAVE_OFFSET: u32 = 0x1_0000;

type Lanes = [u32; 64];

/// What a wave starts with.
#[derive(Clone)]
pub struct Launch {
    pub active: u64,
    pub argument: u32,
    pub memory: Vec<u32>,
}

struct Wave<'a> {
    body: &'a Body,
    lanes: usize,
    /// A scalar is in the first lane of its cell.
    cells: Vec<Lanes>,
    is_per_lane: &'a [bool],
    exec: Argument,
    vcc: Argument,
    condition: Argument,
    memory: Vec<u32>,
    /// By slot, until the frame is laid out, and by address.
    private: BTreeMap<(Option<StackSlot>, u32), Lanes>,
    lowest_private: u32,
    noise: Rng,
}

enum Next {
    Step,
    Block(Block),
    End,
}

/// Global memory after the function has run.
pub fn run(chip: &Chip, body: &Body, launch: &Launch) -> Result<Vec<u32>, String> {
    let mut decoder = Decoder::new(chip, body);
    let blocks = decoder.decode()?;
    let mut named = |name: &str| decoder.cells_of(chip.reg(name));
    let [lane, base, argument] = chip.names.arguments.map(&mut named);
    let (condition, stack_pointer) = (named(chip.names.condition), named(chip.names.stack_pointer));
    let mut given = |key| body.attribute(key).map(|name| named(&name[1..].to_uppercase()));
    let raw_descriptor = given("argumentInfo.privateSegmentBuffer.reg");
    let wave_offset = given("argumentInfo.privateSegmentWaveByteOffset.reg");
    let ready_descriptor = chip.uses_buffer().then(|| named("SGPR0_SGPR1_SGPR2_SGPR3"));
    let (exec, vcc) = (decoder.cells_of(chip.exec()), decoder.cells_of(chip.vcc()));

    let mut noise = Rng::with_seed(launch.argument.into());
    let is_called = blocks.iter().flatten().any(|step| step.op == Some(Op::Return));
    let mut wave = Wave {
        body,
        lanes: chip.lanes,
        cells: decoder.is_per_lane.iter().map(|_| [noise.u32(..); 64]).collect(),
        is_per_lane: &decoder.is_per_lane,
        exec: Argument::Cells(exec),
        vcc: Argument::Cells(vcc),
        condition: Argument::Cells(condition),
        memory: launch.memory.clone(),
        private: BTreeMap::new(),
        lowest_private: if is_called { CALLERS_BYTES } else { 0 },
        noise,
    };
    wave.set_scalar(&wave.exec.clone(), launch.active);
    wave.cells[lane[0]] = std::array::from_fn(|lane| lane as u32);
    wave.set_scalar(&Argument::Cells(base), BASE);
    wave.cells[argument[0]][0] = launch.argument;
    match (raw_descriptor.zip(wave_offset), ready_descriptor) {
        (Some((descriptor, offset)), _) => {
            descriptor.iter().zip(DESCRIPTOR).for_each(|(&cell, word)| wave.cells[cell][0] = word);
            wave.cells[offset[0]][0] = WAVE_OFFSET;
        }
        (_, descriptor) => {
            descriptor
                .iter()
                .flatten()
                .zip(wave_descriptor())
                .for_each(|(&cell, word)| wave.cells[cell][0] = word);
        }
    }
    if is_called {
        wave.cells[stack_pointer[0]][0] =
            CALLERS_BYTES * if chip.uses_buffer() { chip.lanes as u32 } else { 1 };
    }

    let before = wave.cells.clone();
    wave.run(&blocks)?;
    if is_called {
        let machine = Machine::of(body);
        for (reg, cell) in decoder.words() {
            let is_kept = machine.is_callee_saved(reg) || cell == stack_pointer[0];
            let differs = |lane: usize| wave.cells[cell][lane] != before[cell][lane];
            let is_lost = match wave.is_per_lane[cell] {
                true => {
                    (0..chip.lanes).any(|lane| differs(lane) && (is_kept || launch.active >> lane & 1 == 0))
                }
                false => is_kept && differs(0),
            };
            if is_lost {
                return Err(format!("the caller has lost {}", chip.tables.reg_name(reg)));
            }
        }
        if wave.scalar(&wave.exec) != launch.active {
            return Err("the function returns with other lanes than it had".to_owned());
        }
    }
    Ok(wave.memory)
}

fn wave_descriptor() -> [u32; 4] {
    let address = (u64::from(DESCRIPTOR[1]) << 32 | u64::from(DESCRIPTOR[0])) + u64::from(WAVE_OFFSET);
    [address as u32, (address >> 32) as u32, DESCRIPTOR[2], DESCRIPTOR[3]]
}

fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

fn cells(argument: &Argument) -> &[usize] {
    match argument {
        Argument::Cells(cells) => cells,
        other => panic!("{other:?} is not a register"),
    }
}

impl Wave<'_> {
    fn run(&mut self, blocks: &[Vec<Step>]) -> Result<(), String> {
        let (body, mut steps) = (self.body, 0);
        let mut block = body.layout()[0];
        while steps < MAX_STEPS {
            let mut next = body.layout().iter().skip_while(|&&other| other != block).nth(1).copied();
            steps += 1 + blocks[block.index()].len();
            for step in &blocks[block.index()] {
                let active = self.scalar(&self.exec);
                let at = |fault| {
                    format!("{fault}, at {} in {block:?}", body.tables().opcode_name(body.opcode(step.inst)))
                };
                match self.execute(step, active).map_err(at)? {
                    Next::Step => step.ended.iter().for_each(|&cell| self.scramble(cell, active)),
                    Next::Block(target) => {
                        next = Some(target);
                        break;
                    }
                    Next::End => return Ok(()),
                }
            }
            let is_successor = |&next: &Block| body.successors(block).iter().any(|edge| edge.to == next);
            block = next.filter(is_successor).ok_or(format!("{block:?} is left by no edge"))?;
        }
        Err("the function does not end".to_owned())
    }

    fn execute(&mut self, step: &Step, active: u64) -> Result<Next, String> {
        let (Some(op), arguments) = (step.op, &step.arguments[..]) else { return Ok(Next::Step) };
        let (scalar, vector) =
            (|at: usize| self.scalar(&arguments[at]), |at: usize| self.vector(&arguments[at], 0));
        let condition = self.scalar(&self.condition) & 1;
        match op {
            Op::ScalarMove | Op::VectorMove => self.copy(&arguments[0], &arguments[1], active)?,
            Op::Scalar(Alu::Add) | Op::AddWithCarry => {
                let carry = if op == Op::AddWithCarry { condition } else { 0 };
                let sum = u64::from(scalar(1) as u32) + u64::from(scalar(2) as u32) + carry;
                self.set_scalar(&arguments[0], sum);
                self.set_condition(step, sum >> 32 != 0);
            }
            Op::Scalar(alu) => {
                self.set_scalar(&arguments[0], alu.apply(scalar(1), scalar(2)));
                self.set_condition(step, self.scalar(&arguments[0]) != 0);
            }
            Op::SaveExec(alu) => {
                self.set_scalar(&self.exec.clone(), alu.apply(scalar(1), active));
                self.set_scalar(&arguments[0], active);
                self.set_condition(step, self.scalar(&self.exec) != 0);
            }
            Op::ScalarCompare(relation) => {
                self.set_condition(step, relation.holds(scalar(0) as u32, scalar(1) as u32))
            }
            Op::ScalarSelect => self.set_scalar(&arguments[0], scalar(if condition != 0 { 1 } else { 2 })),
            Op::Vector(alu) => {
                let (a, b, result) = (vector(1), vector(2), cells(&arguments[0])[0]);
                lanes_of(active).for_each(|lane| self.cells[result][lane] = alu.on_words(a[lane], b[lane]));
            }
            Op::Select => {
                let (sides, mask, result) = ([vector(1), vector(2)], scalar(3), cells(&arguments[0])[0]);
                lanes_of(active)
                    .for_each(|lane| self.cells[result][lane] = sides[(mask >> lane & 1) as usize][lane]);
            }
            Op::Compare(relation) | Op::CompareToExec(relation) => {
                let (a, b) = (vector(arguments.len() - 2), vector(arguments.len() - 1));
                let mask = lanes_of(active)
                    .filter(|&lane| relation.holds(a[lane], b[lane]))
                    .map(|lane| 1 << lane)
                    .sum();
                self.set_scalar(&if arguments.len() == 3 { &arguments[0] } else { &self.exec }.clone(), mask);
            }
            Op::ReadLane => self.set_scalar(&arguments[0], vector(1)[scalar(2) as usize % self.lanes].into()),
            Op::WriteLane => {
                let (word, lane) = (scalar(1) as u32, scalar(2) as usize % self.lanes);
                self.cells[cells(&arguments[0])[0]][lane] = word;
            }
            Op::Load | Op::Store => self.access_global(arguments, op == Op::Load, active)?,
            Op::LoadPrivate | Op::StorePrivate | Op::Reload | Op::Spill => {
                let offset = arguments.get(2).map_or(0, |offset| self.scalar(offset) as u32);
                let loads = matches!(op, Op::LoadPrivate | Op::Reload);
                self.access_private(&arguments[0], &arguments[1], offset, loads, active)?;
            }
            Op::LoadBuffer | Op::StoreBuffer => {
                if !cells(&arguments[3]).iter().map(|&cell| self.cells[cell][0]).eq(wave_descriptor()) {
                    return Err("the descriptor is not that of the wave's private memory".to_owned());
                } else if scalar(2) >= 4096 {
                    return Err("the offset does not fit".to_owned());
                }
                let offset = (scalar(1) as u32 / self.lanes as u32) + scalar(2) as u32;
                let index = arguments.get(4).unwrap_or(&Argument::Constant(0));
                self.access_private(&arguments[0], index, offset, op == Op::LoadBuffer, active)?;
            }
            Op::Branch(test) => {
                let is_taken = match test {
                    Test::Always => true,
                    Test::Condition => condition != 0,
                    Test::Vcc => self.scalar(&self.vcc) != 0,
                    Test::NoLane => active == 0,
                    Test::AnyLane => active != 0,
                };
                if let (true, Argument::Block(target)) = (is_taken, &arguments[0]) {
                    return Ok(Next::Block(*target));
                }
            }
            Op::End | Op::Return => return Ok(Next::End),
            Op::If | Op::Else | Op::IfBreak | Op::Loop | Op::EndRegion => {
                return Err("control flow is not lowered".to_owned());
            }
        }
        Ok(Next::Step)
    }

    fn scalar(&self, argument: &Argument) -> u64 {
        match argument {
            Argument::Constant(value) => *value as u64,
            _ => cells(argument).iter().rfold(0, |high, &cell| high << 32 | u64::from(self.cells[cell][0])),
        }
    }

    fn vector(&self, argument: &Argument, word: usize) -> Lanes {
        match argument {
            Argument::Constant(value) => [(value >> (32 * word)) as u32; 64],
            _ if self.is_per_lane[cells(argument)[word]] => self.cells[cells(argument)[word]],
            _ => [self.cells[cells(argument)[word]][0]; 64],
        }
    }

    fn set_scalar(&mut self, register: &Argument, value: u64) {
        for (word, &cell) in cells(register).iter().enumerate() {
            self.cells[cell][0] = (value >> (32 * word)) as u32;
        }
    }

    fn set_condition(&mut self, step: &Step, holds: bool) {
        if step.sets_condition {
            self.cells[cells(&self.condition)[0]][0] = holds.into();
        }
    }

    /// The lanes of a cell that an instruction moves.
    fn moved(&self, cell: usize, active: u64) -> impl Iterator<Item = usize> + use<> {
        lanes_of(if self.is_per_lane[cell] { active } else { 1 })
    }

    fn scramble(&mut self, cell: usize, active: u64) {
        let noise = self.noise.u32(..);
        self.moved(cell, active).for_each(|lane| self.cells[cell][lane] = noise);
    }

    fn copy(&mut self, to: &Argument, from: &Argument, active: u64) -> Result<(), String> {
        if matches!(from, Argument::Cells(from) if self.is_per_lane[from[0]] && !self.is_per_lane[cells(to)[0]])
        {
            return Err("a vector register is copied to a scalar one".to_owned());
        }
        let words: Vec<_> = (0..cells(to).len()).map(|word| self.vector(from, word)).collect();
        for (&cell, word) in cells(to).iter().zip(words) {
            self.moved(cell, active).for_each(|lane| self.cells[cell][lane] = word[lane]);
        }
        Ok(())
    }

    fn access_global(&mut self, arguments: &[Argument], loads: bool, active: u64) -> Result<(), String> {
        let start = self.scalar(&arguments[1]).wrapping_sub(BASE).wrapping_add(self.scalar(&arguments[3]));
        let indices = self.vector(&arguments[2], 0);
        for (word, &cell) in cells(&arguments[0]).iter().enumerate() {
            for lane in lanes_of(active) {
                let index = start.wrapping_add(indices[lane].into()) as usize / 4 + word;
                let place = self.memory.get_mut(index).ok_or("an address is outside memory")?;
                if loads { self.cells[cell][lane] = *place } else { *place = self.cells[cell][lane] }
            }
        }
        Ok(())
    }

    fn access_private(
        &mut self,
        data: &Argument,
        base: &Argument,
        offset: u32,
        loads: bool,
        active: u64,
    ) -> Result<(), String> {
        let (slot, bases) = match base {
            Argument::Slot(slot) => (Some(*slot), [0; 64]),
            _ => (None, self.vector(base, 0)),
        };
        for (word, &cell) in cells(data).iter().enumerate() {
            let mut lanes = if self.is_per_lane[cell] { active } else { 1 };
            while let Some(first) = lanes_of(lanes).next() {
                let address = bases[first].wrapping_add(offset).wrapping_add(4 * word as u32);
                let room = match slot {
                    Some(slot) => 0..self.body.frame[slot].size as u32,
                    None => {
                        self.lowest_private..self.lowest_private + self.body.frame.size.unwrap_or(0) as u32
                    }
                };
                if !room.contains(&address) || !address.is_multiple_of(4) {
                    return Err(format!("the private address {address} is not a word in {room:?}"));
                }
                let noise = self.noise.u32(..);
                let place = self.private.entry((slot, address)).or_insert([noise; 64]);
                for lane in lanes_of(lanes).filter(|&lane| bases[lane] == bases[first]) {
                    if loads {
                        self.cells[cell][lane] = place[lane]
                    } else {
                        place[lane] = self.cells[cell][lane]
                    }
                    lanes &= !(1 << lane);
                }
            }
        }
        Ok(())
    }
}
