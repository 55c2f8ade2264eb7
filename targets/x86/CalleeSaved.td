// What a call preserves, for each calling convention of x86-64.

/// Nothing is preserved.
def CSR_NoRegs : CalleeSavedRegs<(add)>;

/// The System V convention.
def CSR_64 : CalleeSavedRegs<(add RBX, R12, R13, R14, R15, RBP)>;
/// System V, in a function that calls `__builtin_eh_return`.
def CSR_64EHRet : CalleeSavedRegs<(add RAX, RDX, CSR_64)>;

// Swift passes its error in R12, and its self and async context in R13 and R14.
def CSR_64_SwiftError : CalleeSavedRegs<(sub CSR_64, R12)>;
def CSR_64_SwiftTail : CalleeSavedRegs<(sub CSR_64, R13, R14)>;

/// `preserve_none`.
def CSR_64_NoneRegs : CalleeSavedRegs<(add RBP)>;
/// `preserve_most`. R11 is left to the call sequence.
def CSR_64_RT_MostRegs : CalleeSavedRegs<(add CSR_64, RAX, RCX, RDX, RSI, RDI, R8, R9, R10)>;
/// `preserve_all`.
def CSR_64_RT_AllRegs : CalleeSavedRegs<(add CSR_64_RT_MostRegs, VR128)>;
def CSR_64_RT_AllRegs_AVX : CalleeSavedRegs<(add CSR_64_RT_MostRegs, VR256)>;

// Interrupt handlers and `no_caller_saved_registers`.
def CSR_64_AllRegs_NoSSE
    : CalleeSavedRegs<(add RAX, RBX, RCX, RDX, RSI, RDI, (sequence "R%u", 8, 15), RBP)>;
def CSR_64_AllRegs : CalleeSavedRegs<(add CSR_64_AllRegs_NoSSE, VR128)>;
def CSR_64_AllRegs_AVX : CalleeSavedRegs<(add CSR_64_AllRegs_NoSSE, VR256)>;
def CSR_64_AllRegs_AVX512 : CalleeSavedRegs<(add CSR_64_AllRegs_NoSSE, VR512, VK64)>;
/// Cold functions.
def CSR_64_MostRegs : CalleeSavedRegs<(sub CSR_64_AllRegs, RAX)>;

// The Microsoft convention, `ms_abi`.
def CSR_Win64_NoSSE : CalleeSavedRegs<(add RBX, RBP, RDI, RSI, R12, R13, R14, R15)>;
def CSR_Win64 : CalleeSavedRegs<(add CSR_Win64_NoSSE, (sequence "XMM%u", 6, 15))>;
def CSR_Win64_SwiftError : CalleeSavedRegs<(sub CSR_Win64, R12)>;
def CSR_Win64_SwiftTail : CalleeSavedRegs<(sub CSR_Win64, R13, R14)>;
def CSR_Win64_RT_MostRegs : CalleeSavedRegs<(add CSR_64_RT_MostRegs, (sequence "XMM%u", 6, 15))>;

// `regcall`.
defvar UpperXMM = (sequence "XMM%u", 8, 15);
def CSR_SysV64_RegCall_NoSSE : CalleeSavedRegs<(add RBX, RBP, (sequence "R%u", 12, 15))>;
def CSR_SysV64_RegCall : CalleeSavedRegs<(add CSR_SysV64_RegCall_NoSSE, UpperXMM)>;
def CSR_Win64_RegCall_NoSSE : CalleeSavedRegs<(add RBX, RBP, (sequence "R%u", 10, 15))>;
def CSR_Win64_RegCall : CalleeSavedRegs<(add CSR_Win64_RegCall_NoSSE, UpperXMM)>;

// `intel_ocl_bicc`.
def CSR_64_Intel_OCL_BI : CalleeSavedRegs<(add CSR_64, UpperXMM)>;
def CSR_64_Intel_OCL_BI_AVX : CalleeSavedRegs<(add CSR_64, (sequence "YMM%u", 8, 15))>;
def CSR_64_Intel_OCL_BI_AVX512
    : CalleeSavedRegs<(add RBX, RSI, R14, R15, (sequence "ZMM%u", 16, 31), (sequence "K%u", 4, 7))>;

/// The call that finds a thread-local variable on Darwin.
def CSR_64_TLS_Darwin : CalleeSavedRegs<(add CSR_64, RCX, RDX, RSI, (sequence "R%u", 8, 11))>;
