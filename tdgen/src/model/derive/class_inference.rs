//! Adds classes until each question about classes has a class for its answer.
//!
//! | Class                | Members                                       |
//! | -------------------- | --------------------------------------------- |
//! | `A_with_sub`         | those of `A` that have a sub-register `sub`   |
//! | `A_and_B`            | those of both                                 |
//! | `A_with_sub_in_B`    | those of `A` whose `sub` is in `B`            |
//!
//! Classes are visited in the order of their creation and asked these questions in this order. A set
//! of members keeps the first name that it is found under. The visits go in rounds: when the classes of
//! one round are done, all earlier classes are asked the third question about those that came since.

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::WrittenClass;
use super::indices::Indices;
use super::part_maps::PartMaps;
use super::sparse_set::SparseSet;
use crate::Error;
use crate::model::{ClassSize, HwModeId, Model, RegId, SubRegId};

/// Inference can be exponential, and the relations between classes are square. AMDGPU has about 800.
const MAX_CLASSES: usize = 8192;

/// A class before the classes are put in order. The written ones come first, in their given order.
pub struct Draft {
    pub name: String,
    /// The written class that it was cut from, and whose sizes it has.
    pub source: usize,
    /// Its size in the default mode, which alone tells classes apart.
    pub size: ClassSize,
    /// In ascending order.
    pub regs: Vec<RegId>,
    pub dense: FixedBitSet,
    pub sparse: SparseSet,
    /// Whether it has no member but artificial ones, and so takes no part in inference.
    pub is_artificial: bool,
    /// For each index that a member has, the draft with those members that do. Sorted.
    pub with_sub_reg: Vec<(SubRegId, usize)>,
    /// The `sub` and `B` of a class named `A_with_sub_in_B`.
    condition: Option<(SubRegId, usize)>,
}

pub fn complete(model: &Model, indices: &Indices, written: &[WrittenClass]) -> Result<Vec<Draft>, Error> {
    let mut rank = vec![0; indices.count()];
    indices.outermost_first().iter().enumerate().for_each(|(at, index)| rank[index.index()] = at);
    let inner_indices = |outer| indices.compositions(SubRegId::new(outer)).map(|(_, result)| result.index());
    let mut inference = Inference {
        model,
        indices,
        written,
        rank,
        inside: (0..indices.count()).map(|outer| inner_indices(outer).collect()).collect(),
        shapes: Shapes::new(model),
        part_maps: PartMaps::new(model, indices.count()),
        drafts: Vec::new(),
        regions: Vec::new(),
        known: FxHashMap::default(),
    };
    for (source, class) in written.iter().enumerate() {
        let id =
            inference.push(class.def.name().to_owned(), source, SparseSet::from_dense(&class.member_set))?;
        let draft = &inference.drafts[id];
        if !draft.is_artificial {
            inference.known.entry((draft.size, draft.sparse.clone())).or_insert(id);
        }
    }

    let (mut class, mut round_end) = (0, written.len());
    while class < inference.drafts.len() {
        let is_real = !inference.drafts[class].is_artificial;
        if is_real {
            inference.split_by_indices(class)?;
            inference.intersect(class)?;
            inference.split_by_parts(class, 0)?;
        }
        class += 1;
        if class == round_end && is_real {
            round_end = inference.drafts.len();
            (0..class).try_for_each(|earlier| inference.split_by_parts(earlier, class))?;
        }
    }
    Ok(inference.drafts)
}

struct Inference<'a> {
    model: &'a Model,
    indices: &'a Indices,
    written: &'a [WrittenClass<'a>],
    /// The position of each index when the outermost come first.
    rank: Vec<usize>,
    /// For each index, those that it composes into.
    inside: Vec<FixedBitSet>,
    shapes: Shapes,
    part_maps: PartMaps,
    drafts: Vec<Draft>,
    /// [`SparseSet::regions`] of each draft, kept together for scanning.
    regions: Vec<u128>,
    known: FxHashMap<(ClassSize, SparseSet), usize>,
}

/// The distinct sets of indices that registers have. An artificial register counts as having none.
struct Shapes {
    of_reg: Vec<usize>,
    indices: Vec<FixedBitSet>,
}

impl Shapes {
    fn new(model: &Model) -> Self {
        let mut ids: FxHashMap<Vec<SubRegId>, usize> = FxHashMap::default();
        let (mut of_reg, mut indices, mut key) = (Vec::new(), Vec::new(), Vec::new());
        for register in &model.registers {
            key.clear();
            if !register.is_artificial {
                key.extend(register.sub_regs.iter().map(|&(index, _)| index));
            }
            of_reg.push(ids.get(&key).copied().unwrap_or_else(|| {
                ids.insert(key.clone(), indices.len());
                indices.push(key.iter().map(|index| index.index()).collect());
                indices.len() - 1
            }));
        }
        Self { of_reg, indices }
    }
}

