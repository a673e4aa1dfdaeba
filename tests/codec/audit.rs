//! A file's metadata, checked against its rows in the plainest way.

use std::cmp::Ordering;

use parqodec::format::{BoundaryOrder, ColumnIndex, ColumnOrder, Encoding, PageType, Statistics};
use parqodec::pages::Page;
use parqodec::schema::{Column, LogicalType, PhysicalType};
use parqodec::statistics::Summary;
use parqodec::{Chunk, Reader};

use crate::model::{
    Entry, Row, array, chunks, data_pages, header_statistics, page_encoding, pages, stored,
    values_in,
};

/// A value as something that Rust orders as the specification orders the value.
#[derive(Debug, PartialEq, PartialOrd)]
pub(crate) enum Key<'a> {
    Integer(i128),
    Float(f64),
    Bytes(&'a [u8]),
}

/// Whether [`key`] takes every value: it holds a decimal in an `i128`.
#[allow(dead_code, reason = "the fuzz targets ask")]
pub(crate) fn can_order(schema: &parqodec::Schema, columns: &[Vec<Row>]) -> bool {
    schema.columns().iter().zip(columns).all(|(column, rows)| {
        !matches!(column.logical_type(), Some(LogicalType::Decimal { .. }))
            || values_in(rows).all(|value| (1..=16).contains(&value.len()))
    })
}

pub(crate) fn key<'a>(column: &Column, value: &'a [u8]) -> Key<'a> {
    use {LogicalType as L, PhysicalType as P};
    match (column.physical_type(), column.logical_type()) {
        (P::Int32, Some(L::Integer { signed: false, .. })) => {
            Key::Integer(u32::from_le_bytes(array(value)).into())
        }
        (P::Int64, Some(L::Integer { signed: false, .. })) => {
            Key::Integer(u64::from_le_bytes(array(value)).into())
        }
        (P::Int32, _) => Key::Integer(i32::from_le_bytes(array(value)).into()),
        (P::Int64, _) => Key::Integer(i64::from_le_bytes(array(value)).into()),
        (P::Int96, _) => {
            let day = i128::from(i32::from_le_bytes(array(&value[8..])));
            Key::Integer((day << 64) + i128::from(i64::from_le_bytes(array(&value[..8]))))
        }
        (P::Float, _) => Key::Float(f32::from_le_bytes(array(value)).into()),
        (P::Double, _) => Key::Float(f64::from_le_bytes(array(value))),
        (_, Some(L::Float16)) => Key::Float(float16(u16::from_le_bytes(array(value)))),
        (_, Some(L::Decimal { .. })) => {
            let top = i128::from(value[0].cast_signed());
            Key::Integer(
                value[1..]
                    .iter()
                    .fold(top, |n, &byte| n << 8 | i128::from(byte)),
            )
        }
        _ => Key::Bytes(value),
    }
}

fn float16(bits: u16) -> f64 {
    let magnitude = match (i32::from(bits >> 10 & 31), f64::from(bits & 1023)) {
        (31, 0.0) => f64::INFINITY,
        (31, _) => f64::NAN,
        (0, fraction) => fraction * 2_f64.powi(-24),
        (exponent, fraction) => (1024.0 + fraction) * 2_f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 {
        -magnitude
    } else {
        magnitude
    }
}

pub(crate) fn is_nan(column: &Column, value: &[u8]) -> bool {
    matches!(key(column, value), Key::Float(number) if number.is_nan())
}

fn is_float(column: &Column) -> bool {
    matches!(
        column.physical_type(),
        PhysicalType::Float | PhysicalType::Double
    ) || column.logical_type() == Some(&LogicalType::Float16)
}

pub(crate) fn has_order(column: &Column) -> bool {
    use LogicalType::{Geography, Geometry, Interval, Null, Unrecognized};
    let unordered = matches!(
        column.logical_type(),
        Some(Interval | Null | Geometry { .. } | Geography { .. } | Unrecognized(_))
    );
    !unordered && column.physical_type() != PhysicalType::Int96
}

fn extremes<'a>(column: &Column, rows: &'a [Row]) -> Option<(Key<'a>, Key<'a>)> {
    let numbers = values_in(rows).filter(|value| !is_nan(column, value));
    let keys = numbers.map(|value| key(column, value));
    let order = |a: &Key<'_>, b: &Key<'_>| a.partial_cmp(b).unwrap();
    keys.clone().min_by(order).zip(keys.max_by(order))
}

