class Node { int Cost = 1; }
def add : Node;
def sub : Node;
def ins;
defvar Sum = (add:$sum 1:$a, "two", $c);

def Reading {
  Node Operator = !getdagop<Node>(Sum);                   //= add
  int Cost = !getdagop<Node>(Sum).Cost;                   //= 1
  dag SameOperator = (!getdagop(Sum) 5);                  //= (add 5)
  string OperatorName = !getdagopname(Sum);               //= "sum"
  string NoOperatorName = !getdagopname((add));           //= ?
  int ByIndex = !getdagarg<int>(Sum, 0);                  //= 1
  int ByName = !getdagarg<int>(Sum, "a");                 //= 1
  int OfOtherType = !getdagarg<int>(Sum, 1);              //= ?
  string Name = !getdagname(Sum, 2);                      //= "c"
  string NoName = !getdagname(Sum, 1);                    //= ?
  int Size = !size(Sum);                                  //= 3
  bit Empty = !empty((add));                              //= 1
}

def Changing {
  dag Operator = !setdagop((add 1:$a), sub);              //= (sub 1:$a)
  dag OperatorName = !setdagopname((add 1), "top");       //= (add:$top 1)
  dag Argument = !setdagarg(Sum, "c", sub);               //= (add:$sum 1:$a, "two", sub:$c)
  dag NameByIndex = !setdagname(Sum, 1, "b");             //= (add:$sum 1:$a, "two":$b, ?:$c)
  dag NameByName = !setdagname((add 1:$a), "a", "z");     //= (add 1:$z)
  dag NameRemoved = !setdagname((add 1:$a), 0, ?);        //= (add 1)
  dag Mapped = !foreach(x, (add add, (add sub)), !subst(add, ins, x));  //= (ins ins, (ins sub))
}

def Building {
  dag Joined = !con((ins 1:$a), (ins), (ins 2));          //= (ins 1:$a, 2)
  dag Made = !dag(ins, [1, 2], ["a", ?]);                 //= (ins 1:$a, 2)
  dag OnlyNames = !dag(ins, ?, ["a"]);                    //= (ins ?:$a)
  dag NoOperator = (? 1, 2);                              //= (? 1, 2)
  dag OperatorFromRight = !con((? 1), (ins 2));           //= (ins 1, 2)
  dag StillNoOperator = !con((? 1), (? 2));               //= (? 1, 2)
  dag Cast = (!cast<Node>("s" # "ub") 1);                 //= (sub 1)
}
