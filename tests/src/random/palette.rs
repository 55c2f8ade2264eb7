//! What the random functions of each target are made of.

use std::sync::Arc;

use tdgen_amdgpu::Amdgpu;
use tdgen_riscv::Riscv;
use tdgen_runtime::Subtarget;
use tdgen_runtime::tables::{ClassId, InstFlags, OpcodeId, PhysReg, RegMaskId};
use tdgen_x86::X86;

use crate::tiny::Tiny;

/// A subtarget, and the registers and instructions to draw from.
pub struct Palette {
    /// Its name on a command line.
    pub name: &'static str,
    /// The subtarget of its functions.
    pub subtarget: Arc<Subtarget>,
    /// The filter that may go first when allocation takes two steps.
    pub filter: Option<&'static str>,
    pub(super) classes: Vec<ClassId>,
    pub(super) common: Vec<OpcodeId>,
    /// Every opcode that a rule rewrites.
    pub(super) rewritten: Vec<OpcodeId>,
    /// Registers for arguments and results, with a class for their values.
    pub(super) fixed: Vec<(PhysReg, ClassId)>,
    pub(super) calls: Vec<OpcodeId>,
    pub(super) masks: Vec<RegMaskId>,
    pub(super) branches: Vec<OpcodeId>,
    pub(super) jump: OpcodeId,
    pub(super) ret: OpcodeId,
    /// Brings back lanes, on a target with an execution mask.
    pub(super) restore: Option<OpcodeId>,
    /// A function has some of these.
    pub(super) attributes: &'static [(&'static str, &'static str)],
}

/// A palette by names, which are separated by spaces. One that stands twice is drawn twice as often.
#[derive(Clone, Copy, Default)]
struct Names {
    filter: Option<&'static str>,
    classes: &'static str,
    common: &'static str,
    fixed: &'static str,
    calls: &'static str,
    masks: &'static str,
    branches: &'static str,
    jump: &'static str,
    ret: &'static str,
    restore: Option<&'static str>,
    attributes: &'static [(&'static str, &'static str)],
}

