//! Which bits of which storage a register names.
//!
//! Physical storage is cut into *cells*: one for each register without parts, and one for what the
//! parts of a register leave over. RAX is AL, AH, HAX and its own upper half. Register units are too
//! coarse for this: RAX and EAX have the same ones, so a copy of the wrong width would pass.

use std::cell::OnceCell;

use super::contents::Cell;
use crate::tables::{ClassId, HwModeId, PhysReg, SubRegId, Tables};

/// The layouts of one target in one hardware mode, each worked out on first use.
pub(super) struct Layouts {
    tables: &'static Tables,
    mode: HwModeId,
    regs: Vec<Lazy<RegLayout>>,
    parts: Vec<Lazy<[Lazy<PartLayout>]>>,
}

type Lazy<T> = OnceCell<Box<T>>;

pub(super) struct RegLayout {
    /// In order. Each starts at the start of its cell.
    pub spans: Vec<Span>,
    /// Cells outside the register that a write to it sets: the rest of RAX, for EAX.
    pub extension: Vec<PhysReg>,
    /// Those of the spans and of the extension.
    pub cells: Vec<Cell>,
    /// Cells that are declared to alias it.
    pub aliases: Vec<PhysReg>,
}

#[derive(Clone, Copy)]
pub(super) struct Span {
    pub cell: PhysReg,
    pub start: u32,
    pub bits: u32,
}

/// Where a part lies in the registers of a class.
#[derive(Default)]
pub(super) struct PartLayout {
    pub runs: Vec<Run>,
    /// The start and length of each stretch of the whole that a write to the part sets too.
    pub extension: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
pub(super) struct Run {
    pub in_part: u32,
    pub in_whole: u32,
    pub bits: u32,
}

fn unset<T>(count: usize) -> impl Iterator<Item = OnceCell<T>> {
    (0..count).map(|_| OnceCell::new())
}

impl Layouts {
    pub fn new(tables: &'static Tables, mode: HwModeId) -> Self {
        Self {
            tables,
            mode,
            regs: unset(tables.reg_count()).collect(),
            parts: unset(tables.class_count()).collect(),
        }
    }

    pub fn serves(&self, tables: &Tables, mode: HwModeId) -> bool {
        std::ptr::eq(self.tables, tables) && self.mode == mode
    }

    pub fn class_bits(&self, class: ClassId) -> u32 {
        match (self.tables.class_size(class, self.mode).reg_bits, self.tables.members(class).first()) {
            (0, Some(&member)) => self.reg(member).spans.last().map_or(1, |last| last.start + last.bits),
            (bits, _) => bits,
        }
    }

    pub fn reg(&self, reg: PhysReg) -> &RegLayout {
        self.regs[reg.index()].get_or_init(|| {
            let tables = self.tables;
            let spans = self.declared_spans(reg).unwrap_or_else(|| self.even_spans(reg));
            let widens = |&wider: &PhysReg| tables.units(wider).len() == tables.units(reg).len();
            let aliased = spans
                .iter()
                .map(|span| span.cell)
                .filter(|&it| self.is_leaf(it) && tables.units(it).len() > 1);
            let aliases =
                aliased.flat_map(|cell| tables.aliases(cell)).filter(|&it| self.is_leaf(it)).collect();
            let extension: Vec<_> = tables.super_regs(reg).filter(widens).collect();
            let cells =
                spans.iter().map(|span| &span.cell).chain(&extension).map(|it| it.index() as Cell).collect();
            Box::new(RegLayout { cells, extension, aliases, spans })
        })
    }

    pub fn part(&self, class: ClassId, index: SubRegId) -> &PartLayout {
        let row = self.parts[class.index()].get_or_init(|| unset(self.tables.sub_reg_count()).collect());
        row[index.index()].get_or_init(|| {
            let mut members = self.tables.members(class).iter();
            let example = members
                .find_map(|&whole| Some((self.reg(whole), self.reg(self.tables.sub_reg(whole, index)?))));
            let Some((whole, part)) = example else { return Box::default() };
            let place = |cell| whole.spans.iter().find(|span| span.cell == cell);
            let mut runs: Vec<Run> = Vec::new();
            for (span, outer) in part.spans.iter().filter_map(|span| Some((span, place(span.cell)?))) {
                let bits = span.bits.min(outer.bits);
                match runs.last_mut() {
                    Some(last)
                        if (last.in_part + last.bits, last.in_whole + last.bits)
                            == (span.start, outer.start) =>
                    {
                        last.bits += bits;
                    }
                    _ => runs.push(Run { in_part: span.start, in_whole: outer.start, bits }),
                }
            }
            let extension =
                part.extension.iter().filter_map(|&cell| place(cell)).map(|it| (it.start, it.bits));
            Box::new(PartLayout { runs, extension: extension.collect() })
        })
    }

    fn is_leaf(&self, reg: PhysReg) -> bool {
        self.tables.sub_regs(reg).len() == 0
    }

    /// The width of the widest class that has the register, or else its width as a part of another.
    fn reg_bits(&self, reg: PhysReg) -> u32 {
        let tables = self.tables;
        let classes = (0..tables.class_count()).map(ClassId::new).filter(|&it| tables.contains(it, reg));
        let as_part = |whole| tables.sub_reg_size(tables.sub_reg_index(whole, reg)?, self.mode);
        let widest = classes.map(|class| tables.class_size(class, self.mode).reg_bits).max();
        widest.or_else(|| tables.super_regs(reg).find_map(as_part)).unwrap_or(1).max(1)
    }

    /// By the offsets of the sub-register indices, if the description states them and they make sense.
    fn declared_spans(&self, reg: PhysReg) -> Option<Vec<Span>> {
        let tables = self.tables;
        let placed = tables
            .sub_regs(reg)
            .filter_map(|(index, part)| Some((part, tables.sub_reg_range(index, self.mode)?)));
        let mut spans = Vec::new();
        for (cell, (start, bits)) in placed.chain([(reg, (0, self.reg_bits(reg)))]) {
            let ranges =
                tables.sub_regs(cell).filter_map(|(index, _)| tables.sub_reg_range(index, self.mode));
            let covered = ranges.map(|(start, bits)| start + bits).max().unwrap_or(0);
            if covered < bits {
                spans.push(Span { cell, start: start + covered, bits: bits - covered });
            }
        }
        spans.sort_by_key(|span| span.start);
        let mut leaves = tables.sub_regs(reg).filter(|&(_, part)| self.is_leaf(part));
        let is_complete = leaves.all(|(_, leaf)| spans.iter().any(|span| span.cell == leaf));
        let is_disjoint = spans.array_windows().all(|[low, high]| low.start + low.bits <= high.start);
        (is_complete && is_disjoint).then_some(spans)
    }

    /// The smallest parts one after the other, in the order of their lanes.
    fn even_spans(&self, reg: PhysReg) -> Vec<Span> {
        let mut leaves: Vec<_> = self.tables.sub_regs(reg).filter(|&(_, part)| self.is_leaf(part)).collect();
        leaves.sort_by_key(|&(index, _)| self.tables.lanes(index));
        let bits = (self.reg_bits(reg) / leaves.len() as u32).max(1);
        leaves.iter().zip(0..).map(|(&(_, cell), place)| Span { cell, start: place * bits, bits }).collect()
    }
}
