// Copies between registers. The first rule that fits wins, so special cases come first.

class CopyBy<Instruction move, RegisterClass to, RegisterClass from = to>
    : CopyRule<to, from, [(move $dst, $src)]>;

// A copy each way.
multiclass CopiesBetween<RegisterClass a, RegisterClass b, Instruction toA, Instruction toB> {
  def : CopyBy<toA, a, b>;
  def : CopyBy<toB, b, a>;
}

def : CopyBy<MOV64rr, GR64>;
def : CopyBy<MOV32rr, GR32>;
def : CopyBy<MOV16rr, GR16>;
defm : CopiesBetween<GR8_ABCD_H, GR8_NOREX, MOV8rr_NOREX, MOV8rr_NOREX>;
def : CopyBy<MOV8rr, GR8>;

// Mixing SSE and VEX encodings is slow, so with AVX everything is VEX.
let When = [WithFeature<FeatureAVX>] in {
  def : CopyBy<VMOVAPSrr, VR128>;
  defm : CopiesBetween<VR128, GR64, VMOV64toPQIrr, VMOVPQIto64rr>;
  defm : CopiesBetween<VR128, GR32, VMOVDI2PDIrr, VMOVPDI2DIrr>;
}
def : CopyBy<MOVAPSrr, VR128>;
defm : CopiesBetween<VR128, GR64, MOV64toPQIrr, MOVPQIto64rr>;
defm : CopiesBetween<VR128, GR32, MOVDI2PDIrr, MOVPDI2DIrr>;
def : CopyBy<VMOVAPSYrr, VR256>;

let When = [WithFeature<FeatureAVX512VL>] in {
  def : CopyBy<VMOVAPSZ128rr, VR128X>;
  def : CopyBy<VMOVAPSZ256rr, VR256X>;
}
def : CopyWithin<VR128X, (VMOVAPSZrr sub_xmm:$dst, sub_xmm:$src)>;
def : CopyWithin<VR256X, (VMOVAPSZrr sub_ymm:$dst, sub_ymm:$src)>;
def : CopyBy<VMOVAPSZrr, VR512>;
defm : CopiesBetween<VR128X, GR64, VMOV64toPQIZrr, VMOVPQIto64Zrr>;
defm : CopiesBetween<VR128X, GR32, VMOVDI2PDIZrr, VMOVPDI2DIZrr>;

let When = [WithFeature<FeatureAVX512BW>] in {
  def : CopyBy<KMOVQkk, VK64>;
  defm : CopiesBetween<VK64, GR64, KMOVQkr, KMOVQrk>;
  defm : CopiesBetween<VK32, GR32, KMOVDkr, KMOVDrk>;
}
def : CopyBy<KMOVWkk, VK16>;
defm : CopiesBetween<VK16, GR32, KMOVWkr, KMOVWrk>;

def : CopyBy<MMX_MOVQ64rr, VR64>;
defm : CopiesBetween<VR64, GR64, MMX_MOVD64to64rr, MMX_MOVD64from64rr>;

// No instruction copies a flat x87 register: the COPY stays until values are put on the stack.
def : CopyBy<COPY, RFP80>;
