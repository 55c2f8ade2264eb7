//! One run of an allocator on one function, as data for the page.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::pressure;
use crate::analysis::{BlockFrequencies, LiveIntervals, Point, RegisterPressure};
use crate::ir::{Body, Properties};
use crate::mir;
use crate::pipeline::{Addition, AdditionKind, Analyses, Decisions, SplitReason, Stay};
use crate::tables::{ClassId, PhysReg, UnitId, VirtReg};

/// An allocator's input.
pub(super) struct Stage {
    pub body: Body,
    pub live: Arc<LiveIntervals>,
    pub pressure: Arc<RegisterPressure>,
    frequencies: Arc<BlockFrequencies>,
    allocator: &'static str,
}

/// What an allocator made of its input.
#[derive(Default)]
pub(super) struct Outcome {
    /// Sorted by value and then by start.
    pub stays: Vec<Stay>,
    /// Sorted by index.
    pub additions: Vec<Addition>,
}

impl From<Decisions> for Outcome {
    fn from(Decisions { stays, additions, .. }: Decisions) -> Self {
        Self { stays, additions }
    }
}

impl Stage {
    /// There is none for a function with PHIs, which the allocator is about to refuse.
    pub fn new(body: &Body, allocator: &'static str) -> Option<Self> {
        let (body, mut analyses) = (body.clone(), Analyses::default());
        body.properties.contains(Properties::NO_PHIS).then(|| Self {
            live: analyses.get(&body),
            pressure: analyses.get(&body),
            frequencies: analyses.get(&body),
            body,
            allocator,
        })
    }

    pub fn describe(&self, outcome: &Outcome) -> Value {
        let mut values = BTreeMap::<VirtReg, &[Stay]>::new();
        values.extend(outcome.additions.iter().map(|addition| (addition.value, &[][..])));
        values.extend(outcome.stays.chunk_by(|a, b| a.value == b.value).map(|stays| (stays[0].value, stays)));
        let columns = self.columns(&outcome.stays);
        json!({
            "name": self.body.name(),
            "allocator": self.allocator,
            "rows": self.rows(),
            "blocks": self.blocks(),
            "columns": columns.iter().map(|(&unit, &reg)| self.column(unit, reg)).collect::<Value>(),
            "values": values.iter().map(|(&value, stays)| self.value(value, stays, &columns)).collect::<Value>(),
            "curves": pressure::curves(self, values.keys().copied()),
            "additions": outcome.additions.iter().map(|addition| self.addition(addition)).collect::<Value>(),
        })
    }

    /// The text at each index: an instruction, or the heading of the block that follows.
    fn rows(&self) -> Vec<String> {
        let numbering = self.live.numbering();
        let insts = (0..numbering.block_count()).flat_map(|position| numbering.indices(position));
        let mut lines = mir::print_insts(&self.body, insts.map(|index| numbering.inst(index))).into_iter();
        let mut rows = Vec::new();
        for (position, &block) in self.body.layout().iter().enumerate() {
            let successors: Vec<_> =
                self.body.successors(block).iter().map(|edge| format!("{:?}", edge.to)).collect();
            let arrow = if successors.is_empty() { "" } else { " → " };
            rows.push(format!("{block:?}{arrow}{}", successors.join(", ")));
            rows.extend(lines.by_ref().take(numbering.indices(position).len()));
        }
        rows
    }

    /// The row and the frequency of each block.
    fn blocks(&self) -> Value {
        let row = |block| self.live.numbering().start(self.live.numbering().position(block)).index();
        self.body.layout().iter().map(|&block| json!([row(block), self.frequencies.of(block)])).collect()
    }

    /// The parts of a tuple, or else the register itself, each after its lowest unit.
    pub fn pieces(&self, class: ClassId, reg: PhysReg) -> impl Iterator<Item = (UnitId, PhysReg)> {
        let tables = self.body.tables();
        self.live.machine().parts(class).narrowest().filter_map(move |part| {
            let piece = tables.sub_reg(reg, part.index)?;
            Some((*tables.unit_lanes(piece).iter().zip(tables.units(piece)).min()?.1, piece))
        })
    }

