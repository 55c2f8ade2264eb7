// How values move between registers and the stack.
//
// Code is given as templates: (OPCODE operand, ...), with results first and complex operands
// flattened. Operands beyond those of the opcode become implicit uses. An operand is
//
//   12, X0          an immediate or a register
//   $dst, $src      the register that the rule writes or reads
//   sub_32:$dst     the register whose sub_32 part is $dst
//   $slot, $offset  the stack slot, and the offset in bytes within it
//   $sp             the function's stack pointer
//   $noreg          no register

// Copies a member of `from` to a member of `to`. A tuple without a rule is copied by its parts.
class CopyRule<RegisterClass to, RegisterClass from, list<dag> code_> : TargetRule {
  RegisterClass To = to;
  RegisterClass From = from;
  list<dag> Code = code_;
}

class CopyWithin<RegisterClass class_, dag code_> : CopyRule<class_, class_, [code_]>;

// Spills and reloads a value of the class or of a sub-class. A tuple without a rule is spilled by its
// parts, whose templates then need $offset. A slot is never aligned beyond the stack's alignment.
class SpillRule<RegisterClass class_, dag store_, dag load_> : TargetRule {
  RegisterClass Class = class_;
  dag Store = store_;
  dag Load = load_;
  // Slots with different ids never share space. "scalable-vector" ones grow with the vector length.
  string StackID = "default";
  int AddressSpace = 0;
  // A function attribute that becomes "true" once the rule is used.
  string SetsAttribute = "";
}

// Values of these classes always stay in registers. So do those of their sub-classes, unless a
// SpillRule names such a sub-class.
class Unspillable<list<RegisterClass> classes> {
  list<RegisterClass> Classes = classes;
  // Whether they can at least be copied.
  bit Copyable = true;
}
