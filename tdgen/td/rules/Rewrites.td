// Other ways to write an instruction, which save a copy, a reload or a spill.
//
// `from` names each explicit operand, or gives the immediate that it must be; `to` is a template (see
// Moves.td) that may use those names:
//
//   def : ThreeAddressForm<(SHL64ri $dst, $a, 2), (LEA64r $dst, $noreg, 4, $a, 0, $noreg)>;
//
// A rewrite happens only if every register fits its new operand, a register operand holds a
// register, and each implicit result that `to` lacks is dead. A result that `to` also names as a
// source is read as undefined.

class RewriteRule<dag from, dag to> : TargetRule {
  dag From = from;
  dag To = to;
  // Whether a constant in place of a register is as legal in `to` as it is in `from`.
  bit KeepsConstants = false;
}

// The same result with two sources exchanged, perhaps by another opcode or condition.
class CommutedForm<dag from, dag to> : RewriteRule<from, to>;

// Operands `first` and `second` of each instruction can simply be exchanged. Results count as operands.
// isCommutable alone says too little and is not acted on.
class CommutesOperands<list<Instruction> instructions, int first = 1, int second = 2> : TargetRule {
  list<Instruction> Instructions = instructions;
  int First = first;
  int Second = second;
}

// The same result without a tied operand.
class ThreeAddressForm<dag from, dag to> : RewriteRule<from, to>;

// What to rematerialise instead where an implicit result of `from`, such as the flags, is live.
class RematerializedForm<dag from, dag to> : RewriteRule<from, to>;

// Implicit uses of these registers do not keep an instruction from being rematerialised.
class RematerializesAcross<dag registers> {
  dag Registers = registers;
}

// The operands that address a stack slot in a memory form: (ins $slot, 1, $noreg, $offset, $noreg).
class SlotAddress<dag operands> {
  dag Operands = operands;
}

// `memory` is `register` with a SlotAddress in place of operand number `operand`. It touches `bytes`
// bytes, which must be aligned to `Alignment`.
class MemoryForm<Instruction register, Instruction memory, int operand, int bytes> : TargetRule {
  Instruction RegisterForm = register;
  Instruction MemoryForm = memory;
  int Operand = operand;
  int Bytes = bytes;
  int Alignment = 1;
}

// The operand is a source, read from the slot.
class FoldsLoad<Instruction register, Instruction memory, int operand, int bytes>
    : MemoryForm<register, memory, operand, bytes>;

// The operand is a result, written to the slot.
class FoldsStore<Instruction register, Instruction memory, int bytes, int operand = 0>
    : MemoryForm<register, memory, operand, bytes>;

// A load that does the work of `from` for some of its immediates. `to` reads the first `bytes` bytes of
// operand number `operand` at $slot and $offset.
class LoadingForm<dag from, dag to, int operand, int bytes> : RewriteRule<from, to> {
  int Operand = operand;
  int Bytes = bytes;
  int Alignment = 1;
}

// The first result and the source tied to it are both the slot.
class FoldsLoadAndStore<Instruction register, Instruction memory, int bytes>
    : MemoryForm<register, memory, 0, bytes>;
