// The registers and how they nest.

class X86SubRegIndex<int size, int offset = 0> : SubRegIndex<size, offset> {
  let Namespace = "X86";
}

/// The low byte: AL of RAX.
def sub_8bit : X86SubRegIndex<8>;
/// The second byte, where it has a name: AH of RAX.
def sub_8bit_hi : X86SubRegIndex<8, 8>;
/// The second byte, where no instruction can name it.
def sub_8bit_hi_phony : X86SubRegIndex<8, 8>;
/// The low word: AX of RAX.
def sub_16bit : X86SubRegIndex<16>;
/// The second word, which no instruction can name.
def sub_16bit_hi : X86SubRegIndex<16, 16>;
/// The low half: EAX of RAX.
def sub_32bit : X86SubRegIndex<32>;
/// The low 128 bits of a vector register.
def sub_xmm : X86SubRegIndex<128>;
/// The low 256 bits of a vector register.
def sub_ymm : X86SubRegIndex<256>;
/// The first mask of a pair.
def sub_mask_0 : X86SubRegIndex<-1>;
/// The second mask of a pair.
def sub_mask_1 : X86SubRegIndex<-1, -1>;

class X86Reg<int encoding = 0, int dwarf = -1> : Register<!tolower(NAME)> {
  let Namespace = "X86";
  let HWEncoding = encoding;
  let DwarfNumbers = [dwarf];
}

// Bits that survive a write to the part below them, so they need a unit of their own.
class UnnamedPart : X86Reg<0xffff> {
  let AsmName = "";
  let isArtificial = 1;
}

// A register that is exactly two halves.
class Halves<int encoding, list<SubRegIndex> indices, list<string> parts> : X86Reg<encoding> {
  let SubRegIndices = indices;
  let SubRegs = !foreach(part, parts, !cast<Register>(part));
  let CoveredBySubRegs = 1;
}

// A register with one part. Writing EAX clears the rest of RAX, so the rest needs no unit.
class Widens<int encoding, int dwarf, SubRegIndex index, string part> : X86Reg<encoding, dwarf> {
  let SubRegIndices = [index];
  let SubRegs = [!cast<Register>(part)];
}

// The 32- and 64-bit registers above one of the 8086's.
multiclass AboveWord<int encoding, int dwarf> {
  def "H" # NAME : UnnamedPart;
  def "E" # NAME : Halves<encoding, [sub_16bit, sub_16bit_hi], [NAME, "H" # NAME]>;
  def "R" # NAME : Widens<encoding, dwarf, sub_32bit, "E" # NAME>;
}

multiclass DataRegister<int encoding, int dwarf> {
  def L : X86Reg<encoding>;
  def H : X86Reg<!add(encoding, 4)>;
  def X : Halves<encoding, [sub_8bit, sub_8bit_hi], [NAME # "L", NAME # "H"]>;
  defm X : AboveWord<encoding, dwarf>;
}

multiclass PointerRegister<int encoding, int dwarf> {
  def L : X86Reg<encoding>;
  def H : UnnamedPart;
  def "" : Halves<encoding, [sub_8bit, sub_8bit_hi_phony], [NAME # "L", NAME # "H"]>;
  defm "" : AboveWord<encoding, dwarf>;
}

multiclass NumberedRegister<int n> {
  def B : X86Reg<n>;
  def BH : UnnamedPart;
  def W : Halves<n, [sub_8bit, sub_8bit_hi_phony], [NAME # "B", NAME # "BH"]>;
  def WH : UnnamedPart;
  def D : Halves<n, [sub_16bit, sub_16bit_hi], [NAME # "W", NAME # "WH"]>;
  def "" : Widens<n, !if(!lt(n, 16), n, !add(n, 114)), sub_32bit, NAME # "D">;
}

defm A : DataRegister<0, 0>;
defm C : DataRegister<1, 2>;
defm D : DataRegister<2, 1>;
defm B : DataRegister<3, 3>;
defm SP : PointerRegister<4, 7>;
defm BP : PointerRegister<5, 6>;
defm SI : PointerRegister<6, 4>;
defm DI : PointerRegister<7, 5>;
foreach n = 8...31 in
  defm "R" # n : NumberedRegister<n>;

def IP : X86Reg;
defm IP : AboveWord<0, 16>;

foreach n = 0...31 in {
  defvar dwarf = !add(n, !if(!lt(n, 16), 17, 51));
  def XMM # n : X86Reg<n, dwarf>;
  def YMM # n : Widens<n, dwarf, sub_xmm, "XMM" # n>;
  def ZMM # n : Widens<n, dwarf, sub_ymm, "YMM" # n>;
}

foreach n = 0...7 in {
  // x87 values are allocated to FP0-FP6 as if those were flat, and put on the stack later.
  def FP # n : X86Reg;
  let AsmName = "st(" # n # ")" in
  def ST # n : X86Reg<n, !add(n, 33)>;
  def MM # n : X86Reg<n, !add(n, 41)>;
  def K # n : X86Reg<n, !add(n, 118)>;
  def TMM # n : X86Reg<n>;
}

def MaskPairs : RegisterTuples<[sub_mask_0, sub_mask_1],
                               [(add K0, K2, K4, K6), (add K1, K3, K5, K7)]>;

foreach n = 0...15 in {
  def CR # n : X86Reg<n>;
  def DR # n : X86Reg<n>;
}

def ES : X86Reg<0, 50>;
def CS : X86Reg<1, 51>;
def SS : X86Reg<2, 52>;
def DS : X86Reg<3, 53>;
def FS : X86Reg<4, 54>;
def GS : X86Reg<5, 55>;
def FS_BASE : X86Reg<0, 58>;
def GS_BASE : X86Reg<0, 59>;

/// The arithmetic flags.
def EFLAGS : X86Reg<0, 49>;
/// The direction flag, kept apart because arithmetic leaves it alone.
def DF : X86Reg;
/// The x87 status word.
def FPSW : X86Reg;
/// The x87 control word.
def FPCW : X86Reg;
/// The SSE control and status register.
def MXCSR : X86Reg;
/// The shadow stack pointer.
def SSP : X86Reg;
/// The AMX tile configuration.
def TMMCFG : X86Reg;
