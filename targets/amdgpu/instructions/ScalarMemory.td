// Scalar memory instructions (SMEM): one access for the whole wave.

/// The integer atomics that every kind of memory has, in a 32-bit and an _X2 form.
defvar IntegerAtomics = ["SWAP", "ADD", "SUB", "SMIN", "UMIN", "SMAX", "UMAX", "AND", "OR", "XOR",
                         "INC", "DEC"];

/// A way to form an address: the end of the opcode's name, and the operands.
class Addressing<string suffix, dag operands> {
  string Suffix = suffix;
  dag Operands = operands;
}

defvar ScalarOffsets = [Addressing<"_IMM", (ins i32imm:$offset)>,
                        Addressing<"_SGPR", (ins SReg_32:$soffset)>,
                        Addressing<"_SGPR_IMM", (ins SReg_32:$soffset, i32imm:$offset)>];

/// An instruction of the scalar memory unit.
class ScalarMemoryInst<dag results, dag sources> : Inst<results, sources>;

class ScalarAccess<dag results, dag data, RegisterClass base, Addressing mode>
    : ScalarMemoryInst<results, !con(data, (ins base:$sbase), mode.Operands, (ins i32imm:$cpol))>;

multiclass ScalarLoad<RegisterClass data, RegisterClass base> {
  let mayLoad = true, isReMaterializable = true in
    foreach mode = ScalarOffsets in {
      def mode.Suffix : ScalarAccess<(outs data:$sdst), (ins), base, mode>;
      // A load that is replayed after a fault must not have overwritten part of its address.
      if !gt(data.Size, 32) then
        def mode.Suffix#"_ec" : ScalarAccess<(outs data:$sdst), (ins), base, mode> {
          let Constraints = "@earlyclobber $sdst";
        }
    }
}

multiclass ScalarStore<RegisterClass data, RegisterClass base> {
  foreach mode = ScalarOffsets in
    def mode.Suffix : ScalarAccess<(outs), (ins data:$sdata), base, mode> { let mayStore = true; }
}

multiclass ScalarAtomic<RegisterClass data, RegisterClass base> {
  let mayLoad = true, mayStore = true, hasSideEffects = true in
    foreach mode = ScalarOffsets in {
      def mode.Suffix : ScalarAccess<(outs), (ins data:$sdata), base, mode>;
      def mode.Suffix#"_RTN" : ScalarAccess<(outs data:$sdst), (ins data:$sdata), base, mode> {
        let Constraints = "$sdst = $sdata";
      }
    }
}

multiclass ScalarLoadsAndStores<RegisterClass base> {
  defm LOAD_DWORD : ScalarLoad<SReg_32_XM0_XEXEC, base>;
  defm LOAD_DWORDX2 : ScalarLoad<SReg_64_XEXEC, base>;
  defm LOAD_DWORDX4 : ScalarLoad<SReg_128, base>;
  defm STORE_DWORD : ScalarStore<SReg_32_XM0_XEXEC, base>;
  defm STORE_DWORDX2 : ScalarStore<SReg_64_XEXEC, base>;
  defm STORE_DWORDX4 : ScalarStore<SReg_128, base>;
}

multiclass ScalarAccesses<RegisterClass base> {
  defm "" : ScalarLoadsAndStores<base>;
  defm LOAD_DWORDX8 : ScalarLoad<SReg_256, base>;
  defm LOAD_DWORDX16 : ScalarLoad<SReg_512, base>;

  foreach op = IntegerAtomics in {
    defm ATOMIC_#op : ScalarAtomic<SReg_32_XM0_XEXEC, base>;
    defm ATOMIC_#op#"_X2" : ScalarAtomic<SReg_64_XEXEC, base>;
  }
  defm ATOMIC_CMPSWAP : ScalarAtomic<SReg_64_XEXEC, base>;
  defm ATOMIC_CMPSWAP_X2 : ScalarAtomic<SReg_128, base>;
}

defm S_ : ScalarAccesses<SReg_64>;
defm S_BUFFER_ : ScalarAccesses<SReg_128_XNULL>;
let Uses = [FLAT_SCR] in
  defm S_SCRATCH_ : ScalarLoadsAndStores<SReg_64>;

let hasSideEffects = true in {
  foreach mode = ScalarOffsets in {
    foreach op = ["DISCARD", "DISCARD_X2"] in
      def S_DCACHE_#op#mode.Suffix
          : ScalarMemoryInst<(outs), !con((ins SReg_64:$sbase), mode.Operands)>;
    def S_ATC_PROBE#mode.Suffix
        : ScalarMemoryInst<(outs), !con((ins i8imm:$sdata, SReg_64:$sbase), mode.Operands)>;
    def S_ATC_PROBE_BUFFER#mode.Suffix
        : ScalarMemoryInst<(outs), !con((ins i8imm:$sdata, SReg_128_XNULL:$sbase), mode.Operands)>;
  }

  foreach op = ["DCACHE_INV", "DCACHE_INV_VOL", "DCACHE_WB", "DCACHE_WB_VOL", "GL1_INV"] in
    def S_#op : ScalarMemoryInst<(outs), (ins)>;
  foreach clock = ["MEMTIME", "MEMREALTIME"] in
    def S_#clock : ScalarMemoryInst<(outs SReg_64_XEXEC:$sdst), (ins)>;
  def S_GET_WAVEID_IN_WORKGROUP : ScalarMemoryInst<(outs SReg_32_XM0_XEXEC:$sdst), (ins)>;
}
