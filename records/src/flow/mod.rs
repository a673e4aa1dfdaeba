//! Rows on their way to a file, as a batch for each column.

mod aligned;
mod file;
mod gather;
mod source;

pub use file::FileBatches;
pub use gather::{RowIndex, gather};
pub use source::{BatchSource, drain, parallel_writer, with_metadata, write_file};
