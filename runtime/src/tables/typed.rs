//! The methods of the generated enums. They are the same for every target, so generated code gets them
//! from these macros.

/// Includes the code that `tdgen::build("NAME.td")` generated, given `NAME`.
#[macro_export]
macro_rules! include_target {
    ($name:literal) => {
        ::core::include!(::core::concat!(::core::env!("OUT_DIR"), "/", $name, ".rs"));
    };
}

#[cfg(feature = "passes")]
#[doc(hidden)]
#[macro_export]
macro_rules! default_hooks {
    ($target:ident $(: $base:path)?) => {
        impl $crate::Hooks for $target {
            $(fn base(&self) -> ::core::option::Option<&dyn $crate::Hooks> {
                ::core::option::Option::Some(&$base)
            })?
        }
    };
}

#[cfg(not(feature = "passes"))]
#[doc(hidden)]
#[macro_export]
macro_rules! default_hooks {
    ($target:ident $(: $base:path)?) => {};
}

/// Gives a generated enum its numbers and names. `$enum` must be `repr(u16)` with implicit discriminants,
/// and `$last` its last variant; an enum without variants has none.
#[doc(hidden)]
#[macro_export]
macro_rules! dense_enum {
    ($enum:ident, $names:expr $(, $last:ident)?) => {
        impl $enum {
            /// The number of variants.
            pub const COUNT: usize = 0 $(+ $enum::$last as usize + 1)?;

            /// Its position, from 0.
            #[inline]
            pub const fn index(self) -> usize {
                self as usize
            }

            /// The variant at `index`.
            #[inline]
            pub const fn from_index(index: usize) -> ::core::option::Option<Self> {
                $(if index <= $enum::$last as usize {
                    // SAFETY: the discriminants are the `u16`s from 0 to that of the last variant. For 44,000
                    // variants, a table of them takes rustc four times as long and a `match` fifteen times.
                    return ::core::option::Option::Some(unsafe { ::core::mem::transmute::<u16, Self>(index as u16) });
                })?
                let _ = index;
                ::core::option::Option::None
            }

            /// Every variant, in order.
            #[inline]
            pub fn all() -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
                (0..Self::COUNT).map(<Self as $crate::tables::Id>::from_index)
            }

            /// Its name in the description.
            #[inline]
            pub fn name(self) -> &'static str {
                $names.get(self.index())
            }

            /// The variant that the description spells `name`.
            #[inline]
            pub fn from_name(name: &str) -> ::core::option::Option<Self> {
                Self::from_index($names.find(name)?)
            }
        }

        impl $crate::tables::Id for $enum {
            #[inline]
            fn index(self) -> usize {
                self as usize
            }

            #[inline]
            #[track_caller]
            fn from_index(index: usize) -> Self {
                $enum::from_index(index).expect(::core::concat!("not a `", ::core::stringify!($enum), "` of this target"))
            }
        }

        impl ::core::fmt::Display for $enum {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad(self.name())
            }
        }

        impl ::core::fmt::Debug for $enum {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

/// Ties enums to their untyped ids.
#[doc(hidden)]
#[macro_export]
macro_rules! target_enums {
    ($target:ident: $($enum:ident = $id:ident),*) => {$(
        impl $enum {
            /// Its untyped id, which keys the tables and the passes.
            #[inline]
            pub const fn id(self) -> $crate::tables::$id {
                $crate::tables::$id::new(self as usize)
            }

            /// The variant for `id`, which must be one of this target's.
            #[inline]
            #[track_caller]
            pub fn from_id(id: $crate::tables::$id) -> Self {
                <Self as $crate::tables::Id>::from_index(id.index())
            }
        }

        impl $crate::tables::TargetEnum for $enum {
            type Id = $crate::tables::$id;
            type Target = $target;
            const COUNT: usize = $enum::COUNT;
        }

        impl ::core::convert::From<$enum> for $crate::tables::$id {
            #[inline]
            fn from(variant: $enum) -> Self {
                variant.id()
            }
        }
    )*};
}

/// Implements [`Target`](super::Target) and gives the enums in scope their lookups.
#[doc(hidden)]
#[macro_export]
macro_rules! target_api {
    ($target:ident, $tables:expr) => {
        $crate::target_enums!($target:
            Opcode = OpcodeId, OpName = OpNameId, Reg = PhysReg, RegUnit = UnitId, SubRegIdx = SubRegId,
            RegClass = ClassId, PressureSet = PressureSetId, RegMask = RegMaskId, Feature = FeatureId,
            Processor = ProcessorId, HwMode = HwModeId
        );

        const _: () = {
            use ::core::iter::{DoubleEndedIterator, ExactSizeIterator, Iterator};
            use ::core::option::Option;
            use $crate::tables::builder::{IntoArgument, Value, kind};
            use $crate::tables::{ClassDesc, ClassSize, CommonClass, InstFlags, LaneMask, OperandDesc};

            impl $crate::tables::Target for $target {
                const TABLES: &'static $crate::tables::Tables = &$tables;
                type Opcode = Opcode;
                type OpName = OpName;
                type Reg = Reg;
                type RegUnit = RegUnit;
                type SubRegIdx = SubRegIdx;
                type RegClass = RegClass;
                type RegMask = RegMask;
                type Feature = Feature;
            }

            impl Opcode {
                /// Its properties.
                #[inline]
                pub fn flags(self) -> InstFlags {
                    $tables.inst(self.id()).flags
                }

                /// How many of its explicit operands, from the first, are defs.
                #[inline]
                pub fn num_defs(self) -> usize {
                    $tables.inst(self.id()).num_defs()
                }

                /// The size of its encoding in bytes, or 0 if that is not fixed.
                #[inline]
                pub fn size(self) -> usize {
                    $tables.inst(self.id()).size()
                }

                /// Its explicit operands, defs first.
                #[inline]
                pub fn operands(self) -> &'static [OperandDesc] {
                    $tables.operands(self.id())
                }

                /// The position of the operand called `name`, in constant time.
                #[inline]
                pub fn operand_index(self, name: OpName) -> Option<usize> {
                    $tables.operand_index(self.id(), name.id())
                }

                /// The name of the operand at `index`.
                #[inline]
                pub fn operand_name(self, index: usize) -> Option<OpName> {
                    $tables.operand_name(self.id(), index).map(OpName::from_id)
                }

                /// The class that a register at `index` must be in.
                #[inline]
                pub fn operand_class(self, index: usize, mode: HwMode) -> Option<RegClass> {
                    $tables.operand_class(self.id(), index, mode.id()).map(RegClass::from_id)
                }

                /// The registers that it writes without naming them.
                #[inline]
                pub fn implicit_defs(self) -> impl ExactSizeIterator<Item = Reg> + Clone {
                    $tables.implicit_defs(self.id()).iter().copied().map(Reg::from_id)
                }

                /// The registers that it reads without naming them.
                #[inline]
                pub fn implicit_uses(self) -> impl ExactSizeIterator<Item = Reg> + Clone {
                    $tables.implicit_uses(self.id()).iter().copied().map(Reg::from_id)
                }

                /// Its `TSFlags`.
                #[inline]
                pub fn ts_flags(self) -> TsFlags {
                    TsFlags($tables.ts_flags(self.id()))
                }

                /// Its `AsmString`.
                #[inline]
                pub fn asm_string(self) -> &'static str {
                    $tables.asm_string(self.id())
                }
            }

            impl Reg {
                /// Its units, in order.
                #[inline]
                pub fn units(self) -> impl ExactSizeIterator<Item = RegUnit> + Clone {
                    $tables.units(self.id()).iter().copied().map(RegUnit::from_id)
                }

                /// Its units, each with the lanes that it holds.
                #[inline]
                pub fn unit_lanes(self) -> impl ExactSizeIterator<Item = (RegUnit, LaneMask)> + Clone {
                    self.units().zip($tables.unit_lanes(self.id()).iter().copied())
                }

                /// Every other register that shares a unit with it.
                #[inline]
                pub fn aliases(self) -> impl Iterator<Item = Reg> + Clone {
                    $tables.aliases(self.id()).map(Reg::from_id)
                }

                /// Whether the two share a unit.
                #[inline]
                pub fn overlaps(self, other: Reg) -> bool {
                    $tables.overlaps(self.id(), other.id())
                }

                /// Its part at `index`.
                #[inline]
                pub fn sub_reg(self, index: SubRegIdx) -> Option<Reg> {
                    $tables.sub_reg(self.id(), index.id()).map(Reg::from_id)
                }

                /// Its proper parts, at any depth.
                #[inline]
                pub fn sub_regs(self) -> impl ExactSizeIterator<Item = (SubRegIdx, Reg)> + Clone {
                    $tables.sub_regs(self.id()).map(|(index, reg)| (SubRegIdx::from_id(index), Reg::from_id(reg)))
                }

                /// Where `sub` lies in it.
                #[inline]
                pub fn sub_reg_index(self, sub: Reg) -> Option<SubRegIdx> {
                    $tables.sub_reg_index(self.id(), sub.id()).map(SubRegIdx::from_id)
                }

                /// Every register that it is a proper part of.
                #[inline]
                pub fn super_regs(self) -> impl Iterator<Item = Reg> + Clone {
                    $tables.super_regs(self.id()).map(Reg::from_id)
                }

                /// The member of `class` whose part at `index` is this register.
                #[inline]
                pub fn super_reg(self, index: SubRegIdx, class: RegClass) -> Option<Reg> {
                    $tables.matching_super_reg(self.id(), index.id(), class.id()).map(Reg::from_id)
                }

                /// The register `offset` places on in its numbered series: `X5` plus 2 is `X7`.
                #[inline]
                pub fn offset(self, offset: isize) -> Option<Reg> {
                    $tables.offset_reg(self.id(), offset).map(Reg::from_id)
                }

                /// The smallest class that holds it.
                #[inline]
                pub fn minimal_class(self) -> Option<RegClass> {
                    $tables.minimal_class(self.id()).map(RegClass::from_id)
                }

                /// Its `HWEncoding`.
                #[inline]
                pub fn encoding(self) -> u16 {
                    $tables.encoding(self.id())
                }

                /// Its name in assembly.
                #[inline]
                pub fn asm_name(self) -> &'static str {
                    $tables.asm_name(self.id())
                }

                /// Its number in one column of `DwarfNumbers`.
                #[inline]
                pub fn dwarf_number(self, column: usize) -> Option<u32> {
                    $tables.dwarf_number(self.id(), column)
                }

                /// Whether it always reads the same.
                #[inline]
                pub fn is_constant(self) -> bool {
                    $tables.is_constant(self.id())
                }

                /// Whether it only names a part that no instruction can address.
                #[inline]
                pub fn is_artificial(self) -> bool {
                    $tables.is_artificial(self.id())
                }
            }

            /// [`Reg::offset`], which panics past the end of the series.
            impl ::core::ops::Add<usize> for Reg {
                type Output = Reg;

                #[inline]
                #[track_caller]
                fn add(self, offset: usize) -> Reg {
                    match isize::try_from(offset).ok().and_then(|offset| self.offset(offset)) {
                        Option::Some(reg) => reg,
                        Option::None => ::core::panic!("no register comes {offset} after {self}"),
                    }
                }
            }

            impl RegUnit {
                /// The smallest register that has it.
                #[inline]
                pub fn root(self) -> Reg {
                    Reg::from_id($tables.unit_root(self.id()))
                }

                /// What it adds to each of its pressure sets.
                #[inline]
                pub fn weight(self) -> u32 {
                    $tables.unit_weight(self.id())
                }

                /// The pressure sets that it counts in.
                #[inline]
                pub fn pressure_sets(self) -> impl ExactSizeIterator<Item = PressureSet> + Clone {
                    $tables.unit_pressure_sets(self.id()).iter().copied().map(PressureSet::from_id)
                }
            }

            impl SubRegIdx {
                /// The lanes that it covers.
                #[inline]
                pub fn lanes(self) -> LaneMask {
                    $tables.lanes(self.id())
                }

                /// The index of part `inner` of this part.
                #[inline]
                pub fn compose(self, inner: SubRegIdx) -> Option<SubRegIdx> {
                    $tables.compose(self.id(), inner.id()).map(SubRegIdx::from_id)
                }

                /// Its offset and size in bits, if it is one known range.
                #[inline]
                pub fn range(self, mode: HwMode) -> Option<(u32, u32)> {
                    $tables.sub_reg_range(self.id(), mode.id())
                }
            }

            impl RegClass {
                /// Its registers, in the default order of allocation.
                #[inline]
                pub fn members(self) -> impl DoubleEndedIterator<Item = Reg> + ExactSizeIterator + Clone {
                    $tables.members(self.id()).iter().copied().map(Reg::from_id)
                }

                /// Whether `reg` is a member.
                #[inline]
                pub fn contains(self, reg: Reg) -> bool {
                    $tables.contains(self.id(), reg.id())
                }

                /// What holds for it in every hardware mode.
                #[inline]
                pub fn desc(self) -> &'static ClassDesc {
                    $tables.class(self.id())
                }

                /// The sizes of a member and of its spill slot.
                #[inline]
                pub fn size(self, mode: HwMode) -> ClassSize {
                    $tables.class_size(self.id(), mode.id())
                }

                /// The pressure sets that a member counts in.
                #[inline]
                pub fn pressure_sets(self) -> impl ExactSizeIterator<Item = PressureSet> + Clone {
                    $tables.pressure_sets(self.id()).iter().copied().map(PressureSet::from_id)
                }

                /// Whether it is `other` or one of its sub-classes.
                #[inline]
                pub fn is_sub_class_of(self, other: RegClass) -> bool {
                    $tables.is_sub_class(self.id(), other.id())
                }

                /// Its other sub-classes, largest first.
                #[inline]
                pub fn sub_classes(self) -> impl Iterator<Item = RegClass> + Clone {
                    $tables.sub_classes(self.id()).map(RegClass::from_id)
                }

                /// Its other super-classes, largest first.
                #[inline]
                pub fn super_classes(self) -> impl Iterator<Item = RegClass> + Clone {
                    $tables.super_classes(self.id()).map(RegClass::from_id)
                }

                /// Its largest sub-class whose members all have a part at `index`.
                #[inline]
                pub fn with_sub_reg(self, index: SubRegIdx) -> Option<RegClass> {
                    $tables.sub_class_with_sub_reg(self.id(), index.id()).map(RegClass::from_id)
                }

                /// A class that holds its members' parts at `index`.
                #[inline]
                pub fn sub_reg_class(self, index: SubRegIdx) -> Option<RegClass> {
                    $tables.sub_reg_class(self.id(), index.id()).map(RegClass::from_id)
                }

                /// The register that joins the two sides of a copy, each a class and the part that is
                /// copied. `SubRegIdx::NoSubRegister` stands for a whole register.
                #[inline]
                pub fn common_class(
                    (a, a_idx): (RegClass, SubRegIdx),
                    (b, b_idx): (RegClass, SubRegIdx),
                ) -> Option<CommonClass<RegClass, SubRegIdx>> {
                    $tables.common_class(a.id(), a_idx.id(), b.id(), b_idx.id()).map(|common| CommonClass {
                        class: RegClass::from_id(common.class),
                        a_idx: SubRegIdx::from_id(common.a_idx),
                        b_idx: SubRegIdx::from_id(common.b_idx),
                    })
                }
            }

            impl PressureSet {
                /// The weight of all its units, reserved ones included.
                #[inline]
                pub fn limit(self) -> u32 {
                    $tables.pressure_limit(self.id())
                }
            }

            impl RegMask {
                /// Whether all of `reg` survives the call.
                #[inline]
                pub fn preserves(self, reg: Reg) -> bool {
                    $tables.mask_preserves(self.id(), reg.id())
                }

                /// The registers that the callee saves, in order.
                #[inline]
                pub fn callee_saved(self) -> impl DoubleEndedIterator<Item = Reg> + ExactSizeIterator + Clone {
                    $tables.callee_saved(self.id()).iter().copied().map(Reg::from_id)
                }
            }

            impl Feature {
                /// The other features that it turns on, directly or not.
                #[inline]
                pub fn implied(self) -> impl ExactSizeIterator<Item = Feature> + Clone {
                    $tables.implied_features(self.id()).iter().copied().map(Feature::from_id)
                }
            }

            impl Processor {
                /// Its features, with all that they imply.
                #[inline]
                pub fn features(self) -> impl ExactSizeIterator<Item = Feature> + Clone {
                    $tables.processor_features(self.id()).iter().copied().map(Feature::from_id)
                }
            }

            impl<'a> IntoArgument<'a, $target> for Reg {
                type Kind = kind::Register;

                #[inline]
                fn into_value(self) -> Value<'a> {
                    Value::Phys(self.id())
                }
            }

            impl<'a> IntoArgument<'a, $target> for SubRegIdx {
                type Kind = kind::SubRegIndex;

                #[inline]
                fn into_value(self) -> Value<'a> {
                    Value::SubRegIndex(self.id())
                }
            }

            impl<'a> IntoArgument<'a, $target> for RegMask {
                type Kind = kind::RegMask;

                #[inline]
                fn into_value(self) -> Value<'a> {
                    Value::RegMask(self.id())
                }
            }
        };
    };
}
