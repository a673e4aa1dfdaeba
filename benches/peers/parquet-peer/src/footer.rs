use bytes::Bytes;
use parquet::file::metadata::ParquetStatisticsPolicy::{KeepAll, SkipAll};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader};

use crate::Result;

/// Whether to decode the footer's column, size and encoding statistics.
#[derive(Clone, Copy, Debug)]
pub enum Statistics {
    Keep,
    Skip,
}

/// Decodes the footer and the schema.
pub fn open_footer(file: &Bytes, statistics: Statistics) -> Result<ParquetMetaData> {
    let policy = match statistics {
        Statistics::Keep => KeepAll,
        Statistics::Skip => SkipAll,
    };
    let options = ParquetMetaDataOptions::new()
        .with_column_stats_policy(policy.clone())
        .with_size_stats_policy(policy.clone())
        .with_encoding_stats_policy(policy);
    ParquetMetaDataReader::new()
        .with_metadata_options(Some(options))
        .parse_and_finish(file)
}
