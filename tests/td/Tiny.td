// A machine with so few registers that nearly every instruction is tight: five words, of which two
// have halves, their overlapping pairs and triples, and two floating-point registers.

include "tdgen/Target.td"
include "tdgen/Rules.td"

def lo : SubRegIndex<8>;
def hi : SubRegIndex<8, 8>;
foreach i = 0...2 in
  def word#i : SubRegIndex<16, !mul(i, 16)>;

foreach i = 0...1 in {
  def L#i : Register<"l" # i>;
  def H#i : Register<"h" # i>;
  def F#i : Register<"f" # i>;
  def R#i : Register<"r" # i> {
    let SubRegs = [!cast<Register>("L" # i), !cast<Register>("H" # i)];
    let SubRegIndices = [lo, hi];
    let CoveredBySubRegs = true;
  }
}
foreach i = 2...4 in
  def R#i : Register<"r" # i>;
def SP : Register<"sp">;
def FLAGS : Register<"flags">;

class TinyClass<ValueType type, dag members> : RegisterClass<"Tiny", [type], 8, members>;

def BYTE : TinyClass<i8, (add L0, H0, L1, H1)>;
def WORD : TinyClass<i16, (sequence "R%u", 0, 4)>;
def LOW : TinyClass<i16, (add R0, R1)>;
def ACC : TinyClass<i16, (add R0)>;
def FLOAT : TinyClass<f32, (add F0, F1)>;
def Pairs : RegisterTuples<[word0, word1], [(trunc WORD, 4), (shl WORD, 1)]>;
def PAIR : TinyClass<i32, (add Pairs)>;
def Triples : RegisterTuples<[word0, word1, word2], [(trunc WORD, 3), (shl WORD, 1), (shl WORD, 2)]>;
let Size = 48 in
def TRIPLE : TinyClass<untyped, (add Triples)>;
let isAllocatable = false in
def SPECIAL : TinyClass<i16, (add SP, FLAGS)>;

def CSR : CalleeSavedRegs<(add R3, R4)>;

def label : Operand<OtherVT> { let OperandType = "OPERAND_PCREL"; }
def frame : Operand<i16> { let OperandType = "OPERAND_MEMORY"; }

class Op<dag results, dag sources> : Instruction {
  let Namespace = "Tiny";
  let OutOperandList = results;
  let InOperandList = sources;
  let AsmString = NAME;
  let mayLoad = false;
  let mayStore = false;
  let hasSideEffects = false;
}

multiclass Moves<RegisterClass regs> {
  def MOV : Op<(outs regs:$dst), (ins regs:$src)>;
  let mayLoad = true in
  def LOAD : Op<(outs regs:$dst), (ins frame:$base, i16imm:$offset)>;
  let mayStore = true in
  def STORE : Op<(outs), (ins regs:$src, frame:$base, i16imm:$offset)>;

  def : CopyWithin<regs, (!cast<Instruction>(NAME # "MOV") $dst, $src)>;
  def : SpillRule<regs, (!cast<Instruction>(NAME # "STORE") $src, $slot, $offset),
                  (!cast<Instruction>(NAME # "LOAD") $dst, $slot, $offset)>;
}

defm B : Moves<BYTE>;
defm W : Moves<WORD>;
defm F : Moves<FLOAT>;

let isReMaterializable = true, isAsCheapAsAMove = true in {
  def SET : Op<(outs WORD:$dst), (ins i16imm:$value)>;
  def SET2 : Op<(outs PAIR:$dst), (ins i16imm:$value)>;
  def OFFSET : Op<(outs WORD:$dst), (ins WORD:$base, i16imm:$value)>;
  let Defs = [FLAGS] in
  def ZERO : Op<(outs WORD:$dst), (ins)>;
}

let Defs = [FLAGS] in {
  let Constraints = "$dst = $a" in {
    def ADD : Op<(outs WORD:$dst), (ins WORD:$a, WORD:$b)>;
    def SUB : Op<(outs WORD:$dst), (ins WORD:$a, WORD:$b)>;
    def ADDB : Op<(outs BYTE:$dst), (ins BYTE:$a, BYTE:$b)>;
    def ADD2 : Op<(outs PAIR:$dst), (ins PAIR:$a, PAIR:$b)>;
    def SHIFT : Op<(outs WORD:$dst), (ins WORD:$a, ACC:$count)>;
    let Uses = [FLAGS] in
    def ADC : Op<(outs WORD:$dst), (ins WORD:$a, WORD:$b)>;
    let mayLoad = true in
    def ADDLOAD : Op<(outs WORD:$dst), (ins WORD:$a, frame:$base, i16imm:$offset)>;
  }
  let mayLoad = true, mayStore = true in
  def SUBSTORE : Op<(outs), (ins frame:$base, i16imm:$offset, WORD:$b)>;
}

def SUM : Op<(outs WORD:$dst), (ins WORD:$a, WORD:$b)>;
let Constraints = "@earlyclobber $dst" in
def MUL : Op<(outs PAIR:$dst), (ins WORD:$a, LOW:$b)>;
let Constraints = "$x = $a, $y = $b" in
def SWAP : Op<(outs WORD:$x, WORD:$y), (ins WORD:$a, WORD:$b)>;
let Defs = [R0, R1], Uses = [R0] in
def DIV : Op<(outs), (ins WORD:$divisor)>;
def SPREAD : Op<(outs TRIPLE:$dst), (ins PAIR:$src)>;
def FOLD : Op<(outs WORD:$dst), (ins TRIPLE:$a, PAIR:$b)>;
def FADD : Op<(outs FLOAT:$dst), (ins FLOAT:$a, FLOAT:$b)>;
def CONVERT : Op<(outs FLOAT:$dst), (ins WORD:$src)>;

let isCall = true, Uses = [SP] in
def CALL : Op<(outs), (ins label:$callee, variable_ops)>;
let isTerminator = true in {
  let isReturn = true, isBarrier = true in
  def RET : Op<(outs), (ins)>;
  let isBranch = true in {
    let isBarrier = true in
    def JUMP : Op<(outs), (ins label:$to)>;
    def BEQ : Op<(outs), (ins WORD:$a, WORD:$b, label:$to)>;
    let Uses = [FLAGS] in
    def BCS : Op<(outs), (ins label:$to)>;
    let Constraints = "$left = $count" in
    def LOOP : Op<(outs WORD:$left), (ins WORD:$count, label:$to)>;
  }
}

def : TripleArchitecture<"tiny", "">;
def : ReservedRegs<(add SP)>;
def : StackShape<SP, 2>;
def : CalleeSaves<CSR>;
def : AllocationFilter<"float", (add FLOAT)>;

def : CommutesOperands<[ADD, ADDB, ADD2, SUM]>;
def : ThreeAddressForm<(ADD $dst, $a, $b), (SUM $dst, $a, $b)>;
def : RematerializedForm<(ZERO $dst), (SET $dst, 0)>;
def : SlotAddress<(ins $slot, $offset)>;
def : FoldsLoad<ADD, ADDLOAD, 2, 2>;
def : FoldsLoadAndStore<SUB, SUBSTORE, 2>;

def TinyInstrInfo : InstrInfo;
def Tiny : Target {
  let InstructionSet = TinyInstrInfo;
}
