// A small target with one of everything that the generator knows. It has no rules.

include "tdgen/Target.td"
include "tdgen/SearchableTable.td"

def FeatureMul : SubtargetFeature<"mul", "HasMul", "true", "Multiplication">;
def FeatureDiv : SubtargetFeature<"div", "HasDiv", "true", "Division", [FeatureMul]>;
def Feature64 : SubtargetFeature<"64bit", "Is64", "true", "Pointers in <pairs>", [FeatureDiv]>;
def : Processor<"tiny", NoItineraries, []>;
def : Processor<"big-2.0", NoItineraries, [Feature64]>;
def Wide : HwMode<[]>;

def lo : SubRegIndex<16>;
def hi : SubRegIndex<16, 16>;
foreach i = 0...2 in
  def word#i : SubRegIndex<32, !mul(i, 32)>;

class Word<int number> : Register<"r" # number> {
  let SubRegs = [!cast<Register>("L" # number), !cast<Register>("H" # number)];
  let SubRegIndices = [lo, hi];
  let CoveredBySubRegs = true;
  let HWEncoding = number;
  let DwarfNumbers = [!add(number, 100)];
  string Role = !if(!eq(number, 11), "stack \"pointer\" é", "general");
}

foreach i = 0...11 in {
  def L#i : Register<"l" # i>;
  def H#i : Register<"h" # i>;
  def R#i : Word<i>;
}

/// Holds `carry[0]`, not a [link] or a <tag>: see http://example.invalid.
/// ```
///     compile_error!("not a doctest");
/// ```
def FLAGS : Register<"flags">;

class SampleClass<ValueType type, dag members, int bank = 0> : RegisterClass<"Sample", [type], 32, members> {
  bits<2> Bank = bank;
}

def HALF : SampleClass<i16, (add (sequence "L%u", 0, 11), (sequence "H%u", 0, 11))>;
def GPR : SampleClass<i32, (sequence "R%u", 0, 11), 1>;
def LOW : SampleClass<i32, (add R3, R2, R1, R0), 1>;
def Pairs : RegisterTuples<[word0, word1], [(trunc GPR, 11), (shl GPR, 1)]>;
def PAIR : SampleClass<i64, (add Pairs), 2>;
def Triples : RegisterTuples<[word0, word1, word2], [(trunc GPR, 10), (shl GPR, 1), (shl GPR, 2)]>;
let Size = 96 in
def TRIPLE : SampleClass<untyped, (add Triples), 3>;
let isAllocatable = false in
def STATUS : SampleClass<i32, (add FLAGS)>;
def POINTER : RegClassByHwMode<[DefaultMode, Wide], [GPR, PAIR]>;

def CSR : CalleeSavedRegs<(add R9, R8)>;

def address : Operand<i32> {
  let OperandType = "OPERAND_MEMORY";
  let MIOperandInfo = (ops POINTER, i32imm);
}
def label : Operand<OtherVT> {
  let OperandType = "OPERAND_PCREL";
}

class SampleInst<dag results, dag sources, string asm = ""> : Instruction {
  let Namespace = "Sample";
  let OutOperandList = results;
  let InOperandList = sources;
  let AsmString = asm;
  let mayLoad = false;
  let mayStore = false;
  let hasSideEffects = false;
  let Size = 4;

  int Latency = 1;
  bit IsSlow = false;
  Instruction Inverse = ?;

  bit SetsFlags = false;
  bits<3> Unit = 0;
  let TSFlags{0} = SetsFlags;
  let TSFlags{6-4} = Unit;
}

class Form<string operation, string source> {
  string Operation = operation;
  string Source = source;
}

multiclass Arithmetic {
  let Constraints = "$dst = $a", Defs = [FLAGS], SetsFlags = true, Unit = 5 in {
    def rr : SampleInst<(outs GPR:$dst), (ins GPR:$a, GPR:$b), !tolower(NAME) # "\t$dst, $b">, Form<NAME, "reg">;
    def ri : SampleInst<(outs GPR:$dst), (ins GPR:$a, i32imm:$imm)>, Form<NAME, "imm">;
  }
}

defm ADD : Arithmetic;
let Inverse = ADDrr in
defm SUB : Arithmetic;
let mayLoad = true, Latency = -3 in
def ADDrm : SampleInst<(outs GPR:$dst), (ins address:$from, GPR:$a)>, Form<"ADD", "mem">;
let Constraints = "@earlyclobber $dst", Uses = [FLAGS], IsSlow = true, Latency = 300 in
def MUL_WIDE : SampleInst<(outs PAIR:$dst), (ins GPR:$a, LOW:$b)>;
let isBranch = true, isTerminator = true, isBarrier = true in
def JUMP : SampleInst<(outs), (ins label:$to)>;
let isCall = true, Uses = [R11] in
def CALL : SampleInst<(outs), (ins label:$to, variable_ops)>;
def ST_FP : SampleInst<(outs), (ins)>;
def ST_Fp : SampleInst<(outs), (ins)>;

class FormMapping<list<list<string>> sources> : InstrMapping {
  let FilterClass = "Form";
  let RowFields = ["Operation"];
  let ColFields = ["Source"];
  let KeyCol = ["reg"];
  let ValueCols = sources;
}

def withImmediate : FormMapping<[["imm"]]>;
def otherForm : FormMapping<[["imm"], ["mem"]]>;

class Level<int number> {
  int Number = number;
}
def USER : Level<-1>;
def KERNEL : Level<7>;
def Privilege : GenericEnum {
  let FilterClass = "Level";
  let ValueField = "Number";
}

class Port<string name, bits<12> address, Level level, Register via, bit isPublic = true> {
  string Name = name;
  bits<12> Address = address;
  Level Needs = level;
  Register Via = via;
  bit IsPublic = isPublic;
}
def : Port<"timer", 0x700, KERNEL, R1>;
def : Port<"Console", 0x010, USER, ?>;
def : Port<"disk", 0x300, KERNEL, ?>;
def : Port<"secret", 0x001, KERNEL, R2, false>;

def Ports : GenericTable {
  let FilterClass = "Port";
  let FilterClassField = "IsPublic";
  let Fields = ["Name", "Address", "Needs", "Via"];
  string TypeOf_Needs = "Privilege";
  let PrimaryKey = ["Address"];
  let PrimaryKeyName = "byAddress";
}
let Table = Ports in {
  def byName : SearchIndex { let Key = ["Name"]; }
  def byRoute : SearchIndex { let Key = ["Needs", "Via"]; }
  let ReturnRange = true in
  def needing : SearchIndex { let Key = ["Needs"]; }
}

def SampleInstrInfo : InstrInfo;
def Sample : Target {
  let InstructionSet = SampleInstrInfo;
}
