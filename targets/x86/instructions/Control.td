// Jumps, calls, returns and traps.

class Branch { bit isBranch = 1; bit isTerminator = 1; }
class Jump : Branch { bit isBarrier = 1; }
class IndirectJump : Jump { bit isIndirectBranch = 1; }
class Call : Reads<[RSP, SSP]> { bit isCall = 1; }
class Return { bit isReturn = 1; bit isTerminator = 1; bit isBarrier = 1; }
class TailCall : Call, Return;

// A register or memory operand that holds the target takes a star.
class Through<string mnemonic, DAGOperand target>
    : X86Inst<(outs), (ins target:$target), mnemonic # "\t*$target">;

// The digit is the size of the displacement. The assembler widens it as needed.
foreach bytes = [1, 4] in {
  def JMP_ # bytes : Op<"jmp", (outs), (ins pcrel:$target)>, Jump;
  def JCC_ # bytes : Op<"j${cond}", (outs), (ins pcrel:$target, condition:$cond)>, Branch, ReadsFlags;
}
def JECXZ : Op<"jecxz", (outs), (ins pcrel:$target)>, Branch, Reads<[ECX]>;
def JRCXZ : Op<"jrcxz", (outs), (ins pcrel:$target)>, Branch, Reads<[RCX]>;

multiclass Indirect<string mnemonic> {
  // The _NT forms may land where there is no ENDBR64.
  foreach variant = ["", "_NT"] in {
    defvar text = !if(!empty(variant), "", "notrack ") # mnemonic;
    def NAME # "r" # variant : Through<text, GR64>;
    def NAME # "m" # variant : Through<text, mem64>, Loads,
                               MemoryFormOf<NAME # "r" # variant, "target", mem64>;
  }
}
defm JMP64 : Indirect<"jmpq">, IndirectJump;
def JMP64r_REX : Through<"rex64 jmpq", GR64>, IndirectJump, Effects;
def JMP64m_REX : Through<"rex64 jmpq", mem64>, IndirectJump, Effects, Loads;
defm CALL64 : Indirect<"callq">, Call;
def CALL64pcrel32 : Op<"callq", (outs), (ins pcrel:$target)>, Call;

/// A return, with the bytes of arguments to pop and then the registers that hold the result.
def RET : Placeholder<(outs), (ins i32imm:$pop, variable_ops)>, Return;
def RET64 : X86Inst<(outs), (ins variable_ops), "retq">, Return, Effects;
def RETI64 : X86Inst<(outs), (ins i16imm:$pop, variable_ops), "retq\t$pop">, Return, Effects;
/// The return of an interrupt handler.
def IRET : Placeholder<(outs), (ins i32imm:$pop)>, Return;
def IRET64 : Op<"iretq">, Return, Effects;

// Tail calls before the epilogue is written. `$adjust` is added to the stack pointer.
def TCRETURNdi64 : Placeholder<(outs), (ins pcrel:$target, i32imm:$adjust)>, TailCall;
def TCRETURNri64 : Placeholder<(outs), (ins GR64_TC:$target, i32imm:$adjust)>, TailCall;
def TCRETURNmi64 : Placeholder<(outs), (ins mem64_tc:$target, i32imm:$adjust)>, TailCall, Loads;
def TCRETURN_WIN64ri : Placeholder<(outs), (ins GR64_TCW64:$target, i32imm:$adjust)>, TailCall;
def TCRETURN_WINmi64 : Placeholder<(outs), (ins mem64_tc_win64:$target, i32imm:$adjust)>, TailCall, Loads;

// Tail calls after it.
def TAILJMPd64 : Op<"jmp", (outs), (ins pcrel:$target)>, TailCall, Effects;
def TAILJMPr64 : Through<"jmpq", GR64_TC>, TailCall, Effects;
def TAILJMPm64 : Through<"jmpq", mem64_tc>, TailCall, Effects, Loads;
// Windows recognises an epilogue by this prefix.
def TAILJMPr64_REX : Through<"rex64 jmpq", GR64_TC>, TailCall, Effects;
def TAILJMPm64_REX : Through<"rex64 jmpq", mem64_tc>, TailCall, Effects, Loads;

/// A condition where LLVM has a plain immediate.
def condition_imm : Operand<i32> {
  let OperandType = "OPERAND_IMMEDIATE";
  let PrintMethod = condition.PrintMethod;
}

let isBarrier = 0, Uses = [RSP, EFLAGS, SSP] in {
  def TCRETURNdi64cc : Placeholder<(outs), (ins pcrel:$target, i32imm:$adjust, condition_imm:$cond)>,
                       TailCall, Branch, Effects;
  def TAILJMPd64_CC : Op<"j${cond}", (outs), (ins pcrel:$target, condition_imm:$cond)>,
                      TailCall, Branch, Effects;
}

// Calls through a retpoline.
def INDIRECT_THUNK_CALL64 : Pseudo<(outs), (ins GR64:$target)>, Call, Expanded;
def INDIRECT_THUNK_TCRETURN64 : Pseudo<(outs), (ins GR64:$target, i32imm:$adjust)>, TailCall, Expanded;

let isTrap = 1 in {
  def TRAP : Op<"ud2">, Loads, Effects;
  def UD1Lm : Op<"ud1l", (outs), (ins GR32:$src1, mem32:$src2)>, Loads, Effects;
}
/// A trap that tells the sanitizer which check failed.
def UBSAN_UD1 : Placeholder<(outs), (ins i32imm:$kind)>, Effects;
def INT3 : Op<"int3">, Opaque;
def INT : Op<"int", (outs), (ins i8imm:$imm)>, Opaque;
let isTerminator = 1 in
def HLT : Op<"hlt">, Effects;

/// Marks a place that an indirect jump or call may reach.
def ENDBR64 : Op<"endbr64">, Effects;

def NOOP : Op<"nop">;
foreach w = FromWord in {
  def NOOP # !toupper(w.Suffix) : Op<"nop" # w.Suffix, (outs), (ins anymem:$src)>;
  def NOOP # !toupper(w.Suffix) # r : Op<"nop" # w.Suffix, (outs), (ins w.Reg:$src)>;
}
