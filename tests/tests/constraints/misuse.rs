//! Each fault has its message, and leaves the allocator fit for the next function.

use fastrand::Rng;
use tdgen_runtime::Subtarget;
use tdgen_runtime::constraints::{
    Allocator, Block, Builder, Constraint, Edge, Fault, Value, clobber, clobber_all_but, read, scratch, write,
};
use tdgen_tests::sample::{Reg, RegClass, RegMask, Sample, SubRegIdx};

use super::LEVELS;

const A: Value = Value::new(0);
const B: Value = Value::new(1);
const PAIR: Value = Value::new(2);
const UNSET: Value = Value::new(3);

type Case = (&'static str, fn(&mut Builder<'_, Sample>));

fn start(function: &mut Builder<'_, Sample>) {
    for class in [RegClass::Gpr, RegClass::Gpr, RegClass::Pair, RegClass::Gpr] {
        function.value(class);
    }
    function.argument(A, Reg::R0);
    function.argument(B, Reg::R1);
    function.argument(PAIR, Reg::R4R5);
}

fn jump(function: &mut Builder<'_, Sample>, parameters: &[Value], arguments: &[Value]) {
    let next = function.block(parameters);
    function.terminator(7, &[], &[Edge::to(next).passing(arguments)]);
    function.start(next);
}

#[rustfmt::skip]
const CASES: &[Case] = &[
    ("bb.0, at the instruction tagged 7: the function has no value v9", |f| f.inst(7, &[read(Value::new(9))])),
    ("tagged 7: v3 may be read before it is written", |f| f.inst(7, &[write(UNSET), read(UNSET)])),
    ("v0 is written twice", |f| f.inst(7, &[write(A), write(A)])),
    ("v0 is written twice", |f| f.argument(A, Reg::R2)),
    ("v0 is written twice", |f| jump(f, &[A, A], &[A, B])),
    ("constraint 0 is refined in vain", |f| f.inst(7, &[read(A).early()])),
    ("constraint 1 is refined in vain", |f| f.inst(7, &[read(A), clobber_all_but(RegMask::Csr).early()])),
    ("operand 0 must be tied to a read", |f| f.inst(7, &[write(A).tied_to(usize::MAX)])),
    ("operand 0 must be tied to a read", |f| f.inst(7, &[write(A).tied_to(1), write(B)])),
    ("operand 1 must be tied to a read", |f| f.inst(7, &[write(A).tied_to(2), write(B).tied_to(2), read(A)])),
    ("operand 1 follows a clobber", |f| f.inst(7, &[clobber(Reg::R0), read(A)])),
    ("the class STATUS is not allocatable", |f| _ = f.value(RegClass::Status)),
    ("L0 is not of the class GPR", |f| f.inst(7, &[read(A).fixed(Reg::L0)])),
    ("R2 is needed for two things", |f| f.inst(7, &[read(A).fixed(Reg::R2), read(B).fixed(Reg::R2)])),
    ("R2 is needed for two things", |f| f.inst(7, &[read(A).fixed(Reg::R2), write(B).fixed(Reg::R2).early()])),
    ("R2 and L2 overlap", |f| f.inst(7, &[read(A).fixed(Reg::R2), clobber(Reg::L2).early()])),
    ("R2 and R2_R3 overlap", |f| f.inst(7, &[write(A).fixed(Reg::R2), write(PAIR).fixed(Reg::R2R3)])),
    ("R4_R5 and R5 overlap", |f| f.argument(UNSET, Reg::R5)),
    ("fixed to R2 and R3", |f| f.inst(7, &[write(A).fixed(Reg::R2).tied_to(1), read(B).fixed(Reg::R3)])),
    ("GPR and PAIR, which share no register", |f| f.inst(7, &[write(A).tied_to(1), read(PAIR)])),
    ("GPR and PAIR differ in size", |f| f.copy(PAIR, A)),
    ("GPR and HALF differ in size", |f| f.inst(7, &[read(A).in_class(RegClass::Half)])),
    ("PAIR and GPR differ in size", |f| jump(f, &[A], &[PAIR])),
    ("class PAIR has the part word2", |f| f.extract(A, PAIR, SubRegIdx::Word2)),
    ("none that overlap", |f| f.combine(PAIR, &[(SubRegIdx::Word0, A), (SubRegIdx::Word0, B)])),
    ("arguments come before", |f| { f.inst(7, &[]); f.argument(UNSET, Reg::R2) }),
    ("code follows a terminator", |f| f.terminator(7, &[], &[])),
    ("bb.0: the block has no terminator", |f| { let next = f.block(&[]); f.start(next) }),
    ("bb.1: the block has no terminator", |f| _ = f.block(&[])),
    ("bb.0 has been started before", |f| { f.terminator(7, &[], &[]); f.start(Block::new(0)) }),
    ("has no block bb.5", |f| f.terminator(7, &[], &[Edge::to(Block::new(5))])),
    ("no edge may lead to the entry", |f| f.terminator(7, &[], &[Edge::to(Block::new(0))])),
    ("the edge to bb.1 passes 2 values", |f| jump(f, &[A], &[A, B])),
    ("two edges to bb.1 pass different values", |f| {
        let next = Edge::to(f.block(&[UNSET]));
        f.terminator(7, &[], &[next.passing(&[A]), next.passing(&[B])]);
    }),
    ("tagged 8: the terminator writes a value, so no other block may lead to bb.1", |f| {
        jump(f, &[], &[]);
        let exit = f.block(&[]);
        f.terminator(8, &[write(A)], &[Edge::to(Block::new(1)), Edge::to(exit)]);
        f.start(exit);
    }),
    ("tagged 7: there are too few registers of the class LOW", |f| f.inst(7, &[scratch(RegClass::Low); 5])),
    ("there are too few registers of the class GPR", |f| { f.set_budget(RegClass::Gpr, 0); f.inst(7, &[write(A)]) }),
];

