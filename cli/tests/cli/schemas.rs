//! The forms in which `schema` prints.

use insta::assert_snapshot;
use parqodec::{BatchRef, Schema, WriteOptions};
use parqodec_records::{Declaration, to_json_tags, to_tag_list};
use parqodec_tools::generate::Case;

use crate::Place;

/// Checks that each form that can hold `schema` parses to it, and returns which two of tags can.
pub(crate) fn round_trip(schema: &Schema) -> [bool; 2] {
    let parse = |text: &str| text.parse::<Declaration>().unwrap().schema;
    let (tree, list) = (to_json_tags(schema), to_tag_list(schema));
    match &tree {
        Ok(text) => {
            assert_eq!(&parse(text), schema, "{text}");
            assert_eq!(&parse(&schema.to_string()), schema);
        }
        Err(error) => eprintln!("{error}"),
    }
    if let Ok(text) = &list {
        assert_eq!(parse(text).fields(), schema.fields(), "{text}");
    }
    [tree.is_ok(), list.is_ok()]
}

#[test]
fn generated_schemas_parse_as_they_print() {
    let mut lists = 0;
    for seed in 0..300 {
        let schema = Case::from_seed(seed).schema().unwrap();
        let [is_tree, is_list] = round_trip(&schema);
        let mut names = schema.columns().iter().flat_map(|c| c.path().names());
        let is_odd = |name: &str| name.contains([',', '\t']) || name.trim() != name;
        assert_eq!(is_tree, !names.any(is_odd), "{schema}");
        lists += usize::from(is_list);
    }
    assert!(lists > 20, "{lists}");
}

#[test]
fn a_nested_schema_prints_in_all_forms_but_the_list() {
    let place = Place::new();
    assert_eq!(
        place.ok("schema in.parquet --format message"),
        crate::SCHEMA
    );
    assert_snapshot!(place.ok("schema in.parquet --format json-tags"), @r#"
    {"Tag": "name=post", "Fields": [
      {"Tag": "name=id, type=INT64, fieldid=1"},
      {"Tag": "name=title, type=BYTE_ARRAY, convertedtype=UTF8, repetitiontype=OPTIONAL"},
      {"Tag": "name=price, repetitiontype=OPTIONAL", "Fields": [
        {"Tag": "name=amount, type=INT32, convertedtype=DECIMAL, precision=9, scale=2"},
        {"Tag": "name=since, type=INT32, convertedtype=DATE"}
      ]},
      {"Tag": "name=votes, type=INT32, repetitiontype=REPEATED"}
    ]}
    "#);
    assert_snapshot!(place.ok("schema in.parquet --format rust"), @r#"
    use parqodec_records::Record;

    #[derive(Clone, Debug, PartialEq, Record)]
    #[parquet(name = "post")]
    pub struct Row {
        #[parquet(field_id = 1)]
        pub id: i64,
        pub title: Option<String>,
        pub price: Option<Price>,
        pub votes: Vec<i32>,
    }

    #[derive(Clone, Debug, PartialEq, Record)]
    pub struct Price {
        #[parquet(logical_type = "DECIMAL(9,2)")]
        pub amount: i32,
        #[parquet(logical_type = "DATE")]
        pub since: i32,
    }
    "#);
    place.fails(
        "schema in.parquet --format tag-list",
        2,
        r#"field "price" is nested"#,
    );
}

#[test]
fn a_flat_schema_prints_as_a_list() {
    let place = Place::new();
    let schema =
        "message m { required int64 at (TIMESTAMP(NANOS,true)); required int32 n (UINT_8); }";
    let batches = [BatchRef::new(&[1_i64]), BatchRef::new(&[2])];
    place.write(schema, &WriteOptions::new(), &batches);
    assert_snapshot!(place.ok("schema in.parquet --format tag-list"), @r"
    name=at, type=INT64, logicaltype=TIMESTAMP, logicaltype.unit=NANOS, logicaltype.isadjustedtoutc=true
    name=n, type=INT32, convertedtype=UINT_8
    ");
}
