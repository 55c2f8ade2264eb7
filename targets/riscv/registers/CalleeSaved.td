// What each calling convention preserves.

class SavedFloats<string format> {
  dag Regs = (add (sequence format, 8, 9), (sequence format, 18, 27));
}

def CSR_NoRegs : CalleeSavedRegs<(add)>;
/// For functions whose callers know which registers they write.
def CSR_IPRA : CalleeSavedRegs<(add X1)>;
def CSR_ILP32E_LP64E : CalleeSavedRegs<(add X1, X8, X9)>;

/// A standard ABI, and its variant for functions that take vectors in registers.
multiclass Abi<dag floats> {
  defvar scalars = (add X1, X8, X9, (sequence "X%u", 18, 27), floats);
  def "" : CalleeSavedRegs<scalars>;
  def _V : CalleeSavedRegs<(add scalars, (sequence "V%u", 1, 7), (sequence "V%u", 24, 31),
                                (sequence "V%uM2", 2, 6, 2), (sequence "V%uM2", 24, 30, 2),
                                V4M4, V24M4, V28M4, V24M8)>;
}
defm CSR_ILP32_LP64 : Abi<(add)>;
defm CSR_ILP32F_LP64F : Abi<SavedFloats<"F%u_F">.Regs>;
defm CSR_ILP32D_LP64D : Abi<SavedFloats<"F%u_D">.Regs>;

/// A set, and the same for machines with only 16 integer registers.
multiclass WithEmbedded<dag saves> {
  def "" : CalleeSavedRegs<saves>;
  def _RVE : CalleeSavedRegs<(sub saves, (sequence "X%u", 16, 31))>;
}

// An interrupt handler preserves every register that the machine has.
defvar AllIntegers = (add X1, (sequence "X%u", 5, 31));
defvar AllFloats = (sequence "F%u_F", 0, 31);
defvar AllDoubles = (sequence "F%u_D", 0, 31);
defvar AllVectors = (add (sequence "V%u", 0, 31), VRM2, VRM4, VRM8);
defm CSR_Interrupt : WithEmbedded<AllIntegers>;
defm CSR_XLEN_F32_Interrupt : WithEmbedded<(add AllIntegers, AllFloats)>;
defm CSR_XLEN_F64_Interrupt : WithEmbedded<(add AllIntegers, AllDoubles)>;
defm CSR_XLEN_V_Interrupt : WithEmbedded<(add AllIntegers, AllVectors)>;
defm CSR_XLEN_F32_V_Interrupt : WithEmbedded<(add AllIntegers, AllFloats, AllVectors)>;
defm CSR_XLEN_F64_V_Interrupt : WithEmbedded<(add AllIntegers, AllDoubles, AllVectors)>;

// `preserve_most` leaves only the temporaries that a procedure linkage table may write.
defm CSR_RT_MostRegs : WithEmbedded<(sub AllIntegers, X6, X7, X28)>;
