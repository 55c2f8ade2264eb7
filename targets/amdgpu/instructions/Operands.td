// What all instructions are built from: operands, and the class that they derive from.

class ClassByMode<RegisterClass wave64, RegisterClass unified, RegisterClass wave32 = wave64>
    : RegClassByHwMode<[DefaultMode, UnifiedVectorFile, Wave32], [wave64, unified, wave32]>;

/// One bit for each lane.
def LaneMask : ClassByMode<SReg_64, SReg_64, SReg_32>;
/// A lane mask that is not EXEC itself.
def LaneCondition : ClassByMode<SReg_64_XEXEC, SReg_64_XEXEC, SReg_32_XM0_XEXEC>;

/// The classes that hold a value of `words` 32-bit words.
class Width<int words> {
  int Words = words;
  int Bits = !mul(words, 32);
  RegisterClass Sgprs = !cast<RegisterClass>("SReg_"#Bits);

  // These are the same in every mode.
  RegisterClass AnyVgprs;
  RegisterClass AnyAgprs;
  RegisterClass EvenVgprs;

  // These are aligned where the mode demands it.
  RegisterClassLike Vgprs;
  RegisterClassLike Agprs;
  RegisterClassLike EitherBank;
  /// What a memory instruction moves: VGPRs, and AGPRs too where the two share a file.
  RegisterClassLike Data;
  RegisterClassLike EvenData;
}

def Data_32 : ClassByMode<VGPR_32, AV_32>;

def W1 : Width<1> {
  let AnyVgprs = VGPR_32;
  let AnyAgprs = AGPR_32;
  let EvenVgprs = VGPR_32;
  let Vgprs = VGPR_32;
  let Agprs = AGPR_32;
  let EitherBank = AV_32;
  let Data = Data_32;
  let EvenData = Data_32;
}

foreach words = TupleLengths in {
  defvar size = !mul(words, 32);
  defvar v = !cast<RegisterClass>("VReg_"#size);
  defvar a = !cast<RegisterClass>("AReg_"#size);
  defvar av = !cast<RegisterClass>("AV_"#size);
  defvar evenV = !cast<RegisterClass>("VReg_"#size#"_Align2");
  defvar evenA = !cast<RegisterClass>("AReg_"#size#"_Align2");
  defvar evenAv = !cast<RegisterClass>("AV_"#size#"_Align2");

  def Vgprs_#size : ClassByMode<v, evenV>;
  // No processor has both AGPRs and waves of 32.
  def Agprs_#size : RegClassByHwMode<[DefaultMode, UnifiedVectorFile], [a, evenA]>;
  def EitherBank_#size : ClassByMode<av, evenAv>;
  def Data_#size : ClassByMode<v, evenAv>;
  def EvenData_#size : ClassByMode<evenV, evenAv>;

  def W#words : Width<words> {
    let AnyVgprs = v;
    let AnyAgprs = a;
    let EvenVgprs = evenV;
    let Vgprs = !cast<RegisterClassLike>("Vgprs_"#size);
    let Agprs = !cast<RegisterClassLike>("Agprs_"#size);
    let EitherBank = !cast<RegisterClassLike>("EitherBank_"#size);
    let Data = !cast<RegisterClassLike>("Data_"#size);
    let EvenData = !cast<RegisterClassLike>("EvenData_"#size);
  }
}

class WidthOf<int words> { Width Is = !cast<Width>("W"#words); }
defvar AllWidths = !foreach(words, [1] # TupleLengths, WidthOf<words>.Is);

def VS_64_ByMode : ClassByMode<VS_64, VS_64_Align2>;

/// A register of the class, or a constant in its place.
class Source<RegisterClassLike regClass> : RegisterOperand<regClass> {
  let OperandNamespace = "AMDGPU";
  let OperandType = "OPERAND_SOURCE";
}

def SSrc32 : Source<SReg_32>;
def SSrc64 : Source<SReg_64_Encodable>;
def VSrc16 : Source<VS_16>;
def VSrc32 : Source<VS_32>;
def VSrc64 : Source<VS_64_ByMode>;
def LowVSrc16 : Source<VS_16_Lo128>;
def LowVSrc32 : Source<VS_32_Lo128>;

let OperandNamespace = "AMDGPU" in {
  /// Bits that negate a source, take its absolute value, or pick its halves.
  def SourceModifiers : Operand<i32> { let OperandType = "OPERAND_INPUT_MODS"; }
  /// A constant in the words after the instruction.
  def Literal : Operand<i32> { let OperandType = "OPERAND_LITERAL"; }
}

/// What an access adds to the address in the operand before.
class AddressOffset : Operand<i32> { let OperandType = "OPERAND_IMMEDIATE"; }
def BufferOffset : AddressOffset;
def FlatOffset : AddressOffset;

/// The block that a branch goes to.
def BranchTarget : Operand<OtherVT> { let OperandType = "OPERAND_PCREL"; }

/// Immediate operands with the given names.
class Fields<list<string> names> { dag Ins = !dag(ins, !listsplat(i32imm, !size(names)), names); }

/// Any instruction. It has no effects but those that it states.
class Inst<dag results, dag sources, int size = 0> : Instruction {
  let Namespace = "AMDGPU";
  let OutOperandList = results;
  let InOperandList = sources;
  let Size = size;
  let UseNamedOperandTable = true;
  let isPseudo = true;
  let isCodeGenOnly = true;
  let mayLoad = false;
  let mayStore = false;
  let hasSideEffects = false;
}

/// An instruction that acts only on the lanes in EXEC.
class LaneInst<dag results, dag sources, int size = 0> : Inst<results, sources, size> {
  let Uses = [EXEC];
}
