//! Units and categoricals, which only the metadata declares. The Arrow schemas are pyarrow's.

use parqodec::{
    Batch, BatchRef, ByteArrays, Encoding, EncodingChoice, ErrorKind, Reader, Values, WriteOptions,
};
use parqodec_tools::advise::advise;
use parqodec_tools::dataset::SummaryWriter;
use parqodec_tools::diff::{Change, diff};
use parqodec_tools::rewrite::{PartSize, RewriteOptions, Split, concat, rewrite};

use crate::{changed, group_rows, joined, json, parts, sound, with, write};

const ARROW: &str = "ARROW:schema";
/// `b: duration[s]`.
const SECONDS: &str = "/////3AAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAEAAAAUAAAAEAAUAAgAAAAHAAwAAAAQABAAAAAAAAASEAAAABgAAAAEAAAAAAAAAAEAAABiAAYACAAGAAYAAAAAAAAA";
/// `b: duration[ns]`.
const NANOS: &str = "/////3AAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAEAAAAUAAAAEAAUAAgAAAAHAAwAAAAQABAAAAAAAAASEAAAABgAAAAEAAAAAAAAAAEAAABiAAYACAAGAAYAAAAAAAMA";
/// `b`, a pandas period of months.
const MONTHS: &str = "/////xABAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAEAAAAYAAAAAAASABgACAAAAAcADAAAABAAFAASAAAAAAAAAhQAAACwAAAACAAAABAAAAAAAAAAAQAAAGIAAAACAAAAUAAAAAQAAADA////HAAAAAQAAAANAAAAeyJmcmVxIjogIk0ifQAAABgAAABBUlJPVzpleHRlbnNpb246bWV0YWRhdGEAAAAACAAMAAQACAAIAAAAHAAAAAQAAAANAAAAcGFuZGFzLnBlcmlvZAAAABQAAABBUlJPVzpleHRlbnNpb246bmFtZQAAAAAIAAwACAAHAAgAAAAAAAABQAAAAA==";
/// `b`, a pandas period of days.
const DAYS: &str = "/////xABAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAEAAAAYAAAAAAASABgACAAAAAcADAAAABAAFAASAAAAAAAAAhQAAACwAAAACAAAABAAAAAAAAAAAQAAAGIAAAACAAAAUAAAAAQAAADA////HAAAAAQAAAANAAAAeyJmcmVxIjogIkQifQAAABgAAABBUlJPVzpleHRlbnNpb246bWV0YWRhdGEAAAAACAAMAAQACAAIAAAAHAAAAAQAAAANAAAAcGFuZGFzLnBlcmlvZAAAABQAAABBUlJPVzpleHRlbnNpb246bmFtZQAAAAAIAAwACAAHAAgAAAAAAAABQAAAAA==";
/// `c`, an ordered dictionary of strings.
const CATEGORICAL: &str = "/////5gAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAEAAAAUAAAAEAAYAAgAAAAHAAwAEAAUABAAAAAAAAAFFAAAAEQAAAAcAAAABAAAAAAAAAABAAAAYwAKAAwAAAAIAAcACgAAAAAAAAEMAAAACAAMAAgABwAIAAAAAAAAAQgAAAAEAAQABAAAAA==";
/// `a: duration[s], b: string`.
const TEXT: &str = "/////6AAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAIAAABAAAAABAAAANj///8AAAAFEAAAABgAAAAEAAAAAAAAAAEAAABiAAAABAAEAAQAAAAQABQACAAAAAcADAAAABAAEAAAAAAAABIQAAAAGAAAAAQAAAAAAAAAAQAAAGEABgAIAAYABgAAAAAAAAAAAAAA";
/// `a: duration[s], b: large_string`.
const LARGE_TEXT: &str = "/////6AAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAIAAABAAAAABAAAANj///8AAAAUEAAAABgAAAAEAAAAAAAAAAEAAABiAAAABAAEAAQAAAAQABQACAAAAAcADAAAABAAEAAAAAAAABIQAAAAGAAAAAQAAAAAAAAAAQAAAGEABgAIAAYABgAAAAAAAAAAAAAA";

fn numbers(annotation: &str, pairs: &[(&str, &str)]) -> Reader {
    let schema = format!("message m {{ required int64 b {annotation}; }}");
    write(
        &schema,
        &WriteOptions::new(),
        pairs,
        &[BatchRef::new(&[1_i64, 2])],
    )
}

