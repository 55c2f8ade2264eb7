// What some processors add to SSE and AVX without AVX-512.

// SSE4A. A bit field's length and position are immediates, or are in the last source.
defvar Field = (ins i8imm:$length, i8imm:$position);
defvar TwoVectors = (ins VR128:$src1, VR128:$src2);
def EXTRQ : Op<"extrq", (outs VR128:$dst), TwoVectors, tied = 1>;
def EXTRQI : Op<"extrq", (outs VR128:$dst), !con((ins VR128:$src1), Field), tied = 1>;
def INSERTQ : Op<"insertq", (outs VR128:$dst), TwoVectors, tied = 1>;
def INSERTQI : Op<"insertq", (outs VR128:$dst), !con(TwoVectors, Field), tied = 1>;
foreach p = Precisions in
  def MOVNT # p.Scalar : Op<"movnt" # !tolower(p.Scalar), (outs), (ins p.Mem:$dst, VR128:$src)>, Stores;

// An assembler picks AVX-512's encoding where there is one, unless a mnemonic comes after this.
defvar AsVEX = "\\{vex\\} ";

/// The last two inputs swap.
def Factors : Symmetry<1, 0>;

// dst = src1 + src2 * src3.
multiclass Accumulate<Symmetry symmetry, string prefix = ""> {
  foreach e = OnlyVEX in
    defm NAME # e.Suffix : RegMem<prefix # !tolower(NAME), (outs e.Reg:$dst), (ins e.Reg:$src1, e.Reg:$src2), e,
                                  tied = 1, symmetry = symmetry>;
}

// Dot products of bytes or words, named by which factors are signed. A last S saturates the sum.
foreach sum = ["D", "DS"] in {
  defm VPDPBUS # sum : Accumulate<Ordered, AsVEX>;
  defm VPDPWSS # sum : Accumulate<Factors, AsVEX>;
  foreach factors = ["BSS", "BUU", "WUU"] in
    defm VPDP # factors # sum : Accumulate<Factors>;
  foreach factors = ["BSU", "WSU", "WUS"] in
    defm VPDP # factors # sum : Accumulate<Ordered>;
}

// The low or high half of a product of 52 bits.
foreach half = ["L", "H"] in
  defm VPMADD52 # half # UQ : Accumulate<Factors, AsVEX>;

// Conversions between floats and the two 16-bit formats, which raise no exceptions.
foreach e = OnlyVEX in {
  foreach name = ["VBCSTNEBF162PS", "VBCSTNESH2PS"] in
    def name # e.Suffix # rm : Op<!tolower(name), (outs e.Reg:$dst), (ins mem16:$src)>, Loads;
  foreach name = ["VCVTNEEBF162PS", "VCVTNEEPH2PS", "VCVTNEOBF162PS", "VCVTNEOPH2PS"] in
    def name # e.Suffix # rm : Op<!tolower(name), (outs e.Reg:$dst), (ins e.Mem:$src)>, Loads;
  defm VCVTNEPS2BF16 # e.Suffix
      : RegMem<AsVEX # "vcvtneps2bf16" # !if(e.Wide, "y", "x"), (outs VR128:$dst), (ins), e>;
}
