// What an allocator asks of a target beyond its registers and instructions.
//
// Include this after "tdgen/Target.td", or after a target written against LLVM's Target.td.
// Where several rules of one kind apply, the one defined first wins, unless another has a higher Priority.

#ifndef TDGEN_RULES_TD
#define TDGEN_RULES_TD

include "tdgen/rules/Conditions.td"
include "tdgen/rules/Subtargets.td"
include "tdgen/rules/Allocation.td"
include "tdgen/rules/Moves.td"
include "tdgen/rules/Rewrites.td"
include "tdgen/rules/Expansions.td"
include "tdgen/rules/Frames.td"
include "tdgen/rules/Calls.td"
include "tdgen/rules/Assembly.td"
include "tdgen/rules/Wave.td"

#endif
