// Operands other than plain registers and immediates. In AT&T syntax a plain register is printed
// after `%` and a plain immediate after `$`; each kind here names its own way to print.

// The five parts of an address, printed `%segment:disp(%base,%index,scale)`.
class Address<RegisterClass base = GR64, RegisterClass index = GR64_NOSP> : Operand<i64> {
  let MIOperandInfo = (ops base:$base, i8imm:$scale, index:$index, i32imm:$disp,
                           SEGMENT_REG:$segment);
  let PrintMethod = "printMemReference";
}

// An address at which `bytes` are accessed. The access faults unless it is a multiple of `align`.
class Memory<int bytes, int align = 1, RegisterClass base = GR64, RegisterClass index = GR64_NOSP>
    : Address<base, index> {
  let OperandType = "OPERAND_MEMORY";
  int Bytes = bytes;
  int Align = align;
}

foreach bytes = [1, 2, 4, 8, 10, 16, 32, 64] in
  def mem # !mul(bytes, 8) : Memory<bytes>;
foreach bytes = [16, 32, 64] in
  def aligned # !mul(bytes, 8) : Memory<bytes, align = bytes>;

/// Memory of no fixed size.
def anymem : Memory<0>;
/// A byte beside AH, BH, CH or DH.
def mem8_norex : Memory<1, base = GR64_NOREX, index = GR64_NOREX_NOSP>;
/// The target of a tail call, read after the epilogue.
def mem64_tc : Memory<8, base = GR64_TC, index = GR64_TC>;
def mem64_tc_win64 : Memory<8, base = GR64_TCW64, index = GR64_TCW64>;
/// One address for each element of an XMM index.
def mem_xmm_index : Memory<0, index = VR128>;
/// One address for each element of a YMM index.
def mem_ymm_index : Memory<0, index = VR256>;
/// An address that is computed but not accessed.
def address : Address;

// What the manuals write as `r/m32` or `xmm/m64`: an operand that is a register in one form of an
// instruction and memory in the other. `mem` is what the instruction reads of `reg`.
class RegOrMem<RegisterClass reg, Memory mem> {
  RegisterClass Reg = reg;
  Memory Mem = mem;
}

class BranchTargetOperand<ValueType type> : Operand<type> {
  let OperandType = "OPERAND_PCREL";
  let PrintMethod = "printPCRelImm";
}

/// A block or symbol, relative to the next instruction.
def pcrel : BranchTargetOperand<i64>;

/// A condition by its encoding: o no b ae e ne be a s ns p np l ge le g. Bit 0 negates it.
def condition : Operand<i8> {
  let OperandNamespace = "X86";
  let OperandType = "OPERAND_COND_CODE";
  let PrintMethod = "printCondCode";
}
