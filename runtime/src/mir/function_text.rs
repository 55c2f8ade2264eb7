//! What is left of a function's text once its body has been read.

use std::borrow::Cow;
use std::ops::Range;

use super::write;
use super::yaml::Node;
use crate::Place;
use crate::ir::{Block, Body, Inst, Properties};

/// The text that a [`Body`] was read from, with holes where passes may have changed something.
#[derive(Default)]
pub struct FunctionText<'a> {
    pub(super) text: &'a str,
    pub(super) span: Range<usize>,
    /// The column of the document's keys.
    pub(super) indentation: usize,
    /// In order. A field that the text lacks has an empty span.
    pub(super) holes: Vec<(Range<usize>, Hole<'a>)>,
    /// By stack slot.
    pub(super) objects: Vec<ObjectText<'a>>,
    /// By virtual register, whether the text gave it a class.
    pub(super) has_class: Vec<bool>,
    pub(super) lists_registers: bool,
    /// The comments after immediates, from number 1.
    pub(super) comments: Vec<&'a str>,
    /// The calls that have a `CustomRegMask`, in order.
    pub(super) custom_masks: Vec<(Inst, &'a str)>,
    pub(super) name_position: u32,
    /// 0 for a number that no block has.
    pub(super) block_positions: Vec<u32>,
    pub(super) inst_positions: Vec<u32>,
    /// These three are as they were when the function had been read.
    pub(super) properties: Properties,
    pub(super) max_alignment: u32,
    pub(super) attribute_count: usize,
}

pub(super) enum Hole<'a> {
    Property(&'static str, Properties),
    Registers,
    Arguments,
    FixedStack,
    Stack,
    /// A list whose items name a call by its block and offset.
    Calls(&'a str, Vec<(Inst, Node<'a>)>),
    FunctionInfo(Node<'a>),
    Code,
    /// The value alone, where the holes above are whole fields.
    MaxAlignment,
    /// The value, and what has to stand around it where the text lacks the key.
    StackSize(&'static str, Cow<'static, str>),
    /// The number of a block that was too large to keep.
    BlockNumber(Block),
}

pub(super) const PROPERTIES: [(&str, Properties); 3] =
    [("noPhis", Properties::NO_PHIS), ("isSSA", Properties::SSA), ("noVRegs", Properties::NO_VIRT_REGS)];

pub(super) struct ObjectText<'a> {
    pub number: u32,
    pub node: Node<'a>,
    pub offset: i64,
    pub size: u64,
    pub alignment: u32,
}

impl FunctionText<'_> {
    /// Appends the function's document, with `body` as it is now. The markers around it belong to
    /// [`Module::text_before`](super::Module::text_before).
    pub fn write(&self, body: &Body, out: &mut String) {
        write::over(self, body, out);
    }

    /// An instruction that a pass made stands for the next one that was read.
    pub(super) fn position(&self, body: &Body, place: Place) -> usize {
        let of_block =
            |block: Block| self.block_positions.get(block.index()).filter(|&&position| position != 0);
        let of_inst = |inst: &Inst| self.inst_positions.get(inst.index());
        let position = match place {
            Place::Function => None,
            Place::Block(block) => of_block(block),
            Place::Inst(inst) => of_inst(&inst).or_else(|| {
                let &block = body.layout().iter().find(|&&block| body.insts(block).contains(&inst))?;
                body.insts(block)
                    .iter()
                    .skip_while(|&&other| other != inst)
                    .find_map(of_inst)
                    .or(of_block(block))
            }),
        };
        *position.unwrap_or(&self.name_position) as usize
    }
}
