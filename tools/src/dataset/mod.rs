//! Folders of Parquet files that make one table.

pub mod hive;
