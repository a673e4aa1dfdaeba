//! Writing folders: parts, partitions, summaries, appending and overwriting.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use insta::assert_snapshot;
use parqodec::format::{FileMetaData, Thrift};
use parqodec::{BatchRef, ByteArrays, Reader, WriteOptions};
use parqodec_records::Selection;
use parqodec_records::flow::FileBatches;
use parqodec_tools::dataset::hive::{self, Partitioning};
use parqodec_tools::dataset::{DatasetWriteOptions, DatasetWriter, PartNames, summarize};
use parqodec_tools::rewrite::{PartSize, RewriteOptions};

use crate::snapshots::transcript;
use crate::{Place, ROWS, text};

/// Every file below `root`, hidden ones too, with its bytes.
pub(crate) fn tree(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in root.read_dir().into_iter().flatten().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.file_type().unwrap().is_dir() {
            let below = tree(&entry.path()).into_iter();
            files.extend(below.map(|(path, bytes)| (format!("{name}/{path}"), bytes)));
        } else {
            files.insert(name, fs::read(entry.path()).unwrap_or_default());
        }
    }
    files
}

fn paths(place: &Place, folder: &str) -> Vec<String> {
    tree(&place.path(folder)).into_keys().collect()
}

/// The path and the rows of each row group in a `_metadata`.
pub(crate) fn summarized(summary: &[u8]) -> Vec<(String, i64)> {
    let (footer, _) = FileMetaData::decode(&summary[4..]).unwrap();
    let groups = footer.row_groups.into_iter();
    Vec::from_iter(groups.map(|it| (it.columns[0].file_path.clone().unwrap(), it.num_rows)))
}

fn with_keys(keys: &[&str]) -> Place {
    let (place, numbers) = (Place::new(), Vec::from_iter(0..keys.len() as i32));
    let keys = ByteArrays::from_strs(keys).unwrap();
    let schema = "message m { required binary k (STRING); required int32 n; }";
    place.write(
        schema,
        &WriteOptions::new(),
        &[BatchRef::new(&keys), BatchRef::new(&numbers)],
    );
    place
}

#[test]
fn messages() {
    let place = Place::new();
    let lines = [
        "rewrite in.parquet -o a --partition-on title --sort-by id:desc",
        "cat a/title=%3DSUM%281%2C2%29/part.0.parquet",
        "rewrite in.parquet -o a --partition-on title",
        "rewrite in.parquet -o a --partition-on id --append",
        "rewrite in.parquet -o a --partition-on title --drop votes --append",
        "rewrite in.parquet -o b --partition-on price.since",
        "rewrite in.parquet -o b --partition-on votes",
        "rewrite in.parquet -o b --partition-on id --partition-on id",
        "rewrite in.parquet -o b --partition-on id --column id",
        "rewrite in.parquet -o b --sort-by id --drop id",
        "rewrite in.parquet -o b --part-rows 1 --part-name {codec}.parquet",
        "rewrite in.parquet -o s3://bucket/b --part-rows 1",
    ];
    assert_snapshot!(transcript(&place, &lines));
    assert_eq!(place.files(), ["a", "in.parquet"]);
}

#[test]
fn values_stay_values() {
    let cases = [
        ("", "k="),
        ("%41", "k=%2541"),
        ("..", "k=.%2E"),
        ("../../up", "k=..%2F..%2Fup"),
        ("01234", "k=01234"),
        ("NULL", "k=%4EULL"),
        ("a\\b\0", "k=a%5Cb%00"),
        ("x=y", "k=x%3Dy"),
        ("é", "k=%C3%A9"),
    ];
    let place = with_keys(&cases.map(|case| case.0));
    place.ok("rewrite in.parquet -o out --partition-on k");
    for (number, (value, folder)) in cases.into_iter().enumerate() {
        let rows = place.objects(&format!("cat out/{folder}/part.0.parquet --column n"));
        assert_eq!(rows, [serde_json::json!({ "n": number })]);
        assert_eq!(hive::parse(folder), Some(("k".into(), Some(value.into()))));
    }
    place.ok("rewrite in.parquet -o hidden --rename k=_k --partition-on k");
    assert!(place.path("hidden/%5Fk=01234").is_dir());

    for (value, cause) in [
        (hive::DEFAULT_PARTITION, "means null"),
        (&"/".repeat(85), "257 bytes"),
    ] {
        let place = with_keys(&["fine", value]);
        place.fails("rewrite in.parquet -o out --partition-on k", 2, cause);
        assert_eq!(place.files(), ["in.parquet"]);
    }
}

