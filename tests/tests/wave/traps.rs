//! Kinds of code that exec-mask passes and allocators have been known to get wrong.

use tdgen_amdgpu::Amdgpu;
use tdgen_runtime::ir::{Body, InstMarks, Operand};
use tdgen_runtime::tables::OpcodeId;
use tdgen_runtime::{OptLevel, Pipeline, Subtarget, mir};

use super::case::Case;
use super::chip::Chip;
use super::interpreter::{self, Launch};

pub fn parse(subtarget: &std::sync::Arc<Subtarget>, fields: &str, blocks: &str) -> Body {
    let blocks: String = blocks.lines().map(|line| format!("  {}\n", line.trim())).collect();
    let text = format!("---\nname: f\ntracksRegLiveness: true\n{fields}\nbody: |\n{blocks}...\n");
    mir::parse(&text, subtarget).unwrap_or_else(|error| panic!("{error}")).remove(0)
}

/// Optimises `code` in each size of wave, and compares. In both texts `#` is the size, `$mask` and `$saved`
/// are masks, and `$EXEC` is exec. `live_out` is live after the code, as `$saved` is.
#[track_caller]
fn check(processor: &str, live_out: &str, code: &str, expected: &str) {
    let sizes =
        [("32", ["$sgpr8", "$sgpr10", "$exec_lo"]), ("64", ["$sgpr8_sgpr9", "$sgpr10_sgpr11", "$exec"])];
    for (size, [mask, saved, exec]) in sizes {
        let subtarget =
            Subtarget::new::<Amdgpu>(processor, &format!("+wavefrontsize{size},+real-true16")).unwrap();
        let [mut found, expected] = [code, expected].map(|code| {
            let blocks = format!(
                "bb.0:
                 successors: %bb.1
                 liveins: $vgpr0, $vgpr1, $vgpr2, $sgpr4_sgpr5
                 {code}
                 bb.1:
                 liveins: $saved{live_out}
                 S_ENDPGM 0"
            );
            let blocks = blocks.replace("$mask", mask).replace("$saved", saved).replace("$EXEC", exec);
            parse(&subtarget, "", &blocks.replace('#', size))
        });
        Pipeline::parse("si-optimize-exec-masking", subtarget.tables()).unwrap().run(&mut found).unwrap();
        let (found, expected) = (found.to_string(), expected.to_string());
        assert!(found == expected, "found:\n{found}\nexpected:\n{expected}");
    }
}

const SAVE_EXEC: &str =
    "$saved = S_AND_SAVEEXEC_B# killed $mask, implicit-def $exec, implicit-def $scc, implicit $exec";

#[test]
fn a_comparison_that_moves_past_the_kill_of_a_tuple_takes_the_flag_away() {
    check(
        "gfx1030",
        "",
        &format!(
            "$mask = V_CMP_EQ_U32_e64 0, $vgpr1, implicit $exec
             GLOBAL_STORE_DWORD killed $vgpr0_vgpr1, killed $vgpr2, 0, 0, implicit $exec
             {SAVE_EXEC}"
        ),
        "GLOBAL_STORE_DWORD $vgpr0_vgpr1, killed $vgpr2, 0, 0, implicit $exec
         $saved = S_MOV_B# $EXEC
         V_CMPX_EQ_U32_nosdst_e64 0, $vgpr1, implicit-def $exec, implicit $exec",
    );
}

#[test]
fn a_comparison_of_high_halves_keeps_its_op_sel() {
    check(
        "gfx1100",
        "",
        &format!(
            "$mask = V_CMP_LT_U16_t16_e64 4, $vgpr0_hi16, 0, $vgpr1_lo16, 1, implicit $exec\n{SAVE_EXEC}"
        ),
        "$saved = S_MOV_B# $EXEC
         V_CMPX_LT_U16_t16_nosdst_e64 4, $vgpr0_hi16, 0, $vgpr1_lo16, 1, implicit-def $exec, implicit $exec",
    );
}

