// The classes that the SSE and AVX instructions share.

// One encoding of a vector instruction, and its full-width operand.
class Encoding<string prefix, string suffix, RegisterClass reg, Memory mem> : RegOrMem<reg, mem> {
  string Prefix = prefix;
  string Suffix = suffix;
  bit Wide = !eq(reg, VR256);
  // Without a VEX prefix there is no third operand: the first source is overwritten.
  bit Tied = !empty(prefix);
}

def SSE : Encoding<"", "", VR128, aligned128>;
def VEX128 : Encoding<"V", "", VR128, mem128>;
def VEX256 : Encoding<"V", "Y", VR256, mem256>;

defvar AllEncodings = [SSE, VEX128, VEX256];
defvar Only128 = [SSE, VEX128];
defvar OnlyVEX = [VEX128, VEX256];

// The low bits of an XMM register. Less than all of one needs no alignment in memory.
foreach size = [8, 16, 32, 64, 128] in
  def low # size : RegOrMem<VR128, !cast<Memory>("mem" # size)>;

class Low<int size> { RegOrMem Part = !cast<RegOrMem>("low" # size); }

// A floating-point type. As a RegOrMem it is a scalar that has its register to itself.
class Precision<string letter, RegisterClass reg, RegOrMem lane> : RegOrMem<reg, lane.Mem> {
  string Packed = "P" # letter;
  string Scalar = "S" # letter;
  // The same value as the first element of a vector.
  RegOrMem Lane = lane;
}

def Single : Precision<"S", FR32, low32>;
def Double : Precision<"D", FR64, low64>;
defvar Precisions = [Single, Double];

// Rounds as MXCSR says and may raise an exception.
class FPMath : Reads<[MXCSR]> { bit mayRaiseFPException = 1; }

defvar Control = (ins i8imm:$imm);
defvar WithControl = ["rri", "rmi"];

// dst = op(src), in each encoding.
multiclass Unary<list<Encoding> encodings = AllEncodings, dag after = (ins),
                 list<string> forms = ["rr", "rm"]> {
  foreach e = encodings in
    defm e.Prefix # NAME # e.Suffix
        : RegMem<!tolower(e.Prefix # NAME), (outs e.Reg:$dst), (ins), e, after, forms = forms>;
}

// dst = op(src1, src2), in each encoding.
multiclass Binary<Symmetry symmetry = Ordered, list<Encoding> encodings = AllEncodings,
                  dag after = (ins), string mnemonic = ""> {
  foreach e = encodings in
    defm e.Prefix # NAME # e.Suffix
        : RegMem<!tolower(e.Prefix # !if(!empty(mnemonic), NAME, mnemonic)), (outs e.Reg:$dst),
                 (ins e.Reg:$src1), e, after, e.Tied, symmetry,
                 !if(!empty(after), ["rr", "rm"], WithControl)>;
}

// An operation on the first element of a vector, which keeps the other elements of `$src1`.
multiclass OnFirstLane<string mnemonic, RegOrMem src, dag after = (ins),
                       list<string> forms = ["rr", "rm"]> {
  foreach e = Only128 in
    defm e.Prefix # NAME : RegMem<!tolower(e.Prefix # mnemonic), (outs VR128:$dst), (ins VR128:$src1),
                                  src, after, e.Tied, forms = !foreach(form, forms, form # "_Int")>;
}

// Marks a scalar result that leaves the rest of its register as it was, and so waits for the last
// write to it. A source in a vector register can double as that register and avoid the wait.
class PartialUpdate<RegOrMem src> { bit PrefersRegister = !not(!isa<Width>(src)); }

// A scalar computed from one input. The VEX form names a register for the remaining elements.
multiclass ScalarUnary<string mnemonic, Precision result, RegOrMem src, RegOrMem lane,
                       dag after = (ins), list<string> forms = ["rr", "rm"]> {
  defm NAME : RegMem<!tolower(mnemonic), (outs result.Reg:$dst), (ins), src, after, forms = forms>,
              PartialUpdate<src>;
  defm "V" # NAME : RegMem<"v" # !tolower(mnemonic), (outs result.Reg:$dst), (ins result.Reg:$src1),
                           src, after, forms = forms>, PartialUpdate<src>;
  defm NAME : OnFirstLane<mnemonic, lane, after, forms>;
}