#[test]
fn parts_record_their_partitions_and_their_order() {
    let place = Place::new();
    let changes = "--partition-on title --partition-on id --sort-by id --sort-by price.since:desc";
    place.ok(&format!(
        "rewrite in.parquet -o out {changes} --compression price.amount=zstd"
    ));
    let part = place.open("out/title=__HIVE_DEFAULT_PARTITION__/id=30/part.0.parquet");
    let table = place.open("in.parquet");
    let recorded = Partitioning::from_metadata(part.footer().key_value_metadata.as_ref().unwrap());
    assert_eq!(
        recorded.unwrap().fields,
        [1, 0].map(|at| (at, table.schema().fields()[at].clone()))
    );
    let order = part.footer().row_groups[0]
        .sorting_columns
        .as_ref()
        .unwrap();
    assert_eq!(
        Vec::from_iter(order.iter().map(|key| (key.column_idx, key.descending))),
        [(1, true)]
    );
    let codecs = [0, 1].map(|column| part.chunk(0, column).unwrap().codec().unwrap().to_string());
    assert_eq!(codecs, ["ZSTD", "UNCOMPRESSED"]);

    place.ok("rewrite in.parquet -o sorted --sort-by id:desc");
    let reversed = String::from_iter(ROWS.split_inclusive('\n').rev());
    assert_eq!(place.ok("cat sorted --format jsonl"), reversed);
    place.ok("split in.parquet -o halves --sort-by id:desc");
    let halves = [0, 1].map(|at| place.ok(&format!("cat halves/part.{at}.parquet --format jsonl")));
    assert_eq!(halves.concat(), reversed);
}

#[test]
#[cfg(unix)]
fn interleaved_keys_give_one_part_each_with_few_open_files() {
    let keys = Vec::from_iter((0..20_000).map(|row| (row % 200).to_string()));
    let place = with_keys(&Vec::from_iter(keys.iter().map(String::as_str)));
    let script = "ulimit -n 24 && \"$0\" rewrite in.parquet -o out --partition-on k \
                  --write-metadata-file --threads 2";
    let mut shell = std::process::Command::new("sh");
    shell
        .current_dir(place.path(""))
        .args(["-c", script, env!("CARGO_BIN_EXE_parqodec")]);
    assert!(shell.status().unwrap().success());
    let groups = summarized(&place.read("out/_metadata"));
    assert!(groups.len() == 200 && groups.iter().all(|group| group.1 == 100));
    let rows = place.objects("cat out/k=7/part.0.parquet --column n");
    assert!(
        rows.iter()
            .map(|row| row["n"].as_i64().unwrap())
            .eq((7..20_000).step_by(200))
    );
}

#[test]
fn sorted_parts_have_about_the_size_asked_for() {
    let place = Place::new();
    let values = Vec::from_iter((0..40_000_i64).map(|n| n.wrapping_mul(0x5851_f42d_4c95_7f2d)));
    place.write(
        "message m { required int64 n; }",
        &WriteOptions::new(),
        &[BatchRef::new(&values)],
    );
    place.ok("rewrite in.parquet -o out --sort-by n --part-size 50KB");
    let sizes = Vec::from_iter(tree(&place.path("out")).values().map(Vec::len));
    let full = &sizes[..sizes.len() - 1];
    assert!(
        full.len() > 4 && full.iter().all(|size| (35_000..55_000).contains(size)),
        "{sizes:?}"
    );
}

