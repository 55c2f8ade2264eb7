// Arithmetic, logic, comparison and shifts on vectors of integers.
//
// The last letter of a name is the element: byte, word, doubleword or quadword.

// The operations that MMX has too.
defvar SharedSymmetric = [
  "PADDB", "PADDW", "PADDD", "PADDQ", "PADDSB", "PADDSW", "PADDUSB", "PADDUSW", "PAVGB", "PAVGW",
  "PMULLW", "PMULHW", "PMULHUW", "PMULHRSW", "PMULUDQ", "PMADDWD", "PSADBW",
  "PMINUB", "PMINSW", "PMAXUB", "PMAXSW", "PAND", "POR", "PXOR"
];
defvar SharedOrdered = [
  "PSUBB", "PSUBW", "PSUBD", "PSUBQ", "PSUBSB", "PSUBSW", "PSUBUSB", "PSUBUSW",
  "PHADDW", "PHADDD", "PHADDSW", "PHSUBW", "PHSUBD", "PHSUBSW", "PMADDUBSW",
  "PSIGNB", "PSIGNW", "PSIGND", "PCMPGTB", "PCMPGTW", "PCMPGTD", "PANDN",
  "PACKSSWB", "PACKSSDW", "PACKUSWB"
];
defvar SharedEquality = ["PCMPEQB", "PCMPEQW", "PCMPEQD"];
defvar SharedAbsolute = ["PABSB", "PABSW", "PABSD"];
defvar SharedShifts = ["PSLLW", "PSLLD", "PSLLQ", "PSRLW", "PSRLD", "PSRLQ", "PSRAW", "PSRAD"];

foreach name = SharedSymmetric # SharedEquality in
  defm name : Binary<Symmetric>;
foreach name = SharedOrdered in
  defm name : Binary;
foreach name = SharedAbsolute in
  defm name : Unary;

// SSE4.1 and SSE4.2.
foreach name = ["PMULLD", "PMULDQ", "PCMPEQQ", "PMINSB", "PMINUW", "PMINSD", "PMINUD",
                "PMAXSB", "PMAXUW", "PMAXSD", "PMAXUD"] in
  defm name : Binary<Symmetric>;
defm PCMPGTQ : Binary;
defm PACKUSDW : Binary;
defm MPSADBW : Binary<after = Control>;
defm PHMINPOSUW : Unary<Only128>;

foreach stem = ["PMOVSX", "PMOVZX"] in {
  foreach elements = ["BW", "WD", "DQ"] in
    defm stem # elements : Widening<2>;
  foreach elements = ["BD", "WQ"] in
    defm stem # elements : Widening<4>;
  defm stem # "BQ" : Widening<8>;
}

foreach e = AllEncodings in {
  defvar result = (outs e.Reg:$dst);
  defm e.Prefix # "PTEST" # e.Suffix : FlagTest<e.Prefix # "ptest", e>;

  // One count for all elements. It is in an XMM register at either width.
  foreach name = SharedShifts in
    defm e.Prefix # name # e.Suffix : RegMem<!tolower(e.Prefix # name), result, (ins e.Reg:$src1),
                                             !if(e.Wide, VEX128, e), tied = e.Tied>;
  foreach name = SharedShifts # ["PSLLDQ", "PSRLDQ"] in
    def e.Prefix # name # e.Suffix # "ri"
        : Op<!tolower(e.Prefix # name), result, (ins e.Reg:$src1, i8imm:$imm), e.Tied>;
}

// A count for each element.
foreach name = ["PSLLVD", "PSLLVQ", "PSRLVD", "PSRLVQ", "PSRAVD"] in
  defm name : Binary<Ordered, OnlyVEX>;

// String comparisons, which take unaligned memory in both encodings. E has the lengths in EAX and
// EDX, while I stops at a zero; the result is an index or a mask.
multiclass StringCompare<list<Register> lengths> {
  foreach e = Only128 in
    foreach result = [ECX, XMM0] in {
      defvar name = e.Prefix # NAME # !if(!eq(result, ECX), "I", "M");
      defm name : RegMem<!tolower(name), (outs), (ins VR128:$src1), low128, Control, forms = WithControl>,
                  Writes<[result, EFLAGS]>, Reads<lengths>;
    }
}
defm PCMPESTR : StringCompare<[EAX, EDX]>;
defm PCMPISTR : StringCompare<[]>;
