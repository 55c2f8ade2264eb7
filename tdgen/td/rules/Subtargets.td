// From a triple, a processor and features to a subtarget.

// The target serves triples that start with `name`, such as "riscv64".
class TripleArchitecture<string name, string defaultProcessor, list<SubtargetFeature> features = []> {
  string Name = name;
  string DefaultProcessor = defaultProcessor;
  // On for every processor.
  list<SubtargetFeature> Features = features;
  // The frames and the assembly serve every system but these. A function is allocated but not finished
  // if a later part of its triple starts with one, as "macosx14" does with "macos".
  list<string> ForeignSystems = [];
}

// The systems, and the other words of a triple, that mean COFF or Mach-O.
defvar SystemsWithoutElf = ["windows", "win32", "mingw", "cygwin", "uefi", "coff",
                            "darwin", "macos", "ios", "apple", "macho"];

// Chooses the hardware mode from features alone. If no rule applies, the mode is DefaultMode.
class SelectHwMode<HwMode mode, list<RuleCondition> when> : TargetRule {
  HwMode Mode = mode;
  let When = when;
}

// Which entry of each register's DwarfNumbers counts. If no rule applies, the first.
class DwarfNumbersColumn<int column> : TargetRule {
  int Column = column;
}

// The stack pointer, and the alignment in bytes that it has on entry to a function.
class StackShape<Register pointer, int alignment> : TargetRule {
  Register Pointer = pointer;
  int Alignment = alignment;
}

// Where an opcode lists `wide` as an implicit operand, instructions use `narrow`. Only features and
// the hardware mode may decide this.
class NarrowedImplicitReg<Register wide, Register narrow> : TargetRule {
  Register Wide = wide;
  Register Narrow = narrow;
}

// Instructions move only those lanes of the `perLane` registers that `mask` selects. Allocators then
// keep copies, spills and reloads of them after a block's restore of the mask, and split no edge.
// Only features and the hardware mode may decide this.
class ExecutionMask<Register mask, dag perLane> : TargetRule {
  Register Exec = mask;
  dag PerLane = perLane;
  // A move of a mask that may stand among the terminators.
  Instruction MovTerm = ?;
  // Instructions that name per-lane registers but work the same under any mask, such as whole-wave spills.
  list<Instruction> IgnoreExec = [];
}
