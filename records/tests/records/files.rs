//! FILE values.

use parqodec::{BatchRef, ByteArrays, Schema, WriteOptions};
use parqodec_records::{
    Datum, Event, FileLocation, FileReference, RecordWriter, Row, RowReader, Selection,
};

use crate::from_json::{Reading, outcome};
use crate::{json, write};

#[test]
fn a_row_has_a_struct_that_resolves() {
    let schema = "message m {
        required group f (FILE) { optional binary uri (STRING); optional int64 size; optional binary inline; }
    }";
    let [uris, inline] = ["a.png", "hi"].map(|text| ByteArrays::from_strs([text]).unwrap());
    let batches = [
        BatchRef::new(&uris).with_definition(&[1, 0]),
        BatchRef::new(&[7_i64]).with_definition(&[1, 0]),
        BatchRef::new(&inline).with_definition(&[0, 1]),
    ];
    let file = write(schema, &WriteOptions::new(), &batches);
    assert_eq!(
        json(&file, &Selection::default()),
        [
            r#"{"f":{"uri":"a.png","size":7,"inline":null}}"#,
            r#"{"f":{"uri":null,"size":null,"inline":"6869"}}"#
        ]
    );
    let mut rows = RowReader::new(&file, &Selection::default()).unwrap();
    let external = FileLocation::External {
        uri: "a.png",
        range: Some(0..7),
    };
    for expected in [external, FileLocation::Inline(b"hi")] {
        let (mut name, mut reference) = (String::new(), FileReference::default());
        let mut visit = |event: Event<'_>| {
            match event {
                Event::Field(field) => name = field.as_str().into(),
                Event::Value(value) => reference.set(&name, value),
                _ => {}
            }
            Ok(())
        };
        assert!(rows.read(&mut visit).unwrap());
        assert_eq!(reference.resolve().unwrap(), expected);
    }
}

#[test]
fn each_combination_of_fields_resolves_or_says_why_not() {
    let external = |range| Ok(FileLocation::External { uri: "u", range });
    let nothing = "has no inline, uri or offset";
    for (uri, offset, size, expected) in [
        ("u", None, None, external(None)),
        ("u", Some(2), Some(0), external(Some(2..2))),
        ("u", Some(2), None, Err("has an offset but no size")),
        ("u", Some(-1), Some(3), Err("has the offset -1")),
        ("u", None, Some(-3), Err("has the size -3")),
        ("", Some(4), Some(3), Ok(FileLocation::Internal(4..7))),
        ("", Some(4), None, Err("has an offset but no size")),
        ("", None, Some(3), Err(nothing)),
        ("", None, None, Err(nothing)),
    ] {
        let mut file = FileReference {
            uri: Some(uri.into()),
            offset,
            size,
            ..FileReference::default()
        };
        let expected = expected.map_err(|cause| format!("a FILE value {cause}"));
        assert_eq!(
            file.resolve().map_err(|error| error.cause().to_owned()),
            expected
        );
        file.inline = Some(Vec::new());
        assert_eq!(file.resolve().unwrap(), FileLocation::Inline(&[]));
    }
}

#[test]
fn only_values_that_resolve_outside_the_new_file_are_written() {
    let schema = "message m { repeated group f (FILE) {
        optional binary uri (STRING); optional int64 offset; optional int64 size; } }";
    let schema: Schema = schema.parse().unwrap();
    let options = Reading(Some(schema.clone()), Default::default());
    let nothing = Some("has no inline, uri or offset");
    for (uri, offset, size, cause) in [
        ("u", None, None, None),
        ("u", Some(2), Some(3), None),
        ("u", Some(2), None, Some("has an offset but no size")),
        ("u", Some(-4), Some(3), Some("has the offset -4")),
        (
            "",
            Some(4),
            Some(5),
            Some("without a uri points into the new file"),
        ),
        ("", None, Some(3), nothing),
        ("", None, None, nothing),
    ] {
        let [offset_text, size_text] =
            [offset, size].map(|it: Option<i64>| it.map_or("null".into(), |n| n.to_string()));
        let text = format!(
            r#"{{"f":[]}}
            {{"f":[{{"uri":"a"}},{{"uri":"{uri}","offset":{offset_text},"size":{size_text}}}]}}"#
        );
        let from_json = outcome(text, &options);

        let number = |it: Option<i64>| it.map_or(Datum::Null, Datum::from);
        let value = [
            ("uri", uri.into()),
            ("offset", number(offset)),
            ("size", number(size)),
        ];
        let [good, value] =
            [Row::from_iter([("uri", "a")]), Row::from_iter(value)].map(Datum::Struct);
        let rows = [vec![good.clone()], vec![value, good], vec![]];
        let rows = rows.map(|files| Row::from_iter([("f", Datum::List(files))]));
        let mut writer =
            RecordWriter::new(Vec::new(), schema.clone(), &WriteOptions::new()).unwrap();
        let from_rows = writer
            .push(&rows[0])
            .and_then(|()| writer.write(&rows[1..]));

        let Some(cause) = cause else {
            assert!(
                from_json.starts_with('{') && from_rows.is_ok(),
                "{from_json} {from_rows:?}"
            );
            continue;
        };
        let from_rows = from_rows.unwrap_err().to_string();
        for (error, place) in [
            (from_json, "line 2, column f[1]: "),
            (from_rows, "row 1: in field f"),
        ] {
            assert!(error.starts_with(place) && error.contains(cause), "{error}");
        }
    }
}
