// Registers and instructions for the cases beside this file, which add the rules.

include "tdgen/Target.td"
include "tdgen/Rules.td"

def FeatureFast : SubtargetFeature<"fast", "", "true", "">;
def : Processor<"plain", NoItineraries, []>;
def Wide : HwMode<[]>;

def lo : SubRegIndex<32>;
def hi : SubRegIndex<32, 32>;
foreach i = 0...7 in def R#i : Register<"r"#i>;
foreach i = 0...3 in def F#i : Register<"f"#i>;

class Class<int width, dag members> : RegisterClass<"T", [untyped], width, members> { let Size = width; }
def GPR : Class<32, (sequence "R%u", 0, 7)>;
def Low : Class<32, (trunc GPR, 4)>;
let isAllocatable = false in def FPR : Class<32, (sequence "F%u", 0, 3)>;

class Inst<dag results, dag sources, string ties = ""> : Instruction {
  let OutOperandList = results;
  let InOperandList = sources;
  let Constraints = ties;
}
def MOV : Inst<(outs GPR:$d), (ins GPR:$a)>;
def MOVLOW : Inst<(outs Low:$d), (ins Low:$a)>;
def FMOV : Inst<(outs FPR:$d), (ins FPR:$a)>;
def TOFLOAT : Inst<(outs FPR:$d), (ins GPR:$a)>;
def TOINT : Inst<(outs GPR:$d), (ins FPR:$a)>;
def LOAD : Inst<(outs GPR:$d), (ins GPR:$base, i32imm:$offset)>;
def STORE : Inst<(outs), (ins GPR:$a, GPR:$base, i32imm:$offset)>;
def ADD : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), "$a = $d">;
def ADDI : Inst<(outs GPR:$d), (ins GPR:$a, i32imm:$b), "$a = $d">;
def ADD3 : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b)>;
def ADDM : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$base, i32imm:$offset), "$a = $d">;

class CopyGPR : CopyWithin<GPR, (MOV $dst, $src)>;
class SpillGPR : SpillRule<GPR, (STORE $src, $slot, $offset), (LOAD $dst, $slot, $offset)>;
class Address : SlotAddress<(ins $slot, $offset)>;
multiclass Moves { def : CopyGPR; def : SpillGPR; }
multiclass Pairs { def Tuples : RegisterTuples<[lo, hi], [(add GPR), (shl GPR, 1)]>; }
