//! The blocks under `body:`, with their edges and live-ins.

use super::Reader;
use crate::ir::{Block, BlockFlags, Inst, InstMarks, LiveIn, Probability};
use crate::mir::error::{Parsed, fault};
use crate::mir::yaml::Entry;
use crate::tables::{InstFlags, LaneMask, OpcodeId};

/// A block's successors as listed, each with its weight if it has one.
type Listed = Vec<(Block, Option<u64>)>;

impl<'a> Reader<'a> {
    pub(super) fn read_code(&mut self, field: Entry<'a>) -> Parsed<()> {
        self.cursor = field.value.cursor();
        self.cursor.expect("|")?;
        self.cursor.next_line();
        let mut layout = Vec::new();
        let mut successors = Listed::new();
        // By position in the layout, where the block's successors are if it lists them.
        let mut lists: Vec<Option<std::ops::Range<usize>>> = Vec::new();
        while self.skip_to_code() {
            if self.cursor.eat("bb.") {
                layout.push(self.read_heading()?);
                lists.push(None);
                continue;
            }
            let (Some(&block), Some(list)) = (layout.last(), lists.last_mut()) else {
                return self.cursor.expected("a block, such as `bb.0:`");
            };
            if self.cursor.eat("successors:") {
                let start = list.as_ref().map_or(successors.len(), |list| list.start);
                self.read_list(|reader| reader.read_successor(&mut successors))?;
                *list = Some(start..successors.len());
            } else if self.cursor.eat("liveins:") {
                self.read_list(|reader| reader.read_live_in(block))?;
            } else {
                let inst = self.read_inst_or_bundle()?;
                self.body.append(block, inst);
            }
        }
        if layout.is_empty() {
            return fault(field.start..field.start + field.key.len(), "this function has no blocks");
        }
        let is_missing =
            |&index: &usize| self.block_mentions[index] != 0 && self.kept.block_positions[index] == 0;
        if let Some(index) = (0..self.block_mentions.len()).find(is_missing) {
            let (at, number) = (self.block_mentions[index] as usize, self.blocks.spelling(index));
            return fault(at..at + number.len(), format!("there is no block bb.{number}"));
        }

        let mut edges = Edges { places: vec![0; self.body.block_count()], list: Vec::new() };
        for (position, (&block, list)) in layout.iter().zip(lists).enumerate() {
            match list {
                Some(list) => successors[list].iter().for_each(|&(to, weight)| edges.add(to, weight)),
                None => self.guess_successors(block, layout.get(position + 1), &mut edges),
            }
            edges.finish(|to, probability| self.body.add_edge(block, to, probability));
        }
        *self.body.layout_mut() = layout;
        Ok(())
    }

    /// Skips empty lines and comments, and says whether anything is left.
    #[inline]
    fn skip_to_code(&mut self) -> bool {
        loop {
            self.cursor.skip_blanks();
            match self.cursor.peek() {
                _ if self.cursor.is_done() => return false,
                b'\n' => self.cursor.at += 1,
                b';' | b'#' => self.cursor.next_line(),
                _ => return true,
            }
        }
    }

    fn read_heading(&mut self) -> Parsed<Block> {
        let start = self.cursor.at - "bb.".len();
        let block = self.numbered_block()?;
        if std::mem::replace(&mut self.kept.block_positions[block.index()], start as u32) != 0 {
            return fault(start..self.cursor.at, "there is already a block with this number");
        }
        let label = self.cursor.balanced(|byte| byte == b':')?;
        self.cursor.expect(":")?;
        let attributes = label.split_once('(').map_or("", |(_, attributes)| attributes);
        for attribute in attributes.split([',', ')']) {
            let flags = match attribute.split_ascii_whitespace().next() {
                Some("landing-pad" | "ehfunclet-entry") => BlockFlags::LANDING_PAD,
                Some("inlineasm-br-indirect-target") => BlockFlags::INLINE_ASM_TARGET,
                Some(word) if word.ends_with("address-taken") => BlockFlags::ADDRESS_TAKEN,
                _ => continue,
            };
            self.body.add_block_flags(block, flags);
        }
        let label = self.body.add_text(label);
        self.body.set_block_label(block, label);
        Ok(block)
    }

    fn numbered_block(&mut self) -> Parsed<Block> {
        let index = self.blocks.of_number(self.cursor.decimal()?);
        while self.body.block_count() <= index {
            self.body.new_block();
            self.block_mentions.push(0);
            self.kept.block_positions.push(0);
        }
        Ok(Block::new(index))
    }

    /// Takes what follows `%bb.`.
    pub(super) fn block_reference(&mut self) -> Parsed<Block> {
        let start = self.cursor.at as u32;
        let block = self.numbered_block()?;
        self.cursor.word();
        if self.block_mentions[block.index()] == 0 {
            self.block_mentions[block.index()] = start;
        }
        Ok(block)
    }

