//! `diff` on generated files, whose rows are known without reading them.

use parqodec::{Encoding, EncodingChoice, PageVersion, Reader};
use parqodec_tools::diff::{Diff, DiffOptions, diff};
use parqodec_tools::generate::{Case, Datum, Kind, Layout, Node};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};

const SEEDS: u64 = 240;

fn open(case: &Case) -> Reader {
    Reader::from_bytes(case.file().unwrap()).unwrap()
}

fn compare(a: &Reader, b: &Reader) -> Diff {
    diff(a, b, &DiffOptions::default()).unwrap()
}

fn rewritten(reader: &Reader, seed: u64) -> Reader {
    let fixed = Encoding::ALL.iter().map(|&encoding| encoding.into());
    let encodings = Vec::from_iter(fixed.chain([EncodingChoice::Dictionary]));
    let mut options = RewriteOptions::default();
    options.encoding.all = Some(encodings[seed as usize / 2 % encodings.len()]);
    options.compression.all = ["none", "snappy", "zstd"][seed as usize % 3].parse().ok();
    options.page_rows = Some(1 + seed as usize % 11 * 7);
    options.row_group_rows = seed
        .is_multiple_of(4)
        .then_some(reader.rows() as usize / 3 + 1);
    options.page_version = seed.is_multiple_of(5).then_some(PageVersion::V2);
    Reader::from_bytes(rewrite(reader, Vec::new(), &options).unwrap().sink).unwrap()
}

/// The same rows in other row groups, with the modern spellings.
fn respelled(case: &Case, seed: u64) -> Case {
    let layout = Layout {
        row_group_rows: Some(case.rows.len() / (1 + seed as usize % 3) + 1),
        ..Layout::default()
    };
    Case {
        layout,
        ..case.clone()
    }
}

#[test]
fn a_file_equals_every_other_form_of_itself() {
    for seed in 0..SEEDS {
        let case = Case::from_seed(seed);
        let a = open(&case);
        for b in [rewritten(&a, seed), open(&respelled(&case, seed))] {
            let found = compare(&a, &b);
            assert!(found.is_equal(), "seed {seed}: {found:?}");
            assert_eq!(found.columns.len(), a.schema().columns().len());
        }
    }
}

/// Changes one value, null or list in `datum`, if it finds one. `choice` steers the way down.
fn change(node: &Node, datum: &mut Datum, choice: usize) -> bool {
    let next = choice / 3;
    match (&node.kind, &mut *datum) {
        (_, Datum::Null) => return false,
        _ if node.nullable && choice.is_multiple_of(3) => *datum = Datum::Null,
        (Kind::Leaf(leaf), Datum::Value(bytes)) if !bytes.is_empty() && leaf.logical.is_none() => {
            bytes[0] ^= 1;
        }
        (Kind::Struct(fields), Datum::Group(values)) => {
            let at = choice % fields.len();
            return change(&fields[at], &mut values[at], next);
        }
        (Kind::List(element), Datum::List(items)) if !items.is_empty() && choice % 3 == 1 => {
            let at = next % items.len();
            return change(element, &mut items[at], next);
        }
        (_, Datum::List(items)) => return items.pop().is_some(),
        _ => return false,
    }
    true
}

#[test]
fn one_changed_value_or_level_is_found_at_its_row() {
    let mut changes = 0;
    for seed in 0..SEEDS {
        let case = Case::from_seed(seed);
        let mut other = respelled(&case, seed);
        let root = Node {
            name: String::new(),
            nullable: false,
            kind: Kind::Struct(case.fields.clone()),
        };
        let rows = case.rows.len();
        let mut attempts = (0..rows.min(1) * 20).map(|n| (seed as usize + n) * 7919);
        let Some(choice) = attempts.find(|&n| change(&root, &mut other.rows[n % rows], n / 2))
        else {
            continue;
        };
        // The text of the rows is the judge: a change to a NaN's payload is none.
        let differs = case.expected_rows().unwrap() != other.expected_rows().unwrap();
        let (a, b) = (open(&case), rewritten(&open(&other), seed));
        for found in [compare(&a, &b), compare(&b, &a)] {
            assert!(found.schema.is_empty(), "seed {seed}: {found:?}");
            assert_eq!(found.is_equal(), !differs, "seed {seed}");
            assert_eq!(found.values.is_empty(), !differs, "seed {seed}");
            assert!(
                found
                    .columns
                    .iter()
                    .all(|column| column.differing_rows <= 1)
            );
            for value in &found.values {
                assert_eq!(value.row as usize, choice % rows, "seed {seed}");
                assert_ne!(value.found[0].to_string(), value.found[1].to_string());
            }
        }
        changes += u64::from(differs);
    }
    assert!(changes > SEEDS / 2, "only {changes} changes");
}
