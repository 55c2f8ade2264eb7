//! Lists of parent classes, shared by all the records that have the same ones.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Slot, Store, TypeId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct AncestryId(u32);

struct Ancestry {
    parents: SmallVec<[Slot; 4]>,
    /// Every superclass, each after its own.
    listing: Box<[Slot]>,
    /// The same, for searching.
    sorted: Box<[Slot]>,
    /// The type of a def with these parents.
    ty: TypeId,
}

pub(crate) struct Ancestries {
    all: Vec<Ancestry>,
    /// A class that was only declared may gain parents later, so its own ancestry is part of the key.
    extensions: FxHashMap<(AncestryId, Slot, AncestryId), AncestryId>,
    bytes_used: usize,
}

impl AncestryId {
    pub const NONE: AncestryId = AncestryId(0);
}

impl Default for Ancestries {
    fn default() -> Self {
        let ty = TypeId::ANY_RECORD;
        let none = Ancestry { parents: SmallVec::new(), listing: [].into(), sorted: [].into(), ty };
        Ancestries { all: vec![none], extensions: FxHashMap::default(), bytes_used: 0 }
    }
}

impl Ancestries {
    pub fn parents(&self, id: AncestryId) -> &[Slot] {
        &self.all[id.0 as usize].parents
    }

    pub fn listing(&self, id: AncestryId) -> &[Slot] {
        &self.all[id.0 as usize].listing
    }

    pub fn contains(&self, id: AncestryId, class: Slot) -> bool {
        self.all[id.0 as usize].sorted.binary_search(&class).is_ok()
    }

    pub fn ty(&self, id: AncestryId) -> TypeId {
        self.all[id.0 as usize].ty
    }

    pub fn bytes_used(&self) -> usize {
        self.bytes_used
    }
}

impl Store {
    /// The ancestry `base` with `class` as one more parent.
    pub fn with_parent(&mut self, base: AncestryId, class: Slot) -> AncestryId {
        let inherited = self.record(class).ancestry;
        if let Some(&known) = self.ancestries.extensions.get(&(base, class, inherited)) {
            return known;
        }
        let mut parents = SmallVec::from_slice(self.ancestries.parents(base));
        parents.push(class);
        let ty = self.record_type(&parents);
        let ancestries = &mut self.ancestries;
        let listing: Box<[Slot]> =
            [ancestries.listing(base), ancestries.listing(inherited), &[class]].concat().into();
        let mut sorted = listing.clone();
        sorted.sort_unstable();
        let id = AncestryId(ancestries.all.len() as u32);
        ancestries.bytes_used += size_of::<Ancestry>() + 8 * listing.len() + 12 * parents.len();
        ancestries.all.push(Ancestry { parents, listing, sorted, ty });
        ancestries.extensions.insert((base, class, inherited), id);
        id
    }
}
