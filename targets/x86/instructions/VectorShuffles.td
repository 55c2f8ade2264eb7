// Rearrangement of elements: shuffles, blends, broadcasts, insertion and extraction.

defvar ShuffleForms = ["ri", "mi"];

foreach half = ["L", "H"] in {
  foreach elements = ["BW", "WD", "DQ", "QDQ"] in
    defm PUNPCK # half # elements : Binary;
  defm UNPCK # half # PS : Binary;
  defm PSHUF # half # W : Unary<AllEncodings, Control, ShuffleForms>;
}
defm UNPCKLPD : Binary;
// With its inputs swapped this is MOVHLPS, which has no 256-bit form.
defm UNPCKHPD : Binary<Adjustable, Only128>;
defm UNPCKHPD : Binary<Ordered, [VEX256]>;

defm PSHUFB : Binary;
defm PSHUFD : Unary<AllEncodings, Control, ShuffleForms>;
defm PALIGNR : Binary<after = Control>;
defm SHUFPS : Binary<after = Control>;
// One control of this is MOVSD with its inputs swapped.
defm SHUFPD : Binary<Adjustable, [SSE], Control>;
defm SHUFPD : Binary<Ordered, OnlyVEX, Control>;

defm MOVSLDUP : Unary;
defm MOVSHDUP : Unary;
foreach e = Only128 in
  defm e.Prefix # "MOVDDUP" : RegMem<!tolower(e.Prefix) # "movddup", (outs VR128:$dst), (ins), low64>;
defm MOVDDUP : Unary<[VEX256]>;

foreach p = Precisions in {
  defm PERMIL # p.Packed : Binary<Ordered, OnlyVEX>;
  defm PERMIL # p.Packed : Unary<OnlyVEX, Control, ShuffleForms>;
}

// Across the two halves of a YMM register.
foreach name = ["PERMD", "PERMPS"] in
  defm name : Binary<Ordered, [VEX256]>;
foreach name = ["PERMQ", "PERMPD"] in
  defm name : Unary<[VEX256], Control, ShuffleForms>;

foreach domain = ["F128", "I128"] in {
  defvar suffix = !tolower(domain);
  defm VPERM2 # domain : RegMem<"vperm2" # suffix, (outs VR256:$dst), (ins VR256:$src1), VEX256, Control,
                                symmetry = Adjustable, forms = WithControl>;
  defm VINSERT # domain : RegMem<"vinsert" # suffix, (outs VR256:$dst), (ins VR256:$src1), VEX128,
                                 Control, forms = WithControl>;
  def VEXTRACT # domain # rri : Op<"vextract" # suffix, (outs VR128:$dst), (ins VR256:$src, i8imm:$imm)>;
  def VEXTRACT # domain # mri : Op<"vextract" # suffix, (outs), (ins mem128:$dst, VR256:$src, i8imm:$imm)>,
                                Stores, MemoryFormOf<"VEXTRACT" # domain # "rri", "dst", mem128>;
  def VBROADCAST # domain # rm : Op<"vbroadcast" # suffix, (outs VR256:$dst), (ins mem128:$src)>, Loads;
}

multiclass Broadcast<RegOrMem element, list<Encoding> encodings = OnlyVEX, bit remat = 0> {
  foreach e = encodings in {
    def NAME # e.Suffix # "rr" : Op<!tolower(NAME), (outs e.Reg:$dst), (ins VR128:$src)>;
    let isReMaterializable = remat in
    def NAME # e.Suffix # "rm" : Op<!tolower(NAME), (outs e.Reg:$dst), (ins element.Mem:$src)>, Loads,
                                 MemoryFormOf<NAME # e.Suffix # "rr", "src", element.Mem>;
  }
}
defm VPBROADCASTB : Broadcast<low8>;
defm VPBROADCASTW : Broadcast<low16>;
defm VPBROADCASTD : Broadcast<low32>;
defm VPBROADCASTQ : Broadcast<low64>;
defm VBROADCASTSS : Broadcast<low32, remat = 1>;
defm VBROADCASTSD : Broadcast<low64, [VEX256], remat = 1>;

// Blends by a constant mask.
foreach name = ["BLENDPS", "BLENDPD", "PBLENDW"] in
  defm name : Binary<Adjustable, AllEncodings, Control>;
defm PBLENDD : Binary<Adjustable, OnlyVEX, Control>;

// The SSE form of an instruction with a third input, which has to be in XMM0.
multiclass WithXMM0<list<string> forms> {
  let AsmString = !tolower(NAME) # "\t%xmm0, $src2, $dst" in
  defm NAME : RegMem<"", (outs VR128:$dst), (ins VR128:$src1), SSE, tied = 1, forms = forms>,
              Reads<[XMM0]>;
}

// Blends by a mask in a register.
foreach name = ["BLENDVPS", "BLENDVPD", "PBLENDVB"] in {
  defm name : WithXMM0<["rr0", "rm0"]>;
  foreach e = OnlyVEX in
    defm "V" # name # e.Suffix : RegMem<"v" # !tolower(name), (outs e.Reg:$dst), (ins e.Reg:$src1), e,
                                        (ins e.Reg:$mask), forms = ["rrr", "rmr"]>;
}

// One element to an integer register or to memory. A narrow one is extended in the register and not
// in memory, so only a full-sized store does the same as the register form.
multiclass Extract<RegOrMem element, bit fillsRegister> {
  defvar store = (ins element.Mem:$dst, VR128:$src, i8imm:$imm);
  def rri : Op<!tolower(NAME), (outs element.Reg:$dst), (ins VR128:$src, i8imm:$imm)>;
  if fillsRegister then
    def mri : Op<!tolower(NAME), (outs), store>, Stores, MemoryFormOf<NAME # "rri", "dst", element.Mem>;
  else
    def mri : Op<!tolower(NAME), (outs), store>, Stores;
}

def ByteOfLong : RegOrMem<GR32, mem8>;
def WordOfLong : RegOrMem<GR32, mem16>;

multiclass IntegerElement<RegOrMem element, bit fillsRegister> {
  foreach e = Only128 in {
    defm e.Prefix # "PEXTR" # NAME : Extract<element, fillsRegister>;
    defm e.Prefix # "PINSR" # NAME : RegMem<!tolower(e.Prefix # "PINSR" # NAME), (outs VR128:$dst),
                                            (ins VR128:$src1), element, Control, e.Tied,
                                            forms = WithControl>;
  }
}
defm B : IntegerElement<ByteOfLong, fillsRegister = 0>;
defm W : IntegerElement<WordOfLong, fillsRegister = 0>;
defm D : IntegerElement<Long, fillsRegister = 1>;
defm Q : IntegerElement<Quad, fillsRegister = 1>;

foreach e = Only128 in {
  defm e.Prefix # "EXTRACTPS" : Extract<Long, fillsRegister = 1>;
  // The memory form ignores the control bits that choose the source element.
  defm e.Prefix # "INSERTPS" : RegMem<!tolower(e.Prefix) # "insertps", (outs VR128:$dst), (ins VR128:$src1),
                                      low32, Control, e.Tied, Adjustable, WithControl, folds = 0>;
}
