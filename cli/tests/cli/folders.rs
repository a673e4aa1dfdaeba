//! Folders, globs and several files as one table.

use std::fs;
use std::time::{Duration, SystemTime};

use insta::assert_snapshot;
use parqodec::format::{FileMetaData, MAGIC, Thrift};
use parqodec::{BatchRef, Compression, WriteOptions, Writer};

use crate::snapshots::transcript;
use crate::{Place, text};

const SCHEMA: &str = "message m { required int32 x; }";
const PARTS: [(&str, &[i32]); 4] = [
    ("k=1/zip=01234/part.10.parquet", &[3]),
    ("k=1/zip=01234/part.2.parquet", &[1, 2]),
    ("k=10/zip=a%2Fb%2C/000000_0", &[4]),
    ("k=__HIVE_DEFAULT_PARTITION__/zip=/part.0.parquet", &[5, 6]),
];

/// Its size does not depend on the version of this program.
fn file(schema: &str, columns: &[&[i32]], writer_name: &str) -> Vec<u8> {
    let options = WriteOptions::new().compression(Compression::UNCOMPRESSED);
    let mut writer = Writer::new(Vec::new(), schema.parse().unwrap(), &options).unwrap();
    let batches = Vec::from_iter(columns.iter().map(|&values| BatchRef::new(values)));
    writer.write(&batches).unwrap();
    let mut file = writer.finish().unwrap();
    let (mut footer, start) = footer_of(&file);
    footer.created_by = Some(writer_name.into());
    file.truncate(start);
    with_footer(file, &footer)
}

fn part(values: &[i32]) -> Vec<u8> {
    file(SCHEMA, &[values], "example")
}

fn footer_of(file: &[u8]) -> (FileMetaData, usize) {
    let end = file.len() - 8;
    let start = end - u32::from_le_bytes(*file[end..].first_chunk().unwrap()) as usize;
    (FileMetaData::decode(&file[start..end]).unwrap().0, start)
}

fn with_footer(mut file: Vec<u8>, footer: &FileMetaData) -> Vec<u8> {
    let start = file.len();
    footer.encode(&mut file);
    file.extend(((file.len() - start) as u32).to_le_bytes());
    [file, MAGIC.to_vec()].concat()
}

fn summary_of(parts: &[(&str, &[i32])]) -> Vec<u8> {
    let (mut summary, _) = footer_of(&part(&[0]));
    summary.row_groups.clear();
    for (name, values) in parts {
        for mut group in footer_of(&part(values)).0.row_groups {
            group.columns[0].file_path = Some((*name).to_owned());
            summary.row_groups.push(group);
        }
    }
    with_footer(MAGIC.to_vec(), &summary)
}

impl Place {
    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Writes `t/_metadata` in a later tick of the file system's clock than all before.
    fn put_summary(&self, bytes: &[u8]) {
        let write = |name, bytes| {
            self.put(name, bytes);
            self.path(name).metadata().unwrap().modified().unwrap()
        };
        let before = write("clock", b"tick".as_slice());
        while write("t/_metadata", bytes) <= before {}
    }

    /// Makes a part of `t` unreadable, but keeps its size.
    fn spoil(&self, name: &str) {
        let name = format!("t/{name}");
        self.put(&name, vec![b'?'; self.read(&name).len()]);
    }

    /// The output and the notices of a command that must succeed.
    #[track_caller]
    fn noted(&self, arguments: &str) -> (String, String) {
        let output = self.run(arguments);
        assert!(output.status.success(), "{}", text(output.stderr));
        (text(output.stdout), text(output.stderr))
    }

    /// The column `x` in the rows for which `condition` holds.
    #[track_caller]
    fn matches(&self, condition: &str) -> String {
        let mut command = self.command("cat t --column x --format csv --where");
        let output = command.arg(condition).output().unwrap();
        assert_eq!(text(output.stderr), "");
        text(output.stdout).replace(['x', '\n'], "")
    }
}

