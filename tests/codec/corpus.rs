//! Real files: apache/parquet-testing, and the quirks of other writers.

use std::fs;
use std::path::PathBuf;

use parqodec::{Batch, Bytes, ErrorKind, Reader, Value};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};

use crate::model::{
    Row, assemble, assert_columns, assert_rows, check_steps, open, read, read_all, values_in,
    without_checksums,
};
use crate::{audit, peer};

const CORRUPT: [&str; 2] = [
    "datapage_v1-corrupt-checksum",
    "rle-dict-uncompressed-corrupt-checksum",
];
/// It holds two strings of 1 GiB, so it has a test of its own.
const HUGE: &str = "large_string_map.brotli";
/// The `parquet` crate cannot read these, so their tests state what pyarrow 27 reads.
const REFUSED: [&str; 2] = ["dict-page-offset-zero", "nation.dict-malformed"];

fn corpus() -> PathBuf {
    std::env::var_os("PARQODEC_CORPUS")
        .expect("PARQODEC_CORPUS is not set")
        .into()
}

pub(crate) fn load(folder: &str, name: &str) -> Bytes {
    fs::read(corpus().join(folder).join(format!("{name}.parquet")))
        .unwrap()
        .into()
}

pub(crate) fn files(folders: &[&str], count: usize) -> Vec<(String, Bytes)> {
    let mut files = Vec::new();
    for folder in folders {
        for entry in fs::read_dir(corpus().join(folder)).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            files.extend(
                name.strip_suffix(".parquet")
                    .map(|name| (name.to_owned(), load(folder, name))),
            );
        }
    }
    files.sort();
    assert_eq!(files.len(), count);
    files
}

