//! Runs a program and its allocation side by side. Each write makes up new contents, and each read must
//! find its value's in its register.

use std::collections::{BTreeMap, HashMap};

use fastrand::Rng;
use tdgen_runtime::constraints::{Allocation, Block, Slot, Step, Value};
use tdgen_runtime::tables::{HwModeId, PhysReg, SubRegId, Target, TargetEnum};

use super::program::{Inst, Program, Statement};

/// One number for each smallest part of a register, from the lowest up. 0 is rubbish.
type Contents = Vec<u64>;

struct Simulator<'a, T: Target> {
    program: &'a Program<T>,
    allocation: &'a Allocation<'a, T>,
    values: HashMap<Value, Contents>,
    parts: HashMap<PhysReg, u64>,
    memory: BTreeMap<(&'static str, u32), (u32, Contents)>,
    made_up: u64,
}

/// Follows one random path. A failure is described.
pub fn run<T: Target>(program: &Program<T>, allocation: &Allocation<'_, T>, seed: u64) -> Result<(), String> {
    let (values, parts, memory) = Default::default();
    let mut simulator = Simulator { program, allocation, values, parts, memory, made_up: 0 };
    program.arguments.iter().for_each(|&(value, reg)| simulator.write(Some(value), reg));
    let (mut rng, mut number) = (Rng::with_seed(seed), 0);
    for _ in 0..20 {
        simulator.block(number).map_err(|fault| format!("in bb.{number}: {fault}"))?;
        let Some((to, arguments, _)) = rng.choice(&program.blocks[number].edges) else { break };
        let passed: Vec<_> = arguments.iter().map(|value| simulator.values[value].clone()).collect();
        simulator.values.extend(program.blocks[*to].parameters.iter().copied().zip(passed));
        number = *to;
    }
    Ok(())
}

fn smallest_parts<T: Target>(reg: PhysReg) -> Vec<PhysReg> {
    let tables = T::TABLES;
    let mut parts: Vec<_> =
        tables.sub_regs(reg).filter(|part| tables.sub_regs(part.1).next().is_none()).collect();
    parts.sort_by_key(|part| tables.sub_reg_range(part.0, HwModeId::DEFAULT));
    if parts.is_empty() { vec![reg] } else { parts.iter().map(|part| part.1).collect() }
}

impl<T: Target> Simulator<'_, T> {
    fn block(&mut self, number: usize) -> Result<(), String> {
        let block = &self.program.blocks[number];
        let mut steps = self.allocation.steps(Block::new(number));
        for statement in block.statements.iter().chain([&Statement::Inst(block.terminator)]) {
            let (to, contents) = match *statement {
                Statement::Inst(tag) => {
                    self.up_to(tag, &mut steps).map_err(|fault| format!("at #{tag}: {fault}"))?;
                    continue;
                }
                Statement::Copy(to, from) => (to, self.values[&from].clone()),
                Statement::Extract(to, from, part) => {
                    let whole = &self.values[&from];
                    let offset =
                        T::TABLES.sub_reg_range(Into::<SubRegId>::into(part), HwModeId::DEFAULT).unwrap().0;
                    (to, whole.chunks(whole.len() / 2).nth(usize::from(offset != 0)).unwrap().to_vec())
                }
                Statement::Combine(to, ref parts) => {
                    (to, parts.iter().flat_map(|it| self.values[&it.1].clone()).collect())
                }
            };
            self.values.insert(to, contents);
        }
        steps.next().map_or(Ok(()), |step| Err(format!("{step:?} follows the terminator")))
    }

    fn up_to<'a>(
        &mut self,
        wanted: u32,
        steps: &mut impl Iterator<Item = Step<'a, T>>,
    ) -> Result<(), String> {
        for step in steps {
            match step {
                Step::Inst { tag, regs } if tag == wanted => {
                    return self.inst(&self.program.insts[tag as usize], regs);
                }
                Step::Inst { tag, .. } => return Err(format!("#{tag} comes first")),
                Step::Move { to, from } if to == from => return Err(format!("{to} is moved to itself")),
                Step::Move { to, from } => self.set(to, self.get(from)),
                Step::Spill { to: Slot { area, offset, bytes }, from } => {
                    if offset + bytes > self.allocation.area_size(area) {
                        return Err(format!("{step:?} is outside the frame"));
                    }
                    self.memory.retain(|&(other, at), old| {
                        other != area || at + old.0 <= offset || offset + bytes <= at
                    });
                    self.memory.insert((area, offset), (bytes, self.get(from)));
                }
                Step::Reload { to, from } => {
                    let stored =
                        self.memory.get(&(from.area, from.offset)).filter(|stored| stored.0 == from.bytes);
                    self.set(to, stored.map(|stored| stored.1.clone()).unwrap_or_default());
                }
            }
        }
        Err("it is missing".to_owned())
    }

    fn inst(&mut self, inst: &Inst<T>, regs: &[T::Reg]) -> Result<(), String> {
        let tables = T::TABLES;
        let operands = || inst.operands.iter().zip(regs.iter().copied()).enumerate();
        assert_eq!(regs.len(), inst.operands.len());
        for (index, (operand, reg)) in operands() {
            let is_apart = |(other, (them, theirs)): (usize, (&super::program::Operand<T>, T::Reg))| {
                let must_differ =
                    other != index && (them.is_write || operand.is_early && operand.tied_to != Some(other));
                !(operand.is_write && must_differ && tables.overlaps(reg.id(), theirs.id()))
            };
            let is_spared = |&(clobbered, is_early): &(T::Reg, bool)| {
                !tables.overlaps(reg.id(), clobbered.id()) || !is_early && !operand.is_write
            };
            let is_right = tables.contains(operand.class.id(), reg.id())
                && operand.fixed.is_none_or(|fixed| fixed == reg)
                && operand.tied_to.is_none_or(|source| regs[source] == reg)
                && operands().all(is_apart)
                && inst.clobbers.iter().all(is_spared);
            if !is_right {
                return Err(format!("operand {index} may not be in {reg}"));
            }
            if let Some(value) =
                operand.value.filter(|value| !operand.is_write && self.values[value] != self.get(reg))
            {
                return Err(format!("{reg} does not hold {value:?}"));
            }
        }
        inst.clobbers.iter().for_each(|&(reg, _)| self.set(reg, Vec::new()));
        self.parts.retain(|&part, _| inst.mask.is_none_or(|mask| tables.mask_preserves(mask.id(), part)));
        operands()
            .filter(|it| it.1.0.is_write)
            .for_each(|(_, (operand, reg))| self.write(operand.value, reg));
        Ok(())
    }

    fn write(&mut self, value: Option<Value>, reg: T::Reg) {
        let contents: Contents = (self.made_up + 1..).take(smallest_parts::<T>(reg.id()).len()).collect();
        self.made_up += contents.len() as u64;
        self.set(reg, contents.clone());
        self.values.extend(value.zip(Some(contents)));
    }

    fn get(&self, reg: T::Reg) -> Contents {
        smallest_parts::<T>(reg.id()).iter().map(|part| self.parts.get(part).copied().unwrap_or(0)).collect()
    }

    fn set(&mut self, reg: T::Reg, contents: Contents) {
        self.parts.extend(smallest_parts::<T>(reg.id()).into_iter().zip(contents.into_iter().chain([0; 64])));
    }
}
