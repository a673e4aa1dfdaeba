//! Paths with wildcards.

use std::path::Path;

use glob::MatchOptions;
use parqodec::{Error, Result};
use parqodec_store::is_url;

use super::names;
use crate::dataset::hive;

/// The part of a glob from its first name with a wildcard. A folder that matches stands for all
/// that is in it.
pub(super) struct Pattern {
    whole: glob::Pattern,
    /// One for each name.
    steps: Vec<glob::Pattern>,
}

impl Pattern {
    /// The folder to list, with its slash, and what must match below it. `None` if `path` has no
    /// wildcard, but in folders that have just that name.
    pub(super) fn split(path: &str) -> Result<Option<(&str, Self)>> {
        // In a URL, a question mark starts a query.
        let is_wild = |c| matches!(c, '*' | '[') || c == '?' && !is_url(path);
        let mut rest = path;
        let start = loop {
            let (name, after) = rest.split_once('/').unwrap_or((rest, ""));
            let before = |rest| path.strip_suffix(rest).unwrap_or_default();
            if name.contains(is_wild) && (is_url(path) || !Path::new(before(after)).is_dir()) {
                break before(rest);
            } else if after.is_empty() {
                return Ok(None);
            }
            rest = after;
        };
        let compile = |text: &str| {
            glob::Pattern::new(text).map_err(|error| {
                let cause = format!(
                    "there is no such file, nor is it a valid glob: {}",
                    error.msg
                );
                Error::invalid_input(cause)
            })
        };
        let steps = Vec::from_iter(rest.split('/').filter(|step| !matches!(*step, "" | ".")));
        let pattern = Self {
            whole: compile(&steps.join("/"))?,
            steps: steps.into_iter().map(compile).collect::<Result<_>>()?,
        };
        Ok(Some((start, pattern)))
    }

    /// Whether anything in the folder `name` can match.
    pub(super) fn may_be_below(&self, name: &str) -> bool {
        let fixed = self.steps.iter().take_while(|step| step.as_str() != "**");
        (fixed.zip(name.split('/'))).all(|(step, name)| step.matches(name))
    }

    pub(super) fn matches(&self, name: &str) -> bool {
        let options = MatchOptions {
            require_literal_separator: true,
            ..MatchOptions::new()
        };
        (name
            .match_indices('/')
            .filter_map(|(end, _)| name.get(..end)))
        .chain([name])
        .any(|start| self.whole.matches_with(start, options))
    }

    /// Whether the last name of `path` is asked for in spite of how it starts.
    pub(super) fn reveals(&self, path: &str) -> bool {
        let reveals = |step: &glob::Pattern| {
            hive::is_hidden(step.as_str()) && step.matches(names::last(path))
        };
        self.steps.iter().any(reveals)
    }
}
