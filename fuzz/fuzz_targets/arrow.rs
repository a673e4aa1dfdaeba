//! Any file gives an error, or record batches that pass Arrow's full validation.
//!
//! The input is a byte of options, the `ARROW:schema` before base64, the part between the magic
//! and the footer, and the footer. So the schema can be put beside any columns.
#![cfg_attr(fuzzing, no_main)]

#[allow(unused)]
#[path = "../../arrow/tests/arrow/samples.rs"]
mod samples;

use arrow_array::RecordBatch;
use arrow_schema::TimeUnit;
use base64::prelude::*;
use parqodec::format::{FileMetaData, MAGIC, Thrift, Trailer};
use parqodec::{Budget, Bytes, ErrorKind, ReadOptions, Reader, Result, WriteOptions};
use parqodec_arrow::{ArrowReadOptions, ArrowReader, ArrowWriter, Selection};
use parqodec_fuzz::{piece, take, take_piece};
use parqodec_tools::generate::{Feature, Generator};

parqodec_fuzz::target!(check, seeds);

const KEY: &str = "ARROW:schema";
/// A run lets a few bytes hold billions of rows.
const MOST_ROWS: u64 = 5000;

fn check(input: &[u8]) {
    if let Err(error) = read(input) {
        use ErrorKind::*;
        let kind = error.kind();
        assert!(
            matches!(kind, Corrupt | Unsupported | LimitExceeded),
            "{error:?}"
        );
    }
}

fn read(mut input: &[u8]) -> Result<()> {
    let [flags] = take(&mut input);
    let is_set = |bit: u8| flags >> bit & 1 == 1;
    let mut options = ArrowReadOptions::new()
        .selection(Selection::all().skip(is_set(0).into()).limit(MOST_ROWS))
        .views(is_set(1));
    options.batch_rows = is_set(2).then_some(7);
    options.int96_unit = is_set(3).then_some(TimeUnit::Millisecond);
    // The smaller budget cuts some batches into pieces.
    let memory = Budget::new(if is_set(4) { 256 << 10 } else { 32 << 20 });
    let limits = ReadOptions::new()
        .memory(memory.clone())
        .check_utf8(is_set(5))
        .verify_checksums(false);

    let outcome = Reader::new(join(input), limits).and_then(|file| {
        let mut reader = ArrowReader::new(&file, &options)?;
        while let Some(batch) = reader.read()? {
            assert_eq!(batch.schema(), reader.schema());
            for array in batch.columns() {
                array.to_data().validate_full().unwrap();
            }
        }
        Ok(())
    });
    assert_eq!(memory.used(), 0);
    outcome
}

/// The file of these parts. A footer that cannot be decoded stays as it is.
fn join(mut input: &[u8]) -> Bytes {
    let (schema, pages) = (take_piece(&mut input), take_piece(&mut input));
    let footer = match FileMetaData::decode(input) {
        Ok((mut footer, _)) if !schema.is_empty() => {
            footer.key_value_metadata = Some(vec![(KEY, BASE64_STANDARD.encode(schema)).into()]);
            encoded(&footer)
        }
        _ => input.to_vec(),
    };
    let trailer = Trailer {
        footer_length: footer.len() as u32,
        encrypted: false,
    };
    [&MAGIC, pages, &footer, &trailer.encode()].concat().into()
}

fn encoded(footer: &FileMetaData) -> Vec<u8> {
    let mut bytes = Vec::new();
    footer.encode(&mut bytes);
    bytes
}

/// What [`join`] takes.
fn split(file: Vec<u8>) -> Vec<u8> {
    let reader = Reader::from_bytes(file.clone()).unwrap();
    let stored = reader.footer().bytes();
    let mut footer = FileMetaData::decode(stored).unwrap().0;
    let mut pairs = footer.key_value_metadata.take().into_iter().flatten();
    let schema = pairs
        .find(|pair| *pair.key == *KEY.as_bytes())
        .and_then(|pair| pair.value);
    let schema = BASE64_STANDARD.decode(schema.unwrap_or_default()).unwrap();
    let pages = &file[MAGIC.len()..file.len() - Trailer::SIZE - stored.len()];
    [piece(&schema), piece(pages), encoded(&footer)].concat()
}

fn seeds() -> Vec<Vec<u8>> {
    let leaves = samples::leaves();
    let nested = (leaves.iter().enumerate()).map(|(index, leaf)| {
        let mut all = samples::around(leaf);
        all.swap_remove(index % all.len())
    });
    // Mutations of a compressed page seldom reach a decoder.
    let options = WriteOptions::new().compression("none".parse().unwrap());
    let written = leaves.iter().cloned().chain(nested).map(|array| {
        let batch = RecordBatch::try_from_iter([("x", array.slice(0, 20))]).unwrap();
        let mut writer = ArrowWriter::new(Vec::new(), batch.schema(), &options).unwrap();
        writer.write(&batch).unwrap();
        split(writer.finish().unwrap())
    });
    let written = written.inspect(|parts| read(&[&[0], &parts[..]].concat()).unwrap());
    let generated =
        (0..=Feature::ALL.len() as u64).map(|seed| Generator::new().case(seed).file().unwrap());
    let all = written.chain(generated.filter(|file| file.len() < 4000).map(split));
    (all.enumerate())
        .map(|(number, parts)| [vec![(number * 37) as u8], parts].concat())
        .collect()
}
