// Integer moves: plain, extending, conditional, to and from the stack, and of blocks.

foreach w = AllWidths in {
  defvar name = "MOV" # w.Bits;
  defvar mov = "mov" # w.Suffix;
  let isMoveReg = 1 in
  foreach form = ["rr", "rr_REV"] in
    def name # form : Op<mov, (outs w.Reg:$dst), (ins w.Reg:$src)>;
  def name # "rm" : Op<mov, (outs w.Reg:$dst), (ins w.Mem:$src)>, PlainLoad,
                    MemoryFormOf<name # "rr", "src", w.Mem>;
  def name # "mr" : Op<mov, (outs), (ins w.Mem:$dst, w.Reg:$src)>, Stores,
                    MemoryFormOf<name # "rr", "dst", w.Mem>;
  let isMoveImm = 1 in
  def name # "r" # w.ImmForm : Op<mov, (outs w.Reg:$dst), (ins w.Imm:$imm)>, Cheap;
  def name # "m" # w.ImmForm : Op<mov, (outs), (ins w.Mem:$dst, w.Imm:$imm)>, Stores,
                               MemoryFormOf<name # "r" # w.ImmForm, "dst", w.Mem>;
}

let isMoveImm = 1 in
def MOV64ri : Op<"movabsq", (outs GR64:$dst), (ins i64imm:$imm)>, Remat;

// Moves that may name AH, BH, CH or DH.
let isMoveReg = 1 in
def MOV8rr_NOREX : Op<"movb", (outs GR8_NOREX:$dst), (ins GR8_NOREX:$src)>;
def MOV8rm_NOREX : Op<"movb", (outs GR8_NOREX:$dst), (ins mem8_norex:$src)>, PlainLoad,
                   MemoryFormOf<"MOV8rr_NOREX", "src", mem8_norex>;
def MOV8mr_NOREX : Op<"movb", (outs), (ins mem8_norex:$dst, GR8_NOREX:$src)>, Stores,
                   MemoryFormOf<"MOV8rr_NOREX", "dst", mem8_norex>;

// Constants with a shorter encoding than a move.
let isMoveImm = 1 in
def MOV32r0 : Pseudo<(outs GR32:$dst), (ins), "xorl\t$dst, $dst">, WritesFlags, Cheap;
def MOV32r1 : Pseudo<(outs GR32:$dst)>, WritesFlags, Remat;
def MOV32r_1 : Pseudo<(outs GR32:$dst)>, WritesFlags, Remat;
/// A 32-bit move, for the zeros that it leaves in the upper half.
def MOV32ri64 : Pseudo<(outs GR64:$dst), (ins i64imm:$imm)>, Cheap;
foreach w = FromLong in
  def MOV # w.Bits # ImmSExti8 : Pseudo<(outs w.Reg:$dst), (ins i8imm:$imm)>, Remat;

