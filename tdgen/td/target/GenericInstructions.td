// The instructions that every target has.

class StandardPseudoInstruction<dag results = (outs), dag sources = (ins)> : Instruction {
  let Namespace = "TargetOpcode";
  let OutOperandList = results;
  let InOperandList = sources;
  let isPseudo = true;
  let isCodeGenOnly = true;
  let mayLoad = false;
  let mayStore = false;
  let hasSideEffects = false;
}

class GenericValue<dag sources = (ins)> : StandardPseudoInstruction<(outs unknown:$dst), sources>;
class GenericStatement<dag sources = (ins variable_ops)> : StandardPseudoInstruction<(outs), sources>;

// Values and their parts.

/// Picks a value by the predecessor that control came from: pairs of a value and a block.
def PHI : GenericValue<(ins variable_ops)>;

let isAsCheapAsAMove = true in {
  /// Copies a register, within a class or between two.
  def COPY : GenericValue<(ins unknown:$src)>;
  /// Copies only the given lanes.
  def COPY_LANEMASK : GenericValue<(ins unknown:$src, unknown:$lanemask)>;
  /// Copies into the class with the given number.
  def COPY_TO_REGCLASS : GenericValue<(ins unknown:$src, i32imm:$regclass)>;
  /// Builds a value from pairs of a part and its index.
  def REG_SEQUENCE : GenericValue<(ins unknown:$supersrc, variable_ops)>;
  /// Defines a value whose contents do not matter.
  def IMPLICIT_DEF : GenericValue {
    let isMeta = true;
    let isReMaterializable = true;
  }
}

/// Like `IMPLICIT_DEF`, but the value still needs a register of its own.
def INIT_UNDEF : GenericValue;
/// Reads a part of a value.
def EXTRACT_SUBREG : GenericValue<(ins unknown:$supersrc, i32imm:$subidx)>;
/// Replaces a part of a value.
def INSERT_SUBREG : GenericValue<(ins unknown:$supersrc, unknown:$subsrc, i32imm:$subidx)> {
  let Constraints = "$supersrc = $dst";
}
/// Widens a value whose definition has already set the other bits.
def SUBREG_TO_REG : GenericValue<(ins unknown:$implsrc, unknown:$subsrc, i32imm:$subidx)>;

// Opaque code.

/// Inline assembly. Its operands state its effects.
def INLINEASM : GenericStatement;
/// Inline assembly that may jump to the blocks among its operands.
def INLINEASM_BR : GenericStatement { let hasSideEffects = true; }
/// Heads a group of instructions that stay together.
def BUNDLE : GenericStatement;

// Labels and symbols.

let isNotDuplicable = true in {
  def ANNOTATION_LABEL : GenericStatement<(ins i32imm:$id)>;
  let isMeta = true in
    foreach name = ["CFI_INSTRUCTION", "EH_LABEL", "GC_LABEL"] in
      def name : GenericStatement<(ins i32imm:$id)>;
}
def LOCAL_ESCAPE : GenericStatement<(ins unknown:$symbol, i32imm:$id)>;
def RELOC_NONE : GenericStatement<(ins unknown:$symbol)> { let hasSideEffects = true; }

// Notes to passes and debuggers, which emit no code.

let isMeta = true in {
  /// Changes which registers are live and nothing else.
  def KILL : GenericStatement;
  /// Keeps its operands alive.
  def FAKE_USE : GenericStatement;

  def LIFETIME_START : GenericStatement<(ins i32imm:$id)>;
  def LIFETIME_END : GenericStatement<(ins i32imm:$id)>;

  foreach kind = ["VALUE", "VALUE_LIST", "INSTR_REF", "PHI"] in
    def DBG_#kind : GenericStatement;
  def DBG_LABEL : GenericStatement<(ins unknown:$label)>;
  def JUMP_TABLE_DEBUG_INFO : GenericStatement<(ins i64imm:$jti)>;

  /// Stops floating-point reassociation across it.
  def ARITH_FENCE : GenericValue<(ins unknown:$src)> { let Constraints = "$src = $dst"; }

  let hasSideEffects = true in {
    /// Stops the compiler, not the processor, from moving memory accesses across it.
    def MEMBARRIER : GenericStatement<(ins)>;
    def PSEUDO_PROBE : GenericStatement<(ins i64imm:$guid, i64imm:$index, i8imm:$type, i32imm:$attr)>;
  }

  let isConvergent = true in {
    def CONVERGENCECTRL_ENTRY : GenericValue;
    def CONVERGENCECTRL_ANCHOR : GenericValue;
    def CONVERGENCECTRL_LOOP : GenericValue<(ins unknown:$src)>;
    def CONVERGENCECTRL_GLUE : GenericStatement<(ins unknown:$src)>;
  }
}

// Places that a language runtime or a tracer inspects or patches.

class GenericSite<dag results = (outs), dag sources = (ins)>
    : StandardPseudoInstruction<results, sources> {
  let hasSideEffects = true;
  let usesCustomInserter = true;
}

class GenericCallSite<dag results = (outs), dag sources = (ins)> : GenericSite<results, sources> {
  let isCall = true;
  let mayLoad = true;
  let mayStore = true;
}

let mayStore = false in {
  def STACKMAP : GenericCallSite<(outs), (ins i64imm:$id, i32imm:$nbytes, variable_ops)>;
  def PATCHPOINT : GenericCallSite<(outs unknown:$dst),
      (ins i64imm:$id, i32imm:$nbytes, unknown:$callee, i32imm:$nargs, i32imm:$cc, variable_ops)>;
}
def STATEPOINT : GenericCallSite<(outs variable_ops), (ins variable_ops)>;
def FENTRY_CALL : GenericCallSite;

let mayLoad = true, mayStore = true in {
  def PATCHABLE_OP : GenericSite<(outs), (ins variable_ops)>;
  def FAULTING_OP : GenericSite<(outs unknown:$dst), (ins variable_ops)> {
    let isBranch = true;
    let isTerminator = true;
  }
}

def PATCHABLE_FUNCTION_ENTER : GenericSite;
def PATCHABLE_FUNCTION_EXIT : GenericSite;
let isReturn = true in {
  def PATCHABLE_RET : GenericSite<(outs), (ins variable_ops)> { let isTerminator = true; }
  def PATCHABLE_TAIL_CALL : GenericSite<(outs), (ins variable_ops)>;
}

def PREALLOCATED_SETUP : GenericSite<(outs), (ins i32imm:$a)>;
def ICALL_BRANCH_FUNNEL : GenericStatement { let hasSideEffects = true; }

/// The generic instructions that hold a pointer in a register. A target that wants them names its
/// class for pointers: `defm "" : PointerInstructions<GPR>;`.
multiclass PointerInstructions<RegisterClassLike pointer> {
  def LOAD_STACK_GUARD : StandardPseudoInstruction<(outs pointer:$dst)> {
    let mayLoad = true;
    let isReMaterializable = true;
  }
  def PREALLOCATED_ARG : GenericSite<(outs pointer:$loc), (ins i32imm:$a, i32imm:$b)>;
  def PATCHABLE_EVENT_CALL : GenericCallSite<(outs), (ins pointer:$event, unknown:$size)>;
  def PATCHABLE_TYPED_EVENT_CALL
      : GenericCallSite<(outs), (ins unknown:$type, pointer:$event, unknown:$size)>;
}