fn nulls(rows: &[Row]) -> i64 {
    rows.iter()
        .flatten()
        .filter(|entry| entry.value.is_none())
        .count() as i64
}

fn nans(column: &Column, rows: &[Row]) -> i64 {
    values_in(rows)
        .filter(|value| is_nan(column, value))
        .count() as i64
}

/// For a file from any writer: whatever the reader calls safe is true.
pub(crate) fn check_summaries(file: &Reader, columns: &[Vec<Row>], what: &str) {
    for (chunk, range) in chunks(file) {
        let column = chunk.column();
        let what = format!("{what}, {}, rows {range:?}", column.path());
        let rows = &columns[column.index()][range];
        check_summary(column, &chunk.summary().expect(&what), rows, &what);
        for page in chunk
            .stated_page_summaries()
            .expect(&what)
            .into_iter()
            .flatten()
        {
            let rows = &rows[page.rows.start as usize..page.rows.end as usize];
            assert!(!page.all_null || values_in(rows).count() == 0, "{what}");
            check_summary(
                column,
                &page.summary,
                rows,
                &format!("{what}, page {:?}", page.rows),
            );
        }
    }
}

fn check_summary(column: &Column, summary: &Summary, rows: &[Row], what: &str) {
    let counts = [
        (summary.null_count, nulls(rows)),
        (summary.nan_count, nans(column, rows)),
    ];
    for (stated, actual) in counts {
        assert!(
            stated.is_none_or(|stated| stated as i64 == actual),
            "{what}: {counts:?}"
        );
    }
    if let Some((bounds, (least, greatest))) = summary.bounds.as_ref().zip(extremes(column, rows)) {
        let (min, max) = (stored(bounds.min()), stored(bounds.max()));
        let (min, max) = (key(column, &min), key(column, &max));
        assert!(
            min == least || min < least && !bounds.min_is_exact(),
            "{what}: {bounds:?}"
        );
        assert!(
            max == greatest || max > greatest && !bounds.max_is_exact(),
            "{what}: {bounds:?}"
        );
    }
}

/// For a file from our writer: every offset, size, count and statistic is right.
pub(crate) fn check_written(file: &Reader, columns: &[Vec<Row>]) {
    let footer = file.footer();
    assert_eq!(footer.num_rows, columns[0].len() as i64);
    assert_eq!(
        footer.column_orders,
        Some(vec![ColumnOrder::TypeOrder; columns.len()])
    );
    for group in &footer.row_groups {
        let total = |size: fn(&parqodec::format::FlatChunk) -> i64| {
            group.columns.iter().map(size).sum::<i64>()
        };
        assert!(group.num_rows > 0);
        assert_eq!(
            group.total_byte_size,
            total(|chunk| chunk.total_uncompressed_size)
        );
        assert_eq!(
            group.total_compressed_size,
            Some(total(|chunk| chunk.total_compressed_size))
        );
    }
    let mut position = 4;
    for (chunk, range) in chunks(file) {
        let rows = &columns[chunk.column().index()][range];
        position = check_offsets(&chunk, position);
        let by_page = split_by_page(&chunk, rows);
        check_sizes(&chunk, rows, &by_page);
        if let Some(statistics) = chunk.metadata().unwrap().statistics {
            check_statistics(chunk.column(), &statistics, rows);
        }
        if let Some(index) = chunk.column_index().unwrap() {
            check_column_index(chunk.column(), &index, &by_page);
            assert!(chunk.stated_page_summaries().unwrap().is_some());
        }
    }
    check_summaries(file, columns, "written");
}

