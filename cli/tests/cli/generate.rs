//! `generate`.

use std::fs;

use crate::{Place, text};

#[test]
fn cat_prints_the_rows_that_lie_beside_each_file() {
    let place = Place::new();
    let files = place.objects("generate --seed 5 --count 6 -o a/b --without int96,list+map");
    assert_eq!(files.len(), 6);
    for (seed, file) in (5..).zip(files) {
        let rows = text(place.read(&format!("a/b/{seed}.expected.jsonl")));
        assert_eq!(
            place.ok(&format!("cat a/b/{seed}.parquet --format jsonl")),
            rows
        );
        assert_eq!(
            (&file["seed"], &file["rows"]),
            (&seed.into(), &rows.lines().count().into())
        );
        let has = |name: &str| file["features"].as_array().unwrap().contains(&name.into());
        assert!(!(has("int96") || has("list") && has("map")), "{file}");
    }
}

#[test]
fn the_simd_level_does_not_change_the_files() {
    let place = Place::new();
    place.ok("generate --count 200 -o best");
    let mut command = place.command("generate --count 200 -o lowest");
    assert!(
        command
            .env("PARQODEC_SIMD", "sse2")
            .output()
            .unwrap()
            .status
            .success()
    );
    for seed in 0..200 {
        let read = |directory| place.read(&format!("{directory}/{seed}.parquet"));
        assert!(read("best") == read("lowest"), "seed {seed}");
    }
}

#[test]
fn files_are_replaced_only_by_force() {
    let place = Place::new();
    fs::write(place.path("3.expected.jsonl"), "mine").unwrap();
    place.fails(
        "generate --seed 3",
        2,
        "3.expected.jsonl: the output exists",
    );
    assert_eq!(place.files(), ["3.expected.jsonl", "in.parquet"]);
    assert!(place.ok("generate --seed 3 --force").contains("3.parquet"));
    assert_ne!(place.read("3.expected.jsonl"), b"mine");
}

#[test]
fn wrong_usage_is_explained() {
    let place = Place::new();
    place.fails(
        "generate --only lists",
        2,
        "no feature named \"lists\"; see",
    );
    place.fails(
        "generate --seed 18446744073709551615 --count 2",
        2,
        "the seeds end",
    );
    place.fails("generate -o in.parquet", 1, "in.parquet: cannot write");
    assert!(place.ok("generate --list-features").contains("lz4-hadoop"));
    assert_eq!(place.files(), ["in.parquet"]);
}

#[test]
fn a_refused_run_writes_nothing() {
    let place = Place::new();
    let refusal = |arguments: &str| {
        let output = place.command(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        crate::text(output.stderr)
    };
    std::fs::write(place.path("7.parquet"), "").unwrap();
    let before = place.files();
    assert!(refusal("generate --seed 5 --count 4").contains("7.parquet"));
    assert!(refusal("generate --only list-tuple").ends_with("leaves out list\n"));
    assert!(refusal("generate --only list --without list").ends_with("leaves out list\n"));
    assert_eq!(place.files(), before);
}
