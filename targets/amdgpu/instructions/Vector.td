// Vector ALU operations on 32 and 64 bits: the VOP1, VOP2 and VOP3 formats.

// Signatures, named by the type of the sources and how many there are.

def I32x1 : Signature<Word, [Word]>;
def I32x2 : Signature<Word, [Word, Word]>;
def I32x3 : Signature<Word, [Word, Word, Word]>;
def ClampedI32x2 : Signature<Word, [Word, Word], clamp = true>;
def ClampedI32x3 : Signature<Word, [Word, Word, Word], clamp = true>;

def F32x1 : FloatSignature<Word, [Word]>;
def F32x2 : FloatSignature<Word, [Word, Word]>;
def F32x3 : FloatSignature<Word, [Word, Word, Word]>;
def F32Sum : FloatSignature<Word, [Word, Word], accumulates = true>;
def F64x1 : FloatSignature<Pair, [Pair]>;
def F64x2 : FloatSignature<Pair, [Pair, Pair]>;
def F64x3 : FloatSignature<Pair, [Pair, Pair, Pair]>;

class IntToFloat<Place dst, Place src> : Signature<dst, [src], clamp = true, omod = true>;
class FloatToInt<Place dst, Place src>
    : Signature<dst, [src], mods = true, clamp = true, omod = true, sdwaOmod = false>;
/// Float sources and a result that cannot be scaled.
class Unscaled<list<Place> srcs> : Signature<Word, srcs, mods = true, clamp = true>;

// Moves and selection.

let isReMaterializable = true, isAsCheapAsAMove = true in {
  let isMoveImm = true in {
    /// Copies a register or a constant into the active lanes of a VGPR.
    def V_MOV_B32_e32 : E32<I32x1>;
    def V_MOV_B32_e64 : E64<I32x1>;
  }
  def V_MOV_B32_e64_dpp : E64Dpp<I32x1>;
  defm V_MOV_B32 : ExtendedForms<I32x1>;
}

/// Each lane takes src1 if its bit of the condition is set, else src0.
multiclass Select<Signature long, Signature short = long> {
  def _e64 : E64<long> { let isReMaterializable = true; }
  def _e64_dpp : E64Dpp<long>;
  let Reads = [VCC] in {
    def _e32 : E32<short>;
    defm "" : ExtendedForms<short>;
  }
}

def SelectWord : Signature<Word, [Word, Word, Condition], mods = true>;
defm V_CNDMASK_B32 : Select<SelectWord>;

// Integers.

let isReMaterializable = true in {
  foreach op = ["NOT_B32", "BFREV_B32", "FFBH_U32", "FFBH_I32", "FFBL_B32"] in
    defm V_#op : AllForms<I32x1>;
  foreach op = ["XNOR_B32", "BFM_B32", "BCNT_U32_B32", "MBCNT_LO_U32_B32", "MBCNT_HI_U32_B32",
                "CVT_PK_I16_I32", "CVT_PK_U16_U32"] in
    defm V_#op : AllForms<I32x2>;
  foreach op = ["BFE_I32", "BFE_U32", "BFI_B32", "PERM_B32", "LSHL_ADD_U32", "LSHL_OR_B32",
                "ALIGNBIT_B32", "ALIGNBYTE_B32"] in
    defm V_#op : LongForms<I32x3>;
  // REV swaps the sources, so that the one that is often a constant can be src0.
  foreach op = ["LSHLREV_B64", "LSHRREV_B64", "ASHRREV_I64"] in
    defm V_#op : LongForms<Signature<Pair, [Word, Pair]>>;
  defm V_SUB_I32 : LongForms<ClampedI32x2>;
  defm V_MSAD_U8 : LongForms<ClampedI32x3>;

  // An operation also counts as commutable if another opcode takes its sources the other way round.
  let isCommutable = true in {
    foreach op = ["AND_B32", "OR_B32", "XOR_B32", "MIN_I32", "MIN_U32", "MAX_I32", "MAX_U32",
                  "LSHLREV_B32", "LSHRREV_B32", "ASHRREV_I32", "MUL_HI_I32_I24", "MUL_HI_U32_U24"] in
      defm V_#op : AllForms<I32x2>;
    let isAdd = true in
      defm V_ADD_U32 : AllForms<ClampedI32x2>;
    foreach op = ["SUB_U32", "SUBREV_U32", "MUL_I32_I24", "MUL_U32_U24"] in
      defm V_#op : AllForms<ClampedI32x2>;
    defm V_ADD_I32 : LongForms<ClampedI32x2>;

    foreach type = ["I32", "U32"] in {
      foreach op = ["MUL_LO_", "MUL_HI_"] in
        defm V_#op#type : LongForms<I32x2>;
      foreach op = ["MIN3_", "MED3_", "MAX3_"] in
        defm V_#op#type : LongForms<I32x3>;
    }
    foreach op = ["ADD3_U32", "ADD_LSHL_U32", "XAD_U32", "AND_OR_B32", "OR3_B32", "XOR3_B32", "LERP_U8"] in
      defm V_#op : LongForms<I32x3>;
    foreach op = ["MAD_I32_I24", "MAD_U32_U24", "SAD_U8", "SAD_HI_U8", "SAD_U16", "SAD_U32"] in
      defm V_#op : LongForms<ClampedI32x3>;
  }
}