fn table() -> Place {
    let place = Place::new();
    for (name, values) in PARTS {
        place.put(&format!("t/{name}"), part(values));
    }
    for name in [
        "_SUCCESS",
        "k=1/.part.2.parquet.crc",
        "_temporary/0/a.parquet",
    ] {
        place.put(&format!("t/{name}"), "");
    }
    place
}

#[test]
fn rows() {
    let transcript = transcript(
        &table(),
        &[
            "cat t",
            "cat t/ --format csv --skip 1 --limit 3",
            "cat t --format jsonl --where k>1",
            "cat t --format csv --column k",
            "cat t --format csv --where k=7",
            "cat t/k=1 --format csv",
            "cat t/**/part.?.parquet --format csv",
            "cat t/k=10 t/k=1 t/_SUCCESS t/_temporary --format csv",
            "count t",
            "count t --where zip='01234' --format jsonl",
            "cat t --row-group 0",
            "cat t --column kk",
            "cat t/*.csv",
            "cat t t/absent",
        ],
    );
    assert_snapshot!(transcript);
}

#[test]
fn summaries() {
    let place = table();
    place.put_summary(&summary_of(&PARTS));
    let transcript = transcript(
        &place,
        &[
            "meta t",
            "meta t/k=1* --column x",
            "meta t/k=10 --format jsonl",
            "size t",
            "verify t",
            "verify t --column k --format jsonl",
        ],
    );
    assert_snapshot!(transcript);
    let scans = place.objects("scan t");
    let counts = |at: usize| ["values", "nulls"].map(|key| scans[at][key].as_u64().unwrap());
    assert_eq!([counts(0), counts(1), counts(2)], [[6, 0], [4, 2], [6, 0]]);
}

#[test]
fn files_that_do_not_fit() {
    let place = table();
    place.put("t/README", "about");
    place.put("t/_old.parquet", part(&[9]));
    place.put("t/_delta_log/0.json", "{}");
    place.put("t/k=1/zip=01234/000001_0", "");
    place.put("t/k=1/zip=01234/part-0.c000", part(&[7]));
    place.put("other/a.parquet", part(&[1]));
    place.put(
        "other/b.parquet",
        file("message m { required int32 y; }", &[&[1]], "example"),
    );
    place.put("empty/a.parquet", "");
    place.put("empty/b.parquet", part(&[1]));
    place.put("levels/k=1/a.parquet", part(&[1]));
    place.put("levels/k=2/j=1/a.parquet", part(&[1]));
    place.put("levels/l=1/a.parquet", part(&[1]));
    let transcript = transcript(
        &place,
        &[
            "count t",
            "cat other --format csv",
            "verify other",
            "count empty",
            "verify empty --format jsonl",
            "count levels",
            "count levels/k=1 levels/l=1",
            "count levels/k=1 other",
        ],
    );
    assert_snapshot!(transcript);
}

#[test]
fn a_real_name_wins_over_a_glob() {
    let place = Place::new();
    for (name, values) in [
        ("[a].parquet", [1]),
        ("a.parquet", [2]),
        ("[d]/b.parquet", [3]),
    ] {
        place.put(name, part(&values));
    }
    assert_eq!(place.ok("cat [a].parquet --format csv"), "x\n1\n");
    assert_eq!(place.ok("cat [ab].parquet --format csv"), "x\n2\n");
    assert_eq!(place.ok("cat [d]/*.parquet --format csv"), "x\n3\n");
}

#[test]
fn a_partition_that_cannot_match_is_never_opened() {
    let place = table();
    assert_eq!(place.matches("k = 1 OR x > 4"), "12356");
    assert_eq!(place.matches("NOT (k = 1 OR x > 5)"), "4");
    assert_eq!(place.matches("NOT (k = 1 AND x > 1)"), "14");
    place.spoil(PARTS[0].0);
    place.spoil(PARTS[1].0);
    assert_eq!(place.matches("k <> 1"), "4");
    assert_eq!(
        place.matches("x BETWEEN 1 AND 5 AND (k IS NULL OR zip > 'a')"),
        "45"
    );
    place.fails(
        "cat t --where k=1",
        1,
        "error: t/k=1/zip=01234/part.2.parquet: not a",
    );

    // More parts than are tried for a schema come before the one that matches.
    (0..20).for_each(|k| place.put(&format!("t/k=-{}/zip=/a.parquet", k + 1), "?"));
    assert_eq!(place.matches("NOT (k < 5 OR x IN (7, 8))"), "4");
}