multiclass Extend<string mnemonic, Width to, Width from> {
  defm NAME # to.Bits : RegMem<mnemonic # from.Suffix # to.Suffix, (outs to.Reg:$dst), (ins), from,
                               forms = ["rr" # from.Bits, "rm" # from.Bits]>;
}

def ByteNoREX : RegOrMem<GR8_NOREX, mem8_norex>;

foreach kind = ["S", "Z"] in {
  defvar name = "MOV" # kind # "X";
  defvar mnemonic = "mov" # !tolower(kind);
  foreach to = FromWord in
    defm name : Extend<mnemonic, to, Byte>;
  foreach to = FromLong in
    defm name : Extend<mnemonic, to, Word>;
  defm name # "32" : RegMem<mnemonic # "bl", (outs GR32_NOREX:$dst), (ins), ByteNoREX,
                            forms = ["rr8_NOREX", "rm8_NOREX"]>;
}
defm MOVSX : Extend<"movs", Quad, Long>;

// Sign extension of the accumulator.
def CBW : Op<"cbtw">, Writes<[AX]>, Reads<[AL]>;
def CWDE : Op<"cwtl">, Writes<[EAX]>, Reads<[AX]>;
def CDQE : Op<"cltq">, Writes<[RAX]>, Reads<[EAX]>;
def CWD : Op<"cwtd">, Writes<[AX, DX]>, Reads<[AX]>;
def CDQ : Op<"cltd">, Writes<[EAX, EDX]>, Reads<[EAX]>;
def CQO : Op<"cqto">, Writes<[RAX, RDX]>, Reads<[RAX]>;

foreach w = FromWord in {
  defm CMOV # w.Bits : RegMem<"cmov${cond}" # w.Suffix, (outs w.Reg:$dst), (ins w.Reg:$src1), w,
                              (ins condition:$cond), tied = 1, symmetry = Adjustable>, ReadsFlags;
  def MOVBE # w.Bits # rm : Op<"movbe" # w.Suffix, (outs w.Reg:$dst), (ins w.Mem:$src)>, Loads;
  def MOVBE # w.Bits # mr : Op<"movbe" # w.Suffix, (outs), (ins w.Mem:$dst, w.Reg:$src)>, Stores;
}

def SETCCr : Op<"set${cond}", (outs GR8:$dst), (ins condition:$cond)>, ReadsFlags;
def SETCCm : Op<"set${cond}", (outs), (ins mem8:$dst, condition:$cond)>, ReadsFlags, Stores,
             MemoryFormOf<"SETCCr", "dst", mem8>;

// All ones if the carry is set, and otherwise zero.
foreach w = FromLong in
  def SETB_C # w.Bits # r : Pseudo<(outs w.Reg:$dst), (ins), "sbb" # w.Suffix # "\t$dst, $dst">,
                            ReadsFlags, WritesFlags;

def LAHF : Op<"lahf">, Writes<[AH]>, ReadsFlags;
def SAHF : Op<"sahf">, WritesFlags, Reads<[AH]>;

// Stores that bypass the cache.
def MOVNTImr : Op<"movntil", (outs), (ins mem32:$dst, GR32:$src)>, Stores;
def MOVNTI_64mr : Op<"movntiq", (outs), (ins mem64:$dst, GR64:$src)>, Stores;

def LEA64r : Op<"leaq", (outs GR64:$dst), (ins address:$src)>, Remat;
/// The low half of a 64-bit address computation.
def LEA64_32r : Op<"leal", (outs GR32:$dst), (ins address:$src)>;

let Defs = [RSP], Uses = [RSP] in {
  foreach form = ["r", "rmr"] in {
    def PUSH64 # form : Op<"pushq", (outs), (ins GR64:$src)>, Stores;
    def POP64 # form : Op<"popq", (outs GR64:$dst)>, Loads;
  }
  def PUSH64i8 : Op<"pushq", (outs), (ins i8imm:$imm)>, Stores;
  def PUSH64i32 : Op<"pushq", (outs), (ins i32imm:$imm)>, Stores;
  def PUSH64rmm : Op<"pushq", (outs), (ins mem64:$src)>, Updates;
  def POP64rmm : Op<"popq", (outs), (ins mem64:$dst)>, Updates;
}
def PUSHF64 : Op<"pushfq">, Writes<[RSP]>, Reads<[RSP, EFLAGS, DF]>, Stores;
def POPF64 : Op<"popfq">, Writes<[RSP, EFLAGS, DF]>, Reads<[RSP]>, Loads;
def LEAVE64 : Op<"leave">, Writes<[RBP, RSP]>, Reads<[RBP, RSP]>, Loads;

multiclass BlockMoves<string letter, Width w, Register value> {
  def REP_MOVS # letter # NAME : Op<"rep movs" # w.Suffix>, Updates,
                                 Writes<[RCX, RDI, RSI]>, Reads<[RCX, RDI, RSI]>;
  def REP_STOS # letter # NAME : Op<"rep stos" # w.Suffix>, Stores,
                                 Writes<[RCX, RDI]>, Reads<[value, RCX, RDI]>;
}
defm _64 : BlockMoves<"B", Byte, AL>;
defm _64 : BlockMoves<"W", Word, AX>;
defm _64 : BlockMoves<"D", Long, RAX>;
defm _64 : BlockMoves<"Q", Quad, RAX>;
