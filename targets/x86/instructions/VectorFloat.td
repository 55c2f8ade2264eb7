// Floating-point arithmetic, logic and comparison, on vectors and on scalars.

// An operation on every element, on a scalar and, if it has `laneForm`, on a vector's first element.
multiclass FloatBinary<Symmetry symmetry, string stem, dag after = (ins), bit laneForm = 1> {
  defvar forms = !if(!empty(after), ["rr", "rm"], WithControl);
  foreach p = Precisions in {
    defm NAME # p.Packed : Binary<symmetry, AllEncodings, after, stem # p.Packed>;
    foreach e = Only128 in
      defm e.Prefix # NAME # p.Scalar : RegMem<!tolower(e.Prefix # stem # p.Scalar), (outs p.Reg:$dst),
                                               (ins p.Reg:$src1), p, after, e.Tied, symmetry, forms>;
    if laneForm then
      defm NAME # p.Scalar : OnFirstLane<stem # p.Scalar, p.Lane, after, forms>;
  }
}

foreach name = ["ADD", "MUL"] in
  defm name : FloatBinary<Symmetric, name>, FPMath;
foreach name = ["SUB", "DIV"] in
  defm name : FloatBinary<Ordered, name>, FPMath;
// These return the second input for a NaN or two zeros. The C forms promise that neither occurs.
foreach name = ["MIN", "MAX"] in {
  defm name : FloatBinary<Ordered, name>, FPMath;
  defm name # "C" : FloatBinary<Symmetric, name, laneForm = 0>, FPMath;
}
defm CMP : FloatBinary<Adjustable, "CMP", Control>, FPMath;

// Sets EFLAGS from two inputs.
multiclass FlagTest<string mnemonic, RegOrMem rm, list<string> forms = ["rr", "rm"]> {
  defm NAME : RegMem<!tolower(mnemonic), (outs), (ins rm.Reg:$src1), rm, forms = forms>, WritesFlags;
}

foreach p = Precisions in {
  foreach name = ["ADDSUB", "HADD", "HSUB"] in
    defm name # p.Packed : Binary, FPMath;
  foreach name = ["AND", "OR", "XOR"] in
    defm name # p.Packed : Binary<Symmetric>;
  defm ANDN # p.Packed : Binary;

  defm SQRT # p.Packed : Unary<forms = ["r", "m"]>, FPMath;
  defm SQRT # p.Scalar : ScalarUnary<"sqrt" # p.Scalar, p, p, p.Lane, forms = ["r", "m"]>, FPMath;
  defm ROUND # p.Packed : Unary<AllEncodings, Control, ["ri", "mi"]>, FPMath;
  defm ROUND # p.Scalar : ScalarUnary<"round" # p.Scalar, p, p, p.Lane, Control, ["ri", "mi"]>, FPMath;

  foreach stem = ["COMI", "UCOMI", "VCOMI", "VUCOMI"] in {
    defvar name = stem # p.Scalar;
    defm name : FlagTest<name, p>, FPMath;
    defm name : FlagTest<name, p.Lane, ["rr_Int", "rm_Int"]>, FPMath;
  }
  foreach e = OnlyVEX in
    defm VTEST # p.Packed # e.Suffix : FlagTest<"vtest" # p.Packed, e>;
}

// Estimates of 1/x and 1/sqrt(x).
foreach name = ["RCP", "RSQRT"] in {
  defm name # "PS" : Unary<forms = ["r", "m"]>;
  defm name # "SS" : ScalarUnary<name # "SS", Single, Single, Single.Lane, forms = ["r", "m"]>;
}

// Dot products.
defm DPPS : Binary<Symmetric, AllEncodings, Control>, FPMath;
defm DPPD : Binary<Symmetric, Only128, Control>, FPMath;
