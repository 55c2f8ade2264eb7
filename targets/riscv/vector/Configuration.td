// Setting and reading the vector unit's state.

/// The value for `vtype`: an element width, a grouping and two policies.
def vtypei : Immediate { let PrintMethod = "printVTypeI"; }

let Defs = [VL, VTYPE] in {
  let hasSideEffects = true in {
    def VSETVLI : Real<(outs GPR:$rd), (ins GPR:$rs1, vtypei:$vtypei), "$rd, $rs1, $vtypei">;
    def VSETIVLI : Real<(outs GPR:$rd), (ins uimm5:$uimm, vtypei:$vtypei), "$rd, $uimm, $vtypei">;
    def VSETVL : Binary;
  }

  def PseudoVSETIVLI
      : Pseudo<(outs GPR:$rd), (ins uimm5:$rs1, vtypei:$vtypei), "vsetivli\t$rd, $rs1, $vtypei">;

  // x0 changes the meaning of `vsetvli`, so each meaning has classes that keep it so.
  class SetLength<RegisterClass result, RegisterClass length>
      : Pseudo<(outs result:$rd), (ins length:$rs1, vtypei:$vtypei), "vsetvli\t$rd, $rs1, $vtypei">;
  /// Asks for the length in a register.
  def PseudoVSETVLI : SetLength<GPR, GPRNoX0>;
  /// Asks for the greatest length.
  def PseudoVSETVLIX0 : SetLength<GPRNoX0, GPRX0>;
  /// Keeps the length.
  def PseudoVSETVLIX0X0 : SetLength<GPRX0, GPRX0>;

  def PseudoReadVLENBViaVSETVLIX0 : Pseudo<(outs GPRNoX0:$rd), (ins uimm5:$shamt)>;
}

def PseudoReadVL : ReadControl<"vl", [VL]>;
def PseudoReadVLENB : ReadControl<"vlenb", []>;
def WriteVXRMImm : WriteControl<"csrwi", "vxrm", uimm5, [VXRM]>;
