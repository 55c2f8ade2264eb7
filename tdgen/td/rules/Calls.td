// What the runtime's `calls` module needs to lower arguments, calls and returns. The actions of a
// CallingConv are in target/CallingConv.td, and those for structs are below.
//
//   def : ValueClass<i16, GPR>;
//   def Arguments : CallingConv<[CCAssignToReg<[R0, R1]>, CCAssignToStack<2, 2>]>;
//   def Results : CallingConv<[CCAssignToReg<[R0]>]>;
//   def : CallRule<i16, Arguments, Results, Preserved, (CALL $callee), (RET)>;

// Values of the type are held in the class. An integer that is wider than any with a class is held in
// parts, the lowest first.
class ValueClass<ValueType type, RegisterClass class_> : TargetRule {
  ValueType Type = type;
  RegisterClass Class = class_;
  // Templates as in a SpillRule, which is the default, that touch only the bytes of the type. $slot may
  // also be a register that holds an address.
  dag Store = ?;
  dag Load = ?;
  // In a struct, in bytes; 0 is the type's size.
  int Alignment = 0;
}

// Sets $dst, of the type `to`, to $src, of the type `from`, for CCPromoteToType.
class Extends<ValueType from, ValueType to, dag signed, dag unsigned> : TargetRule {
  ValueType From = from;
  ValueType To = to;
  dag Signed = signed;
  dag Unsigned = unsigned;
}

// A calling convention. A result for which `results` has too few registers goes to an address that
// the caller passes before the other arguments.
class CallRule<ValueType pointer, CallingConv arguments, CallingConv results, CalleeSavedRegs preserved,
               dag call, dag return_> : TargetRule {
  // A function of any other convention than "ccc" has the name as its "calling-convention" attribute.
  string Name = "ccc";
  ValueType Pointer = pointer;
  CallingConv Arguments = arguments;
  CallingConv Results = results;
  // What a call preserves. What a function saves is up to CalleeSaves.
  CalleeSavedRegs Preserved = preserved;

  // Calls the symbol $callee, and the address in the register $callee.
  dag Call = call;
  dag CallIndirect = ?;
  dag Return = return_;
  // Sets $dst to $slot plus $offset. Only values that are passed in memory need it.
  dag AddressOf = ?;

  // Runs before a call to a variadic function, which reads the registers that it writes.
  list<dag> BeforeVariadicCall = [];
  // A function that is given the address for its result also returns it.
  bit ReturnsAddress = false;
  // Bytes of stack that the caller leaves free before the first argument.
  int ReservedBytes = 0;
}

// The value is a struct or an array.
class CCIfAggregate<CCAction action> : CCPredicateAction<action>;

// The value, or that of which it is a part, has more than `bytes` bytes.
class CCIfLargerThan<int bytes, CCAction action> : CCPredicateAction<action> {
  int Bytes = bytes;
}

// The value, or that of which it is a part, is aligned to `bytes` or more.
class CCIfAlignedTo<int bytes, CCAction action> : CCPredicateAction<action> {
  int Bytes = bytes;
}

// Cuts the value, as it lies in memory, into pieces of the type `word`, and gives each to `each`.
// Unless all get a place, none does. A piece that holds no integer has the type `floatWord`.
class CCSplitIntoWords<ValueType word, CallingConv each, ValueType floatWord = word> : CCAction {
  ValueType Word = word;
  ValueType FloatWord = floatWord;
  CallingConv CC = each;
}

// Gives each scalar of an aggregate to `each`, if there are at most `count`, not all are integers and
// none is a pointer. Unless all get a place, none does.
class CCSplitIntoFields<int count, CallingConv each> : CCAction {
  int Count = count;
  CallingConv CC = each;
}

// Uses up registers until the first free one is at a multiple of `count` in the list, and goes on.
class CCAlignRegs<list<Register> registers, int count> : CCAction {
  list<Register> RegList = registers;
  int Count = count;
}
