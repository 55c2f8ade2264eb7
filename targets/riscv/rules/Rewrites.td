// Commuting, untied forms, and reloads that do an instruction's work.

class Commutable<list<Instruction> candidates, int first>
    : CommutesOperands<!filter(inst, candidates, inst.isCommutable), first, !add(first, 1)>;

def : Commutable<!instances<Real>(), 1>;
def : Commutable<!instances<VectorPseudo>(), 1>;
def : Commutable<!instances<Merging>(), 2>;

// The tied source also supplies the elements past `vl`. Another can take its place only under the
// policies that leave those undefined.
defvar TailAgnosticPolicies = [1, 3];

/// `accumulate` overwrites the addend of a multiply-add, and `multiply` a factor.
multiclass MultiplyAddForms<string accumulate, string multiply, list<int> kinds, list<VType> types,
                            dag rounding = (ins)> {
  foreach kind = kinds in
    foreach type = types in {
      defvar form = "_V" # type.Letters[kind] # type.Suffix;
      defvar onAddend = !cast<Instruction>("PseudoV" # accumulate # form);
      defvar onFactor = !cast<Instruction>("PseudoV" # multiply # form);
      foreach policy = TailAgnosticPolicies in {
        defvar rest = !con(rounding, (ins $vl, $sew, policy));
        defvar addendFirst = !setdagop(!con((ins $rd, $addend, $a, $b), rest), onAddend);
        defvar factorFirst = !setdagop(!con((ins $rd, $b, $a, $addend), rest), onFactor);
        def : CommutedForm<addendFirst, factorFirst>;
        def : CommutedForm<factorFirst, addendFirst>;
        if !eq(kind, Vector) then
          def : CommutedForm<factorFirst, !setdagop(!con((ins $rd, $a, $b, $addend), rest), onFactor)>;
      }
    }
}

/// A wide source that lives on need not be copied: the untied form writes a new group.
multiclass UntiedForms<string name, list<VType> types, dag rounding = (ins)> {
  foreach type = types in
    foreach policy = TailAgnosticPolicies in {
      defvar untied = "PseudoV" # name # "_WV" # type.Suffix;
      defvar sources = !con((ins $wide, $narrow), rounding, (ins $vl, $sew, policy));
      def : ThreeAddressForm<!setdagop(!con((ins $rd), sources), !cast<Instruction>(untied # "_TIED")),
                             !setdagop(!con((ins $rd, $rd), sources), !cast<Instruction>(untied))>;
    }
}

// `vl` may be an immediate.
let KeepsConstants = true in {
  defm : MultiplyAddForms<"MACC", "MADD", [Vector, Scalar], Lmuls>;
  defm : MultiplyAddForms<"NMSAC", "NMSUB", [Vector, Scalar], Lmuls>;
  foreach prefix = ["FM", "FNM"] in {
    defm : MultiplyAddForms<prefix # "ACC", prefix # "ADD", [Vector, Float], FloatTypes, (ins $rm)>;
    defm : MultiplyAddForms<prefix # "SAC", prefix # "SUB", [Vector, Float], FloatTypes, (ins $rm)>;
  }

  foreach name = ["WADD", "WADDU", "WSUB", "WSUBU"] in
    defm : UntiedForms<name, NarrowLmuls>;
  foreach name = ["FWADD", "FWSUB"] in
    defm : UntiedForms<name, NarrowFloatTypes, (ins $rm)>;
}

// Memory is little-endian, so a narrow load from a slot extends the value that was spilled there.
def : SlotAddress<(ins $slot, $offset)>;
def : FoldsLoad<SEXT_B, LB, 1, 1>;
def : FoldsLoad<SEXT_H, LH, 1, 2>;
def : FoldsLoad<ZEXT_H_RV32, LHU, 1, 2>;
def : FoldsLoad<ZEXT_H_RV64, LHU, 1, 2>;
def : LoadingForm<(ADDIW $rd, $rs1, 0), (LW $rd, $slot, $offset), 1, 4>;
def : LoadingForm<(ANDI $rd, $rs1, 255), (LBU $rd, $slot, $offset), 1, 1>;
