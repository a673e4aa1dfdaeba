//! One module for each command: its arguments, and what it prints.

pub(crate) mod advise;
pub(crate) mod cat;
pub(crate) mod completions;
pub(crate) mod concat;
pub(crate) mod conform;
pub(crate) mod convert;
pub(crate) mod count;
pub(crate) mod dict;
pub(crate) mod diff;
pub(crate) mod dump;
pub(crate) mod explain;
pub(crate) mod generate;
pub(crate) mod levels;
mod listing;
pub(crate) mod meta;
pub(crate) mod pages;
pub(crate) mod report;
pub(crate) mod rewrite;
pub(crate) mod salvage;
pub(crate) mod scan;
pub(crate) mod schema;
pub(crate) mod size;
pub(crate) mod split;
pub(crate) mod stats;
pub(crate) mod verify;

/// The most characters of a value that a table of rows shows.
const LONGEST_VALUE: usize = 200;
