// Spills and reloads.
//
// A wider class with the same members is a sub-class of the narrower one, and the first rule that
// fits wins, so each register file is listed from wide to narrow.

class SpillBy<RegisterClass rc, Instruction save, Instruction restore>
    : SpillRule<rc, (save $slot, 1, $noreg, $offset, $noreg, $src),
                    (restore $dst, $slot, 1, $noreg, $offset, $noreg)>;

// By the `mr` and `rm` forms of `move`.
class SpillByMove<RegisterClass rc, string move, string loadVariant = "", string storeVariant = "">
    : SpillBy<rc, !cast<Instruction>(move # "mr" # storeVariant),
                  !cast<Instruction>(move # "rm" # loadVariant)>;

def : SpillByMove<GR64, "MOV64">;
def : SpillByMove<GR32, "MOV32">;
def : SpillByMove<GR16, "MOV16">;
def : SpillByMove<GR8_ABCD_H, "MOV8", "_NOREX", "_NOREX">;
def : SpillByMove<GR8, "MOV8">;

// Slots are aligned to 16 bytes at most, so the wider vectors use unaligned moves.
def : SpillByMove<VR512, "VMOVUPSZ">;
def : SpillByMove<VR256, "VMOVUPSY">;
let When = [WithFeature<FeatureAVX512VL>] in
def : SpillByMove<VR256X, "VMOVUPSZ256">;
def : SpillByMove<VR256X, "VMOVUPSZ256", "_NOVLX", "_NOVLX">;

// By the VEX form of `move` if there is AVX.
multiclass SpillXMM<RegisterClass rc, string move, string loadVariant = ""> {
  let When = [WithFeature<FeatureAVX>] in
  def : SpillByMove<rc, "V" # move, loadVariant>;
  def : SpillByMove<rc, move, loadVariant>;
}

defm : SpillXMM<VR128, "MOVAPS">;
let When = [WithFeature<FeatureAVX512VL>] in
def : SpillByMove<VR128X, "VMOVAPSZ128">;
def : SpillByMove<VR128X, "VMOVAPSZ128", "_NOVLX", "_NOVLX">;
defm : SpillXMM<FR64, "MOVSD", "_alt">;
def : SpillByMove<FR64X, "VMOVSDZ", "_alt">;
defm : SpillXMM<FR32, "MOVSS", "_alt">;
def : SpillByMove<FR32X, "VMOVSSZ", "_alt">;
def : SpillByMove<FR16X, "MOVSHP">;

def : SpillByMove<VR64, "MMX_MOVQ64">;

// The only 80-bit store also pops.
def : SpillBy<RFP80, ST_FpP80m, LD_Fp80m>;
def : SpillBy<RFP64, ST_Fp64m, LD_Fp64m>;
def : SpillBy<RFP32, ST_Fp32m, LD_Fp32m>;

def : SpillBy<VK64, KMOVQmk, KMOVQkm>;
def : SpillBy<VK32, KMOVDmk, KMOVDkm>;
def : SpillBy<VK16, KMOVWmk, KMOVWkm>;
def : SpillBy<VK16PAIR, MASKPAIR16STORE, MASKPAIR16LOAD>;

let Copyable = false in
def : Unspillable<[SEGMENT_REG, CONTROL_REG, DEBUG_REG, TILE]>;

// This class mixes registers of two widths. Its sub-classes of one width have their rules above.
let Copyable = false in
def : Unspillable<[LOW32_ADDR_ACCESS_RBP]>;
