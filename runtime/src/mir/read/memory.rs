//! Memory operands. They stay text, except for an access to a spill slot, which passes may move.

use super::Reader;
use crate::ir::{InstMarks, InstNotes, SlotKind, StackSlot};
use crate::mir::cursor::Cursor;
use crate::mir::error::Parsed;
use crate::tables::InstFlags;

/// What one memory operand says, as far as passes care.
#[derive(Default)]
struct Access {
    loads: bool,
    stores: bool,
    is_invariant: bool,
    is_dereferenceable: bool,
    /// Volatile or atomic.
    is_ordered: bool,
    /// In the constant pool, the GOT or a jump table.
    is_constant: bool,
    slot: Option<StackSlot>,
    offset: u64,
    bytes: Option<u64>,
    alignment: Option<u64>,
    address_space: u8,
}

impl<'a> Reader<'a> {
    /// Takes what follows `::`.
    pub(super) fn read_memory(&mut self, flags: InstFlags, notes: &mut InstNotes) -> Parsed<InstMarks> {
        self.cursor.skip_blanks();
        let start = self.cursor.at;
        let only_loads = flags & (InstFlags::MAY_LOAD | InstFlags::MAY_STORE) == InstFlags::MAY_LOAD;
        let mut slots = self.operands.iter().filter_map(|operand| operand.as_slot());
        let spill_slot = slots.next().filter(|&slot| self.is_spill(slot) && slots.next().is_none());
        let mut marks =
            if only_loads { InstMarks::INVARIANT_LOAD | InstMarks::PLAIN_LOAD } else { InstMarks::empty() };
        let mut spill_span = None;
        loop {
            let item_start = self.cursor.at;
            self.cursor.expect("(")?;
            let inside = self.cursor.at;
            self.cursor.balanced(|_| false)?;
            let access = self.study(Cursor::new(self.cursor.text, inside..self.cursor.at));
            self.cursor.expect(")")?;
            if access.is_ordered || access.stores {
                marks -= InstMarks::PLAIN_LOAD;
            }
            if !self.is_repeatable(&access) {
                marks -= InstMarks::INVARIANT_LOAD;
            }
            match access.slot.filter(|&slot| self.is_spill(slot)) {
                Some(slot)
                    if Some(slot) == spill_slot
                        && spill_span.is_none()
                        && self.describe(&access, slot, notes) =>
                {
                    marks.set(InstMarks::LOADS_SPILL, access.loads);
                    marks.set(InstMarks::STORES_SPILL, access.stores);
                    spill_span = Some(item_start..self.cursor.at);
                }
                // Text that names the slot would go stale if a pass merged it with another.
                Some(slot) => self.body.frame[slot].kind = SlotKind::Local,
                None => {}
            }
            let end = self.cursor.at;
            self.cursor.skip_blanks();
            if self.cursor.eat(",") {
                self.cursor.skip_blanks();
                continue;
            }
            let text = self.cursor.text;
            notes.memory = match spill_span {
                None => self.body.add_text(&text[start..end]),
                Some(span) => {
                    let others = [&text[start..span.start], &text[span.end..end]]
                        .map(|part| part.trim_matches([',', ' ', '\t']));
                    let separator = if others.contains(&"") { "" } else { ", " };
                    self.body.add_text(&others.join(separator))
                }
            };
            return match self.cursor.peek() {
                b'\n' | b';' | b'{' | b'}' => Ok(marks),
                _ => self.cursor.expected("`,` or the end of the instruction"),
            };
        }
    }

    /// The marks of an instruction that has no memory operand.
    pub(super) fn unstated_spill_access(&self, flags: InstFlags) -> InstMarks {
        let mut marks = InstMarks::empty();
        let mut slots = self.operands.iter().filter_map(|operand| operand.as_slot());
        if slots.next().is_some_and(|slot| self.is_spill(slot)) && slots.next().is_none() {
            marks.set(InstMarks::LOADS_SPILL, flags.contains(InstFlags::MAY_LOAD));
            marks.set(InstMarks::STORES_SPILL, flags.contains(InstFlags::MAY_STORE));
        }
        marks
    }

