//! Instructions whose operands cannot all stand in their values' own virtual registers.
//!
//! ```text
//! read(a).fixed(R)               $r = COPY %a;  OP $r
//! read(a).in_class(C)            %t = COPY %a;  OP %t
//! write(d).tied_to(1), read(a)   %d = COPY %a;  %d = OP %d
//! write(d).fixed(R)              $r = OP;  %d = COPY $r
//! ```
//!
//! The copies to and from fixed registers are the nearest to the instruction, and are each between a
//! register and a class that has it. So they can be allocated however few registers are left.

use super::calls::OpenCall;
use super::constraint::{Refinements, Role, Untyped};
use super::lowering::Lowering;
use super::{Edge, Fault, Value};
use crate::ir::{AnyReg, Block, Inst, Operand, OperandFlags, OperandValue};
use crate::tables::{ClassId, OpcodeId, PhysReg, Tables, VirtReg};

pub(super) struct Placing {
    given: Vec<Untyped>,
    places: Vec<Place>,
    /// The copies that follow the instruction, in order.
    pub results: Vec<(VirtReg, AnyReg)>,
    /// For each unit, the last fixed registers that had it before and after the reads.
    claims: Vec<[Claim; 2]>,
    /// Numbers the instructions, so that claims need no clearing.
    serial: u64,
}

/// An operand on its way to a register.
#[derive(Clone, Copy)]
struct Place {
    /// The virtual register of its value.
    own: VirtReg,
    /// The one that it stands in, or passes through on its way to or from `fixed`.
    through: VirtReg,
    class: ClassId,
    fixed: Option<PhysReg>,
    /// For a read, the write that is tied to it.
    tied_from: Option<usize>,
}

#[derive(Clone, Copy, Default)]
struct Claim {
    serial: u64,
    reg: PhysReg,
    /// The value that is read there, if other reads may share the register.
    value: Option<Value>,
}

pub(super) const BEFORE: usize = 0;
const AFTER: usize = 1;

impl Placing {
    pub fn new(tables: &Tables) -> Self {
        let claims = vec![[Claim::default(); 2]; tables.unit_count()];
        Self { given: Vec::new(), places: Vec::new(), results: Vec::new(), claims, serial: 0 }
    }

    #[inline]
    pub fn start_instruction(&mut self) {
        self.serial += 1;
    }

    /// Takes a fixed register, and says whether it did not hold this very value already.
    #[inline]
    pub fn claim(
        &mut self,
        tables: &Tables,
        time: usize,
        reg: PhysReg,
        value: Option<Value>,
    ) -> Result<bool, Fault> {
        for unit in tables.units(reg) {
            let claim = &mut self.claims[unit.index()][time];
            if claim.serial == self.serial {
                let is_same = claim.reg == reg && value.is_some() && claim.value == value;
                return if is_same { Ok(false) } else { Err(Fault::Overlap(claim.reg, reg)) };
            }
            *claim = Claim { serial: self.serial, reg, value };
        }
        Ok(true)
    }
}

