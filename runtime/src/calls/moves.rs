//! The code that takes values to their places and back.
//!
//! A piece that is one part of its value moves as that part's register. Any other, such as a word
//! that holds two fields, is cut from an image of the value in memory, so that a target needs no
//! rules for shifts and masks. Memory is taken to be little-endian.

use super::assign::{Location, Piece, Placed};
use super::types::{Layout, Regs, value_class};
use crate::ir::{Block, Body, Inst, Operand, SlotKind, StackObject, StackSlot};
use crate::tables::rules::{CallRule, Template, TemplateOperand, ValueClass, ValueType};
use crate::tables::{ClassId, PhysReg, VirtReg};
use crate::{Error, Machine};

/// Appends to one block.
pub(super) struct Mover<'a> {
    pub machine: &'a Machine,
    pub rule: &'static CallRule,
    pub body: &'a mut Body,
    pub block: Block,
    /// Where the stack arguments of a call go.
    pub outgoing: Option<StackSlot>,
    /// The registers that values have been given to or taken from.
    pub registers: Vec<(PhysReg, VirtReg)>,
}

/// A stack slot or a register, and an offset from it.
#[derive(Clone, Copy)]
pub(super) struct Address(Operand, i64);

impl Address {
    pub fn of_slot(slot: StackSlot) -> Self {
        Self(Operand::slot(slot), 0)
    }

    pub fn in_reg(reg: VirtReg) -> Self {
        Self(Operand::read(reg), 0)
    }

    fn plus(self, offset: u32) -> Self {
        Self(self.0, self.1 + i64::from(offset))
    }
}

/// The part that a piece is, if it is one.
fn only_part(layout: &Layout, piece: &Piece) -> Option<usize> {
    let parts = layout.parts_in(piece.offset, piece.cut.bytes);
    let part = layout.parts.get(parts.start).filter(|_| parts.len() == 1)?;
    (part.offset == piece.offset && part.ty.bytes <= piece.cut.bytes).then_some(parts.start)
}

