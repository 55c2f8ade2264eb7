// Integer arithmetic, logic and comparison.

// The short form that has the accumulator built in.
class OnAccumulator<string mnemonic, Width w, list<Register> writes, list<Register> reads = []>
    : X86Inst<(outs), (ins w.Imm:$imm), mnemonic # "\t$imm, %" # w.Accumulator.AsmName>,
      Writes<writes>, Reads<[w.Accumulator] # reads>;

// One of the seven operations that share the ADD encodings. `leaForms` lists the forms whose
// result LEA can compute too.
multiclass ALU<Symmetry symmetry, list<string> leaForms = [], list<Register> carry = []> {
  foreach w = AllWidths in {
    defvar name = NAME # w.Bits;
    defvar mnemonic = !tolower(NAME) # w.Suffix;
    defvar leaWithRegister = !not(!empty(!filter(form, leaForms, !eq(form, "r"))));
    defvar leaWithImmediate = !not(!empty(leaForms));
    let Defs = [EFLAGS], Uses = carry in {
      defm name : InPlace<mnemonic, w, "r", (ins w.Reg:$src2), symmetry = symmetry,
                          hasLEA = leaWithRegister>;
      defm name : InPlace<mnemonic, w, w.ImmForm, (ins w.Imm:$imm), hasLEA = leaWithImmediate>;
      if !ne(w, Byte) then
        defm name : InPlace<mnemonic, w, "i8", (ins i8imm:$imm), hasLEA = leaWithImmediate>;
      def name # "rm" : Op<mnemonic, (outs w.Reg:$dst), (ins w.Reg:$src1, w.Mem:$src2), tied = 1>,
                        Loads, MemoryFormOf<name # "rr", "src2", w.Mem>;
      def name # "rr_REV" : Op<mnemonic, (outs w.Reg:$dst), (ins w.Reg:$src1, w.Reg:$src2), tied = 1>;
    }
    def name # "i" # !if(!eq(w, Quad), 32, w.Bits)
        : OnAccumulator<mnemonic, w, [w.Accumulator, EFLAGS], carry>;
  }
}

defm ADD : ALU<Symmetric, leaForms = ["r", "i"]>;
let isCompare = 1 in
defm SUB : ALU<Ordered, leaForms = ["i"]>;
defm ADC : ALU<Symmetric, carry = [EFLAGS]>;
defm SBB : ALU<Ordered, carry = [EFLAGS]>;
defm AND : ALU<Symmetric>;
defm OR : ALU<Symmetric>;
defm XOR : ALU<Symmetric>;

/// Takes the parity of a word by joining its two bytes.
def XOR8rr_NOREX : Op<"xorb", (outs GR8_NOREX:$dst), (ins GR8_NOREX:$src1, GR8_NOREX:$src2), tied = 1>,
                   WritesFlags, Commutes;

// An OR of values with no bit in common is also their sum, so LEA can compute it.
let Defs = [EFLAGS], isConvertibleToThreeAddress = 1, isPseudo = 1 in
foreach w = AllWidths in {
  def ADD # w.Bits # rr_DB
      : Op<"or" # w.Suffix, (outs w.Reg:$dst), (ins w.Reg:$src1, w.Reg:$src2), tied = 1>, Commutes;
  def ADD # w.Bits # r # w.ImmForm # _DB
      : Op<"or" # w.Suffix, (outs w.Reg:$dst), (ins w.Reg:$src1, w.Imm:$imm), tied = 1>;
}

// A comparison of a register or memory with the input `other`.
multiclass Comparison<string mnemonic, Width w, string form, dag other, Symmetry symmetry = Ordered> {
  def NAME # "r" # form : Op<mnemonic, (outs), !con((ins w.Reg:$src1), other)>, Commutes<symmetry>;
  def NAME # "m" # form : Op<mnemonic, (outs), !con((ins w.Mem:$src1), other)>, Loads,
                          MemoryFormOf<NAME # "r" # form, "src1", w.Mem>;
}

