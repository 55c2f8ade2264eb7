// The classes that describe a machine. Their names and fields are LLVM's, so one reader serves
// both kinds of description. Scheduling and instruction selection are out of scope.

#ifndef TDGEN_TARGET_TD
#define TDGEN_TARGET_TD

include "tdgen/target/ValueTypes.td"
include "tdgen/target/Features.td"
include "tdgen/target/HwModes.td"
include "tdgen/target/Registers.td"
include "tdgen/target/Operands.td"
include "tdgen/target/Instructions.td"
include "tdgen/target/GenericInstructions.td"
include "tdgen/target/CallingConv.td"

/// Settings for the instruction set as a whole.
class InstrInfo {
  bit isLittleEndianEncoding = false;
}

/// The root of a description. There is exactly one, and its name is the target's.
class Target {
  InstrInfo InstructionSet;
  /// When 0, no pass may rename an instruction's registers after allocation.
  int AllowRegisterRenaming = 0;
}

#endif