#[test]
fn names_come_from_a_template_or_a_closure() {
    let place = Place::new();
    let template = "t-{number:3}-{timestamp}-{uuid}.{codec}.parquet";
    place.ok(&format!(
        "split in.parquet -o out --compression zstd --part-name {template}"
    ));
    let name = paths(&place, "out").pop().unwrap();
    assert!(
        name.starts_with("t-001-2") && name.ends_with(".zstd.parquet"),
        "{name}"
    );
    assert_eq!((name.len(), &name[14..15], &name[21..23]), (72, "T", "Z-"));
    // They are known as parts without their template.
    place.ok("split in.parquet -o out --rows 3 --force");
    assert_eq!(paths(&place, "out"), ["part.0.parquet"]);

    for (template, cause) in [
        ("../{number}.parquet", "folder in it"),
        ("_{number}.parquet", "hides it"),
        ("{number}.csv", "must end in"),
        ("{n}.parquet", "no other braces"),
    ] {
        place.fails(
            &format!("split in.parquet -o bad --part-name {template}"),
            2,
            cause,
        );
    }
    let write = |names| {
        let mut options = DatasetWriteOptions::default();
        (options.names, options.part_size) = (names, Some(PartSize::Rows(2)));
        let mut dataset = DatasetWriter::new(place.path("closure"), &options)?;
        let mut rows = FileBatches::new(&place.open("in.parquet"), &Selection::default())?;
        dataset.write(&mut rows, &WriteOptions::new())?;
        dataset.commit().map(|committed| committed.parts)
    };
    assert!(write(PartNames::new(|_| "../a.parquet".into())).is_err());
    let names = PartNames::new(|part| format!("{}.pq", part.number + 1));
    assert_eq!(write(names).unwrap(), ["1.pq", "2.pq"]);
}

#[test]
fn a_summary_is_never_stale() {
    let place = Place::new();
    let rows = || {
        Vec::from_iter(
            summarized(&place.read("out/_metadata"))
                .iter()
                .map(|it| it.1),
        )
    };
    place.ok("split in.parquet -o out");
    assert_eq!(paths(&place, "out"), ["part.0.parquet", "part.1.parquet"]);
    summarize(place.path("out")).unwrap();
    assert_eq!(rows(), [2, 1]);
    place.ok("rewrite in.parquet -o out --append --sort-by id");
    assert_eq!(rows(), [2, 1, 3]);

    let (summary, _) = FileMetaData::decode(&place.read("out/_metadata")[4..]).unwrap();
    let (mut part, _) =
        FileMetaData::decode(place.open("out/part.2.parquet").footer().bytes()).unwrap();
    for chunk in &mut part.row_groups[0].columns {
        chunk.file_path = Some("part.2.parquet".into());
    }
    assert_eq!(summary.row_groups[2], part.row_groups[0]);
    assert_eq!(
        FileMetaData {
            row_groups: part.row_groups.clone(),
            num_rows: 3,
            ..summary
        },
        part
    );
    let common = place.open("out/_common_metadata");
    assert_eq!(
        (common.rows(), common.schema()),
        (0, place.open("in.parquet").schema())
    );

    // Bounds that only the name of their writer reveals as unsafe do not pass under another's.
    place.edit_footer(|footer| footer.created_by = Some("parquet-mr version 1.7.0".into()));
    fs::copy(place.path("in.parquet"), place.path("out/part.3.parquet")).unwrap();
    summarize(place.path("out")).unwrap();
    let (summary, _) = FileMetaData::decode(&place.read("out/_metadata")[4..]).unwrap();
    let chunks = summary.row_groups[3].columns.iter().take(2);
    let statistics = chunks.map(|it| it.meta_data.clone().unwrap().statistics.unwrap());
    assert!(
        statistics
            .map(|it| it.min_value.is_some())
            .eq([true, false])
    );

    place.ok("rewrite in.parquet -o out --part-rows 5 --force");
    assert_eq!(paths(&place, "out"), ["part.0.parquet"]);
}

