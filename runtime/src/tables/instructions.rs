//! Instructions and their operands.

use core::fmt;

use super::storage::{Array, Lists, Strings};
use super::*;

/// What an instruction is and does. Instructions that are alike share one.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct InstDesc {
    /// Its properties.
    pub flags: InstFlags,
    first_operand: u32,
    /// The implicit defs, followed by the implicit uses.
    first_implicit: u32,
    /// A row of `operand_indices`.
    named_operands: u32,
    size: u32,
    num_operands: u16,
    num_defs: u8,
    is_plain: u8,
    num_implicit_defs: u16,
    num_implicit_uses: u16,
}

/// One explicit operand. A complex operand, such as an address, has one for each of its parts.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct OperandDesc {
    /// A row of `operand_classes`; 0 if there is no class in any mode.
    class_row: u16,
    /// The name plus one, or 0.
    name: u16,
    /// The def's position plus one, or 0.
    tied_to: u8,
    kind: u8,
    /// The number of a generic kind.
    type_index: u8,
    /// Flags in the low four bits, and above them what [`inst!`](crate::inst) accepts here.
    flags: u8,
}

/// An operand's `OperandType`. The parts of a complex operand have the kind of the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperandKind {
    /// The description does not say.
    Unknown,
    /// A register.
    Register,
    /// An immediate.
    Immediate,
    /// Part of an address.
    Memory,
    /// An address relative to the instruction.
    PcRel,
    /// A register of a generic instruction, with the number of its type.
    Generic(u8),
    /// An immediate of a generic instruction, with the number of its type.
    GenericImm(u8),
    /// A kind that the target defines.
    Target,
}

/// The properties of an instruction.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct InstFlags(u64);

// The generator counts on the bits being in the byte order of the names.
bitflags::bitflags! {
    impl InstFlags: u64 {
        /// Adds two values.
        const ADD = 1 << 0;
        /// Authenticates a pointer.
        const AUTHENTICATED = 1 << 1;
        /// Control never falls through it.
        const BARRIER = 1 << 2;
        /// Changes the type of a value but not its bits.
        const BITCAST = 1 << 3;
        /// Branches within the function.
        const BRANCH = 1 << 4;
        /// Calls a function.
        const CALL = 1 << 5;
        /// Costs no more than a copy.
        const CHEAP_AS_MOVE = 1 << 6;
        /// Has operands that can be swapped.
        const COMMUTABLE = 1 << 7;
        /// Compares values.
        const COMPARE = 1 << 8;
        /// Must not be moved under other control flow.
        const CONVERGENT = 1 << 9;
        /// Has a form without its tie.
        const CONVERTIBLE_TO_THREE_ADDRESS = 1 << 10;
        /// Is expanded right after instruction selection.
        const CUSTOM_INSERTER = 1 << 11;
        /// Has a delay slot.
        const DELAY_SLOT = 1 << 12;
        /// Leaves an exception-handling scope.
        const EH_SCOPE_RETURN = 1 << 13;
        /// Acts like `EXTRACT_SUBREG`.
        const EXTRACT_SUBREG = 1 << 14;
        /// Its defs must not be renamed after allocation.
        const EXTRA_DEF_ALLOC_REQ = 1 << 15;
        /// Its uses must not be renamed after allocation.
        const EXTRA_SRC_ALLOC_REQ = 1 << 16;
        /// Can be folded into a user as a memory operand.
        const FOLDABLE_AS_LOAD = 1 << 17;
        /// Branches to a computed address.
        const INDIRECT_BRANCH = 1 << 18;
        /// Acts like `INSERT_SUBREG`.
        const INSERT_SUBREG = 1 << 19;
        /// May read memory.
        const MAY_LOAD = 1 << 20;
        /// May raise a floating-point exception.
        const MAY_RAISE_FP_EXCEPTION = 1 << 21;
        /// May write memory.
        const MAY_STORE = 1 << 22;
        /// Emits no code.
        const META = 1 << 23;
        /// Loads an immediate.
        const MOVE_IMM = 1 << 24;
        /// Copies a register.
        const MOVE_REG = 1 << 25;
        /// Must not be duplicated.
        const NOT_DUPLICABLE = 1 << 26;
        /// Has a def that may be left out.
        const OPTIONAL_DEF = 1 << 27;
        /// Is adjusted after instruction selection.
        const POST_ISEL_HOOK = 1 << 28;
        /// Exists only before instruction selection.
        const PRE_ISEL = 1 << 29;
        /// Can be made conditional.
        const PREDICABLE = 1 << 30;
        /// Has no encoding.
        const PSEUDO = 1 << 31;
        /// Acts like `REG_SEQUENCE`.
        const REG_SEQUENCE = 1 << 32;
        /// Can be repeated instead of spilling its result.
        const REMATERIALIZABLE = 1 << 33;
        /// Returns from the function.
        const RETURN = 1 << 34;
        /// Picks one of two values.
        const SELECT = 1 << 35;
        /// Has effects that nothing else describes.
        const SIDE_EFFECTS = 1 << 36;
        /// Belongs at the end of a block.
        const TERMINATOR = 1 << 37;
        /// Traps.
        const TRAP = 1 << 38;
        /// Takes more operands than it lists.
        const VARIADIC = 1 << 39;
        /// Its extra operands are defs.
        const VARIADIC_OPS_ARE_DEFS = 1 << 40;
    }
}

