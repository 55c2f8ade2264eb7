//! Making new pieces from a colouring of a piece's stops and links.

use super::Run;
use super::pieces::{Piece, PieceId};
use crate::analysis::{Access, Point, Segment};
use crate::passes::fold::Fold;
use crate::passes::splitting::sets::join;
use crate::passes::splitting::{Links, StopKind};
use crate::tables::{LaneMask, PhysReg};

const NO_GROUP: u32 = u32::MAX;

/// Where a value is to be. Neighbours of one colour become one piece.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Colour {
    Slot,
    /// In the register that the split was made for.
    Chosen,
    /// In any register.
    Rest,
    /// In any register, as it cannot be otherwise.
    Minimal,
}

/// A new piece in the making.
#[derive(Clone, Copy)]
struct Group {
    colour: Colour,
    stop_count: u32,
    access_count: u32,
    segment_count: u32,
    /// The lanes that its accesses touch.
    lanes: LaneMask,
    /// It takes the value from another piece's register, or hands it on to one.
    is_relay: bool,
    next_access: u32,
    next_segment: u32,
    /// Its latest entry among the segments.
    latest: usize,
}

/// The state of carving, kept for its memory.
#[derive(Default)]
pub(super) struct Carver {
    parents: Vec<u32>,
    /// By stop.
    group_ids: Vec<u32>,
    groups: Vec<Group>,
    intervals: Vec<(u32, Point, Point)>,
    segments: Vec<(u32, Segment)>,
}

impl Carver {
    fn new_group(&mut self, colour: Colour) -> u32 {
        self.groups.push(Group {
            colour,
            stop_count: 0,
            access_count: 0,
            segment_count: 0,
            lanes: LaneMask::NONE,
            is_relay: false,
            next_access: 0,
            next_segment: 0,
            latest: usize::MAX,
        });
        self.groups.len() as u32 - 1
    }

    #[inline]
    fn cover(&mut self, group: u32, start: Point, end: Point) {
        if group != NO_GROUP && start < end {
            match self.intervals.last_mut() {
                Some(last) if last.0 == group && last.2 == start => last.2 = end,
                _ => self.intervals.push((group, start, end)),
            }
        }
    }

    fn group_stops(
        &mut self,
        links: &Links,
        stop_colours: &[Colour],
        link_colours: &[Colour],
        accesses: &[Access],
    ) {
        self.parents.clear();
        self.parents.extend(0..links.stops.len() as u32);
        for (link, &colour) in links.links.iter().zip(link_colours) {
            let (from, to) = (stop_colours[link.from as usize], stop_colours[link.to as usize]);
            if from == Colour::Slot || to == Colour::Slot || link.from == link.to {
                continue;
            }
            let has_no_gap =
                || if colour == Colour::Slot { link.is_glued() } else { link.first_gap() > link.tail_start };
            if from == colour && to == colour || has_no_gap() {
                join(&mut self.parents, link.from, link.to);
            }
        }
        self.groups.clear();
        self.group_ids.clear();
        for (stop, (&kind, &colour)) in links.stops.iter().zip(stop_colours).enumerate() {
            // A parent comes before its children.
            let id = match self.parents[stop] as usize {
                _ if colour == Colour::Slot => NO_GROUP,
                parent if parent == stop => self.new_group(colour),
                parent => self.group_ids[parent],
            };
            self.group_ids.push(id);
            if let Some(group) = self.groups.get_mut(id as usize) {
                group.stop_count += 1;
                if let StopKind::Access(place) = kind {
                    group.access_count += 1;
                    group.lanes |= accesses[place as usize].reads | accesses[place as usize].writes;
                }
            }
        }
    }

