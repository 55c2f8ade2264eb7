//! Instructions and their operands, as data.

use std::ops::Range;

use super::{ByMode, ClassId, OpNameId, RegId, SignatureId};
use crate::records::RecordId;

/// The opcodes that every target has, with the same numbers: the first of [`super::Model::instructions`].
pub const GENERIC_OPCODES: [&str; 25] = [
    "PHI",
    "INLINEASM",
    "INLINEASM_BR",
    "CFI_INSTRUCTION",
    "EH_LABEL",
    "GC_LABEL",
    "ANNOTATION_LABEL",
    "KILL",
    "EXTRACT_SUBREG",
    "INSERT_SUBREG",
    "IMPLICIT_DEF",
    "INIT_UNDEF",
    "SUBREG_TO_REG",
    "COPY_TO_REGCLASS",
    "DBG_VALUE",
    "DBG_VALUE_LIST",
    "DBG_INSTR_REF",
    "DBG_PHI",
    "DBG_LABEL",
    "REG_SEQUENCE",
    "COPY",
    "BUNDLE",
    "LIFETIME_START",
    "LIFETIME_END",
    "FAKE_USE",
];

/// An opcode.
#[derive(Clone, Debug)]
pub struct Instruction {
    /// The def's name.
    pub name: String,
    /// The def.
    pub record: RecordId,
    /// Its explicit operands.
    pub signature: SignatureId,
    /// Its properties, inferred ones included.
    pub flags: InstFlags,
    /// Those of `MAY_LOAD`, `MAY_STORE` and `SIDE_EFFECTS` that the def leaves as `?`.
    pub unset_flags: InstFlags,
    /// `Size`, in bytes; 0 if unknown.
    pub size: u32,
    /// `Defs`.
    pub implicit_defs: Vec<RegId>,
    /// `Uses`.
    pub implicit_uses: Vec<RegId>,
    /// `TSFlags`.
    pub ts_flags: u64,
    /// `AsmString`, with all its variants.
    pub asm_string: String,
}

/// A list of explicit operands. Instructions with the same operand dags and constraints share one.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// The operands of a machine instruction: defs first, complex operands flattened.
    pub operands: Vec<Operand>,
    /// How many of [`Self::operands`] are defs.
    pub num_defs: usize,
    /// The operands as `outs` and `ins` write them.
    pub declared: Vec<DeclaredOperand>,
    /// Each name of an operand or of a part of one, with its position in [`Self::operands`].
    pub names: Vec<(OpNameId, usize)>,
    /// Whether more operands may follow.
    pub is_variadic: bool,
}

/// An entry of `outs` or `ins`, such as `GR32:$dst` or `i32mem:$src`.
#[derive(Clone, Debug)]
pub struct DeclaredOperand {
    /// Its name. A complex operand that names its parts may have none.
    pub name: Option<OpNameId>,
    /// Its type: a class, a `RegisterOperand`, an `Operand` or `unknown`.
    pub ty: RecordId,
    /// The positions that it takes in [`Signature::operands`].
    pub operands: Range<usize>,
}

/// An operand of a machine instruction.
#[derive(Clone, Debug)]
pub struct Operand {
    /// Its own name, or else that of the declared operand that starts here.
    pub name: Option<OpNameId>,
    /// The name that `MIOperandInfo` gives this part of a complex operand.
    pub part_name: Option<String>,
    /// Its type, or that of this part of a complex operand.
    pub ty: RecordId,
    /// The kind of the declared operand, which all its parts share.
    pub kind: OperandKind,
    /// The class that a register here must be in.
    pub class: ByMode<Option<ClassId>>,
    /// The `RegClassKind` of a `PointerLikeRegClass`, whose class only LLVM's C++ knows.
    pub pointer_kind: Option<u8>,
    /// On a use, the def that must get the same register.
    pub tied_to: Option<usize>,
    /// On a def, whether it is written before all uses are read.
    pub is_early_clobber: bool,
    /// Whether it is part of a `PredicateOp`.
    pub is_predicate: bool,
    /// Whether it is part of an `OptionalDefOperand`.
    pub is_optional_def: bool,
    /// Whether it is a `BranchTargetOperand`.
    pub is_branch_target: bool,
}

