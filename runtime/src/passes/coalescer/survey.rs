//! What one sweep tells of the function as it was before the pass.

use std::hint::select_unpredictable;
use std::ops::{Index, IndexMut};

use crate::analysis::Numbering;
use crate::ir::{Body, Inst, Operand};
use crate::tables::{OpcodeId, PhysReg, VirtReg};

#[derive(Default)]
pub(super) struct Survey {
    pub numbering: Numbering,
    /// The indices of the COPYs and SUBREG_TO_REGs.
    pub copies: Vec<u32>,
    /// The debug instructions, each with the index that follows it.
    pub debug: Vec<(Inst, u32)>,
    /// The most virtual operands that an instruction has.
    pub most_mentions: u32,
    /// Longer than `mention_count`, so that the sweep can write before it knows whether to count.
    mentions: Vec<Mention>,
    mention_count: usize,
    values: Vec<Value>,
}

/// An operand that names a virtual register.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub operand: Operand,
    pub index: u32,
    pub position: u32,
}

impl Mention {
    #[inline]
    pub fn reg(&self) -> VirtReg {
        self.operand.virt().unwrap_or(VirtReg::new(0))
    }
}

/// The indices at which a virtual register is mentioned, and what becomes of it.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub first_read: u32,
    pub first_write: u32,
    pub last_write: u32,
    pub last: u32,
    /// The operands that use it and have not been removed.
    pub uses: u32,
    /// The reserved register that takes its place.
    pub replacement: Option<PhysReg>,
    pub is_removed: bool,
}

impl Value {
    const UNSEEN: Self = Self {
        first_read: u32::MAX,
        first_write: u32::MAX,
        last_write: 0,
        last: 0,
        uses: 0,
        replacement: None,
        is_removed: false,
    };

    /// Whether it is written, with nothing kept, before the layout first reads it.
    #[inline]
    pub fn starts_afresh(&self) -> bool {
        self.first_write < self.first_read
    }

    /// The index of the instruction that writes it, if only one does, and it starts afresh there.
    #[inline]
    pub fn only_write(&self) -> Option<u32> {
        (self.first_write == self.last_write && self.starts_afresh()).then_some(self.first_write)
    }

    #[inline]
    fn note(&mut self, operand: Operand, index: u32) {
        let writes = operand.is_def();
        let reads = !writes | operand.sub_reg().is_some() & !operand.is_undef();
        self.first_read = self.first_read.min(select_unpredictable(reads, index, u32::MAX));
        self.first_write = self.first_write.min(select_unpredictable(writes, index, u32::MAX));
        self.last_write = select_unpredictable(writes, index, self.last_write);
        self.last = index;
        self.uses += u32::from(!writes);
    }
}

impl Survey {
    pub fn sweep(&mut self, body: &Body) {
        self.numbering.reset(body);
        self.copies.clear();
        self.debug.clear();
        let (mut count, mut most) = (0, 0);
        for &block in body.layout() {
            let mut index = self.numbering.push_boundary();
            for &inst in body.insts(block) {
                if body.is_debug(inst) {
                    self.debug.push((inst, index + 1));
                    continue;
                }
                index = self.numbering.push(inst);
                if matches!(body.opcode(inst), OpcodeId::COPY | OpcodeId::SUBREG_TO_REG) {
                    self.copies.push(index);
                }
                let (operands, first) = (body.operands(inst), count);
                if self.mentions.len() < count + operands.len() {
                    let filler = Mention { operand: Operand::NO_REG, index, position: 0 };
                    self.mentions.resize(count + operands.len() + 256, filler);
                }
                // Which operands are virtual is hard to predict, so this loop has no branch.
                for (position, &operand) in (0..).zip(operands) {
                    self.mentions[count] = Mention { operand, index, position };
                    count += usize::from(operand.virt().is_some());
                }
                most = most.max(count - first);
            }
        }
        self.numbering.push_boundary();
        (self.mention_count, self.most_mentions) = (count, most as u32);
        self.values.clear();
        self.values.resize(body.virt_reg_count(), Value::UNSEEN);
        for mention in &self.mentions[..count] {
            self.values[mention.reg().index()].note(mention.operand, mention.index);
        }
    }

    /// The virtual operands, in the order of the code.
    #[inline]
    pub fn mentions(&self) -> &[Mention] {
        &self.mentions[..self.mention_count]
    }

    /// Forgets the mentions that `keep` rejects.
    #[inline]
    pub fn retain_mentions(&mut self, keep: impl Fn(&Mention) -> bool) {
        let mut count = 0;
        for turn in 0..self.mention_count {
            self.mentions[count] = self.mentions[turn];
            count += usize::from(keep(&self.mentions[turn]));
        }
        self.mention_count = count;
    }

    #[inline]
    pub fn are_in_one_block(&self, a: u32, b: u32) -> bool {
        self.numbering.position_of_index(a) == self.numbering.position_of_index(b)
    }

    /// Makes room for a register that the pass has added.
    pub fn add_value(&mut self) {
        self.values.push(Value::UNSEEN);
    }
}

impl Index<VirtReg> for Survey {
    type Output = Value;

    #[inline]
    fn index(&self, reg: VirtReg) -> &Value {
        &self.values[reg.index()]
    }
}

impl IndexMut<VirtReg> for Survey {
    #[inline]
    fn index_mut(&mut self, reg: VirtReg) -> &mut Value {
        &mut self.values[reg.index()]
    }
}
