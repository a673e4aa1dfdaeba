use parqodec_records::{BatchSource, CsvReadOptions, CsvReader, DateOrder, DecimalMark};

use super::{assert_mentions, file, inferred, options, plain};

/// The values of a column that stands beside a text, and the notices.
fn column(delimiter: char, cells: &[&str], options: &CsvReadOptions) -> (String, String) {
    let rows = cells
        .iter()
        .map(|cell| format!("a long enough text{delimiter}{cell}\n"));
    let (rows, notices) = inferred(
        format!("t{delimiter}v\n{}", String::from_iter(rows)),
        options,
    );
    let values = rows.replace(r#"{"t":"a long enough text","v":"#, "");
    (values.replace('}', ""), notices)
}

#[test]
fn inference_gives_every_value_back() {
    #[rustfmt::skip]
    let cases: &[(&[&str], &str)] = &[
        (&["01234", "5"], r#""01234" "5""#),
        (&["+4930", "1e5", "0x1f"], r#""+4930" "1e5" "0x1f""#),
        (&["-7", "", "\"\"", "\"8\"", "9223372036854775807"], "-7 null null 8 9223372036854775807"),
        (&["x", "", "\"\""], r#""x" null """#),
        (&["12345678901234567891", "-1"], r#""12345678901234567891" "-1""#),
        (&["1", "-0.25", "0.30000000000000004", "1e-7"], "1.0 -0.25 0.30000000000000004 1e-7"),
        (&["9007199254740993", "0.5"], r#""9007199254740993.0" "0.5""#),
        (&["TRUE", "false"], "true false"),
        (&["2024-02-29", "2024-03-01 01:02"], r#""2024-02-29T00:00:00" "2024-03-01T01:02:00""#),
        (&["2024-02-29T01:00:00.000001+05:30"], r#""2024-02-28T19:30:00.000001Z""#),
        (&["2024-02-29 01:00Z", "2024-02-29 01:00"], r#""2024-02-29 01:00Z" "2024-02-29 01:00""#),
        (&["31.12.2024", "01.02.2024"], r#""2024-12-31" "2024-02-01""#),
        (&["12/31/2024", "1/2/2024"], r#""2024-12-31" "2024-01-02""#),
        (&["2024/12/31", "5 Jan 2024", "\"March 7, 2024\""], r#""2024-12-31" "2024-01-05" "2024-03-07""#),
        (&["1/13/2024 12:05:00 AM", "1/2/2024 1:05 pm"], r#""2024-01-13T00:05:00" "2024-01-02T13:05:00""#),
        (&["31/12/2024", "12/31/2024"], r#""31/12/2024" "12/31/2024""#),
        (&["31/12/24", "3:16"], r#""31/12/24" "3:16""#),
        (&["03:45", "12:30"], r#""03:45" "12:30""#),
        (&["03:45:10", "1:05 PM"], r#""03:45:10" "13:05:00""#),
        (&["15.1.2507", "15.2.1118"], r#""15.1.2507" "15.2.1118""#),
        (&["4711-1-2"], r#""4711-1-2""#),
        (&["13.02.2024", "01/02/2024"], r#""13.02.2024" "01/02/2024""#),
        (&["09:00:00-10:30"], r#""09:00:00-10:30""#),
        (&["2024-01-01T09:00-05:00"], r#""2024-01-01T14:00:00.000Z""#),
        (&["1.234", "2.345"], "1.234 2.345"),
    ];
    for (cells, values) in cases {
        let (found, _) = column(',', cells, &CsvReadOptions::default());
        assert_eq!(found.replace(".000\"", "\""), *values);
    }
}

#[test]
fn what_is_ambiguous_stays_text_until_an_option_settles_it() {
    let mark = |mark| options(|it| it.decimal_mark = Some(mark));
    let order = |order| options(|it| it.date_order = Some(order));
    #[rustfmt::skip]
    let cases = [
        (',', "01/02/2024", "--date-order", order(DateOrder::DayFirst), r#""2024-02-01""#),
        (',', "01.01.2024", "--date-order", order(DateOrder::MonthFirst), r#""2024-01-01""#),
        (';', "1.234", "--decimal-mark", mark(DecimalMark::Comma), "1234"),
        (';', "1,234", "--decimal-mark", mark(DecimalMark::Comma), "1.234"),
        ('\t', "1,234", "--decimal-mark", mark(DecimalMark::Point), "1234"),
        ('\t', "1.234", "--decimal-mark", mark(DecimalMark::Comma), "1234"),
        ('\t', "1,2", "--decimal-mark", mark(DecimalMark::Comma), "1.2"),
        (';', "192.168.100.200", "--decimal-mark", mark(DecimalMark::Comma), "192168100200"),
        (',', "123 456 789", "--decimal-mark", mark(DecimalMark::Point), "123456789"),
    ];
    for (delimiter, cell, option, settled, value) in cases {
        let (values, notices) = column(delimiter, &[cell], &CsvReadOptions::default());
        assert_eq!(values, format!("{cell:?}"));
        assert_mentions(&notices, &["column \"v\" stays text", option]);
        assert_eq!(
            column(delimiter, &[cell], &settled),
            (value.into(), String::new())
        );
    }
}

#[test]
fn one_column_settles_the_decimal_mark_of_another() {
    assert_eq!(
        plain("a;b;c\n0,5;1.234;1,234\n"),
        r#"{"a":0.5,"b":1234,"c":1.234}"#
    );
    assert_eq!(plain("a;b\n0.5;1.234\n"), r#"{"a":0.5,"b":1.234}"#);
    assert_eq!(
        plain("a;b;c\n0.5;0,5;1.234\n"),
        r#"{"a":0.5,"b":0.5,"c":"1.234"}"#
    );
    assert_eq!(plain("a\tb\n0,5\t1.234\n"), r#"{"a":"0,5","b":"1.234"}"#);
}

#[test]
fn words_are_null_only_on_request() {
    let (values, notices) = column(',', &["1", "NA"], &CsvReadOptions::default());
    assert_eq!(values, r#""1" "NA""#);
    assert_mentions(&notices, &["--null 'NA'"]);
    let nulls = options(|it| it.nulls = vec!["NA".into()]);
    assert_eq!(column(',', &["1", "NA", "\"NA\""], &nulls).0, "1 null null");
    assert_eq!(
        column(',', &["x", "NA", "\"NA\""], &nulls).0,
        r#""x" null "NA""#
    );
}

#[test]
fn a_late_value_outgrows_the_schema_and_all_rows_widen_it() {
    let options = options(|it| it.can_restart = true);
    let padding = "x".repeat(4000);
    for (early, late, widened) in [
        ("1", "01", "binary v (STRING)"),
        ("1", "1.5", "double v"),
        ("0.5", "9007199254740993", "DECIMAL(38,1)"),
        ("1.1", "1.10", "binary v (STRING)"),
        ("2024-01-01 00:00", "2024-01-01 00:00:00.000000", "MICROS"),
        ("", "7", "int64 v"),
        ("2024-01-01 00:00Z", "2024-01-01 00:00", "binary v (STRING)"),
        (
            "2024-01-01 00:00Z",
            "2024-01-01 09:00-10:30",
            "binary v (STRING)",
        ),
        ("31.01.2024", "01/02/2024", "binary v (STRING)"),
        ("31/01/2024", "01/31/2024", "binary v (STRING)"),
    ] {
        let rows = format!("{early},{padding}\n").repeat(270);
        let text = format!("v,t\n{rows}{late},x\n");
        let mut rows = CsvReader::new(text.as_bytes(), &options).unwrap();
        let error = file(&mut rows).unwrap_err().to_string();
        assert_mentions(&error, &["line 272, column ", late]);
        assert!(rows.outgrew_schema());

        let inference = CsvReader::infer(text.as_bytes(), &options).unwrap();
        let mut rows = CsvReader::with_inference(text.as_bytes(), inference, &options).unwrap();
        assert_mentions(&rows.schema().to_string(), &[widened]);
        assert_eq!(file(&mut rows).unwrap().rows(), 271);
    }
}

#[test]
fn several_inputs_are_matched_by_name() {
    let (texts, options) = (["a,b\n1,x\n", "c,a\ntrue,2.5\n"], CsvReadOptions::default());
    let inference = CsvReader::infer_all(texts.map(|it| Ok(it.as_bytes())), &options).unwrap();
    let [first, second] = texts.map(|text| {
        super::outcome(CsvReader::with_inference(
            text.as_bytes(),
            inference.clone(),
            &options,
        ))
    });
    assert_eq!(first.0, r#"{"a":1.0,"b":"x","c":null}"#);
    assert_eq!(second.0, r#"{"a":2.5,"b":null,"c":true}"#);
    assert_mentions(&second.1, &["no column \"b\""]);
}

#[test]
fn a_row_of_units_or_totals_is_noticed() {
    let read = |cells| column(',', cells, &CsvReadOptions::default());
    let (values, notices) = read(&["1", "2", "Total"]);
    assert_eq!(values, r#""1" "2" "Total""#);
    assert_mentions(&notices, &["column \"v\" stays text", "line 4"]);
    assert_mentions(&read(&["kg", "1.5", "2.5"]).1, &["line 2", "--skip-lines"]);
    assert_eq!(read(&["01234", "10001", "10002"]).1, "");
}

#[test]
fn an_empty_word_for_null_covers_empty_quotes() {
    let nulls = options(|it| it.nulls = vec![String::new()]);
    assert_eq!(column(',', &["x", "\"\""], &nulls).0, r#""x" null"#);
}

#[test]
fn versions_and_addresses_are_no_numbers_and_settle_nothing() {
    for (text, value) in [
        ("a;b\n1.234;1.2\n750;2.1\n", r#""a":"1.234""#),
        ("a\tb\n1.234\t1.2\n", r#""a":"1.234""#),
        ("a\tb\n1.234\t0.25\n", r#""a":1.234"#),
        ("a;b\n1,50;1.1\n2,25;1.2\n", r#""a":1.5,"b":"1.1""#),
        ("a\n1.1\n1.10\n", r#""a":"1.10""#),
        ("a\n1.50\n1.10\n", r#""a":1.1"#),
        ("a;b\n192.168.100.200;1,5\n", r#""a":"192.168.100.200""#),
        ("a;b\n0.5;x\n1,234;y\n", r#""a":"1,234""#),
    ] {
        assert_mentions(&plain(text), &[value]);
    }
}

#[test]
fn no_input_lends_its_notation_to_another() {
    let options = CsvReadOptions::default();
    for (texts, value, notice) in [
        (
            ["v;p\n13.02.2024;1\n", "v,p\n01/02/2024,2\n"],
            r#""v":"01/02/2024""#,
            "--date-order",
        ),
        (
            ["v\n13/02/2024\n", "v\n02/13/2024\n"],
            r#""v":"02/13/2024""#,
            "each input",
        ),
        (
            ["v;p\n1.234,5;1\n", "v,p\n1.234,2\n"],
            r#""v":"1.234""#,
            "each input",
        ),
        (
            ["v,q\n0.5,2\n", "v;p\n1.234;1,5\n"],
            r#""v":"1.234""#,
            "each input",
        ),
        (["v\n1.1\n", "v\n1.10\n"], r#""v":"1.10""#, "--decimal-mark"),
        (
            ["v,p\n7,2\n", "v;p\n1.234;1,5\n"],
            r#""v":1234,"p":1.5"#,
            "thousands",
        ),
    ] {
        let inference = CsvReader::infer_all(texts.map(|it| Ok(it.as_bytes())), &options).unwrap();
        let (rows, notices) = super::outcome(CsvReader::with_inference(
            texts[1].as_bytes(),
            inference,
            &options,
        ));
        assert_mentions(&rows, &[value]);
        assert_mentions(&notices, &[notice]);
    }
}

#[test]
fn a_column_of_blank_texts_keeps_them() {
    let (rows, _) = inferred("a,b,c\n1,\"\", \n", &options(|it| it.can_restart = true));
    assert_eq!(rows, r#"{"a":1,"b":"","c":" "}"#);
}
