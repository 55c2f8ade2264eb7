//! Operand lists: flattens complex operands, finds their classes and applies `Constraints`.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::fields::{optional, or_default, select};
use crate::Error;
use crate::model::{
    ByMode, ClassId, DeclaredOperand, InstFlags, MAX_ENTITIES, Model, OpNameId, Operand, OperandKind,
    Signature,
};
use crate::records::{Dag, Record, Value, ValueKind};

/// All that decides an instruction's explicit operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OperandDags<'a> {
    pub outs: Dag<'a>,
    pub ins: Dag<'a>,
    pub constraints: &'a str,
}

impl Model {
    /// The class, in each mode, that an operand of this type must be in: that of a `RegisterClass`, a
    /// `RegClassByHwMode` or a `RegisterOperand`, and none for any other type.
    pub fn operand_class_of(&self, ty: Record<'_>) -> Result<ByMode<Option<ClassId>>, Error> {
        let ty = register_class_like(ty)?;
        if ty.is_a("RegClassByHwMode") {
            let classes = select(self, ty)?.into_iter();
            classes.map(|class| class.map(|class| self.class_of(class)).transpose()).collect()
        } else {
            Ok(ByMode::uniform(self.ids.classes.get(&ty.record_id()).copied()))
        }
    }
}

/// Makes a signature of each entry, whose def errors point at, and collects the operand names.
pub fn derive<'a>(model: &mut Model, lists: &[(OperandDags<'a>, Record<'a>)]) -> Result<(), Error> {
    let mut reader =
        Reader { model, types: FxHashMap::default(), name_ids: FxHashMap::default(), names: Vec::new() };
    let signatures = lists.iter().map(|&(dags, def)| reader.signature(dags, def));
    let mut signatures = signatures.collect::<Result<Vec<_>, _>>()?;

    let mut sorted: Vec<(&str, usize)> = reader.names.into_iter().zip(0..).collect();
    sorted.sort_unstable();
    let mut renumbered = vec![OpNameId::new(0); sorted.len()];
    sorted.iter().enumerate().for_each(|(id, &(_, first_id))| renumbered[first_id] = OpNameId::new(id));
    for Signature { operands, declared, names, .. } in &mut signatures {
        let of_operands = operands.iter_mut().filter_map(|operand| operand.name.as_mut());
        let of_declared = declared.iter_mut().filter_map(|operand| operand.name.as_mut());
        for name in of_operands.chain(of_declared).chain(names.iter_mut().map(|(name, _)| name)) {
            *name = renumbered[name.index()];
        }
    }
    model.op_names = sorted.into_iter().map(|(name, _)| name.to_owned()).collect();
    model.signatures = signatures;
    Ok(())
}

/// The flags that an instruction has because of its operands.
pub fn implied_flags(signature: &Signature) -> InstFlags {
    let mut flags = InstFlags::empty();
    flags.set(InstFlags::VARIADIC, signature.is_variadic);
    for operand in &signature.operands {
        if operand.is_predicate {
            flags |= InstFlags::PREDICABLE;
        } else if operand.is_optional_def {
            flags |= InstFlags::OPTIONAL_DEF;
        }
    }
    flags
}

struct Reader<'m, 'a> {
    model: &'m Model,
    /// The nameless operands that each type flattens to.
    types: FxHashMap<Record<'a>, Rc<[Operand]>>,
    name_ids: FxHashMap<&'a str, OpNameId>,
    /// In the order of their first use.
    names: Vec<&'a str>,
}

