// Pseudo-instructions that stand for a few real ones: spills, 64-bit operations, constants.

// Spills.

/// A spill of SGPRs. It becomes writes to the lanes of a VGPR, or failing that, to the stack.
multiclass ScalarSpill<RegisterClass data> {
  let hasSideEffects = true in {
    def _SAVE : LaneInst<(outs), (ins data:$data, i32imm:$addr)> { let mayStore = true; }
    def _RESTORE : LaneInst<(outs data:$data), (ins i32imm:$addr)> { let mayLoad = true; }
  }
}

/// A spill of the active lanes of vector registers, in at most `size` bytes of code.
multiclass VectorSpill<RegisterClassLike data, int size> {
  defvar slot = (ins i32imm:$vaddr, SReg_32:$soffset, i32imm:$offset);
  let hasSideEffects = true, Size = !if(!lt(size, 252), size, 252) in {
    def _SAVE : VectorInst<(outs), !con((ins data:$vdata), slot)> { let mayStore = true; }
    def _RESTORE : VectorInst<(outs data:$vdata), slot> { let mayLoad = true; }
  }
}

foreach w = AllWidths in {
  defm SI_SPILL_S#w.Bits : ScalarSpill<w.Sgprs>;
  // Eight bytes for each word, twice that by way of a VGPR, and eight to adjust the offset.
  defm SI_SPILL_V#w.Bits : VectorSpill<w.Vgprs, !add(!mul(w.Words, 8), 8)>;
  defm SI_SPILL_A#w.Bits : VectorSpill<w.Agprs, !add(!mul(w.Words, 16), 8)>;
  defm SI_SPILL_AV#w.Bits : VectorSpill<w.EitherBank, !add(!mul(w.Words, 16), 8)>;
}
defm SI_SPILL_V16 : VectorSpill<VGPR_16, 8>;

let isConvergent = true in {
  // Spills of all lanes, for the VGPRs that hold spilled SGPRs.
  defm SI_SPILL_WWM_V32 : VectorSpill<VGPR_32, 16>;
  defm SI_SPILL_WWM_AV32 : VectorSpill<AV_32, 24>;

  let Uses = []<Register> in {
    /// Keeps an SGPR in lane `src1` of a VGPR.
    def SI_SPILL_S32_TO_VGPR
        : ShortInst<(outs VGPR_32:$vdst), (ins SReg_32:$src0, i32imm:$src1, VGPR_32:$vdst_in)> {
      let Constraints = "$vdst = $vdst_in";
      let hasExtraDefRegAllocReq = true;
    }
    /// Reads an SGPR back from lane `src1` of a VGPR.
    def SI_RESTORE_S32_FROM_VGPR : ShortInst<(outs SReg_32:$sdst), (ins VGPR_32:$src0, i32imm:$src1)>;
  }
}

// Constants and addresses.

let isReMaterializable = true, isAsCheapAsAMove = true in {
  let isMoveImm = true in {
    def S_MOV_B64_IMM_PSEUDO : Sop1<SReg_64, i64imm>;
    def V_MOV_B64_PSEUDO : VectorInst<(outs Vgprs_64:$vdst), (ins VSrc64:$src0), 4>;
    // The bank is left to the allocator.
    def AV_MOV_B32_IMM_PSEUDO : VectorInst<(outs AV_32:$vdst), (ins VSrc32:$src0), 8>;
    def AV_MOV_B64_IMM_PSEUDO : VectorInst<(outs AV_64:$vdst), (ins Literal:$src0), 16>;
  }

  /// The address of a symbol, from the program counter.
  def SI_PC_ADD_REL_OFFSET
      : ScalarInst<(outs SReg_64:$dst), (ins unknown:$ptr_lo, unknown:$ptr_hi), 0> {
    let Defs = [SCC];
  }
  def SI_INIT_M0 : ScalarInst<(outs), (ins SSrc32:$src), 0> {
    let Defs = [M0];
    let hasSideEffects = true;
    let usesCustomInserter = true;
  }
}

def V_MOV_B64_DPP_PSEUDO : Dpp<Signature<Pair, [Pair]>> { let Size = 16; }

// Arithmetic that is split straight after selection.

let usesCustomInserter = true in {
  foreach op = ["ADD", "SUB"] in {
    defvar withCarry = (outs SReg_32:$sdst, LaneCondition:$scc_out);
    let Defs = [SCC], Size = 0 in {
      def S_#op#"_U64_PSEUDO" : Sop2<SReg_64, SSrc64>;
      def S_U#op#"O_PSEUDO" : ScalarInst<withCarry, (ins SSrc32:$src0, SSrc32:$src1)>;
      def S_#op#"_CO_PSEUDO"
          : ScalarInst<withCarry, (ins SSrc32:$src0, SSrc32:$src1, LaneCondition:$scc_in)>;
    }
    def V_#op#"_U64_PSEUDO" : VectorInst<(outs Vgprs_64:$vdst), Sources<[VSrc64, VSrc64]>.Ins> {
      let Defs = [VCC];
    }
  }
  def V_CNDMASK_B64_PSEUDO : LongInst<(outs VReg_64:$vdst), Sources<[VSrc64, VSrc64, SSrc64]>.Ins>;

  def S_INVERSE_BALLOT_U32 : ScalarInst<(outs SReg_32:$sdst), (ins SSrc32:$mask), 0>;
  def S_INVERSE_BALLOT_U64 : ScalarInst<(outs SReg_64:$sdst), (ins SSrc64:$mask), 0>;
  def GET_GROUPSTATICSIZE : ScalarInst<(outs SReg_32:$sdst), (ins), 0>;
}

// Narrowing with a rounding mode of its own.
let ReadsMode = true in {
  foreach form = ["", "_fake16_e32"] in
    def FPTRUNC_ROUND_F16_F32_PSEUDO#form
        : VectorInst<(outs VGPR_32:$vdst), (ins VGPR_32:$src0, i32imm:$round)>;
  def FPTRUNC_ROUND_F16_F32_PSEUDO_t16_e64
      : VectorInst<(outs VGPR_16:$vdst),
                   !con(FloatSignature<Half, [Word], opSel = true>.E64, (ins i32imm:$round))>;
  def FPTRUNC_ROUND_F32_F64_PSEUDO : VectorInst<(outs VGPR_32:$vdst), (ins VReg_64:$src0, i32imm:$round)>;
}

// Limits on reordering.

let hasSideEffects = true in {
  def ATOMIC_FENCE : Inst<(outs), Fields<["ordering", "scope"]>.Ins>;

  let isConvergent = true, isMeta = true in {
    def WAVE_BARRIER : Inst<(outs), (ins)>;
    def SCHED_BARRIER : Inst<(outs), (ins i32imm:$mask)>;
    def SCHED_GROUP_BARRIER : Inst<(outs), Fields<["mask", "size", "syncid"]>.Ins>;
    def IGLP_OPT : Inst<(outs), (ins i32imm:$mask)>;
  }

  /// What is left of a copy that the hardware cannot make, such as from a VGPR to an SGPR.
  def SI_ILLEGAL_COPY : LaneInst<(outs unknown:$dst), (ins unknown:$src)> { let Defs = [EXEC, VCC]; }
}
