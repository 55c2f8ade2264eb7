// Which registers an allocator may use, and in what order. A `dag` here is a register set as in a
// RegisterClass: (add R0, GPR), (sequence "R%u", 8, 15), (sub GPR, R0).

// Registers that are never allocated and whose liveness is not tracked. Constant ones are reserved anyway.
class ReservedRegs<dag registers> : TargetRule {
  dag Registers = registers;
  // Whether every register that overlaps one of them is reserved too. If not, they are only kept
  // out of allocation orders.
  bit WithOverlaps = true;
}

// A function may use the first `count` of `registers`; the others are reserved. A function or a hook
// can give another count under the same name.
class RegisterBudget<string name, dag registers, int count> : TargetRule {
  string Name = name;
  dag Registers = registers;
  int Count = count;
}

// The registers that the function has to preserve. They come last in every allocation order.
class CalleeSaves<CalleeSavedRegs registers> : TargetRule {
  CalleeSavedRegs Saved = registers;
}

// Replaces the order of the class's members. Those left out are not allocated.
class AllocationOrder<RegisterClass class_, dag registers> : TargetRule {
  RegisterClass Class = class_;
  dag Registers = registers;
}

// Which entry of each register's CostPerUse counts. If no rule applies, the first.
class CostPerUseColumn<int column> : TargetRule {
  int Column = column;
}

// Lets `regallocfast<filter=NAME>` and `greedy<filter=NAME>` allocate only the classes with a member
// that overlaps `registers`. Without `--regalloc-npm`, -O0 and -O2 run one allocator for each filter
// that has a Stage, lowest first, and these must then cover every class between them.
class AllocationFilter<string name, dag registers> {
  string Name = name;
  dag Registers = registers;
  // Take all the other classes instead.
  bit Inverted = false;
  int Stage = ?;
}

// Spilling a value of these classes, or of their sub-classes, costs `scale` times the usual.
class SpillWeightScale<list<RegisterClass> classes, int scale> {
  list<RegisterClass> Classes = classes;
  int Scale = scale;
}

// Silences the warning that these instructions tie two operands whose classes share no register.
// A function that uses one of them still cannot be allocated.
class AllowsDisjointTies<list<Instruction> instructions> {
  list<Instruction> Instructions = instructions;
}
