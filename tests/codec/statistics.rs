//! The statistics that the writer stores.

use parqodec::format::{BoundaryOrder, Statistics};
use parqodec::{
    BatchRef, Chunk, ColumnOptions, Encoding, EncodingChoice, PageVersion, StatisticsLevel,
    WriteOptions,
};

use crate::model::{
    data_pages, first_chunk, header_statistics, open, schema, to_values, uncompressed, write,
    write_stored,
};

/// The statistics of one page of `values`. They are the same everywhere, with a dictionary or not.
fn statistics<T: AsRef<[u8]>>(field: &str, values: &[T]) -> Statistics {
    let [plain, keys] = [Encoding::Plain.into(), EncodingChoice::Dictionary].map(|encoding| {
        let options = uncompressed()
            .encoding(encoding)
            .page_header_statistics(true);
        let chunk = first_chunk(&write_stored(
            &format!("required {field};"),
            &options,
            values,
        ));
        let statistics = chunk.metadata().unwrap().statistics.unwrap();
        assert_eq!(
            header_statistics(&data_pages(&chunk)[0]).as_ref(),
            Some(&statistics)
        );
        let index = chunk.column_index().unwrap();
        assert_eq!(
            index.as_ref().map(|index| &index.min_values[0]),
            statistics.min_value.as_ref()
        );
        assert_eq!(
            index.as_ref().map(|index| &index.max_values[0]),
            statistics.max_value.as_ref()
        );
        assert_eq!(chunk.summary().unwrap().bounds.is_some(), index.is_some());
        statistics
    });
    assert_eq!((&plain, plain.null_count), (&keys, Some(0)));
    plain
}

#[track_caller]
fn check<T: AsRef<[u8]>>(field: &str, values: &[T], [min, max]: [T; 2], exact: [bool; 2]) {
    let found = statistics(field, values);
    assert_eq!(found.min_value.as_deref(), Some(min.as_ref()), "{field}");
    assert_eq!(found.max_value.as_deref(), Some(max.as_ref()), "{field}");
    assert_eq!(
        [found.is_min_value_exact, found.is_max_value_exact],
        exact.map(Some),
        "{field}"
    );
}

const EXACT: [bool; 2] = [true; 2];

#[test]
fn integers_follow_their_sign() {
    let (narrow, wide) = (
        [5, -1, 0, i32::MIN].map(i32::to_le_bytes),
        [5, -1, 0, i64::MIN].map(i64::to_le_bytes),
    );
    for field in ["int32 n", "int32 n (DATE)", "int32 n (INTEGER(32,true))"] {
        check(field, &narrow, [narrow[3], narrow[0]], EXACT);
    }
    for field in ["int64 n", "int64 n (TIMESTAMP(NANOS,true))"] {
        check(field, &wide, [wide[3], wide[0]], EXACT);
    }
    check(
        "int32 n (INTEGER(32,false))",
        &narrow,
        [narrow[2], narrow[1]],
        EXACT,
    );
    check(
        "int64 n (INTEGER(64,false))",
        &wide,
        [wide[2], wide[1]],
        EXACT,
    );
    check("boolean b", &[[1], [0]], [[0], [1]], EXACT);
    check("boolean b", &[[1], [1]], [[1], [1]], EXACT);
}

#[test]
fn bytes_are_unsigned() {
    for field in [
        "binary s",
        "binary s (STRING)",
        "binary s (ENUM)",
        "binary s (JSON)",
        "binary s (BSON)",
    ] {
        check(field, &["z", "é", "a\0", "a", "ab"], ["a", "é"], EXACT);
    }
    let values = [[0x7f; 16], [0x80; 16], [1; 16]];
    check(
        "fixed_len_byte_array(16) u (UUID)",
        &values,
        [[1; 16], [0x80; 16]],
        EXACT,
    );
}

#[test]
fn decimals_are_signed_numbers_of_any_length() {
    let field = "binary d (DECIMAL(20,2))";
    let (minus_129, minus_128, minus_1): (&[u8], &[u8], &[u8]) =
        (&[0xff, 0x7f], &[0x80], &[0xff; 5]);
    let (plus_1, plus_127, plus_128): (&[u8], &[u8], &[u8]) = (&[0, 0, 0, 1], &[0x7f], &[0, 0x80]);
    check(
        field,
        &[minus_128, minus_1, minus_129],
        [minus_129, minus_1],
        EXACT,
    );
    check(
        field,
        &[plus_127, plus_128, plus_1],
        [plus_1, plus_128],
        EXACT,
    );
    check(field, &[plus_1, minus_1], [minus_1, plus_1], EXACT);
    let fixed = [[0, 0x80], [0xff, 0x7f], [0, 1], [0xff, 0x80]];
    check(
        "fixed_len_byte_array(2) d (DECIMAL(4,0))",
        &fixed,
        [fixed[1], fixed[0]],
        EXACT,
    );
}

