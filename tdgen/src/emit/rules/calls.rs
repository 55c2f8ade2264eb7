//! Calling conventions.

use proc_macro2::TokenStream;

use super::{Constant, constants, structure, variant};
use crate::model::RegMaskId;
use crate::model::rules::{Action, CallRule, CallRules, Extends, Test, ValueClass, ValueType};

constants!(RegMaskId => |id| id);

constants!(CallRules => |it| structure!(CallRules {
    conventions: it.conventions,
    classes: it.classes,
    extensions: it.extensions,
}));

constants!(ValueType => |it| structure!(ValueType {
    kind: variant("ValueKind", &format!("{:?}", it.kind), &[]),
    bytes: it.bytes,
}));

constants!(ValueClass => |it| structure!(ValueClass {
    ty: it.ty,
    class: it.class,
    store: it.store,
    load: it.load,
    alignment: it.alignment,
}));

constants!(Extends => |it| structure!(Extends { from: it.from, to: it.to, signed: it.signed, unsigned: it.unsigned }));

constants!(CallRule => |it| structure!(CallRule {
    name: it.name,
    pointer: it.pointer,
    arguments: it.arguments,
    results: it.results,
    preserved: it.preserved,
    call: it.call,
    call_indirect: it.call_indirect,
    ret: it.ret,
    address_of: it.address_of,
    before_variadic_call: it.before_variadic_call,
    returns_address: it.returns_address,
    reserved_bytes: it.reserved_bytes,
}));

constants!(Action => |action| {
    let action_named = |name, values: &[&dyn Constant]| variant("Action", name, values);
    match action {
        Action::If(test, actions) => action_named("If", &[test, actions]),
        Action::ToReg(regs, shadows) => action_named("ToReg", &[regs, shadows]),
        Action::ToStack(size, alignment) => action_named("ToStack", &[size, alignment]),
        Action::ByValue(size, alignment) => action_named("ByValue", &[size, alignment]),
        Action::Indirect(ty) => action_named("Indirect", &[ty]),
        Action::Promote(ty) => action_named("Promote", &[ty]),
        Action::Convert(ty) => action_named("Convert", &[ty]),
        Action::Words(word, float, each) => action_named("Words", &[word, float, each]),
        Action::Fields(count, each) => action_named("Fields", &[count, each]),
        Action::AlignRegs(regs, count) => action_named("AlignRegs", &[regs, count]),
    }
});

constants!(Test => |test| {
    let test_named = |name, values: &[&dyn Constant]| variant("Test", name, values);
    match test {
        Test::Always => test_named("Always", &[]),
        Test::Type(types) => test_named("Type", &[types]),
        Test::FirstPart => test_named("FirstPart", &[]),
        Test::ResultAddress => test_named("ResultAddress", &[]),
        Test::VariadicFunction(is) => test_named("VariadicFunction", &[is]),
        Test::VariadicArgument => test_named("VariadicArgument", &[]),
        Test::Aggregate => test_named("Aggregate", &[]),
        Test::LargerThan(bytes) => test_named("LargerThan", &[bytes]),
        Test::AlignedTo(bytes) => test_named("AlignedTo", &[bytes]),
    }
});
