//! Which systems a target's frames and assembly serve.

use crate::ir::Body;
use crate::{Error, Place};

/// Refuses to finish a function whose triple names one of its architecture's `ForeignSystems`.
pub(crate) fn check_system(body: &Body) -> Result<(), Error> {
    let subtarget = body.subtarget();
    let triple = if subtarget.triple.is_empty() { body.text(body.file_triple) } else { &subtarget.triple };
    let foreign = subtarget.target.architecture(triple).map_or(&[][..], |it| it.foreign_systems);
    if triple.split('-').skip(1).any(|part| foreign.iter().any(|system| part.starts_with(system))) {
        let reason = format!(
            "the frames and assembly of `{triple}` are not described; write MIR, and let LLVM finish it"
        );
        return Err(Error::invalid(body, Place::Function, reason));
    }
    Ok(())
}
