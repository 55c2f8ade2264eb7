//! The blocks of a random function, and the code that enters and leaves them.

use fastrand::Rng;
use tdgen_runtime::Machine;
use tdgen_runtime::ir::{
    Block, BlockFlags, Body, Operand, OperandValue, Probability, Properties, SlotKind, StackObject,
};
use tdgen_runtime::tables::{OpcodeId, PhysReg, VirtReg};

use super::palette::Palette;
use super::values::Generator;

/// What is known of a block before its code is made.
#[derive(Clone, Default)]
struct Plan {
    /// The last is entered by a jump or by falling through, and the others by branches.
    successors: Vec<usize>,
    /// A landing pad or the target of an `asm goto`.
    sudden: Option<usize>,
    flags: BlockFlags,
    predecessors: Vec<usize>,
    /// A bit for each block that dominates this one.
    dominators: u64,
    /// The operands of its PHIs so far.
    phis: Vec<Vec<Operand>>,
    /// The values that it makes before it can be left, and those after that.
    early: Vec<VirtReg>,
    late: Vec<VirtReg>,
    held: Vec<PhysReg>,
}

/// A function that every allocator has to be able to allocate. The seed decides it, and whether it has
/// debug instructions changes nothing else.
pub fn generate(palette: &Palette, seed: u64, has_debug_values: bool) -> Body {
    let mut rng = Rng::with_seed(seed);
    let mut body = Body::new("random", &palette.subtarget);
    for &(key, value) in palette.attributes.iter().filter(|_| rng.bool()) {
        body.set_attribute(key, value);
    }
    body.frame.makes_calls = true;
    let is_ssa = rng.bool();
    body.properties = if is_ssa { Properties::SSA } else { Properties::NO_PHIS };
    // Most functions are small, which finds most faults soonest; a few are large.
    let (most_blocks, most_statements) = match rng.u8(..40) {
        0 => (40, 12),
        1 => (3, 120),
        2..10 => (10, 8),
        _ => (5, 6),
    };
    let mut plans = plan_blocks(&mut rng, most_blocks, palette.restore.is_none());
    let debug_rng = Some(rng.fork()).filter(|_| has_debug_values);
    let local = body.frame.add(StackObject::new(SlotKind::Local, 16, 2));
    let machine = Machine::of(&body);
    let (values, held, block) = (Vec::new(), Vec::new(), Block::new(0));
    let mut generator =
        Generator { palette, machine, rng, debug_rng, body, block, local, values, held, is_ssa };

    for plan in &mut plans {
        let block = generator.body.new_block();
        generator.body.add_block_flags(block, plan.flags);
        let phi_count = if is_ssa && !plan.predecessors.is_empty() {
            generator.rng.usize(..plan.predecessors.len().min(3) * 2)
        } else {
            0
        };
        for _ in 0..phi_count {
            let (class, tables) = (generator.any_class(), generator.body.tables());
            // At a landing pad, the result needs a register beside the one that the unwinder sets.
            let is_taken =
                |&reg| plan.flags == BlockFlags::LANDING_PAD && tables.overlaps(reg, palette.fixed[0].0);
            if generator.machine.class(class).order.iter().all(is_taken) {
                continue;
            }
            plan.phis.push(vec![Operand::def(generator.body.new_virt_reg(class))]);
        }
    }
    for index in 0..plans.len() {
        let inherited = generator.enter(&mut plans, index);
        for _ in 0..generator.rng.usize(..=most_statements) {
            generator.statement();
        }
        generator.leave(&mut plans, index, inherited);
    }
    let mut body = generator.body;
    for (index, plan) in plans.iter().enumerate() {
        for operands in &plan.phis {
            let phi = body.new_raw_inst(OpcodeId::PHI, operands);
            body.insert(Block::new(index), 0, phi);
        }
    }
    body
}

