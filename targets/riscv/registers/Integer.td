// The integer registers, their pairs, and the control registers that instructions use implicitly.

class ByWidth<int narrow, int wide, int narrowAlignment = narrow, int wideAlignment = wide>
    : RegInfoByHwMode<[RV32, RV64], [RegInfo<narrow, narrow, narrowAlignment>,
                                     RegInfo<wide, wide, wideAlignment>]>;

def XLenVT : ValueTypeByHwMode<[RV32, RV64], [i32, i64]>;
def XLenPairVT : ValueTypeByHwMode<[RV32, RV64], [i64, i128]>;
def XLenSizes : ByWidth<32, 64>;
def XLenPairSizes : ByWidth<64, 128, 32, 64>;

class PairHalf<int position> : SubRegIndex<32, !mul(position, 32)> {
  let SubRegRanges = SubRegRangeByHwMode<[RV32, RV64], [SubRegRange<32, !mul(position, 32)>,
                                                        SubRegRange<64, !mul(position, 64)>]>;
}

let Namespace = "RISCV" in {
  def sub_16 : SubRegIndex<16>;
  def sub_32 : SubRegIndex<32>;
  def sub_64 : SubRegIndex<64>;
  def sub_gpr_even : PairHalf<0>;
  def sub_gpr_odd : PairHalf<1>;
  def ABIRegAltName : RegAltNameIndex;
}

class RISCVReg<string name, int number = 0, string abiName = name> : Register<name, [abiName]> {
  let Namespace = "RISCV";
  let HWEncoding = number;
  let RegAltNameIndices = [ABIRegAltName];
}

/// A register whose low bits are `low`.
class Widened<RISCVReg low, SubRegIndex index> : RISCVReg<low.AsmName, 0, low.AltNames[0]> {
  let HWEncoding = low.HWEncoding;
  let SubRegs = [low];
  let SubRegIndices = [index];
}

/// A register made of two equal halves.
class Joined<RISCVReg low, RISCVReg high, list<SubRegIndex> indices>
    : RISCVReg<low.AsmName, 0, low.AltNames[0]> {
  let HWEncoding = low.HWEncoding;
  let SubRegs = [low, high];
  let SubRegIndices = indices;
  let CoveredBySubRegs = true;
}

defvar IntegerAbiNames = [
  "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
  "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"
];

foreach n = 0...31 in {
  // The second cost is for compressed code, where most instructions reach only x8 to x15.
  defvar compressedCost = !if(!or(!eq(n, 0), !eq(!srl(n, 3), 1)), 0, 1);
  let CostPerUse = [0, compressedCost], isConstant = !eq(n, 0) in {
    def X#n#_H : RISCVReg<"x" # n, n, IntegerAbiNames[n]>;
    def X#n#_W : Widened<!cast<RISCVReg>("X" # n # "_H"), sub_16>;
    def X#n : Widened<!cast<RISCVReg>("X" # n # "_W"), sub_32>, DwarfRegNum<[n]>;
  }
}

/// The pair at x0 reads as zero in both halves, so its odd half is this stand-in rather than x1.
def DUMMY_REG_PAIR_WITH_X0 : RISCVReg<"x0", 0, "zero">;
def X0_Pair : Joined<X0, DUMMY_REG_PAIR_WITH_X0, [sub_gpr_even, sub_gpr_odd]>;

foreach even = !range(2, 32, 2) in {
  defvar odd = !add(even, 1);
  def X#even#_X#odd : Joined<!cast<RISCVReg>("X" # even), !cast<RISCVReg>("X" # odd),
                             [sub_gpr_even, sub_gpr_odd]>;
}

def FFLAGS : RISCVReg<"fflags">;
def FRM : RISCVReg<"frm">;
def FCSR : RISCVReg<"fcsr">;
/// The shadow stack pointer.
def SSP : RISCVReg<"ssp">;

/// Arguments first, then temporaries, then saved registers, then those with a fixed job.
class IntegerOrder<string format> {
  dag Compressed = (add (sequence format, 10, 15), (sequence format, 8, 9));
  dag All = (add (sequence format, 10, 17), (sequence format, 5, 7), (sequence format, 28, 31),
                 (sequence format, 8, 9), (sequence format, 18, 27), (sequence format, 0, 4));
}

class IntegerClass<dag members> : RegisterClass<"RISCV", [XLenVT], 32, members> {
  let RegInfos = XLenSizes;
}

/// The integer registers.
def GPR : IntegerClass<IntegerOrder<"X%u">.All>;
/// Every half of a pair.
def GPRAll : IntegerClass<(add GPR, DUMMY_REG_PAIR_WITH_X0)>;
/// Those that a three-bit field of a compressed instruction can name.
def GPRC : IntegerClass<IntegerOrder<"X%u">.Compressed>;

def GPRNoX0 : IntegerClass<(sub GPR, X0)>;
def GPRNoX2 : IntegerClass<(sub GPR, X2)>;
def GPRNoX0X2 : IntegerClass<(sub GPR, X0, X2)>;
def GPRNoX31 : IntegerClass<(sub GPR, X31)>;

def GPRX0 : IntegerClass<(add X0)>;
def GPRX1 : IntegerClass<(add X1)>;
def GPRX5 : IntegerClass<(add X5)>;
def GPRX7 : IntegerClass<(add X7)>;
def GPRX1X5 : IntegerClass<(add X1, X5)>;
def SP : IntegerClass<(add X2)>;
/// The saved registers s0 to s7.
def SR07 : IntegerClass<(add X8, X9, (sequence "X%u", 18, 23))>;

/// Targets of indirect jumps. A jump through x1 or x5 would be predicted as a return.
def GPRJALR : IntegerClass<(sub GPR, (sequence "X%u", 0, 5))>;
/// Targets of indirect tail calls, which must survive the epilogue.
def GPRTC : IntegerClass<(add X6, X7, (sequence "X%u", 10, 17), (sequence "X%u", 28, 31))>;

// With landing pads, x7 holds the label that the target checks.
def GPRJALRNonX7 : IntegerClass<(sub GPRJALR, X7)>;
def GPRTCNonX7 : IntegerClass<(sub GPRTC, X7)>;

class PairClass<dag members> : RegisterClass<"RISCV", [XLenPairVT], 64, members> {
  let RegInfos = XLenPairSizes;
  let CopyCost = 2;
}

/// An even register and the next one.
def GPRPair : PairClass<(add X10_X11, X12_X13, X14_X15, X16_X17, X6_X7, X28_X29, X30_X31, X8_X9,
                             X18_X19, X20_X21, X22_X23, X24_X25, X26_X27, X0_Pair, X2_X3, X4_X5)>;
def GPRPairNoX0 : PairClass<(sub GPRPair, X0_Pair)>;
def GPRPairC : PairClass<(add X10_X11, X12_X13, X14_X15, X8_X9)>;

/// The low bits of the integer registers, for machines that keep floating-point values there.
multiclass LowBitsClasses<ValueType type, string suffix> {
  defvar order = IntegerOrder<"X%u" # suffix>;
  def "" : RegisterClass<"RISCV", [type], type.Size, order.All>;
  def C : RegisterClass<"RISCV", [type], type.Size, order.Compressed>;
  def NoX0 : RegisterClass<"RISCV", [type], type.Size,
                           (sub order.All, !cast<Register>("X0" # suffix))>;
}
defm GPRF16 : LowBitsClasses<f16, "_H">;
defm GPRF32 : LowBitsClasses<f32, "_W">;
