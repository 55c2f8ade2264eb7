// Instructions that use a stack slot in place of a spilled register.

def : SlotAddress<(ins $slot, 1, $noreg, $offset, $noreg)>;

def OptimizesForSize : WhenAny<[WithAttribute<"optsize">, WithAttribute<"minsize">]>;

// Each instruction that is marked as a memory form gives one rule.
foreach form = !instances<MemoryFormOf>() in {
  defvar memory = !cast<Instruction>(form);
  defvar register = !cast<Instruction>(form.RegisterForm);
  defvar bytes = form.Access.Bytes;
  let Alignment = form.Access.Align in
  if !and(memory.mayLoad, memory.mayStore) then
    def : FoldsLoadAndStore<register, memory, bytes>;
  else if memory.mayStore then
    def : FoldsStore<register, memory, bytes>;
  else {
    defvar inputs = register.InOperandList;
    defvar input = !filter(i, !range(!size(inputs)), !eq(!getdagname(inputs, i), form.MemoryOperand));
    defvar reluctant = !if(!isa<PartialUpdate>(form), !cast<PartialUpdate>(form).PrefersRegister, false);
    let When = !if(reluctant, [OptimizesForSize], []<RuleCondition>) in
    def : FoldsLoad<register, memory, !add(!size(register.OutOperandList), input[0]), bytes>;
  }
}

class Named<string name> { Instruction Inst = !cast<Instruction>(name); }

// In memory, an OR of disjoint bits has no use for LEA.
foreach w = AllWidths in {
  defvar disjoint = "ADD" # w.Bits # "r";
  defvar or = "OR" # w.Bits;
  foreach form = ["r", w.ImmForm] in
    def : FoldsLoadAndStore<Named<disjoint # form # "_DB">.Inst, Named<or # "m" # form>.Inst, w.Mem.Bytes>;
  def : FoldsLoad<Named<disjoint # "r_DB">.Inst, Named<or # "rm">.Inst, 2, w.Mem.Bytes>;
}

// A move between register files, with one side in memory, is the other side's load or store.
multiclass FoldsAcrossFiles<string toScalar, string toInteger, string scalarMove, Width w> {
  defvar integerMove = "MOV" # w.Bits;
  def : FoldsLoad<Named<toScalar>.Inst, Named<scalarMove # "rm_alt">.Inst, 1, w.Mem.Bytes>;
  def : FoldsStore<Named<toScalar>.Inst, Named<integerMove # "mr">.Inst, w.Mem.Bytes>;
  def : FoldsLoad<Named<toInteger>.Inst, Named<integerMove # "rm">.Inst, 1, w.Mem.Bytes>;
  def : FoldsStore<Named<toInteger>.Inst, Named<scalarMove # "mr">.Inst, w.Mem.Bytes>;
}

foreach move = ["MOV", "VMOV"] in {
  defm : FoldsAcrossFiles<move # "DI2SSrr", move # "SS2DIrr", move # "SS", Long>;
  defm : FoldsAcrossFiles<move # "64toSDrr", move # "SDto64rr", move # "SD", Quad>;
  // The low half of the second input replaces one half of the first.
  def : FoldsLoad<Named<move # "SDrr">.Inst, Named<move # "LPDrm">.Inst, 2, 8>;
  def : FoldsLoad<Named<move # "LHPSrr">.Inst, Named<move # "HPSrm">.Inst, 2, 8>;
}
