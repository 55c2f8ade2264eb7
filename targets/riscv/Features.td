// The register width and the extensions.

class Feature<string name, string description, list<SubtargetFeature> implies = []>
    : SubtargetFeature<name, NAME, "true", description, implies>;

def Feature32Bit : Feature<"32bit", "32-bit integer registers">;
def Feature64Bit : Feature<"64bit", "64-bit integer registers">;

def IsRV64 : Predicate<"64bit">, AssemblerPredicate<(all_of Feature64Bit)>;

defvar RV32 = DefaultMode;
def RV64 : HwMode<[IsRV64]>;

/// An extension. Its record's name ends in the name that the specification gives it.
class Extension<string description, list<SubtargetFeature> implies = []>
    : Feature<!tolower(!subst("FeatureStdExt", "", NAME)), description, implies>;

def FeatureStdExtI : Extension<"The base integer instructions">;
def FeatureStdExtE : Extension<"The base integer instructions on 16 registers">;

def FeatureStdExtZicsr : Extension<"Control and status registers">;
def FeatureStdExtZifencei : Extension<"The instruction-fetch fence">;
def FeatureStdExtZicond : Extension<"Conditional zeroing">;
def FeatureStdExtZicbom : Extension<"Cache-block management">;
def FeatureStdExtZicbop : Extension<"Cache-block prefetching">;
def FeatureStdExtZicboz : Extension<"Cache-block zeroing">;
def FeatureStdExtZawrs : Extension<"Waiting on a reservation set">;

def FeatureStdExtZmmul : Extension<"Multiplication">;
def FeatureStdExtM : Extension<"Multiplication and division", [FeatureStdExtZmmul]>;

def FeatureStdExtZaamo : Extension<"Atomic read-modify-write">;
def FeatureStdExtZalrsc : Extension<"Load-reserved and store-conditional">;
def FeatureStdExtA : Extension<"Atomics", [FeatureStdExtZaamo, FeatureStdExtZalrsc]>;
def FeatureStdExtZabha : Extension<"Atomics on bytes and halfwords", [FeatureStdExtZaamo]>;
def FeatureStdExtZacas : Extension<"Atomic compare-and-swap", [FeatureStdExtZaamo]>;

def FeatureStdExtF : Extension<"Single-precision floating point", [FeatureStdExtZicsr]>;
def FeatureStdExtD : Extension<"Double-precision floating point", [FeatureStdExtF]>;
def FeatureStdExtZfhmin : Extension<"Half-precision moves and conversions", [FeatureStdExtF]>;
def FeatureStdExtZfh : Extension<"Half-precision floating point", [FeatureStdExtZfhmin]>;
def FeatureStdExtZfbfmin : Extension<"BFloat16 conversions", [FeatureStdExtF]>;
def FeatureStdExtZfa : Extension<"Further floating-point instructions", [FeatureStdExtF]>;

def FeatureStdExtZca : Extension<"Compressed integer instructions">;
def FeatureStdExtC : Extension<"Compressed instructions", [FeatureStdExtZca]>;
def FeatureStdExtZcb : Extension<"Further compressed instructions", [FeatureStdExtZca]>;
def FeatureStdExtZcf
    : Extension<"Compressed single-precision loads and stores", [FeatureStdExtF, FeatureStdExtZca]>;
def FeatureStdExtZcd
    : Extension<"Compressed double-precision loads and stores", [FeatureStdExtD, FeatureStdExtZca]>;

def FeatureStdExtZba : Extension<"Address generation">;
def FeatureStdExtZbb : Extension<"Basic bit manipulation">;
def FeatureStdExtZbs : Extension<"Single-bit instructions">;
def FeatureStdExtB
    : Extension<"Bit manipulation", [FeatureStdExtZba, FeatureStdExtZbb, FeatureStdExtZbs]>;
def FeatureStdExtZbc : Extension<"Carry-less multiplication">;
def FeatureStdExtZbkb : Extension<"Bit manipulation for cryptography">;
def FeatureStdExtZbkx : Extension<"Crossbar permutations">;

def FeatureStdExtZvl32b : Extension<"Vector registers of at least 32 bits">;
foreach log = 6...16 in {
  defvar length = !shl(1, log);
  def FeatureStdExtZvl#length#b
      : Extension<"Vector registers of at least " # length # " bits",
                  [!cast<SubtargetFeature>("FeatureStdExtZvl" # !srl(length, 1) # "b")]>;
}

def FeatureStdExtZve32x
    : Extension<"Vectors of 32-bit integers", [FeatureStdExtZicsr, FeatureStdExtZvl32b]>;
def FeatureStdExtZve32f : Extension<"Vectors of floats", [FeatureStdExtZve32x, FeatureStdExtF]>;
def FeatureStdExtZve64x
    : Extension<"Vectors of 64-bit integers", [FeatureStdExtZve32x, FeatureStdExtZvl64b]>;
def FeatureStdExtZve64f
    : Extension<"Vectors of 64-bit integers and floats", [FeatureStdExtZve32f, FeatureStdExtZve64x]>;
def FeatureStdExtZve64d : Extension<"Vectors of doubles", [FeatureStdExtZve64f, FeatureStdExtD]>;
def FeatureStdExtV : Extension<"Vectors", [FeatureStdExtZvl128b, FeatureStdExtZve64d]>;
def FeatureStdExtZvfhmin : Extension<"Vector half-precision conversions", [FeatureStdExtZve32f]>;
def FeatureStdExtZvfh : Extension<"Vectors of halves", [FeatureStdExtZvfhmin, FeatureStdExtZfhmin]>;
def FeatureStdExtZvfbfmin : Extension<"Vector BFloat16 conversions", [FeatureStdExtZve32f]>;
def FeatureStdExtZvfbfwma
    : Extension<"Vector BFloat16 multiply-add", [FeatureStdExtZvfbfmin, FeatureStdExtZfbfmin]>;
def FeatureStdExtZvkb : Extension<"Vector bit manipulation for cryptography", [FeatureStdExtZve32x]>;
def FeatureStdExtZvbb : Extension<"Vector bit manipulation", [FeatureStdExtZvkb]>;
def FeatureStdExtZvbc : Extension<"Vector carry-less multiplication", [FeatureStdExtZve64x]>;

// Accepted because `-march` strings have them, though they add no instruction here.
foreach name = ["Za64rs", "Za128rs", "Zama16b", "Zcmop", "Zic64b", "Ziccamoa", "Ziccif", "Zicclsm",
                "Ziccrse", "Zicntr", "Zihintntl", "Zihintpause", "Zihpm", "Zimop", "Zkt", "Ztso", "Zvkt",
                "Supm"] in
  def FeatureStdExt#name : Extension<"The extension " # name>;

def FeatureRelax : Feature<"relax", "Let the linker shorten code">;
def FeatureSaveRestore : Feature<"save-restore", "Save and restore registers by calling routines">;
def FeatureUnalignedScalarMem : Feature<"unaligned-scalar-mem", "Unaligned scalar accesses are fast">;
def FeatureUnalignedVectorMem : Feature<"unaligned-vector-mem", "Unaligned vector accesses are fast">;

foreach n = 1...31 in
  def FeatureReserveX#n : Feature<"reserve-x" # n, "Keep x" # n # " from the allocator">;
