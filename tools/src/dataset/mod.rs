//! Folders of Parquet files that make one table.

pub mod hive;
mod read;

pub use read::{Dataset, DatasetBatches, DatasetCells, OpenOptions, PartFile, Survey};
