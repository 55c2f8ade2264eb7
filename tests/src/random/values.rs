//! The values that a random function has made, and operands drawn from them.

use std::sync::Arc;

use fastrand::Rng;
use tdgen_runtime::Machine;
use tdgen_runtime::ir::{Block, Body, Inst, Operand, OperandFlags, OperandValue, StackSlot};
use tdgen_runtime::tables::rules::TemplateOperand;
use tdgen_runtime::tables::{ClassId, OpcodeId, PhysReg, SubRegId, VirtReg};

use super::palette::Palette;
use super::room;

/// Makes one function. A method that gives `None` has found no room, and has at most added other values.
pub(super) struct Generator<'a> {
    pub palette: &'a Palette,
    pub machine: Arc<Machine>,
    pub rng: Rng,
    /// Debug instructions draw from their own, so that the code is the same without them.
    pub debug_rng: Option<Rng>,
    pub body: Body,
    pub block: Block,
    pub local: StackSlot,
    /// The registers that are defined on every path to the end of the block so far.
    pub values: Vec<VirtReg>,
    /// The physical registers that are live there.
    pub held: Vec<PhysReg>,
    pub is_ssa: bool,
}

impl Generator<'_> {
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    pub fn any_class(&mut self) -> ClassId {
        self.pick(&self.palette.classes)
    }

    pub fn is_usable(&self, class: ClassId) -> bool {
        let (tables, info) = (self.body.tables(), self.machine.class(class));
        // Some processors take only aligned tuples, which shows in what their stores accept.
        let store =
            self.machine.applying(tables.rules().spills).find(|it| tables.is_sub_class(class, it.class));
        let accepted = store.and_then(|rule| {
            let value =
                rule.store.operands.iter().position(|hole| matches!(hole, TemplateOperand::Given(_)))?;
            tables.operand_class(rule.store.opcode, value, self.machine.hw_mode())
        });
        !info.order.is_empty()
            && info.spill.is_some()
            && accepted.is_none_or(|it| tables.is_sub_class(class, it))
    }

    /// A class for a new value that has to be in `wanted`.
    pub fn class_within(&mut self, wanted: ClassId) -> Option<ClassId> {
        let (tables, drawn) = (self.body.tables(), self.any_class());
        let narrowed = tables.common_sub_class(drawn, wanted).filter(|_| self.rng.bool());
        narrowed
            .into_iter()
            .chain([wanted])
            .chain(tables.sub_classes(wanted))
            .find(|&class| self.is_usable(class))
    }

    /// A part that every member of the class has, and a class for values of that part.
    pub fn any_part(&mut self, class: ClassId) -> Option<(SubRegId, ClassId)> {
        let tables = self.body.tables();
        let (index, _) = self.rng.choice(tables.sub_regs(*tables.members(class).first()?))?;
        self.part_class(class, index).map(|part| (index, part))
    }

    pub fn part_class(&self, class: ClassId, index: SubRegId) -> Option<ClassId> {
        let tables = self.body.tables();
        let part = tables.sub_reg_class(class, index).filter(|&part| self.is_usable(part))?;
        let is_common = tables.sub_class_with_sub_reg(class, index) == Some(class);
        // The tables leave parts that no instruction can name, such as an AGPR's high half, out of account.
        let last = tables.sub_reg(*tables.members(class).last()?, index)?;
        (is_common && tables.contains(part, last)).then_some(part)
    }

    /// A value or a part of one that fits `wanted`, if a few draws find any. Recent ones are likelier.
    pub fn existing(&mut self, wanted: ClassId) -> Option<Operand> {
        (0..self.values.len().min(8)).find_map(|_| {
            let first = if self.rng.bool() { self.values.len().saturating_sub(4) } else { 0 };
            let reg = self.values[self.rng.usize(first..self.values.len())];
            let class = self.body.class(reg);
            let fits = |body: &Body, part| body.constrained_class(class, part, wanted) == Some(class);
            let part =
                if fits(&self.body, SubRegId::NONE) { SubRegId::NONE } else { self.any_part(class)?.0 };
            fits(&self.body, part).then(|| Operand::read(reg).with_sub_reg(part))
        })
    }

    /// A use that fits `wanted`. If no value does, one is made.
    pub fn source(&mut self, wanted: ClassId) -> Option<Operand> {
        let class = self.class_within(wanted)?;
        let source = match self.existing(wanted) {
            Some(source) => source,
            None if self.one_in(16) => {
                return Some(Operand::read(self.body.new_virt_reg(class)).with(OperandFlags::UNDEF));
            }
            None => Operand::read(self.produce(class)?),
        };
        Some(if self.one_in(40) { source.with(OperandFlags::UNDEF) } else { source })
    }

    fn produce(&mut self, class: ClassId) -> Option<VirtReg> {
        let (tables, reg) = (self.body.tables(), self.body.new_virt_reg(class));
        let wider = self.rng.choice(tables.super_classes(class).collect::<Vec<_>>());
        let bits = |class| tables.class_size(class, self.machine.hw_mode()).reg_bits;
        match wider.filter(|&wider| bits(wider) == bits(class)).and_then(|wider| self.existing(wider)) {
            Some(source) if self.is_same_bank(class, source) => {
                self.emit(OpcodeId::COPY, &[Operand::def(reg), source])
            }
            _ if self.one_in(12) => self.emit(OpcodeId::IMPLICIT_DEF, &[Operand::def(reg)]),
            _ => self.emit_asm(&[Operand::def(reg)]),
        }?;
        Some(reg)
    }

    /// A per-lane value cannot be copied to a scalar register.
    fn is_same_bank(&self, class: ClassId, source: Operand) -> bool {
        source.virt().is_some_and(|reg| {
            self.machine.class(self.body.class(reg)).is_per_lane == self.machine.class(class).is_per_lane
        })
    }

    /// A definition that fits `wanted`. Outside SSA form it may be of a part, or of a value that exists,
    /// but not of one that `others` name.
    pub fn result(&mut self, wanted: ClassId, others: &[Operand]) -> Option<Operand> {
        if !self.is_ssa && self.rng.bool() {
            let is_other = |found: &Operand| others.iter().all(|other| other.reg() != found.reg());
            if let Some(def) = self.existing(wanted).filter(is_other) {
                let is_fresh = def.sub_reg().is_some() && self.one_in(6);
                return Some(def.with(if is_fresh {
                    OperandFlags::DEF | OperandFlags::UNDEF
                } else {
                    OperandFlags::DEF
                }));
            }
            let whole = self.any_class();
            if let Some((part, _)) = self.any_part(whole)
                && self.body.constrained_class(whole, part, wanted) == Some(whole)
            {
                return Some(
                    Operand::def(self.body.new_virt_reg(whole)).with_sub_reg(part).with(OperandFlags::UNDEF),
                );
            }
        }
        let class = self.class_within(wanted)?;
        Some(Operand::def(self.body.new_virt_reg(class)))
    }

    pub fn symbol(&mut self, name: &str) -> Operand {
        Operand::new(OperandValue::Symbol(self.body.add_text(name)))
    }

    pub fn fits_together(&self, insts: &[Inst]) -> bool {
        room::suffices(&self.body, &self.machine, insts, &self.held)
    }

    /// Adds an instruction if there are registers for it.
    pub fn place(&mut self, inst: Inst) -> Option<Inst> {
        self.fits_together(&[inst]).then(|| self.append(inst))?;
        Some(inst)
    }

    pub fn emit(&mut self, opcode: OpcodeId, operands: &[Operand]) -> Option<Inst> {
        let inst = self.body.new_inst(opcode, operands);
        self.place(inst)
    }

    /// Inline assembly takes operands of any class. Its operands here start at index 2.
    pub fn make_asm(&mut self, opcode: OpcodeId, operands: &[Operand]) -> Inst {
        let text = self.symbol("asm");
        self.body.new_raw_inst(opcode, &[&[text, Operand::imm(1)], operands].concat())
    }

    pub fn emit_asm(&mut self, operands: &[Operand]) -> Option<Inst> {
        let inst = self.make_asm(OpcodeId::INLINEASM, operands);
        self.place(inst)
    }

    pub fn append(&mut self, inst: Inst) {
        self.body.append(self.block, inst);
        for reg in self.body.operands(inst).iter().filter(|it| it.is_def()).filter_map(|it| it.virt()) {
            if !self.values.contains(&reg) {
                self.values.push(reg);
            }
        }
        self.debug_value();
    }

    pub fn debug_value(&mut self) {
        let Some(rng) = &mut self.debug_rng else { return };
        let body = &mut self.body;
        while rng.u8(..3) == 0
            && let Some(&reg) = rng.choice(&self.values)
        {
            let mut text = |text| Operand::new(OperandValue::Opaque(body.add_text(text)));
            let value = Operand::read(reg).with(OperandFlags::DEBUG);
            let last = Operand::read(self.values[self.values.len() - 1]).with(OperandFlags::DEBUG);
            let sum = "!DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value)";
            let (opcode, operands) = match rng.u8(..6) {
                0 => (OpcodeId::DBG_VALUE_LIST, vec![text("!1"), text(sum), value, last]),
                1 => (OpcodeId::DBG_PHI, vec![value, Operand::imm(rng.i64(1..=3))]),
                2 => {
                    let name = format!("dbg-instr-ref({}, 0)", rng.u8(1..=3));
                    (
                        OpcodeId::DBG_INSTR_REF,
                        vec![text("!2"), text("!DIExpression(DW_OP_LLVM_arg, 0)"), text(&name)],
                    )
                }
                _ => (OpcodeId::DBG_VALUE, vec![value, Operand::NO_REG, text("!1"), text("!DIExpression()")]),
            };
            let inst = body.new_raw_inst(opcode, &operands);
            body.append(self.block, inst);
        }
    }
}
