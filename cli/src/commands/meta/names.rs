//! What the parts of a footer are called.

use parqodec::Reader;
use parqodec::format::{ColumnOrder, FlatChunk, FlatRowGroup, KeyValue};
use parqodec::schema::Column;
use parqodec_records::LogicalValue;
use parqodec_tools::inspect::StatedSize;

use crate::print::{bytes, joined};

pub(super) fn all_chunks(reader: &Reader) -> impl Iterator<Item = &FlatChunk> {
    (reader.footer().row_groups.iter()).flat_map(|group| &group.columns)
}

pub(super) fn sizes(size: StatedSize) -> String {
    let [stored, uncompressed] = [size.compressed, size.uncompressed].map(|n| bytes(n as f64));
    format!("{stored} ({uncompressed} uncompressed)")
}

pub(super) fn key_values(
    pairs: &Option<Vec<KeyValue>>,
) -> impl Iterator<Item = (LogicalValue<'_>, LogicalValue<'_>)> {
    pairs.iter().flatten().map(|pair| {
        let value = (pair.value.as_ref()).map(|value| LogicalValue::text_or_binary(value));
        (LogicalValue::text_or_binary(&pair.key), value.into())
    })
}

/// The path of a sorting column, or its index if the schema has no such column.
pub(super) fn sorting_path(reader: &Reader, index: i32) -> String {
    let column = usize::try_from(index).ok();
    let column = column.and_then(|index| reader.schema().columns().get(index));
    column.map_or_else(|| index.to_string(), |column| column.path().to_string())
}

/// What a row group is sorted by. Empty if it does not say.
pub(super) fn sorting(reader: &Reader, group: &FlatRowGroup) -> String {
    let keys = group.sorting_columns.iter().flatten().map(|key| {
        let direction = if key.descending { " descending" } else { "" };
        sorting_path(reader, key.column_idx) + direction
    });
    joined(keys, ", ")
}

pub(super) const OTHER_ORDERS: [&str; 2] = ["IEEE_754_TOTAL_ORDER", "INT96_TIMESTAMP_ORDER"];

/// The name of the order of a column's bounds.
pub(super) fn order(reader: &Reader, column: &Column) -> Option<&'static str> {
    Some(match reader.column_order(column)? {
        ColumnOrder::TypeOrder => "TYPE_ORDER",
        ColumnOrder::Ieee754TotalOrder => OTHER_ORDERS[0],
        ColumnOrder::Int96TimestampOrder => OTHER_ORDERS[1],
        _ => "unknown",
    })
}
