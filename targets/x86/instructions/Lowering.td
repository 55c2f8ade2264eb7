// Placeholders for parts of the ABI and of the language that take several instructions.

// The two ends of a call sequence.
let Defs = [RSP, EFLAGS, SSP], Uses = [RSP, SSP] in {
  def ADJCALLSTACKDOWN64 : Placeholder<(outs), (ins i32imm:$bytes, i32imm:$pushed, i32imm:$outside)>;
  def ADJCALLSTACKUP64 : Placeholder<(outs), (ins i32imm:$bytes, i32imm:$popped)>;
}

// Stack allocation that touches each page, or grows a segmented stack.
let Defs = [RAX, RSP, EFLAGS], Uses = [RSP] in {
  def DYN_ALLOCA_64 : Placeholder<(outs), (ins GR64:$bytes)>;
  def PROBED_ALLOCA_64 : Placeholder<(outs GR64:$dst), (ins GR64:$bytes)>, Expanded;
  def SEG_ALLOCA_64 : Placeholder<(outs GR64:$dst), (ins GR64:$bytes)>, Expanded;
}
def STACKALLOC_W_PROBING : Placeholder<(outs), (ins i64imm:$bytes)>, Effects;
/// The address of the stack arguments, in a realigned frame whose inline assembly clobbers RBX.
def PLEA64r : Pseudo<(outs GR64:$dst), (ins anymem:$src)>, Effects;
def MORESTACK_RET : Pseudo, Effects;
def MORESTACK_RET_RESTORE_R10 : Pseudo, Effects;

/// Saves the vector arguments of a variadic function, unless `$count` is zero.
def VASTART_SAVE_XMM_REGS : Placeholder<(outs), (ins GR8:$count, anymem:$area, variable_ops)>,
                            WritesFlags, Stores, Effects;
/// The address of the next variadic argument.
def VAARG_64 : Placeholder<(outs GR64:$dst), (ins anymem:$list, i32imm:$bytes, i8imm:$mode, i32imm:$align)>,
               WritesFlags, Updates, Expanded;

class Sequence<string prefix, int count> {
  list<Register> Regs = !foreach(n, !range(count), !cast<Register>(prefix # n));
}

// The address of a thread-local variable. The first two call `__tls_get_addr` and carry no mask, so
// they list all that a call clobbers.
let Uses = [RSP, SSP] in {
  let Defs = !listconcat([RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11], Sequence<"FP", 8>.Regs,
                         Sequence<"ST", 8>.Regs, Sequence<"MM", 8>.Regs, Sequence<"XMM", 16>.Regs,
                         [EFLAGS, DF]) in {
    def TLS_addr64 : Placeholder<(outs), (ins anymem:$symbol)>;
    def TLS_base_addr64 : Placeholder<(outs), (ins anymem:$symbol)>;
  }
  def TLS_desc64 : Placeholder<(outs), (ins anymem:$symbol)>, Writes<[EAX, EFLAGS]>;
  def TLSCall_64 : Placeholder<(outs), (ins anymem:$symbol)>, Writes<[RAX, EFLAGS, DF]>, Expanded;
}

/// `__builtin_eh_return`.
def EH_RETURN64 : Placeholder<(outs), (ins GR64:$stack)>, Return;

// `__builtin_setjmp` and `__builtin_longjmp`.
let isBarrier = 1 in {
  def EH_SjLj_SetJmp64 : Placeholder<(outs GR32:$dst), (ins anymem:$buffer)>, Effects, Expanded;
  let isTerminator = 1 in
  def EH_SjLj_LongJmp64 : Placeholder<(outs), (ins anymem:$buffer)>, Effects, Expanded;
  def Int_eh_sjlj_setup_dispatch : Placeholder, Effects, Expanded;
}
def EH_SjLj_Setup : Placeholder<(outs), (ins pcrel:$target)>, Branch, Effects;

// The ends of Windows exception funclets.
let isEHScopeReturn = 1 in {
  def CATCHRET : Placeholder<(outs), (ins pcrel:$target, pcrel:$from)>, Return, Effects, Expanded;
  def CLEANUPRET : Placeholder, Return, Effects;
}

// Windows unwind directives.
let isMeta = 1, hasSideEffects = 1 in {
  foreach name = ["BeginEpilogue", "EndEpilogue", "UnwindV2Start"] in
    def SEH_ # name : Pseudo;
  let isNotDuplicable = 1 in {
    def SEH_EndPrologue : Pseudo;
    foreach name = ["PushFrame", "PushReg", "StackAlign", "StackAlloc", "UnwindVersion"] in
      def SEH_ # name : Pseudo<(outs), (ins i32imm:$value)>;
    foreach name = ["SaveReg", "SaveXMM", "SetFrame"] in
      def SEH_ # name : Pseudo<(outs), (ins i32imm:$reg, i32imm:$offset)>;
  }
}

// Checks that sanitizers and the stack protector insert.
let Defs = [R10, R11, EFLAGS] in {
  def ASAN_CHECK_MEMACCESS : Placeholder<(outs), (ins GR64PLTSafe:$ptr, i32imm:$access)>, Opaque;
  def KCFI_CHECK : Placeholder<(outs), (ins GR64:$target, i32imm:$type)>, Effects;
}
let Constraints = "$src1 = $dst", isMoveImm = 1 in
def XOR64_FP : Pseudo<(outs GR64:$dst), (ins GR64:$src1)>, WritesFlags, Effects;

// The whole flags register, by way of the stack.
def RDFLAGS64 : Pseudo<(outs GR64:$dst)>, Writes<[ESP]>, Reads<[RSP]>, Opaque;
def WRFLAGS64 : Pseudo<(outs), (ins GR64:$src)>, Writes<[RSP, EFLAGS, DF]>, Reads<[RSP]>, Opaque;

// A selection where there is no conditional move. It becomes a branch.
foreach rc = [GR8, GR16, GR32, FR16, FR32, FR64, VR64, VR128, VR256, RFP32, RFP64, RFP80] in
  def CMOV_ # rc : Placeholder<(outs rc:$dst), (ins rc:$src1, rc:$src2, condition_imm:$cond)>,
                   ReadsFlags, Expanded;
