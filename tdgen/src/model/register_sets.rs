//! Evaluates the dags that spell ordered sets of registers, such as `(sub (sequence "X%u", 0, 31), X2)`.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::lookup::RecordIds;
use super::{MAX_ENTITIES, Model, RegId};
use crate::Error;
use crate::records::{Dag, Record, RecordId, Records, Value, ValueKind};

/// How deeply sets may be defined by other sets.
const MAX_DEPTH: usize = 200;

const OPERATORS: &str = "add, sub, and, shl, trunc, rotl, rotr, decimate, interleave and sequence";

type Set = Rc<[RegId]>;

/// Evaluates sets, each only once.
pub(super) struct SetReader<'a> {
    records: &'a Records,
    ids: &'a RecordIds,
    named: FxHashMap<RecordId, Set>,
    dags: FxHashMap<Value<'a>, Set>,
    depth: usize,
    /// The registers made by `RegisterTuples` that `ids` did not know yet. Their ids follow those of
    /// the written registers.
    pub new_tuples: Vec<Tuple<'a>>,
}

/// A register made by zipping the columns of a `RegisterTuples` def.
pub(super) struct Tuple<'a> {
    pub def: Record<'a>,
    pub row: usize,
    pub parts: Vec<RegId>,
}

impl Model {
    /// Evaluates an ordered set of registers. Errors point at the record `at`.
    ///
    /// A set is a register, a `RegisterClass`, a `RegisterTuples`, a `CalleeSavedRegs`, a list of sets,
    /// or a dag with one of the operators `add`, `sub`, `and`, `shl`, `trunc`, `rotl`, `rotr`,
    /// `decimate`, `interleave` and `sequence`.
    pub fn register_set<'a>(
        &'a self,
        records: &'a Records,
        value: Value<'a>,
        at: Record<'a>,
    ) -> Result<Vec<RegId>, Error> {
        Ok(SetReader::new(records, &self.ids).value(value, at)?.to_vec())
    }
}

impl<'a> SetReader<'a> {
    pub fn new(records: &'a Records, ids: &'a RecordIds) -> Self {
        let (named, dags) = Default::default();
        Self { records, ids, named, dags, depth: 0, new_tuples: Vec::new() }
    }

    pub fn value(&mut self, value: Value<'a>, at: Record<'a>) -> Result<Set, Error> {
        match value.kind() {
            ValueKind::Record(record) => self.named(record, at),
            ValueKind::List(items) => self.nested(at, |this| this.union(items.iter(), at)).map(Set::from),
            ValueKind::Dag(dag) => {
                if let Some(set) = self.dags.get(&value) {
                    return Ok(set.clone());
                }
                let set = Set::from(self.nested(at, |this| this.dag(dag, value, at))?);
                self.dags.insert(value, set.clone());
                Ok(set)
            }
            _ => Err(at.error(format!("`{value}` is not a register or a set of registers"))),
        }
    }

    /// The registers that a def stands for.
    pub fn named(&mut self, record: Record<'a>, at: Record<'a>) -> Result<Set, Error> {
        if let Some(set) = self.named.get(&record.record_id()) {
            return Ok(set.clone());
        }
        let set = if let Some(&reg) = self.ids.regs.get(&record.record_id()) {
            Set::from([reg])
        } else if let Some(regs) = self.ids.tuples.get(&record.record_id()) {
            Set::from(regs.as_slice())
        } else if record.is_a("RegisterTuples") {
            self.nested(record, |this| this.zip(record))?.into()
        } else if record.is_a("RegisterClass") {
            self.nested(record, |this| this.value(record.get("MemberList")?, record))?
        } else if record.is_a("CalleeSavedRegs") {
            self.nested(record, |this| this.value(record.get("SaveList")?, record))?
        } else {
            return Err(at.error(format!("`{}` is not a register or a set of registers", record.name())));
        };
        self.named.insert(record.record_id(), set.clone());
        Ok(set)
    }

