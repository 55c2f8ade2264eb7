// Vector operations on several values in one operand: the VOP3P format, and dot products.

defvar PackedFields = Fields<["clamp", "op_sel", "op_sel_hi", "neg_lo", "neg_hi"]>.Ins;

class Packed<int count, Place place = Word, dag fields = PackedFields>
    : LongInst<(outs place.Vgpr:$vdst),
               !con(Sources<!listsplat(place.Anywhere, count), count>.Ins, fields)>;

let isReMaterializable = true in {
  foreach op = ["SUB_I16", "SUB_U16", "LSHLREV_B16", "LSHRREV_B16", "ASHRREV_I16"] in
    def V_PK_#op : Packed<2>;

  let isCommutable = true in {
    foreach type = ["_I16", "_U16"] in {
      foreach op = ["ADD", "MIN", "MAX"] in
        def V_PK_#op#type : Packed<2>;
      def V_PK_MAD#type : Packed<3>;
    }
    def V_PK_MUL_LO_U16 : Packed<2>;
    /// Fills a pair with one word from each source.
    def V_PK_MOV_B32 : Packed<2, Pair> { let isAsCheapAsAMove = true; }

    let ReadsMode = true, mayRaiseFPException = true in {
      foreach op = ["ADD", "MUL", "MIN", "MAX"] in
        def V_PK_#op#"_F16" : Packed<2>;
      foreach op = ["ADD", "MUL"] in
        def V_PK_#op#"_F32" : Packed<2, Pair>;
      def V_PK_FMA_F16 : Packed<3>;
      def V_PK_FMA_F32 : Packed<3, Pair>;
    }
  }
}

let ReadsMode = true, mayRaiseFPException = true in
  defm V_PK_FMAC_F16 : AllForms<FloatSignature<Word, [Word, Word], opSel = true>>;

defvar MixedDppSources = Sources<[VGPR_32, VGPR_32, VSrc32], 3>.Ins;

/// A multiply-add whose sources are each 16 or 32 bits. `kept` is the result's other half, if any.
multiclass MixedMad<dag kept = (ins)> {
  defvar fields = !con((ins i32imm:$clamp), kept, Fields<["op_sel", "op_sel_hi"]>.Ins);
  let Constraints = !if(!empty(kept), "", "$vdst = $vdst_in"), isReMaterializable = !empty(kept),
      isCommutable = true, ReadsMode = true in {
    def NAME : Packed<3, Word, fields>;
    def _dpp
        : DppInst<(outs VGPR_32:$vdst), !con((ins VGPR_32:$old), MixedDppSources, fields, DppFields), 12>;
  }
}

foreach op = ["MAD", "FMA"] in
  let mayRaiseFPException = !eq(op, "FMA") in {
    defm V_#op#"_MIX_F32" : MixedMad;
    foreach half = ["LO", "HI"] in
      defm V_#op#"_MIX"#half#"_F16" : MixedMad<(ins VGPR_32:$vdst_in)>;
  }

// With halves as registers, the result has no other half to keep.
let isCommutable = true, ReadsMode = true, mayRaiseFPException = true in {
  defvar fields = Fields<["clamp", "op_sel", "op_sel_hi"]>.Ins;
  def V_FMA_MIX_F16_t16 : Packed<3, Place<VGPR_16, VSrc32>, fields>;
  def V_FMA_MIX_F16_t16_dpp
      : DppInst<(outs VGPR_16:$vdst), !con((ins VGPR_16:$old), MixedDppSources, fields, DppFields), 12> {
    let Constraints = "$vdst = $old";
  }
}

// Dot products, added to a third source.

foreach op = ["I32_I16", "U32_U16"] in
  def V_DOT2_#op : Packed<3>;
foreach op = ["4_I32_I8", "4_U32_U8", "4_I32_IU8", "8_I32_I4", "8_U32_U4", "8_I32_IU4"] in
  def V_DOT#op : Packed<3, Word, Fields<["clamp", "neg_lo", "neg_hi"]>.Ins>;

let ReadsMode = true, mayRaiseFPException = true in
  foreach type = ["F16", "BF16"] in {
    def V_DOT2_F32_#type : Packed<3>;
    def V_DOT2_F32_#type#"_dpp"
        : DppInst<(outs VGPR_32:$vdst),
                  !con((ins VGPR_32:$old), Sources<[VGPR_32, VSrc32, VSrc32], 3>.Ins,
                       PackedFields, DppFields), 12> {
      let Constraints = "$vdst = $old";
    }
  }

// Dot products, added to the result.

def IntegerDotSum : Signature<Word, [Word, Word], mods = true, clamp = true, accumulates = true>;

multiclass DotSum<Signature s> {
  def _e32 : E32<s>;
  def _e64 : E64<s>;
  def _dpp : Dpp<s>;
}

let isCommutable = true, isConvertibleToThreeAddress = true in {
  foreach op = ["2C_I32_I16", "4C_I32_I8", "8C_I32_I4"] in
    defm V_DOT#op : DotSum<IntegerDotSum>;
  let ReadsMode = true, mayRaiseFPException = true in {
    defm V_DOT2C_F32_F16 : DotSum<F32Sum>;
    def V_DOT2C_F32_F16_e64_dpp : E64Dpp<F32Sum>;
  }
}
