//! Record assembly.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

mod assembly;
mod batches;
mod cursor;
mod entries;
mod plan;
mod reader;
mod selection;
mod variants;
mod visitor;

pub use entries::{Entry, for_each_entry};
pub use reader::RowReader;
pub use selection::Selection;
pub use visitor::{Event, Name, Visitor};
