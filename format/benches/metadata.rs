//! Decoding and encoding a wide footer and a run of page headers.

use std::hint::black_box;

use bytes::Bytes;
use criterion::{Criterion, Throughput};
use parqodec_format::*;

const COLUMNS: i64 = 10_000;
const ROW_GROUPS: i64 = 10;
const PAGES: i32 = 1_000;

fn name(column: i64) -> String {
    format!("column_{column:05}")
}

/// A dictionary-encoded string chunk with the fields that Arrow C++ writes.
fn chunk(group: i64, column: i64) -> ColumnChunk {
    let index = group * COLUMNS + column;
    let offset = 4 + index * 200;
    let bound = |byte| Some(vec![byte; 4 + (index * 7 % 9) as usize]);
    let pages = |page_type, encoding| PageEncodingStats {
        page_type,
        encoding,
        count: 1,
    };
    let meta_data = ColumnMetaData {
        r#type: Type::BYTE_ARRAY,
        encodings: vec![Encoding::PLAIN, Encoding::RLE, Encoding::RLE_DICTIONARY],
        path_in_schema: vec![name(column)],
        codec: CompressionCodec::SNAPPY,
        num_values: 10,
        total_uncompressed_size: 220 + index % 30,
        total_compressed_size: 200,
        data_page_offset: offset + 130,
        dictionary_page_offset: Some(offset),
        statistics: Some(Statistics {
            null_count: Some(0),
            max_value: bound(b'z'),
            min_value: bound(b'a'),
            is_max_value_exact: Some(true),
            is_min_value_exact: Some(true),
            ..Default::default()
        }),
        encoding_stats: Some(vec![
            pages(PageType::DICTIONARY_PAGE, Encoding::PLAIN),
            pages(PageType::DATA_PAGE, Encoding::RLE_DICTIONARY),
        ]),
        size_statistics: Some(SizeStatistics {
            unencoded_byte_array_data_bytes: Some(80),
            repetition_level_histogram: Some(vec![]),
            definition_level_histogram: Some(vec![0, 10]),
        }),
        ..Default::default()
    };
    ColumnChunk {
        meta_data: Some(meta_data),
        ..Default::default()
    }
}

fn wide_footer() -> FileMetaData {
    let root = SchemaElement {
        name: "schema".into(),
        num_children: Some(COLUMNS as i32),
        ..Default::default()
    };
    let leaves = (0..COLUMNS).map(|column| SchemaElement {
        r#type: Some(Type::BYTE_ARRAY),
        repetition_type: Some(FieldRepetitionType::OPTIONAL),
        name: name(column),
        logical_type: Some(LogicalType::String),
        ..Default::default()
    });
    let row_groups = (0..ROW_GROUPS).map(|group| RowGroup {
        columns: (0..COLUMNS).map(|column| chunk(group, column)).collect(),
        num_rows: 10,
        ..Default::default()
    });
    FileMetaData {
        version: 2,
        schema: std::iter::once(root).chain(leaves).collect(),
        num_rows: 10 * ROW_GROUPS,
        row_groups: row_groups.collect(),
        column_orders: Some(vec![ColumnOrder::TypeOrder; COLUMNS as usize]),
        ..Default::default()
    }
}

fn page_header(page: i32) -> PageHeader {
    PageHeader {
        r#type: PageType::DATA_PAGE,
        uncompressed_page_size: 160_000 + page,
        compressed_page_size: 9_000 + page * 7,
        crc: Some(page.wrapping_mul(0x61c8_8647)),
        data_page_header: Some(DataPageHeader {
            num_values: 20_000,
            encoding: Encoding::RLE_DICTIONARY,
            definition_level_encoding: Encoding::RLE,
            repetition_level_encoding: Encoding::RLE,
            statistics: None,
        }),
        ..Default::default()
    }
}

fn footer(criterion: &mut Criterion) {
    let footer = wide_footer();
    let mut out = Vec::new();
    footer.encode(&mut out);
    let bytes = Bytes::from(out.clone());
    criterion
        .benchmark_group("footer")
        .sample_size(10)
        .throughput(Throughput::Bytes(bytes.len() as u64))
        .bench_function("decode flat", |b| {
            b.iter(|| Footer::decode(bytes.clone()).unwrap())
        })
        .bench_function("decode full", |b| {
            b.iter(|| FileMetaData::decode(&bytes).unwrap())
        })
        .bench_function("encode", |b| {
            b.iter(|| {
                out.clear();
                footer.encode(black_box(&mut out));
            });
        });
}

fn page_headers(criterion: &mut Criterion) {
    let headers: Vec<_> = (0..PAGES).map(page_header).collect();
    let mut bytes = Vec::new();
    headers.iter().for_each(|header| header.encode(&mut bytes));
    let mut out = Vec::new();
    criterion
        .benchmark_group("page headers")
        .throughput(Throughput::Elements(headers.len() as u64))
        .bench_function("decode", |b| {
            b.iter(|| {
                let mut rest = bytes.as_slice();
                while !rest.is_empty() {
                    let (header, length) = PageHeader::decode(rest).unwrap();
                    black_box(&header);
                    rest = &rest[length..];
                }
            });
        })
        .bench_function("encode", |b| {
            b.iter(|| {
                out.clear();
                headers
                    .iter()
                    .for_each(|header| header.encode(black_box(&mut out)));
            });
        });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    footer(&mut criterion);
    page_headers(&mut criterion);
    criterion.final_summary();
}
