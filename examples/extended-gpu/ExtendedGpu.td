// AMDGPU.td comes from the dependency on tdgen-amdgpu, and so do the target's hooks.
include "AMDGPU.td"
include "Subtargets.td"

/// Interleaves the low 16 bits of its two sources.
def V_MORTON_B32 : VectorInst<(outs VGPR_32:$vdst), (ins VGPR_32:$even, VGPR_32:$odd), 8>;