    fn read_list(&mut self, mut read_item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        loop {
            self.cursor.skip_blanks();
            if matches!(self.cursor.peek(), b'\n' | b';') {
                return Ok(());
            }
            read_item(self)?;
            self.cursor.skip_blanks();
            if !matches!(self.cursor.peek(), b'\n' | b';') {
                self.cursor.expect(",")?;
            }
        }
    }

    fn read_successor(&mut self, successors: &mut Listed) -> Parsed<()> {
        self.cursor.expect("%bb.")?;
        let (block, mut weight) = (self.block_reference()?, None);
        self.cursor.skip_spaces();
        if self.cursor.eat("(") {
            weight = Some(self.cursor.number()?.min(u32::MAX.into()));
            self.cursor.expect(")")?;
        }
        successors.push((block, weight));
        Ok(())
    }

    fn read_live_in(&mut self, block: Block) -> Parsed<()> {
        self.cursor.expect("$")?;
        let (reg, mut lanes) = (self.phys_reg()?, LaneMask::ALL);
        self.cursor.skip_spaces();
        if self.cursor.eat(":") {
            self.cursor.skip_spaces();
            lanes = LaneMask(self.cursor.number()?);
        }
        if let Some(reg) = reg {
            self.body.add_live_in(block, LiveIn { reg, lanes });
        }
        Ok(())
    }

    /// A block that lists none goes on to those that it names, and to the next unless it ends in a barrier.
    fn guess_successors(&self, block: Block, next: Option<&Block>, edges: &mut Edges) {
        let body = &self.body;
        for &inst in body.insts(block).iter().filter(|&&inst| body.opcode(inst) != OpcodeId::PHI) {
            body.operands(inst)
                .iter()
                .filter_map(|operand| operand.as_block())
                .for_each(|to| edges.add(to, None));
        }
        let last = body.insts(block).iter().rfind(|&&inst| !body.is_debug(inst));
        if let Some(&next) = next
            && last.is_none_or(|&last| !body.inst_flags(last).contains(InstFlags::BARRIER))
        {
            edges.add(next, None);
        }
    }

    fn read_inst_or_bundle(&mut self) -> Parsed<Inst> {
        let start = self.cursor.at;
        let first = self.read_inst()?;
        if !self.cursor.eat("{") {
            return Ok(first);
        }
        let has_header = self.body.opcode(first) == OpcodeId::BUNDLE;
        let mut members = if has_header { Vec::new() } else { vec![first] };
        while self.skip_to_code() && !self.cursor.rest().starts_with(b"bb.") && self.cursor.peek() != b'}' {
            let member_start = self.cursor.at;
            let member = self.read_inst()?;
            if self.cursor.peek() == b'{' || self.body.opcode(member) == OpcodeId::BUNDLE {
                return fault(member_start..self.cursor.at, "bundles cannot be nested");
            }
            members.push(member);
        }
        if !self.cursor.eat("}") {
            return fault(start..self.cursor.at, "this bundle lacks its `}`");
        }
        let header = if has_header { self.body.operands(first).to_vec() } else { Vec::new() };
        let bundle = self.body.new_bundle(&header, &members);
        self.kept.inst_positions.push(start as u32);
        self.body.set_location(bundle, self.body.location(first));
        if has_header {
            let (mut notes, of_header) = (self.body.notes(bundle), self.body.notes(first));
            (notes.flags, notes.fields, notes.memory) = (of_header.flags, of_header.fields, of_header.memory);
            notes.debug_number = of_header.debug_number;
            self.body.set_notes(bundle, notes);
        } else {
            self.body.add_marks(bundle, InstMarks::HEADERLESS);
        }
        Ok(bundle)
    }
}

/// The edges of one block, merged by successor.
struct Edges {
    /// By block, one more than its place in the list.
    places: Vec<usize>,
    list: Listed,
}

impl Edges {
    fn add(&mut self, to: Block, weight: Option<u64>) {
        match self.places[to.index()].checked_sub(1) {
            Some(place) => self.list[place].1 = self.list[place].1.map(|sum| sum + weight.unwrap_or(0)),
            None => {
                self.list.push((to, weight));
                self.places[to.index()] = self.list.len();
            }
        }
    }

    /// Weights that already add up, but for rounding, stay as they are.
    fn finish(&mut self, mut add_edge: impl FnMut(Block, Probability)) {
        let always = u64::from(Probability::ALWAYS.0);
        let total: u64 = self.list.iter().filter_map(|edge| edge.1).sum();
        let scale = if total.abs_diff(always) <= self.list.len() as u64 { always } else { total };
        for (to, weight) in self.list.drain(..) {
            self.places[to.index()] = 0;
            let share = (u128::from(weight.unwrap_or(0)) * u128::from(always)).checked_div(scale.into());
            add_edge(to, share.map_or(Probability::UNKNOWN, |share| Probability(share as u32)));
        }
    }
}
