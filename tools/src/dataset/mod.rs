//! Folders of Parquet files that make one table.

pub mod hive;
mod read;
mod write;

pub use read::{Dataset, DatasetBatches, DatasetCells, OpenOptions, PartFile, Survey};
pub use write::{
    Committed, DatasetOptions, DatasetWriter, FolderError, FolderErrorKind, Mode, Part, PartNames,
    SummaryWriter, summarize,
};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/datasets.md")]
struct Manual;
