//! What `--stats` and `--time-passes` print.

use std::collections::BTreeMap;
use std::time::Duration;

use super::options::{Options, TimeFormat};

pub(super) const PARSE: &str = "parse";
pub(super) const PRINT: &str = "print";

/// Sums over all threads. A pass that runs several times has one entry.
#[derive(Default)]
pub(super) struct Summary {
    times: Vec<(&'static str, Duration)>,
    statistics: BTreeMap<&'static str, u64>,
}

impl Summary {
    pub fn add_time(&mut self, name: &'static str, time: Duration) {
        match self.times.iter_mut().find(|entry| entry.0 == name) {
            Some(entry) => entry.1 += time,
            None => self.times.push((name, time)),
        }
    }

    pub fn add_statistics(&mut self, statistics: &[(&'static str, u64)]) {
        statistics.iter().for_each(|&(name, count)| *self.statistics.entry(name).or_default() += count);
    }

    pub fn render(&self, options: &Options) -> String {
        let mut lines = Vec::new();
        if options.stats {
            lines.extend(self.statistics.iter().map(|(name, count)| format!("{count:>10}  {name}\n")));
        }
        let seconds = self.times.iter().map(|&(name, time)| (name, time.as_secs_f64()));
        match options.time_passes {
            Some(TimeFormat::Text) => {
                lines.extend(seconds.map(|(name, seconds)| format!("{seconds:>10.6} s  {name}\n")))
            }
            Some(TimeFormat::Json) => lines.push(format!("{}\n", serde_json::Value::from_iter(seconds))),
            None => {}
        }
        lines.concat()
    }
}
