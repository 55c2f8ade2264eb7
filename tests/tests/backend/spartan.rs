//! The rules that the shipped targets do not need, on the machine of `td/Spartan.td`.

use std::fmt::Write;
use std::sync::Arc;

use tdgen_runtime::calls::{Abi, Callee, Regs, Signature, Type};
use tdgen_runtime::ir::{Body, Operand};
use tdgen_runtime::{Hooks, OptLevel, Pipeline, Subtarget, assembly};

use super::host::{finish, function};

mod generated {
    tdgen_runtime::include_target!("Spartan");
}

impl Hooks for generated::Spartan {
    fn print_operand(&self, _: &Body, method: &str, parts: &[Operand], out: &mut String) -> bool {
        let number = parts[0].as_imm().filter(|_| method == "printHex");
        number.is_some_and(|number| write!(out, "{number:X}").is_ok())
    }
}

fn subtarget() -> Arc<Subtarget> {
    Subtarget::new::<generated::Spartan>("", "").unwrap()
}

fn one_line(text: String) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn finished(fields: &str, code: &str) -> Result<String, String> {
    finish(&subtarget(), &function("f", fields, code)).map(one_line)
}

#[test]
fn variants_escapes_and_hooks_are_written() {
    let text = finished("", "bb.0:\n$r0, $r1 = SET2 3735928559\n$r2 = COPY $r0\nRET");
    assert_eq!(text.unwrap(), "f: set r0, $DEAD set r1, $BEEF move r2, r0 ret {}");
}

#[test]
fn large_constants_are_added_in_steps() {
    let text = finished("stack: [{id: 0, size: 70, alignment: 2}]", "bb.0:\n$r4 = LOAD %stack.0, 40\nRET");
    assert_eq!(
        text.unwrap(),
        "f: add sp, #-2 store [sp], r4 add sp, #-32 add sp, #-32 add sp, #-8 \
         move r0, sp add r0, #31 add r0, #11 load r4, [r0] \
         add sp, #30 add sp, #30 add sp, #12 load r4, [sp] add sp, #2 ret {}"
    );
}

#[test]
fn a_jump_without_a_far_form_hops() {
    let code = format!("bb.0:\nJMP %bb.2\nbb.1:\n{}bb.2:\nRET", "$r0 = SET 1\n".repeat(9));
    let (four, five) = ("set r0, $1 ".repeat(4), "set r0, $1 ".repeat(5));
    let expected = format!("f: jmp Lf_4 Lf_1: {four}jmp Lf_3 Lf_4: jmp Lf_2 Lf_3: {five}Lf_2: ret {{}}");
    assert_eq!(finished("", &code).unwrap(), expected);
}

#[test]
fn what_the_rules_cannot_do_is_refused() {
    let far = "$r0 = SET 1\n".repeat(9);
    let live_flags = "bb.0:\n$r0 = ADD undef $r0, 1\n$r1 = LOAD %stack.0, 40\nJZ %bb.1\nbb.1:\nRET";
    for (fields, code, reason) in [
        ("stack: [{id: 0, size: 70}]", live_flags, "no `AddsConstant` rule sets R0 to SP plus"),
        ("stack: [{id: 0, size: 2, alignment: 8}]", "bb.0:\nRET", "the `FrameRule` has no `Realign`"),
        ("", "bb.0:\nFOREVER\nRET", "its expansion never ends"),
        ("", &format!("bb.0:\nliveins: $flags\nJZ %bb.2\nbb.1:\n{far}bb.2:\nRET"), "out of reach"),
    ] {
        let error = finished(fields, code).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn a_wide_value_is_passed_by_its_parts() {
    let mut body = Body::new("f", &subtarget());
    let entry = body.new_block();
    let own = Abi::new(&body, &Signature::new(&[Type::I32], None)).unwrap();
    let incoming = own.receive(&mut body, entry).unwrap();
    let wide = incoming.parameters[0];
    let other = Abi::new(&body, &Signature::new(&[Type::I16, Type::I32], None)).unwrap();
    let miscounted = other.call(&mut body.clone(), entry, Callee::Symbol("g"), &[wide, wide]).unwrap_err();
    assert!(miscounted.to_string().contains("a value of 1 parts is given in 2 registers"), "{miscounted}");
    other.call(&mut body, entry, Callee::Symbol("g"), &[wide.get(0).into(), wide]).unwrap();
    own.ret(&mut body, entry, &incoming, Regs::NONE).unwrap();
    // Each register shadows the next, so the halves come in r0 and r2. Four bytes of stack stay free.
    let code = body.to_string();
    for line in [
        "%0:word = COPY $r0",
        "%1:word = COPY $r2",
        "STORE %1, %stack.0, 4",
        "$r0 = COPY %0",
        "$r2 = COPY %0",
    ] {
        assert!(code.contains(line), "{code}");
    }
    Pipeline::complete(OptLevel::O2, body.tables()).unwrap().verified().run(&mut body).unwrap();
    let text = one_line(assembly::file([&body]).unwrap());
    assert!(text.starts_with("f: add sp, #-6") && text.contains("store [sp+4]"), "{text}");
}
