//! A partitioned folder against one file with the same rows.

use std::fs;

use parqodec::schema::Field;
use parqodec::{BatchRef, ByteArrays, Reader, Schema, WriteOptions, Writer};
use parqodec_records::{
    Cell, Cells, CsvWriteOptions, LineFormat, RowReader, Selection, parse_predicate, write_file,
    write_lines,
};
use parqodec_tools::dataset::hive::{self, Partitioning};
use parqodec_tools::dataset::{Dataset, DatasetReadOptions};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use tempfile::TempDir;

const STORED: &str = "message m { optional int32 x; repeated int32 list; }";
const WHOLE: &str = "message m {
    optional int32 k; optional int32 x; optional binary s (STRING); repeated int32 list;
}";

/// In each partition, x is null, n and n + 1.
fn tables() -> (TempDir, Reader) {
    let (root, schema) = (TempDir::new().unwrap(), WHOLE.parse::<Schema>().unwrap());
    let fields: Vec<(usize, Field)> = [0, 2].map(|at| (at, schema.fields()[at].clone())).into();
    let record = Partitioning { fields }.to_metadata().unwrap();
    let options = WriteOptions::new().row_group_rows(2);
    let mut whole = Writer::new(Vec::new(), schema, &options).unwrap();
    let mut n = 0;
    for k in [Some(1), Some(2), None] {
        for s in [Some("1"), Some("2"), None] {
            n = (n + 1) % 4;
            let values = [n, n + 1];
            let x = BatchRef::new(&values).with_definition(&[0, 1, 1]);
            let list = BatchRef::new(&values).with_definition(&[1, 1, 0, 0]);
            let list = list.with_repetition(&[0, 1, 0, 0]);
            let mut part = Writer::new(Vec::new(), STORED.parse().unwrap(), &options).unwrap();
            part.write(&[x, list]).unwrap();
            part.add_metadata(record.clone());
            let text = k.map(|k: i32| k.to_string());
            let folder = root
                .path()
                .join(hive::folder("k", text.as_deref()).unwrap());
            let folder = folder.join(hive::folder("s", s).unwrap());
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join("a.parquet"), part.finish().unwrap()).unwrap();

            let ks = Vec::from_iter([k; 3].into_iter().flatten());
            let ss =
                ByteArrays::from_strs(&Vec::from_iter([s; 3].into_iter().flatten())[..]).unwrap();
            let levels = [k.is_some(), s.is_some()].map(|is_there| [u8::from(is_there); 3]);
            let k = BatchRef::new(&ks).with_definition(&levels[0]);
            let s = BatchRef::new(&ss).with_definition(&levels[1]);
            whole.write(&[k, x, s, list]).unwrap();
        }
    }
    (root, Reader::from_bytes(whole.finish().unwrap()).unwrap())
}

fn conditions() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![
        "[kx] (=|<>|<|>=) [0-3]",
        "s (=|<>|<|>=) '[0-3]'",
        "[kxs] IS (NOT )?NULL",
        "[kx] (NOT )?(IN \\([0-3], [0-3]\\)|BETWEEN [01] AND [1-3])",
    ];
    leaf.prop_recursive(3, 8, 2, |inner| {
        ("(NOT )?", inner.clone(), "AND|OR", inner)
            .prop_map(|(not, a, joint, b)| format!("{not}({a} {joint} {b})"))
    })
}

fn lines(reader: &Reader, selection: &Selection, format: LineFormat) -> String {
    let mut text = Vec::new();
    write_lines(
        RowReader::new(reader, selection).unwrap(),
        format,
        1,
        &mut text,
    )
    .unwrap();
    String::from_utf8(text).unwrap()
}

fn cells(mut read: impl FnMut(&mut dyn FnMut(Cell<'_>) -> parqodec::Result<()>) -> bool) -> String {
    let mut all = String::new();
    while read(&mut |cell| {
        all += &format!("{cell:?}");
        Ok(())
    }) {
        all.push('\n');
    }
    all
}

#[test]
fn any_selection_gives_the_rows_of_one_file() {
    let (root, whole) = tables();
    let config = Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..Config::default()
    };
    let selections = (
        proptest::option::weighted(0.9, conditions()),
        proptest::sample::subsequence(vec![0, 1, 2, 3], 1..=4),
        prop_oneof![Just(0), 0..12_u64],
        proptest::option::of(0..12_u64),
    );
    let check = |(condition, columns, skip, limit): (Option<String>, _, _, _)| {
        let mut options = DatasetReadOptions::default();
        options.condition.clone_from(&condition);
        let dataset = Dataset::open(&[root.path()], &options).unwrap();
        assert_eq!(dataset.schema(), whole.schema());
        let mut selection = Selection::default();
        selection.predicate = condition.map(|it| parse_predicate(&it, whole.schema()).unwrap());
        let count = dataset.count(selection.predicate.as_ref(), &Default::default());
        let matches = lines(&whole, &selection, LineFormat::Json).lines().count();
        assert_eq!(count.unwrap(), matches as u64);

        (selection.columns, selection.skip, selection.limit) = (Some(columns), skip, limit);
        let mut batches = dataset.batches(&selection).unwrap();
        let copy = write_file(&mut batches, Vec::new(), &WriteOptions::new()).unwrap();
        let copy = Reader::from_bytes(copy).unwrap();
        for format in [
            LineFormat::Json,
            LineFormat::Csv(CsvWriteOptions::default()),
        ] {
            let (expected, mut text) = (lines(&whole, &selection, format), Vec::new());
            (dataset.write_lines(&selection, format, &mut text, &Default::default())).unwrap();
            assert_eq!(String::from_utf8(text).unwrap(), expected);
            assert_eq!(lines(&copy, &Selection::default(), format), expected);
        }
        let rows = RowReader::new(&whole, &selection).unwrap();
        let mut ours = dataset.cells(&selection).unwrap();
        assert!(ours.field_names().eq(rows.field_names()));
        let mut theirs = Cells::new(rows);
        assert_eq!(
            cells(|visit| ours.read(visit).unwrap()),
            cells(|visit| theirs.read(visit).unwrap())
        );
        Ok(())
    };
    TestRunner::new(config).run(&selections, check).unwrap();
}

#[test]
fn what_counts_within_one_file_is_refused() {
    let (root, _) = tables();
    let dataset = Dataset::open(&[root.path()], &DatasetReadOptions::default()).unwrap();
    let [mut rows, mut row_groups] = [(); 2].map(|()| Selection::default());
    (rows.rows, row_groups.row_groups) = (Some((0..2).into()), Some(vec![0]));
    for selection in [rows, row_groups] {
        let mut text = Vec::new();
        for error in [
            dataset.batches(&selection).unwrap_err(),
            dataset.cells(&selection).unwrap_err(),
            (dataset.write_lines(&selection, LineFormat::Json, &mut text, &Default::default()))
                .unwrap_err(),
        ] {
            assert_eq!(error.kind(), parqodec::ErrorKind::InvalidInput);
            assert!(error.to_string().contains("one file"), "{error}");
        }
        assert!(text.is_empty());
    }
}
