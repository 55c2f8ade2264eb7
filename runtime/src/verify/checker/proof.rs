//! Proves that bits of the new function equal bits of the old one.
//!
//! Results are equal if they come from corresponding instructions. Where either side is a merge, the
//! later merge is taken apart, and the claim is proved for each of its predecessors. A claim that
//! comes up again, round a loop, is assumed: that is induction on the length of the path.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Setting;
use super::contents::{ALL_BITS, Contents, Origin, Piece};
use super::forms::{Link, Links, Pair};
use super::roles::is_repeatable;
use super::storage::At;
use super::trace::Trace;
use crate::ir::{Body, Inst};
use crate::verify::graph::{Node, ROOT};

/// That `bits` bits of two origins, each from its offset, are equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Claim {
    pub wanted: (Origin, u32),
    pub found: (Origin, u32),
    pub bits: u32,
    /// What is found was made after what is wanted, so the claim holds only if that is undefined.
    pub is_too_new: bool,
}

/// A claim that does not hold, and the node that the search last went back to.
pub(super) struct Refutation(pub Claim, pub Option<Node>);

#[derive(Default)]
pub(super) struct Prover {
    pub old: Trace,
    pub new: Trace,
    pending: Vec<(Claim, Option<Node>)>,
    assumed: FxHashSet<Claim>,
    /// What the attempt at hand has added to `assumed`.
    fresh: Vec<Claim>,
    /// By instruction, whether it has its old form and place.
    pub is_unchanged: Vec<bool>,
    links: FxHashMap<(Inst, Inst), Option<Links>>,
}

/// Some bits of some pieces, as if they started at 0.
#[derive(Clone, Copy)]
struct Window<'a> {
    pieces: &'a [Piece],
    from: u32,
    bits: u32,
}

impl<'a> Window<'a> {
    fn of(trace: &'a Trace, contents: Contents, from: u32, bits: u32) -> Self {
        Self { pieces: trace.storage.pieces.get(contents), from, bits }
    }

    fn pieces(self) -> impl Iterator<Item = Piece> {
        self.pieces.iter().filter_map(move |piece| piece.clip(self.from, self.bits, 0))
    }
}

/// What some bits of a merge are on the edge from the predecessor with this index.
fn incoming<'a>(
    setting: &Setting<'_>,
    trace: &'a mut Trace,
    (merge, offset): (Origin, u32),
    bits: u32,
    (index, from): (usize, Node),
) -> Window<'a> {
    let contents = match merge {
        Origin::Merge(_, cell) => trace.storage.get(setting, At::EndOf(from), cell),
        Origin::Phi(phi) => trace.read(phi, index),
        _ => unreachable!("only a merge has edges"),
    };
    Window::of(trace, contents, offset, bits)
}

impl Prover {
    pub fn reset(&mut self, inst_count: usize) {
        self.assumed.clear();
        self.links.clear();
        self.is_unchanged.clear();
        self.is_unchanged.resize(inst_count, false);
    }

    /// Proves that a new instruction reads through a link what the old one read.
    pub fn prove(
        &mut self,
        setting: &Setting<'_>,
        old: Inst,
        new: Inst,
        link: Link,
    ) -> Result<(), Refutation> {
        self.pending.clear();
        self.fresh.clear();
        self.claim_link(setting, old, new, link, None);
        while let Some((claim, node)) = self.pending.pop() {
            if !self.step(setting, claim, node) {
                self.fresh.iter().for_each(|claim| _ = self.assumed.remove(claim));
                return Err(Refutation(claim, node));
            }
        }
        Ok(())
    }

    fn claim_link(&mut self, setting: &Setting<'_>, old: Inst, new: Inst, link: Link, node: Option<Node>) {
        let mut wanted = Window::of(&self.old, self.old.read(old, link.old), 0, link.bits);
        if wanted.pieces.is_empty() {
            return;
        }
        wanted.bits = link.bits.min(bits_read(setting, old, link.old));
        let range = || setting.machine.tables().sub_reg_range(link.part, setting.machine.hw_mode());
        let start = link.part.is_some().then(range).flatten().map_or(0, |range| range.0);
        let found = Window::of(&self.new, self.new.read(new, link.new), start, ALL_BITS);
        claim_pieces(&mut self.pending, wanted, found, false, node);
    }

