// Matrix multiply-add across the wave: gfx90a's MFMA, with its AGPRs, and gfx11's WMMA.

let isReMaterializable = true, isAsCheapAsAMove = true in {
  def V_ACCVGPR_READ_B32_e64 : LongInst<(outs VGPR_32:$vdst), (ins AGPR_32:$src0)>;
  def V_ACCVGPR_WRITE_B32_e64 : LongInst<(outs AGPR_32:$vdst), (ins VSrc32:$src0)> {
    let isMoveImm = true;
  }
  def V_ACCVGPR_MOV_B32 : ShortInst<(outs AGPR_32:$vdst), (ins AGPR_32:$src0)>;
}

class MfmaInst<RegisterClassLike sum, Width factor>
    : LongInst<(outs sum:$vdst),
               !con(Sources<[factor.EitherBank, factor.EitherBank, Source<sum>]>.Ins,
                    Fields<["cbsz", "abid", "blgp"]>.Ins)> {
  let isConvergent = true;
  let ReadsMode = true;
}

/// A sum of over four words must be the same registers as src2, or none of them: the _mac form ties
/// the two, and the plain one keeps them apart.
multiclass MfmaInBank<string bank, RegisterClassLike sum, Width factor, bit isLong> {
  def bank#"_e64" : MfmaInst<sum, factor> {
    let Constraints = !if(isLong, "@earlyclobber $vdst", "");
  }
  if isLong then
    def _mac#bank#"_e64" : MfmaInst<sum, factor> {
      let Constraints = "$vdst = $src2";
      let isConvertibleToThreeAddress = true;
    }
}

multiclass Mfma<Width sum, Width factor, list<string> shapes> {
  foreach shape = shapes in {
    defm shape : MfmaInBank<"", sum.Agprs, factor, !gt(sum.Words, 4)>;
    defm shape : MfmaInBank<"_vgprcd", sum.Vgprs, factor, !gt(sum.Words, 4)>;
  }
}

defm V_MFMA_F32_ : Mfma<W4, W1, ["4X4X1F32", "16X16X4F32", "4X4X2BF16", "16X16X8BF16"]>;
defm V_MFMA_F32_ : Mfma<W16, W1, ["16X16X1F32", "32X32X2F32", "16X16X2BF16", "32X32X4BF16"]>;
defm V_MFMA_F32_ : Mfma<W32, W1, ["32X32X1F32", "32X32X2BF16"]>;
defm V_MFMA_F32_ : Mfma<W4, W2, ["4X4X4F16", "16X16X16F16", "4X4X4BF16_1K", "16X16X16BF16_1K"]>;
defm V_MFMA_F32_ : Mfma<W16, W2, ["16X16X4F16", "32X32X8F16", "16X16X4BF16_1K", "32X32X8BF16_1K"]>;
defm V_MFMA_F32_ : Mfma<W32, W2, ["32X32X4F16", "32X32X4BF16_1K"]>;
defm V_MFMA_I32_ : Mfma<W4, W1, ["4X4X4I8", "16X16X16I8"]>;
defm V_MFMA_I32_ : Mfma<W16, W1, ["16X16X4I8", "32X32X8I8"]>;
defm V_MFMA_I32_ : Mfma<W32, W1, ["32X32X4I8"]>;
defm V_MFMA_F64_ : Mfma<W2, W2, ["4X4X4F64"]>;
defm V_MFMA_F64_ : Mfma<W8, W2, ["16X16X4F64"]>;

class WmmaInst<int lanes, Width factor, list<string> fields, bit tied>
    : LongInst<(outs), (ins)> {
  // The 256 elements of the sum are spread over the lanes.
  defvar sum = WidthOf<!div(256, lanes)>.Is.Vgprs;
  let OutOperandList = (outs sum:$vdst);
  let InOperandList = !con(Sources<[factor.Vgprs, factor.Vgprs, Source<sum>], 3>.Ins,
                           Fields<fields # ["neg_lo", "neg_hi"]>.Ins);
  let Constraints = "@earlyclobber $vdst" # !if(tied, ", $vdst = $src2", "");
}

multiclass Wmma<Width factor, list<string> fields = []> {
  foreach lanes = [32, 64] in {
    def _threeaddr_w#lanes : WmmaInst<lanes, factor, fields, tied = false>;
    def _twoaddr_w#lanes : WmmaInst<lanes, factor, fields, tied = true> {
      let isConvertibleToThreeAddress = true;
    }
  }
}

foreach type = ["F16", "BF16"] in {
  defm V_WMMA_F32_16X16X16_#type : Wmma<W8>;

  // A 16-bit sum fills one half of each register. The _TIED form keeps the other.
  defvar name = "V_WMMA_"#type#"_16X16X16_"#type;
  defm name : Wmma<W8, ["op_sel", "op_sel_hi"]>;
  foreach lanes = [32, 64] in
    def name#"_TIED_twoaddr_w"#lanes : WmmaInst<lanes, W8, ["op_sel", "op_sel_hi"], tied = true>;
}
defm V_WMMA_I32_16X16X16_IU8 : Wmma<W4, ["clamp"]>;
defm V_WMMA_I32_16X16X16_IU4 : Wmma<W2, ["clamp"]>;
