//! Frames and branches at the ends of their reach, in allocated RISC-V code that is then run.

use super::host::{Host, finish, function};

/// Every integer register that can be allocated.
fn registers() -> impl Iterator<Item = usize> + Clone {
    [1].into_iter().chain(5..32)
}

fn for_each_register(line: impl Fn(usize) -> String) -> String {
    registers().map(|reg| line(reg) + "\n").collect()
}

fn set_all() -> String {
    for_each_register(|reg| format!("$x{reg} = ADDI $x0, {}", reg * reg))
}

fn return_sum() -> String {
    for_each_register(|reg| if reg == 10 { String::new() } else { format!("$x10 = ADD $x10, $x{reg}") })
        + "PseudoRET implicit $x10"
}

fn sum_of_all() -> usize {
    registers().map(|reg| reg * reg).sum()
}

fn all_live_in() -> String {
    format!("liveins: {}", registers().map(|reg| format!("$x{reg}")).collect::<Vec<_>>().join(", "))
}

/// Instructions that do nothing, of so many bytes.
fn padding(bytes: usize) -> String {
    "$x0 = PseudoMovImm 305419896\n".repeat(bytes / 8)
}

#[test]
#[ignore = "needs clang-22, lld-22, qemu-user and a RISC-V C library"]
fn what_is_out_of_reach_is_reached() {
    let (set_all, return_sum, live) = (set_all(), return_sum(), all_live_in());
    let objects = "stack: [{id: 0, size: 70000, alignment: 8}, {id: 1, size: 9000, alignment: 8}]";
    let exchange = format!(
        "bb.0:\n{set_all}SD $x7, %stack.0, 8\nSD $x8, %stack.1, 2040\n$x7 = ADDI $x0, 0\n$x8 = LD %stack.0, 8
         $x7 = LD %stack.1, 2040\n$x7 = ADD $x7, $x7\n{return_sum}"
    );
    let looping = |name, bytes| {
        let code = format!(
            "bb.0:\nliveins: $x10, $x11\nsuccessors: %bb.1, %bb.3\nSD $x10, %stack.0, 0\nBGE $x0, $x10, %bb.3\nPseudoBR %bb.1
             bb.1:\nliveins: $x10, $x11\nsuccessors: %bb.0, %bb.2\n{}$x11 = ADD $x11, $x10\n$x10 = ADDI $x10, -1\nBNE $x10, $x0, %bb.0
             bb.2:\nliveins: $x11\nsuccessors: %bb.3\n$x11 = ADDI $x11, 1000
             bb.3:\nliveins: $x11\n$x10 = COPY $x11\nPseudoRET implicit $x10",
            padding(bytes)
        );
        function(name, objects, &code)
    };
    let crowded_jump = format!(
        "bb.0:\nsuccessors: %bb.1, %bb.2\n{set_all}BNE $x5, $x6, %bb.2
         bb.1:\n{live}\nsuccessors: %bb.2\n{}$x5 = ADDI $x5, 1\nbb.2:\n{live}\n{return_sum}",
        padding(1_100_000)
    );
    let functions = [
        function("crowded_frame", objects, &exchange),
        function("crowded_realigned", &objects.replace("alignment: 8", "alignment: 8192"), &exchange),
        function(
            "crowded_dynamic",
            &format!("{objects}\nframeInfo: {{hasOpaqueSPAdjustment: true}}"),
            &exchange,
        ),
        function(
            "crowded_arguments",
            &objects.replace("]", ", {id: 2, size: 5000, stack-id: outgoing}]"),
            &exchange,
        ),
        looping("near", 0),
        looping("far", 4096),
        looping("very_far", 1_100_000),
        function("crowded_jump", "", &crowded_jump),
    ];
    // The frame pointer is reserved in two of them.
    let functions = functions.map(|text| {
        if text.contains("_realigned") || text.contains("_dynamic") { without_x8(&text) } else { text }
    });
    let program = r#"
        #include <stdio.h>
        long crowded_frame(), crowded_realigned(), crowded_dynamic(), crowded_jump(), crowded_arguments();
        long near(long, long), far(long, long), very_far(long, long);
        int main(void) {
          printf("%ld %ld %ld %ld\n", crowded_frame(), crowded_realigned(), crowded_dynamic(), crowded_jump());
          printf("%ld\n", crowded_arguments());
          printf("%ld %ld %ld %ld\n", near(4, 0), far(4, 0), very_far(4, 0), very_far(0, 7));
        }"#;
    let (all, assembly) = (sum_of_all(), finish(&Host::RiscV.subtarget(), &functions.concat()).unwrap());
    let (with, without) = (all + 64, all - 64 + 36);
    assert_eq!(
        Host::RiscV.run(&assembly, program),
        format!("{with} {without} {without} {all}\n{with}\n1010 1010 1010 7\n")
    );
}

/// The same exchange with x6, and with no use of the frame pointer.
fn without_x8(text: &str) -> String {
    let lines = text.lines().filter(|line| !line.contains("$x8 = ADDI") && !line.contains("$x10, $x8"));
    lines.map(|line| line.replace("$x8", "$x6") + "\n").collect()
}
