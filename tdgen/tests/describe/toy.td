include "tdgen/Target.td"
include "tdgen/Rules.td"

def FeatureAligned : SubtargetFeature<"aligned", "", "true", "Pairs start at even registers">;
def : Processor<"plain", NoItineraries, []>;
def : Processor<"strict", NoItineraries, [FeatureAligned]>;
def Aligned : HwMode<[]>;
def : SelectHwMode<Aligned, [WithFeature<FeatureAligned>]>;

def lo : SubRegIndex<32>;
def hi : SubRegIndex<32, 32>;
foreach i = 0...3 in def R#i : Register<"r"#i>, DwarfRegNum<[i]> { let HWEncoding = i; }
def FLAGS : Register<"flags">;

/// Holds <b>words</b></script><script>document.title = "broken"</script>
def GPR : RegisterClass<"Toy", [i32], 32, (sequence "R%u", 0, 3)>;
def Low : RegisterClass<"Toy", [i32], 32, (trunc GPR, 2)>;
def Pairs : RegisterTuples<[lo, hi], [(add GPR), (shl GPR, 1)]>;
def AnyPair : RegisterClass<"Toy", [i64], 64, (add Pairs)>;
def EvenPair : RegisterClass<"Toy", [i64], 64, (decimate Pairs, 2)>;
def Pair : RegClassByHwMode<[DefaultMode, Aligned], [AnyPair, EvenPair]>;

def Saved : CalleeSavedRegs<(add R1, R0)>;
def : CalleeSaves<Saved>;
def : ReservedRegs<(add R3)>;
def : AllocationOrder<Low, (add R1, R0)>;

class ToyInst<dag outputs, dag inputs, string text> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = text;
  let mayStore = false;
  let hasSideEffects = false;
}
let Constraints = "$a = $dst", Defs = [FLAGS], mayLoad = false in
def ADD : ToyInst<(outs GPR:$dst), (ins GPR:$a, GPR:$b), "add $dst, $b <!-- <script>">;
def LOAD2 : ToyInst<(outs Pair:$dst), (ins GPR:$address), "load2 $dst, [$address]">;

def Toy : Target { let AllowRegisterRenaming = 1; }
