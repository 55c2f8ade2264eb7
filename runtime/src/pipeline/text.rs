//! Pipelines as text: `phi-node-elimination,regallocfast<filter=sgpr;no-clear-vregs>`.

use std::fmt;
use std::time::Duration;

use super::Pipeline;
use crate::passes::REGISTRY;
use crate::suggest::did_you_mean;
use crate::tables::Tables;
use crate::tables::rules::Filter;

/// A fault in the text of a pipeline.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct PipelineError(pub(crate) String);

impl fmt::Display for PipelineError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for PipelineError {}

/// What stands between a pass's angle brackets and has not been taken yet.
pub struct Parameters<'a> {
    tables: &'static Tables,
    rest: Vec<&'a str>,
}

impl Parameters<'_> {
    /// Takes a parameter without a value, and says whether it was there.
    pub fn flag(&mut self, name: &str) -> bool {
        let before = self.rest.len();
        self.rest.retain(|&parameter| parameter != name);
        self.rest.len() < before
    }

    /// Takes an allocation filter, written `filter=NAME` or `NAME`; `all` is no filter. Take flags first.
    pub fn filter(&mut self) -> Result<Option<&'static Filter>, PipelineError> {
        let Some(parameter) = self.rest.pop() else { return Ok(None) };
        let name = parameter.strip_prefix("filter=").unwrap_or(parameter);
        let rules = self.tables.rules();
        match rules.filter(name) {
            None if name != "all" => {
                let known: Vec<_> = rules.filters.iter().map(|filter| filter.name).chain(["all"]).collect();
                let (target, known) = (self.tables.name(), known.join(", "));
                Err(PipelineError(format!("{target} has no allocation filter `{name}`; it has: {known}")))
            }
            filter => Ok(filter),
        }
    }
}

impl Pipeline {
    /// The passes of a comma-separated list, for a target.
    pub fn parse(text: &str, tables: &'static Tables) -> Result<Self, PipelineError> {
        let mut pipeline = Self::new();
        for item in items(text) {
            let (name, parameters) = split_item(item)?;
            let Some(entry) = REGISTRY.iter().find(|entry| (entry.name)() == name) else {
                let suggestion = did_you_mean(name, Self::pass_names());
                return Err(PipelineError(format!("there is no pass `{name}`{suggestion}")));
            };
            let mut parameters = Parameters { tables, rest: parameters };
            pipeline.passes.push(((entry.create)(&mut parameters)?, Duration::ZERO));
            if let Some(parameter) = parameters.rest.first() {
                return Err(PipelineError(format!("`{name}` does not take the parameter `{parameter}`")));
            }
        }
        Ok(pipeline)
    }

    /// The names that [`Pipeline::parse`] knows.
    pub fn pass_names() -> impl Iterator<Item = &'static str> {
        REGISTRY.iter().map(|entry| (entry.name)())
    }
}

pub(super) fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// A pass's name and parameters.
pub(super) fn split_item(item: &str) -> Result<(&str, Vec<&str>), PipelineError> {
    let Some((name, rest)) = item.split_once('<') else { return Ok((item, Vec::new())) };
    let unclosed = || PipelineError(format!("`{item}` lacks its `>`; parameters are separated by `;`"));
    let parameters = rest.strip_suffix('>').ok_or_else(unclosed)?;
    Ok((name, parameters.split(';').map(str::trim).filter(|parameter| !parameter.is_empty()).collect()))
}
