// Control registers, fences, traps and caches.

let hasSideEffects = true in {
  foreach operation = ["W", "S", "C"] in {
    def CSRR#operation : Real<(outs GPR:$rd), (ins csr_sysreg:$imm12, GPR:$rs1), "$rd, $imm12, $rs1">;
    def CSRR#operation#I : Real<(outs GPR:$rd), (ins csr_sysreg:$imm12, uimm5:$rs1), "$rd, $imm12, $rs1">;
  }

  def FENCE : Real<(outs), (ins fencearg:$pred, fencearg:$succ), "$pred, $succ">;
  def SFENCE_VMA : Real<(outs), (ins GPR:$rs1, GPR:$rs2), "$rs1, $rs2">;
  foreach name = ["FENCE_I", "FENCE_TSO", "ECALL", "WFI", "WRS_NTO", "WRS_STO"] in
    def name : Real<(outs), (ins)>;

  let isTrap = true in
    foreach name = ["EBREAK", "UNIMP"] in
      def name : Real<(outs), (ins)>;

  let isReturn = true, isTerminator = true, isBarrier = true in
    foreach name = ["SRET", "MRET", "MNRET", "DRET"] in
      def name : Real<(outs), (ins)>;

  /// Reads a 64-bit counter on RV32, again if the low half wrapped in between.
  def ReadCounterWide : Pseudo<(outs GPR:$lo, GPR:$hi), (ins i32imm:$csr_lo, i32imm:$csr_hi)> {
    let usesCustomInserter = true;
  }
}

let mayStore = true in {
  foreach operation = ["CLEAN", "FLUSH", "INVAL", "ZERO"] in
    def CBO_#operation : Real<(outs), (ins GPRMem:$rs1), "(${rs1})">;
  foreach purpose = ["I", "R", "W"] in
    def PREFETCH_#purpose : Real<(outs), (ins GPRMem:$rs1, simm12:$imm12), "${imm12}(${rs1})"> {
      let mayLoad = true;
    }
}

// Accesses to the control registers that passes follow as registers, not as side effects.

class ReadControl<string csr, list<Register> state> : Pseudo<(outs GPR:$rd), (ins), "csrr\t$rd, " # csr> {
  let Uses = state;
}

class WriteControl<string mnemonic, string csr, DAGOperand value, list<Register> state>
    : Pseudo<(outs), (ins value:$val), mnemonic # "\t" # csr # ", $val"> {
  let Defs = state;
}

multiclass UpdateControl<string mnemonic, string csr, list<Register> state> {
  def "" : WriteControl<mnemonic, csr, GPR, state>;
  def Imm : WriteControl<mnemonic # "i", csr, uimm5, state>;
}

def ReadFRM : ReadControl<"frm", [FRM]>;

let hasSideEffects = true in {
  def ReadFFLAGS : ReadControl<"fflags", [FFLAGS]>;
  def WriteFFLAGS : WriteControl<"csrw", "fflags", GPR, [FFLAGS]>;
}

let hasPostISelHook = true in {
  defm WriteFRM : UpdateControl<"csrw", "frm", [FRM]>;
  def SwapFRMImm : Pseudo<(outs GPR:$rd), (ins uimm5:$val), "csrrwi\t$rd, frm, $val"> {
    let Uses = [FRM];
    let Defs = [FRM];
  }

  def ReadFCSR : ReadControl<"fcsr", [FRM, FFLAGS]>;
  defm WriteFCSR : UpdateControl<"csrw", "fcsr", [FRM, FFLAGS]>;
  let Uses = [FRM, FFLAGS] in {
    defm SetFCSR : UpdateControl<"csrs", "fcsr", [FRM, FFLAGS]>;
    defm ClearFCSR : UpdateControl<"csrc", "fcsr", [FRM, FFLAGS]>;
  }
}
