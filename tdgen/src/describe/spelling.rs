//! What the formats share: how they spell flags, operands, lanes and the class hierarchy.

use super::Description;
use crate::model::{ClassId, FixedBitSet, InstFlags, LaneMask, Model, OperandKind, RegId, Signature};

/// The lower-case names of flags.
pub fn flag_names(flags: InstFlags) -> Vec<String> {
    let mut names: Vec<_> = flags.iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect();
    names.sort();
    names
}

pub fn kind_name(kind: OperandKind) -> String {
    match kind {
        OperandKind::Unknown => "unknown".into(),
        OperandKind::Immediate => "immediate".into(),
        OperandKind::Register => "register".into(),
        OperandKind::Memory => "memory".into(),
        OperandKind::PcRel => "pcrel".into(),
        OperandKind::Generic(number) => format!("generic_{number}"),
        OperandKind::GenericImm(number) => format!("generic_imm_{number}"),
        OperandKind::Target => "target".into(),
    }
}

pub fn reg_names<'a>(model: &'a Model, regs: &[RegId]) -> Vec<&'a str> {
    regs.iter().map(|&reg| model[reg].name.as_str()).collect()
}

/// Names each lane after the index that it was made for.
pub struct LaneNames<'a>(Vec<&'a str>);

impl<'a> LaneNames<'a> {
    pub fn new(model: &'a Model) -> Self {
        let leaves = model.sub_reg_ids().filter(|&index| model[index].compositions.is_empty());
        Self(leaves.map(|index| model[index].name.as_str()).collect())
    }

    pub fn of(&self, mut lanes: LaneMask) -> Vec<&'a str> {
        let mut names = Vec::new();
        while let Some(&name) = self.0.get(lanes.trailing_zeros() as usize) {
            names.push(name);
            lanes &= lanes - 1;
        }
        names
    }
}

impl Description<'_> {
    /// The registers that the rules reserve.
    pub(super) fn reserved(&self) -> FixedBitSet {
        self.subtarget.reserved().into_iter().flatten().map(RegId::index).collect()
    }

    /// The super-classes with no other in between, smallest first. Of equal classes, only the later
    /// counts as within the earlier, so that these links form no cycle.
    pub(super) fn nearest_super_classes(&self, class: ClassId) -> Vec<ClassId> {
        let mut nearest = Vec::new();
        for &candidate in self.model[class].super_classes.iter().rev().filter(|&&other| other < class) {
            if !nearest.iter().any(|&closer| self.model.is_sub_class(closer, candidate)) {
                nearest.push(candidate);
            }
        }
        nearest
    }

    /// The outputs and the inputs as a `.td` file lists them, with classes resolved for the mode and
    /// with constraints: `GR32:$src1 (tied to $dst), i32mem:$src2`.
    pub(super) fn operand_lists(&self, signature: &Signature) -> [String; 2] {
        let model = self.model;
        let name_at = |position: usize| match signature.operands[position].name {
            Some(name) => format!("${}", model[name]),
            None => format!("operand {position}"),
        };
        let mut lists = [Vec::new(), Vec::new()];
        for declared in &signature.declared {
            let parts = &signature.operands[declared.operands.clone()];
            let class = if let [only] = parts { only.class[self.mode] } else { None };
            let ty =
                class.map_or_else(|| self.records.record(declared.ty).name(), |class| &model[class].name);
            let name = declared
                .name
                .map_or_else(|| name_at(declared.operands.start), |name| format!("${}", model[name]));
            let mut text = format!("{ty}:{name}");
            for part in parts {
                if let Some(def) = part.tied_to {
                    text += &format!(" (tied to {})", name_at(def));
                }
                if part.is_early_clobber {
                    text += " (early clobber)";
                }
            }
            lists[usize::from(declared.operands.start >= signature.num_defs)].push(text);
        }
        if signature.is_variadic {
            lists[1].push("...".into());
        }
        lists.map(|list| list.join(", "))
    }
}