#[test]
fn a_comparison_of_floats_keeps_its_modifiers_and_clamp() {
    check(
        "gfx1030",
        "",
        &format!("$mask = V_CMP_LT_F32_e64 2, $vgpr0, 3, $vgpr1, 1, implicit $mode, implicit $exec\n{SAVE_EXEC}"),
        "$saved = S_MOV_B# $EXEC
         V_CMPX_LT_F32_nosdst_e64 2, $vgpr0, 3, $vgpr1, 1, implicit-def $exec, implicit $mode, implicit $exec",
    );
}

#[test]
fn a_comparison_stays_if_it_cannot_move_or_its_result_is_needed() {
    let compare = "$mask = V_CMP_EQ_U32_e64 $sgpr4, $vgpr1, implicit $exec";
    let save = SAVE_EXEC.replace("killed ", "");
    let fused = "$saved = S_MOV_B# $EXEC
                 V_CMPX_EQ_U32_nosdst_e64 $sgpr4, $vgpr1, implicit-def $exec, implicit $exec";
    check("gfx1030", "", &[compare, &save].join("\n"), fused);
    for (live_out, between, after) in [
        (", $mask", "", ""),
        (", $sgpr8", "", ""),
        (", $sgpr8_sgpr9", "", ""),
        (", $scc", "", ""),
        ("", "", "$sgpr6 = S_MOV_B32 $sgpr8"),
        ("", "$sgpr6 = S_MOV_B32 $sgpr8", ""),
        ("", "$vgpr1 = V_MOV_B32_e32 1, implicit $exec", ""),
        ("", "$vgpr0_vgpr1 = GLOBAL_LOAD_DWORDX2 $vgpr0_vgpr1, 0, 0, implicit $exec", ""),
        ("", "$sgpr4_sgpr5 = S_MOV_B64 0", ""),
        ("", "$EXEC = S_MOV_B# -1", ""),
    ] {
        let code = [compare, between, &save, after].join("\n");
        check("gfx1030", live_out, &code, &code);
    }
    // The copy of exec would overwrite a source.
    let code = format!("$sgpr10 = S_MOV_B32 1\n{}\n{save}", compare.replace("$sgpr4", "$sgpr10"));
    check("gfx1030", "", &code, &code);
}

#[test]
fn a_debug_value_does_not_keep_an_else_from_fusing() {
    let restore = "$saved = S_OR_SAVEEXEC_B# $saved, implicit-def $exec, implicit-def $scc, implicit $exec";
    for debug in ["", "DBG_VALUE $vgpr0, $noreg, !1, !DIExpression()"] {
        check(
            "gfx1030",
            "",
            &format!("{restore}\n{debug}\n$EXEC = S_XOR_B#_term $EXEC, $saved, implicit-def $scc"),
            &format!("{}\n{debug}", restore.replace("_OR_", "_ANDN2_")),
        );
    }
}

