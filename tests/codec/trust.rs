//! Which stored statistics the reader offers as safe.

use parqodec::format::{ColumnIndex, ColumnOrder, FileMetaData, OffsetIndex, Statistics};
use parqodec::statistics::Summary;
use parqodec::{
    BatchRef, ByteArrays, Bytes, Encoding, EncodingChoice, Value, WriteOptions, Writer,
};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};

use crate::model::{
    data_pages, edit_footer, first_chunk, header_statistics, open, schema, write, write_stored,
};

const NUMBER: &str = "required int32 n;";
const TEXT: &str = "required binary s (STRING);";
const DECIMAL: &str = "required binary d (DECIMAL(20,0));";

/// The summary of the values 1 and 2, in four bytes each, after a change to the footer.
fn summary(field: &str, edit: impl FnOnce(&mut FileMetaData)) -> Summary {
    let bytes = write_stored(field, &WriteOptions::new(), [[1, 0, 0, 0], [2, 0, 0, 0]]);
    first_chunk(&edit_footer(&bytes, edit)).summary().unwrap()
}

fn stored(footer: &mut FileMetaData) -> &mut Statistics {
    let metadata = footer.row_groups[0].columns[0].meta_data.as_mut();
    metadata.unwrap().statistics.as_mut().unwrap()
}

#[test]
fn bounds_need_a_column_order_that_fits() {
    for (orders, is_safe) in [
        (Some(vec![ColumnOrder::TypeOrder]), true),
        (Some(vec![ColumnOrder::TypeOrder; 2]), false),
        (Some(vec![ColumnOrder::Ieee754TotalOrder]), false),
        (None, false),
    ] {
        assert_eq!(
            summary(NUMBER, |footer| footer.column_orders = orders)
                .bounds
                .is_some(),
            is_safe
        );
    }
}

#[test]
fn deprecated_bounds_serve_only_signed_numbers_and_are_not_exact() {
    let deprecate = |footer: &mut FileMetaData| {
        let statistics = stored(footer);
        (statistics.min, statistics.max) =
            (statistics.min_value.take(), statistics.max_value.take());
    };
    let bounds = summary(NUMBER, deprecate).bounds.unwrap();
    assert_eq!(
        (bounds.max(), bounds.max_is_exact()),
        (Value::Int32(2), false)
    );
    for field in [TEXT, DECIMAL, "required int32 n (UINT_32);"] {
        assert_eq!(summary(field, deprecate).bounds, None, "{field}");
    }
}

#[test]
fn writers_with_known_faults_lose_the_bounds_that_they_got_wrong() {
    for (writer, safe) in [
        ("parquet-mr (build 6aa21f8)", [true, false, false]),
        ("parquet-mr", [true, false, false]),
        ("parquet-mr version 1.7.0 (build 1)", [true, false, false]),
        ("parquet-mr version 1.10.0 (build 1)", [true; 3]),
        ("parquet-cpp version 1.5.1-SNAPSHOT", [true, true, false]),
        ("parquet-cpp-arrow version 4.0.0", [true; 3]),
        (
            "github.com/parquet-go/parquet-go version 0.32.0(build )",
            [true, true, false],
        ),
    ] {
        let by_writer = |field| summary(field, |footer| footer.created_by = Some(writer.into()));
        assert_eq!(
            [NUMBER, TEXT, DECIMAL].map(|field| by_writer(field).bounds.is_some()),
            safe,
            "{writer}"
        );
    }
}

#[test]
fn impossible_bounds_are_dropped() {
    let with_min = |field, min: &[u8]| {
        summary(field, |footer| stored(footer).min_value = Some(min.into())).bounds
    };
    assert_eq!(with_min(NUMBER, &[3, 0, 0, 0]), None);
    assert_eq!(with_min(NUMBER, &[1, 0, 0]), None);
    assert_eq!(with_min(DECIMAL, &[]), None);
    assert_eq!(with_min("required float x;", &f32::NAN.to_le_bytes()), None);
    let zero = with_min("required float x;", &[0; 4]).unwrap();
    assert!(matches!(zero.min(), Value::Float(min) if min.is_sign_negative()));
}

#[test]
fn null_counts_that_are_absent_or_impossible_are_unknown() {
    for (count, expected) in [
        (Some(0), Some(0)),
        (None, None),
        (Some(-1), None),
        (Some(1), None),
    ] {
        assert_eq!(
            summary(NUMBER, |footer| stored(footer).null_count = count).null_count,
            expected
        );
    }
    assert_eq!(
        summary("required group g { required int32 n; }", |_| {}).null_count,
        None
    );
}

