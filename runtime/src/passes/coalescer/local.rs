//! Joins that the order of instructions in one block proves right. They are about half of all.
//!
//! ```text
//! %b = ...;  %a = COPY %b;  %a = ADD %a, 1     %b ends where %a starts
//! %b = ...;  %a = COPY %b.low;  USE %a, %b     %a is another name for a part of %b
//! ```

use super::sets::Place;
use super::survey::Value;
use super::{Fate, Run};
use crate::ir::Operand;
use crate::tables::VirtReg;

/// A set that spans more instructions than this counts as long.
const LONG_SPAN: u32 = 16;
/// How many instructions to search for a write that ends a value.
const MAX_SEARCH: u32 = 64;

/// The indices at which a set is mentioned. The copies that have been joined do not count as writes.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    /// 0 unless the set starts afresh there.
    first_write: u32,
    last_write: u32,
    last: u32,
}

impl From<&Value> for Span {
    #[inline]
    fn from(value: &Value) -> Self {
        let first_write = if value.starts_afresh() { value.first_write } else { 0 };
        Self { first_write, last_write: value.last_write, last: value.last }
    }
}

impl Run<'_> {
    #[inline]
    fn span(&self, root: VirtReg) -> Span {
        if self.state.sets.is_joined(root) {
            self.state.spans[root.index()]
        } else {
            (&self.state.survey[root]).into()
        }
    }

    /// Copies have to come in the order of the code.
    #[inline]
    pub(super) fn join_locally(&mut self, index: u32, to: Operand, from: Operand) -> Option<()> {
        let reg = to.virt()?;
        let result = self.state.survey[reg];
        (result.first_write == index && result.starts_afresh()).then_some(())?;
        let source = self.place(from)?;
        let span = self.span(source.root);
        let is_here = |other| self.state.survey.are_in_one_block(index, other);
        let starts_here = span.first_write != 0 && is_here(span.first_write);
        let joint = if result.last_write == index {
            (span.last_write < index && (starts_here || is_here(result.last))).then_some(())?;
            Span { last: span.last.max(result.last), ..span }
        } else {
            (span.last == index && starts_here && is_here(result.last_write)).then_some(())?;
            Span { last_write: result.last_write, last: result.last, ..span }
        };
        let are_long = [span.last - span.first_write > LONG_SPAN, result.last - index > LONG_SPAN];
        let (class, host, guest) =
            self.joint_class([source, Place { root: reg, part: to.sub_reg() }], are_long)?;
        (!self.becomes_scarce(host, class) && !self.becomes_scarce(guest.root, class)).then_some(())?;
        self.body.set_class(host, class);
        self.state.sets.join(host, guest);
        self.state.spans[host.index()] = joint;
        self.state.fates[index as usize] = Fate::Joined;
        self.counts.joined += 1;
        Some(())
    }

    /// Whether the set that a register has joined locally holds that register's value before `next`.
    pub(super) fn is_kept_locally(&mut self, reg: VirtReg, next: u32) -> bool {
        let root = self.state.sets.find(self.tables, reg).root;
        let (survey, span) = (&self.state.survey, self.span(root));
        let value = survey[reg];
        if span.last_write <= value.last_write
            && span.first_write != 0
            && survey.are_in_one_block(span.first_write, span.last_write)
        {
            return true;
        }
        let is_written = |run: &mut Self, index| {
            let inst = run.inst(index);
            run.fate(index) != Fate::Joined
                && (0..run.body.operands(inst).len()).any(|position| {
                    let operand = run.body.operands(inst)[position];
                    operand.is_def() && run.place(operand).is_some_and(|place| place.root == root)
                })
        };
        // Up to its last mention, the register is as live as it ever was.
        let is_local = value.starts_afresh() && survey.are_in_one_block(value.first_write, value.last);
        let lives_on = !is_local || value.first_write < next && next <= value.last;
        lives_on
            || value.last < next
                && next - value.last <= MAX_SEARCH
                && survey.are_in_one_block(value.last, next - 1)
                && !(value.last..next).any(|index| index > value.last_write && is_written(self, index))
    }
}
