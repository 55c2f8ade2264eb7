//! Calling conventions, and the rules for the values that they pass.

use super::templates::{Given, Scope};
use super::{Guarded, Reader, Template, TemplateOperand};
use crate::Error;
use crate::model::{ClassId, Model, RegId, RegMaskId};
use crate::records::{Dag, Record};

/// Stops a convention that delegates to itself, or to the same ones over and over.
const MAX_ACTIONS: usize = 10_000;
const MAX_NESTING: usize = 100;

/// The records of `rules/Calls.td`.
#[derive(Clone, Debug, Default)]
pub struct CallRules {
    /// `CallRule`.
    pub conventions: Vec<Guarded<CallRule>>,
    /// `ValueClass`.
    pub classes: Vec<Guarded<ValueClass>>,
    /// `Extends`.
    pub extensions: Vec<Guarded<Extends>>,
}

/// What conventions tell apart in a `ValueType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueType {
    /// The kind.
    pub kind: ValueKind,
    /// The size.
    pub bytes: u32,
}

/// The kind of a [`ValueType`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// An integer or a pointer.
    Integer,
    /// A floating-point number.
    Float,
    /// A vector of anything.
    Vector,
}

/// A `ValueClass`.
#[derive(Clone, Debug)]
pub struct ValueClass {
    /// The type.
    pub ty: ValueType,
    /// The class.
    pub class: ClassId,
    /// The store, unless it is the spill rule's.
    pub store: Option<Template>,
    /// The load, likewise.
    pub load: Option<Template>,
    /// The alignment in a struct.
    pub alignment: u32,
}

/// An `Extends`.
#[derive(Clone, Debug)]
pub struct Extends {
    /// The narrow type.
    pub from: ValueType,
    /// The wide type.
    pub to: ValueType,
    /// Extends the sign.
    pub signed: Template,
    /// Extends with zeros.
    pub unsigned: Template,
}

/// A `CallRule`.
#[derive(Clone, Debug)]
pub struct CallRule {
    /// The convention's name.
    pub name: String,
    /// The type of an address.
    pub pointer: ValueType,
    /// Places arguments.
    pub arguments: Vec<Action>,
    /// Places results.
    pub results: Vec<Action>,
    /// What a call preserves.
    pub preserved: RegMaskId,
    /// Calls a symbol.
    pub call: Template,
    /// Calls an address.
    pub call_indirect: Option<Template>,
    /// Returns.
    pub ret: Template,
    /// Takes the address of a slot.
    pub address_of: Option<Template>,
    /// Runs before a variadic call.
    pub before_variadic_call: Vec<Template>,
    /// Whether the address for the result is also returned.
    pub returns_address: bool,
    /// The bytes before the first stack argument.
    pub reserved_bytes: u32,
}

/// A `CCAction`.
#[derive(Clone, Debug)]
pub enum Action {
    /// A `CCPredicateAction`, or a `CCDelegateTo` with [`Test::Always`].
    If(Test, Vec<Action>),
    /// `CCAssignToReg`: the registers, and their shadows if they have any.
    ToReg(Vec<RegId>, Vec<RegId>),
    /// `CCAssignToStack`: the size and the alignment.
    ToStack(u32, u32),
    /// `CCPassByVal`: the size and the alignment.
    ByValue(u32, u32),
    /// `CCPassIndirect`.
    Indirect(ValueType),
    /// `CCPromoteToType`.
    Promote(ValueType),
    /// `CCBitConvertToType`.
    Convert(ValueType),
    /// `CCSplitIntoWords`: the types with and without integers, and the actions for each piece.
    Words(ValueType, ValueType, Vec<Action>),
    /// `CCSplitIntoFields`.
    Fields(u32, Vec<Action>),
    /// `CCAlignRegs`.
    AlignRegs(Vec<RegId>, u32),
}

/// What a `CCPredicateAction` asks.
#[derive(Clone, Debug)]
pub enum Test {
    /// Nothing.
    Always,
    /// `CCIfType`.
    Type(Vec<ValueType>),
    /// `CCIfSplit`.
    FirstPart,
    /// `CCIfSRet`.
    ResultAddress,
    /// `CCIfVarArg`, or `CCIfNotVarArg`.
    VariadicFunction(bool),
    /// `CCIfArgVarArg`.
    VariadicArgument,
    /// `CCIfAggregate`.
    Aggregate,
    /// `CCIfLargerThan`.
    LargerThan(u32),
    /// `CCIfAlignedTo`.
    AlignedTo(u32),
}

