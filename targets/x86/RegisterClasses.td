// The register classes. Members are in allocation order.
//
// Some classes serve no instruction here. They stay because MIR names inferred classes, and
// inline assembly numbers classes, and both depend on the whole set.

class X86Class<ValueType type, int size, dag members, int align = size>
    : RegisterClass<"X86", [type], align, members> {
  let Size = size;
}

class Class8<dag members> : X86Class<i8, 8, members>;
class Class16<dag members> : X86Class<i16, 16, members>;
class Class32<dag members> : X86Class<i32, 32, members>;
class Class64<dag members> : X86Class<i64, 64, members>;

// Registers that a call may clobber come first. R12 and R13 come late, as do their counterparts
// above R15, because an address based on them takes a byte more.
defvar ScratchNumbers = [8, 9, 10, 11, 16, 17, 18, 19, 22, 23, 24, 25, 26, 27, 30, 31];
defvar LateNumbers = [14, 15, 12, 13, 20, 21, 28, 29];

class Numbered<string suffix, list<int> numbers = ScratchNumbers # LateNumbers> {
  dag Regs = !dag(add, !foreach(n, numbers, !cast<Register>("R" # n # suffix)), ?);
}

/// Any 8-bit register.
def GR8 : Class8<(add AL, CL, DL, AH, CH, DH, BL, BH, SIL, DIL, BPL, SPL, Numbered<"B">.Regs)>;
/// Any 16-bit register.
def GR16 : Class16<(add AX, CX, DX, SI, DI, BX, BP, SP, Numbered<"W">.Regs)>;
/// Any 32-bit register.
def GR32 : Class32<(add EAX, ECX, EDX, ESI, EDI, EBX, EBP, ESP, Numbered<"D">.Regs)>;
/// Any 64-bit register, and RIP, which can be the base of an address.
def GR64 : Class64<(add RAX, RCX, RDX, RSI, RDI, Numbered<"", ScratchNumbers>.Regs,
                        RBX, Numbered<"", LateNumbers>.Regs, RBP, RSP, RIP)>;

let isAllocatable = 0 in {
  def GRH8 : Class8<(add SIH, DIH, BPH, SPH, (sequence "R%uBH", 8, 31))>;
  def GRH16 : Class16<(add HAX, HCX, HDX, HSI, HDI, HBX, HBP, HSP, HIP, (sequence "R%uWH", 8, 31))>;
}

// What can be encoded without a REX prefix, and so beside AH, BH, CH or DH.
def GR8_NOREX : Class8<(trunc GR8, 8)>;
def GR16_NOREX : Class16<(trunc GR16, 8)>;
def GR32_NOREX : Class32<(trunc GR32, 8)>;
def GR64_NOREX : Class64<(sub GR64, (sequence "R%u", 8, 31))>;

// What can be encoded without APX's prefixes.
def GR8_NOREX2 : Class8<(sub GR8, (sequence "R%uB", 16, 31))>;
def GR16_NOREX2 : Class16<(sub GR16, (sequence "R%uW", 16, 31))>;
def GR32_NOREX2 : Class32<(sub GR32, (sequence "R%uD", 16, 31))>;
def GR64_NOREX2 : Class64<(sub GR64, (sequence "R%u", 16, 31))>;

// What can be the index of an address.
foreach limit = ["", "_NOREX", "_NOREX2"] in {
  def GR32 # limit # _NOSP : Class32<(sub !cast<RegisterClass>("GR32" # limit), ESP)>;
  def GR64 # limit # _NOSP : Class64<(sub !cast<RegisterClass>("GR64" # limit), RSP, RIP)>;
}

// The four registers whose second byte has a name.
def GR8_ABCD_L : Class8<(add AL, CL, DL, BL)>;
def GR8_ABCD_H : Class8<(add AH, CH, DH, BH)>;
def GR16_ABCD : Class16<(add AX, CX, DX, BX)>;
def GR32_ABCD : Class32<(add EAX, ECX, EDX, EBX)>;
def GR64_ABCD : Class64<(add RAX, RCX, RDX, RBX)>;

// What can hold the target of a tail call: the epilogue does not restore these.
def GR32_TC : Class32<(add EAX, ECX, EDX, ESP)>;
def GR64_TC : Class64<(add RAX, RCX, RDX, RSI, RDI, R8, R9, R11, RIP, RSP)>;
def GR64_TCW64 : Class64<(add RAX, RCX, RDX, R8, R9, R10, R11, RIP, RSP)>;

/// What a lazily bound call leaves intact.
def GR64PLTSafe : Class64<(sub GR64_NOREX2_NOSP, R10, R11)>;
/// The fixed target of a call that the loader may patch.
def GR64_A : Class64<(add RAX)>;

// What can point at stack arguments in a realigned frame.
def GR32_ArgRef : Class32<(add ECX, EDX)>;
def GR64_ArgRef : Class64<(add R10, R11)>;

// Pairs that hold a double-width operand of inline assembly.
def GR32_AD : Class32<(add EAX, EDX)>;
def GR32_DC : Class32<(add EDX, ECX)>;
def GR32_CB : Class32<(add ECX, EBX)>;
def GR32_BSI : Class32<(add EBX, ESI)>;
def GR32_SIDI : Class32<(add ESI, EDI)>;
def GR32_DIBP : Class32<(add EDI, EBP)>;
def GR32_BPSP : Class32<(add EBP, ESP)>;
def GR64_AD : Class64<(add RAX, RDX)>;

// The base of an address where pointers have 32 bits.
def LOW32_ADDR_ACCESS : Class32<(add GR32, RIP)>;
def LOW32_ADDR_ACCESS_RBP : Class32<(add LOW32_ADDR_ACCESS, RBP)>;

def SEGMENT_REG : Class16<(add CS, DS, SS, ES, FS, GS)>;
def DEBUG_REG : Class32<(sequence "DR%u", 0, 15)>;
def CONTROL_REG : Class64<(sequence "CR%u", 0, 15)>;

let isAllocatable = 0, CopyCost = -1 in {
  def CCR : Class32<(add EFLAGS)>;
  def DFCCR : Class32<(add DF)>;
  def FPCCR : Class16<(add FPSW)>;
}

// Scalars and vectors in the SSE registers. The classes that end in X reach AVX-512's upper sixteen.
foreach count = [16, 32] in {
  defvar x = !if(!eq(count, 32), "X", "");
  defvar xmm = (sequence "XMM%u", 0, !sub(count, 1));
  def FR16 # x : X86Class<f16, 32, xmm, align = 16>;
  def FR32 # x : X86Class<f32, 32, xmm>;
  def FR64 # x : X86Class<f64, 64, xmm>;
  def VR128 # x : X86Class<v4f32, 128, xmm>;
  def VR256 # x : X86Class<v8f32, 256, (sequence "YMM%u", 0, !sub(count, 1))>;
}
def VR512 : X86Class<v16f32, 512, (sequence "ZMM%u", 0, 31)>;
def VR512_0_15 : X86Class<v16f32, 512, (trunc VR512, 16)>;

/// The MMX registers.
def VR64 : Class64<(sequence "MM%u", 0, 7)>;

// x87 values. FP7 is held back as the scratch slot of the stack.
def RFP32 : X86Class<f32, 32, (sequence "FP%u", 0, 6)>;
def RFP64 : X86Class<f64, 64, (add RFP32), align = 32>;
def RFP80 : X86Class<f80, 80, (add RFP32), align = 32>;
let isAllocatable = 0 in {
  def RFP80_7 : X86Class<f80, 80, (add FP7), align = 32>;
  def RST : X86Class<f80, 80, (sequence "ST%u", 0, 7), align = 32>;
}

// AVX-512 masks. K0 cannot be a write mask: its encoding means "no mask".
foreach lanes = [1, 2, 4, 8, 16, 32, 64] in {
  defvar size = !if(!lt(lanes, 16), 16, lanes);
  def VK # lanes : X86Class<untyped, size, (sequence "K%u", 0, 7)>;
  def VK # lanes # WM : X86Class<untyped, size, (sequence "K%u", 1, 7)>;
  if !le(lanes, 16) then
    def VK # lanes # PAIR : X86Class<untyped, 32, (add MaskPairs), align = 16>;
}

/// The AMX tiles.
def TILE : X86Class<untyped, 8192, (sequence "TMM%u", 0, 7)> {
  let CopyCost = -1;
}