    /// Shares the links out among the groups, and says whether the value is in its slot in any.
    fn share_links(&mut self, links: &Links, stop_colours: &[Colour], link_colours: &[Colour]) -> bool {
        self.intervals.clear();
        let mut uses_slot = false;
        for (link, &colour) in links.links.iter().zip(link_colours) {
            let (from, to) = (self.group_ids[link.from as usize], self.group_ids[link.to as usize]);
            if from == NO_GROUP && to == NO_GROUP {
                uses_slot = true;
            } else if from == to
                && (link.is_glued()
                    || colour == stop_colours[link.from as usize] && colour == stop_colours[link.to as usize]
                    || colour != Colour::Slot && link.first_gap() >= link.tail_start)
            {
                self.cover(from, link.start, link.end);
            } else if colour == Colour::Slot {
                self.cover(from, link.start, link.head_end.min(link.end));
                self.cover(to, link.tail_start.max(link.start), link.end);
                uses_slot |= link.from != Links::OPEN && link.to != Links::OPEN;
            } else {
                let middle = match colour {
                    _ if colour == stop_colours[link.from as usize] => from,
                    _ if colour == stop_colours[link.to as usize] => to,
                    _ => self.new_group(colour),
                };
                [from, middle, to].iter().for_each(|&id| self.groups[id as usize].is_relay = true);
                self.cover(from, link.start, link.first_gap());
                self.cover(middle, link.first_gap(), link.tail_start);
                self.cover(to, link.tail_start, link.end);
            }
        }
        uses_slot
    }

    /// Cuts the old segments to the groups' intervals, and says whether anything was left out. A group
    /// holds only the lanes that it accesses; the others wait in their slots. A value that is computed again
    /// needs all its lanes for that, which are then `indivisible`.
    fn cut_segments(&mut self, old: &[Segment], indivisible: LaneMask) -> bool {
        let volume =
            |segment: &Segment| u64::from(segment.end.0 - segment.start.0) * u64::from(segment.lanes.count());
        self.segments.clear();
        let (mut rest, mut kept) = (old, 0);
        for &(id, start, end) in &self.intervals {
            let group = &mut self.groups[id as usize];
            let held = if group.is_relay || group.access_count == 0 {
                LaneMask::ALL
            } else {
                group.lanes | indivisible
            };
            rest = &rest[rest.iter().take_while(|segment| segment.end <= start).count()..];
            for segment in
                rest.iter().take_while(|segment| segment.start < end).filter(|it| it.lanes.overlaps(held))
            {
                let mut new = Segment {
                    start: segment.start.max(start),
                    end: segment.end.min(end),
                    lanes: segment.lanes & held,
                };
                kept += volume(&new);
                new.lanes |= indivisible;
                match self.segments.get_mut(group.latest) {
                    Some((_, last)) if last.end == new.start && last.lanes == new.lanes => last.end = new.end,
                    _ => {
                        (group.latest, group.segment_count) = (self.segments.len(), group.segment_count + 1);
                        self.segments.push((id, new));
                    }
                }
            }
        }
        kept < old.iter().map(volume).sum()
    }
}

