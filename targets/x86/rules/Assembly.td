// AT&T syntax, for ELF.

def : ElfSyntax<16> {
  let RegisterPrefix = "%";
  let ImmediatePrefix = "$";
}

def : OperandFormat<"printPCRelImm", (ins $target), "${target:bare}">;

defm : OperandNames<"printCondCode", ["o", "no", "b", "ae", "e", "ne", "be", "a",
                                      "s", "ns", "p", "np", "l", "ge", "le", "g"]>;

class AddressFormat<dag parts, dag segment, string text>
    : OperandFormat<"printMemReference", !con(parts, segment), text>;

// The shorter forms come first, since the first that fits wins.
multiclass AddressFormats<dag segment, string prefix> {
  defvar disp = prefix # "${disp:bare}";
  defvar index = ",$index,${scale:bare})";
  def : AddressFormat<(ins $noreg, $scale, $noreg, $disp), segment, disp>;
  def : AddressFormat<(ins $base, $scale, $noreg, 0), segment, prefix # "($base)">;
  def : AddressFormat<(ins $base, $scale, $noreg, $disp), segment, disp # "($base)">;
  def : AddressFormat<(ins $noreg, $scale, $index, $disp), segment, disp # "(" # index>;
  def : AddressFormat<(ins $base, $scale, $index, 0), segment, prefix # "($base" # index>;
  def : AddressFormat<(ins $base, $scale, $index, $disp), segment, disp # "($base" # index>;
}
defm : AddressFormats<(ins $noreg), "">;
defm : AddressFormats<(ins $segment), "$segment:">;

foreach flag = ["PLT", "GOT", "GOTOFF", "GOTPCREL", "GOTTPOFF", "TPOFF", "DTPOFF", "TLSGD", "TLSLD"] in
  def : SymbolFlag<"x86-" # !tolower(flag), "", "@" # flag>;
