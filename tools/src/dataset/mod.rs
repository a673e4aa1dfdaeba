//! Folders of Parquet files that make one table.

pub mod hive;
mod read;
mod write;

pub use read::{Dataset, DatasetBatches, DatasetCells, DatasetReadOptions, PartFile, Survey};
pub use write::{
    Bundle, Committed, DatasetWriteOptions, DatasetWriter, FolderError, FolderErrorKind, Mode,
    NewPart, PartNames, SummaryWriter, summarize,
};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/datasets.md")]
struct Manual;