foreach op = ["MINMAX_I32", "MINMAX_U32", "MAXMIN_I32", "MAXMIN_U32"] in
  defm V_#op : LongForms<I32x3>;
defm V_SCREEN_PARTITION_4SE_B32 : AllForms<I32x1>;

/// The long forms name the masks of carries. The others use VCC.
multiclass WithCarry<list<Place> carryIn = []> {
  defvar s = Signature<Word, [Word, Word] # carryIn, clamp = true, carry = true>;
  let isCommutable = true in {
    defm "" : LongForms<s>;
    let Defs = [VCC], Reads = !if(!empty(carryIn), []<Register>, [VCC]) in {
      def _e32 : E32<s> { let usesCustomInserter = true; }
      defm "" : ExtendedForms<s>;
    }
  }
}

let isAdd = true in {
  defm V_ADD_CO_U32 : WithCarry;
  defm V_ADDC_U32 : WithCarry<[Condition]>;
}
defm V_SUB_CO_U32 : WithCarry;
defm V_SUBREV_CO_U32 : WithCarry;
defm V_SUBB_U32 : WithCarry<[Condition]>;
defm V_SUBBREV_U32 : WithCarry<[Condition]>;

def WideningMad : Signature<Pair, [Word, Word, Pair], clamp = true, carry = true>;

let isCommutable = true in
  foreach op = ["MAD_I64_I32", "MAD_U64_U32"] in {
    def V_#op#"_e64" : E64<WideningMad>;
    // gfx11 writes the low word before it has read all the sources.
    def V_#op#"_gfx11_e64" : E64<WideningMad> { let Constraints = "@earlyclobber $vdst"; }
  }

let Constraints = "@earlyclobber $vdst" in {
  foreach op = ["QSAD", "MQSAD"] in
    def V_#op#"_PK_U16_U8_e64" : E64<Signature<Pair, [Pair, Word, Pair], clamp = true>>;
  def V_MQSAD_U32_U8_e64 : E64<Signature<Quad, [Pair, Word, Quad], clamp = true>>;
}

// Floating point, and conversions that can raise exceptions.

let ReadsMode = true, mayRaiseFPException = true in {
  let isReMaterializable = true in {
    foreach op = ["CEIL", "FLOOR", "TRUNC", "RNDNE", "FRACT", "FREXP_MANT", "RCP", "RSQ", "SQRT"] in {
      defm V_#op#"_F32" : AllForms<F32x1>;
      defm V_#op#"_F64" : AllForms<F64x1>;
    }
    foreach op = ["EXP", "LOG", "SIN", "COS", "RCP_IFLAG", "EXP_LEGACY", "LOG_LEGACY"] in
      defm V_#op#"_F32" : AllForms<F32x1>;

    foreach type = ["I32", "U32"] in
      defm V_CVT_#type#"_F32" : AllForms<FloatToInt<Word, Word>>;
    foreach op = ["CVT_F32", "CVT_I32", "CVT_U32", "FREXP_EXP_I32"] in
      defm V_#op#"_F64" : AllForms<FloatSignature<Word, [Pair]>>;
    defm V_CVT_F64_F32 : AllForms<FloatSignature<Pair, [Word]>>;
    defm V_FREXP_EXP_I32_F32 : AllForms<Unscaled<[Word]>>;
    defm V_CVT_PK_U8_F32 : LongForms<Unscaled<[Word, Word, Word]>>;

    foreach op = ["LDEXP_F32", "CVT_PKRTZ_F16_F32"] in
      defm V_#op : AllForms<F32x2>;
    foreach op = ["LDEXP", "TRIG_PREOP"] in
      defm V_#op#"_F64" : LongForms<FloatSignature<Pair, [Pair, Word]>>;
    defm V_MULLIT_F32 : LongForms<F32x3>;
    def V_DIV_FIXUP_F32_e64 : E64<F32x3>;
    def V_DIV_FIXUP_F64_e64 : E64<F64x3>;

    let isCommutable = true in {
      foreach op = ["ADD", "SUB", "SUBREV", "MUL", "MUL_LEGACY", "MIN", "MAX"] in
        defm V_#op#"_F32" : AllForms<F32x2>;
      foreach op = ["ADD", "MUL", "MIN", "MAX"] in
        defm V_#op#"_F64" : LongForms<F64x2>;
      defm V_FMA_F32 : LongForms<F32x3>;
      defm V_FMA_F64 : LongForms<F64x3>;
    }
  }

  foreach op = ["MINMAX", "MAXMIN"] in
    defm V_#op#"_F32" : LongForms<F32x3>;
  foreach type = ["I16", "U16"] in
    defm V_CVT_PK_#type#"_F32" : LongForms<Unscaled<[Word, Word]>>;
  def V_CVT_PKACCUM_U8_F32_e32 : E32<Unscaled<[Word, Word]>>;
  def V_CVT_PKACCUM_U8_F32_e64 : E64<Unscaled<[Word, Word]>>;

  // VCC says in which lanes V_DIV_SCALE scaled the operands.
  let isCommutable = true, Reads = [VCC] in {
    def V_DIV_FMAS_F32_e64 : E64<F32x3>;
    def V_DIV_FMAS_F64_e64 : E64<F64x3>;
  }
}

