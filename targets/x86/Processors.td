// The levels of the x86-64 psABI, and the processors of Intel and AMD by what they add to one.

multiclass Processors<list<string> names, list<SubtargetFeature> features> {
  foreach name = names in
    def : ProcessorModel<name, NoSchedModel, features>;
}

defvar Level1 = [FeatureX87, FeatureMMX, FeatureCMOV, FeatureCX8, FeatureFXSR, FeatureSSE2];
defvar Level2 = Level1 # [FeatureCX16, FeatureSAHF, FeaturePOPCNT, FeatureCRC32, FeatureSSE42];
defvar Level3 = Level2 # [FeatureAVX2, FeatureBMI, FeatureBMI2, FeatureF16C, FeatureFMA,
                          FeatureLZCNT, FeatureMOVBE, FeatureXSAVE];
defvar AVX512 = [FeatureAVX512BW, FeatureAVX512CD, FeatureAVX512DQ, FeatureAVX512VL];

defm : Processors<["generic", "x86-64", "k8"], Level1>;
defm : Processors<["x86-64-v2", "nehalem", "corei7"], Level2>;
defm : Processors<["x86-64-v3"], Level3>;
defm : Processors<["x86-64-v4"], Level3 # AVX512>;

defvar Westmere = Level2 # [FeaturePCLMUL];
defvar SandyBridge = Westmere # [FeatureAVX, FeatureXSAVE];
defvar Goldmont = Westmere # [FeatureMOVBE, FeatureAES, FeatureSHA, FeatureXSAVE];
defvar Haswell = Level3 # [FeaturePCLMUL];
defvar Skylake = Haswell # [FeatureADX, FeatureAES];
defvar WideCrypto = Skylake # [FeatureSHA, FeatureVAES, FeatureVPCLMULQDQ];
defvar IceLake = WideCrypto # [FeatureGFNI] # AVX512;
defvar AlderLake = WideCrypto # [FeatureGFNI, FeatureAVXVNNI];
defvar ArrowLake = AlderLake # [FeatureAVXVNNIINT8, FeatureAVXIFMA, FeatureAVXNECONVERT];
defvar LunarLake = ArrowLake # [FeatureAVXVNNIINT16];
defvar Zen3 = WideCrypto # [FeatureSSE4A];

defm : Processors<["nocona"], Level1 # [FeatureCX16, FeatureSSE3]>;
defm : Processors<["core2"], Level1 # [FeatureCX16, FeatureSAHF, FeatureSSSE3]>;
defm : Processors<["penryn"], Level1 # [FeatureCX16, FeatureSAHF, FeatureSSE41]>;
defm : Processors<["westmere"], Westmere>;
defm : Processors<["silvermont"], Westmere # [FeatureMOVBE]>;
defm : Processors<["goldmont"], Goldmont>;
defm : Processors<["tremont"], Goldmont # [FeatureGFNI]>;
defm : Processors<["sandybridge", "corei7-avx"], SandyBridge>;
defm : Processors<["ivybridge", "core-avx-i"], SandyBridge # [FeatureF16C]>;
defm : Processors<["haswell", "core-avx2"], Haswell>;
defm : Processors<["broadwell"], Haswell # [FeatureADX]>;
defm : Processors<["skylake"], Skylake>;
defm : Processors<["skylake-avx512", "skx", "cascadelake", "cooperlake"], Skylake # AVX512>;
defm : Processors<["cannonlake"], Skylake # AVX512 # [FeatureSHA]>;
defm : Processors<["icelake-client", "icelake-server", "rocketlake", "tigerlake"], IceLake>;
defm : Processors<["alderlake", "raptorlake", "meteorlake"], AlderLake>;
defm : Processors<["sapphirerapids", "emeraldrapids", "graniterapids"], AlderLake # AVX512>;
defm : Processors<["arrowlake", "sierraforest"], ArrowLake>;
defm : Processors<["lunarlake", "pantherlake"], LunarLake>;
defm : Processors<["diamondrapids"], LunarLake # AVX512 # [FeatureEGPR]>;

defm : Processors<["btver2"],
                  SandyBridge # [FeatureAES, FeatureBMI, FeatureF16C, FeatureLZCNT, FeatureMOVBE, FeatureSSE4A]>;
defm : Processors<["znver1", "znver2"], Skylake # [FeatureSHA, FeatureSSE4A]>;
defm : Processors<["znver3"], Zen3>;
defm : Processors<["znver4"], Zen3 # AVX512 # [FeatureGFNI]>;
defm : Processors<["znver5"], Zen3 # AVX512 # [FeatureGFNI, FeatureAVXVNNI]>;