#[test]
fn types_without_an_order_have_counts_only() {
    for field in ["int96 t", "fixed_len_byte_array(12) i (INTERVAL)"] {
        let expected = Statistics {
            null_count: Some(0),
            ..Statistics::default()
        };
        assert_eq!(statistics(field, &[[1; 12], [2; 12]]), expected, "{field}");
    }
}

#[test]
fn floats_leave_out_nan_and_cover_both_zeros() {
    let numbers = [f64::NAN, -f64::NAN, 0.0, -0.0, 1.0, -2.0, f64::INFINITY];
    let halves = [0x7c01, 0xfe00, 0, 0x8000, 0x3c00, 0xc000, 0x7c00_u16];
    for (field, values) in [
        ("double x", numbers.map(|x| x.to_le_bytes().to_vec())),
        (
            "float x",
            numbers.map(|x| (x as f32).to_le_bytes().to_vec()),
        ),
        (
            "fixed_len_byte_array(2) x (FLOAT16)",
            halves.map(|x| x.to_le_bytes().to_vec()),
        ),
    ] {
        let [nan, minus_nan, zero, minus_zero, one, minus_two, infinity] = values.each_ref();
        let mixed = [nan, one, minus_nan, infinity, minus_two, nan];
        check(field, &mixed, [minus_two, infinity], EXACT);
        check(field, &[zero, one], [minus_zero, one], EXACT);
        check(field, &[minus_two, minus_zero], [minus_two, zero], EXACT);
        check(field, &[zero], [minus_zero, zero], EXACT);
        assert_eq!(statistics(field, &mixed).nan_count, Some(3));
        assert_eq!(statistics(field, &[one]).nan_count, Some(0));
        let only_nans = statistics(field, &[nan, minus_nan]);
        assert_eq!(
            (
                only_nans.min_value,
                only_nans.max_value,
                only_nans.nan_count
            ),
            (None, None, Some(2))
        );
    }
}

#[test]
fn a_page_of_nans_costs_the_column_index_but_not_the_chunks_bounds() {
    let batch = BatchRef::new(&[1.0, 2.0, f64::NAN, f64::NAN]);
    let chunk = first_chunk(&write(
        "required double x;",
        &WriteOptions::new().page_rows(2),
        &[batch],
    ));
    assert_eq!(chunk.column_index().unwrap(), None);
    assert!(chunk.offset_index().unwrap().is_some());
    assert_eq!(
        chunk.summary().unwrap().bounds.unwrap().max(),
        parqodec::Value::Double(2.0)
    );
}

#[test]
fn text_is_truncated_between_characters() {
    let a = |count, tail: &str| "a".repeat(count) + tail;
    let text =
        |value: String, min, max| check("binary s (STRING)", &[value], [min, max], [false; 2]);
    check(
        "binary s (STRING)",
        &[a(64, "")],
        [a(64, ""), a(64, "")],
        EXACT,
    );
    text(a(65, ""), a(64, ""), a(63, "b"));
    text(a(63, "é"), a(63, ""), a(62, "b"));
    text(a(62, "éa"), a(62, "é"), a(62, "ê"));
    text(a(63, "\x7fa"), a(63, "\x7f"), a(63, "\u{80}"));
    text(a(61, "\u{d7ff}a"), a(61, "\u{d7ff}"), a(61, "\u{e000}"));
    text(a(60, "\u{10ffff}a"), a(60, "\u{10ffff}"), a(59, "b"));
    // Nothing shorter is above this.
    let last = |count| "\u{10ffff}".repeat(count);
    check(
        "binary s (STRING)",
        &[last(20)],
        [last(16), last(20)],
        [false, true],
    );
}

