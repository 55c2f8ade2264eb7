//! Which split values the debugger's variables have, and so where it has to be told that one has moved.
//!
//! A debug instruction makes a *claim*: this variable is that value. The claim holds until the value is written or
//! those bits of the variable are named again, and in a later block if it holds on every way there.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Run;
use crate::analysis::numbering::words;
use crate::analysis::{Point, is_entered_midway};
use crate::ir::{Body, Inst, Operand, OperandValue};
use crate::passes::debug_values::{self, InstRef};
use crate::tables::{OpcodeId, RegMaskId, SubRegId, VirtReg};

/// The claims that are followed at once; with more, the oldest is left to the later passes.
const MAX_CLAIMS: usize = 64;
/// A claim ends after this many reads of its value in one block.
const MAX_READS: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Claim {
    /// A DBG_VALUE or DBG_INSTR_REF that makes it.
    pub model: Inst,
    pub value: VirtReg,
    pub part: SubRegId,
    variable: Fragment,
}

/// Some bits of a variable.
#[derive(Clone, Copy)]
struct Fragment {
    variable: u32,
    start: u64,
    end: u64,
}

impl Fragment {
    /// The bits that an expression speaks of: all, unless it ends by naming an offset and a size.
    fn of(variable: u32, expression: &str) -> Self {
        let named = expression.rsplit_once("DW_OP_LLVM_fragment,").and_then(|(_, numbers)| {
            let (start, size) = numbers.trim_end_matches(')').split_once(',')?;
            Some((start.trim().parse::<u64>().ok()?, size.trim().parse().ok()?))
        });
        let (start, size) = named.unwrap_or((0, u64::MAX));
        Self { variable, start, end: start.saturating_add(size) }
    }

    fn overlaps(self, other: Self) -> bool {
        self.variable == other.variable && self.start < other.end && other.start < self.end
    }
}

/// At a gap, a claim is to name the place that its value has at a point, or to be withdrawn.
pub(super) struct Restatement {
    pub gap: u32,
    pub point: Option<Point>,
    pub claim: Claim,
}

/// A debug instruction that names a variable.
struct Mention {
    /// The gap at which it stands, before any moves.
    gap: u32,
    variable: Fragment,
    /// A place among the claims.
    claim: Option<u32>,
}

#[derive(Default)]
struct Variables {
    claims: Vec<Claim>,
    /// In the order of the code.
    mentions: Vec<Mention>,
}

