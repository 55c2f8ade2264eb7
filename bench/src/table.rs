//! Markdown tables and the numbers in them.

use std::fmt;
use std::time::Duration;

pub struct Table {
    title: &'static str,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(title: &'static str, headings: &[&str]) -> Self {
        let rules = (0..headings.len()).map(|column| if column == 0 { "---" } else { "---:" }.to_owned());
        Self {
            title,
            rows: vec![headings.iter().map(|&heading| heading.to_owned()).collect(), rules.collect()],
        }
    }

    pub fn add(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "### {}\n", self.title)?;
        self.rows.iter().try_for_each(|row| writeln!(formatter, "| {} |", row.join(" | ")))
    }
}

pub fn seconds(time: Duration) -> String {
    format!("{} s", rounded(time.as_secs_f64()))
}

pub fn milliseconds(time: Duration) -> String {
    format!("{} ms", rounded(time.as_secs_f64() * 1e3))
}

pub fn nanoseconds_each(time: Duration, count: usize) -> String {
    rounded(time.as_secs_f64() * 1e9 / count as f64)
}

pub fn megabytes(bytes: u64) -> String {
    format!("{} MB", rounded(bytes as f64 / 1e6))
}

pub fn ratio(slower: Duration, faster: Duration) -> String {
    format!("{:.1}×", slower.div_duration_f64(faster))
}

fn rounded(number: f64) -> String {
    format!("{number:.*}", usize::from(number < 10.0))
}
