use parqodec::format::{CompressionCodec, SortingColumn};
use parqodec::{BatchRef, ByteArrays, WriteOptions};
use serde_json::json;

use crate::{Place, ROWS, SCHEMA};

#[test]
fn every_help_has_an_example() {
    let place = Place::new();
    let help = place.ok("--help");
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = lines.map_while(|line| line.split_whitespace().next());
    let commands = Vec::from_iter(names.filter(|&name| name != "help"));
    assert!(commands.contains(&"schema") && commands.contains(&"completions"));
    for command in commands {
        let help = place.ok(&format!("{command} --help"));
        let example = format!("Examples:\n  parqodec {command} ");
        assert!(help.contains(&example), "{command} has no example");
    }
    assert!(help.contains("Examples:"));
}

#[test]
fn schema() {
    let place = Place::new();
    assert_eq!(place.ok("schema in.parquet"), SCHEMA);
    let columns = place.objects("schema in.parquet");
    let amount = json!({
        "index": 2, "column": "price.amount", "path": ["price", "amount"],
        "physical_type": "INT32", "logical_type": "DECIMAL(9,2)", "repetition": "required",
        "max_repetition_level": 0, "max_definition_level": 1, "field_id": null,
    });
    assert_eq!((columns.len(), &columns[2]), (5, &amount));
    assert_eq!(columns[0]["field_id"], 1);
}

#[test]
fn cat_in_every_format() {
    let place = Place::new();
    assert_eq!(place.ok("cat in.parquet --format JSONL"), ROWS);
    let table = r#"id  title      price                                    votes
 1  =SUM(1,2)  {"amount":"1.50","since":"1970-01-01"}   [3,4]
 2  ""         null                                     []
30  null       {"amount":"-0.05","since":"2024-02-29"}  [5]
"#;
    assert_eq!(place.ok("cat in.parquet"), table);
    let csv = r#"id,title,price,votes
1,"=SUM(1,2)","{""amount"":""1.50"",""since"":""1970-01-01""}","[3,4]"
2,"",,"[]"
30,,"{""amount"":""-0.05"",""since"":""2024-02-29""}","[5]"
"#;
    assert_eq!(place.ok("cat in.parquet --format csv"), csv);
    let spreadsheet = place.ok("cat in.parquet --format Spreadsheet --column title");
    assert_eq!(spreadsheet, "\"title\"\n\"'=SUM(1,2)\"\n\"\"\n\n");
}

#[test]
fn cat_selects_columns_and_rows() {
    let place = Place::new();
    for (options, rows) in [
        (
            "--column price --row-group 1",
            json!([{"price": {"amount": "-0.05", "since": "2024-02-29"}}]),
        ),
        (
            "--column price.amount --column 0 --limit 1",
            json!([{"id": 1, "price": {"amount": "1.50"}}]),
        ),
        ("--column id --skip 1", json!([{"id": 2}, {"id": 30}])),
        (
            "--column id --row-group 1 --row-group 0 --skip 1 --limit 1",
            json!([{"id": 2}]),
        ),
        ("--limit 0", json!([])),
        ("--skip 9", json!([])),
    ] {
        assert_eq!(
            json!(place.objects(&format!("cat in.parquet {options}"))),
            rows
        );
    }
}

#[test]
fn a_table_aligns_wide_characters_and_shortens_long_values() {
    let place = Place::new();
    let values = ByteArrays::from_strs(["日本", "null", &"é".repeat(300)]).unwrap();
    let schema = "message m { required binary s (STRING); required int32 n; }";
    let batches = [BatchRef::new(&values), BatchRef::new(&[1, 2, 3])];
    place.write(schema, &WriteOptions::new(), &batches);
    assert_eq!(
        place.ok("cat in.parquet --limit 2"),
        "s       n\n日本    1\n\"null\"  2\n"
    );
    let last = format!("\n{}…  3\n", "é".repeat(200));
    assert!(place.ok("cat in.parquet").ends_with(&last));
}

