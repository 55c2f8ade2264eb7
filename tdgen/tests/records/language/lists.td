defvar Tens = [0, 10, 20, 30, 40];

def Slices {
  int One = Tens[2];                              //= 20
  list<int> ListOfOne = Tens[2,];                 //= [20]
  list<int> Up = Tens[1...3];                     //= [10, 20, 30]
  list<int> Down = Tens[3...1];                   //= [30, 20, 10]
  list<int> Dashed = Tens[0-1];                   //= [0, 10]
  list<int> Mixed = Tens[4, 0...1, [2, 2]];       //= [40, 0, 10, 20, 20]
  list<int> Computed = Tens[!range(1, 5, 2)];     //= [10, 30]
  list<int> Chained = Tens[1...4][2, 0];          //= [30, 10]
}

class Window<int first, int last> { list<int> Items = Tens[first...last]; }
def Middle : Window<1, 2>;
//= Middle.Items = [10, 20]

def Building {
  list<int> Joined = !listconcat([1], []<int>, [2, 3,]);          //= [1, 2, 3]
  list<int> Pasted = [1] # Tens[0,];                              //= [1, 0]
  list<string> Repeated = !listsplat("x", 2);                     //= ["x", "x"]
  list<int> Without = !listremove([1, 2, 1, 3], [1]);             //= [2, 3]
  list<int> Flat = !listflatten([[1], []<int>, [2, 3]]);          //= [1, 2, 3]
  list<int> Count = !range(3);                                    //= [0, 1, 2]
  list<int> Indices = !range(["a", "b"]);                         //= [0, 1]
  list<int> Backwards = !range(6, 0, -2);                         //= [6, 4, 2]
  list<int> Nothing = !range(3, 3);                               //= []
  int Head = !head(Tens);                                         //= 0
  list<int> Tail = !tail([1, 2]);                                 //= [2]
  list<bit> Flags = [1, 0];                                       //= [1, 0]
  list<bits<2>> Pairs = [1, 2];                                   //= [{ 0, 1 }, { 1, 0 }]
}

def Walking {
  list<string> Mapped = !foreach(n, [1, 2], "r" # n);             //= ["r1", "r2"]
  list<int> Kept = !filter(n, Tens, !gt(n, 20));                  //= [30, 40]
  int Sum = !foldl(0, Tens, sum, n, !add(sum, n));                //= 100
  list<list<int>> Table = !foreach(a, [1, 2], !foreach(b, [3, 4], !mul(a, b)));  //= [[3, 4], [6, 8]]
}
