use std::fs;

use insta::assert_snapshot;
use parqodec::{BatchRef, ByteArrays, WriteOptions};

use crate::{Place, text};

/// A place whose `old` has the usual rows, and whose `in.parquet` differs in every way.
fn changed() -> Place {
    let place = Place::new();
    fs::rename(place.path("in.parquet"), place.path("old")).unwrap();
    let schema = "message other {
        optional binary title (STRING);
        required int32 id;
        required group votes (LIST) { repeated group list { required int32 element; } }
        required boolean seen;
    }";
    let titles = ByteArrays::from_strs(["\u{1b}[2J", "", "null", "last"]).unwrap();
    let votes = BatchRef::new(&[3, 9, 5]).with_repetition(&[0, 0, 0, 0]);
    let seen = parqodec::Values::Boolean([true; 4].into_iter().collect());
    let batches = [
        BatchRef::new(&titles).with_definition(&[1; 4]),
        BatchRef::new(&[1, 2, 31, 4]),
        votes.with_definition(&[1, 1, 1, 0]),
        BatchRef::new(&seen),
    ];
    place.write(schema, &WriteOptions::new(), &batches);
    place
}

/// What a comparison that must find a difference prints.
#[track_caller]
fn differs(place: &Place, arguments: &str) -> String {
    let output = place.run(arguments);
    assert_eq!((output.status.code(), &*text(output.stderr)), (Some(1), ""));
    text(output.stdout)
}

#[test]
fn every_difference_is_named() {
    let place = changed();
    assert_snapshot!("table", differs(&place, "diff old in.parquet"));
    assert_snapshot!(
        "jsonl",
        differs(&place, "diff old in.parquet --limit 1 --format jsonl")
    );
}

#[test]
fn the_layout_does_not_change_the_exit_code() {
    let place = Place::new();
    place.ok("rewrite in.parquet -o out --compression snappy --omit-stats title");
    assert_snapshot!("layout", place.ok("diff in.parquet out"));
    assert_eq!(
        place.ok("diff out out"),
        "schema equal, data equal, layout equal\ncompared 3 rows of 5 columns\n"
    );
}

#[test]
fn long_values_are_shown_where_they_part() {
    let place = Place::new();
    for (name, end) in [("a", "left"), ("b", "right")] {
        let text = format!("{}{end}", "é".repeat(500));
        let texts = ByteArrays::from_strs([&*text]).unwrap();
        let schema = "message m { required binary s (STRING); }";
        place.write(schema, &WriteOptions::new(), &[BatchRef::new(&texts)]);
        fs::rename(place.path("in.parquet"), place.path(name)).unwrap();
    }
    let printed = differs(&place, "diff a b");
    assert!(
        printed.contains("…ééééééééééééleft\"  …ééééééééééééright\""),
        "{printed}"
    );
}

#[test]
fn an_error_names_the_file_at_fault() {
    let place = Place::new();
    fs::copy(place.path("in.parquet"), place.path("good")).unwrap();
    place.damage_title();
    for files in ["good in.parquet", "in.parquet good"] {
        place.fails(&format!("diff {files}"), 1, "error: in.parquet: ");
    }
    for files in ["good absent", "absent good"] {
        place.fails(&format!("diff {files}"), 1, "error: absent: ");
    }
    place.fails("diff good", 2, "<B>");
}

#[test]
fn values_that_differ_look_different() {
    let place = Place::new();
    let texts = |all: [&str; 3]| all.map(|text| ByteArrays::from_strs([text]).unwrap());
    for (name, texts, types, number) in [
        (
            "a",
            texts(["a ", "\\n", "ab"]),
            ["", "float"],
            BatchRef::new(&[0.1_f32]),
        ),
        (
            "b",
            texts(["a", "\n", "6162"]),
            ["(STRING)", "double"],
            BatchRef::new(&[0.1_f64]),
        ),
    ] {
        let [annotation, float] = types;
        let schema = format!(
            "message m {{ required binary s (STRING); required binary t (STRING);
             required binary u {annotation}; required {float} x; }}"
        );
        let [s, t, u] = texts.each_ref().map(BatchRef::new);
        place.write(&schema, &WriteOptions::new(), &[s, t, u, number]);
        fs::rename(place.path("in.parquet"), place.path(name)).unwrap();
    }
    let printed = differs(&place, "diff a b");
    let expected = r#"
  0  s      "a "                 "a"
  0  t      "\\n"                "\n"
  0  u      0x6162               "6162"
  0  x      0.10000000149011612  0.1
"#;
    assert!(printed.contains(expected), "{printed}");
}

#[test]
fn each_file_can_have_its_own_keys() {
    let place = Place::new();
    for (name, digits) in [("old", "0f"), ("new", "1e")] {
        fs::write(place.path(name), format!("footer = {}", digits.repeat(16))).unwrap();
        place.ok(&format!(
            "rewrite in.parquet -o {name}.parquet --encrypt {name} --new-aad-prefix {name} --omit-aad-prefix"
        ));
    }
    let both = "diff old.parquet new.parquet --keys old --aad-prefix old";
    place.fails(both, 1, "error: new.parquet: ");
    place.ok(&format!("{both} --b-keys new --b-aad-prefix new"));
    place.ok("diff in.parquet new.parquet --b-keys new --b-aad-prefix new");
    place.fails(&format!("{both} --b-keys absent"), 1, "--b-keys");
}
