// A machine with lanes that shares no name with AMDGPU, for the exec-mask passes. Its sources stand in
// the other order, after a hint. U registers are uniform, and T registers have a value for each thread.

include "tdgen/Target.td"
include "tdgen/Rules.td"

def FeatureNarrow : SubtargetFeature<"narrow", "IsNarrow", "true", "Warps have 32 threads">;
def : Processor<"wide", NoItineraries, []>;
def : Processor<"narrow", NoItineraries, [FeatureNarrow]>;

// Registers.

foreach n = 0...3 in
  def word#n : SubRegIndex<32, !mul(n, 32)>;
def front : SubRegIndex<64> { let CoveringSubRegIndices = [word0, word1]; }
def back : SubRegIndex<64, 64> { let CoveringSubRegIndices = [word2, word3]; }

foreach n = 0...47 in {
  def U#n : Register<"u"#n>;
  def T#n : Register<"t"#n>;
}
def ZERO_FLAG : Register<"z">;
def STACK : Register<"sp">;

multiclass Mask<string name> {
  def _LOW : Register<name#".0">;
  def _HIGH : Register<name#".1">;
  def NAME : Register<name> {
    let SubRegs = [!cast<Register>(NAME#"_LOW"), !cast<Register>(NAME#"_HIGH")];
    let SubRegIndices = [word0, word1];
    let CoveredBySubRegs = true;
  }
}
defm AWAKE : Mask<"awake">;
defm VOTE : Mask<"vote">;

class Words<int count, dag members> : RegisterClass<"Warp", [untyped], 32, members> {
  let Size = !mul(count, 32);
}

multiclass Bank<string prefix, dag moreWords = (add), dag morePairs = (add)> {
  defvar all = (sequence prefix#"%u", 0, 47);
  def Pairs : RegisterTuples<[word0, word1], !foreach(n, [0, 1], (decimate (shl all, n), 2))>;
  def Quads : RegisterTuples<[word0, word1, word2, word3],
                             !foreach(n, [0, 1, 2, 3], (decimate (shl all, n), 4))>;
  def _1 : Words<1, !con((add all), moreWords)>;
  def _2 : Words<2, !con((add !cast<RegisterTuples>(NAME#"Pairs")), morePairs)>;
  def _4 : Words<4, (add !cast<RegisterTuples>(NAME#"Quads"))>;
}
defm Uniform : Bank<"U", (add VOTE_LOW, VOTE_HIGH, AWAKE_LOW, AWAKE_HIGH, STACK), (add VOTE, AWAKE)>;
defm Thread : Bank<"T">;

// Instructions.

class Op<dag results, dag sources> : Instruction {
  let Namespace = "Warp";
  let OutOperandList = results;
  let InOperandList = sources;
  let mayLoad = false;
  let mayStore = false;
  let hasSideEffects = false;
}

class Unary<RegisterClass result> : Op<(outs result:$to), (ins unknown:$left)>;
class Binary<RegisterClass result>
    : Op<(outs result:$to), (ins i8imm:$hint, unknown:$right, unknown:$left)>;
class Jump<dag sources = (ins)> : Op<(outs), !con((ins unknown:$where), sources)> {
  let isBranch = true;
  let isTerminator = true;
}

class Test<string relation, string writes> {
  string Relation = relation;
  string Writes = writes;
}

defvar Logic = ["BOTH", "EITHER", "ONE", "BUT", "UNLESS", "NOT_BOTH", "NEITHER", "SAME"];

// All that depends on the size of a mask.
multiclass Sized<RegisterClass mask, Register awake, Register vote> {
  def _PUT : Unary<mask> { let isReMaterializable = true; }
  def _PUT_LAST : Unary<mask> { let isTerminator = true; }
  def _RANGE : Binary<mask>;
  def _PICK : Binary<mask> { let Uses = [ZERO_FLAG]; }
  foreach op = Logic in {
    let Defs = [ZERO_FLAG] in {
      def _#op : Binary<mask>;
      def _#op#"_LAST" : Binary<mask> { let isTerminator = true; }
    }
    let Defs = [awake, ZERO_FLAG], Uses = [awake] in
      def _#op#"_SWAP" : Op<(outs mask:$to), (ins i8imm:$hint, unknown:$left)>;
  }

  let Uses = [awake] in {
    def _JUMP_NONE : Jump;
    def _JUMP_ANY : Jump;
    foreach relation = ["BELOW", "EQUAL", "OTHER"] in {
      def _#relation : Binary<mask>, Test<NAME#relation, "mask">;
      let Defs = [awake] in
        def _#relation#"_STAY" : Op<(outs), (ins unknown:$left, unknown:$right, i8imm:$hint)>,
                                 Test<NAME#relation, "awake">;
    }
  }
  def _JUMP_VOTE : Jump { let Uses = [vote]; }

  let Defs = [awake, ZERO_FLAG], Uses = [awake], hasSideEffects = true in {
    let isTerminator = true in {
      def _FORK : Op<(outs mask:$to), (ins unknown:$where, mask:$test)>;
      def _TURN : Op<(outs mask:$to), (ins unknown:$where, mask:$asleep)>;
    }
    def _AGAIN : Jump<(ins mask:$asleep)>;
    def _MEET : Op<(outs), (ins mask:$asleep)>;
  }
  let Defs = [ZERO_FLAG] in
    def _LEAVE : Op<(outs mask:$to), (ins mask:$asleep, mask:$test)>;
}
defm NARROW : Sized<Uniform_1, AWAKE_LOW, VOTE_LOW>;
defm WIDE : Sized<Uniform_2, AWAKE, VOTE>;

let Defs = [ZERO_FLAG] in {
  def PLUS : Binary<Uniform_1>;
  def MINUS : Binary<Uniform_1>;
  def IS_BELOW : Op<(outs), (ins unknown:$right, unknown:$left)>;
}
def JUMP : Jump { let isBarrier = true; }
def JUMP_FLAG : Jump { let Uses = [ZERO_FLAG]; }
let isTerminator = true, isBarrier = true, isReturn = true, hasSideEffects = true in
  def HALT : Op<(outs), (ins)>;

let Uses = [AWAKE] in {
  def EACH_PUT : Unary<Thread_1> { let isReMaterializable = true; }
  foreach op = ["PLUS", "MINUS", "TIMES", "BOTH", "ONE"] in
    def EACH_#op : Binary<Thread_1>;
  def EACH_PICK : Op<(outs Thread_1:$to), (ins unknown:$mask, unknown:$right, unknown:$left)>;

  foreach words = [1, 2, 4] in {
    defvar data = !cast<RegisterClass>("Thread_"#words);
    defvar address = (ins Uniform_2:$base, Thread_1:$index, i32imm:$offset);
    def FETCH_#words : Op<(outs data:$data), address> { let mayLoad = true; }
    def SEND_#words : Op<(outs), !con(address, (ins data:$data))> { let mayStore = true; }
  }
  def LOCAL_FETCH : Op<(outs Thread_1:$data), (ins Uniform_1:$base, i16imm:$offset)> { let mayLoad = true; }
  def LOCAL_SEND : Op<(outs), (ins Uniform_1:$base, i16imm:$offset, Thread_1:$data)> { let mayStore = true; }
}

def PEEK : Op<(outs Uniform_1:$to), (ins i8imm:$thread, Thread_1:$from)>;
def POKE : Op<(outs Thread_1:$to), (ins Thread_1:$old, i8imm:$thread, Uniform_1:$from)> {
  let Constraints = "$to = $old";
}
def PARK : Op<(outs), (ins unknown:$slot, i32imm:$offset, Uniform_1:$data)> { let mayStore = true; }
def UNPARK : Op<(outs Uniform_1:$data), (ins unknown:$slot, i32imm:$offset)> { let mayLoad = true; }

// Rules.

def : ReservedRegs<(add AWAKE, STACK)>;
def : StackShape<STACK, 4>;
def : RegisterBudget<"uniform", (sequence "U%u", 0, 47), 48>;
def : RegisterBudget<"thread", (add Thread_1), 48>;
def : AllocationFilter<"uniform", (add Uniform_1)> { let Stage = 0; }
def : AllocationFilter<"thread", (add Thread_1)> { let Stage = 1; }
def : RematerializesAcross<(add AWAKE)>;

def : CopyWithin<Uniform_1, (NARROW_PUT $dst, $src)>;
def : CopyWithin<Uniform_2, (WIDE_PUT $dst, $src)>;
def : CopyWithin<Thread_1, (EACH_PUT $dst, $src)>;
def : CopyRule<Thread_1, Uniform_1, [(EACH_PUT $dst, $src)]>;

def : SpillRule<Thread_1, (LOCAL_SEND $slot, $offset, $src), (LOCAL_FETCH $dst, $slot, $offset)>;
let StackID = "sgpr-spill" in
  def : SpillRule<Uniform_1, (PARK $slot, $offset, $src), (UNPARK $dst, $slot, $offset)>;
let SavesHolders = false in
  def : LaneSpills<"sgpr-spill", Uniform_1, Thread_1, (POKE $holder, $holder, $lane, $word),
                   (PEEK $word, $lane, $holder)>;

let GrowsUp = true, RedZone = 4096 in
  def : FrameRule<Uniform_1> { let Entry = [(NARROW_PUT $sp, 0)]; }
def : SlotOffset<[i16imm], 0, 4095>;

class Named<string size, string op> { Instruction Is = !cast<Instruction>(size#"_"#op); }

class WarpTable<string size, int threads, Register awake, Register vote, RegisterClass mask>
    : WaveTable<threads, awake, (add Thread_1)> {
  let Vcc = vote;
  let MaskClass = mask;
  let IgnoreExec = [PEEK, POKE];

  let And = Named<size, "BOTH">.Is;
  let Or = Named<size, "EITHER">.Is;
  let Xor = Named<size, "ONE">.Is;
  let AndN2 = Named<size, "BUT">.Is;
  let Mov = Named<size, "PUT">.Is;
  let Bfm = Named<size, "RANGE">.Is;
  let MovTerm = Named<size, "PUT_LAST">.Is;
  let OrTerm = Named<size, "EITHER_LAST">.Is;
  let XorTerm = Named<size, "ONE_LAST">.Is;
  let AndN2Term = Named<size, "BUT_LAST">.Is;
  let AndSaveExec = Named<size, "BOTH_SWAP">.Is;
  let OrSaveExec = Named<size, "EITHER_SWAP">.Is;
  let AndN2SaveExec = Named<size, "BUT_SWAP">.Is;

  let Branch = JUMP;
  let BranchIfExecZero = Named<size, "JUMP_NONE">.Is;
  let BranchIfExecNonZero = Named<size, "JUMP_ANY">.Is;
  let BranchIfVccNonZero = Named<size, "JUMP_VOTE">.Is;
  let EndProgram = HALT;

  let If = Named<size, "FORK">.Is;
  let Else = Named<size, "TURN">.Is;
  let IfBreak = Named<size, "LEAVE">.Is;
  let Loop = Named<size, "AGAIN">.Is;
  let EndRegion = Named<size, "MEET">.Is;
  let LaneSelect = EACH_PICK;
  let LanesNotEqual = [Named<size, "OTHER">.Is];

  let Result = ["to"];
  let Source0 = ["left"];
  let Source1 = ["right"];
  let Source2 = ["mask"];
  let Condition = ["test"];
  let Saved = ["asleep"];
  let Target = ["where"];
}

let When = [WithFeature<FeatureNarrow>] in
  def NarrowTable : WarpTable<"NARROW", 32, AWAKE_LOW, VOTE_LOW, Uniform_1>;
def WideTable : WarpTable<"WIDE", 64, AWAKE, VOTE, Uniform_2>;

def staying : InstrMapping {
  let FilterClass = "Test";
  let RowFields = ["Relation"];
  let ColFields = ["Writes"];
  let KeyCol = ["mask"];
  let ValueCols = [["awake"]];
}
def : ExecComparisons<staying>;

def WarpInstrInfo : InstrInfo;
def Warp : Target { let InstructionSet = WarpInstrInfo; }