// Floating point that raises no exceptions.

class DivScale<Place place>
    : E64<Signature<place, [place, place, place], mods = true, clamp = true, omod = true, carry = true>>;

let ReadsMode = true in {
  def V_DIV_SCALE_F32_e64 : DivScale<Word>;
  def V_DIV_SCALE_F64_e64 : DivScale<Pair>;

  let isReMaterializable = true in {
    foreach type = ["I32", "U32"] in {
      defm V_CVT_F32_#type : AllForms<IntToFloat<Word, Word>>;
      defm V_CVT_F64_#type : AllForms<IntToFloat<Pair, Word>>;
    }
    foreach op = ["MIN3", "MED3", "MAX3", "CUBEID", "CUBEMA", "CUBESC", "CUBETC"] in
      defm V_#op#"_F32" : LongForms<F32x3>;
    let isCommutable = true in
      foreach op = ["MAD", "MAD_LEGACY", "FMA_LEGACY"] in
        defm V_#op#"_F32" : LongForms<F32x3>;
  }
}

let isReMaterializable = true in {
  foreach byte = 0...3 in
    defm V_CVT_F32_UBYTE#byte : AllForms<IntToFloat<Word, Word>>;
  defm V_CVT_OFF_F32_I4 : AllForms<IntToFloat<Word, Word>>;
  foreach rounding = ["FLR", "RPI"] in
    defm V_CVT_#rounding#"_I32_F32" : AllForms<Unscaled<[Word]>>;
  foreach type = ["I16", "U16"] in
    defm V_CVT_PKNORM_#type#"_F32" : AllForms<Unscaled<[Word, Word]>>;
}

// Multiply-add that fits the short encoding, by adding to its own result or by taking a literal.

multiclass LegacySum : LongForms<F32Sum> {
  def _e32 : E32<F32Sum>;
  def _sdwa : Sdwa<F32Sum>;
}

let ReadsMode = true, isCommutable = true, isConvertibleToThreeAddress = true in {
  defm V_MAC_F32 : AllForms<F32Sum>;
  defm V_MAC_LEGACY_F32 : LegacySum;
  let mayRaiseFPException = true in {
    defm V_FMAC_F32 : AllForms<F32Sum>;
    defm V_FMAC_F64 : AllForms<FloatSignature<Pair, [Pair, Pair], accumulates = true>>;
    defm V_FMAC_LEGACY_F32 : LegacySum;
  }
}

/// AK adds the literal, MK multiplies by it.
multiclass LiteralMad<string type, Place place, bit fused> {
  defvar dst = (outs place.ShortVgpr:$vdst);
  let ReadsMode = true, isReMaterializable = true in {
    def AK_#type : ShortInst<dst, (ins place.ShortAnywhere:$src0, place.ShortVgpr:$src1, Literal:$imm)> {
      let isCommutable = true;
      let mayRaiseFPException = fused;
    }
    def MK_#type : ShortInst<dst, (ins place.ShortAnywhere:$src0, Literal:$imm, place.ShortVgpr:$src1)> {
      let mayRaiseFPException = true;
    }
  }
}

defm V_MAD : LiteralMad<"F32", Word, fused = false>;
defm V_FMA : LiteralMad<"F32", Word, fused = true>;

// Operations without operands.

foreach op = ["NOP", "CLREXCP", "PIPEFLUSH"] in {
  def V_#op#"_e32" : ShortInst<(outs), (ins)>;
  def V_#op#"_e64" : LongInst<(outs), (ins)>;
}
def V_NOP_sdwa : SdwaInst<(outs), (ins)>;
def V_NOP_dpp : DppInst<(outs), DppFields, 8>;
