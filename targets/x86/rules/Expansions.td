// What placeholders become after allocation. Those of x87 need a pass that puts values on its stack.

def : Expansion<(RET 0), [(RET64)]>;
def : Expansion<(RET $pop), [(RETI64 $pop)]>;
def : Expansion<(IRET 0), [(IRET64)]>;

// A tail call that moves the return address has no expansion.
def : Expansion<(TCRETURNdi64 $target, 0), [(TAILJMPd64 $target)]>;
def : Expansion<(TCRETURNdi64cc $target, 0, $cond), [(TAILJMPd64_CC $target, $cond)]>;
def : Expansion<(TCRETURNri64 $target, 0), [(TAILJMPr64 $target)]>;
def : Expansion<(TCRETURN_WIN64ri $target, 0), [(TAILJMPr64_REX $target)]>;

defvar AnyAddress = (ins $base, $scale, $index, $disp, $segment);

// An instruction whose operands are those of `before`, an address, and those of `after`.
class Addressed<Instruction opcode, dag before = (ins), dag after = (ins), dag address = AnyAddress> {
  dag Code = !setdagop(!con(before, address, after), opcode);
}

def : Expansion<Addressed<TCRETURNmi64, after = (ins 0)>.Code, [Addressed<TAILJMPm64>.Code]>;
def : Expansion<Addressed<TCRETURN_WINmi64, after = (ins 0)>.Code, [Addressed<TAILJMPm64_REX>.Code]>;

def : Expansion<(MOV32ri64 $dst, $imm), [(MOV32ri (sub_32bit $dst), $imm)]>;
def : Expansion<(MOV32r1 $dst), [(XOR32rr $dst, $dst, $dst), (INC32r $dst, $dst)]>;
def : Expansion<(MOV32r_1 $dst), [(XOR32rr $dst, $dst, $dst), (DEC32r $dst, $dst)]>;
def : Expansion<(MOV32ImmSExti8 $dst, $imm), [(MOV32ri $dst, $imm)]>;
def : Expansion<(MOV64ImmSExti8 $dst, $imm), [(MOV64ri32 $dst, $imm)]>;

def : Expansion<(RDFLAGS64 $dst), [(PUSHF64), (POP64r $dst)]>;
def : Expansion<(WRFLAGS64 $src), [(PUSH64r $src), (POPF64)]>;

// A half-precision slot has four bytes.
multiclass HalfAccess<string move> {
  def : Expansion<Addressed<MOVSHPrm, (ins $dst)>.Code,
                  [Addressed<!cast<Instruction>(move # "rm_alt"), (ins $dst)>.Code]>;
  def : Expansion<Addressed<MOVSHPmr, after = (ins $src)>.Code,
                  [Addressed<!cast<Instruction>(move # "mr"), after = (ins $src)>.Code]>;
}
let When = [WithFeature<FeatureAVX512F>] in
defm : HalfAccess<"VMOVSSZ">;
let When = [WithFeature<FeatureAVX>] in
defm : HalfAccess<"VMOVSS">;
defm : HalfAccess<"MOVSS">;

defvar NextWord = (ins $base, $scale, $index, (add $disp, 2), $segment);
def : Expansion<Addressed<MASKPAIR16LOAD, (ins $dst)>.Code,
                [Addressed<KMOVWkm, (ins (sub_mask_0 $dst))>.Code,
                 Addressed<KMOVWkm, (ins (sub_mask_1 $dst)), address = NextWord>.Code]>;
def : Expansion<Addressed<MASKPAIR16STORE, after = (ins $src)>.Code,
                [Addressed<KMOVWmk, after = (ins (sub_mask_0 $src))>.Code,
                 Addressed<KMOVWmk, after = (ins (sub_mask_1 $src)), address = NextWord>.Code]>;