impl<'a> Reader<'_, 'a> {
    fn signature(&mut self, dags: OperandDags<'a>, def: Record<'a>) -> Result<Signature, Error> {
        let mut signature = Signature::default();
        signature.declared.reserve_exact(dags.outs.args().len() + dags.ins.args().len());
        signature.operands.reserve_exact(signature.declared.capacity());
        for (dag, field, operator) in
            [(dags.outs, "OutOperandList", "outs"), (dags.ins, "InOperandList", "ins")]
        {
            signature.num_defs = signature.operands.len();
            if dag.operator().to::<Record>().is_none_or(|found| found.name() != operator) {
                return Err(
                    def.field_error(field, format!("`{dag}` should have the form `({operator} ...)`"))
                );
            }
            for (value, name) in dag.args() {
                self.declare(&mut signature, value, name, &|message| def.field_error(field, message))?;
            }
        }
        for constraint in dags.constraints.split(',').map(str::trim).filter(|text| !text.is_empty()) {
            self.constrain(&mut signature, constraint).map_err(|message| {
                def.field_error(
                    "Constraints",
                    format!("in the constraint `{constraint}` of `{def}`, {message}"),
                )
            })?;
        }
        Ok(signature)
    }

    /// Adds `Type:$name`, or `(Type $part, ...):$name`.
    fn declare(
        &mut self,
        signature: &mut Signature,
        value: Value<'a>,
        name: Option<&'a str>,
        error: &dyn Fn(String) -> Error,
    ) -> Result<(), Error> {
        let part_names = value.to::<Dag>();
        let not_a_type = || error(format!("`{value}` is not an operand type"));
        let ty: Record = part_names.map_or(value, Dag::operator).to().ok_or_else(not_a_type)?;
        if ty.name() == "variable_ops" {
            signature.is_variadic = true;
            return Ok(());
        }
        if !self.types.contains_key(&ty) {
            self.types.insert(ty, flatten(self.model, ty)?.ok_or_else(not_a_type)?.into());
        }
        let first = signature.operands.len();
        signature.operands.extend_from_slice(&self.types[&ty]);
        let operands = first..signature.operands.len();

        if name.is_none() && part_names.is_none() {
            return Err(error(format!("the operand `{value}` needs a name, as in `{value}:$name`")));
        }
        let name = name.map(|name| self.add_name(signature, name, first)).transpose().map_err(error)?;
        if let Some(parts) = part_names {
            let is_name = |(value, name): (Value, Option<&str>)| value.is_unset() && name.is_some();
            if parts.args().len() != operands.len() || !parts.args().all(is_name) {
                return Err(error(format!(
                    "`{value}` should give a `$name` to each of {} parts",
                    operands.len()
                )));
            }
            for (position, name) in operands.clone().zip(parts.args().filter_map(|(_, name)| name)) {
                self.add_name(signature, name, position).map_err(error)?;
            }
        }
        signature.declared.push(DeclaredOperand { name, ty: ty.record_id(), operands });
        Ok(())
    }

    fn add_name(
        &mut self,
        signature: &mut Signature,
        name: &'a str,
        position: usize,
    ) -> Result<OpNameId, String> {
        if self.names.len() == MAX_ENTITIES {
            return Err(format!("a target may have at most {MAX_ENTITIES} operand names"));
        }
        let id = *self.name_ids.entry(name).or_insert_with(|| {
            self.names.push(name);
            OpNameId::new(self.names.len() - 1)
        });
        if signature.position(id).is_some() {
            return Err(format!("two operands are named `${name}`"));
        }
        signature.names.push((id, position));
        signature.operands[position].name = Some(id);
        Ok(id)
    }

    /// Applies `@earlyclobber $name` or `$name = $name`.
    fn constrain(&self, signature: &mut Signature, constraint: &str) -> Result<(), String> {
        if let Some(reference) = constraint.strip_prefix("@earlyclobber") {
            let position = self.resolve(signature, reference)?;
            signature.operands[position].is_early_clobber = true;
            return Ok(());
        }
        let Some((left, right)) = constraint.split_once('=') else {
            return Err("the form is neither `$use = $def` nor `@earlyclobber $def`".to_owned());
        };
        let (left, right) = (self.resolve(signature, left)?, self.resolve(signature, right)?);
        let (def, tied) = (left.min(right), left.max(right));
        if def >= signature.num_defs || tied < signature.num_defs {
            return Err("one operand must be an output and the other an input".to_owned());
        }
        let operands = &mut signature.operands;
        if operands[tied].tied_to.is_some() || operands.iter().any(|operand| operand.tied_to == Some(def)) {
            return Err("one of the operands is tied already".to_owned());
        }
        operands[tied].tied_to = Some(def);
        Ok(())
    }

    /// The position of `$name` or `$name.part`.
    fn resolve(&self, signature: &Signature, reference: &str) -> Result<usize, String> {
        let reference = reference.trim();
        let missing = || format!("there is no operand `{reference}`");
        let path = reference.strip_prefix('$').ok_or_else(missing)?;
        let (name, part) = path.split_once('.').map_or((path, None), |(name, part)| (name, Some(part)));
        let id = self.name_ids.get(name).copied().ok_or_else(missing)?;
        let whole = signature.declared.iter().find(|declared| declared.name == Some(id));
        match (whole.map(|whole| whole.operands.clone()), part) {
            (Some(mut parts), Some(_)) => {
                parts.find(|&at| signature.operands[at].part_name.as_deref() == part).ok_or_else(missing)
            }
            (Some(parts), None) if parts.len() > 1 => {
                Err(format!("`{reference}` has several parts; name one"))
            }
            (_, None) => signature.position(id).ok_or_else(missing),
            (None, Some(_)) => Err(missing()),
        }
    }
}

