// The x86-64 target, under LLVM 22's names for registers, classes and opcodes.

include "tdgen/Target.td"

include "Features.td"
include "Processors.td"
include "Registers.td"
include "RegisterClasses.td"
include "CalleeSaved.td"
include "Operands.td"

include "instructions/Forms.td"
include "instructions/Moves.td"
include "instructions/Arithmetic.td"
include "instructions/Bits.td"
include "instructions/Atomics.td"
include "instructions/Control.td"
include "instructions/Lowering.td"
include "instructions/System.td"
include "instructions/X87.td"
include "instructions/VectorForms.td"
include "instructions/VectorMoves.td"
include "instructions/VectorFloat.td"
include "instructions/VectorConvert.td"
include "instructions/VectorInteger.td"
include "instructions/VectorShuffles.td"
include "instructions/FMA.td"
include "instructions/VectorExtras.td"
include "instructions/Crypto.td"
include "instructions/MMX.td"
include "instructions/AVX512Moves.td"

include "tdgen/Rules.td"
include "rules/Allocation.td"
include "rules/Copies.td"
include "rules/Spills.td"
include "rules/Folds.td"
include "rules/Commuting.td"
include "rules/Alternatives.td"
include "rules/Expansions.td"
include "rules/Frame.td"
include "rules/Calls.td"
include "rules/Assembly.td"

defm "" : PointerInstructions<GR64>;

let ForeignSystems = SystemsWithoutElf in {
  def : TripleArchitecture<"x86_64", "x86-64">;
  def : TripleArchitecture<"amd64", "x86-64">;
}
def : StackShape<RSP, 16>;

def X86InstrInfo : InstrInfo;

def X86 : Target {
  let InstructionSet = X86InstrInfo;
  let AllowRegisterRenaming = 1;
}
