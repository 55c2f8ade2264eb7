//! Syntax trees, held flat so that one allocation carries many statements between threads.

use super::Rule;
use crate::source::Span;

/// A run of top-level statements, with their nodes in preorder.
pub(crate) struct Tree<'s> {
    pub(super) text: &'s str,
    pub(super) entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub rule: Rule,
    pub span: Span,
    /// How many of the following entries are inside this one.
    pub descendants: u32,
}

/// A match of one of the grammar's named rules. A `Value` with a single part is just that part.
#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    text: &'t str,
    /// This node's entry, then its descendants'.
    entries: &'t [Entry],
}

/// The children of a node that have not been taken yet.
#[derive(Clone)]
pub(crate) struct Children<'t> {
    text: &'t str,
    entries: &'t [Entry],
}

impl Tree<'_> {
    pub fn statements(&self) -> Children<'_> {
        Children { text: self.text, entries: &self.entries }
    }
}

impl<'t> Node<'t> {
    pub fn rule(self) -> Rule {
        self.entries[0].rule
    }

    pub fn span(self) -> Span {
        self.entries[0].span
    }

    pub fn text(self) -> &'t str {
        &self.text[self.span().start as usize..self.span().end as usize]
    }

    pub fn children(self) -> Children<'t> {
        Children { text: self.text, entries: &self.entries[1..] }
    }

    /// The child that the grammar puts first.
    pub fn first(self) -> Node<'t> {
        self.children().required()
    }
}

impl<'t> Children<'t> {
    /// The next child, where the grammar says that there is one.
    pub fn required(&mut self) -> Node<'t> {
        self.next().expect("the grammar requires another child")
    }

    /// The next child, if it is a `rule`.
    pub fn optional(&mut self, rule: Rule) -> Option<Node<'t>> {
        if self.entries.first()?.rule == rule { self.next() } else { None }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

impl<'t> Iterator for Children<'t> {
    type Item = Node<'t>;

    fn next(&mut self) -> Option<Node<'t>> {
        let (entries, rest) = self.entries.split_at(self.entries.first()?.descendants as usize + 1);
        self.entries = rest;
        Some(Node { text: self.text, entries })
    }
}
