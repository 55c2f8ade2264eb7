//! Interned strings.

use std::hash::BuildHasher;
use std::ops::{Index, Range};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(pub u32);

pub(crate) struct Symbols {
    text: String,
    /// Symbol `n` is the text between bounds `n` and `n + 1`.
    bounds: Vec<u32>,
    /// Each entry keeps its hash, so that growing the table reads no text.
    table: HashTable<(u32, Symbol)>,
}

impl Symbol {
    pub const EMPTY: Symbol = Symbol(0);
    pub const NAME: Symbol = Symbol(1);
}

/// Spreads a stored 32-bit hash over the bits that a hash table reads.
pub(super) fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Default for Symbols {
    fn default() -> Self {
        let mut symbols = Symbols { text: String::new(), bounds: vec![0], table: HashTable::new() };
        symbols.intern("");
        symbols.intern("NAME");
        symbols
    }
}

impl Symbols {
    pub fn intern(&mut self, text: &str) -> Symbol {
        let hash = FxBuildHasher.hash_one(text) as u32;
        if let Some(symbol) = self.find_hashed(hash, text) {
            return symbol;
        }
        let symbol = Symbol(self.bounds.len() as u32 - 1);
        self.text.push_str(text);
        self.bounds.push(self.text.len() as u32);
        self.table.insert_unique(widen(hash), (hash, symbol), |&(hash, _)| widen(hash));
        symbol
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.find_hashed(FxBuildHasher.hash_one(text) as u32, text)
    }

    pub fn length(&self, symbol: Symbol) -> u32 {
        self.range(symbol).len() as u32
    }

    pub fn bytes_used(&self) -> usize {
        self.text.len() + self.bounds.len() * 32
    }

    #[inline]
    fn range(&self, symbol: Symbol) -> Range<usize> {
        self.bounds[symbol.0 as usize] as usize..self.bounds[symbol.0 as usize + 1] as usize
    }

    #[inline]
    fn find_hashed(&self, hash: u32, text: &str) -> Option<Symbol> {
        let entry = self.table.find(widen(hash), |&(other, symbol)| {
            other == hash && self.text.as_bytes()[self.range(symbol)] == *text.as_bytes()
        });
        entry.map(|&(_, symbol)| symbol)
    }
}

impl Index<Symbol> for Symbols {
    type Output = str;

    #[inline]
    fn index(&self, symbol: Symbol) -> &str {
        &self.text[self.range(symbol)]
    }
}