/// Returns where the chunk ends.
fn check_offsets(chunk: &Chunk, start: i64) -> i64 {
    let (metadata, pages) = (chunk.metadata().unwrap(), pages(chunk));
    let total = |size: fn(&Page) -> i32| {
        let sizes = pages
            .iter()
            .map(|page| page.header_size as i64 + i64::from(size(page)));
        sizes.sum::<i64>()
    };
    assert_eq!(pages[0].offset as i64, start);
    assert_eq!(
        metadata.total_compressed_size,
        total(|page| page.header.compressed_page_size)
    );
    assert_eq!(
        metadata.total_uncompressed_size,
        total(|page| page.header.uncompressed_page_size)
    );

    let has_dictionary = pages[0].header.r#type == PageType::DICTIONARY_PAGE;
    let data = &pages[usize::from(has_dictionary)..];
    let encodings = Vec::from_iter(data.iter().map(page_encoding));
    assert_eq!(
        has_dictionary,
        encodings.contains(&Encoding::RLE_DICTIONARY)
    );
    assert_eq!(
        metadata.dictionary_page_offset,
        has_dictionary.then_some(start)
    );
    assert_eq!(metadata.data_page_offset, data[0].offset as i64);
    assert!(
        encodings
            .iter()
            .all(|used| metadata.encodings.contains(used))
    );
    let counted = metadata
        .encoding_stats
        .iter()
        .flatten()
        .map(|kind| kind.count);
    assert_eq!(counted.sum::<i32>(), pages.len() as i32);
    assert!(
        metadata
            .path_in_schema
            .iter()
            .eq(chunk.column().path().names())
    );
    start + metadata.total_compressed_size
}

/// The rows of each data page, going by the offset index, which the headers must confirm.
fn split_by_page<'a>(chunk: &Chunk, rows: &'a [Row]) -> Vec<&'a [Row]> {
    let (pages, index) = (data_pages(chunk), chunk.offset_index().unwrap().unwrap());
    let mut starts = Vec::from_iter(
        index
            .page_locations
            .iter()
            .map(|page| page.first_row_index as usize),
    );
    assert_eq!((starts[0], starts.len()), (0, pages.len()));
    starts.push(rows.len());
    let by_page = Vec::from_iter(starts.windows(2).map(|pair| &rows[pair[0]..pair[1]]));
    for ((page, location), rows) in pages.iter().zip(&index.page_locations).zip(&by_page) {
        assert!(!rows.is_empty());
        assert_eq!(location.offset as u64, page.offset);
        assert_eq!(
            location.compressed_page_size as usize,
            page.header_size + page.body.len()
        );
        assert_eq!(
            page.num_values(),
            Some(rows.iter().flatten().count() as u64)
        );
        if let Some(v2) = &page.header.data_page_header_v2 {
            assert_eq!(
                (v2.num_rows as usize, v2.num_nulls.into()),
                (rows.len(), nulls(rows))
            );
        }
        if let Some(statistics) = header_statistics(page) {
            check_statistics(chunk.column(), &statistics, rows);
        }
    }
    by_page
}

fn histogram(pages: &[&[Row]], max: u8, level: fn(&Entry) -> u8) -> Option<Vec<i64>> {
    let count = |rows: &[Row], n| {
        rows.iter()
            .flatten()
            .filter(|entry| level(entry) == n)
            .count() as i64
    };
    let counts = pages
        .iter()
        .flat_map(|rows| (0..=max).map(|n| count(rows, n)));
    (max > 0).then(|| counts.collect())
}

fn histograms(column: &Column, pages: &[&[Row]]) -> [Option<Vec<i64>>; 2] {
    [
        histogram(pages, column.max_repetition_level(), |entry| {
            entry.repetition
        }),
        histogram(pages, column.max_definition_level(), |entry| {
            entry.definition
        }),
    ]
}