fn rewrites() -> [(&'static str, RewriteOptions); 3] {
    let [copy, mut recompress, mut reencode] = <[RewriteOptions; 3]>::default();
    recompress.compression.all = Some("zstd:1".parse().unwrap());
    reencode.compression.all = Some("snappy".parse().unwrap());
    reencode.reencode = true;
    // The audit knows the rules of the type-defined order.
    reencode.total_order.all = Some(false);
    [
        ("copied", copy),
        ("recompressed", recompress),
        ("reencoded", reencode),
    ]
}

/// Every way of reading the file gives `expected`, and so does every way of rewriting it.
fn check(name: &str, file: &Reader, expected: &[Vec<Row>]) {
    assert_columns(&read_all(file).expect(name), expected, name);
    for (index, expected) in expected.iter().enumerate() {
        let column = || file.column(index).unwrap();
        for rows in [1, 7, 64, usize::MAX] {
            for column in [column(), column().keep_dictionary()] {
                assert_rows(&read(column, rows).expect(name), expected, name);
            }
        }
        for steps in [&[1][..], &[0, 1, 1, 0], &[3, 2, 5], &[2, 150], &[100, 1100]] {
            check_steps(column(), steps, expected, name);
            check_steps(column().keep_dictionary(), steps, expected, name);
        }
    }
    audit::check_summaries(file, expected, name);
    if CORRUPT.contains(&name) {
        return;
    }
    for (how, options) in rewrites() {
        let what = format!("{name}, {how}");
        let bytes = rewrite(file, Vec::new(), &options)
            .expect(&what)
            .sink
            .into();
        let copy = open(&bytes);
        assert_columns(&read_all(&copy).expect(&what), expected, &what);
        audit::check_summaries(&copy, expected, &what);
        if options.reencode {
            audit::check_written(&copy, expected);
            assert_columns(&peer::read(&bytes).expect(&what), expected, &what);
        }
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn plain_files_match_the_parquet_crate() {
    for (name, bytes) in files(
        &["parquet-testing/data", "parquet-testing/data/geospatial"],
        75,
    ) {
        if name == HUGE || REFUSED.contains(&name.as_str()) {
            continue;
        }
        let expected = peer::read(&bytes).expect(&name);
        let file = match CORRUPT.contains(&name.as_str()) {
            true => Reader::new(bytes, without_checksums()),
            false => Reader::from_bytes(bytes),
        };
        check(&name, &file.expect(&name), &expected);
    }
}

/// The files of both folders that are readable and quick to read.
pub(crate) fn small_sound_files() -> Vec<(String, Bytes)> {
    let mut all = files(&["parquet-testing/data"], 65);
    all.extend(files(&["quirks"], 34));
    all.retain(|(name, bytes)| {
        name != HUGE && !CORRUPT.contains(&name.as_str()) && bytes.len() < 1 << 20
    });
    all
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn bloom_filters_of_other_writers_hold_their_values() {
    for name in ["stats", "with_length"] {
        let file = load(
            "parquet-testing/data",
            &format!("data_index_bloom_encoding_{name}"),
        );
        assert_eq!(crate::bloom_filters::find_all_values(&file), 14);
    }
    let stored = |name| fs::read(corpus().join("parquet-testing/data").join(name)).unwrap();
    let filter = parqodec::BloomFilter::decode(&stored("bloom_filter.xxhash.bin")).unwrap();
    let words = ["hello", "parquet", "bloom", "filter", "other"];
    let found = words.map(|word| filter.may_contain(Value::Bytes(word.as_bytes())));
    assert_eq!(found, [true, true, true, true, false]);
    // A draft of the format, with another header and hash.
    assert!(parqodec::BloomFilter::decode(&stored("bloom_filter.bin")).is_err());
}

/// The rows of an optional INT32 column without nulls.
fn numbers(values: impl IntoIterator<Item = i32>) -> Vec<Row> {
    let values = Vec::from_iter(values.into_iter().map(|value| value.to_le_bytes().into()));
    assemble(1, &[], &vec![1; values.len()], values)
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn a_dictionary_page_offset_of_zero_matches_pyarrow() {
    let file = open(&load("parquet-testing/data", REFUSED[0]));
    check(REFUSED[0], &file, &[numbers([1552; 39])]);
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn chunk_sizes_that_lack_a_header_match_pyarrow() {
    let file = open(&load("parquet-testing/data", REFUSED[1]));
    let columns = read_all(&file).unwrap();
    let regions = [
        0, 1, 1, 1, 4, 0, 3, 3, 2, 2, 4, 4, 2, 4, 0, 0, 0, 1, 2, 3, 4, 2, 3, 3, 1,
    ];
    assert_eq!(columns[0], numbers(0..25));
    assert_eq!(columns[2], numbers(regions));
    // The CRC-32 of the 25 strings, with a newline between each two.
    for (column, checksum) in [(1, 0xeaef_b6eb), (3, 0xfa61_2c35)] {
        let strings = Vec::from_iter(values_in(&columns[column]));
        assert_eq!((columns[column].len(), strings.len()), (25, 25));
        assert_eq!(crc32fast::hash(&strings.join(&b'\n')), checksum);
    }
    check(REFUSED[1], &file, &columns);
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn strings_of_a_gibibyte_match_the_parquet_crate() {
    let bytes = load("parquet-testing/data", HUGE);
    let file = open(&bytes);
    // Row by row and in place, because the model would copy each string several times.
    let (mut keys, mut batch) = (file.column(0).unwrap(), Batch::new());
    let mut rows = 0;
    peer::for_each_row_of_bytes(&bytes, 0, |repetition, definition, values| {
        assert_eq!(keys.read(1, &mut batch).unwrap(), 1);
        assert_eq!(
            (&batch.repetition[..], &batch.definition[..]),
            (repetition, definition)
        );
        assert_eq!((values.len(), values[0].len()), (1, 1 << 30));
        // Unlike `assert_eq`, this does not print them.
        assert!(batch.values.iter().eq([Value::Bytes(values[0])]));
        rows += 1;
    });
    assert_eq!((rows, keys.read(1, &mut batch).unwrap()), (2, 0));
    assert_eq!(
        read(file.column(1).unwrap(), 2).unwrap(),
        peer::read_int32(&bytes, 1)
    );
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn corrupt_checksums_are_errors() {
    for name in CORRUPT {
        let file = open(&load("parquet-testing/data", name));
        let rewritten =
            rewrites().map(|(_, options)| rewrite(&file, Vec::new(), &options).unwrap_err());
        for error in rewritten.into_iter().chain([read_all(&file).unwrap_err()]) {
            assert_eq!(error.kind(), ErrorKind::Corrupt);
            assert!(
                error.to_string().starts_with("checksum mismatch"),
                "{error}"
            );
            assert_eq!(
                (error.place().page, error.place().offset),
                (Some(0), Some(4))
            );
        }
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn shredded_variants_match_the_parquet_crate() {
    for (name, bytes) in files(&["parquet-testing/shredded_variant"], 137) {
        check(&name, &open(&bytes), &peer::read(&bytes).expect(&name));
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn quirks_read_the_same_in_every_way() {
    for (name, bytes) in files(&["quirks"], 34) {
        let file = open(&bytes);
        let columns = read_all(&file).expect(&name);
        let lines =
            fs::read_to_string(corpus().join(format!("quirks/{name}.expected.jsonl"))).unwrap();
        assert!(
            columns
                .iter()
                .all(|rows| rows.len() == lines.lines().count()),
            "{name}"
        );
        check(&name, &file, &columns);
    }
}

/// The file, and a copy of it, which must not launder its statistics.
fn bad_hint(name: &str) -> [Reader; 2] {
    let file = open(&load("quirks", name));
    let copy = rewrite(&file, Vec::new(), &RewriteOptions::default())
        .unwrap()
        .sink;
    [file, open(&copy.into())]
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn bounds_in_the_wrong_order_are_not_offered() {
    for (name, column) in [
        ("stats_legacy_signed_order", "s"),
        ("stats_legacy_signed_order", "u"),
        ("stats_decimal_wrong_order", "d"),
    ] {
        let chunks = bad_hint(name).map(|file| file.chunk(0, column).unwrap());
        let stored = chunks[0].metadata().unwrap().statistics.unwrap();
        assert!(stored.min.or(stored.min_value).is_some(), "{name}");
        for chunk in chunks {
            assert_eq!(chunk.summary().unwrap().bounds, None, "{name}");
        }
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn a_null_count_that_contradicts_the_bounds_is_not_offered() {
    let chunks = bad_hint("stats_null_count_too_high").map(|file| file.chunk(0, 0).unwrap());
    assert_eq!(
        chunks[0].metadata().unwrap().statistics.unwrap().null_count,
        Some(4)
    );
    for chunk in chunks {
        assert_eq!(chunk.summary().unwrap().null_count, None);
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn a_column_index_that_contradicts_itself_is_not_offered() {
    let chunks = bad_hint("index_null_pages_contradiction").map(|file| file.chunk(0, "n").unwrap());
    assert!(
        chunks[0]
            .column_index()
            .unwrap()
            .unwrap()
            .null_pages
            .contains(&true)
    );
    for chunk in chunks {
        assert_eq!(chunk.stated_page_summaries().unwrap(), None);
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn sound_hints_of_other_writers_are_offered() {
    let chunk = open(&load("parquet-testing/data", "alltypes_tiny_pages"))
        .chunk(0, "id")
        .unwrap();
    let bounds = chunk.summary().unwrap().bounds.unwrap();
    assert_eq!(
        (bounds.min(), bounds.max()),
        (Value::Int32(0), Value::Int32(7299))
    );
    let pages = chunk.stated_page_summaries().unwrap().unwrap();
    assert!(pages.len() > 100 && pages.iter().all(|page| page.summary.bounds.is_some()));

    let chunk = open(&load("quirks", "thrift_bool_list_type_2"))
        .chunk(0, 0)
        .unwrap();
    let pages = chunk.stated_page_summaries().unwrap().unwrap();
    assert!(
        pages
            .iter()
            .map(|page| page.all_null)
            .eq([false, true, false])
    );
}
