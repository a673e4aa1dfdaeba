//! Record assembly.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

mod assembler;
mod assembly;
mod batches;
mod cursor;
mod entries;
mod events;
mod load;
mod plan;
mod reader;
mod selection;
mod span;
mod variants;
mod visitor;

pub(crate) use assembler::{Assembler, reserve_plan};
pub use assembly::Assembly;
pub(crate) use batches::Batches;
pub(crate) use cursor::Cursor;
pub use entries::{Entry, for_each_entry};
pub(crate) use events::Receiver;
pub(crate) use load::Load;
pub(crate) use plan::{Kind, ListLevels, Node, is_whole_variant, null_level, positions};
pub use reader::RowReader;
pub use selection::Selection;
pub use visitor::{Event, Name, Visitor};
