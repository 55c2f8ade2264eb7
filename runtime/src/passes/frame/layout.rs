//! Where everything lies in the frame.
//!
//! A depth is a distance from the caller's stack pointer, in the direction in which the stack grows.
//!
//! ```text
//! 0   return address | pushed registers | other saves | objects | arguments of calls |
//!                                  pushed         first_step                       depth
//! ```

use super::Rules;
use super::survey::Survey;
use crate::ir::{Body, Frame, SlotKind, StackObject, StackSlot};
use crate::tables::rules::{FrameCondition, PushRule};
use crate::tables::{ClassId, InstFlags, PhysReg};
use crate::{Error, Machine, Place};

/// Keeps every sum of offsets far from overflow.
const MAX_FRAME_BYTES: u64 = 1 << 60;

/// A frame no larger than this cannot step over the stack's guard page.
const PAGE_BYTES: u64 = 4096;

#[derive(Default)]
pub(super) struct Layout {
    /// The pushed ones come first.
    pub saves: Vec<Save>,
    /// Room to free a register for an address.
    pub emergency_slots: Vec<StackSlot>,
    pub frame_pointer: Option<PhysReg>,
    pub base_pointer: Option<PhysReg>,
    /// The alignment that the prologue gives the stack pointer, if it has to.
    pub realignment: Option<u32>,
    /// The depth of the stack pointer after the pushes.
    pub pushed: u64,
    /// Its depth during the other saves, which a large frame would put out of reach.
    pub first_step: u64,
    /// Its depth in the body of the function, before any realignment.
    pub depth: u64,
    /// The bytes that the function adds to the stack.
    pub size: u64,
    objects: Vec<StackSlot>,
}

pub(super) struct Save {
    pub reg: PhysReg,
    pub way: Way,
}

#[derive(Clone, Copy)]
pub(super) enum Way {
    /// With its size.
    Push(&'static PushRule, u32),
    Spill(ClassId, StackSlot),
    /// To this register.
    Copy(PhysReg),
}

impl Rules<'_> {
    /// The offset from the caller's stack pointer of a place at this depth.
    pub fn offset_at(self, depth: u64) -> i64 {
        if self.frame.grows_up { depth as i64 } else { -(depth as i64) }
    }

    /// The class whose spill covers the most of a register.
    fn widest_spilled_class(self, reg: PhysReg) -> Option<ClassId> {
        let (machine, tables) = (self.machine, self.machine.tables());
        let ruled = machine.applying(tables.rules().spills).map(|rule| rule.class);
        let classes = ruled.filter(|&class| tables.contains(class, reg)).chain(tables.minimal_class(reg));
        let plans = classes.filter_map(|class| Some((class, machine.class(class).spill.as_ref()?.bytes)));
        plans.min_by_key(|&(_, bytes)| std::cmp::Reverse(bytes)).map(|(class, _)| class)
    }
}

impl Layout {
    pub fn choose_saves(&mut self, body: &mut Body, rules: Rules<'_>, survey: &Survey) -> Result<(), Error> {
        let Rules { machine, frame, .. } = rules;
        let tables = machine.tables();
        self.choose_pointers(body, rules)?;
        self.saves.clear();
        self.emergency_slots.clear();

        let is_chained = self.frame_pointer.is_some();
        let link =
            frame.return_address.filter(|&reg| survey.makes_calls || is_chained || survey.writes(body, reg));
        let pointers = [link, self.frame_pointer, self.base_pointer];
        let mut may_push = true;
        let candidates = pointers.iter().flatten().chain(machine.callee_saved());
        for &reg in candidates {
            let is_needed = pointers.contains(&Some(reg))
                || survey.writes(body, reg)
                    && reg != rules.stack_pointer
                    && !holds_result(body, survey, reg)
                    && !is_in_lanes(body, machine, survey, reg);
            let is_saved = |save: &Save| save.reg == reg || tables.sub_reg_index(save.reg, reg).is_some();
            if !is_needed || self.saves.iter().any(is_saved) {
                continue;
            }
            let push =
                machine.applying(tables.rules().frames.pushes).find(|rule| tables.contains(rule.class, reg));
            may_push &= push.is_some();
            let copy = frame.frame_pointer_copy.filter(|_| Some(reg) == self.frame_pointer);
            let way = match push {
                _ if let Some(copy) = copy => {
                    if !is_in_lanes(body, machine, survey, copy) {
                        let reason =
                            "its frame pointer has to be kept in a lane; run si-lower-sgpr-spills first";
                        return Err(Error::invalid(body, Place::Function, reason));
                    }
                    Way::Copy(copy)
                }
                Some(rule) if may_push => {
                    Way::Push(rule, tables.class_size(rule.class, machine.hw_mode()).spill_bytes)
                }
                _ => {
                    let spilled = rules
                        .widest_spilled_class(reg)
                        .and_then(|class| Some((class, machine.class(class).spill.as_ref()?)));
                    let Some((class, plan)) = spilled else {
                        let reason =
                            format!("{} has to be saved, but no rule spills it", tables.reg_name(reg));
                        return Err(Error::invalid(body, Place::Function, reason));
                    };
                    Way::Spill(class, plan.new_slot(body))
                }
            };
            self.saves.push(Save { reg, way });
        }
        Ok(())
    }

