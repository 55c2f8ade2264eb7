//! The sub-register indices while more are being synthesised, and how they compose.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::fields::{by_mode, defs_of, or_default};
use crate::Error;
use crate::model::{LaneMask, Model, SubRegId, SubRegIndex, SubRegRange};
use crate::records::{Record, RecordId, Records};

/// Compositions take a square table. AMDGPU has about 400 indices.
const MAX_INDICES: usize = 4096;

pub struct Indices {
    all: Vec<Index>,
    /// The index of each run of indivisible indices that has one.
    concatenations: FxHashMap<Vec<SubRegId>, SubRegId>,
}

struct Index {
    name: String,
    record: Option<RecordId>,
    /// One for each mode.
    ranges: Vec<SubRegRange>,
    /// By inner index. A missing or `NONE` entry is a composition that is not known.
    composed: Vec<SubRegId>,
    /// The indices that it is the concatenation of, if any.
    pieces: Vec<SubRegId>,
    /// Whether it selects a register that is not artificial.
    is_real: bool,
}

/// There is no room for another index.
pub struct TooManyIndices;

impl TooManyIndices {
    pub fn at(self, record: Record<'_>) -> Error {
        record.error(format!("a target may have at most {MAX_INDICES} sub-register indices"))
    }
}

impl Indices {
    pub fn read(model: &mut Model, records: &Records) -> Result<Self, Error> {
        let mut indices = Self { all: Vec::new(), concatenations: FxHashMap::default() };
        let unknown = vec![SubRegRange::default(); model.hw_modes.len()];
        indices.all.push(Index::new("NoSubRegister".to_owned(), None, unknown));
        let defs = defs_of(records, "SubRegIndex")?;
        for &def in &defs {
            let range = by_mode(model, def, "SubRegRanges", |range| read_range(range.unwrap_or(def)))?;
            let ranges = model.hw_mode_ids().map(|mode| range[mode]).collect();
            let id = indices.push(Index::new(def.name().to_owned(), Some(def.record_id()), ranges));
            model.ids.sub_regs.insert(def.record_id(), id.map_err(|error| error.at(def))?);
        }
        for def in defs {
            let id = model.sub_reg_of(def)?;
            let listed = |field| -> Result<Vec<SubRegId>, Error> {
                or_default::<Vec<Record>>(def, field)?.into_iter().map(|def| model.sub_reg_of(def)).collect()
            };
            match listed("ComposedOf")?[..] {
                [] => {}
                [outer, inner] => {
                    if let Some(other) = indices.compose(outer, inner) {
                        return Err(def.error(format!("`{}` is the same composition", indices.name(other))));
                    }
                    indices.learn(outer, inner, id);
                }
                _ => return Err(def.field_error("ComposedOf", "an index is composed of exactly two others")),
            }
            indices.offer_pieces(id, listed("CoveringSubRegIndices")?);
        }
        Ok(indices)
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn name(&self, index: SubRegId) -> &str {
        &self.all[index.index()].name
    }

    pub fn is_real(&self, index: SubRegId) -> bool {
        self.all[index.index()].is_real
    }

    pub fn mark_real(&mut self, index: SubRegId) {
        self.all[index.index()].is_real = true;
    }

    pub fn compose(&self, outer: SubRegId, inner: SubRegId) -> Option<SubRegId> {
        self.all[outer.index()].composed.get(inner.index()).copied().filter(|&index| index != SubRegId::NONE)
    }

    /// The known `(inner, result)` pairs of an index, sorted.
    pub fn compositions(&self, outer: SubRegId) -> impl DoubleEndedIterator<Item = (SubRegId, SubRegId)> {
        let row = self.all[outer.index()].composed.iter().enumerate();
        row.filter(|(_, result)| **result != SubRegId::NONE).map(|(at, &result)| (SubRegId::new(at), result))
    }

    /// Notes that `inner` of `outer` is `result` in some register. The first such note stands.
    pub fn learn(&mut self, outer: SubRegId, inner: SubRegId, result: SubRegId) {
        let row = &mut self.all[outer.index()].composed;
        if row.len() <= inner.index() {
            row.resize(inner.index() + 1, SubRegId::NONE);
        }
        if row[inner.index()] == SubRegId::NONE {
            row[inner.index()] = result;
        }
        for mode in 0..self.all[result.index()].ranges.len() {
            let range = |index: SubRegId| self.all[index.index()].ranges[mode];
            if range(result).offset.is_none()
                && let (Some(base), Some(offset)) = (range(outer).offset, range(inner).offset)
            {
                let placed = SubRegRange { offset: base.checked_add(offset), size: range(inner).size };
                self.all[result.index()].ranges[mode] = placed;
            }
        }
    }

    /// The composition of two indices, synthesised if it is not known.
    pub fn composition(&mut self, outer: SubRegId, inner: SubRegId) -> Result<SubRegId, TooManyIndices> {
        if let Some(known) = self.compose(outer, inner) {
            return Ok(known);
        }
        let name = format!("{}_then_{}", self.name(outer), self.name(inner));
        let result = self.push(Index::new(name, None, self.all[0].ranges.clone()))?;
        self.learn(outer, inner, result);
        Ok(result)
    }

    /// Notes that an index is the concatenation of others, unless it is known to be one already.
    pub fn offer_pieces(&mut self, index: SubRegId, pieces: Vec<SubRegId>) {
        let known = &mut self.all[index.index()].pieces;
        if known.is_empty() {
            *known = pieces;
        }
    }

    /// Spells every concatenation with indivisible indices, so that each run has one spelling.
    /// Returns an index that is a piece of itself, if there is one.
    pub fn settle_pieces(&mut self) -> Result<(), SubRegId> {
        for index in (1..self.count()).map(SubRegId::new) {
            let mut pending: Vec<_> = self.all[index.index()].pieces.iter().rev().copied().collect();
            let mut flat = Vec::new();
            let mut steps = 0;
            while let Some(piece) = pending.pop() {
                steps += 1;
                match &self.all[piece.index()].pieces[..] {
                    _ if steps > MAX_INDICES => return Err(index),
                    [] => flat.push(piece),
                    inner => pending.extend(inner.iter().rev()),
                }
            }
            if !flat.is_empty() {
                self.concatenations.entry(flat.clone()).or_insert(index);
            }
            self.all[index.index()].pieces = flat;
        }
        Ok(())
    }

    /// Appends the indivisible indices that make up `index`.
    pub fn append_pieces(&self, index: SubRegId, run: &mut Vec<SubRegId>) {
        match &self.all[index.index()].pieces[..] {
            [] => run.push(index),
            pieces => run.extend_from_slice(pieces),
        }
    }

    /// The index of a run of indivisible indices, synthesised if there is none.
    pub fn concatenation(&mut self, run: &[SubRegId]) -> Result<SubRegId, TooManyIndices> {
        if let Some(&known) = self.concatenations.get(run) {
            return Ok(known);
        }
        let name = run.iter().map(|&piece| self.name(piece)).collect::<Vec<_>>().join("_");
        let in_mode = |mode| join(run.iter().map(|piece| self.all[piece.index()].ranges[mode]));
        let ranges = (0..self.all[0].ranges.len()).map(in_mode).collect();
        let index = self.push(Index { pieces: run.to_vec(), ..Index::new(name, None, ranges) })?;
        self.concatenations.insert(run.to_vec(), index);
        Ok(index)
    }

    /// The def of an index, unless it is synthesised.
    pub fn record(&self, index: SubRegId) -> Option<RecordId> {
        self.all[index.index()].record
    }

    /// All indices, each before those that it composes into, and otherwise mostly by number.
    pub fn outermost_first(&self) -> Vec<SubRegId> {
        fn visit(indices: &Indices, index: SubRegId, seen: &mut FixedBitSet, finished: &mut Vec<SubRegId>) {
            if !seen.put(index.index()) {
                for (_, result) in indices.compositions(index).rev() {
                    visit(indices, result, seen, finished);
                }
                finished.push(index);
            }
        }
        let (mut seen, mut finished) = (FixedBitSet::with_capacity(self.count()), Vec::new());
        for index in (1..self.count()).rev() {
            visit(self, SubRegId::new(index), &mut seen, &mut finished);
        }
        finished.reverse();
        finished
    }

    pub fn install(self, model: &mut Model) {
        let finished = |(at, index): (usize, &Index)| SubRegIndex {
            name: index.name.clone(),
            record: index.record,
            range: index.ranges.iter().copied().collect(),
            lanes: LaneMask::MAX,
            compositions: self.compositions(SubRegId::new(at)).collect(),
            lane_moves: Vec::new(),
        };
        model.sub_reg_indices = self.all.iter().enumerate().map(finished).collect();
    }

    fn push(&mut self, index: Index) -> Result<SubRegId, TooManyIndices> {
        if self.count() > MAX_INDICES {
            return Err(TooManyIndices);
        }
        self.all.push(index);
        Ok(SubRegId::new(self.count() - 1))
    }
}

impl Index {
    fn new(name: String, record: Option<RecordId>, ranges: Vec<SubRegRange>) -> Self {
        Self { name, record, ranges, composed: Vec::new(), pieces: Vec::new(), is_real: false }
    }
}

fn read_range(def: Record<'_>) -> Result<SubRegRange, Error> {
    let known = |field| match or_default::<i64>(def, field)? {
        -1 | 0xffff => Ok(None),
        _ => or_default(def, field).map(Some),
    };
    Ok(SubRegRange { offset: known("Offset")?, size: known("Size")? })
}

/// The range of consecutive pieces, which has an offset only if each starts where the last ended.
fn join(pieces: impl Iterator<Item = SubRegRange>) -> SubRegRange {
    let sum = |a: Option<u16>, b: Option<u16>| a?.checked_add(b?);
    let joined = pieces.reduce(|run, next| SubRegRange {
        offset: run.offset.filter(|_| next.offset.is_some() && sum(run.offset, run.size) == next.offset),
        size: sum(run.size, next.size),
    });
    joined.unwrap_or_default()
}
