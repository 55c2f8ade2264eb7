// Other ways to write an instruction.

// Every vector instruction reads EXEC. A repeat just before a use sets all the lanes that the use reads.
def : RematerializesAcross<(add EXEC)>;

/// Each of `names` with each of `suffixes`.
class Each<list<string> names, list<string> suffixes> {
  list<Instruction> All
      = !listflatten(!foreach(name, names, !foreach(suffix, suffixes, !cast<Instruction>(name#suffix))));
}

/// A template for the opcode with this name.
class Call<string name, dag operands> { dag Is = !setdagop(operands, !cast<Instruction>(name)); }

// Exchanging sources.

def : CommutesOperands<Each<["S_AND", "S_OR", "S_XOR", "S_NAND", "S_NOR", "S_XNOR"], ["_B32", "_B64"]>.All>;
def : CommutesOperands<Each<["S_ADD", "S_MIN", "S_MAX", "S_MUL_HI"], ["_I32", "_U32"]>.All
                       # [S_MUL_I32, S_ADDC_U32, S_ABSDIFF_I32]>;
def : CommutesOperands<Each<["S_CMP_EQ", "S_CMP_LG"], ["_I32", "_U32", "_U64"]>.All, 0, 1>;

defvar SymmetricIntegerOps = ["V_AND_B32", "V_OR_B32", "V_XOR_B32", "V_ADD_U32", "V_ADD_U16",
                              "V_MIN_I32", "V_MIN_U32", "V_MAX_I32", "V_MAX_U32",
                              "V_MIN_I16", "V_MIN_U16", "V_MAX_I16", "V_MAX_U16", "V_MUL_LO_U16",
                              "V_MUL_I32_I24", "V_MUL_U32_U24", "V_MUL_HI_I32_I24", "V_MUL_HI_U32_U24"];
defvar SymmetricFloatOps = ["V_ADD_F16", "V_MUL_F16", "V_MIN_F16", "V_MAX_F16",
                            "V_ADD_F32", "V_MUL_F32", "V_MIN_F32", "V_MAX_F32", "V_MUL_LEGACY_F32"];

def : CommutesOperands<Each<SymmetricIntegerOps, ["_e32", "_e64"]>.All>;
def : CommutesOperands<Each<SymmetricFloatOps # ["V_ADD_CO_U32", "V_ADDC_U32"], ["_e32"]>.All>;
def : CommutesOperands<Each<["V_MUL_LO_U32", "V_MUL_HI_U32", "V_MUL_HI_I32", "V_ADD3_U32",
                             "V_MAD_U32_U24", "V_MAD_I32_I24"], ["_e64"]>.All>;
def : CommutesOperands<Each<["V_ADD_CO_U32", "V_ADDC_U32", "V_MAD_U64_U32", "V_MAD_I64_I32"], ["_e64"]>.All,
                       2, 3>;

class ShortSwap<string from, string to>
    : CommutedForm<Call<from#"_e32", (ins $dst, $a, $b)>.Is, Call<to#"_e32", (ins $dst, $b, $a)>.Is>;

// A source takes its modifiers along.
class LongFloatSwap<string from, string to = from>
    : CommutedForm<Call<from#"_e64", (ins $dst, $aMods, $a, $bMods, $b, $clamp, $omod)>.Is,
                   Call<to#"_e64", (ins $dst, $bMods, $b, $aMods, $a, $clamp, $omod)>.Is>;

foreach op = SymmetricFloatOps # ["V_ADD_F64", "V_MUL_F64", "V_MIN_F64", "V_MAX_F64"] in
  def : LongFloatSwap<op>;

foreach pair = [["V_SUB", "V_SUBREV"], ["V_SUBREV", "V_SUB"]] in {
  foreach type = ["_U16", "_U32", "_CO_U32", "_F16", "_F32"] in
    def : ShortSwap<pair[0]#type, pair[1]#type>;
  foreach type = ["_F16", "_F32"] in
    def : LongFloatSwap<pair[0]#type, pair[1]#type>;
}

// Sums whose result need not replace the addend.

/// `opSel` and `tiedOpSel` are the last operand of each long form, if it has an op_sel.
multiclass UntiedSum<string tied, string untied, dag opSel = (ins), dag tiedOpSel = (ins)> {
  defvar noOpSel = !if(!empty(opSel), (ins), (ins 0));
  defvar long = (ins $dst, $aMods, $a, $bMods, $b, $cMods, $c, $clamp, $omod);

  def : ThreeAddressForm<Call<tied#"_e32", (ins $dst, $a, $b, $c)>.Is,
                         Call<untied#"_e64", !con((ins $dst, 0, $a, 0, $b, 0, $c, 0, 0), noOpSel)>.Is>;
  def : ThreeAddressForm<Call<tied#"_e64", !con(long, tiedOpSel)>.Is,
                         Call<untied#"_e64", !con(long, opSel)>.Is>;
}

defm : UntiedSum<"V_MAC_F16", "V_MAD_F16">;
defm : UntiedSum<"V_MAC_F32", "V_MAD_F32">;
defm : UntiedSum<"V_MAC_LEGACY_F32", "V_MAD_LEGACY_F32">;
defm : UntiedSum<"V_FMAC_F32", "V_FMA_F32">;
defm : UntiedSum<"V_FMAC_F64", "V_FMA_F64">;
defm : UntiedSum<"V_FMAC_LEGACY_F32", "V_FMA_LEGACY_F32">;
defm : UntiedSum<"V_FMAC_F16", "V_FMA_F16_gfx9", (ins 0)>;
defm : UntiedSum<"V_FMAC_F16_fake16", "V_FMA_F16_gfx9_fake16", (ins 0)>;
defm : UntiedSum<"V_FMAC_F16_t16", "V_FMA_F16_gfx9_t16", (ins $opSel), (ins $opSel)>;

/// The same operands, under the opcode whose name has `untied` in place of `tied`.
class UntiedMatrix<Instruction inst, string tied, string untied> : ThreeAddressForm<(ins), (ins)> {
  defvar names = ["vdst"] # !foreach(n, !range(!size(inst.InOperandList)),
                                     !getdagname(inst.InOperandList, n));
  defvar operands = !dag(ins, ?, names);
  let From = !setdagop(operands, inst);
  let To = Call<!subst(tied, untied, !cast<string>(inst)), operands>.Is;
}

foreach inst = !instances<MfmaInst>("_mac_") in
  def : UntiedMatrix<inst, "_mac_", "_">;
foreach inst = !instances<WmmaInst>() in
  if inst.isConvertibleToThreeAddress then
    def : UntiedMatrix<inst, "twoaddr", "threeaddr">;