#[test]
fn a_limit_opens_no_more_than_it_needs() {
    let place = table();
    place.spoil(PARTS[2].0);
    assert_eq!(
        place.ok("cat t -n 3 --column x --format csv"),
        "x\n1\n2\n3\n"
    );
    for threads in [1, 3] {
        let output = place.run(&format!(
            "cat t --column x --format csv --threads {threads}"
        ));
        assert_eq!(
            (output.status.code(), text(output.stdout)),
            (Some(1), "x\n1\n2\n3\n".into())
        );
    }
}

#[test]
fn values_get_the_first_type_that_loses_nothing() {
    let old_duckdb = "DuckDB version v1.4.4 (build 0)";
    for (texts, writer, expected) in [
        (["-1", "NULL"], "example", ["-1", "null"]),
        (["1", "007"], "example", ["\"1\"", "\"007\""]),
        (["0.5", "1"], "example", ["0.5", "1.0"]),
        (["1", "1.0"], "example", ["\"1\"", "\"1.0\""]),
        (["1.1", "1.10"], "example", ["\"1.1\"", "\"1.10\""]),
        (
            ["1", "99999999999999999999"],
            "example",
            ["\"1\"", "\"99999999999999999999\""],
        ),
        (["false", "true"], "example", ["false", "true"]),
        (["NULL", "a"], "example", ["\"NULL\"", "\"a\""]),
        (["NULL", "a"], old_duckdb, ["null", "\"a\""]),
    ] {
        let place = Place::new();
        for text in texts {
            place.put(
                &format!("t/k={text}/a.parquet"),
                file(SCHEMA, &[&[0]], writer),
            );
        }
        let lines = String::from_iter(expected.map(|value| format!("{{\"k\":{value}}}\n")));
        assert_eq!(place.ok("cat t --column k --format jsonl"), lines);
    }
}

#[test]
fn a_column_in_both_path_and_file_appears_once() {
    let place = Place::new();
    let schema = "message m { required int32 k; required int32 x; }";
    let put = |name, k: &[i32]| place.put(name, file(schema, &[k, &[7, 8]], "example"));
    put("t/k=1/a.parquet", &[1, 1]);
    put("t/k=2/a.parquet", &[2, 2]);
    assert_eq!(place.ok("cat t --format csv"), "k,x\n1,7\n1,8\n2,7\n2,8\n");
    assert_eq!(place.matches("k = 1"), "78");
    put("t/k=2/a.parquet", &[2, 3]);
    assert_eq!(place.objects("cat t --where k=2").len(), 1);
    assert!(text(place.run("verify t").stdout).contains("partition-value"));

    // Folders that are coarser than the column rule nothing out.
    put("tens/k=10/a.parquet", &[10, 15]);
    put("tens/k=20/a.parquet", &[20, 25]);
    assert_eq!(place.ok("count tens --where k=25"), "1\n");
}

#[test]
fn a_current_summary_spares_opening_parts() {
    let place = table();
    place.spoil(PARTS[2].0);
    place.put_summary(&summary_of(&PARTS));
    assert_eq!(place.ok("count t"), "6\n");
    assert_eq!(place.matches("x <> 4"), "12356");
    assert_eq!(place.ok("cat t --skip 5 --column x --format csv"), "x\n6\n");
    assert_eq!(place.objects("meta t/k=1")[0]["rows"], 3);
    assert!(place.ok("meta t").contains("_metadata"));
    place.fails(
        "count t --ignore-metadata-file",
        1,
        "000000_0: not a Parquet file",
    );
}

