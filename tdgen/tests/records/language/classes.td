deftype Mask = bits<2>;
deftype Masks = list<Mask>;

class Later;
class Holder { list<Later> Items = []; }
class Later { int N = 1; }

class Unit<int size, int bytes = !div(size, 8), string label = "u" # size> {
  int Bytes = bytes;
  string Label = label;
  string Own = NAME;
  int Double = !mul(Bytes, 2);
  Masks Lanes = [1, 3];
}

def Defaults : Unit<32>;
//= Defaults.Bytes = 4
//= Defaults.Label = "u32"
//= Defaults.Own = "Defaults"
//= Defaults.Lanes = [{ 0, 1 }, { 1, 1 }]
def Named : Unit<8, label = "byte">;
//= Named.Label = "byte"

// Fields that use a field see its last value. The body comes after the `let` around it.
let Bytes = 5, Label = "outer" in def Overridden : Unit<8> { let Label = "inner"; }
//= Overridden.Double = 10
//= Overridden.Label = "inner"

// Of two parents, the later wins. Declaring a field again resets it.
class Cheap { int Cost = 1; int Size = 1; }
class Dear { int Cost = 9; }
def Mixed : Cheap, Dear { int Size; }
//= Mixed.Cost = 9
//= Mixed.Size = ?

// Equal arguments give one anonymous def.
def Instances {
  Unit First = Unit<16>;                          //= anonymous_0
  Unit Again = Unit<16>;                          //= anonymous_0
  Unit ByName = Unit<size = 16>;                  //= anonymous_1
  int Bytes = Unit<64>.Bytes;                     //= 8
}

class Factorial<int n> { int Value = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.Value)); }
def Five : Factorial<5>;
//= Five.Value = 120

def Questions {
  defvar name = "Mix" # "ed";
  bit IsDear = !isa<Dear>(Mixed);                 //= 1
  bit IsUnit = !isa<Unit>(Mixed);                 //= 0
  bit Exists = !exists<Cheap>(name);              //= 1
  bit Absent = !exists<Cheap>("Nobody");          //= 0
  int Cost = !cast<Dear>(name).Cost;              //= 9
  list<Unit> Units = !instances<Unit>("^[DN]");   //= [Defaults, Named]
}

class Link { Link Next; }
def Ring : Link { let Next = Ring; }
//= Ring.Next = Ring

def Open {
  int Missing;
  field int Waiting = !add(Missing, 1);           //= !add(Missing, 1)
}
