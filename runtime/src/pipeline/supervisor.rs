//! Runs the verifier and the checker between passes.

use std::time::Duration;

use super::Pass;
use crate::Error;
use crate::ir::{Body, Version};
use crate::verify::{Checker, Verifier};

#[derive(Default)]
pub(super) struct Supervisor {
    pub time: Duration,
    verifier: Verifier,
    checker: Checker,
    /// The function as the pass at hand got it, if that pass is to keep its values.
    before: Option<(Body, Version)>,
}

impl Supervisor {
    /// Checks what the pass `done` has left, or else the input, and prepares to check `next`.
    pub fn inspect(
        &mut self,
        body: &Body,
        done: Option<&'static str>,
        next: Option<&dyn Pass>,
    ) -> Result<(), Error> {
        let before = self.before.take().filter(|before| done.is_some() && before.1 != body.code_version());
        let blame = |error: Error| error.after(done);
        self.verifier.verify(body).map_err(blame)?;
        if let Some((before, _)) = before {
            self.checker.check(&before, body).map_err(blame)?;
        }
        self.before = next.is_some_and(Pass::keeps_values).then(|| (body.clone(), body.code_version()));
        Ok(())
    }
}
