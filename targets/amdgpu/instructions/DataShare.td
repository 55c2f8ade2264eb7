// The local and global data shares (DS): memory that a work group, or the whole GPU, has on chip.

class DsInst<dag results, dag sources> : LaneInst<results, sources, 8>;

defvar OneOffset = Fields<["offset", "gds"]>.Ins;
defvar TwoOffsets = Fields<["offset0", "offset1", "gds"]>.Ins;

/// An access at `addr`. `result` has at most one class, and `data` at most two.
class DsAccess<list<RegisterClassLike> result, list<RegisterClassLike> data, dag offsets = OneOffset>
    : DsInst<!dag(outs, result, !listsplat("vdst", !size(result))),
             !con((ins VGPR_32:$addr), !dag(ins, data, !foreach(n, !range(data), "data"#n)), offsets)>;

/// The plain form checks its address against M0, as the global share needs. The _gfx9 one does not.
multiclass Ds<list<RegisterClassLike> result, list<RegisterClassLike> data, dag offsets = OneOffset> {
  def NAME : DsAccess<result, data, offsets> { let Uses = [M0, EXEC]; }
  def _gfx9 : DsAccess<result, data, offsets>;
}

/// An access with several values, which must all be in one bank: it has an opcode for each.
multiclass DsByBank<list<Width> result, list<Width> data, dag offsets = OneOffset>
    : Ds<!foreach(w, result, w.Vgprs), !foreach(w, data, w.Vgprs), offsets> {
  def _agpr : DsAccess<!foreach(w, result, w.AnyAgprs), !foreach(w, data, w.AnyAgprs), offsets>;
}

// Loads and stores. Those with 2 in their name make two accesses; ST64 scales the offsets by 64.

let mayLoad = true in {
  foreach type = ["I8", "U8", "I16", "U16"] in
    defm DS_READ_#type : Ds<[Data_32], []>;
  foreach w = [W1, W2, W3, W4] in
    defm DS_READ_B#w.Bits : Ds<[w.Data], []>;
  foreach op = ["READ2", "READ2ST64"] in {
    defm DS_#op#"_B32" : Ds<[Data_64], [], TwoOffsets>;
    defm DS_#op#"_B64" : Ds<[Data_128], [], TwoOffsets>;
  }

  // Loads into one half of a register.
  foreach type = ["I8", "U8", "U16"] in {
    def DS_READ_#type#"_t16" : DsAccess<[VGPR_16], []>;
    foreach half = ["_D16", "_D16_HI"] in
      def DS_READ_#type#half : DsAccess<[Data_32], [], !con(OneOffset, (ins Data_32:$vdst_in))> {
        let Constraints = "$vdst = $vdst_in";
      }
  }
}

let mayStore = true in {
  foreach type = ["B8", "B16"] in {
    defm DS_WRITE_#type : Ds<[], [Data_32]>;
    def DS_WRITE_#type#"_D16_HI" : DsAccess<[], [Data_32]>;
    def DS_WRITE_#type#"_t16" : DsAccess<[], [VGPR_16]>;
  }
  foreach w = [W1, W2, W3, W4] in
    defm DS_WRITE_B#w.Bits : Ds<[], [w.Data]>;
  foreach op = ["WRITE2", "WRITE2ST64"] in
    foreach w = [W1, W2] in
      defm DS_#op#"_B"#w.Bits : DsByBank<[], [w, w], TwoOffsets>;
}

// Atomics. RTN returns the old value, and SRC2 takes its operand from a second address.

multiclass DsAtomic<string type, Width w> {
  defm _#type : Ds<[], [w.Data]>;
  defm _RTN_#type : DsByBank<[w], [w]>;
  def _SRC2_#type : DsAccess<[], []> { let Uses = [M0, EXEC]; }
}

multiclass DsAtomicOfTwo<string type, Width w> {
  defm _#type : DsByBank<[], [w, w]>;
  defm _RTN_#type : DsByBank<[w], [w, w]>;
}

let mayLoad = true, mayStore = true in {
  foreach w = [W1, W2] in {
    foreach op = ["ADD", "SUB", "RSUB", "INC", "DEC"] in
      defm DS_#op : DsAtomic<"U"#w.Bits, w>;
    foreach op = ["AND", "OR", "XOR"] in
      defm DS_#op : DsAtomic<"B"#w.Bits, w>;
    foreach op = ["MIN", "MAX"] in
      foreach type = ["I", "U", "F"] in
        defm DS_#op : DsAtomic<type#w.Bits, w>;

    defm DS_MSKOR : DsAtomicOfTwo<"B"#w.Bits, w>;
    // gfx11's CMPSTORE takes the two values in the other order.
    foreach op = ["CMPST", "CMPSTORE"] in
      foreach type = ["B", "F"] in
        defm DS_#op : DsAtomicOfTwo<type#w.Bits, w>;

    defm DS_WRXCHG_RTN_B#w.Bits : DsByBank<[w], [w]>;
    foreach op = ["WRXCHG2", "WRXCHG2ST64"] in
      defm DS_#op#"_RTN_B"#w.Bits : DsByBank<[WidthOf<!mul(w.Words, 2)>.Is], [w, w], TwoOffsets>;
    def DS_WRITE_SRC2_B#w.Bits : DsAccess<[], []> { let Uses = [M0, EXEC]; }
  }

  defm DS_ADD : DsAtomic<"F32", W1>;
  def DS_ADD_F64 : DsAccess<[], [Data_64]>;
  def DS_ADD_RTN_F64 : DsAccess<[Vgprs_64], [Vgprs_64]>;
  def DS_ADD_RTN_F64_agpr : DsAccess<[AReg_64], [AReg_64]>;
  defm DS_WRAP_RTN_B32 : DsByBank<[W1], [W1, W1]>;
  defm DS_CONDXCHG32_RTN_B64 : DsByBank<[W2], [W2]>;
}

// Exchanges between lanes, which use the share's wiring but not its memory.

let isConvergent = true in {
  def DS_SWIZZLE_B32 : DsAccess<[Data_32], []>;
  foreach op = ["PERMUTE", "BPERMUTE"] in {
    def DS_#op#"_B32" : DsAccess<[VGPR_32], [VGPR_32], (ins i32imm:$offset)>;
    def DS_#op#"_B32_agpr" : DsAccess<[AGPR_32], [AGPR_32], (ins i32imm:$offset)>;
  }
}

// Counters and semaphores, and accesses whose address comes from M0.

// With a unified file the value must be in an even register, so it is given as a pair.
def GwsData : ClassByMode<VGPR_32, AV_64_Align2>;

let Uses = [M0, EXEC] in {
  def DS_READ_ADDTID_B32 : DsInst<(outs Data_32:$vdst), OneOffset> { let mayLoad = true; }
  def DS_WRITE_ADDTID_B32 : DsInst<(outs), !con((ins Data_32:$data0), OneOffset)> { let mayStore = true; }
  def DS_NOP : DsInst<(outs), (ins)> { let hasSideEffects = true; }

  let mayLoad = true, mayStore = true in {
    def DS_APPEND : DsInst<(outs Data_32:$vdst), OneOffset>;
    def DS_CONSUME : DsInst<(outs Data_32:$vdst), OneOffset>;
    def DS_ORDERED_COUNT : DsAccess<[Data_32], [], (ins i32imm:$offset)>;

    let hasSideEffects = true in {
      foreach op = ["ADD", "SUB"] in
        def DS_#op#"_GS_REG_RTN" : DsInst<(outs Vgprs_64:$vdst), (ins VGPR_32:$data0, i32imm:$offset)>;
      def DS_BVH_STACK_RTN_B32
          : DsInst<(outs VGPR_32:$vdst, VGPR_32:$addr),
                   (ins VGPR_32:$addr_in, VGPR_32:$data0, Vgprs_128:$data1, i32imm:$offset)> {
        let Constraints = "$addr = $addr_in";
      }

      // Global wave sync.
      let isConvergent = true, usesCustomInserter = true in {
        foreach op = ["INIT", "BARRIER", "SEMA_BR"] in
          let mayLoad = !ne(op, "INIT") in
            def DS_GWS_#op : DsInst<(outs), (ins GwsData:$data0, i32imm:$offset)>;
        foreach op = ["P", "V", "RELEASE_ALL"] in
          def DS_GWS_SEMA_#op : DsInst<(outs), (ins i32imm:$offset)>;
      }
    }
  }
}