impl Inference<'_> {
    /// Makes the classes `A_with_sub`.
    fn split_by_indices(&mut self, class: usize) -> Result<(), Error> {
        let shapes: FixedBitSet =
            self.drafts[class].regs.iter().map(|reg| self.shapes.of_reg[reg.index()]).collect();
        let mut some_have = FixedBitSet::new();
        shapes.ones().for_each(|shape| some_have.union_with(&self.shapes.indices[shape]));
        let mut all_have = some_have.clone();
        shapes.ones().for_each(|shape| all_have.intersect_with(&self.shapes.indices[shape]));

        for index in some_have.ones().map(SubRegId::new) {
            let sub_class = if all_have.contains(index.index()) {
                class
            } else if self.indices.is_real(index) {
                let members = self.part_maps.of(&self.drafts[class].sparse, index).regs();
                self.find_or_add(class, members, |this| {
                    format!("{}_with_{}", this.drafts[class].name, this.indices.name(index))
                })?
            } else {
                continue;
            };
            self.drafts[class].with_sub_reg.push((index, sub_class));
        }
        Ok(())
    }

    /// Makes the classes `A_and_B`. Each has the sizes of the side whose spill slot asks for more.
    fn intersect(&mut self, class: usize) -> Result<(), Error> {
        let mut common = SparseSet::default();
        for other in 0..self.drafts.len() {
            if self.regions[class] & self.regions[other] == 0 || other == class {
                continue;
            }
            common.assign_intersection(&self.drafts[class].sparse, &self.drafts[other].dense);
            if common.is_empty() {
                continue;
            }
            let slot = |id: usize| (self.drafts[id].size.spill_bits, self.drafts[id].size.spill_align_bits);
            let (first, second) = if slot(other) > slot(class) { (other, class) } else { (class, other) };
            self.find_or_add(first, common.clone(), |this| {
                format!("{}_and_{}", this.drafts[first].name, this.drafts[second].name)
            })?;
        }
        Ok(())
    }

    /// Makes the classes `A_with_sub_in_B` for each `B` from `first_candidate` on.
    fn split_by_parts(&mut self, class: usize, first_candidate: usize) -> Result<(), Error> {
        let shared = self.drafts[class].with_sub_reg.iter().filter(|&&(_, sub_class)| sub_class == class);
        let mut shared: Vec<SubRegId> = shared.map(|&(index, _)| index).collect();
        shared.sort_unstable_by_key(|index| self.rank[index.index()]);
        // When some class holds all the parts at an index, splitting that class answers for the indices
        // inside those parts.
        let mut answered = FixedBitSet::new();
        for index in shared {
            if !answered.contains(index.index()) && self.split_by_part(class, index, first_candidate)? {
                answered.union_with(&self.inside[index.index()]);
            }
        }
        Ok(())
    }

    /// Returns whether one of the candidates holds the part at `index` of every member.
    fn split_by_part(
        &mut self,
        class: usize,
        index: SubRegId,
        first_candidate: usize,
    ) -> Result<bool, Error> {
        let map = self.part_maps.of(&self.drafts[class].sparse, index);
        let image = map.parts();
        let image_regions = image.regions();

        let (mut is_held, mut hit, mut tried) = (false, SparseSet::default(), FxHashSet::default());
        for candidate in first_candidate..self.drafts.len() {
            if image_regions & self.regions[candidate] == 0 || self.drafts[candidate].is_artificial {
                continue;
            }
            let Draft { dense, condition, .. } = &self.drafts[candidate];
            hit.assign_intersection(&image, dense);
            if hit == image {
                is_held = true;
                continue;
            }
            if hit.is_empty() || tried.contains(&hit) {
                continue;
            }
            tried.insert(hit.clone());
            let members = map.wholes(dense);
            // `A_with_outer_in_B_with_inner_in_C` has a shorter name, by the composed index.
            let composed =
                condition.and_then(|(inner, base)| Some((self.indices.compose(index, inner)?, base)));
            let (named_index, base) = composed.unwrap_or((index, candidate));
            let count = self.drafts.len();
            let id = self.find_or_add(class, members, |this| {
                let (name, base) = (&this.drafts[class].name, &this.drafts[base].name);
                format!("{name}_with_{}_in_{base}", this.indices.name(named_index))
            })?;
            if id == count {
                self.drafts[id].condition = Some((named_index, base));
            }
        }
        Ok(is_held)
    }

    /// The class with these members and the sizes of `parent`.
    fn find_or_add(
        &mut self,
        parent: usize,
        members: SparseSet,
        name: impl FnOnce(&Self) -> String,
    ) -> Result<usize, Error> {
        let key = (self.drafts[parent].size, members);
        if let Some(&id) = self.known.get(&key) {
            return Ok(id);
        }
        let id = self.push(name(self), self.drafts[parent].source, key.1.clone())?;
        self.known.insert(key, id);
        Ok(id)
    }

    fn push(&mut self, name: String, source: usize, sparse: SparseSet) -> Result<usize, Error> {
        let written = &self.written[source];
        if self.drafts.len() == MAX_CLASSES {
            return Err(written.def.error(format!(
                "a target may have at most {MAX_CLASSES} register classes, and the overlaps of `{}` with \
                 other classes need more",
                written.def.name()
            )));
        }
        let dense = sparse.to_dense(self.model.registers.len());
        let regs: Vec<RegId> = dense.ones().map(RegId::new).collect();
        self.regions.push(sparse.regions());
        self.drafts.push(Draft {
            name,
            source,
            size: written.size[HwModeId::DEFAULT],
            is_artificial: regs.iter().all(|&reg| self.model[reg].is_artificial),
            regs,
            dense,
            sparse,
            with_sub_reg: Vec::new(),
            condition: None,
        });
        Ok(self.drafts.len() - 1)
    }
}
