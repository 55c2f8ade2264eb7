//! Maps and sets keyed by one kind of id.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::{fmt, ops};

use super::storage::set_bits;
use super::{Id, TargetEnum};

/// A value for each of the first `len` ids.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct IdMap<K, V> {
    values: Vec<V>,
    key: PhantomData<fn(K) -> K>,
}

/// A set of ids, as a bit for each. It grows as needed.
#[derive(Clone)]
pub struct IdSet<K> {
    words: Vec<u64>,
    key: PhantomData<fn(K) -> K>,
}

impl<K: Id, V> IdMap<K, V> {
    /// A map with no keys.
    pub const fn new() -> Self {
        IdMap { values: Vec::new(), key: PhantomData }
    }

    /// A map from each of the first `len` ids to `value`.
    pub fn filled(len: usize, value: V) -> Self
    where
        V: Clone,
    {
        alloc::vec![value; len].into()
    }

    /// A map from every variant of a generated enum to what `value` makes of it.
    pub fn from_fn(value: impl FnMut(K) -> V) -> Self
    where
        K: TargetEnum,
    {
        (0..K::COUNT).map(K::from_index).map(value).collect()
    }

    /// Becomes [`IdMap::filled`], keeping its buffer.
    pub fn reset(&mut self, len: usize, value: V)
    where
        V: Clone,
    {
        self.values.clear();
        self.values.resize(len, value);
    }

    /// Drops the keys from `len` on, or adds keys that map to `value`.
    pub fn resize(&mut self, len: usize, value: V)
    where
        V: Clone,
    {
        self.values.resize(len, value);
    }

    /// Removes every key.
    pub fn clear(&mut self) {
        self.values.clear();
    }

    /// Maps the next id to `value`, and returns it.
    #[inline]
    pub fn push(&mut self, value: V) -> K {
        let key = K::from_index(self.values.len());
        self.values.push(value);
        key
    }

    /// The number of keys.
    #[inline]
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there is no key.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The value of `key`, if the map reaches that far.
    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        self.values.get(key.index())
    }

    /// The value of `key`, if the map reaches that far.
    #[inline]
    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        self.values.get_mut(key.index())
    }

    /// The keys, in order.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = K> + ExactSizeIterator + Clone + use<K, V> {
        (0..self.values.len()).map(K::from_index)
    }

    /// The values, in the order of their keys.
    #[inline]
    pub fn values(&self) -> &[V] {
        &self.values
    }

    /// Each key with its value, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (K, &V)> + ExactSizeIterator + Clone {
        self.keys().zip(&self.values)
    }

    /// Each key with its value, in order.
    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = (K, &mut V)> + ExactSizeIterator {
        self.keys().zip(&mut self.values)
    }
}

impl<K: Id, V> Default for IdMap<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Id, V> From<Vec<V>> for IdMap<K, V> {
    fn from(values: Vec<V>) -> Self {
        IdMap { values, key: PhantomData }
    }
}

impl<K: Id, V> FromIterator<V> for IdMap<K, V> {
    fn from_iter<I: IntoIterator<Item = V>>(values: I) -> Self {
        Vec::from_iter(values).into()
    }
}

impl<K: Id, V> ops::Index<K> for IdMap<K, V> {
    type Output = V;

    #[inline(always)]
    fn index(&self, key: K) -> &V {
        &self.values[key.index()]
    }
}

impl<K: Id, V> ops::IndexMut<K> for IdMap<K, V> {
    #[inline(always)]
    fn index_mut(&mut self, key: K) -> &mut V {
        &mut self.values[key.index()]
    }
}

impl<K: Id + fmt::Debug, V: fmt::Debug> fmt::Debug for IdMap<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<K: Id> IdSet<K> {
    /// An empty set.
    pub const fn new() -> Self {
        IdSet { words: Vec::new(), key: PhantomData }
    }

    /// An empty set with room for the first `len` ids.
    pub fn with_capacity(len: usize) -> Self {
        IdSet { words: alloc::vec![0; len.div_ceil(64)], key: PhantomData }
    }

    /// Whether `key` is in the set.
    #[inline]
    pub fn contains(&self, key: K) -> bool {
        self.words.get(key.index() / 64).is_some_and(|word| word & bit(key) != 0)
    }

    /// Adds `key`, and tells whether it is new.
    #[inline]
    pub fn insert(&mut self, key: K) -> bool {
        self.grow(key.index() / 64 + 1);
        let word = &mut self.words[key.index() / 64];
        let is_new = *word & bit(key) == 0;
        *word |= bit(key);
        is_new
    }

    /// Removes `key`, and tells whether it was there.
    #[inline]
    pub fn remove(&mut self, key: K) -> bool {
        let was_there = self.contains(key);
        if was_there {
            self.words[key.index() / 64] &= !bit(key);
        }
        was_there
    }

    /// Removes everything, keeping the buffer.
    pub fn clear(&mut self) {
        self.words.fill(0);
    }

    /// The number of ids.
    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether there is no id.
    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// The ids, in order.
    pub fn iter(&self) -> impl Iterator<Item = K> + Clone {
        set_bits(self.words.iter().copied()).map(K::from_index)
    }

    /// A bit for each id, from the lowest bit of the first word. Words past the end count as zero.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Adds the ids of `other`, and tells whether any was new.
    pub fn union_with(&mut self, other: &Self) -> bool {
        self.insert_words(&other.words)
    }

    /// Adds the ids whose bits are set in `words`, and tells whether any was new.
    pub fn insert_words(&mut self, words: &[u64]) -> bool {
        self.grow(words.len());
        let mut new = 0;
        for (word, other) in self.words.iter_mut().zip(words) {
            new |= other & !*word;
            *word |= other;
        }
        new != 0
    }

    /// Removes the ids of `other`.
    pub fn subtract(&mut self, other: &Self) {
        self.remove_words(&other.words);
    }

    /// Removes the ids whose bits are set in `words`.
    pub fn remove_words(&mut self, words: &[u64]) {
        self.words.iter_mut().zip(words).for_each(|(word, other)| *word &= !other);
    }

    /// Keeps only the ids that `other` has too.
    pub fn intersect_with(&mut self, other: &Self) {
        self.words.truncate(other.words.len());
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word &= other);
    }

    /// Whether the two share an id.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.words.iter().zip(&other.words).any(|(word, other)| word & other != 0)
    }

    /// Whether `other` has every id of this set.
    pub fn is_subset(&self, other: &Self) -> bool {
        let others = other.words.iter().chain(core::iter::repeat(&0));
        self.words.iter().zip(others).all(|(word, other)| word & !other == 0)
    }

    #[inline]
    fn grow(&mut self, word_count: usize) {
        if self.words.len() < word_count {
            self.words.resize(word_count, 0);
        }
    }
}

#[inline(always)]
fn bit(key: impl Id) -> u64 {
    1 << (key.index() % 64)
}

impl<K: Id> Default for IdSet<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Id> PartialEq for IdSet<K> {
    fn eq(&self, other: &Self) -> bool {
        self.is_subset(other) && other.is_subset(self)
    }
}

impl<K: Id> Eq for IdSet<K> {}

impl<K: Id> Extend<K> for IdSet<K> {
    fn extend<I: IntoIterator<Item = K>>(&mut self, keys: I) {
        for key in keys {
            self.insert(key);
        }
    }
}

impl<K: Id> FromIterator<K> for IdSet<K> {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut set = Self::new();
        set.extend(keys);
        set
    }
}

impl<K: Id + fmt::Debug> fmt::Debug for IdSet<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
