// Instructions that reach the processor's state, its caches or the operating system.

foreach name = ["SYSCALL", "SWAPGS"] in
  def name : Op<!tolower(name)>, Effects;
foreach name = ["SERIALIZE", "WBINVD", "WBNOINVD", "XEND"] in
  def name : Op<!tolower(name)>, Opaque;

foreach name = ["CLC", "STC", "CMC", "CLI", "STI"] in
  def name : Op<!tolower(name)>, ReadsFlags, WritesFlags, Effects;
foreach name = ["CLD", "STD"] in
  def name : Op<!tolower(name)>, Writes<[DF]>, Effects;

def CPUID : Op<"cpuid">, Writes<[EAX, EBX, ECX, EDX]>, Reads<[EAX, ECX]>, Effects;
def RDTSC : Op<"rdtsc">, Writes<[RAX, RDX]>, Effects;
def RDTSCP : Op<"rdtscp">, Writes<[RAX, RCX, RDX]>, Effects;
def RDPMC : Op<"rdpmc">, Writes<[RAX, RDX]>, Reads<[ECX]>, Effects;
def RDPID64 : Op<"rdpid", (outs GR64:$dst)>, Effects;
def RDMSR : Op<"rdmsr">, Writes<[EAX, EDX]>, Reads<[ECX]>, Effects;
def WRMSR : Op<"wrmsr">, Reads<[EAX, ECX, EDX]>, Effects;
def RDPKRUr : Op<"rdpkru">, Writes<[EAX, EDX]>, Reads<[ECX]>, Effects;
def WRPKRUr : Op<"wrpkru">, Reads<[EAX, ECX, EDX]>, Effects;
def XGETBV : Op<"xgetbv">, Writes<[EDX, EAX]>, Reads<[ECX]>, Effects;
def XSETBV : Op<"xsetbv">, Reads<[EDX, EAX, ECX]>, Opaque;
def RDPRU : Op<"rdpru">, Writes<[EAX, EDX]>, Reads<[ECX]>, Effects;

// Waiting for a store to an address, or for a time.
def MONITOR64rrr : Op<"monitor">, Reads<[RAX, ECX, EDX]>, Effects;
def MONITORX64rrr : Op<"monitorx">, Reads<[RAX, ECX, EDX]>, Effects;
def UMONITOR64 : Op<"umonitor", (outs), (ins GR64:$src)>, Opaque;
def MWAITrr : Op<"mwait">, Reads<[ECX, EAX]>, Opaque;
def MWAITXrrr : Op<"mwaitx">, Reads<[ECX, EAX, EBX]>, Effects;
/// `MWAITXrrr` where RBX is the base pointer.
def MWAITX_SAVE_RBX : Pseudo<(outs GR64:$dst), (ins GR32:$time, GR64:$saved)>,
                      Writes<[EBX]>, Reads<[ECX, EAX]>, Effects { let Constraints = "$saved = $dst"; }
foreach name = ["UMWAIT", "TPAUSE"] in
  def name : Op<!tolower(name), (outs), (ins GR32:$src)>, WritesFlags, Reads<[EAX, EDX]>, Effects;

// Stores that reach memory whole, and data for the processor's trace.
foreach w = FromLong in {
  def MOVDIRI # w.Bits : Op<"movdiri", (outs), (ins w.Mem:$dst, w.Reg:$src)>, Opaque;
  defm PTWRITE # !if(!eq(w, Quad), "64", "")
      : RegMem<"ptwrite" # w.Suffix, (outs), (ins), w, forms = ["r", "m"], folds = 0>, Opaque;
}
def MOVDIR64B64 : Op<"movdir64b", (outs), (ins GR64:$dst, mem512:$src)>, Opaque;
def CLZERO64r : Op<"clzero">, Reads<[RAX]>, Effects;