impl fmt::Debug for InstFlags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        bitflags::parser::to_writer(self, f)
    }
}

#[doc(hidden)]
pub struct InstTables {
    pub desc_of_opcode: Array<u16>,
    pub descs: Array<InstDesc>,
    pub operands: Array<OperandDesc>,
    pub implicit_regs: Array<PhysReg>,
    /// By row and mode, the class plus one, or 0.
    pub operand_classes: Array<u16>,
    /// By name, its column of `operand_indices`. Names that no instruction has together may share one.
    pub name_columns: Array<u16>,
    /// By row and column, the name plus one in the high half and the position in the low half, or 0.
    pub operand_indices: Lists<u32>,
    pub ts_flags_of_opcode: Array<u16>,
    pub ts_flags: Array<u64>,
    pub asm_strings: Strings,
}

impl InstDesc {
    /// How many of the explicit operands, from the first, are defs.
    #[inline(always)]
    pub const fn num_defs(&self) -> usize {
        self.num_defs as usize
    }

    /// How many explicit operands it lists. A variadic instruction may have more.
    #[inline(always)]
    pub const fn num_operands(&self) -> usize {
        self.num_operands as usize
    }

    /// Whether it has no implicit operand, tie or early clobber.
    #[cfg(feature = "passes")]
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        self.is_plain != 0
    }

    /// The size of its encoding in bytes, or 0 if that is not fixed.
    #[inline]
    pub fn size(&self) -> usize {
        self.size as usize
    }
}

impl OperandDesc {
    const EARLY_CLOBBER: u8 = 1;
    const PREDICATE: u8 = 2;
    const OPTIONAL_DEF: u8 = 4;
    const BRANCH_TARGET: u8 = 8;

    /// What kind of value it holds.
    #[inline]
    pub fn kind(&self) -> OperandKind {
        match self.kind {
            0 => OperandKind::Unknown,
            1 => OperandKind::Register,
            2 => OperandKind::Immediate,
            3 => OperandKind::Memory,
            4 => OperandKind::PcRel,
            5 => OperandKind::Generic(self.type_index),
            6 => OperandKind::GenericImm(self.type_index),
            _ => OperandKind::Target,
        }
    }

    /// Its name. Of a complex operand whose parts have no names, only the first part has one.
    #[inline]
    pub fn name(&self) -> Option<OpNameId> {
        usize::from(self.name).checked_sub(1).map(OpNameId::new)
    }

    /// On a use, the position of the def that must get the same register.
    #[inline(always)]
    pub fn tied_to(&self) -> Option<usize> {
        (self.tied_to as usize).checked_sub(1)
    }

    /// Whether it is a def that is written before the uses are read.
    #[inline(always)]
    pub fn is_early_clobber(&self) -> bool {
        self.flags & Self::EARLY_CLOBBER != 0
    }

    /// Whether it is part of the instruction's predicate.
    #[inline]
    pub fn is_predicate(&self) -> bool {
        self.flags & Self::PREDICATE != 0
    }