impl CallRules {
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        Ok(Self {
            conventions: reader.guarded("CallRule", call_rule)?,
            classes: reader.guarded("ValueClass", value_class)?,
            extensions: reader.guarded("Extends", extends)?,
        })
    }
}

fn value_type(rule: Record<'_>, field: &str) -> Result<ValueType, Error> {
    type_of(rule, field, rule.get(field)?)
}

fn type_of(rule: Record<'_>, field: &str, def: Record<'_>) -> Result<ValueType, Error> {
    let kind = match (def.get("isVector")?, def.get("isFP")?, def.get("isInteger")?) {
        (true, ..) => ValueKind::Vector,
        (_, true, _) => ValueKind::Float,
        (.., true) => ValueKind::Integer,
        _ => return Err(rule.field_error(field, format!("`{def}` is not an integer, a float or a vector"))),
    };
    Ok(ValueType { kind, bytes: def.get::<u32>("Size")?.div_ceil(8).max(1) })
}

/// The template in a field, if it is set. `$slot` has to be used wherever it may be.
fn template<'a>(
    model: &'a Model,
    rule: Record<'a>,
    field: &str,
    names: &[&'a str],
) -> Result<Option<Template>, Error> {
    let Some(dag) = rule.get::<Option<Dag>>(field)? else { return Ok(None) };
    let has_slot = names.contains(&"slot");
    let names = names.iter().filter(|&&name| name != "slot");
    let given: Vec<_> = names.map(|&name| Given { name: Some(name), class: None }).collect();
    let scope = Scope { model, rule, field, given: &given, has_slot };
    let template = scope.template(dag)?;
    let unused = given.iter().zip(0..).find(|&(_, number)| !template.mentions(number));
    let lacks_slot = has_slot && !template.operands.contains(&TemplateOperand::Slot);
    match unused.and_then(|(given, _)| given.name).or(lacks_slot.then_some("slot")) {
        Some(name) => Err(scope.error(format!("this instruction does not mention `${name}`"))),
        None => Ok(Some(template)),
    }
}

fn required<'a>(
    model: &'a Model,
    rule: Record<'a>,
    field: &str,
    names: &[&'a str],
) -> Result<Template, Error> {
    template(model, rule, field, names)?
        .ok_or_else(|| rule.field_error(field, "this has to be an instruction"))
}

/// A power of two, or 0.
fn alignment(rule: Record<'_>, field: &str) -> Result<u32, Error> {
    let alignment: u32 = rule.get(field)?;
    if alignment.count_ones() > 1 {
        return Err(rule.field_error(field, "an alignment has to be a power of two"));
    }
    Ok(alignment)
}

fn value_class<'a>(reader: &mut Reader<'a>, rule: Record<'a>) -> Result<ValueClass, Error> {
    let ty = value_type(rule, "Type")?;
    Ok(ValueClass {
        ty,
        class: reader.class(rule, "Class")?,
        store: template(reader.model, rule, "Store", &["src", "slot"])?,
        load: template(reader.model, rule, "Load", &["dst", "slot"])?,
        alignment: match alignment(rule, "Alignment")? {
            0 => ty.bytes.next_power_of_two(),
            given => given,
        },
    })
}

fn extends<'a>(reader: &mut Reader<'a>, rule: Record<'a>) -> Result<Extends, Error> {
    Ok(Extends {
        from: value_type(rule, "From")?,
        to: value_type(rule, "To")?,
        signed: required(reader.model, rule, "Signed", &["dst", "src"])?,
        unsigned: required(reader.model, rule, "Unsigned", &["dst", "src"])?,
    })
}

fn call_rule<'a>(reader: &mut Reader<'a>, rule: Record<'a>) -> Result<CallRule, Error> {
    let model = reader.model;
    let mut actions = Actions { model, count: 0 };
    let variadic = Scope { model, rule, field: "BeforeVariadicCall", given: &[], has_slot: false };
    Ok(CallRule {
        name: rule.get("Name")?,
        pointer: value_type(rule, "Pointer")?,
        arguments: actions.of_convention(rule.get("Arguments")?, 0)?,
        results: actions.of_convention(rule.get("Results")?, 0)?,
        preserved: model.reg_mask_of(rule.get("Preserved")?)?,
        call: required(model, rule, "Call", &["callee"])?,
        call_indirect: template(model, rule, "CallIndirect", &["callee"])?,
        ret: required(model, rule, "Return", &[])?,
        address_of: template(model, rule, "AddressOf", &["dst", "slot"])?,
        before_variadic_call: variadic.code()?,
        returns_address: rule.get("ReturnsAddress")?,
        reserved_bytes: rule.get("ReservedBytes")?,
    })
}