#[test]
fn a_truncated_binary_maximum_is_rounded_up() {
    let run = |head: &[u8], count| [head, &vec![0xff; count]].concat();
    check(
        "binary b",
        &[run(&[7, 8], 99)],
        [run(&[7, 8], 62), vec![7, 9]],
        [false; 2],
    );
    check(
        "binary b",
        &[run(&[], 99)],
        [run(&[], 64), run(&[], 99)],
        [false, true],
    );
    assert_eq!(statistics("binary b", &[run(&[], 5000)]).max_value, None);
}

#[test]
fn values_that_a_cut_would_spoil_are_whole_or_left_out() {
    let json = |length| format!("\"{}\"", "a".repeat(length));
    check("binary j (JSON)", &[json(99)], [json(99), json(99)], EXACT);
    assert_eq!(statistics("binary j (JSON)", &[json(5000)]).min_value, None);
    check(
        "fixed_len_byte_array(99) f",
        &[[7; 99]],
        [[7; 99]; 2],
        EXACT,
    );
}

#[test]
fn boundary_order_ignores_null_pages() {
    for (values, order) in [
        ([1, 2, 2, 3], BoundaryOrder::ASCENDING),
        ([-1, 2, 2, 1], BoundaryOrder::DESCENDING),
        ([1, 4, 2, 3], BoundaryOrder::UNORDERED),
    ] {
        let batch = BatchRef::new(&values).with_definition(&[1, 1, 0, 0, 1, 1]);
        let file = write(
            "optional int32 n (UINT_32);",
            &WriteOptions::new().page_rows(2),
            &[batch],
        );
        let index = first_chunk(&file).column_index().unwrap().unwrap();
        assert_eq!(
            (index.boundary_order, index.null_pages),
            (order, vec![false, true, false])
        );
    }
}

/// Whether the footer, the column index and the page headers have statistics.
fn places(chunk: &Chunk) -> [bool; 3] {
    [
        chunk.metadata().unwrap().statistics.is_some(),
        chunk.column_index().unwrap().is_some(),
        data_pages(chunk)
            .iter()
            .any(|page| header_statistics(page).is_some()),
    ]
}

#[test]
fn each_level_holds_for_a_file_and_for_a_column() {
    let levels = |in_headers| {
        [
            (StatisticsLevel::All, [true, true, in_headers]),
            (StatisticsLevel::Chunk, [true, false, false]),
            (StatisticsLevel::None, [false; 3]),
        ]
    };
    for in_headers in [false, true] {
        for (file_level, for_file) in levels(in_headers) {
            for (column_level, for_column) in levels(in_headers) {
                let options = WriteOptions::new()
                    .page_header_statistics(in_headers)
                    .statistics(file_level)
                    .column("b", ColumnOptions::new().statistics(column_level));
                let file = write(
                    "required int32 a; required int32 b;",
                    &options,
                    &[BatchRef::new(&[1, 2]); 2],
                );
                let chunks = [0, 1].map(|column| open(&file).chunk(0, column).unwrap());
                assert_eq!(chunks.each_ref().map(places), [for_file, for_column]);
                assert!(
                    chunks
                        .iter()
                        .all(|chunk| chunk.offset_index().unwrap().is_some())
                );
            }
        }
    }
}

#[test]
fn blobs_with_statistics_omitted_have_no_bounds_anywhere_while_their_neighbour_keeps_its_own() {
    const FIELDS: &str = "required binary blob; required int32 id;";
    const MARK: &[u8; 4] = b"BLOB";
    let blobs = [1, 2, 3].map(|n| [&MARK[..], &vec![n; 1 << 20]].concat());
    let blobs = to_values(&schema(FIELDS).columns()[0], blobs);
    for version in [PageVersion::V1, PageVersion::V2] {
        let options = uncompressed()
            .page_version(version)
            .page_header_statistics(true)
            .column(
                "blob",
                ColumnOptions::new().statistics(StatisticsLevel::None),
            );
        let file = write(
            FIELDS,
            &options,
            &[BatchRef::new(&blobs), BatchRef::new(&[1, 2, 3])],
        );
        let [blob, id] = ["blob", "id"].map(|column| open(&file).chunk(0, column).unwrap());
        assert_eq!((places(&blob), places(&id)), ([false; 3], [true; 3]));
        assert_eq!(
            id.summary().unwrap().bounds.unwrap().max(),
            parqodec::Value::Int32(3)
        );
        assert_eq!(file.windows(4).filter(|bytes| bytes == MARK).count(), 3);
    }
}