    /// Whether it is a def that may be left out.
    #[inline]
    pub fn is_optional_def(&self) -> bool {
        self.flags & Self::OPTIONAL_DEF != 0
    }

    /// Whether it is where a branch goes.
    #[inline]
    pub fn is_branch_target(&self) -> bool {
        self.flags & Self::BRANCH_TARGET != 0
    }
}

impl fmt::Debug for OperandDesc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OperandDesc")
            .field("kind", &self.kind())
            .field("name", &self.name())
            .field("tied_to", &self.tied_to())
            .field("is_early_clobber", &self.is_early_clobber())
            .finish_non_exhaustive()
    }
}

/// Instructions.
impl Tables {
    /// What `opcode` is and does.
    #[inline(always)]
    pub const fn inst(&self, opcode: OpcodeId) -> &'static InstDesc {
        &self.insts.descs.as_slice()[self.insts.desc_of_opcode.as_slice()[opcode.index()] as usize]
    }

    /// The explicit operands of `opcode`, defs first.
    #[inline(always)]
    pub fn operands(&self, opcode: OpcodeId) -> &'static [OperandDesc] {
        let desc = self.inst(opcode);
        let first = desc.first_operand as usize;
        &self.insts.operands.as_slice()[first..first + desc.num_operands()]
    }

    /// The class that a register at position `index` must be in. Past the listed operands there is none.
    #[inline]
    pub fn operand_class(&self, opcode: OpcodeId, index: usize, mode: HwModeId) -> Option<ClassId> {
        self.class_of(self.operands(opcode).get(index)?, mode)
    }

    /// [`operand_class`](Self::operand_class) for an operand that is already at hand.
    #[inline(always)]
    pub fn class_of(&self, operand: &OperandDesc, mode: HwModeId) -> Option<ClassId> {
        debug_assert!(mode.index() < self.hw_mode_count());
        let cell = operand.class_row as usize * self.hw_mode_count() + mode.index();
        (self.insts.operand_classes[cell] as usize).checked_sub(1).map(ClassId::new)
    }

    /// What [`inst!`](crate::inst) accepts at `position`; past the listed operands, anything.
    pub(super) const fn builder_slot(&self, opcode: OpcodeId, position: usize) -> u8 {
        let desc = self.inst(opcode);
        if position >= desc.num_operands() {
            return 0;
        }
        self.insts.operands.as_slice()[desc.first_operand as usize + position].flags >> 4
    }

    /// The registers that `opcode` writes without naming them.
    #[inline]
    pub fn implicit_defs(&self, opcode: OpcodeId) -> &'static [PhysReg] {
        let desc = self.inst(opcode);
        let first = desc.first_implicit as usize;
        &self.insts.implicit_regs.as_slice()[first..first + usize::from(desc.num_implicit_defs)]
    }

    /// The registers that `opcode` reads without naming them.
    #[inline]
    pub fn implicit_uses(&self, opcode: OpcodeId) -> &'static [PhysReg] {
        let desc = self.inst(opcode);
        let first = desc.first_implicit as usize + usize::from(desc.num_implicit_defs);
        &self.insts.implicit_regs.as_slice()[first..first + usize::from(desc.num_implicit_uses)]
    }

    /// The position of the operand called `name`, or of its first part.
    #[inline]
    pub fn operand_index(&self, opcode: OpcodeId, name: OpNameId) -> Option<usize> {
        let row = self.insts.operand_indices.get(self.inst(opcode).named_operands as usize);
        let cell = *row.get(usize::from(*self.insts.name_columns.get(name.index())?))? as usize;
        (cell >> 16 == name.index() + 1).then_some(cell & 0xffff)
    }

    /// The name of the operand at position `index`.
    #[inline]
    pub fn operand_name(&self, opcode: OpcodeId, index: usize) -> Option<OpNameId> {
        self.operands(opcode).get(index)?.name()
    }

    /// The instruction's `TSFlags`.
    #[inline]
    pub fn ts_flags(&self, opcode: OpcodeId) -> u64 {
        self.insts.ts_flags[usize::from(self.insts.ts_flags_of_opcode[opcode.index()])]
    }

    /// The instruction's `AsmString`.
    #[inline]
    pub fn asm_string(&self, opcode: OpcodeId) -> &'static str {
        self.insts.asm_strings.get(opcode.index())
    }
}
