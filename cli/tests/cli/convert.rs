//! Text to Parquet.

use std::fs;
use std::io::Write;
use std::process::{Output, Stdio};

use flate2::write::GzEncoder;
use insta::assert_snapshot;
use parqodec_tools::generate::Case;

use crate::{Place, ROWS, SCHEMA, text};

const TRIPS: &str = "id,zip,fare,day\n1,02134,2.5,2024-02-29\n2,,7,2024-03-01\n";
const TRIP_ROWS: &str = r#"{"id":1,"zip":"02134","fare":2.5,"day":"2024-02-29"}
{"id":2,"zip":null,"fare":7.0,"day":"2024-03-01"}
"#;

fn place_with(files: &[(&str, impl AsRef<[u8]>)]) -> Place {
    let place = Place::new();
    for (name, bytes) in files {
        fs::write(place.path(name), bytes).unwrap();
    }
    place
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn piped(place: &Place, arguments: &str, input: &[u8]) -> Output {
    let mut command = place.command(arguments);
    let command = command.stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    // It may fail before it has read all.
    _ = child.stdin.take().unwrap().write_all(input);
    child.wait_with_output().unwrap()
}

/// The rows that `convert` makes, and its notes.
#[track_caller]
fn converted(place: &Place, arguments: &str) -> (String, String) {
    let output = place.run(&format!("convert {arguments} -o out --force"));
    assert!(output.status.success(), "{}", text(output.stderr));
    (place.ok("cat out --format jsonl"), text(output.stderr))
}

/// Rows of a number and a padding, past what a schema is inferred from, and then `last`.
fn long(header: &str, row: &str, last: &str) -> String {
    let row = row.replace('_', &"x".repeat(1000));
    format!("{header}{}{last}", row.repeat(1200))
}

#[test]
fn the_documents_of_the_dremel_paper_give_its_levels() {
    let records = r#"
    {"DocId": 10, "Links": {"Forward": [20, 40, 60]}, "Name": [
      {"Language": [{"Code": "en-us", "Country": "us"}, {"Code": "en"}], "Url": "http://A"},
      {"Url": "http://B"},
      {"Language": [{"Code": "en-gb", "Country": "gb"}]}]}
    {"DocId": 20, "Links": {"Backward": [10, 30], "Forward": [80]}, "Name": [{"Url": "http://C"}]}"#;
    let place = place_with(&[("r.json", records), ("schema", crate::levels::DOCUMENT)]);
    place.ok("convert r.json --schema schema -o out");
    let mut figure = String::new();
    for column in place.open("out").schema().columns() {
        let entries = place.objects(&format!("levels out --column {}", column.path()));
        let entries = entries
            .iter()
            .map(|e| format!("{} {} {}", e["value"], e["rep"], e["def"]));
        figure += &format!(
            "{}: {}\n",
            column.path(),
            Vec::from_iter(entries).join(", ")
        );
    }
    assert_snapshot!(figure, @r#"
    DocId: 10 0 0, 20 0 0
    Links.Backward: null 0 1, 10 0 2, 30 1 2
    Links.Forward: 20 0 2, 40 1 2, 60 1 2, 80 0 2
    Name.Language.Code: "en-us" 0 2, "en" 2 2, null 1 1, "en-gb" 1 2, null 0 1
    Name.Language.Country: "us" 0 3, null 2 2, null 1 1, "gb" 1 3, null 0 1
    Name.Url: "http://A" 0 2, "http://B" 1 2, null 1 1, "http://C" 0 2
    "#);
}

/// Prints `in.parquet` and its schema, converts them back, and compares the two files.
pub(crate) fn round_trip(place: &Place, format: &str) {
    let schema = place.ok("schema in.parquet");
    fs::write(place.path("schema"), &schema).unwrap();
    let rows = place.ok(&format!("cat in.parquet --format {format}"));
    fs::write(place.path("rows"), &rows).unwrap();
    let output = place.run(&format!(
        "convert rows --from {format} --schema schema -o out"
    ));
    assert!(output.status.success(), "{}", text(output.stderr));
    // `diff` compares the bytes of a Variant, of which one value can have many.
    if schema.contains("(VARIANT") {
        return assert_eq!(place.ok(&format!("cat out --format {format}")), rows);
    }
    let output = place.run("diff in.parquet out");
    assert!(output.status.success(), "{}", text(output.stdout));
}

#[test]
fn printed_rows_convert_to_equal_data() {
    for seed in 0..24 {
        eprintln!("seed {seed}");
        let place = place_with(&[("in.parquet", Case::from_seed(seed).file().unwrap())]);
        round_trip(&place, if seed % 3 == 0 { "csv" } else { "jsonl" });
    }
}

#[test]
fn the_format_is_by_option_then_extension_then_first_byte() {
    let array = format!("\u{feff}\n[{}]", TRIP_ROWS.trim_end().replace('\n', ","));
    let wide = array.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let place = place_with(&[
        ("trips.CSV", TRIPS.into()),
        ("trips.tsv.gz", gzip(&TRIPS.replace(',', "\t"))),
        (
            "members",
            [gzip(&TRIPS[..20]), gzip(""), gzip(&TRIPS[20..])].concat(),
        ),
        ("lines", TRIP_ROWS.into()),
        ("array.txt", array.into_bytes()),
        ("wide", wide),
        ("lines.csv", gzip(TRIP_ROWS)),
        ("brackets.csv", "[a],PAR1\n1,2\n".into()),
        ("commas.tab", "PARENT\nDoe, Jo\n".into()),
    ]);
    for input in [
        "trips.CSV",
        "trips.tsv.gz",
        "members",
        "lines",
        "array.txt",
        "wide",
        "lines.csv --from jsonl",
    ] {
        assert_eq!(
            converted(&place, input),
            (TRIP_ROWS.into(), String::new()),
            "{input}"
        );
    }
    assert_eq!(
        converted(&place, "brackets.csv").0,
        "{\"[a]\":1,\"PAR1\":2}\n"
    );
    assert_eq!(
        converted(&place, "commas.tab").0,
        "{\"PARENT\":\"Doe, Jo\"}\n"
    );
    let note = "note: the input is JSON, so the options for CSV do not apply\n";
    assert_eq!(converted(&place, "lines --null NA").1, note);
    assert!(
        piped(&place, "convert - -o piped", &gzip(TRIPS))
            .status
            .success()
    );
    assert_eq!(place.ok("cat piped --format jsonl"), TRIP_ROWS);
}

#[test]
fn each_option_reaches_its_reader() {
    let place = place_with(&[("schema", "name=a, type=JSON")]);
    for (input, options, rows) in [
        (&b"a:b\n1:2"[..], "--delimiter :", r#"{"a":1,"b":2}"#),
        (
            b"a,b\tc\n1,2\t3",
            "--delimiter tab",
            r#"{"a,b":"1,2","c":3}"#,
        ),
        (b"1\n2", "--header", r#"{"1":2}"#),
        (
            b"title\na",
            "--no-header --skip-lines 1",
            r#"{"column_1":"a"}"#,
        ),
        (b"a\n\"x\"", "--no-quotes", r#"{"a":"\"x\""}"#),
        (b"a\n x ", "--trim", r#"{"a":"x"}"#),
        (b"a, b\nx, y", "--no-trim", r#"{"a":"x","b":" y"}"#),
        (
            b"a,b,c\nNA,-999,1",
            "--null NA --null -999",
            r#"{"a":null,"b":null,"c":1}"#,
        ),
        (
            b"a;b\n1.234,5;1",
            "--decimal-mark comma",
            r#"{"a":1234.5,"b":1}"#,
        ),
        (
            b"a\n01/02/2024",
            "--date-order dmy",
            r#"{"a":"2024-02-01"}"#,
        ),
        (
            b"a\n01/02/2024",
            "--date-order mdy",
            r#"{"a":"2024-01-02"}"#,
        ),
        (b"a\n\xe9", "--charset latin1", r#"{"a":"é"}"#),
        (b"a,b\n1", "--pad-rows --header", r#"{"a":1,"b":null}"#),
        (
            b"a,b\n,\n1,2",
            "--keep-empty-rows",
            r#"{"a":null,"b":null} {"a":1,"b":2}"#,
        ),
        (b"a,b\n,\n1,2", "--skip-empty-rows", r#"{"a":1,"b":2}"#),
        (
            b"a,b\n1,2",
            "--schema schema --ignore-unknown",
            r#"{"a":"1"}"#,
        ),
        (
            br#"{"a":"1","b":2}"#,
            "--schema schema --ignore-unknown --inline-json",
            r#"{"a":"\"1\""}"#,
        ),
    ] {
        fs::write(place.path("text"), input).unwrap();
        let found = converted(&place, &format!("text {options}")).0;
        assert_eq!(found.trim_end().replace('\n', " "), rows, "{options}");
    }
    fs::write(place.path("text"), b"a\n\xe9").unwrap();
    place.fails("convert text -o other", 1, "--charset windows-1252");
    fs::write(
        place.path("text"),
        format!(r#"{{"a":"{}"}}"#, "x".repeat(2 << 20)),
    )
    .unwrap();
    place.fails("convert text -o other --max-row-size 1MiB", 1, "line 1");
}

#[test]
fn an_inferred_schema_can_be_printed() {
    let place = place_with(&[(
        "trips.csv",
        TRIPS.replace("2024-0", "01/0").replace("-", "/20"),
    )]);
    let before = place.files();
    let output = place.run("convert trips.csv --print-schema");
    assert_snapshot!(text([output.stdout, output.stderr].concat()));
    let output = piped(
        &place,
        "convert - --print-schema=tag-list",
        br#"{"n":1} {"n":0.5}"#,
    );
    assert_eq!(
        text(output.stdout),
        "name=n, type=DOUBLE, repetitiontype=OPTIONAL\n"
    );
    assert_eq!(place.files(), before);
    place.fails(
        "convert trips.csv --print-schema -o out",
        2,
        "cannot be used with",
    );
    place.fails("convert trips.csv", 2, "--output");
}

#[test]
fn options_that_name_a_column_win_over_tags_and_those_over_the_rest() {
    let tags = "name=id, type=INT32, encoding=DELTA_BINARY_PACKED, compression=gzip
        name=zip, type=UTF8, repetitiontype=OPTIONAL, omitstats=true
        name=fare, type=DECIMAL, basetype=INT32, precision=5, scale=2, encoding=PLAIN
        name=day, type=DATE";
    let place = place_with(&[("trips.csv", TRIPS), ("tags", tags)]);
    place.ok(
        "convert trips.csv -o out --schema tags --compression zstd --encoding plain --encoding fare=byte-stream-split \
         --bloom-filter day --row-group-rows 1 --set-metadata by=me --set-metadata by=you",
    );
    let reader = place.open("out");
    let describe = |column| {
        let chunk = reader.chunk(1, column).unwrap();
        let stored = chunk.metadata().unwrap();
        let mut encodings = stored.encodings.iter().map(|encoding| encoding.to_string());
        let encoding = encodings.find(|name| name != "RLE").unwrap();
        let (statistics, filter) = (
            stored.statistics.is_some(),
            stored.bloom_filter_offset.is_some(),
        );
        format!(
            "{} {encoding} statistics={statistics} filter={filter}\n",
            stored.codec
        )
    };
    assert_snapshot!(String::from_iter((0..4).map(describe)), @r"
    GZIP DELTA_BINARY_PACKED statistics=true filter=false
    ZSTD PLAIN statistics=false filter=false
    ZSTD BYTE_STREAM_SPLIT statistics=true filter=false
    ZSTD PLAIN statistics=true filter=true
    ");
    assert_eq!(
        reader.footer().key_value_metadata,
        Some(vec![("by", "you").into()])
    );
    place.fails("convert trips.csv -o other --bloom-filter dya", 2, "dya");
    place.fails(
        "convert trips.csv -o other --encoding zip=alp",
        2,
        "cannot encode",
    );
}

#[test]
fn a_late_row_widens_its_column() {
    let csv = long("n,pad\n", "7,_\n", "007,end\n");
    let json = long("", "{\"n\":7,\"pad\":\"_\"}\n", r#"{"n":0.5,"new":true}"#);
    let place = place_with(&[
        ("a.csv", csv.clone().into_bytes()),
        ("a.json.gz", gzip(&json)),
    ]);
    for (input, last) in [
        ("a.csv", r#"{"n":"007","pad":"end"}"#),
        ("a.json.gz", r#"{"n":0.5,"pad":null,"new":true}"#),
    ] {
        place.ok(&format!("convert {input} -o out --force --threads 1"));
        assert_eq!(
            place.ok("cat out --skip 1200 --format jsonl").trim_end(),
            last
        );
        let first = place.read("out");
        place.ok(&format!("convert {input} -o out --force --threads 3"));
        assert!(first == place.read("out"));
    }

    for input in ["-", "/dev/stdin"]
        .into_iter()
        .take(if cfg!(unix) { 2 } else { 1 })
    {
        let output = piped(&place, &format!("convert {input} -o piped"), csv.as_bytes());
        assert_eq!(output.status.code(), Some(1));
        let message = text(output.stderr).replace("/dev/stdin", "standard input");
        assert!(message.starts_with("error: standard input: line 1202, column \"n\": "));
        assert!(
            message.ends_with("save it to a file first, or pass --schema\n"),
            "{message}"
        );
    }
    assert_eq!(place.files(), ["a.csv", "a.json.gz", "in.parquet", "out"]);

    // Keys that come through a pipe serve both attempts.
    #[cfg(unix)]
    {
        let keys = "footer = 000102030405060708090a0b0c0d0e0f";
        fs::write(place.path("keys"), keys).unwrap();
        let output = piped(
            &place,
            "convert a.csv -o locked --encrypt /dev/stdin",
            keys.as_bytes(),
        );
        assert_eq!(text(output.stderr), "");
        assert_eq!(place.ok("count locked --keys keys"), "1201\n");
        place.fails("count locked", 1, "encrypted");
    }
}

#[test]
fn several_inputs_share_one_schema() {
    let place = place_with(&[
        ("a.csv", "n,x\n1,1\n"),
        ("b.csv", "n;x\n02;0.5\n"),
        ("other.csv", "n,y\n1,1\n"),
        ("empty", ""),
        ("a.json", r#"[{"n":1}]"#),
        ("b.json", r#"{"n":"two","x":2}"#),
        (
            "schema",
            "message m { required int32 n; optional double x; }",
        ),
    ]);
    let (rows, notes) = converted(&place, "empty a.csv b.csv");
    assert_eq!(rows, "{\"n\":\"1\",\"x\":1.0}\n{\"n\":\"02\",\"x\":0.5}\n");
    assert_eq!(notes, "note: empty: the input is empty\n");
    let (rows, _) = converted(&place, "a.json b.json");
    assert_eq!(
        rows,
        "{\"n\":\"1\",\"x\":null}\n{\"n\":\"\\\"two\\\"\",\"x\":2}\n"
    );
    let (rows, _) = converted(&place, "a.json a.csv --schema schema");
    assert_eq!(rows, "{\"n\":1,\"x\":null}\n{\"n\":1,\"x\":1.0}\n");
    let (rows, notes) = converted(&place, "a.csv other.csv");
    assert_eq!(
        rows,
        "{\"n\":1,\"x\":1,\"y\":null}\n{\"n\":1,\"x\":null,\"y\":1}\n"
    );
    assert!(
        notes.contains("note: other.csv: there is no column \"x\""),
        "{notes}"
    );
    place.fails(
        "convert a.csv a.json -o bad",
        1,
        "a.json: its format is not",
    );
    place.fails(
        "convert a.json b.json a.csv --schema schema -o bad",
        1,
        "b.json: line 1",
    );
    place.fails(
        "convert a.csv - -o bad",
        1,
        "standard input: a stream can be read only once",
    );
    assert!(!place.path("bad").exists());
}

#[test]
fn what_is_no_text_is_named() {
    let whole = gzip(TRIPS);
    let mut damaged = whole.clone();
    damaged[whole.len() - 5] ^= 1;
    let long = gzip(&Vec::from_iter((0..3000).map(|n| format!("{n}\n"))).concat());
    let place = place_with(&[
        ("book.xlsx", &b"PK\x03\x04\x14\0"[..]),
        ("book.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0"),
        ("empty.csv", b"\xef\xbb\xbf\r\n"),
        ("cut.gz", &whole[..whole.len() - 1]),
        ("late.gz", &long[..long.len() - 20]),
        ("damaged.gz", &damaged),
        ("rows.csv", ROWS.as_bytes()),
        ("trips.json", TRIPS.as_bytes()),
        ("trips.tsv", TRIPS.as_bytes()),
        ("tags", b"name=a, type=INT32\nname=b, typ=INT32"),
        ("schema", SCHEMA.as_bytes()),
    ]);
    let before = place.files();
    let mut messages = String::new();
    for arguments in [
        "in.parquet",
        "book.xlsx",
        "book.xls",
        "empty.csv",
        "cut.gz",
        "late.gz",
        "damaged.gz",
        "rows.csv",
        "trips.json",
        "trips.tsv",
        ".",
        "empty.csv --schema tags",
        "empty.csv --schema in.parquet",
    ] {
        let output = place.run(&format!("convert {arguments} -o out"));
        messages += &format!("{} {}", output.status.code().unwrap(), text(output.stderr));
    }
    assert_snapshot!(messages);
    assert_eq!(place.files(), before);
    let (rows, notes) = converted(&place, "empty.csv --schema schema");
    assert_eq!((&*rows, &*notes), ("", "note: the input is empty\n"));
}

#[test]
fn no_input_is_replaced_and_a_failure_leaves_the_old_output() {
    let bad = ROWS.replace("\"id\":30", "\"id\":null");
    let place = place_with(&[
        ("rows", ROWS),
        ("more", ROWS),
        ("bad", &bad),
        ("schema", SCHEMA),
    ]);
    for output in ["rows", "more", "schema"] {
        let command = format!("convert rows more --schema schema --force -o {output}");
        place.fails(&command, 2, "the output is the input");
    }
    #[cfg(unix)]
    {
        let mut command = place.command("convert - -o rows --force");
        let output = command
            .stdin(fs::File::open(place.path("rows")).unwrap())
            .output();
        assert!(text(output.unwrap().stderr).contains("the output is the input"));
    }
    place.fails("convert rows -o in.parquet", 2, "pass --force");
    place.fails("convert rows -o rows.csv", 2, "the output would be Parquet");
    place.fails(
        "convert bad --schema schema -o in.parquet --force",
        1,
        "bad: line 3",
    );
    assert_eq!(place.ok("cat in.parquet --format jsonl"), ROWS);
    assert_eq!(
        place.files(),
        ["bad", "in.parquet", "more", "rows", "schema"]
    );
}

#[test]
fn a_printed_schema_gives_the_same_rows() {
    let place = Place::new();
    for (input, form) in [
        (r#"{"v":1} {"v":"1"} {"v":"abc"}"#, "message"),
        (r#"{"v":1} {"v":"true"}"#, "json-tags"),
        ("a;b\r\n1;2\r\n;\r\n;\r\n", "tag-list"),
        ("a;b\n-12,5;13.02.2024\n", "message"),
    ] {
        fs::write(place.path("text"), input).unwrap();
        let schema = place.ok(&format!("convert text --print-schema={form}"));
        fs::write(place.path("schema"), schema).unwrap();
        assert_eq!(
            converted(&place, "text --schema schema").0,
            converted(&place, "text").0
        );
    }
}

#[test]
fn likely_mistakes_are_named() {
    let place = place_with(&[
        ("wrapped", r#"{"data":[{"t":1}]}"#),
        ("nan", r#"{"a":"x"} {"a":NaN}"#),
        ("notes.json", "// rows\n{}"),
        ("log", "[2024-01-01] up\n"),
        ("schema", "message m { optional int64 t; }"),
    ]);
    let (_, notes) = converted(&place, "wrapped --schema schema --ignore-unknown");
    assert!(
        notes.contains("no field of the schema has a value"),
        "{notes}"
    );
    place.fails("convert nan -o bad", 1, "cannot hold NaN");
    place.fails("convert notes.json -o bad", 1, "starts with a comment");
    place.fails(
        "schema log",
        1,
        "`parqodec convert`, which also has --print-schema",
    );
    place.fails("cat log", 1, "use `parqodec convert`");
    place.fails("convert log -o bad", 1, "--from csv");
    place.fails(
        "convert log --print-schema json-tags",
        2,
        "--print-schema=json-tags",
    );
    fs::write(
        place.path("schema"),
        place.ok("convert wrapped --print-schema=jsonl"),
    )
    .unwrap();
    place.fails(
        "convert wrapped --schema schema -o bad",
        2,
        "cannot be read back",
    );
}

#[test]
fn what_the_first_rows_leave_open_is_settled_by_all() {
    let place = place_with(&[
        ("a.csv", long("d,pad\n", "01/02/2024,_\n", "13/02/2024,x\n")),
        (
            "a.tsv",
            long("kg\tn\tpad\n", "1,250\t1.500\t_\n", "1,5\t2.500\tx\n"),
        ),
    ]);
    for (input, first) in [
        ("a.csv", r#""d":"2024-02-01""#),
        ("a.tsv", r#""n":"1.500""#),
    ] {
        assert!(converted(&place, input).0.contains(first), "{input}");
    }
}