#[test]
fn files_in_other_units_are_not_joined() {
    let arrow = |text| numbers("", &[(ARROW, text)]);
    let (stamp, legacy) = (
        "(TIMESTAMP(MICROS,true))",
        "org.apache.spark.legacyDateTime",
    );
    for (a, b, key, cause) in [
        (
            arrow(SECONDS),
            arrow(NANOS),
            ARROW,
            "b is duration[ns], but duration[s] in",
        ),
        (
            arrow(SECONDS),
            numbers("", &[]),
            ARROW,
            "b is plain, but duration[s] in",
        ),
        (
            arrow(MONTHS),
            arrow(DAYS),
            ARROW,
            r#"b is pandas.period{"freq":"D"}, but"#,
        ),
        (
            numbers(stamp, &[]),
            numbers(stamp, &[(legacy, "")]),
            legacy,
            "b is in Spark's legacy",
        ),
    ] {
        let inputs = [Ok(a.clone()), Ok(a.clone()), Ok(b.clone())];
        let error = concat(inputs, Vec::new(), &Default::default()).unwrap_err();
        assert!(
            error.cause().contains(cause) && error.cause().contains(key),
            "{error}"
        );
        let (both, notices) = joined(&[&a, &b], &with(|it| it.remove_metadata.push(key.into())));
        assert_eq!((json(&both), notices), (json(&a).repeat(2), vec![]));
    }
}