#[test]
fn each_fault_is_named() {
    let subtarget = Subtarget::new::<Sample>("", "").unwrap();
    for level in LEVELS {
        let mut allocator = Allocator::<Sample>::new(level);
        for &(words, misuse) in CASES {
            let mut allocate = |code: fn(&mut Builder<'_, Sample>)| {
                let mut function = allocator.function("f", &subtarget);
                start(&mut function);
                code(&mut function);
                function.terminator(99, &[], &[]);
                function
                    .allocate()
                    .map(|allocation| allocation.to_string())
                    .map_err(|error| error.to_string())
            };
            let result = allocate(misuse);
            assert!(
                result.as_ref().is_err_and(|message| message.contains(words)),
                "{level:?}, {words}: {result:?}"
            );
            assert_eq!(
                allocate(|f| f.inst(7, &[read(B).fixed(Reg::R1)])).unwrap(),
                "bb.0:\n  #7 [R1]\n  #99 []\n"
            );
        }
    }
}

#[test]
fn a_subtarget_of_another_target_is_refused() {
    let mut allocator = Allocator::<tdgen_x86::X86>::new(LEVELS[0]);
    let mut function = allocator.function("f", &Subtarget::new::<Sample>("", "").unwrap());
    let value = function.value(tdgen_x86::RegClass::Vr512);
    function.argument(value, tdgen_x86::Reg::Zmm31);
    assert_eq!(function.allocate().unwrap_err().fault(), Fault::OtherTarget);
}

#[test]
fn arbitrary_constraints_give_an_allocation_or_an_error() {
    let subtarget = Subtarget::new::<Sample>("", "").unwrap();
    for level in LEVELS {
        let mut allocator = Allocator::<Sample>::new(level);
        let mut allocated = 0;
        for seed in 0..3000 {
            let mut rng = Rng::with_seed(seed);
            let mut function = allocator.function("f", &subtarget);
            start(&mut function);
            let constraints: Vec<_> = (0..rng.usize(..5)).map(|_| arbitrary(&mut rng)).collect();
            let next = function.block(&[]);
            if rng.bool() {
                function.inst(0, &constraints);
                function.terminator(1, &[], &[Edge::to(next)]);
            } else {
                function.terminator(1, &constraints, &[Edge::to(next)]);
            }
            function.start(next);
            function.terminator(2, &[read(A), read(B), read(PAIR)], &[]);
            match function.allocate() {
                Ok(_) => allocated += 1,
                Err(error) => {
                    assert!(!matches!(error.fault(), Fault::Refused), "{constraints:?}: {error}")
                }
            }
        }
        assert!(allocated > 1000, "{allocated}");
    }
}

fn arbitrary(rng: &mut Rng) -> Constraint<Sample> {
    let reg = rng.choice([Reg::R0, Reg::R0, Reg::R1, Reg::R2, Reg::L0, Reg::R0R1, Reg::Flags]).unwrap();
    let class = rng.choice([RegClass::Low, RegClass::Low, RegClass::Gpr, RegClass::Pair]).unwrap();
    let value = Value::new(rng.u32(..3));
    let mut constraint = match rng.u8(..12) {
        0 => scratch(class),
        1 => clobber(reg),
        2 => clobber_all_but(RegMask::Csr),
        3..7 => write(value),
        _ => read(value),
    };
    for _ in 0..2 {
        constraint = match rng.u8(..12) {
            0 | 1 => constraint.fixed(reg),
            2 => constraint.in_class(class),
            3 => constraint.tied_to(rng.usize(..3)),
            4 => constraint.early(),
            _ => constraint,
        };
    }
    constraint
}
