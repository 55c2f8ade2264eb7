// Which registers a function may use. The hooks add what follows from its attributes.

def : ReservedRegs<(add MODE, EXEC, M0, FLAT_SCR, XNACK_MASK, TBA, TMA, TTMP_32, LDS_DIRECT,
                        SRC_VCCZ, SRC_EXECZ, SRC_SCC, SRC_POPS_EXITING_WAVE_ID)>;

// The stack.

class CalledAs<list<string> conventions> : WithAttribute<"calling-convention", conventions>;

/// Kernels and shaders are started by the hardware.
def IsEntryPoint : CalledAs<["amdgpu_kernel", "spir_kernel", "amdgpu_vs", "amdgpu_gs", "amdgpu_ps",
                             "amdgpu_cs", "amdgpu_hs", "amdgpu_es", "amdgpu_ls"]>;
def IsChained : CalledAs<["amdgpu_cs_chain", "amdgpu_cs_chain_preserve"]>;
def HasFlatStack : WhenAny<[WithFeature<FeatureEnableFlatScratch>,
                            WithFeature<FeatureArchitectedFlatScratch>]>;

/// The usual registers for a role, unless the function names its own in the attribute `role`.
class ReservedFor<string role, dag registers, list<RuleCondition> when = []> : ReservedRegs<registers> {
  let When = [WhenNot<WithAttribute<role>>] # when;
}

def : ReservedFor<"stackPtrOffsetReg", (add SGPR32)>;
def : ReservedFor<"frameOffsetReg", (add SGPR33)>;
def : ReservedFor<"scratchRSrcReg", (sequence "SGPR%u", 0, 3), [WhenNot<HasFlatStack>]>;
def : ReservedFor<"scratchRSrcReg", (add PRIVATE_RSRC_REG), [HasFlatStack]>;

// The base pointer. A stack that starts with the function is aligned from the outset.
let When = [RealignsStack, WhenNot<IsEntryPoint>, WhenNot<IsChained>] in
  def : ReservedRegs<(add SGPR34)>;

// The waves on a unit share its registers. These counts leave room for a work group of 1,024 lanes.

class VgprBudget<int count, list<RuleCondition> when = []> : RegisterBudget<"vgpr", (add VGPR_32), count> {
  let When = when;
}

def : VgprBudget<96, [WithFeature<Feature1_5xVGPRs>, WithFeature<FeatureCuMode>]>;
def : VgprBudget<192, [WithFeature<Feature1_5xVGPRs>]>;
def : VgprBudget<128, [WithFeature<FeatureGFX10Insts>, WithoutFeature<FeatureCuMode>]>;
def : VgprBudget<64>;

let When = [WithFeature<FeatureMAIInsts>] in
  def : RegisterBudget<"agpr", (add AGPR_32), 64>;
def : RegisterBudget<"agpr", (add AGPR_32), 0>;

let When = [WithFeature<FeatureGFX10Insts>] in
  def : RegisterBudget<"sgpr", (add SGPR_32), 106>;
def : RegisterBudget<"sgpr", (add SGPR_32), 102>;

// What the function has to preserve.

multiclass SavesWhen<RuleCondition condition, CalleeSavedRegs plain, CalleeSavedRegs withAgprs> {
  let When = [condition, WithFeature<FeatureGFX90AInsts>] in
    def : CalleeSaves<withAgprs>;
  let When = [condition] in
    def : CalleeSaves<plain>;
}

defm : SavesWhen<WhenAny<[WhenNot<CalledAs<[]>>, CalledAs<["ccc", "fastcc", "coldcc"]>]>,
                 CSR_AMDGPU, CSR_AMDGPU_GFX90AInsts>;
defm : SavesWhen<CalledAs<["amdgpu_gfx", "amdgpu_gfx_whole_wave"]>,
                 CSR_AMDGPU_SI_Gfx, CSR_AMDGPU_SI_Gfx_GFX90AInsts>;
let When = [CalledAs<["amdgpu_cs_chain_preserve"]>] in
  def : CalleeSaves<CSR_AMDGPU_CS_ChainPreserve>;
def : CalleeSaves<CSR_AMDGPU_NoRegs>;

// SGPRs go first, since they are spilled to the lanes of VGPRs.

def : AllocationFilter<"sgpr", (add SReg_32)> { let Stage = 0; }
def : AllocationFilter<"vgpr", (add SReg_32)> {
  let Inverted = true;
  let Stage = 1;
}