#[test]
fn shapes_in_other_coordinate_systems_are_not_joined() {
    let mut point = ByteArrays::new();
    point
        .push([&[1, 1, 0, 0, 0][..], &[0; 16]].concat())
        .unwrap();
    let file = |pairs: &[_]| {
        let schema = "message m { required binary g (GEOMETRY(projjson:crs)); }";
        write(
            schema,
            &WriteOptions::new(),
            pairs,
            &[BatchRef::new(&point)],
        )
    };
    let degrees = file(&[("crs", "4326")]);
    let (both, notices) = joined(&[&degrees, &degrees], &Default::default());
    assert_eq!(
        both.footer().key_value_metadata,
        degrees.footer().key_value_metadata
    );
    assert_eq!(notices, [""; 0]);

    for other in [file(&[("crs", "3857")]), file(&[])] {
        let inputs = [Ok(degrees.clone()), Ok(other.clone())];
        let in_file = concat(inputs, Vec::new(), &Default::default()).unwrap_err();
        let in_folder = SummaryWriter::new("a", &degrees)
            .unwrap()
            .add("b", &other)
            .unwrap_err();
        for error in [in_file, in_folder] {
            assert!(error.cause().contains("CRS projjson:crs"), "{error}");
        }
        let (_, notices) = joined(
            &[&degrees, &other],
            &with(|it| it.remove_metadata.push("crs".into())),
        );
        assert_eq!(
            notices,
            [r#"without the metadata "crs", the CRS projjson:crs has no definition"#]
        );
    }
}

#[test]
fn files_in_other_units_differ() {
    let [a, b] = [SECONDS, NANOS].map(|text| numbers("", &[(ARROW, text)]));
    assert!(diff(&a, &a, &Default::default()).unwrap().is_equal());
    let found = diff(&a, &b, &Default::default()).unwrap();
    let [only] = &found.schema[..] else {
        panic!("{found:?}")
    };
    assert_eq!(
        (only.change, &*only.path, found.uncompared),
        (Change::Incomparable, "b", [1, 1])
    );
    assert_eq!(
        only.has[0].as_deref(),
        Some("duration[s], not duration[ns]")
    );
}

#[test]
fn annotations_that_mean_the_same_are_joined() {
    let [bare, annotated] = ["", "(INTEGER(64,true))"].map(|text| numbers(text, &[]));
    for options in [
        RewriteOptions::default(),
        with(|it| it.row_group_rows = Some(3)),
    ] {
        for files in [[&bare, &annotated], [&annotated, &bare]] {
            assert_eq!(json(&joined(&files, &options).0), json(&bare).repeat(2));
        }
    }
    let narrow = write(
        "message m { required int32 b; }",
        &WriteOptions::new(),
        &[],
        &[],
    );
    let unsigned = numbers("(INTEGER(64,false))", &[]);
    for (other, is_physical) in [(narrow, true), (unsigned, false)] {
        let error = concat(
            [Ok(bare.clone()), Ok(other)],
            Vec::new(),
            &Default::default(),
        );
        assert_eq!(
            error.unwrap_err().cause().contains("no option converts"),
            is_physical
        );
    }
}

#[test]
fn only_the_field_that_differs_is_widened() {
    let words = ByteArrays::from_strs(["x"]).unwrap();
    let [usual, large] = [TEXT, LARGE_TEXT].map(|text| {
        let schema = "message m { required int64 a; required binary b (STRING); }";
        let batches = [BatchRef::new(&[1_i64]), BatchRef::new(&words)];
        write(schema, &WriteOptions::new(), &[(ARROW, text)], &batches)
    });
    let (both, notices) = joined(&[&usual, &large], &Default::default());
    assert!(
        matches!(&notices[..], [only] if only.contains(r#"type of "b""#)),
        "{notices:?}"
    );
    // It now has the second file's types, among them the unit of `a`.
    assert!(joined(&[&both, &large], &Default::default()).1.is_empty());
}

/// The words with these numbers, in a dictionary in the order of their first use.
fn categorical(numbers: impl Iterator<Item = usize>) -> Reader {
    let words = Vec::from_iter(numbers.map(|n| format!("user{n:06}")));
    let words = Vec::from_iter(words.iter().map(String::as_str));
    write(
        "message m { required binary c (STRING); }",
        &WriteOptions::new().encoding(EncodingChoice::Dictionary),
        &[(ARROW, CATEGORICAL)],
        &[BatchRef::new(&ByteArrays::from_strs(&words).unwrap())],
    )
}

fn dictionary(file: &Reader) -> Values {
    let (mut column, mut batch) = (file.column(0).unwrap().keep_dictionary(), Batch::new());
    column.read(1, &mut batch).unwrap();
    match batch.values {
        Values::Dictionary { entries, .. } => (*entries).clone(),
        _ => panic!("the column has no dictionary"),
    }
}

#[test]
fn ordered_categories_must_be_those_that_are_appended_to() {
    use parqodec_tools::dataset::{Dataset, DatasetWriteOptions, DatasetWriter, Mode};

    for sorts in [false, true] {
        let (folder, mut options) = (tempfile::tempdir().unwrap(), DatasetWriteOptions::default());
        options.mode = Mode::Append;
        options
            .sort
            .keys
            .extend(sorts.then(|| "c".parse().unwrap()));
        let append = |numbers: &[usize]| {
            let mut dataset = DatasetWriter::new(folder.path(), &options)?;
            dataset.rewrite(
                &categorical(numbers.iter().copied()),
                &RewriteOptions::default(),
            )?;
            dataset.commit()
        };
        append(&[2, 0, 1]).unwrap();
        append(&[2, 0, 0, 1]).unwrap();
        for other in [&[0, 1, 2][..], &[2, 0, 1, 3]] {
            let error = append(other).unwrap_err().to_string();
            assert!(
                error.contains("the ordered categorical c has other"),
                "{error}"
            );
        }
        let dataset = Dataset::open(&[folder.path()], &Default::default()).unwrap();
        assert_eq!(dataset.count(None, &Default::default()).unwrap(), 7);
    }
}

#[test]
fn a_column_with_a_unit_is_no_partition() {
    use parqodec_tools::dataset::{DatasetWriteOptions, DatasetWriter};
    let (folder, mut options) = (tempfile::tempdir().unwrap(), DatasetWriteOptions::default());
    options.partition_on = vec!["a".into()];
    let schema = "message m { required int64 a; required binary b (STRING); }";
    let texts = ByteArrays::from_strs(["x"]).unwrap();
    let batches = [BatchRef::new(&[1_i64]), BatchRef::new(&texts)];
    let file = write(schema, &WriteOptions::new(), &[(ARROW, TEXT)], &batches);
    let mut dataset = DatasetWriter::new(folder.path(), &options).unwrap();
    let error = dataset
        .rewrite(&file, &RewriteOptions::default())
        .unwrap_err();
    assert!(
        error
            .to_string()
            .contains("only ARROW:schema gives its unit"),
        "{error}"
    );
}

#[test]
fn a_categorical_always_has_its_dictionary() {
    let file = categorical((0..3000).chain((0..3000).rev()));
    let auto = with(|it| it.encoding.all = Some(EncodingChoice::Auto));
    let mut copies = parts(&file, PartSize::Rows(3000), &auto);
    copies.push(rewrite(&file, Vec::new(), &auto).unwrap().sink);
    for copy in copies {
        assert!(dictionary(&sound(copy)) == dictionary(&file));
    }
    for encoding in [Encoding::Plain, Encoding::DeltaByteArray] {
        let mut options = with(|it| it.encoding.all = Some(encoding.into()));
        let error = Split::new(&file, PartSize::Rows(3000), &options).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(rewrite(&file, Vec::new(), &options).is_err());
        options.remove_metadata.push(ARROW.into());
        assert_eq!(json(&joined(&[&file], &options).0), json(&file));
    }
    let trials = &advise(&file, &Default::default()).unwrap().columns[0].trials;
    let has_keys = trials
        .iter()
        .map(|trial| trial.setting.encoding == EncodingChoice::Dictionary);
    assert_eq!(Vec::from_iter(has_keys), [true; 3]);
}

#[test]
fn a_dictionary_does_not_fill_each_new_row_group() {
    let file = categorical((0..6000).map(|n| n / 3));
    let copy = changed(&file, |options| options.row_group_size = Some(4096));
    assert_eq!(group_rows(&copy), [6000]);
}
