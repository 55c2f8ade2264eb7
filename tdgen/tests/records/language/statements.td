class Item<int n> { int N = n; bit Hot = false; }
class Tag<string s> { string Label = s; }

multiclass Forms<int n> {
  def rr : Item<n>;
  let Hot = true in def "V" # NAME : Item<!add(n, 1)>;
  if !gt(n, 5) then def big : Item<n>; else def small : Item<n>;
  assert !ge(n, 0), "n cannot be negative";
}
multiclass Sizes<list<int> sizes> : Forms<0> {
  foreach size = sizes in {
    defvar twice = !mul(size, 2);
    defm _ # size : Forms<twice>;
  }
}

defset list<Item> Adds = {
  defm ADD : Sizes<[1, 4]>, Tag<"add">;
}
//= ADDrr.N = 0
//= ADD_4rr.N = 8
//= VADD_1.Hot = 1
//= ADD_1small.Label = "add"
//= ADD_4big.N = 8

// A `let` around a `defm` comes after everything in the multiclass.
let Hot = false in defm SUB : Forms<1>;
//= VSUB.Hot = 0

foreach i = {0, 3...2} in foreach j = 1-1 in def R#i#_#j : Item<!add(i, j)>;
foreach i = []<int> in def Never;

def Totals {
  int Adds_ = !size(Adds);                        //= 9
  list<Item> Rs = !instances<Item>("^R");         //= [R0_1, R2_1, R3_1]
  bit HasNever = !exists<Item>("Never");          //= 0
}

defvar Level = 1;
if !eq(Level, 0) then def Pick : Item<0>;
else if !eq(Level, 1) then { defvar Level = 7; def Pick : Item<Level>; }
else def Pick : Item<2>;
//= Pick.N = 7

// As the argument of a multiclass's parent, `!instances` waits for the def.
multiclass Count<list<Tag> tags> { def NAME : Item<!size(tags)>; }
multiclass CountLate : Count<!instances<Tag>("^Late")>;
def Late : Tag<"late">;
defm Counted : CountLate;
//= Counted.N = 1

dump "a dump changes no record";
