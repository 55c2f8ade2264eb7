//! What a function tells the allocators and learns from them, through both interfaces.

use tdgen_runtime::constraints::{Allocator, Builder, Edge, Step, clobber_all_but, read, write};
use tdgen_runtime::ir::Probability;
use tdgen_runtime::tables::Target;
use tdgen_runtime::{Function, OptLevel, Pipeline, Subtarget, inst};
use tdgen_x86::{Opcode, Reg, RegClass, RegMask, X86};

use super::LEVELS;

/// Writes all the values before it reads any.
fn keep_alive<T: Target>(function: &mut Builder<'_, T>, class: T::RegClass, count: usize) {
    let values: Vec<_> = (0..count).map(|_| function.value(class)).collect();
    values.iter().for_each(|&value| function.inst(0, &[write(value)]));
    values.iter().for_each(|&value| function.inst(1, &[read(value)]));
    function.terminator(2, &[], &[]);
}

#[test]
fn reserved_registers_and_budgets_hold_for_one_function() {
    let subtarget = Subtarget::new::<X86>("", "").unwrap();
    for level in LEVELS {
        let mut allocator = Allocator::<X86>::new(level);
        let mut function = allocator.function("few", &subtarget);
        function.reserve(Reg::Cl);
        function.set_budget(RegClass::Gr64, 3);
        keep_alive(&mut function, RegClass::Gr32, 5);
        let few = function.allocate().unwrap();
        assert_eq!(few.used_regs(RegClass::Gr64).collect::<Vec<_>>(), [Reg::Rax, Reg::Rdx, Reg::Rsi]);
        assert!((8..=20).contains(&few.frame_size()), "{few}");

        let mut function = allocator.function("all", &subtarget);
        keep_alive(&mut function, RegClass::Gr32, 15);
        let all = function.allocate().unwrap();
        assert_eq!((all.used_regs(RegClass::Gr64).count(), all.frame_size()), (15, 0));
        assert_eq!(
            all.regs_to_save().collect::<Vec<_>>(),
            [Reg::Rbx, Reg::R12, Reg::R13, Reg::R14, Reg::R15, Reg::Rbp]
        );
    }
}

#[test]
fn features_and_attributes_decide_the_registers() {
    let mut allocator = Allocator::<X86>::new(OptLevel::O0);
    for (features, frame_pointer, count) in [("", "none", 15), ("", "all", 14), ("+egpr", "none", 31)] {
        let mut function = allocator.function("f", &Subtarget::new::<X86>("", features).unwrap());
        function.set_attribute("frame-pointer", frame_pointer);
        keep_alive(&mut function, RegClass::Gr64, 40);
        assert_eq!(function.allocate().unwrap().used_regs(RegClass::Gr64).count(), count);
    }
}

#[test]
fn a_call_that_preserves_less_makes_the_function_save_more() {
    let mut allocator = Allocator::<X86>::new(OptLevel::O0);
    let mut function = allocator.function("f", &Subtarget::new::<X86>("", "").unwrap());
    function.set_callee_saved(&[Reg::Rbx, Reg::Rsi]);
    function.terminator(0, &[clobber_all_but(RegMask::Csr64)], &[]);
    assert_eq!(function.allocate().unwrap().regs_to_save().collect::<Vec<_>>(), [Reg::Rsi]);
}

#[test]
fn scalable_vectors_have_an_area_of_their_own() {
    use tdgen_riscv::{RegClass, Riscv};
    let mut allocator = Allocator::<Riscv>::new(OptLevel::O0);
    let mut function = allocator.function("f", &Subtarget::new::<Riscv>("", "+v").unwrap());
    keep_alive(&mut function, RegClass::Vrm8, 5);
    let allocation = function.allocate().unwrap();
    assert_eq!(allocation.frame_size(), 0);
    assert!([64, 128].contains(&allocation.area_size("scalable-vector")), "{allocation}");
}

#[test]
fn spill_code_goes_where_the_weights_say_that_it_is_cheap() {
    let subtarget = Subtarget::new::<X86>("", "").unwrap();
    let mut allocator = Allocator::<X86>::new(OptLevel::O2);
    for hot in 0..2 {
        // Two values for one register, each read on one side of a branch.
        let mut function = allocator.function("f", &subtarget);
        function.set_budget(RegClass::Gr64, 2);
        let values = [(); 3].map(|()| function.value(RegClass::Gr64));
        let sides = [(); 2].map(|()| function.block(&[]));
        values.iter().for_each(|&value| function.inst(0, &[write(value)]));
        let edges = [0, 1].map(|side| Edge::to(sides[side]).weight(if side == hot { 1000 } else { 1 }));
        function.terminator(1, &[read(values[2])], &edges);
        for side in 0..2 {
            function.start(sides[side]);
            function.terminator(2, &[read(values[side])], &[]);
        }
        let allocation = function.allocate().unwrap();
        let reloads =
            |side: usize| allocation.steps(sides[side]).any(|step| matches!(step, Step::Reload { .. }));
        assert!(!reloads(hot) && reloads(1 - hot), "{allocation}");
    }
}

#[test]
fn a_function_of_machine_ir_has_the_same_settings() {
    for level in LEVELS {
        let mut function = Function::<X86>::new("f", &Subtarget::new::<X86>("", "").unwrap());
        function.reserve(Reg::Rax);
        function.set_budget(RegClass::Gr64, 2);
        let entry = function.new_block();
        let values = [(); 4].map(|()| function.new_reg(RegClass::Gr64));
        values.iter().for_each(|&value| _ = function.push(entry, inst!(Opcode::Pop64r, value)));
        values.iter().for_each(|&value| _ = function.push(entry, inst!(Opcode::Push64r, value)));
        function.push(entry, inst!(Opcode::Ret64));
        Pipeline::standard(level, function.tables()).unwrap().run(&mut function).unwrap();
        assert_eq!(function.used_regs(RegClass::Gr64).collect::<Vec<_>>(), [Reg::Rcx, Reg::Rdx, Reg::Rsp]);
    }
}

#[test]
fn branch_weights_become_probabilities() {
    let mut function = Function::<X86>::new("f", &Subtarget::new::<X86>("", "").unwrap());
    let [entry, likely, rare] = [(); 3].map(|()| function.new_block());
    function.connect(entry, rare);
    function.connect(entry, likely);
    function.set_branch_weights(entry, &[(likely, 3)]).unwrap();
    let probabilities: Vec<_> = function.successors(entry).iter().map(|edge| edge.probability).collect();
    assert_eq!(probabilities, [Probability::from_weights(1, 4), Probability::from_weights(3, 4)]);
    let error = function.set_branch_weights(likely, &[(rare, 1)]).unwrap_err();
    assert!(error.to_string().ends_with("bb.2 has a weight but is no successor"), "{error}");
}

#[test]
fn each_function_has_its_size_of_wave() {
    use tdgen_amdgpu::{Amdgpu, Reg};
    for (features, exec) in [("+wavefrontsize32", Reg::ExecLo), ("+wavefrontsize64", Reg::Exec)] {
        let function = Function::<Amdgpu>::new("f", &Subtarget::new::<Amdgpu>("gfx1100", features).unwrap());
        assert_eq!(function.subtarget().execution_mask().unwrap().exec, exec.id());
    }
}
