//! Where each word is kept, and the code that moves it there and back.

use smallvec::SmallVec;

use super::needs::Needs;
use crate::ir::{Body, Inst, Operand, OperandFlags, StackSlot};
use crate::passes::exec::wave::WaveView;
use crate::subtarget::SpillPlan;
use crate::tables::PhysReg;
use crate::tables::rules::{LaneSpills, WaveOp};
use crate::{Error, ErrorKind, Machine, Place};

type Words = SmallVec<[PhysReg; 16]>;

/// The first words fill the holders, and the others the pages.
pub(super) struct Places<'a> {
    pub machine: &'a Machine,
    pub wave: WaveView,
    pub rule: &'static LaneSpills,
    pub word_bytes: usize,
    holders: Vec<PhysReg>,
    paging: Option<Paging<'a>>,
}

/// A page is a slot for a holder. Its words pass through `ferry`, whose last lanes keep exec meanwhile.
struct Paging<'a> {
    ferry: PhysReg,
    plan: &'a SpillPlan,
    pages: Vec<StackSlot>,
    exec_words: Words,
    words_in_page: usize,
}

impl<'a> Places<'a> {
    pub fn choose(
        body: &mut Body,
        machine: &'a Machine,
        wave: WaveView,
        rule: &'static LaneSpills,
        needs: &Needs,
    ) -> Result<Self, Error> {
        let (tables, lanes) = (wave.tables, wave.table.lanes as usize);
        let word_bytes = tables.class_size(rule.word, machine.hw_mode()).spill_bytes.max(1) as usize;
        let order = machine.class(rule.holders).order.iter().copied();
        let mut unused = order.filter(|&reg| needs.is_unused(tables, reg));
        let lasting = unused.clone().filter(|&reg| needs.survives_calls(tables, reg));
        let holders = lasting.take(needs.words.div_ceil(lanes)).collect();
        let mut places = Self { machine, wave, rule, word_bytes, holders, paging: None };
        if places.holders.len() * lanes >= needs.words {
            return Ok(places);
        }

        let ferry = unused.find(|reg| !places.holders.contains(reg)).or_else(|| places.holders.pop());
        let ferry = ferry.ok_or_else(|| {
            let class = tables.class_name(rule.holders);
            let reason = format!(
                "no {class} is left to hold scalar spills; run reserve-spill-lanes before they are allocated"
            );
            Error::invalid(body, Place::Function, reason)
        })?;
        let (plan, exec_words) =
            (places.holder_plan(body)?, places.words_of(body, Place::Function, wave.exec_operand())?);
        let words_in_page = lanes.saturating_sub(exec_words.len()).max(1);
        let count = (needs.words - places.holders.len() * lanes).div_ceil(words_in_page);
        let pages = (0..count).map(|_| plan.new_slot(body)).collect();
        places.paging = Some(Paging { ferry, plan, pages, exec_words, words_in_page });
        Ok(places)
    }