/// Values and their places.
impl Mover<'_> {
    /// Stores what goes on the stack, and adds what goes in registers to [`Self::registers`].
    pub fn give(&mut self, placed: &Placed, mut value: Regs) -> Result<(), Error> {
        let mut layout = &placed.layout;
        self.check(layout, value)?;
        if let Some(pointer) = &placed.address {
            let copy = Address::of_slot(self.new_slot(layout));
            self.store_all(layout, value, copy)?;
            (layout, value) = (pointer, self.address_of(copy)?.into());
        }
        let mut image = None;
        for piece in &placed.pieces {
            let (reg, ty) = match self.movable_part(layout, piece)? {
                Some(number) => self.promote(layout, piece, value.get(number), layout.parts[number].ty)?,
                None => {
                    if image.is_none() {
                        image = Some(self.new_image(layout, &placed.pieces));
                        image.map_or(Ok(()), |image| self.store_all(layout, value, image))?;
                    }
                    let word = self.new_reg(piece.ty)?;
                    image.map_or(Ok(()), |image| self.load(piece.ty, word, image.plus(piece.offset)))?;
                    (word, piece.ty)
                }
            };
            match (piece.location, self.outgoing) {
                (Location::Reg(place), _) => {
                    let (place, class) = self.register_for(place, ty, piece)?;
                    let reg = if class == self.rule_of(ty)?.class { reg } else { self.copied(reg, class) };
                    self.registers.push((place, reg));
                }
                (Location::Stack(offset), Some(area)) => {
                    self.store(ty, reg, Address::of_slot(area).plus(offset))?
                }
                (Location::Stack(_), None) => unreachable!("only the arguments of a call go on the stack"),
            }
        }
        Ok(())
    }

    /// Reads values from their places. All registers are read first, so that no other code can overwrite one.
    pub fn take<'p>(&mut self, all: impl Iterator<Item = &'p Placed> + Clone) -> Result<Vec<Regs>, Error> {
        let passed = |placed: &'p Placed| placed.address.as_deref().unwrap_or(&placed.layout);
        let mut values = Vec::new();
        for placed in all.clone() {
            let (layout, value) = (passed(placed), passed(placed).new_regs(self.body));
            for piece in &placed.pieces {
                let Location::Reg(place) = piece.location else { continue };
                let part = self.movable_part(layout, piece)?;
                let (place, class) =
                    self.register_for(place, part.map_or(piece.ty, |part| layout.parts[part].ty), piece)?;
                let own = part.filter(|&part| layout.parts[part].class == class).map(|part| value.get(part));
                let reg = own.unwrap_or_else(|| self.body.new_virt_reg(class));
                self.copy(reg, Operand::read(place));
                self.registers.push((place, reg));
            }
            values.push(value);
        }
        let mut next_register = 0;
        for (placed, value) in all.zip(&mut values) {
            self.assemble(passed(placed), &placed.pieces, *value, &mut next_register)?;
            if placed.address.is_some() {
                *value = self.load_all(&placed.layout, Address::in_reg(value.get(0)))?;
            }
        }
        Ok(values)
    }

    /// Sets the parts of a value that were not simply copied from a register.
    fn assemble(
        &mut self,
        layout: &Layout,
        pieces: &[Piece],
        value: Regs,
        next_register: &mut usize,
    ) -> Result<(), Error> {
        let (mut image, mut cut) = (None, Vec::new());
        for piece in pieces {
            let part = self.movable_part(layout, piece)?;
            let reg = match piece.location {
                Location::Reg(_) => self.registers[std::mem::replace(next_register, *next_register + 1)].1,
                Location::Stack(offset) => {
                    let ty = part.map_or(piece.ty, |part| layout.parts[part].ty);
                    let reg = part.map_or_else(|| self.new_reg(ty), |part| Ok(value.get(part)))?;
                    let alignment = 1 << (offset | self.machine.stack_alignment()).trailing_zeros();
                    let object =
                        StackObject::new(SlotKind::Fixed { immutable: true }, ty.bytes.into(), alignment);
                    let slot = self.body.frame.add(StackObject { offset: offset.into(), ..object });
                    self.load(ty, reg, Address::of_slot(slot))?;
                    reg
                }
            };
            match part {
                Some(part) if value.get(part) == reg => {}
                Some(part) => self.copy(value.get(part), Operand::read(reg)),
                None => {
                    let image = *image.get_or_insert_with(|| self.new_image(layout, pieces));
                    self.store(piece.ty, reg, image.plus(piece.offset))?;
                    cut.extend(layout.parts_in(piece.offset, piece.cut.bytes).map(|part| (part, image)));
                }
            }
        }
        cut.dedup_by_key(|&mut (part, _)| part);
        cut.into_iter().try_for_each(|(number, image)| {
            let part = layout.parts[number];
            self.load(part.ty, value.get(number), image.plus(part.offset))
        })
    }

    /// The part that a piece is, unless it can only get to its register through memory.
    fn movable_part(&self, layout: &Layout, piece: &Piece) -> Result<Option<usize>, Error> {
        let (Some(number), Location::Reg(place)) = (only_part(layout, piece), piece.location) else {
            return Ok(only_part(layout, piece));
        };
        let (tables, own) = (self.machine.tables(), layout.parts[number].class);
        if piece.promoted.is_some() || self.fitting(place, own).is_some() {
            return Ok(Some(number));
        }
        let other = self.rule_of(piece.ty)?.class;
        let copies = |to, from| {
            let mut rules = self.machine.applying(tables.rules().copies);
            rules.any(|rule| tables.is_sub_class(to, rule.to) && tables.is_sub_class(from, rule.from))
        };
        Ok((copies(own, other) && copies(other, own)).then_some(number))
    }

    /// `place` or its low part, and the class that has it: that of `ty` if possible, or else the piece's.
    fn register_for(
        &self,
        place: PhysReg,
        ty: ValueType,
        piece: &Piece,
    ) -> Result<(PhysReg, ClassId), Error> {
        let classes = [ty, piece.ty].into_iter().filter_map(|ty| value_class(self.machine, ty));
        classes.into_iter().find_map(|rule| Some((self.fitting(place, rule.class)?, rule.class))).ok_or_else(
            || {
                let place = self.machine.tables().reg_name(place);
                self.error(format!(
                    "the convention puts {} in {place}, which its `ValueClass` lacks",
                    describe(piece.ty)
                ))
            },
        )
    }

    fn fitting(&self, place: PhysReg, class: ClassId) -> Option<PhysReg> {
        let tables = self.machine.tables();
        let is_low =
            |index| tables.sub_reg_range(index, self.machine.hw_mode()).is_some_and(|range| range.0 == 0);
        let low_parts = tables.sub_regs(place).filter(|&(index, _)| is_low(index)).map(|(_, part)| part);
        [place].into_iter().chain(low_parts).find(|&reg| tables.contains(class, reg))
    }

    fn promote(
        &mut self,
        layout: &Layout,
        piece: &Piece,
        reg: VirtReg,
        from: ValueType,
    ) -> Result<(VirtReg, ValueType), Error> {
        let Some(to) = piece.promoted else { return Ok((reg, from)) };
        let mut rules = self.machine.applying(self.machine.tables().rules().calls.extensions);
        let rule = rules.find(|rule| (rule.from, rule.to) == (from, to));
        let rule = rule.ok_or_else(|| {
            self.error(format!("no `Extends` rule takes {} to {}", describe(from), describe(to)))
        })?;
        let wide = self.new_reg(to)?;
        let template = if layout.is_signed { rule.signed } else { rule.unsigned };
        self.append(template, &[Operand::def(wide), Operand::read(reg)], None);
        Ok((wide, to))
    }

    pub fn check(&self, layout: &Layout, value: Regs) -> Result<(), Error> {
        let tables = self.machine.tables();
        if value.len() != layout.parts.len() {
            return Err(self.error(format!(
                "a value of {} parts is given in {} registers",
                layout.parts.len(),
                value.len()
            )));
        }
        for (part, reg) in layout.parts.iter().zip(value.iter()) {
            let class = self.body.classes().get(reg.index());
            if class.and_then(|&class| tables.common_sub_class(class, part.class)).is_none() {
                let (ty, wanted) = (describe(part.ty), tables.class_name(part.class));
                return Err(self
                    .error(format!("%{} is given as {ty}, but is not of the class {wanted}", reg.index())));
            }
        }
        Ok(())
    }
}

