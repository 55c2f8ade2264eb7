//! Dense indices for the numbers and names that a text gives to registers and blocks.

use rustc_hash::FxHashMap;

use crate::mir::cursor::Cursor;

/// How far a number may exceed the length of the function's text and still be its own index.
const SPARSE_ALLOWANCE: u64 = 1024;

/// A number of a reasonable size is its own index. Names and larger numbers get the indices after those.
pub(super) struct Numbering<'a> {
    document: Cursor<'a>,
    /// What stands before a number in the text.
    prefixes: &'static [&'static str],
    limit: u64,
    first_other: Option<usize>,
    others: FxHashMap<(u64, &'a str), usize>,
}

impl<'a> Numbering<'a> {
    pub fn new(document: Cursor<'a>, prefixes: &'static [&'static str]) -> Self {
        let limit = document.rest().len() as u64 + SPARSE_ALLOWANCE;
        Self { document, prefixes, limit, first_other: None, others: FxHashMap::default() }
    }

    #[inline(always)]
    pub fn of_number(&mut self, number: u64) -> usize {
        if number < self.limit { number as usize } else { self.other((number, "")) }
    }

    pub fn of_name(&mut self, name: &'a str) -> usize {
        self.other((0, name))
    }

    /// How the text spells an index.
    pub fn spelling(&self, index: usize) -> String {
        match self.others.iter().find(|other| *other.1 == index) {
            Some(((number, ""), _)) => number.to_string(),
            Some(((_, name), _)) => (*name).to_owned(),
            None => index.to_string(),
        }
    }

    #[cold]
    fn other(&mut self, key: (u64, &'a str)) -> usize {
        let first = self.first_other.unwrap_or_else(|| self.first_unused());
        self.first_other = Some(first);
        let next = first + self.others.len();
        *self.others.entry(key).or_insert(next)
    }

    /// Text that only looks like a number, as in a comment, merely leaves a gap.
    fn first_unused(&self) -> usize {
        let document = self.document;
        let after = |prefix: &'static str| {
            memchr::memmem::find_iter(document.rest(), prefix)
                .map(move |found| document.at + found + prefix.len())
        };
        let numbers = self.prefixes.iter().copied().flat_map(after).filter_map(|at| {
            let mut cursor = Cursor { at, ..document };
            cursor.at += cursor.rest().iter().take_while(|byte| b" \t\n'\"".contains(byte)).count();
            cursor.peek().is_ascii_digit().then(|| cursor.number().ok())?
        });
        numbers.filter(|&number| number < self.limit).max().map_or(0, |highest| highest as usize + 1)
    }
}