#[test]
fn debug_values_change_no_code_in_any_pass() {
    let chip = Chip::amdgpu("gfx1030", 32);
    let text = Pipeline::standard_text(OptLevel::O2, None, chip.tables).unwrap();
    let names: Vec<_> = text.split(',').collect();
    let groups = names.chunk_by(|a, b| !a.starts_with("si-") && !b.starts_with("si-"));
    let parsed =
        |group: &[&'_ str]| (group[0].to_owned(), Pipeline::parse(&group.join(","), chip.tables).unwrap());
    let mut passes: Vec<_> = groups.map(parsed).collect();
    for seed in 0..12 {
        let mut body = Case::kernel(&chip, seed).body;
        for (name, pass) in &mut passes {
            let mut noisy = body.clone();
            pass.run(&mut body).unwrap();
            if !name.starts_with("si-") {
                continue;
            }
            for block in noisy.layout().to_vec() {
                for position in (0..noisy.insts(block).len()).rev() {
                    let debug = noisy.new_raw_inst(OpcodeId::DBG_VALUE, &[Operand::NO_REG; 2]);
                    noisy.insert(block, position, debug);
                }
            }
            pass.run(&mut noisy).unwrap();
            let [found, expected] = [&noisy, &body].map(|body| {
                body.to_string()
                    .lines()
                    .filter(|line| !line.contains("DBG_VALUE"))
                    .collect::<Vec<_>>()
                    .join("\n")
            });
            assert!(found == expected, "{name} on seed {seed} gives\n{found}\nin place of\n{expected}");
        }
    }
}

/// Every vector register is overwritten in the arm, in the join or in both, so the values go to the stack.
#[test]
fn vector_spill_code_follows_a_restore_from_a_spilled_mask() {
    let chip = Chip::amdgpu("gfx900", 64);
    let clobber = "$vgpr0_vgpr1_vgpr2_vgpr3 = IMPLICIT_DEF";
    let launch = Launch { active: u64::MAX, argument: 0, memory: vec![0; 64] };
    let expected: Vec<u32> = (0..64).map(|lane| lane + if lane > 20 { 101 } else { 100 }).collect();
    for allocator in ["regallocfast", "greedy,virt-reg-rewriter"] {
        for (in_arm, in_join) in [(clobber, ""), ("", clobber), (clobber, clobber)] {
            let blocks = format!(
                "bb.0:
                 successors: %bb.1, %bb.2
                 liveins: $vgpr0, $sgpr4_sgpr5
                 $vcc = V_CMP_LT_U32_e64 20, $vgpr0, implicit $exec
                 %0:vgpr_32 = V_MUL_U32_U24_e32 4, $vgpr0, implicit $exec
                 %1:vgpr_32 = V_ADD_U32_e32 100, $vgpr0, implicit $exec
                 $sgpr8_sgpr9 = COPY $exec
                 $vcc = S_AND_B64 $sgpr8_sgpr9, $vcc, implicit-def dead $scc
                 SI_SPILL_S64_SAVE killed $sgpr8_sgpr9, %stack.0, implicit $exec, implicit $sgpr32
                 $exec = S_MOV_B64_term killed $vcc
                 S_CBRANCH_EXECZ %bb.2, implicit $exec
                 bb.1:
                 successors: %bb.2
                 liveins: $sgpr4_sgpr5
                 %1:vgpr_32 = V_ADD_U32_e32 1, %1, implicit $exec
                 {in_arm}
                 bb.2:
                 liveins: $sgpr4_sgpr5
                 $sgpr8_sgpr9 = SI_SPILL_S64_RESTORE %stack.0, implicit $exec, implicit $sgpr32
                 $exec = S_OR_B64 $exec, killed $sgpr8_sgpr9, implicit-def dead $scc
                 {in_join}
                 GLOBAL_STORE_DWORD_SADDR %0, %1, $sgpr4_sgpr5, 0, 0, implicit $exec
                 S_ENDPGM 0"
            );
            let stack =
                "stack:\n  - { id: 0, type: spill-slot, size: 8, alignment: 4, stack-id: sgpr-spill }";
            let mut body = parse(&chip.subtarget, stack, &blocks);
            body.restrictions.limit("vgpr", 4);
            Pipeline::parse(allocator, chip.tables).unwrap().run(&mut body).unwrap();

            let join =
                body.insts(body.layout()[2]).iter().map(|&inst| chip.tables.opcode_name(body.opcode(inst)));
            assert!(join.take(2).eq(["SI_SPILL_S64_RESTORE", "S_OR_B64"]), "{allocator}:\n{body}");
            assert!(body.all_insts().any(|inst| body.marks(inst).contains(InstMarks::LOADS_SPILL)), "{body}");
            assert_eq!(
                interpreter::run(&chip, &body, &launch).as_ref(),
                Ok(&expected),
                "{allocator}:\n{body}"
            );
        }
    }
}
