//! CSV, JSON, and a schema in any text form.
//!
//! The input is a byte of options and then a text, which is tried as each of the three.
#![cfg_attr(fuzzing, no_main)]

use parqodec::{Reader, Result, Schema, WriteOptions, Writer};
use parqodec_fuzz::take;
use parqodec_records::flow::drain;
use parqodec_records::{
    BatchSource, CsvReadOptions, CsvReader, DateOrder, DecimalMark, Declaration, JsonReadOptions,
    JsonReader, RowReader, Selection, to_json_tags, to_tag_list, write_json_lines,
};

parqodec_fuzz::target!(check, seeds);

fn check(mut text: &[u8]) {
    let [flags] = take(&mut text);
    let (csv, json) = (csv_options(flags), JsonReadOptions::default());
    assert_agree(
        CsvReader::new(text, &csv).and_then(file),
        CsvReader::infer(text, &csv)
            .and_then(|it| file(CsvReader::with_inference(text, it, &csv)?)),
    );
    assert_agree(
        JsonReader::new(text, &json).and_then(file),
        JsonReader::infer(text, &json)
            .and_then(|it| file(JsonReader::with_inference(text, it, &json)?)),
    );
    // A schema that holds all rows is never outgrown.
    if let Ok(mut rows) = CsvReader::new(text, &csv) {
        assert!(rows.read(&mut Vec::new()).is_ok() || !rows.outgrew_schema());
    }
    if let Ok(mut rows) = JsonReader::new(text, &json) {
        assert!(rows.read(&mut Vec::new()).is_ok() || !rows.outgrew_schema());
    }
    match String::from_utf8_lossy(text).parse::<Declaration>() {
        Ok(declaration) => assert_tags_return(&declaration.schema),
        Err(error) => assert_printable(&error),
    }
}

fn csv_options(flags: u8) -> CsvReadOptions {
    let (mut options, has) = (CsvReadOptions::default(), |bit: u8| flags >> bit & 1 == 1);
    options.header = has(0).then_some(false);
    options.quotes = has(1).then_some(false);
    options.trim = has(2).then_some(true);
    options.pad_rows = has(3);
    options.decimal_mark = has(4).then_some(DecimalMark::Comma);
    options.date_order = has(5).then_some(DateOrder::MonthFirst);
    options.charset = has(6).then(|| "shift_jis".into());
    options.nulls.extend(has(7).then(|| "NA".into()));
    options
}

fn file(mut rows: impl BatchSource) -> Result<Reader> {
    // The writer takes whatever the readers make.
    let mut writer = Writer::new(Vec::new(), rows.schema().clone(), &WriteOptions::new()).unwrap();
    drain(&mut rows, |batches| {
        writer.write(batches).unwrap();
        Ok(())
    })?;
    Ok(Reader::from_bytes(writer.finish().unwrap()).unwrap())
}

/// Both kinds of inference give the same rows, and these come back from what they print as.
fn assert_agree(sampled: Result<Reader>, whole: Result<Reader>) {
    let (sampled, whole) = match (sampled, whole) {
        (Ok(sampled), Ok(whole)) => (sampled, whole),
        (Err(sampled), Err(whole)) => return [sampled, whole].iter().for_each(assert_printable),
        (sampled, whole) => panic!("{:?} but {:?}", sampled.err(), whole.err()),
    };
    let (schema, lines) = (sampled.schema(), json_lines(&sampled));
    assert_eq!((schema, &lines), (whole.schema(), &json_lines(&whole)));
    if schema.columns().is_empty() {
        return;
    }
    let rows = JsonReader::with_schema(
        lines.as_bytes(),
        schema.clone(),
        &JsonReadOptions::default(),
    );
    assert_eq!(json_lines(&rows.and_then(file).unwrap()), lines);
}

fn json_lines(file: &Reader) -> String {
    let mut text = Vec::new();
    write_json_lines(
        RowReader::new(file, &Selection::default()).unwrap(),
        &mut text,
    )
    .unwrap();
    String::from_utf8(text).unwrap()
}

fn assert_tags_return(schema: &Schema) {
    for print in [to_json_tags, to_tag_list] {
        if let Ok(tags) = print(schema) {
            let parsed: Declaration = tags.parse().unwrap();
            assert_eq!(print(&parsed.schema).unwrap(), tags);
        }
    }
}

fn assert_printable(error: &parqodec::Error) {
    assert!(!error.to_string().contains(char::is_control), "{error:?}");
}

fn seeds() -> Vec<Vec<u8>> {
    let texts = [
        "id,zip,fare,day\r\n1,02134,2.5,2024-02-29\r\n2,,\"7\",2024-03-01 12:00\r\n",
        "Prices\n\nn;x;day;at\n1.234,5;\"a;\"\"b\"\"\";31.12.2024;1:05 PM\nNA; ;1.2.2024;03:45:00\n",
        "sep=|\na|b|\n12345678901234567890|true|\n1e-5\n",
        "a\tb\n\"Hi\" he said\t1.10\n\t\n\"x\ny\"\t1.1\n",
        "Alice,,\nBob,30,NYC\n",
        r#"{"a":1,"b":[{"c":"2024-02-29"},null],"d":{}} {"b":[],"a":-2.5e3,"e":"\u00e9\n"}"#,
        r#"[{"t":"2024-02-29T01:02:03.5+01:00","n":18446744073709551616},{"t":null,"m":[1,"x"]}]"#,
        "name=id, type=INT32, encoding=PLAIN\nname=fare, type=DECIMAL, basetype=INT32, precision=5, scale=2",
        r#"["name=zip, type=BYTE_ARRAY, convertedtype=UTF8, repetitiontype=OPTIONAL, omitstats=true"]"#,
        r#"{"Tag":"name=root","Fields":[{"Tag":"name=l, type=LIST","Fields":[{"Tag":"name=element, type=INT64"}]}]}"#,
        "message m { optional group m (MAP) { repeated group key_value { required int32 key; optional int96 value; } } }",
    ];
    let utf16 = "\u{feff}a,b\n1,é\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    let texts = texts.map(Vec::from).into_iter().chain([utf16.collect()]);
    let with_flags = |text: Vec<u8>| {
        [0, 0b1001, 0b1011_0100, 0b100_0010].map(|flags| [&[flags], &text[..]].concat())
    };
    texts.flat_map(with_flags).collect()
}
