// Vector ALU operations on 16 bits. Each comes in up to three flavours:
//
//   no suffix  until gfx10: a value is the low half of a 32-bit register
//   _t16       gfx11: a value is either half, as a register of its own
//   _fake16    gfx11's encodings, with values kept in 32-bit registers
//
// Signatures here are written with `Half`, and the flavours follow from them.

/// `s` with `half` wherever it has a 16-bit value.
class Flavour<Signature s, Place half, bit mods, bit opSel>
    : Signature<!subst(Half, half, s.Dst), !foreach(src, s.Srcs, !subst(Half, half, src)),
                mods, s.Clamp, s.Omod, opSel, s.SdwaOmod, accumulates = s.Accumulates>;

class Plain16<Signature s> : Flavour<s, Word, s.Mods, s.OpSel>;
class Fake16<Signature s> : Flavour<s, LowWord, !or(s.Mods, s.OpSel), s.OpSel>;
class True16<Signature s> : Flavour<s, Half, true, true>;

multiclass AllForms16<Signature s> {
  defm "" : AllForms<Plain16<s>>;
  defm _t16 : AllForms<True16<s>>;
  defm _fake16 : AllForms<Fake16<s>>;
}

multiclass Gfx11LongForms<Signature s> {
  defm _t16 : LongForms<True16<s>>;
  defm _fake16 : LongForms<Fake16<s>>;
}

multiclass LongForms16<Signature s> : LongForms<Plain16<s>>, Gfx11LongForms<s>;

def I16x1 : Signature<Half, [Half]>;
def I16x2 : Signature<Half, [Half, Half]>;
def F16x1 : FloatSignature<Half, [Half]>;
def F16x2 : FloatSignature<Half, [Half, Half]>;
def F16x3 : FloatSignature<Half, [Half, Half, Half], opSel = true>;
def F16Sum : FloatSignature<Half, [Half, Half], accumulates = true>;

/// An integer operation whose op_sel picks the halves.
class PickingHalves<Place dst, list<Place> srcs> : Signature<dst, srcs, clamp = true, opSel = true>;
def PickedI16x2 : PickingHalves<Half, [Half, Half]>;
def PickedI16x3 : PickingHalves<Half, [Half, Half, Half]>;

// Integers.

let isAsCheapAsAMove = true in
  defm V_MOV_B16 : AllForms16<I16x1>;
defm V_NOT_B16 : AllForms16<I16x1>;
foreach op = ["CVT_I32_I16", "CVT_U32_U16"] in
  defm V_#op : AllForms16<Signature<Word, [Half]>>;

defm V_CNDMASK_B16_fake16 : Select<SelectWord>;
defm V_CNDMASK_B16_t16
    : Select<Signature<Half, [Half, Half, Condition], mods = true, opSel = true>, SelectWord>;

/// An operation that lost its short encoding in gfx10.
multiclass OnceShort16 : AllForms<I32x2>, Gfx11LongForms<I16x2> {
  def _opsel_e64 : E64<Plain16<PickedI16x2>>;
}

let isReMaterializable = true in {
  defm V_SAT_PK_U8_I16 : AllForms16<Signature<Half, [Word]>>;
  foreach op = ["LSHLREV_B16", "LSHRREV_B16", "ASHRREV_I16"] in
    defm V_#op : OnceShort16;

  let isCommutable = true in {
    foreach op = ["MIN_I16", "MIN_U16", "MAX_I16", "MAX_U16", "MUL_LO_U16"] in
      defm V_#op : OnceShort16;
    foreach op = ["ADD", "SUB", "SUBREV"] in
      defm V_#op#"_U16" : AllForms<ClampedI32x2>;
  }

  // The shift is the 16-bit operand.
  foreach op = ["ALIGNBIT", "ALIGNBYTE"] in {
    defvar s = PickingHalves<Word, [Word, Word, Half]>;
    defm V_#op#"_B32" : Gfx11LongForms<s>;
    defm V_#op#"_B32_opsel" : LongForms<Plain16<s>>;
  }
}

foreach op = ["ADD_I16", "SUB_I16", "SUB_NC_U16"] in
  defm V_#op : LongForms16<PickedI16x2>;
foreach op = ["MIN3", "MED3", "MAX3"] in
  foreach type = ["_I16", "_U16"] in
    defm V_#op#type : LongForms16<PickedI16x3>;

