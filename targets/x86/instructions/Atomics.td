// Exchanges, locked updates and fences.

class Locked<string mnemonic, Width w, dag others = (ins)>
    : Op<"lock " # mnemonic # w.Suffix, (outs), !con((ins w.Mem:$dst), others)>, Updates, WritesFlags;

// Leaves the old contents of memory in the register.
class FetchAnd<string mnemonic, Width w>
    : X86Inst<(outs w.Reg:$dst), (ins w.Reg:$value, w.Mem:$ptr), mnemonic # w.Suffix # "\t$dst, $ptr">,
      Updates {
  let Constraints = "$value = $dst";
}

class Swap<string mnemonic, Width w>
    : X86Inst<(outs w.Reg:$dst1, w.Reg:$dst2), (ins w.Reg:$src1, w.Reg:$src2),
              mnemonic # w.Suffix # "\t$dst2, $dst1"> {
  let Constraints = "$src1 = $dst1, $src2 = $dst2";
}

foreach w = AllWidths in {
  foreach name = ["ADD", "SUB", "AND", "OR", "XOR"] in {
    defvar locked = "LOCK_" # name # w.Bits;
    def locked # "mr" : Locked<!tolower(name), w, (ins w.Reg:$src)>;
    def locked # "m" # w.ImmForm : Locked<!tolower(name), w, (ins w.Imm:$imm)>;
    if !ne(w, Byte) then
      def locked # "mi8" : Locked<!tolower(name), w, (ins i8imm:$imm)>;
  }
  def LOCK_INC # w.Bits # m : Locked<"inc", w>;
  def LOCK_DEC # w.Bits # m : Locked<"dec", w>;

  def XCHG # w.Bits # rm : FetchAnd<"xchg", w>;
  def XCHG # w.Bits # rr : Swap<"xchg", w>;
  let Defs = [EFLAGS] in {
    def XADD # w.Bits # rm : FetchAnd<"xadd", w>;
    def LXADD # w.Bits : FetchAnd<"lock xadd", w>;
    def XADD # w.Bits # rr : Swap<"xadd", w>;
  }

  let Defs = [w.Accumulator, EFLAGS], Uses = [w.Accumulator] in {
    defvar cmpxchg = "cmpxchg" # w.Suffix;
    def CMPXCHG # w.Bits # rr : Op<cmpxchg, (outs w.Reg:$dst), (ins w.Reg:$src)>;
    def CMPXCHG # w.Bits # rm : Op<cmpxchg, (outs), (ins w.Mem:$dst, w.Reg:$src)>, Updates;
    def LCMPXCHG # w.Bits : Locked<"cmpxchg", w, (ins w.Reg:$src)>;
  }
}

foreach w = FromWord in
  foreach name = ["BTC", "BTR", "BTS"] in {
    def LOCK_ # name # w.Bits # m : Locked<!tolower(name), w, (ins i8imm:$imm)>;
    def LOCK_ # name # _RM # w.Bits # rm : Locked<!tolower(name), w, (ins w.Reg:$src)>;
  }

let Defs = [EAX, EDX, EFLAGS], Uses = [EAX, EBX, ECX, EDX] in {
  def CMPXCHG8B : Op<"cmpxchg8b", (outs), (ins mem64:$dst)>, Updates;
  def LCMPXCHG8B : Op<"lock cmpxchg8b", (outs), (ins mem64:$dst)>, Updates, Expanded;
}
let Defs = [RAX, RDX, EFLAGS], Uses = [RAX, RBX, RCX, RDX] in {
  def CMPXCHG16B : Op<"cmpxchg16b", (outs), (ins aligned128:$dst)>, Updates;
  def LCMPXCHG16B : Op<"lock cmpxchg16b", (outs), (ins aligned128:$dst)>, Updates;
}

// RBX may be the frame's base pointer, so these take its value in another register.
let Uses = [RAX, RCX, RDX] in {
  def LCMPXCHG16B_NO_RBX : Pseudo<(outs), (ins aligned128:$ptr, GR64:$low)>, Updates, Expanded,
                           Writes<[RAX, RDX, EFLAGS]>;
  let Constraints = "$saved = $dst" in
  def LCMPXCHG16B_SAVE_RBX : Pseudo<(outs GR64:$dst), (ins aligned128:$ptr, GR64:$low, GR64:$saved)>,
                             Updates, Writes<[RAX, RDX, RBX, EFLAGS]>;
}

/// A full fence that is cheaper than MFENCE: a locked update that changes nothing.
def OR32mi8Locked : Op<"lock orl", (outs), (ins mem32:$dst, i8imm:$imm)>, WritesFlags, Effects;

foreach name = ["LFENCE", "SFENCE", "MFENCE", "PAUSE"] in
  def name : Op<!tolower(name)>, Opaque;
