use std::collections::{BTreeMap, HashMap};

use parqodec::{ErrorKind, Schema};
use parqodec_records::{Record, RecordReader, Selection};
use proptest::collection::vec;
use proptest::option::of;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::{One, column, from_json, read, write};
use crate::{seeded, try_json, write_levels};

#[derive(Clone, Debug, PartialEq, Record)]
struct Document {
    matrix: Option<Vec<Option<Vec<Option<i16>>>>>,
    part: Part,
    parts: Vec<(Part, Option<Box<Part>>)>,
}

#[derive(Clone, Debug, PartialEq, Record)]
struct Part {
    name: Option<String>,
    sizes: Vec<u32>,
}

impl Document {
    fn any() -> impl Strategy<Value = Self> {
        let part = || (of("[a-c]{0,14}"), vec(any::<u32>(), 0..12));
        let part = move || part().prop_map(|(name, sizes)| Part { name, sizes });
        let matrix = of(vec(of(vec(of(any::<i16>()), 0..20)), 0..3));
        let parts = vec((part(), of(part().prop_map(Box::new))), 0..3);
        (matrix, part(), parts).prop_map(|(matrix, part, parts)| Self {
            matrix,
            part,
            parts,
        })
    }

    fn json(&self) -> Value {
        let part = |it: &Part| json!({"name": it.name, "sizes": it.sizes});
        let entry = |(key, value): &(_, Option<Box<_>>)| json!({"key": part(key), "value": value.as_deref().map(part)});
        let parts = Vec::from_iter(self.parts.iter().map(entry));
        json!({"matrix": self.matrix, "part": part(&self.part), "parts": parts})
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..seeded() })]

    #[test]
    fn any_nesting_is_stored_and_comes_back(rows in vec(Document::any(), 0..6)) {
        let file = write(&rows);
        let printed = crate::json(&file, &Selection::default());
        let printed = Vec::from_iter(printed.iter().map(|line| line.parse::<Value>().unwrap()));
        prop_assert_eq!(printed, Vec::from_iter(rows.iter().map(Document::json)));
        prop_assert_eq!(read::<Document>(&file).unwrap(), rows);
    }
}

#[test]
fn every_layout_of_a_list_is_a_vector() {
    for layout in [
        "repeated int32 a;",
        "required group a (LIST) { repeated int32 array; }",
        "optional group a (LIST) { repeated group bag { optional int32 item; } }",
    ] {
        let file = from_json(layout, r#"{"a":[1,2]} {"a":[]}"#);
        assert_eq!(column(&file), Ok(vec![vec![1_u8, 2], vec![]]), "{layout}");
    }
    for name in ["array", "a_tuple"] {
        let layout =
            format!("optional group a (LIST) {{ repeated group {name} {{ required int32 a; }} }}");
        let file = from_json(&layout, r#"{"a":[{"a":1}]} {"a":null}"#);
        assert_eq!(column(&file), Ok(vec![Some(vec![One { a: 1 }]), None]));
        assert!(
            column::<Vec<One<i32>>>(&file)
                .unwrap_err()
                .contains("is null")
        );
    }
}

#[test]
fn maps_keep_the_last_of_equal_keys_and_pairs_keep_all() {
    let layout = "required group a (MAP_KEY_VALUE) {
        repeated group map { required int32 k; optional int32 v; }
    }";
    let file = from_json(layout, r#"{"a":[{"key":1,"value":2},{"key":1,"value":3}]}"#);
    assert_eq!(column(&file), Ok(vec![vec![(1, 2), (1, 3)]]));
    assert_eq!(column(&file), Ok(vec![BTreeMap::from([(1, 3)])]));
    assert_eq!(column(&file), Ok(vec![HashMap::from([(1, 3)])]));

    let layout = "required group a (MAP) { repeated group key_value { required int32 key; } }";
    let keys = from_json(layout, r#"{"a":[{"key":1}]}"#);
    assert_eq!(column(&keys), Ok(vec![vec![1]]));
    assert_eq!(column(&keys), Ok(vec![BTreeMap::from([(1, None::<i32>)])]));
    assert!(column::<BTreeMap<i32, i32>>(&keys).is_err());
}

/// Every change of one entry gives the rows and the error that the row reader gives.
#[test]
fn contradictory_levels_are_found_as_the_row_reader_finds_them() {
    #[derive(Debug, Record)]
    struct Pair {
        x: Option<i32>,
        y: Vec<i32>,
    }
    let schema = "message m { repeated group a { optional int32 x; repeated int32 y; } }";
    let schema: Schema = schema.parse().unwrap();
    let sound = [
        vec![(0, 2), (1, 1), (0, 0), (0, 2), (1, 2)],
        vec![(0, 2), (2, 2), (1, 1), (0, 0), (0, 1), (1, 2)],
    ];
    let mut faults = 0;
    for (column, most) in [(0, 1), (1, 2)] {
        let changes = (0..=most).flat_map(|rep| (0..=2).map(move |def| (rep, def)));
        for (entry, levels) in changes.flat_map(|it| (1..5).map(move |entry| (entry, it))) {
            let mut columns = sound.clone();
            if (columns[column][entry].0 == 0) != (levels.0 == 0) {
                continue;
            }
            columns[column][entry] = levels;
            let file = write_levels(&schema, &columns);
            let (lines, outcome) = try_json(&file, &Selection::default());
            let rows = RecordReader::<One<Vec<Pair>>>::new(&file, &Selection::default()).unwrap();
            let (rows, errors): (Vec<_>, Vec<_>) = rows.partition(Result::is_ok);
            let error = errors.into_iter().find_map(Result::err);
            faults += usize::from(
                error
                    .as_ref()
                    .is_some_and(|it| it.kind() == ErrorKind::Corrupt),
            );
            assert_eq!(rows.len(), lines.len());
            assert_eq!(
                error.map(|it| it.to_string()),
                outcome.err().map(|it| it.to_string())
            );
        }
    }
    assert!(faults > 10, "{faults}");
}
