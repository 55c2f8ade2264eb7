// The System V calling convention. `long double` needs x87 and has no class.

// Values as wide as their registers are loaded and stored as they are spilled.
def : ValueClass<i8, GR8>;
def : ValueClass<i16, GR16>;
def : ValueClass<i32, GR32>;
def : ValueClass<i64, GR64>;
let When = [WithFeature<FeatureSSE2>] in {
  def : ValueClass<f32, FR32>;
  def : ValueClass<f64, FR64>;
  def : ValueClass<f128, VR128>;
  def : ValueClass<v2i64, VR128>;
}
let When = [WithFeature<FeatureAVX>] in
def : ValueClass<v4i64, VR256>;

def : Extends<i8, i32, (MOVSX32rr8 $dst, $src), (MOVZX32rr8 $dst, $src)>;
def : Extends<i16, i32, (MOVSX32rr16 $dst, $src), (MOVZX32rr16 $dst, $src)>;

// Places one scalar, or one eightbyte of an aggregate.
class SysVRegisters<list<Register> integers, int vectors> : CallingConv<[
  CCIfType<[i8, i16], CCPromoteToType<i32>>,
  CCIfType<[i32, i64], CCAssignToReg<integers>>,
  CCIfType<[f32, f64, f128, v2i64], CCAssignToReg<Sequence<"XMM", vectors>.Regs>>,
  CCIfType<[v4i64], CCAssignToReg<Sequence<"YMM", vectors>.Regs>>
]>;

// A value is in registers as a whole or not at all. A result that is not goes to an address instead.
class SysV<CallingConv registers> : CallingConv<[
  CCIfLargerThan<16, CCIfArgVarArg<CCPassByVal<8, 8>>>,
  CCIfAlignedTo<16, CCSplitIntoFields<1, registers>>,
  CCIfLargerThan<16, CCIfAggregate<CCPassByVal<8, 8>>>,
  CCIfAggregate<CCSplitIntoWords<i64, registers, f64>>,
  CCIfType<[i128], CCSplitIntoWords<i64, registers>>,
  CCDelegateTo<registers>,
  CCIfType<[i32], CCAssignToStack<8, 8>>,
  CCPassByVal<8, 8>
]>;

def SysVArguments : SysV<SysVRegisters<[RDI, RSI, RDX, RCX, R8, R9], 8>>;
def SysVResults : SysV<SysVRegisters<[RAX, RDX], 2>>;

def : CallRule<i64, SysVArguments, SysVResults, CSR_64, (CALL64pcrel32 $callee), (RET 0)> {
  let CallIndirect = (CALL64r $callee);
  let AddressOf = (LEA64r $dst, $slot, 1, $noreg, $offset, $noreg);
  // An upper bound on the vector registers that hold arguments.
  let BeforeVariadicCall = [(MOV8ri AL, 8)];
  let ReturnsAddress = true;
}
