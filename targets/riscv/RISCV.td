// RISC-V, 32 and 64 bits, with the vector extension.

include "tdgen/Target.td"
include "tdgen/Rules.td"

include "Features.td"
include "Processors.td"

include "registers/Integer.td"
include "registers/Float.td"
include "registers/Vector.td"
include "registers/CalleeSaved.td"

include "Operands.td"
include "Formats.td"

include "scalar/Integer.td"
include "scalar/Bits.td"
include "scalar/Control.td"
include "scalar/Addresses.td"
include "scalar/Atomic.td"
include "scalar/Float.td"
include "scalar/System.td"
include "scalar/Compressed.td"

include "vector/Types.td"
include "vector/Shapes.td"
include "vector/Configuration.td"
include "vector/Memory.td"
include "vector/Integer.td"
include "vector/Float.td"
include "vector/Masks.td"
include "vector/Permute.td"

include "rules/Subtargets.td"
include "rules/Allocation.td"
include "rules/Moves.td"
include "rules/Rewrites.td"
include "rules/Expansions.td"
include "rules/Frame.td"
include "rules/Calls.td"
include "rules/Assembly.td"

defm "" : PointerInstructions<GPR>;

def RISCVInstrInfo : InstrInfo;

def RISCV : Target {
  let InstructionSet = RISCVInstrInfo;
  let AllowRegisterRenaming = true;
}
