// Fused multiply-add.
//
// The digits give the roles of the inputs: 132 is src1 * src3 + src2, 213 is src2 * src1 + src3,
// and 231 is src2 * src3 + src1. Any two inputs swap by a change of digits.

multiclass Fused<string mnemonic, RegOrMem rm, string variant = ""> {
  let isCommutable = 1 in
  defm NAME : RegMem<!tolower(mnemonic), (outs rm.Reg:$dst), (ins rm.Reg:$src1, rm.Reg:$src2), rm,
                     tied = 1, forms = ["r" # variant, "m" # variant]>, FPMath;
}

defvar FusedOnScalars = ["VFMADD", "VFMSUB", "VFNMADD", "VFNMSUB"];
defvar FusedOnVectors = FusedOnScalars # ["VFMADDSUB", "VFMSUBADD"];

foreach order = ["132", "213", "231"] in
  foreach p = Precisions in {
    foreach stem = FusedOnVectors in
      foreach e = OnlyVEX in
        defm stem # order # p.Packed # e.Suffix : Fused<stem # order # p.Packed, e>;
    foreach stem = FusedOnScalars in {
      defvar name = stem # order # p.Scalar;
      defm name : Fused<name, p>;
      defm name : Fused<name, p.Lane, "_Int">;
    }
  }
