//! From the command line and the file to a target and a pipeline.

use super::Failure;
use super::options::{FileType, Options};
use super::work::Job;
use crate::mir::{Module, Selection};
use crate::pipeline::{OptLevel, Pipeline};
use crate::subtarget::AnyTarget;

pub(super) fn job(targets: &[AnyTarget], options: &Options, module: &Module<'_>) -> Result<Job, Failure> {
    let (target, triple) = target(targets, options, module)?;
    let tables = target.tables();

    // A feature that the IR names is one of LLVM's that has no bearing here. Any other may be a typing error.
    let is_meant = |item: &&str| {
        let name = item.trim().trim_start_matches(['+', '-']);
        tables.find_feature(name).is_some() || !module.mentions_feature(name)
    };
    let features: Vec<_> = options.mattr.iter().flat_map(|list| list.split(',')).filter(is_meant).collect();
    let processor = options.mcpu.as_deref().unwrap_or_default();
    let selection =
        Selection::new(target.clone(), triple, processor, &features.join(",")).map_err(Failure::usage)?;

    let level = if options.level == 0 { OptLevel::O0 } else { OptLevel::O2 };
    let standard = || {
        let passes = Pipeline::standard_text(level, options.regalloc_npm.as_deref(), tables);
        passes.map(|passes| {
            // A wave's spills and terminator forms are of no use to anyone, so its code is always finished.
            let is_finished = options.filetype == FileType::Asm || !tables.rules().wave_tables.is_empty();
            if is_finished { passes + "," + Pipeline::FINISHING } else { passes }
        })
    };
    let passes = options.passes.clone().map_or_else(standard, Ok).map_err(Failure::usage)?;
    Ok(Job { selection, passes, tables })
}

/// The target, and the triple if the target has architectures to choose from.
fn target<'t, 'a>(
    targets: &'t [AnyTarget],
    options: &'a Options,
    module: &Module<'a>,
) -> Result<(&'t AnyTarget, &'a str), Failure> {
    let triple = options.mtriple.as_deref().or(module.triple());
    let serving = triple.and_then(|triple| {
        Some((targets.iter().find(|target| target.architecture(triple).is_some())?, triple))
    });
    if let Some(serving) = serving {
        return Ok(serving);
    }
    let architectures = targets.iter().flat_map(|target| target.tables().rules().architectures);
    let known = architectures.map(|architecture| architecture.name).collect::<Vec<_>>().join(", ");
    match (triple, targets) {
        (_, [only]) if triple.is_none() || known.is_empty() => Ok((only, "")),
        (None, _) => Err(module
            .triple_error(format!("the file states no triple; give one with --mtriple: {known}"))
            .into()),
        (Some(triple), _) => {
            let message = format!("there is no target for `{triple}`; a triple starts with one of: {known}");
            Err(if options.mtriple.is_some() {
                Failure::Usage(message)
            } else {
                module.triple_error(message).into()
            })
        }
    }
}
