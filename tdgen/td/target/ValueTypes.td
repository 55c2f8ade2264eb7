// Types of the values that registers and operands hold. Only their sizes matter to allocation.

/// A type of `size` bits. For a scalable vector that is the least size.
class ValueType<int size> {
  int Size = size;
  int nElem = 1;
  ValueType ElementType = ?;
  bit isInteger = false;
  bit isFP = false;
  bit isVector = false;
  bit isScalable = false;
}

class VTInt<int size> : ValueType<size> { let isInteger = true; }
class VTFP<int size> : ValueType<size> { let isFP = true; }

class VTVec<int count, ValueType element> : ValueType<!mul(count, element.Size)> {
  let nElem = count;
  let ElementType = element;
  let isInteger = element.isInteger;
  let isFP = element.isFP;
  let isVector = true;
}

class VTScalableVec<int count, ValueType element> : VTVec<count, element> {
  let isScalable = true;
}

foreach size = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512] in
  def i#size : VTInt<size>;
foreach size = [16, 32, 64, 80, 128] in
  def f#size : VTFP<size>;
def bf16 : VTFP<16>;

foreach element = [i1, i8, i16, i32, i64, f16, bf16, f32, f64] in {
  foreach count = [1, 2, 3, 4, 8, 16, 32, 64] in
    def v#count#element : VTVec<count, element>;
  foreach count = [1, 2, 4, 8, 16, 32, 64] in
    def nxv#count#element : VTScalableVec<count, element>;
}
foreach element = [i32, f32] in
  foreach count = [5, 6, 7, 9, 10, 11, 12] in
    def v#count#element : VTVec<count, element>;

def x86mmx : ValueType<64>;
def x86amx : ValueType<8192>;

/// Contents without an interpretation, such as a register tuple's.
def untyped : ValueType<8>;
/// Not a value: a block or a label.
def OtherVT : ValueType<0>;
/// An integer as wide as a pointer.
def iPTR : ValueType<0>;
