//! The pipelines of `-O0` and `-O2`.

use super::text::{items, split_item};
use super::{Pipeline, PipelineError};
use crate::tables::Tables;

/// How much time to spend on good code.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum OptLevel {
    /// The fast allocator.
    O0,
    /// The coalescer and the greedy allocator.
    O2,
}

impl Pipeline {
    /// The passes from allocated code to code that can be written as [assembly](crate::assembly).
    pub const FINISHING: &'static str = "post-ra-pseudos,prolog-epilog,branch-relaxation";

    /// The standard passes, and then the finishing ones.
    pub fn complete(level: OptLevel, tables: &'static Tables) -> Result<Self, PipelineError> {
        Self::parse(&format!("{},{}", Self::standard_text(level, None, tables)?, Self::FINISHING), tables)
    }

    /// The standard passes from SSA form to allocated code.
    pub fn standard(level: OptLevel, tables: &'static Tables) -> Result<Self, PipelineError> {
        Self::parse(&Self::standard_text(level, None, tables)?, tables)
    }

    /// The text of the standard pipeline. `allocators`, such as
    /// `regallocfast<filter=sgpr>,greedy<filter=vgpr>`, replaces its allocators.
    pub fn standard_text(
        level: OptLevel,
        allocators: Option<&str>,
        tables: &Tables,
    ) -> Result<String, PipelineError> {
        let allocators = allocators.map_or_else(|| standard_allocators(level, tables), str::to_owned);
        let mut passes = vec!["phi-node-elimination".to_owned()];
        let has_waves = !tables.rules().wave_tables.is_empty();
        let optimizes_masks = has_waves && level == OptLevel::O2;
        passes.extend(has_waves.then(|| "si-lower-control-flow<only-empty-joins>".to_owned()));
        passes.push(match level {
            OptLevel::O0 => "two-address-instruction<no-rewrites>".to_owned(),
            OptLevel::O2 => "two-address-instruction,register-coalescer".to_owned(),
        });
        passes.extend(optimizes_masks.then(|| "si-optimize-exec-masking-pre-ra".to_owned()));
        let count = items(&allocators).count();
        if count == 0 {
            return Err(PipelineError("the list of allocators is empty".to_owned()));
        }
        let lanes = tables.rules().lane_spills.first().map(|guarded| &guarded.rule);
        let (mut has_holders, mut has_words) = (false, false);
        for (index, item) in items(&allocators).enumerate() {
            let (name, mut parameters) = split_item(item)?;
            if let Some(lanes) = lanes.filter(|_| !has_holders) {
                let filter =
                    parameters.iter().find_map(|it| tables.rules().filter(it.trim_start_matches("filter=")));
                let takes = |class| filter.is_none_or(|filter| filter.accepts(class));
                has_holders = takes(lanes.holders);
                let reserve =
                    if has_words { "reserve-spill-lanes" } else { "reserve-spill-lanes<at-least-one>" };
                passes.extend(has_holders.then(|| reserve.to_owned()));
                has_words |= takes(lanes.word);
            }
            let keep = if index + 1 < count { "no-clear-vregs" } else { "" };
            match name {
                "regallocfast" => {
                    parameters.push(keep);
                    passes.push(format!("{name}<{}>", parameters.join(";")));
                }
                "greedy" => passes.extend([
                    item.to_owned(),
                    format!("virt-reg-rewriter<{keep}>"),
                    "stack-slot-coloring".to_owned(),
                ]),
                _ => {
                    return Err(PipelineError(format!(
                        "`{name}` is not an allocator; use regallocfast or greedy"
                    )));
                }
            }
        }
        passes.extend(lanes.map(|_| "si-lower-sgpr-spills".to_owned()));
        passes.extend(optimizes_masks.then(|| "si-optimize-exec-masking".to_owned()));
        Ok(passes.join(",").replace(";>", ">").replace("<>", ""))
    }
}

/// One allocator for each filter that has a stage, or else one for everything.
fn standard_allocators(level: OptLevel, tables: &Tables) -> String {
    let name = if level == OptLevel::O0 { "regallocfast" } else { "greedy" };
    let mut staged: Vec<_> = tables.rules().filters.iter().filter(|filter| filter.stage.is_some()).collect();
    staged.sort_by_key(|filter| filter.stage);
    let allocators: Vec<_> = staged.iter().map(|filter| format!("{name}<filter={}>", filter.name)).collect();
    if allocators.is_empty() { name.to_owned() } else { allocators.join(",") }
}
