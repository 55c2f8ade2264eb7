// The x87 unit.
//
// Registers are allocated on the _Fp placeholders, which have a flat register file. The _F
// instructions work on the stack and replace them afterwards.

class X87Status : Writes<[FPSW]>;
class X87Controlled : X87Status, Reads<[FPCW]>;
class X87Math : X87Controlled { bit mayRaiseFPException = 1; }
// The stack is not modelled, so nothing may move across its instructions.
class OnStack<string mnemonic, dag ins = (ins), string first = "">
    : Op<mnemonic, (outs), ins, first = first>, Effects;

// A format in memory, with its AT&T suffix.
class X87Format<int size, string suffix> {
  int Bits = size;
  Memory Mem = !cast<Memory>("mem" # size);
  string Suffix = suffix;
}
class X87Float<int size, string suffix> : X87Format<size, suffix> {
  RegisterClass Reg = !cast<RegisterClass>("RFP" # size);
}

def Float32 : X87Float<32, "s">;
def Float64 : X87Float<64, "l">;
def Float80 : X87Float<80, "t">;
def Int16 : X87Format<16, "s">;
def Int32 : X87Format<32, "l">;
def Int64 : X87Format<64, "ll">;

defvar X87Floats = [Float32, Float64, Float80];
defvar X87Integers = [Int16, Int32, Int64];

// Where the destination is not the top of the stack, AT&T syntax swaps the mnemonics of an operation
// and its reverse. `intoOther` is the one to use there.
multiclass X87Binary<string intoOther = !tolower(NAME), bit reversed = 0> {
  defvar op = !tolower(NAME);
  foreach f = X87Floats in {
    defvar result = (outs f.Reg:$dst);
    if !not(reversed) then
      def _Fp # f.Bits : Placeholder<result, (ins f.Reg:$src1, f.Reg:$src2)>;
    foreach m = [Float32, Float64] in
      if !le(m.Bits, f.Bits) then
        def _Fp # f.Bits # "m" # !if(!eq(m, f), "", !cast<string>(m.Bits))
            : Placeholder<result, (ins f.Reg:$src1, m.Mem:$src2)>, Loads;
    foreach i = [Int16, Int32] in
      def _FpI # i.Bits # "m" # f.Bits : Placeholder<result, (ins f.Reg:$src1, i.Mem:$src2)>, Loads;
  }
  foreach m = [Float32, Float64] in
    def _F # m.Bits # "m" : OnStack<"f" # op # m.Suffix, (ins m.Mem:$src)>, Loads;
  foreach i = [Int16, Int32] in
    def _FI # i.Bits # "m" : OnStack<"fi" # op # i.Suffix, (ins i.Mem:$src)>, Loads;
  def _FST0r : X86Inst<(outs), (ins RST:$src), "f" # op # "\t$src, %st">, Effects;
  def _FrST0 : OnStack<"f" # intoOther, (ins RST:$dst), "%st">;
  def _FPrST0 : OnStack<"f" # intoOther # "p", (ins RST:$dst), "%st">;
}

defm ADD : X87Binary<"add">, X87Math;
defm MUL : X87Binary<"mul">, X87Math;
defm SUB : X87Binary<"subr">, X87Math;
defm DIV : X87Binary<"divr">, X87Math;
defm SUBR : X87Binary<"sub", reversed = 1>, X87Math;
defm DIVR : X87Binary<"div", reversed = 1>, X87Math;

multiclass X87Unary {
  foreach f = X87Floats in
    def _Fp # f.Bits : Placeholder<(outs f.Reg:$dst), (ins f.Reg:$src)>;
  def _F : OnStack<"f" # !tolower(NAME)>;
}
defm ABS : X87Unary, X87Status;
defm CHS : X87Unary, X87Status;
defm SQRT : X87Unary, X87Math;

foreach name = ["F2XM1", "FCOS", "FPATAN", "FPREM", "FPREM1", "FPTAN", "FRNDINT", "FSCALE", "FSIN",
                "FSINCOS", "FXTRACT", "FYL2X", "FYL2XP1", "FCOMPP"] in
  def name : OnStack<!tolower(name)>, X87Math;

// Loads and stores. A name has the register's size and the size in memory, in the order of the move
// for loads and for floating-point stores. ST_FpP also pops.
foreach f = X87Floats in {
  foreach m = X87Floats in
    if !le(m.Bits, f.Bits) then {
      defvar same = !eq(m, f);
      let canFoldAsLoad = same in
      def LD_Fp # m.Bits # "m" # !if(same, "", !cast<string>(f.Bits))
          : Placeholder<(outs f.Reg:$dst), (ins m.Mem:$src)>, Loads, X87Math;
      defvar store = f.Bits # "m" # !if(same, "", !cast<string>(m.Bits));
      def ST_FpP # store : Placeholder<(outs), (ins m.Mem:$dst, f.Reg:$src)>, Stores, X87Math;
      if !ne(m, Float80) then
        def ST_Fp # store : Placeholder<(outs), (ins m.Mem:$dst, f.Reg:$src)>, Stores, X87Math;
    }
  foreach i = X87Integers in {
    defvar sizes = i.Bits # "m" # f.Bits;
    defvar store = (ins i.Mem:$dst, f.Reg:$src);
    def ILD_Fp # sizes : Placeholder<(outs f.Reg:$dst), (ins i.Mem:$src)>, Loads, X87Controlled;
    def IST_Fp # sizes : Placeholder<(outs), store>, Stores, X87Math;
    def ISTT_Fp # sizes : Placeholder<(outs), store>, Stores, X87Math;
    // Truncation without SSE3 changes the rounding mode around a store.
    def FP # f.Bits # _TO_INT # i.Bits # _IN_MEM : Placeholder<(outs), store>, Stores, WritesFlags, Expanded;
  }
  foreach constant = [0, 1] in
    def LD_Fp # constant # f.Bits : Placeholder<(outs f.Reg:$dst)>, X87Math, Remat;

  def LD_F # f.Bits # m : OnStack<"fld" # f.Suffix, (ins f.Mem:$src)>, Loads, X87Math;
  def ST_FP # f.Bits # m : OnStack<"fstp" # f.Suffix, (ins f.Mem:$dst)>, Stores, X87Math;
  if !ne(f, Float80) then
    def ST_F # f.Bits # m : OnStack<"fst" # f.Suffix, (ins f.Mem:$dst)>, Stores, X87Math;
}

foreach i = X87Integers in {
  def ILD_F # i.Bits # m : OnStack<"fild" # i.Suffix, (ins i.Mem:$src)>, Loads, X87Controlled;
  def IST_FP # i.Bits # m : OnStack<"fistp" # i.Suffix, (ins i.Mem:$dst)>, Stores, X87Math;
  def ISTT_FP # i.Bits # m : OnStack<"fisttp" # i.Suffix, (ins i.Mem:$dst)>, Stores, X87Math;
  if !ne(i, Int64) then
    def IST_F # i.Bits # m : OnStack<"fist" # i.Suffix, (ins i.Mem:$dst)>, Stores, X87Math;
}

def LD_F0 : OnStack<"fldz">, X87Controlled;
def LD_F1 : OnStack<"fld1">, X87Controlled;
foreach name = ["FLDL2E", "FLDL2T", "FLDLG2", "FLDLN2", "FLDPI"] in
  def name : OnStack<!tolower(name)>, X87Controlled;
def LD_Frr : OnStack<"fld", (ins RST:$src)>, X87Math;
def ST_Frr : OnStack<"fst", (ins RST:$dst)>, X87Math;
def ST_FPrr : OnStack<"fstp", (ins RST:$dst)>, X87Math;
def XCH_F : OnStack<"fxch", (ins RST:$src)>, X87Controlled;

// Additions at full precision, whatever the control word says.
def FP80_ADDr : Placeholder<(outs RFP80:$dst), (ins RFP80:$src1, RFP80:$src2)>, WritesFlags, Expanded;
def FP80_ADDm32 : Placeholder<(outs RFP80:$dst), (ins RFP80:$src1, mem32:$src2)>,
                  WritesFlags, Expanded, Loads;

// Comparisons. Those with an I set EFLAGS, and those with a U accept a quiet NaN.
foreach name = ["COM", "UCOM"] in {
  foreach f = X87Floats in {
    defvar inputs = (ins f.Reg:$src1, f.Reg:$src2);
    def name # "_Fpr" # f.Bits : Placeholder<(outs), inputs>, X87Math;
    let Defs = [EFLAGS, FPSW] in
    def name # "_FpIr" # f.Bits : Placeholder<(outs), inputs>, X87Math;
  }
  let Defs = [EFLAGS, FPSW], Uses = [ST0, FPCW] in
  foreach pop = ["", "P"] in
    def name # "_FI" # pop # "r"
        : X86Inst<(outs), (ins RST:$src), !tolower("f" # name # "i" # pop) # "\t$src, %st">,
          X87Math, Effects;
}
foreach pop = ["", "P"] in {
  defvar p = !tolower(pop);
  def COM # pop # _FST0r : OnStack<"fcom" # p, (ins RST:$src)>, X87Math;
  let Uses = [ST0, FPCW] in
  def UCOM_F # pop # r : OnStack<"fucom" # p, (ins RST:$src)>, X87Math;
  foreach m = [Float32, Float64] in
    def FCOM # pop # m.Bits # "m" : OnStack<"fcom" # p # m.Suffix, (ins m.Mem:$src)>, Loads, X87Math;
  foreach i = [Int16, Int32] in
    def FICOM # pop # i.Bits # "m" : OnStack<"ficom" # p # i.Suffix, (ins i.Mem:$src)>, Loads, X87Math;
}
let Uses = [ST0, FPCW] in
def UCOM_FPPr : OnStack<"fucompp">, X87Math;

foreach f = X87Floats in {
  def TST_Fp # f.Bits : Placeholder<(outs), (ins f.Reg:$src)>, X87Math;
  def XAM_Fp # f.Bits : Placeholder<(outs), (ins f.Reg:$src)>, X87Status, Effects;
}
def TST_F : OnStack<"ftst">, X87Math;
def XAM_F : OnStack<"fxam">, X87Status;

foreach cond = ["B", "BE", "E", "P", "NB", "NBE", "NE", "NP"] in {
  let Constraints = "$src1 = $dst" in
  foreach f = X87Floats in
    def CMOV # cond # _Fp # f.Bits : Placeholder<(outs f.Reg:$dst), (ins f.Reg:$src1, f.Reg:$src2)>,
                                     X87Status, ReadsFlags;
  // The unit calls parity "unordered".
  def CMOV # cond # _F
      : X86Inst<(outs), (ins RST:$src), "fcmov" # !tolower(!subst("P", "U", cond)) # "\t$src, %st">,
        X87Status, Effects;
}

// The unit's own state.
foreach name = ["FDECSTP", "FINCSTP", "FNCLEX", "FNOP", "WAIT"] in
  def name : OnStack<!tolower(name)>, X87Status;
foreach name = ["FFREE", "FFREEP"] in
  def name : OnStack<!tolower(name), (ins RST:$dst)>, X87Status;
def FNSTCW16m : OnStack<"fnstcw", (ins mem16:$dst)>, X87Controlled, Stores;
def FNSTSWm : OnStack<"fnstsw", (ins mem16:$dst)>, X87Status, Reads<[FPSW]>, Stores;
def FNSTSW16r : Op<"fnstsw", first = "%ax">, Writes<[AX, FPSW]>, Reads<[FPSW]>;
let Defs = [FPSW, FPCW] in {
  def FNINIT : OnStack<"fninit">;
  def FLDCW16m : OnStack<"fldcw", (ins mem16:$src)>, Loads;
  def FLDENVm : OnStack<"fldenv", (ins anymem:$src)>, Loads;
  def FRSTORm : OnStack<"frstor", (ins anymem:$src)>, Loads;
  def FSTENVm : OnStack<"fnstenv", (ins anymem:$dst)>, Stores, Reads<[FPSW, FPCW]>;
  def FSAVEm : OnStack<"fnsave", (ins anymem:$dst)>, Stores, Reads<[FPSW, FPCW]>;
}
