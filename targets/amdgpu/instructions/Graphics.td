// What only shaders use: exports, and the interpolation of vertex attributes.

class Export<bit isLast>
    : LaneInst<(outs), !con((ins i32imm:$tgt), Sources<!listsplat(VGPR_32, 4)>.Ins,
                            Fields<["vm", "compr", "en"]>.Ins)> {
  let mayStore = true;
  // No store may sink below the last export.
  let mayLoad = isLast;
}

def EXP : Export<false>;
def EXP_DONE : Export<true>;
let Uses = [EXEC, M0] in {
  def EXP_ROW : Export<false>;
  def EXP_ROW_DONE : Export<true>;
}

defvar Attribute = Fields<["attr", "attrchan"]>.Ins;

// Until gfx10, interpolation reads the attribute straight from LDS, at M0.

class Interpolate<dag sources> : VectorInst<(outs VGPR_32:$vdst), !con(sources, Attribute)>;
class LongInterpolate<dag source, dag rest>
    : LongInst<(outs VGPR_32:$vdst), !con(source, Attribute, rest)>;

let ReadsMode = true, Reads = [M0] in {
  defvar weight = Sources<[VGPR_32], 1>.Ins;
  defvar scaling = Fields<["clamp", "omod"]>.Ins;
  defvar partial = (ins SourceModifiers:$src2_modifiers, VGPR_32:$src2, i32imm:$high);

  def V_INTERP_MOV_F32 : Interpolate<(ins i32imm:$vsrc)>;
  def V_INTERP_P1_F32 : Interpolate<(ins VGPR_32:$vsrc)>;
  def V_INTERP_P1_F32_16bank : Interpolate<(ins VGPR_32:$vsrc)> {
    let Constraints = "@earlyclobber $vdst";
  }
  def V_INTERP_P2_F32 : Interpolate<(ins VGPR_32:$src0, VGPR_32:$vsrc)> {
    let Constraints = "$src0 = $vdst";
  }

  def V_INTERP_MOV_F32_e64 : LongInterpolate<(ins i32imm:$src0), scaling>;
  def V_INTERP_P1_F32_e64 : LongInterpolate<weight, scaling>;
  def V_INTERP_P2_F32_e64 : LongInterpolate<weight, scaling>;

  let isCommutable = true in {
    def V_INTERP_P1LL_F16 : LongInterpolate<weight, !con((ins i32imm:$high), scaling)>;
    def V_INTERP_P1LV_F16 : LongInterpolate<weight, !con(partial, scaling)>;
    def V_INTERP_P2_F16 : LongInterpolate<weight, !con(partial, (ins i32imm:$clamp))>;
    def V_INTERP_P2_F16_opsel : LongInterpolate<weight, !con(partial, (ins i32imm:$clamp, i32imm:$op_sel))> {
      let Uses = [MODE, EXEC];
    }
  }
}

// gfx11 first loads the attribute into a VGPR.

let mayLoad = true, Uses = [M0, EXEC] in {
  def LDS_DIRECT_LOAD : LaneInst<(outs VGPR_32:$vdst), (ins i32imm:$waitvdst)>;
  def LDS_PARAM_LOAD : LaneInst<(outs VGPR_32:$vdst), !con(Attribute, (ins i32imm:$waitvdst))>;
}

class InterpolateInReg<RegisterClass dst, list<DAGOperand> srcs, bit opSel, bit truncates = false>
    : LongInst<(outs dst:$vdst),
               !con(Sources<srcs, 3>.Ins, OutputFields<true, false, opSel>.Ins, (ins i32imm:$waitexp))> {
  let Uses = !if(truncates, [M0, EXEC], [M0, EXEC, MODE]);
}

foreach step = ["P10", "P2"] in {
  defvar words = !listsplat(VGPR_32, 3);
  def V_INTERP_#step#"_F32_inreg" : InterpolateInReg<VGPR_32, words, opSel = false>;

  foreach truncates = [false, true] in {
    defvar name = "V_INTERP_"#step#!if(truncates, "_RTZ", "")#"_F16_F32_inreg";
    // The first step widens, and the second narrows again.
    defvar partial = !if(!eq(step, "P10"), VGPR_16, VGPR_32);
    defvar result = !if(!eq(step, "P10"), VGPR_32, VGPR_16);
    def name#"_fake16" : InterpolateInReg<VGPR_32, words, true, truncates>;
    def name#"_t16" : InterpolateInReg<result, [VGPR_16, VGPR_32, partial], true, truncates>;
  }
}
