//! `verify`. Its rules are tested with the library function.

use std::fs;

use serde_json::{Value, json};

use crate::{Place, text};

/// The objects that a run which must exit with 1 prints.
#[track_caller]
fn failing(place: &Place, options: &str) -> Vec<Value> {
    let output = place.run(&format!("verify in.parquet --format jsonl{options}"));
    assert_eq!(output.status.code(), Some(1));
    let lines = text(output.stdout);
    lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn warnings_pass() {
    let table = Place::new().ok("verify in.parquet");
    let lines = Vec::from_iter(table.lines());
    assert!(lines[1].starts_with("warning   legacy-layout"), "{table}");
    assert!(
        lines[1].ends_with("\"votes\" is repeated outside a LIST or MAP"),
        "{table}"
    );
    assert!(
        lines[3].starts_with("valid: 0 errors and 1 warning in "),
        "{table}"
    );
    assert!(lines[3].ends_with(" of 10 chunks"), "{table}");
}

#[test]
fn errors_fail_with_their_places() {
    let place = Place::new();
    let start = place
        .open("in.parquet")
        .chunk(0, "title")
        .unwrap()
        .byte_range()
        .unwrap()
        .start;
    place.damage_title();
    place.fails("verify in.parquet", 1, "errors found");
    let objects = failing(&place, " --threads 1");
    let mut checksum = objects[1].clone();
    assert!(
        checksum["message"]
            .take()
            .as_str()
            .unwrap()
            .contains("checksum")
    );
    let expected = json!({
        "kind": "finding", "severity": "error", "rule": "checksum", "offset": start,
        "row_group": 0, "column": "title", "page": 0, "message": null,
    });
    assert_eq!(checksum, expected);
    assert_eq!(objects[2]["rule"], "utf8");
    assert_eq!(objects.last().unwrap()["verdict"], "invalid");
    assert_eq!(failing(&place, " --threads 4"), objects);

    place.ok("verify in.parquet --column price");
    place.ok("verify in.parquet --row-group 1");
    place.fails("verify in.parquet --column nothing", 2, "nothing");
    place.fails("verify in.parquet --row-group 2", 2, "no row group 2");
}

#[test]
fn repeated_findings_are_counted() {
    let place = Place::new();
    place.edit_footer(|footer| {
        for chunk in footer
            .row_groups
            .iter_mut()
            .flat_map(|group| &mut group.columns)
        {
            chunk.meta_data.as_mut().unwrap().path_in_schema = vec!["\x1b[2J".into()];
        }
    });
    let table = text(place.run("verify in.parquet --limit 3").stdout);
    assert_eq!(table.matches("path_in_schema").count(), 3);
    assert!(table.contains("error chunk-metadata: 7 of 10 not shown") && !table.contains('\x1b'));
    let count = json!({"kind": "rule", "severity": "error", "rule": "chunk-metadata", "count": 10});
    assert_eq!(failing(&place, " --limit 0")[1], count);
}

#[test]
fn a_file_that_does_not_open_is_a_finding() {
    let place = Place::new();
    let mut file = place.read("in.parquet");
    file.pop();
    fs::write(place.path("in.parquet"), &file).unwrap();
    assert_eq!(failing(&place, " --column id")[0]["rule"], "framing");

    file.push(b'E');
    fs::write(place.path("in.parquet"), &file).unwrap();
    let total = failing(&place, "").pop().unwrap();
    assert_eq!(
        (&total["verdict"], &total["errors"]),
        (&json!("unchecked"), &json!(0))
    );
    place.fails("verify in.parquet", 1, "cannot be checked");
    place.fails("verify missing.parquet", 1, "missing.parquet");
}
