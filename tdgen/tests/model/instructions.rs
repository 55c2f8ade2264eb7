use tdgen::model::{GENERIC_OPCODES, InstFlags, Model, OperandKind};

use super::{derive, names};

/// The little of LLVM's selection classes that inference reads.
const SELECTION: &str = "
    class SDNodeProperty; def SDNPMayLoad : SDNodeProperty; def SDNPMayStore : SDNodeProperty;
    class SDPatternOperator { list<SDNodeProperty> Properties = []; }
    def null_frag : SDPatternOperator; def plus : SDPatternOperator; def set; def node;
    def ld : SDPatternOperator { let Properties = [SDNPMayLoad]; }
    def st : SDPatternOperator { let Properties = [SDNPMayStore]; }
    class PatFrags<list<dag> fragments> : SDPatternOperator { list<dag> Fragments = fragments; }
    def load : PatFrags<[(ld node:$p)]>;
    class IntrinsicProperty; def IntrReadMem : IntrinsicProperty;
    class Intrinsic<list<IntrinsicProperty> p> : SDPatternOperator { list<IntrinsicProperty> IntrProperties = p; }
    def int_peek : Intrinsic<[IntrReadMem]>; def int_any : Intrinsic<[]>;
    class Pattern<dag from, dag to> { dag PatternToMatch = from; list<dag> ResultInstrs = [to]; }
    class Matching<dag pattern> : Inst<(outs), (ins)> { let Pattern = [pattern]; }";

fn memory_flags(model: &Model, opcode: &str) -> String {
    let flags = model[model.find_opcode(opcode).unwrap()].flags;
    let letters = [(InstFlags::MAY_LOAD, 'L'), (InstFlags::MAY_STORE, 'S'), (InstFlags::SIDE_EFFECTS, 'E')];
    letters.iter().filter(|(flag, _)| flags.contains(*flag)).map(|&(_, letter)| letter).collect()
}

#[test]
fn generic_opcodes_come_first_and_pseudos_before_real_ones() {
    let model = derive("def A : Inst<(outs), (ins)>; let isPseudo = true in def Z : Inst<(outs), (ins)>;");
    let names: Vec<_> = model.instructions.iter().map(|instruction| instruction.name.as_str()).collect();
    assert!(names.starts_with(&GENERIC_OPCODES) && names.ends_with(&["Z", "A"]), "{names:?}");
}

#[test]
fn operands_are_flattened_named_and_constrained() {
    let model = derive(
        "let OperandType = \"OPERAND_MEMORY\" in def mem : Operand<i32> { let MIOperandInfo = (ops GPR:$base, i32imm); }
         let Constraints = \"@earlyclobber $dst, $a.base = $back\", Defs = [R7], Uses = [R1, R0] in
         def I : Inst<(outs GPR:$dst, GPR:$back), (ins mem:$a, (mem $ptr, $offset):$b, variable_ops)>;",
    );
    let opcode = model.find_opcode("I").unwrap();
    let signature = model.signature(opcode);
    let position = |name| signature.position(model.find_op_name(name).unwrap()).unwrap();
    assert_eq!(["dst", "back", "a", "b", "ptr", "offset"].map(position), [0, 1, 2, 4, 4, 5]);
    assert_eq!((signature.num_defs, signature.operands.len()), (2, 6));
    assert!(signature.operands[0].is_early_clobber && model[opcode].flags.contains(InstFlags::VARIADIC));

    let base = &signature.operands[2];
    assert_eq!((base.tied_to, base.kind), (Some(1), OperandKind::Memory));
    assert_eq!(base.class.as_uniform(), Some(&model.find_class("GPR")));
    assert_eq!(signature.operands[3].class.as_uniform(), Some(&None));
    assert_eq!(names(&model, model[opcode].implicit_uses.iter().copied()), "R1 R0");
}

#[test]
fn operand_classes_follow_the_mode() {
    let model = derive(
        "def M1 : HwMode<[]>; def M2 : HwMode<[]>; def Even : Class<32, (decimate GPR, 2)>;
         def ByMode : RegClassByHwMode<[DefaultMode, M2], [GPR, Even]>; def Wrapped : RegisterOperand<ByMode>;
         def I : Inst<(outs ByMode:$dst), (ins Wrapped:$src)>;",
    );
    for operand in &model.signature(model.find_opcode("I").unwrap()).operands {
        let classes = model.hw_mode_ids().map(|mode| operand.class[mode].map(|class| &*model[class].name));
        assert_eq!(classes.collect::<Vec<_>>(), [Some("GPR"), None, Some("Even")]);
        assert_eq!(operand.kind, OperandKind::Register);
    }
}

#[test]
fn a_target_can_specialise_a_standard_pseudo() {
    let model = derive(
        "class TargetSpecializedStandardPseudoInstruction<Instruction base> : Inst<(outs GPR:$dst), (ins)> {
           Instruction Instruction = base;
         }
         def Special : TargetSpecializedStandardPseudoInstruction<INIT_UNDEF>;",
    );
    let operand = &model.signature(model.find_opcode("INIT_UNDEF").unwrap()).operands[0];
    assert_eq!(operand.class.as_uniform(), Some(&model.find_class("GPR")));
    assert_eq!(model.find_opcode("Special"), None);
}

#[test]
fn unset_flags_come_from_patterns_or_are_true() {
    let model = derive(&format!(
        "{SELECTION}
         def PURE : Matching<(set GPR:$d, (plus GPR:$a, GPR:$b))>;
         def UPDATE : Matching<(st (plus (load GPR:$p), 1), GPR:$p)>;
         def PEEK : Matching<(int_peek)>;
         def ANY : Matching<(int_any)>;
         let mayLoad = true in def STATED : Matching<(plus 1, 2)>;
         def DISABLED : Matching<(plus (null_frag), 1)>;
         def SELECTED : Inst<(outs), (ins)>; def : Pattern<(load GPR:$p), (SELECTED GPR:$p)>;
         def NESTED : Inst<(outs), (ins)>; def : Pattern<(plus GPR:$p), (NESTED (PURE GPR:$p))>;
         let hasSideEffects = false in def PARTLY : Inst<(outs), (ins)>;"
    ));
    let opcodes = ["PURE", "UPDATE", "PEEK", "ANY", "STATED", "DISABLED", "SELECTED", "NESTED", "PARTLY"];
    assert_eq!(
        opcodes.map(|name| memory_flags(&model, name)),
        ["", "LS", "L", "LSE", "L", "LSE", "L", "LSE", "LS"]
    );
}

#[test]
fn a_description_that_relies_on_llvms_guess_gets_it() {
    let model = derive(
        "class Guessing : InstrInfo { bit guessInstructionProperties = true; }
         def T : Target { let InstructionSet = Guessing<>; }
         def I : Inst<(outs), (ins)>;",
    );
    assert_eq!(memory_flags(&model, "I"), "E");
}
