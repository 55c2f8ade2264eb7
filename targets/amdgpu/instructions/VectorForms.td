// The forms of a vector ALU operation. One operation has up to five opcodes:
//
//   _e32      the short encoding (VOP1, VOP2, VOPC): only src0 may be scalar, and no modifiers
//   _e64      the long encoding (VOP3): any source may be scalar, with modifiers
//   _sdwa     picks bytes or halves of its operands (until gfx10)
//   _dpp      reads src0 from another lane
//   _e64_dpp  the same in the long encoding (from gfx11)
//
// A `Signature` says what the operation takes, and the operands of each form follow from it.

/// Where a value of some size may live, in the long encoding and in the short one.
class Place<RegisterClassLike vgpr, DAGOperand anywhere,
            RegisterClassLike shortVgpr = vgpr, DAGOperand shortAnywhere = anywhere> {
  DAGOperand Vgpr = vgpr;
  DAGOperand Anywhere = anywhere;
  DAGOperand ShortVgpr = shortVgpr;
  DAGOperand ShortAnywhere = shortAnywhere;
}

def Word : Place<VGPR_32, VSrc32>;
def Pair : Place<Vgprs_64, VSrc64>;
def Quad : Place<Vgprs_128, Vgprs_128>;
def Condition : Place<LaneCondition, LaneCondition>;
// gfx11's short encoding spends one bit of a register's number on the choice of half.
def Half : Place<VGPR_16, VSrc16, VGPR_16_Lo128, LowVSrc16>;
def LowWord : Place<VGPR_32, VSrc32, VGPR_32_Lo128, LowVSrc32>;

