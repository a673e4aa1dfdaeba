//! Real files.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;

use crate::{Place, text};

/// The files under a folder of the corpus whose names end in `suffix`.
fn files(folder: impl AsRef<Path>, suffix: &str) -> Vec<PathBuf> {
    let corpus = std::env::var_os("PARQODEC_CORPUS").expect("PARQODEC_CORPUS is not set");
    let mut found = Vec::new();
    for entry in Path::new(&corpus).join(folder).read_dir().unwrap() {
        let path = entry.unwrap().path().canonicalize().unwrap();
        if path.is_dir() {
            found.extend(files(&path, suffix));
        } else if path.to_str().unwrap().ends_with(suffix) {
            found.push(path);
        }
    }
    found
}

/// A place whose `in.parquet` is a copy of `file`.
fn place_with(file: impl AsRef<Path>) -> Place {
    let place = Place::new();
    fs::write(place.path("in.parquet"), fs::read(file).unwrap()).unwrap();
    place
}

/// Reads an object with its order and its repeated keys.
struct Pairs;

impl<'de> Visitor<'de> for Pairs {
    type Value = Vec<(String, Value)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

fn pairs(lines: &str) -> Vec<Vec<(String, Value)>> {
    let parse = |line| {
        serde_json::Deserializer::from_str(line)
            .deserialize_map(Pairs)
            .unwrap()
    };
    lines.lines().map(parse).collect()
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn quirk_files_give_their_rows_before_and_after_a_rewrite() {
    let quirks = files("quirks", ".parquet");
    assert_eq!(quirks.len(), 34);
    for file in quirks {
        let expected = pairs(&fs::read_to_string(file.with_extension("expected.jsonl")).unwrap());
        let place = place_with(&file);
        assert_eq!(
            pairs(&place.ok("cat in.parquet --format jsonl")),
            expected,
            "{file:?}"
        );
        for options in ["", " --compression zstd", " --reencode"] {
            place.ok(&format!("rewrite in.parquet -o out --force{options}"));
            assert_eq!(
                pairs(&place.ok("cat out --format jsonl")),
                expected,
                "{file:?}{options}"
            );
        }
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn csv_matches_the_expected_files() {
    let records = |csv: &[u8]| {
        let records = csv::Reader::from_reader(csv).into_records();
        records.collect::<Result<Vec<_>, _>>().unwrap()
    };
    let expectations = files("parquet-testing/data", "_expect.csv");
    assert_eq!(expectations.len(), 4);
    for expected in expectations {
        let place = place_with(
            expected
                .to_str()
                .unwrap()
                .replace("_expect.csv", ".parquet"),
        );
        let printed = records(place.ok("cat in.parquet --format csv").as_bytes());
        assert_eq!(
            printed,
            records(&fs::read(&expected).unwrap()),
            "{expected:?}"
        );
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn every_schema_parses_as_it_prints() {
    let mut refused = Vec::new();
    for file in files("", ".parquet") {
        let reader = parqodec::Reader::open(&file).unwrap();
        if !crate::schemas::round_trip(reader.schema())[0] {
            refused.push(file.file_stem().unwrap().to_str().unwrap().to_owned());
        }
    }
    refused.sort();
    // Their VARIANT groups break the specification, so no text form takes them.
    assert_eq!(
        refused,
        [
            "case-041",
            "case-084-INVALID",
            "case-127",
            "case-131",
            "case-137",
            "case-138"
        ]
    );
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn printed_rows_of_real_files_convert_to_equal_data() {
    for file in files("quirks", ".parquet") {
        eprintln!("{file:?}");
        crate::convert::round_trip(&place_with(&file), "jsonl");
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn spark_timestamps_are_right() {
    let place = place_with(&files("parquet-testing/data", "int96_from_spark.parquet")[0]);
    let rows = [
        "a",
        "2024-01-01T20:34:56.123456000",
        "2024-01-01T01:00:00.000000000",
        "9999-12-31T03:00:00.000000000",
        "2024-12-30T23:00:00.000000000",
        "\"\"",
        "+290000-12-30T23:00:00.000000000",
    ];
    assert_eq!(
        Vec::from_iter(place.ok("cat in.parquet --format csv").lines()),
        rows
    );
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn every_command_runs_on_every_file() {
    let all = files("", ".parquet");
    assert!(all.len() > 200, "the corpus has only {} files", all.len());
    for file in all {
        let (place, name) = (
            place_with(&file),
            file.file_name().unwrap().to_str().unwrap(),
        );
        eprintln!("{name}");
        for command in ["schema in.parquet", "meta in.parquet"] {
            place.ok(command);
            place.objects(command);
        }
        let lenient = if name.contains("corrupt-checksum") {
            place.fails("scan in.parquet", 1, "checksum mismatch");
            " --no-checksums"
        } else {
            ""
        };
        // Its map keys have 1 GiB each.
        let part = if name.starts_with("large_string_map") {
            " --column 1"
        } else {
            ""
        };
        // These Variants are invalid, so only some of their raw columns can be shown.
        let invalid = [40, 42, 43, 87, 125, 127, 128, 137].map(|n| format!("case-{n:03}"));
        let part = if invalid.iter().any(|case| name.starts_with(case)) {
            place.fails("cat in.parquet", 1, "column var.");
            " --column id --column var.metadata"
        } else {
            part
        };
        let rows = place.objects(&format!("cat in.parquet{lenient}{part}"));
        assert_eq!(rows.len() as u64, place.open("in.parquet").rows());
        for command in ["cat", "cat --format csv", "scan"] {
            place.ok(&format!("{command} in.parquet{lenient}{part}"));
        }
        // Some files break a rule, and the first column of some is in a list.
        for (command, other) in [("verify", 1), ("explain --where #0\tIS\tNULL", 2)] {
            let output = place.run(&format!("{command} in.parquet{part}"));
            let code = output.status.code().unwrap();
            assert!(code == 0 || code == other, "{}", text(output.stderr));
        }
        let last = place.open("in.parquet").schema().columns().len() - 1;
        place.ok(&format!("levels in.parquet --column {last}{lenient}"));
        place.ok(&format!("rewrite in.parquet -o out{lenient}"));
        assert_eq!(place.objects(&format!("cat out{lenient}{part}")), rows);
        // Either may have a note on the metadata.
        for command in [
            "concat in.parquet in.parquet -o twice",
            "split twice -o parts --write-metadata-file",
        ] {
            let output = place.run(&format!("{command}{lenient}"));
            assert!(output.status.success(), "{}", text(output.stderr));
        }
        assert_eq!(place.open("twice").rows(), 2 * rows.len() as u64);
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn encrypted_files_say_so() {
    let encrypted = files("parquet-testing/data", ".parquet.encrypted");
    assert!(encrypted.len() > 10);
    for file in encrypted {
        let place = place_with(&file);
        for command in ["cat", "scan", "salvage -o out"] {
            place.fails(&format!("{command} in.parquet"), 1, "is encrypted");
        }
        let refused = place.run("rewrite -o out in.parquet");
        assert!(!refused.status.success() && text(refused.stderr).contains("is encrypted"));
        // A footer in plain text can be shown.
        for command in ["schema", "meta", "levels --column 0"] {
            let output = place.run(&format!("{command} in.parquet"));
            assert!(output.status.success() || text(output.stderr).contains("is encrypted"));
        }
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn every_file_can_be_inspected() {
    for file in files("", ".parquet") {
        let (place, name) = (place_with(&file), file.to_str().unwrap());
        eprintln!("{name}");
        let rows = place.open("in.parquet").rows();
        assert_eq!(place.ok("count in.parquet"), format!("{rows}\n"));
        // Its map keys have 1 GiB each.
        let part = match name.contains("large_string_map") {
            true => " --column 1",
            false => "",
        };
        for command in [
            "meta --chunks",
            "size",
            "pages",
            "dict --no-checksums",
            "stats",
        ] {
            place.ok(&format!("{command} in.parquet{part}"));
            place.objects(&format!("{command} in.parquet{part}"));
        }
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn misleading_statistics_come_with_their_reason() {
    for (name, reason) in [
        (
            "stats_legacy_signed_order",
            "deprecated bounds in signed order",
        ),
        (
            "stats_decimal_wrong_order",
            "this writer is known to get it wrong",
        ),
        ("stats_null_count_too_high", "the counts cannot be true"),
    ] {
        let place = place_with(&files("quirks", &format!("{name}.parquet"))[0]);
        let table = place.ok("stats in.parquet --only chunk");
        assert!(table.contains(reason), "{table}");
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn every_byte_of_every_file_is_mapped_once() {
    for file in [files("", ".parquet"), files("", ".parquet.encrypted")].concat() {
        eprintln!("{file:?}");
        let place = place_with(&file);
        let parts = crate::dump::assert_tiled(place.read("in.parquet"), true);
        let is_plain = file.extension().unwrap() == "parquet";
        assert!(!is_plain || !parts.contains(&"unknown"));
        place.ok("dump in.parquet");
        place.objects("dump in.parquet --at 5");
        // Its map keys have 1 GiB each.
        if is_plain && !file.to_str().unwrap().contains("large_string_map") {
            crate::report::data(&place, "in.parquet");
        }
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn every_file_equals_what_its_advice_makes_of_it() {
    for file in files("", ".parquet") {
        let (place, name) = (place_with(&file), file.to_str().unwrap());
        eprintln!("{name}");
        // The first has damaged pages, and the second values of 1 GiB.
        if name.contains("corrupt-checksum") {
            place.fails("advise in.parquet", 1, "checksum mismatch");
            place.ok("diff in.parquet in.parquet --no-checksums");
        } else if name.contains("large_string_map") {
            place.fails("advise in.parquet --memory 64MiB", 1, "--memory");
            place.fails("diff in.parquet in.parquet --memory 64MiB", 1, "--memory");
        } else {
            match place.ok("advise in.parquet") {
                printed if printed.contains("Nothing to gain") => {
                    place.ok("rewrite in.parquet -o advised.parquet");
                }
                printed => crate::advise::paste(&place, &printed),
            }
            place.ok("diff in.parquet advised.parquet");
        }
    }
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn every_file_reads_the_same_as_the_parts_of_a_folder() {
    for file in files("", ".parquet") {
        let place = place_with(&file);
        let alone = place.run("cat in.parquet --format jsonl --limit 20 --memory 64MiB");
        fs::create_dir_all(place.path("t/the key=7")).unwrap();
        fs::rename(
            place.path("in.parquet"),
            place.path("t/the key=7/a.parquet"),
        )
        .unwrap();
        let together = place.run("cat t --format jsonl --limit 20 --memory 64MiB");
        assert_eq!(together.status.code(), alone.status.code(), "{file:?}");
        let rows = text(together.stdout).replace(",\"the key\":7}\n", "}\n");
        assert_eq!(
            rows.replace("\"the key\":7", ""),
            text(alone.stdout),
            "{file:?}"
        );
    }
}
