// What the exec-mask passes ask of a machine whose lanes run together under a mask.

// The registers and instructions that work on lane masks, for one size of wave. A role may be left
// unset, but then in every table of the target; the passes do without what needs it.
class WaveTable<int lanes, Register exec, dag perLane> : ExecutionMask<exec, perLane> {
  int Lanes = lanes;
  // The mask that the branches on a condition test.
  Register Vcc = ?;
  // The class of a new mask.
  RegisterClass MaskClass = ?;

  // `Result = Source0 op Source1`. N2 negates the second source.
  Instruction And = ?;
  Instruction Or = ?;
  Instruction Xor = ?;
  Instruction AndN2 = ?;
  Instruction OrN2 = ?;
  Instruction Nand = ?;
  Instruction Nor = ?;
  Instruction Xnor = ?;

  // The same as terminators, which keep spill code before them. ExecutionMask has MovTerm.
  Instruction AndTerm = ?;
  Instruction OrTerm = ?;
  Instruction XorTerm = ?;
  Instruction AndN2Term = ?;

  // `Result = exec; exec = Source0 op exec`.
  Instruction AndSaveExec = ?;
  Instruction OrSaveExec = ?;
  Instruction XorSaveExec = ?;
  Instruction AndN2SaveExec = ?;
  Instruction OrN2SaveExec = ?;
  Instruction NandSaveExec = ?;
  Instruction NorSaveExec = ?;
  Instruction XnorSaveExec = ?;
  Instruction AndSaveExecTerm = ?;

  // `Result = Source0`: always, if the scalar condition holds, or widened to whole quads of lanes.
  Instruction Mov = ?;
  Instruction CMov = ?;
  Instruction Wqm = ?;
  // Source0 if the scalar condition holds, or else Source1.
  Instruction CSelect = ?;
  // Source0 set bits, from bit Source1 on.
  Instruction Bfm = ?;

  // Branches to Target.
  Instruction Branch = ?;
  Instruction BranchIfExecZero = ?;
  Instruction BranchIfExecNonZero = ?;
  Instruction BranchIfVccZero = ?;
  Instruction BranchIfVccNonZero = ?;
  // Ends the wave.
  Instruction EndProgram = ?;

  // Keeps the lanes in Condition, puts the others in Result, and goes to Target if none is left.
  Instruction If = ?;
  // Changes to the lanes in Saved, puts those that ran in Result, and goes to Target if there are none.
  Instruction Else = ?;
  // Result is Saved with the active lanes of Condition.
  Instruction IfBreak = ?;
  // Drops the lanes in Saved, and goes back to Target while any is left.
  Instruction Loop = ?;
  // Goes back to Target while any lane is active.
  Instruction WaterfallLoop = ?;
  // Brings back the lanes in Saved.
  Instruction EndRegion = ?;
  // Instructions that switch lanes off for good.
  list<Instruction> Kills = [];

  // In each lane, Source1 if the lane is in the mask Source2, or else Source0.
  Instruction LaneSelect = ?;
  // Comparisons that give the mask of the lanes in which Source0 and Source1 differ.
  list<Instruction> LanesNotEqual = [];

  // What the target calls the operands above. An instruction has one of the names in each list that
  // its role mentions; its other operands have to do nothing when they are 0.
  list<string> Result = ["sdst", "vdst", "dst"];
  list<string> Source0 = ["src0"];
  list<string> Source1 = ["src1"];
  list<string> Source2 = ["src2"];
  list<string> Condition = ["vcc"];
  list<string> Saved = ["saved", "src"];
  list<string> Target = ["target", "simm16"];
}

// The first column of `mapping` leads from a comparison that writes a mask to one that narrows exec
// instead, and that is worth using. Operands carry over by name. Only features and the hardware mode
// may decide this.
class ExecComparisons<InstrMapping mapping> : TargetRule {
  InstrMapping Mapping = mapping;
}

// `si-lower-sgpr-spills` keeps the spill slots of this StackID in vector registers, the `holders`, with
// one `word` in each lane. `write` and `read` are templates, as in Moves.td, of $word, $holder and $lane;
// they work whatever exec is. Callee-saved words are kept in lanes too.
class LaneSpills<string stackId, RegisterClass word, RegisterClass holders, dag write, dag read>
    : TargetRule {
  string StackID = stackId;
  RegisterClass Word = word;
  RegisterClass Holders = holders;
  dag Write = write;
  dag Read = read;
  // The function has a caller, to which all lanes of the holders go back as they were.
  bit SavesHolders = true;
}
