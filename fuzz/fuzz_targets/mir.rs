//! Any text is refused with an error that can be shown, or gives functions that the passes take without
//! a panic and that can be written and read again. A valid function is never spoiled.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use tdgen_runtime::mir::{MirError, Module, Selection, Source};
use tdgen_runtime::verify::Verifier;
use tdgen_runtime::{AnyTarget, OptLevel, Pipeline};

/// Each with the start of its triple.
static TARGETS: LazyLock<[(&str, Selection); 3]> = LazyLock::new(|| {
    let select = |target, triple, processor, features| {
        (triple, Selection::new(target, triple, processor, features).unwrap())
    };
    [
        select(AnyTarget::of::<tdgen_x86::X86>(), "x86_64", "x86-64-v3", ""),
        select(AnyTarget::of::<tdgen_riscv::Riscv>(), "riscv64", "generic-rv64", "+m,+d,+v"),
        select(AnyTarget::of::<tdgen_amdgpu::Amdgpu>(), "amdgcn", "gfx900", ""),
    ]
});

fn compile(bytes: &[u8]) -> Result<(), MirError> {
    let source = Source::from_bytes("fuzz.mir", bytes)?;
    let module = Module::parse(&source)?;
    let is_named = |target: &&(&str, _)| module.triple().is_some_and(|triple| triple.starts_with(target.0));
    let (_, selection) = TARGETS.iter().find(is_named).unwrap_or(&TARGETS[0]);
    let level = if bytes.len().is_multiple_of(2) { OptLevel::O0 } else { OptLevel::O2 };
    let mut out = String::new();
    for index in 0..module.function_count() {
        let (mut body, text) = module.read(index, selection, None)?;
        let mut pipeline = Pipeline::standard(level, body.tables()).unwrap();
        let is_valid = Verifier::default().verify(&body).is_ok();
        if is_valid {
            pipeline = pipeline.verified();
        }
        if let Err(error) = pipeline.run(&mut body) {
            assert!(error.culprit().is_none(), "{error}");
            return Err(module.explain(&error, &body, &text));
        }
        out += module.text_before(index);
        text.write(&body, &mut out);
        if !is_valid {
            return Ok(());
        }
    }
    out += module.text_before(module.function_count());

    let source = Source::new("written.mir", &out);
    let written = Module::parse(&source).unwrap();
    (0..written.function_count()).for_each(|index| drop(written.read(index, selection, None).unwrap()));
    Ok(())
}

fuzz_target!(|bytes: &[u8]| {
    if let Err(error) = compile(bytes) {
        assert!(error.to_string().contains("fuzz.mir:"));
    }
});
