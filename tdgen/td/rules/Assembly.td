// How functions are written as assembly. With none of these rules, registers and immediates are
// written as they are, and a function is a label.
//
// In an AsmString, `$name` or `${name}` is an operand, written by its type's PrintMethod, and
// `${name:method}` is the same by another method. `$$` and `\$` are a dollar sign, and `{a|b}` chooses
// by `Variant`. Two methods are built in: "printOperand", and "bare", which leaves out the prefix.

// The first of these counts.
class AssemblySyntax {
  string RegisterPrefix = "";
  // Also stands before a symbol.
  string ImmediatePrefix = "";
  // Which of each register's AltNames to write in place of its AsmName.
  RegAltNameIndex RegisterNames = NoRegAltName;
  int Variant = 0;
  // Starts the label of a block.
  string LabelPrefix = ".L";

  // Lines around a file and around each function, whose symbol is $name. `Export` comes before
  // `FunctionStart`, unless the function's "linkage" attribute is "internal" or "private".
  list<string> FileStart = [];
  list<string> FileEnd = [];
  list<string> Export = [];
  list<string> FunctionStart = ["$name:"];
  list<string> FunctionEnd = [];
}

// For the GNU and LLVM assemblers. Functions start at multiples of `alignment` bytes.
class ElfSyntax<int alignment> : AssemblySyntax {
  let FileEnd = ["\t.section\t.note.GNU-stack,\"\",%progbits"];
  let Export = ["\t.globl\t$name"];
  let FunctionStart = ["\t.text", "\t.balign\t" # alignment, "\t.type\t$name,%function", "$name:"];
  let FunctionEnd = ["\t.size\t$name, .-$name"];
}

// Writes an operand whose PrintMethod is `method`. `parts` has, for each part of the operand, a name
// for `text` to use, the immediate that it must be, or $noreg:
//
//   def : OperandFormat<"printAddress", (ins $base, 0), "[$base]">;
//   def : OperandFormat<"printAddress", (ins $base, $offset), "[$base + ${offset:bare}]">;
//
// The first format that fits wins. If none does, the target's `Hooks::print_operand` is asked.
class OperandFormat<string method, dag parts, string text> {
  string Method = method;
  dag Parts = parts;
  string Text = text;
}

// Writes the immediates from 0 up as `names`. One whose name is empty has no format.
multiclass OperandNames<string method, list<string> names> {
  foreach value = !range(names) in
    if !not(!empty(names[value])) then
      def : OperandFormat<method, (ins value), names[value]>;
}

// Writes a symbol that has a flag, which MIR spells `target-flags(flag)`, between two strings:
// SymbolFlag<"riscv-hi", "%hi(", ")">.
class SymbolFlag<string flag, string before, string after> {
  string Flag = flag;
  string Before = before;
  string After = after;
}
