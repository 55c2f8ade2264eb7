//! Where records came from.
//!
//! Nothing is kept for each field. Each statement leaves one [`Site`], and each record a [`Trail`]
//! through the statements that made it; what set a field is worked out from them on demand.

use std::ops::Index;

use super::{Symbol, Val};
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SiteId(u32);
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ReferenceId(u32);
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct EnclosingId(u32);
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct TrailId(u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SiteKind {
    Class,
    Multiclass,
    Def,
    Defm,
    /// `Class<...>` used as a value.
    Instance,
}

/// A statement that gives fields their values: first by its parents, then by the `let`s around it,
/// then by its body.
pub(crate) struct Site {
    pub kind: SiteKind,
    /// The name of a class or multiclass.
    pub name: Symbol,
    /// The name, or the keyword if there is none.
    pub span: Span,
    pub parents: Vec<ReferenceId>,
    pub enclosing: Option<EnclosingId>,
    pub body: Vec<Assignment>,
}

/// A use of a class or multiclass.
pub(crate) struct Reference {
    pub target: SiteId,
    pub span: Span,
    pub arguments: Box<[Argument]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Argument {
    /// The variable of the parameter that it is for.
    pub variable: Symbol,
    /// Its position, unless it was given by name.
    pub position: Option<u16>,
    pub value: Val,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AssignmentKind {
    Declaration,
    Let,
    /// A `let` of some bits, which leaves the others as they were.
    PartialLet,
    Parameter,
    Loop,
}

#[derive(Clone, Copy)]
pub(crate) struct Assignment {
    pub kind: AssignmentKind,
    pub name: Symbol,
    /// The value before any substitution.
    pub value: Val,
    pub span: Span,
}

/// The last statement that a record passed through, and the trail up to there.
#[derive(Clone, Copy)]
pub(crate) struct Trail {
    pub site: SiteId,
    /// The use of a multiclass by which `site` took the record, and the record's trail within it.
    pub expansion: Option<(ReferenceId, TrailId)>,
    /// Whether `!locs` in JSON lists this step. llvm-tblgen omits those that pass through a loop.
    pub is_listed: bool,
}

#[derive(Default)]
pub(crate) struct Origins {
    sites: Vec<Site>,
    references: Vec<Reference>,
    /// Each `let` and `foreach`, and the one around it.
    enclosing: Vec<(Assignment, Option<EnclosingId>)>,
    trails: Vec<Trail>,
}

impl Origins {
    pub fn add_site(&mut self, site: Site) -> SiteId {
        self.sites.push(site);
        SiteId(self.sites.len() as u32 - 1)
    }

    pub fn site_mut(&mut self, site: SiteId) -> &mut Site {
        &mut self.sites[site.0 as usize]
    }

    pub fn add_reference(&mut self, reference: Reference) -> ReferenceId {
        self.references.push(reference);
        ReferenceId(self.references.len() as u32 - 1)
    }

    pub fn add_enclosing(&mut self, assignment: Assignment, outer: Option<EnclosingId>) -> EnclosingId {
        self.enclosing.push((assignment, outer));
        EnclosingId(self.enclosing.len() as u32 - 1)
    }

    pub fn add_trail(&mut self, trail: Trail) -> TrailId {
        self.trails.push(trail);
        TrailId(self.trails.len() as u32 - 1)
    }

    pub fn bytes_used(&self) -> usize {
        self.trails.len() * size_of::<Trail>()
    }

    /// The steps of a trail, from the outermost `defm` in to the `def`.
    pub fn steps(&self, trail: TrailId) -> impl Iterator<Item = &Trail> {
        std::iter::successors(Some(&self[trail]), |step| step.expansion.map(|(_, inner)| &self[inner]))
    }

    /// The `let`s and loops around a site, innermost first.
    pub fn enclosing(&self, site: SiteId) -> impl Iterator<Item = &Assignment> {
        let entry = |id: Option<EnclosingId>| id.map(|id| &self.enclosing[id.0 as usize]);
        std::iter::successors(entry(self[site].enclosing), move |&&(_, outer)| entry(outer))
            .map(|(assignment, _)| assignment)
    }
}

macro_rules! index_by {
    ($id:ty, $table:ident, $item:ty) => {
        impl Index<$id> for Origins {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0 as usize]
            }
        }
    };
}

index_by!(SiteId, sites, Site);
index_by!(ReferenceId, references, Reference);
index_by!(TrailId, trails, Trail);
