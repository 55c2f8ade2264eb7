// The register width, the ABI and the stack.

let ForeignSystems = SystemsWithoutElf in {
  def : TripleArchitecture<"riscv32", "generic-rv32", [Feature32Bit]>;
  def : TripleArchitecture<"riscv64", "generic-rv64", [Feature64Bit]>;
}

def : SelectHwMode<RV64, [WithFeature<Feature64Bit>]>;

def HasVectors : WithFeature<FeatureStdExtZve32x>;

/// The module names one of these ABIs, or names none and has `feature`.
class UsesAbi<string suffix, SubtargetFeature feature>
    : WhenAny<[WithAttribute<"target-abi", ["ilp32" # suffix, "lp64" # suffix]>,
               WhenAll<[WhenNot<WithAttribute<"target-abi">>, WithFeature<feature>]>]>;

def UsesEmbeddedAbi : UsesAbi<"e", FeatureStdExtE>;
def UsesDoubleAbi : UsesAbi<"d", FeatureStdExtD>;
def UsesFloatAbi : UsesAbi<"f", FeatureStdExtF>;

let When = [WithFeature<FeatureStdExtE>, InHwMode<RV64>] in
def : StackShape<X2, 8>;
let When = [WithFeature<FeatureStdExtE>] in
def : StackShape<X2, 4>;
def : StackShape<X2, 16>;