#[test]
#[cfg(unix)]
fn overwriting_removes_only_the_data_set() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    // The folder is swapped whole, unless the command runs in it.
    for (folder, line) in [("", "in.parquet -o out"), ("out", "../in.parquet -o .")] {
        let place = Place::new();
        place.ok("rewrite in.parquet -o out --partition-on id --write-metadata-file");
        place.ok("split in.parquet -o elsewhere");
        fs::set_permissions(place.path("out"), fs::Permissions::from_mode(0o750)).unwrap();
        fs::create_dir(place.path("out/own")).unwrap();
        for name in ["id=1/notes", "own/notes"] {
            fs::write(place.path("out").join(name), "mine").unwrap();
        }
        fs::write(place.path("out/id=1/.part.0.parquet.crc"), "crc").unwrap();
        symlink("../elsewhere", place.path("out/link")).unwrap();
        symlink(
            "../../elsewhere/none",
            place.path("out/id=1/part.7.parquet"),
        )
        .unwrap();

        let mut command = place.command(&format!("split {line} --rows 3 --force"));
        let output = command.current_dir(place.path(folder)).output().unwrap();
        assert_eq!(text(output.stderr), "");
        let left = ["id=1/notes", "link", "own/notes", "part.0.parquet"];
        assert_eq!(paths(&place, "out"), left);
        assert!(!place.path("out/id=2").exists() && place.path("out/link").is_symlink());
        assert_eq!(
            fs::metadata(place.path("out"))
                .unwrap()
                .permissions()
                .mode()
                & 0o777,
            0o750
        );

        symlink("../elsewhere", place.path("out/id=2")).unwrap();
        place.fails(
            "rewrite in.parquet -o out --partition-on id --force",
            2,
            "is a link",
        );
        assert_eq!(paths(&place, "elsewhere").len(), 2);
        assert_eq!(place.files(), ["elsewhere", "in.parquet", "out"]);
    }
}

#[test]
fn one_writer_has_the_folder_at_a_time() {
    let place = Place::new();
    for _ in ["missing", "existing"] {
        let mut options = DatasetWriteOptions::default();
        options.mode = parqodec_tools::dataset::Mode::Append;
        let mut first = DatasetWriter::new(place.path("out"), &options).unwrap();
        first
            .rewrite(&place.open("in.parquet"), &RewriteOptions::default())
            .unwrap();
        place.fails(
            "split in.parquet -o out --force",
            1,
            "out: cannot write: another writer",
        );
        first.commit().unwrap();
    }
    assert_eq!(paths(&place, "out"), ["part.0.parquet", "part.1.parquet"]);
}

#[test]
fn encrypted_parts_show_nothing_in_names_or_summaries() {
    let place = Place::new();
    let keys = format!(
        "footer = {}\ncolumn title = {}",
        "01".repeat(16),
        "02".repeat(16)
    );
    fs::write(place.path("keys"), keys).unwrap();
    let line = "rewrite in.parquet -o out --encrypt keys --partition-on id";
    place.fails(line, 2, "names would show its values");
    let line = format!("{line} --plain-column id --plain-footer");
    place.fails(
        &format!("{line} --write-metadata-file"),
        2,
        "cannot be used with",
    );
    place.ok(&line);
    place.ok(&format!("{line} --append"));
    place.fails("cat out/id=1/part.1.parquet --column price", 1, "--keys");
    assert!(
        place
            .ok("cat out/id=1/part.1.parquet --keys keys")
            .contains("=SUM(1,2)")
    );
    place.fails(
        "rewrite in.parquet -o out --partition-on id --append",
        2,
        "encrypted, or none",
    );
    assert!(
        summarize(place.path("out"))
            .unwrap_err()
            .to_string()
            .contains("encrypted parts")
    );
    assert_eq!(paths(&place, "out").len(), 6);
}

#[test]
fn no_rows_give_an_empty_part_or_no_partition() {
    let place = with_keys(&[]);
    place.ok("rewrite in.parquet -o plain --sort-by k --write-metadata-file");
    assert_eq!(
        Reader::open(place.path("plain/part.0.parquet"))
            .unwrap()
            .rows(),
        0
    );
    let output = place.run("rewrite in.parquet -o none --partition-on k --write-metadata-file");
    assert!(output.status.success() && text(output.stderr).contains("no rows"));
    assert!(place.path("none").is_dir() && paths(&place, "none").is_empty());
}