/// Each block is entered from an earlier one, so dominators come first. Other edges go anywhere, which
/// makes loops, irreducible ones too.
fn plan_blocks(rng: &mut Rng, most: usize, may_leave_midway: bool) -> Vec<Plan> {
    let count = rng.usize(1..=most);
    let mut plans = vec![Plan::default(); count];
    for plan in plans.iter_mut().skip(1).filter(|_| may_leave_midway) {
        plan.flags = match rng.u8(..14) {
            0 => BlockFlags::LANDING_PAD,
            1 => BlockFlags::INLINE_ASM_TARGET,
            _ => BlockFlags::empty(),
        };
    }
    let connect = |plans: &mut [Plan], from: usize, to: usize| {
        let (is_sudden, plan) = (!plans[to].flags.is_empty(), &mut plans[from]);
        match is_sudden {
            true if plan.sudden.is_none() => plan.sudden = Some(to),
            false if plan.successors.len() < 3 && !plan.successors.contains(&to) => {
                plan.successors.insert(0, to)
            }
            _ => return false,
        }
        plans[to].predecessors.push(from);
        true
    };
    for to in 1..count {
        if !connect(&mut plans, rng.usize(to.saturating_sub(3)..to), to) {
            connect(&mut plans, to - 1, to);
        }
    }
    for _ in 0..rng.usize(..count + count / 2).min(4 * (count - 1)) {
        connect(&mut plans, rng.usize(..count), rng.usize(1..count));
    }
    (0..count).for_each(|index| plans[index].dominators = if index == 0 { 1 } else { u64::MAX });
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for index in 1..count {
            let common =
                plans[index].predecessors.iter().fold(u64::MAX, |all, &from| all & plans[from].dominators);
            has_changed |=
                std::mem::replace(&mut plans[index].dominators, common | 1 << index) != common | 1 << index;
        }
    }
    plans
}

