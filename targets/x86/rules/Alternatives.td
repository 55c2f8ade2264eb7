// Instructions that give the same result without overwriting an input or the flags.

// LEA adds and scales. For a 32-bit result it reads the 64-bit registers that hold the inputs.
foreach sum = [ADD64rr, ADD64rr_DB] in
  def : ThreeAddressForm<(sum $dst, $a, $b), (LEA64r $dst, $a, 1, $b, 0, $noreg)>;
foreach sum = [ADD32rr, ADD32rr_DB] in
  def : ThreeAddressForm<(sum $dst, $a, $b), (LEA64_32r $dst, sub_32bit:$a, 1, sub_32bit:$b, 0, $noreg)>;

foreach sum = [ADD64ri32, ADD64ri8, ADD64ri32_DB] in
  def : ThreeAddressForm<(sum $dst, $a, $imm), (LEA64r $dst, $a, 1, $noreg, $imm, $noreg)>;
foreach sum = [ADD32ri, ADD32ri8, ADD32ri_DB] in
  def : ThreeAddressForm<(sum $dst, $a, $imm), (LEA64_32r $dst, sub_32bit:$a, 1, $noreg, $imm, $noreg)>;

// The instructions, given their operands `rest`, add the constant `step`.
multiclass AddsConstant<Instruction quad, Instruction long, int step, dag rest = (ins)> {
  def : ThreeAddressForm<!con((quad $dst, $a), !setdagop(rest, quad)),
                         (LEA64r $dst, $a, 1, $noreg, step, $noreg)>;
  def : ThreeAddressForm<!con((long $dst, $a), !setdagop(rest, long)),
                         (LEA64_32r $dst, sub_32bit:$a, 1, $noreg, step, $noreg)>;
}
defm : AddsConstant<INC64r, INC32r, 1>;
defm : AddsConstant<DEC64r, DEC32r, -1>;
// Adding 128 is selected as this subtraction, whose immediate fits a byte.
defm : AddsConstant<SUB64ri32, SUB32ri, 128, (ins -128)>;

foreach count = 1...3 in {
  defvar scale = !shl(1, count);
  def : ThreeAddressForm<(SHL64ri $dst, $a, count), (LEA64r $dst, $noreg, scale, $a, 0, $noreg)>;
  def : ThreeAddressForm<(SHL32ri $dst, $a, count),
                         (LEA64_32r $dst, $noreg, scale, sub_32bit:$a, 0, $noreg)>;
}

// The short ways to make a constant clobber the flags.
def : RematerializedForm<(MOV32r0 $dst), (MOV32ri $dst, 0)>;
def : RematerializedForm<(MOV32r1 $dst), (MOV32ri $dst, 1)>;
def : RematerializedForm<(MOV32r_1 $dst), (MOV32ri $dst, -1)>;

// An address relative to RIP is the same wherever it is computed, and loading 0 or 1 never rounds.
def : RematerializesAcross<(add RIP, FPCW)>;
