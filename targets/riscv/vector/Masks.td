// Instructions on masks, which fit in one register at any grouping.

foreach suffix = MaskSuffixes in {
  defvar twoMasks = !con((ins VR:$rs2, VR:$rs1), Length);
  foreach name = ["AND", "NAND", "OR", "NOR", "XOR", "XNOR"] in
    def PseudoVM#name#_MM#suffix : VectorPseudo<(outs VR:$rd), twoMasks> { let isCommutable = true; }
  foreach name = ["ANDN", "ORN"] in
    def PseudoVM#name#_MM#suffix : VectorPseudo<(outs VR:$rd), twoMasks>;

  foreach name = ["CLR", "SET"] in
    def PseudoVM#name#_M#suffix : VectorPseudo<(outs VR:$rd), Length>;

  foreach name = ["CPOP", "FIRST"] in
    defm PseudoV#name#_M#suffix : MaskableConsumer<(outs GPR:$rd), (ins VR:$rs2)>;

  // Set the bits before, including, or only at the first set bit.
  foreach name = ["SBF", "SIF", "SOF"] in {
    def PseudoVM#name#_M#suffix : VectorPseudo<(outs VR:$rd), !con((ins VR:$rs2), Length), true>;
    def PseudoVM#name#_M#suffix#_MASK : Merging<VRNoV0, !con((ins VR:$rs2), Mask, LengthAndPolicy), true>;
  }
}

foreach type = Lmuls in {
  defm PseudoVIOTA_M#type.Suffix : Maskable<type.Regs, (ins VR:$rs2), early = true>;
  let isReMaterializable = true in
    defm PseudoVID_V#type.Suffix : Maskable<type.Regs, (ins)>;
}
