// What the processor and the size of a wave decide.

def : TripleArchitecture<"amdgcn", "gfx900", [FeatureTrapHandler]>;

// From gfx10 on, waves have 32 lanes unless 64 are asked for.
def : SelectHwMode<Wave32, [WithFeature<FeatureGFX10Insts>, WithoutFeature<FeatureWavefrontSize64>]>;
def : SelectHwMode<UnifiedVectorFile, [WithFeature<FeatureGFX90AInsts>]>;

def : StackShape<SGPR32, 16>;

class WaveMask<Register mask, Instruction movTerm> : ExecutionMask<mask, (add AV_32)> {
  let MovTerm = movTerm;
  let IgnoreExec = [V_READLANE_B32, V_WRITELANE_B32, SI_SPILL_S32_TO_VGPR, SI_RESTORE_S32_FROM_VGPR,
                    SI_SPILL_WWM_V32_SAVE, SI_SPILL_WWM_V32_RESTORE,
                    SI_SPILL_WWM_AV32_SAVE, SI_SPILL_WWM_AV32_RESTORE, WWM_COPY];
}

let When = [InHwMode<Wave32>] in {
  def : WaveMask<EXEC_LO, S_MOV_B32_term>;
  def : NarrowedImplicitReg<VCC, VCC_LO>;
  def : DwarfNumbersColumn<1>;
}
def : WaveMask<EXEC, S_MOV_B64_term>;
