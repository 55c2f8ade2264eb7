//! Turns syntax into records.
//!
//! Each statement is evaluated once, as far as it can be: template arguments, loop variables and
//! fields stay in its values as variables. Inheriting, expanding a multiclass or loop, and completing
//! a def each substitute for some of them and fold what has become constant. llvm-tblgen prints those
//! half-done values and numbers anonymous defs as it meets them, so the order of it all is fixed:
//!
//! 1. each parent in turn, its template arguments substituted at once;
//! 2. the `let`s around the statement, outermost first;
//! 3. the body;
//! 4. each enclosing loop and `defm`, with the classes and `let`s of that `defm`;
//! 5. references to fields.

mod arguments;
mod bodies;
mod budget;
mod convert;
mod drafts;
mod expand;
mod expressions;
mod fault;
mod fold;
mod fold_dags;
mod fold_strings;
mod operators;
mod patterns;
mod ranges;
mod scopes;
mod statements;
mod substitute;
mod type_names;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::store::{EnclosingId, Slot, Store, Symbol, TypeId, Val};
use crate::source::SourceMap;
use crate::syntax::{Program, Tree};
use crate::{Diagnostic, Error};
use arguments::Template;
use bodies::{Let, OpenRecord};
use budget::Budget;
use drafts::{Check, Defset, Instance, Merges};
use expand::{Entry, Multiclass};
use fault::{Fault, Result};
use fold_strings::Text;
use patterns::Pattern;
use scopes::Scopes;
use substitute::Substitutions;

/// Stack enough for [`limits::EVALUATION_DEPTH`](crate::limits::EVALUATION_DEPTH) in an unoptimised build.
pub(super) const EVALUATOR_STACK_BYTES: usize = 64 << 20;

/// When `Class<...>` is instantiated in an arm of an `!if` or `!cond` that is not yet decided.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arms {
    /// At once, as llvm-tblgen does. A recursion that tests a field never ends this way.
    Eager,
    /// When the arm is chosen.
    Lazy,
}

pub(super) enum Failure {
    Error(Error),
    /// The error came from a recursion in an undecided arm, so [`Arms::Lazy`] may avoid it.
    InUndecidedArm(Error),
}

struct Evaluator<'p> {
    store: Store,
    sources: &'p SourceMap,
    warnings: Vec<Diagnostic>,
    budget: Budget,
    arms: Arms,

    scopes: Scopes,
    type_aliases: FxHashMap<Symbol, TypeId>,
    classes: FxHashMap<Slot, Class>,
    multiclasses: FxHashMap<Symbol, Multiclass>,
    instances: FxHashMap<Val, Instance>,
    anonymous_names: usize,
    serial: u32,

    /// The class or def whose statement is being read. These do not nest.
    open_record: Option<OpenRecord>,
    open_multiclass: Option<Symbol>,
    /// Whether the arguments of its parents are being read. `!instances` waits there, as in a record.
    in_multiclass_parents: bool,
    /// What each loop being read has collected so far.
    open_loops: Vec<Vec<Entry>>,
    open_defsets: Vec<Defset>,
    open_instances: Vec<Slot>,
    lets: Vec<Let>,
    enclosing: Option<EnclosingId>,

    substitutions: Substitutions,
    /// A stack of operands for the nodes being built.
    scratch: Vec<Val>,
    text: Text,
    merges: Merges,
    field_casts: FxHashMap<(Val, TypeId), Val>,
    patterns: FxHashMap<Symbol, Pattern>,
}

/// What the evaluator knows of a class beyond its record.
#[derive(Clone)]
struct Class {
    template: Template,
    checks: Rc<[Check]>,
}

pub(super) fn evaluate<'p>(
    program: &'p Program,
    mut trees: impl Iterator<Item = std::result::Result<Tree<'p>, Error>>,
    arms: Arms,
) -> std::result::Result<(Store, Vec<Diagnostic>), Failure> {
    let mut evaluator = Evaluator {
        store: Store::default(),
        sources: &program.sources,
        warnings: Vec::new(),
        budget: Budget::new(program.text.len()),
        arms,
        scopes: Scopes::default(),
        type_aliases: FxHashMap::default(),
        classes: FxHashMap::default(),
        multiclasses: FxHashMap::default(),
        instances: FxHashMap::default(),
        anonymous_names: 0,
        serial: 0,
        open_record: None,
        open_multiclass: None,
        in_multiclass_parents: false,
        open_loops: Vec::new(),
        open_defsets: Vec::new(),
        open_instances: Vec::new(),
        lets: Vec::new(),
        enclosing: None,
        substitutions: Substitutions::default(),
        scratch: Vec::new(),
        text: Text::default(),
        merges: Merges::default(),
        field_casts: FxHashMap::default(),
        patterns: FxHashMap::default(),
    };
    let result = trees.try_for_each(|tree| tree?.statements().try_for_each(|it| evaluator.statement(it)));
    match result {
        Ok(()) => Ok((evaluator.store, evaluator.warnings)),
        Err(fault) => Err(fault.into_failure(&program.sources, evaluator.warnings)),
    }
}
