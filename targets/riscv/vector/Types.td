// The register groupings (LMUL) and element widths (SEW) that a vector instruction comes in.
//
// The machine has one opcode for all of them and takes both from `vtype`. The allocator has to know
// which registers an operand covers, so there is a pseudo instruction for each grouping.

// Groupings by rank: each is twice the one before.
defvar LmulNames = ["MF8", "MF4", "MF2", "M1", "M2", "M4", "M8"];
defvar LmulClasses = [VR, VR, VR, VR, VRM2, VRM4, VRM8];

// The kinds of an instruction's second source. They index `Operands` and `Letters` below.
defvar Vector = 0;
defvar Scalar = 1;
defvar Signed = 2;
defvar Unsigned = 3;
defvar Float = 4;

/// The grouping of rank `rank`, with elements of `sew` bits, or of any width if that is 0.
class VType<int rank, int sew = 0, bit namesSew = !ne(sew, 0)> {
  int Rank = rank;
  int Sew = sew;
  string Lmul = LmulNames[rank];
  /// How an opcode's name ends.
  string Suffix = "_" # Lmul # !if(namesSew, "_E" # sew, "");

  VectorClass Regs = LmulClasses[rank];
  /// Whether as many elements of twice the width fit in a group, and that group.
  bit Widens = !and(!lt(rank, 6), !lt(sew, 64));
  VectorClass WideRegs = LmulClasses[!if(Widens, !add(rank, 1), rank)];

  list<DAGOperand> Operands = [Regs, GPR, simm5, uimm5,
                               !cond(!eq(sew, 16): FPR16, !eq(sew, 32): FPR32, true: FPR64)];
  list<string> Letters = ["V", "X", "I", "I", "FPR" # sew];
}

/// The groupings for each of `sews`. A fraction of a 64-bit register must hold at least one element.
class TypesOf<list<int> sews, bit namesSew = true> {
  list<VType> Types = !listflatten(!foreach(sew, sews,
      !foreach(rank, !range(!sub(!logtwo(sew), 3), 7), VType<rank, sew, namesSew>)));
}

class Widenable<list<VType> types> {
  list<VType> Types = !filter(type, types, type.Widens);
}

// Most opcodes are named by the grouping alone.
defvar Lmuls = !foreach(rank, !range(7), VType<rank>);
defvar FloatLmuls = !tail(Lmuls);
defvar NarrowLmuls = Widenable<Lmuls>.Types;
defvar NarrowFloatLmuls = Widenable<FloatLmuls>.Types;

// Those whose speed depends on the element width name that too.
defvar IntegerTypes = TypesOf<[8, 16, 32, 64]>.Types;
defvar FloatTypes = TypesOf<[16, 32, 64]>.Types;
defvar NarrowIntegerTypes = Widenable<IntegerTypes>.Types;
defvar NarrowFloatTypes = Widenable<FloatTypes>.Types;

// The element width shows only in the class of a floating-point source.
defvar FloatSourceTypes = TypesOf<[16, 32, 64], false>.Types;

// Masks are named by SEW / LMUL, the bits of a register for each element.
defvar MaskSuffixes = !foreach(log, !range(7), "_B" # !shl(1, log));
