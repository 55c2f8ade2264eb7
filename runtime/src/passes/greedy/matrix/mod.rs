//! Which register units are taken at which points: a row of bits for each unit.
//!
//! | File | Job |
//! |---|---|
//! | `footprint` | A range in the shape of the rows |
//! | `strides` | Which units need no row of their own |
//! | `search`, `sieve` | Looking through a class's registers |
//! | `owners` | Which pieces have the points |
//! | `losses` | Comparing registers for a split |

mod footprint;
mod losses;
mod owners;
mod search;
mod sieve;
mod strides;

use smallvec::SmallVec;

pub(super) use self::footprint::{Footprint, Patch};
pub(super) use self::losses::WIDTH;
use self::owners::Owner;
use self::sieve::Sieve;
use self::strides::Strides;
use super::pieces::{PieceId, Pieces};
use crate::analysis::fixed::{FixedRegs, is_redundant};
use crate::analysis::numbering::words;
use crate::analysis::{LiveIntervals, Point, Segment};
use crate::passes::allocation::Sharing;
use crate::tables::{ClassId, LaneMask, PhysReg, RegMaskId, Tables, UnitId};

/// The row of zeros that stands for every unit that nothing has taken yet.
const UNTOUCHED: u32 = 0;
const NO_OWNER: u32 = u32::MAX;
/// So many registers are quickest tested one by one, and unit by unit.
const FEW_REGS: usize = 32;

/// The masks of the calls that something lives across: a bit for each of the function's masks. The last
/// bit stands for all further ones.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Calls(u32);

impl Calls {
    #[inline]
    pub fn any(self) -> bool {
        self.0 != 0
    }
}

/// Narrows each patch to some bits, and drops those that have none left.
#[inline(always)]
fn retain_bits(patches: &mut Vec<Patch>, bits: impl Fn(&Patch) -> u64) {
    let (all, mut kept) = (&mut patches[..], 0);
    for place in 0..all.len() {
        let patch = Patch { bits: all[place].bits & bits(&all[place]), ..all[place] };
        all[kept] = patch;
        kept += usize::from(patch.bits != 0);
    }
    patches.truncate(kept);
}

#[derive(Default)]
pub(super) struct Matrix {
    word_count: usize,
    /// By unit: where its row starts.
    rows: Vec<u32>,
    touched: Vec<UnitId>,
    bits: Vec<u64>,
    masks: Vec<(RegMaskId, u32)>,
    /// A list of owners for each word of `bits`. Empty until the first question about one, which most
    /// functions never ask.
    first_owners: Vec<u32>,
    owners: Vec<Owner>,
    /// Kept only once searches have had to pass many registers.
    sieve: Sieve,
    excess_tests: usize,
    strides: Strides,
}

impl Matrix {
    pub fn reset(&mut self, live: &LiveIntervals, pieces: &Pieces<'_>) {
        let tables = live.machine().tables();
        self.strides.choose(live.machine(), &live.fixed, pieces);
        for unit in self.touched.drain(..) {
            self.rows[unit.index()] = UNTOUCHED;
        }
        self.rows.resize(tables.unit_count(), UNTOUCHED);
        self.word_count = live.fixed.word_count();
        self.bits.clear();
        // The second row of zeros is that of the units which never decide a conflict.
        self.bits.resize(2 * self.word_count, 0);
        for unit in live.fixed.units().filter(|&unit| self.strides.is_tested(unit)) {
            self.rows[unit.index()] = self.bits.len() as u32;
            self.bits.extend_from_slice(live.fixed.row(unit));
            self.touched.push(unit);
        }
        self.masks.clear();
        for (mask, row) in live.fixed.masks() {
            self.masks.push((mask, self.bits.len() as u32));
            self.bits.extend_from_slice(row);
        }
        self.first_owners.clear();
        self.owners.clear();
        self.sieve.stop();
        self.excess_tests = 0;
    }

    pub fn word_count(&self) -> usize {
        self.word_count
    }

    #[inline]
    fn row(&self, row: u32) -> &[u64] {
        &self.bits[row as usize..]
    }

