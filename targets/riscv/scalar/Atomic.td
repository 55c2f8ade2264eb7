// Atomics: the extensions A, Zabha and Zacas.

/// An instruction with each combination of acquire and release.
multiclass Ordered<dag results, dag sources, string operands> {
  foreach order = ["", "_AQ", "_RL", "_AQRL"] in
    def NAME#order : Real<results, sources, operands>;
}

multiclass Exchange : Ordered<(outs GPR:$rd), (ins GPR:$rs2, GPRMem:$rs1), "$rd, $rs2, (${rs1})">;

foreach width = ["W", "D"] in {
  let mayLoad = true in
    defm LR_#width : Ordered<(outs GPR:$rd), (ins GPRMem:$rs1), "$rd, (${rs1})">;
  let mayStore = true in
    defm SC_#width : Exchange;
}

multiclass CompareAndSwap<RegisterClass data> {
  let Constraints = "$rd = $rd_wb" in
    defm "" : Ordered<(outs data:$rd_wb), (ins data:$rd, data:$rs2, GPRMem:$rs1), "$rd, $rs2, (${rs1})">;
}

/// A loop of load-reserved and store-conditional. It stays one instruction until after allocation,
/// since a spill inside it could cancel the reservation for ever. Its results are written early.
class RetryLoop<int size, dag sources, list<string> scratch = ["scratch"]>
    : Pseudo<!con((outs GPR:$res), !dag(outs, !listsplat(GPR, !size(scratch)), scratch)),
             !con((ins GPR:$addr), sources, (ins ordering:$ordering))> {
  let Size = size;
  let Constraints = !interleave(!foreach(name, ["res"] # scratch, "@earlyclobber $" # name), ",");
}

let mayLoad = true, mayStore = true in {
  foreach operation = ["SWAP", "ADD", "AND", "OR", "XOR", "MIN", "MAX", "MINU", "MAXU"] in
    foreach width = ["B", "H", "W", "D"] in
      defm AMO#operation#_#width : Exchange;

  foreach width = ["B", "H", "W", "D_RV64"] in
    defm AMOCAS_#width : CompareAndSwap<GPR>;
  foreach width = ["D_RV32", "Q"] in
    defm AMOCAS_#width : CompareAndSwap<GPRPair>;

  foreach width = [32, 64] in {
    foreach operation = ["Swap", "LoadAdd", "LoadSub", "LoadAnd", "LoadOr", "LoadXor"] in
      def PseudoAtomic#operation#width : RetryLoop<16, (ins GPR:$incr)>;
    foreach operation = ["Min", "Max", "UMin", "UMax"] in
      def PseudoAtomicLoad#operation#width : RetryLoop<24, (ins GPR:$incr)>;
    def PseudoAtomicLoadNand#width : RetryLoop<20, (ins GPR:$incr)>;
    def PseudoCmpXchg#width : RetryLoop<16, (ins GPR:$cmpval, GPR:$newval)>;
  }

  // Bytes and halfwords, as the masked part of an aligned word.
  foreach operation = ["Swap", "LoadAdd", "LoadSub"] in
    def PseudoMaskedAtomic#operation#32 : RetryLoop<28, (ins GPR:$incr, GPR:$mask)>;
  def PseudoMaskedAtomicLoadNand32 : RetryLoop<32, (ins GPR:$incr, GPR:$mask)>;
  def PseudoMaskedCmpXchg32 : RetryLoop<32, (ins GPR:$cmpval, GPR:$newval, GPR:$mask)>;
  foreach bound = ["Min", "Max"] in {
    def PseudoMaskedAtomicLoad#bound#32
        : RetryLoop<44, (ins GPR:$incr, GPR:$mask, GPR:$sextshamt), ["scratch1", "scratch2"]>;
    def PseudoMaskedAtomicLoadU#bound#32
        : RetryLoop<36, (ins GPR:$incr, GPR:$mask), ["scratch1", "scratch2"]>;
  }
}
