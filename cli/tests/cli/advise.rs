use std::fs;
use std::path::Path;

use insta::assert_snapshot;
use parqodec::schema::{Field, PhysicalType};
use parqodec::{BatchRef, ByteArrays, EncodingChoice, Schema, WriteOptions};

use crate::{Place, text};

/// Counts in a dictionary that fills up, and a few texts.
fn wasteful(options: WriteOptions) -> Place {
    let (place, ids) = (Place::new(), Vec::from_iter(0..4000_i64));
    let words = Vec::from_iter((0..4000).map(|n| ["north", "south", "east"][n * n / 7 % 3]));
    let words = ByteArrays::from_strs(&words).unwrap();
    let options = options.encoding(EncodingChoice::Dictionary).page_rows(1000);
    place.write(
        "message m { required int64 id; required binary way (STRING); }",
        &options.dictionary_size(8000),
        &[BatchRef::new(&ids), BatchRef::new(&words)],
    );
    place
}

/// With single spaces, and `T` for each time.
fn without_times(printed: &str) -> String {
    let line = |line: &str| {
        let mut words = Vec::from_iter(line.split_whitespace());
        if let Some(at @ 1..) = words.iter().position(|&word| word == "ms")
            && words[at - 1].contains('.')
        {
            words[at - 1] = "T";
        }
        words.join(" ") + "\n"
    };
    printed.lines().map(line).collect()
}

/// Runs the command that ends `printed` in a shell.
#[cfg(unix)]
#[track_caller]
pub(crate) fn paste(place: &Place, printed: &str) {
    let (_, command) = printed.rsplit_once("\n\nparqodec ").unwrap();
    let output = std::process::Command::new("bash")
        .args([
            "-c",
            &format!("\"$0\" {command}"),
            env!("CARGO_BIN_EXE_parqodec"),
        ])
        .current_dir(place.path(""))
        .output()
        .unwrap();
    assert!(output.status.success(), "{command}{}", text(output.stderr));
}

#[test]
fn the_advice_is_printed() {
    let place = wasteful(WriteOptions::new());
    let command = "advise in.parquet --codecs none,snappy";
    assert_snapshot!("table", without_times(&place.ok(command)));
    assert_snapshot!(
        "trials",
        without_times(&place.ok(&format!("{command} --trials --limit 1")))
    );
    let mut objects = place.objects(command);
    for time in objects.iter_mut().filter_map(|own| own.get_mut("seconds")) {
        *time = time.is_f64().into();
    }
    assert_snapshot!(
        "jsonl",
        String::from_iter(objects.iter().map(|own| format!("{own}\n")))
    );
}

#[cfg(unix)]
#[test]
fn the_command_leaves_nothing_to_gain() {
    for rows in [4000, 100] {
        let place = wasteful(WriteOptions::new().row_group_rows(rows));
        let printed = place.ok("advise in.parquet");
        assert_eq!(
            printed.contains("Tiny row groups: 40 of about 100 rows"),
            rows == 100
        );
        paste(&place, &printed);
        place.ok("diff in.parquet advised.parquet");
        let total = place.objects("advise in.parquet").pop().unwrap();
        let (predicted, size) = (
            &total["predicted_bytes"],
            place.read("advised.parquet").len(),
        );
        assert!((predicted.as_u64().unwrap() as usize).abs_diff(size) < size / 10);
        assert!(
            place
                .ok("advise advised.parquet")
                .contains("\nNothing to gain: ")
        );
    }
}

