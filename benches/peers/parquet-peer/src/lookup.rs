//! Finding the rows with one key, by statistics, the page index and a row filter.

use std::hint::black_box;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{BooleanArray, RecordBatch};
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowPredicateFn, RowFilter, RowSelection};
use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetStatisticsPolicy::{self, SkipAll};
use parquet::file::metadata::{
    ColumnChunkMask, PageIndexPolicy, ParquetMetaDataOptions, ParquetMetaDataReader,
};
use parquet::file::page_index::column_index::ColumnIndexMetaData;
use parquet::file::statistics::Statistics;

use crate::arrow::open_with;
use crate::{Result, Strings};

/// Opens `file` and decodes the rows whose INT64 `column` is `key`. Returns their number.
///
/// It parses only the statistics and the indexes that it needs.
pub fn look_up(file: &Bytes, column: usize, key: i64, strings: Strings) -> Result<usize> {
    let options = ParquetMetaDataOptions::new()
        .with_column_stats_policy(ParquetStatisticsPolicy::skip_except(&[column]))
        .with_size_stats_policy(SkipAll)
        .with_encoding_stats_policy(SkipAll);
    let footer = ParquetMetaDataReader::new()
        .with_metadata_options(Some(options))
        .parse_and_finish(file)?;
    let holds = |min: Option<&i64>, max: Option<&i64>| {
        min <= Some(&key) && max.is_none_or(|&max| key <= max)
    };
    let mut groups = Vec::from_iter(0..footer.num_row_groups());
    groups.retain(
        |&group| match footer.row_group(group).column(column).statistics() {
            Some(Statistics::Int64(stored)) => holds(stored.min_opt(), stored.max_opt()),
            _ => true,
        },
    );
    let mut indexed = ParquetMetaDataReader::new_with_metadata(footer)
        .with_page_index_policy(PageIndexPolicy::Required)
        .with_column_index_mask(ColumnChunkMask::row_groups_and_columns(
            groups.clone(),
            [column],
        ))
        .with_offset_index_mask(ColumnChunkMask::row_groups(groups.clone()));
    indexed.read_page_indexes(file)?;
    let footer = indexed.finish()?;

    let (mut ranges, mut total) = (Vec::new(), 0);
    for &group in &groups {
        let (index, rows) = (
            footer.page_index_for_row_group(group),
            footer.row_group(group).num_rows(),
        );
        let (Some(ColumnIndexMetaData::INT64(bounds)), Some(pages)) =
            (index.column_index(column), index.page_locations(column))
        else {
            return Err(ParquetError::General("the key has no page index".into()));
        };
        for (page, location) in pages.iter().enumerate() {
            if holds(bounds.min_value(page), bounds.max_value(page)) {
                let end = pages
                    .get(page + 1)
                    .map_or(rows, |next| next.first_row_index);
                ranges.push(total + location.first_row_index as usize..total + end as usize);
            }
        }
        total += rows as usize;
    }
    let builder = open_with(file, footer, strings)?;
    let mask = ProjectionMask::leaves(builder.parquet_schema(), [column]);
    let equals = ArrowPredicateFn::new(mask, move |batch: RecordBatch| {
        let keys = batch.column(0).as_primitive::<Int64Type>();
        Ok(BooleanArray::from_unary(keys, |value| value == key))
    });
    builder
        .with_batch_size(8192)
        .with_row_groups(groups)
        .with_row_selection(RowSelection::from_consecutive_ranges(
            ranges.into_iter(),
            total,
        ))
        .with_row_filter(RowFilter::new(vec![Box::new(equals)]))
        .build()?
        .map(|batch| Ok(black_box(batch?).num_rows()))
        .sum()
}
