// Shifts, rotations, and bit tests, scans and fields.

multiclass Shift<list<Register> carry = [], bit hasLEA = 0> {
  let Defs = [EFLAGS] in
  foreach w = AllWidths in {
    defvar mnemonic = !tolower(NAME) # w.Suffix;
    defm NAME # w.Bits : InPlace<mnemonic, w, "1">, Reads<carry>;
    defm NAME # w.Bits : InPlace<mnemonic, w, "i", (ins i8imm:$imm), hasLEA = hasLEA>, Reads<carry>;
    defm NAME # w.Bits : InPlace<mnemonic, w, "CL", first = "%cl">, Reads<[CL] # carry>;
  }
}

defm SHL : Shift<hasLEA = 1>;
foreach name = ["SHR", "SAR", "ROL", "ROR"] in
  defm name : Shift;
foreach name = ["RCL", "RCR"] in
  defm name : Shift<carry = [EFLAGS]>;

// Shifts that take their new bits from a second register.
let Defs = [EFLAGS] in
foreach name = ["SHLD", "SHRD"] in {
  foreach w = FromWord in {
    defvar mnemonic = !tolower(name) # w.Suffix;
    defm name # w.Bits : InPlace<mnemonic, w, "ri8", (ins w.Reg:$src2, i8imm:$imm),
                                 symmetry = Adjustable>;
    defm name # w.Bits : InPlace<mnemonic, w, "rCL", (ins w.Reg:$src2), "%cl">, Reads<[CL]>;
  }
  let Constraints = "$src1 = $dst" in
  foreach w = FromLong in
    def name # "ROT" # w.Bits # "ri" : Pseudo<(outs w.Reg:$dst), (ins w.Reg:$src1, i8imm:$imm),
                                              !tolower(name) # w.Suffix # "\t$imm, $dst, $dst">;
}

// In memory a bit number in a register is not reduced modulo the width, so those forms are no
// memory forms of the register ones.
let Defs = [EFLAGS] in
foreach w = FromWord in {
  defvar bt = "bt" # w.Suffix;
  defm BT # w.Bits : Comparison<bt, w, "i8", (ins i8imm:$imm)>;
  def BT # w.Bits # rr : Op<bt, (outs), (ins w.Reg:$src1, w.Reg:$src2)>;
  def BT # w.Bits # mr : Op<bt, (outs), (ins anymem:$src1, w.Reg:$src2)>, Loads;
  foreach name = ["BTC", "BTR", "BTS"] in {
    defvar mnemonic = !tolower(name) # w.Suffix;
    defm name # w.Bits : InPlace<mnemonic, w, "i8", (ins i8imm:$imm)>;
    def name # w.Bits # "rr" : Op<mnemonic, (outs w.Reg:$dst), (ins w.Reg:$src1, w.Reg:$src2), tied = 1>;
    def name # w.Bits # "mr" : Op<mnemonic, (outs), (ins anymem:$dst, w.Reg:$src2)>, Updates;
  }

  // A scan of zero leaves the destination as it was.
  foreach name = ["BSF", "BSR"] in
    defm name # w.Bits : RegMem<!tolower(name) # w.Suffix, (outs w.Reg:$dst), (ins w.Reg:$fallback),
                                w, tied = 1>;
  foreach name = ["LZCNT", "TZCNT", "POPCNT"] in
    defm name # w.Bits : RegMem<!tolower(name) # w.Suffix, (outs w.Reg:$dst), (ins), w>;
}

foreach w = FromLong in {
  defvar result = (outs w.Reg:$dst);
  def BSWAP # w.Bits # r : Op<"bswap" # w.Suffix, result, (ins w.Reg:$src1), tied = 1>;

  // BMI and BMI2.
  let Defs = [EFLAGS] in {
    defm ANDN # w.Bits : RegMem<"andn" # w.Suffix, result, (ins w.Reg:$src1), w>;
    foreach name = ["BLSI", "BLSMSK", "BLSR"] in
      defm name # w.Bits : RegMem<!tolower(name) # w.Suffix, result, (ins), w>;
    foreach name = ["BEXTR", "BZHI"] in
      defm name # w.Bits : RegMem<!tolower(name) # w.Suffix, result, (ins), w, (ins w.Reg:$control)>;
  }
  foreach name = ["PDEP", "PEXT"] in
    defm name # w.Bits : RegMem<!tolower(name) # w.Suffix, result, (ins w.Reg:$src1), w>;
  foreach name = ["SARX", "SHLX", "SHRX"] in
    defm name # w.Bits : RegMem<!tolower(name) # w.Suffix, result, (ins), w, (ins w.Reg:$count)>;
  defm RORX # w.Bits : RegMem<"rorx" # w.Suffix, result, (ins), w, (ins i8imm:$imm),
                              forms = ["ri", "mi"]>;
}