#[test]
fn a_long_table_has_every_row() {
    let (place, numbers) = (Place::new(), Vec::from_iter(0..2500));
    let schema = "message m { required int32 n; }";
    place.write(schema, &WriteOptions::new(), &[BatchRef::new(&numbers)]);
    let table = place.ok("cat in.parquet");
    let printed = table
        .lines()
        .skip(1)
        .map(|n| n.trim().parse::<i32>().unwrap());
    assert!(printed.eq(numbers));
}

#[test]
fn levels() {
    let place = Place::new();
    let lines = r#"{"rep":0,"def":1,"value":3}
{"rep":1,"def":1,"value":4}
{"rep":0,"def":0,"value":null}
{"rep":0,"def":1,"value":5}
"#;
    assert_eq!(
        place.ok("levels in.parquet --column votes --format jsonl"),
        lines
    );
    let flat = place.objects("levels in.parquet --column id --row-group 1");
    assert_eq!(flat, [json!({"rep": 0, "def": 0, "value": 30})]);
}

#[test]
fn scan() {
    let place = Place::new();
    let lines = place.objects("scan in.parquet --threads 2");
    let counts = |line: &serde_json::Value| {
        json!([line["column"], line["rows"], line["values"], line["nulls"]])
    };
    assert_eq!(counts(&lines[1]), json!(["title", 3, 2, 1]));
    assert_eq!(counts(&lines[5]), json!([null, 3, 12, 4]));
    let file = &place.objects("meta in.parquet")[0];
    assert_eq!(lines[5]["bytes"], file["compressed_size"]);
    assert_eq!(lines[5]["simd"], parqodec::encodings::simd_level());

    let table = place.ok("scan in.parquet --column votes --row-group 0 --threads 1");
    let words = |line| Vec::from_iter(table.lines().nth(line).unwrap().split_whitespace().take(4));
    assert_eq!(
        [words(1), words(2)],
        [["votes", "2", "2", "1"], ["(total)", "2", "2", "1"]]
    );
    assert_eq!(words(4), ["1", "thread,", "SIMD", "level"]);
}

#[test]
fn meta() {
    let place = Place::new();
    place.edit_footer(|footer| {
        let sorting = SortingColumn {
            column_idx: 0,
            descending: true,
            nulls_first: false,
        };
        footer.row_groups[1].sorting_columns = Some(vec![sorting]);
    });
    let lines = place.objects("meta in.parquet");
    assert_eq!(lines.len(), 1 + 2 * (1 + 5));
    let file = &lines[0];
    assert_eq!(
        json!([file["rows"], file["columns"], file["row_groups"]]),
        json!([3, 5, 2])
    );
    assert_eq!(file["size"], place.read("in.parquet").len());
    assert_eq!(
        file["key_value_metadata"],
        json!([{"key": "note", "value": "n".repeat(100)}])
    );
    assert_eq!(lines[7]["sorting_columns"][0]["column"], "id");

    let chunk = &place.objects("meta in.parquet --column price.since --row-group 1")[2];
    let facts = ["column", "codec", "values", "min", "max"].map(|key| &chunk[key]);
    assert_eq!(
        json!(facts),
        json!(["price.since", "UNCOMPRESSED", 1, "2024-02-29", "2024-02-29"])
    );

    let table = place.ok("meta in.parquet --chunks");
    let note = format!("metadata    note = {}…\n", "n".repeat(60));
    for part in [
        "rows        3\n",
        &note,
        "row group 1: 1 row, ",
        "sorted by id descending\n",
        " -0.05 ",
    ] {
        assert!(table.contains(part), "{part} is not in {table}");
    }
}

