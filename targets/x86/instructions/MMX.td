// 64-bit vectors of integers, in registers that overlay the x87 stack.

def mm64 : RegOrMem<VR64, mem64>;
def mm32 : RegOrMem<VR64, mem32>;

multiclass MMXBinary<Symmetry symmetry = Ordered, RegOrMem rm = mm64, dag after = (ins)> {
  defm "MMX_" # NAME : RegMem<!tolower(NAME), (outs VR64:$dst), (ins VR64:$src1), rm, after, 1, symmetry,
                              !if(!empty(after), ["rr", "rm"], WithControl)>;
}

foreach name = SharedSymmetric in
  defm name : MMXBinary<Symmetric>;
foreach name = SharedOrdered # SharedEquality # SharedShifts # ["PSHUFB"] in
  defm name : MMXBinary;
foreach elements = ["BW", "WD", "DQ"] in {
  defm PUNPCKL # elements : MMXBinary<rm = mm32>;
  defm PUNPCKH # elements : MMXBinary;
}
defm PALIGNR : MMXBinary<after = Control>;
defm PINSRW : MMXBinary<rm = WordOfLong, after = Control>;

foreach name = SharedShifts in
  def MMX_ # name # ri : Op<!tolower(name), (outs VR64:$dst), (ins VR64:$src1, i8imm:$imm), tied = 1>;
foreach name = SharedAbsolute in
  defm MMX_ # name : RegMem<!tolower(name), (outs VR64:$dst), (ins), mm64>;
defm MMX_PSHUFW : RegMem<"pshufw", (outs VR64:$dst), (ins), mm64, Control, forms = ShuffleForms>;
def MMX_PEXTRWrri : Op<"pextrw", (outs GR32:$dst), (ins VR64:$src, i8imm:$imm)>;
def MMX_PMOVMSKBrr : Op<"pmovmskb", (outs GR32:$dst), (ins VR64:$src)>;

foreach stem = ["CVT", "CVTT"] in {
  defm MMX_ # stem # PS2PI : RegMem<!tolower(stem) # "ps2pi", (outs VR64:$dst), (ins), low64>, FPMath;
  defm MMX_ # stem # PD2PI : RegMem<!tolower(stem) # "pd2pi", (outs VR64:$dst), (ins), SSE>, FPMath;
}
defm MMX_CVTPI2PD : RegMem<"cvtpi2pd", (outs VR128:$dst), (ins), mm64>;
defm MMX_CVTPI2PS : RegMem<"cvtpi2ps", (outs VR128:$dst), (ins VR128:$src1), mm64, tied = 1>, FPMath;

let isBitcast = 1 in {
  let isMoveReg = 1 in
  def MMX_MOVQ64rr : Op<"movq", (outs VR64:$dst), (ins VR64:$src)>;
  def MMX_MOVD64to64rr : Op<"movq", (outs VR64:$dst), (ins GR64:$src)>;
  def MMX_MOVD64from64rr : Op<"movq", (outs GR64:$dst), (ins VR64:$src)>;
}
let canFoldAsLoad = 1 in
def MMX_MOVQ64rm : Op<"movq", (outs VR64:$dst), (ins mem64:$src)>, Loads;
def MMX_MOVQ64mr : Op<"movq", (outs), (ins mem64:$dst, VR64:$src)>, Stores;
def MMX_MOVD64to64rm : Op<"movq", (outs VR64:$dst), (ins mem64:$src)>, Loads;
def MMX_MOVD64from64mr : Op<"movq", (outs), (ins mem64:$dst, VR64:$src)>, Stores;
defm MMX_MOVD64 : RegMem<"movd", (outs VR64:$dst), (ins), Long>;
def MMX_MOVD64grr : Op<"movd", (outs GR32:$dst), (ins VR64:$src)>;
def MMX_MOVD64mr : Op<"movd", (outs), (ins mem32:$dst, VR64:$src)>, Stores, Effects;
def MMX_MOVDQ2Qrr : Op<"movdq2q", (outs VR64:$dst), (ins VR128:$src)>;
def MMX_MOVQ2DQrr : Op<"movq2dq", (outs VR128:$dst), (ins VR64:$src)>;
def MMX_MOVFR642Qrr : Op<"movdq2q", (outs VR64:$dst), (ins FR64:$src)>, Effects;
def MMX_MOVQ2FR64rr : Op<"movq2dq", (outs FR64:$dst), (ins VR64:$src)>, Effects;
def MMX_MOVNTQmr : Op<"movntq", (outs), (ins mem64:$dst, VR64:$src)>, Opaque;
def MMX_MASKMOVQ64 : Op<"maskmovq", (outs), (ins VR64:$src, VR64:$mask)>, Reads<[RDI]>, Opaque;
def MMX_SET0 : VectorConstant<VR64, "pxor">;

/// Hands the registers back to the x87 unit.
def MMX_EMMS : Op<"emms">, Writes<Sequence<"MM", 8>.Regs # Sequence<"ST", 8>.Regs>, Opaque;
