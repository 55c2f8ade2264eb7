//! Records by name.

use super::{Slot, Symbol};

/// Indexed by symbol rather than hashed: a new def nearly always has a new symbol, so adding one
/// touches memory that is still in the cache.
#[derive(Default)]
pub(crate) struct Directory {
    by_symbol: Vec<u32>,
    slots: Vec<Slot>,
}

const ABSENT: u32 = u32::MAX;

impl Directory {
    #[inline]
    pub fn get(&self, name: Symbol) -> Option<Slot> {
        self.by_symbol.get(name.0 as usize).filter(|&&slot| slot != ABSENT).map(|&slot| Slot(slot))
    }

    pub fn contains(&self, name: Symbol) -> bool {
        self.get(name).is_some()
    }

    /// Adds a record, unless its name is taken. Returns the one that has the name now.
    pub fn add(&mut self, name: Symbol, slot: Slot) -> Slot {
        self.get(name).unwrap_or_else(|| {
            self.by_symbol.resize(self.by_symbol.len().max(name.0 as usize + 1), ABSENT);
            self.by_symbol[name.0 as usize] = slot.0;
            self.slots.push(slot);
            slot
        })
    }

    /// In the order in which they were added.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }
}