let isCommutable = true in {
  foreach op = ["AND", "OR", "XOR"] in
    defm V_#op#"_B16" : Gfx11LongForms<I16x2>;
  defm V_ADD_NC_U16 : LongForms16<PickedI16x2>;

  // The plain forms clear the high half of the result. The _gfx9 ones keep it.
  foreach type = ["I16", "U16"] in {
    defm V_MAD_#type : LongForms<ClampedI32x3>;
    defm V_MAD_#type#"_gfx9" : LongForms16<PickedI16x3>;
  }
  foreach op = ["MAD_I32_I16", "MAD_U32_U16"] in
    defm V_#op : LongForms16<PickingHalves<Word, [Half, Half, Word]>>;
}

// Floating point.

let ReadsMode = true in
  foreach type = ["I16", "U16"] in
    defm V_CVT_NORM_#type#"_F16" : AllForms16<FloatToInt<Half, Half>>;

let ReadsMode = true, mayRaiseFPException = true in {
  foreach op = ["CEIL", "FLOOR", "TRUNC", "RNDNE", "FRACT", "FREXP_MANT", "RCP", "RSQ", "SQRT",
                "EXP", "LOG", "SIN", "COS"] in
    defm V_#op#"_F16" : AllForms16<F16x1>;

  foreach type = ["I16", "U16"] in
    defm V_CVT_F16_#type : AllForms16<IntToFloat<Half, Half>>;
  foreach op = ["CVT_I16", "CVT_U16", "FREXP_EXP_I16"] in
    defm V_#op#"_F16" : AllForms16<FloatToInt<Half, Half>>;
  defm V_CVT_F16_F32 : AllForms16<FloatSignature<Half, [Word]>>;
  foreach op = ["PACK_B32", "CVT_PKNORM_I16", "CVT_PKNORM_U16"] in
    defm V_#op#"_F16"
        : LongForms16<Signature<Word, [Half, Half], mods = true, clamp = true, opSel = true>>;

  let isReMaterializable = true in {
    defm V_CVT_F32_F16 : AllForms16<FloatSignature<Word, [Half]>>;
    defm V_LDEXP_F16 : AllForms16<F16x2>;
    let isCommutable = true in
      foreach op = ["ADD", "SUB", "SUBREV", "MUL", "MIN", "MAX"] in
        defm V_#op#"_F16" : AllForms16<F16x2>;
  }

  foreach op = ["MIN3_F16", "MED3_F16", "MAX3_F16", "MINMAX_F16", "MAXMIN_F16", "FMA_F16_gfx9",
                "DIV_FIXUP_F16_gfx9"] in
    defm V_#op : LongForms16<F16x3>;
  defm V_DIV_FIXUP_F16 : LongForms<F32x3>;
  foreach op = ["F16_F16", "BF16_BF16"] in
    defm V_DOT2_#op : LongForms16<Signature<Half, [Word, Word, Half], mods = true, opSel = true>>;

  let isCommutable = true in {
    defm V_MAD_F16 : LongForms<F32x3>;
    defm V_FMA_F16 : LongForms<F32x3>;
    defm V_MAD_F16_gfx9 : LongForms<Plain16<F16x3>>;
    let isConvertibleToThreeAddress = true in {
      defm V_MAC_F16 : AllForms<F32Sum>;
      defm V_FMAC_F16 : AllForms16<F16Sum>;
    }
  }
}

defm V_MAD : LiteralMad<"F16", Word, fused = false>;
defm V_FMA : LiteralMad<"F16", Word, fused = true>;
defm V_FMA : LiteralMad<"F16_t16", Half, fused = true>;
defm V_FMA : LiteralMad<"F16_fake16", LowWord, fused = true>;

let ReadsMode = true, mayRaiseFPException = true, isCommutable = true, isConvertibleToThreeAddress = true in
  /// LLVM gives the sum a whole register and the result half of one, so no function can use it.
  def V_FMAC_F16_t16_e64_dpp : E64Dpp<True16<F16Sum>> {
    let InOperandList = !con((ins VGPR_16:$old), Sources<[VGPR_16, VSrc16, VGPR_32], 3>.Ins,
                             OutputFields<true, true, true>.Ins, DppFields);
  }
def : AllowsDisjointTies<[V_FMAC_F16_t16_e64_dpp]>;
