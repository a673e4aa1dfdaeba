use parqodec_records::flow::drain;
use parqodec_records::{CsvReadOptions, CsvReader};

use super::{assert_mentions, inferred, options, plain};

const CLEAN: &str = "id,name,price\n1,Zoë,1234.5\n2,\"a,;|\"\"\",\n";
const ROWS: &str = r#"{"id":1,"name":"Zoë","price":1234.5} {"id":2,"name":"a,;|\"","price":null}"#;

/// The clean file with another delimiter.
fn with(delimiter: &str) -> String {
    (CLEAN.replace(",;", "<").replace(',', delimiter)).replace('<', ",;")
}

#[test]
fn other_dialects_give_the_rows_of_a_clean_file() {
    let texts = [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\r\r\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n,,\n \n"),
        format!("\n,,\n{CLEAN}"),
        format!(",{}", CLEAN.replace('\n', "\n,")),
        with(";"),
        with("\t"),
        with("|"),
        with(", "),
        with("  ;  "),
        with(";").replace("1234.5", "1234,5"),
        with(";").replace("1234.5", "1.234,5"),
        with(";").replace("1234.5", "1\u{a0}234,5"),
        CLEAN.replace("1234.5", "\"1,234.5\""),
        format!("sep=:\n{}", with(":")),
        format!("Prices\n{CLEAN}"),
        format!("Prices, net\n\n{CLEAN}"),
        format!("# one\n# two, three\n{CLEAN}"),
        format!("Prices, net;;\nof May;;\n;;\n{}", with(";")),
    ];
    for text in texts {
        assert_eq!(plain(&text), ROWS, "{text:?}");
    }
}

#[test]
fn encodings_come_from_a_mark_or_an_option() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let text = Vec::from_iter(format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes));
        assert_eq!(plain(&text), ROWS);
        assert_mentions(&plain(&text[2..]), &["line 1", "--charset utf-16le"]);
    }
    let marked = inferred(
        format!("\u{feff}{CLEAN}"),
        &options(|it| it.charset = Some("latin1".into())),
    );
    assert_eq!(marked.0, ROWS);
    let long = format!("\u{feff}a\n{}", "é😀\n".repeat(9000));
    assert!(
        plain(Vec::from_iter(
            long.encode_utf16().flat_map(u16::to_le_bytes)
        )) == plain(&long)
    );
    let latin = Vec::from_iter(CLEAN.chars().map(|c| c as u8));
    let named = |name: &str| inferred(&latin, &options(|it| it.charset = Some(name.into()))).0;
    assert_eq!(named("latin1"), ROWS);
    assert_mentions(&named("utf-8"), &["line 2", "not UTF-8"]);
    assert_mentions(&named("klingon"), &["--charset", "klingon"]);
    assert_mentions(&plain(&latin), &["line 2", "--charset"]);
    assert_mentions(&plain(b"\n\xe9,b\n1,2\n"), &["line 2", "--charset"]);
}

#[test]
fn bytes_that_an_encoding_does_not_allow_name_their_line() {
    let cases: [(&[u8], _); 5] = [
        (b"\xff\xfea\0\n\0x\0\0\xd8y\0", None),
        (b"\xfe\xff\0a\0\n\0z\0", None),
        (b"a\n\x82\n", Some("shift_jis")),
        (b"a\nx\x82", Some("shift_jis")),
        (b"\xef\xbb\xbfa\ncaf\xe9", Some("latin1")),
    ];
    for (text, charset) in cases {
        let (error, _) = inferred(text, &options(|it| it.charset = charset.map(Into::into)));
        assert_mentions(&error, &["line 2", "not valid in the encoding"]);
    }
}