impl Run<'_> {
    /// This has to see the instructions before any is folded.
    pub(super) fn find_restatements(&self, body: &Body) -> Vec<Restatement> {
        let mut restatements = Vec::new();
        if self.allocation.split.is_empty() || !debug_values::may_have_any(body) {
            return restatements;
        }
        let (variables, numbering) = (self.variables(body), self.live.numbering());
        if variables.mentions.iter().all(|mention| mention.claim.is_none()) {
            return restatements;
        }
        let mut callers = Vec::new();
        for (position, entering) in self.entering_claims(body, &variables).into_iter().enumerate() {
            let (start, last_gap) = (numbering.indices(position).start, self.last_gap(body, position));
            callers.clear();
            callers.extend(numbering.predecessors(position).iter().map(|&from| from as usize).filter(
                |&from| self.masks_within(numbering.start(from)..numbering.end(from)).next().is_some(),
            ));
            self.walk(&variables, position, &entering.unwrap_or_default(), |claim, since, until| {
                let is_numbered = body.opcode(claim.model) == OpcodeId::DBG_INSTR_REF;
                if is_numbered
                    && since.is_none()
                    && start < until
                    && callers.iter().any(|&from| self.returns_after_call(claim.value, from))
                {
                    restatements.push(Restatement { gap: start, point: Some(Point::before(start)), claim });
                }
                self.restate(claim, position, since.unwrap_or(start)..until, last_gap, &mut restatements);
            });
        }
        restatements
    }

    /// Each instruction, with the gap before it.
    pub(super) fn insts_and_gaps<'b>(
        &'b self,
        body: &'b Body,
        position: usize,
    ) -> impl Iterator<Item = (Inst, u32)> + 'b {
        let start = self.live.numbering().indices(position).start;
        body.insts(body.layout()[position]).iter().scan(start, |next, &inst| {
            let gap = *next;
            *next += u32::from(!body.is_debug(inst));
            Some((inst, gap))
        })
    }

    fn last_gap(&self, body: &Body, position: usize) -> u32 {
        let block = body.layout()[position];
        let terminators =
            body.insts(block)[body.first_terminator(block)..].iter().filter(|&&it| !body.is_debug(it));
        self.live.numbering().indices(position).end - terminators.count() as u32
    }

    /// Whether a value leaves a block in a register that a call there has clobbered. LLVM takes what is put back
    /// in such a register for a new value.
    fn returns_after_call(&self, value: VirtReg, position: usize) -> bool {
        let (start, end) = (self.live.numbering().start(position), self.live.numbering().end(position));
        self.allocation.at(value, end.previous()).filter(|it| it.segment.start > start).is_some_and(|it| {
            self.masks_within(start..it.segment.start).any(|mask| !self.tables.mask_preserves(mask, it.reg))
        })
    }

    fn masks_within(&self, Range { start, end }: Range<Point>) -> impl Iterator<Item = RegMaskId> {
        let is_met = move |row: &[u64]| words(start, end).any(|(word, bits)| row[word] & bits != 0);
        self.live.fixed.masks().filter(move |it| is_met(it.1)).map(|it| it.0)
    }

    pub(super) fn is_split(&self, value: VirtReg) -> bool {
        self.allocation.split.binary_search_by_key(&value, |it| it.0).is_ok()
    }

    fn variables(&self, body: &Body) -> Variables {
        let referents = self.referents(body);
        let (mut all, mut variables, mut claims) =
            (Variables::default(), FxHashMap::default(), FxHashMap::default());
        // LLVM itself follows a numbered value, and repeating that in a loop only confuses it. But where several
        // values meet, it knows the outcome in a register or in a slot, and not in both.
        let mut are_followed = Vec::new();
        let text = |operand: &Operand| match operand.value() {
            OperandValue::Opaque(text) => body.text(text),
            _ => "",
        };
        for (inst, gap) in (0..body.layout().len()).flat_map(|position| self.insts_and_gaps(body, position)) {
            let (variable, expression, source) = match (body.opcode(inst), body.operands(inst)) {
                (OpcodeId::DBG_VALUE, [source, _, variable, expression]) => {
                    let value = source.virt().filter(|&value| self.is_split(value));
                    (variable, expression, value.map(|value| (value, source.sub_reg(), true)))
                }
                (OpcodeId::DBG_INSTR_REF, [variable, expression, name]) => {
                    let referent = InstRef::parse(text(name)).and_then(|name| *referents.get(&name)?);
                    (
                        variable,
                        expression,
                        referent
                            .filter(|&it| self.is_unchanged(it, gap))
                            .map(|it| (it.value, it.part, it.is_phi)),
                    )
                }
                (OpcodeId::DBG_INSTR_REF | OpcodeId::DBG_VALUE_LIST, [variable, expression, ..]) => {
                    (variable, expression, None)
                }
                _ => continue,
            };
            // The copies of an inlined function share their variables, and differ in their locations.
            let count = variables.len() as u32;
            let variable = Fragment::of(*variables.entry(text(variable)).or_insert(count), text(expression));
            let claim = source.map(|(value, part, is_followed)| {
                let is_address = body.operands(inst)[1].as_imm().is_some();
                let key = (
                    variable.variable,
                    value,
                    part,
                    is_address,
                    text(expression),
                    body.text(body.location(inst)),
                );
                let place = *claims.entry(key).or_insert(all.claims.len());
                if place == all.claims.len() {
                    all.claims.push(Claim { model: inst, value, part, variable });
                    are_followed.push(is_followed);
                } else {
                    are_followed[place] = true;
                }
                place as u32
            });
            all.mentions.push(Mention { gap, variable, claim });
        }
        for mention in &mut all.mentions {
            mention.claim = mention.claim.filter(|&claim| are_followed[claim as usize]);
        }
        all
    }

    /// The index of an instruction that may be the first to write the value.
    pub(super) fn first_write(&self, value: VirtReg, indices: Range<u32>) -> Option<u32> {
        let accesses = self.live.accesses(value);
        let later = &accesses[accesses.partition_point(|it| it.index < indices.start)..];
        let mut within = later.iter().take_while(|it| it.index < indices.end).enumerate();
        within.find(|(count, it)| it.writes.any() || *count == MAX_READS).map(|(_, it)| it.index)
    }

    /// By position: the claims that hold on entry, if the block is reached.
    fn entering_claims(&self, body: &Body, variables: &Variables) -> Vec<Option<Vec<u32>>> {
        let numbering = self.live.numbering();
        let mut entering = vec![None; body.layout().len()];
        entering[0] = Some(Vec::new());
        let mut pending = BTreeSet::from([0]);
        while let Some(position) = pending.pop_first() {
            let leaving = self.walk(
                variables,
                position,
                entering[position].as_deref().unwrap_or_default(),
                |_, _, _| {},
            );
            for edge in body.successors(body.layout()[position]) {
                let next = numbering.position(edge.to);
                let is_live = |&claim: &u32| {
                    self.live.lanes_at(variables.claims[claim as usize].value, numbering.start(next)).any()
                };
                let count = entering[next].as_ref().map(Vec::len);
                let claims = entering[next].get_or_insert_with(|| match is_entered_midway(body, edge.to) {
                    true => Vec::new(),
                    false => leaving.iter().copied().filter(is_live).collect(),
                });
                if count.is_some() && *claims != leaving {
                    claims.retain(|claim| leaving.contains(claim));
                }
                if count != Some(claims.len()) {
                    pending.insert(next);
                }
            }
        }
        entering
    }

    /// Gives the claims that hold at the end of a block. `note` gets each claim, the gap at which the block makes it
    /// if it does, and the gap at which its variable is named again.
    fn walk(
        &self,
        variables: &Variables,
        position: usize,
        entering: &[u32],
        mut note: impl FnMut(Claim, Option<u32>, u32),
    ) -> Vec<u32> {
        let (Variables { claims, mentions }, indices) = (variables, self.live.numbering().indices(position));
        let mut held: Vec<_> = entering.iter().map(|&claim| (claim, None)).collect();
        let own = &mentions[mentions.partition_point(|it| it.gap < indices.start)..];
        for mention in own.iter().take_while(|it| it.gap <= indices.end) {
            let is_named = |it: &mut (u32, _)| claims[it.0 as usize].variable.overlaps(mention.variable);
            for (claim, since) in held.extract_if(.., is_named) {
                note(claims[claim as usize], since, mention.gap);
            }
            if mention.claim.is_some() && held.len() == MAX_CLAIMS {
                let (oldest, since) = held.remove(0);
                note(claims[oldest as usize], since, mention.gap);
            }
            held.extend(mention.claim.map(|claim| (claim, Some(mention.gap))));
        }
        held.iter().for_each(|&(claim, since)| note(claims[claim as usize], since, indices.end + 1));
        held.retain(|&(claim, since)| {
            self.first_write(claims[claim as usize].value, since.unwrap_or(indices.start)..indices.end)
                .is_none()
        });
        held.into_iter().map(|(claim, _)| claim).collect()
    }

    /// Finds where, among some gaps of a block, a claim's value enters or leaves a register.
    fn restate(
        &self,
        claim: Claim,
        position: usize,
        gaps: Range<u32>,
        last_gap: u32,
        restatements: &mut Vec<Restatement>,
    ) {
        let Claim { value, .. } = claim;
        let write = self.first_write(value, gaps.clone());
        let end =
            write.map_or(Point::before(gaps.end), Point::middle).min(self.live.numbering().end(position));
        let is_live = |point| self.live.lanes_at(value, point).any();
        let reg_at = |point| self.allocation.at(value, point).map(|it| it.reg);
        let mut add = |point: Point| {
            let gap = point.index().min(last_gap);
            if gaps.start <= gap && point < end && is_live(point) && reg_at(point.previous()) != reg_at(point)
            {
                restatements.push(Restatement { gap, point: Some(point), claim });
            }
        };
        let all = self.allocation.of(value);
        let later = &all[all.partition_point(|it| it.segment.end < Point::before(gaps.start))..];
        for segment in later.iter().map(|it| it.segment).take_while(|it| it.start < end) {
            // A reload for one instruction is not worth telling.
            if segment.start.index() != segment.end.index()
                || !is_live(segment.end)
                || reg_at(segment.start.previous()).is_some()
            {
                add(segment.start);
                if reg_at(segment.end).is_none() {
                    add(segment.end);
                }
            }
        }
        // The later passes see when a register is overwritten, but not when a slot is.
        if let Some(write) =
            write.filter(|&it| it + 1 < gaps.end.min(last_gap + 1) && reg_at(Point::before(it)).is_none())
        {
            restatements.push(Restatement { gap: write + 1, point: None, claim });
        }
    }
}
