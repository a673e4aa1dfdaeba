//! `meta`, `count`, `size`, `pages`, `dict`, `stats` and `completions`, beyond their snapshots.

use std::fs;

use parqodec::format::Statistics;
use parqodec::{BatchRef, ByteArrays, ColumnOptions, Encoding, EncodingChoice, WriteOptions};
use serde_json::{Value, json};

use crate::{Place, text};

fn field(objects: &[Value], key: &str) -> Value {
    objects.iter().map(|object| object[key].clone()).collect()
}

#[test]
fn many_columns_and_row_groups_fit_one_screen() {
    let (place, narrow, wide) = (Place::new(), Vec::from_iter(0..40), [7_i64; 40]);
    let fields = String::from_iter((0..100).map(|n| format!("required int32 c{n};")));
    let mut batches = vec![BatchRef::new(&narrow); 100];
    batches.push(BatchRef::new(&wide));
    let options = WriteOptions::new()
        .row_group_rows(2)
        .encoding(Encoding::Plain);
    let schema = format!("message m {{ {fields} required int64 large; }}");
    place.write(&schema, &options, &batches);

    let meta = place.ok("meta in.parquet");
    let rows = meta
        .split_once("The 10 largest of 101 columns:\n")
        .unwrap()
        .1;
    let words = |line| Vec::from_iter(rows.lines().nth(line).unwrap().split_whitespace());
    assert_eq!(
        (words(1)[0], &words(2)[4..]),
        ("large", &["0", "0", "39"][..])
    );
    assert!(meta.lines().count() <= 30, "{meta}");
    let size = place.ok("size in.parquet");
    assert!(size.lines().nth(1).unwrap().starts_with("large "));
    assert!(size.lines().count() <= 30 && size.contains("(81 more columns)"));
    assert_eq!(place.objects("size in.parquet").len(), 101 + 1);
    assert_eq!(
        place.ok("count in.parquet --where c5>=31 --threads 3"),
        "9\n"
    );
}

#[test]
fn the_summary_leaves_out_bounds_that_one_chunk_lacks() {
    let place = Place::new();
    let id = || {
        let table = place.ok("meta in.parquet");
        let line = table.lines().find(|line| line.starts_with("id "));
        Vec::from_iter(line.unwrap().split_whitespace().skip(4)).join(" ")
    };
    assert_eq!(id(), "0 1 30");
    place.edit_footer(|footer| {
        let metadata = footer.row_groups[1].columns[0].meta_data.as_mut();
        metadata.unwrap().statistics = None;
    });
    assert_eq!(id(), "0");
}

#[test]
fn dict_counts_uses_and_tells_of_a_fallback() {
    let (place, schema) = (Place::new(), "message m { required int32 day (DATE); }");
    let options = WriteOptions::new()
        .page_rows(4)
        .encoding(EncodingChoice::Dictionary);
    place.write(schema, &options, &[BatchRef::new(&[0, 1, 1, 2, 1, 2])]);
    let entries = place
        .objects("dict in.parquet --most-used --limit 2")
        .split_off(1);
    assert_eq!(
        field(&entries, "value"),
        json!(["1970-01-02", "1970-01-03"])
    );
    assert_eq!(field(&entries, "uses"), json!([3, 2]));

    let days = Vec::from_iter(0..10_000);
    let options = options.page_rows(1000).dictionary_size(10_000);
    place.write(schema, &options, &[BatchRef::new(&days)]);
    let pages = field(&place.objects("pages in.parquet"), "encoding");
    let keyed = (pages.as_array().unwrap().iter()).filter(|name| *name == "RLE_DICTIONARY");
    let heading = &place.objects("dict in.parquet")[0];
    assert_eq!(heading["keyed_pages"], keyed.count());
    assert!(heading["keyed_pages"].as_u64() < heading["data_pages"].as_u64());
}

#[test]
fn each_unsafe_bound_has_its_reason() {
    let bound = |n: i64| Some(n.to_le_bytes().to_vec());
    for (min_value, max_value, null_count, reason) in [
        (bound(9), bound(1), None, "min is above max"),
        (bound(1), None, None, "only one bound is stored"),
        (Some(vec![1]), bound(2), None, "NaN or malformed"),
        (bound(1), bound(2), Some(1), "the counts cannot be true"),
    ] {
        let place = Place::new();
        place.edit_footer(|footer| {
            let metadata = footer.row_groups[0].columns[0].meta_data.as_mut();
            metadata.unwrap().statistics = Some(Statistics {
                min_value,
                max_value,
                null_count,
                ..Statistics::default()
            });
        });
        assert_eq!(place.objects("stats in.parquet")[0]["reasons"][0], reason);
    }

    let place = Place::new();
    place.edit_footer(|footer| {
        footer.column_orders = None;
        footer.row_groups[1].num_rows = 9;
    });
    let lines = place.objects("stats in.parquet --column title --only index");
    assert_eq!(lines[0]["reasons"][0], "the footer states no usable order");
    assert_eq!(
        lines[1]["reasons"],
        json!(["the page index contradicts itself or its chunk"])
    );
}

