//! The cache of analyses.
//!
//! No pass has to say what it invalidates: a function counts its own changes, and a result is
//! used again only if the count that it depends on is the same.

use std::any::Any;
use std::sync::Arc;

use crate::ir::{Body, Version};

/// Facts about a function that passes share.
pub trait Analysis: Any + Default + Send + Sync {
    /// The changes that make a result stale.
    const DEPENDS_ON: DependsOn;

    /// Computes the facts. `self` may hold an earlier result, whose memory is there to be reused.
    fn compute(&mut self, body: &Body, analyses: &mut Analyses);
}

/// What an [`Analysis`] reads.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum DependsOn {
    /// Blocks, edges and the layout.
    Flow,
    /// Instructions and registers as well.
    Code,
}

/// The latest result of each analysis.
#[derive(Default)]
pub struct Analyses {
    results: Vec<(Version, Arc<dyn Any + Send + Sync>)>,
}

impl Analyses {
    /// The result for the function as it is now. It stays usable while the function changes, but
    /// then describes the past.
    pub fn get<A: Analysis>(&mut self, body: &Body) -> Arc<A> {
        let result = self.fresh::<A>(body);
        self.results.push((version::<A>(body), Arc::clone(&result) as _));
        result
    }

    /// The result for the function as it is now, to keep up to date and hand back to [`Analyses::put`].
    pub fn take<A: Analysis>(&mut self, body: &Body) -> A {
        Arc::into_inner(self.fresh::<A>(body)).unwrap_or_else(|| self.compute(body, A::default()))
    }

    /// Stores a result that is right for the function as it is now.
    pub fn put<A: Analysis>(&mut self, body: &Body, result: A) {
        self.remove::<A>();
        self.results.push((version::<A>(body), Arc::new(result)));
    }

    /// Stores a result that is out of date, so that its memory is used for the next.
    pub fn recycle<A: Analysis>(&mut self, result: A) {
        self.remove::<A>();
        self.results.push((Version::NEVER, Arc::new(result)));
    }

    /// Whether there is a result for the function as it is now.
    pub fn is_cached<A: Analysis>(&self, body: &Body) -> bool {
        self.results.iter().any(|(seen, result)| result.is::<A>() && *seen == version::<A>(body))
    }

    fn fresh<A: Analysis>(&mut self, body: &Body) -> Arc<A> {
        let (seen, mut result) = self.remove::<A>().unwrap_or_else(|| (Version::NEVER, Arc::default()));
        if seen != version::<A>(body) {
            match Arc::get_mut(&mut result) {
                Some(unshared) => unshared.compute(body, self),
                None => result = Arc::new(self.compute(body, A::default())),
            }
        }
        result
    }

    fn compute<A: Analysis>(&mut self, body: &Body, mut result: A) -> A {
        result.compute(body, self);
        result
    }

    fn remove<A: Analysis>(&mut self) -> Option<(Version, Arc<A>)> {
        let index = self.results.iter().position(|(_, result)| result.is::<A>())?;
        let (seen, result) = self.results.swap_remove(index);
        Some((seen, result.downcast().ok()?))
    }
}

fn version<A: Analysis>(body: &Body) -> Version {
    match A::DEPENDS_ON {
        DependsOn::Flow => body.flow_version(),
        DependsOn::Code => body.code_version(),
    }
}
