// Features, processors and hardware modes.

class Feature<string name, string description, list<SubtargetFeature> implies = []>
    : SubtargetFeature<name, NAME, "true", description, implies>;

def FeatureWavefrontSize32 : Feature<"wavefrontsize32", "Waves have 32 lanes">;
def FeatureWavefrontSize64 : Feature<"wavefrontsize64", "Waves have 64 lanes">;

def FeatureGFX9Insts : Feature<"gfx9-insts", "The instructions that gfx9 added">;
def FeatureMAIInsts : Feature<"mai-insts", "Accumulation registers and matrix instructions">;
def FeatureGFX90AInsts
    : Feature<"gfx90a-insts", "One register file for VGPRs and AGPRs, with even-aligned tuples",
              [FeatureGFX9Insts, FeatureMAIInsts]>;
def FeatureGFX10Insts : Feature<"gfx10-insts", "The instructions that gfx10 added", [FeatureGFX9Insts]>;
def FeatureGFX10_3Insts
    : Feature<"gfx10-3-insts", "The instructions that gfx10.3 added", [FeatureGFX10Insts]>;
def FeatureGFX11Insts
    : Feature<"gfx11-insts", "The instructions that gfx11 added", [FeatureGFX10_3Insts]>;

def FeatureRealTrue16Insts : Feature<"real-true16", "16-bit values live in halves of VGPRs">;
def Feature1_5xVGPRs : Feature<"allocate1_5xvgprs", "The vector register file is half as large again">;
def FeatureCuMode : Feature<"cumode", "A work group runs on one compute unit, not on a pair">;
def FeatureXNACK : Feature<"xnack", "A memory access that faults is replayed">;
def FeatureSRAMECC : Feature<"sramecc", "Registers and caches correct errors">;
def FeatureTrapHandler : Feature<"trap-handler", "A trap handler takes some of each wave's SGPRs">;
def FeatureEnableFlatScratch
    : Feature<"enable-flat-scratch", "The stack is reached by scratch instructions, not through a buffer">;
def FeatureArchitectedFlatScratch
    : Feature<"architected-flat-scratch", "The hardware sets up the scratch base">;

multiclass Processors<list<string> names, list<SubtargetFeature> features> {
  foreach name = names in
    def NAME#name : ProcessorModel<"gfx"#name, NoSchedModel, features>;
}

// Code for gfx9 has to allow for replay unless it is told that there is none.
defvar Gfx9Defaults = [FeatureWavefrontSize64, FeatureXNACK];

defm GFX : Processors<["900", "902", "904", "906", "909", "90c"], [FeatureGFX9Insts] # Gfx9Defaults>;
defm GFX : Processors<["90a"], [FeatureGFX90AInsts] # Gfx9Defaults>;
defm GFX : Processors<["1030", "1031", "1032", "1033", "1034", "1035", "1036"], [FeatureGFX10_3Insts]>;
defm GFX : Processors<["1100", "1101"],
                      [FeatureGFX11Insts, FeatureArchitectedFlatScratch, Feature1_5xVGPRs]>;
defm GFX : Processors<["1102", "1103"], [FeatureGFX11Insts, FeatureArchitectedFlatScratch]>;

// The default mode has 64 lanes and tuples that start at any VGPR.

/// A lane mask is one SGPR.
def Wave32 : HwMode<[Predicate<"waves have 32 lanes">]>;
/// 64 lanes, vector tuples that start at even registers, and memory instructions that take AGPRs.
def UnifiedVectorFile : HwMode<[Predicate<"VGPRs and AGPRs share one file">]>;