/// Memory.
impl Mover<'_> {
    pub fn new_slot(&mut self, layout: &Layout) -> StackSlot {
        self.body.frame.add(StackObject::new(SlotKind::Local, layout.size.into(), layout.alignment))
    }

    /// Room for a value and for all that its pieces cover.
    fn new_image(&mut self, layout: &Layout, pieces: &[Piece]) -> Address {
        let size = pieces.iter().fold(layout.size, |size, piece| size.max(piece.offset + piece.ty.bytes));
        let alignment =
            pieces.iter().fold(layout.alignment, |most, piece| most.max(piece.ty.bytes.next_power_of_two()));
        let object =
            StackObject::new(SlotKind::Local, size.into(), alignment.min(self.machine.stack_alignment()));
        Address::of_slot(self.body.frame.add(object))
    }

    pub fn store_all(&mut self, layout: &Layout, value: Regs, to: Address) -> Result<(), Error> {
        self.access_all(layout, value, to, Operand::read)
    }

    pub fn load_all(&mut self, layout: &Layout, from: Address) -> Result<Regs, Error> {
        let value = layout.new_regs(self.body);
        self.access_all(layout, value, from, Operand::def).map(|()| value)
    }

    fn access_all(
        &mut self,
        layout: &Layout,
        value: Regs,
        mut start: Address,
        operand: fn(VirtReg) -> Operand,
    ) -> Result<(), Error> {
        for (part, reg) in layout.parts.iter().zip(value.iter()) {
            let Address(base, offset) = self.access(part.ty, operand(reg), start.plus(part.offset))?;
            start = Address(base, offset - i64::from(part.offset));
        }
        Ok(())
    }

    fn store(&mut self, ty: ValueType, reg: VirtReg, to: Address) -> Result<(), Error> {
        self.access(ty, Operand::read(reg), to).map(drop)
    }

    fn load(&mut self, ty: ValueType, reg: VirtReg, from: Address) -> Result<(), Error> {
        self.access(ty, Operand::def(reg), from).map(drop)
    }

    /// Stores a use or loads a definition. Gives the address in the form that the instruction took.
    fn access(&mut self, ty: ValueType, value: Operand, mut address: Address) -> Result<Address, Error> {
        let (tables, rule) = (self.machine.tables(), self.rule_of(ty)?);
        let spill = || {
            let bytes = tables.class_size(rule.class, self.machine.hw_mode()).spill_bytes;
            let mut spills = self.machine.applying(tables.rules().spills);
            spills.find(|spill| tables.is_sub_class(rule.class, spill.class)).filter(|_| bytes == ty.bytes)
        };
        let (template, field) = match value.is_def() {
            true => (rule.load.or_else(|| Some(spill()?.load)), "Load"),
            false => (rule.store.or_else(|| Some(spill()?.store)), "Store"),
        };
        let template = template
            .ok_or_else(|| self.error(format!("the `ValueClass` of {} needs a `{field}`", describe(ty))))?;
        while address.1 > self.reach(template, address) {
            let template = self.rule.address_of.ok_or_else(|| self.lacks("AddressOf"))?;
            let step = address.1.min(self.reach(template, address));
            if step <= 0 {
                return Err(self.error(format!("no `SlotOffset` rule lets `AddressOf` add {}", address.1)));
            }
            address = Address(Operand::read(self.address_of(Address(address.0, step))?), address.1 - step);
        }
        self.append(template, &[value, value], Some(address));
        Ok(address)
    }

    /// The largest offset that a template takes. From a slot that is any, which `prolog-epilog` sees to.
    fn reach(&self, template: Template, Address(base, _): Address) -> i64 {
        let slot = template.operands.iter().position(|&hole| hole == TemplateOperand::Slot).unwrap_or(0);
        let mut rules = self.machine.tables().rules().frames.offsets_from(template.opcode, slot);
        match rules.find(|rule| self.machine.holds(rule.when)) {
            _ if !template.operands.contains(&TemplateOperand::Offset) => 0,
            Some(rule) if base.is_reg() => rule.rule.range.1,
            _ => i64::MAX,
        }
    }

    pub fn address_of(&mut self, address: Address) -> Result<VirtReg, Error> {
        let template = self.rule.address_of.ok_or_else(|| self.lacks("AddressOf"))?;
        let reg = self.new_reg(self.rule.pointer)?;
        self.append(template, &[Operand::def(reg)], Some(address));
        Ok(reg)
    }
}

