//! Lists of fields, shared by all the records that have the same ones.

use rustc_hash::FxHashMap;

use super::{Symbol, TypeId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LayoutId(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FieldDecl {
    pub name: Symbol,
    pub ty: TypeId,
    /// Declared with `field`, which lets a def leave it unresolved.
    pub may_stay_open: bool,
}

#[derive(Default)]
struct Layout {
    fields: Box<[FieldDecl]>,
    positions: FxHashMap<Symbol, u32>,
}

pub(crate) struct Layouts {
    all: Vec<Layout>,
    extensions: FxHashMap<(LayoutId, Vec<FieldDecl>), LayoutId>,
    bytes_used: usize,
}

impl LayoutId {
    pub const EMPTY: LayoutId = LayoutId(0);
}

impl Default for Layouts {
    fn default() -> Self {
        Layouts { all: vec![Layout::default()], extensions: FxHashMap::default(), bytes_used: 0 }
    }
}

impl Layouts {
    pub fn fields(&self, id: LayoutId) -> &[FieldDecl] {
        &self.all[id.0 as usize].fields
    }

    pub fn find(&self, id: LayoutId, name: Symbol) -> Option<usize> {
        self.all[id.0 as usize].positions.get(&name).map(|&position| position as usize)
    }

    /// The layout `base` followed by `added`, whose names are new to it.
    pub fn extend(&mut self, base: LayoutId, added: Vec<FieldDecl>) -> LayoutId {
        if added.is_empty() {
            return base;
        }
        *self.extensions.entry((base, added)).or_insert_with_key(|(_, added)| {
            let base = &self.all[base.0 as usize];
            let mut positions = base.positions.clone();
            positions.extend(added.iter().map(|field| field.name).zip(base.fields.len() as u32..));
            let fields: Box<[FieldDecl]> = [&base.fields[..], added].concat().into();
            self.bytes_used += size_of::<Layout>() + 32 * fields.len();
            self.all.push(Layout { fields, positions });
            LayoutId(self.all.len() as u32 - 1)
        })
    }

    pub fn bytes_used(&self) -> usize {
        self.bytes_used
    }
}