/// The machine operands of a type, or nothing if it is not an operand type.
fn flatten(model: &Model, ty: Record<'_>) -> Result<Option<Vec<Operand>>, Error> {
    let kind = if ty.is_a("Operand") || ty.is_a("RegisterOperand") {
        kind_of(ty)?
    } else if ty.is_a("RegisterClass") || ty.is_a("RegClassByHwMode") {
        OperandKind::Register
    } else if ty.is_a("PointerLikeRegClass") || ty.is_a("unknown_class") || ty.name() == "unknown" {
        OperandKind::Unknown
    } else {
        return Ok(None);
    };
    let operand = |part: Record<'_>, part_name: Option<&str>| {
        Ok(Operand {
            name: None,
            part_name: part_name.map(str::to_owned),
            ty: part.record_id(),
            kind,
            class: model.operand_class_of(part)?,
            pointer_kind: optional(register_class_like(part)?, "RegClassKind")?,
            tied_to: None,
            is_early_clobber: false,
            is_predicate: ty.is_a("PredicateOp"),
            is_optional_def: ty.is_a("OptionalDefOperand"),
            is_branch_target: ty.is_a("BranchTargetOperand"),
        })
    };
    let Some(parts) = optional::<Dag>(ty, "MIOperandInfo")?.filter(|parts| parts.args().len() > 0) else {
        return Ok(Some(vec![operand(ty, None)?]));
    };
    let part = |(value, name): (Value<'_>, _)| match value.kind() {
        ValueKind::Record(part) => operand(part, name),
        _ => Err(ty.field_error("MIOperandInfo", format!("`{value}` is not an operand type"))),
    };
    parts.args().map(part).collect::<Result<_, _>>().map(Some)
}

/// Looks through a `RegisterOperand`.
fn register_class_like(ty: Record<'_>) -> Result<Record<'_>, Error> {
    if ty.is_a("RegisterOperand") { ty.get("RegClass") } else { Ok(ty) }
}

fn kind_of(ty: Record<'_>) -> Result<OperandKind, Error> {
    if optional::<&str>(ty, "OperandNamespace")?.is_some_and(|namespace| namespace != "MCOI") {
        return Ok(OperandKind::Target);
    }
    let name: &str = or_default(ty, "OperandType")?;
    let numbered = |prefix| name.strip_prefix(prefix)?.parse().ok();
    Ok(match name {
        "OPERAND_UNKNOWN" | "" => OperandKind::Unknown,
        "OPERAND_IMMEDIATE" => OperandKind::Immediate,
        "OPERAND_REGISTER" => OperandKind::Register,
        "OPERAND_MEMORY" => OperandKind::Memory,
        "OPERAND_PCREL" => OperandKind::PcRel,
        _ => numbered("OPERAND_GENERIC_")
            .map(OperandKind::Generic)
            .or_else(|| numbered("OPERAND_GENERIC_IMM_").map(OperandKind::GenericImm))
            .unwrap_or(OperandKind::Target),
    })
}
