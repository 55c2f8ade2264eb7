// Instruction set extensions.

class Extension<string name, string description, list<SubtargetFeature> implies = []>
    : SubtargetFeature<name, "Has" # !subst("Feature", "", NAME), "true", description, implies>;

def FeatureX87 : Extension<"x87", "The x87 floating-point unit">;
def FeatureMMX : Extension<"mmx", "64-bit integer vectors">;
def FeatureCMOV : Extension<"cmov", "Conditional moves">;
def FeatureCX8 : Extension<"cx8", "8-byte compare and exchange">;
def FeatureCX16 : Extension<"cx16", "16-byte compare and exchange", [FeatureCX8]>;
def FeatureFXSR : Extension<"fxsr", "FXSAVE and FXRSTOR">;
def FeatureXSAVE : Extension<"xsave", "XSAVE and XRSTOR">;
def FeatureSAHF : Extension<"sahf", "LAHF and SAHF in 64-bit mode">;
def FeaturePOPCNT : Extension<"popcnt", "Population count">;
def FeatureLZCNT : Extension<"lzcnt", "Count of leading zeros">;
def FeatureCRC32 : Extension<"crc32", "CRC-32C">;
def FeatureMOVBE : Extension<"movbe", "Byte-swapping loads and stores">;
def FeatureBMI : Extension<"bmi", "Bit manipulation, first set">;
def FeatureBMI2 : Extension<"bmi2", "Bit manipulation, second set">;
def FeatureADX : Extension<"adx", "Two independent carry chains">;
def FeatureEGPR : Extension<"egpr", "The registers R16 to R31">;

def FeatureSSE1 : Extension<"sse", "128-bit vectors of floats">;
def FeatureSSE2 : Extension<"sse2", "128-bit vectors of doubles and integers", [FeatureSSE1]>;
def FeatureSSE3 : Extension<"sse3", "Horizontal floating-point arithmetic", [FeatureSSE2]>;
def FeatureSSSE3 : Extension<"ssse3", "Byte shuffles and horizontal integers", [FeatureSSE3]>;
def FeatureSSE41 : Extension<"sse4.1", "Blends, rounding and widening", [FeatureSSSE3]>;
def FeatureSSE42 : Extension<"sse4.2", "String comparisons", [FeatureSSE41]>;
def FeatureAVX : Extension<"avx", "Three-operand forms and 256-bit floats", [FeatureSSE42]>;
def FeatureAVX2 : Extension<"avx2", "256-bit integers and gathers", [FeatureAVX]>;
def FeatureFMA : Extension<"fma", "Fused multiply-add", [FeatureAVX]>;
def FeatureF16C : Extension<"f16c", "Half-precision conversions", [FeatureAVX]>;

def FeatureSSE4A : Extension<"sse4a", "AMD's bit fields and scalar streaming stores", [FeatureSSE3]>;
def FeatureAVXVNNI : Extension<"avxvnni", "Dot products of bytes and words", [FeatureAVX2]>;
def FeatureAVXVNNIINT8 : Extension<"avxvnniint8", "Dot products of bytes of any sign", [FeatureAVX2]>;
def FeatureAVXVNNIINT16 : Extension<"avxvnniint16", "Dot products of words of any sign", [FeatureAVX2]>;
def FeatureAVXIFMA : Extension<"avxifma", "Products of 52-bit integers", [FeatureAVX2]>;
def FeatureAVXNECONVERT : Extension<"avxneconvert", "Conversions of 16-bit floats", [FeatureAVX2]>;

def FeatureAES : Extension<"aes", "AES rounds", [FeatureSSE2]>;
def FeaturePCLMUL : Extension<"pclmul", "Carry-less multiplication", [FeatureSSE2]>;
def FeatureSHA : Extension<"sha", "SHA-1 and SHA-256 rounds", [FeatureSSE2]>;
def FeatureGFNI : Extension<"gfni", "Arithmetic in GF(256)", [FeatureSSE2]>;
def FeatureVAES : Extension<"vaes", "256-bit AES rounds", [FeatureAVX2, FeatureAES]>;
def FeatureVPCLMULQDQ
    : Extension<"vpclmulqdq", "256-bit carry-less multiplication", [FeatureAVX, FeaturePCLMUL]>;

def FeatureAVX512F : Extension<"avx512f", "Thirty-two 512-bit registers and eight masks",
                               [FeatureAVX2, FeatureFMA, FeatureF16C]>;
def FeatureAVX512BW : Extension<"avx512bw", "AVX-512 on bytes and words", [FeatureAVX512F]>;
def FeatureAVX512CD : Extension<"avx512cd", "AVX-512 conflict detection", [FeatureAVX512F]>;
def FeatureAVX512DQ : Extension<"avx512dq", "More AVX-512 on wide elements", [FeatureAVX512F]>;
def FeatureAVX512VL : Extension<"avx512vl", "AVX-512 on 128 and 256 bits", [FeatureAVX512F]>;
