// What becomes of pseudo-instructions after allocation, and of branches that do not reach.
//
// `from` is a pattern as in Rewrites.td, and the code is made of templates as in Moves.td. Here and in
// Frames.td, an operand of a template may also be
//
//   (sub_32 $dst)         that part of a register
//   (add $imm, 4)         an immediate plus a constant
//   (times $imm, 4)       an immediate times a constant
//   (bitsOf $imm, 15, 8)  bits 15 down to 8 of an immediate
//
// and the code may itself use COPY and other pseudo-instructions.

// `post-ra-pseudos` replaces `from` by `to`, which may be empty. The operands that an instruction has
// beyond its opcode's, such as a call's arguments, go to the last of the new ones.
class Expansion<dag from, list<dag> to> : TargetRule {
  dag From = from;
  list<dag> To = to;
  // The rule applies only where the operand with this name in `from` is a stack slot.
  string OnlyForSlot = ?;
}

// Stands in a template for the register that the function's `attribute` names, or else for the first of
// the set `usual`. That also gives a name to a tuple. `(sub0 ThisDef)` is a part of it.
class TemplateRegister<dag usual, string attribute = ""> {
  dag Usual = usual;
  string Attribute = attribute;
}

// The branch `from` reaches blocks from `min` to `max` bytes after its own start, as the `Size` of
// instructions adds up; one without a Size counts as the largest. For any other block,
// `branch-relaxation` replaces it by `far`, in which $next is the place after the new code and
// $scratch a free register of the FrameRule's class. A jump that has no `far`, or finds no register
// for it, goes in several hops.
//
//   def : BranchReach<(BEQ $a, $b, $to), -128, 127, [(BNE $a, $b, $next), (JMP $to)]>;
class BranchReach<dag from, int min, int max, list<dag> far = []> : TargetRule {
  dag From = from;
  int Min = min;
  int Max = max;
  list<dag> To = far;
}

def bitsOf;
def times;