impl Palette {
    /// One or more for each target.
    pub fn all() -> Vec<Self> {
        let tiny = Names {
            filter: Some("float"),
            classes: "WORD WORD WORD LOW ACC BYTE PAIR PAIR TRIPLE FLOAT",
            common: "SET SET2 OFFSET ZERO ADD SUB ADDB ADD2 SHIFT ADC SUM MUL SWAP DIV SPREAD FOLD FADD CONVERT WLOAD WSTORE",
            fixed: "R0:WORD R1:WORD R2:WORD R3:WORD H0:BYTE R1_R2:PAIR F0:FLOAT",
            calls: "CALL",
            masks: "CSR",
            branches: "BEQ BEQ BEQ BCS BCS LOOP",
            jump: "JUMP",
            ret: "RET",
            ..Names::default()
        };
        let x86 = Names {
            classes: "GR64 GR64 GR64 GR32 GR32 GR16 GR8 GR32_ABCD GR64_NOSP GR64_ABCD VR128 FR64 FR32 VR256",
            common: "MOV32ri MOV32r0 MOV64ri MOV32ri64 V_SET0 LEA64r MOV64rm MOV64mr MOV32rr MOVZX32rr8 MOVSX64rr32 \
                     ADD64rr ADD32rr ADD32ri SUB32rr ADD8rr XOR16rr INC32r SHL64ri SHL32rCL IMUL64rr CMOV32rr ADC64rr \
                     SETCCr CMP64rr MUL64r DIV32r MUL8r XCHG64rr ADDSDrr MULPSrr VADDPSYrr CVTSI2SDrr MOVDI2SSrr",
            fixed: "RDI:GR64 ESI:GR32 RDX:GR64 CL:GR8 RAX:GR64 AX:GR16 R8:GR64 RBX:GR64 XMM0:FR64 XMM1:VR128 YMM2:VR256",
            calls: "CALL64pcrel32 CALL64r",
            masks: "CSR_64 CSR_64 CSR_64 CSR_Win64 CSR_NoRegs",
            branches: "JCC_1",
            jump: "JMP_1",
            ret: "RET64",
            attributes: &[("frame-pointer", "all"), ("optsize", "")],
            ..Names::default()
        };
        let riscv = Names {
            classes: "GPR GPR GPR GPR GPRC GPRC GPRNoX0 GPRPair GPRPairC FPR64 FPR32",
            common: "ADDI ADDI LUI ADD ADD SUB MUL ANDI ADDIW LW SW FADD_S FMADD_D FSGNJ_D FCVT_D_W C_ADD C_AND",
            fixed: "X10:GPR X11:GPR X12:GPR X13:GPR X9:GPR X14_X15:GPRPair F10_D:FPR64 F11_F:FPR32",
            calls: "PseudoCALL PseudoCALLIndirect",
            masks: "CSR_ILP32D_LP64D CSR_ILP32D_LP64D CSR_ILP32_LP64 CSR_NoRegs",
            branches: "BEQ BLTU",
            jump: "PseudoBR",
            ret: "PseudoRET",
            attributes: &[("frame-pointer", "all")],
            ..Names::default()
        };
        let vectors = Names {
            filter: Some("rvv"),
            classes: "GPR GPR FPR64 VR VR VRM2 VRM4 VRM8 VRM8NoV0 VMV0 VRN2M1 VRN3M2 VRN2M4",
            common: "ADDI ADD PseudoVLE32_V_M1 PseudoVLE32_V_M8 PseudoVSE32_V_M4 PseudoVID_V_M2 PseudoVMV_V_X_M8 \
                     PseudoVADD_VV_M1 PseudoVADD_VV_M8 PseudoVADD_VV_M8_MASK PseudoVADD_VV_M2_MASK PseudoVMSLT_VV_M4 \
                     PseudoVMACC_VX_M4 PseudoVWMUL_VV_M4 PseudoVWMACC_VV_M1 PseudoVSLIDEUP_VI_M8 PseudoVNSRA_WI_M2 \
                     PseudoVRGATHER_VV_M4_E32 PseudoVLSEG3E32_V_M1 PseudoVSSEG2E32_V_M4",
            fixed: "X10:GPR X11:GPR V0:VR V8:VR V10M2:VRM2 V16M8:VRM8",
            masks: "CSR_ILP32D_LP64D CSR_ILP32D_LP64D_V",
            ..riscv
        };
        let gcn = Names {
            filter: Some("sgpr"),
            classes: "VGPR_32 VGPR_32 VReg_64 VReg_96 VReg_128 VReg_256 VReg_512 SReg_32 SReg_64 SGPR_64 SGPR_128 SGPR_256",
            common: "S_MOV_B32 S_MOV_B64 V_MOV_B32_e32 S_ADD_I32 S_AND_B64 S_CSELECT_B32 S_CMP_EQ_U32 S_LOAD_DWORDX8_IMM \
                     S_LOAD_DWORDX4_IMM_ec V_ADD_U32_e32 V_FMAC_F32_e32 V_ADD_F64_e64 V_CNDMASK_B32_e64 V_CMP_GT_F32_e64 \
                     V_ADD_CO_U32_e64 V_MAD_U64_U32_e64 V_READFIRSTLANE_B32 GLOBAL_LOAD_DWORDX4 GLOBAL_STORE_DWORD",
            fixed: "VGPR0:VGPR_32 VGPR1:VGPR_32 VGPR2_VGPR3:VReg_64 SGPR4_SGPR5:SGPR_64 SGPR6:SReg_32 \
                    SGPR8_SGPR9_SGPR10_SGPR11:SGPR_128",
            calls: "SI_CALL",
            masks: "CSR_AMDGPU",
            branches: "S_CBRANCH_SCC1 S_CBRANCH_VCCNZ S_CBRANCH_EXECZ",
            jump: "S_BRANCH",
            ret: "SI_RETURN",
            restore: Some("S_OR_B64"),
            attributes: &[("amdgpu-num-vgpr", "32"), ("amdgpu-num-sgpr", "32")],
        };
        let with_accumulators = Names {
            classes: "VGPR_32 AGPR_32 AV_32 VReg_64_Align2 VReg_128_Align2 AReg_128_Align2 AV_256_Align2 SReg_32 SReg_64 SGPR_128",
            fixed: "VGPR0:VGPR_32 VGPR2_VGPR3:VReg_64_Align2 AGPR0:AGPR_32 SGPR4_SGPR5:SGPR_64",
            masks: "CSR_AMDGPU_GFX90AInsts",
            ..gcn
        };
        let with_halves = Names {
            classes: "VGPR_32 VGPR_32 VGPR_16 VReg_64 VReg_128 VReg_160 SReg_32 SReg_32_XM0_XEXEC SReg_64 SGPR_128",
            restore: Some("S_OR_B32"),
            ..gcn
        };
        vec![
            tiny.resolve("tiny", Subtarget::new::<Tiny>("", "").unwrap()),
            x86.resolve("x86", Subtarget::new::<X86>("x86-64-v3", "").unwrap()),
            riscv.resolve("rv32e", Subtarget::new::<Riscv>("generic-rv32", "+e,+m,+f,+d,+c").unwrap()),
            vectors.resolve("rvv", Subtarget::new::<Riscv>("generic-rv64", "+m,+f,+d,+c,+v").unwrap()),
            gcn.resolve("gfx900", Subtarget::new::<Amdgpu>("gfx900", "").unwrap()),
            with_accumulators.resolve("gfx90a", Subtarget::new::<Amdgpu>("gfx90a", "").unwrap()),
            with_halves.resolve(
                "gfx1100",
                Subtarget::new::<Amdgpu>("gfx1100", "+wavefrontsize32,+real-true16").unwrap(),
            ),
        ]
    }
}

fn each<T>(names: &str, find: impl Fn(&str) -> Option<T>) -> Vec<T> {
    names
        .split_whitespace()
        .map(|name| find(name).unwrap_or_else(|| panic!("there is no `{name}`")))
        .collect()
}

impl Names {
    fn resolve(self, name: &'static str, subtarget: Arc<Subtarget>) -> Palette {
        let tables = subtarget.tables();
        let opcodes = |names| each(names, |name| tables.find_opcode(name));
        let is_rewritten = |&opcode: &OpcodeId| {
            tables.rules().rewrites(opcode).next().is_some()
                && !tables.inst(opcode).flags.intersects(InstFlags::TERMINATOR | InstFlags::CALL)
        };
        Palette {
            name,
            filter: self.filter,
            classes: each(self.classes, |name| tables.find_class(name)),
            common: opcodes(self.common),
            rewritten: (0..tables.opcode_count()).map(OpcodeId::new).filter(is_rewritten).collect(),
            fixed: each(self.fixed, |pair| {
                let (reg, class) = pair.split_once(':')?;
                tables.find_reg(reg).zip(tables.find_class(class))
            }),
            calls: opcodes(self.calls),
            masks: each(self.masks, |name| tables.find_reg_mask(name)),
            branches: opcodes(self.branches),
            jump: opcodes(self.jump)[0],
            ret: opcodes(self.ret)[0],
            restore: self.restore.map(|name| opcodes(name)[0]),
            attributes: self.attributes,
            subtarget,
        }
    }
}
