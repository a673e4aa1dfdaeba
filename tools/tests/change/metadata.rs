//! Other systems' metadata. tests/peers/changed.py has those systems read it.

use parqodec::{BatchRef, Reader, WriteOptions};
use parqodec_tools::rewrite::{PartSize, RewriteOptions, rewrite};
use serde_json::{Value, json};

use crate::{changed, joined, parts, sound, with, write};

/// What pyarrow stores for `a` and `b`, two required `duration[s]` fields.
const ARROW: &str = "/////6AAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAIAAABAAAAABAAAANj///8AAAASEAAAABQAAAAEAAAAAAAAAAEAAABiAAAAyv///wAAAAAQABQACAAAAAcADAAAABAAEAAAAAAAABIQAAAAGAAAAAQAAAAAAAAAAQAAAGEABgAIAAYABgAAAAAAAAAAAAAA";

fn file(pairs: &[(&str, &str)]) -> Reader {
    let schema = "message m { required int64 a; required int64 b; }";
    write(
        schema,
        &WriteOptions::new(),
        pairs,
        &[BatchRef::new(&[1_i64, 2, 3]); 2],
    )
}

fn value(file: &Reader, key: &str) -> Option<String> {
    let mut pairs = file.footer().key_value_metadata.iter().flatten();
    Some(
        pairs
            .find(|pair| pair.key == key)?
            .value
            .as_ref()?
            .to_string(),
    )
}

fn parsed(file: &Reader, key: &str) -> Value {
    value(file, key).map_or(Value::Null, |text| text.parse().unwrap())
}

fn pandas(index: Value) -> Reader {
    let columns = ["a", "b"].map(|name| json!({"name": name, "field_name": name}));
    file(&[(
        "pandas",
        &json!({"index_columns": [index], "columns": columns}).to_string(),
    )])
}

fn range(start: i64, stop: i64, step: i64) -> Value {
    json!({"kind": "range", "name": null, "start": start, "stop": stop, "step": step})
}

#[test]
fn pairs_are_set_and_removed() {
    let copy = changed(
        &file(&[("a", "1"), ("b", "2"), ("a", "3"), ("c", "4")]),
        |options| {
            options.set_metadata = vec![("a", "5").into(), ("d", "6").into(), ("a", "7").into()];
            options.remove_metadata.push("b".into());
        },
    );
    let expected = [("c", "4"), ("d", "6"), ("a", "7")].map(Into::into);
    assert_eq!(copy.footer().key_value_metadata, Some(expected.into()));
}

