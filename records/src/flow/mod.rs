//! Rows on their way to a file, as a batch for each column.

mod file;
mod source;

pub use file::FileBatches;
pub use source::{BatchSource, drain, parallel_writer, write_file};
