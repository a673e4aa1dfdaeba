//! One module for each command: its arguments, and what it prints.

pub(crate) mod cat;
pub(crate) mod conform;
pub(crate) mod explain;
pub(crate) mod generate;
pub(crate) mod levels;
pub(crate) mod meta;
pub(crate) mod rewrite;
pub(crate) mod salvage;
pub(crate) mod scan;
pub(crate) mod schema;
pub(crate) mod verify;

/// The most characters of a value that a table of rows shows.
const LONGEST_VALUE: usize = 200;
