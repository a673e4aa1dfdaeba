use parqodec::{BatchRef, ByteArrays, ErrorKind, Reader, Schema, WriteOptions};
use parqodec_records::{Event, RowReader, Selection, for_each_entry};

use crate::{json, only, try_json, write, write_levels};

/// Figure 3 of "Dremel: Interactive Analysis of Web-Scale Datasets" (VLDB 2010).
fn dremel_document() -> Reader {
    let schema = "message Document {
        required int64 DocId;
        optional group Links { repeated int64 Backward; repeated int64 Forward; }
        repeated group Name {
            repeated group Language {
                required binary Code (STRING);
                optional binary Country (STRING);
            }
            optional binary Url (STRING);
        }
    }";
    let text = |values: &[&str]| ByteArrays::from_strs(values).unwrap();
    let (codes, countries) = (text(&["en-us", "en", "en-gb"]), text(&["us", "gb"]));
    let urls = text(&["http://A", "http://B", "http://C"]);
    let column = |values, repetition, definition| BatchRef {
        values,
        repetition,
        definition,
    };
    let batches = [
        BatchRef::new(&[10_i64, 20]),
        column((&[10_i64, 30]).into(), &[0, 0, 1], &[1, 2, 2]),
        column((&[20_i64, 40, 60, 80]).into(), &[0, 1, 1, 0], &[2; 4]),
        column((&codes).into(), &[0, 2, 1, 1, 0], &[2, 2, 1, 2, 1]),
        column((&countries).into(), &[0, 2, 1, 1, 0], &[3, 2, 1, 3, 1]),
        column((&urls).into(), &[0, 1, 1, 0], &[2, 2, 1, 2]),
    ];
    write(schema, &WriteOptions::new(), &batches)
}

#[test]
fn the_dremel_levels_give_the_dremel_records() {
    let first = concat!(
        r#"{"DocId":10,"Links":{"Backward":[],"Forward":[20,40,60]},"Name":["#,
        r#"{"Language":[{"Code":"en-us","Country":"us"},{"Code":"en","Country":null}],"Url":"http://A"},"#,
        r#"{"Language":[],"Url":"http://B"},"#,
        r#"{"Language":[{"Code":"en-gb","Country":"gb"}],"Url":null}]}"#,
    );
    let second = concat!(
        r#"{"DocId":20,"Links":{"Backward":[10,30],"Forward":[80]},"#,
        r#""Name":[{"Language":[],"Url":"http://C"}]}"#,
    );
    assert_eq!(
        json(&dremel_document(), &Selection::default()),
        [first, second]
    );
}

#[test]
fn a_projection_keeps_the_enclosing_structure() {
    let first = concat!(
        r#"{"DocId":10,"Name":[{"Language":[{"Country":"us"},{"Country":null}]},"#,
        r#"{"Language":[]},{"Language":[{"Country":"gb"}]}]}"#,
    );
    let second = r#"{"DocId":20,"Name":[{"Language":[]}]}"#;
    assert_eq!(json(&dremel_document(), &only(&[4, 0, 4])), [first, second]);
    assert_eq!(json(&dremel_document(), &only(&[])), ["{}", "{}"]);
}

#[test]
fn entries_pair_levels_with_values() {
    let mut seen = Vec::new();
    for_each_entry(&dremel_document(), 4, &Selection::default(), |entry| {
        seen.push(format!(
            "{} {} {}",
            entry.repetition, entry.definition, entry.value
        ));
        Ok(())
    })
    .unwrap();
    assert_eq!(
        seen,
        ["0 3 us", "2 2 null", "1 1 null", "1 3 gb", "0 1 null"]
    );
}

#[test]
fn duplicate_names_and_groups_without_leaves_are_kept() {
    let schema = "message m {
        required group a {} required int32 v; optional group b {} repeated group c {}
        optional group s { required group d {} required int32 v; required int32 v; }
    }";
    let columns = [vec![(0, 0); 2], vec![(0, 1), (0, 0)], vec![(0, 1), (0, 0)]];
    let reader = write_levels(&schema.parse().unwrap(), &columns);
    let rows = [
        r#"{"a":{},"v":0,"b":null,"c":[],"s":{"d":{},"v":0,"v":0}}"#,
        r#"{"a":{},"v":1,"b":null,"c":[],"s":null}"#,
    ];
    assert_eq!(json(&reader, &Selection::default()), rows);
    assert_eq!(
        json(&reader, &only(&[2])),
        [r#"{"s":{"v":0}}"#, r#"{"s":null}"#]
    );
}

