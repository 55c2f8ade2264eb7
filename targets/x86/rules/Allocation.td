// Which registers may be allocated, and which a function has to preserve.

def : ReservedRegs<(add RSP, RIP, SSP, FPCW, FPSW, MXCSR, SEGMENT_REG, RST)>;

let When = [WithoutFeature<FeatureEGPR>] in
def : ReservedRegs<(sequence "R%u", 16, 31)>;
let When = [WithoutFeature<FeatureAVX512F>] in
def : ReservedRegs<(sequence "XMM%u", 16, 31)>;

let When = [UsesFramePointer] in
def : ReservedRegs<(add RBP)>;
let When = [UsesBasePointer] in
def : ReservedRegs<(add RBX)>;

// AH, BH, CH and DH cannot stand beside a register that needs a REX prefix.
foreach rc = [GR8, GR8_NOREX, GR8_NOREX2] in
  def : AllocationOrder<rc, (sub rc, GR8_ABCD_H)>;

class Convention<list<string> names> : WithAttribute<"calling-convention", names>;

class SavesWhen<RuleCondition condition, CalleeSavedRegs saved, list<SubtargetFeature> features = []>
    : CalleeSaves<saved> {
  let When = !listconcat([condition], !foreach(f, features, !cast<RuleCondition>(WithFeature<f>)));
}

def : SavesWhen<WithAttribute<"no_callee_saved_registers">, CSR_NoRegs>;
def : SavesWhen<Convention<["ghccc"]>, CSR_NoRegs>;

def PreservesEverything
    : WhenAny<[Convention<["x86_intrcc", "anyregcc"]>, WithAttribute<"no_caller_saved_registers">]>;
def : SavesWhen<PreservesEverything, CSR_64_AllRegs_AVX512, [FeatureAVX512F]>;
def : SavesWhen<PreservesEverything, CSR_64_AllRegs_AVX, [FeatureAVX]>;
def : SavesWhen<PreservesEverything, CSR_64_AllRegs, [FeatureSSE1]>;
def : SavesWhen<PreservesEverything, CSR_64_AllRegs_NoSSE>;

def : SavesWhen<Convention<["preserve_nonecc"]>, CSR_64_NoneRegs>;
def : SavesWhen<Convention<["preserve_mostcc"]>, CSR_64_RT_MostRegs>;
def : SavesWhen<Convention<["preserve_allcc"]>, CSR_64_RT_AllRegs_AVX, [FeatureAVX]>;
def : SavesWhen<Convention<["preserve_allcc"]>, CSR_64_RT_AllRegs>;
def : SavesWhen<Convention<["coldcc"]>, CSR_64_MostRegs>;
def : SavesWhen<Convention<["swifttailcc"]>, CSR_64_SwiftTail>;
def : SavesWhen<Convention<["cxx_fast_tlscc"]>, CSR_64_TLS_Darwin>;
def : SavesWhen<Convention<["win64cc"]>, CSR_Win64, [FeatureSSE1]>;
def : SavesWhen<Convention<["win64cc"]>, CSR_Win64_NoSSE>;
def : SavesWhen<Convention<["x86_regcallcc"]>, CSR_SysV64_RegCall, [FeatureSSE1]>;
def : SavesWhen<Convention<["x86_regcallcc"]>, CSR_SysV64_RegCall_NoSSE>;
def : SavesWhen<Convention<["intel_ocl_bicc"]>, CSR_64_Intel_OCL_BI_AVX512, [FeatureAVX512F]>;
def : SavesWhen<Convention<["intel_ocl_bicc"]>, CSR_64_Intel_OCL_BI_AVX, [FeatureAVX]>;
def : SavesWhen<Convention<["intel_ocl_bicc"]>, CSR_64_Intel_OCL_BI>;
def : CalleeSaves<CSR_64>;
