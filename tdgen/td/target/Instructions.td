// Instructions and the relations between them.

/// One opcode.
class Instruction {
  string Namespace = "";
  /// `(outs Class:$name, ...)`
  dag OutOperandList = ?;
  /// `(ins Class:$name, ...)`
  dag InOperandList = ?;
  /// Ties and early clobbers, with commas between: "$src = $dst", "@earlyclobber $dst".
  string Constraints = "";
  /// Registers that it reads and writes without naming them.
  list<Register> Uses = [];
  list<Register> Defs = [];

  /// Its assembly, with `$name` or `${name}` for an operand.
  string AsmString = "";
  /// The length of its encoding in bytes; 0 if that varies.
  int Size = 0;
  /// The conditions under which it exists.
  list<Predicate> Predicates = [];
  /// Bits whose meaning is the target's own.
  bits<64> TSFlags = 0;
  /// LLVM's switch for lookup of operands by name, which tdgen always offers.
  bit UseNamedOperandTable = false;
  /// Selection patterns. Without any, nothing is inferred about the three flags below.
  list<dag> Pattern = ?;

  // Effects. One that stays unset counts as true.
  bit mayLoad = ?;
  bit mayStore = ?;
  bit hasSideEffects = ?;
  bit mayRaiseFPException = false;

  // Control flow.
  bit isTerminator = false;      // belongs to the run of instructions that ends a block
  bit isBranch = false;
  bit isIndirectBranch = false;
  bit isBarrier = false;         // control never reaches the next instruction
  bit isCall = false;
  bit isReturn = false;
  bit isEHScopeReturn = false;
  bit isTrap = false;
  bit hasDelaySlot = false;
  bit isPredicable = false;
  bit isUnpredicable = false;    // despite a predicate operand

  // What it computes.
  bit isAdd = false;
  bit isBitcast = false;
  bit isCompare = false;
  bit isMoveImm = false;
  bit isMoveReg = false;
  bit isSelect = false;
  bit isAuthenticated = false;   // checks a signed pointer
  bit isRegSequence = false;     // acts as REG_SEQUENCE does
  bit isExtractSubreg = false;   // acts as EXTRACT_SUBREG does
  bit isInsertSubreg = false;    // acts as INSERT_SUBREG does

  // What passes may do with it.
  bit isCommutable = false;
  bit isConvertibleToThreeAddress = false;
  bit isReMaterializable = false;      // may be repeated in place of a reload
  bit isAsCheapAsAMove = false;
  bit canFoldAsLoad = false;           // may become the memory operand of its user
  bit isNotDuplicable = false;
  bit isConvergent = false;            // the set of threads that run it must not change
  bit hasExtraSrcRegAllocReq = false;  // its sources obey more than their classes say
  bit hasExtraDefRegAllocReq = false;  // and so do its results
  bit variadicOpsAreDefs = false;

  // When it exists.
  bit isPseudo = false;            // is replaced before encoding
  bit isMeta = false;              // emits no code
  bit isCodeGenOnly = false;       // is unknown to the assembler
  bit isAsmParserOnly = false;     // is unknown to the disassembler
  bit isPreISelOpcode = false;
  bit usesCustomInserter = false;  // is expanded straight after selection
  bit hasPostISelHook = false;     // is adjusted straight after selection
}

/// Relates instructions that derive from `FilterClass`. Those that agree in `RowFields` form a row.
/// The one whose `ColFields` equal `KeyCol` maps to those whose `ColFields` equal each of `ValueCols`.
class InstrMapping {
  string FilterClass = ?;
  list<string> RowFields = [];
  list<string> ColFields = [];
  list<string> KeyCol = [];
  list<list<string>> ValueCols = [];
}
