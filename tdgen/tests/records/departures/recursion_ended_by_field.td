// The test that ends a recursion may read a field, in an `!if` or in a `!cond`.
class Halves<int n> {
  bit Done = !le(n, 1);
  list<int> All = !if(Done, [n], [n] # Halves<!srl(n, 1)>.All);
  int Steps = !cond(Done : 0, true : !add(1, Halves<!srl(n, 1)>.Steps));
}
def Twelve : Halves<12>;
//= Twelve.All = [12, 6, 3, 1]
//= Twelve.Steps = 3
