// What the processor and the size of a wave decide.

def : TripleArchitecture<"amdgcn", "gfx900", [FeatureTrapHandler]>;

// From gfx10 on, waves have 32 lanes unless 64 are asked for.
def : SelectHwMode<Wave32, [WithFeature<FeatureGFX10Insts>, WithoutFeature<FeatureWavefrontSize64>]>;
def : SelectHwMode<UnifiedVectorFile, [WithFeature<FeatureGFX90AInsts>]>;

def : StackShape<SGPR32, 16>;

let When = [InHwMode<Wave32>] in {
  def : NarrowedImplicitReg<VCC, VCC_LO>;
  def : DwarfNumbersColumn<1>;
}
