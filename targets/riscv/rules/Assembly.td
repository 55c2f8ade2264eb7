// The syntax of the GNU and LLVM assemblers, for ELF.

def : ElfSyntax<4> {
  let RegisterNames = ABIRegAltName;
}

defm : OperandNames<"printFRMArg", ["rne", "rtz", "rdn", "rup", "rmm", "", "", "dyn"]>;

defm : OperandNames<"printFenceArg", ["0", "w", "r", "rw", "o", "ow", "or", "orw",
                                      "i", "iw", "ir", "irw", "io", "iow", "ior", "iorw"]>;

defm : OperandNames<"printFPImmOperand", [
  "-1.0", "min", "1.52587890625e-05", "3.0517578125e-05", "0.00390625", "0.0078125", "0.0625", "0.125",
  "0.25", "0.3125", "0.375", "0.4375", "0.5", "0.625", "0.75", "0.875",
  "1.0", "1.25", "1.5", "1.75", "2.0", "2.5", "3.0", "4.0",
  "8.0", "16.0", "128.0", "256.0", "32768.0", "65536.0", "inf", "nan"
]>;

// From the lowest bit: three for the grouping, three for the element width, and one for each policy.
defvar Groupings = ["m1", "m2", "m4", "m8", "", "mf8", "mf4", "mf2"];
defvar Policies = ["tu, mu", "ta, mu", "tu, ma", "ta, ma"];
foreach grouping = [0, 1, 2, 3, 5, 6, 7] in
  foreach width = 0...3 in
    foreach policy = 0...3 in
      def : OperandFormat<"printVTypeI", (ins !or(grouping, !shl(width, 3), !shl(policy, 6))),
                          !interleave(["e" # !shl(8, width), Groupings[grouping], Policies[policy]], ", ")>;
def : OperandFormat<"printVTypeI", (ins $reserved), "$reserved">;

class Relocation<string flag, string name> : SymbolFlag<"riscv-" # flag, "%" # name # "(", ")">;

def : SymbolFlag<"riscv-call", "", "">;
foreach flag = ["hi", "lo", "pcrel-hi", "pcrel-lo", "tprel-hi", "tprel-lo", "tprel-add",
                "tlsdesc-hi", "tlsdesc-load-lo", "tlsdesc-add-lo", "tlsdesc-call"] in
  def : Relocation<flag, !subst("-", "_", flag)>;
def : Relocation<"got-hi", "got_pcrel_hi">;
def : Relocation<"tls-got-hi", "tls_ie_pcrel_hi">;
def : Relocation<"tls-gd-hi", "tls_gd_pcrel_hi">;
