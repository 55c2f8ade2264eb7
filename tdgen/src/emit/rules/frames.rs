//! The rules for what follows allocation: frames, pseudo-instructions and branches.

use proc_macro2::TokenStream;

use super::{Constant, constants, structure};
use crate::emit::data::{Data, bit_row};
use crate::model::rules::{
    AddsConstant, BranchReach, Expansion, ExpansionRules, FrameRule, FrameRules, PushRule, SlotOffset,
};

/// A `FrameRules`.
pub(super) fn emit(rules: &FrameRules, data: &mut Data) -> TokenStream {
    let rows = rules.offsets_of_opcode.iter().map(|row| row.iter().flat_map(|&(slot, rule)| [slot, rule]));
    structure!(FrameRules {
        shapes: rules.shapes,
        additions: rules.additions,
        pushes: rules.pushes,
        offsets: rules.offsets,
        offsets_of_opcode: data.lists("SLOT_OFFSETS", rows),
    })
}

constants!(FrameRule => |it| structure!(FrameRule {
    pointers: it.pointers,
    return_address: it.return_address,
    return_address_bytes: it.return_address_bytes,
    frame_pointer: it.frame_pointer,
    frame_pointer_offset: it.frame_pointer_offset,
    frame_pointer_copy: it.frame_pointer_copy,
    starts_aligned: it.starts_aligned,
    base_pointer: it.base_pointer,
    realign: it.realign,
    entry: it.entry,
    call_start: it.call_start,
    call_end: it.call_end,
    grows_up: it.grows_up,
    red_zone: it.red_zone,
    max_bytes: it.max_bytes,
}));

constants!(AddsConstant => |it| structure!(AddsConstant {
    range: it.range,
    is_in_place: it.is_in_place,
    needs_scratch: it.needs_scratch,
    gives_address: it.gives_address,
    keeps: it.keeps,
    code: it.code,
}));

constants!(PushRule => |it| structure!(PushRule { class: it.class, push: it.push, pop: it.pop }));
constants!(SlotOffset => |it| structure!(SlotOffset { range: it.range, step: it.step, distance: it.distance }));

constants!(ExpansionRules => |it| structure!(ExpansionRules {
    expanded: bit_row(it.pseudos.iter().map(|pseudo| pseudo.rule.from.index())),
    pseudos: it.pseudos,
    branches: it.branches,
    template_registers: it.template_registers,
    largest_size: it.largest_size,
}));

constants!(Expansion => |it| structure!(Expansion { from: it.from, required: it.required, slot: it.slot, code: it.code }));
constants!(BranchReach => |it| structure!(BranchReach { range: it.range, far: it.far }));
