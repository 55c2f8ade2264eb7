//! Wave tables.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Constant, constants, structure, variant};
use crate::emit::data::Data;
use crate::model::rules::{Guarded, LaneSpills, WaveRole, WaveTable};
use crate::model::{OpNameId, OpcodeId};

/// A `Guarded<Array<OpcodeId>>` for each rule.
pub(super) fn exec_comparisons(
    rules: &[Guarded<Vec<(OpcodeId, OpcodeId)>>],
    data: &mut Data,
) -> Vec<Guarded<TokenStream>> {
    let arrays = rules.iter().enumerate().map(|(index, Guarded { when, rule })| {
        let pairs =
            data.array(&format!("EXEC_COMPARISONS_{index}"), rule.iter().flat_map(|&(from, to)| [from, to]));
        Guarded { when: *when, rule: quote!(rules::ExecComparisons::new(#pairs)) }
    });
    arrays.collect()
}

constants!(OpNameId => |id| id);

constants!(WaveTable => |it| {
    let role = |role: &WaveRole| {
        let positions = role.positions.iter().map(|&(operand, position)| (variant("WaveOperand", operand, &[]), position));
        (variant("WaveOp", role.name, &[]), (role.opcode, positions.collect::<Vec<_>>()))
    };
    let roles: Vec<_> = it.roles.iter().map(role).collect();
    let roles = roles.constant();
    let names = it.operand_names.iter().map(|(operand, names)| (variant("WaveOperand", operand, &[]), names.clone()));
    let names = names.collect::<Vec<_>>().constant();
    structure!(WaveTable {
        lanes: it.lanes,
        exec: it.exec,
        vcc: it.vcc,
        mask_class: it.mask_class,
        kills: it.kills,
        lanes_not_equal: it.lanes_not_equal,
        roles: quote!(rules::WaveRoles::new(#roles, #names)),
    })
});

constants!(LaneSpills => |it| structure!(LaneSpills {
    stack_id: it.stack_id,
    word: it.word,
    holders: it.holders,
    write: it.write,
    read: it.read,
    saves_holders: it.saves_holders,
}));