#[test]
fn a_line_that_may_be_a_row_is_never_dropped() {
    let rows = |text, options| inferred(text, &options).0.matches('{').count();
    for text in [
        "Alice,,\nBob,30,NYC\nCarl,25,LA\n",
        "Alice,,\nBob,unknown,NYC\nCarl,25,LA\n",
        "Alice,,\n\nBob,x,NYC\n\nCarl,25,LA\n",
        "Alice,,\n,,\nBob,x,NYC\nCarl,y,LA\n",
        "Alice,NYC,\nBob,LA,30\nCarl,LA,25\n",
    ] {
        assert_mentions(
            &plain(text),
            &["line 1: \"Alice,", "--no-header", "--skip-lines"],
        );
        assert_eq!(rows(text, options(|it| it.header = Some(false))), 3);
    }
    let short = "Alice\nBob,unknown,NYC\nCarl,25,LA\n";
    assert_mentions(
        &inferred(short, &options(|it| it.pad_rows = true)).0,
        &["line 1", "--no-header"],
    );
    assert_eq!(
        rows(
            short,
            options(|it| (it.pad_rows, it.header) = (true, Some(false)))
        ),
        3
    );

    let titled = "People,,\nname,age,city\nCarl,25,LA\n";
    assert_mentions(&plain(titled), &["for a title --skip-lines 1,"]);
    assert_eq!(rows(titled, options(|it| it.skip_lines = Some(1))), 1);
    assert_eq!(rows(titled, options(|it| it.header = Some(true))), 1);
}

#[test]
fn cells_are_bounded_as_well_as_bytes() {
    let header = |count| Vec::from_iter((0..count).map(|n| format!("c{n}"))).join(",");
    assert_mentions(&plain(header(20_001)), &["over 20000 columns", "--schema"]);
    let padded = format!("{}\n{}", header(2000), "1\n".repeat(9000));
    let options =
        options(|it| (it.pad_rows, it.header, it.skip_lines) = (true, Some(true), Some(0)));
    assert_mentions(&inferred(padded, &options).0, &["100 nulls", "--schema"]);

    let fields = String::from_iter((0..2000).map(|n| format!("optional int32 c{n};")));
    let text = format!("c0\r\n{}x\r\n", "1\r\n".repeat(2500));
    let schema = format!("message m {{ {fields} }}").parse().unwrap();
    let mut rows = CsvReader::with_schema(text.as_bytes(), schema, &options).unwrap();
    let mut sizes = Vec::new();
    let error = drain(&mut rows, |batches| {
        sizes.push(batches[0].values.len());
        Ok(())
    });
    assert_eq!(sizes, [(1 << 22) / 2000]);
    assert_mentions(&error.unwrap_err().to_string(), &["line 2502"]);
}

#[test]
fn what_is_detected_is_exposed_and_noticed() {
    let text = format!("Prices\r\n\r\n{};;\n", with(";"));
    let rows = CsvReader::new(text.as_bytes(), &CsvReadOptions::default()).unwrap();
    assert_eq!(rows.dialect().delimiter, b';');
    assert_eq!(rows.dialect().skipped_lines, ["Prices", ""]);
    assert_eq!(
        rows.dialect().header.as_ref().unwrap(),
        &["id", "name", "price"]
    );
    let (_, notices) = super::outcome(Ok(rows));
    assert_mentions(&notices, &["line 3", "--skip-lines", "1 empty row"]);
    assert_eq!(inferred(CLEAN, &CsvReadOptions::default()).1, "");
}

