//! Takes each function from text through the passes to text, on as many threads as pay.

use std::cmp::Reverse;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Failure;
use super::options::{FileType, Options};
use super::progress;
use super::stopwatch::Stopwatch;
use super::summary::{PARSE, PRINT, Summary};
use crate::assembly;
use crate::ir::Body;
use crate::mir::{MirError, Module, Selection};
use crate::pipeline::Pipeline;
use crate::report::Report;
use crate::tables::Tables;

/// With less text than this, a thread costs more to start and to warm up than it saves.
const BYTES_FOR_A_THREAD: usize = 512 << 10;

/// What to do with the functions of a file.
pub(super) struct Job {
    pub selection: Selection,
    pub passes: String,
    pub tables: &'static Tables,
}

pub(super) struct Output {
    pub text: String,
    /// What passes such as `print<...>` wrote.
    pub printed: String,
    pub report: Report,
}

struct Worker {
    pipeline: Pipeline,
    makes_report: bool,
    spare: Option<Body>,
    reading: Stopwatch,
    transforming: Stopwatch,
    writing: Stopwatch,
    results: Vec<(usize, Result<Output, MirError>)>,
}

impl Job {
    /// The outputs in the file's order, or the first error in that order.
    pub fn run(&self, module: &Module<'_>, options: &Options) -> Result<(Vec<Output>, Summary), Failure> {
        let mut order: Vec<_> = (0..module.function_count()).collect();
        let bytes: usize = order.iter().map(|&index| module.function_size(index)).sum();
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let wanted = options.threads.map_or_else(|| cores().min(bytes / BYTES_FOR_A_THREAD), usize::from);
        let threads = wanted.min(order.len()).max(1);
        let mut workers = (0..threads).map(|_| self.worker(options)).collect::<Result<Vec<_>, _>>()?;

        let (next, first_failed) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
        let done = AtomicUsize::new(0);
        // With the largest first, threads finish together, and no buffer has to grow twice.
        order.sort_by_key(|&index| Reverse(module.function_size(index)));
        let work = |worker: &mut Worker| {
            while let Some(&index) = order.get(next.fetch_add(1, Ordering::Relaxed)) {
                if index < first_failed.load(Ordering::Relaxed) {
                    let result = worker.compile(module, index, &self.selection, options.filetype);
                    if result.is_err() {
                        first_failed.fetch_min(index, Ordering::Relaxed);
                    }
                    worker.results.push((index, result));
                    done.fetch_add(1, Ordering::Relaxed);
                }
            }
        };
        progress::during(&done, order.len(), || {
            std::thread::scope(|scope| {
                let (own, others) = workers.split_at_mut(1);
                // A thread that cannot start leaves its share to the rest.
                others.iter_mut().for_each(|worker| {
                    drop(std::thread::Builder::new().spawn_scoped(scope, || work(worker)))
                });
                work(&mut own[0]);
            })
        });

        let (mut summary, mut results) = (Summary::default(), Vec::new());
        for mut worker in workers {
            summary.add_time(PARSE, worker.reading.own());
            worker
                .pipeline
                .times()
                .for_each(|(pass, time)| summary.add_time(pass, worker.transforming.share_of(time)));
            summary.add_time(PRINT, worker.writing.own());
            summary.add_statistics(worker.pipeline.context().statistics());
            results.append(&mut worker.results);
        }
        results.sort_unstable_by_key(|result| result.0);
        Ok((results.into_iter().map(|result| result.1).collect::<Result<_, _>>()?, summary))
    }

    fn worker(&self, options: &Options) -> Result<Worker, Failure> {
        let pipeline = Pipeline::parse(&self.passes, self.tables).map_err(Failure::usage)?;
        let pipeline = if options.time_passes.is_some() { pipeline.timed() } else { pipeline };
        let pipeline = if options.verify { pipeline.verified() } else { pipeline };
        let stopwatch = || Stopwatch::new(options.time_passes.is_some());
        Ok(Worker {
            pipeline,
            makes_report: options.report.is_some(),
            spare: None,
            reading: stopwatch(),
            transforming: stopwatch(),
            writing: stopwatch(),
            results: Vec::new(),
        })
    }
}

impl Worker {
    fn compile(
        &mut self,
        module: &Module<'_>,
        index: usize,
        selection: &Selection,
        filetype: FileType,
    ) -> Result<Output, MirError> {
        let (mut body, read) = self.reading.measure(|| module.read(index, selection, self.spare.take()))?;
        let (mut report, mut text) = (Report::default(), String::new());
        let transformed = self.transforming.measure(|| {
            if self.makes_report {
                report.run(&mut self.pipeline, &mut body)
            } else {
                self.pipeline.run(&mut body)
            }
        });
        let written = transformed.and_then(|()| {
            self.writing.measure(|| match filetype {
                FileType::Mir => {
                    read.write(&body, &mut text);
                    Ok(())
                }
                FileType::Asm => assembly::write_function(&body, &mut text),
            })
        });
        written.map_err(|error| module.explain(&error, &body, &read))?;
        self.spare = Some(body);
        Ok(Output { text, report, printed: std::mem::take(&mut self.pipeline.context().printed) })
    }
}
