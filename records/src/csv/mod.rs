//! CSV and TSV as batches.
//!
//! `sniffer` finds the dialect and the header, `survey` infers types, and `table` fills the
//! columns of a block from the cells that `scanner` locates.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

mod cells;
mod column;
mod header;
mod inference;
mod notation;
mod options;
mod outline;
mod plain;
mod quotes;
mod reader;
mod scanner;
mod sniffer;
mod strays;
mod survey;
mod table;
mod tally;
mod verdict;

pub use inference::CsvInference;
pub use options::{CsvDialect, CsvReadOptions, DateOrder, DecimalMark};
pub use reader::CsvReader;

use std::fmt;

use parqodec::Error;

fn error_on(line: u64, cause: impl fmt::Display) -> Error {
    Error::invalid_input(format_args!("line {line}: {cause}"))
}