    fn nested<T>(
        &mut self,
        at: Record<'a>,
        read: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.depth == MAX_DEPTH {
            return Err(at.error(format!("this register set holds itself, or nests over {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn dag(&mut self, dag: Dag<'a>, whole: Value<'a>, at: Record<'a>) -> Result<Vec<RegId>, Error> {
        let operator = dag.operator().to::<Record>().map_or("", |record| record.name());
        let args: Vec<Value<'a>> = dag.args().map(|(value, _)| value).collect();
        let misuse = |form: &str| at.error(format!("`{whole}` should have the form `({operator} {form})`"));
        match operator {
            "add" => self.union(args.into_iter(), at),
            "sub" | "and" => {
                let keep = operator == "and";
                if args.len() < 2 || keep && args.len() > 2 {
                    return Err(misuse(if keep { "SET, SET" } else { "SET, SET..." }));
                }
                let first = self.value(args[0], at)?;
                let others = self.union(args[1..].iter().copied(), at)?;
                let others: FixedBitSet = others.iter().map(|reg| reg.index()).collect();
                Ok(first.iter().copied().filter(|reg| others.contains(reg.index()) == keep).collect())
            }
            "shl" | "trunc" | "decimate" | "rotl" | "rotr" => {
                let (least, form) = match operator {
                    "decimate" => (1, "SET, N>0"),
                    "shl" | "trunc" => (0, "SET, N>=0"),
                    _ => (i64::MIN, "SET, N"),
                };
                let count = args.get(1).and_then(|count| count.to::<i64>());
                let count = count.filter(|&count| count >= least && args.len() == 2);
                let count = count.ok_or_else(|| misuse(form))?;
                Ok(reshape(operator, &self.value(args[0], at)?, count))
            }
            "interleave" => {
                let sets = self.each(&args, at)?;
                let rows = sets.iter().map(|set| set.len()).max().unwrap_or(0);
                let row = |row| sets.iter().filter_map(move |set| set.get(row).copied());
                Ok(first_occurrences((0..rows).flat_map(row).collect()))
            }
            "sequence" => {
                let sequence = Sequence::parse(&args);
                self.sequence(sequence.ok_or_else(|| misuse("\"R%u\", FROM, TO[, STEP]"))?, whole, at)
            }
            _ => Err(at.error(format!("`{}` is not a set operator; those are {OPERATORS}", dag.operator()))),
        }
    }

    fn each(&mut self, values: &[Value<'a>], at: Record<'a>) -> Result<Vec<Set>, Error> {
        values.iter().map(|&value| self.value(value, at)).collect()
    }

    fn union(
        &mut self,
        values: impl Iterator<Item = Value<'a>>,
        at: Record<'a>,
    ) -> Result<Vec<RegId>, Error> {
        let mut all = Vec::new();
        for value in values {
            all.extend_from_slice(&self.value(value, at)?);
        }
        Ok(first_occurrences(all))
    }

    fn sequence(
        &mut self,
        sequence: Sequence,
        whole: Value<'a>,
        at: Record<'a>,
    ) -> Result<Vec<RegId>, Error> {
        let mut all = Vec::new();
        for name in sequence.names() {
            let missing = || at.error(format!("`{whole}` names `{name}`, which is not defined"));
            all.extend_from_slice(&self.named(self.records.def(&name).ok_or_else(missing)?, at)?);
        }
        Ok(first_occurrences(all))
    }

    fn zip(&mut self, def: Record<'a>) -> Result<Vec<RegId>, Error> {
        let columns: Vec<Value<'a>> = def.get("SubRegs")?;
        let indices = def.get::<Vec<Record>>("SubRegIndices")?.len();
        if indices != columns.len() || indices < 2 {
            return Err(def.error(format!(
                "tuples need two or more sets and an index for each, not {} sets and {indices} indices",
                columns.len()
            )));
        }
        let columns = self.each(&columns, def)?;
        let rows = columns.iter().map(|column| column.len()).min().unwrap_or(0);
        let first = self.ids.regs.len() + self.new_tuples.len();
        if first + rows > MAX_ENTITIES {
            return Err(def.error(format!("a target may have at most {MAX_ENTITIES} registers")));
        }
        let tuple = |row| Tuple { def, row, parts: columns.iter().map(|column| column[row]).collect() };
        self.new_tuples.extend((0..rows).map(tuple));
        Ok((first..first + rows).map(RegId::new).collect())
    }
}

/// The arguments of `sequence`.
struct Sequence<'a> {
    prefix: &'a str,
    suffix: &'a str,
    /// Numbers are padded with zeros to this many digits.
    width: usize,
    from: u32,
    to: u32,
    step: usize,
}

impl<'a> Sequence<'a> {
    fn parse(args: &[Value<'a>]) -> Option<Self> {
        let (&[format, from, to], rest) = args.split_first_chunk()?;
        let number = |value: Value| u32::try_from(value.to::<i64>()?).ok();
        let step = match rest {
            [] => 1,
            &[step] => number(step).filter(|&step| step > 0)? as usize,
            _ => return None,
        };
        let (prefix, conversion) = format.to::<&str>()?.split_once('%')?;
        let (width, suffix) = conversion.split_once(['u', 'd', 'i'])?;
        let width = if width.is_empty() { 0 } else { width.strip_prefix('0')?.parse::<u8>().ok()?.into() };
        Some(Self { prefix, suffix, width, from: number(from)?, to: number(to)?, step })
    }

    fn names(&self) -> impl Iterator<Item = String> {
        let &Self { prefix, suffix, width, from, to, step } = self;
        (0..=from.abs_diff(to)).step_by(step).map(move |distance| {
            let number = if from <= to { from + distance } else { from - distance };
            format!("{prefix}{number:0width$}{suffix}")
        })
    }
}

/// Applies an operator that takes a set and a number.
fn reshape(operator: &str, set: &[RegId], count: i64) -> Vec<RegId> {
    let clamped = count.clamp(0, set.len() as i64) as usize;
    let turns = count.checked_rem_euclid(set.len() as i64).unwrap_or(0) as usize;
    let mut set = set.to_vec();
    match operator {
        "shl" => drop(set.drain(..clamped)),
        "trunc" => set.truncate(clamped),
        "rotl" => set.rotate_left(turns),
        "rotr" => set.rotate_right(turns),
        _ => set = set.into_iter().step_by(clamped.max(1)).collect(),
    }
    set
}

fn first_occurrences(mut regs: Vec<RegId>) -> Vec<RegId> {
    let mut seen = FixedBitSet::with_capacity(regs.iter().max().map_or(0, |reg| reg.index() + 1));
    regs.retain(|reg| !seen.put(reg.index()));
    regs
}
