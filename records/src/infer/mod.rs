//! What the readers of text share: the types that values call for, and blocks of whole records.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

mod blocks;
mod charset;
mod driver;
mod limits;
mod number;
mod scalar;
mod temporal;
#[cfg(test)]
mod tests;

pub(crate) use blocks::{Block, Blocks, Framing};
pub(crate) use charset::decoded;
pub(crate) use driver::{Driver, Fault, Portion};
pub(crate) use limits::{BATCH_CELLS, check_table};
pub(crate) use scalar::{Scalar, ScalarType};
pub(crate) use temporal::plain_timestamp;
