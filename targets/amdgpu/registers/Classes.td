// Register classes. Inferred classes are named after these, so each one here counts, used or not.

class RegClass<int size, dag members>
    : RegisterClass<"AMDGPU", [untyped], !if(!lt(size, 32), size, 32), members> {
  let Size = size;
  let GeneratePressureSet = false;
  // Such a wide value is hard to place late, however short its life.
  let GlobalPriority = !ge(size, 512);
}

/// Says what an operand accepts. No virtual register has such a class.
class OperandClass<int size, dag members> : RegClass<size, members> { let isAllocatable = false; }

class Bank<string pattern, int count> { dag All = (sequence pattern, 0, !sub(count, 1)); }

// Scalar registers.

def SGPR_LO16 : RegClass<16, Bank<"SGPR%u_LO16", SgprCount>.All>;
def SGPR_HI16 : OperandClass<16, Bank<"SGPR%u_HI16", SgprCount>.All>;
def TTMP_LO16 : OperandClass<16, Bank<"TTMP%u_LO16", TtmpCount>.All>;

/// The general scalar registers.
def SGPR_32 : RegClass<32, Bank<"SGPR%u", SgprCount>.All>;
/// The trap handler's registers.
def TTMP_32 : OperandClass<32, Bank<"TTMP%u", TtmpCount>.All>;

defvar BeforeTtmps = [VCC_LO, VCC_HI, FLAT_SCR_LO, FLAT_SCR_HI, XNACK_MASK_LO, XNACK_MASK_HI,
                      SGPR_NULL, SGPR_NULL_HI];
defvar AfterTtmps = [TMA_LO, TMA_HI, TBA_LO, TBA_HI, SRC_SHARED_BASE_LO, SRC_SHARED_LIMIT_LO,
                     SRC_PRIVATE_BASE_LO, SRC_PRIVATE_LIMIT_LO, SRC_POPS_EXITING_WAVE_ID,
                     SRC_VCCZ, SRC_EXECZ, SRC_SCC];
defvar ScratchBase = [SRC_FLAT_SCRATCH_BASE_LO, SRC_FLAT_SCRATCH_BASE_HI];

// X in a name means "except".
def SReg_32_XM0_XEXEC : RegClass<32, (add SGPR_32, BeforeTtmps, TTMP_32, AfterTtmps, ScratchBase)>;
def SReg_32_XEXEC : RegClass<32, (add SReg_32_XM0_XEXEC, M0)>;
def SReg_32_XEXEC_HI : RegClass<32, (add SReg_32_XEXEC, EXEC_LO)>;
def SReg_32_XM0 : RegClass<32, (add SReg_32_XM0_XEXEC, EXEC_LO, EXEC_HI)>;
/// Every 32-bit scalar register.
def SReg_32 : RegClass<32, (add SReg_32_XM0, M0)> { let GeneratePressureSet = true; }
def SRegOrLds_32 : OperandClass<32, (add SReg_32, LDS_DIRECT)>;