    /// Says whether a claim may hold, and adds those that it rests on.
    fn step(&mut self, setting: &Setting<'_>, mut claim: Claim, node: Option<Node>) -> bool {
        let old_merge = merge_node(&self.old, claim.wanted.0);
        let new_merge = merge_node(&self.new, claim.found.0).filter(|_| !claim.is_too_new);
        let Some(join) = old_merge.max(new_merge) else { return self.compare(setting, claim, node) };
        if new_merge.is_none() && birth(setting, setting.after, &self.new, claim.found.0) >= join {
            // A repeated instruction may be younger than a merge that only hands the original's result on.
            if matches!(claim.found.0, Origin::Result(inst, _) if is_repeatable(setting.after, inst))
                && let Some(wanted) = self.sole_source(setting, claim.wanted, claim.bits)
            {
                self.pending.push((Claim { wanted, ..claim }, node));
                return true;
            }
            claim.is_too_new = true;
        } else if old_merge.is_none() && birth(setting, setting.before, &self.old, claim.wanted.0) >= join {
            return false;
        }
        if !self.assume(claim) {
            return true;
        }
        for (index, &from) in setting.graph.node(join).predecessors.iter().enumerate() {
            let [old_alone, new_alone] = [claim.wanted, claim.found]
                .map(|(origin, offset)| [Piece { start: 0, bits: claim.bits, origin, offset }]);
            let on_edge = |trace, bits, merge, pieces| match merge == Some(join) {
                true => incoming(setting, trace, bits, claim.bits, (index, from)),
                false => Window { pieces, from: 0, bits: claim.bits },
            };
            let wanted = on_edge(&mut self.old, claim.wanted, old_merge, &old_alone);
            let found = on_edge(&mut self.new, claim.found, new_merge, &new_alone);
            claim_pieces(&mut self.pending, wanted, found, claim.is_too_new, Some(from));
        }
        true
    }

    /// The one result that these bits of an old merge hold on every path on which they hold anything.
    /// It dominates each merge on the way, so none can have it from an earlier round of a loop; or all that it is
    /// computed from does, so every round gives the same.
    #[cold]
    fn sole_source(
        &mut self,
        setting: &Setting<'_>,
        merge: (Origin, u32),
        bits: u32,
    ) -> Option<(Origin, u32)> {
        let (mut source, mut seen) = (None, FxHashSet::default());
        let mut pending = vec![Piece { start: 0, bits, origin: merge.0, offset: merge.1 }];
        while let Some(Piece { start, bits, origin, offset }) = pending.pop() {
            let Some(join) = merge_node(&self.old, origin) else {
                let first = (origin, offset.checked_sub(start)?);
                (*source.get_or_insert(first) == first).then_some(())?;
                continue;
            };
            if seen.insert((join, origin, start, bits, offset)) {
                for (index, &from) in setting.graph.node(join).predecessors.iter().enumerate() {
                    let window = incoming(setting, &mut self.old, (origin, offset), bits, (index, from));
                    pending.extend(window.pieces().map(|it| Piece { start: start + it.start, ..it }));
                }
            }
        }
        let (Origin::Result(inst, _), _) = source? else { return None };
        let home = self.old.node(inst)?;
        let precedes =
            |node| seen.iter().all(|&(join, ..)| join != node && setting.graph.dominates(node, join));
        let (old, body) = (&self.old, setting.before);
        let read = (0..body.operands(inst).len()).filter(|&index| !is_ambient(setting, body, inst, index));
        let mut origins =
            read.flat_map(|index| old.storage.pieces.get(old.read(inst, index))).map(|it| it.origin);
        let node_of = |origin| merge_node(old, origin).unwrap_or_else(|| birth(setting, body, old, origin));
        source.filter(|_| {
            precedes(home) || is_repeatable(body, inst) && origins.all(|it| precedes(node_of(it)))
        })
    }

    /// Says whether the claim is new.
    fn assume(&mut self, claim: Claim) -> bool {
        let is_new = self.assumed.insert(claim);
        self.fresh.extend(is_new.then_some(claim));
        is_new
    }

