//! Rust structs as rows.

mod assembling;
mod batches;
mod binding;
mod declarer;
#[cfg(feature = "derive")]
pub(crate) mod derive;
mod leaves;
mod lists;
mod maps;
mod naming;
mod reader;
mod shredding;
mod traits;
mod wrappers;
mod writer;

pub use batches::StructBatches;
pub(crate) use binding::Kind;
pub use leaves::Int96;
pub(crate) use lists::{assemble_list, shred_list};
pub(crate) use maps::{assemble_map, shred_map};
pub use reader::RecordReader;
pub use traits::{FromParquet, Record, ToParquet};
pub use writer::RecordWriter;

/// What derived code calls. It is no stable API.
pub mod support {
    pub use std::option::Option;

    pub use parqodec::schema::{Field, LogicalType, Shape};
    pub use parqodec::{Encoding, EncodingChoice, Result};

    pub use super::assembling::{Run, assemble, assemble_each, assemble_or_default, join_runs};
    pub use super::binding::{Binder, Binding};
    pub use super::declarer::{Attributes, Declarer};
    pub use super::leaves::{assemble_name, bind_name};
    pub use super::shredding::{shred_each, shred_via};
    pub use super::{FromParquet, Record, ToParquet};
    pub use crate::rows::Assembly;
    pub use crate::shredder::{Shredder, Slot};
}
