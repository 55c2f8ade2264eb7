// Accesses by address: FLAT to any memory, GLOBAL to global memory, SCRATCH to the lane's stack.

/// A way to form an address. A load takes `loadOperands`. A store takes its data between `before`
/// and `after`.
class FlatAddressing<string suffix, dag loadOperands, dag before, dag after>
    : Addressing<suffix, loadOperands> {
  dag BeforeData = before;
  dag AfterData = after;
}

def InVgprs : FlatAddressing<"", (ins Vgprs_64:$vaddr), (ins Vgprs_64:$vaddr), (ins)>;
/// A base in SGPRs and a 32-bit offset for each lane.
def ScalarBase : FlatAddressing<"_SADDR", (ins SReg_64_XEXEC_XNULL:$saddr, VGPR_32:$vaddr),
                                (ins VGPR_32:$vaddr), (ins SReg_64_XEXEC_XNULL:$saddr)>;

class ScratchAddressing<string suffix, dag operands> : FlatAddressing<suffix, operands, (ins), operands>;
defvar ScratchModes = [ScratchAddressing<"", (ins VGPR_32:$vaddr)>,
                       ScratchAddressing<"_SADDR", (ins SReg_32_XEXEC_HI:$saddr)>,
                       ScratchAddressing<"_SVS", (ins VGPR_32:$vaddr, SReg_32_XEXEC_HI:$saddr)>,
                       ScratchAddressing<"_ST", (ins)>];

class FlatInst<dag results, dag sources, dag kept = (ins)>
    : LaneInst<results, !con(sources, (ins FlatOffset:$offset, i32imm:$cpol), kept)>;

class FlatLoad<RegisterClassLike data, FlatAddressing mode, dag kept = (ins)>
    : FlatInst<(outs data:$vdst), mode.Operands, kept> {
  let mayLoad = true;
}

class FlatStore<RegisterClassLike data, FlatAddressing mode, dag results = (outs)>
    : FlatInst<results, !con(mode.BeforeData, (ins data:$vdata), mode.AfterData)> {
  let mayStore = true;
}

/// The names of accesses of up to one word, and of one to four.
defvar NarrowLoads = ["UBYTE", "SBYTE", "USHORT", "SSHORT", "DWORD"];
defvar HalfLoads = ["UBYTE", "SBYTE", "SHORT"];
defvar SeveralWords = [W2, W3, W4];

multiclass FlatLoadsAndStores<list<FlatAddressing> modes> {
  foreach mode = modes in {
    foreach type = NarrowLoads in
      def _LOAD_#type#mode.Suffix : FlatLoad<Data_32, mode>;
    foreach type = ["BYTE", "SHORT", "DWORD", "BYTE_D16_HI", "SHORT_D16_HI"] in
      def _STORE_#type#mode.Suffix : FlatStore<Data_32, mode>;
    foreach w = SeveralWords in {
      def _LOAD_DWORDX#w.Words#mode.Suffix : FlatLoad<w.Data, mode>;
      def _STORE_DWORDX#w.Words#mode.Suffix : FlatStore<w.Data, mode>;
    }

    // Accesses to one half of a register.
    foreach type = HalfLoads in {
      foreach half = ["_D16", "_D16_HI"] in
        def _LOAD_#type#half#mode.Suffix : FlatLoad<Data_32, mode, (ins Data_32:$vdst_in)> {
          let Constraints = "$vdst = $vdst_in";
        }
      def _LOAD_#type#"_D16"#mode.Suffix#"_t16" : FlatLoad<VGPR_16, mode>;
    }
    foreach type = ["BYTE", "SHORT"] in
      def _STORE_#type#mode.Suffix#"_t16" : FlatStore<VGPR_16, mode>;
  }
}

/// The result and the data of a returning atomic must be in one bank, so each has an opcode.
multiclass FlatAtomic<list<FlatAddressing> modes, Width result, Width data = result,
                      RegisterClassLike storedData = data.Data> {
  let mayLoad = true in
    foreach mode = modes in {
      def NAME#mode.Suffix : FlatStore<storedData, mode>;
      def NAME#mode.Suffix#"_RTN" : FlatStore<data.Vgprs, mode, (outs result.Vgprs:$vdst)>;
      def NAME#mode.Suffix#"_RTN_agpr" : FlatStore<data.AnyAgprs, mode, (outs result.AnyAgprs:$vdst)>;
    }
}

multiclass FlatAtomics<list<FlatAddressing> modes> {
  foreach op = IntegerAtomics in {
    defm _ATOMIC_#op : FlatAtomic<modes, W1>;
    defm _ATOMIC_#op#"_X2" : FlatAtomic<modes, W2>;
  }
  foreach op = ["ADD_F32", "FMIN", "FMAX", "PK_ADD_F16"] in
    defm _ATOMIC_#op : FlatAtomic<modes, W1>;
  foreach op = ["ADD_F64", "MIN_F64", "MAX_F64"] in
    defm _ATOMIC_#op : FlatAtomic<modes, W2>;
  foreach op = ["CMPSWAP", "FCMPSWAP"] in {
    defm _ATOMIC_#op : FlatAtomic<modes, W1, W2>;
    defm _ATOMIC_#op#"_X2" : FlatAtomic<modes, W2, W4>;
  }
}

let Uses = [EXEC, FLAT_SCR] in {
  defm FLAT : FlatLoadsAndStores<[InVgprs]>, FlatAtomics<[InVgprs]>;
  defm SCRATCH : FlatLoadsAndStores<ScratchModes>;
}
defm GLOBAL : FlatLoadsAndStores<[InVgprs, ScalarBase]>, FlatAtomics<[InVgprs, ScalarBase]>;
defm GLOBAL_ATOMIC_CSUB : FlatAtomic<[InVgprs, ScalarBase], W1, storedData = VGPR_32>;

// Accesses in which each lane adds four times its number to the address.
foreach mode = [ScratchAddressing<"", (ins)>, ScratchAddressing<"_SADDR", (ins SReg_64:$saddr)>] in {
  def GLOBAL_LOAD_DWORD_ADDTID#mode.Suffix : FlatLoad<VGPR_32, mode>;
  def GLOBAL_STORE_DWORD_ADDTID#mode.Suffix : FlatStore<VGPR_32, mode>;
}

/// Loads straight into the local data share, at M0.
class LoadToLds<dag address> : FlatInst<(outs), address> {
  let mayLoad = true;
  let mayStore = true;
  let hasExtraSrcRegAllocReq = true;
  let Uses = [M0, EXEC];
}

foreach type = NarrowLoads in {
  def GLOBAL_LOAD_LDS_#type : LoadToLds<InVgprs.Operands>;
  def GLOBAL_LOAD_LDS_#type#"_SADDR" : LoadToLds<(ins SReg_64:$saddr, VGPR_32:$vaddr)>;
  foreach mode = ScratchModes in
    def SCRATCH_LOAD_LDS_#type#mode.Suffix : LoadToLds<mode.Operands>;
}
