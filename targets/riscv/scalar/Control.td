// Branches, calls, selects and the stack adjustments around them.

def JAL : Real<(outs GPR:$rd), (ins branch_target:$imm20), "$rd, $imm20">;
def JALR : Real<(outs GPR:$rd), (ins GPR:$rs1, simm12:$imm12), "$rd, ${imm12}(${rs1})">;

let isBranch = true in
  foreach condition = ["EQ", "NE", "LT", "GE", "LTU", "GEU"] in {
    def B#condition
        : Real<(outs), (ins GPR:$rs1, GPR:$rs2, branch_target:$imm12), "$rs1, $rs2, $imm12"> {
      let isTerminator = true;
    }
    // The opposite branch around a jump, for a target out of reach.
    def PseudoLongB#condition : Pseudo<(outs), (ins GPR:$rs1, GPR:$rs2, branch_target:$imm20)> {
      let Size = 8;
      let isBarrier = true;
    }
  }

class Exit<dag results, dag sources, string assembly> : Pseudo<results, sources, assembly> {
  let isTerminator = true;
  let isBarrier = true;
}

let isBranch = true in {
  def PseudoBR : Exit<(outs), (ins branch_target:$imm20), "j\t$imm20">;
  /// A jump of any distance, which needs a scratch register.
  def PseudoJump : Exit<(outs GPR:$rd), (ins bare_symbol:$target), "jump\t$target, $rd"> {
    let Size = 8;
  }
}

def PseudoRET : Exit<(outs), (ins), "ret"> { let isReturn = true; }

class Call<dag sources, string assembly> : Pseudo<(outs), sources, assembly> {
  let isCall = true;
  let Defs = [X1];
}

class TailCall<dag sources, string assembly> : Exit<(outs), sources, assembly> {
  let isCall = true;
  let isReturn = true;
  let Uses = [X2];
}

let Size = 8 in {
  def PseudoCALL : Call<(ins bare_symbol:$func), "call\t$func">;
  def PseudoTAIL : TailCall<(ins bare_symbol:$dst), "tail\t$dst">;
  /// A call that links in a register of its own, as outlined code and save routines do.
  def PseudoCALLReg : Pseudo<(outs GPR:$rd), (ins bare_symbol:$func), "call\t$rd, $func"> {
    let isCall = true;
    let isBarrier = true;
  }
}

multiclass Indirect<string suffix, RegisterClass target, RegisterClass tailTarget> {
  def BRIND#suffix : Exit<(outs), (ins target:$rs1, simm12:$imm12), "jr\t${imm12}(${rs1})"> {
    let isBranch = true;
    let isIndirectBranch = true;
  }
  def CALLIndirect#suffix : Call<(ins target:$rs1), "jalr\t$rs1">;
  def TAILIndirect#suffix : TailCall<(ins tailTarget:$rs1), "jr\t$rs1">;
}
defm Pseudo : Indirect<"", GPRJALR, GPRTC>;
// With landing pads, a jump through x7 is the only kind that may land elsewhere.
defm Pseudo : Indirect<"NonX7", GPRJALRNonX7, GPRTCNonX7>;
defm Pseudo : Indirect<"X7", GPRX7, GPRX7>;

let Defs = [X2], Uses = [X2] in {
  def ADJCALLSTACKDOWN : Pseudo<(outs), (ins i32imm:$amt1, i32imm:$amt2)>;
  def ADJCALLSTACKUP : Pseudo<(outs), (ins i32imm:$amt1, i32imm:$amt2)>;

  // Growing the stack a page at a time, so that no guard page is skipped.
  let mayLoad = true, mayStore = true, hasSideEffects = true in {
    def PROBED_STACKALLOC : Pseudo<(outs), (ins GPR:$target)>;
    def PROBED_STACKALLOC_RVV : Pseudo<(outs), (ins GPR:$target)>;
    def PROBED_STACKALLOC_DYN : Pseudo<(outs), (ins GPR:$target)> { let usesCustomInserter = true; }
  }
}

// Checks that sanitizers insert.
let mayLoad = true in {
  def KCFI_CHECK : Pseudo<(outs), (ins GPRJALR:$ptr, i32imm:$type)> {
    let Size = 20;
    let Defs = [X6, X7, X28, X29, X30, X31];
  }
  def HWASAN_CHECK_MEMACCESS_SHORTGRANULES : Pseudo<(outs), (ins GPRJALR:$ptr, i32imm:$accessinfo)> {
    let Size = 8;
    let mayStore = true;
    let hasSideEffects = true;
    let Defs = [X1, X6, X7, X28, X29, X30, X31];
    let Uses = [X5];
  }
}

defvar Comparison = (ins GPR:$lhs, GPR:$rhs, cond_code:$cc);

// Selects that become a branch and a PHI.
foreach data = [GPR, FPR16, FPR32, FPR64] in
  def Select_#data#_Using_CC_GPR
      : Pseudo<(outs data:$dst), !con(Comparison, (ins data:$truev, data:$falsev))> {
    let usesCustomInserter = true;
  }

/// A branch over one instruction, which some processors run without a jump.
class Skippable<dag sources, RegisterClass data = GPR>
    : Pseudo<(outs data:$dst), !con(Comparison, (ins data:$falsev), sources)> {
  let Size = 8;
  let Constraints = "$dst = $falsev";
}

let isCommutable = true in {
  def PseudoCCMOVGPR : Skippable<(ins GPR:$truev)> { let isSelect = true; }
  def PseudoCCMOVGPRNoX0 : Skippable<(ins GPRNoX0:$truev), GPRNoX0> { let Size = 6; }
}

foreach name = ["ADD", "SUB", "SLL", "SRL", "SRA", "AND", "OR", "XOR", "ADDW", "SUBW", "SLLW", "SRLW",
                "SRAW", "ANDN", "ORN", "XNOR", "MIN", "MINU", "MAX", "MAXU", "MUL"] in
  def PseudoCC#name : Skippable<(ins GPR:$rs1, GPR:$rs2)>;
foreach name = ["ADDI", "ADDIW", "ANDI", "ORI", "XORI"] in
  def PseudoCC#name : Skippable<(ins GPR:$rs1, simm12:$rs2)>;
foreach name = ["SLLI", "SRLI", "SRAI", "SLLIW", "SRLIW", "SRAIW"] in
  def PseudoCC#name : Skippable<(ins GPR:$rs1, uimmlog2xlen:$shamt)>;
foreach name = ["LB", "LBU", "LH", "LHU", "LW", "LWU", "LD"] in
  def PseudoCC#name : Skippable<(ins GPR:$rs1, simm12:$imm12)> { let mayLoad = true; }
def PseudoCCLUI : Skippable<(ins uimm20:$imm)>;
