// The physical registers and their parts.

defvar SgprCount = 106;
defvar TtmpCount = 16;
defvar AgprCount = 256;
// No processor here addresses more than 256, and the rest are always reserved. Inferred classes get
// LLVM's names and priorities only if half of all VGPR tuples outnumber those that start below v256.
defvar VgprCount = 576;

/// The lengths of register tuples, in 32-bit words.
defvar TupleLengths = [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32];

class Part<int size, int offset> : SubRegIndex<size, offset> { let Namespace = "AMDGPU"; }

/// The indices of `count` words in a row.
class WordIndices<int first, int count> {
  list<string> Names = !foreach(word, !range(first, !add(first, count)), "sub"#word);
  list<SubRegIndex> Indices = !foreach(name, Names, !cast<SubRegIndex>(name));
}

def lo16 : Part<16, 0>;
def hi16 : Part<16, 16>;

foreach word = 0...31 in
  def sub#word : Part<32, !mul(word, 32)>;

// The halves of the first word are plain lo16 and hi16.
let Namespace = "AMDGPU" in
  foreach word = 1...31 in
    foreach half = [lo16, hi16] in
      def sub#word#"_"#half : ComposedSubRegIndex<!cast<SubRegIndex>("sub"#word), half>;

foreach count = [2, 3, 4, 5, 6, 8, 16] in
  foreach first = !range(!sub(33, count)) in {
    defvar words = WordIndices<first, count>;
    def !interleave(words.Names, "_") : Part<!mul(count, 32), !mul(first, 32)> {
      let CoveringSubRegIndices = words.Indices;
    }
  }

// An encoding is a register's number in its bank plus these marks.
defvar VgprMark = 0x400;
defvar AgprMark = 0x800;
defvar HighHalfMark = 0x1000;

class Reg<string asmName, int encoding = 0> : Register<asmName> {
  let Namespace = "AMDGPU";
  let HWEncoding = encoding;
}

/// A 32-bit register and its halves. Only a VGPR's high half can be named by an instruction.
/// `dwarf` has the numbers for wave64 and for wave32.
multiclass WordReg<string asmName, int encoding = 0, list<int> dwarf = [], bit hasHighHalf = false> {
  def _LO16 : Reg<asmName#".l", encoding>;
  def _HI16 : Reg<!if(hasHighHalf, asmName#".h", ""), !or(encoding, HighHalfMark)> {
    let isArtificial = !not(hasHighHalf);
  }
  def NAME : Reg<asmName, encoding> {
    let SubRegs = [!cast<Register>(NAME#"_LO16"), !cast<Register>(NAME#"_HI16")];
    let SubRegIndices = [lo16, hi16];
    let CoveredBySubRegs = hasHighHalf;
    let DwarfNumbers = dwarf;
  }
}

class PairReg<string asmName, int encoding, list<Register> words> : Reg<asmName, encoding> {
  let SubRegs = words;
  let SubRegIndices = !if(!eq(!size(words), 2), [sub0, sub1], [sub0]);
}

/// A 64-bit register whose words are NAME_LO and NAME_HI.
multiclass SpecialPair<string asmName, int encoding, int highEncoding = !add(encoding, 1)> {
  defm _LO : WordReg<asmName#"_lo", encoding>;
  defm _HI : WordReg<asmName#"_hi", highEncoding>;
  def NAME : PairReg<asmName, encoding, [!cast<Register>(NAME#"_LO"), !cast<Register>(NAME#"_HI")]>;
}

// Special registers. Those whose encoding differs between generations have 0.

defm EXEC_LO : WordReg<"exec_lo", 126, [1, 1]>;
defm EXEC_HI : WordReg<"exec_hi", 127>;
/// The lanes that vector instructions act on.
def EXEC : PairReg<"exec", 126, [EXEC_LO, EXEC_HI]>, DwarfRegNum<[17, 1]>;

defm VCC : SpecialPair<"vcc", 106>;
defm FLAT_SCR : SpecialPair<"flat_scratch", 0, 0>;
defm XNACK_MASK : SpecialPair<"xnack_mask", 104>;
defm TBA : SpecialPair<"tba", 108>;
defm TMA : SpecialPair<"tma", 110>;
defm M0 : WordReg<"m0">;

/// The one-bit result of scalar comparisons and carries.
def SCC : Reg<"scc">;
/// Rounding and denormal modes.
def MODE : Reg<"mode">;

let isArtificial = true in {
  def PC_REG : Reg<"pc">, DwarfRegNum<[16, 16]>;
  def LDS_DIRECT : Reg<"src_lds_direct", 254>;
}

// Sources that read some state of the wave.
defm SRC_POPS_EXITING_WAVE_ID : WordReg<"src_pops_exiting_wave_id", 239>;
defm SRC_VCCZ : WordReg<"src_vccz", 251>;
defm SRC_EXECZ : WordReg<"src_execz", 252>;
defm SRC_SCC : WordReg<"src_scc", 253>;

/// An end of an address space's window. Its high word has no name.
multiclass Aperture<string asmName, int encoding> {
  defm _LO : WordReg<asmName, encoding>;
  def NAME : PairReg<asmName, encoding, [!cast<Register>(NAME#"_LO")]>;
}

let isConstant = true in {
  defm SRC_FLAT_SCRATCH_BASE : SpecialPair<"src_flat_scratch_base", 230>;
  defm SRC_SHARED_BASE : Aperture<"src_shared_base", 235>;
  defm SRC_SHARED_LIMIT : Aperture<"src_shared_limit", 236>;
  defm SRC_PRIVATE_BASE : Aperture<"src_private_base", 237>;
  defm SRC_PRIVATE_LIMIT : Aperture<"src_private_limit", 238>;

  // Reads as zero and discards writes.
  defm SGPR_NULL : WordReg<"null">;
  defm SGPR_NULL_HI : WordReg<"">;
  def SGPR_NULL64 : PairReg<"null", 0, [SGPR_NULL, SGPR_NULL_HI]>;
}
def SGPR_NULL128 : Reg<"null">;
def SGPR_NULL256 : Reg<"null">;

// Stand-ins for registers that each function chooses.
def SP_REG : Reg<"sp">;
def FP_REG : Reg<"fp">;
def PRIVATE_RSRC_REG : Reg<"private_rsrc">;

// The four banks.

foreach n = !range(SgprCount) in {
  defvar dwarf = !add(n, !if(!lt(n, 64), 32, 1024));
  defm SGPR#n : WordReg<"s"#n, n, [dwarf, dwarf]>;
}

foreach n = !range(TtmpCount) in
  defm TTMP#n : WordReg<"ttmp"#n>;

foreach n = !range(VgprCount) in
  defm VGPR#n : WordReg<"v"#n, !or(VgprMark, n),
                        !if(!lt(n, 512), [!add(n, 2560), !add(n, 1536)], [-1, !add(n, 3072)]),
                        hasHighHalf = true>;

foreach n = !range(AgprCount) in
  defm AGPR#n : WordReg<"a"#n, !or(AgprMark, n), [!add(n, 3072), !add(n, 2048)]>;

/// Every run of `length` among `count` registers that starts at a multiple of `stride`.
class Runs<string bank, string asmPrefix, int count, int length, int stride>
    : RegisterTuples<WordIndices<0, length>.Indices,
                     !foreach(word, !range(length),
                              (sequence bank#"%u", word, !add(!sub(count, length), word), stride)),
                     !foreach(first, !range(0, !add(!sub(count, length), 1), stride),
                              asmPrefix#"["#first#":"#!add(first, length, -1)#"]")>;

foreach length = TupleLengths in {
  defvar scalarStride = !if(!eq(length, 2), 2, 4);
  def SgprRuns#length : Runs<"SGPR", "s", SgprCount, length, scalarStride>;
  if !le(length, TtmpCount) then
    def TtmpRuns#length : Runs<"TTMP", "ttmp", TtmpCount, length, scalarStride>;
  def VgprRuns#length : Runs<"VGPR", "v", VgprCount, length, 1>;
  def AgprRuns#length : Runs<"AGPR", "a", AgprCount, length, 1>;
}
