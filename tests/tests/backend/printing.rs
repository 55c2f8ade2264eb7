//! What the finishing passes and the printer make of allocated code, and what they refuse.

use std::process::ExitCode;

use tdgen_runtime::{AnyTarget, driver};

use super::host::{Host, finish, function};

/// The instructions of a function, with semicolons between them.
fn instructions(host: Host, fields: &str, code: &str) -> Result<String, String> {
    let text = finish(&host.subtarget(), &function("f", fields, &format!("bb.0:\n{code}")))?;
    let lines = text
        .lines()
        .filter_map(|line| line.strip_prefix('\t').or((line == ".La:").then_some("La:")))
        .filter(|line| !line.starts_with('.'));
    Ok(lines.map(|line| line.replace('\t', " ")).collect::<Vec<_>>().join("; "))
}

#[test]
fn x86_pseudos_and_addresses() {
    for (code, expected) in [
        ("$rax = MOV32ri64 7\nRET 0, $rax", "movl $7, %eax; retq"),
        ("$eax = MOV32r_1 implicit-def $eflags\nRET 8, $eax", "xorl %eax, %eax; decl %eax; retq $8"),
        (
            "liveins: $edi\n$edi = COPY $edi\n$rax = SUBREG_TO_REG 0, $edi, %subreg.sub_32bit\nRET 0, $rax",
            "movl %edi, %eax; retq",
        ),
        ("$rbx = MOV64ri32 1\nTCRETURNdi64 &g, 0, csr_64", "pushq %rbx; movq $1, %rbx; popq %rbx; jmp g"),
        ("$rax = MOV64rm $noreg, 1, $noreg, 0, $fs\nRET 0", "movq %fs:0, %rax; retq"),
        (
            "liveins: $rdi\n$rax = LEA64r $noreg, 8, $rdi, @\"a b\" - 4, $noreg\nRET 0",
            "leaq \"a b\"-4(,%rdi,8), %rax; retq",
        ),
        (
            "$rax = MOV64rm $rip, 1, $noreg, target-flags(x86-gotpcrel) @g, $noreg\nRET 0",
            "movq g@GOTPCREL(%rip), %rax; retq",
        ),
        (
            "NOOP pre-instr-symbol <mcsymbol .La>\n$rax = MOV64ri <mcsymbol .La>\nRET 0",
            "La:; nop; movabsq $.La, %rax; retq",
        ),
        ("$rax = MOV64ri &g\nRET 0", "movabsq $g, %rax; retq"),
    ] {
        assert_eq!(instructions(Host::X86, "", code).as_deref(), Ok(expected));
    }
}

#[test]
fn an_address_beyond_two_gigabytes_leaves_the_flags_alone() {
    let objects = "stack: [{id: 0, size: 4294967296}, {id: 1, size: 4294967296}]";
    let code = "liveins: $rdi\nCMP64ri32 $rdi, 0, implicit-def $eflags\nSETCCm %stack.1, 1, $noreg, 0, $noreg, 4, implicit $eflags\nRET 0";
    let expected = "movabsq $-8589934600, %rax; leaq (%rsp,%rax,1), %rsp; cmpq $0, %rdi; \
                    movabsq $4294967304, %rax; leaq (%rsp,%rax,1), %rax; sete (%rax); \
                    movabsq $8589934600, %rax; leaq (%rsp,%rax,1), %rsp; retq";
    assert_eq!(instructions(Host::X86, objects, code).as_deref(), Ok(expected));
}

#[test]
fn riscv_tuples_are_copied_in_a_safe_order() {
    let code = "liveins: $v8_v9\n$v9_v10 = COPY $v8_v9\n$x10 = LUI target-flags(riscv-hi) @g + 8\nPseudoRET";
    assert_eq!(
        instructions(Host::RiscV, "", code).as_deref(),
        Ok("vmv1r.v v10, v9; vmv1r.v v9, v8; lui a0, %hi(g+8); ret")
    );
}

