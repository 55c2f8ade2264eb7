// The shipped target, with more. Its description and its hooks come from the dependency on tdgen-amdgpu.
include "AMDGPU.td"

def MIX : Instruction {
  let OutOperandList = (outs VGPR_32:$dst);
  let InOperandList = (ins VGPR_32:$a, VGPR_32:$b);
  let Uses = [EXEC];
  let AsmString = "v_mix_b32 $dst, $a, $b";
  let mayLoad = false;
  let mayStore = false;
  let hasSideEffects = false;
}
