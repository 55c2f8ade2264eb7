//! How many registers a wave may have.
//!
//! The waves on an execution unit share its registers, so a wave's budget is the file divided by the
//! number of waves that have to fit. All the waves of a work group must run at once, which sets the
//! least such number; a function may ask for more. A wish that cannot be met is ignored, as in LLVM.

use tdgen_runtime::Subtarget;

/// What a function says of how it is run.
#[derive(Default)]
pub(crate) struct Wishes {
    pub is_kernel: bool,
    pub is_compute_shader: bool,
    /// Such a shader has no work group beyond its wave.
    pub is_graphics_stage: bool,
    pub skips_flat_scratch: bool,
    /// The least and the most lanes in a work group.
    pub group_size: Option<(u32, Option<u32>)>,
    /// The least and the most waves on an execution unit.
    pub waves: Option<(u32, Option<u32>)>,
    pub agprs: Option<(u32, Option<u32>)>,
    pub sgprs: Option<u32>,
    pub vgprs: Option<u32>,
    pub lds_bytes: u32,
    pub preloaded_sgprs: u32,
}

/// How many registers of each bank a function may use.
pub(crate) struct Budgets {
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
}

/// The resources of a subtarget.
pub(crate) struct Chip {
    is_rdna: bool,
    has_agprs: bool,
    has_trap_handler: bool,
    replays_faults: bool,
    has_flat_stack: bool,
    wave_lanes: u32,
    /// The most waves that an execution unit holds.
    wave_slots: u32,
    /// The VGPRs of an execution unit, which it hands out in multiples of `vgpr_granule`.
    vgpr_file: u32,
    vgpr_granule: u32,
    // These three are what the work groups on one compute unit, or on a pair, share.
    execution_units: u32,
    barriers: u32,
    lds_bytes: u32,
}

/// The least and the most waves on an execution unit.
#[derive(Clone, Copy)]
struct Waves {
    least: u32,
    most: u32,
}

const MAX_GROUP_SIZE: u32 = 1024;
/// The registers that an instruction can name in either vector bank.
const VECTOR_BANK: u32 = 256;

// gfx9's scalar file. From gfx10 on, every wave has a full set of SGPRs.
const SGPR_FILE: u32 = 800;
const SGPR_GRANULE: u32 = 16;
const TRAP_HANDLER_SGPRS: u32 = 16;

impl Chip {
    pub fn of(subtarget: &Subtarget) -> Self {
        let has = |name| subtarget.tables().find_feature(name).is_some_and(|id| subtarget.has_feature(id));
        let (is_rdna, has_agprs) = (has("gfx10-insts"), has("gfx90a-insts"));
        let wave_lanes = if is_rdna && !has("wavefrontsize64") { 32 } else { 64 };
        let compute_units = if is_rdna && !has("cumode") { 2 } else { 1 };

        // The file and its granule for waves of 64. Waves of half the size get twice the registers.
        let (wave_slots, vgpr_file, vgpr_granule) = match (is_rdna, has_agprs) {
            (true, _) if has("allocate1_5xvgprs") => (16, 768, 12),
            (true, _) => (16, 512, 8),
            (false, true) => (8, 512, 8),
            (false, false) => (10, 256, 4),
        };
        Self {
            is_rdna,
            has_agprs,
            has_trap_handler: has("trap-handler"),
            replays_faults: has("xnack"),
            has_flat_stack: has("enable-flat-scratch"),
            wave_lanes,
            wave_slots,
            vgpr_file: vgpr_file * 64 / wave_lanes,
            vgpr_granule: vgpr_granule * 64 / wave_lanes,
            execution_units: if is_rdna { 2 * compute_units } else { 4 },
            barriers: 16 * compute_units,
            lds_bytes: 65536 * compute_units,
        }
    }

    pub fn budgets(&self, wishes: &Wishes) -> Budgets {
        let waves = self.waves(wishes);
        let vectors = self.vector_budget(wishes, waves);
        let (vgprs, agprs) = if self.has_agprs { split_banks(vectors, wishes.agprs) } else { (vectors, 0) };
        Budgets { sgprs: self.scalar_budget(wishes, waves), vgprs, agprs }
    }

