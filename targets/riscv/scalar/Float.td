// Floating point: the extensions F, D, Zfh, Zfbfmin and Zfa.

/// An instruction that ends in a rounding mode. It also reads `frm` if that mode is the dynamic one.
class Rounded<RegisterClass result, dag sources, string operands>
    : Real<(outs result:$rd), !con(sources, (ins frmarg:$frm)), "$rd, " # operands # ", $frm"> {
  let mayRaiseFPException = true;
  let hasPostISelHook = true;
}

class RoundedUnary<RegisterClass result, RegisterClass source = result>
    : Rounded<result, (ins source:$rs1), "$rs1">;

class RoundedBinary<RegisterClass data> : Rounded<data, (ins data:$rs1, data:$rs2), "$rs1, $rs2">;

/// Everything on one precision. Arithmetic calls it `p`; loads, stores and moves call it `width`.
multiclass Precision<string p, string width, RegisterClass data> {
  def FL#width : Load<data>;
  def FS#width : Store<data>;
  def FMV_X_#width : Unary<GPR, data>;
  def FMV_#width#_X : Unary<data, GPR>;
  def FLI_#p : Real<(outs data:$rd), (ins loadfpimm:$imm), "$rd, $imm"> {
    let isReMaterializable = true;
    let isAsCheapAsAMove = true;
  }

  let isCommutable = true in {
    def FADD_#p : RoundedBinary<data>;
    def FMUL_#p : RoundedBinary<data>;
    foreach operation = ["FMADD", "FMSUB", "FNMADD", "FNMSUB"] in
      def operation#_#p : Rounded<data, (ins data:$rs1, data:$rs2, data:$rs3), "$rs1, $rs2, $rs3">;
  }
  def FSUB_#p : RoundedBinary<data>;
  def FDIV_#p : RoundedBinary<data>;
  foreach operation = ["FSQRT", "FROUND", "FROUNDNX"] in
    def operation#_#p : RoundedUnary<data>;

  foreach operation = ["FSGNJ", "FSGNJN", "FSGNJX"] in
    def operation#_#p : Binary<data>;
  def FCLASS_#p : Unary<GPR, data>;

  let mayRaiseFPException = true in {
    foreach operation = ["FMIN", "FMAX", "FMINM", "FMAXM"] in
      def operation#_#p : Commutative<data>;
    def FEQ_#p : Commutative<GPR, data>;
    foreach operation = ["FLT", "FLE", "FLTQ", "FLEQ"] in
      def operation#_#p : Binary<GPR, data>;
  }

  foreach integer = ["W", "WU", "L", "LU"] in {
    def FCVT_#integer#_#p : RoundedUnary<GPR, data>;
    def FCVT_#p#_#integer : RoundedUnary<data, GPR> {
      // A double holds every 32-bit integer exactly.
      let mayRaiseFPException = !not(!and(!eq(p, "D"), !eq(!substr(integer, 0, 1), "W")));
    }
  }

  let usesCustomInserter = true in {
    // Rounds to an integral value by converting there and back, if the magnitude is below `$rs2`.
    def PseudoFROUND_#p : Pseudo<(outs data:$rd), (ins data:$rs1, data:$rs2, frmarg:$rm)> {
      let mayRaiseFPException = true;
    }
    // Compares and then restores the flags, so that a quiet NaN raises nothing.
    foreach operation = ["FLT", "FLE"] in
      def PseudoQuiet#operation#_#p : Pseudo<(outs GPR:$rd), (ins data:$rs1, data:$rs2)> {
        let hasSideEffects = true;
      }
  }
}

defm "" : Precision<"H", "H", FPR16>;
defm "" : Precision<"S", "W", FPR32>;
defm "" : Precision<"D", "D", FPR64>;

multiclass Conversions<string narrow, RegisterClass narrowData, string wide, RegisterClass wideData> {
  def _#narrow#_#wide : RoundedUnary<narrowData, wideData>;
  def _#wide#_#narrow : RoundedUnary<wideData, narrowData>;
}
defm FCVT : Conversions<"H", FPR16, "S", FPR32>;
defm FCVT : Conversions<"H", FPR16, "D", FPR64>;
defm FCVT : Conversions<"S", FPR32, "D", FPR64>;
defm FCVT : Conversions<"BF16", FPR16, "S", FPR32>;

def FCVTMOD_W_D : RoundedUnary<GPR, FPR64>;

// A double as two 32-bit integers on RV32: directly with Zfa, and through memory without.
def FMVP_D_X : Binary<FPR64, GPR>;
def FMVH_X_D : Unary<GPR, FPR64>;
def FMV_X_W_FPR64 : Real<(outs GPR:$rd), (ins FPR64:$rs1), "$rd, $rs1", "fmv.x.w">;
let usesCustomInserter = true in {
  def BuildPairF64Pseudo : Pseudo<(outs FPR64:$dst), (ins GPR:$src1, GPR:$src2)>;
  def SplitF64Pseudo : Pseudo<(outs GPR:$dst1, GPR:$dst2), (ins FPR64:$src)>;
}

// Loads and stores of floating-point values that are kept in integer registers.
multiclass IntegerRegisterAccess<string width, RegisterClass data> {
  def L#width#_INX : Real<(outs data:$rd), (ins GPRMem:$rs1, simm12:$imm12), "$rd, ${imm12}(${rs1})",
                          "l" # !tolower(width)> { let mayLoad = true; }
  def S#width#_INX : Real<(outs), (ins data:$rs2, GPRMem:$rs1, simm12:$imm12), "$rs2, ${imm12}(${rs1})",
                          "s" # !tolower(width)> { let mayStore = true; }
}
defm "" : IntegerRegisterAccess<"H", GPRF16>;
defm "" : IntegerRegisterAccess<"W", GPRF32>;
