//! `cat --where`, `explain` and `rewrite --bloom-filter`.

use serde_json::json;

use crate::{Place, ROWS, text};

#[test]
fn cat_prints_exactly_the_matching_rows() {
    let place = Place::new();
    let condition = "price.since > '1970-01-01' or (title = '=SUM(1,2)' AND price.amount >= 1.495)";
    let output = place
        .command("cat in.parquet --format jsonl --where")
        .arg(condition)
        .output();
    let rows = Vec::from_iter(ROWS.split_inclusive('\n'));
    assert_eq!(text(output.unwrap().stdout), [rows[0], rows[2]].concat());
    assert_eq!(
        place.objects("cat in.parquet --where id>1 --column title --skip 1"),
        [json!({"title": null})]
    );
    assert_eq!(
        place.ok("cat in.parquet --where id>30 --column id --format csv"),
        "id\n"
    );
}

#[test]
fn a_wrong_condition_is_wrong_usage() {
    let place = Place::new();
    place.fails(
        "cat in.parquet --where id>x",
        2,
        "--where, at character 4 (`x`): column id needs a number",
    );
    place.fails(
        "explain in.parquet --where votes=3",
        2,
        "this column is repeated",
    );
}

#[test]
fn explain_tells_what_is_skipped_and_why() {
    let place = Place::new();
    let table = place.ok("explain in.parquet --where id=30");
    assert!(
        table.contains("statistics of id: 2 rows ruled out"),
        "{table}"
    );
    assert!(table.contains("1 of 3 rows may match"), "{table}");
    let objects = place.objects("explain in.parquet --where id=30 --column id");
    let step = json!({"column": "id", "evidence": "statistics", "bytes": 0, "outcome": "used", "ruled_out": 2});
    assert_eq!(objects[0]["steps"], json!([step]));
    let stored = place.open("in.parquet").footer().row_groups[1].columns[0].total_compressed_size;
    assert_eq!(
        (&objects[2]["kind"], &objects[2]["needed_bytes"]),
        (&json!("total"), &json!(stored))
    );
}

#[test]
fn rewrite_adds_bloom_filters_that_verify() {
    let place = Place::new();
    place.ok("rewrite in.parquet -o out.parquet --bloom-filter price --bloom-filter votes");
    let file = place.open("out.parquet");
    let has_filter = [0_usize, 1, 2, 3, 4].map(|column| {
        file.chunk(0, column)
            .unwrap()
            .bloom_filter_bytes()
            .unwrap()
            .is_some()
    });
    assert_eq!(has_filter, [false, false, true, true, true]);
    place.ok("verify out.parquet");
    place.fails(
        "rewrite in.parquet -o x.parquet --bloom-filter id --bloom-filter-rate 2",
        2,
        "below 1, not 2",
    );
}
