// Vector loads and stores. Segment accesses move `fields` interleaved values to or from a tuple.

/// Every way to address `fields` groups of `type`.
multiclass Accesses<VType type, int fields> {
  defvar segment = !if(!eq(fields, 1), "", "SEG" # fields);
  defvar data = !if(!eq(fields, 1), type.Regs,
                    !cast<VectorClass>("VRN" # fields # "M" # type.Regs.Width));
  defvar element = segment # "E" # type.Sew;
  defvar tail = "_V_" # type.Lmul;

  let mayLoad = true in {
    defm L#element#tail : Maskable<data, (ins GPRMem:$rs1)>;
    defm LS#element#tail : Maskable<data, (ins GPRMem:$rs1, GPR:$rs2)>;

    // These stop at the first element after the first that faults, and say how many they read.
    def L#element#FF#tail
        : Merging<data, (ins GPRMem:$rs1, AVL:$avl, sew:$sew, vec_policy:$policy), false, (outs GPR:$vl)>;
    def L#element#FF#tail#_MASK
        : Merging<BesideMask<data>.Regs,
                  (ins GPRMem:$rs1, VMV0:$vm, AVL:$avl, sew:$sew, vec_policy:$policy), false, (outs GPR:$vl)>;
  }

  let mayStore = true in {
    defm S#element#tail : MaskableConsumer<(outs), (ins data:$rd, GPRMem:$rs1)>;
    defm SS#element#tail : MaskableConsumer<(outs), (ins data:$rd, GPRMem:$rs1, GPR:$rs2)>;
  }

  // Gathers and scatters, unordered and ordered. There are as many offsets as elements.
  foreach offsetSew = [8, 16, 32, 64] in {
    defvar rank = !sub(!add(type.Rank, !logtwo(offsetSew)), !logtwo(type.Sew));
    if !lt(rank, 7) then
      foreach order = ["U", "O"] in {
        defvar offsets = Lmuls[rank];
        defvar name = order # "X" # segment # "EI" # offsetSew # "_V" # offsets.Suffix # "_" # type.Lmul;
        defvar address = (ins GPRMem:$rs1, offsets.Regs:$rs2);
        let mayLoad = true in
          defm L#name : Maskable<data, address, (ins), !or(!gt(fields, 1), !ne(offsetSew, type.Sew))>;
        let mayStore = true in
          defm S#name : MaskableConsumer<(outs), !con((ins data:$rd), address)>;
      }
  }
}

foreach type = IntegerTypes in
  foreach fields = !range(1, !add(!div(8, type.Regs.Width), 1)) in
    defm PseudoV : Accesses<type, fields>;

foreach suffix = MaskSuffixes in {
  def PseudoVLM_V#suffix : Merging<VR, !con((ins GPRMem:$rs1), LengthAndPolicy)> { let mayLoad = true; }
  def PseudoVSM_V#suffix : VectorPseudo<(outs), !con((ins VR:$rd, GPRMem:$rs1), Length)> {
    let mayStore = true;
  }
}

// Whole groups, whatever `vl` and `vtype` say.
foreach data = [VR, VRM2, VRM4, VRM8] in {
  foreach width = [8, 16, 32, 64] in
    def "VL" # data.Width # "RE" # width # "_V" : Real<(outs data:$vd), (ins GPRMem:$rs1), "$vd, (${rs1})"> {
      let mayLoad = true;
    }
  def "VS" # data.Width # "R_V" : Real<(outs), (ins data:$vs3, GPRMem:$rs1), "$vs3, (${rs1})"> {
    let mayStore = true;
  }
}

// Whole tuples: an access for each field, with an addition between each two.
foreach type = Lmuls in
  foreach fields = !range(2, !add(!div(8, type.Regs.Width), 1)) in {
    defvar data = !cast<VectorClass>("VRN" # fields # "M" # type.Regs.Width);
    let Size = !sub(!mul(fields, 8), 4) in {
      def PseudoVSPILL#fields#type.Suffix : Pseudo<(outs), (ins data:$rs1, GPR:$rs2)> { let mayStore = true; }
      def PseudoVRELOAD#fields#type.Suffix : Pseudo<(outs data:$rs1), (ins GPR:$rs2)> { let mayLoad = true; }
    }
  }