    fn waves(&self, wishes: &Wishes) -> Waves {
        let (smallest, largest) = match wishes.group_size {
            Some((least, Some(most))) if 1 <= least && least <= most && most <= MAX_GROUP_SIZE => {
                (least, most)
            }
            _ => (1, if wishes.is_graphics_stage { self.wave_lanes } else { MAX_GROUP_SIZE }),
        };
        let (smallest, largest) = (smallest.div_ceil(self.wave_lanes), largest.div_ceil(self.wave_lanes));
        let most = self.most_waves(smallest, largest, wishes.lds_bytes);
        let possible = Waves { least: largest.div_ceil(self.execution_units).min(most), most };

        let Some((least, limit)) = wishes.waves else { return possible };
        let limit = limit.unwrap_or(self.wave_slots);
        let can_be_met = (possible.least..=most.min(limit)).contains(&least) && limit <= self.wave_slots;
        if can_be_met { Waves { least, most: most.min(limit) } } else { possible }
    }

    /// The most waves on an execution unit, with work groups of `smallest` to `largest` waves.
    fn most_waves(&self, smallest: u32, largest: u32, lds_bytes: u32) -> u32 {
        let slots = self.wave_slots * self.execution_units;
        let groups_of = |waves: u32| {
            let barriers = if waves == 1 { slots } else { self.barriers };
            (slots / waves).min(barriers).min(self.lds_bytes / lds_bytes.max(1))
        };
        let (groups, in_large_groups) = (groups_of(smallest), largest * groups_of(largest));
        // As many groups as there can be, each grown as far as the slots allow.
        let resident = match in_large_groups >= smallest * groups {
            true => in_large_groups,
            false => groups * (slots / groups).min(largest),
        };
        resident.div_ceil(self.execution_units).clamp(1, self.wave_slots)
    }

    /// The VGPRs and AGPRs together.
    fn vector_budget(&self, wishes: &Wishes, waves: Waves) -> u32 {
        let nameable = if self.has_agprs { 2 * VECTOR_BANK } else { VECTOR_BANK };
        let share = |waves: u32| round_down(self.vgpr_file / waves, self.vgpr_granule);
        let most = share(waves.least).min(nameable);
        let Some(wished) = wishes.vgprs.filter(|&wished| wished != most) else { return most };

        // With fewer than these, more waves would fit than the function allows.
        let limit = waves.most.max(self.vgpr_file / nameable.next_multiple_of(self.vgpr_granule));
        let least = match share(limit) == share(self.wave_slots) {
            true => 0,
            false => 1 + share(limit + 1).min(share(limit) - self.vgpr_granule),
        };
        wished.saturating_mul(nameable / VECTOR_BANK).max(least).min(most)
    }

    fn scalar_budget(&self, wishes: &Wishes, waves: Waves) -> u32 {
        let share = |waves: u32| {
            let for_traps = if self.has_trap_handler { TRAP_HANDLER_SGPRS } else { 0 };
            round_down(SGPR_FILE / waves - for_traps, SGPR_GRANULE)
        };
        let (nameable, least, most) = match self.is_rdna {
            true => (106, 0, 108),
            false => {
                let least = if waves.most < self.wave_slots { share(waves.most + 1) + 1 } else { 0 };
                (102, least.min(102), share(waves.least).min(112))
            }
        };

        let special = self.special_sgprs(wishes);
        let wished =
            wishes.sgprs.filter(|&wished| wished > special).map(|wished| wished.max(wishes.preloaded_sgprs));
        let total = wished.filter(|wished| (least..=most).contains(wished)).unwrap_or(most);
        (total - special).min(nameable)
    }

    /// VCC, XNACK_MASK and FLAT_SCR lie in that order at the top of a gfx9 wave's SGPRs.
    fn special_sgprs(&self, wishes: &Wishes) -> u32 {
        let is_entry_point = wishes.is_kernel || wishes.is_compute_shader || wishes.is_graphics_stage;
        let sets_up_flat_scratch = match self.has_flat_stack {
            true => is_entry_point,
            false => wishes.is_kernel && !wishes.skips_flat_scratch,
        };
        match self.is_rdna {
            false if sets_up_flat_scratch => 6,
            false if self.replays_faults => 4,
            _ => 2,
        }
    }
}

/// Divides a unified file into VGPRs and AGPRs: evenly, unless the function says how many AGPRs it needs.
fn split_banks(total: u32, wished_agprs: Option<(u32, Option<u32>)>) -> (u32, u32) {
    let (least, most) = match wished_agprs {
        None => (total / 2, total / 2),
        Some((least, most)) => {
            let least = least.min(VECTOR_BANK).next_multiple_of(4);
            (least, most.unwrap_or(VECTOR_BANK).max(least))
        }
    };
    let vgprs = total.saturating_sub(least).min(VECTOR_BANK);
    (vgprs, (total - vgprs).min(most))
}

fn round_down(count: u32, granule: u32) -> u32 {
    count - count % granule
}
