// Patterns are POSIX extended regular expressions over bytes, and match anywhere in the subject.
def Patterns {
  bit Anywhere = !match("vadd.vv", "add\\.");             //= 1
  bit NoShorthand = !match("1", "\\d");                   //= 0
  bit EscapedLetter = !match("d", "\\d");                 //= 1
  bit EscapedAngle = !match("<", "\\<");                  //= 1
  bit BackslashInBrackets = !match("\\", "[\\]");         //= 1
  bit BracketInBrackets = !match("[]", "^[[][]]$");       //= 1
  bit Ampersands = !match("&", "[a&&b]");                 //= 1
  bit DashLast = !match("-", "[a-]");                     //= 1
  bit Negated = !match("b", "[^a-c]");                    //= 0
  bit Class = !match("R7", "^[[:upper:]][[:digit:]]$");   //= 1
  bit LoneBrace = !match("a{", "a{");                     //= 1
  bit Counted = !match("aaa", "^a{1,2}$");                //= 0
  bit OptionalPrefix = !match("a", "^ab?");               //= 1
  bit AlternativePrefix = !match("xb", "^a|b");           //= 1
  bit WordStart = !match("a b", "[[:<:]]b");              //= 1
  bit DotTakesNewline = !match("a\nb", "a.b");            //= 1
  bit TwoBytes = !match("é", "^..$");                     //= 1
}
