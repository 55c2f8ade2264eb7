// Conversions between integers and the floating-point types.

// Elements that keep their size.
foreach name = ["CVTDQ2PS", "CVTPS2DQ", "CVTTPS2DQ"] in
  defm name : Unary, FPMath;

// Elements that grow by `factor`, so that only the low part of the source is read.
multiclass Widening<int factor, list<Encoding> encodings = AllEncodings> {
  foreach e = encodings in
    defm e.Prefix # NAME # e.Suffix : RegMem<!tolower(e.Prefix # NAME), (outs e.Reg:$dst), (ins),
                                             Low<!div(!if(e.Wide, 256, 128), factor)>.Part>;
}
defm CVTDQ2PD : Widening<2>;
defm CVTPS2PD : Widening<2>, FPMath;
defm CVTPH2PS : Widening<2, OnlyVEX>, FPMath;

// Elements that halve. The result is in an XMM register either way, so for a source in memory the
// VEX mnemonic says its width.
foreach name = ["CVTPD2PS", "CVTPD2DQ", "CVTTPD2DQ"] in
  foreach e = AllEncodings in
    defm e.Prefix # name # e.Suffix
        : RegMem<!tolower(e.Prefix # name) # !cond(e.Tied : "", e.Wide : "y", true : "x"),
                 (outs VR128:$dst), (ins), e>, FPMath;

def VCVTPS2PHrr : Op<"vcvtps2ph", (outs VR128:$dst), (ins VR128:$src, i8imm:$imm)>, FPMath;
def VCVTPS2PHmr : Op<"vcvtps2ph", (outs), (ins mem64:$dst, VR128:$src, i8imm:$imm)>, FPMath, Stores;
def VCVTPS2PHYrr : Op<"vcvtps2ph", (outs VR128:$dst), (ins VR256:$src, i8imm:$imm)>, FPMath;
def VCVTPS2PHYmr : Op<"vcvtps2ph", (outs), (ins mem128:$dst, VR256:$src, i8imm:$imm)>, FPMath, Stores,
                   MemoryFormOf<"VCVTPS2PHYrr", "dst", mem128>;

defm CVTSS2SD : ScalarUnary<"cvtss2sd", Double, Single, Single.Lane>, FPMath;
defm CVTSD2SS : ScalarUnary<"cvtsd2ss", Single, Double, Double.Lane>, FPMath;

defm CVTSI2SS : ScalarUnary<"cvtsi2ssl", Single, Long, Long>, FPMath;
defm CVTSI642SS : ScalarUnary<"cvtsi2ssq", Single, Quad, Quad>, FPMath;
// Every 32-bit integer is a double, so this one never rounds.
defm CVTSI2SD : ScalarUnary<"cvtsi2sdl", Double, Long, Long>;
defm CVTSI642SD : ScalarUnary<"cvtsi2sdq", Double, Quad, Quad>, FPMath;

// To an integer. The second T truncates.
foreach stem = ["CVT", "CVTT", "VCVT", "VCVTT"] in
  foreach p = Precisions in
    foreach w = FromLong in {
      defvar mnemonic = !tolower(stem # p.Scalar # "2SI");
      defvar name = stem # p.Scalar # "2SI" # !if(!eq(w, Quad), "64", "");
      defm name : RegMem<mnemonic, (outs w.Reg:$dst), (ins), p>, FPMath;
      defm name : RegMem<mnemonic, (outs w.Reg:$dst), (ins), p.Lane, forms = ["rr_Int", "rm_Int"]>, FPMath;
    }