foreach w = FromWord in {
  foreach name = ["RDRAND", "RDSEED"] in
    def name # w.Bits # "r" : Op<!tolower(name) # w.Suffix, (outs w.Reg:$dst)>, WritesFlags, Effects;
  def MOV # w.Bits # rs : Op<"mov" # w.Suffix, (outs w.Reg:$dst), (ins SEGMENT_REG:$src)>, Effects;
  def MOV # w.Bits # sr : Op<"mov" # w.Suffix, (outs SEGMENT_REG:$dst), (ins w.Reg:$src)>, Effects;
}
def MOV16ms : Op<"movw", (outs), (ins mem16:$dst, SEGMENT_REG:$src)>, Stores, Effects;
def MOV16sm : Op<"movw", (outs SEGMENT_REG:$dst), (ins mem16:$src)>, Loads, Effects;
def MOV64rc : Op<"movq", (outs GR64:$dst), (ins CONTROL_REG:$src)>, Effects;
def MOV64cr : Op<"movq", (outs CONTROL_REG:$dst), (ins GR64:$src)>, Effects;
def MOV64rd : Op<"movq", (outs GR64:$dst), (ins DEBUG_REG:$src)>, Effects;
def MOV64dr : Op<"movq", (outs DEBUG_REG:$dst), (ins GR64:$src)>, Effects;

foreach w = FromLong in
  foreach base = ["FSBASE", "GSBASE"] in {
    defvar name = base # !if(!eq(w, Quad), "64", "");
    def RD # name : Op<"rd" # !tolower(base) # w.Suffix, (outs w.Reg:$dst)>, Opaque;
    def WR # name : Op<"wr" # !tolower(base) # w.Suffix, (outs), (ins w.Reg:$src)>, Opaque;
  }

class OnMemory : Op<!tolower(NAME), (outs), (ins anymem:$ptr)>, Updates;

foreach hint = ["", "NTA", "T0", "T1", "T2", "W", "IT0", "IT1"] in
  def PREFETCH # hint : OnMemory;
foreach name = ["CLFLUSH", "CLFLUSHOPT", "CLWB", "CLDEMOTE"] in
  def name : OnMemory, Effects;

foreach wide = ["", "64"] in {
  def FXSAVE # wide : OnMemory, Reads<[FPSW, FPCW]>, Effects;
  def FXRSTOR # wide : OnMemory, Writes<[FPSW, FPCW]>, Effects;
  foreach name = ["XSAVE", "XSAVEC", "XSAVEOPT", "XSAVES", "XRSTOR", "XRSTORS"] in
    def name # wide : OnMemory, Reads<[EDX, EAX]>, Effects;
}

// Transactions.
def XBEGIN : Placeholder<(outs GR32:$status)>, Opaque, Expanded;
def XBEGIN_4 : Op<"xbegin", (outs), (ins pcrel:$target)>, Branch, Writes<[EAX]>, Effects;
def XABORT : Op<"xabort", (outs), (ins i8imm:$imm)>, Opaque;
/// Stands for the status that an abort leaves in EAX.
def XABORT_DEF : Pseudo, Writes<[EAX]>, Effects;
def XTEST : Op<"xtest">, WritesFlags, Effects;

// The shadow stack, which `longjmp` unwinds.
multiclass ShadowStack<Width w> {
  defvar letter = !tolower(NAME);
  def RDSSP # NAME : Op<"rdssp" # letter, (outs w.Reg:$dst), (ins w.Reg:$fallback), tied = 1>,
                     Reads<[SSP]>, Opaque;
  def INCSSP # NAME : Op<"incssp" # letter, (outs), (ins w.Reg:$src)>,
                      Writes<[SSP]>, Reads<[SSP]>, Opaque;
  foreach write = ["WRSS", "WRUSS"] in
    def write # NAME : Op<!tolower(write) # letter, (outs), (ins w.Mem:$dst, w.Reg:$src)>, Opaque;
}
defm D : ShadowStack<Long>;
defm Q : ShadowStack<Quad>;
def SAVEPREVSSP : Op<"saveprevssp">, Writes<[SSP]>, Reads<[SSP]>, Opaque;
def RSTORSSP : OnMemory, Writes<[SSP]>, Reads<[SSP]>, Effects;
