// The arms of a `!cond` may mix `int` and `bits`, and fill part of a field.
class Shift<int amount> {
  int Long = 6;
  bits<6> Inst = 0b100001;
  let Inst{3-1} = !cond(!gt(amount, 7) : Long, true : 0b010);
}
def Far : Shift<9>;
def Near : Shift<1>;
//= Far.Inst = { 1, 0, 1, 1, 0, 1 }
//= Near.Inst = { 1, 0, 0, 1, 0, 1 }