#[test]
fn joined_files_keep_what_they_agree_on() {
    let empty = write(
        "message m { required int64 a; required int64 b; }",
        &WriteOptions::new(),
        &[],
        &[],
    );
    let [first, second] = ["1", "2"].map(|day| file(&[("same", "x"), ("day", day), (day, "only")]));
    let (both, notices) = joined(
        &[&empty, &first, &empty, &second],
        &RewriteOptions::default(),
    );
    assert_eq!(
        both.footer().key_value_metadata,
        Some(vec![("same", "x").into()])
    );
    assert_eq!(notices.len(), 3);
    assert!(notices[0].contains(r#""day" is left out"#));
}

#[test]
fn schemas_that_are_not_edited_go_when_the_columns_change() {
    let keys = [
        "iceberg.schema",
        "parquet.avro.schema",
        "ARROW:schema",
        "pandas",
        "geo",
    ];
    let file = file(&keys.map(|key| (key, "?")));
    assert_eq!(
        changed(&file, |options| options.reencode = true)
            .footer()
            .key_value_metadata,
        file.footer().key_value_metadata
    );
    let (copy, notices) = joined(&[&file], &with(|options| options.drop.push("a".into())));
    assert_eq!(
        (&copy.footer().key_value_metadata, notices.len()),
        (&None, keys.len())
    );
}

#[test]
fn a_range_index_follows_its_rows() {
    let index = |file: &Reader| parsed(file, "pandas")["index_columns"].clone();
    let options = RewriteOptions::default();
    let split = |file| {
        Vec::from_iter(
            parts(&file, PartSize::Rows(2), &options)
                .into_iter()
                .map(sound),
        )
    };
    let [head, tail] = &split(pandas(range(10, 3, -3)))[..] else {
        panic!()
    };
    assert_eq!(
        [index(head), index(tail)],
        [json!([range(10, 4, -3)]), json!([range(4, 1, -3)])]
    );
    let (whole, notices) = joined(&[head, tail], &options);
    assert_eq!(
        (index(&whole), notices.len()),
        (json!([range(10, 1, -3)]), 0)
    );
    let (swapped, notices) = joined(&[tail, head], &options);
    assert_eq!((index(&swapped), notices.len()), (json!([]), 1));

    let counted = pandas(range(0, 3, 1));
    let (thrice, notices) = joined(&[&counted; 3], &options);
    assert_eq!((index(&thrice), notices.len()), (json!([]), 0));
    // It does not fit the file's three rows, but would fit the first part's two.
    assert_eq!(index(&split(pandas(range(5, 7, 1)))[0]), json!([]));
}

#[test]
fn an_index_column_is_renamed_or_missed() {
    let file = pandas(json!("a"));
    let renamed = changed(&file, |options| {
        options.rename.push(("a".into(), "key".into()));
        options.drop.push("b".into());
    });
    let expected =
        json!({"index_columns": ["key"], "columns": [{"name": "key", "field_name": "key"}]});
    assert_eq!(parsed(&renamed, "pandas"), expected);
    let (without, notices) = joined(&[&file], &with(|options| options.drop.push("a".into())));
    assert_eq!(parsed(&without, "pandas")["index_columns"], json!([]));
    assert_eq!(notices, [r#"the pandas index loses its column "a""#]);
}

#[test]
fn geoparquet_follows_the_columns_and_the_rows() {
    let geo =
        |name: &str, column: Value| json!({"primary_column": name, "columns": {name: column}});
    let covering = |name| json!({"bbox": {"xmin": [name, "xmin"]}});
    let stored = |column| file(&[("geo", &geo("a", column).to_string())]);
    let file = stored(json!({"geometry_types": ["Point"], "covering": covering("b")}));
    let renamed = changed(&file, |options| {
        options.rename = vec![("a".into(), "x".into()), ("b".into(), "y".into())]
    });
    assert_eq!(
        parsed(&renamed, "geo"),
        geo(
            "x",
            json!({"geometry_types": ["Point"], "covering": covering("y")})
        )
    );
    let dropped = |name: &str| {
        parsed(
            &changed(&file, |options| options.drop.push(name.into())),
            "geo",
        )
    };
    assert_eq!(
        [dropped("a"), dropped("b")],
        [Value::Null, geo("a", json!({"geometry_types": ["Point"]}))]
    );

    let [points, polygons] = ["Point", "Polygon"]
        .map(|kind| stored(json!({"geometry_types": [kind], "bbox": [0, 0, 1, 1]})));
    let options = RewriteOptions::default();
    assert_eq!(
        parsed(&joined(&[&points, &points], &options).0, "geo"),
        parsed(&points, "geo")
    );
    assert_eq!(
        parsed(&joined(&[&points, &polygons], &options).0, "geo"),
        geo("a", json!({"geometry_types": []}))
    );
    let part = sound(parts(&points, PartSize::Rows(2), &options).remove(0));
    assert_eq!(
        parsed(&part, "geo"),
        geo("a", json!({"geometry_types": ["Point"]}))
    );
}

#[test]
fn an_edited_arrow_schema_equals_one_that_had_those_fields() {
    let file = file(&[("ARROW:schema", ARROW)]);
    let rename = |file, old: &str, new: &str| {
        changed(file, |options| {
            options.rename.push((old.into(), new.into()))
        })
    };
    let there = rename(&file, "a", "c");
    let (both, notices) = joined(
        &[&file, &rename(&there, "c", "a")],
        &RewriteOptions::default(),
    );
    assert_eq!(
        (value(&both, "ARROW:schema").unwrap(), notices.len()),
        (ARROW.to_owned(), 0)
    );
    assert!(value(&there, "ARROW:schema").is_some_and(|edited| edited != ARROW));
}

#[test]
fn a_damaged_arrow_schema_is_edited_or_removed() {
    let options = with(|options| options.drop.push("a".into()));
    let mut outcomes = [0; 2];
    for (at, digit) in (0..ARROW.len()).flat_map(|at| ["A", "E", "/"].map(|digit| (at, digit))) {
        let damaged = [&ARROW[..at], digit, &ARROW[at + 1..]].concat();
        let copy = rewrite(&file(&[("ARROW:schema", &damaged)]), Vec::new(), &options)
            .unwrap()
            .sink;
        let kept = value(&Reader::from_bytes(copy).unwrap(), "ARROW:schema");
        assert_ne!(kept.as_ref(), Some(&damaged));
        outcomes[usize::from(kept.is_some())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}

#[test]
fn edited_json_keeps_its_numbers() {
    let numbers =
        r#"[97.45430973087721,1180591620717411303425,NaN,-Infinity,1E400,-0,"1.0 \" NaN"]"#;
    let text = |name| {
        format!(
            r#"{{"attributes":{numbers},"columns":[{{"field_name":"{name}","name":"{name}"}}],"index_columns":[]}}"#
        )
    };
    let copy = changed(&file(&[("pandas", &text("a"))]), |options| {
        options.rename.push(("a".into(), "z".into()))
    });
    assert_eq!(value(&copy, "pandas"), Some(text("z")));
}

#[test]
fn options_without_an_effect_are_noted() {
    let schema = "message m { required boolean a; required boolean b; }";
    let file = write(schema, &WriteOptions::new(), &[], &[]);
    let options = with(|options| {
        options.drop.push("b".into());
        options.bloom_filter.columns = vec![("a".into(), 0.01), ("b".into(), 0.01)];
        options.remove_metadata.push("nope".into());
        (options.statistics.all, options.page_index) =
            (Some(parqodec::StatisticsLevel::Chunk), true);
    });
    let expected = [
        "a is a boolean, so it gets no Bloom filter",
        "b is left out, so it gets no Bloom filter",
        "with statistics for chunks only, a page index has offsets but no bounds",
        r#"there is no metadata "nope" to remove"#,
    ];
    assert_eq!(joined(&[&file], &options).1, expected);
}