#[test]
fn skip_and_limit_count_rows_of_the_chosen_row_groups() {
    let numbers: Vec<i32> = (0..50_000).collect();
    let options = WriteOptions::new().row_group_rows(20_000).page_rows(3000);
    let reader = write(
        "message m { required int32 n; }",
        &options,
        &[BatchRef::new(&numbers)],
    );
    for (skip, limit) in [
        (0, 0),
        (5, 2),
        (9000, 12_000),
        (20_000, 1),
        (29_999, 9),
        (1 << 40, 1),
    ] {
        let mut selection = Selection::default();
        selection.row_groups = Some(vec![2, 0]);
        (selection.skip, selection.limit) = (skip as u64, Some(limit as u64));
        let rows = (0..20_000).chain(40_000..50_000).skip(skip).take(limit);
        let expected: Vec<_> = rows.map(|n| format!(r#"{{"n":{n}}}"#)).collect();
        assert!(json(&reader, &selection) == expected, "{skip} {limit}");
    }
}

#[test]
fn a_selection_outside_the_file_is_refused() {
    let mut row_group = Selection::default();
    row_group.row_groups = Some(vec![1]);
    for (selection, cause) in [(only(&[6]), "no column 6"), (row_group, "no row group 1")] {
        let error = RowReader::new(&dremel_document(), &selection).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn ten_thousand_columns_stay_in_step() {
    let fields: String = (0..10_000)
        .map(|n| format!("required int32 c{n};"))
        .collect();
    let schema = format!("message m {{ {fields} }}").parse().unwrap();
    let reader = write_levels(&schema, &vec![vec![(0, 0); 30]; 10_000]);
    let lines = json(&reader, &Selection::default());
    assert_eq!(lines.len(), 30);
    for (row, line) in lines.iter().enumerate() {
        assert_eq!(line.matches(&format!(":{row},")).count(), 9999);
    }
}

#[test]
fn the_deepest_schema_fits_the_stack() {
    let groups = parqodec::schema::MAX_DEPTH - 1;
    let (open, close) = ("repeated group g {".repeat(groups), "}".repeat(groups));
    let schema = format!("message m {{ {open} repeated int32 g; {close} }}");
    let reader = write_levels(&schema.parse().unwrap(), &[vec![(0, 254), (254, 254)]]);
    let row = format!("{}0,1{}", r#"{"g":["#.repeat(254), "]}".repeat(254));
    assert_eq!(json(&reader, &Selection::default()), [row]);
}

#[test]
fn a_contradiction_names_its_place_and_ends_the_rows() {
    let schema = "message m { repeated group g { required int32 a; required int32 b; } }";
    let schema: Schema = schema.parse().unwrap();
    let reader = write_levels(
        &schema,
        &[vec![(0, 1); 3], vec![(0, 1), (0, 1), (1, 1), (0, 1)]],
    );
    let (lines, result) = try_json(&reader, &Selection::default());
    assert_eq!(lines, [r#"{"g":[{"a":0,"b":0}]}"#]);
    let message = "the levels of row 1 contradict each other: found repetition level 1 with \
        definition level 1, but the entries before it and the columns beside it call for the end \
        of the row (row group 0, column g.b)";
    assert_eq!(result.unwrap_err().to_string(), message);

    let mut rows = RowReader::new(&reader, &Selection::default()).unwrap();
    let mut read = || {
        rows.read(&mut |_: Event<'_>| Ok(()))
            .map_err(|e| e.to_string())
    };
    let failure = Err(message.to_owned());
    assert_eq!(
        [read(), read(), read()],
        [Ok(true), failure.clone(), failure]
    );
}

#[test]
fn the_slots_of_a_null_array_are_passed_over() {
    let schema = "message m { optional group a (LIST) { repeated int32 n; } }";
    let levels = vec![(0, 2), (1, 2), (0, 0), (1, 0), (0, 1)];
    let reader = write_levels(&schema.parse().unwrap(), &[levels]);
    let (lines, result) = try_json(&reader, &Selection::default());
    result.unwrap();
    assert_eq!(lines, [r#"{"a":[0,1]}"#, r#"{"a":null}"#, r#"{"a":[]}"#]);
}
