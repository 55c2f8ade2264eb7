//! Spoils allocated random functions. Whenever the simulator sees a wrong value, the checker has to.

use fastrand::Rng;
use tdgen_runtime::ir::{Block, Body, Inst, InstMarks, Operand, OperandFlags};
use tdgen_runtime::tables::{InstFlags, PhysReg};
use tdgen_runtime::verify::Checker;
use tdgen_runtime::{Pipeline, mir};
use tdgen_tests::random::generate;

use super::simulator::differs;
use crate::cases::{palette, scaled};

type Mutation = fn(&mut Body, &mut Rng) -> Option<()>;

fn places(body: &Body, is_wanted: impl Fn(Inst) -> bool) -> Vec<(Block, usize, Inst)> {
    let of_block =
        |&block| body.insts(block).iter().enumerate().map(move |(position, &inst)| (block, position, inst));
    body.layout().iter().flat_map(of_block).filter(|place| is_wanted(place.2)).collect()
}

fn allocated(operand: &Operand) -> Option<PhysReg> {
    operand.phys().filter(|_| operand.has(OperandFlags::RENAMABLE))
}

/// Another register of the same width.
fn other(body: &Body, rng: &mut Rng, reg: PhysReg) -> Option<PhysReg> {
    let tables = body.tables();
    let class = ["BYTE", "WORD", "FLOAT", "PAIR", "TRIPLE"].iter().filter_map(|name| tables.find_class(name));
    let members = class.map(|class| tables.members(class)).find(|members| members.contains(&reg))?;
    rng.choice(members).copied().filter(|&other| other != reg)
}

fn wrong_register(body: &mut Body, rng: &mut Rng) -> Option<()> {
    let (_, _, inst) = rng.choice(places(body, |_| true))?;
    let index = rng.choice(0..body.operands(inst).len())?;
    let reg = other(body, rng, allocated(&body.operands(inst)[index])?)?;
    body.operands_mut(inst)[index].set_reg(reg);
    Some(())
}

fn lost_spill(body: &mut Body, rng: &mut Rng) -> Option<()> {
    let (block, _, spill) =
        rng.choice(places(body, |inst| body.marks(inst).contains(InstMarks::STORES_SPILL)))?;
    body.retain_insts(block, |inst| inst != spill);
    Some(())
}

/// A reload that follows a call moves before it.
fn clobber_by_a_call(body: &mut Body, rng: &mut Rng) -> Option<()> {
    let (block, position, _) =
        rng.choice(places(body, |inst| body.inst_flags(inst).contains(InstFlags::CALL)))?;
    let mut insts = body.insts(block).to_vec();
    let distance =
        insts[position..].iter().position(|&inst| body.marks(inst).contains(InstMarks::LOADS_SPILL))?;
    insts[position..=position + distance].rotate_right(1);
    body.set_insts(block, &insts);
    Some(())
}

fn partly_overwritten_tuple(body: &mut Body, rng: &mut Rng) -> Option<()> {
    let (block, position, inst) = rng.choice(places(body, |_| true))?;
    let whole = rng.choice(body.operands(inst)).filter(|operand| operand.is_use()).and_then(allocated)?;
    let (_, part) = rng.choice(body.tables().sub_regs(whole))?;
    let source = other(body, rng, part)?;
    let copy = body.new_copy(Operand::def(part), Operand::read(source));
    body.insert(block, position, copy);
    Some(())
}

#[test]
fn the_checker_catches_all_that_the_simulator_sees() {
    let mutations: [(&str, Mutation); 4] = [
        ("a wrong register", wrong_register),
        ("a lost spill", lost_spill),
        ("a clobber by a call", clobber_by_a_call),
        ("a partly overwritten tuple", partly_overwritten_tuple),
    ];
    let (palette, mut checker, mut caught) = (palette("tiny"), Checker::default(), [0; 4]);
    let [mut lower, mut allocate] =
        ["phi-node-elimination,two-address-instruction<no-rewrites>", "regallocfast"]
            .map(|passes| Pipeline::parse(passes, palette.subtarget.tables()).unwrap());
    for seed in 0..scaled(120) {
        let (mut before, mut rng) = (generate(palette, seed, false), Rng::with_seed(seed));
        lower.run(&mut before).unwrap();
        let mut after = before.clone();
        allocate.run(&mut after).unwrap();
        assert!(
            !differs(&before, &after, seed),
            "seed {seed}\n{}{}",
            mir::print(&before),
            mir::print(&after)
        );
        for ((name, mutate), caught) in mutations.iter().zip(&mut caught) {
            let mut mutant = after.clone();
            if (0..10).any(|_| mutate(&mut mutant, &mut rng).is_some())
                && (0..2).any(|path| differs(&before, &mutant, path))
            {
                assert!(checker.check(&before, &mutant).is_err(), "{name}, seed {seed}\n{before}\n{mutant}");
                *caught += 1;
            }
        }
    }
    println!("harmful mutants, all caught: {caught:?}");
    assert!(caught.iter().all(|&count| count >= 10), "too few mutants did harm: {caught:?}");
}
