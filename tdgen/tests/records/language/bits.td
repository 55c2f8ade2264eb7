defvar Byte = 0b10110001;

def Slices {
  bits<4> High = Byte{7...4};                     //= { 1, 0, 1, 1 }
  bits<4> Dashed = Byte{7-4};                     //= { 1, 0, 1, 1 }
  bits<4> Reversed = Byte{4...7};                 //= { 1, 1, 0, 1 }
  bits<3> Picked = Byte{0, 7-6};                  //= { 1, 1, 0 }
  bits<2> OfInt = 6{2-1};                         //= { 1, 1 }
  bits<6> Joined = {0b10, Byte{5-4}, 1, ?};       //= { 1, 0, 1, 1, 1, ? }
  bits<3> Negative = -2;                          //= { 1, 1, 0 }
  int Number = Byte;                              //= 177
  bit One = Byte{0};                              //= 1
}

class Word { bits<8> Value = 0; }

let Value<7...4> = 0b1001 in def Angled : Word;
//= Angled.Value = { 1, 0, 0, 1, 0, 0, 0, 0 }
let Value<0...1, 7> = 0b011 in def Scattered : Word;
//= Scattered.Value = { 1, 0, 0, 0, 0, 0, 1, 0 }
let Value<3-0> = 15 in def Both : Word { let Value{1} = 0; }
//= Both.Value = { 0, 0, 0, 0, 1, 1, 0, 1 }

// A field that is not set stays in an encoding by name.
def Encoding {
  bits<2> rd;
  bit wide;
  bits<4> Inst = {1, rd, wide};                   //= { 1, rd{1}, rd{0}, wide }
}

def Late {
  bits<2> Low;
  bits<4> All = {0b11, Low};                      //= { 1, 1, 0, 1 }
  let Low = 1;
}
