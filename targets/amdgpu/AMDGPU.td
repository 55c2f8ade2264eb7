// AMD's GCN, CDNA and RDNA GPUs, from gfx900 to gfx11.
//
// A wave of 32 or 64 lanes runs each instruction together. Scalar registers (SGPRs) hold one value
// for the wave; vector and accumulation registers (VGPRs, AGPRs) hold one for each lane, and EXEC
// says which lanes take part. The opcodes are those that MIR holds before one generation's
// encoding is chosen, so they carry no assembly.

include "tdgen/Target.td"
include "tdgen/Rules.td"

include "Subtargets.td"

include "registers/Registers.td"
include "registers/Classes.td"
include "registers/CalleeSaved.td"

include "instructions/Operands.td"
include "instructions/Scalar.td"
include "instructions/ScalarMemory.td"
include "instructions/VectorForms.td"
include "instructions/Vector.td"
include "instructions/Vector16.td"
include "instructions/Compare.td"
include "instructions/Lanes.td"
include "instructions/Packed.td"
include "instructions/Matrix.td"
include "instructions/Graphics.td"
include "instructions/DataShare.td"
include "instructions/Flat.td"
include "instructions/Buffer.td"
include "instructions/Image.td"
include "instructions/ControlFlow.td"
include "instructions/Pseudos.td"

include "rules/Subtargets.td"
include "rules/Allocation.td"
include "rules/Moves.td"
include "rules/Rewrites.td"
include "rules/Wave.td"
include "rules/Frame.td"
include "rules/Expansions.td"

def AMDGPUInstrInfo : InstrInfo;

def AMDGPU : Target {
  let InstructionSet = AMDGPUInstrInfo;
  let AllowRegisterRenaming = 1;
}
