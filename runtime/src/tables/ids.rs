//! The dense numbers that key the tables.

use core::fmt;

/// A dense number from 0 that can key an array.
pub trait Id: Copy {
    /// The position in the array.
    fn index(self) -> usize;

    /// The id at `index`, which must be in range.
    fn from_index(index: usize) -> Self;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident($int:ty) = $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name($int);

        impl $name {
            /// The id at `index`.
            #[inline(always)]
            pub const fn new(index: usize) -> Self {
                debug_assert!(index <= <$int>::MAX as usize);
                Self(index as $int)
            }

            /// The position in a table.
            #[inline(always)]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Id for $name {
            #[inline(always)]
            fn index(self) -> usize {
                self.0 as usize
            }

            #[inline(always)]
            fn from_index(index: usize) -> Self {
                Self::new(index)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}{}", $prefix, self.0)
            }
        }
    )*};
}

ids! {
    /// An instruction. The generic ones are the same in every target, and are constants here.
    OpcodeId(u16) = "opcode";
    /// The name of an operand, such as `src0`.
    OpNameId(u16) = "op_name";
    /// A physical register.
    PhysReg(u16) = "reg";
    /// A register unit. Two registers overlap exactly when they share one.
    UnitId(u16) = "unit";
    /// A sub-register index.
    SubRegId(u16) = "sub_reg";
    /// A register class. A class comes before its proper sub-classes.
    ClassId(u16) = "class";
    /// A subtarget feature.
    FeatureId(u16) = "feature";
    /// A set of units whose use is counted together.
    PressureSetId(u16) = "pressure_set";
    /// The registers that a call preserves.
    RegMaskId(u16) = "mask";
    /// A hardware mode, which picks sizes and operand classes.
    HwModeId(u16) = "mode";
    /// A processor, as `--mcpu` names it.
    ProcessorId(u16) = "processor";
    /// A virtual register of one function.
    VirtReg(u32) = "%";
}

impl SubRegId {
    /// The whole register. Real indices start at 1.
    pub const NONE: Self = Self(0);

    /// Whether this stands for the whole register.
    #[inline(always)]
    pub const fn is_none(self) -> bool {
        self.0 == 0
    }

    /// Whether this is a real index.
    #[inline(always)]
    pub const fn is_some(self) -> bool {
        self.0 != 0
    }
}

impl HwModeId {
    /// The mode that holds when no other does.
    pub const DEFAULT: Self = Self(0);
}

macro_rules! generic_opcodes {
    ($($name:ident)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Generic { $($name),* }

        impl OpcodeId {
            $(
                #[doc = concat!("The generic `", stringify!($name), "` instruction.")]
                pub const $name: Self = Self(Generic::$name as u16);
            )*

            /// How many opcodes are the same in every target.
            pub const GENERIC_COUNT: usize = [$(Self::$name),*].len();
        }
    };
}

generic_opcodes! {
    PHI INLINEASM INLINEASM_BR CFI_INSTRUCTION EH_LABEL GC_LABEL ANNOTATION_LABEL KILL EXTRACT_SUBREG
    INSERT_SUBREG IMPLICIT_DEF INIT_UNDEF SUBREG_TO_REG COPY_TO_REGCLASS DBG_VALUE DBG_VALUE_LIST
    DBG_INSTR_REF DBG_PHI DBG_LABEL REG_SEQUENCE COPY BUNDLE LIFETIME_START LIFETIME_END FAKE_USE
}

/// What liveness and pressure are tracked for. A physical register is neither: it has several units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum VirtRegOrUnit {
    /// A virtual register.
    Virt(VirtReg),
    /// A unit of a physical register.
    Unit(UnitId),
}

impl From<VirtReg> for VirtRegOrUnit {
    fn from(reg: VirtReg) -> Self {
        Self::Virt(reg)
    }
}

impl From<UnitId> for VirtRegOrUnit {
    fn from(unit: UnitId) -> Self {
        Self::Unit(unit)
    }
}

/// The two kinds alternate, so that neither needs to know how many there are of the other.
impl Id for VirtRegOrUnit {
    #[inline]
    fn index(self) -> usize {
        match self {
            Self::Unit(unit) => unit.index() * 2,
            Self::Virt(reg) => reg.index() * 2 + 1,
        }
    }

    #[inline]
    fn from_index(index: usize) -> Self {
        match index % 2 {
            0 => Self::Unit(UnitId::new(index / 2)),
            _ => Self::Virt(VirtReg::new(index / 2)),
        }
    }
}