impl Lowering {
    /// Sets the constraints of the next instruction.
    #[inline(never)]
    pub fn give<'a>(&mut self, constraints: impl Iterator<Item = &'a Untyped>) {
        self.placing.given.clear();
        self.placing.given.extend(constraints);
    }

    /// Adds the instruction that was given. A terminator that writes comes with its edges.
    pub fn constrained_inst(
        &mut self,
        opcode: OpcodeId,
        tag: u32,
        block: Block,
        edges: &[Edge<'_>],
    ) -> Result<(), Fault> {
        let (first_inst, first_opening) = (self.body.inst_count(), self.flow.openings.len());
        self.note_operands(tag, block)?;
        let is_terminator = opcode != self.opcodes.ordinary;
        let given = || self.placing.given.iter();
        let is_open_call = given().any(|it| matches!(it.role, Role::ClobberAllBut(_)))
            && given().any(|it| it.fixed().is_none() && matches!(it.role, Role::Write(_) | Role::Scratch(_)));
        let inst = self.place_operands(opcode, tag, is_terminator || is_open_call)?;
        if is_terminator {
            self.leave(block, tag, edges, true)?;
        } else {
            for index in 0..self.placing.results.len() {
                let (to, from) = self.placing.results[index];
                self.push_copy(Operand::def(to), Operand::read(from));
            }
        }
        if is_open_call {
            let (code, openings) =
                (first_inst..self.body.inst_count(), first_opening..self.flow.openings.len());
            self.open_calls.push(OpenCall { block, tag, inst, code, openings });
        }
        Ok(())
    }

    /// Checks each operand, and notes what is read and written.
    fn note_operands(&mut self, tag: u32, block: Block) -> Result<(), Fault> {
        self.placing.start_instruction();
        self.placing.places.clear();
        self.values.start_instruction();
        for index in 0..self.placing.given.len() {
            let given @ Untyped { role, refinements, .. } = self.placing.given[index];
            let (fixed, class) = (given.fixed(), given.class());
            let own = match role {
                Role::Read(value) if !refinements.intersects(Refinements::EARLY | Refinements::TIED) => {
                    self.values.count_read(value, block, tag)?
                }
                Role::Write(value) => self.values.reg(value)?,
                Role::Scratch(class) => {
                    self.require_allocatable(class)?;
                    self.body.new_virt_reg(class)
                }
                Role::Clobber(_) if Refinements::EARLY.contains(refinements) => continue,
                Role::ClobberAllBut(_) if refinements.is_empty() => continue,
                _ => return Err(Fault::Meaningless(index)),
            };
            if index != self.placing.places.len() {
                return Err(Fault::OperandAfterClobber(index));
            }
            if let Some(class) = class {
                self.require_allocatable(class)?;
                self.require_same_size(self.body.class(own), class)?;
            }
            let class = class.unwrap_or(self.body.class(own));
            self.placing.places.push(Place { own, through: own, class, fixed, tied_from: None });
        }
        for index in 0..self.placing.places.len() {
            if let Role::Write(value) = self.placing.given[index].role {
                self.values.write_once(value, block)?;
            }
        }
        Ok(())
    }

    /// Adds the instruction and the copies before it, and lists those after it in `placing.results`.
    fn place_operands(
        &mut self,
        opcode: OpcodeId,
        tag: u32,
        sets_results_apart: bool,
    ) -> Result<Inst, Fault> {
        let count = self.placing.places.len();
        for index in 0..count {
            if !matches!(self.placing.given[index].role, Role::Read(_)) {
                self.place_write(index, sets_results_apart)?;
            }
        }
        for index in 0..count {
            if let Role::Read(value) = self.placing.given[index].role {
                self.place_read(index, value)?;
            }
        }
        self.operands.clear();
        self.placing.results.clear();
        let mut first_result = None;
        for index in 0..count {
            let operand = self.operand(index)?;
            if operand.is_def() && operand.virt().is_some() {
                first_result = first_result.or(Some(index));
            }
            self.operands.push(operand);
        }
        self.add_clobbers()?;

        let swapped = first_result.unwrap_or(0);
        if swapped != 0 {
            self.operands.swap(0, swapped);
        }
        let inst = self.body.new_raw_inst(opcode, &self.operands);
        self.push_tagged(inst, tag, count, swapped);
        let moved = |index| match index {
            0 => swapped,
            _ if index == swapped => 0,
            _ => index,
        };
        for (index, place) in self.placing.places.iter().enumerate() {
            if let Some(write) = place.tied_from {
                self.body.tie(inst, moved(write), moved(index));
            }
            if place.through != place.own && matches!(self.placing.given[index].role, Role::Write(_)) {
                self.placing.results.push((place.own, place.through.into()));
            }
        }
        Ok(inst)
    }

    fn place_write(&mut self, index: usize, is_set_apart: bool) -> Result<(), Fault> {
        let given = self.placing.given[index];
        let (role, tied_to, is_early) = (given.role, given.tied_to(), given.is_early());
        let mut place = self.placing.places[index];
        let mut is_in_place = false;
        if let Some(source) = tied_to {
            let is_read = matches!(self.placing.given.get(source), Some(Untyped { role: Role::Read(_), .. }));
            let read = self.placing.places.get_mut(source).filter(|read| is_read && read.tied_from.is_none());
            let Some(read) = read else { return Err(Fault::BadTie(index)) };
            match (place.fixed, read.fixed) {
                (Some(a), Some(b)) if a != b => return Err(Fault::TiedApart(a, b)),
                (None, None) => {
                    let Some(common) = self.tables.common_sub_class(place.class, read.class) else {
                        return Err(Fault::NoCommonClass(place.class, read.class));
                    };
                    place.class = common;
                }
                (a, b) => (place.fixed, read.fixed) = (a.or(b), a.or(b)),
            }
            read.tied_from = Some(index);
            is_in_place = read.own == place.own;
        }
        // The value's own register will not do if its old contents are needed after it is overwritten.
        let other_reads = match role {
            Role::Write(value) => self.values.reads_here(value) - u32::from(is_in_place),
            _ => 0,
        };
        let is_overwritten_soon = is_early || tied_to.is_some() && !is_in_place;
        let is_apart =
            is_set_apart && matches!(role, Role::Write(_)) || other_reads != 0 && is_overwritten_soon;
        if !self.serves(place.own, place)? || is_apart && place.fixed.is_none() {
            place.through = self.body.new_virt_reg(place.class);
        }
        self.placing.places[index] = place;
        Ok(())
    }

    fn place_read(&mut self, index: usize, value: Value) -> Result<(), Fault> {
        let mut place = self.placing.places[index];
        match place.tied_from {
            Some(write) if place.fixed.is_none() => place.through = self.placing.places[write].through,
            _ if self.serves(place.own, place)? => {}
            _ => place.through = self.body.new_virt_reg(place.class),
        }
        if place.through != place.own {
            self.push_copy(Operand::def(place.through), Operand::read(place.own));
        }
        if (place.fixed.is_some() || place.tied_from.is_some()) && !self.is_overwritten_early(place) {
            self.values.set_copy_here(value, place.fixed.map_or(place.through.into(), AnyReg::Phys));
        }
        self.placing.places[index] = place;
        Ok(())
    }

    /// Whether an operand can stand in a virtual register, or be copied straight between it and its fixed one.
    #[inline]
    fn serves(&self, reg: VirtReg, place: Place) -> Result<bool, Fault> {
        let class = self.body.class(reg);
        Ok(match place.fixed {
            Some(fixed) => {
                self.require_member(fixed, place.class)?;
                class == place.class || self.tables.contains(class, fixed)
            }
            // Not even a sub-class will do: the other operands may need its registers.
            None => class == place.class,
        })
    }

    fn is_overwritten_early(&self, read: Place) -> bool {
        read.tied_from.is_some_and(|write| self.placing.given[write].is_early())
    }

    /// The finished operand. A fixed one gets its copy here.
    fn operand(&mut self, index: usize) -> Result<Operand, Fault> {
        let (given, place) = (self.placing.given[index], self.placing.places[index]);
        let reg = place.fixed.map_or(place.through.into(), AnyReg::Phys);
        let Role::Read(value) = given.role else {
            if let Some(fixed) = place.fixed {
                self.placing.claim(self.tables, AFTER, fixed, None)?;
                if given.is_early() && given.tied_to().is_none() {
                    self.placing.claim(self.tables, BEFORE, fixed, None)?;
                }
                if matches!(given.role, Role::Write(_)) {
                    self.placing.results.push((place.through, reg));
                }
            }
            let mut def = Operand::implicit_def(reg);
            def.set(OperandFlags::EARLY_CLOBBER, given.is_early());
            return Ok(def);
        };
        if let Some(fixed) = place.fixed {
            if self.tables.is_constant(fixed) {
                return Err(Fault::ConstantRegister(fixed));
            }
            let shared = (!self.is_overwritten_early(place)).then_some(value);
            if self.placing.claim(self.tables, BEFORE, fixed, shared)? {
                self.push_copy(Operand::def(fixed), Operand::read(place.through));
            }
            return Ok(Operand::implicit_read(reg));
        }
        // Reading the copy that another operand has made may end the value's life before the instruction.
        let fits = |&copy: &AnyReg| match copy {
            AnyReg::Phys(copy) => self.tables.contains(place.class, copy),
            AnyReg::Virt(copy) => self.tables.is_sub_class(self.body.class(copy), place.class),
        };
        let copy = self.values.copy_here(value).filter(|_| place.tied_from.is_none()).filter(fits);
        Ok(Operand::implicit_read(copy.unwrap_or(reg)))
    }

    fn add_clobbers(&mut self) -> Result<(), Fault> {
        let Placing { given, places, claims, serial, .. } = &self.placing;
        for clobber in &given[places.len()..] {
            self.operands.push(match clobber.role {
                Role::Clobber(reg) if clobber.is_early() => {
                    let mut earlier = self.tables.units(reg).iter().map(|unit| claims[unit.index()][BEFORE]);
                    if let Some(claim) = earlier.find(|claim| claim.serial == *serial) {
                        return Err(Fault::Overlap(claim.reg, reg));
                    }
                    Operand::implicit_def(reg).with(OperandFlags::EARLY_CLOBBER)
                }
                Role::Clobber(reg) => Operand::implicit_def(reg),
                Role::ClobberAllBut(mask) => {
                    self.body.frame.makes_calls = true;
                    Operand::new(OperandValue::RegMask(mask))
                }
                _ => unreachable!("no operand follows a clobber"),
            });
        }
        Ok(())
    }
}
