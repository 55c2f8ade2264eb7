// Which registers may be allocated, and which a function has to preserve.

class ReservedWhen<RuleCondition condition, dag registers> : ReservedRegs<registers> {
  let When = [condition];
}

class Convention<string name> : WithAttribute<"calling-convention", [name]>;

def : ReservedRegs<(add X0, X2, X3, X4, DUMMY_REG_PAIR_WITH_X0, SSP, FRM, FFLAGS, VCSR, VXRM, VXSAT)>;
def : ReservedWhen<WithFeature<FeatureStdExtE>, (sequence "X%u", 16, 31)>;
def : ReservedWhen<Convention<"graalcc">, (add X23, X27)>;
foreach n = 1...31 in
  def : ReservedWhen<WithFeature<!cast<SubtargetFeature>("FeatureReserveX" # n)>,
                     (add !cast<Register>("X" # n))>;

def : ReservedWhen<UsesFramePointer, (add X8)>;
// With vectors and a frame pointer, the stack pointer also moves around each call.
def : ReservedWhen<WhenAny<[UsesBasePointer, WhenAll<[RealignsStack, HasVectors]>]>, (add X9)>;

class SavesWhen<list<RuleCondition> conditions, string saved> : CalleeSaves<!cast<CalleeSavedRegs>(saved)> {
  let When = conditions;
}

/// A set that shrinks on machines with 16 registers.
multiclass SavesByBase<list<RuleCondition> conditions, string saved> {
  def : SavesWhen<!listconcat(conditions, [WithFeature<FeatureStdExtE>]), saved # "_RVE">;
  def : SavesWhen<conditions, saved>;
}

multiclass InterruptSaves<list<RuleCondition> floats, string withVectors, string withoutVectors> {
  defvar conditions = !listconcat(floats, [WithAttribute<"interrupt">]);
  defm : SavesByBase<!listconcat(conditions, [HasVectors]), withVectors>;
  defm : SavesByBase<conditions, withoutVectors>;
}

multiclass AbiSaves<list<RuleCondition> abi, string saved> {
  def : SavesWhen<!listconcat(abi, [Convention<"riscv_vector_cc">, HasVectors]), saved # "_V">;
  def : SavesWhen<abi, saved>;
}

def : SavesWhen<[Convention<"ghccc">], "CSR_NoRegs">;
defm : SavesByBase<[Convention<"preserve_mostcc">], "CSR_RT_MostRegs">;

defm : InterruptSaves<[WithFeature<FeatureStdExtD>], "CSR_XLEN_F64_V_Interrupt", "CSR_XLEN_F64_Interrupt">;
defm : InterruptSaves<[WithFeature<FeatureStdExtF>], "CSR_XLEN_F32_V_Interrupt", "CSR_XLEN_F32_Interrupt">;
defm : InterruptSaves<[], "CSR_XLEN_V_Interrupt", "CSR_Interrupt">;

def : SavesWhen<[UsesEmbeddedAbi], "CSR_ILP32E_LP64E">;
defm : AbiSaves<[UsesDoubleAbi], "CSR_ILP32D_LP64D">;
defm : AbiSaves<[UsesFloatAbi], "CSR_ILP32F_LP64F">;
defm : AbiSaves<[], "CSR_ILP32_LP64">;

let When = [WithFeature<FeatureStdExtZca>] in
def : CostPerUseColumn<1>;

// Allocating vectors first lets `vsetvli` be placed while its scalar operands are still virtual.
def : AllocationFilter<"rvv", (add VR)>;

// A spill costs as much as the registers that it moves.
def : SpillWeightScale<[GPRPair], 2>;
foreach count = 2...8 in
  def : SpillWeightScale<!filter(regs, !instances<VectorClass>(), !eq(!mul(regs.Width, regs.Fields), count)),
                         count>;
