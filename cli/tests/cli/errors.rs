use std::fs;
use std::io;

use crate::{Place, text};

const COMMANDS: [&str; 6] = [
    "schema",
    "meta",
    "levels --column id",
    "cat",
    "scan",
    "rewrite -o out.parquet",
];

#[test]
fn a_bad_file_exits_with_1_and_is_named() {
    let place = Place::new();
    fs::write(place.path("text.csv"), "id,name\n1,Ada\n").unwrap();
    fs::write(place.path("cut.parquet"), &place.read("in.parquet")[..99]).unwrap();
    for command in COMMANDS {
        place.fails(
            &format!("{command} missing.parquet"),
            1,
            "error: missing.parquet: ",
        );
        place.fails(
            &format!("{command} text.csv"),
            1,
            "text.csv: not a Parquet file",
        );
        place.fails(
            &format!("{command} cut.parquet"),
            1,
            "cut.parquet: the footer is missing",
        );
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    let place = Place::new();
    for command in ["meta", "levels", "cat", "scan"] {
        place.fails(
            &format!("{command} in.parquet --column ID"),
            2,
            "in.parquet: no column \"ID\": did you mean id?",
        );
        place.fails(
            &format!("{command} in.parquet --column 5"),
            2,
            "no column has index 5",
        );
        place.fails(
            &format!("{command} in.parquet --column id --row-group 2"),
            2,
            "no row group 2",
        );
    }
    place.fails("levels in.parquet --column price", 2, "it is a group");
    place.fails("levels in.parquet", 2, "--column");
    place.fails("meta in.parquet --format csv", 2, "table, jsonl");
    place.fails("scan in.parquet --threads 0", 2, "a whole number above 0");
    place.fails("rewrite in.parquet -o -", 2, "not standard output");
    place.fails("dance", 2, "dance");
    for (options, cause) in [
        ("--compression lzo", "lzo"),
        ("--compression zstd:99", "99"),
        ("--compression nope=zstd", "no column \"nope\""),
        ("--omit-stats nope", "no column \"nope\""),
        ("--encoding fast", "byte-stream-split"),
        (
            "--encoding title=rle",
            "RLE cannot encode BYTE_ARRAY values (column title)",
        ),
        ("--statistics some", "all, chunk, none"),
        ("--page-version 3", "1, 2"),
        ("--page-rows 0", "a whole number above 0"),
        ("--no-utf8-check", "unexpected argument"),
        ("--page-size 1parsec", "64KiB"),
    ] {
        place.fails(
            &format!("rewrite in.parquet -o out.parquet {options}"),
            2,
            cause,
        );
    }
    assert_eq!(place.files(), ["in.parquet"]);
}

#[test]
fn a_failed_check_names_the_option_that_lifts_it() {
    let place = Place::new();
    place.damage_title();
    for command in [
        "cat",
        "levels --column title",
        "scan",
        "rewrite -o out.parquet --reencode",
    ] {
        place.fails(&format!("{command} in.parquet"), 1, "--no-checksums");
        let unchecked = format!("{command} in.parquet --no-checksums");
        place.fails(&unchecked, 1, "UTF-8");
        let has_hint = text(place.run(&unchecked).stderr).contains("--no-utf8-check");
        assert_eq!(has_hint, !command.starts_with("rewrite"));
    }
    let rows = place.objects("cat in.parquet --no-checksums --no-utf8-check");
    assert_eq!(rows[0]["title"], "ff53554d28312c3229");
}

#[test]
fn the_rows_before_a_fault_are_printed() {
    let place = Place::new();
    place.edit_footer(|footer| footer.row_groups[1].columns[0].meta_data = None);
    for (format, lines) in [("table", 3), ("jsonl", 2), ("csv", 3)] {
        let output = place.run(&format!("cat in.parquet --format {format}"));
        assert_eq!(output.status.code(), Some(1));
        assert_eq!(text(output.stdout).lines().count(), lines);
        assert!(text(output.stderr).contains("(row group 1, column id)"));
    }
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let place = Place::new();
    for command in COMMANDS
        .iter()
        .take(5)
        .chain(&["cat --format csv", "cat --help"])
    {
        let (_, writer) = io::pipe().unwrap();
        let output = place
            .command(&format!("{command} in.parquet"))
            .stdout(writer)
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), text(output.stderr)),
            (Some(0), String::new())
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_not_blamed_on_the_input() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let output = Place::new()
        .command("cat in.parquet")
        .stdout(full)
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(text(output.stderr).starts_with("error: standard output: cannot write"));
}

#[test]
fn values_in_a_row_group_without_rows_are_not_passed_over() {
    let place = Place::new();
    place.edit_footer(|footer| footer.row_groups[0].num_rows = 0);
    for command in ["cat", "levels --column id", "scan", "rewrite -o out"] {
        place.fails(
            &format!("{command} in.parquet"),
            1,
            "has no rows, but the chunk has 2 values",
        );
    }
}

#[test]
fn a_slip_is_told_what_to_type() {
    let place = Place::new();
    fs::create_dir(place.path("parts")).unwrap();
    for command in COMMANDS.iter().chain(&["verify", "dump", "salvage -o out"]) {
        let cause = match *command {
            "levels --column id" | "dump" | "salvage -o out" => "name one file",
            _ => "parts: there is no Parquet file",
        };
        place.fails(&format!("{command} parts"), 1, cause);
    }
    place.fails("cat in.parquet --column id,title", 2, "repeat the option");
    place.fails("cat in.parquet --column titel", 2, "did you mean title?");
    place.fails("head in.parquet", 2, "parqodec cat FILE -n 10");
    for command in ["cat", "verify", "meta"] {
        place.fails(&format!("{command} in.parquet --keys no"), 1, "key file");
    }
    for command in ["cat", "levels", "pages"] {
        assert_eq!(
            place.ok(&format!("{command} in.parquet --column #1 -n 1")),
            place.ok(&format!("{command} in.parquet --column title --limit 1"))
        );
    }
}
