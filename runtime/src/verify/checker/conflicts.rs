//! Choices of registers that are wrong although every value arrives: overlapping results, an early
//! clobber over a source, and a register outside the class that the operand had.

use rustc_hash::FxHashMap;

use super::forms::{Link, Pair};
use crate::ir::{AnyReg, Operand, OperandFlags};
use crate::tables::{OpcodeId, UnitId};
use crate::verify::shapes::Checked;
use crate::verify::spell;

#[derive(Default)]
pub(super) struct Conflicts {
    /// By unit, the last turn in which a result had it, and that result.
    results: Vec<(u64, Option<Link>)>,
    turn: u64,
}

impl Conflicts {
    pub fn check(&mut self, pair: &Pair<'_>, links: &[Link]) -> Checked {
        let (before, after) = (pair.setting.before, pair.setting.after);
        let (tables, old, new) = (after.tables(), before.operands(pair.old), after.operands(pair.new));
        self.turn += 1;
        self.results.resize(self.results.len().max(tables.unit_count()), (0, None));
        let units =
            |link: &Link| new[link.new].phys().map_or(&[][..], |reg| tables.units(reg)).iter().copied();
        let is_chosen = |a: &Link, b: &Link| {
            old[a.old].reg() != old[b.old].reg()
                && (old[a.old].virt().is_some() || old[b.old].virt().is_some())
        };
        let both =
            |a: &Link, b: &Link| format!("{} and {}", spell(after, new[a.new]), spell(after, new[b.new]));

        let (mut early_virt_regs, mut has_early) = (FxHashMap::default(), false);
        for link in links.iter().filter(|link| new[link.new].is_def()) {
            let is_early = new[link.new].is_early_clobber();
            has_early |= is_early;
            if old[link.old].is_early_clobber()
                && !is_early
                && before.opcode(pair.old) == after.opcode(pair.new)
            {
                return Err(format!("{} is no longer an early clobber", spell(after, new[link.new])));
            }
            early_virt_regs.extend(new[link.new].virt().filter(|_| is_early).map(|reg| (reg, *link)));
            for unit in units(link) {
                match self.result(unit) {
                    Some(other) if is_chosen(link, &other) => {
                        return Err(format!("the results {} overlap", both(&other, link)));
                    }
                    Some(_) if !is_early => {}
                    _ => self.results[unit.index()] = (self.turn, Some(*link)),
                }
            }
        }
        let endangered = if has_early { links } else { &[] };
        for link in
            endangered.iter().filter(|it| new[it.new].is_use() && !new[it.new].has(OperandFlags::INTERNAL))
        {
            let source = new[link.new];
            let in_same_virt_reg = source.virt().filter(|_| source.reads()).and_then(|reg| {
                let lanes = |operand: Operand| after.lanes(reg, operand.sub_reg());
                early_virt_regs.get(&reg).copied().filter(|def| lanes(new[def.new]).overlaps(lanes(source)))
            });
            let mut results = units(link).filter_map(|unit| self.result(unit)).chain(in_same_virt_reg);
            let is_hit = |def: &Link| {
                new[def.new].is_early_clobber()
                    && source.tied_to(link.new) != Some(def.new)
                    && is_chosen(def, link)
            };
            if let Some(def) = results.find(is_hit) {
                return Err(format!(
                    "{} overlap, but the first is written before the second is read",
                    both(&def, link)
                ));
            }
        }
        links.iter().try_for_each(|link| check_class(pair, link))
    }

    fn result(&self, unit: UnitId) -> Option<Link> {
        let (turn, link) = self.results[unit.index()];
        link.filter(|_| turn == self.turn)
    }
}

/// Where the opcode asks for no class, as in inline assembly, the virtual register's own is the constraint.
fn check_class(pair: &Pair<'_>, link: &Link) -> Checked {
    let (before, after) = (pair.setting.before, pair.setting.after);
    let (tables, opcode) = (after.tables(), after.opcode(pair.new));
    let (old, new) = (before.operands(pair.old)[link.old], after.operands(pair.new)[link.new]);
    let (Some(AnyReg::Virt(virt)), Some(AnyReg::Phys(reg))) = (old.reg(), new.reg()) else { return Ok(()) };
    let is_described = tables.operand_class(opcode, link.new, pair.setting.machine.hw_mode()).is_some();
    let class = before.class(virt);
    if is_described
        || new.is_use() && new.is_tied()
        || matches!(opcode, OpcodeId::BUNDLE | OpcodeId::FAKE_USE)
        || tables.matching_super_reg(reg, old.sub_reg(), class).is_some()
    {
        return Ok(());
    }
    Err(format!(
        "{} stands for {}, but does not fit its class {}",
        spell(after, new),
        spell(before, old),
        tables.class_name(class)
    ))
}
