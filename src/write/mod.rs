//! From batches to a sink: checks, pages, chunks, row groups, the footer.

mod auto;
mod blocks;
mod bloom;
mod chunk;
mod column;
mod column_writers;
mod describer;
mod dictionary;
mod domain;
mod file;
mod options;
mod orders;
mod page;
pub(crate) mod projection;
mod rows;
mod structure;
mod threads;
mod values;
mod writer;

pub use chunk::{ChunkBuilder, EncodedChunk};
pub use column::ColumnWriter;
pub use column_writers::ColumnWriters;
pub use describer::Describer;
pub use domain::Domain;
pub use options::{
    ColumnOptions, DictionaryStart, EncodingChoice, PageVersion, StatisticsLevel, WriteOptions,
};
pub(crate) use page::to_i32;
pub(crate) use rows::check_levels;
pub use rows::find_broken_list;
pub use structure::Structure;
pub use writer::Writer;
