//! Arrays that generated code writes as byte strings.
//!
//! On LLVM's AMDGPU, rustc takes over 40 seconds for the instruction descriptors as struct literals and
//! 0.04 seconds for the same bytes as a string. Reading those bytes as rows is what needs `unsafe`.
#![allow(unsafe_code)]

use core::ops::{Deref, Range};

use super::classes::{ClassSize, MemberBits, SuperRegClasses};
use super::registers::{RegDesc, RegRun, UnitDesc};
use super::sub_regs::{BitRange, LaneMove};
use super::*;

const _: () = assert!(cfg!(target_endian = "little"), "tdgen's tables need a little-endian machine");

/// A type that can be read from any bytes.
///
/// # Safety
///
/// The type must be an integer, or a `repr(C)` or `repr(transparent)` struct of such types, aligned to
/// at most 8 bytes.
pub unsafe trait Row: Copy + Sync + 'static {}

macro_rules! rows {
    ($($row:ty),*) => {
        // SAFETY: each is an integer, or is declared `repr(C)` or `repr(transparent)` over integers.
        $(unsafe impl Row for $row {})*
    };
}

rows!(u8, u16, u32, u64, i8, i16, i32, i64, Span, LaneMask, LaneMove, BitRange);
rows!(OpcodeId, OpNameId, PhysReg, UnitId, SubRegId, ClassId, FeatureId, PressureSetId, RegMaskId, HwModeId);
rows!(RegDesc, RegRun, UnitDesc, ClassSize, MemberBits, SuperRegClasses, InstDesc, OperandDesc);

/// Bytes that are aligned for any [`Row`].
#[repr(C, align(8))]
pub struct Aligned<Bytes: ?Sized>(pub Bytes);

/// A `&'static [T]` made from bytes. Unlike a slice, rustc does not validate it element by element.
pub struct Array<T: Row> {
    first: *const T,
    len: usize,
}

// SAFETY: an `Array<T>` is a `&'static [T]`, and `T` is `Sync`.
unsafe impl<T: Row> Sync for Array<T> {}
// SAFETY: as above.
unsafe impl<T: Row> Send for Array<T> {}

impl<T: Row> Array<T> {
    /// Reads little-endian `bytes` as rows.
    pub const fn new(bytes: &'static Aligned<[u8]>) -> Self {
        assert!(bytes.0.len().is_multiple_of(size_of::<T>()), "tdgen and tdgen-runtime differ in version");
        Array { first: bytes.0.as_ptr().cast(), len: bytes.0.len() / size_of::<T>() }
    }

    /// The rows.
    #[inline(always)]
    pub const fn as_slice(&self) -> &'static [T] {
        // SAFETY: `new` took `len` rows' worth of static, immutable, aligned bytes, and any bytes are a `T`.
        unsafe { &*core::ptr::slice_from_raw_parts(self.first, self.len) }
    }
}

impl<T: Row> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.as_slice()
    }
}

/// Where a list lies in an array of items.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Span {
    start: u32,
    len: u32,
}

impl Span {
    #[inline(always)]
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// A list for each index. Equal lists share their items.
pub struct Lists<T: Row> {
    spans: Array<Span>,
    items: Array<T>,
}

impl<T: Row> Lists<T> {
    /// Reads `spans` as a 32-bit start and length for each list, and `items` as rows.
    pub const fn new(spans: &'static Aligned<[u8]>, items: &'static Aligned<[u8]>) -> Self {
        Lists { spans: Array::new(spans), items: Array::new(items) }
    }

    /// The list at `index`.
    #[inline(always)]
    pub fn get(&self, index: usize) -> &'static [T] {
        &self.items.as_slice()[self.spans.as_slice()[index].range()]
    }
}

impl Lists<u16> {
    /// A cell of a matrix that holds each value plus one, and leaves out the zeros that end a row.
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> Option<usize> {
        usize::from(*self.get(row).get(column)?).checked_sub(1)
    }
}

impl Lists<u64> {
    /// A cell of a matrix of bits that leaves out the zero words that end a row.
    #[inline]
    pub fn bit(&self, row: usize, column: usize) -> bool {
        self.get(row).get(column / 64).is_some_and(|word| word >> (column % 64) & 1 != 0)
    }
}

/// A string for each index. Equal strings share their text.
pub struct Strings {
    spans: Array<Span>,
    text: &'static str,
}

impl Strings {
    /// Reads `spans` as a 32-bit start and length in `text` for each string.
    pub const fn new(spans: &'static Aligned<[u8]>, text: &'static str) -> Self {
        Strings { spans: Array::new(spans), text }
    }

    /// The string at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> &'static str {
        &self.text[self.spans[index].range()]
    }

    #[inline]
    pub(super) fn bytes(&self, index: usize) -> &'static [u8] {
        &self.text.as_bytes()[self.spans[index].range()]
    }

    #[inline]
    pub(super) const fn count(&self) -> usize {
        self.spans.len
    }
}

/// The positions of the set bits of `words`, in ascending order.
#[inline]
pub(super) fn set_bits(words: impl Iterator<Item = u64> + Clone) -> impl Iterator<Item = usize> + Clone {
    words.enumerate().flat_map(|(index, mut word)| {
        core::iter::from_fn(move || {
            let bit = (word != 0).then(|| index * 64 + word.trailing_zeros() as usize)?;
            word &= word - 1;
            Some(bit)
        })
    })
}
