//! The ranges that get registers: whole values at first, and the pieces that splitting makes of them.

use std::ops::Range;

use super::Run;
use crate::analysis::{Access, AccessFlags, LiveIntervals, Point, Segment};
use crate::ir::Body;
use crate::pipeline::SplitReason;
use crate::tables::{ClassId, PhysReg, VirtReg};

/// A place among [`Pieces::all`].
pub(super) type PieceId = u32;

/// Points added to each range's length, so that the weights of short ones differ by their accesses and not
/// by an instruction more or less.
const LENGTH_BIAS: f32 = 100.0;
const REMATERIALIZABLE_DISCOUNT: f32 = 0.3;

#[derive(Clone)]
pub(super) struct Piece {
    pub value: VirtReg,
    pub class: ClassId,
    pub reg: Option<PhysReg>,
    /// The register that it was cut to fit.
    pub hint: Option<PhysReg>,
    /// The splits that it comes from; 0 for a whole value.
    pub depth: u8,
    /// It has found no register once, and is split the next time.
    pub has_failed: bool,

    /// Whether some copy of its value has a virtual register on the other side.
    pub has_virtual_copies: bool,
    /// Whether some copy of its value has a fixed register on the other side that it could take.
    pub has_fixed_copies: bool,
    /// Whether its value names a register that it prefers.
    pub has_preference: bool,
    /// It can only evict pieces with a lower number, and those inherit its own.
    pub cascade: u32,
    /// The cost of its accesses for each point; infinite if it cannot be split, NaN until it is needed.
    pub weight: f32,
    pub segments: Range<u32>,
    pub accesses: Range<u32>,
}

impl Piece {
    pub fn new(value: VirtReg, class: ClassId, segments: Range<u32>, accesses: Range<u32>) -> Self {
        let (reg, hint, weight) = (None, None, f32::NAN);
        Self {
            value,
            class,
            reg,
            hint,
            depth: 0,
            has_failed: false,
            has_virtual_copies: false,
            has_fixed_copies: false,
            has_preference: false,
            cascade: 0,
            weight,
            segments,
            accesses,
        }
    }

    #[inline]
    pub fn has_copies(&self) -> bool {
        self.has_virtual_copies | self.has_fixed_copies
    }

    #[inline]
    pub fn has_hints(&self) -> bool {
        self.has_copies() | self.has_preference | self.hint.is_some()
    }

    /// Whether it has to get a register as it is.
    #[inline]
    pub fn is_minimal(&self) -> bool {
        self.weight == f32::INFINITY
    }
}

/// What is known of a virtual register.
#[derive(Clone, Copy, Default)]
pub(super) struct Value {
    /// The register that one of its pieces got last.
    pub latest_reg: Option<PhysReg>,
    pub is_split: bool,
    /// It is in its slot somewhere, so it is stored anyway.
    pub is_spilled: bool,
    pub is_rematerialized: Option<bool>,
    pub reason: Option<SplitReason>,
    /// The links that splitting it has looked at.
    pub work: u32,
}

/// The lists behind [`Pieces`].
#[derive(Default)]
pub(super) struct PieceLists {
    all: Vec<Piece>,
    wholes: Vec<PieceId>,
    segments: Vec<Segment>,
    accesses: Vec<Access>,
}

pub(super) struct Pieces<'a> {
    pub all: &'a mut Vec<Piece>,
    /// By value: its first piece, if it has one.
    wholes: &'a [PieceId],
    /// Those of the pieces that splitting has made.
    pub segments: &'a mut Vec<Segment>,
    pub accesses: &'a mut Vec<Access>,
    whole_segments: &'a [Segment],
    whole_accesses: &'a [Access],
}

impl PieceLists {
    /// Makes a piece of each value that is live somewhere.
    pub fn reset(&mut self, body: &Body, live: &LiveIntervals) {
        let Self { all, wholes, segments, accesses } = self;
        all.clear();
        all.reserve(body.virt_reg_count());
        segments.clear();
        accesses.clear();
        wholes.clear();
        let narrow = |range: Range<usize>| range.start as u32..range.end as u32;
        wholes.extend(body.classes().iter().enumerate().map(|(index, &class)| {
            let segments = narrow(live.values.segment_range(index));
            if segments.is_empty() {
                return PieceId::MAX;
            }
            all.push(Piece::new(
                VirtReg::new(index),
                class,
                segments,
                narrow(live.values.access_range(index)),
            ));
            all.len() as PieceId - 1
        }));
    }
}