let isCompare = 1, Defs = [EFLAGS] in
foreach w = AllWidths in {
  defvar cmp = "cmp" # w.Suffix;
  defvar test = "test" # w.Suffix;
  defvar onAccumulator = w.Bits # "i" # !if(!eq(w, Quad), 32, w.Bits);
  defm CMP # w.Bits : Comparison<cmp, w, "r", (ins w.Reg:$src2)>;
  defm CMP # w.Bits : Comparison<cmp, w, w.ImmForm, (ins w.Imm:$imm)>;
  if !ne(w, Byte) then
    defm CMP # w.Bits : Comparison<cmp, w, "i8", (ins i8imm:$imm)>;
  def CMP # w.Bits # rm : Op<cmp, (outs), (ins w.Reg:$src1, w.Mem:$src2)>, Loads,
                          MemoryFormOf<"CMP" # w.Bits # "rr", "src2", w.Mem>;
  def CMP # w.Bits # rr_REV : Op<cmp, (outs), (ins w.Reg:$src1, w.Reg:$src2)>;
  def CMP # onAccumulator : OnAccumulator<cmp, w, [EFLAGS]>;
  defm TEST # w.Bits : Comparison<test, w, "r", (ins w.Reg:$src2), Symmetric>;
  defm TEST # w.Bits : Comparison<test, w, w.ImmForm, (ins w.Imm:$imm)>;
  def TEST # onAccumulator : OnAccumulator<test, w, [EFLAGS]>;
}

foreach w = AllWidths in {
  defm INC # w.Bits : InPlace<"inc" # w.Suffix, w, hasLEA = 1>, WritesFlags;
  defm DEC # w.Bits : InPlace<"dec" # w.Suffix, w, hasLEA = 1>, WritesFlags;
  defm NEG # w.Bits : InPlace<"neg" # w.Suffix, w>, WritesFlags;
  defm NOT # w.Bits : InPlace<"not" # w.Suffix, w>;
}

// Multiplication and division with one side in fixed registers, at twice the width.
multiclass DoubleWidth<Width w, list<Register> product, list<Register> dividend,
                       list<Register> quotient> {
  foreach sign = ["", "I"] in {
    defm sign # "MUL" # NAME
        : RegMem<!tolower(sign) # "mul" # w.Suffix, (outs), (ins), w, forms = ["r", "m"]>,
          Writes<product>, Reads<[w.Accumulator]>;
    // Division can trap.
    defm sign # "DIV" # NAME
        : RegMem<!tolower(sign) # "div" # w.Suffix, (outs), (ins), w, forms = ["r", "m"]>,
          Writes<quotient>, Reads<dividend>, Effects;
  }
}
defm "8" : DoubleWidth<Byte, [AL, EFLAGS, AX], [AX], [AL, AH, EFLAGS]>;
defm "16" : DoubleWidth<Word, [AX, DX, EFLAGS], [AX, DX], [AX, DX, EFLAGS]>;
defm "32" : DoubleWidth<Long, [EAX, EDX, EFLAGS], [EAX, EDX], [EAX, EDX, EFLAGS]>;
defm "64" : DoubleWidth<Quad, [RAX, RDX, EFLAGS], [RAX, RDX], [RAX, RDX, EFLAGS]>;

let Defs = [EFLAGS] in
foreach w = FromWord in {
  defvar imul = "imul" # w.Suffix;
  defm IMUL # w.Bits : RegMem<imul, (outs w.Reg:$dst), (ins w.Reg:$src1), w, tied = 1,
                              symmetry = Symmetric>;
  defm IMUL # w.Bits : RegMem<imul, (outs w.Reg:$dst), (ins), w, (ins w.Imm:$imm),
                              forms = ["rr" # w.ImmForm, "rm" # w.ImmForm]>;
  defm IMUL # w.Bits : RegMem<imul, (outs w.Reg:$dst), (ins), w, (ins i8imm:$imm),
                              forms = ["rri8", "rmi8"]>;
}

foreach w = FromLong in {
  let Uses = [!if(!eq(w, Quad), RDX, EDX)] in {
    defm MULX # w.Bits : RegMem<"mulx" # w.Suffix, (outs w.Reg:$high, w.Reg:$low), (ins), w>;
    // Naming one register twice leaves the high half in it.
    let AsmString = "mulx" # w.Suffix # "\t$src, $dst, $dst" in
    defm MULX # w.Bits # H : RegMem<"", (outs w.Reg:$dst), (ins), w>, Effects;
  }
  foreach name = ["ADCX", "ADOX"] in
    defm name # w.Bits : RegMem<!tolower(name) # w.Suffix, (outs w.Reg:$dst), (ins w.Reg:$src1), w,
                                tied = 1>, ReadsFlags, WritesFlags;
}

multiclass Checksum<Width sum, list<Width> widths> {
  foreach w = widths in
    defm NAME # "r" # sum.Bits : RegMem<"crc32" # w.Suffix, (outs sum.Reg:$dst), (ins sum.Reg:$src1),
                                        w, tied = 1, forms = ["r" # w.Bits, "m" # w.Bits]>;
}
defm CRC32 : Checksum<Long, [Byte, Word, Long]>;
defm CRC32 : Checksum<Quad, [Byte, Quad]>;