#[test]
fn what_pruning_rejects_is_unsafe() {
    let (place, numbers) = (Place::new(), Vec::from_iter(1000..1300_i64));
    let options =
        (WriteOptions::new().page_rows(100)).column(0, ColumnOptions::new().bloom_filter(0.001));
    place.write(
        "message m { required int64 n; }",
        &options,
        &[BatchRef::new(&numbers)],
    );
    let reasons = |only| {
        field(
            &place.objects(&format!("stats in.parquet --only {only}")),
            "reasons",
        )
    };
    let answer = || {
        field(
            &place.objects("stats in.parquet --column n --probe 1100"),
            "answer",
        )
    };
    assert_eq!(reasons("index,bloom"), json!([[], [], [], []]));
    assert_eq!(answer(), json!(["maybe present"]));

    let mut file = place.read("in.parquet");
    let reader = parqodec::Reader::from_bytes(file.clone()).unwrap();
    let chunk = reader.chunk(0, 0).unwrap();
    let end = chunk.bloom_filter_range().unwrap().unwrap().end as usize;
    file[end - chunk.sound_bloom_filter().unwrap().unwrap().size()..end].fill(0);
    // The last before the footer is the column index's.
    let mut words = file[..reader.data_end() as usize].windows(8);
    let max = words.rposition(|bytes| bytes == 1299_i64.to_le_bytes());
    file[max.unwrap()..][..8].copy_from_slice(&1250_i64.to_le_bytes());
    fs::write(place.path("in.parquet"), file).unwrap();
    assert_eq!(
        reasons("bloom"),
        json!([["the filter contradicts its chunk"]])
    );
    assert_eq!(answer(), json!(["unsafe filter"]));
    assert_eq!(
        reasons("index")[0][0],
        "the page index contradicts itself or its chunk"
    );
    assert!(
        place
            .ok("stats in.parquet --only bloom")
            .contains("(unsafe)")
    );
}

#[test]
fn a_column_index_alone_numbers_pages_as_pages_does() {
    for (encoding, expected) in [
        (EncodingChoice::Dictionary, [1, 2]),
        (Encoding::Plain.into(), [0, 1]),
    ] {
        let place = Place::new();
        let options = WriteOptions::new().page_rows(2).encoding(encoding);
        place.write(
            "message m { required int32 n; }",
            &options,
            &[BatchRef::new(&[1, 2, 1, 2])],
        );
        place.edit_footer(|footer| {
            let chunk = &mut footer.row_groups[0].columns[0];
            (chunk.offset_index_offset, chunk.offset_index_length) = (None, None);
        });
        let lines = place.objects("stats in.parquet --only index");
        assert_eq!(field(&lines, "page"), json!(expected));
    }
}

#[test]
fn an_empty_row_group_needs_no_chunks() {
    let place = Place::new();
    place.edit_footer(|footer| {
        footer.num_rows -= footer.row_groups[1].num_rows;
        footer.row_groups[1].num_rows = 0;
        footer.row_groups[1].columns.clear();
    });
    let table = place.ok("meta in.parquet --chunks");
    assert!(
        table.contains("row group 1: 0 rows") && !table.contains("unreadable"),
        "{table}"
    );
}

