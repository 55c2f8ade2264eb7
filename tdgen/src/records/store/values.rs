//! Values as 32-bit ids.
//!
//! `?`, bits, most ints, strings and defs are held in the id itself. Everything else is a node:
//! an operator, a type and a list of operands, interned so that equal values have equal ids.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::symbols::widen;
use super::{Slot, Symbol, Symbols, TypeId};

/// Bit 31 says that the value is pending, bits 30 to 28 what the other 28 hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Val(u32);

pub(crate) enum Shape {
    Unset,
    Bit(bool),
    Int,
    Text(Symbol),
    Def(Slot),
    Node,
}

/// Which substitutions can change a value. The evaluator gives the bits their meaning.
pub(crate) type Mask = u32;

/// What a node is. Operands are those of the bang operator of the same name unless listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// The bits, least significant first.
    Bits,
    List,
    /// The operator and then each argument, every one followed by its name or `?`.
    Dag,
    /// The name.
    Variable,
    /// The number in `anonymous_N`. It is open to change until its def is complete.
    AnonymousName,
    /// A value and the index of one of its bits.
    BitOf,
    /// A record and the name of one of its fields.
    FieldOf,
    /// `Class<...>`: the class, then each argument's position or variable, and its value.
    Instance,
    /// `list[index]`.
    Element,
    /// `list[indices]`.
    Slice,
    /// `first...last`.
    Through,
    /// The value, and the type asked about as an int. So too `Exists`.
    IsA,
    Exists,
    /// The pattern.
    Instances,
    /// The variable's name, the sequence and the body. So too `Filter`.
    Foreach,
    Filter,
    /// The start, the list, the names of both variables and the body.
    Foldl,
    Add,
    And,
    Cast,
    Con,
    Cond,
    Div,
    Empty,
    Eq,
    Find,
    Ge,
    GetDagArg,
    GetDagName,
    GetDagOperator,
    GetDagOpName,
    Gt,
    Head,
    If,
    Initialized,
    Interleave,
    Le,
    ListConcat,
    ListFlatten,
    ListRemove,
    ListSplat,
    LogTwo,
    Lt,
    /// `!dag`.
    MakeDag,
    Match,
    Mul,
    Ne,
    Not,
    Or,
    Range,
    Repr,
    SetDagArg,
    SetDagName,
    SetDagOperator,
    SetDagOpName,
    Shl,
    Size,
    Sra,
    Srl,
    StrConcat,
    Sub,
    Subst,
    Substr,
    Tail,
    ToLower,
    ToUpper,
    Xor,
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub op: Op,
    pub depth: u16,
    pub ty: TypeId,
    pub mask: Mask,
    /// How many parts it has when written out, shared ones counted each time.
    pub weight: u32,
    first_operand: u32,
    operand_count: u32,
    /// The substitution that last visited this node, and what it made of it. None visits bits that are
    /// not pending, which keep their number here.
    pub memo: (u32, Val),
}

#[derive(Default)]
pub(crate) struct Values {
    nodes: Vec<Node>,
    operands: Vec<Val>,
    table: HashTable<(u32, Val)>,
    wide_ints: Vec<i64>,
    wide_int_ids: FxHashMap<i64, Val>,
}

const PENDING: u32 = 1 << 31;
const TAG_SHIFT: u32 = 28;
const PAYLOAD: u32 = (1 << TAG_SHIFT) - 1;
const INT: u32 = 1;
const WIDE_INT: u32 = 2;
const STRING: u32 = 3;
const CODE: u32 = 4;
const DEF: u32 = 5;
const NODE: u32 = 6;

impl Val {
    pub const UNSET: Val = Val(2);

    const fn new(tag: u32, payload: u32) -> Val {
        Val(tag << TAG_SHIFT | payload)
    }

    pub const fn bit(bit: bool) -> Val {
        Val(bit as u32)
    }

    /// An int that is known to be small, such as an index.
    pub const fn index(index: usize) -> Val {
        Val::new(INT, index as u32)
    }

    pub const fn string(text: Symbol) -> Val {
        Val::new(STRING, text.0)
    }

    /// A string that prints as `[{...}]`.
    pub const fn code(text: Symbol) -> Val {
        Val::new(CODE, text.0)
    }

    pub const fn def(slot: Slot) -> Val {
        Val::new(DEF, slot.0)
    }

    /// Whether it holds a variable or an operator that is yet to be worked out.
    pub fn is_pending(self) -> bool {
        self.0 & PENDING != 0
    }

    pub fn is_code(self) -> bool {
        self.tag() == CODE
    }

