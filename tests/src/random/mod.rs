//! Random functions, and campaigns that take them through the allocators and the checker.

mod flow;
mod palette;
mod room;
mod shrink;
mod statements;
mod values;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use flow::generate;
pub use palette::Palette;
pub use shrink::shrink;
use tdgen_runtime::ir::Body;
use tdgen_runtime::tables::IdSet;
use tdgen_runtime::verify::Checker;
use tdgen_runtime::{OptLevel, Pipeline, mir};

const ALLOCATION_PASSES: [&str; 7] = [
    "phi-node-elimination",
    "two-address-instruction",
    "register-coalescer",
    "regallocfast",
    "greedy",
    "virt-reg-rewriter",
    "stack-slot-coloring",
];

/// Takes the functions of one palette through the pipelines that have one allocator.
///
/// The pipelines serve every function, so that stale state shows.
pub struct Campaign<'a> {
    palette: &'a Palette,
    routes: Vec<Route>,
    /// How many instructions have gone in.
    pub inst_count: usize,
}

struct Route {
    text: String,
    pipeline: Pipeline,
    checker: Checker,
}

/// A function that a pipeline gets wrong. Displaying it shrinks the function, and gives a MIR file.
pub struct Failure<'a> {
    palette: &'a Palette,
    seed: u64,
    passes: String,
    body: Box<Body>,
    message: String,
}

impl Failure<'_> {
    /// Failures of one kind probably have one cause.
    pub fn kind(&self) -> String {
        format!("{} [{}]", gist(&self.message), self.passes)
    }
}

impl fmt::Display for Failure<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { palette, seed, passes, body, message } = self;
        let fault_of = |body: &Body| Route::new(passes.clone(), palette).check(body).err();
        let small = shrink(Body::clone(body), |body| {
            fault_of(body).is_some_and(|other| gist(&other) == gist(message))
        });
        let message = fault_of(&small)
            .unwrap_or_else(|| format!("only in a pipeline that has been used before: {message}"));
        let (name, mir) = (palette.name, mir::print_module([&small]));
        write!(formatter, "# {name}, seed {seed}: {message}\n# --verify --passes='{passes}'\n{mir}")
    }
}

impl<'a> Campaign<'a> {
    /// With `O0` for the fast allocator, and `O2` for the greedy one.
    pub fn new(palette: &'a Palette, level: OptLevel) -> Self {
        // A GPU's pipeline also has passes that change what the code does, which the checker cannot follow.
        let standard = |level, allocators: Option<&str>| {
            let text = Pipeline::standard_text(level, allocators, palette.subtarget.tables()).unwrap();
            let allocates = |pass: &&str| ALLOCATION_PASSES.iter().any(|name| pass.starts_with(name));
            text.split(',').filter(allocates).collect::<Vec<_>>().join(",")
        };
        let (own, other_level) = match level {
            OptLevel::O0 => ("regallocfast", OptLevel::O2),
            OptLevel::O2 => ("greedy", OptLevel::O0),
        };
        let mut texts = vec![standard(level, None), standard(other_level, Some(own))];
        if let Some(filter) = palette.filter {
            texts.push(standard(level, Some(&format!("{own}<filter={filter}>,{own}"))));
            if level == OptLevel::O2 {
                texts.push(standard(level, Some(&format!("regallocfast<filter={filter}>,greedy"))));
            }
        }
        Self {
            palette,
            routes: texts.into_iter().map(|text| Route::new(text, palette)).collect(),
            inst_count: 0,
        }
    }

    /// Tries the function with this seed.
    pub fn run(&mut self, seed: u64) -> Result<(), Failure<'a>> {
        let mut rng = fastrand::Rng::with_seed(!seed);
        let (index, has_debug_values) = (rng.usize(..self.routes.len()), rng.u8(..4) == 0);
        let (palette, route) = (self.palette, &mut self.routes[index]);
        let body = generate(palette, seed, has_debug_values);
        self.inst_count += body.all_insts().count();
        let Err(message) = route.check(&body) else { return Ok(()) };
        let passes = route.text.clone();
        // A pass that has panicked is in no state to go on.
        *route = Route::new(passes.clone(), palette);
        Err(Failure { palette, seed, passes, body: Box::new(body), message })
    }
}

/// A message without what it says of registers, instructions and blocks.
fn gist(message: &str) -> String {
    let is_plain =
        |word: &&str| word.chars().all(|letter| letter.is_ascii_lowercase() || "-,:".contains(letter));
    message.split(' ').filter(is_plain).take(8).collect::<Vec<_>>().join(" ")
}

impl Route {
    fn new(text: String, palette: &Palette) -> Self {
        let pipeline = Pipeline::parse(&text, palette.subtarget.tables()).unwrap().verified();
        Self { text, pipeline, checker: Checker::default() }
    }

    fn check(&mut self, input: &Body) -> Result<(), String> {
        let output = self.allocate(input)?;
        if self.checker.check(input, &output).is_err() {
            self.check_without_slot_coloring(input)?;
        }
        if input.all_insts().any(|inst| input.is_debug(inst)) {
            let plain = self.allocate(&without_debug_values(input.clone()))?;
            let is_same_frame = output.frame.objects().eq(plain.frame.objects());
            if without_debug_values(output).to_string() != plain.to_string() || !is_same_frame {
                return Err("debug instructions change the code".to_owned());
            }
        }
        Ok(())
    }

    /// Folding can make a plain reload of an instruction, as of `MOV32rr`, and slot colouring may then remove
    /// that. Each step is checked, but no check can span both: it does not know what the instruction computed.
    fn check_without_slot_coloring(&mut self, input: &Body) -> Result<(), String> {
        let passes: Vec<_> = self.text.split(',').filter(|&pass| pass != "stack-slot-coloring").collect();
        let mut output = input.clone();
        let mut pipeline = Pipeline::parse(&passes.join(","), input.tables()).unwrap();
        let outcome = pipeline.run(&mut output).and_then(|()| self.checker.check(input, &output));
        outcome.map_err(|error| format!("over the whole pipeline, {error}"))
    }

    fn allocate(&mut self, input: &Body) -> Result<Body, String> {
        let mut body = input.clone();
        match catch_unwind(AssertUnwindSafe(|| self.pipeline.run(&mut body))) {
            Ok(result) => result.map(|()| body).map_err(|error| error.to_string()),
            Err(panic) => {
                let message =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                Err(format!("a pass panics: {}", message.unwrap_or_default()))
            }
        }
    }
}

fn without_debug_values(mut body: Body) -> Body {
    let debug: IdSet<_> = body.all_insts().filter(|&inst| body.is_debug(inst)).collect();
    for block in body.layout().to_vec() {
        body.retain_insts(block, |inst| !debug.contains(inst));
    }
    body
}
