// The classes from which all instructions are built.
//
// An opcode's name is its mnemonic, its width and one letter for each operand: r for a register,
// m for memory and i for an immediate.

class X86Inst<dag outs, dag ins, string asm> : Instruction {
  let Namespace = "X86";
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = asm;
  let UseNamedOperandTable = 1;
  let mayLoad = 0;
  let mayStore = 0;
  let hasSideEffects = 0;
}

// An instruction whose text is its operands from last to first, after the fixed operand `first`.
// If it is `tied`, its first input is also its result and is printed once. A condition is part of
// the mnemonic.
class Op<string mnemonic, dag outs = (outs), dag ins = (ins), bit tied = 0, string first = "">
    : X86Inst<outs, ins, ""> {
  defvar results = !foreach(i, !range(!size(outs)), "$" # !getdagname(outs, i));
  defvar inputs = !foreach(i, !range(!if(tied, 1, 0), !size(ins)), "$" # !getdagname(ins, i));
  defvar printed = !filter(name, results # inputs # [first], !not(!or(!eq(name, "$cond"), !empty(name))));
  defvar reversed = !foldl([]<string>, printed, rest, name, [name] # rest);
  let AsmString = mnemonic # !if(!empty(printed), "", "\t" # !interleave(reversed, ", "));
  let Constraints = !if(tied, "$" # !getdagname(ins, 0) # " = $dst", "");
}

// Stands for other instructions and is expanded after allocation. `asm` is the expansion, where it
// is one fixed line.
class Placeholder<dag outs = (outs), dag ins = (ins), string asm = ""> : X86Inst<outs, ins, asm> {
  let isCodeGenOnly = 1;
}

// A placeholder that LLVM also flags as a pseudo-instruction.
class Pseudo<dag outs = (outs), dag ins = (ins), string asm = ""> : Placeholder<outs, ins, asm> {
  let isPseudo = 1;
}

// Traits, listed after an instruction's class.
class Loads { bit mayLoad = 1; }
class Stores { bit mayStore = 1; }
class Updates : Loads, Stores;
class Effects { bit hasSideEffects = 1; }
class Opaque : Updates, Effects;
class Reads<list<Register> regs> { list<Register> Uses = regs; }
class Writes<list<Register> regs> { list<Register> Defs = regs; }
class ReadsFlags : Reads<[EFLAGS]>;
class WritesFlags : Writes<[EFLAGS]>;
class Remat { bit isReMaterializable = 1; }
class Cheap : Remat { bit isAsCheapAsAMove = 1; }
class PlainLoad : Loads, Remat { bit canFoldAsLoad = 1; }
class Expanded { bit usesCustomInserter = 1; }

// Marks an instruction as `registerForm` with its operand `operand` in memory. It must compute the
// same result when that register's low `mem.Bytes` bytes are there, as rules/Folds.td relies on it.
class MemoryFormOf<string registerForm, string operand, Memory mem> {
  string RegisterForm = registerForm;
  string MemoryOperand = operand;
  Memory Access = mem;
}

// How the register form of an instruction treats its first two inputs.
class Symmetry<bit commutable, bit free> {
  bit Commutable = commutable;
  bit Free = free;
}
def Ordered : Symmetry<0, 0>;
def Symmetric : Symmetry<1, 1>;
/// They swap only with a change of opcode or immediate.
def Adjustable : Symmetry<1, 0>;

class Commutes<Symmetry symmetry = Symmetric> {
  bit isCommutable = symmetry.Commutable;
  bit SwapsFreely = symmetry.Free;
}

// The two forms of an instruction that reads `rm` between the inputs `before` and `after`.
// `folds` is off where the memory form computes something else.
multiclass RegMem<string mnemonic, dag outs, dag before, RegOrMem rm, dag after = (ins),
                  bit tied = 0, Symmetry symmetry = Ordered, list<string> forms = ["rr", "rm"],
                  bit folds = 1> {
  defvar name = "src" # !if(!empty(before), "", !cast<string>(!add(!size(before), 1)));
  defvar inRegister = !con(before, !dag(ins, [rm.Reg], [name]), after);
  defvar inMemory = !con(before, !dag(ins, [rm.Mem], [name]), after);
  def NAME # forms[0] : Op<mnemonic, outs, inRegister, tied>, Commutes<symmetry>;
  if folds then
    def NAME # forms[1] : Op<mnemonic, outs, inMemory, tied>, Loads,
                          MemoryFormOf<NAME # forms[0], name, rm.Mem>;
  else
    def NAME # forms[1] : Op<mnemonic, outs, inMemory, tied>, Loads;
}

// The two forms of an instruction that changes `rm` in place, given the inputs `others`.
multiclass InPlace<string mnemonic, RegOrMem rm, string form = "", dag others = (ins),
                   string first = "", Symmetry symmetry = Ordered, bit hasLEA = 0> {
  let isConvertibleToThreeAddress = hasLEA in
  def NAME # "r" # form : Op<mnemonic, (outs rm.Reg:$dst), !con((ins rm.Reg:$src1), others), 1, first>,
                          Commutes<symmetry>;
  def NAME # "m" # form : Op<mnemonic, (outs), !con((ins rm.Mem:$dst), others), 0, first>, Updates,
                          MemoryFormOf<NAME # "r" # form, "dst", rm.Mem>;
}

// An integer operand size.
class Width<int size, string suffix, Register accumulator, Operand imm>
    : RegOrMem<!cast<RegisterClass>("GR" # size), !cast<Memory>("mem" # size)> {
  int Bits = size;
  string Suffix = suffix;
  Register Accumulator = accumulator;
  Operand Imm = imm;
  // 64-bit operations take a 32-bit immediate, and their names say so.
  string ImmForm = !if(!eq(size, 64), "i32", "i");
}

def Byte : Width<8, "b", AL, i8imm>;
def Word : Width<16, "w", AX, i16imm>;
def Long : Width<32, "l", EAX, i32imm>;
def Quad : Width<64, "q", RAX, i32imm>;

defvar AllWidths = [Byte, Word, Long, Quad];
defvar FromWord = [Word, Long, Quad];
defvar FromLong = [Long, Quad];
