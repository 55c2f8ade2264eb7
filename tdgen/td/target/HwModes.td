// Hardware modes let one description serve variants of a machine, such as 32 and 64 bits.

/// A variant of the machine in which sizes or operand classes differ.
class HwMode<list<Predicate> predicates> {
  list<Predicate> Predicates = predicates;
}

/// In force when no other mode is, and the fallback for a mode that a choice of sizes leaves out.
def DefaultMode : HwMode<[]>;

/// A choice by mode. Each subclass has a list `Objects` that runs parallel to `Modes`.
class HwModeSelect<list<HwMode> modes, int objectCount> {
  list<HwMode> Modes = modes;
  assert !eq(!size(modes), objectCount),
         "a choice by hardware mode lists " # !size(modes) # " modes but " # objectCount # " values";
}

class ValueTypeByHwMode<list<HwMode> modes, list<ValueType> types>
    : HwModeSelect<modes, !size(types)>, ValueType<0> {
  list<ValueType> Objects = types;
}

/// The sizes of a register and of its spill slot, and the slot's alignment, in bits.
class RegInfo<int regSize, int spillSize, int spillAlignment> {
  int RegSize = regSize;
  int SpillSize = spillSize;
  int SpillAlignment = spillAlignment;
}

class RegInfoByHwMode<list<HwMode> modes = [], list<RegInfo> infos = []>
    : HwModeSelect<modes, !size(infos)> {
  list<RegInfo> Objects = infos;
}

/// Where a sub-register lies in its register, in bits.
class SubRegRange<int size, int offset = 0> {
  int Size = size;
  int Offset = offset;
}

class SubRegRangeByHwMode<list<HwMode> modes = [], list<SubRegRange> ranges = []>
    : HwModeSelect<modes, !size(ranges)> {
  list<SubRegRange> Objects = ranges;
}
