// Registers, their parts, and the sets that they form.

/// Names a part of a register: `size` bits from bit `offset`. Either is -1 when unknown.
class SubRegIndex<int size, int offset = 0> {
  string Namespace = "";
  int Size = size;
  int Offset = offset;
  /// Replaces `Size` and `Offset` where they depend on the mode.
  SubRegRangeByHwMode SubRegRanges = ?;
  /// `[A, B]` says that this part is the part B of the part A.
  list<SubRegIndex> ComposedOf = [];
  /// Smaller parts that together make up this one.
  list<SubRegIndex> CoveringSubRegIndices = [];
}

/// The part `inner` of the part `outer`.
class ComposedSubRegIndex<SubRegIndex outer, SubRegIndex inner>
    : SubRegIndex<inner.Size, !if(!or(!lt(outer.Offset, 0), !lt(inner.Offset, 0)),
                                  -1, !add(outer.Offset, inner.Offset))> {
  let ComposedOf = [outer, inner];
}

/// A second scheme of register names, such as an ABI's.
class RegAltNameIndex {
  string Namespace = "";
  RegAltNameIndex FallbackRegAltNameIndex = ?;
}
def NoRegAltName : RegAltNameIndex;

/// A physical register, spelled `asmName` in assembly.
class Register<string asmName, list<string> altNames = []> {
  string Namespace = "";
  string AsmName = asmName;
  /// One name for each scheme in `RegAltNameIndices`.
  list<string> AltNames = altNames;
  list<RegAltNameIndex> RegAltNameIndices = [];

  /// The direct parts, each named by the index at the same position.
  list<Register> SubRegs = [];
  list<SubRegIndex> SubRegIndices = [];
  /// Whether the parts hold every bit of the register.
  bit CoveredBySubRegs = false;
  /// Registers that overlap this one without either being part of the other.
  list<Register> Aliases = [];

  bits<16> HWEncoding = 0;
  /// One number for each DWARF flavour; a negative one means none.
  list<int> DwarfNumbers = [];
  /// The extra cost of using it, such as a longer encoding, for each cost model.
  list<int> CostPerUse = [0];
  /// No instruction can name it: it only stands for bits of a larger register.
  bit isArtificial = false;
  /// It always reads the same value.
  bit isConstant = false;
  /// Registers are numbered by this, then by name.
  int PositionOrder = 0;
}

class RegisterWithSubRegs<string asmName, list<Register> subRegs> : Register<asmName> {
  let SubRegs = subRegs;
}

/// Mixed into a register, gives its DWARF numbers.
class DwarfRegNum<list<int> numbers> {
  list<int> DwarfNumbers = numbers;
}

/// Mixed into a register, makes it share the DWARF numbers of `other`.
class DwarfRegAlias<Register other> {
  Register DwarfAlias = other;
}

// Operators of ordered sets. An operand is a register, a class, tuples, a list or another set.
def add;         // (add A, B, ...): the union, in order of first appearance
def sub;         // (sub A, B, ...): A without the others
def and;         // (and A, B): the members of A that are in B
def shl;         // (shl A, n): A without its first n
def trunc;       // (trunc A, n): the first n of A
def rotl;        // (rotl A, n): A with its first n moved to the end
def rotr;        // (rotr A, n): A with its last n moved to the front
def decimate;    // (decimate A, n): every nth of A, from the first
def interleave;  // (interleave A, B, ...): one from each in turn
def sequence;    // (sequence "R%u", first, last[, step]): registers by name

/// Whatever may stand in an instruction's operand list.
class DAGOperand {
  /// The namespace of `OperandType`. Any other than "MCOI" makes the kind the target's own.
  string OperandNamespace = "MCOI";
}

/// A register class, or a choice of one by mode.
class RegisterClassLike : DAGOperand;

/// Interchangeable registers, in the order of allocation. `alignment` is a spill slot's, in bits.
class RegisterClass<string namespace, list<ValueType> types, int alignment, dag members,
                    RegAltNameIndex altNames = NoRegAltName> : RegisterClassLike {
  string Namespace = namespace;
  list<ValueType> RegTypes = types;
  dag MemberList = members;
  RegAltNameIndex altNameIndex = altNames;

  /// The size in bits of a register and its spill slot; 0 takes that of the first type.
  int Size = 0;
  int Alignment = alignment;
  /// Replaces `Size` and `Alignment` where they depend on the mode.
  RegInfoByHwMode RegInfos = ?;

  /// Whether virtual registers may have this class.
  bit isAllocatable = true;
  /// The cost of a copy within the class; negative if there is no practical way.
  int CopyCost = 1;
  /// From 0 to 31. Values of a higher class are allocated first.
  int AllocationPriority = 0;
  /// Allocates even the values that stay in one block in order of size.
  bit GlobalPriority = false;
  /// Other orders of allocation, for rules to choose from.
  list<dag> AltOrders = [];
  /// LLVM's C++ for that choice, which tdgen ignores.
  code AltOrderSelect = [{}];

  /// Whether the class seeds a pressure set.
  bit GeneratePressureSet = true;
  /// The pressure of one member; unset means that of its units.
  int Weight = ?;
  /// Bits whose meaning is the target's own.
  bits<8> TSFlags = 0;
  /// Among the classes that set it, the lowest that has a register is that register's base class.
  int BaseClassOrder = ?;
}

/// A class for each mode. In a mode that is not listed, the operand has no class.
class RegClassByHwMode<list<HwMode> modes, list<RegisterClass> classes>
    : HwModeSelect<modes, !size(classes)>, RegisterClassLike {
  list<RegisterClass> Objects = classes;
}

/// Makes registers out of others. The nth has the nth member of each set in `parts`, under the
/// index at that set's position, and is named by joining their names with underscores.
class RegisterTuples<list<SubRegIndex> indices, list<dag> parts, list<string> asmNames = []> {
  list<SubRegIndex> SubRegIndices = indices;
  list<dag> SubRegs = parts;
  list<string> RegAsmNames = asmNames;
  int PositionOrder = 0;
}

/// The registers that survive a call. It also defines a register mask of the same name.
class CalleeSavedRegs<dag saves> {
  /// What the callee saves if it writes them, in order.
  dag SaveList = saves;
  /// What survives without being saved.
  dag OtherPreserved = ?;
}