#[test]
fn every_column_gets_a_name_of_its_own() {
    assert_eq!(
        plain("a,,a,a_2,column_2\n1,2,3,4,5\n"),
        r#"{"a":1,"column_2_2":2,"a_3":3,"a_2":4,"column_2":5}"#
    );
    let (rows, notices) = inferred("1,x\n2,y\n", &CsvReadOptions::default());
    assert_eq!(
        rows,
        r#"{"column_1":1,"column_2":"x"} {"column_1":2,"column_2":"y"}"#
    );
    assert_mentions(&notices, &["--header"]);
    let header = |has| options(|it| it.header = Some(has));
    assert_eq!(
        inferred("1,x\n2,y\n", &header(true)).0,
        r#"{"1":2,"x":"y"}"#
    );
    assert_eq!(inferred("x\n", &header(false)).0, r#"{"column_1":"x"}"#);
    let (rows, _) = inferred("1,,\n2,unknown,x\n3,5,y\n4,6,z\n", &header(false));
    assert_eq!(rows.matches('{').count(), 4);
    assert_eq!(plain("a,b\n"), "");
    assert_mentions(&plain("\n\n"), &["no header"]);
}

#[test]
fn a_column_that_holds_delimiters_is_not_taken_for_a_table() {
    assert_eq!(
        plain("tags\na|b\nc|d\n"),
        r#"{"tags":"a|b"} {"tags":"c|d"}"#
    );
    assert_eq!(plain("n,tags\n1,a;b;c\n"), r#"{"n":1,"tags":"a;b;c"}"#);
    assert_mentions(&plain("name\nDoe, J\nRoe, R\n"), &["line 2", "--delimiter"]);
    assert_mentions(&plain("price\n1,5\n2,5\n"), &["line 2", "--delimiter"]);
}

#[test]
fn stray_quotes_are_text_or_an_error() {
    assert_eq!(
        plain("a,b\n5\" nail,\"x\r\ny\"\n"),
        r#"{"a":"5\" nail","b":"x\r\ny"}"#
    );
    assert_eq!(
        plain("a\tb\n\"Hi\" he said\t2\"\n"),
        r#"{"a":"\"Hi\" he said","b":"2\""}"#
    );
    let open = "a\tb\nx\t\"y\nz\tw\n";
    assert_mentions(&plain(open), &["line 2", "never closed", "--no-quotes"]);
    assert_mentions(
        &plain(format!("{open}v\t\"u\n")),
        &["line 2", "--no-quotes"],
    );
    assert_mentions(
        &plain("a,b\n\"x\\\"y\\\"\",1\n"),
        &["line 2", "not doubled"],
    );
    assert_mentions(&plain("\"a,b\n1,2\n"), &["line 1", "never closed"]);
    assert_eq!(
        inferred(open, &options(|it| it.quotes = Some(false))).0,
        r#"{"a":"x","b":"\"y"} {"a":"z","b":"w"}"#
    );
}

#[test]
fn an_unclosed_quote_costs_no_more_than_the_row_limit() {
    use std::io::{Read, repeat};
    let endless = b"a,b\n1,2\n3,\"x\n".chain(repeat(b'y'));
    let rows = CsvReader::new(endless, &options(|it| it.max_row_size = 1 << 20));
    assert_mentions(
        &super::outcome(rows).0,
        &["line 3", "1048576", "--max-row-size"],
    );
}

#[test]
fn ragged_rows_name_their_line() {
    let short = "a,b,c\r\"x\",2,3\r4,5\r";
    assert_mentions(&plain(short), &["line 3", "3 cells", "not 2", "--pad-rows"]);
    assert_eq!(
        inferred(short, &options(|it| it.pad_rows = true)).0,
        r#"{"a":"x","b":2,"c":3} {"a":"4","b":5,"c":null}"#
    );
    assert_mentions(
        &plain("a,b\n\"x\ny\",2\n3,4,5\n"),
        &["line 4", "not 3", "--delimiter"],
    );
}

#[test]
fn spaces_around_text_are_kept_unless_the_header_has_them() {
    let text = "a,b\n x , 1 \n y ,  \n";
    assert_eq!(plain(text), r#"{"a":" x ","b":1} {"a":" y ","b":null}"#);
    let trimmed = inferred(text, &options(|it| it.trim = Some(true))).0;
    assert_eq!(trimmed, r#"{"a":"x","b":1} {"a":"y","b":null}"#);
}

#[test]
fn quotes_that_join_whole_rows_of_tsv_need_an_option() {
    let text = "a\tb\n1\t\"big\r\n2\tx\n3\t12\"\n4\ty\n";
    assert_mentions(&plain(text), &["line 2", "--no-quotes", "--quotes"]);
    let count = |options| inferred(text, &options).0.matches('{').count();
    assert_eq!(count(options(|it| it.quotes = Some(false))), 4);
    assert_eq!(count(options(|it| it.quotes = Some(true))), 2);
    assert_eq!(plain("a\tb\n1\t\"x\ny\"\n"), r#"{"a":1,"b":"x\ny"}"#);
}

#[test]
fn a_first_row_of_codes_is_data_and_a_guessed_header_is_noticed() {
    for text in [
        "00123,Al\n10124,Bo\n",
        "al@x.org,Al\nbob@x.org,Bo\n",
        "Al,N/A\nBo,5\n",
        "A-1,Al,\nA-2,Bo,2024-01-01\n",
        "550e8400-e29b-41d4-a716-446655440000,t\n9f1c2a77-0b3d-4e55-8c21-5d0e7a9b3f10,f\n",
    ] {
        assert_eq!(plain(text).matches("column_1").count(), 2, "{text}");
    }
    let (rows, notices) = inferred("md5,x1\nabc,y2\n", &CsvReadOptions::default());
    assert_eq!(rows, r#"{"md5":"abc","x1":"y2"}"#);
    assert_mentions(&notices, &["line 1", "--no-header"]);
}
