// Vector floating point, with the extensions Zvfh, Zvfbfmin and Zvfbfwma.

// Instructions that round. After selection they gain a use of `frm` if their mode is the dynamic one.
let mayRaiseFPException = true, hasPostISelHook = true in {
  foreach name = ["ADD", "SUB", "MUL", "DIV"] in
    defm PseudoVF#name : SameWidth<[Vector, Float], FloatTypes, Rounding>;
  foreach name = ["RSUB", "RDIV"] in
    defm PseudoVF#name : SameWidth<[Float], FloatTypes, Rounding>;
  foreach name = ["SQRT", "REC7"] in
    defm PseudoVF#name : SameWidthUnary<FloatTypes, Rounding>;

  foreach name = ["ADD", "SUB", "MUL"] in
    defm PseudoVFW#name : Widening<[Vector, Float], NarrowFloatTypes, Rounding>;
  foreach name = ["ADD", "SUB"] in
    defm PseudoVFW#name : WideFirst<[Vector, Float], NarrowFloatTypes, Rounding>;

  foreach negate = ["", "N"] in {
    foreach name = ["MACC", "MSAC", "MADD", "MSUB"] in
      defm PseudoVF#negate#name : MultiplyAdd<[Vector, Float], FloatTypes, Rounding>;
    foreach name = ["MACC", "MSAC"] in
      defm PseudoVFW#negate#name : WideningMultiplyAdd<[Vector, Float], NarrowFloatTypes, Rounding>;
  }

  foreach order = ["O", "U"] in {
    defm PseudoVFRED#order#SUM : Reduction<FloatTypes, Rounding>;
    defm PseudoVFWRED#order#SUM : Reduction<TypesOf<[16, 32]>.Types, Rounding>;
  }

  foreach integer = ["X", "XU"] in {
    defm PseudoVFCVT_#integer#_F : SameWidthUnary<FloatLmuls, Rounding>;
    defm PseudoVFWCVT_#integer#_F : WideningUnary<NarrowFloatLmuls, Rounding>;
    defm PseudoVFNCVT_#integer#_F : NarrowingUnary<NarrowLmuls, Rounding>;
    defm PseudoVFCVT_F_#integer : SameWidthUnary<FloatTypes, Rounding>;
    defm PseudoVFNCVT_F_#integer : NarrowingUnary<NarrowFloatTypes, Rounding>;
  }
  defm PseudoVFNCVT_F_F : NarrowingUnary<NarrowFloatTypes, Rounding>;
}

// Instructions that are exact or have a rounding of their own.
let mayRaiseFPException = true in {
  foreach name = ["MIN", "MAX"] in {
    defm PseudoVF#name : SameWidth<[Vector, Float], FloatTypes>;
    defm PseudoVFRED#name : Reduction<FloatTypes>;
  }
  defm PseudoVFRSQRT7 : SameWidthUnary<FloatTypes>;

  foreach name = ["EQ", "NE", "LT", "LE"] in
    defm PseudoVMF#name : Compare<[Vector], FloatLmuls>;
  foreach name = ["EQ", "NE", "LT", "LE", "GT", "GE"] in
    defm PseudoVMF#name : Compare<[Float], FloatSourceTypes>;

  foreach integer = ["X", "XU"] in {
    defm PseudoVFCVT_RTZ_#integer#_F : SameWidthUnary<FloatLmuls>;
    defm PseudoVFWCVT_RTZ_#integer#_F : WideningUnary<NarrowFloatLmuls>;
    defm PseudoVFNCVT_RTZ_#integer#_F : NarrowingUnary<NarrowLmuls>;
    defm PseudoVFWCVT_F_#integer : WideningUnary<NarrowIntegerTypes>;
  }
  defm PseudoVFWCVT_F_F : WideningUnary<NarrowFloatTypes>;
  defm PseudoVFNCVT_ROD_F_F : NarrowingUnary<NarrowFloatTypes>;

  // Rounds to integral values and then restores the flags.
  foreach type = FloatLmuls in
    def PseudoVFROUND_NOEXCEPT_V#type.Suffix#_MASK
        : Merging<BesideMask<type.Regs>.Regs, !con((ins type.Regs:$rs2), Mask, LengthAndPolicy)> {
      let usesCustomInserter = true;
    }
}

foreach name = ["SGNJ", "SGNJN", "SGNJX"] in
  defm PseudoVF#name : SameWidth<[Vector, Float], FloatTypes>;
defm PseudoVFCLASS : SameWidthUnary<FloatLmuls>;

// BFloat16.
defvar BFloatTypes = Widenable<TypesOf<[16]>.Types>.Types;
defm PseudoVFWCVTBF16_F_F : WideningUnary<BFloatTypes>;
let hasPostISelHook = true in {
  defm PseudoVFNCVTBF16_F_F : NarrowingUnary<BFloatTypes, Rounding>;
  let mayRaiseFPException = true in
    defm PseudoVFWMACCBF16 : WideningMultiplyAdd<[Vector, Float], BFloatTypes, Rounding>;
}
