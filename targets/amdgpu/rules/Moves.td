// Copies and spills. No instruction copies a vector register to a scalar one.

class Move<RegisterClass to, RegisterClass from, Instruction move>
    : CopyRule<to, from, [(move $dst, $src)]>;

def : Move<SReg_32, SReg_32, S_MOV_B32>;
def : Move<SReg_64, SReg_64_Encodable, S_MOV_B64>;
def : CopyWithin<SGPR_LO16, (S_MOV_B32 lo16:$dst, lo16:$src)>;

def : CopyRule<SReg_32, SCC_CLASS, [(S_CSELECT_B32 $dst, 1, 0)]>;
def : CopyRule<SReg_64, SCC_CLASS, [(S_CSELECT_B64 $dst, 1, 0)]>;
def : CopyRule<SCC_CLASS, SReg_32, [(S_CMP_LG_U32 $src, 0)]>;
def : CopyRule<SCC_CLASS, SReg_64, [(S_CMP_LG_U64 $src, 0)]>;

def : Move<VGPR_32, VS_32, V_MOV_B32_e32>;
def : CopyWithin<VGPR_16, (V_MOV_B16_t16_e64 $dst, 0, $src, 0)>;
def : CopyRule<VGPR_16, SGPR_LO16, [(V_MOV_B16_t16_e64 $dst, 0, lo16:$src, 0)]>;

def : Move<AGPR_32, AGPR_32, V_ACCVGPR_MOV_B32>;
def : Move<AGPR_32, VS_32, V_ACCVGPR_WRITE_B32_e64>;
def : Move<VGPR_32, AGPR_32, V_ACCVGPR_READ_B32_e64>;

// The modifiers pick the low word of the first source and the high word of the second.
let When = [InHwMode<UnifiedVectorFile>] in
  def : CopyRule<VReg_64_Align2, VS_64_Align2, [(V_PK_MOV_B32 $dst, 8, $src, 12, $src, 0, 0, 0, 0, 0)]>;

// Spills are pseudo-instructions, which are expanded once the frame is known.

class SpillPair<string kind> {
  Instruction Save = !cast<Instruction>("SI_SPILL_"#kind#"_SAVE");
  Instruction Restore = !cast<Instruction>("SI_SPILL_"#kind#"_RESTORE");
}

class SgprSpill<RegisterClass regClass, SpillPair pair>
    : SpillRule<regClass, !setdagop((ins $src, $slot, $sp), pair.Save),
                !setdagop((ins $dst, $slot, $sp), pair.Restore)> {
  let StackID = "sgpr-spill";
  let AddressSpace = 5;
  let SetsAttribute = "hasSpilledSGPRs";
}

class VgprSpill<RegisterClass regClass, SpillPair pair>
    : SpillRule<regClass, !setdagop((ins $src, $slot, $sp, $offset), pair.Save),
                !setdagop((ins $dst, $slot, $sp, $offset), pair.Restore)> {
  let AddressSpace = 5;
  let SetsAttribute = "hasSpilledVGPRs";
}

foreach w = AllWidths in {
  def : SgprSpill<w.Sgprs, SpillPair<"S"#w.Bits>>;
  // Where there are AGPRs, a value may move to the other bank after it is spilled.
  let When = [WithoutFeature<FeatureMAIInsts>] in
    def : VgprSpill<w.AnyVgprs, SpillPair<"V"#w.Bits>>;
  def : VgprSpill<!cast<RegisterClass>("AV_"#w.Bits), SpillPair<"AV"#w.Bits>>;
}
def : VgprSpill<VGPR_16, SpillPair<"V16">>;

def : Unspillable<[SGPR_LO16]>;
def : Unspillable<[VReg_1]> { let Copyable = false; }