impl Generator<'_> {
    /// Gives the number of values that come from dominators.
    fn enter(&mut self, plans: &mut [Plan], index: usize) -> usize {
        let plan = &plans[index];
        self.block = Block::new(index);
        self.values.clear();
        self.values.extend(
            (0..index).filter(|above| plan.dominators >> above & 1 != 0).flat_map(|it| &plans[it].early),
        );
        let inherited = self.values.len();
        self.held.clone_from(&plan.held);
        let is_pad = plan.flags.contains(BlockFlags::LANDING_PAD);
        if let [only] = plan.predecessors[..]
            && plan.flags.is_empty()
        {
            self.values.extend(&plans[only].late);
        }
        self.values.extend(plan.phis.iter().filter_map(|phi| phi[0].virt()));
        if is_pad {
            self.label();
            self.held.push(self.palette.fixed[0].0);
        } else if index == 0 {
            for _ in 0..self.rng.usize(..4) {
                let reg = self.free_fixed_reg();
                self.held.extend(reg.map(|it| it.0));
            }
        }
        self.held.iter().for_each(|&reg| self.body.add_live_in(self.block, reg));
        self.debug_value();
        if let Some(restore) = self.palette.restore.filter(|_| index > 0 && self.rng.u8(..3) == 0) {
            self.write_mask(restore);
        }
        inherited
    }

    fn leave(&mut self, plans: &mut [Plan], index: usize, inherited: usize) {
        let Plan { successors, sudden, .. } = plans[index].clone();
        match successors[..] {
            [only]
                if sudden.is_none() && plans[only].predecessors == [index] && plans[only].phis.is_empty() =>
            {
                plans[only].held = std::mem::take(&mut self.held);
                let early = self.values[inherited..].to_vec();
                plans[index].early = early;
                return self.jump(only);
            }
            _ => self.release_all(),
        }
        if let Some(to) = sudden {
            self.feed_phis(&mut plans[to]);
        }
        let mut early = self.values.len();
        match sudden {
            Some(to) if plans[to].flags.contains(BlockFlags::LANDING_PAD) => {
                let copy = |phi: &Vec<Operand>| self.body.new_copy(phi[0], phi[phi.len() - 2]);
                let copies: Vec<_> = plans[to].phis.iter().map(copy).collect();
                self.label();
                self.call(&copies);
                self.label();
                self.release_all();
            }
            Some(to) => self.leaving_for(plans, &[to], |this| this.asm_goto(Block::new(to))),
            None => {}
        }
        successors.iter().for_each(|&to| self.feed_phis(&mut plans[to]));
        if sudden.is_none() {
            early = self.values.len();
        }
        match successors.split_last() {
            None => self.ret(),
            Some((&last, others)) => {
                self.leaving_for(plans, &successors, |this| this.branches(others));
                self.jump(last);
            }
        }
        sudden.into_iter().for_each(|to| self.add_edge(to));
        plans[index].early = self.values[inherited..early].to_vec();
        plans[index].late = self.values[early..].to_vec();
    }

    /// No store can follow an exit, so its result is in one register on all the edges into a block that reads
    /// it. Other exits may have no room for that; so if there are any, results are new and that block reads none.
    fn leaving_for(&mut self, plans: &[Plan], targets: &[usize], make_exit: impl FnOnce(&mut Self)) {
        let was_ssa = self.is_ssa;
        self.is_ssa |= targets.iter().any(|&to| plans[to].predecessors.len() > 1);
        make_exit(self);
        self.is_ssa = was_ssa;
    }

    fn feed_phis(&mut self, to: &mut Plan) {
        for phi in &mut to.phis {
            let class = self.body.class(phi[0].virt().unwrap());
            let source = self.source(class).expect("with no register held, any class has room");
            phi.extend([source, Operand::block(self.block)]);
        }
    }

    fn label(&mut self) {
        let name = format!("<mcsymbol .L{}.{}>", self.block.index(), self.body.virt_reg_count());
        let name = Operand::new(OperandValue::Opaque(self.body.add_text(&name)));
        self.emit(OpcodeId::EH_LABEL, &[name]);
    }

    fn add_edge(&mut self, to: usize) {
        self.body.add_edge(self.block, Block::new(to), Probability::from_weights(self.rng.u32(1..33), 96));
    }

    fn branches(&mut self, targets: &[usize]) {
        let mut terminators = Vec::new();
        let mask_move =
            self.machine.execution_mask().and_then(|mask| mask.mov_term).filter(|_| self.rng.u8(..4) == 0);
        let mask_move = mask_move.and_then(|opcode| self.make_mask_write(opcode));
        for &to in targets {
            let (mut opcode, mut branch) = (self.pick(&self.palette.branches), None);
            while branch.is_none() {
                let earlier = terminators.iter().chain(&mask_move).copied().collect::<Vec<_>>();
                let has_result = self.body.tables().inst(opcode).num_defs() > 0;
                let made =
                    self.make(opcode, Some(Block::new(to))).filter(|_| !has_result || targets.len() == 1);
                branch = made.filter(|&inst| self.fits_together(&[&earlier[..], &[inst]].concat()));
                opcode = self.pick(&self.palette.branches);
            }
            terminators.extend(branch);
            self.add_edge(to);
        }
        self.held.clear();
        mask_move.into_iter().chain(terminators).for_each(|inst| self.append(inst));
    }

    fn jump(&mut self, to: usize) {
        if to != self.block.index() + 1 || self.rng.bool() {
            self.emit(self.palette.jump, &[Operand::block(Block::new(to))]);
        }
        self.add_edge(to);
    }

    fn ret(&mut self) {
        for _ in 0..self.rng.usize(..=self.values.len().min(12)) {
            self.sink();
        }
        for _ in 0..self.rng.usize(..3) {
            self.hold();
        }
        let results: Vec<_> = self.held.drain(..).map(Operand::implicit_read).collect();
        self.emit(self.palette.ret, &results);
    }
}