    fn choose_pointers(&mut self, body: &Body, Rules { machine, frame, .. }: Rules<'_>) -> Result<(), Error> {
        let realigns = machine.frame_is(FrameCondition::RealignsStack) && !frame.starts_aligned;
        let wants_base = machine.frame_is(FrameCondition::UsesBasePointer) && realigns;
        self.frame_pointer =
            frame.frame_pointer.filter(|_| machine.frame_is(FrameCondition::UsesFramePointer));
        self.base_pointer = frame.base_pointer.filter(|_| wants_base);
        let stated = body.attribute("alignstack").and_then(|bytes| bytes.parse::<u32>().ok());
        let alignment = body.frame.max_alignment.max(machine.stack_alignment());
        self.realignment =
            realigns.then(|| alignment.max(stated.filter(|it| it.is_power_of_two()).unwrap_or(1)));
        let (need, field) = match () {
            () if realigns && frame.realign.is_empty() => ("its stack has to be realigned", "Realign"),
            () if realigns && self.frame_pointer.is_none() => {
                ("its stack has to be realigned", "FramePointer")
            }
            () if body.frame.has_dynamic_stack && self.frame_pointer.is_none() => {
                ("its stack is dynamic", "FramePointer")
            }
            () if wants_base && self.base_pointer.is_none() => {
                ("its stack is dynamic and realigned", "BasePointer")
            }
            () => return Ok(()),
        };
        Err(Error::invalid(body, Place::Function, format!("{need}, but the `FrameRule` has no `{field}`")))
    }

    pub fn add_emergency_slots(&mut self, body: &mut Body, rules: Rules<'_>, count: usize) {
        let plan = rules.machine.class(rules.frame.pointers).spill.as_ref();
        if let Some(plan) = plan.filter(|plan| plan.stack_id() == "default") {
            self.emergency_slots.extend((0..count).map(|_| plan.new_slot(body)));
        }
    }

    /// Gives each object its offset.
    pub fn place(&mut self, body: &mut Body, rules: Rules<'_>, survey: &Survey) -> Result<(), Error> {
        let Rules { machine, frame: rule, .. } = rules;
        let (mut end, mut outgoing, mut estimate) = (u64::from(rule.return_address_bytes), 0, 0u64);
        self.objects.clear();
        for (slot, object) in body.frame.objects() {
            match object.kind {
                SlotKind::Fixed { .. } => {
                    let far_side = if rule.grows_up {
                        object.offset.saturating_add(object.size as i64)
                    } else {
                        object.offset.saturating_neg()
                    };
                    end = end.max(far_side.max(0) as u64);
                }
                SlotKind::VariableSized => {}
                _ if object.stack_id == Frame::OUTGOING => outgoing = outgoing.max(object.size),
                _ if object.stack_id == "default" => {
                    estimate =
                        estimate.saturating_add(object.size).saturating_add(u64::from(object.alignment) - 1);
                    self.objects.push(slot);
                }
                _ => {}
            }
        }
        let limit = rule.max_bytes.min(MAX_FRAME_BYTES);
        if estimate.saturating_add(end).max(outgoing) > limit {
            let limit =
                if limit.is_power_of_two() { format!("2^{}", limit.ilog2()) } else { limit.to_string() };
            return Err(Error::invalid(
                body,
                Place::Function,
                format!("a frame may have at most {limit} bytes"),
            ));
        }
        if estimate > PAGE_BYTES && body.attribute("probe-stack").is_some() {
            let reason = "it asks for stack probes, which are not made, and its frame is larger than a page";
            return Err(Error::invalid(body, Place::Function, reason));
        }
        outgoing = survey.markers.iter().fold(outgoing, |most, marker| most.max(marker.1.into()));
        let is_dynamic = body.frame.has_dynamic_stack;
        if is_dynamic && outgoing > 0 && rule.call_start.is_none() && !rule.grows_up {
            let reason = "its stack is dynamic and holds arguments, but the `FrameRule` has no `CallStart`";
            return Err(Error::invalid(body, Place::Function, reason));
        }

        self.pushed = rule.return_address_bytes.into();
        for save in &self.saves {
            if let Way::Push(_, bytes) = save.way {
                self.pushed += u64::from(bytes);
            }
        }
        if end > rule.return_address_bytes.into() && self.pushed > rule.return_address_bytes.into() {
            return Err(Error::invalid(
                body,
                Place::Function,
                "a fixed stack object lies where registers are pushed",
            ));
        }
        end = end.max(self.pushed);
        let is_leaf = !survey.makes_calls && !is_dynamic && self.realignment.is_none();
        let stays = is_leaf && end - self.pushed + estimate <= rule.red_zone;
        let given =
            machine.stack_alignment().max(if rule.starts_aligned { body.frame.max_alignment } else { 0 });
        let alignment = u64::from(self.realignment.unwrap_or(given));

        let place = |end: u64, object: &mut StackObject| {
            let own = u64::from(object.alignment).min(alignment);
            let depth = if rule.grows_up { end } else { end + object.size }.next_multiple_of(own);
            object.offset = rules.offset_at(depth);
            if rule.grows_up { depth + object.size } else { depth }
        };
        let mut first_own = None;
        for save in &self.saves {
            if let Way::Spill(_, slot) = save.way {
                end = place(end, &mut body.frame[slot]);
                first_own.get_or_insert(slot);
            }
        }
        let saves_end = end;

        // The slots of saves are younger than all but the emergency slots.
        let is_save =
            |slot| first_own.is_some_and(|first| slot >= first) && !self.emergency_slots.contains(&slot);
        self.objects.retain(|&slot| !is_save(slot));
        // Small objects go next to the pointer that addresses them, so that most accesses reach.
        let offsets = machine.applying(machine.tables().rules().frames.offsets);
        let reach = offsets.map(|offset| offset.range.1.max(0) as u64).min().unwrap_or(0);
        let is_far = end + estimate + outgoing + alignment > reach;
        if is_far || !self.emergency_slots.is_empty() {
            self.objects.sort_by_key(|slot| (!self.emergency_slots.contains(slot), body.frame[*slot].size));
            if !stays && !self.addresses_by_frame_pointer(body) {
                self.objects.reverse();
            }
        }
        end = self.objects.iter().fold(end, |end, &slot| place(end, &mut body.frame[slot]));

        let reserved = if is_dynamic || rule.grows_up { 0 } else { outgoing };
        self.depth = if stays { self.pushed } else { (end + reserved).next_multiple_of(alignment) };
        self.first_step = match first_own {
            None => self.pushed,
            Some(_) if stays || !is_far && self.realignment.is_none() => self.depth,
            Some(_) => saves_end.next_multiple_of(machine.stack_alignment().into()),
        };
        self.size = self.depth.max(end) - u64::from(rule.return_address_bytes);
        // A stack that grows up is given to each lane by this size, so that has to cover the realignment.
        self.size += self.realignment.filter(|_| rule.grows_up).map_or(0, u64::from);
        Ok(())
    }

