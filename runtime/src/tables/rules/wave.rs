//! The registers and instructions that work on lane masks. The prelude's `Wave.td` explains each role.

use core::fmt;
use core::marker::PhantomData;

use super::Template;
use crate::tables::storage::Array;
use crate::tables::{ClassId, OpNameId, OpcodeId, PhysReg, Tables, Target, TargetEnum};

macro_rules! roles {
    ($(#[$doc:meta])* $kind:ident: $($name:ident)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum $kind {
            $(#[doc = concat!("The wave table's `", stringify!($name), "`.")] $name,)*
        }

        impl $kind {
            /// All of them.
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

roles! {
    /// What an instruction does with lane masks, whatever their size.
    WaveOp:
    And Or Xor AndN2 OrN2 Nand Nor Xnor
    MovTerm AndTerm OrTerm XorTerm AndN2Term
    AndSaveExec OrSaveExec XorSaveExec AndN2SaveExec OrN2SaveExec NandSaveExec NorSaveExec XnorSaveExec AndSaveExecTerm
    Mov CMov Wqm CSelect Bfm
    Branch BranchIfExecZero BranchIfExecNonZero BranchIfVccZero BranchIfVccNonZero EndProgram
    If Else IfBreak Loop WaterfallLoop EndRegion
    LaneSelect
}

roles! {
    /// An operand of a [`WaveOp`], whatever the target calls it.
    WaveOperand: Result Source0 Source1 Source2 Condition Saved Target
}

impl WaveOp {
    /// The form of a logical operation that works on exec and saves its old value.
    pub fn saving_exec(self) -> Option<Self> {
        Some(match self {
            Self::And => Self::AndSaveExec,
            Self::Or => Self::OrSaveExec,
            Self::Xor => Self::XorSaveExec,
            Self::AndN2 => Self::AndN2SaveExec,
            Self::OrN2 => Self::OrN2SaveExec,
            Self::Nand => Self::NandSaveExec,
            Self::Nor => Self::NorSaveExec,
            Self::Xnor => Self::XnorSaveExec,
            _ => return None,
        })
    }

    /// The ordinary form of an operation that poses as a terminator.
    pub fn without_terminator(self) -> Option<Self> {
        Some(match self {
            Self::MovTerm => Self::Mov,
            Self::AndTerm => Self::And,
            Self::OrTerm => Self::Or,
            Self::XorTerm => Self::Xor,
            Self::AndN2Term => Self::AndN2,
            _ => return None,
        })
    }
}

/// The lane masks of one size of wave.
#[derive(Debug)]
pub struct WaveTable {
    /// The number of lanes.
    pub lanes: u32,
    /// The mask of the active lanes.
    pub exec: PhysReg,
    /// The mask that branches on a condition test.
    pub vcc: Option<PhysReg>,
    /// The class of a new mask.
    pub mask_class: ClassId,
    /// Instructions that switch lanes off for good.
    pub kills: &'static [OpcodeId],
    /// Comparisons that give the mask of the lanes in which their two sources differ.
    pub lanes_not_equal: &'static [OpcodeId],
    #[doc(hidden)]
    pub roles: WaveRoles,
}

const SLOTS: usize = 512;

type Positions<'a> = &'a [(WaveOperand, u16)];

#[doc(hidden)]
pub struct WaveRoles {
    opcodes: [Option<OpcodeId>; WaveOp::ALL.len()],
    /// By opcode, probed linearly. Most slots are empty, so that most opcodes are ruled out at once.
    slots: [Option<WaveOp>; SLOTS],
    positions: [[Option<u16>; WaveOperand::ALL.len()]; WaveOp::ALL.len()],
    operand_names: [&'static [OpNameId]; WaveOperand::ALL.len()],
}

impl WaveRoles {
    pub const fn new(
        mut roles: &[(WaveOp, (OpcodeId, Positions<'_>))],
        mut names: &[(WaveOperand, &'static [OpNameId])],
    ) -> Self {
        let mut new =
            Self { opcodes: [None; _], slots: [None; _], positions: [[None; _]; _], operand_names: [&[]; _] };
        while let [(role, (opcode, positions)), rest @ ..] = roles {
            let mut positions = *positions;
            while let [(operand, position), rest @ ..] = positions {
                new.positions[*role as usize][*operand as usize] = Some(*position);
                positions = rest;
            }
            new.opcodes[*role as usize] = Some(*opcode);
            let mut slot = opcode.index();
            while new.slots[slot % SLOTS].is_some() {
                slot += 1;
            }
            new.slots[slot % SLOTS] = Some(*role);
            roles = rest;
        }
        while let [(operand, list), rest @ ..] = names {
            new.operand_names[*operand as usize] = list;
            names = rest;
        }
        new
    }
}

impl fmt::Debug for WaveRoles {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(WaveOp::ALL.iter().zip(self.opcodes)).finish()
    }
}

impl WaveTable {
    /// The instruction that has a role, if the target has one.
    #[inline]
    pub fn opcode(&self, role: WaveOp) -> Option<OpcodeId> {
        self.roles.opcodes[role as usize]
    }

    /// The role of an instruction, if it has one.
    #[inline]
    pub fn role(&self, opcode: OpcodeId) -> Option<WaveOp> {
        let mut slot = opcode.index();
        loop {
            let role = self.roles.slots[slot % SLOTS]?;
            if self.opcode(role) == Some(opcode) {
                return Some(role);
            }
            slot += 1;
        }
    }

    /// The position of an operand in the instruction that has a role.
    #[inline]
    pub fn position_in(&self, role: WaveOp, operand: WaveOperand) -> Option<usize> {
        self.roles.positions[role as usize][operand as usize].map(usize::from)
    }

    /// The position of an operand in any instruction, by the names that the table gives it.
    #[inline]
    pub fn position(&self, tables: &Tables, opcode: OpcodeId, operand: WaveOperand) -> Option<usize> {
        match self.role(opcode) {
            Some(role) => self.position_in(role, operand),
            None => self.find_position(tables, opcode, operand),
        }
    }

    fn find_position(&self, tables: &Tables, opcode: OpcodeId, operand: WaveOperand) -> Option<usize> {
        self.roles.operand_names[operand as usize].iter().find_map(|&name| tables.operand_index(opcode, name))
    }
}

/// How spill slots of scalar registers become lanes of vector registers.
#[derive(Debug)]
pub struct LaneSpills {
    /// The kind of storage that the slots have.
    pub stack_id: &'static str,
    /// The scalar registers that fill one lane.
    pub word: ClassId,
    /// The vector registers whose lanes are used.
    pub holders: ClassId,
    /// Puts a word into a lane. The given operands are the word, the holder and the lane's number.
    pub write: Template,
    /// Takes a word from a lane, with the same operands.
    pub read: Template,
    /// Whether the function leaves all lanes of its holders as it found them.
    pub saves_holders: bool,
}

/// Comparisons that write a mask, each with the one that narrows exec instead.
pub struct ExecComparisons(Array<OpcodeId>);

impl ExecComparisons {
    #[doc(hidden)]
    pub const fn new(sorted_pairs: Array<OpcodeId>) -> Self {
        Self(sorted_pairs)
    }

    /// The twin of a comparison, if it has one.
    #[inline]
    pub fn get(&self, comparison: OpcodeId) -> Option<OpcodeId> {
        let (pairs, _) = self.0.as_slice().as_chunks::<2>();
        pairs.binary_search_by_key(&comparison, |pair| pair[0]).ok().map(|index| pairs[index][1])
    }
}

impl fmt::Debug for ExecComparisons {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.0.as_slice().as_chunks::<2>().0).finish()
    }
}

/// A [`WaveTable`] that gives the enums of the target `T`.
#[derive(Clone, Copy, Debug)]
pub struct Wave<T> {
    table: &'static WaveTable,
    target: PhantomData<T>,
}

impl<T: Target> Wave<T> {
    /// The target's first table for waves of this many lanes.
    pub fn with_lanes(lanes: u32) -> Option<Self> {
        let mut tables = T::TABLES.rules().wave_tables.iter().map(|guarded| &guarded.rule);
        tables.find(|table| table.lanes == lanes).map(Self::new)
    }

    pub(crate) fn new(table: &'static WaveTable) -> Self {
        Self { table, target: PhantomData }
    }

    /// The number of lanes.
    pub fn lanes(self) -> u32 {
        self.table.lanes
    }

    /// The mask of the active lanes.
    pub fn exec(self) -> T::Reg {
        T::Reg::from_id(self.table.exec)
    }

    /// The mask that branches on a condition test.
    pub fn vcc(self) -> Option<T::Reg> {
        self.table.vcc.map(T::Reg::from_id)
    }

    /// The class of a new mask.
    pub fn mask_class(self) -> T::RegClass {
        T::RegClass::from_id(self.table.mask_class)
    }

    /// The instruction that has a role, if the target has one.
    pub fn opcode(self, role: WaveOp) -> Option<T::Opcode> {
        self.table.opcode(role).map(T::Opcode::from_id)
    }

    /// The role of an instruction, if it has one.
    pub fn role(self, opcode: T::Opcode) -> Option<WaveOp> {
        self.table.role(opcode.id())
    }
}