/// Instructions.
impl Mover<'_> {
    /// Makes an instruction that is in no block yet. A register whose class is too wide for it is
    /// narrowed if it is a result, and copied if it is a source.
    pub fn make(&mut self, template: Template, given: &[Operand], address: Option<Address>) -> Inst {
        let (tables, Address(base, offset)) =
            (self.machine.tables(), address.unwrap_or(Address(Operand::NO_REG, 0)));
        let inst = self.machine.instantiate_at(self.body, template, given, (base, offset));
        for index in 0..template.operands.len() {
            let operand = self.body.operands(inst)[index];
            let wanted = tables.operand_class(template.opcode, index, self.machine.hw_mode());
            let Some((reg, wanted)) = operand.virt().zip(wanted) else { continue };
            let class = tables.common_sub_class(self.body.class(reg), wanted).unwrap_or(wanted);
            if operand.is_def() {
                self.body.set_class(reg, class);
            } else if class != self.body.class(reg) {
                let copy = self.copied(reg, class);
                self.body.operands_mut(inst)[index].set_reg(copy);
            }
        }
        inst
    }

    fn append(&mut self, template: Template, given: &[Operand], address: Option<Address>) {
        let inst = self.make(template, given, address);
        self.body.append(self.block, inst);
    }

    fn copy(&mut self, to: VirtReg, from: Operand) {
        let copy = self.body.new_copy(Operand::def(to), from);
        self.body.append(self.block, copy);
    }

    fn copied(&mut self, reg: VirtReg, class: ClassId) -> VirtReg {
        let copy = self.body.new_virt_reg(class);
        self.copy(copy, Operand::read(reg));
        copy
    }

    fn new_reg(&mut self, ty: ValueType) -> Result<VirtReg, Error> {
        let class = self.rule_of(ty)?.class;
        Ok(self.body.new_virt_reg(class))
    }

    fn rule_of(&self, ty: ValueType) -> Result<&'static ValueClass, Error> {
        value_class(self.machine, ty)
            .ok_or_else(|| self.error(format!("no `ValueClass` holds {}", describe(ty))))
    }

    pub fn lacks(&self, field: &str) -> Error {
        self.error(format!("this needs the field `{field}` of the `CallRule`"))
    }

    fn error(&self, reason: String) -> Error {
        Error::invalid(self.body, self.block, reason)
    }
}

fn describe(ty: ValueType) -> String {
    format!("a {}-bit {:?}", ty.bytes * 8, ty.kind).to_lowercase()
}
