// Moves of whole vectors and of their parts, to and from memory and integer registers.

// A copy, load and store of a whole register.
multiclass WholeMove<string mnemonic, RegisterClass rc, Memory mem, bit isMove = 1> {
  let isMoveReg = isMove in
  def rr : Op<mnemonic, (outs rc:$dst), (ins rc:$src)>;
  def rm : Op<mnemonic, (outs rc:$dst), (ins mem:$src)>, PlainLoad,
           MemoryFormOf<NAME # "rr", "src", mem>;
  def mr : Op<mnemonic, (outs), (ins mem:$dst, rc:$src)>, Stores,
           MemoryFormOf<NAME # "rr", "dst", mem>;
}

foreach e = AllEncodings in {
  defvar v = !tolower(e.Prefix);
  defvar aligned = !if(e.Wide, aligned256, aligned128);
  defvar unaligned = !if(e.Wide, mem256, mem128);

  foreach kind = ["APS", "APD", "DQA", "UPS", "UPD", "DQU"] in {
    defvar name = e.Prefix # "MOV" # kind # e.Suffix;
    defvar mnemonic = v # "mov" # !tolower(kind);
    defvar isFloat = !lt(!find(kind, "DQ"), 0);
    defm name : WholeMove<mnemonic, e.Reg, !if(!lt(!find(kind, "U"), 0), aligned, unaligned), isFloat>;
    let isMoveReg = isFloat in
    def name # "rr_REV" : Op<mnemonic, (outs e.Reg:$dst), (ins e.Reg:$src)>;
  }

  def e.Prefix # "LDDQU" # e.Suffix # "rm" : Op<v # "lddqu", (outs e.Reg:$dst), (ins unaligned:$src)>, Loads;

  // Accesses that bypass the cache.
  def e.Prefix # "MOVNTDQA" # e.Suffix # "rm"
      : Op<v # "movntdqa", (outs e.Reg:$dst), (ins aligned:$src)>, Loads;
  foreach kind = ["PS", "PD", "DQ"] in
    def e.Prefix # "MOVNT" # kind # e.Suffix # "mr"
        : Op<v # "movnt" # !tolower(kind), (outs), (ins aligned:$dst, e.Reg:$src)>, Stores;

  // The sign bit of each element.
  foreach name = ["MOVMSKPS", "MOVMSKPD", "PMOVMSKB"] in
    def e.Prefix # name # e.Suffix # "rr" : Op<v # !tolower(name), (outs GR32:$dst), (ins e.Reg:$src)>;
}

// Moves between an integer register and the first element of a vector, which clear the others.
// `toVector`, `fromVector` and their scalar counterparts are LLVM's names for them.
multiclass CrossFile<string mnemonic, Width w, Precision p, string toVector, string fromVector,
                     string toScalar, string fromScalar> {
  defm NAME # toVector : RegMem<mnemonic, (outs VR128:$dst), (ins), w>;
  def NAME # fromVector # "rr" : Op<mnemonic, (outs w.Reg:$dst), (ins VR128:$src)>;
  def NAME # fromVector # "mr" : Op<mnemonic, (outs), (ins w.Mem:$dst, VR128:$src)>, Stores,
                                 MemoryFormOf<NAME # fromVector # "rr", "dst", w.Mem>;
  let isBitcast = 1 in {
    def NAME # toScalar # "rr" : Op<mnemonic, (outs p.Reg:$dst), (ins w.Reg:$src)>;
    def NAME # fromScalar # "rr" : Op<mnemonic, (outs w.Reg:$dst), (ins p.Reg:$src)>;
  }
}

