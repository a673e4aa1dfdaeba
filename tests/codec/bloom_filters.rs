//! Bloom filters, against the `parquet` crate and the rate that was asked for.

use parqodec::schema::PhysicalType;
use parqodec::{
    BatchRef, BloomFilter, Bytes, Chunk, ColumnOptions, ErrorKind, Value, WriteOptions, Writer,
};
use parquet::bloom_filter::Sbbf;
use parquet::file::properties::WriterProperties;

use crate::generate::{Table, encoding_choices};
use crate::model::{chunks, first_chunk, open, read, schema, to_values, values_in, write};
use crate::peer;

const FIELDS: &str = "optional int32 a; repeated int64 b; required int96 c; optional float d; \
    required double e; optional binary f (STRING); required fixed_len_byte_array(5) g; required boolean h;";

fn filter_of(chunk: &Chunk) -> BloomFilter {
    BloomFilter::decode(&chunk.bloom_filter_bytes().unwrap().unwrap()).unwrap()
}

fn options(rate: f64) -> WriteOptions {
    WriteOptions::new().column(0, ColumnOptions::new().bloom_filter(rate))
}

#[test]
fn the_parquet_crate_finds_our_values_and_sets_the_same_bits() {
    for (seed, encoding) in (0..).zip(encoding_choices()) {
        let table = Table::new(FIELDS, 600, seed);
        let options = WriteOptions::new()
            .encoding(encoding)
            .page_rows(50)
            .row_group_rows(400)
            .dictionary_size(300);
        let filtered = |options: WriteOptions, index: usize| {
            options.column(index, ColumnOptions::new().bloom_filter(0.01))
        };
        let bytes = table.write(&(0..8).fold(options, filtered));
        let metadata = peer::metadata(&bytes);
        let theirs = metadata
            .row_groups()
            .iter()
            .flat_map(|group| group.columns());
        for ((chunk, rows), theirs) in chunks(&open(&bytes)).into_iter().zip(theirs) {
            let filter = Sbbf::read_from_column_chunk(theirs, &bytes).unwrap();
            assert_eq!(
                filter.is_none(),
                chunk.column().physical_type() == PhysicalType::Boolean
            );
            let Some(filter) = filter else { continue };
            let (mut rebuilt, mut stored) = (
                Sbbf::new_with_num_of_bytes(32 * filter.num_blocks()),
                Vec::new(),
            );
            for value in values_in(&table.columns[chunk.column().index()][rows]) {
                assert!(filter.check(value));
                rebuilt.insert(value);
            }
            rebuilt.write(&mut stored).unwrap();
            assert_eq!(chunk.bloom_filter_bytes().unwrap().unwrap(), stored);
        }
    }
}

/// Checks that every value of `file` is in its chunk's filter, and returns how many there were.
pub(crate) fn find_all_values(file: &Bytes) -> usize {
    let mut found = 0;
    for (chunk, _) in chunks(&open(file)) {
        let (filter, rows) = (filter_of(&chunk), read(chunk.reader(), 100).unwrap());
        let values = to_values(chunk.column(), values_in(&rows));
        assert!(
            values.iter().all(|value| filter.may_contain(value)),
            "{}",
            chunk.column().path()
        );
        found += values.len();
    }
    found
}

#[test]
fn we_find_the_parquet_crates_values() {
    let table = Table::new(FIELDS, 600, 1);
    let properties = WriterProperties::builder().set_bloom_filter_enabled(true);
    let file = peer::write(
        &table.schema.to_string(),
        properties.set_bloom_filter_max_ndv(1000).build(),
        &table.columns,
        400,
    );
    assert!(find_all_values(&file) > 2400);
}

#[test]
fn the_false_positive_rate_is_near_the_one_asked_for() {
    const PROBES: i64 = 200_000;
    // Each value comes twice, and the dictionary is given up on the way.
    let values = Vec::from_iter((0..20_000).chain(0..20_000_i64));
    for rate in [0.1, 0.01, 0.001] {
        let [exact, rounded] = [true, false].map(|is_exact| {
            let options = options(rate)
                .exact_bloom_filters(is_exact)
                .dictionary_size(50_000);
            let filter = filter_of(&first_chunk(&write(
                "required int64 n;",
                &options,
                &[BatchRef::new(&values)],
            )));
            let hits = (-PROBES..0)
                .filter(|&n| filter.may_contain(Value::Int64(n)))
                .count();
            (filter, hits as f64 / PROBES as f64)
        });
        println!("{rate}: {exact:?} {rounded:?}");
        assert!((0.8..1.2).contains(&(exact.1 / rate)), "{exact:?}");
        assert!((0.8..1.2).contains(&(exact.0.false_positive_rate() / rate)));
        assert!(rounded.1 <= 1.1 * rate, "{rounded:?}");
        assert_eq!(rounded.0.size(), exact.0.size().next_power_of_two());
    }
}

#[test]
fn impossible_rates_and_filters_are_refused() {
    for rate in [0.0, 1.0, -0.5, f64::NAN] {
        let error =
            Writer::new(Vec::new(), schema("required int32 n;"), &options(rate)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
    }
    let stored = BloomFilter::new(100, 0.01).unwrap().encode();
    for length in 0..stored.len() {
        assert_eq!(
            BloomFilter::decode(&stored[..length]).unwrap_err().kind(),
            ErrorKind::Corrupt
        );
    }
}
