// What pseudo-instructions become after allocation, and how far branches reach.

// Without Zbb, an extension shifts the value to the top of the register and back.
multiclass ExtendsByShifts<Instruction pseudo, Instruction back, int width> {
  foreach mode = [RV32, RV64] in {
    defvar amount = !sub(!if(!eq(mode, RV64), 64, 32), width);
    let When = [InHwMode<mode>, WithoutFeature<FeatureStdExtZbb>] in
    def : Expansion<(pseudo $rd, $rs), [(SLLI $rd, $rs, amount), (back $rd, $rd, amount)]>;
  }
}
defm : ExtendsByShifts<PseudoSEXT_B, SRAI, 8>;
defm : ExtendsByShifts<PseudoSEXT_H, SRAI, 16>;
defm : ExtendsByShifts<PseudoZEXT_H, SRLI, 16>;

class FarBranch<Instruction branch, Instruction opposite>
    : BranchReach<(branch $rs1, $rs2, $target), -4096, 4094,
                  [(opposite $rs1, $rs2, $next), (PseudoBR $target)]>;

foreach pair = [[BEQ, BNE], [BLT, BGE], [BLTU, BGEU]] in {
  def : FarBranch<pair[0], pair[1]>;
  def : FarBranch<pair[1], pair[0]>;
}

// Half of the true reach, since the assembler makes two instructions of some that have a Size of 4.
def : BranchReach<(PseudoBR $target), -524288, 524286, [(PseudoJump $scratch, $target)]>;
