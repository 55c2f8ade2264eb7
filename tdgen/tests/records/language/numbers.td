def Arithmetic {
  int Sum = !add(1, 2, 3);                        //= 6
  int Difference = !sub(2, 5);                    //= -3
  int Product = !mul(2, 3, -4);                   //= -24
  int Quotient = !div(-7, 2);                     //= -3
  int Wrapped = !add(0x7fffffffffffffff, 1);      //= -9223372036854775808
  int AllOnes = 0xffffffffffffffff;               //= -1
  int Signed = +5;                                //= 5
  int Log = !logtwo(1023);                        //= 9
}

def Logic {
  int And = !and(0b1100, 10);                     //= 8
  int Or = !or(1, 2, 8);                          //= 11
  int Xor = !xor(5, 3);                           //= 6
  int XorOfThree = !xor(1, 2, 7);                 //= 4
  bit XorOfBits = !xor(true, true);               //= 0
  bits<4> XorOfNibbles = !xor(0b1010, 0b0110);    //= { 1, 1, 0, 0 }
  int Not = !not(7);                              //= 0
  int Left = !shl(1, 63);                         //= -9223372036854775808
  int Arithmetic = !sra(-16, 2);                  //= -4
  int Logical = !srl(-1, 60);                     //= 15
}

def Order {
  bit Equal = !eq(0b11, 3);                       //= 1
  bit Unequal = !ne("a", "a");                    //= 0
  bit Less = !lt("B", "a");                       //= 1
  bit AtMost = !le(2, 2);                         //= 1
  bit Greater = !gt(-1, 0);                       //= 0
  bit AtLeast = !ge("ab", "a");                   //= 1
  bit SameDef = !eq(Logic, Arithmetic);           //= 0
}

def Choice {
  int If = !if(2, 10, 20);                        //= 10
  int Unset = !if(0, 1, ?);                       //= ?
  string Cond = !cond(0 : "a", !lt(1, 2) : "b", true : "c");  //= "b"
  bit Known = !initialized(3);                    //= 1
  bit Unknown = !initialized(?);                  //= 0
}

// An arm that is not chosen is never worked out.
class Share<int parts> { int Each = !if(parts, !div(12, parts), 0); }
def Shares {
  int None = Share<0>.Each;                       //= 0
  int Four = Share<4>.Each;                       //= 3
}
