// The shapes that the scalar instructions share.

class RISCVInstruction<dag results, dag sources> : Instruction {
  let Namespace = "RISCV";
  let OutOperandList = results;
  let InOperandList = sources;
  let Size = 4;
  let mayLoad = false;
  let mayStore = false;
  let hasSideEffects = false;
}

/// The mnemonic of the record `name`: FCVT_W_D is `fcvt.w.d`. A suffix for the width is not spelled.
class Mnemonic<string name> {
  string Text = !tolower(!subst("_", ".", !subst("_RV32", "", !subst("_RV64", "", name))));
}

/// An instruction that has an encoding.
class Real<dag results, dag sources, string operands = "", string mnemonic = Mnemonic<NAME>.Text>
    : RISCVInstruction<results, sources> {
  let AsmString = !if(!empty(operands), mnemonic, mnemonic # "\t" # operands);
}

/// An instruction that is replaced by real ones: by the assembler if `assembly` is given.
class Pseudo<dag results, dag sources, string assembly = ""> : RISCVInstruction<results, sources> {
  let AsmString = assembly;
  let isPseudo = true;
  let isCodeGenOnly = true;
}

class Unary<RegisterClass result = GPR, RegisterClass source = result>
    : Real<(outs result:$rd), (ins source:$rs1), "$rd, $rs1">;

class Binary<RegisterClass result = GPR, RegisterClass source = result>
    : Real<(outs result:$rd), (ins source:$rs1, source:$rs2), "$rd, $rs1, $rs2">;

class Commutative<RegisterClass result = GPR, RegisterClass source = result> : Binary<result, source> {
  let isCommutable = true;
}

class WithImmediate : Real<(outs GPR:$rd), (ins GPR:$rs1, simm12:$imm12), "$rd, $rs1, $imm12">;

class WithShift<Immediate amount = uimmlog2xlen>
    : Real<(outs GPR:$rd), (ins GPR:$rs1, amount:$shamt), "$rd, $rs1, $shamt">;

class Load<RegisterClass data = GPR>
    : Real<(outs data:$rd), (ins GPRMem:$rs1, simm12:$imm12), "$rd, ${imm12}(${rs1})"> {
  let mayLoad = true;
  let canFoldAsLoad = true;
  let isReMaterializable = true;
}

class Store<RegisterClass data = GPR>
    : Real<(outs), (ins data:$rs2, GPRMem:$rs1, simm12:$imm12), "$rs2, ${imm12}(${rs1})"> {
  let mayStore = true;
}
