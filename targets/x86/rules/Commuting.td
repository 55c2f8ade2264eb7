// Ways to exchange two inputs, which frees the choice of the one that is overwritten or in memory.

defvar SwapFreely = !foreach(inst, !filter(inst, !instances<Commutes>(), inst.SwapsFreely),
                             !cast<Instruction>(inst));
def : CommutesOperands<!filter(inst, SwapFreely, !not(!empty(inst.OutOperandList)))>;
def : CommutesOperands<!filter(inst, SwapFreely, !empty(inst.OutOperandList)), 0, 1>;

// `from` with the immediate `imm` is `to` with its inputs exchanged and the immediate `swapped`.
class SwapsWithImmediate<Instruction from, int imm, int swapped, Instruction to = from>
    : CommutedForm<(from $dst, $a, $b, imm), (to $dst, $b, $a, swapped)>;

foreach cmov = [CMOV16rr, CMOV32rr, CMOV64rr] in
  foreach cond = 0...15 in
    def : SwapsWithImmediate<cmov, cond, !xor(cond, 1)>;

foreach w = FromWord in {
  defvar left = !cast<Instruction>("SHLD" # w.Bits # "rri8");
  defvar right = !cast<Instruction>("SHRD" # w.Bits # "rri8");
  foreach count = !range(1, w.Bits) in {
    def : SwapsWithImmediate<left, count, !sub(w.Bits, count), right>;
    def : SwapsWithImmediate<right, count, !sub(w.Bits, count), left>;
  }
}

// Equal, unordered, and their negations.
foreach compare = [CMPPSrri, CMPPDrri, CMPSSrri, CMPSDrri, VCMPPSrri, VCMPPDrri, VCMPSSrri, VCMPSDrri,
                   VCMPPSYrri, VCMPPDYrri] in
  foreach predicate = [0, 3, 4, 7] in
    def : SwapsWithImmediate<compare, predicate, predicate>;

foreach mask = 0...3 in
  def : SwapsWithImmediate<BLENDPDrri, mask, !xor(mask, 3)>;
foreach mask = 0...15 in
  def : SwapsWithImmediate<BLENDPSrri, mask, !xor(mask, 15)>;

// Bits 0 and 4 choose a half of each input.
foreach first = [0, 1] in
  foreach second = [0, 1] in
    def : SwapsWithImmediate<PCLMULQDQrri, !or(first, !shl(second, 4)), !or(second, !shl(first, 4))>;

multiclass SwapEachOther<dag one, dag other> {
  def : CommutedForm<one, other>;
  def : CommutedForm<other, one>;
}

defm : SwapEachOther<(MOVHLPSrr $dst, $a, $b), (UNPCKHPDrr $dst, $b, $a)>;
defm : SwapEachOther<(VMOVHLPSrr $dst, $a, $b), (VUNPCKHPDrr $dst, $b, $a)>;
defm : SwapEachOther<(MOVSDrr $dst, $a, $b), (SHUFPDrri $dst, $b, $a, 2)>;
let When = [WithFeature<FeatureSSE41>] in
def : CommutedForm<(MOVSSrr $dst, $a, $b), (BLENDPSrri $dst, $b, $a, 14)>;

// The three orders of a fused multiply-add.
class FusedOrders<string stem, string rest> {
  Instruction Order132 = !cast<Instruction>(stem # "132" # rest);
  Instruction Order213 = !cast<Instruction>(stem # "213" # rest);
  Instruction Order231 = !cast<Instruction>(stem # "231" # rest);
}

// Exchanging the factors changes nothing. Exchanging one with the addend changes the order.
multiclass SwapsLastTwo<FusedOrders f> {
  def : CommutesOperands<[f.Order231], 2, 3>;
  defm : SwapEachOther<(f.Order132 $dst, $a, $b, $c), (f.Order213 $dst, $a, $c, $b)>;
}

multiclass SwapsAnyTwo<FusedOrders f, FusedOrders m> {
  def : CommutesOperands<[f.Order213, m.Order213], 1, 2>;
  def : CommutesOperands<[f.Order132], 1, 3>;
  defm : SwapEachOther<(f.Order132 $dst, $a, $b, $c), (f.Order231 $dst, $b, $a, $c)>;
  defm : SwapEachOther<(f.Order213 $dst, $a, $b, $c), (f.Order231 $dst, $c, $b, $a)>;
  defm : SwapEachOther<(m.Order132 $dst, $a, $b, $base, $scale, $index, $disp, $segment),
                       (m.Order231 $dst, $b, $a, $base, $scale, $index, $disp, $segment)>;
  defm : SwapsLastTwo<f>;
}

foreach p = Precisions in {
  foreach stem = FusedOnVectors in
    foreach shape = [p.Packed, p.Packed # "Y"] in
      defm : SwapsAnyTwo<FusedOrders<stem, shape # "r">, FusedOrders<stem, shape # "m">>;
  foreach stem = FusedOnScalars in {
    defm : SwapsAnyTwo<FusedOrders<stem, p.Scalar # "r">, FusedOrders<stem, p.Scalar # "m">>;
    // The first input also supplies the other elements, so it stays.
    defm : SwapsLastTwo<FusedOrders<stem, p.Scalar # "r_Int">>;
  }
}
