// A small 32-bit machine, to turn into yours. `tdgen describe` on this file shows what follows from it.

include "tdgen/Target.td"
include "tdgen/Rules.td"

def {{Record}}Instructions : InstrInfo;
def {{Record}} : Target { let InstructionSet = {{Record}}Instructions; }

// Registers. The string is the name in assembly.

foreach i = 0...5 in
  def R#i : Register<"r" # i>;
def SP : Register<"sp">;
def LR : Register<"lr">;

// Interchangeable registers, in the order of allocation. A spill slot is aligned to 32 bits.
def GPR : RegisterClass<"", [i32], 32, (add (sequence "R%u", 0, 5), SP, LR)>;

// What survives a call. MIR spells this mask `preserved`.
def PRESERVED : CalleeSavedRegs<(add R4, R5)>;

// Instructions: their results, their sources and their assembly.

def simm16 : Operand<i32>;
def label : Operand<OtherVT> { let OperandType = "OPERAND_PCREL"; }

class INST<dag results, dag sources, string asm> : Instruction {
  let OutOperandList = results;
  let InOperandList = sources;
  let AsmString = asm;
  // An effect that stays unset counts as true.
  let mayLoad = false;
  let mayStore = false;
  let hasSideEffects = false;
}

// For a two-address machine, add: let Constraints = "$dst = $a"
foreach name = ["ADD", "SUB", "MUL"] in
  def name : INST<(outs GPR:$dst), (ins GPR:$a, GPR:$b), !tolower(name) # " $dst, $a, $b">;
def ADDI : INST<(outs GPR:$dst), (ins GPR:$a, simm16:$imm), "addi $dst, $a, $imm">;
def MOV : INST<(outs GPR:$dst), (ins GPR:$src), "mov $dst, $src">;

// The allocator may repeat this one instead of spilling its result.
let isReMaterializable = true, isAsCheapAsAMove = true in
def LI : INST<(outs GPR:$dst), (ins i32imm:$imm), "li $dst, $imm">;

let mayLoad = true in
def LOAD : INST<(outs GPR:$dst), (ins GPR:$base, simm16:$offset), "load $dst, ${offset}($base)">;
let mayStore = true in
def STORE : INST<(outs), (ins GPR:$src, GPR:$base, simm16:$offset), "store $src, ${offset}($base)">;

let isCall = true, hasSideEffects = true, Defs = [LR] in
def CALL : INST<(outs), (ins label:$callee), "call $callee">;

// Terminators end a block, and control never gets past a barrier.
let isTerminator = true in {
  let isBranch = true in
  def BLT : INST<(outs), (ins GPR:$a, GPR:$b, label:$to), "blt $a, $b, $to">;
  let isBranch = true, isBarrier = true in
  def JUMP : INST<(outs), (ins label:$to), "jump $to">;
  let isReturn = true, isBarrier = true in
  def RET : INST<(outs), (ins), "ret">;
}

// What the allocators need. Code lists its results first, as the instructions above do.

def : ReservedRegs<(add SP, LR)>;
def : CalleeSaves<PRESERVED>;
def : CopyWithin<GPR, (MOV $dst, $src)>;
def : SpillRule<GPR, (STORE $src, $slot, $offset), (LOAD $dst, $slot, $offset)>;
def : CommutesOperands<[ADD, MUL]>;

// The frame: a stack that is aligned to 8 bytes, how to move its pointer, and which operands are offsets.

def : StackShape<SP, 8>;
def : FrameRule<GPR> { let ReturnAddress = LR; }
def : AddsConstant<-32768, 32767, [(ADDI $dst, $src, $imm)]>;
def : SlotOffset<[simm16], -32768, 32767>;

// The calling convention, for functions that are built in Rust.

def : ValueClass<i32, GPR>;
def CC_ARGUMENTS : CallingConv<[CCAssignToReg<[R0, R1, R2, R3]>, CCAssignToStack<4, 4>]>;
def CC_RESULTS : CallingConv<[CCAssignToReg<[R0, R1]>]>;
def : CallRule<i32, CC_ARGUMENTS, CC_RESULTS, PRESERVED, (CALL $callee), (RET)> {
  let AddressOf = (ADDI $dst, $slot, $offset);
}
