//! Converts CSV to Parquet, with a schema that is a list of parquet-go's tags.

use parqodec::{Reader, Result, WriteOptions};
use parqodec_records::{Declaration, RowReader, Selection, write_file, write_json_lines};
use parqodec_tools::convert::{Conversion, ConvertOptions, TextInput};

const TAGS: &str = "
    name=stop, type=BYTE_ARRAY, convertedtype=UTF8, encoding=RLE_DICTIONARY
    name=day, type=INT32, convertedtype=DATE, encoding=DELTA_BINARY_PACKED
    name=fare, type=INT32, convertedtype=DECIMAL, precision=6, scale=2, repetitiontype=OPTIONAL";

const CSV: &str = "stop,day,fare\nHarbour,2024-02-29,2.5\nMill Lane,2024-03-01,\n";

fn convert() -> Result<Vec<u8>> {
    let declaration: Declaration = TAGS.parse()?;
    let settings = declaration.apply(WriteOptions::new());
    let mut options = ConvertOptions::default();
    options.schema = Some(declaration.schema);
    // `TextInput::file` takes a path.
    let inputs = [TextInput::stream(CSV.as_bytes())];
    Conversion::new(&inputs, &options).run(|rows| write_file(rows, Vec::new(), &settings))
}

fn print(file: Vec<u8>, out: &mut impl std::io::Write) -> Result<()> {
    let reader = Reader::from_bytes(file)?;
    write_json_lines(RowReader::new(&reader, &Selection::default())?, out)
}

fn main() -> Result<()> {
    print(convert()?, &mut std::io::stdout())
}

#[test]
fn the_rows_have_the_types_of_the_tags() -> Result<()> {
    let mut json = Vec::new();
    print(convert()?, &mut json)?;
    let expected = r#"{"stop":"Harbour","day":"2024-02-29","fare":"2.50"}
{"stop":"Mill Lane","day":"2024-03-01","fare":null}
"#;
    assert_eq!(String::from_utf8_lossy(&json), expected);
    Ok(())
}
