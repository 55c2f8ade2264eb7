//! LLVM IR that states the triple and the attributes of functions built in Rust.

use super::text::Out;
use crate::ir::Body;
use crate::mir::cursor::is_plain_word;
use crate::mir::llvm_ir::CALLING_CONVENTION;
use crate::subtarget::Subtarget;
use crate::tables::FeatureId;

/// The attributes that bear on allocation and that LLVM spells without quotes.
const KEYWORDS: [&str; 6] = ["minsize", "naked", "noreturn", "nounwind", "optsize", "stackrealign"];

/// LLVM's fields of `machineFunctionInfo` are in camel case, and its attributes are not.
pub(super) fn is_function_info(key: &str, value: &str) -> bool {
    let is_camel_case =
        key.bytes().all(|byte| byte.is_ascii_alphanumeric()) && key.contains(char::is_uppercase);
    is_camel_case && (key.ends_with("Reg") || value.parse::<bool>().is_ok() || value.parse::<u64>().is_ok())
}

pub(in crate::mir) fn llvm_ir(bodies: &[&Body], out: &mut String) {
    let Some(subtarget) = bodies.first().map(|body| body.subtarget()) else { return };
    out.push_str("--- |\n");
    let architectures = subtarget.tables().rules().architectures.iter();
    let mut fitting =
        architectures.filter(|candidate| candidate.features.iter().all(|&id| subtarget.has_feature(id)));
    if let Some(architecture) = fitting.next() {
        out.push_str("  target triple = ");
        out.string(architecture.name);
        out.push('\n');
    }
    for body in bodies {
        out.push_str("  define ");
        if let Some(convention) = body.attribute(CALLING_CONVENTION).filter(|name| is_plain_word(name)) {
            out.extend([convention, " "]);
        }
        out.push_str("void @");
        out.symbol(body.name());
        out.push_str("()");
        let processor = body.subtarget().processor().map_or("", |id| body.tables().processor_name(id));
        let features = features(body.subtarget());
        let of_subtarget = [("target-cpu", processor), ("target-features", &features)];
        let is_own = |&(key, value): &(&str, &str)| {
            key != CALLING_CONVENTION
                && of_subtarget.iter().all(|other| other.0 != key)
                && !is_function_info(key, value)
        };
        for (key, value) in
            body.attributes().filter(is_own).chain(of_subtarget.into_iter().filter(|pair| !pair.1.is_empty()))
        {
            out.push(' ');
            if KEYWORDS.contains(&key) {
                out.push_str(key)
            } else {
                out.string(key)
            }
            if !value.is_empty() && !KEYWORDS.contains(&key) {
                out.push('=');
                out.string(value);
            }
        }
        out.push_str(" { unreachable }\n");
    }
    out.push_str("...\n");
}

/// How the subtarget differs from its processor.
fn features(subtarget: &Subtarget) -> String {
    let tables = subtarget.tables();
    let given = subtarget.processor().map_or(&[][..], |id| tables.processor_features(id));
    let differences = |is_on: bool, sign: &'static str| {
        let all = (0..tables.feature_count()).map(FeatureId::new);
        let differing =
            all.filter(move |id| subtarget.has_feature(*id) == is_on && given.contains(id) != is_on);
        differing.map(move |id| [sign, tables.feature_name(id)].concat())
    };
    differences(false, "-").chain(differences(true, "+")).collect::<Vec<_>>().join(",")
}
