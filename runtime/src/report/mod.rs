//! A page that shows what the register allocators did: live ranges against instructions, the pressure
//! curves, and each spill with its reason.
//!
//! ```
//! use tdgen_runtime::report::Report;
//! use tdgen_runtime::{Error, Pipeline, ir::Body};
//!
//! fn allocate(pipeline: &mut Pipeline, functions: &mut [Body]) -> Result<String, Error> {
//!     let mut report = Report::default();
//!     for function in functions {
//!         report.run(pipeline, function)?;
//!     }
//!     Ok(report.html("my module"))
//! }
//! ```

mod fast;
mod pressure;
mod stage;

use serde_json::Value;

use self::stage::Stage;
use crate::ir::Body;
use crate::{Error, Pipeline};

const SCRIPTS: [&str; 4] = [
    include_str!("page/dom.js"),
    include_str!("page/overview.js"),
    include_str!("page/listing.js"),
    include_str!("page/main.js"),
];

/// The allocations of some functions.
#[derive(Default)]
pub struct Report {
    /// One JSON object for each run of an allocator.
    stages: Vec<String>,
}

impl Report {
    /// Runs a pipeline as [`Pipeline::run`] does, with the same result, and adds each run of an allocator.
    pub fn run(&mut self, pipeline: &mut Pipeline, body: &mut Body) -> Result<(), Error> {
        let mut input: Option<Stage> = None;
        pipeline.context().decisions = Some(Vec::new());
        let result = pipeline.run_watched(body, |body, context, done, next| match (done, next) {
            // The greedy allocator leaves the code to its rewriter, but may add a copy first.
            (Some(allocator @ "greedy"), _) | (_, Some(allocator @ "regallocfast")) => {
                input = Stage::new(body, allocator)
            }
            (Some("virt-reg-rewriter" | "regallocfast"), _) => {
                let mut rounds = context.decisions.as_mut().map(std::mem::take).into_iter().flatten();
                let second = context.second_round_input.take().and_then(|body| Stage::new(&body, "greedy"));
                for stage in input.take().into_iter().chain(second) {
                    let outcome = match rounds.next() {
                        Some(decisions) => decisions.into(),
                        None => fast::outcome(&stage, body, &context.slot_owners),
                    };
                    self.stages.push(stage.describe(&outcome).to_string());
                }
            }
            _ => {}
        });
        pipeline.context().decisions = None;
        result
    }

    /// Adds the functions of another report, such as that of another thread.
    pub fn append(&mut self, mut other: Self) {
        self.stages.append(&mut other.stages);
    }

    /// The page, which needs no other file.
    pub fn html(&self, title: &str) -> String {
        let data = format!(r#"{{"title":{},"stages":[{}]}}"#, Value::from(title), self.stages.join(","));
        format!(
            include_str!("page/page.html"),
            style = include_str!("page/page.css"),
            // Outside its strings JSON has no `<`, and inside them the escape keeps the script element whole.
            data = data.replace('<', "\\u003c"),
            script = SCRIPTS.concat()
        )
    }
}
