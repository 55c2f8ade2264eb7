// Vector instructions that move values between lanes, or between registers chosen at run time.

let isConvergent = true in {
  /// Copies the first active lane to an SGPR.
  def V_READFIRSTLANE_B32 : ShortInst<(outs SReg_32_XM0:$vdst), (ins VRegOrLds_32:$src0)>;

  // These two name their lane, and ignore EXEC.
  let Uses = []<Register> in {
    def V_READLANE_B32 : ShortInst<(outs SReg_32_XM0:$vdst), (ins VRegOrLds_32:$src0, SSrc32:$src1)>;
    def V_WRITELANE_B32
        : ShortInst<(outs VGPR_32:$vdst), (ins SSrc32:$src0, SSrc32:$src1, VGPR_32:$vdst_in)> {
      let Constraints = "$vdst = $vdst_in";
    }
  }

  // Gathers within a row of 16 lanes, or from the neighbouring row.
  foreach op = ["PERMLANE16", "PERMLANEX16"] in
    def V_#op#"_B32_e64"
        : LongInst<(outs VGPR_32:$vdst), !con(Sources<[VGPR_32, SSrc32, SSrc32], 3>.Ins,
                                              (ins VGPR_32:$vdst_in, i32imm:$op_sel))> {
      let Constraints = "$vdst = $vdst_in";
    }
}

/// Exchanges the two halves of a wave of 64.
def V_PERMLANE64_B32 : ShortInst<(outs VGPR_32:$vdst), (ins VGPR_32:$src0)>;

class Swap<RegisterClass reg> : ShortInst<(outs reg:$vdst, reg:$vdst1), (ins reg:$src0, reg:$src1)> {
  let Constraints = "$vdst = $src1, $vdst1 = $src0";
}
def V_SWAP_B16 : Swap<VGPR_16_Lo128>;
def V_SWAP_B32 : Swap<VGPR_32>;
def V_SWAPREL_B32 : Swap<VGPR_32> { let Uses = [M0]; }

/// A move that adds M0 to the number of its destination, which is therefore only an input.
multiclass RelativeWrite<DAGOperand src> {
  def _e32 : ShortInst<(outs), (ins VGPR_32:$vdst, src:$src0)>;
  def _e64 : LongInst<(outs), (ins VGPR_32:$vdst, src:$src0)>;
}

let Reads = [M0] in {
  defm V_MOVRELS_B32 : AllForms<Signature<Word, [Place<VGPR_32, VGPR_32>]>>;
  defm V_MOVRELD_B32 : RelativeWrite<VSrc32>;
  defm V_MOVRELSD_B32 : RelativeWrite<VGPR_32>;
}
let Uses = [M0] in
  defm V_MOVRELSD_2_B32 : RelativeWrite<VGPR_32>;

// Moves under S_SET_GPR_IDX_ON.
let hasSideEffects = true, Uses = [EXEC, M0] in {
  def V_MOV_B32_indirect_read : E32<I32x1>;
  def V_MOV_B32_indirect_write : ShortInst<(outs), (ins VGPR_32:$vdst, VSrc32:$src0)>;
}

// Reads and writes of one element of a tuple.
foreach w = AllWidths in {
  defvar tuple = w.AnyVgprs;
  defvar size = "V"#w.Words;

  // The index may differ between lanes. These become loops straight after selection.
  let usesCustomInserter = true, hasSideEffects = !eq(w.Words, 1), Defs = [M0, EXEC, SCC] in {
    def SI_INDIRECT_SRC_#size
        : VectorInst<(outs VGPR_32:$vdst), (ins tuple:$src, VS_32:$idx, i32imm:$offset)>;
    def SI_INDIRECT_DST_#size
        : VectorInst<(outs tuple:$vdst), (ins tuple:$src, VS_32:$idx, i32imm:$offset, VGPR_32:$val)> {
      let Constraints = "$src = $vdst";
    }
  }

  let hasSideEffects = true, Reads = [M0] in {
    def V_INDIRECT_REG_READ_GPR_IDX_B32_#size
        : VectorInst<(outs VGPR_32:$vdst), (ins tuple:$vsrc, SSrc32:$idx, i32imm:$subreg)> {
      let Defs = [M0];
    }
    let Constraints = "$vsrc = $vdst" in {
      def V_INDIRECT_REG_WRITE_GPR_IDX_B32_#size
          : VectorInst<(outs tuple:$vdst), (ins tuple:$vsrc, VSrc32:$val, SSrc32:$idx, i32imm:$subreg)> {
        let Defs = [M0];
      }
      def V_INDIRECT_REG_WRITE_MOVREL_B32_#size
          : VectorInst<(outs tuple:$vdst), (ins tuple:$vsrc, VSrc32:$val, i32imm:$subreg)>;
    }
  }
}

class ScalarElementWrite<RegisterClass tuple, Source element>
    : ScalarInst<(outs tuple:$vdst), (ins tuple:$vsrc, element:$val, i32imm:$subreg), 0> {
  let Constraints = "$vsrc = $vdst";
  let Uses = [M0];
  let hasSideEffects = true;
}

foreach w = AllWidths in
  def S_INDIRECT_REG_WRITE_MOVREL_B32_V#w.Words : ScalarElementWrite<w.Sgprs, SSrc32>;
foreach w = [W2, W4, W8, W16, W32] in
  def S_INDIRECT_REG_WRITE_MOVREL_B64_V#!div(w.Words, 2) : ScalarElementWrite<w.Sgprs, SSrc64>;

// Reductions over the active lanes.

class WaveReduce<RegisterClass dst, Source src>
    : VectorInst<(outs dst:$sdst), (ins src:$src, VSrc32:$strategy)> {
  let usesCustomInserter = true;
}

multiclass IntegerReduce<string type32, string type64> {
  def _PSEUDO_#type32#"32" : WaveReduce<SGPR_32, VSrc32>;
  def _PSEUDO_#type64#"64" : WaveReduce<SGPR_64, VSrc64>;
}

foreach op = ["AND", "OR", "XOR"] in defm WAVE_REDUCE_#op : IntegerReduce<"B", "B">;
foreach op = ["ADD", "SUB"] in defm WAVE_REDUCE_#op : IntegerReduce<"I", "U">;
foreach op = ["MIN", "MAX"] in defm WAVE_REDUCE_#op : IntegerReduce<"I", "I">;
foreach op = ["UMIN", "UMAX"] in defm WAVE_REDUCE_#op : IntegerReduce<"U", "U">;
foreach op = ["FADD", "FSUB", "FMIN", "FMAX"] in
  def WAVE_REDUCE_#op#"_PSEUDO_F32" : WaveReduce<SGPR_32, VSrc32>;
