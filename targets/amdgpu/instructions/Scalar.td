// The scalar ALU and program control: the SOP1, SOP2, SOPC, SOPK and SOPP formats.

/// An instruction of the scalar ALU.
class ScalarInst<dag results, dag sources, int size = 4> : Inst<results, sources, size>;

class Sop1<RegisterClass dst, DAGOperand src> : ScalarInst<(outs dst:$sdst), (ins src:$src0)>;
class Sop2<RegisterClass dst, DAGOperand a, DAGOperand b = a>
    : ScalarInst<(outs dst:$sdst), (ins a:$src0, b:$src1)>;
class Sopc<DAGOperand a, DAGOperand b = a> : ScalarInst<(outs), (ins a:$src0, b:$src1)> {
  let Defs = [SCC];
}
class Sopk<dag results, dag sources = (ins)>
    : ScalarInst<results, !con(sources, (ins i16imm:$simm16))>;
class Sopp : Sopk<(outs)>;

// Operations on one word or on two.
foreach size = [32, 64] in {
  defvar reg = !cast<RegisterClass>("SReg_"#size);
  defvar src = !cast<Source>("SSrc"#size);

  let isReMaterializable = true, isAsCheapAsAMove = true in {
    def S_MOV_B#size : Sop1<reg, src> { let isMoveImm = true; }
    def S_BREV_B#size : Sop1<reg, src>;
  }

  let Uses = [SCC] in {
    def S_CMOV_B#size : Sop1<reg, src> { let isMoveImm = true; }
    def S_CSELECT_B#size : Sop2<reg, src>;
  }

  let isReMaterializable = true in {
    foreach op = ["FF0", "FF1", "FLBIT"] in
      def S_#op#"_I32_B"#size : Sop1<SReg_32, src>;
    def S_BFM_B#size : Sop2<reg, SSrc32>;
  }

  let Defs = [SCC] in {
    foreach op = ["NOT", "WQM", "QUADMASK"] in
      def S_#op#"_B"#size : Sop1<reg, src>;
    foreach op = ["BCNT0", "BCNT1"] in
      def S_#op#"_I32_B"#size : Sop1<SReg_32, src>;
    foreach op = ["AND", "OR", "XOR", "NAND", "NOR", "XNOR"] in
      def S_#op#"_B"#size : Sop2<reg, src> { let isCommutable = true; }
    foreach op = ["ANDN2", "ORN2"] in
      def S_#op#"_B"#size : Sop2<reg, src>;
    foreach op = ["LSHL_B", "LSHR_B", "ASHR_I", "BFE_I", "BFE_U"] in
      def S_#op#size : Sop2<reg, src, SSrc32>;
  }

  foreach value = [0, 1] in {
    def S_BITCMP#value#"_B"#size : Sopc<src, SSrc32>;
    def S_BITSET#value#"_B"#size : ScalarInst<(outs reg:$sdst), (ins SSrc32:$src0, reg:$sdst_in)> {
      let Constraints = "$sdst = $sdst_in";
    }
  }

  // EXEC becomes `src0 op EXEC`. SAVEEXEC returns its old value, WREXEC its new one.
  let Defs = [EXEC, SCC], Uses = [EXEC], hasSideEffects = true in {
    foreach op = ["AND", "OR", "XOR", "NAND", "NOR", "XNOR", "ANDN1", "ANDN2", "ORN1", "ORN2"] in
      def S_#op#"_SAVEEXEC_B"#size : Sop1<reg, src>;
    foreach op = ["ANDN1", "ANDN2"] in
      def S_#op#"_WREXEC_B"#size : Sop1<reg, src>;
  }

  // Writes to EXEC that pose as terminators, so that spill code is placed before them.
  let isTerminator = true, Size = 0 in {
    def S_MOV_B#size#"_term" : Sop1<reg, src> { let isAsCheapAsAMove = true; }
    foreach op = ["AND", "OR", "XOR", "ANDN2"] in
      def S_#op#"_B"#size#"_term" : Sop2<reg, src> { let Defs = [SCC]; }
    let Defs = [EXEC, SCC], Uses = [EXEC], hasSideEffects = true in
      def S_AND_SAVEEXEC_B#size#"_term" : Sop1<reg, src>;
  }

  // M0 is added to the number of the source (S) or destination (D) register.
  let Uses = [M0] in {
    def S_MOVRELS_B#size : Sop1<reg, reg>;
    def S_MOVRELD_B#size : ScalarInst<(outs), (ins reg:$sdst, src:$src0)>;
  }
}

def S_MOVRELSD_2_B32 : Sop1<SReg_32, SSrc32> { let Uses = [M0]; }
def S_MOV_B32_sideeffects : Sop1<SReg_32, SSrc32> { let hasSideEffects = true; }

// Arithmetic.

class WordSop2 : Sop2<SReg_32, SSrc32>;

let Defs = [SCC] in {
  let isCommutable = true in {
    foreach type = ["I32", "U32"] in {
      def S_ADD_#type : WordSop2 { let isAdd = true; }
      def S_MIN_#type : WordSop2;
      def S_MAX_#type : WordSop2;
    }
    def S_ABSDIFF_I32 : WordSop2;
    def S_ADDC_U32 : WordSop2 { let Uses = [SCC]; }
  }
  def S_SUB_I32 : WordSop2;
  def S_SUB_U32 : WordSop2;
  def S_SUBB_U32 : WordSop2 { let Uses = [SCC]; }
  def S_ABS_I32 : Sop1<SReg_32, SSrc32>;
  foreach shift = 1...4 in
    def S_LSHL#shift#"_ADD_U32" : WordSop2;
}

let isReMaterializable = true in {
  foreach op = ["MUL_I32", "MUL_HI_I32", "MUL_HI_U32"] in
    def S_#op : WordSop2 { let isCommutable = true; }
  foreach halves = ["LL", "LH", "HH"] in
    def S_PACK_#halves#"_B32_B16" : WordSop2;
  foreach op = ["SEXT_I32_I8", "SEXT_I32_I16", "FLBIT_I32"] in
    def S_#op : Sop1<SReg_32, SSrc32>;
  def S_FLBIT_I32_I64 : Sop1<SReg_32, SSrc64>;
  def S_BITREPLICATE_B64_B32 : Sop1<SReg_64, SSrc32>;
  def S_MOVK_I32 : Sopk<(outs SReg_32:$sdst)> { let isMoveImm = true; }
}
def S_PACK_HL_B32_B16 : WordSop2;
def S_CMOVK_I32 : Sopk<(outs SReg_32:$sdst)> { let Uses = [SCC]; }

let Constraints = "$sdst = $src0", isCommutable = true in {
  def S_ADDK_I32 : Sopk<(outs SReg_32:$sdst), (ins SReg_32:$src0)> { let Defs = [SCC]; }
  def S_MULK_I32 : Sopk<(outs SReg_32:$sdst), (ins SReg_32:$src0)>;
}

let isCompare = true in {
  foreach relation = ["EQ", "LG", "LT", "LE", "GT", "GE"] in
    foreach type = ["_I32", "_U32"] in {
      def S_CMP_#relation#type : Sopc<SSrc32> { let isCommutable = true; }
      def S_CMPK_#relation#type : Sopk<(outs), (ins SReg_32:$sdst)> { let Defs = [SCC]; }
    }
  foreach relation = ["EQ", "LG"] in
    def S_CMP_#relation#"_U64" : Sopc<SSrc64> { let isCommutable = true; }
}

// Branches and calls.

multiclass Branch {
  let isBranch = true, isTerminator = true in
    // The padded form dodges a gfx10 fault at one particular offset.
    foreach form = ["", "_pad_s_nop"] in
      def NAME#form : ScalarInst<(outs), (ins BranchTarget:$simm16)>;
}

let isBarrier = true in defm S_BRANCH : Branch;
let Uses = [SCC] in foreach test = ["SCC0", "SCC1"] in defm S_CBRANCH_#test : Branch;
let Uses = [VCC] in foreach test = ["VCCZ", "VCCNZ"] in defm S_CBRANCH_#test : Branch;
let Uses = [EXEC] in foreach test = ["EXECZ", "EXECNZ"] in defm S_CBRANCH_#test : Branch;
foreach test = ["SYS", "USER", "SYS_OR_USER", "SYS_AND_USER"] in
  defm S_CBRANCH_CDBG#test : Branch;

let isBranch = true, isTerminator = true, Defs = [EXEC], Uses = [EXEC] in
  foreach end = ["BEGIN", "END"] in
    def S_SUBVECTOR_LOOP_#end : ScalarInst<(outs), (ins BranchTarget:$simm16, SReg_32:$sdst)>;

class Jump : ScalarInst<(outs), (ins SReg_64:$src0)>;

let isTerminator = true, isBarrier = true in {
  def S_SETPC_B64 : Jump {
    let isBranch = true;
    let isIndirectBranch = true;
  }
  let isReturn = true in {
    def S_SETPC_B64_return : Jump;
    /// Ends the wave.
    def S_ENDPGM : Sopp { let hasSideEffects = true; }
    foreach op = ["ENDPGM_SAVED", "ENDPGM_ORDERED_PS_DONE", "CODE_END"] in
      def S_#op : ScalarInst<(outs), (ins)>;
  }
}

let isCall = true in {
  def S_SWAPPC_B64 : Sop1<SReg_64, SSrc64>;
  def S_CALL_B64 : ScalarInst<(outs SReg_64:$sdst), (ins BranchTarget:$simm16)>;
}
def S_GETPC_B64 : ScalarInst<(outs SReg_64:$sdst), (ins)>;
def S_GETPC_B64_pseudo : ScalarInst<(outs SReg_64:$sdst), (ins)> { let isReMaterializable = true; }
def S_RFE_B64 : Jump;
def S_RFE_RESTORE_B64 : ScalarInst<(outs), (ins SSrc64:$src0, SSrc32:$src1)> {
  let hasSideEffects = true;
}

// Divergence by a stack in SGPRs, which gfx9 still has.
def S_CBRANCH_G_FORK : ScalarInst<(outs), (ins Source<SReg_64>:$src0, Source<SReg_64>:$src1)>;
def S_CBRANCH_I_FORK : ScalarInst<(outs), (ins SReg_64:$sdst, BranchTarget:$simm16)>;
def S_CBRANCH_JOIN : ScalarInst<(outs), (ins SReg_32:$src0)>;
def S_SETVSKIP : Sopc<SSrc32>;

// Waits, messages and the state of the wave.

foreach op = ["CLAUSE", "DELAY_ALU", "INST_PREFETCH", "VERSION", "WAITCNT_DEPCTR"] in
  def S_#op : Sopp;
def S_WAIT_IDLE : ScalarInst<(outs), (ins)>;
def S_WAITCNT_lds_direct : ScalarInst<(outs), (ins), 0>;
def S_GETREG_B32_const : Sopk<(outs SReg_32:$sdst)>;

let hasSideEffects = true in {
  // A later pass may weaken or drop a soft wait.
  foreach op = ["NOP", "SLEEP", "SETHALT", "SETKILL", "SETPRIO", "INCPERFLEVEL", "DECPERFLEVEL",
                "TTRACEDATA_IMM", "WAIT_EVENT", "WAITCNT", "WAITCNT_soft"] in
    def S_#op : Sopp;
  def S_TRAP : Sopp { let isTrap = true; }
  def S_BARRIER : ScalarInst<(outs), (ins)> { let isConvergent = true; }
  def S_ICACHE_INV : ScalarInst<(outs), (ins)>;
  def S_TTRACEDATA : ScalarInst<(outs), (ins)> { let Uses = [M0]; }
  def S_GETREG_B32 : Sopk<(outs SReg_32:$sdst)> { let Uses = [MODE]; }

  foreach op = ["SENDMSG", "SENDMSGHALT"] in
    def S_#op : Sopp { let Uses = [EXEC, M0]; }
  def S_SENDMSG_RTN_B32 : Sop1<SReg_32, i32imm>;
  def S_SENDMSG_RTN_B64 : Sop1<SReg_64, i32imm>;

  let mayLoad = true, mayStore = true in {
    def S_WAKEUP : ScalarInst<(outs), (ins)>;
    foreach counter = ["VMCNT", "EXPCNT", "LGKMCNT", "VSCNT", "VSCNT_soft"] in
      def S_WAITCNT_#counter : Sopk<(outs), (ins SReg_32:$sdst)>;
  }
}

let Defs = [MODE], Uses = [MODE] in {
  def S_ROUND_MODE : Sopp;
  def S_DENORM_MODE : Sopp;

  // The _mode forms are known to write nothing but MODE.
  def S_SETREG_B32_mode : Sopk<(outs), (ins SReg_32:$sdst)>;
  def S_SETREG_IMM32_B32_mode : Sopk<(outs), (ins i32imm:$imm)> { let Size = 8; }
  let hasSideEffects = true in {
    def S_SETREG_B32 : Sopk<(outs), (ins SReg_32:$sdst)> { let usesCustomInserter = true; }
    def S_SETREG_IMM32_B32 : Sopk<(outs), (ins i32imm:$imm)> { let Size = 8; }
    def S_SET_GPR_IDX_OFF : ScalarInst<(outs), (ins)>;
  }
}

// While indexing is on, M0 offsets the VGPR operands of vector instructions.
let Defs = [M0, MODE], Uses = [M0, MODE] in {
  def S_SET_GPR_IDX_ON : ScalarInst<(outs), (ins SSrc32:$src0, i32imm:$src1)> {
    let hasSideEffects = true;
  }
  def S_SET_GPR_IDX_IDX : ScalarInst<(outs), (ins SSrc32:$src0)>;
  def S_SET_GPR_IDX_MODE : Sopp { let Uses = [MODE]; }
}