/// What an operand holds, from its `OperandType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperandKind {
    /// `OPERAND_UNKNOWN`.
    Unknown,
    /// `OPERAND_IMMEDIATE`.
    Immediate,
    /// `OPERAND_REGISTER`.
    Register,
    /// `OPERAND_MEMORY`.
    Memory,
    /// `OPERAND_PCREL`.
    PcRel,
    /// `OPERAND_GENERIC_n`.
    Generic(u8),
    /// `OPERAND_GENERIC_IMM_n`.
    GenericImm(u8),
    /// Any type of the target's own.
    Target,
}

macro_rules! inst_flags {
    ($($flag:ident = $field:literal,)*) => {
        bitflags::bitflags! {
            /// The properties of an instruction.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct InstFlags: u64 {
                $(#[doc = concat!("`", $field, "`.")] const $flag = 1 << FlagBit::$flag as u32;)*
                /// An operand is an `OptionalDefOperand`.
                const OPTIONAL_DEF = 1 << FlagBit::OPTIONAL_DEF as u32;
                /// An operand list ends with `variable_ops`.
                const VARIADIC = 1 << FlagBit::VARIADIC as u32;
            }
        }

        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum FlagBit { $($flag,)* OPTIONAL_DEF, VARIADIC }

        impl InstFlags {
            /// Each flag that a field of `Instruction` sets, with that field.
            pub const FIELDS: &[(InstFlags, &str)] = &[$((InstFlags::$flag, $field)),*];
        }
    };
}

inst_flags! {
    ADD = "isAdd",
    AUTHENTICATED = "isAuthenticated",
    BARRIER = "isBarrier",
    BITCAST = "isBitcast",
    BRANCH = "isBranch",
    CALL = "isCall",
    CHEAP_AS_MOVE = "isAsCheapAsAMove",
    COMMUTABLE = "isCommutable",
    COMPARE = "isCompare",
    CONVERGENT = "isConvergent",
    CONVERTIBLE_TO_THREE_ADDRESS = "isConvertibleToThreeAddress",
    CUSTOM_INSERTER = "usesCustomInserter",
    DELAY_SLOT = "hasDelaySlot",
    EH_SCOPE_RETURN = "isEHScopeReturn",
    EXTRA_DEF_ALLOC_REQ = "hasExtraDefRegAllocReq",
    EXTRA_SRC_ALLOC_REQ = "hasExtraSrcRegAllocReq",
    EXTRACT_SUBREG = "isExtractSubreg",
    FOLDABLE_AS_LOAD = "canFoldAsLoad",
    INDIRECT_BRANCH = "isIndirectBranch",
    INSERT_SUBREG = "isInsertSubreg",
    MAY_LOAD = "mayLoad",
    MAY_RAISE_FP_EXCEPTION = "mayRaiseFPException",
    MAY_STORE = "mayStore",
    META = "isMeta",
    MOVE_IMM = "isMoveImm",
    MOVE_REG = "isMoveReg",
    NOT_DUPLICABLE = "isNotDuplicable",
    POST_ISEL_HOOK = "hasPostISelHook",
    PRE_ISEL = "isPreISelOpcode",
    PREDICABLE = "isPredicable",
    PSEUDO = "isPseudo",
    REG_SEQUENCE = "isRegSequence",
    REMATERIALIZABLE = "isReMaterializable",
    RETURN = "isReturn",
    SELECT = "isSelect",
    SIDE_EFFECTS = "hasSideEffects",
    TERMINATOR = "isTerminator",
    TRAP = "isTrap",
    VARIADIC_OPS_ARE_DEFS = "variadicOpsAreDefs",
}

impl Signature {
    /// The position of the operand, or part of one, that has this name.
    pub fn position(&self, name: OpNameId) -> Option<usize> {
        self.names.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }
}
