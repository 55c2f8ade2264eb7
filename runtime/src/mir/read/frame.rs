//! `frameInfo`, `fixedStack` and `stack`.

use std::borrow::Cow;
use std::ops::Range;

use super::Reader;
use super::fields::Fields;
use crate::ir::{SlotKind, StackObject, StackSlot};
use crate::mir::error::{Parsed, fault};
use crate::mir::function_text::{Hole, ObjectText};
use crate::mir::yaml::Node;

/// Keeps sums of sizes, and sizes in bits, far from overflow.
const MAX_OBJECT_SIZE: u64 = 1 << 56;

impl<'a> Reader<'a> {
    /// Says whether the text states if the function makes calls.
    pub(super) fn read_frame(&mut self, fields: &Fields<'a>) -> Parsed<bool> {
        let (mut states_calls, mut has_tail_call) = (false, false);
        let frame = &mut self.body.frame;
        for key in ["callsUnwindInit", "callsEHReturn", "hasEHFunclets"] {
            frame.needs_frame_address |= fields.flag(key)? == Some(true);
        }
        let mut size_hole = place_for_size(fields);
        for entry in fields.get("frameInfo").entries() {
            let entry = entry?;
            match entry.key {
                "stackSize" => {
                    frame.size = Some(entry.value.integer()?).filter(|&size| size > 0);
                    size_hole = (entry.value.span(), Hole::StackSize("", "".into()));
                }
                "isFrameAddressTaken" | "hasStackMap" | "hasPatchPoint" => {
                    frame.needs_frame_address |= entry.value.boolean()?;
                }
                "hasOpaqueSPAdjustment" => frame.has_dynamic_stack = entry.value.boolean()?,
                "hasCalls" => (frame.makes_calls, states_calls) = (entry.value.boolean()?, true),
                "hasTailCall" => has_tail_call = entry.value.boolean()?,
                "maxAlignment" => {
                    frame.max_alignment = alignment(entry.value)?;
                    self.kept.holes.push((entry.value.span(), Hole::MaxAlignment));
                }
                _ => {}
            }
        }
        self.kept.holes.push(size_hole);
        for item in fields.get("stack").items() {
            self.read_object(item?, SlotKind::Local)?;
        }
        for item in fields.get("fixedStack").items() {
            let slot = self.read_object(item?, SlotKind::Fixed { immutable: false })?;
            // A tail call puts its arguments where the function's own were.
            if has_tail_call {
                self.body.frame[slot].kind = SlotKind::Fixed { immutable: false };
            }
        }
        Ok(states_calls)
    }

    fn read_object(&mut self, node: Node<'a>, kind: SlotKind) -> Parsed<StackSlot> {
        let is_fixed = kind != SlotKind::Local;
        let (mut object, mut number) = (StackObject::new(kind, 0, 1), None);
        for entry in node.entries() {
            let entry = entry?;
            let value = entry.value;
            match entry.key {
                "id" => number = Some(value.integer::<u32>()?),
                "name" => object.name = self.body.add_text(&value.scalar()),
                "offset" => object.offset = value.integer()?,
                "size" => object.size = value.integer()?,
                "alignment" => object.alignment = alignment(value)?,
                "isImmutable" if is_fixed => object.kind = SlotKind::Fixed { immutable: value.boolean()? },
                "stack-id" if value.scalar() != "default" => {
                    object.stack_id = Cow::Owned(value.scalar().into())
                }
                "type" if !is_fixed => {
                    object.kind = match &*value.scalar() {
                        "default" => SlotKind::Local,
                        "spill-slot" => SlotKind::Spill,
                        "variable-sized" => SlotKind::VariableSized,
                        _ => {
                            return fault(
                                value.span(),
                                "expected `default`, `spill-slot` or `variable-sized`",
                            );
                        }
                    }
                }
                _ => {}
            }
        }
        let Some(number) = number else { return fault(node.span(), "this stack object has no `id`") };
        if object.size > MAX_OBJECT_SIZE {
            return fault(node.span(), "a stack object may have at most 2^56 bytes");
        }
        self.kept.objects.push(ObjectText {
            number,
            node,
            offset: object.offset,
            size: object.size,
            alignment: object.alignment,
        });
        let slot = self.body.frame.add(object);
        if self.slots.insert((is_fixed, number.into()), slot).is_some() {
            return fault(node.span(), format!("there is already a stack object with id {number}"));
        }
        Ok(slot)
    }

    /// Takes what follows `%stack.` or `%fixed-stack.`.
    pub(super) fn slot_reference(&mut self, is_fixed: bool) -> Parsed<StackSlot> {
        let start = self.cursor.at;
        let number = self.cursor.decimal()?;
        self.cursor.word();
        self.slots.get(&(is_fixed, number)).copied().map_or_else(
            || {
                let list = if is_fixed { "fixedStack" } else { "stack" };
                fault(start..self.cursor.at, format!("`{list}:` has no object with id {number}"))
            },
            Ok,
        )
    }
}

/// Where `stackSize` goes if the text has none: before the first key of `frameInfo`, or with a new one.
fn place_for_size<'a>(fields: &Fields<'a>) -> (Range<usize>, Hole<'a>) {
    let info = fields.get("frameInfo");
    let Some(Ok(first)) = info.entries().next() else {
        return (fields.lines("frameInfo"), Hole::StackSize("frameInfo: { stackSize: ", " }\n".into()));
    };
    let separator = match info.content().peek() {
        b'{' => ", ".into(),
        _ => format!("\n{}", " ".repeat(first.start - first.lines().start)).into(),
    };
    (first.start..first.start, Hole::StackSize("stackSize: ", separator))
}

fn alignment(node: Node<'_>) -> Parsed<u32> {
    match node.integer::<u32>()?.max(1) {
        alignment if alignment.is_power_of_two() => Ok(alignment),
        _ => fault(node.span(), "an alignment has to be a power of two"),
    }
}