#[test]
fn a_page_index_that_contradicts_itself_is_dropped() {
    type Edit = fn(&mut ColumnIndex, &mut OffsetIndex);
    let summaries = |edit: Edit| {
        let mut writer = Writer::new(
            Vec::new(),
            schema("optional int32 n;"),
            &WriteOptions::new().page_rows(2),
        )
        .unwrap();
        let mut column = writer.column_writers().open(0).unwrap();
        column
            .write(BatchRef::new(&[1, 2, 3]).with_definition(&[1, 1, 0, 0, 1]))
            .unwrap();
        let mut chunk = column.finish().unwrap();
        edit(
            chunk.column_index.as_mut().unwrap(),
            chunk.offset_index.as_mut().unwrap(),
        );
        writer.append(chunk).unwrap();
        first_chunk(&writer.finish().unwrap().into())
            .stated_page_summaries()
            .unwrap()
    };
    let pages = summaries(|_, _| {}).unwrap().into_iter();
    let facts = pages.map(|page| (page.rows, page.all_null, page.summary.bounds.is_some()));
    assert!(facts.eq([
        (0..2, false, true),
        (2..4, true, false),
        (4..5, false, true)
    ]));
    let edits: [Edit; 7] = [
        |index, _| index.null_pages[0] = true,
        |index, _| index.null_counts = Some(vec![2, 2, 0]),
        |index, _| index.min_values[0] = vec![9, 0, 0, 0],
        |index, _| index.max_values.truncate(2),
        |_, offsets| offsets.page_locations[0].first_row_index = 1,
        |_, offsets| offsets.page_locations[1].first_row_index = -1,
        |_, offsets| offsets.page_locations[2].first_row_index = 5,
    ];
    for (number, edit) in edits.into_iter().enumerate() {
        assert_eq!(summaries(edit), None, "edit {number}");
    }
}

fn by(writer: &str, file: &[u8]) -> Bytes {
    edit_footer(file, |footer| footer.created_by = Some(writer.into()))
}

#[test]
fn faults_with_dictionaries_cost_only_the_statistics_that_they_cover() {
    let word = ByteArrays::from_strs(["a"]).unwrap();
    // Whether these are safe: bounds, a null count of 0, and one of 1.
    for (writer, expected) in [
        ("Polars", [true, true, false]),
        ("Polars (python) version 2.0.0 (build 1)", [true; 3]),
        ("parquet-cpp version 1.5.1-SNAPSHOT", [true, false, true]),
        ("parquet-cpp-arrow version 5.0.0", [true, false, true]),
        ("parquet-cpp-arrow version 6.0.0", [false, true, true]),
        ("parquet-cpp-arrow version 10.0.1", [false, true, true]),
        ("parquet-cpp-arrow version 11.0.0", [true; 3]),
    ] {
        for (choice, expected) in [
            (EncodingChoice::Dictionary, expected),
            (Encoding::Plain.into(), [true; 3]),
        ] {
            let options = WriteOptions::new()
                .encoding(choice)
                .page_header_statistics(true);
            let [full, sparse] = [&[1][..], &[1, 0]].map(|definition| {
                let batch = BatchRef::new(&word).with_definition(definition);
                let file = by(
                    writer,
                    &write("optional binary s (STRING);", &options, &[batch]),
                );
                let summary = first_chunk(&file).summary().unwrap();
                // A copy no longer names the writer, so it must not keep the count anywhere.
                let copy = rewrite(&open(&file), Vec::new(), &RewriteOptions::default());
                let copy = first_chunk(&copy.unwrap().sink.into());
                assert_eq!(copy.summary().unwrap(), summary);
                if summary.null_count.is_none() {
                    assert_eq!(copy.column_index().unwrap(), None);
                    assert_eq!(header_statistics(&data_pages(&copy)[0]), None);
                }
                summary
            });
            let safe = [
                full.bounds.is_some(),
                full.null_count == Some(0),
                sparse.null_count == Some(1),
            ];
            assert_eq!(safe, expected, "{writer}, {choice:?}");
        }
    }
}

#[test]
fn old_polars_loses_the_chunk_bounds_of_signed_fixed_arrays() {
    for (annotation, is_safe) in [("(DECIMAL(4,0))", false), ("(FLOAT16)", false), ("", true)] {
        let field = format!("required fixed_len_byte_array(2) x {annotation};");
        let file = write_stored(&field, &WriteOptions::new(), [[0, 1], [0, 2]]);
        let chunk = first_chunk(&by("Polars", &file));
        assert_eq!(chunk.summary().unwrap().bounds.is_some(), is_safe);
        assert!(
            chunk.stated_page_summaries().unwrap().unwrap()[0]
                .summary
                .bounds
                .is_some()
        );
        let fixed = first_chunk(&by("Polars (python) version 2.2.0 (build 1)", &file));
        assert!(fixed.summary().unwrap().bounds.is_some());
    }
}

#[test]
fn a_nested_page_of_nulls_must_count_some() {
    for (count, is_sound) in [(1, true), (0, false), (-1, false)] {
        let schema = schema("optional group g { optional int32 n; }");
        let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new()).unwrap();
        let mut column = writer.column_writers().open(0).unwrap();
        column
            .write(BatchRef::new(&[0; 0]).with_definition(&[0]))
            .unwrap();
        let mut chunk = column.finish().unwrap();
        chunk.column_index.as_mut().unwrap().null_counts = Some(vec![count]);
        writer.append(chunk).unwrap();
        let pages = first_chunk(&writer.finish().unwrap().into()).stated_page_summaries();
        assert_eq!(pages.unwrap().is_some(), is_sound);
    }
}

#[test]
fn bounds_are_debugged_as_values() {
    for (field, shown) in [
        (NUMBER, "min: Int32(1), max: Int32(2)"),
        (TEXT, r#"min: b"\x01\x00\x00\x00""#),
    ] {
        let text = format!("{:?}", summary(field, |_| {}).bounds);
        assert!(text.contains(shown), "{text}");
    }
}
