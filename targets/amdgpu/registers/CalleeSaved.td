// The registers that calls preserve, and the masks that MIR names.

/// Runs of eight registers that start at each of `starts`.
class Stripes<string pattern, list<int> starts> {
  dag All = !dag(add, !foreach(start, starts, (sequence pattern, start, !add(start, 7))), ?);
}

// Saved and scratch registers alternate, so a function has both kinds whatever its budget.
defvar SavedVgprs = Stripes<"VGPR%u", !range(40, 256, 16)>.All;
defvar SavedSgprs = (add (sequence "SGPR%u", 30, 39), Stripes<"SGPR%u", [48, 64, 80]>.All,
                         (sequence "SGPR%u", 96, 105));
defvar SavedGraphicsSgprs = (add (sequence "SGPR%u", 4, 31), (sequence "SGPR%u", 64, 105));
defvar SavedAgprs = (shl AGPR_32, 32);

/// Ordinary functions.
def CSR_AMDGPU : CalleeSavedRegs<(add SavedVgprs, SavedSgprs)>;
/// Ordinary functions on gfx90a.
def CSR_AMDGPU_GFX90AInsts : CalleeSavedRegs<(add SavedVgprs, SavedSgprs, SavedAgprs)>;
/// Functions that shaders call.
def CSR_AMDGPU_SI_Gfx : CalleeSavedRegs<(add SavedVgprs, SavedGraphicsSgprs)>;
/// Functions that shaders call, on gfx90a.
def CSR_AMDGPU_SI_Gfx_GFX90AInsts : CalleeSavedRegs<(add SavedVgprs, SavedGraphicsSgprs, SavedAgprs)>;
/// Chained shaders that keep their caller's VGPRs.
def CSR_AMDGPU_CS_ChainPreserve : CalleeSavedRegs<(shl VGPR_32_Lo256, 8)>;
/// Kernels and shaders, which have no caller.
def CSR_AMDGPU_NoRegs : CalleeSavedRegs<(add)>;

def CSR_AMDGPU_VGPRs : CalleeSavedRegs<SavedVgprs>;
def CSR_AMDGPU_AGPRs : CalleeSavedRegs<SavedAgprs>;
def CSR_AMDGPU_SGPRs : CalleeSavedRegs<SavedSgprs>;
def CSR_AMDGPU_SI_Gfx_SGPRs : CalleeSavedRegs<SavedGraphicsSgprs>;

/// A mask that is no function's save list.
class Mask<dag preserved> : CalleeSavedRegs<(add)> { let OtherPreserved = preserved; }

def AMDGPU_AllVGPRs : Mask<(add VGPR_32_Lo256)>;
def AMDGPU_AllAGPRs : Mask<(add AGPR_32)>;
def AMDGPU_AllVectorRegs : Mask<(add VGPR_32_Lo256, AGPR_32)>;
def AMDGPU_AllAllocatableSRegs : Mask<(add SGPR_32, VCC_LO, VCC_HI)>;
