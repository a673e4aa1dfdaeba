//! What the readers of text share: the types that values call for, and blocks of whole records.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

mod blocks;
mod driver;
mod number;
mod scalar;
mod temporal;
#[cfg(test)]
mod tests;

pub(crate) use blocks::{Block, Blocks, Framing, decoded};
pub(crate) use driver::{Driver, Fault};
pub(crate) use scalar::{Scalar, ScalarType};
pub(crate) use temporal::is_odd_timestamp;