    fn is_spill(&self, slot: StackSlot) -> bool {
        self.body.frame[slot].kind == SlotKind::Spill
    }

    fn is_repeatable(&self, access: &Access) -> bool {
        let is_immutable = |slot| self.body.frame[slot].kind == SlotKind::Fixed { immutable: true };
        let is_stable = access.is_invariant && access.is_dereferenceable
            || access.is_constant
            || access.slot.is_some_and(is_immutable);
        is_stable && !access.stores && !access.is_ordered
    }

    /// Notes an access to a spill slot, if the writer can make its text again from the notes.
    fn describe(&mut self, access: &Access, slot: StackSlot, notes: &mut InstNotes) -> bool {
        let object = &mut self.body.frame[slot];
        let bytes = access.bytes.unwrap_or(object.size);
        if access.is_ordered || !access.loads && !access.stores {
            return false;
        }
        if (access.offset, bytes) != (0, object.size) {
            let (Ok(offset), Ok(bytes)) = (access.offset.try_into(), bytes.try_into()) else { return false };
            notes.slot_part = Some((offset, bytes));
        }
        let lesser =
            access.alignment.filter(|&stated| stated.is_power_of_two() && stated < object.alignment.into());
        notes.slot_alignment = lesser.and_then(|stated| stated.try_into().ok()).unwrap_or(0);
        object.address_space = access.address_space;
        true
    }

    /// Looks at `flags load (type) from place + offset, details`, as far as it has to.
    fn study(&self, mut cursor: Cursor<'a>) -> Access {
        let mut access = Access::default();
        let mut size = "";
        loop {
            cursor.skip_spaces();
            match cursor.word() {
                "load" => access.loads = true,
                "store" => access.stores = true,
                "from" | "into" | "on" => break,
                "dereferenceable" => access.is_dereferenceable = true,
                "invariant" => access.is_invariant = true,
                "volatile" | "monotonic" | "acquire" | "release" | "acq_rel" | "seq_cst" => {
                    access.is_ordered = true
                }
                "" if cursor.eat("(") => {
                    size = cursor.balanced(|_| false).unwrap_or_default();
                    cursor.eat(")");
                }
                "" if cursor.peek() == b'"' && cursor.quoted().is_ok() => {}
                "" => return access,
                _ => {}
            }
        }
        cursor.skip_spaces();
        let is_fixed = cursor.eat("%fixed-stack.");
        if !is_fixed && !cursor.eat("%stack.") {
            access.is_constant = matches!(cursor.word(), "constant-pool" | "got" | "jump-table");
            return access;
        }
        access.slot = cursor.decimal().ok().and_then(|number| self.slots.get(&(is_fixed, number)).copied());
        cursor.word();
        cursor.skip_spaces();
        if cursor.eat("+") {
            cursor.skip_spaces();
            access.offset = cursor.decimal().unwrap_or(0);
        }
        access.bytes = type_bits(size).map(|bits| bits.div_ceil(8));
        access.alignment = access.bytes;
        while cursor.eat(",") {
            cursor.skip_spaces();
            let detail = cursor.word();
            cursor.skip_spaces();
            match (detail, cursor.peek().is_ascii_digit().then(|| cursor.decimal().ok()).flatten()) {
                ("align" | "basealign", number) => access.alignment = number,
                ("addrspace", Some(number)) => access.address_space = number.try_into().unwrap_or(0),
                _ => break,
            }
        }
        access
    }
}

/// The size of `s32` or `<4 x s32>`; of a scalable vector, its smallest.
fn type_bits(name: &str) -> Option<u64> {
    let mut factors = name.trim_matches(['<', '>']).split(" x ").filter(|&factor| factor != "vscale");
    factors.try_fold(1u64, |bits, factor| bits.checked_mul(factor.trim_start_matches('s').parse().ok()?))
}
