// Vector comparisons (VOPC), which give one bit for each lane:
//
//   V_CMP_*           writes a lane mask, which is VCC in the short encodings
//   V_CMPX_*          writes EXEC as well (until gfx9)
//   V_CMPX_*_nosdst   writes only EXEC (from gfx10)

/// The operands of a comparison. `modified` counts the sources that have modifiers.
class CompareSignature<list<Place> srcs, int modified, bit clamp = false>
    : SourceLists<srcs, modified> {
  Place Compared = !head(srcs);
  dag LongFields = OutputFields<clamp, false, !eq(Compared, Half)>.Ins;
}

/// Mixed into the short and long forms of the comparisons that are relations.
class Relation<string name, bit writesMask, bit writesExec> {
  /// The same for all that differ only in what they write.
  string RelationName = name;
  string Writes = !cond(!not(writesExec) : "mask", writesMask : "both", true : "exec");
}

/// From a V_CMP to the V_CMPX that writes its result to EXEC alone.
def getVCMPXOpFromVCMP : InstrMapping {
  let FilterClass = "Relation";
  let RowFields = ["RelationName"];
  let ColFields = ["Writes"];
  let KeyCol = ["mask"];
  let ValueCols = [["exec"]];
}

/// `relation` is empty for a test of a float's class, which cannot be turned round.
multiclass CompareForms<string relation, CompareSignature s, bit isFloat, bit writesMask, bit writesExec> {
  defvar isRelation = !not(!empty(relation));
  defvar exec = !if(writesExec, [EXEC], []<Register>);
  defvar vccAndExec = !if(writesMask, [VCC], []<Register>) # exec;
  defvar mask = !if(writesMask, (outs LaneMask:$sdst), (outs));

  let isCompare = isRelation, ReadsMode = isFloat in {
    let Defs = vccAndExec, isConvergent = writesExec in
      if isRelation then
        def _e32 : ShortInst<(outs), s.E32>, Relation<relation#"_e32", writesMask, writesExec> {
          let isCommutable = true;
        }
      else
        def _e32 : ShortInst<(outs), s.E32>;

    let Defs = exec, mayRaiseFPException = isFloat in {
      defvar long = !con(s.E64, s.LongFields);
      if isRelation then
        def _e64 : LongInst<mask, long>, Relation<relation#"_e64", writesMask, writesExec> {
          let isCommutable = true;
        }
      else
        def _e64 : LongInst<mask, long>;

      if !ne(s.Compared, Pair) then {
        def _e64_dpp : DppInst<mask, !con(s.E64Dpp, s.LongFields, DppFields), 12>;
        let Defs = vccAndExec, isConvergent = writesExec in
          def _e32_dpp : DppInst<(outs), !con(s.Dpp, DppFields), 8>;

        let Defs = !if(isRelation, exec, vccAndExec), isConvergent = writesExec in
          def _sdwa : SdwaInst<!if(writesMask, (outs Source<LaneMask>:$sdst), (outs)),
                               !con(s.Sdwa, OutputFields<writesMask, false, false>.Ins, s.SdwaSelects)>;
      }
    }
  }
}

multiclass Relations<list<string> relations, string type, Place place, bit isFloat> {
  defvar hasModifiers = !or(isFloat, !eq(place, Half));
  defvar s = CompareSignature<[place, place], !if(hasModifiers, 2, 0), clamp = isFloat>;

  foreach relation = relations in {
    defvar name = relation#"_"#type;
    defm _#name : CompareForms<name, s, isFloat, writesMask = true, writesExec = false>;
    defm X_#name : CompareForms<name, s, isFloat, writesMask = true, writesExec = true>;
    defm X_#name#"_nosdst" : CompareForms<name, s, isFloat, writesMask = false, writesExec = true>;
  }
}

/// Tests whether a float is in any of the classes whose bits are set in src1.
multiclass ClassTest<string type, Place place> {
  defvar srcs = [place, !subst(Pair, Word, place)];
  defvar both = CompareSignature<srcs, 2>;
  defvar s = !if(!or(!eq(place, Half), !eq(place, LowWord)), both, CompareSignature<srcs, 1>);

  defm _CLASS_#type : CompareForms<"", s, false, writesMask = true, writesExec = false>;
  defm X_CLASS_#type : CompareForms<"", s, false, writesMask = true, writesExec = true>;
  defm X_CLASS_#type#"_nosdst" : CompareForms<"", both, false, writesMask = false, writesExec = true>;
}

defvar IntegerRelations = ["F", "LT", "EQ", "LE", "GT", "NE", "GE", "T"];
// O and U test for ordered and unordered. Those with N hold if either side is NaN.
defvar FloatRelations = ["F", "LT", "EQ", "LE", "GT", "LG", "GE", "O",
                         "U", "NGE", "NLG", "NGT", "NLE", "NEQ", "NLT", "TRU"];

multiclass Comparisons<string size, Place place> {
  defm "" : Relations<IntegerRelations, "I"#size, place, isFloat = false>;
  defm "" : Relations<IntegerRelations, "U"#size, place, isFloat = false>;
  defm "" : Relations<FloatRelations, "F"#size, place, isFloat = true>;
  defm "" : ClassTest<"F"#size, place>;
}

defm V_CMP : Comparisons<"16", Word>;
defm V_CMP : Comparisons<"16_t16", Half>;
defm V_CMP : Comparisons<"16_fake16", LowWord>;
defm V_CMP : Comparisons<"32", Word>;
defm V_CMP : Comparisons<"64", Pair>;
