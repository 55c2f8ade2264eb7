// The stack frame. The assembler widens branches, so none has a reach.

def : FrameRule<GR64_NOSP> {
  let ReturnAddressBytes = 8;
  let FramePointer = RBP;
  let FramePointerOffset = -16;
  let BasePointer = RBX;
  let Realign = [(AND64ri32 $sp, $sp, $mask)];
  let CallStart = ADJCALLSTACKDOWN64;
  let CallEnd = ADJCALLSTACKUP64;
}

def : PushRule<GR64, (PUSH64r $src), (POP64r $dst)>;

defvar Max32 = 0x7fffffff;
defvar Max64 = 0x7fffffffffffffff;

def : AddsConstant<!sub(0, Max32), -1, [(SUB64ri32 $dst, $src, $negated)]>;
def : AddsConstant<1, Max32, [(ADD64ri32 $dst, $src, $imm)]>;
def : AddsConstant<!sub(0, Max32), Max32, [(LEA64r $dst, $src, 1, $noreg, $imm, $noreg)]>;
def : AddsConstant<!sub(0, Max64), Max64,
                   [(MOV64ri $scratch, $imm), (LEA64r $dst, $src, 1, $scratch, 0, $noreg)]>;

def : SlotOffset<[i32imm], !sub(-1, Max32), Max32, distance = 3>;
