// Accesses through a buffer descriptor: untyped (MUBUF) and with a format in the opcode (MTBUF).

/// `vaddr` holds nothing, an offset, an index, or both.
class BufferModes<RegisterClassLike both> {
  list<Addressing> All = [Addressing<"_OFFSET", (ins)>,
                          Addressing<"_OFFEN", (ins VGPR_32:$vaddr)>,
                          Addressing<"_IDXEN", (ins VGPR_32:$vaddr)>,
                          Addressing<"_BOTHEN", (ins both:$vaddr)>];
}
defvar UntypedModes = BufferModes<Vgprs_64>.All;

defvar BufferAddress = (ins SReg_128_XNULL:$srsrc, SSrc32:$soffset, BufferOffset:$offset);

class BufferInst<dag results, dag sources> : LaneInst<results, sources, 8> {
  let usesCustomInserter = true;
}

/// A load or store in every mode. An _exact form must not run in a pixel shader's helper lanes.
multiclass BufferAccess<dag results, dag data, bit typed = false, dag kept = (ins)> {
  defvar fields = !con(BufferAddress, !if(typed, (ins i32imm:$format), (ins)),
                       (ins i32imm:$cpol, unknown:$swz), kept);
  let usesCustomInserter = !not(typed) in
    foreach mode = !if(typed, BufferModes<VReg_64>.All, UntypedModes) in
      foreach form = ["", "_exact"] in
        def mode.Suffix#form : BufferInst<results, !con(data, mode.Operands, fields)>;
}

multiclass BufferLoad<Width w, bit typed = false> {
  let mayLoad = true in
    defm "" : BufferAccess<(outs w.Data:$vdata), (ins), typed>;
}

multiclass BufferStore<Width w, bit typed = false> {
  let mayStore = true in
    defm "" : BufferAccess<(outs), (ins w.Data:$vdata), typed>;
}

/// A _TFE form gives one more word, which says whether the access faulted.
multiclass UntypedLoad<Width w> : BufferLoad<w> {
  defm _TFE : BufferLoad<WidthOf<!add(w.Words, 1)>.Is>;
}

multiclass UntypedAccess<string type, Width w> {
  defm BUFFER_LOAD_#type : UntypedLoad<w>;
  defm BUFFER_STORE_#type : BufferStore<w>;
}

multiclass FormatAccess<string type, Width w> : UntypedAccess<type, w> {
  defm TBUFFER_LOAD_#type : BufferLoad<w, typed = true>;
  defm TBUFFER_STORE_#type : BufferStore<w, typed = true>;
}

foreach count = 1...4 in {
  defvar channels = !substr("XYZW", 0, count);
  defm "" : FormatAccess<"FORMAT_"#channels, WidthOf<count>.Is>;
  defm "" : FormatAccess<"FORMAT_D16_"#channels, WidthOf<!div(!add(count, 1), 2)>.Is>;
}
defm "" : UntypedAccess<"FORMAT_D16_HI_X", W1>;

foreach type = NarrowLoads in
  defm BUFFER_LOAD_#type : UntypedLoad<W1>;
foreach type = ["BYTE", "SHORT", "DWORD", "BYTE_D16_HI", "SHORT_D16_HI"] in
  defm BUFFER_STORE_#type : BufferStore<W1>;
foreach w = SeveralWords in
  defm "" : UntypedAccess<"DWORDX"#w.Words, w>;

// Loads into one half of a register.
let mayLoad = true, Constraints = "$vdata = $vdata_in" in
  foreach type = HalfLoads in
    foreach half = ["_D16", "_D16_HI"] in
      defm BUFFER_LOAD_#type#half
          : BufferAccess<(outs Data_32:$vdata), (ins), kept = (ins Data_32:$vdata_in)>;

// Transfers between a buffer and the local data share, at M0.
let mayLoad = true, mayStore = true, hasExtraSrcRegAllocReq = true, Uses = [EXEC, M0] in {
  foreach type = NarrowLoads # ["FORMAT_X"] in
    defm BUFFER_LOAD_#type#"_LDS" : BufferAccess<(outs), (ins)>;
  def BUFFER_STORE_LDS_DWORD : BufferInst<(outs), !con(BufferAddress, Fields<["cpol", "swz"]>.Ins)>;
}

/// The _RTN form returns the old value in place of its data.
multiclass BufferAtomic<RegisterClassLike data> {
  let mayLoad = true, mayStore = true, hasSideEffects = true in
    foreach mode = UntypedModes in {
      defvar address = !con(mode.Operands, BufferAddress, (ins i32imm:$cpol));
      def mode.Suffix : BufferInst<(outs), !con((ins data:$vdata), address)>;
      def mode.Suffix#"_RTN" : BufferInst<(outs data:$vdata), !con((ins data:$vdata_in), address)> {
        let Constraints = "$vdata = $vdata_in";
      }
    }
}

foreach op = IntegerAtomics in {
  defm BUFFER_ATOMIC_#op : BufferAtomic<Data_32>;
  defm BUFFER_ATOMIC_#op#"_X2" : BufferAtomic<Data_64>;
}
foreach op = ["ADD_F32", "FMIN", "FMAX", "PK_ADD_F16"] in
  defm BUFFER_ATOMIC_#op : BufferAtomic<Data_32>;
foreach op = ["ADD_F64", "MIN_F64", "MAX_F64", "CMPSWAP", "FCMPSWAP"] in
  defm BUFFER_ATOMIC_#op : BufferAtomic<Data_64>;
defm BUFFER_ATOMIC_CMPSWAP_X2 : BufferAtomic<Data_128>;
defm BUFFER_ATOMIC_FCMPSWAP_X2 : BufferAtomic<Vgprs_128>;
defm BUFFER_ATOMIC_CSUB : BufferAtomic<VGPR_32>;

// Cache control.
let hasSideEffects = true in {
  foreach op = ["WBINVL1", "WBINVL1_VOL", "INVL2", "GL0_INV", "GL1_INV"] in
    def BUFFER_#op : BufferInst<(outs), (ins)>;
  def BUFFER_WBL2 : BufferInst<(outs), (ins i32imm:$cpol)>;
}
