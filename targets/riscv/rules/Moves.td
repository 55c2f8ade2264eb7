// Copies, spills and reloads. Pairs and tuples are copied by their parts.

def : CopyWithin<GPRAll, (ADDI $dst, $src, 0)>;
def : CopyWithin<GPRF32, (ADDI sub_32:$dst, sub_32:$src, 0)>;
def : CopyWithin<GPRF16, (ADDI sub_16:$dst, sub_16:$src, 0)>;

def : CopyWithin<FPR64, (FSGNJ_D $dst, $src, $src)>;
def : CopyWithin<FPR32, (FSGNJ_S $dst, $src, $src)>;
let When = [WithFeature<FeatureStdExtZfh>] in
def : CopyWithin<FPR16, (FSGNJ_H $dst, $src, $src)>;
def : CopyWithin<FPR16, (FSGNJ_S sub_16:$dst, sub_16:$src, sub_16:$src)>;

multiclass CopiesWithIntegers<RegisterClass floats, Instruction toFloat, Instruction toInteger> {
  def : CopyRule<floats, GPR, [(toFloat $dst, $src)]>;
  def : CopyRule<GPR, floats, [(toInteger $dst, $src)]>;
}
defm : CopiesWithIntegers<FPR16, FMV_H_X, FMV_X_H>;
defm : CopiesWithIntegers<FPR32, FMV_W_X, FMV_X_W>;
let When = [InHwMode<RV64>] in
defm : CopiesWithIntegers<FPR64, FMV_D_X, FMV_X_D>;

class SpillBy<RegisterClass regs, Instruction save, Instruction restore>
    : SpillRule<regs, (save $src, $slot, $offset), (restore $dst, $slot, $offset)>;

let When = [InHwMode<RV64>] in
def : SpillBy<GPRAll, SD, LD>;
def : SpillBy<GPRAll, SW, LW>;
def : SpillBy<GPRF32, SW_INX, LW_INX>;
def : SpillBy<GPRF16, SH_INX, LH_INX>;
def : SpillBy<FPR64, FSD, FLD>;
def : SpillBy<FPR32, FSW, FLW>;
def : SpillBy<FPR16, FSH, FLH>;

// Vector addresses have no offset, so each tuple needs a rule of its own.
class SpillVector<VectorClass regs, string save, string restore>
    : SpillRule<regs, (!cast<Instruction>(save) $src, $slot), (!cast<Instruction>(restore) $dst, $slot)> {
  let StackID = "scalable-vector";
}

foreach regs = [VR, VRM2, VRM4, VRM8] in {
  def : CopyWithin<regs, (!cast<Instruction>("VMV" # regs.Width # "R_V") $dst, $src)>;
  def : SpillVector<regs, "VS" # regs.Width # "R_V", "VL" # regs.Width # "RE8_V">;
  foreach fields = !range(2, !add(!div(8, regs.Width), 1)) in {
    defvar shape = fields # "_M" # regs.Width;
    def : SpillVector<!cast<VectorClass>("VRN" # fields # "M" # regs.Width),
                      "PseudoVSPILL" # shape, "PseudoVRELOAD" # shape>;
  }
}

// No instruction here has an operand of this class.
let Copyable = false in
def : Unspillable<[FPR128]>;
