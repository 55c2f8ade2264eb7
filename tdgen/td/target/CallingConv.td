// Where arguments and results go. A CallRule (see rules/Calls.td) puts a convention to use.

class CCAction;

/// Each value goes through the actions in order, until one gives it a place. A value of several
/// parts that none takes as a whole goes through them again, part by part.
class CallingConv<list<CCAction> actions> {
  list<CCAction> Actions = actions;
}

class CCPredicateAction<CCAction action> : CCAction {
  CCAction SubAction = action;
}

/// The value has one of these types. Vectors of one size count as one type.
class CCIfType<list<ValueType> types, CCAction action> : CCPredicateAction<action> {
  list<ValueType> VTs = types;
}
/// The value is the first part of several.
class CCIfSplit<CCAction action> : CCPredicateAction<action>;
/// The value is the address for the result.
class CCIfSRet<CCAction action> : CCPredicateAction<action>;
/// The function is variadic, or is not.
class CCIfVarArg<CCAction action> : CCPredicateAction<action>;
class CCIfNotVarArg<CCAction action> : CCPredicateAction<action>;
/// The value is one of the variadic arguments.
class CCIfArgVarArg<CCAction action> : CCPredicateAction<action>;

/// Takes the first of the registers that is free. A narrower value is in its low part.
class CCAssignToReg<list<Register> registers> : CCAction {
  list<Register> RegList = registers;
}
/// Also uses up the register at the same position in `shadows`.
class CCAssignToRegWithShadow<list<Register> registers, list<Register> shadows> : CCAssignToReg<registers> {
  list<Register> ShadowRegList = shadows;
}

/// Takes `size` bytes of the stack, or as many as the value has if that is more. An `alignment` of 0
/// is the value's own.
class CCAssignToStack<int size, int alignment> : CCAction {
  int Size = size;
  int Align = alignment;
}

/// Puts a whole value on the stack, in at least `size` bytes and with at least this alignment.
class CCPassByVal<int size, int alignment> : CCAction {
  int Size = size;
  int Align = alignment;
}

/// Puts a whole value in memory, and goes on with its address, which has this type.
class CCPassIndirect<ValueType type> : CCAction {
  ValueType DestTy = type;
}

/// Goes on with an integer extended to this type, as its sign and an `Extends` rule say.
class CCPromoteToType<ValueType type> : CCAction {
  ValueType DestTy = type;
}

/// Goes on with the same bits as the low ones of another type.
class CCBitConvertToType<ValueType type> : CCAction {
  ValueType DestTy = type;
}

/// Tries the actions of another convention.
class CCDelegateTo<CallingConv convention> : CCAction {
  CallingConv CC = convention;
}
