// The stack, which each lane has for itself and which grows upwards. A function that calls no other leaves
// the stack pointer where it is. Scratch instructions reach the stack if HasFlatStack holds, and otherwise
// buffer instructions do, for which the stack pointer counts the bytes of all lanes.

def ScratchDescriptor : TemplateRegister<(add SGPR_128), "scratchRSrcReg">;

class StackFrame<list<RuleCondition> when, list<dag> entry = []> : FrameRule<SReg_32_XM0_XEXEC> {
  let When = when;
  let Entry = entry;
  let GrowsUp = true;
  let MaxBytes = !shl(1, 18);
  let RedZone = MaxBytes;
}

/// The stack pointer counts `scale` for each byte.
class CalledFrame<list<RuleCondition> when, int scale> : StackFrame<[WhenNot<IsEntryPoint>] # when> {
  let FramePointer = SGPR33;
  let FramePointerCopy = VCC_LO;
  let Realign = [(S_SUB_I32 $sp, $sp, (times $mask, scale)), (S_ADD_I32 $sp, $sp, -1),
                 (S_AND_B32 $sp, $sp, (times $mask, scale))];
}
def : CalledFrame<[HasFlatStack], 1>;
def : CalledFrame<[InHwMode<Wave32>], 32>;
def : CalledFrame<[], 64>;

// The hardware starts a kernel with what all waves share, and with the wave's offset in that.

class Preloaded<string name, RegisterClass class_> : TemplateRegister<(add class_), "argumentInfo."#name#".reg"> {
  RuleCondition IsGiven = WithAttribute<Attribute>;
}
def WaveOffset : Preloaded<"privateSegmentWaveByteOffset", SGPR_32>;
def SharedDescriptor : Preloaded<"privateSegmentBuffer", SGPR_128>;
def SharedBase : Preloaded<"flatScratchInit", SGPR_64>;

class AddWaveOffset<TemplateRegister pair> {
  list<dag> Code = [(S_ADD_U32 (sub0 pair), (sub0 pair), WaveOffset), (S_ADDC_U32 (sub1 pair), (sub1 pair), 0)];
}

/// A kernel without the wave's offset finds its descriptor ready.
multiclass KernelFrames<list<RuleCondition> when, list<dag> flatSetup> {
  defvar start = [(S_MOV_B32 $sp, 0)];
  defvar makeDescriptor = [(COPY ScratchDescriptor, SharedDescriptor)] # AddWaveOffset<ScratchDescriptor>.Code;
  let StartsAligned = true in {
    def : StackFrame<[IsEntryPoint, WhenAny<[HasFlatStack, WhenNot<WaveOffset.IsGiven>]>] # when,
                     flatSetup # start>;
    def : StackFrame<[IsEntryPoint, SharedDescriptor.IsGiven] # when, flatSetup # makeDescriptor # start>;
  }
}

/// The operand of S_SETREG that names all 32 bits of a hardware register.
class HardwareRegister<int number> { int Whole = !add(number, !shl(-1, 11)); }

defm : KernelFrames<[SharedBase.IsGiven, WaveOffset.IsGiven, WithFeature<FeatureGFX10Insts>],
                    AddWaveOffset<SharedBase>.Code
                        # [(S_SETREG_B32 (sub0 SharedBase), HardwareRegister<20>.Whole),
                           (S_SETREG_B32 (sub1 SharedBase), HardwareRegister<21>.Whole)]>;
defm : KernelFrames<[SharedBase.IsGiven, WaveOffset.IsGiven],
                    [(S_ADD_U32 FLAT_SCR_LO, (sub0 SharedBase), WaveOffset),
                     (S_ADDC_U32 FLAT_SCR_HI, (sub1 SharedBase), 0)]>;
defm : KernelFrames<[], []>;

// Offsets. Negative ones fail before gfx11, and unaligned negative ones there too.

def : SlotOffset<[BufferOffset], 0, 4095>;
let When = [WithFeature<FeatureGFX11Insts>, MakesCalls], Step = 4 in
  def : SlotOffset<[FlatOffset], -4096, 4095>;
let When = [WithFeature<FeatureGFX10Insts>, WithoutFeature<FeatureGFX11Insts>] in
  def : SlotOffset<[FlatOffset], 0, 2047>;
def : SlotOffset<[FlatOffset], 0, 4095>;

// Sums. No addition leaves SCC alone, so where that is live it rides along in bit 0.

class Sum<list<RuleCondition> when, list<dag> code_> : AddsConstant<!shl(-1, 24), !shl(1, 24), code_> {
  let When = when;
}

/// Sets $dst to `from` plus `scale` times $imm, which are both even, and then gets rid of bit 0 by `last`.
class SumWithScc<list<RuleCondition> when, dag from, int scale, dag last, list<dag> first = []>
    : Sum<when, first # [!con((S_ADDC_U32 $dst), from, (S_ADDC_U32 (times $imm, scale))),
                         (S_BITCMP1_B32 $dst, 0), last]> {
  let Keeps = [SCC];
}

class Divide<int divisor> { dag Code = (S_MUL_HI_U32 $dst, $dst, !div(!shl(1, 32), divisor)); }

/// The stack pointer is 0 throughout.
def StartsStack : WhenAll<[IsEntryPoint, WhenNot<MakesCalls>]>;

def : Sum<[HasFlatStack, StartsStack], [(S_MOV_B32 $dst, $imm, $src)]>;
def : Sum<[HasFlatStack], [(S_ADD_I32 $dst, $src, $imm)]>;
def : SumWithScc<[HasFlatStack], (S_ADDC_U32 $dst), 2, Divide<2>.Code, [(S_MUL_I32 $dst, $src, 2)]>;

multiclass BufferSums<int lanes, RuleCondition isSize> {
  defvar when = [WhenNot<HasFlatStack>, isSize];
  def : Sum<when # [StartsStack], [(S_MOV_B32 $dst, (times $imm, lanes), $src)]>;
  def : Sum<when, [(S_ADD_I32 $dst, $src, (times $imm, lanes))]>;
  def : SumWithScc<when, (S_ADDC_U32 $src), lanes, (S_BITSET0_B32 $dst, 0, $dst)>;

  let GivesAddress = true in {
    def : Sum<when # [StartsStack], [(S_MOV_B32 $dst, $imm, $src)]>;
    def : Sum<when, [(S_LSHR_B32 $dst, $src, !logtwo(lanes)), (S_ADD_I32 $dst, $dst, $imm)]>;
    def : SumWithScc<when, (S_ADDC_U32 $src), lanes, Divide<lanes>.Code>;
  }
}
defm : BufferSums<32, InHwMode<Wave32>>;
defm : BufferSums<64, WhenNot<InHwMode<Wave32>>>;
