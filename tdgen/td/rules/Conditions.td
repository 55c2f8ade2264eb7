// When a rule applies:
//
//   let When = [WithFeature<FeatureAVX>, WhenNot<UsesFramePointer>] in def : ...

class RuleCondition;

class TargetRule {
  // The rule applies if all of these hold.
  list<RuleCondition> When = [];
  // Rules of one kind are tried from the highest priority down, and then in order of definition.
  int Priority = 0;
}

class WhenAll<list<RuleCondition> conditions> : RuleCondition {
  list<RuleCondition> Conditions = conditions;
}

class WhenAny<list<RuleCondition> conditions> : RuleCondition {
  list<RuleCondition> Conditions = conditions;
}

class WhenNot<RuleCondition condition> : RuleCondition {
  RuleCondition Negated = condition;
}

// Questions about the subtarget.

class WithFeature<SubtargetFeature feature> : RuleCondition {
  SubtargetFeature Feature = feature;
}

class WithoutFeature<SubtargetFeature feature> : WhenNot<WithFeature<feature>>;

class InHwMode<HwMode mode> : RuleCondition {
  HwMode Mode = mode;
}

// Questions about the function. `tdgen describe` answers no to all of them.

// The function has the attribute, with one of the values if any are listed. From MIR come the IR's
// attributes ("frame-pointer", "nounwind"), "calling-convention" ("fastcc", "amdgpu_kernel"; absent
// for C) and the fields of machineFunctionInfo ("isEntryFunction").
class WithAttribute<string key, list<string> values = []> : RuleCondition {
  string Key = key;
  list<string> Values = values;
}

class FrameCondition : RuleCondition;

def MakesCalls : FrameCondition;

// Some stack object wants more alignment than the stack has, or the "stackrealign" attribute is set.
def RealignsStack : FrameCondition;

// The "frame-pointer" attribute asks for one, the stack is realigned, the stack pointer moves by
// unknown amounts, or the frame's address is taken.
def UsesFramePointer : FrameCondition;

// The stack is realigned and its pointer moves by unknown amounts, so neither pointer reaches the locals.
def UsesBasePointer : FrameCondition;
