// Moves, merges, slides and gathers.

// Whole groups. They trap unless `vtype` holds a valid value.
foreach data = [VR, VRM2, VRM4, VRM8] in
  def "VMV" # data.Width # "R_V" : Real<(outs data:$vd), (ins data:$vs2), "$vd, $vs2"> {
    let isMoveReg = true;
    let Uses = [VTYPE];
  }

/// Copies a vector, or fills one with a scalar.
multiclass Move<list<int> kinds, list<VType> types> {
  foreach kind = kinds in
    foreach type = types in
      def _V_#type.Letters[kind]#type.Suffix
          : Merging<type.Regs, !con((ins type.Operands[kind]:$rs2), LengthAndPolicy)> {
        let isReMaterializable = !ne(kind, Vector);
      }
}
defm PseudoVMV : Move<[Vector, Scalar, Signed], Lmuls>;
defm PseudoVFMV : Move<[Float], FloatSourceTypes>;

/// Moves between a scalar register and the first element.
multiclass FirstElement<string letter, RegisterClass scalar> {
  def _#letter#_S : VectorPseudo<(outs scalar:$rd), (ins VR:$rs2, sew:$sew)>;
  def _S_#letter : Merging<VR, !con((ins scalar:$rs1), Length)> { let isReMaterializable = true; }
}
defm PseudoVMV : FirstElement<"X", GPR>;
foreach scalar = [FPR16, FPR32, FPR64] in
  defm PseudoVFMV : FirstElement<!cast<string>(scalar), scalar>;

foreach type = Lmuls in {
  defvar data = BesideMask<type.Regs>.Regs;
  def PseudoVMERGE_VVM#type.Suffix : WithMaskSource<type, data, data>;
  def PseudoVMERGE_VXM#type.Suffix : WithMaskSource<type, data, GPR>;
  def PseudoVMERGE_VIM#type.Suffix : WithMaskSource<type, data, simm5>;
}
foreach type = FloatSourceTypes in
  def PseudoVFMERGE_V#type.Letters[Float]#M#type.Suffix
      : WithMaskSource<type, type.Regs, type.Operands[Float]>;

// Sliding up or gathering in place would overwrite elements that are yet to be read.

multiclass Slide<bit early> {
  foreach kind = [Scalar, Unsigned] in
    foreach type = Lmuls in
      defm _V#type.Letters[kind]#type.Suffix
          : MaskableAccumulating<type.Regs, (ins type.Regs:$rs1, type.Operands[kind]:$rs2), (ins),
                                 false, early>;
}
defm PseudoVSLIDEUP : Slide<true>;
defm PseudoVSLIDEDOWN : Slide<false>;

defm PseudoVSLIDE1UP : SameWidth<[Scalar], early = true>;
defm PseudoVSLIDE1DOWN : SameWidth<[Scalar]>;
defm PseudoVFSLIDE1UP : SameWidth<[Float], FloatSourceTypes, early = true>;
defm PseudoVFSLIDE1DOWN : SameWidth<[Float], FloatSourceTypes>;

defm PseudoVRGATHER : SameWidth<[Vector], IntegerTypes, early = true>,
                      SameWidth<[Scalar, Unsigned], early = true>;

foreach type = IntegerTypes in {
  // Indices of 16 bits take from twice to a quarter of the room of the elements.
  foreach step = [1, 0, -1, -2] in {
    defvar rank = !add(type.Rank, step);
    foreach indices = !filter(candidate, Lmuls, !eq(candidate.Rank, rank)) in
      defm PseudoVRGATHEREI16_VV#type.Suffix#indices.Suffix
          : Maskable<type.Regs, (ins type.Regs:$rs2, indices.Regs:$rs1), early = true>;
  }
  def PseudoVCOMPRESS_VM#type.Suffix : Merging<type.Regs, !con((ins type.Regs:$rs2, VR:$vm), Length), true>;
}