#[test]
fn what_has_no_assembly_is_refused() {
    for (fields, code, reason) in [
        ("", "CALL64pcrel32 &\"a\\0Aret\", csr_64", "cannot be a symbol"),
        ("", "$rax = MOV64ri %const.0", "only symbols do"),
        ("", "$rax = MOV64ri target-flags(x86-odd) @g", "no `SymbolFlag` rule writes `x86-odd`"),
        ("", "$al = SETCCr 16, implicit undef $eflags", "no `OperandFormat` or hook of `printCondCode`"),
        ("", "$fp0 = LD_Fp080", "has no `AsmString` and no `Expansion`"),
        ("", "ADJCALLSTACKDOWN64 16, 8, 0", "arguments that are pushed"),
        (
            "stack: [{id: 0, size: 8, stack-id: other}]",
            "$rax = LEA64r %stack.0, 1, $noreg, 0, $noreg",
            "of the kind `other`",
        ),
    ] {
        let error = instructions(Host::X86, fields, &format!("{code}\nRET 0")).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn what_the_llvm_ir_asks_for_in_vain_is_refused() {
    let finished = |heading: &str, size: u32| {
        let fields = format!("stack: [{{id: 0, size: {size}}}]");
        let code = function("f", &fields, "bb.0:\nMOV8mi %stack.0, 1, $noreg, 0, $noreg, 1\nRET 0");
        finish(&Host::X86.subtarget(), &format!("--- |\n  {heading} {{ unreachable }}\n...\n{code}"))
    };
    let probed = r#"define void @f() "probe-stack"="inline-asm""#;
    for (heading, reason) in [
        ("define weak void @f()", "the linkage `weak` cannot be written"),
        ("define linkonce_odr void @f()", "the linkage `linkonce_odr` cannot be written"),
        (probed, "it asks for stack probes"),
        (
            "target triple = \"x86_64-pc-windows-msvc\"\n  define void @f()",
            "of `x86_64-pc-windows-msvc` are not",
        ),
    ] {
        let error = finished(heading, 8192).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
    assert!(finished(probed, 1024).unwrap().contains(".globl"));
    assert!(!finished("define internal void @f()", 8192).unwrap().contains(".globl"));
}

#[test]
#[ignore = "needs clang-22, lld-22, qemu-user and a RISC-V C library"]
fn odd_names_stay_symbols() {
    let plain = ["a0", "rax", "a$b", ".x"];
    let odd = [&plain[..], &["a b", "x; ret", "1st", "é", "$x", "a#b", "a+b"]].concat();
    let program = "int puts(const char *); void all(void); void first(void) { puts(\"reached\"); } int main(void) { all(); }";
    // LLVM's assembler for RISC-V calls no name that is in quotes.
    for (host, names, jump) in
        [(Host::X86, &odd[..], "TCRETURNdi64 &\"NAME\", 0"), (Host::RiscV, &plain, "PseudoTAIL &\"NAME\"")]
    {
        // Each goes on to the one before it.
        let callees = ["first"].into_iter().chain(names.iter().copied());
        let functions = names.iter().copied().chain(["all"]).zip(callees).map(|(name, callee)| {
            function(
                &format!("'{name}'"),
                "",
                &format!("bb.0:\nsuccessors: %bb.1\nbb.1:\n{}", jump.replace("NAME", callee)),
            )
        });
        let assembly = finish(&host.subtarget(), &functions.collect::<String>()).unwrap();
        assert_eq!(host.run(&assembly, program), "reached\n");
    }
}

#[test]
fn a_widening_in_place_keeps_its_register_live() {
    let objects = "stack: [{id: 0, size: 4294967296}, {id: 1, size: 4294967296}]";
    let code = "liveins: $eax\nMOV8mi %stack.1, 1, $noreg, 0, $noreg, 1
                $rax = SUBREG_TO_REG 0, $eax, %subreg.sub_32bit\nRET 0, $rax";
    let text = instructions(Host::X86, objects, code).unwrap();
    assert!(text.contains("movb $1, (%rcx)") && !text.contains("%rax"), "{text}");
}

#[test]
fn the_command_finishes_only_what_it_is_asked_to() {
    let dir = tempfile::tempdir().unwrap();
    let (input, output) = (dir.path().join("f.mir"), dir.path().join("f.out"));
    let code = "bb.0:\n%0:gpr = COPY $x10\nPseudoCALL &g, csr_ilp32_lp64, implicit-def $x1\n$x10 = COPY %0\nPseudoRET implicit $x10";
    std::fs::write(&input, function("f", "", code)).unwrap();
    let run = |options: &[&str]| {
        let files = ["llc", "--mtriple=riscv64", input.to_str().unwrap(), "-o", output.to_str().unwrap()];
        let status = driver::run(&[AnyTarget::of::<tdgen_riscv::Riscv>()], files.iter().chain(options));
        (status == ExitCode::SUCCESS).then(|| std::fs::read_to_string(&output).unwrap())
    };
    assert!(!run(&["-O0"]).unwrap().contains("$x2"));
    let text = run(&["-O0", "--filetype=asm"]).unwrap();
    assert!(
        text.contains("f:\n\taddi\tsp, sp, -16\n\tsd\tra, 8(sp)\n") && text.ends_with("%progbits\n"),
        "{text}"
    );
    assert_eq!(run(&["--passes=regallocfast", "--filetype=asm"]), None);

    // A frame that is built stays as it is, however the text spells `frameInfo`.
    for fields in [
        "",
        "frameInfo: {}",
        "frameInfo: { hasCalls: true }",
        "frameInfo:\n   hasCalls: true",
        "frameInfo:\n  stackSize: 0",
    ] {
        std::fs::write(&input, function("f", fields, code)).unwrap();
        std::fs::write(&input, run(&["--passes=regallocfast,prolog-epilog"]).unwrap()).unwrap();
        assert_eq!(run(&["-O0", "--filetype=asm"]).as_ref(), Some(&text), "{fields}");
    }
}