    pub fn is_int(self) -> bool {
        matches!(self.tag(), INT | WIDE_INT)
    }

    pub fn shape(self) -> Shape {
        match self.tag() {
            INT | WIDE_INT => Shape::Int,
            STRING | CODE => Shape::Text(self.symbol()),
            DEF => Shape::Def(self.slot()),
            NODE => Shape::Node,
            _ if self == Val::UNSET => Shape::Unset,
            _ => Shape::Bit(self.0 == 1),
        }
    }

    pub fn as_bit(self) -> Option<bool> {
        (self.0 < 2).then_some(self.0 == 1)
    }

    pub fn as_text(self) -> Option<Symbol> {
        matches!(self.tag(), STRING | CODE).then(|| self.symbol())
    }

    pub fn as_def(self) -> Option<Slot> {
        (self.tag() == DEF).then(|| self.slot())
    }

    /// The inverse of [`Val::string`].
    pub fn symbol(self) -> Symbol {
        Symbol(self.0 & PAYLOAD)
    }

    /// The inverse of [`Val::def`].
    pub fn slot(self) -> Slot {
        Slot(self.0 & PAYLOAD)
    }

    /// The inverse of [`Val::index`].
    pub fn payload(self) -> usize {
        (self.0 & PAYLOAD) as usize
    }

    fn tag(self) -> u32 {
        self.0 >> TAG_SHIFT & 7
    }
}

impl Node {
    /// Where its operands are, for [`Values::operand_at`].
    pub fn operand_positions(&self) -> Range<usize> {
        self.first_operand as usize..(self.first_operand + self.operand_count) as usize
    }
}

impl Values {
    pub fn int(&mut self, int: i64) -> Val {
        if (-(1 << (TAG_SHIFT - 1))..1 << (TAG_SHIFT - 1)).contains(&int) {
            return Val::new(INT, int as u32 & PAYLOAD);
        }
        *self.wide_int_ids.entry(int).or_insert_with(|| {
            self.wide_ints.push(int);
            Val::new(WIDE_INT, self.wide_ints.len() as u32 - 1)
        })
    }

    pub fn as_int(&self, value: Val) -> Option<i64> {
        match value.tag() {
            INT => Some(i64::from((value.0 << (32 - TAG_SHIFT)) as i32 >> (32 - TAG_SHIFT))),
            WIDE_INT => Some(self.wide_ints[value.payload()]),
            _ => None,
        }
    }

    /// The number that an int, a bit or fully known bits stand for.
    pub fn as_number(&self, value: Val) -> Option<i64> {
        if value.is_pending() {
            return None;
        }
        match self.op(value) {
            Some(Op::Bits) => self.as_int(self.node(value).memo.1),
            _ => self.as_int(value).or_else(|| value.as_bit().map(i64::from)),
        }
    }

    /// The node of a value whose shape is [`Shape::Node`], as every pending value's is.
    pub fn node(&self, value: Val) -> &Node {
        &self.nodes[value.payload()]
    }

    pub fn remember(&mut self, value: Val, stamp: u32, result: Val) {
        self.nodes[value.payload()].memo = (stamp, result);
    }

    pub fn ty(&self, value: Val) -> TypeId {
        self.node(value).ty
    }

    pub fn op(&self, value: Val) -> Option<Op> {
        (value.tag() == NODE).then(|| self.node(value).op)
    }

    pub fn mask(&self, value: Val) -> Mask {
        if value.is_pending() { self.node(value).mask } else { 0 }
    }

    pub fn weight(&self, value: Val) -> usize {
        if value.tag() == NODE { self.node(value).weight as usize } else { 1 }
    }

    pub fn operands(&self, value: Val) -> &[Val] {
        &self.operands[self.node(value).operand_positions()]
    }

    pub fn operands_if(&self, op: Op, value: Val) -> Option<&[Val]> {
        (self.op(value) == Some(op)).then(|| self.operands(value))
    }

    pub fn operand_at(&self, position: usize) -> Val {
        self.operands[position]
    }

