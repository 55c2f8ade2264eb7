// The stack frame, without room for vectors.

def : FrameRule<GPR> {
  let ReturnAddress = X1;
  let FramePointer = X8;
  let BasePointer = X9;
  let Realign = [(SRLI $scratch, $sp, $shift), (SLLI $sp, $scratch, $shift)];
  let CallStart = ADJCALLSTACKDOWN;
  let CallEnd = ADJCALLSTACKUP;
}

def : AddsConstant<-2048, 2047, [(ADDI $dst, $src, $imm)]>;

class AddsLarge<int max>
    : AddsConstant<!sub(-1, max), max, [(PseudoLI $scratch, $imm), (ADD $dst, $src, $scratch)]>;
let When = [InHwMode<RV64>] in
def : AddsLarge<0x7fffffffffffffff>;
def : AddsLarge<0x7fffffff>;

def : SlotOffset<[simm12], -2048, 2047>;
