// Bit manipulation.

// Zba: additions that scale an index. UW takes only its low 32 bits.
foreach scale = 1...3 in {
  def SH#scale#ADD : Binary;
  def SH#scale#ADD_UW : Binary;
}
def ADD_UW : Binary;
def SLLI_UW : WithShift;

// Zbb
foreach name = ["ANDN", "ORN", "ROL", "ROLW", "ROR", "RORW"] in
  def name : Binary;
foreach name = ["XNOR", "MIN", "MINU", "MAX", "MAXU"] in
  def name : Commutative;
def RORI : WithShift;
def RORIW : WithShift<uimm5>;

foreach count = ["CLZ", "CTZ", "CPOP"] in {
  def count : Unary;
  def count#W : Unary;
}
foreach name = ["SEXT_B", "SEXT_H", "ZEXT_H_RV32", "ZEXT_H_RV64", "REV8_RV32", "REV8_RV64", "ORC_B"] in
  def name : Unary;

// Zbs
foreach operation = ["BCLR", "BSET", "BINV", "BEXT"] in {
  def operation : Binary;
  def operation#I : WithShift;
}

// Zbc
foreach name = ["CLMUL", "CLMULH", "CLMULR"] in
  def name : Commutative;

// Zbkb and Zbkx
foreach name = ["PACK", "PACKH", "PACKW", "XPERM4", "XPERM8"] in
  def name : Binary;
foreach name = ["BREV8", "ZIP_RV32", "UNZIP_RV32"] in
  def name : Unary;