impl<'a> Pieces<'a> {
    pub fn new(lists: &'a mut PieceLists, live: &'a LiveIntervals) -> Self {
        let PieceLists { all, wholes, segments, accesses } = lists;
        let (whole_segments, whole_accesses) = (live.values.all_segments(), live.values.all_accesses());
        Self { all, wholes, segments, accesses, whole_segments, whole_accesses }
    }

    #[inline]
    pub fn whole_mut(&mut self, value: VirtReg) -> Option<&mut Piece> {
        self.all.get_mut(self.wholes[value.index()] as usize)
    }

    #[inline]
    pub fn segments(&self, id: PieceId) -> &[Segment] {
        let Range { start, end } = self[id].segments;
        let all = if self[id].depth == 0 { self.whole_segments } else { &self.segments[..] };
        &all[start as usize..end as usize]
    }

    #[inline]
    pub fn accesses(&self, id: PieceId) -> &[Access] {
        let Range { start, end } = self[id].accesses;
        let all = if self[id].depth == 0 { self.whole_accesses } else { &self.accesses[..] };
        &all[start as usize..end as usize]
    }

    /// The segments of all pieces, with those that have been split.
    pub fn segment_count(&self) -> usize {
        self.whole_segments.len() + self.segments.len()
    }

    /// The number of its points.
    #[inline]
    pub fn length(&self, id: PieceId) -> u32 {
        self.segments(id).iter().map(|segment| segment.end.0 - segment.start.0).sum()
    }

    /// Its first point, and the one after its last.
    #[inline]
    pub fn extent(&self, id: PieceId) -> (Point, Point) {
        let segments = self.segments(id);
        (segments[0].start, segments[segments.len() - 1].end)
    }
}

impl std::ops::Index<PieceId> for Pieces<'_> {
    type Output = Piece;

    #[inline]
    fn index(&self, id: PieceId) -> &Piece {
        &self.all[id as usize]
    }
}

impl std::ops::IndexMut<PieceId> for Pieces<'_> {
    #[inline]
    fn index_mut(&mut self, id: PieceId) -> &mut Piece {
        &mut self.all[id as usize]
    }
}

impl Run<'_> {
    /// Gives a piece its weight, unless it has one.
    pub(super) fn weigh(&mut self, id: PieceId) {
        let Piece { value, class, weight, .. } = self.pieces[id];
        if !weight.is_nan() {
            return;
        }
        let info = self.machine.class(class);
        let is_rematerialized = self.is_rematerialized(value);
        self.pieces[id].weight = if info.spill.is_none() && !is_rematerialized {
            f32::INFINITY
        } else {
            let discount = if is_rematerialized { REMATERIALIZABLE_DISCOUNT } else { 1.0 };
            let scale = info.spill_weight_scale as f32 * discount;
            self.access_cost(id) * scale / (self.pieces.length(id) as f32 + LENGTH_BIAS)
        };
    }

    /// What it costs to reload a piece for each read and to store it after each write.
    pub(super) fn access_cost(&self, id: PieceId) -> f32 {
        let real = self.pieces.accesses(id).iter().filter(|access| !access.flags.contains(AccessFlags::FAKE));
        let moves = |access: &Access| f32::from(u8::from(access.reads.any()) + u8::from(access.writes.any()));
        real.map(|access| moves(access) * self.blocks.cost_at(self.live.numbering(), access.index)).sum()
    }

    /// Whether a value can be computed again anywhere, so that it never needs a slot.
    pub(super) fn is_rematerialized(&mut self, value: VirtReg) -> bool {
        let is_repeatable =
            || crate::passes::remat::is_always_repeatable(self.body, self.machine, self.live, value);
        *self.values[value.index()].is_rematerialized.get_or_insert_with(is_repeatable)
    }
}