#[test]
fn a_stale_summary_gives_no_wrong_answer() {
    let name = format!("t/{}", PARTS[2].0);
    let check = |place: &Place, matches: &str, cause: &str| {
        let (count, notice) = place.noted("count t --where x>6");
        assert_eq!(count.trim(), matches);
        assert!(
            notice.starts_with("note: t/_metadata is not used: "),
            "{notice}"
        );
        assert!(notice.contains(cause), "{notice}");
        let report = place.run("verify t --format jsonl");
        assert_eq!(report.status.code(), Some(1));
        let report = text(report.stdout);
        assert!(
            report.contains(r#""file":"t/_metadata","severity":"error","rule":"stale-summary""#)
        );
    };
    let summarized = || {
        let place = table();
        place.put_summary(&summary_of(&PARTS));
        place
    };

    // Rewritten in place, with the same size and an old time.
    let place = summarized();
    place.put(&name, part(&[9]));
    if cfg!(unix) {
        let file = fs::File::options().write(true).open(place.path(&name));
        let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1);
        file.unwrap().set_modified(long_ago).unwrap();
    }
    check(&place, "1", "does not have the statistics");

    // With another size, and the summary touched afterwards.
    place.put(&name, part(&[8, 9]));
    place.put_summary(&summary_of(&PARTS));
    check(&place, "2", "has 2 rows, not 1");

    let place = summarized();
    place.put("t/k=3/zip=3/new.parquet", part(&[7]));
    check(&place, "1", "it lacks \"k=3/zip=3/new.parquet\"");
    let place = summarized();
    fs::remove_file(place.path(&name)).unwrap();
    check(&place, "0", "the folder lacks its part");
    place.put("t/_metadata", "PAR1");
    check(&place, "0", "the footer is missing");

    let place = table();
    place.put("outside.parquet", part(&[9]));
    for path in [
        "../outside.parquet",
        place.path("outside.parquet").to_str().unwrap(),
    ] {
        place.put_summary(&summary_of(&[&PARTS[..], &[(path, &[9])]].concat()));
        check(&place, "0", "is not a path inside the folder");
    }
}

#[test]
fn a_copied_folder_keeps_its_summary_without_a_notice() {
    let place = table();
    place.put_summary(&summary_of(&PARTS));
    place.put(&format!("t/{}", PARTS[2].0), part(PARTS[2].1));
    assert_eq!(place.ok("count t"), "6\n");
}

#[cfg(unix)]
#[test]
fn many_parts_need_few_open_files_and_little_memory() {
    let place = Place::new();
    let one = part(&[1]);
    (0..300).for_each(|k| place.put(&format!("t/k={k}/a.parquet"), &one));
    let script = "ulimit -n 24 && \"$0\" verify t --threads 4 --memory 2MiB >&2 \
                  && \"$0\" cat t --column k --format csv --threads 4 --memory 2MiB";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_parqodec")]);
    let output = shell.current_dir(place.path("")).output().unwrap();
    let expected = String::from_iter((0..300).map(|k| format!("{k}\n")));
    assert_eq!(
        text(output.stdout),
        format!("k\n{expected}"),
        "{}",
        text(output.stderr)
    );
}

#[test]
fn recorded_types_come_back_and_must_agree() {
    let place = Place::new();
    for (name, kind) in [("numbers", "int32 k"), ("days", "int32 k (DATE)")] {
        let schema = format!("message m {{ required {kind}; required int32 x; }}");
        place.put(
            "in.parquet",
            file(&schema, &[&[1, 2, 3], &[7, 8, 9]], "example"),
        );
        place.ok(&format!(
            "rewrite in.parquet -o {name} --partition-on k --write-metadata-file"
        ));
        assert_eq!(place.ok(&format!("cat {name}")), place.ok("cat in.parquet"));
        place.ok(&format!("verify {name}"));
    }
    place.fails("count days numbers", 1, "its column k is required INT32");
}
