//! Rows from JSON.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

// Inlining is forced only in optimised builds. In others it would make the stack frames too large
// for the deepest schemas.

mod cell;
mod framing;
mod leaf;
mod number;
mod objects;
mod plan;
mod reader;
mod scanner;
mod survey;
mod trouble;
mod variants;
mod walker;

pub(crate) use cell::JsonField;
pub use reader::{JsonInference, JsonReadOptions, JsonReader};
