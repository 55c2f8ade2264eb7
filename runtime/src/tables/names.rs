//! Names as the description spells them, and the way back from a name to its id.

use super::storage::{Aligned, Array, Strings};
use super::*;

#[doc(hidden)]
pub struct NameTables {
    pub target: &'static str,
    pub opcodes: Names,
    pub op_names: Names,
    pub regs: Names,
    pub units: Names,
    pub sub_regs: Names,
    pub classes: Names,
    pub pressure_sets: Names,
    pub masks: Names,
    pub features: Names,
    pub processors: Names,
    pub hw_modes: Names,
}

/// Strings with a hash table over them, filled at build time and probed linearly.
#[doc(hidden)]
pub struct Names {
    strings: Strings,
    /// An index plus one, or 0. The length is a power of two, and some slot is 0.
    slots: Array<u16>,
}

impl Names {
    pub const fn new(strings: Strings, slots: &'static Aligned<[u8]>) -> Self {
        Names { strings, slots: Array::new(slots) }
    }

    #[inline]
    pub fn get(&self, index: usize) -> &'static str {
        self.strings.get(index)
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<usize> {
        self.candidates(name).find(|&index| self.strings.bytes(index) == name.as_bytes())
    }

    /// An exact match wins over one that differs in case.
    #[inline]
    fn find_ignoring_case(&self, name: &str) -> Option<usize> {
        let mut matches = self
            .candidates(name)
            .filter(|&index| self.strings.bytes(index).eq_ignore_ascii_case(name.as_bytes()));
        let first = matches.next()?;
        Some(matches.find(|&index| self.strings.bytes(index) == name.as_bytes()).unwrap_or(first))
    }

    #[inline]
    fn candidates(&self, name: &str) -> impl Iterator<Item = usize> {
        let slots = self.slots.as_slice();
        (hash(name.as_bytes())..)
            .map_while(move |slot| usize::from(slots[slot & (slots.len() - 1)]).checked_sub(1))
    }
}

/// Blind to ASCII case. The generator has the same function: it is part of the tables' format.
#[inline]
fn hash(name: &[u8]) -> usize {
    let mix = |hash: u64, word: u64| {
        (hash.rotate_left(26) ^ (word | 0x2020_2020_2020_2020)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    };
    let (words, rest) = name.as_chunks();
    let hash = words.iter().fold(0, |hash, &word| mix(hash, u64::from_le_bytes(word)));
    (mix(hash, rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte))) >> 40) as usize
}

macro_rules! lookups {
    ($($what:literal: $id:ident in $field:ident, $name:ident, $count:ident, $find:ident by $how:ident;)*) => {$(
        #[doc = concat!("The name of this ", $what, ".")]
        #[inline]
        pub fn $name(&self, id: $id) -> &'static str {
            self.names.$field.get(id.index())
        }

        #[doc = concat!("One more than the highest [`", stringify!($id), "`].")]
        #[inline]
        pub const fn $count(&self) -> usize {
            self.names.$field.strings.count()
        }

        #[doc = concat!("The ", $what, " of this name.")]
        #[inline]
        pub fn $find(&self, name: &str) -> Option<$id> {
            self.names.$field.$how(name).map($id::new)
        }
    )*};
}

/// Names. Features and processors are spelled as for `--mattr` and `--mcpu`. Registers, sub-register
/// indices, classes and masks are found in any ASCII case, since MIR writes them in lower case.
impl Tables {
    /// The name of the `Target` record.
    #[inline]
    pub const fn name(&self) -> &'static str {
        self.names.target
    }

    lookups! {
        "instruction": OpcodeId in opcodes, opcode_name, opcode_count, find_opcode by find;
        "operand": OpNameId in op_names, op_name, op_name_count, find_op_name by find;
        "register": PhysReg in regs, reg_name, reg_count, find_reg by find_ignoring_case;
        "register unit": UnitId in units, unit_name, unit_count, find_unit by find;
        "sub-register index": SubRegId in sub_regs, sub_reg_name, sub_reg_count, find_sub_reg by find_ignoring_case;
        "register class": ClassId in classes, class_name, class_count, find_class by find_ignoring_case;
        "pressure set": PressureSetId in pressure_sets, pressure_set_name, pressure_set_count, find_pressure_set by find;
        "register mask": RegMaskId in masks, reg_mask_name, reg_mask_count, find_reg_mask by find_ignoring_case;
        "feature": FeatureId in features, feature_name, feature_count, find_feature by find;
        "processor": ProcessorId in processors, processor_name, processor_count, find_processor by find;
        "hardware mode": HwModeId in hw_modes, hw_mode_name, hw_mode_count, find_hw_mode by find;
    }
}