struct Actions<'a> {
    model: &'a Model,
    count: usize,
}

impl Actions<'_> {
    fn of_convention(&mut self, convention: Record<'_>, depth: usize) -> Result<Vec<Action>, Error> {
        convention.get::<Vec<Record>>("Actions")?.into_iter().map(|def| self.action(def, depth + 1)).collect()
    }

    fn action(&mut self, def: Record<'_>, depth: usize) -> Result<Action, Error> {
        self.count += 1;
        if depth > MAX_NESTING || self.count > MAX_ACTIONS {
            return Err(def.error(format!(
                "this convention contains itself, nests over {MAX_NESTING} deep or has over {MAX_ACTIONS} actions"
            )));
        }
        let model = self.model;
        let regs = |field| -> Result<Vec<_>, _> {
            def.get::<Vec<Record>>(field)?.into_iter().map(|reg| model.reg_of(reg)).collect()
        };
        let mut inner = || self.of_convention(def.get("CC")?, depth);
        Ok(match () {
            () if def.is_a("CCPredicateAction") => {
                Action::If(test(def)?, vec![self.action(def.get("SubAction")?, depth + 1)?])
            }
            () if def.is_a("CCDelegateTo") => Action::If(Test::Always, inner()?),
            () if def.is_a("CCAssignToRegWithShadow") => {
                let (registers, shadows) = (regs("RegList")?, regs("ShadowRegList")?);
                if registers.len() != shadows.len() {
                    return Err(def.field_error("ShadowRegList", "each register needs one shadow"));
                }
                Action::ToReg(registers, shadows)
            }
            () if def.is_a("CCAssignToReg") => Action::ToReg(regs("RegList")?, Vec::new()),
            () if def.is_a("CCAssignToStack") => Action::ToStack(def.get("Size")?, alignment(def, "Align")?),
            () if def.is_a("CCPassByVal") => Action::ByValue(def.get("Size")?, alignment(def, "Align")?),
            () if def.is_a("CCPassIndirect") => Action::Indirect(value_type(def, "DestTy")?),
            () if def.is_a("CCPromoteToType") => Action::Promote(value_type(def, "DestTy")?),
            () if def.is_a("CCBitConvertToType") => Action::Convert(value_type(def, "DestTy")?),
            () if def.is_a("CCSplitIntoWords") => {
                let (word, float) = (value_type(def, "Word")?, value_type(def, "FloatWord")?);
                if word.bytes != float.bytes {
                    return Err(def.field_error("FloatWord", "the two kinds of word differ in size"));
                }
                Action::Words(word, float, inner()?)
            }
            () if def.is_a("CCSplitIntoFields") => Action::Fields(def.get("Count")?, inner()?),
            () if def.is_a("CCAlignRegs") => {
                Action::AlignRegs(regs("RegList")?, def.get::<u32>("Count")?.max(1))
            }
            () => return Err(unknown(def)),
        })
    }
}

fn test(def: Record<'_>) -> Result<Test, Error> {
    Ok(match () {
        () if def.is_a("CCIfType") => {
            let types = def.get::<Vec<Record>>("VTs")?.into_iter().map(|ty| type_of(def, "VTs", ty));
            Test::Type(types.collect::<Result<_, _>>()?)
        }
        () if def.is_a("CCIfSplit") => Test::FirstPart,
        () if def.is_a("CCIfSRet") => Test::ResultAddress,
        () if def.is_a("CCIfVarArg") => Test::VariadicFunction(true),
        () if def.is_a("CCIfNotVarArg") => Test::VariadicFunction(false),
        () if def.is_a("CCIfArgVarArg") => Test::VariadicArgument,
        () if def.is_a("CCIfAggregate") => Test::Aggregate,
        () if def.is_a("CCIfLargerThan") => Test::LargerThan(def.get("Bytes")?),
        () if def.is_a("CCIfAlignedTo") => Test::AlignedTo(def.get("Bytes")?),
        () => return Err(unknown(def)),
    })
}

fn unknown(def: Record<'_>) -> Error {
    def.error("tdgen cannot carry out this action")
        .with_help("the actions are in tdgen/target/CallingConv.td and tdgen/rules/Calls.td")
}