class LowHalves<list<Register> words> {
  list<Register> All = !foreach(word, words, !cast<Register>(!cast<string>(word)#"_LO16"));
}
def SReg_LO16 : OperandClass<16, (add SGPR_LO16, LowHalves<BeforeTtmps>.All, TTMP_LO16,
                                      LowHalves<AfterTtmps # [EXEC_LO, EXEC_HI, M0] # ScratchBase>.All)>;

def TTMP_64 : OperandClass<64, (add TtmpRuns2)>;

let AllocationPriority = 1 in {
  def SGPR_64 : RegClass<64, (add SgprRuns2)>;
  /// Pairs that are free at a tail call, to hold its target.
  def CCR_SGPR_64 : RegClass<64, (trunc SGPR_64, 15)>;
  /// The same under the graphics calling convention.
  def Gfx_CCR_SGPR_64 : RegClass<64, (shl (trunc SGPR_64, 32), 18)>;

  def SReg_64_XEXEC_XNULL
      : RegClass<64, (add SGPR_64, VCC, FLAT_SCR, XNACK_MASK, TTMP_64, TBA, TMA, SRC_FLAT_SCRATCH_BASE)>;
  def SReg_64_XEXEC : RegClass<64, (add SReg_64_XEXEC_XNULL, SGPR_NULL64)>;
  /// Every 64-bit scalar register that can be written.
  def SReg_64 : RegClass<64, (add SReg_64_XEXEC, EXEC)>;
}

def APERTURE_Class
    : OperandClass<64, (add SRC_SHARED_BASE, SRC_SHARED_LIMIT, SRC_PRIVATE_BASE, SRC_PRIVATE_LIMIT)>;
def SReg_64_Encodable : OperandClass<64, (add SReg_64, APERTURE_Class)>;

foreach length = !tail(TupleLengths) in {
  defvar size = !mul(length, 32);
  defvar sgprs = !cast<RegisterTuples>("SgprRuns"#length);

  // A scalar move carries two words.
  let CopyCost = !div(!add(length, 1), 2), AllocationPriority = !sub(length, 1) in {
    def SGPR_#size : RegClass<size, (add sgprs)>;

    if !gt(length, TtmpCount) then {
      def SReg_#size : OperandClass<size, (add sgprs)>;
    } else {
      defvar ttmps = !cast<RegisterTuples>("TtmpRuns"#length);
      def TTMP_#size : OperandClass<size, (add ttmps)>;

      // Resource descriptors have these sizes, and may be null.
      if !or(!eq(size, 128), !eq(size, 256)) then {
        def SReg_#size#"_XNULL" : OperandClass<size, (add sgprs, ttmps)>;
        def SReg_#size : OperandClass<size, (add sgprs, ttmps, !cast<Register>("SGPR_NULL"#size))>;
      } else {
        def SReg_#size : OperandClass<size, (add sgprs, ttmps)>;
      }
    }
  }
}

let CopyCost = -1 in {
  def SCC_CLASS : OperandClass<1, (add SCC)>;
  def Pseudo_SReg_32 : OperandClass<32, (add FP_REG, SP_REG)>;
  def Pseudo_SReg_128 : OperandClass<128, (add PRIVATE_RSRC_REG)>;
}

// Vector and accumulation registers.

// A value that is bound to one bank goes before every value that either bank can hold.
defvar OneBankPriority = 16;

/// A condition for each lane, before it is turned into a lane mask.
def VReg_1 : RegClass<1, (add)> { let Alignment = 32; }

def VGPR_16 : RegClass<16, (interleave Bank<"VGPR%u_LO16", VgprCount>.All,
                                       Bank<"VGPR%u_HI16", VgprCount>.All)> {
  let AllocationPriority = !add(OneBankPriority, 2);
}
/// The halves that a 32-bit encoding can name.
def VGPR_16_Lo128 : OperandClass<16, (trunc VGPR_16, 256)>;
def AGPR_LO16 : OperandClass<16, Bank<"AGPR%u_LO16", AgprCount>.All>;

let AllocationPriority = OneBankPriority, Weight = 1 in {
  let GeneratePressureSet = true in {
    /// The vector registers.
    def VGPR_32 : RegClass<32, Bank<"VGPR%u", VgprCount>.All>;
    /// The accumulation registers.
    def AGPR_32 : RegClass<32, Bank<"AGPR%u", AgprCount>.All>;
  }
  def VGPR_32_Lo128 : RegClass<32, (trunc VGPR_32, 128)>;
}
def VGPR_32_Lo256 : RegClass<32, (trunc VGPR_32, 256)> {
  let AllocationPriority = !add(OneBankPriority, 3);
  let Weight = 1;
}
def AV_32 : RegClass<32, (add VGPR_32, AGPR_32)> { let Weight = 1; }
def VRegOrLds_32 : OperandClass<32, (add VGPR_32, LDS_DIRECT)>;

foreach length = TupleLengths in {
  defvar size = !mul(length, 32);
  defvar priority = !cond(!eq(length, 32) : 15, !eq(length, 16) : 14, true : !sub(length, 1));
  defvar vgprs = !cast<RegisterTuples>("VgprRuns"#length);
  defvar agprs = !cast<RegisterTuples>("AgprRuns"#length);

  let Weight = length, CopyCost = length, AllocationPriority = !add(OneBankPriority, priority) in {
    def VReg_#size : RegClass<size, (add vgprs)>;
    def VReg_#size#"_Align2" : RegClass<size, (decimate vgprs, 2)>;
    def VReg_#size#"_Lo256_Align2" : RegClass<size, (decimate (trunc vgprs, !sub(257, length)), 2)>;

    // Each word may have to pass through a VGPR.
    let CopyCost = !add(length, length, 1) in {
      def AReg_#size : RegClass<size, (add agprs)>;
      def AReg_#size#"_Align2" : RegClass<size, (decimate agprs, 2)>;
    }

    let AllocationPriority = priority in {
      def AV_#size : RegClass<size, (add vgprs, agprs)>;
      def AV_#size#"_Align2" : RegClass<size, (add (decimate vgprs, 2), (decimate agprs, 2))>;
    }
  }
}

// Sources of vector instructions, which may be scalar.

def VS_16 : OperandClass<16, (add VGPR_16, SRegOrLds_32)>;
def VS_16_Lo128 : OperandClass<16, (add VGPR_16_Lo128, SRegOrLds_32)>;
def VS_32 : OperandClass<32, (add VGPR_32, SRegOrLds_32)>;
def VS_32_Lo128 : OperandClass<32, (add VGPR_32_Lo128, SRegOrLds_32)>;
def VS_32_Lo256 : OperandClass<32, (add VGPR_32_Lo256, SRegOrLds_32)>;
def VS_64 : OperandClass<64, (add VReg_64, SReg_64_Encodable)>;
def VS_64_Align2 : OperandClass<64, (add VReg_64_Align2, SReg_64_Encodable)>;
def VS_64_Lo256 : OperandClass<64, (add VReg_64_Lo256_Align2, SReg_64_Encodable)>;
def VS_128 : OperandClass<128, (add VReg_128, SReg_128)>;
def VS_128_Align2 : OperandClass<128, (add VReg_128_Align2, SReg_128)>;