    /// Makes `footprint` that of some segments of a value, but for its calls.
    #[inline]
    pub fn outline(&self, footprint: &mut Footprint, segments: &[Segment], class: ClassId) {
        footprint.set(segments);
        footprint.stride = self.strides.of(class);
    }

    #[inline]
    pub fn calls(&self, patches: &[Patch]) -> Calls {
        let mut calls = 0;
        for (number, &(_, row)) in self.masks.iter().enumerate() {
            let row = self.row(row);
            calls |= u32::from(patches.iter().any(|patch| row[patch.word as usize] & patch.bits != 0))
                << number.min(31);
        }
        Calls(calls)
    }

    pub fn has_call_in(&self, start: Point, end: Point) -> bool {
        self.masks.iter().any(|mask| words(start, end).any(|(word, bits)| self.row(mask.1)[word] & bits != 0))
    }

    /// The rows of the calls that clobber a register.
    #[inline]
    fn clobbers(&self, tables: &Tables, reg: PhysReg, calls: Calls) -> impl Iterator<Item = u32> {
        let crossed =
            self.masks.iter().enumerate().filter(move |(number, _)| calls.0 >> number.min(&31) & 1 != 0);
        crossed.filter(move |(_, mask)| !tables.mask_preserves(mask.0, reg)).map(|(_, mask)| mask.1)
    }

    #[inline(always)]
    pub fn survives(&self, tables: &Tables, reg: PhysReg, calls: Calls) -> bool {
        match calls.0 {
            0 => true,
            1 => tables.mask_preserves(self.masks[0].0, reg),
            _ => self.clobbers(tables, reg, calls).next().is_none(),
        }
    }

    #[inline(always)]
    pub fn is_free(&self, tables: &Tables, reg: PhysReg, footprint: &Footprint) -> bool {
        if !self.survives(tables, reg, footprint.calls) {
            return false;
        }
        let (units, mut place) = (tables.units(reg), 0);
        while let Some(unit) = units.get(place) {
            let row = self.rows[unit.index()];
            for patch in &footprint.patches {
                if self.bits[(row + patch.word) as usize] & patch.bits != 0
                    && (patch.lanes == LaneMask::ALL || tables.unit_lanes(reg)[place].overlaps(patch.lanes))
                {
                    return false;
                }
            }
            place += footprint.stride;
        }
        true
    }

    /// Whether nothing has the register but these copies, which are in order. Calls are not looked at.
    pub fn is_vacant_but_for(
        &self,
        tables: &Tables,
        reg: PhysReg,
        footprint: &Footprint,
        (fixed, shared): (&FixedRegs, &[Sharing]),
    ) -> bool {
        footprint.units(tables, reg).all(|(unit, lanes)| {
            let (row, mut rest) = (self.row(self.rows[unit.index()]), shared);
            footprint.patches.iter().filter(|patch| patch.lanes.overlaps(lanes)).all(|patch| {
                rest =
                    &rest[rest.iter().take_while(|it| Point::middle(it.last).0 / 64 < patch.word).count()..];
                let near = rest.iter().take_while(|it| Point::result(it.first).0 / 64 <= patch.word);
                let own = near.filter(|it| tables.units(it.reg).contains(&unit));
                let excused = own.flat_map(|it| words(Point::result(it.first), Point::middle(it.last)));
                let excused = excused.filter(|it| it.0 == patch.word as usize).fold(0, |all, it| all | it.1);
                row[patch.word as usize] & patch.bits & !(excused & fixed.row(unit)[patch.word as usize]) == 0
            })
        })
    }

    /// The rows that can be in a footprint's way in a register, each with the lanes that it bars.
    #[inline(always)]
    fn rows_in_the_way(
        &self,
        tables: &Tables,
        reg: PhysReg,
        footprint: &Footprint,
    ) -> SmallVec<[(u32, LaneMask); 8]> {
        let (mut rows, calls) = (SmallVec::new(), footprint.calls);
        for (unit, lanes) in footprint.units(tables, reg) {
            if self.rows[unit.index()] as usize > self.word_count {
                rows.push((self.rows[unit.index()], lanes));
            }
        }
        if !self.survives(tables, reg, calls) {
            self.clobbers(tables, reg, calls).for_each(|row| rows.push((row, LaneMask::ALL)));
        }
        rows
    }

