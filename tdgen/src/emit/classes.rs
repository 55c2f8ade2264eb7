//! The tables of register classes.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::data::{Data, Pool, bit_row, plus_one, set_row, sparse_row};
use crate::model::{Class, ClassId, Model, SubRegId};

/// The fields of a runtime `ClassDesc`.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Desc {
    allocatable: bool,
    copy_cost: i8,
    allocation_priority: u8,
    global_priority: bool,
    lanes: u64,
    covered_by_sub_regs: bool,
    has_disjunct_sub_regs: bool,
    weight: u32,
    ts_flags: u8,
}

/// A `ClassTables`.
pub(super) fn class_tables(model: &Model, data: &mut Data) -> TokenStream {
    let classes = || model.classes.iter();
    let mut descs = Pool::new();
    let desc_of_class = data.array("CLASSES", classes().map(|class| descs.number(Desc::of(class)) as u16));
    let descs = descs.values.iter().map(Desc::to_tokens);

    let sizes = classes().map(|class| {
        let sizes = model.hw_mode_ids().map(|mode| class.size[mode]);
        sizes.map(|size| (size.reg_bits, size.spill_bits.div_ceil(8), size.spill_align_bits.div_ceil(8)))
    });
    let sizes = data.lists("CLASS_SIZES", sizes);
    let members = data.lists("MEMBERS", classes().map(|class| &class.members));
    let mut member_bytes = Vec::new();
    let member_bits = data.array("MEMBER_BITS", classes().map(|class| member_bits(class, &mut member_bytes)));
    let member_bytes = data.array("MEMBER_BYTES", member_bytes);

    let sub_classes = data.lists("SUB_CLASSES", classes().map(|class| set_row(&class.sub_classes)));
    let super_classes = classes().map(|class| bit_row(class.super_classes.iter().map(|sup| sup.index())));
    let super_classes = data.lists("SUPER_CLASSES", super_classes);
    let with_sub_reg = data.lists("WITH_SUB_REG", classes().map(|class| by_index(&class.with_sub_reg)));
    let sub_reg_class =
        data.lists("SUB_REG_CLASSES", classes().map(|class| by_index(&class.sub_reg_classes)));

    let mut sets = Pool::new();
    let super_reg_classes = classes().map(|class| {
        let rows = class.super_reg_classes.iter();
        rows.map(|(index, set)| (index.index() as u32, sets.number(set) as u32)).collect::<Vec<_>>()
    });
    let super_reg_classes = data.lists("SUPER_REG_CLASSES", super_reg_classes);
    let class_sets = data.lists("CLASS_SETS", sets.values.into_iter().map(set_row));
    let pressure_sets = data.lists("CLASS_PRESSURE_SETS", classes().map(|class| &class.pressure_sets));

    quote! {
        ClassTables {
            desc_of_class: #desc_of_class,
            descs: &[#(#descs),*],
            sizes: #sizes,
            members: #members,
            member_bits: #member_bits,
            member_bytes: #member_bytes,
            sub_classes: #sub_classes,
            super_classes: #super_classes,
            sub_class_with_sub_reg: #with_sub_reg,
            sub_reg_class: #sub_reg_class,
            super_reg_classes: #super_reg_classes,
            class_sets: #class_sets,
            pressure_sets: #pressure_sets,
        }
    }
}

/// Adds a bit for each register from the class's lowest to its highest, and returns a `MemberBits`.
fn member_bits(class: &Class, bytes: &mut Vec<u8>) -> (u32, u16, u16) {
    let first = class.member_set.minimum().unwrap_or(0);
    let len = class.member_set.maximum().map_or(0, |last| last + 1 - first);
    let start = bytes.len();
    bytes.resize(start + len.div_ceil(8), 0);
    for bit in class.members.iter().map(|reg| reg.index() - first) {
        bytes[start + bit / 8] |= 1 << (bit % 8);
    }
    (start as u32, first as u16, len as u16)
}

fn by_index(classes: &[(SubRegId, ClassId)]) -> Vec<u16> {
    sparse_row(classes.iter().map(|(index, class)| (index.index(), plus_one(Some(class.index())))))
}

impl Desc {
    fn of(class: &Class) -> Self {
        Desc {
            allocatable: class.allocatable,
            copy_cost: class.copy_cost,
            allocation_priority: class.allocation_priority,
            global_priority: class.global_priority,
            lanes: class.lanes,
            covered_by_sub_regs: class.covered_by_sub_regs,
            has_disjunct_sub_regs: class.has_disjunct_sub_regs,
            weight: class.weight,
            ts_flags: class.ts_flags,
        }
    }

    fn to_tokens(&self) -> TokenStream {
        let Desc { allocatable, global_priority, covered_by_sub_regs, has_disjunct_sub_regs, .. } = self;
        let copy_cost = Literal::i8_unsuffixed(self.copy_cost);
        let [allocation_priority, lanes, weight, ts_flags] =
            [self.allocation_priority.into(), self.lanes, self.weight.into(), self.ts_flags.into()]
                .map(Literal::u64_unsuffixed);
        quote! {
            ClassDesc {
                allocatable: #allocatable,
                copy_cost: #copy_cost,
                allocation_priority: #allocation_priority,
                global_priority: #global_priority,
                lanes: LaneMask(#lanes),
                covered_by_sub_regs: #covered_by_sub_regs,
                has_disjunct_sub_regs: #has_disjunct_sub_regs,
                weight: #weight,
                ts_flags: #ts_flags,
            }
        }
    }
}