#[test]
fn meta_marks_unsafe_statistics() {
    let place = Place::new();
    let id = || place.objects("meta in.parquet --column id").remove(2);
    assert_eq!(id()["unsafe"], json!([]));
    assert!(!place.ok("meta in.parquet --column id").contains("unsafe"));
    place.edit_footer(|footer| {
        let metadata = footer.row_groups[0].columns[0].meta_data.as_mut().unwrap();
        metadata.statistics.as_mut().unwrap().min_value = Some(9_i64.to_le_bytes().into());
    });
    assert_eq!(
        json!([id()["min"], id()["unsafe"]]),
        json!([9, ["min", "max"]])
    );
    assert!(place.ok("meta in.parquet --chunks").contains("9 (unsafe)"));
    assert_eq!(
        place
            .ok("meta in.parquet --chunks")
            .matches("\n(unsafe): ")
            .count(),
        1
    );
}

#[test]
fn meta_goes_on_past_unreadable_chunks() {
    let place = Place::new();
    place.edit_footer(|footer| {
        footer.row_groups[0].columns.pop();
        let chunks = &mut footer.row_groups[1].columns;
        chunks[0].meta_data = None;
        chunks[1].meta_data.as_mut().unwrap().codec = CompressionCodec(99);
    });
    let lines = place.objects("meta in.parquet");
    let failed: Vec<_> = lines.iter().map(|line| line["error"].is_string()).collect();
    assert_eq!(
        failed,
        [false, true, false, true, true, false, false, false]
    );
    assert_eq!(lines[7]["max"], 5);
    assert_eq!(
        place
            .ok("meta in.parquet --chunks")
            .matches("unreadable: ")
            .count(),
        3
    );
}

#[test]
fn no_text_from_the_file_reaches_a_terminal_raw() {
    let (place, hostile) = (Place::new(), "a\u{1b}[2J\u{9b}\u{202e}\r");
    let values = ByteArrays::from_strs([hostile]).unwrap();
    let schema = format!("message {hostile:?} {{ required binary {hostile:?} (STRING); }}");
    place.write(&schema, &WriteOptions::new(), &[BatchRef::new(&values)]);
    place.edit_footer(|footer| {
        footer.created_by = Some(hostile.into());
        footer.row_groups[0].sorting_columns = Some(vec![SortingColumn::default()]);
        footer.key_value_metadata = Some(vec![(hostile, hostile).into()]);
    });
    let mut outputs = Vec::new();
    for command in [
        "schema",
        "meta",
        "meta --chunks",
        "size",
        "pages",
        "dict",
        "stats",
        "levels --column 0",
        "cat",
        "scan",
    ] {
        for format in ["table", "jsonl"] {
            outputs.push(place.ok(&format!("{command} in.parquet --format {format}")));
        }
    }
    for arguments in ["cat X", "cat in.parquet --column X!", "cat in.parquet X"] {
        outputs.push(crate::text(
            place.run(&arguments.replace('X', hostile)).stderr,
        ));
    }
    for output in outputs {
        assert!(output.contains("202e"), "{output:?}");
        assert!(
            !output.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']),
            "{output:?}"
        );
    }
}

#[test]
fn a_variant_prints_as_its_value_unless_leaves_are_chosen() {
    let place = Place::new();
    let schema = "message m { required group v (VARIANT(1)) {
        required binary metadata; optional binary value; optional int32 typed_value; } }";
    let metadata = ByteArrays::from_strs(&["\x01\0\0"; 2][..]).unwrap();
    let value = ByteArrays::from_strs(["\x09=\x1b"]).unwrap();
    let batches = [
        BatchRef::new(&metadata),
        BatchRef::new(&value).with_definition(&[0, 1]),
        BatchRef::new(&[7]).with_definition(&[1, 0]),
    ];
    place.write(schema, &WriteOptions::new(), &batches);
    assert_eq!(
        place.objects("cat in.parquet --column v"),
        [json!({"v": 7}), json!({"v": "=\u{1b}"})]
    );
    assert!(place.ok("cat in.parquet").contains(r#""=\u001b""#));
    assert_eq!(
        place.objects("cat in.parquet --column v.value")[1],
        json!({"v": {"value": "093d1b"}})
    );
    assert_eq!(
        place.objects("levels in.parquet --column v.value")[1]["value"],
        "093d1b"
    );
}
