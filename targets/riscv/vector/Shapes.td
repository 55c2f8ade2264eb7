// The operand layouts that vector pseudo instructions share:
//
//   result <- passthru, sources..., [mask], [rounding mode], vl, sew, [policy]
//
// `passthru` is tied to the result and supplies the elements that are masked off or past `vl`.

/// The number of elements wanted: a register, or an immediate with -1 for all.
def AVL : RegisterOperand<GPRNoX0> {
  let OperandNamespace = "RISCVOp";
  let OperandType = "OPERAND_AVL";
}
/// The base-two logarithm of the element width, or 0 for masks.
def sew : Immediate;
/// Bit 0 frees the elements past `vl` from `passthru`, and bit 1 those that are masked off.
def vec_policy : Immediate;
/// A fixed-point or floating-point rounding mode.
def vec_rm : Immediate;

defvar Mask = (ins VMV0:$vm);
defvar Rounding = (ins vec_rm:$rm);
defvar Length = (ins AVL:$vl, sew:$sew);
defvar LengthAndPolicy = !con(Length, (ins vec_policy:$policy));

/// `early` keeps the result apart from every source, where the machine forbids some overlaps.
class VectorPseudo<dag results, dag sources, bit early = false> : Pseudo<results, sources> {
  let Constraints = !if(early, "@earlyclobber $rd", "");
}

/// An instruction that writes over `$passthru`.
class Merging<RegisterClass result, dag sources, bit early = false, dag otherResults = (outs)>
    : Pseudo<!con((outs result:$rd), otherResults), !con((ins result:$passthru), sources)> {
  let Constraints = !if(early, "@earlyclobber $rd, ", "") # "$rd = $passthru";
}