#[test]
fn probes_are_written_as_cat_prints_them() {
    let (place, word) = (Place::new(), ByteArrays::from_strs(["it's"]).unwrap());
    let schema = "message m { required binary s (STRING); required binary b; required double x;
        repeated int32 price (DECIMAL(9,2)); }";
    let price = BatchRef::new(&[150])
        .with_repetition(&[0])
        .with_definition(&[1]);
    let batches = [
        BatchRef::new(&word),
        BatchRef::new(&word),
        BatchRef::new(&[-0.0]),
        price,
    ];
    let with_filter = |options: WriteOptions, column: usize| {
        options.column(column, ColumnOptions::new().bloom_filter(0.001))
    };
    place.write(
        schema,
        &(0..4).fold(WriteOptions::new(), with_filter),
        &batches,
    );
    for (column, present, absent) in [
        ("s", "it's", "NULL"),
        ("s", "'it''s'", "'''it''s'''"),
        ("b", "69742773", "00"),
        ("b", "x'69742773'", "'its'"),
        ("x", "0", "1"),
        ("price", "1.5", "1.51"),
    ] {
        let line = format!("stats in.parquet --column {column} --probe {present} --probe {absent}");
        assert_eq!(
            field(&place.objects(&line), "answer"),
            json!(["maybe present", "absent"])
        );
    }
    assert!(
        place
            .ok("stats in.parquet --column x --probe NaN")
            .contains("cannot tell")
    );
    place.fails("stats in.parquet --column b --probe it's", 2, "hexadecimal");
    place.fails("stats in.parquet --column b --probe '00'", 2, "ambiguous");
    place.fails("stats in.parquet --probe 1", 2, "--column");
}

#[test]
fn encrypted_files_add_up_with_all_keys_or_some() {
    let place = Place::new();
    let (footer, price) = ("01".repeat(16), "02".repeat(16));
    fs::write(place.path("main"), format!("footer = {footer}")).unwrap();
    let all = format!("footer = {footer}\ncolumn price = {price}\ncolumn votes = {price}");
    fs::write(place.path("all"), all).unwrap();
    place.ok("rewrite in.parquet -o a --encrypt all --bloom-filter price");

    let total = place.objects("size a --keys all").pop().unwrap();
    assert_eq!(
        json!([total["gaps"], total["overlap"], total["unreadable"]]),
        json!([0, 0, 0])
    );
    for (command, key) in [
        ("pages", "nulls"),
        ("dict", "value"),
        ("stats --only index", "max"),
    ] {
        let [plain, decrypted] = ["in.parquet", "a --keys all"].map(|file| {
            field(
                &place.objects(&format!("{command} {file} --column votes")),
                key,
            )
        });
        assert_eq!(plain, decrypted);
        place.fails(&format!("{command} a --keys main"), 1, "pass --keys");
    }
    place.ok("stats a --keys all");
    let output = place.run("size a --keys main");
    assert_eq!(output.status.code(), Some(1));
    assert!(text(output.stdout).contains("(total)") && text(output.stderr).contains("pass --keys"));
}

#[test]
fn lines_before_damage_are_printed() {
    let place = Place::new();
    let offset = place.objects("pages in.parquet --column votes")[0]["offset"].as_u64();
    let mut file = place.read("in.parquet");
    file[offset.unwrap() as usize] = 0xff;
    fs::write(place.path("in.parquet"), file).unwrap();
    for command in ["pages", "dict", "stats", "size"] {
        let output = place.run(&format!("{command} in.parquet"));
        assert_eq!(output.status.code(), Some(1), "{command}");
        assert!(text(output.stdout).contains("price.since"), "{command}");
        assert!(text(output.stderr).contains("column votes"), "{command}");
    }
    place.ok("pages in.parquet --limit 4");
}

#[test]
fn completions_know_the_commands_and_their_options() {
    let place = Place::new();
    for shell in ["bash", "zsh", "fish", "PowerShell", "elvish"] {
        let script = place.ok(&format!("completions {shell}"));
        assert!(
            script.contains("salvage") && script.contains("most-used"),
            "{shell}"
        );
    }
    place.fails("completions sh", 2, "bash");
}

#[test]
#[cfg(target_os = "linux")]
fn bash_completes_files_only_where_one_belongs() {
    let place = Place::new();
    fs::write(place.path("script"), place.ok("completions bash")).unwrap();
    let offers = |words: &str| {
        let line = format!(
            r#"source ./script; COMP_WORDS=(parqodec {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _parqodec_or_files parqodec "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
            echo "${{#COMPREPLY[@]}}:${{COMPREPLY[*]}}""#
        );
        let mut bash = std::process::Command::new("bash");
        let output = bash.args(["-c", &line]).current_dir(&place.0).output();
        crate::text(output.unwrap().stdout)
    };
    // Bash lists files if it is offered nothing.
    assert_eq!(offers("cat ''"), "0:\n");
    assert_eq!(offers("rewrite a --compression ''"), "1:\n");
    assert_eq!(offers("cat a --keys in"), "1:in.parquet\n");
    assert_eq!(offers("cat --wh"), "1:--where\n");
    assert!(offers("''").contains("salvage") && offers("completions ''").contains("zsh"));
}
