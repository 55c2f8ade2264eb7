// The calling convention LP64D.

class NarrowInteger<ValueType type, Instruction save, Instruction restore> : ValueClass<type, GPR> {
  let Store = (save $src, $slot, $offset);
  let Load = (restore $dst, $slot, $offset);
}

def : NarrowInteger<i8, SB, LB>;
def : NarrowInteger<i16, SH, LH>;
def : NarrowInteger<i32, SW, LW>;
let When = [InHwMode<RV64>] in
def : ValueClass<i64, GPR>;
let When = [WithFeature<FeatureStdExtF>] in
def : ValueClass<f32, FPR32>;
let When = [WithFeature<FeatureStdExtD>] in
def : ValueClass<f64, FPR64>;

def : Extends<i8, i64, (PseudoSEXT_B $dst, $src), (ANDI $dst, $src, 255)>;
def : Extends<i16, i64, (PseudoSEXT_H $dst, $src), (PseudoZEXT_H $dst, $src)>;
// Bit 31 fills the upper half, even of an unsigned value.
def : Extends<i32, i64, (ADDIW $dst, $src, 0), (ADDIW $dst, $src, 0)>;

// The first `count` argument registers of each kind.
class ArgumentRegs<int count> {
  list<Register> Integers = !foreach(n, !range(10, !add(10, count)), !cast<Register>("X" # n));
  list<Register> Floats = !foreach(n, !range(10, !add(10, count)), !cast<Register>("F" # n # "_D"));
}

// Places a scalar in a register of its own kind.
class ByKind<ArgumentRegs regs> : CallingConv<[
  CCIfType<[f32, f64], CCAssignToReg<regs.Floats>>,
  CCIfType<[i8, i16, i32, i64], CCAssignToReg<regs.Integers>>
]>;

// Places a word. A value of two may lie half in the last register and half on the stack.
class AsWord<ArgumentRegs regs> : CallingConv<[
  CCIfType<[f32, f64], CCBitConvertToType<i64>>,
  CCIfSplit<CCIfAlignedTo<16, CCIfArgVarArg<CCAlignRegs<regs.Integers, 2>>>>,
  CCAssignToReg<regs.Integers>,
  CCIfSplit<CCIfAlignedTo<16, CCAssignToStack<8, 16>>>,
  CCAssignToStack<8, 8>
]>;

// Variadic arguments, and floats that find no register, are passed as integers are.
class AsIntegers<ArgumentRegs regs> : CallingConv<[
  CCIfAggregate<CCSplitIntoWords<i64, AsWord<regs>>>,
  CCIfType<[i128], CCSplitIntoWords<i64, AsWord<regs>>>,
  CCDelegateTo<AsWord<regs>>
]>;

class LP64D<ArgumentRegs regs> : CallingConv<[
  CCIfLargerThan<16, CCPassIndirect<i64>>,
  CCIfType<[i8, i16, i32], CCPromoteToType<i64>>,
  CCIfArgVarArg<CCDelegateTo<AsIntegers<regs>>>,
  CCIfType<[f32, f64], CCAssignToReg<regs.Floats>>,
  CCSplitIntoFields<2, ByKind<regs>>,
  CCDelegateTo<AsIntegers<regs>>
]>;

def LP64DArguments : LP64D<ArgumentRegs<8>>;
def LP64DResults : LP64D<ArgumentRegs<2>>;

let When = [InHwMode<RV64>, UsesDoubleAbi] in
def : CallRule<i64, LP64DArguments, LP64DResults, CSR_ILP32D_LP64D, (PseudoCALL $callee), (PseudoRET)> {
  let CallIndirect = (PseudoCALLIndirect $callee);
  let AddressOf = (ADDI $dst, $slot, $offset);
}