/// The operands src0, src1 and so on. The first `modified` come after their modifiers.
class Sources<list<DAGOperand> types, int modified = 0> {
  dag Ins = !foldl((ins), !range(types), before, n,
      !con(before,
           !if(!lt(n, modified), !dag(ins, [SourceModifiers], ["src"#n#"_modifiers"]), (ins)),
           !dag(ins, [types[n]], ["src"#n])));
}

/// The sources of each form. `modified` counts those with modifiers, and so does `dppModified`.
class SourceLists<list<Place> srcs, int modified, int dppModified = modified> {
  defvar first = !head(srcs);
  defvar rest = !tail(srcs);
  // The short encodings read a lane mask from VCC.
  defvar shortRest = !foreach(src, !filter(other, rest, !ne(other, Condition)), src.ShortVgpr);
  defvar longRest = !foreach(src, rest, src.Anywhere);

  dag E32 = Sources<[first.ShortAnywhere] # shortRest>.Ins;
  dag Dpp = Sources<[first.ShortVgpr] # shortRest, dppModified>.Ins;
  dag E64 = Sources<[first.Anywhere] # longRest, modified>.Ins;
  dag E64Dpp = Sources<[first.Vgpr] # longRest, dppModified>.Ins;
  dag Sdwa = Sources<!listsplat(VSrc32, !add(!size(shortRest), 1)), 2>.Ins;
  dag SdwaSelects = !if(!empty(rest), Fields<["src0_sel"]>.Ins, Fields<["src0_sel", "src1_sel"]>.Ins);
}

/// The fields that follow the sources in the long encoding.
class OutputFields<bit clamp, bit omod, bit opSel>
    : Fields<!listconcat(!if(clamp, ["clamp"], []), !if(omod, ["omod"], []), !if(opSel, ["op_sel"], []))>;

defvar DppFields = Fields<["dpp_ctrl", "row_mask", "bank_mask", "bound_ctrl"]>.Ins;

/// What an operation takes and gives.
///
/// - `mods`: its sources have modifiers. With `opSel` they have them anyway, to hold the halves.
/// - `clamp`, `omod`: its result can be clamped, or scaled by a power of two.
/// - `carry`: it also gives a lane mask.
/// - `accumulates`: the old value of the result is a third source.
class Signature<Place dst, list<Place> srcs, bit mods = false, bit clamp = false, bit omod = false,
                bit opSel = false, bit sdwaOmod = omod, bit carry = false, bit accumulates = false> {
  Place Dst = dst;
  list<Place> Srcs = srcs;
  bit Mods = mods;
  bit Clamp = clamp;
  bit Omod = omod;
  bit OpSel = opSel;
  bit SdwaOmod = sdwaOmod;
  bit Accumulates = accumulates;

  defvar places = [dst] # srcs;
  bit IsWide = !not(!empty(!filter(place, places, !or(!eq(place, Pair), !eq(place, Quad)))));
  bit HasSdwa = !empty(!filter(place, places, !and(!ne(place, Word), !ne(place, Condition))));
  // Only gfx90a has DPP on pairs, and it lacks the long form.
  bit HasE64Dpp = !not(!or(IsWide, !and(accumulates, !eq(dst, Half))));

  defvar values = !size(!filter(src, srcs, !ne(src, Condition)));
  defvar lists = SourceLists<srcs, !if(!or(mods, opSel), values, 0), !if(mods, values, 0)>;
  defvar fields = OutputFields<clamp, omod, opSel>.Ins;
  defvar shortSum = !if(accumulates, (ins dst.ShortVgpr:$src2), (ins));
  defvar longSum = !if(accumulates, (ins SourceModifiers:$src2_modifiers, dst.Vgpr:$src2), (ins));

  dag ShortOuts = (outs dst.ShortVgpr:$vdst);
  dag LongOuts = !if(carry, (outs dst.Vgpr:$vdst, LaneMask:$sdst), (outs dst.Vgpr:$vdst));

  dag E32 = !con(lists.E32, shortSum);
  dag E64 = !con(lists.E64, longSum, fields);
  // A lane whose DPP source is out of range keeps `old`.
  dag Dpp = !con(!if(accumulates, (ins), (ins dst.ShortVgpr:$old)), lists.Dpp, shortSum, DppFields);
  dag E64Dpp = !con((ins dst.Vgpr:$old), lists.E64Dpp, longSum, fields, DppFields);
  dag Sdwa = !con(lists.Sdwa, shortSum, OutputFields<true, sdwaOmod, false>.Ins,
                  Fields<["dst_sel", "dst_unused"]>.Ins, lists.SdwaSelects);

  string Tie = !if(accumulates, "$vdst = $src2", "");
  string DppTie = !if(accumulates, "$vdst = $src2", "$vdst = $old");
}

/// The signature of a floating-point operation.
class FloatSignature<Place dst, list<Place> srcs, bit opSel = false, bit accumulates = false>
    : Signature<dst, srcs, mods = true, clamp = true, omod = true, opSel = opSel,
                accumulates = accumulates>;

/// An instruction of the vector ALU.
class VectorInst<dag results, dag sources, int size = 0> : LaneInst<results, sources, size> {
  /// Whether rounding or denormal modes affect it.
  bit ReadsMode = false;
  /// Its other implicit sources.
  list<Register> Reads = [];
  let Uses = !listconcat(!if(ReadsMode, [MODE], []), Reads, [EXEC]);
  // All its sources together may name only one or two SGPRs.
  let hasExtraSrcRegAllocReq = true;
}

class ShortInst<dag results, dag sources> : VectorInst<results, sources, 4>;
class LongInst<dag results, dag sources> : VectorInst<results, sources, 8> {
  let hasPostISelHook = true;
}
class DppInst<dag results, dag sources, int size> : VectorInst<results, sources, size> {
  let isConvergent = true;
}
class SdwaInst<dag results, dag sources> : VectorInst<results, sources, 8>;

class E32<Signature s> : ShortInst<s.ShortOuts, s.E32> { let Constraints = s.Tie; }
class E64<Signature s> : LongInst<s.LongOuts, s.E64> { let Constraints = s.Tie; }
class Sdwa<Signature s> : SdwaInst<s.ShortOuts, s.Sdwa> { let Constraints = s.Tie; }
class Dpp<Signature s> : DppInst<s.ShortOuts, s.Dpp, 8> { let Constraints = s.DppTie; }
class E64Dpp<Signature s> : DppInst<s.LongOuts, s.E64Dpp, 12> { let Constraints = s.DppTie; }

/// The forms of an operation that has only the long encoding.
multiclass LongForms<Signature s> {
  def _e64 : E64<s>;
  if s.HasE64Dpp then
    def _e64_dpp : E64Dpp<s>;
}

/// The forms that add a word of fields to the short encoding.
multiclass ExtendedForms<Signature s> {
  def _dpp : Dpp<s>;
  if s.HasSdwa then
    def _sdwa : Sdwa<s>;
}

multiclass AllForms<Signature s> : LongForms<s>, ExtendedForms<s> {
  def _e32 : E32<s>;
}
