use std::fs;

use serde_json::{Value, json};

use crate::{Place, ROWS, SCHEMA, text};

/// Replaces `in.parquet` by `cut.parquet`, which lacks its last bytes, and `like.parquet`.
fn cut(place: &Place, missing: usize) {
    let file = place.read("in.parquet");
    fs::write(place.path("cut.parquet"), &file[..file.len() - missing]).unwrap();
    fs::rename(place.path("in.parquet"), place.path("like.parquet")).unwrap();
}

#[test]
fn lost_rows_are_listed_and_the_rest_is_written() {
    let place = Place::new();
    place.damage_title();
    let input = place.read("in.parquet");
    let output = place.run("salvage in.parquet -o out.parquet --format jsonl");
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(
        text(output.stderr),
        "error: in.parquet: lost 2 rows; the rest was written\n"
    );
    let lines = text(output.stdout);
    let objects: Vec<Value> = lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let loss =
        ["first_row", "last_row", "row_group", "column", "page"].map(|key| objects[0][key].clone());
    assert_eq!(json!(loss), json!([0, 1, 0, "title", 0]));
    assert_eq!(
        (&objects[1]["rows_kept"], &objects[1]["rows_lost"]),
        (&json!(1), &json!(2))
    );
    assert_eq!(
        place.ok("cat out.parquet --format jsonl").trim_end(),
        ROWS.lines().last().unwrap()
    );
    assert_eq!(place.read("in.parquet"), input);

    let table = text(
        place
            .run("salvage in.parquet -o out.parquet --force")
            .stdout,
    );
    assert!(
        table.starts_with("first row  last row  row group  column  page  offset  cause\n"),
        "{table}"
    );
    assert!(
        table.contains("the page does not match its checksum\n\nkept    1 row\nlost    2 rows\n"),
        "{table}"
    );
}

#[test]
fn leaving_out_a_ruined_column_keeps_the_rows() {
    let place = Place::new();
    place.damage_title();
    place.ok("salvage in.parquet -o out.parquet --column 0 --column price");
    assert_eq!(
        place.objects("cat out.parquet"),
        place.objects("cat in.parquet --column id --column price")
    );
    place.fails(
        "salvage in.parquet -o other.parquet --column nope",
        2,
        "nope",
    );
}

#[test]
fn a_missing_last_byte_loses_nothing() {
    let place = Place::new();
    cut(&place, 1);
    assert_eq!(
        place.objects("salvage cut.parquet -o out.parquet")[0]["footer"],
        "found"
    );
    assert_eq!(place.ok("cat out.parquet --format jsonl"), ROWS);
}

#[test]
fn a_footer_is_rebuilt_from_another_file_or_a_schema() {
    let place = Place::new();
    cut(&place, 200);
    place.fails(
        "salvage cut.parquet -o out.parquet",
        1,
        "pass --like or --schema",
    );
    fs::write(place.path("schema.txt"), SCHEMA).unwrap();
    for template in ["--like like.parquet", "--schema schema.txt"] {
        place.ok(&format!(
            "salvage cut.parquet -o out.parquet --force {template}"
        ));
        assert_eq!(place.ok("cat out.parquet --format jsonl"), ROWS);
    }
}

#[test]
fn a_failure_writes_nothing() {
    let place = Place::new();
    let size = place.read("in.parquet").len();
    cut(&place, size - 80);
    fs::write(
        place.path("schema.txt"),
        "message m { required boolean b; }",
    )
    .unwrap();
    for (arguments, code, cause) in [
        (
            "-o out.parquet --like like.parquet",
            1,
            "no row can be recovered",
        ),
        (
            "-o out.parquet --schema schema.txt",
            1,
            "the schema is not this file's",
        ),
        (
            "-o out.parquet --like schema.txt",
            2,
            "schema.txt: not a Parquet file",
        ),
        (
            "-o out.parquet --like like.parquet --schema schema.txt",
            2,
            "cannot be used with",
        ),
        ("-o cut.parquet --force", 2, "the output is the input"),
        (
            "-o like.parquet --like like.parquet --force",
            2,
            "the output is the input",
        ),
    ] {
        place.fails(&format!("salvage cut.parquet {arguments}"), code, cause);
    }
    assert_eq!(place.files(), ["cut.parquet", "like.parquet", "schema.txt"]);
}
