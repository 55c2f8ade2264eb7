// The part of AVX-512 that copies and spills its registers.

multiclass UnmaskedMoves<RegisterClass rc, int size> {
  defvar aligned = !cast<Memory>("aligned" # size);
  defvar unaligned = !cast<Memory>("mem" # size);
  foreach stem = ["VMOVAPS", "VMOVAPD", "VMOVDQA32", "VMOVDQA64"] in
    defm stem # NAME : WholeMove<!tolower(stem), rc, aligned>;
  foreach stem = ["VMOVUPS", "VMOVUPD", "VMOVDQU32", "VMOVDQU64"] in
    defm stem # NAME : WholeMove<!tolower(stem), rc, unaligned>;

  // Without AVX512VL the upper sixteen registers can only be moved whole.
  if !lt(size, 512) then
    foreach mem = [aligned, unaligned] in {
      defvar name = !if(!eq(mem, aligned), "VMOVAPS", "VMOVUPS") # NAME;
      def name # "rm_NOVLX" : Pseudo<(outs rc:$dst), (ins mem:$src)>, PlainLoad;
      def name # "mr_NOVLX" : Pseudo<(outs), (ins mem:$dst, rc:$src)>, Stores;
    }
}
defm Z128 : UnmaskedMoves<VR128X, 128>;
defm Z256 : UnmaskedMoves<VR256X, 256>;
defm Z : UnmaskedMoves<VR512, 512>;

multiclass ScalarMoves<RegisterClass rc, Memory mem> {
  def Zrr : Op<!tolower(NAME), (outs VR128X:$dst), (ins VR128X:$src1, VR128X:$src2)>;
  def Zrm : Op<!tolower(NAME), (outs VR128X:$dst), (ins mem:$src)>, PlainLoad;
  def Zrm_alt : Op<!tolower(NAME), (outs rc:$dst), (ins mem:$src)>, PlainLoad;
  def Zmr : Op<!tolower(NAME), (outs), (ins mem:$dst, rc:$src)>, Stores;
}
defm VMOVSS : ScalarMoves<FR32X, mem32>;
defm VMOVSD : ScalarMoves<FR64X, mem64>;

def VMOVDI2PDIZrr : Op<"vmovd", (outs VR128X:$dst), (ins GR32:$src)>;
def VMOVPDI2DIZrr : Op<"vmovd", (outs GR32:$dst), (ins VR128X:$src)>;
def VMOV64toPQIZrr : Op<"vmovq", (outs VR128X:$dst), (ins GR64:$src)>;
def VMOVPQIto64Zrr : Op<"vmovq", (outs GR64:$dst), (ins VR128X:$src)>;

multiclass MaskMoves<RegisterClass mask, Memory mem, RegisterClass integer> {
  let isMoveReg = 1 in
  def kk : Op<!tolower(NAME), (outs mask:$dst), (ins mask:$src)>;
  def km : Op<!tolower(NAME), (outs mask:$dst), (ins mem:$src)>, Loads;
  def mk : Op<!tolower(NAME), (outs), (ins mem:$dst, mask:$src)>, Stores;
  def kr : Op<!tolower(NAME), (outs mask:$dst), (ins integer:$src)>;
  def rk : Op<!tolower(NAME), (outs integer:$dst), (ins mask:$src)>;
}
defm KMOVB : MaskMoves<VK8, mem8, GR32>;
defm KMOVW : MaskMoves<VK16, mem16, GR32>;
defm KMOVD : MaskMoves<VK32, mem32, GR32>;
defm KMOVQ : MaskMoves<VK64, mem64, GR64>;

def MASKPAIR16LOAD : Placeholder<(outs VK16PAIR:$dst), (ins mem32:$src)>, Loads;
def MASKPAIR16STORE : Placeholder<(outs), (ins mem32:$dst, VK16PAIR:$src)>, Stores;
