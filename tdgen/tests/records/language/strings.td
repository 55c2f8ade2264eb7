def R0;
defvar Width = 8;

def Text {
  string Adjacent = "a" "b";                      //= "ab"
  string Pasted = "v" # !add(Width, 0) # i16;     //= "v8i16"
  string GlobalAfterPaste = "v" # Width;          //= "vWidth"
  string Trailing = 5 #;                          //= "5"
  string Name = R0 # "_hi";                       //= "R0_hi"
  string Joined = !strconcat("a", "b", "c");      //= "abc"
  string Listed = !interleave([1, 2, 3], "+");    //= "1+2+3"
  string Replaced = !subst("a", "oo", "banana");  //= "boonoonoo"
  string Middle = !substr("register", 2, 3);      //= "gis"
  string Rest = !substr("register", 5);           //= "ter"
  string Upper = !toupper("x1z");                 //= "X1Z"
  string Lower = !tolower("X1Z");                 //= "x1z"
  string OfBits = !cast<string>(0b101);           //= "5"
  int Found = !find("banana", "an", 2);           //= 3
  int Missing = !find("banana", "x");             //= -1
  int Escapes = !size("\t\n\\\"\'");              //= 5
  int Bytes = !size("é");                         //= 2
  bit Empty = !empty("");                         //= 1
  bit Matches = !match("v4f32", "^v[0-9]+(f|i)[[:digit:]]{2}$");  //= 1
  code Code = [{ if (a) { b; } // "c" }];         //= [{ if (a) { b; } // "c" }]
  code StillCode = [{a}] # "b";                   //= [{ab}]
}

def Pair { int A = 1; string B = "b"; }

def Shown {
  string Number = !repr(-3);                      //= "-3"
  string String = !repr("s");                     //= ""s""
  string List = !repr([[1], [2, 3]]);             //= "[[1], [2, 3]]"
  string Bits = !repr(0b10);                      //= "{ 1, 0 }"
  string Dag = !repr((R0 1:$a));                  //= "(R0 1:$a)"
  string Unset = !repr(?);                        //= "?"
  bit Def = !eq(!repr(Pair), "Pair {\n  int A = 1;\n  string B = \"b\";\n}\n");  //= 1
}