    fn compare(&mut self, setting: &Setting<'_>, claim: Claim, node: Option<Node>) -> bool {
        let (old, from, new, to) = match (claim.wanted.0, claim.found.0) {
            (Origin::Extension, Origin::Extension) => return true,
            _ if claim.is_too_new || claim.wanted.1 != claim.found.1 => return false,
            (Origin::Result(old, from), Origin::Result(new, to)) => (old, from as usize, new, to as usize),
            (wanted, found) => return wanted == found,
        };
        if old == new && self.is_unchanged[new.index()] && from == to {
            return true;
        }
        let pair = Pair { setting, old, new };
        let find = || pair.unchanged().or_else(|| pair.rewritten().into_iter().next());
        let Some(links) = self.links.entry((old, new)).or_insert_with(find).clone() else { return false };
        if !links
            .iter()
            .any(|link| (link.old, link.new) == (from, to) && claim.wanted.1 + claim.bits <= link.bits)
        {
            return false;
        }
        if old == new && self.old.node(old) == self.new.node(new) {
            return true;
        }
        // The instruction has been repeated, which gives the same if its operands hold the same.
        if !is_repeatable(setting.before, old) {
            return false;
        }
        if self.assume(claim) {
            for link in links.into_iter().filter(|link| !is_ambient(setting, setting.before, old, link.old)) {
                self.claim_link(setting, old, new, link, node);
            }
        }
        true
    }
}

/// Adds a claim for each stretch of bits over which both sides have one origin.
fn claim_pieces(
    pending: &mut Vec<(Claim, Option<Node>)>,
    wanted: Window<'_>,
    found: Window<'_>,
    is_too_new: bool,
    node: Option<Node>,
) {
    let first = pending.len();
    for want in wanted.pieces().filter(|want| !matches!(want.origin, Origin::Clobber(_))) {
        let mut claim = |start, bits, found| {
            let wanted = (want.origin, want.offset + start);
            pending.push((Claim { wanted, found, bits, is_too_new }, node));
        };
        let mut covered = 0;
        for piece in found.pieces().filter_map(|piece| piece.clip(want.start, want.bits, 0)) {
            if covered < piece.start {
                claim(covered, piece.start - covered, (Origin::Undefined, 0));
            }
            claim(piece.start, piece.bits, (piece.origin, piece.offset));
            covered = piece.start + piece.bits;
        }
        if covered < want.bits {
            claim(covered, want.bits - covered, (Origin::Undefined, 0));
        }
    }
    // The lowest bits are tried first, so that a message speaks of those.
    pending[first..].reverse();
}

/// An operand reads no more than its class holds, or the result that it is tied to, as when a scalar
/// instruction is given a whole vector. A class of less than a byte is one of lane masks, of any size.
fn bits_read(setting: &Setting<'_>, old: Inst, index: usize) -> u32 {
    let (body, mode) = (setting.before, setting.machine.hw_mode());
    let result = body.operands(old)[index].tied_to(index).map(|def| body.operands(old)[def]);
    let class = body.tables().operand_class(body.opcode(old), index, mode);
    let class = class.or_else(|| body.tables().sub_reg_class(body.class(result?.virt()?), result?.sub_reg()));
    class.map(|class| setting.layouts.class_bits(class)).filter(|&bits| bits >= 8).unwrap_or(ALL_BITS)
}

fn merge_node(trace: &Trace, origin: Origin) -> Option<Node> {
    match origin {
        Origin::Merge(node, _) => Some(node),
        Origin::Phi(phi) => trace.node(phi),
        _ => None,
    }
}

/// The node that makes a value. One that is the same whenever it is made counts as there from the start.
fn birth(setting: &Setting<'_>, body: &Body, trace: &Trace, origin: Origin) -> Node {
    let is_fixed = |inst, index| {
        let mut pieces = trace.storage.pieces.get(trace.read(inst, index)).iter();
        is_ambient(setting, body, inst, index)
            || pieces.all(|piece| matches!(piece.origin, Origin::Constant(_)))
    };
    match origin {
        Origin::Result(inst, _)
            if !is_repeatable(body, inst) || !(0..body.operands(inst).len()).all(|it| is_fixed(inst, it)) =>
        {
            trace.node(inst).unwrap_or(ROOT)
        }
        Origin::Arrival(node, _) => node,
        _ => ROOT,
    }
}

/// Whether an operand is a register on which, by the target's rules, a repeated instruction does not depend.
fn is_ambient(setting: &Setting<'_>, body: &Body, inst: Inst, index: usize) -> bool {
    let tables = setting.machine.tables();
    let ignored = tables.rules().rematerializes_across;
    body.operands(inst)[index].phys().is_some_and(|reg| ignored.iter().any(|&it| tables.overlaps(it, reg)))
}
