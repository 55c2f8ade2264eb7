// The addresses of symbols, and accesses through them.

class Address<string mnemonic> : Pseudo<(outs GPR:$dst), (ins bare_symbol:$src), mnemonic # "\t$dst, $src"> {
  let Size = 8;
}

/// Relative to the program counter.
def PseudoLLA : Address<"lla">;
/// The argument for `__tls_get_addr`.
def PseudoLA_TLS_GD : Address<"la.tls.gd">;

let mayLoad = true in {
  /// From the global offset table.
  def PseudoLGA : Address<"lga">;
  /// As `lga` in position-independent code, and as `lla` elsewhere.
  def PseudoLA : Address<"la">;
  /// An offset from the thread pointer, from the global offset table.
  def PseudoLA_TLS_IE : Address<"la.tls.ie">;
  /// An offset from the thread pointer, from a descriptor's resolver.
  def PseudoLA_TLSDESC : Pseudo<(outs GPR:$dst), (ins bare_symbol:$src)> { let Size = 32; }
}

/// An absolute address, kept in one piece so that it can be rematerialised.
def PseudoMovAddr : Pseudo<(outs GPR:$dst), (ins uimm20:$hi, simm12:$lo),
                           "lui\t$dst, $hi\n\taddi\t$dst, $dst, $lo"> {
  let Size = 8;
  let isReMaterializable = true;
}

/// Adds the thread pointer, and names the symbol so that the linker can drop the addition.
def PseudoAddTPRel : Pseudo<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2, bare_symbol:$src),
                            "add\t$rd, $rs1, $rs2, $src">;

def PseudoTLSDESCCall : Pseudo<(outs GPR:$rd), (ins GPR:$rs1, simm12:$imm12, bare_symbol:$src),
                               "jalr\t$rd, ${imm12}(${rs1}), $src"> {
  let Size = 8;
  let isCall = true;
  let isBarrier = true;
  let Defs = [X10];
  let Uses = [X10];
}

// Loads and stores of a symbol. `$tmp` receives the upper part of its address.

class SymbolStore<string mnemonic, RegisterClass data>
    : Pseudo<(outs GPR:$tmp), (ins data:$rs, bare_symbol:$addr), mnemonic # "\t$rs, $addr, $tmp"> {
  let mayStore = true;
}

foreach width = ["B", "H", "W", "D"] in
  def PseudoS#width : SymbolStore<"s" # !tolower(width), GPR>;

foreach name = ["LB", "LBU", "LH", "LHU", "LW", "LWU", "LD"] in
  def Pseudo#name : Pseudo<(outs GPR:$rd), (ins bare_symbol:$addr), !tolower(name) # "\t$rd, $addr"> {
    let mayLoad = true;
  }

multiclass FloatSymbolAccess<string width, RegisterClass data> {
  def FS#width : SymbolStore<"fs" # !tolower(width), data>;
  def FL#width : Pseudo<(outs GPR:$tmp, data:$rd), (ins bare_symbol:$addr),
                        "fl" # !tolower(width) # "\t$rd, $addr, $tmp"> {
    let mayLoad = true;
  }
}
defm Pseudo : FloatSymbolAccess<"H", FPR16>;
defm Pseudo : FloatSymbolAccess<"W", FPR32>;
defm Pseudo : FloatSymbolAccess<"D", FPR64>;