/// The part of a class that does not overlap the mask.
class BesideMask<RegisterClass regs> {
  RegisterClass Regs = !cast<RegisterClass>(!cast<string>(regs) # "NoV0");
}

/// An instruction and its masked form. `rounding` is `Rounding` or nothing.
multiclass Maskable<RegisterClass result, dag sources, dag rounding = (ins), bit early = false> {
  def "" : Merging<result, !con(sources, rounding, LengthAndPolicy), early>;
  def _MASK : Merging<BesideMask<result>.Regs, !con(sources, Mask, rounding, LengthAndPolicy), early>;
}

/// An instruction without a passthru, and its masked form.
multiclass MaskableConsumer<dag results, dag sources> {
  def "" : VectorPseudo<results, !con(sources, Length)>;
  def _MASK : VectorPseudo<results, !con(sources, Mask, Length)>;
}

// One source.

multiclass SameWidthUnary<list<VType> types, dag rounding = (ins)> {
  foreach type = types in
    defm _V#type.Suffix : Maskable<type.Regs, (ins type.Regs:$rs2), rounding>;
}

multiclass WideningUnary<list<VType> types, dag rounding = (ins)> {
  foreach type = types in
    defm _V#type.Suffix : Maskable<type.WideRegs, (ins type.Regs:$rs2), rounding, true>;
}

multiclass NarrowingUnary<list<VType> types, dag rounding = (ins)> {
  foreach type = types in
    defm _W#type.Suffix : Maskable<type.Regs, (ins type.WideRegs:$rs2), rounding, true>;
}

// Two sources, the second of each kind in `kinds`. `commutes` applies when both are vectors.

multiclass SameWidth<list<int> kinds, list<VType> types = Lmuls, dag rounding = (ins),
                     bit commutes = false, bit early = false> {
  foreach kind = kinds in
    foreach type = types in
      let isCommutable = !and(commutes, !eq(kind, Vector)) in
        defm _V#type.Letters[kind]#type.Suffix
            : Maskable<type.Regs, (ins type.Regs:$rs2, type.Operands[kind]:$rs1), rounding, early>;
}

multiclass Widening<list<int> kinds, list<VType> types = NarrowLmuls, dag rounding = (ins),
                    bit commutes = false> {
  foreach kind = kinds in
    foreach type = types in
      let isCommutable = !and(commutes, !eq(kind, Vector)) in
        defm _V#type.Letters[kind]#type.Suffix
            : Maskable<type.WideRegs, (ins type.Regs:$rs2, type.Operands[kind]:$rs1), rounding, true>;
}

/// The first source is as wide as the result.
multiclass WideFirst<list<int> kinds, list<VType> types = NarrowLmuls, dag rounding = (ins)> {
  foreach kind = kinds in
    foreach type = types in
      defm _W#type.Letters[kind]#type.Suffix
          : Maskable<type.WideRegs, (ins type.WideRegs:$rs2, type.Operands[kind]:$rs1), rounding,
                     !eq(kind, Vector)>;

  // An early result could not share the wide source's registers, as the machine allows. These can.
  foreach type = types in {
    def _WV#type.Suffix#_TIED
        : Pseudo<(outs type.WideRegs:$rd),
                 !con((ins type.WideRegs:$rs2, type.Regs:$rs1), rounding, LengthAndPolicy)> {
      let Constraints = "@earlyclobber $rd, $rd = $rs2";
      let isConvertibleToThreeAddress = true;
    }
    def _WV#type.Suffix#_MASK_TIED
        : Merging<BesideMask<type.WideRegs>.Regs,
                  !con((ins type.Regs:$rs1), Mask, rounding, LengthAndPolicy), true>;
  }
}

/// A wide source within one register may overlap the result.
multiclass Narrowing<dag rounding = (ins)> {
  foreach kind = [Vector, Scalar, Unsigned] in
    foreach type = NarrowLmuls in
      defm _W#type.Letters[kind]#type.Suffix
          : Maskable<type.Regs, (ins type.WideRegs:$rs2, type.Operands[kind]:$rs1), rounding,
                     !gt(type.WideRegs.Width, 1)>;
}

/// A comparison, whose result is a mask. It may be written to v0 even under a mask.
multiclass Compare<list<int> kinds, list<VType> types = Lmuls, bit commutes = false> {
  foreach kind = kinds in
    foreach type = types in {
      defvar name = "_V" # type.Letters[kind] # type.Suffix;
      defvar sources = (ins type.Regs:$rs2, type.Operands[kind]:$rs1);
      defvar early = !gt(type.Regs.Width, 1);
      let isCommutable = !and(commutes, !eq(kind, Vector)) in {
        def name : VectorPseudo<(outs VR:$rd), !con(sources, Length), early>;
        def name#_MASK : Merging<VR, !con(sources, Mask, LengthAndPolicy), early>;
      }
    }
}

/// An instruction that takes v0 as data: a carry, or a choice between its sources.
class WithMaskSource<VType type, DAGOperand first, DAGOperand second>
    : Merging<BesideMask<type.Regs>.Regs, (ins first:$rs2, second:$rs1, VMV0:$carry, AVL:$vl, sew:$sew)>;

// Three sources, the first of which is also the result.

class Accumulating<RegisterClass result, dag sources, bit early>
    : Pseudo<(outs result:$rd), !con((ins result:$rs3), sources, LengthAndPolicy)> {
  let Constraints = !if(early, "@earlyclobber $rd, ", "") # "$rd = $rs3";
}

multiclass MaskableAccumulating<RegisterClass result, dag sources, dag rounding, bit commutes, bit early> {
  def "" : Accumulating<result, !con(sources, rounding), early> { let isCommutable = commutes; }
  def _MASK : Accumulating<BesideMask<result>.Regs, !con(sources, Mask, rounding), early>;
}

multiclass MultiplyAdd<list<int> kinds, list<VType> types = Lmuls, dag rounding = (ins)> {
  foreach kind = kinds in
    foreach type = types in
      defm _V#type.Letters[kind]#type.Suffix
          : MaskableAccumulating<type.Regs, (ins type.Operands[kind]:$rs1, type.Regs:$rs2), rounding,
                                 true, false>;
}

multiclass WideningMultiplyAdd<list<int> kinds, list<VType> types = NarrowLmuls, dag rounding = (ins),
                               bit commutes = false> {
  foreach kind = kinds in
    foreach type = types in
      defm _V#type.Letters[kind]#type.Suffix
          : MaskableAccumulating<type.WideRegs, (ins type.Operands[kind]:$rs1, type.Regs:$rs2), rounding,
                                 !and(commutes, !eq(kind, Vector)), true>;
}

/// Folds a group and the first element of `$rs2` into the first element of the result.
multiclass Reduction<list<VType> types, dag rounding = (ins)> {
  foreach type = types in
    defm _VS#type.Suffix
        : MaskableAccumulating<VR, (ins type.Regs:$rs1, VR:$rs2), rounding, false, false>;
}
