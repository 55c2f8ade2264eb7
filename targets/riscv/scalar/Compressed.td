// The 16-bit instructions of the extensions C and Zcb. Assemblers choose them for the long forms.

class Compressed<dag results, dag sources, string operands = ""> : Real<results, sources, operands> {
  let Size = 2;
}

/// An instruction whose first operand is both a source and the result.
class InPlace<RegisterClass data, dag others = (ins), string operands = "">
    : Compressed<(outs data:$rd_wb), !con((ins data:$rd), others), "$rd" # operands> {
  let Constraints = "$rd = $rd_wb";
}

class InPlaceImmediate<RegisterClass data, Immediate value> : InPlace<data, (ins value:$imm), ", $imm">;

def C_ADD : InPlace<GPR, (ins GPRNoX0:$rs2), ", $rs2">;
foreach name = ["ADDW", "SUB", "SUBW", "AND", "OR", "XOR", "MUL"] in
  def C_#name : InPlace<GPRC, (ins GPRC:$rs2), ", $rs2">;
foreach name = ["NOT", "SEXT_B", "SEXT_H", "ZEXT_B", "ZEXT_H", "ZEXT_W"] in
  def C_#name : InPlace<GPRC>;

def C_ADDI : InPlaceImmediate<GPRNoX0, simm6>;
def C_ADDIW : InPlaceImmediate<GPRNoX0, simm6>;
def C_ADDI16SP : InPlaceImmediate<SP, simm10>;
def C_ANDI : InPlaceImmediate<GPRC, simm6>;
def C_SLLI : InPlaceImmediate<GPR, uimmlog2xlen>;
def C_SRLI : InPlaceImmediate<GPRC, uimmlog2xlen>;
def C_SRAI : InPlaceImmediate<GPRC, uimmlog2xlen>;

def C_ADDI4SPN : Compressed<(outs GPRC:$rd), (ins SP:$rs1, uimm10:$imm), "$rd, $rs1, $imm"> {
  let Uses = [X2];
}
def C_LI : Compressed<(outs GPR:$rd), (ins simm6:$imm), "$rd, $imm">;
def C_LUI : Compressed<(outs GPRNoX2:$rd), (ins uimm20:$imm), "$rd, $imm">;
def C_MV : Compressed<(outs GPR:$rs1), (ins GPRNoX0:$rs2), "$rs1, $rs2"> {
  let isMoveReg = true;
  let isAsCheapAsAMove = true;
}

class CompressedLoad<RegisterClass data, Base base, Immediate offset>
    : Compressed<(outs data:$rd), (ins base:$rs1, offset:$imm), "$rd, ${imm}(${rs1})"> {
  let mayLoad = true;
}

class CompressedStore<RegisterClass data, Base base, Immediate offset>
    : Compressed<(outs), (ins data:$rs2, base:$rs1, offset:$imm), "$rs2, ${imm}(${rs1})"> {
  let mayStore = true;
}

/// Loads and stores of `near` through any compressed base, and of `loaded` and `stored` through sp.
multiclass CompressedAccesses<string width, RegisterClass near, RegisterClass loaded, RegisterClass stored> {
  defvar offsets = !if(!eq(width, "W"), [uimm7, uimm8], [uimm8, uimm9]);
  def L#width : CompressedLoad<near, GPRCMem, offsets[0]>;
  def S#width : CompressedStore<near, GPRCMem, offsets[0]>;
  def L#width#"SP" : CompressedLoad<loaded, SPMem, offsets[1]>;
  def S#width#"SP" : CompressedStore<stored, SPMem, offsets[1]>;
}
defm C_ : CompressedAccesses<"W", GPRC, GPRNoX0, GPR>;
defm C_ : CompressedAccesses<"D", GPRC, GPRNoX0, GPR>;
defm C_F : CompressedAccesses<"W", FPR32C, FPR32, FPR32>;
defm C_F : CompressedAccesses<"D", FPR64C, FPR64, FPR64>;

foreach name = ["LBU", "LH", "LHU"] in
  def C_#name : CompressedLoad<GPRC, GPRCMem, uimm2>;
foreach name = ["SB", "SH"] in
  def C_#name : CompressedStore<GPRC, GPRCMem, uimm2>;

let isTerminator = true in {
  foreach name = ["BEQZ", "BNEZ"] in
    def C_#name : Compressed<(outs), (ins GPRC:$rs1, branch_target:$imm), "$rs1, $imm"> {
      let isBranch = true;
    }
  let isBarrier = true in {
    def C_J : Compressed<(outs), (ins branch_target:$offset), "$offset"> { let isBranch = true; }
    def C_JR : Compressed<(outs), (ins GPRNoX0:$rs1), "$rs1">;
  }
}

let isCall = true, Defs = [X1] in {
  def C_JAL : Compressed<(outs), (ins branch_target:$offset), "$offset">;
  def C_JALR : Compressed<(outs), (ins GPRNoX0:$rs1), "$rs1">;
}

def C_NOP : Compressed<(outs), (ins)>;
let hasSideEffects = true in {
  def C_EBREAK : Compressed<(outs), (ins)>;
  def C_UNIMP : Compressed<(outs), (ins)> { let isTrap = true; }
}
