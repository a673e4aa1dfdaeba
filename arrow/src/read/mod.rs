//! From batches of columns to record batches.

mod assembly;
mod decimals;
mod halves;
mod kernels;
mod leaf;
mod options;
mod reader;
mod values;

pub use options::ArrowReadOptions;
pub use reader::ArrowReader;