impl Run<'_> {
    /// Replaces a piece by those that the splitter's colours call for, unless that would change nothing.
    pub(super) fn carve(&mut self, id: PieceId, chosen: Option<PhysReg>) -> bool {
        let value = self.pieces[id].value;
        let indivisible = if self.is_rematerialized(value) { self.live.whole(value) } else { LaneMask::NONE };
        let (carver, splitter) = (&mut self.carver, &self.splitter);
        carver.group_stops(
            &splitter.links,
            &splitter.stop_colours,
            &splitter.link_colours,
            self.pieces.accesses(id),
        );
        let uses_slot = carver.share_links(&splitter.links, &splitter.stop_colours, &splitter.link_colours);
        let has_shrunk = carver.cut_segments(self.pieces.segments(id), indivisible);
        if !has_shrunk
            && matches!(carver.groups[..], [only] if only.colour != Colour::Minimal && only.stop_count > 1)
        {
            return false;
        }
        let old = self.pieces[id].clone();
        let value = &mut self.values[old.value.index()];
        (value.is_split, value.is_spilled) = (true, value.is_spilled | uses_slot);

        self.is_folded.resize(self.live.numbering().index_count(), false);
        self.split_count += 1;

        self.lay_out_groups(id);
        for place in 0..self.carver.groups.len() {
            let group = self.carver.groups[place];
            let segments = group.next_segment - group.segment_count..group.next_segment;
            let accesses = group.next_access - group.access_count..group.next_access;
            let is_lone_access = group.stop_count == 1 && group.access_count == 1 && !group.is_relay;
            if segments.is_empty()
                || is_lone_access && self.try_fold(&old, self.pieces.accesses[accesses.start as usize])
            {
                continue;
            }
            let mut piece = Piece {
                depth: old.depth.saturating_add(1),
                has_virtual_copies: old.has_virtual_copies,
                has_fixed_copies: old.has_fixed_copies,
                has_preference: old.has_preference,
                ..Piece::new(old.value, old.class, segments, accesses)
            };
            piece.hint = chosen.filter(|_| group.colour == Colour::Chosen);
            if is_lone_access || group.colour == Colour::Minimal {
                piece.weight = f32::INFINITY;
            }
            if is_lone_access {
                self.release_sources_at_call(&mut piece);
            }
            let new = self.pieces.all.len() as PieceId;
            self.pieces.all.push(piece);
            self.weigh(new);
            self.enqueue(new);
        }
        true
    }

    /// Puts each group's segments and accesses side by side among those of all pieces.
    fn lay_out_groups(&mut self, old: PieceId) {
        let (carver, pieces) = (&mut self.carver, &mut self.pieces);
        let (mut segment_count, mut access_count) =
            (pieces.segments.len() as u32, pieces.accesses.len() as u32);
        for group in &mut carver.groups {
            (group.next_segment, group.next_access) = (segment_count, access_count);
            segment_count += group.segment_count;
            access_count += group.access_count;
        }
        let filler = pieces.segments(old)[0];
        pieces.segments.resize(segment_count as usize, filler);
        pieces.accesses.resize(access_count as usize, Access::default());
        for &(id, segment) in &carver.segments {
            let next = &mut carver.groups[id as usize].next_segment;
            pieces.segments[*next as usize] = segment;
            *next += 1;
        }
        for (&kind, &id) in self.splitter.links.stops.iter().zip(&carver.group_ids) {
            if let (StopKind::Access(place), Some(group)) = (kind, carver.groups.get_mut(id as usize)) {
                pieces.accesses[group.next_access as usize] = pieces.accesses(old)[place as usize];
                group.next_access += 1;
            }
        }
    }

    /// Where a call reads some lanes of a lone access and writes others, the former need not outlive it.
    fn release_sources_at_call(&mut self, piece: &mut Piece) {
        let Access { index, writes, .. } = self.pieces.accesses[piece.accesses.start as usize];
        let segments = &mut self.pieces.segments[piece.segments.start as usize..piece.segments.end as usize];
        let is_call = || {
            self.body.operands(self.live.numbering().inst(index)).iter().any(|it| it.as_reg_mask().is_some())
        };
        if writes.is_empty() || segments[segments.len() - 1].end != Point::after(index) || !is_call() {
            return;
        }
        let mut kept = 0;
        for place in 0..segments.len() {
            let mut segment = segments[place];
            if segment.start >= Point::middle(index) {
                segment.lanes &= writes;
            } else if !segment.lanes.overlaps(writes) {
                segment.end = segment.end.min(Point::middle(index));
            }
            segments[kept] = segment;
            kept += usize::from(segment.lanes.any());
        }
        piece.segments.end = piece.segments.start + kept as u32;
    }

    /// Lets an access do without a register, if it can.
    fn try_fold(&mut self, piece: &Piece, access: Access) -> bool {
        let is_rematerialized = self.is_rematerialized(piece.value);
        let inst = self.live.numbering().inst(access.index);
        let Some(fold) =
            Fold::plan(self.body, self.machine, self.selection, inst, piece.value, is_rematerialized)
        else {
            return false;
        };
        if fold.is_exclusive() && std::mem::replace(&mut self.is_folded[access.index as usize], true) {
            return false;
        }
        self.folds.push((piece.value, access.index, fold));
        true
    }
}
