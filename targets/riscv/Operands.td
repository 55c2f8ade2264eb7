// Immediates, labels and address bases.

/// An immediate that only RISC-V gives a meaning to.
class Immediate : Operand<XLenVT> {
  let OperandNamespace = "RISCVOp";
  let OperandType = "OPERAND_" # !toupper(NAME);
}

foreach width = [5, 6, 10, 12] in
  def simm#width : Immediate;
foreach width = [2, 5, 6, 7, 8, 9, 10, 20] in
  def uimm#width : Immediate;

/// A shift amount below the register width.
def uimmlog2xlen : Immediate;
/// The number of a control and status register.
def csr_sysreg : Immediate;
/// The kinds of access that a fence orders: a bit each for i, o, r and w, from the highest.
def fencearg : Immediate { let PrintMethod = "printFenceArg"; }
/// A rounding mode: rne, rtz, rdn, rup and rmm from 0, and 7 for the one in `frm`.
def frmarg : Immediate { let PrintMethod = "printFRMArg"; }
/// An index into the table of constants that `fli` loads.
def loadfpimm : Immediate { let PrintMethod = "printFPImmOperand"; }
/// The comparison of a select.
def cond_code : Immediate;
/// The memory ordering of an atomic operation.
def ordering : Immediate;

def ixlenimm : Operand<XLenVT> { let OperandType = "OPERAND_IMMEDIATE"; }
/// A symbol, or a constant of any size, that the assembler fits into several instructions.
def bare_symbol : Operand<XLenVT>;
def branch_target : Operand<OtherVT> { let OperandType = "OPERAND_PCREL"; }

/// The base register of an address.
class Base<RegisterClass regClass> : RegisterOperand<regClass> {
  let OperandType = "OPERAND_MEMORY";
}
def GPRMem : Base<GPR>;
def GPRCMem : Base<GPRC>;
def SPMem : Base<SP>;