    fn addresses_by_frame_pointer(&self, body: &Body) -> bool {
        body.frame.has_dynamic_stack && self.realignment.is_none()
    }

    /// The register and the offset by which the body of the function reaches a slot.
    #[inline]
    pub fn address(&self, body: &Body, rules: Rules<'_>, slot: StackSlot) -> Result<(PhysReg, i64), String> {
        let object = &body.frame[slot];
        let is_fixed = match (object.kind, &*object.stack_id) {
            (SlotKind::Fixed { .. }, _) => true,
            (SlotKind::VariableSized | SlotKind::Removed, _) => {
                return Err("this stack object has no fixed place".to_owned());
            }
            (_, "default") => false,
            (_, Frame::OUTGOING) => return Ok((rules.stack_pointer, 0)),
            (_, other) => return Err(format!("a frame has no room for objects of the kind `{other}`")),
        };
        let needs_frame_pointer =
            self.addresses_by_frame_pointer(body) || is_fixed && self.realignment.is_some();
        Ok(match self.frame_pointer.filter(|_| needs_frame_pointer) {
            Some(pointer) => (pointer, object.offset.saturating_sub(rules.frame.frame_pointer_offset)),
            None => (
                self.base_pointer.unwrap_or(rules.stack_pointer),
                object.offset.saturating_sub(rules.offset_at(self.depth)),
            ),
        })
    }
}

/// A convention that preserves nearly all still has to leave the result alone.
fn holds_result(body: &Body, survey: &Survey, reg: PhysReg) -> bool {
    let returns = survey.returns.iter().filter(|site| !body.inst_flags(site.inst).contains(InstFlags::CALL));
    returns.into_iter().any(|site| {
        let own = body.tables().implicit_uses(body.opcode(site.inst));
        let mut read =
            body.operands(site.inst).iter().filter(|operand| operand.reads()).filter_map(|it| it.phys());
        read.any(|result| body.tables().overlaps(result, reg) && !own.contains(&result))
    })
}

/// `si-lower-sgpr-spills` makes every exit read the scalar registers that it preserves.
fn is_in_lanes(body: &Body, machine: &Machine, survey: &Survey, reg: PhysReg) -> bool {
    let reads = |inst| body.operands(inst).iter().any(|it| it.reads() && it.phys() == Some(reg));
    machine.lane_spills().is_some_and(|rule| machine.tables().contains(rule.word, reg))
        && survey.returns.iter().all(|site| reads(site.inst))
}
