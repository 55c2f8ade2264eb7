//! Facts about a function that passes share. Ask [`Analyses`](crate::pipeline::Analyses) for one, which
//! computes it only if the function has changed since it last did.

mod batch;
mod depth_first;
mod dominators;
mod exits;
pub(crate) mod fixed;
mod frequencies;
pub(crate) mod lifetimes;
mod live_intervals;
mod live_units;
mod loops;
pub(crate) mod numbering;
mod pressure;
mod print;
mod usage;

pub use depth_first::DepthFirst;
pub use dominators::Dominators;
pub(crate) use exits::{Exit, is_entered_midway};
pub use frequencies::BlockFrequencies;
pub use lifetimes::{Access, AccessFlags, Segment};
pub use live_intervals::LiveIntervals;
pub use live_units::LiveUnits;
pub use loops::{Loop, LoopId, Loops};
pub use numbering::{Numbering, Point};
pub use pressure::RegisterPressure;
pub use print::Print;
pub use usage::RegisterUsage;
