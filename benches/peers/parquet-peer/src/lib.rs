//! The `parquet` crate's readers and writers, behind functions that are not generic.
//!
//! Nothing here depends on parqodec, so a change to it does not compile these again.

mod arrow;
mod columns;
mod encrypted;
mod footer;
mod layout;
mod lookup;
mod structs;

use std::ops::Range;

pub use arrow::{ArrowTable, Strings, read_arrow};
pub use columns::{ColumnFile, ColumnTable, Dump};
pub use encrypted::{decrypts_to, read_encrypted};
pub use footer::{Statistics, open_footer};
pub use layout::{Codec, Layout};
pub use lookup::look_up;
pub use parquet::errors::Result;
pub use structs::{Struct, Structs};

/// The part of a file to read.
#[derive(Clone, Debug)]
pub struct Selection {
    /// The indices of leaf columns, in order.
    pub columns: Vec<usize>,
    /// Ranges of rows, in order. The rows between them are skipped.
    pub rows: Vec<Range<usize>>,
}
