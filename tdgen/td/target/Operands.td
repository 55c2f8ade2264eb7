// What an instruction's operand lists are made of.

// Operators of operand lists: results, sources, and the parts of a complex operand.
def outs;
def ins;
def ops;

/// Ends a list that may go on with any number of operands.
def variable_ops;

class unknown_class;
/// An operand of any kind.
def unknown : unknown_class;

/// In a list of default operands, the absence of a register.
def zero_reg;

/// An operand other than a plain register: an immediate, a label, an address.
class Operand<ValueType type> : DAGOperand {
  ValueType Type = type;
  /// "OPERAND_" and one of UNKNOWN, IMMEDIATE, REGISTER, MEMORY and PCREL, or the target's own.
  string OperandType = "OPERAND_UNKNOWN";
  /// The parts of a complex operand, each of which is one operand of the machine instruction.
  dag MIOperandInfo = (ops);
  /// Names the way it is written in assembly.
  string PrintMethod = "printOperand";
}

/// A register operand with a kind or an assembly form of its own.
class RegisterOperand<RegisterClassLike regClass, string printMethod = "printOperand"> : DAGOperand {
  RegisterClassLike RegClass = regClass;
  string OperandType = "OPERAND_REGISTER";
  string PrintMethod = printMethod;
}

/// An operand that has the value `defaults` unless another is wanted.
class OperandWithDefaultOps<ValueType type, dag defaults> : Operand<type> {
  dag DefaultOps = defaults;
}

class PredicateOp;

/// The condition under which an instruction runs. `always` is the one that always holds.
class PredicateOperand<ValueType type, dag parts, dag always>
    : OperandWithDefaultOps<type, always>, PredicateOp {
  let MIOperandInfo = parts;
}

/// A register that the instruction writes if one is given.
class OptionalDefOperand<ValueType type, dag parts, dag defaults>
    : OperandWithDefaultOps<type, defaults> {
  let MIOperandInfo = parts;
}

let OperandType = "OPERAND_IMMEDIATE" in
  foreach type = [i1, i8, i16, i32, i64, f32, f64] in
    def type#imm : Operand<type>;