#[cfg(unix)]
#[test]
fn the_command_is_safe_whatever_the_names() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let long = "n".repeat(5000);
    let names = [
        "$(touch x)",
        "`touch x`",
        "a'; touch x; '",
        "-o",
        "{a,b}",
        "a=b",
        "*",
        "!!",
        "\u{1b}[2J\n",
        "twin",
        "twin",
        "9",
        "09",
        "",
        "a.b",
        "\"",
        "\\",
        &long,
    ];
    // The doubles keep deltas from being the setting for all, so each of these must be named.
    let named = names.map(|name| Field::required(name, PhysicalType::Int64));
    let others = (0..30).map(|n| Field::required(format!("f{n}"), PhysicalType::Double));
    let schema = Schema::new("m", named.into_iter().chain(others)).unwrap();
    let (ids, zeros) = (Vec::from_iter(0..1000_i64), [0.0; 1000]);
    let batches = [
        vec![BatchRef::new(&ids); names.len()],
        vec![BatchRef::new(&zeros); 30],
    ];
    let files: [&[u8]; 4] = [
        b"a b'$(touch x)",
        b"-f",
        b"\xff\x1b'\\\n",
        b"advised.parquet",
    ];
    for file in files.map(OsStr::from_bytes) {
        let place = Place::new();
        place.write(&schema.to_string(), &WriteOptions::new(), &batches.concat());
        fs::rename(place.path("in.parquet"), place.path(file)).unwrap();
        let output = place.command("advise --codecs none --").arg(file).output();
        let printed = text(output.unwrap().stdout);
        assert!(
            !printed.contains('\u{1b}') && printed.len() < 6000,
            "{printed}"
        );
        paste(&place, &printed);

        let entries = place
            .path("")
            .read_dir()
            .unwrap()
            .map(|own| own.unwrap().file_name());
        let [written] = &Vec::from_iter(entries.filter(|name| name != file))[..] else {
            panic!("more than one file was written");
        };
        let result = place.open(Path::new(written).to_str().unwrap());
        for column in 0..names.len() {
            let encodings = result
                .chunk(0, column)
                .unwrap()
                .metadata()
                .unwrap()
                .encodings;
            assert!(encodings.contains(&parqodec::format::Encoding::DELTA_BINARY_PACKED));
        }
    }
}

#[cfg(unix)]
#[test]
fn an_encrypted_file_stays_encrypted() {
    let place = wasteful(WriteOptions::new());
    fs::write(
        place.path("my'keys"),
        format!("footer = {}", "0f".repeat(16)),
    )
    .unwrap();
    place.ok("rewrite in.parquet -o secret --encrypt my'keys");
    paste(&place, &place.ok("advise secret --keys my'keys"));
    place.fails("scan advised.parquet", 1, "is encrypted");
    place.ok("diff secret advised.parquet --keys my'keys");
    place.ok("diff in.parquet advised.parquet --keys my'keys --allow-plain");
}

#[cfg(unix)]
#[test]
fn the_command_keeps_the_aad_prefix() {
    for (omit, supply) in [("", ""), (" --omit-aad-prefix", " --aad-prefix t/1")] {
        let place = wasteful(WriteOptions::new());
        fs::write(place.path("k"), format!("footer = {}", "0f".repeat(16))).unwrap();
        place.ok(&format!(
            "rewrite in.parquet -o secret --encrypt k --new-aad-prefix t/1{omit}"
        ));
        paste(
            &place,
            &place.ok(&format!("advise secret --keys k{supply}")),
        );
        place.ok("scan advised.parquet --keys k --aad-prefix t/1");
        let unsupplied = place.run("scan advised.parquet --keys k");
        assert_eq!(unsupplied.status.success(), omit.is_empty());
    }
}

#[cfg(unix)]
#[test]
fn keys_that_the_command_cannot_use_get_a_note() {
    use std::io::Write;

    let (place, key) = (wasteful(WriteOptions::new()), "0f".repeat(16));
    fs::write(place.path("k"), format!("footer = {key}")).unwrap();
    fs::write(
        place.path("more"),
        format!("footer = {key}\ncolumn other = {key}"),
    )
    .unwrap();
    place.ok("rewrite in.parquet -o secret --encrypt k");
    assert!(!place.ok("advise secret --keys k").contains("so give"));
    assert!(
        place
            .ok("advise secret --keys more")
            .contains("columns that this file lacks")
    );

    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(&place.read("k")).unwrap();
    drop(writer);
    let output = place
        .command("advise secret --keys /dev/stdin")
        .stdin(reader)
        .output();
    assert!(text(output.unwrap().stdout).contains("through a pipe"));
}

#[test]
fn a_dictionary_that_filled_up_is_told_its_cure() {
    let place = Place::new();
    let words = Vec::from_iter((0..4000).map(|n| format!("{:04}", n * n % 997).repeat(25)));
    let words = Vec::from_iter(words.iter().map(String::as_str));
    let words = ByteArrays::from_strs(&words).unwrap();
    let options = WriteOptions::new()
        .encoding(EncodingChoice::Dictionary)
        .page_rows(100);
    let schema = "message m { required binary s (STRING); }";
    place.write(
        schema,
        &options.dictionary_size(1000),
        &[BatchRef::new(&words)],
    );
    let printed = place.ok("advise in.parquet --codecs none");
    assert!(
        printed.contains("lifts their limit to 16.0 MiB"),
        "{printed}"
    );
}
