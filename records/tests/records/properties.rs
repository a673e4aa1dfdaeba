use std::collections::HashMap;

use parqodec::ErrorKind;
use parqodec_records::Selection;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::Value;

use crate::model::{self, Field, Occurs, Shredder, Type};
use crate::{Entries, json, only, seeded, try_json, write_levels};

fn field() -> impl Strategy<Value = Field> {
    let any = || select(&[Occurs::Required, Occurs::Optional, Occurs::Repeated]);
    let once = || select(&[Occurs::Required, Occurs::Optional]);
    let leaf = prop_oneof![
        4 => any().prop_map(|occurs| Field(occurs, Type::Leaf)),
        1 => once().prop_map(|occurs| Field(occurs, Type::LegacyList)),
        1 => once().prop_map(|occurs| Field(occurs, Type::Map(None))),
    ];
    leaf.prop_recursive(4, 12, 3, move |inner| {
        let single = (once(), inner.clone()).prop_map(|(o, field)| Box::new(Field(o, field.1)));
        prop_oneof![
            (any(), vec(inner, 1..4)).prop_map(|(o, fields)| Field(o, Type::Struct(fields))),
            (once(), single.clone()).prop_map(|(o, element)| Field(o, Type::List(element))),
            (once(), single).prop_map(|(o, value)| Field(o, Type::Map(Some(value)))),
        ]
    })
}

fn parse(lines: &[String]) -> Vec<Value> {
    let parse = |line: &String| serde_json::from_str(line).unwrap();
    lines.iter().map(parse).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_part_of_any_nesting_is_assembled(
        fields in vec(field(), 1..4),
        choices in vec(0..4_usize, 50),
        dropped in any::<u64>(),
        (skip, limit) in (0..3_usize, 4..9_usize),
    ) {
        let schema = model::schema(&fields);
        let count = schema.columns().len();
        let selected: Vec<_> = (0..count).filter(|n| dropped >> (n % 32 * 2) & 3 != 0).collect();
        let mut choices = choices.iter().cycle();
        let mut shredder = Shredder::new(count, &selected, |_| *choices.next().unwrap());
        let rows: Vec<_> = (0..7).map(|_| shredder.row(&fields)).collect();

        let mut selection = only(&selected);
        (selection.skip, selection.limit) = (skip as u64, Some(limit as u64));
        let lines = json(&write_levels(&schema, &shredder.columns), &selection);
        prop_assert_eq!(parse(&lines), &rows[skip..rows.len().min(skip + limit)]);
    }
}

/// Every series of up to `longest` entries that is one row.
fn all_entries(max_repetition: u8, max_definition: u8, longest: usize) -> Vec<Entries> {
    let mut all: Vec<Entries> = (0..=max_definition).map(|d| vec![(0, d)]).collect();
    let mut next = 0;
    while all[next].len() < longest {
        for repetition in 1..=max_repetition {
            for definition in 0..=max_definition {
                all.push([&all[next][..], &[(repetition, definition)]].concat());
            }
        }
        next += 1;
    }
    all
}

#[test]
fn levels_give_a_row_exactly_if_that_row_shreds_into_them() {
    let pair = vec![
        Field(Occurs::Optional, Type::Leaf),
        Field(Occurs::Repeated, Type::Leaf),
    ];
    let list = Field(Occurs::Repeated, Type::Struct(pair));
    let fields = [Field(Occurs::Optional, Type::Struct(vec![list]))];
    let schema = model::schema(&fields);

    // Six choices make any row with up to two elements.
    let mut valid = HashMap::new();
    for mut choices in 0..4_usize.pow(6) {
        let mut shredder = Shredder::new(2, &[0, 1], |bound| {
            let choice = choices % bound;
            choices /= bound;
            choice
        });
        let row = shredder.row(&fields);
        valid.insert(shredder.columns, row);
    }

    let (mut accepted, mut repeating, mut refused) = (0, 0, 0);
    for first in all_entries(1, 3, 2) {
        for second in all_entries(2, 3, 3) {
            let columns = vec![first.clone(), second];
            let reader = write_levels(&schema, &columns);
            let (lines, result) = try_json(&reader, &Selection::default());
            // A null or empty list may be said again. The lists have elements from levels 2 and 3.
            let mut meant = columns.clone();
            for entries in &mut meant {
                entries
                    .dedup_by(|next, before| next.1 == before.1 && next.1 <= next.0 && next.0 > 0);
            }
            let expected = Vec::from_iter(valid.get(&meant).cloned());
            assert_eq!(parse(&lines), expected, "{columns:?}");
            match result {
                Ok(()) if meant != columns => repeating += 1,
                Ok(()) => accepted += 1,
                Err(error) => {
                    assert_eq!(error.kind(), ErrorKind::Corrupt);
                    assert!(error.place().column.is_some() && error.place().row_group == Some(0));
                    refused += 1;
                }
            }
        }
    }
    assert_eq!((accepted, repeating + refused), (42, 20 * 292 - 42));
    assert!(repeating > 0);
}
