// From a triple, a processor and features to a subtarget.

// The target serves triples that start with `name`, such as "riscv64".
class TripleArchitecture<string name, string defaultProcessor, list<SubtargetFeature> features = []> {
  string Name = name;
  string DefaultProcessor = defaultProcessor;
  // On for every processor.
  list<SubtargetFeature> Features = features;
}

// Chooses the hardware mode from features alone. If no rule applies, the mode is DefaultMode.
class SelectHwMode<HwMode mode, list<RuleCondition> when> : TargetRule {
  HwMode Mode = mode;
  let When = when;
}

// The stack pointer, and the alignment in bytes that it has on entry to a function.
class StackShape<Register pointer, int alignment> : TargetRule {
  Register Pointer = pointer;
  int Alignment = alignment;
}