#[test]
fn text_is_converted_into_partitions() {
    let place = Place::new();
    fs::write(place.path("in.csv"), "zip,n\n01234,1\n,2\n01234,3\n").unwrap();
    let line = "convert in.csv -o out --partition-on zip --sort-by n:desc";
    place.ok(&format!("{line} --write-metadata-file"));
    place.ok(&format!("{line} --append"));
    let rows = place.ok("cat out/zip=01234/part.1.parquet --column n --format csv");
    assert_eq!(
        (&*rows, summarized(&place.read("out/_metadata")).len()),
        ("n\n3\n1\n", 4)
    );
}

#[test]
fn a_data_set_is_compacted_and_partitioned_anew() {
    let place = Place::new();
    let options = "--partition-on id --compression zstd --bloom-filter title";
    place.ok(&format!("rewrite in.parquet -o d {options}"));
    place.ok("rewrite d -o one --compression votes=gzip");
    assert_eq!(place.ok("cat one --format jsonl"), ROWS);
    let one = place.open("one");
    assert_eq!(one.schema(), place.open("in.parquet").schema());
    let stored = |column: usize| one.chunk(0, column).unwrap().metadata().unwrap();
    assert_eq!(
        [0, 1, 4].map(|it| stored(it).codec.to_string()),
        ["ZSTD", "ZSTD", "GZIP"]
    );
    assert!(stored(1).bloom_filter_offset.is_some());
    let keys = one.footer().key_value_metadata.iter().flatten();
    assert!(keys.map(|pair| pair.key.to_vec()).eq([b"note"]));

    place.ok("rewrite d -o e --partition-on title --rename id=n --drop price --drop votes");
    assert_eq!(
        place.ok("cat e --format csv"),
        "n,title\n2,\"\"\n1,\"=SUM(1,2)\"\n30,\n"
    );
    place.ok("rewrite d/id=1 d/id=30 -o two --sort-by id:desc --column id");
    assert_eq!(place.ok("cat two --format csv"), "id\n30\n1\n");

    let before = tree(&place.path("d"));
    place.fails(
        "rewrite d/*/*.parquet -o d --part-rows 9 --force",
        2,
        "the part is the input",
    );
    place.fails(
        "rewrite d/*/*.parquet -o d/id=2/part.0.parquet --force",
        2,
        "the output is the input",
    );
    for output in [
        "d/all.parquet",
        "d/new/sub --part-rows 9",
        "d --append",
        "d --part-rows 9 --force",
    ] {
        let command = format!("rewrite d -o {output}");
        place.fails(&command, 2, "the output would become a part of it");
    }
    assert!(tree(&place.path("d")) == before);

    fs::write(place.path("keys"), format!("footer = {}", "ab".repeat(16))).unwrap();
    place.ok("rewrite d -o locked --part-rows 2 --encrypt keys");
    place.fails("rewrite locked -o plain --keys keys", 2, "--decrypt");
    place.ok("rewrite locked -o plain --keys keys --decrypt");
    assert_eq!(place.ok("cat plain --format jsonl"), ROWS);
}

#[test]
fn a_partition_is_one_part_whether_or_not_its_rows_are_together() {
    for (keys, expected) in [
        (["b", "b", "b", "a", "c"], "3 0 1 2 4"),
        (["b", "b", "a", "a", "b"], "2 3 0 1 4"),
        (["a", "b", "a", "c", "c"], "0 2 1 3 4"),
    ] {
        let place = with_keys(&keys);
        place.ok("rewrite in.parquet -o short --row-group-rows 2");
        for input in ["in.parquet", "short"] {
            place.ok(&format!("rewrite {input} -o d --partition-on k --force"));
            assert!(
                paths(&place, "d")
                    .iter()
                    .all(|path| path.ends_with("/part.0.parquet"))
            );
            let rows = place.ok("cat d --column n --format csv");
            assert_eq!(Vec::from_iter(rows.lines().skip(1)).join(" "), expected);
        }
    }
}
