//! Functions on which allocators have taken quadratic time. The work is counted, not timed.

use tdgen_runtime::pipeline::AdditionKind;

use super::{Allocated, allocate};
use crate::cases::scaled;

const CALL: &str = "PseudoCALL &f, csr_ilp32d_lp64d, implicit-def dead $x1";

/// The work for `size` is at most twelve times that for a tenth of it.
fn allocate_in_linear_work(size: u64, code: impl Fn(usize) -> String) -> Allocated {
    let work = |allocated: &Allocated| -> u64 {
        let is_work = |name| ["greedy.evictions", "greedy.splits", "greedy.links"].contains(&name);
        allocated.statistics.iter().filter(|it| is_work(it.0)).map(|it| it.1).sum()
    };
    let [small, large] = [size / 10, size].map(|size| allocate("rvv", &code(size as usize)));
    assert!(work(&large) <= 12 * work(&small), "{:?}\n{:?}", small.statistics, large.statistics);
    large
}

fn alternating_calls(count: usize, call: &str) -> String {
    let one = |number: usize| {
        let argument = 10 + number % 2;
        format!(
            "bb.{}:\nsuccessors: %bb.{}\n$x{argument} = COPY %0\n{call}, implicit $x{argument}\n",
            number + 1,
            number + 2
        )
    };
    let calls: String = (0..count).map(one).collect();
    format!(
        "bb.0:\nsuccessors: %bb.1\nliveins: $x10\n%0:gpr = COPY $x10\n{calls}bb.{}:\nPseudoRET",
        count + 1
    )
}

#[test]
fn thousands_of_calls_take_one_value_as_first_and_second_argument_in_turn() {
    let count = scaled(2_000);
    let kept = allocate_in_linear_work(count, |count| alternating_calls(count, CALL));
    assert_eq!(kept.count(AdditionKind::Reload), 0);
    let call = CALL.replace("csr_ilp32d_lp64d", "csr_noregs");
    let spilled = allocate_in_linear_work(count, |count| alternating_calls(count, &call));
    assert_eq!(
        (spilled.count(AdditionKind::Spill), spilled.count(AdditionKind::Reload)),
        (1, count as usize - 1)
    );
}

/// `TDGEN_TEST_SCALE=10` makes it 100,000 instructions.
#[test]
fn every_instruction_of_a_long_block_reads_one_value() {
    let allocated = allocate_in_linear_work(scaled(10_000), |length| {
        // Each result waits longer for its reader than there are registers.
        let one = |value: usize| format!("%{value}:gpr = ADD %0, %{}\n", value.saturating_sub(40));
        format!(
            "bb.0:\nliveins: $x10\n%0:gpr = COPY $x10\n{}PseudoRET",
            (1..length).map(one).collect::<String>()
        )
    });
    assert!(allocated.count(AdditionKind::Spill) > 0);
    assert!(allocated.decisions.additions.iter().all(|addition| addition.value.index() != 0));
}

/// Each would evict the one before, and cost time for all of its length.
#[test]
fn thousands_of_nested_values_are_spilled_without_evictions() {
    let count = 6_000;
    let loads = (1..=count).map(|value| format!("%{value}:gpr = LD %0, 0\n"));
    let stores = (1..=count).rev().map(|value| format!("SD %{value}, %0, 0\n"));
    let code: String = loads.chain(stores).collect();
    let allocated = allocate("rvv", &format!("bb.0:\nliveins: $x10\n%0:gpr = COPY $x10\n{code}PseudoRET"));
    let evictions = allocated.statistics.iter().find(|it| it.0 == "greedy.evictions").unwrap().1;
    // Only the values that live for less than 4,000 instructions are still weighed against each other.
    assert!(evictions < 2_500, "{evictions}");
    assert!(allocated.count(AdditionKind::Reload) <= count - 20);
}
