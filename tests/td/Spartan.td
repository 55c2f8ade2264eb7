// A machine that has none of the conveniences of the shipped ones: two-address arithmetic that sets
// flags, no scratch-free way to add much, offsets of five bits, short jumps and a syntax of its own.

include "tdgen/Target.td"
include "tdgen/Rules.td"

foreach n = 0...5 in
  def R#n : Register<"r" # n>;
def SP : Register<"sp">;
def FLAGS : Register<"flags">;
def Word : RegisterClass<"Spartan", [i16], 16, (add (sequence "R%u", 0, 5), SP)>;

def offset : Operand<i16>;
def label : Operand<OtherVT> { let OperandType = "OPERAND_PCREL"; }
def hex : Operand<i16> { let PrintMethod = "printHex"; }
def memory : Operand<i16> {
  let MIOperandInfo = (ops Word, offset);
  let PrintMethod = "printMemory";
}

class Op<dag results, dag sources, string text> : Instruction {
  let OutOperandList = results;
  let InOperandList = sources;
  let AsmString = text;
  let Size = 2;
}

def MOV : Op<(outs Word:$d), (ins Word:$a), "mov{|e} {$a, $d|$d, $a}">;
def SET : Op<(outs Word:$d), (ins hex:$n), "set $d, $$$n">;
def LOAD : Op<(outs Word:$d), (ins memory:$m), "load $d, $m">;
def STORE : Op<(outs), (ins Word:$a, memory:$m), "store $m, $a">;
let Defs = [FLAGS], Constraints = "$a = $d" in
def ADD : Op<(outs Word:$d), (ins Word:$a, i16imm:$n), "add $d, $n">;
let isCall = true in
def CALL : Op<(outs), (ins label:$to), "call ${to:bare}">;
let isTerminator = true in {
  let isBranch = true, Uses = [FLAGS] in
  def JZ : Op<(outs), (ins label:$to), "jz $to">;
  let isBranch = true, isBarrier = true in
  def JMP : Op<(outs), (ins label:$to), "jmp $to">;
  let isReturn = true, isBarrier = true in
  def RET : Op<(outs), (ins), "ret \\{\\}">;
}
def SET2 : Op<(outs Word:$high, Word:$low), (ins i32imm:$n), "">;
def FOREVER : Op<(outs), (ins), "">;

def Saved : CalleeSavedRegs<(add R4, R5)>;
def : CalleeSaves<Saved>;
def : ReservedRegs<(add SP)>;
def : StackShape<SP, 2>;
def : CopyWithin<Word, (MOV $dst, $src)>;
def : SpillRule<Word, (STORE $src, $slot, $offset), (LOAD $dst, $slot, $offset)>;

def : Expansion<(SET2 $high, $low, $n), [(SET $high, (bitsOf $n, 31, 16)), (SET $low, (bitsOf $n, 15, 0))]>;
def : Expansion<(FOREVER), [(FOREVER)]>;
def : BranchReach<(JMP $to), -16, 16>;
def : BranchReach<(JZ $to), -16, 16>;

def : FrameRule<Word> { let ReturnAddressBytes = 2; }
def : AddsConstant<-32, 31, [(ADD $dst, $src, $imm)]>;
def : SlotOffset<[offset], 0, 31>;

def : ValueClass<i16, Word>;
def Arguments : CallingConv<[CCAssignToRegWithShadow<[R0, R1, R2], [R1, R2, R3]>, CCAssignToStack<2, 2>]>;
def Results : CallingConv<[CCAssignToReg<[R0, R1]>]>;
def : CallRule<i16, Arguments, Results, Saved, (CALL $callee), (RET)> { let ReservedBytes = 4; }

def : AssemblySyntax { let Variant = 1; let ImmediatePrefix = "#"; let LabelPrefix = "L"; }
def : OperandFormat<"printMemory", (ins $base, 0), "[$base]">;
def : OperandFormat<"printMemory", (ins $base, $offset), "[$base+${offset:bare}]">;

def Instructions : InstrInfo;
def Spartan : Target { let InstructionSet = Instructions; }
