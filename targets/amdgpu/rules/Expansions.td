// What pseudo-instructions become after allocation. Wave.td turns scalar spills into lanes.

class Becomes<string from, dag operands, string to, dag newOperands = operands>
    : Expansion<Call<from, operands>.Is, [Call<to, newOperands>.Is]>;

// Nothing will be placed among the terminators any more.
foreach size = ["_B32", "_B64"] in {
  foreach op = ["S_MOV", "S_AND_SAVEEXEC"] in
    def : Becomes<op#size#"_term", (ins $dst, $a), op#size>;
  foreach op = ["S_AND", "S_OR", "S_XOR", "S_ANDN2"] in
    def : Becomes<op#size#"_term", (ins $dst, $a, $b), op#size>;
}

def ReturnAddress : TemplateRegister<(shl SGPR_64, 15)>;
def : Expansion<(SI_RETURN), [(S_SETPC_B64_return ReturnAddress)]>;

// A call's arguments lie above the stack pointer, which need not move for them.
def : Expansion<(ADJCALLSTACKUP $a, $b), []>;
def : Expansion<(ADJCALLSTACKDOWN $a, $b), []>;

// Vector spills. Those of one bank become those of either, which are halved until an access can move them.

class Piece<int first, int words> {
  SubRegIndex Index = !cast<SubRegIndex>(!interleave(WordIndices<first, words>.Names, "_"));
  string Name = "SI_SPILL_AV"#!mul(words, 32);
  dag Operands = (ins (Index $data), $slot, $sp, (add $offset, !mul(first, 4)));
}

multiclass VectorSpills<string action, string access> {
  defvar operands = (ins $data, $slot, $sp, $offset);
  foreach w = AllWidths in {
    defvar either = "SI_SPILL_AV"#w.Bits#action;
    foreach bank = ["V", "A"] in
      def : Becomes<"SI_SPILL_"#bank#w.Bits#action, operands, either>;

    if !le(w.Words, 4) then
      let When = [HasFlatStack] in
        def : Becomes<either, operands, "SCRATCH"#access#!if(!eq(w.Words, 1), "", "X"#w.Words)#"_SADDR",
                      (ins $data, $slot, $offset, 0)>;

    // A buffer interleaves the lanes word by word.
    if !eq(w.Words, 1) then {
      def : Becomes<either, operands, "BUFFER"#access#"_OFFSET",
                    (ins $data, ScratchDescriptor, $slot, $offset, 0, 0)>;
    } else {
      defvar low = !shl(1, !logtwo(!sub(w.Words, 1)));
      defvar pieces = [Piece<0, low>, Piece<low, !sub(w.Words, low)>];
      def : Expansion<Call<either, operands>.Is,
                      !foreach(piece, pieces, Call<piece.Name#action, piece.Operands>.Is)>;
    }
  }
}
defm : VectorSpills<"_SAVE", "_STORE_DWORD">;
defm : VectorSpills<"_RESTORE", "_LOAD_DWORD">;

let When = [HasFlatStack] in {
  def : Expansion<(SI_SPILL_V16_SAVE $data, $slot, $sp, $offset),
                  [(SCRATCH_STORE_SHORT_SADDR_t16 $data, $slot, $offset, 0)]>;
  def : Expansion<(SI_SPILL_V16_RESTORE $data, $slot, $sp, $offset),
                  [(SCRATCH_LOAD_SHORT_D16_SADDR_t16 $data, $slot, $offset, 0)]>;
}

// All lanes have a stack object at the same offset, so an access to one needs no address in a VGPR.

class UniformAccess<string name, dag kept = (ins)>
    : Becomes<name#"_OFFEN", !con((ins $data, $slot, $descriptor, 0, $offset, $cpol, $swz), kept),
              name#"_OFFSET", !con((ins $data, $descriptor, $slot, $offset, $cpol, $swz), kept)> {
  let OnlyForSlot = "slot";
}

defvar WideAccesses = ["DWORDX2", "DWORDX3", "DWORDX4"];
foreach type = NarrowLoads # WideAccesses in
  def : UniformAccess<"BUFFER_LOAD_"#type>;
foreach type = ["BYTE", "SHORT", "DWORD", "BYTE_D16_HI", "SHORT_D16_HI"] # WideAccesses in
  def : UniformAccess<"BUFFER_STORE_"#type>;
foreach type = HalfLoads in
  foreach half = ["_D16", "_D16_HI"] in
    def : UniformAccess<"BUFFER_LOAD_"#type#half, (ins $old)>;

// An object's address comes in an SGPR. The short encoding takes one only as its first source, and before
// gfx10 the long one takes no second SGPR beside it. The other source then goes through the result.

class SlotFirst<string from, dag sources, string to>
    : Expansion<Call<from, !con((ins $dst), sources)>.Is,
                [(V_MOV_B32_e32 $dst, $other), Call<to, (ins $dst, $slot, $dst)>.Is]> {
  let OnlyForSlot = "slot";
}

foreach op = ["V_ADD_U32", "V_AND_B32", "V_OR_B32"] in {
  def : SlotFirst<op#"_e32", (ins $other, $slot), op#"_e32">;
  defvar noClamp = !if(!eq(op, "V_ADD_U32"), (ins 0), (ins));
  let When = [WithoutFeature<FeatureGFX10Insts>] in
    foreach sources = [(ins $other, $slot), (ins $slot, $other)] in
      def : SlotFirst<op#"_e64", !con(sources, noClamp), op#"_e32">;
}
let When = [WithoutFeature<FeatureGFX10Insts>] in
  def : SlotFirst<"V_MUL_LO_U32_e64", (ins $other, $slot), "V_MUL_LO_U32_e64">;