    /// The one node with these parts. If it is new, its mask is its operands' and what `own_mask` adds.
    pub fn intern(
        &mut self,
        symbols: &Symbols,
        op: Op,
        ty: TypeId,
        operands: &[Val],
        own_mask: impl Fn(&Self) -> Mask,
    ) -> Val {
        let hash = FxBuildHasher.hash_one((op, ty, operands)) as u32;
        let same = |&(other, value): &(u32, Val)| {
            other == hash && {
                let node = self.node(value);
                node.op == op && node.ty == ty && self.operands(value).iter().eq(operands)
            }
        };
        if let Some(&(_, value)) = self.table.find(widen(hash), same) {
            return value;
        }
        let mut node = Node {
            op,
            depth: 1,
            ty,
            mask: own_mask(self),
            weight: operands.len() as u32 + 1,
            first_operand: self.operands.len() as u32,
            operand_count: operands.len() as u32,
            memo: (0, Val::UNSET),
        };
        let mut pending = if matches!(op, Op::Bits | Op::List | Op::Dag) { 0 } else { PENDING };
        for text in operands.iter().filter_map(|operand| operand.as_text()) {
            node.weight = node.weight.saturating_add(symbols.length(text) / 16);
        }
        for &operand in operands.iter().filter(|operand| operand.tag() == NODE) {
            let inner = self.node(operand);
            node.mask |= inner.mask;
            node.depth = node.depth.max(inner.depth.saturating_add(1));
            node.weight = node.weight.saturating_add(inner.weight);
            pending |= operand.0 & PENDING;
        }
        if op == Op::Bits && pending == 0 {
            let mut bits = operands.iter().enumerate();
            let number =
                bits.try_fold(0, |sum, (index, bit)| Some(sum | i64::from(bit.as_bit()?) << (index % 64)));
            node.memo.1 = number.map_or(Val::UNSET, |number| self.int(number));
        }
        let value = Val(Val::new(NODE, self.nodes.len() as u32).0 | pending);
        self.nodes.push(node);
        self.operands.extend_from_slice(operands);
        self.table.insert_unique(widen(hash), (hash, value), |&(hash, _)| widen(hash));
        value
    }

    pub fn bytes_used(&self) -> usize {
        self.nodes.len() * (size_of::<Node>() + 20) + self.operands.len() * 4 + self.wide_ints.len() * 48
    }
}

/// The spelling of each bang operator.
const BANG_OPERATORS: [(&str, Op); 56] = [
    ("add", Op::Add),
    ("and", Op::And),
    ("cast", Op::Cast),
    ("con", Op::Con),
    ("cond", Op::Cond),
    ("dag", Op::MakeDag),
    ("div", Op::Div),
    ("empty", Op::Empty),
    ("eq", Op::Eq),
    ("exists", Op::Exists),
    ("filter", Op::Filter),
    ("find", Op::Find),
    ("foldl", Op::Foldl),
    ("foreach", Op::Foreach),
    ("ge", Op::Ge),
    ("getdagarg", Op::GetDagArg),
    ("getdagname", Op::GetDagName),
    ("getdagop", Op::GetDagOperator),
    ("getdagopname", Op::GetDagOpName),
    ("gt", Op::Gt),
    ("head", Op::Head),
    ("if", Op::If),
    ("initialized", Op::Initialized),
    ("instances", Op::Instances),
    ("interleave", Op::Interleave),
    ("isa", Op::IsA),
    ("le", Op::Le),
    ("listconcat", Op::ListConcat),
    ("listflatten", Op::ListFlatten),
    ("listremove", Op::ListRemove),
    ("listsplat", Op::ListSplat),
    ("logtwo", Op::LogTwo),
    ("lt", Op::Lt),
    ("match", Op::Match),
    ("mul", Op::Mul),
    ("ne", Op::Ne),
    ("not", Op::Not),
    ("or", Op::Or),
    ("range", Op::Range),
    ("repr", Op::Repr),
    ("setdagarg", Op::SetDagArg),
    ("setdagname", Op::SetDagName),
    ("setdagop", Op::SetDagOperator),
    ("setdagopname", Op::SetDagOpName),
    ("shl", Op::Shl),
    ("size", Op::Size),
    ("sra", Op::Sra),
    ("srl", Op::Srl),
    ("strconcat", Op::StrConcat),
    ("sub", Op::Sub),
    ("subst", Op::Subst),
    ("substr", Op::Substr),
    ("tail", Op::Tail),
    ("tolower", Op::ToLower),
    ("toupper", Op::ToUpper),
    ("xor", Op::Xor),
];

impl Op {
    pub fn from_spelling(spelling: &str) -> Option<Op> {
        let position = BANG_OPERATORS.binary_search_by_key(&spelling, |&(spelling, _)| spelling).ok()?;
        Some(BANG_OPERATORS[position].1)
    }

    /// What follows the `!`, or nothing for a node that is not a bang operator.
    pub fn spelling(self) -> &'static str {
        BANG_OPERATORS.iter().find(|&&(_, op)| op == self).map_or("", |&(spelling, _)| spelling)
    }

    pub fn spellings() -> impl Iterator<Item = &'static str> {
        BANG_OPERATORS.iter().map(|&(spelling, _)| spelling)
    }
}
