// The stack frame, as `prolog-epilog` builds it. From the caller's stack pointer on, it holds the
// return address if a call pushes one, the saved registers, the function's stack objects, and the
// arguments of its calls. Offsets count from the caller's stack pointer.
//
// A small target needs a StackShape, and
//
//   def : FrameRule<GPR> { let ReturnAddress = LR; }
//   def : AddsConstant<-128, 127, [(ADDI $dst, $src, $imm)]>;
//   def : SlotOffset<[simm8], -128, 127>;

// `pointers` are the registers that can hold an address. One that is free serves as $scratch.
class FrameRule<RegisterClass pointers> : TargetRule {
  RegisterClass Pointers = pointers;

  // Where a call leaves the return address: in a register, which is saved if the function writes
  // it, or in so many bytes on the stack.
  Register ReturnAddress = ?;
  int ReturnAddressBytes = 0;

  // Reserved and set up when UsesFramePointer holds. It is saved next to the return address and then
  // points at `FramePointerOffset`.
  Register FramePointer = ?;
  int FramePointerOffset = 0;
  // For a frame pointer that cannot be stored: the caller's goes to this register instead, which carries no
  // argument or result and which a LaneSpills rule then preserves.
  Register FramePointerCopy = ?;
  // Reserved and set up when UsesBasePointer holds.
  Register BasePointer = ?;
  // Aligns $sp to a power of two, given as $mask (its negation) and $shift (its logarithm).
  list<dag> Realign = [];
  // The stack starts with the function, at an address that has any alignment.
  bit StartsAligned = false;

  // Runs before all else, in every function that has a frame.
  list<dag> Entry = [];

  // The pseudo-instructions around a call, whose first operand is the size of its stack arguments.
  // They move the stack pointer in a function where it also moves by unknown amounts, and vanish elsewhere.
  Instruction CallStart = ?;
  Instruction CallEnd = ?;

  // Towards higher addresses. The arguments of a call then lie at the start of the callee's frame.
  bit GrowsUp = false;
  // A function that makes no calls may use this many bytes without moving the stack pointer.
  int RedZone = 0;
  // A larger frame is refused.
  int MaxBytes = !shl(1, 60);
}

// Sets the pointer $dst to $src plus a constant from `min` to `max`, which is $imm; $negated is its
// negation. Where the code ties $src to $dst, or does not name it, a copy comes first. $scratch may be
// $dst, if that is not $src.
//
// A rule is passed over where it would overwrite a live register, such as the flags. A constant that
// no rule takes is added in several steps.
class AddsConstant<int min, int max, list<dag> code_> : TargetRule {
  int Min = min;
  int Max = max;
  list<dag> Code = code_;
  // Registers that the code writes but leaves as they were.
  list<Register> Keeps = [];
  // For a stack pointer that is no plain address, such as a scaled one. Where any such rule applies, a
  // slot without a SlotOffset is always computed, in one step, by one of these; they serve nothing else.
  bit GivesAddress = false;
}

// An operand of one of these types, `distance` operands after a stack slot, is an offset from it and
// holds `min` to `max`. The slot then becomes the stack or frame pointer. Where an instruction has no
// such operand or the offset does not fit, the address is first computed in a scratch register.
class SlotOffset<list<DAGOperand> types, int min, int max, int distance = 1> : TargetRule {
  list<DAGOperand> Types = types;
  int Min = min;
  int Max = max;
  int Distance = distance;
  // The offset is a multiple of this.
  int Step = 1;
}

// Saves and restores a member of the class while moving the stack pointer by its size. The others
// are saved by their SpillRule.
class PushRule<RegisterClass class_, dag push, dag pop> : TargetRule {
  RegisterClass Class = class_;
  dag Push = push;
  dag Pop = pop;
}
