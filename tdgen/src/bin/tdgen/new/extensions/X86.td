// The shipped target, with more. Its description and its hooks come from the dependency on tdgen-x86.
include "X86.td"

def MIX : Instruction {
  let OutOperandList = (outs GR64:$dst);
  let InOperandList = (ins GR64:$a, GR64:$b);
  let Constraints = "$dst = $a";
  let AsmString = "mixq\t$b, $dst";
  let mayLoad = false;
  let mayStore = false;
  let hasSideEffects = false;
}

// A convention that `Signature::convention` names "custom".
def CSR_Custom : CalleeSavedRegs<(add RBX, RBP)>;
def CustomArguments : CallingConv<[CCAssignToReg<[R12, R13, R14, R15]>, CCAssignToStack<8, 8>]>;
def CustomResults : CallingConv<[CCAssignToReg<[RAX]>]>;
def : CallRule<i64, CustomArguments, CustomResults, CSR_Custom, (CALL64pcrel32 $callee), (RET 0)> {
  let Name = "custom";
}

// Without a priority, the shipped target's rule would come first.
let When = [WithAttribute<"calling-convention", ["custom"]>], Priority = 1 in
def : CalleeSaves<CSR_Custom>;