    #[inline(always)]
    fn taken_in(&self, rows: &[(u32, LaneMask)], patch: &Patch) -> u64 {
        let barring = rows.iter().filter(|row| row.1.overlaps(patch.lanes));
        barring.fold(0, |all, row| all | self.bits[(row.0 + patch.word) as usize])
    }

    /// Drops the points at which the register is free.
    #[inline]
    pub fn retain_conflicts(
        &self,
        tables: &Tables,
        reg: PhysReg,
        footprint: &Footprint,
        patches: &mut Vec<Patch>,
    ) {
        let rows = self.rows_in_the_way(tables, reg, footprint);
        let word = |row: u32, patch: &Patch| self.bits[(row + patch.word) as usize];
        let is_whole = !footprint.has_parts;
        match rows[..] {
            [(only, _)] if is_whole => retain_bits(patches, |patch| word(only, patch)),
            [(first, _), (second, _)] if is_whole => {
                retain_bits(patches, |patch| word(first, patch) | word(second, patch))
            }
            ref rows => retain_bits(patches, |patch| self.taken_in(rows, patch)),
        }
    }

    /// Moves the points of the calls from `patches` to `taken`, if all the calls have one mask.
    #[inline]
    pub fn take_calls(&self, calls: Calls, patches: &mut Vec<Patch>, taken: &mut Vec<Patch>) {
        if calls.0 == 1 {
            let row = self.row(self.masks[0].1);
            let at_calls =
                patches.iter().map(|&patch| Patch { bits: patch.bits & row[patch.word as usize], ..patch });
            taken.extend(at_calls.filter(|patch| patch.bits != 0));
            retain_bits(patches, |patch| !row[patch.word as usize]);
        }
    }

    /// Whether some unit of the register has not held anything so far.
    #[inline]
    pub fn is_untouched(&self, tables: &Tables, reg: PhysReg, footprint: &Footprint) -> bool {
        let mut units = footprint.units(tables, reg);
        units.any(|(unit, _)| self.rows[unit.index()] == UNTOUCHED && !is_redundant(tables, unit))
    }

    #[inline]
    pub fn take(&mut self, live: &LiveIntervals, reg: PhysReg, footprint: &Footprint, piece: PieceId) {
        let tables = live.machine().tables();
        for (unit, lanes) in footprint.units(tables, reg) {
            if self.rows[unit.index()] == UNTOUCHED {
                self.add_row(tables, unit);
            }
            let row = self.rows[unit.index()];
            if row as usize == self.word_count {
                continue;
            }
            let patches = || footprint.patches.iter().filter(|patch| patch.lanes.overlaps(lanes));
            let bits = &mut self.bits[row as usize..];
            if self.sieve.is_kept() {
                self.sieve.take(unit, &mut bits[..self.word_count], patches());
            } else {
                patches().for_each(|patch| bits[patch.word as usize] |= patch.bits);
            }
            if self.knows_owners() {
                self.add_owner(row, live.fixed.row(unit), patches(), piece);
            }
        }
    }

    fn add_row(&mut self, tables: &Tables, unit: UnitId) {
        self.touched.push(unit);
        if is_redundant(tables, unit) {
            self.rows[unit.index()] = self.word_count as u32;
            return;
        }
        self.rows[unit.index()] = self.bits.len() as u32;
        self.bits.resize(self.bits.len() + self.word_count, 0);
        if self.knows_owners() {
            self.first_owners.resize(self.bits.len(), NO_OWNER);
        }
    }

    pub fn release(&mut self, live: &LiveIntervals, reg: PhysReg, footprint: &Footprint, piece: PieceId) {
        for (unit, lanes) in footprint.units(live.machine().tables(), reg) {
            let (row, fixed) = (self.rows[unit.index()], live.fixed.row(unit));
            for patch in footprint.patches.iter().filter(|patch| patch.lanes.overlaps(lanes)) {
                let place = (row + patch.word) as usize;
                self.bits[place] &= !patch.bits | fixed[patch.word as usize];
                self.remove_owner(place, piece);
            }
            self.update_sieve(unit, lanes, footprint);
        }
    }
}
