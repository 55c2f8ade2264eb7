// Arithmetic, loads and stores of the base set, and the extensions M and Zicond.
// A name that ends in W works on the low 32 bits of RV64's registers and extends the sign.

let isReMaterializable = true, isAsCheapAsAMove = true in {
  def LUI : Real<(outs GPR:$rd), (ins uimm20:$imm20), "$rd, $imm20">;
  foreach name = ["ADDI", "ORI", "XORI"] in
    def name : WithImmediate;
}
def AUIPC : Real<(outs GPR:$rd), (ins uimm20:$imm20), "$rd, $imm20">;

foreach name = ["ADDIW", "ANDI", "SLTI", "SLTIU"] in
  def name : WithImmediate;

foreach name = ["ADD", "ADDW", "AND", "OR", "XOR"] in
  def name : Commutative;
foreach name = ["SUB", "SUBW", "SLT", "SLTU"] in
  def name : Binary;

foreach shift = ["SLL", "SRL", "SRA"] in {
  def shift : Binary;
  def shift#W : Binary;
  def shift#I : WithShift;
  def shift#IW : WithShift<uimm5>;
}

foreach width = ["B", "H", "W", "D"] in {
  def L#width : Load;
  def S#width : Store;
}
foreach width = ["B", "H", "W"] in
  def L#width#U : Load;

foreach name = ["MUL", "MULW", "MULH", "MULHU"] in
  def name : Commutative;
def MULHSU : Binary;

foreach operation = ["DIV", "REM"] in
  foreach suffix = ["", "U", "W", "UW"] in
    def operation#suffix : Binary;

def CZERO_EQZ : Binary;
def CZERO_NEZ : Binary;

/// A 32-bit constant, kept in one piece so that it can be rematerialised.
def PseudoMovImm : Pseudo<(outs GPR:$dst), (ins i32imm:$imm), "li\t$dst, $imm"> {
  let Size = 8;
  let isReMaterializable = true;
}

/// A constant of any size.
def PseudoLI : Pseudo<(outs GPR:$rd), (ins bare_symbol:$imm), "li\t$rd, $imm"> { let Size = 32; }

// Extensions, which are two shifts where the machine has nothing better.
foreach name = ["SEXT_B", "SEXT_H", "ZEXT_H", "ZEXT_W"] in
  def Pseudo#name : Pseudo<(outs GPR:$rd), (ins GPR:$rs), Mnemonic<name>.Text # "\t$rd, $rs">;
