//! The rules that yield instructions.

use proc_macro2::TokenStream;

use super::{Constant, constants, structure, variant};
use crate::emit::data::{Data, Pool};
use crate::model::rules::{
    CopyRule, Guarded, MemoryAccess, Rewrite, RewriteKind, RewriteShape, SpillRule, Template, TemplateOperand,
};

/// The rows, which are many and so are stored as bytes, and the few shapes that they share.
pub(super) fn rewrites(rewrites: &[Guarded<Rewrite>], data: &mut Data) -> (TokenStream, Vec<RewriteShape>) {
    let mut shapes = Pool::new();
    let mut numbers = Vec::with_capacity(4 * rewrites.len());
    for Guarded { when, rule } in rewrites {
        let shape = shapes.number(rule.shape.clone());
        numbers.extend([rule.from.index() as u16, rule.to.index() as u16, when.0, shape as u16]);
    }
    (data.array("REWRITES", numbers), shapes.values)
}

constants!(Template => |it| structure!(Template { opcode: it.opcode, operands: it.operands }));
constants!(CopyRule => |it| structure!(CopyRule { to: it.to, from: it.from, code: it.code }));

constants!(SpillRule => |it| structure!(SpillRule {
    class: it.class,
    store: it.store,
    load: it.load,
    stack_id: it.stack_id,
    address_space: it.address_space,
    sets_attribute: it.sets_attribute,
}));

constants!(TemplateOperand => |operand| {
    let operand_named = |name, values: &[&dyn Constant]| variant("TemplateOperand", name, values);
    match operand {
        TemplateOperand::Given(number) => operand_named("Given", &[number]),
        TemplateOperand::Around(number, part) => operand_named("Around", &[number, part]),
        TemplateOperand::Part(number, part) => operand_named("Part", &[number, part]),
        TemplateOperand::Sum(number, added) => operand_named("Sum", &[number, added]),
        TemplateOperand::Product(number, factor) => operand_named("Product", &[number, factor]),
        TemplateOperand::Named(number, part) => operand_named("Named", &[number, part]),
        TemplateOperand::Bits(number, high, low) => operand_named("Bits", &[number, high, low]),
        TemplateOperand::Imm(value) => operand_named("Imm", &[value]),
        TemplateOperand::Reg(reg) => operand_named("Reg", &[reg]),
        TemplateOperand::NoReg => operand_named("NoReg", &[]),
        TemplateOperand::Slot => operand_named("Slot", &[]),
        TemplateOperand::Offset => operand_named("Offset", &[]),
        TemplateOperand::StackPointer => operand_named("StackPointer", &[]),
    }
});

constants!(RewriteShape => |it| structure!(RewriteShape {
    kind: it.kind, required: it.required, keeps_constants: it.keeps_constants, operands: it.operands
}));
constants!(MemoryAccess => |it| structure!(MemoryAccess { operand: it.operand, bytes: it.bytes, alignment: it.alignment }));

constants!(RewriteKind => |kind| {
    let kind_named = |name, values: &[&dyn Constant]| variant("RewriteKind", name, values);
    match kind {
        RewriteKind::Commute => kind_named("Commute", &[]),
        RewriteKind::ThreeAddress => kind_named("ThreeAddress", &[]),
        RewriteKind::Rematerialize => kind_named("Rematerialize", &[]),
        RewriteKind::FoldLoad(access) => kind_named("FoldLoad", &[access]),
        RewriteKind::FoldStore(access) => kind_named("FoldStore", &[access]),
        RewriteKind::FoldLoadAndStore(access) => kind_named("FoldLoadAndStore", &[access]),
    }
});