foreach e = Only128 in {
  defvar MOV = e.Prefix # "MOV";
  defvar mov = !tolower(MOV);
  defvar result = (outs VR128:$dst);

  foreach p = Precisions in {
    defvar name = MOV # p.Scalar;
    defvar mnemonic = !tolower(name);
    // Between registers this merges, while a load clears the other elements.
    def name # "rr" : Op<mnemonic, result, (ins VR128:$src1, VR128:$src2), e.Tied>, Commutes<Adjustable>;
    def name # "rr_REV" : Op<mnemonic, result, (ins VR128:$src1, VR128:$src2), e.Tied>;
    def name # "rm" : Op<mnemonic, result, (ins p.Mem:$src)>, PlainLoad;
    def name # "rm_alt" : Op<mnemonic, (outs p.Reg:$dst), (ins p.Mem:$src)>, PlainLoad;
    def name # "mr" : Op<mnemonic, (outs), (ins p.Mem:$dst, p.Reg:$src)>, Stores;

    foreach half = ["L", "H"] in {
      defvar halfName = MOV # half # p.Packed;
      def halfName # "rm" : Op<!tolower(halfName), result, (ins VR128:$src1, mem64:$src2), e.Tied>, Loads;
      def halfName # "mr" : Op<!tolower(halfName), (outs), (ins mem64:$dst, VR128:$src)>, Stores;
    }
  }
  def MOV # "LHPSrr" : Op<mov # "lhps", result, (ins VR128:$src1, VR128:$src2), e.Tied>;
  def MOV # "HLPSrr" : Op<mov # "hlps", result, (ins VR128:$src1, VR128:$src2), e.Tied>, Commutes<Adjustable>;

  defm MOV : CrossFile<mov # "d", Long, Single, "DI2PDI", "PDI2DI", "DI2SS", "SS2DI">;
  defm MOV : CrossFile<mov # "q", Quad, Double, "64toPQI", "PQIto64", "64toSD", "SDto64">;

  // The low half, with the high half cleared.
  def MOV # "ZPQILo2PQIrr" : Op<mov # "q", result, (ins VR128:$src)>;
  def MOV # "PQI2QIrr" : Op<mov # "q", result, (ins VR128:$src)>;
  def MOV # "QI2PQIrm" : Op<mov # "q", result, (ins mem64:$src)>, Loads,
                         MemoryFormOf<MOV # "ZPQILo2PQIrr", "src", mem64>;
  def MOV # "PQI2QImr" : Op<mov # "q", (outs), (ins mem64:$dst, VR128:$src)>, Stores;

  defvar v = !tolower(e.Prefix);
  def e.Prefix # "MASKMOVDQU64" : Op<v # "maskmovdqu", (outs), (ins VR128:$src, VR128:$mask)>,
                                  Reads<[RDI]>, Opaque;
  def e.Prefix # "LDMXCSR" : Op<v # "ldmxcsr", (outs), (ins mem32:$src)>, Writes<[MXCSR]>, Opaque;
  def e.Prefix # "STMXCSR" : Op<v # "stmxcsr", (outs), (ins mem32:$dst)>, Reads<[MXCSR]>, Stores, Effects;
}

// The reload and spill of a half-precision scalar, whose slot has four bytes.
def MOVSHPrm : Pseudo<(outs FR16X:$dst), (ins mem32:$src)>, Loads, Effects;
def MOVSHPmr : Pseudo<(outs), (ins mem32:$dst, FR16X:$src)>, Stores, Effects;

// Accesses to the elements that a mask selects.
foreach e = OnlyVEX in
  foreach name = ["VMASKMOVPS", "VMASKMOVPD", "VPMASKMOVD", "VPMASKMOVQ"] in {
    def name # e.Suffix # "rm" : Op<!tolower(name), (outs e.Reg:$dst), (ins e.Reg:$mask, e.Mem:$src)>, Loads;
    def name # e.Suffix # "mr"
        : Op<!tolower(name), (outs), (ins e.Mem:$dst, e.Reg:$mask, e.Reg:$src)>, Updates;
  }

// A gather faults unless its destination, mask and index are three registers. It clears the mask.
class Gather<string mnemonic, RegisterClass rc, Memory elements>
    : X86Inst<(outs rc:$dst, rc:$cleared), (ins rc:$src1, elements:$src2, rc:$mask),
              mnemonic # "\t$mask, $src2, $dst">, Loads {
  let Constraints = "@earlyclobber $dst,@earlyclobber $cleared, $src1 = $dst, $mask = $cleared";
}

multiclass Gathers<RegisterClass wideResult, Memory wideIndex> {
  def rm : Gather<!tolower(NAME), VR128, mem_xmm_index>;
  def Yrm : Gather<!tolower(NAME), wideResult, wideIndex>;
}
foreach name = ["VGATHERDPS", "VGATHERQPD", "VPGATHERDD", "VPGATHERQQ"] in
  defm name : Gathers<VR256, mem_ymm_index>;
foreach name = ["VGATHERDPD", "VPGATHERDQ"] in
  defm name : Gathers<VR256, mem_xmm_index>;
foreach name = ["VGATHERQPS", "VPGATHERQD"] in
  defm name : Gathers<VR128, mem_ymm_index>;

// All zeros or all ones, made without a load.
class VectorConstant<RegisterClass rc, string mnemonic = "", bit vex = 0>
    : Pseudo<(outs rc:$dst), (ins),
             !if(!empty(mnemonic), "", mnemonic # "\t$dst, $dst" # !if(vex, ", $dst", ""))>, Cheap {
  let canFoldAsLoad = 1;
}
def FsFLD0SH : VectorConstant<FR16, "xorps">;
def FsFLD0SS : VectorConstant<FR32, "xorps">;
def FsFLD0SD : VectorConstant<FR64, "xorps">;
def FsFLD0F128 : VectorConstant<VR128, "xorps">;
def V_SET0 : VectorConstant<VR128, "xorps">;
def V_SETALLONES : VectorConstant<VR128, "pcmpeqd">;
def AVX_SET0 : VectorConstant<VR256, "vxorps", vex = 1>;
def AVX1_SETALLONES : VectorConstant<VR256, "vcmptrueps", vex = 1>;
def AVX2_SETALLONES : VectorConstant<VR256, "vpcmpeqd", vex = 1>;

foreach name = ["VZEROUPPER", "VZEROALL"] in
  def name : Op<!tolower(name)>, Writes<Sequence<"YMM", 16>.Regs>, Effects;
