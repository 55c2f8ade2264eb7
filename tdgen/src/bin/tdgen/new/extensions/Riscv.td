// The shipped target, with more. Its description and its hooks come from the dependency on tdgen-riscv.
include "RISCV.td"

def MIX : Instruction {
  let OutOperandList = (outs GPR:$dst);
  let InOperandList = (ins GPR:$a, GPR:$b);
  let Size = 4;
  let AsmString = "mix\t$dst, $a, $b";
  let mayLoad = false;
  let mayStore = false;
  let hasSideEffects = false;
}

// A convention that `Signature::convention` names "custom".
def CSR_Custom : CalleeSavedRegs<(add X1, X8, X9)>;
def CustomArguments : CallingConv<[CCAssignToReg<[X18, X19, X20, X21]>, CCAssignToStack<8, 8>]>;
def CustomResults : CallingConv<[CCAssignToReg<[X10]>]>;
def : CallRule<i64, CustomArguments, CustomResults, CSR_Custom, (PseudoCALL $callee), (PseudoRET)> {
  let Name = "custom";
}

// Without a priority, the shipped target's rule would come first.
let When = [WithAttribute<"calling-convention", ["custom"]>], Priority = 1 in
def : CalleeSaves<CSR_Custom>;