    pub fn holder_plan(&self, body: &Body) -> Result<&'a SpillPlan, Error> {
        let plan = self.machine.class(self.rule.holders).spill.as_ref();
        plan.ok_or_else(|| Error::new(body, Place::Function, ErrorKind::CannotSpill(self.rule.holders)))
    }

    pub fn page_count(&self) -> usize {
        self.paging.as_ref().map_or(0, |paging| paging.pages.len())
    }

    /// The vector registers whose lanes are overwritten, whether they are active or not.
    pub fn registers(&self) -> impl Iterator<Item = PhysReg> {
        self.holders.iter().copied().chain(self.paging.as_ref().map(|paging| paging.ferry))
    }

    pub fn keep_holders_live(&self, body: &mut Body) {
        for index in 0..body.layout().len() {
            let block = body.layout()[index];
            for &holder in &self.holders {
                if index > 0 || body.live_ins(block).iter().all(|live_in| live_in.reg != holder) {
                    body.add_live_in(block, holder);
                }
            }
        }
    }

    /// The words of a register, lowest first.
    pub fn words_of(&self, body: &Body, place: impl Into<Place>, value: Operand) -> Result<Words, Error> {
        let (tables, mode) = (self.wave.tables, self.machine.hw_mode());
        let reg = value.phys().expect("registers are allocated");
        if tables.contains(self.rule.word, reg) {
            return Ok(Words::from_slice(&[reg]));
        }
        let mut parts: SmallVec<[_; 16]> =
            tables.sub_regs(reg).filter(|&(_, part)| tables.contains(self.rule.word, part)).collect();
        parts.sort_by_key(|&(index, _)| tables.sub_reg_range(index, mode));
        let units: usize = parts.iter().map(|&(_, part)| tables.units(part).len()).sum();
        if units != tables.units(reg).len() {
            let (name, class) = (tables.reg_name(reg), tables.class_name(self.rule.word));
            return Err(Error::invalid(body, place, format!("{name} is not made of members of {class}")));
        }
        Ok(parts.iter().map(|&(_, part)| part).collect())
    }

    /// Adds to `code` what fetches `value` if that is a definition, or else stores it. Its words have the
    /// numbers from `first` on.
    pub fn transfer(
        &self,
        body: &mut Body,
        value: Operand,
        words: &[PhysReg],
        first: usize,
        code: &mut Vec<Inst>,
    ) {
        let lanes = self.wave.table.lanes as usize;
        let mut done = 0;
        while done < words.len() {
            let number = first + done;
            let paged = number.checked_sub(self.holders.len() * lanes);
            let Some((paging, number)) = self.paging.as_ref().zip(paged) else {
                code.push(self.move_word(
                    body,
                    value,
                    words,
                    done,
                    self.holders[number / lanes],
                    number % lanes,
                ));
                done += 1;
                continue;
            };
            let (page, lane) = (paging.pages[number / paging.words_in_page], number % paging.words_in_page);
            let count = (words.len() - done).min(paging.words_in_page - lane);
            let moves =
                (0..count).map(|at| self.move_word(body, value, words, done + at, paging.ferry, lane + at));
            let moves: SmallVec<[Inst; 16]> = moves.collect();
            let start = code.len();
            code.extend(moves.iter().filter(|_| !value.is_def()));
            self.access_page(body, paging, page, lane..lane + count, value.is_def(), code);
            code.extend(moves.iter().filter(|_| value.is_def()));
            // What the ferry had before does not matter.
            for operand in body.operands_mut(code[start]) {
                if operand.is_use() && operand.phys() == Some(paging.ferry) {
                    operand.set(OperandFlags::UNDEF, true);
                }
            }
            done += count;
        }
    }

    fn move_word(
        &self,
        body: &mut Body,
        value: Operand,
        words: &[PhysReg],
        index: usize,
        holder: PhysReg,
        lane: usize,
    ) -> Inst {
        let mut word = value.untied().without(OperandFlags::LAST | OperandFlags::RENAMABLE);
        word.set_reg(words[index]);
        let inst = self.machine.move_lane(body, self.rule, word, holder, lane);
        // Some words of a tuple may have no value; a use of the whole says that this is known.
        if words.len() > 1 && !value.is_def() {
            let mut whole = value.without(OperandFlags::RENAMABLE).with(OperandFlags::IMPLICIT);
            whole.set(OperandFlags::LAST, value.is_kill() && index + 1 == words.len());
            body.push_operand(inst, whole);
        }
        inst
    }

    /// Moves some lanes between the ferry and a page, with no other register and no scalar condition.
    fn access_page(
        &self,
        body: &mut Body,
        paging: &Paging<'_>,
        page: StackSlot,
        lanes: std::ops::Range<usize>,
        loads: bool,
        code: &mut Vec<Inst>,
    ) {
        let (wave, ferry) = (self.wave, Operand::read(paging.ferry));
        let move_exec = |body: &mut Body, flags: OperandFlags, code: &mut Vec<Inst>| {
            for (&word, lane) in paging.exec_words.iter().zip(paging.words_in_page..) {
                let word = Operand::read(word).with(flags);
                code.push(self.machine.move_lane(body, self.rule, word, paging.ferry, lane));
            }
        };
        move_exec(body, OperandFlags::empty(), code);
        let (origin, bits) =
            (code[code.len() - 1], [lanes.len(), lanes.start].map(|it| Operand::imm(it as i64)));
        code.push(wave.binary(body, WaveOp::Bfm, wave.exec_operand(), bits, origin));
        if loads {
            self.machine.reload(body, paging.plan, ferry, page.into(), code);
            body.push_operand(code[code.len() - 1], ferry.with(OperandFlags::IMPLICIT));
        } else {
            self.machine.spill(body, paging.plan, ferry, page.into(), code);
        }
        move_exec(body, OperandFlags::DEF, code);
    }
}