    /// The registers that head the picture's columns, each under its lowest unit. A tuple spans several.
    fn columns(&self, stays: &[Stay]) -> BTreeMap<UnitId, PhysReg> {
        let (tables, mut columns) = (self.body.tables(), BTreeMap::new());
        for (unit, reg) in stays.iter().flat_map(|stay| self.pieces(self.body.class(stay.value), stay.reg)) {
            let head = columns.entry(unit).or_insert(reg);
            if tables.sub_reg_index(reg, *head).is_some() {
                *head = reg;
            }
        }
        columns
    }

    fn column(&self, unit: UnitId, reg: PhysReg) -> Value {
        let fixed =
            self.live.interval(unit).into_iter().map(|segment| json!([segment.start.0, segment.end.0]));
        json!({
            "unit": unit.index(),
            "name": self.reg_name(reg),
            "isCalleeSaved": self.live.machine().is_callee_saved(reg),
            "fixed": fixed.collect::<Value>(),
        })
    }

    fn value(&self, value: VirtReg, stays: &[Stay], columns: &BTreeMap<UnitId, PhysReg>) -> Value {
        let tables = self.body.tables();
        let stay = |stay: &Stay| {
            let units = tables.units(stay.reg).iter().filter(|unit| columns.contains_key(unit));
            json!([
                stay.start.0,
                stay.end.0,
                self.reg_name(stay.reg),
                units.map(|unit| unit.index()).collect::<Value>()
            ])
        };
        let accesses = self.live.accesses(value).iter();
        json!({
            "name": self.value_name(value),
            "class": tables.class_name(self.body.class(value)).to_lowercase(),
            "stays": stays.iter().map(stay).collect::<Value>(),
            "away": self.away(value, stays),
            "accesses": accesses.map(|access| json!([access.index, access.writes.any()])).collect::<Value>(),
        })
    }

    /// Where a value is live but in no register.
    fn away(&self, value: VirtReg, stays: &[Stay]) -> Vec<[u32; 2]> {
        let mut gaps: Vec<[u32; 2]> = Vec::new();
        let mut add = |start: Point, end: Point| match gaps.last_mut() {
            _ if start >= end => {}
            Some(last) if last[1] == start.0 => last[1] = end.0,
            _ => gaps.push([start.0, end.0]),
        };
        let (mut stays, mut covered) = (stays.iter().peekable(), Point(0));
        for segment in self.live.segments(value) {
            covered = covered.max(segment.start);
            while let Some(stay) = stays.next_if(|stay| stay.start < segment.end) {
                add(covered, stay.start);
                covered = covered.max(stay.end);
            }
            add(covered, segment.end);
        }
        gaps
    }

    fn addition(&self, addition: &Addition) -> Value {
        let kind = match addition.kind {
            AdditionKind::Spill => "spill",
            AdditionKind::Reload => "reload",
            AdditionKind::FoldedSpill => "folded spill",
            AdditionKind::FoldedReload => "folded reload",
            AdditionKind::Rematerialization => "recompute",
            AdditionKind::Copy => "move",
        };
        let reason = match addition.reason {
            SplitReason::Pressure => "no register of its class is free for its whole range".to_owned(),
            SplitReason::Call => {
                "it lives across a call, and no callee-saved register is to be had".to_owned()
            }
            SplitReason::EvictedBy(other) => format!("it lost its register to {}", self.value_name(other)),
            SplitReason::CalleeSavedCost => {
                "this costs less than saving one more callee-saved register".to_owned()
            }
            SplitReason::Hint => {
                "this costs less than the copies to and from the register that it would like".to_owned()
            }
            SplitReason::CrossesBlocks => {
                "it lives in several blocks, and the fast allocator keeps such values in slots".to_owned()
            }
        };
        json!([addition.index, self.value_name(addition.value), kind, reason])
    }

    fn value_name(&self, value: VirtReg) -> String {
        match self.body.text(self.body.virt_reg_notes(value).name) {
            "" => format!("%{}", value.index()),
            name => format!("%{name}"),
        }
    }

    fn reg_name(&self, reg: PhysReg) -> String {
        self.body.tables().reg_name(reg).to_lowercase()
    }
}
