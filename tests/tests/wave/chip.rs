//! A subtarget, and what its instructions mean. Nothing here comes from the wave table, which is under test.

use std::sync::Arc;

use tdgen_amdgpu::Amdgpu;
use tdgen_runtime::Subtarget;
use tdgen_runtime::tables::{ClassId, OpcodeId, PhysReg, SubRegId, Tables};

use super::operation::{Alu, Op, Relation, Test};
use super::warp::Warp;

pub struct Chip {
    pub subtarget: Arc<Subtarget>,
    pub tables: &'static Tables,
    pub lanes: usize,
    pub names: &'static Names,
    forms: Vec<Form>,
}

/// An opcode, with the position of each operand of its [`Op`].
pub struct Form {
    pub op: Op,
    /// The size of the first operand; 0 for any.
    words: usize,
    pub opcode: OpcodeId,
    pub positions: Vec<usize>,
}

/// Pairs are for 32 and 64 lanes, and triples for 1, 2 and 4 words.
pub struct Names {
    exec: [&'static str; 2],
    vcc: [&'static str; 2],
    mask_class: [&'static str; 2],
    scalar_classes: [&'static str; 3],
    vector_classes: [&'static str; 3],
    parts: [&'static str; 4],
    pub condition: &'static str,
    pub per_lane_class: &'static str,
    pub stack_pointer: &'static str,
    /// The arguments of a kernel: the lane's number, the address of memory, and a word.
    pub arguments: [&'static str; 3],
    /// The budgets of scalar and of vector registers.
    pub budgets: [&'static str; 2],
}

const AMDGPU: Names = Names {
    exec: ["EXEC_LO", "EXEC"],
    vcc: ["VCC_LO", "VCC"],
    mask_class: ["SReg_32_XM0_XEXEC", "SReg_64_XEXEC"],
    scalar_classes: ["SReg_32", "SReg_64_XEXEC_XNULL", "SGPR_128"],
    vector_classes: ["VGPR_32", "VReg_64", "VReg_128"],
    parts: ["sub0", "sub1", "sub2", "sub3"],
    condition: "SCC",
    per_lane_class: "AV_32",
    stack_pointer: "SGPR32",
    arguments: ["VGPR0", "SGPR4_SGPR5", "SGPR6"],
    budgets: ["sgpr", "vgpr"],
};

const WARP: Names = Names {
    exec: ["AWAKE_LOW", "AWAKE"],
    vcc: ["VOTE_LOW", "VOTE"],
    mask_class: ["Uniform_1", "Uniform_2"],
    scalar_classes: ["Uniform_1", "Uniform_2", "Uniform_4"],
    vector_classes: ["Thread_1", "Thread_2", "Thread_4"],
    parts: ["word0", "word1", "word2", "word3"],
    condition: "ZERO_FLAG",
    per_lane_class: "Thread_1",
    stack_pointer: "STACK",
    arguments: ["T0", "U0_U1", "U2"],
    budgets: ["uniform", "thread"],
};

const RELATIONS: [Relation; 3] = [Relation::Less, Relation::Equal, Relation::NotEqual];

impl Chip {
    pub fn amdgpu(processor: &str, lanes: usize) -> Self {
        let subtarget = Subtarget::new::<Amdgpu>(processor, &format!("+wavefrontsize{lanes}")).unwrap();
        let mut chip =
            Self { tables: subtarget.tables(), subtarget, lanes, names: &AMDGPU, forms: Vec::new() };
        let (unary, binary) = ("sdst src0", "sdst src0 src1");
        for (words, size) in [(1, 32), (2, 64)] {
            let logical = ["AND", "OR", "XOR", "ANDN2", "ORN2", "NAND", "NOR", "XNOR"];
            for (alu, name) in Alu::LOGICAL.into_iter().zip(logical) {
                chip.add(Op::Scalar(alu), words, &format!("S_{name}_B{size}"), binary);
                chip.add(Op::SaveExec(alu), words, &format!("S_{name}_SAVEEXEC_B{size}"), unary);
            }
            for (alu, name) in Alu::LOGICAL.into_iter().zip(logical).take(4) {
                chip.add(Op::Scalar(alu), words, &format!("S_{name}_B{size}_term"), binary);
            }
            chip.add(Op::ScalarMove, words, &format!("S_MOV_B{size}"), unary);
            chip.add(Op::ScalarMove, words, &format!("S_MOV_B{size}_term"), unary);
            chip.add(Op::ScalarSelect, words, &format!("S_CSELECT_B{size}"), binary);
            chip.add(Op::Scalar(Alu::BitRange), words, &format!("S_BFM_B{size}"), binary);
        }
        for (relation, name) in RELATIONS.into_iter().zip(["LT", "EQ", "NE"]) {
            chip.add(Op::Compare(relation), 0, &format!("V_CMP_{name}_U32_e64"), binary);
            chip.add(Op::CompareToExec(relation), 0, &format!("V_CMPX_{name}_U32_nosdst_e64"), "src0 src1");
        }
        for (words, size) in [(1, ""), (2, "X2"), (4, "X4")] {
            chip.add(Op::Load, words, &format!("GLOBAL_LOAD_DWORD{size}_SADDR"), "vdst saddr vaddr offset");
            chip.add(
                Op::Store,
                words,
                &format!("GLOBAL_STORE_DWORD{size}_SADDR"),
                "vdata saddr vaddr offset",
            );
        }
        for (words, size) in [(1, ""), (2, "X2"), (3, "X3"), (4, "X4")] {
            chip.add(Op::LoadPrivate, words, &format!("SCRATCH_LOAD_DWORD{size}_SADDR"), "vdst saddr offset");
            chip.add(
                Op::StorePrivate,
                words,
                &format!("SCRATCH_STORE_DWORD{size}_SADDR"),
                "vdata saddr offset",
            );
            for (op, name) in [(Op::Spill, "SAVE"), (Op::Reload, "RESTORE")] {
                chip.add(op, words, &format!("SI_SPILL_S{}_{name}", words * 32), "data addr");
                chip.add(op, words, &format!("SI_SPILL_V{}_{name}", words * 32), "vdata vaddr offset");
            }
        }
        let vector = "vdst src0 src1";
        for (op, name, operands) in [
            (Op::Scalar(Alu::Add), "S_ADD_U32", binary),
            (Op::Scalar(Alu::Add), "S_ADD_I32", binary),
            (Op::Scalar(Alu::Mul), "S_MUL_I32", binary),
            (Op::Scalar(Alu::MulHigh), "S_MUL_HI_U32", binary),
            (Op::Scalar(Alu::ShiftRight), "S_LSHR_B32", "sdst src1 src0"),
            (Op::Scalar(Alu::ClearBit), "S_BITSET0_B32", "sdst sdst_in src0"),
            (Op::ScalarCompare(Relation::HasBit), "S_BITCMP1_B32", "src0 src1"),
            (Op::AddWithCarry, "S_ADDC_U32", binary),
            (Op::Scalar(Alu::Sub), "S_SUB_U32", binary),
            (Op::Scalar(Alu::Sub), "S_SUB_I32", binary),
            (Op::ScalarCompare(Relation::Less), "S_CMP_LT_U32", "src0 src1"),
            (Op::VectorMove, "V_MOV_B32_e32", "vdst src0"),
            (Op::Vector(Alu::Add), "V_ADD_U32_e32", vector),
            (Op::Vector(Alu::Sub), "V_SUB_U32_e32", vector),
            (Op::Vector(Alu::Sub), "V_SUBREV_U32_e32", "vdst src1 src0"),
            (Op::Vector(Alu::And), "V_AND_B32_e32", vector),
            (Op::Vector(Alu::Xor), "V_XOR_B32_e32", vector),
            (Op::Vector(Alu::Mul24), "V_MUL_U32_U24_e32", vector),
            (Op::Vector(Alu::ShiftLeft), "V_LSHLREV_B32_e32", vector),
            (Op::Vector(Alu::ShiftRight), "V_LSHRREV_B32_e32", vector),
            (Op::Vector(Alu::ShiftRight), "V_LSHRREV_B32_e64", vector),
            (Op::Select, "V_CNDMASK_B32_e64", "vdst src0 src1 src2"),
            (Op::ReadLane, "V_READLANE_B32", vector),
            (Op::WriteLane, "V_WRITELANE_B32", vector),
            (Op::LoadBuffer, "BUFFER_LOAD_DWORD_OFFSET", "vdata soffset offset srsrc"),
            (Op::StoreBuffer, "BUFFER_STORE_DWORD_OFFSET", "vdata soffset offset srsrc"),
            (Op::LoadBuffer, "BUFFER_LOAD_DWORD_OFFEN", "vdata soffset offset srsrc vaddr"),
            (Op::StoreBuffer, "BUFFER_STORE_DWORD_OFFEN", "vdata soffset offset srsrc vaddr"),
            (Op::LoadPrivate, "SCRATCH_LOAD_DWORD", "vdst vaddr offset"),
            (Op::StorePrivate, "SCRATCH_STORE_DWORD", "vdata vaddr offset"),
            (Op::Branch(Test::Always), "S_BRANCH", "simm16"),
            (Op::Branch(Test::Condition), "S_CBRANCH_SCC1", "simm16"),
            (Op::Branch(Test::Vcc), "S_CBRANCH_VCCNZ", "simm16"),
            (Op::Branch(Test::NoLane), "S_CBRANCH_EXECZ", "simm16"),
            (Op::Branch(Test::AnyLane), "S_CBRANCH_EXECNZ", "simm16"),
            (Op::End, "S_ENDPGM", ""),
            (Op::Return, "SI_RETURN", ""),
            (Op::Return, "S_SETPC_B64_return", ""),
            (Op::If, "SI_IF", "dst vcc target"),
            (Op::Else, "SI_ELSE", "dst src target"),
            (Op::IfBreak, "SI_IF_BREAK", "dst vcc src"),
            (Op::Loop, "SI_LOOP", "saved target"),
            (Op::EndRegion, "SI_END_CF", "saved"),
        ] {
            chip.add(op, 0, name, operands);
        }
        chip
    }

    pub fn warp(lanes: usize) -> Self {
        let size = if lanes == 32 { "NARROW" } else { "WIDE" };
        let subtarget = Subtarget::new::<Warp>(&size.to_lowercase(), "").unwrap();
        let mut chip = Self { tables: subtarget.tables(), subtarget, lanes, names: &WARP, forms: Vec::new() };
        let (unary, binary) = ("to left", "to left right");
        for (words, size) in [(1, "NARROW"), (2, "WIDE")] {
            let logical = ["BOTH", "EITHER", "ONE", "BUT", "UNLESS", "NOT_BOTH", "NEITHER", "SAME"];
            for (alu, name) in Alu::LOGICAL.into_iter().zip(logical) {
                chip.add(Op::Scalar(alu), words, &format!("{size}_{name}"), binary);
                chip.add(Op::Scalar(alu), words, &format!("{size}_{name}_LAST"), binary);
                chip.add(Op::SaveExec(alu), words, &format!("{size}_{name}_SWAP"), unary);
            }
            chip.add(Op::ScalarMove, words, &format!("{size}_PUT"), unary);
            chip.add(Op::ScalarMove, words, &format!("{size}_PUT_LAST"), unary);
            chip.add(Op::ScalarSelect, words, &format!("{size}_PICK"), binary);
            chip.add(Op::Scalar(Alu::BitRange), words, &format!("{size}_RANGE"), binary);
        }
        for (relation, name) in RELATIONS.into_iter().zip(["BELOW", "EQUAL", "OTHER"]) {
            chip.add(Op::Compare(relation), 0, &format!("{size}_{name}"), binary);
            chip.add(Op::CompareToExec(relation), 0, &format!("{size}_{name}_STAY"), "left right");
        }
        for words in [1, 2, 4] {
            chip.add(Op::Load, words, &format!("FETCH_{words}"), "data base index offset");
            chip.add(Op::Store, words, &format!("SEND_{words}"), "data base index offset");
        }
        for (op, name, operands) in [
            (Op::Scalar(Alu::Add), "PLUS", binary),
            (Op::Scalar(Alu::Sub), "MINUS", binary),
            (Op::ScalarCompare(Relation::Less), "IS_BELOW", "left right"),
            (Op::VectorMove, "EACH_PUT", unary),
            (Op::Vector(Alu::Add), "EACH_PLUS", binary),
            (Op::Vector(Alu::Sub), "EACH_MINUS", binary),
            (Op::Vector(Alu::And), "EACH_BOTH", binary),
            (Op::Vector(Alu::Xor), "EACH_ONE", binary),
            (Op::Vector(Alu::Mul24), "EACH_TIMES", binary),
            (Op::Select, "EACH_PICK", "to left right mask"),
            (Op::ReadLane, "PEEK", "to from thread"),
            (Op::WriteLane, "POKE", "to from thread"),
            (Op::LoadPrivate, "LOCAL_FETCH", "data base offset"),
            (Op::StorePrivate, "LOCAL_SEND", "data base offset"),
            (Op::Reload, "UNPARK", "data slot offset"),
            (Op::Spill, "PARK", "data slot offset"),
            (Op::Branch(Test::Always), "JUMP", "where"),
            (Op::Branch(Test::Condition), "JUMP_FLAG", "where"),
            (Op::Branch(Test::Vcc), "#_JUMP_VOTE", "where"),
            (Op::Branch(Test::NoLane), "#_JUMP_NONE", "where"),
            (Op::Branch(Test::AnyLane), "#_JUMP_ANY", "where"),
            (Op::End, "HALT", ""),
            (Op::If, "#_FORK", "to test where"),
            (Op::Else, "#_TURN", "to asleep where"),
            (Op::IfBreak, "#_LEAVE", "to test asleep"),
            (Op::Loop, "#_AGAIN", "asleep where"),
            (Op::EndRegion, "#_MEET", "asleep"),
        ] {
            chip.add(op, 0, &name.replace('#', size), operands);
        }
        chip
    }

    fn add(&mut self, op: Op, words: usize, name: &str, operands: &str) {
        let opcode = self.tables.find_opcode(name).unwrap_or_else(|| panic!("there is no {name}"));
        let position = |operand| {
            let found =
                self.tables.find_op_name(operand).and_then(|it| self.tables.operand_index(opcode, it));
            found.unwrap_or_else(|| panic!("{name} has no {operand}"))
        };
        self.forms.push(Form {
            op,
            words,
            opcode,
            positions: operands.split_whitespace().map(position).collect(),
        });
    }

    /// Whether private memory is reached through a descriptor.
    pub fn uses_buffer(&self) -> bool {
        self.tables.find_feature("architected-flat-scratch").is_some_and(|it| !self.subtarget.has_feature(it))
    }

    pub fn has(&self, op: Op) -> bool {
        self.forms.iter().any(|form| form.op == op)
    }

    /// The first opcode for an operation whose first operand has so many words.
    pub fn form(&self, op: Op, words: usize) -> &Form {
        let found = self.forms.iter().find(|form| form.op == op && (form.words == 0 || form.words == words));
        found.unwrap_or_else(|| panic!("no opcode does {op:?} on {words} words"))
    }

    pub fn meaning(&self, opcode: OpcodeId) -> Option<&Form> {
        self.forms.iter().find(|form| form.opcode.index() == opcode.index())
    }

    pub fn reg(&self, name: &str) -> PhysReg {
        self.tables.find_reg(name).unwrap_or_else(|| panic!("there is no register {name}"))
    }

    pub fn class(&self, name: &str) -> ClassId {
        self.tables.find_class(name).unwrap_or_else(|| panic!("there is no class {name}"))
    }

    pub fn exec(&self) -> PhysReg {
        self.reg(self.names.exec[self.lanes / 64])
    }

    pub fn vcc(&self) -> PhysReg {
        self.reg(self.names.vcc[self.lanes / 64])
    }

    pub fn mask_class(&self) -> ClassId {
        self.class(self.names.mask_class[self.lanes / 64])
    }

    pub fn scalar_class(&self, words: usize) -> ClassId {
        self.class(self.names.scalar_classes[words / 2])
    }

    pub fn vector_class(&self, words: usize) -> ClassId {
        self.class(self.names.vector_classes[words / 2])
    }

    pub fn part(&self, word: usize) -> SubRegId {
        self.tables.find_sub_reg(self.names.parts[word]).unwrap()
    }

    pub fn words_in(&self, class: ClassId) -> usize {
        self.tables.class_size(class, self.subtarget.hw_mode()).reg_bits as usize / 32
    }
}