fn check_sizes(chunk: &Chunk, rows: &[Row], by_page: &[&[Row]]) {
    let (column, metadata) = (chunk.column(), chunk.metadata().unwrap());
    let bytes = |rows: &[Row]| {
        let size = values_in(rows).map(|value| value.len() as i64).sum::<i64>();
        (column.physical_type() == PhysicalType::ByteArray).then_some(size)
    };
    assert_eq!(metadata.num_values as usize, rows.iter().flatten().count());
    if metadata.statistics.is_some() {
        let sizes = metadata.size_statistics.unwrap_or_default();
        assert_eq!(sizes.unencoded_byte_array_data_bytes, bytes(rows));
        let stated = [
            sizes.repetition_level_histogram,
            sizes.definition_level_histogram,
        ];
        assert_eq!(stated, histograms(column, &[rows]));
    }
    let stated = chunk
        .offset_index()
        .unwrap()
        .unwrap()
        .unencoded_byte_array_data_bytes;
    if stated.is_some() {
        assert_eq!(stated, by_page.iter().map(|rows| bytes(rows)).collect());
    }
}

fn check_statistics(column: &Column, statistics: &Statistics, rows: &[Row]) {
    assert_eq!(statistics.null_count, Some(nulls(rows)));
    assert_eq!(
        statistics.nan_count,
        is_float(column).then(|| nans(column, rows))
    );
    let bounds = statistics
        .min_value
        .as_deref()
        .zip(statistics.max_value.as_deref());
    let exact = statistics
        .is_min_value_exact
        .zip(statistics.is_max_value_exact);
    assert_eq!(exact, check_bounds(column, bounds, rows));
}

/// Returns whether each bound is exact.
fn check_bounds(
    column: &Column,
    bounds: Option<(&[u8], &[u8])>,
    rows: &[Row],
) -> Option<(bool, bool)> {
    let expected = extremes(column, rows).filter(|_| has_order(column));
    assert_eq!(bounds.is_some(), expected.is_some(), "{}", column.path());
    let ((min, max), (least, greatest)) = bounds.zip(expected)?;
    assert!(!column.is_text() || str::from_utf8(min).and(str::from_utf8(max)).is_ok());
    let (min, max) = (key(column, min), key(column, max));
    let is_long = |value: &Key<'_>| matches!(value, Key::Bytes(bytes) if bytes.len() > 64);
    assert!(
        min == least || min < least && is_long(&least),
        "{min:?} for {least:?}"
    );
    assert!(
        max == greatest || max > greatest && is_long(&greatest),
        "{max:?} for {greatest:?}"
    );
    assert!(!matches!(min, Key::Float(zero @ 0.0) if zero.is_sign_positive()));
    assert!(!matches!(max, Key::Float(zero @ 0.0) if zero.is_sign_negative()));
    Some((min == least, max == greatest))
}

fn check_column_index(column: &Column, index: &ColumnIndex, pages: &[&[Row]]) {
    let counts =
        |count: &dyn Fn(&[Row]) -> i64| Vec::from_iter(pages.iter().map(|rows| count(rows)));
    assert_eq!(index.null_counts, Some(counts(&nulls)));
    assert_eq!(
        index.nan_counts,
        is_float(column).then(|| counts(&|rows| nans(column, rows)))
    );
    let stated = [
        &index.repetition_level_histograms,
        &index.definition_level_histograms,
    ];
    assert_eq!(stated, histograms(column, pages).each_ref());

    let mut keys = Vec::new();
    for (page, rows) in pages.iter().enumerate() {
        let (min, max) = (&index.min_values[page][..], &index.max_values[page][..]);
        assert_eq!(index.null_pages[page], values_in(rows).count() == 0);
        if index.null_pages[page] {
            assert!(min.is_empty() && max.is_empty());
        } else {
            check_bounds(column, Some((min, max)), rows);
            keys.push([key(column, min), key(column, max)]);
        }
    }
    let never = |step: Ordering| {
        let has_step = |pair: &[[Key<'_>; 2]]| {
            (0..2).any(|end| pair[0][end].partial_cmp(&pair[1][end]) == Some(step))
        };
        !keys.windows(2).any(has_step)
    };
    let expected = match (never(Ordering::Greater), never(Ordering::Less)) {
        (true, _) => BoundaryOrder::ASCENDING,
        (_, true) => BoundaryOrder::DESCENDING,
        _ => BoundaryOrder::UNORDERED,
    };
    assert_eq!(index.boundary_order, expected);
}
