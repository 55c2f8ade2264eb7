//! The instructions inside the blocks of a random function.

use tdgen_runtime::ir::{Block, Inst, InstMarks, Operand, OperandFlags, OperandValue};
use tdgen_runtime::tables::{ClassId, InstFlags, LaneMask, OpcodeId, OperandKind, PhysReg, SubRegId};

use super::values::Generator;

impl Generator<'_> {
    pub fn statement(&mut self) {
        let palette = self.palette;
        match self.rng.u8(..40) {
            0..14 => self.compute(&palette.common),
            14..18 => self.compute(&palette.rewritten),
            18..22 => self.copy(),
            22..25 => self.reg_sequence(),
            25..28 => self.change_width(),
            28..31 => self.inline_asm(),
            31..33 => self.sink(),
            33..35 => Some(self.call(&[])),
            35 => self.hold(),
            36..38 => self.release(),
            38 => self.bundle(),
            _ => self.fake_use(),
        };
    }

    fn compute(&mut self, opcodes: &[OpcodeId]) -> Option<Inst> {
        let (opcode, held_count) = (self.pick(opcodes), self.held.len());
        let inst = self.make(opcode, None);
        self.held.truncate(held_count);
        let inst = inst?;
        let tables = self.body.tables();
        if tables.inst(opcode).flags & (InstFlags::MAY_LOAD | InstFlags::MAY_STORE) == InstFlags::MAY_LOAD
            && self.rng.bool()
        {
            let mut notes = self.body.notes(inst);
            notes.memory = self.body.add_text("(dereferenceable invariant load (s8))");
            self.body.set_notes(inst, notes);
            self.body.add_marks(inst, InstMarks::INVARIANT_LOAD);
        }
        let keeps_implicit_result = self.one_in(4);
        let results = self.body.operands_mut(inst).iter_mut().filter(|it| it.is_def() && it.is_implicit());
        let mut kept = None;
        for result in results {
            match result
                .phys()
                .filter(|&reg| keeps_implicit_result && kept.is_none() && !self.machine.is_reserved(reg))
            {
                Some(reg) => kept = Some(reg),
                None => result.set(OperandFlags::LAST, true),
            }
        }
        if let Some(kept) = kept {
            let overlapping =
                |it: &&mut Operand| it.is_def() && it.phys().is_some_and(|reg| tables.overlaps(reg, kept));
            self.body
                .operands_mut(inst)
                .iter_mut()
                .filter(overlapping)
                .for_each(|it| it.set(OperandFlags::LAST, false));
        }
        self.place(inst)?;
        self.held.extend(kept);
        Some(inst)
    }

    /// An instruction with the operands that its opcode describes. It is in no block yet, but its sources
    /// are, and the physical ones among those are held.
    pub fn make(&mut self, opcode: OpcodeId, target: Option<Block>) -> Option<Inst> {
        let (tables, mode) = (self.body.tables(), self.machine.hw_mode());
        let (described, def_count) = (tables.operands(opcode), tables.inst(opcode).num_defs());
        let rewrite = self.rng.choice(tables.rules().rewrites(opcode).collect::<Vec<_>>());
        let required = rewrite.map_or(&[][..], |it| it.rule.shape.required);
        let mut operands = vec![Operand::NO_REG; described.len()];
        for (index, description) in described.iter().enumerate().skip(def_count) {
            let is_address = description.kind() == OperandKind::Memory;
            let imm = required.iter().find(|it| usize::from(it.0) == index).map(|it| it.1);
            operands[index] = match (imm, tables.class_of(description, mode), target) {
                (Some(value), ..) => Operand::imm(value),
                (_, Some(class), _) if is_address && (!self.is_usable(class) || self.one_in(3)) => {
                    Operand::NO_REG
                }
                (_, Some(class), _) => self.source(class)?,
                (_, None, Some(to)) if operands.iter().all(|it| it.as_block().is_none()) => {
                    Operand::block(to)
                }
                _ if description.kind() == OperandKind::PcRel => self.symbol("callee"),
                _ if is_address && index == def_count && self.rng.bool() => Operand::slot(self.local),
                _ => Operand::imm(self.rng.i64(0..4)),
            };
        }
        for index in 0..def_count {
            let wanted = tables.class_of(&described[index], mode)?;
            let tied = described.iter().position(|it| it.tied_to() == Some(index));
            let source_class = tied.and_then(|it| tables.class_of(&described[it], mode));
            let wanted = source_class.map_or(Some(wanted), |class| tables.common_sub_class(wanted, class))?;
            let may_be_source = def_count == 1 && !described[index].is_early_clobber();
            operands[index] = match tied.and_then(|it| self.in_place(&operands, it, wanted)) {
                Some(def) => def,
                None => self.result(wanted, if may_be_source { &[] } else { &operands })?,
            };
        }
        let inst = self.body.new_inst(opcode, &operands);
        for index in described.len()..self.body.operands(inst).len() {
            let operand = self.body.operands(inst)[index];
            let is_wanting = |reg: &PhysReg| {
                operand.is_use() && !self.machine.is_reserved(*reg) && !self.held.contains(reg)
            };
            if let Some(reg) = operand.phys().filter(is_wanting) {
                self.emit_asm(&[Operand::implicit_def(reg)])?;
                self.held.push(reg);
            }
        }
        Some(inst)
    }

    /// Outside SSA form, a result may be the source that is tied to it.
    fn in_place(&mut self, operands: &[Operand], tied: usize, wanted: ClassId) -> Option<Operand> {
        let source = operands[tied];
        let class = self.body.class(source.virt()?);
        let is_alone = operands.iter().filter(|it| it.reg() == source.reg()).count() == 1;
        let fits = self.body.constrained_class(class, source.sub_reg(), wanted) == Some(class);
        (!self.is_ssa && is_alone && fits && !source.is_undef() && self.rng.bool())
            .then(|| source.with(OperandFlags::DEF))
    }

    fn copy(&mut self) -> Option<Inst> {
        let class = self.any_class();
        let source = self.source(class)?;
        let result = self.result(class, &[])?;
        self.emit(OpcodeId::COPY, &[result, source])
    }

    fn reg_sequence(&mut self) -> Option<Inst> {
        let (tables, class) = (self.body.tables(), self.any_class());
        if !tables.class(class).has_disjunct_sub_regs {
            return None;
        }
        let (mut operands, mut lanes) = (vec![Operand::def(self.body.new_virt_reg(class))], LaneMask::NONE);
        for _ in 0..8 {
            if let Some((index, part)) =
                self.any_part(class).filter(|part| !tables.lanes(part.0).overlaps(lanes))
            {
                lanes |= tables.lanes(index);
                operands.extend([self.source(part)?, sub_reg_index(index)]);
            }
        }
        self.emit(OpcodeId::REG_SEQUENCE, Some(&operands[..]).filter(|_| lanes.any())?)
    }

    fn change_width(&mut self) -> Option<Inst> {
        let class = self.any_class();
        let (index, part) = self.any_part(class)?;
        let (whole, named) = (Operand::def(self.body.new_virt_reg(class)), sub_reg_index(index));
        let is_extension = self.body.tables().lanes(index) == self.body.tables().class(class).lanes;
        let is_whole = |it: &Operand| it.sub_reg().is_none();
        let (opcode, operands) = match self.rng.u8(..4) {
            0 => {
                let result = Operand::def(self.body.new_virt_reg(part));
                let source = self.source(class).filter(is_whole)?;
                self.part_class(self.body.class(source.virt()?), index)?;
                (OpcodeId::EXTRACT_SUBREG, vec![result, source, named])
            }
            1 | 2 if is_extension => {
                (OpcodeId::SUBREG_TO_REG, vec![whole, Operand::imm(0), self.source(part)?, named])
            }
            _ => (OpcodeId::INSERT_SUBREG, vec![whole, self.source(class)?, self.source(part)?, named]),
        };
        self.emit(opcode, &operands)
    }

    fn inline_asm(&mut self) -> Option<Inst> {
        let inst = self.make_any_asm(OpcodeId::INLINEASM)?;
        self.place(inst)
    }

    pub fn asm_goto(&mut self, to: Block) {
        let inst =
            self.make_any_asm(OpcodeId::INLINEASM_BR).filter(|&inst| self.fits_together(&[inst, inst]));
        let inst = inst.unwrap_or_else(|| self.make_asm(OpcodeId::INLINEASM_BR, &[]));
        self.body.push_operand(inst, Operand::block(to));
        self.append(inst);
    }

    /// Results, some of them early clobbers or tied, then sources, then clobbered registers.
    fn make_any_asm(&mut self, opcode: OpcodeId) -> Option<Inst> {
        let (mut sources, mut ties) = (Vec::new(), Vec::new());
        let classes: Vec<_> = (0..self.rng.usize(..4)).map(|_| self.any_class()).collect();
        for &class in &classes {
            sources.push(self.source(class)?);
        }
        let mut results = Vec::new();
        for index in 0..self.rng.usize(..3) {
            let is_tied = index < classes.len() && self.one_in(3);
            let class = if is_tied { classes[index] } else { self.any_class() };
            let mut result = self.result(class, &[&sources[..], &results].concat())?;
            result.set(OperandFlags::EARLY_CLOBBER, self.one_in(3));
            results.push(result);
            ties.extend(is_tied.then_some(index));
        }
        let clobber = self.free_fixed_reg().filter(|_| self.one_in(3));
        let clobber = clobber.map(|it| Operand::implicit_def(it.0).with(OperandFlags::EARLY_CLOBBER));
        let inst = self.make_asm(opcode, &[&results[..], &sources, clobber.as_slice()].concat());
        ties.into_iter().for_each(|index| self.body.tie(inst, 2 + index, 2 + results.len() + index));
        Some(inst)
    }

    /// Reads a value, which keeps it alive until here.
    pub fn sink(&mut self) -> Option<Inst> {
        let &reg = self.rng.choice(&self.values)?;
        self.emit_asm(&[Operand::read(reg)])
    }

    fn fake_use(&mut self) -> Option<Inst> {
        let &reg = self.rng.choice(&self.values)?;
        self.emit(OpcodeId::FAKE_USE, &[Operand::read(reg)])
    }

    pub fn free_fixed_reg(&mut self) -> Option<(PhysReg, ClassId)> {
        let (tables, fixed) = (self.body.tables(), self.pick(&self.palette.fixed));
        (!self.machine.is_reserved(fixed.0) && self.held.iter().all(|&it| !tables.overlaps(it, fixed.0)))
            .then_some(fixed)
    }

    /// Copies a value to a physical register, which stays live until it is released.
    pub fn hold(&mut self) -> Option<Inst> {
        let (reg, class) = self.free_fixed_reg()?;
        let source = self.source(class)?;
        let inst = self.emit(OpcodeId::COPY, &[Operand::def(reg), source])?;
        self.held.push(reg);
        Some(inst)
    }

    fn release(&mut self) -> Option<Inst> {
        let reg = self.held.pop()?;
        let mut source = Operand::read(reg);
        source.set(OperandFlags::LAST, self.rng.bool());
        match self.palette.fixed.iter().find(|fixed| fixed.0 == reg) {
            Some(&(_, class)) => {
                let result = self.result(class, &[])?;
                self.emit(OpcodeId::COPY, &[result, source])
            }
            None => self.emit_asm(&[source.with(OperandFlags::IMPLICIT)]),
        }
    }

    pub fn release_all(&mut self) {
        while !self.held.is_empty() {
            self.release();
        }
    }

    /// Whatever is held becomes an argument, and the results are held afterwards. The arguments leave room
    /// for the `copies` that will come just before the call.
    pub fn call(&mut self, copies: &[Inst]) -> Inst {
        for _ in 0..self.rng.usize(..4) {
            if self.hold().is_some() && !copies.iter().all(|&copy| self.fits_together(&[copy])) {
                self.held.pop();
            }
        }
        loop {
            let opcode = self.pick(&self.palette.calls);
            let (made, arguments) = (self.make(opcode, None), std::mem::take(&mut self.held));
            let Some(inst) = made else { continue };
            let mask = self.pick(&self.palette.masks);
            for _ in 0..self.rng.usize(..3) {
                let result = self.free_fixed_reg();
                self.held.extend(result.map(|it| it.0));
            }
            let results = std::mem::take(&mut self.held);
            let extra = arguments
                .into_iter()
                .map(Operand::implicit_read)
                .chain(results.iter().map(|&it| Operand::implicit_def(it)));
            [Operand::new(OperandValue::RegMask(mask))]
                .into_iter()
                .chain(extra)
                .for_each(|it| self.body.push_operand(inst, it));
            if self.place(inst).is_some() {
                self.held = results;
                return inst;
            }
        }
    }

    /// The second member may read the first one's result.
    fn bundle(&mut self) -> Option<Inst> {
        let held_count = self.held.len();
        let members = [(); 2].map(|()| {
            let opcode = self.pick(&self.palette.common);
            self.make(opcode, None)
        });
        self.held.truncate(held_count);
        let members = [members[0]?, members[1]?];
        let all = [self.body.operands(members[0]), self.body.operands(members[1])].concat();
        let is_awkward = |it: &Operand| {
            let is_fixed_use = it.is_use() && it.phys().is_some_and(|reg| !self.machine.is_reserved(reg));
            let is_named_again =
                it.virt().is_some() && all.iter().filter(|other| other.reg() == it.reg()).count() > 1;
            it.is_tied() || is_fixed_use || it.is_def() && (is_named_again || it.sub_reg().is_some())
        };
        if all.iter().any(is_awkward) {
            return None;
        }
        if let Some(result) = all
            .first()
            .filter(|it| it.is_def() && !self.body.operands(members[0]).is_empty())
            .and_then(|it| it.virt())
        {
            let class = self.body.class(result);
            let fits = |it: &Operand| {
                it.is_use()
                    && it.sub_reg().is_none()
                    && it.virt().is_some_and(|reg| self.body.class(reg) == class)
            };
            if let Some(index) = self.body.operands(members[1]).iter().position(fits) {
                self.body.operands_mut(members[1])[index] =
                    Operand::read(result).with(OperandFlags::INTERNAL);
            }
        }
        let has_header = self.rng.bool();
        let operands = members.iter().flat_map(|&it| self.body.operands(it));
        let listed = operands.filter(|it| has_header && it.is_reg() && !it.has(OperandFlags::INTERNAL));
        let header: Vec<_> = listed.map(|it| it.with(OperandFlags::IMPLICIT)).collect();
        let bundle = self.body.new_bundle(&header, &members);
        if !has_header {
            self.body.add_marks(bundle, InstMarks::HEADERLESS);
        }
        self.place(bundle)
    }

    pub fn write_mask(&mut self, opcode: OpcodeId) -> Option<Inst> {
        let inst = self.make_mask_write(opcode)?;
        self.place(inst)
    }

    pub fn make_mask_write(&mut self, opcode: OpcodeId) -> Option<Inst> {
        let (exec, inst) = (self.machine.execution_mask()?.exec, self.make(opcode, None)?);
        self.body.operands_mut(inst)[0] = Operand::def(exec);
        Some(inst)
    }
}

fn sub_reg_index(index: SubRegId) -> Operand {
    Operand::new(OperandValue::SubRegIndex(index))
}
