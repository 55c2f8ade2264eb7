// The lane masks of waves of 32 and of 64 lanes.

class MaskOp<string name, int lanes, string suffix = ""> {
  Instruction Op = !cast<Instruction>("S_"#name#"_B"#lanes#suffix);
}

class Wave<int lanes, Register exec, Register vcc> : WaveTable<lanes, exec, (add AV_32)> {
  let Vcc = vcc;
  let MaskClass = !cast<RegisterClass>("SReg_"#lanes);

  let And = MaskOp<"AND", lanes>.Op;
  let Or = MaskOp<"OR", lanes>.Op;
  let Xor = MaskOp<"XOR", lanes>.Op;
  let AndN2 = MaskOp<"ANDN2", lanes>.Op;
  let OrN2 = MaskOp<"ORN2", lanes>.Op;
  let Nand = MaskOp<"NAND", lanes>.Op;
  let Nor = MaskOp<"NOR", lanes>.Op;
  let Xnor = MaskOp<"XNOR", lanes>.Op;

  let MovTerm = MaskOp<"MOV", lanes, "_term">.Op;
  let AndTerm = MaskOp<"AND", lanes, "_term">.Op;
  let OrTerm = MaskOp<"OR", lanes, "_term">.Op;
  let XorTerm = MaskOp<"XOR", lanes, "_term">.Op;
  let AndN2Term = MaskOp<"ANDN2", lanes, "_term">.Op;

  let AndSaveExec = MaskOp<"AND_SAVEEXEC", lanes>.Op;
  let OrSaveExec = MaskOp<"OR_SAVEEXEC", lanes>.Op;
  let XorSaveExec = MaskOp<"XOR_SAVEEXEC", lanes>.Op;
  let AndN2SaveExec = MaskOp<"ANDN2_SAVEEXEC", lanes>.Op;
  let OrN2SaveExec = MaskOp<"ORN2_SAVEEXEC", lanes>.Op;
  let NandSaveExec = MaskOp<"NAND_SAVEEXEC", lanes>.Op;
  let NorSaveExec = MaskOp<"NOR_SAVEEXEC", lanes>.Op;
  let XnorSaveExec = MaskOp<"XNOR_SAVEEXEC", lanes>.Op;
  let AndSaveExecTerm = MaskOp<"AND_SAVEEXEC", lanes, "_term">.Op;

  let Mov = MaskOp<"MOV", lanes>.Op;
  let CMov = MaskOp<"CMOV", lanes>.Op;
  let Wqm = MaskOp<"WQM", lanes>.Op;
  let CSelect = MaskOp<"CSELECT", lanes>.Op;
  let Bfm = MaskOp<"BFM", lanes>.Op;

  let Branch = S_BRANCH;
  let BranchIfExecZero = S_CBRANCH_EXECZ;
  let BranchIfExecNonZero = S_CBRANCH_EXECNZ;
  let BranchIfVccZero = S_CBRANCH_VCCZ;
  let BranchIfVccNonZero = S_CBRANCH_VCCNZ;
  let EndProgram = S_ENDPGM;

  let If = SI_IF;
  let Else = SI_ELSE;
  let IfBreak = SI_IF_BREAK;
  let Loop = SI_LOOP;
  let WaterfallLoop = SI_WATERFALL_LOOP;
  let EndRegion = SI_END_CF;
  let Kills = [SI_KILL_I1_TERMINATOR, SI_KILL_F32_COND_IMM_TERMINATOR, SI_DEMOTE_I1];

  let LaneSelect = V_CNDMASK_B32_e64;
  let LanesNotEqual = [V_CMP_NE_U32_e32, V_CMP_NE_U32_e64];

  let IgnoreExec = [V_READLANE_B32, V_WRITELANE_B32, SI_SPILL_S32_TO_VGPR, SI_RESTORE_S32_FROM_VGPR,
                    SI_SPILL_WWM_V32_SAVE, SI_SPILL_WWM_V32_RESTORE,
                    SI_SPILL_WWM_AV32_SAVE, SI_SPILL_WWM_AV32_RESTORE, WWM_COPY];
}

let When = [InHwMode<Wave32>] in
  def Wave32Table : Wave<32, EXEC_LO, VCC_LO>;
def Wave64Table : Wave<64, EXEC, VCC>;

// From gfx10.3 on, a scalar instruction stalls if it reads a mask that a comparison has just written.
let When = [WithFeature<FeatureGFX10_3Insts>] in
  def : ExecComparisons<getVCMPXOpFromVCMP>;

class SgprsInLanes
    : LaneSpills<"sgpr-spill", SReg_32, VGPR_32, (V_WRITELANE_B32 $holder, $word, $lane, $holder),
                 (V_READLANE_B32 $word, $holder, $lane)>;

let When = [IsEntryPoint], SavesHolders = false in
  def : SgprsInLanes;
def : SgprsInLanes;
