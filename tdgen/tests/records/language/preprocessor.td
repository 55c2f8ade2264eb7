#define GUARD

#ifdef GUARD // A comment may follow.
defvar First = "defined";
#else
defvar First = "not defined";
#endif

// In a skipped region, directives pair up but do nothing, and the text need not be TableGen.
#ifndef GUARD
  "an open string
  include "absent.td"
  #ifdef GUARD
    #define INNER
  #else
    #define INNER
  #endif
#else
  /* comments /* nest */ here */ #define OUTER
#endif

def Macros {
  string Guard = First;                           //= "defined"
  list<string> Defined = [
#ifdef INNER
    "inner",
#endif
#ifdef OUTER
    "outer",
#endif
  ];
}
//= Macros.Defined = ["outer"]
