//! The tables of a description's rules. Each rule of the model is written as its twin in the runtime.

mod assembly;
mod calls;
mod code;
mod frames;
mod wave;

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::data::{Data, set_row};
use crate::model::rules::{
    Architecture, Budget, Condition, ConditionId, ExecutionMask, Filter, Guarded, Reserved,
};
use crate::model::{
    ClassId, FeatureId, FixedBitSet, HwModeId, Model, OpcodeId, ProcessorId, RegId, SubRegId,
};

/// A `Rules`.
pub(super) fn emit(model: &Model, data: &mut Data) -> TokenStream {
    let rules = &model.rules;
    let (subtargets, allocation, moves) = (&rules.subtargets, &rules.allocation, &rules.moves);
    let (rewrite_rows, rewrite_shapes) = code::rewrites(&rules.rewrites, data);
    let unspillable: Vec<_> = moves.unspillable.iter().map(|unspillable| unspillable.0).collect();
    structure!(Rules {
        conditions: rules.conditions,
        architectures: subtargets.architectures,
        hw_modes: subtargets.hw_modes,
        dwarf_columns: subtargets.dwarf_columns,
        stack_shapes: subtargets.stack_shapes,
        narrowed_implicit_regs: subtargets.narrowed_implicit_regs,
        execution_masks: subtargets.execution_masks,
        reserved: allocation.reserved,
        budgets: allocation.budgets,
        callee_saved: allocation.callee_saved,
        allocation_orders: allocation.orders,
        cost_columns: allocation.cost_columns,
        filters: allocation.filters,
        spill_weight_scales: allocation.spill_weight_scales,
        copies: moves.copies,
        spills: moves.spills,
        unspillable: unspillable,
        rematerializes_across: rules.rematerializes_across,
        wave_tables: rules.waves.tables,
        lane_spills: rules.waves.lane_spills,
        exec_comparisons: wave::exec_comparisons(&rules.waves.exec_comparisons, data),
        rewrite_rows: rewrite_rows,
        rewrite_shapes: rewrite_shapes,
        expansions: rules.expansions,
        frames: frames::emit(&rules.frames, data),
        calls: rules.calls,
        assembly: assembly::emit(&rules.assembly, data),
    })
}

/// A value that can be written as a constant expression.
trait Constant {
    fn constant(&self) -> TokenStream;
}

/// A literal of a struct in the runtime's `rules` module, from [`Constant`] fields.
macro_rules! structure {
    ($name:ident { $($field:ident: $value:expr),* $(,)? }) => {{
        let fields = [$({
            let value = $value.constant();
            quote::quote!($field: #value)
        }),*];
        quote::quote!(rules::$name { #(#fields),* })
    }};
}
use structure;

macro_rules! constants {
    ($($ty:ty),* => |$value:ident| $tokens:expr) => {$(
        impl Constant for $ty {
            fn constant(&self) -> TokenStream {
                let $value = self;
                let tokens = $tokens;
                quote::quote!(#tokens)
            }
        }
    )*};
}
use constants;

constants!(bool, String, TokenStream => |value| value);
constants!(ClassId, FeatureId, HwModeId, OpcodeId, ProcessorId, RegId, SubRegId => |id| id);
constants!(u8, u16, u32, u64, i64 => |number| Literal::i128_unsuffixed((*number).into()));
constants!(FixedBitSet => |set| set_row(set).constant());

impl<T: Constant> Constant for Vec<T> {
    fn constant(&self) -> TokenStream {
        let items = self.iter().map(T::constant);
        quote!(&[#(#items),*])
    }
}

impl<T: Constant> Constant for Option<T> {
    fn constant(&self) -> TokenStream {
        self.as_ref().map(T::constant).map_or_else(|| quote!(None), |value| quote!(Some(#value)))
    }
}

impl<A: Constant, B: Constant> Constant for (A, B) {
    fn constant(&self) -> TokenStream {
        let (first, second) = (self.0.constant(), self.1.constant());
        quote!((#first, #second))
    }
}

impl<T: Constant> Constant for Guarded<T> {
    fn constant(&self) -> TokenStream {
        structure!(Guarded { when: self.when, rule: self.rule })
    }
}

/// `rules::Kind::Variant(values)`.
fn variant(kind: &str, name: &str, values: &[&dyn Constant]) -> TokenStream {
    let (kind, name) = (format_ident!("{kind}"), format_ident!("{name}"));
    let values: Vec<_> = values.iter().map(|value| value.constant()).collect();
    if values.is_empty() { quote!(rules::#kind::#name) } else { quote!(rules::#kind::#name(#(#values),*)) }
}

constants!(ConditionId => |id| {
    let number = id.0.constant();
    quote!(rules::ConditionId(#number))
});

constants!(Condition => |condition| {
    let condition_named = |name, values: &[&dyn Constant]| variant("Condition", name, values);
    match condition {
        Condition::All(parts) => condition_named("All", &[parts]),
        Condition::Any(parts) => condition_named("Any", &[parts]),
        Condition::Not(negated) => condition_named("Not", &[negated]),
        Condition::Feature(feature) => condition_named("Feature", &[feature]),
        Condition::HwMode(mode) => condition_named("HwMode", &[mode]),
        Condition::Attribute(key, values) => condition_named("Attribute", &[key, values]),
        Condition::Frame(shape) => condition_named("Frame", &[&variant("FrameCondition", &format!("{shape:?}"), &[])]),
    }
});

constants!(Architecture => |it| structure!(Architecture {
    name: it.name,
    default_processor: it.default_processor,
    features: it.features,
    foreign_systems: it.foreign_systems,
}));

constants!(ExecutionMask => |it| structure!(ExecutionMask {
    exec: it.exec,
    per_lane_units: it.per_lane_units,
    mov_term: it.mov_term,
    ignore_exec: it.ignore_exec,
}));

constants!(Reserved => |it| structure!(Reserved { regs: it.regs, with_overlaps: it.with_overlaps }));
constants!(Budget => |it| structure!(Budget { name: it.name, regs: it.regs, count: it.count }));
constants!(Filter => |it| structure!(Filter { name: it.name, classes: it.classes, stage: it.stage }));
