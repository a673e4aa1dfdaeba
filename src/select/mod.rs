//! Reading only the rows that a query needs.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

mod rows;

pub use rows::RowSelection;
pub(crate) use rows::{Cursor, length};
