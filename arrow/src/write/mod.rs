//! From record batches to batches of columns.

mod byte_arrays;
mod leaf;
mod shredding;
mod values;
mod writer;

pub use writer::ArrowWriter;
