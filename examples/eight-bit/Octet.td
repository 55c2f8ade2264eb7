// An 8-bit machine. All arithmetic goes through the accumulator, and an address is a pair of any
// two neighbouring registers, so the pairs overlap each other:
//
//   a    r0   r1   r2   r3   r4   r5
//        '-r0r1-'  '-r2r3-'  '-r4r5-'
//             '-r1r2-'  '-r3r4-'

include "tdgen/Target.td"
include "tdgen/Rules.td"

def OctetInstrInfo : InstrInfo;
def Octet : Target { let InstructionSet = OctetInstrInfo; }

// Registers.

def A : Register<"a">;
foreach i = 0...5 in
  def R#i : Register<"r" # i>;
def SP : Register<"sp">;
/// Zero and carry.
def FLAGS : Register<"flags">;

def lo : SubRegIndex<8>;
def hi : SubRegIndex<8, 8>;
def Neighbours : RegisterTuples<[lo, hi], [(sequence "R%u", 0, 4), (sequence "R%u", 1, 5)],
                                !foreach(i, !range(5), "r" # i # "r" # !add(i, 1))>;

class Class<ValueType type, dag members> : RegisterClass<"Octet", [type], 8, members>;

def BYTE : Class<i8, (add (sequence "R%u", 0, 5), A)>;
def ACC : Class<i8, (add A)>;
def PAIR : Class<i16, (add Neighbours)>;
let isAllocatable = false in
def POINTER : Class<i16, (add PAIR, SP)>;

def Preserved : CalleeSavedRegs<(add R4, R5)>;

// Instructions.

def label : Operand<OtherVT> { let OperandType = "OPERAND_PCREL"; }
def offset : Operand<i8>;
def address : Operand<i16> {
  let OperandType = "OPERAND_MEMORY";
  let MIOperandInfo = (ops POINTER, offset);
  let PrintMethod = "printAddress";
}
def : OperandFormat<"printAddress", (ins $base, $offset), "[$base+$offset]">;

class Inst<dag results, dag sources, string asm> : Instruction {
  let OutOperandList = results;
  let InOperandList = sources;
  let AsmString = asm;
  let mayLoad = false;
  let mayStore = false;
  let hasSideEffects = false;
}

def MOV : Inst<(outs BYTE:$dst), (ins BYTE:$src), "mov $dst, $src">;
let isReMaterializable = true, isAsCheapAsAMove = true in
def LDI : Inst<(outs BYTE:$dst), (ins i8imm:$value), "mov $dst, $value">;
let mayLoad = true in
def LD : Inst<(outs BYTE:$dst), (ins address:$from), "mov $dst, $from">;
let mayStore = true in
def ST : Inst<(outs), (ins BYTE:$src, address:$to), "mov $to, $src">;
def LEA : Inst<(outs POINTER:$dst), (ins address:$of), "lea $dst, $of">;

/// The second source is a register, a constant or memory. The last can stand in for a reload.
multiclass WithAccumulator<dag results, list<Register> uses = []> {
  defvar asm = !tolower(NAME) # " $a, $b";
  let Defs = [FLAGS], Uses = uses, Constraints = !if(!empty(results), "", "$dst = $a") in {
    def _r : Inst<results, (ins ACC:$a, BYTE:$b), asm>;
    def _i : Inst<results, (ins ACC:$a, i8imm:$b), asm>;
    let mayLoad = true in
    def _m : Inst<results, (ins ACC:$a, address:$b), asm>;
  }
  def : FoldsLoad<!cast<Instruction>(NAME # "_r"), !cast<Instruction>(NAME # "_m"), !add(!size(results), 1), 1>;
}

foreach name = ["ADD", "SUB", "AND", "XOR"] in
  defm name : WithAccumulator<(outs ACC:$dst)>;
defm ADC : WithAccumulator<(outs ACC:$dst), [FLAGS]>;
defm CMP : WithAccumulator<(outs)>;

let isTerminator = true, isBranch = true in {
  let isBarrier = true in
  def JMP : Inst<(outs), (ins label:$to), "jmp $to">;
  let Uses = [FLAGS] in
  foreach condition = ["Z", "NZ", "C", "NC"] in
    def J#condition : Inst<(outs), (ins label:$to), "j" # !tolower(condition) # " $to">;
}
let isCall = true, hasSideEffects = true in
def CALL : Inst<(outs), (ins label:$callee), "call $callee">;
let isTerminator = true, isReturn = true, isBarrier = true in
def RET : Inst<(outs), (ins), "ret">;

// Rules. Pairs need none: they are copied and spilled by their bytes.

def : ReservedRegs<(add SP)>;
def : CalleeSaves<Preserved>;
def : CopyWithin<BYTE, (MOV $dst, $src)>;
def : SpillRule<BYTE, (ST $src, $slot, $offset), (LD $dst, $slot, $offset)>;
def : SlotAddress<(ins $slot, $offset)>;
def : CommutesOperands<[ADD_r, ADC_r, AND_r, XOR_r]>;

def : StackShape<SP, 1>;
def : FrameRule<PAIR> { let ReturnAddressBytes = 2; }
def : AddsConstant<-128, 127, [(LEA $dst, $src, $imm)]>;
def : SlotOffset<[offset], -128, 127>;
