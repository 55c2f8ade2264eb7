// Vector integer and fixed-point arithmetic, with the extensions Zvbb and Zvbc.

foreach name = ["ADD", "AND", "OR", "XOR"] in
  defm PseudoV#name : SameWidth<[Vector, Scalar, Signed], commutes = true>;
foreach name = ["MIN", "MINU", "MAX", "MAXU", "MUL", "MULH", "MULHU"] in
  defm PseudoV#name : SameWidth<[Vector, Scalar], commutes = true>;
foreach name = ["SUB", "MULHSU", "ANDN", "ROL", "CLMUL", "CLMULH"] in
  defm PseudoV#name : SameWidth<[Vector, Scalar]>;
foreach name = ["SLL", "SRL", "SRA", "ROR"] in
  defm PseudoV#name : SameWidth<[Vector, Scalar, Unsigned]>;
foreach name = ["DIV", "DIVU", "REM", "REMU"] in
  defm PseudoV#name : SameWidth<[Vector, Scalar], IntegerTypes>;
defm PseudoVRSUB : SameWidth<[Scalar, Signed]>;

foreach name = ["BREV", "BREV8", "REV8", "CLZ", "CTZ", "CPOP"] in
  defm PseudoV#name : SameWidthUnary<Lmuls>;

foreach name = ["MACC", "NMSAC", "MADD", "NMSUB"] in
  defm PseudoV#name : MultiplyAdd<[Vector, Scalar]>;

// Changes of width.

foreach sign = ["", "U"] in {
  defm PseudoVWADD#sign : Widening<[Vector, Scalar], commutes = true>, WideFirst<[Vector, Scalar]>;
  defm PseudoVWSUB#sign : Widening<[Vector, Scalar]>, WideFirst<[Vector, Scalar]>;
  defm PseudoVWMUL#sign : Widening<[Vector, Scalar], commutes = true>;
  defm PseudoVWMACC#sign : WideningMultiplyAdd<[Vector, Scalar], commutes = true>;
}
defm PseudoVWMULSU : Widening<[Vector, Scalar]>;
defm PseudoVWSLL : Widening<[Vector, Scalar, Unsigned]>;
defm PseudoVWMACCSU : WideningMultiplyAdd<[Vector, Scalar]>;
defm PseudoVWMACCUS : WideningMultiplyAdd<[Scalar]>;

defm PseudoVNSRL : Narrowing;
defm PseudoVNSRA : Narrowing;

foreach extension = ["SEXT", "ZEXT"] in
  foreach steps = 1...3 in
    foreach type = !filter(candidate, Lmuls, !ge(candidate.Rank, steps)) in
      defm PseudoV#extension#_VF#!shl(1, steps)#type.Suffix
          : Maskable<type.Regs, (ins LmulClasses[!sub(type.Rank, steps)]:$rs2), early = true>;

// Carries and borrows.

/// An operation with a carry in, and the two that give its carry out, with and without one in.
multiclass Carrying<string name, list<int> kinds, bit commutes> {
  foreach kind = kinds in
    foreach type = Lmuls in {
      defvar form = name # "_V" # type.Letters[kind];
      defvar sources = (ins type.Regs:$rs2, type.Operands[kind]:$rs1);
      let isCommutable = !and(commutes, !eq(kind, Vector)) in {
        def form#M#type.Suffix : WithMaskSource<type, type.Regs, type.Operands[kind]>;
        def M#form#M#type.Suffix
            : VectorPseudo<(outs VR:$rd), !con(sources, (ins VMV0:$carry), Length), true>;
        def M#form#type.Suffix : VectorPseudo<(outs VR:$rd), !con(sources, Length), true>;
      }
    }
}
defm PseudoV : Carrying<"ADC", [Vector, Scalar, Signed], true>;
defm PseudoV : Carrying<"SBC", [Vector, Scalar], false>;

// Comparisons. The missing forms are others with the sources swapped or the immediate moved by one.

foreach name = ["EQ", "NE"] in
  defm PseudoVMS#name : Compare<[Vector, Scalar, Signed], commutes = true>;
foreach sign = ["", "U"] in {
  defm PseudoVMSLT#sign : Compare<[Vector, Scalar]>;
  defm PseudoVMSLE#sign : Compare<[Vector, Scalar, Signed]>;
  defm PseudoVMSGT#sign : Compare<[Scalar, Signed]>;
}

// Reductions.

foreach name = ["SUM", "AND", "OR", "XOR", "MIN", "MINU", "MAX", "MAXU"] in
  defm PseudoVRED#name : Reduction<IntegerTypes>;
foreach name = ["SUM", "SUMU"] in
  defm PseudoVWRED#name : Reduction<TypesOf<[8, 16, 32]>.Types>;

// Fixed point. What saturates says so in `vxsat`.

foreach sign = ["", "U"] in {
  defm PseudoVAADD#sign : SameWidth<[Vector, Scalar], Lmuls, Rounding, commutes = true>;
  defm PseudoVASUB#sign : SameWidth<[Vector, Scalar], Lmuls, Rounding>;
  let Defs = [VXSAT] in {
    defm PseudoVSADD#sign : SameWidth<[Vector, Scalar, Signed], commutes = true>;
    defm PseudoVSSUB#sign : SameWidth<[Vector, Scalar]>;
    defm PseudoVNCLIP#sign : Narrowing<Rounding>;
  }
}
foreach name = ["SRL", "SRA"] in
  defm PseudoVS#name : SameWidth<[Vector, Scalar, Unsigned], Lmuls, Rounding>;
let Defs = [VXSAT] in
  defm PseudoVSMUL : SameWidth<[Vector, Scalar], Lmuls, Rounding, commutes = true>;
