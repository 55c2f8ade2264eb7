//! The registers that a function's attributes take from it.

use tdgen_runtime::ir::Body;
use tdgen_runtime::subtarget::{Hooks, Restrictions};

use crate::Amdgpu;
use crate::occupancy::{Chip, Wishes};

impl Hooks for Amdgpu {
    fn restrict(&self, body: &Body, restrictions: &mut Restrictions) {
        let mut wishes = Wishes::default();
        for (key, value) in body.attributes() {
            let named =
                || value.split(',').filter_map(|name| body.tables().find_reg(name.trim().strip_prefix('$')?));
            match key {
                "stackPtrOffsetReg" => {
                    restrictions.reserved.extend(named());
                    restrictions.stack_pointer = restrictions.stack_pointer.or(named().next());
                }
                "frameOffsetReg"
                | "scratchRSrcReg"
                | "sgprForEXECCopy"
                | "longBranchReservedReg"
                | "wwmReservedRegs" => restrictions.reserved.extend(named()),
                _ => note_wish(&mut wishes, key, value),
            }
        }

        let budgets = Chip::of(body.subtarget()).budgets(&wishes);
        restrictions.limit("sgpr", budgets.sgprs);
        restrictions.limit("vgpr", budgets.vgprs);
        restrictions.limit("agpr", budgets.agprs);
    }
}

fn note_wish(wishes: &mut Wishes, key: &str, value: &str) {
    match key {
        "calling-convention" => {
            wishes.is_kernel = matches!(value, "amdgpu_kernel" | "spir_kernel");
            wishes.is_graphics_stage =
                matches!(value.strip_prefix("amdgpu_"), Some("vs" | "ls" | "hs" | "es" | "gs" | "ps"));
            wishes.is_compute_shader = value == "amdgpu_cs";
        }
        "amdgpu-flat-work-group-size" => wishes.group_size = bounds(value),
        "amdgpu-waves-per-eu" => wishes.waves = bounds(value),
        "amdgpu-agpr-alloc" => wishes.agprs = bounds(value),
        "amdgpu-lds-size" => wishes.lds_bytes = bounds(value).map_or(0, |(least, _)| least),
        "amdgpu-num-sgpr" => wishes.sgprs = value.parse().ok(),
        "amdgpu-num-vgpr" => wishes.vgprs = value.parse().ok(),
        "amdgpu-no-flat-scratch-init" => wishes.skips_flat_scratch = true,
        // This one is computed, where the other arguments are loaded before the wave starts.
        "argumentInfo.implicitArgPtr.reg" => {}
        _ if key.starts_with("argumentInfo.") => {
            wishes.preloaded_sgprs += value.matches("sgpr").count() as u32
        }
        _ => {}
    }
}

/// Reads "least,most" or "least". The second has no upper bound.
fn bounds(text: &str) -> Option<(u32, Option<u32>)> {
    let (least, most) = text.split_once(',').unwrap_or((text, ""));
    Some((least.trim().parse().ok()?, most.trim().parse().ok()))
}
