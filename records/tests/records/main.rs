//! Rows and values, through the public API.

mod assembly;
mod dynamic;
mod examples;
mod files;
mod flow;
mod formats;
mod from_csv;
mod from_json;
mod json_inference;
mod lines;
mod model;
mod parsing;
mod predicates;
mod printed_structs;
mod properties;
mod structs;
mod tags;
mod values;

use parqodec::encodings::levels;
use parqodec::format::{DataPageHeader, Encoding, PageHeader, PageType};
use parqodec::pages::ChunkBuilder;
use parqodec::{BatchRef, Codec, Reader, Result, Schema, WriteOptions, Writer};
use parqodec_records::{RowReader, Selection, write_json_lines};
use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn write(schema: &str, options: &WriteOptions, batches: &[BatchRef<'_>]) -> Reader {
    let mut writer = Writer::new(Vec::new(), schema.parse().unwrap(), options).unwrap();
    writer.write(batches).unwrap();
    Reader::from_bytes(writer.finish().unwrap()).unwrap()
}

/// The repetition and definition level of each entry of a column.
type Entries = Vec<(u8, u8)>;

/// A file of INT32 columns whose values count from 0. Raw pages bypass the writer's checks.
fn write_levels(schema: &Schema, columns: &[Entries]) -> Reader {
    let mut writer = Writer::new(Vec::new(), schema.clone(), &WriteOptions::new()).unwrap();
    for (column, entries) in schema.columns().iter().zip(columns) {
        let (repetition, definition): (Vec<u8>, Vec<u8>) = entries.iter().copied().unzip();
        let mut body = Vec::new();
        for (levels, max) in [
            (&repetition, column.max_repetition_level()),
            (&definition, column.max_definition_level()),
        ] {
            if max > 0 {
                levels::encode_prefixed(levels, max, &mut body).unwrap();
            }
        }
        let values = levels::count(&definition, column.max_definition_level());
        body.extend((0..values as i32).flat_map(i32::to_le_bytes));
        let header = PageHeader {
            r#type: PageType::DATA_PAGE,
            uncompressed_page_size: body.len() as i32,
            compressed_page_size: body.len() as i32,
            data_page_header: Some(DataPageHeader {
                num_values: entries.len() as i32,
                encoding: Encoding::PLAIN,
                definition_level_encoding: Encoding::RLE,
                repetition_level_encoding: Encoding::RLE,
                statistics: None,
            }),
            ..PageHeader::default()
        };
        let mut chunk = ChunkBuilder::new(column, Codec::Uncompressed).unwrap();
        chunk.push(&header, &body, None).unwrap();
        let rows = levels::count(&repetition, 0) as u64;
        writer.append(chunk.finish(rows)).unwrap();
    }
    Reader::from_bytes(writer.finish().unwrap()).unwrap()
}

/// The lines written, and how it ended.
fn try_json(reader: &Reader, selection: &Selection) -> (Vec<String>, Result<()>) {
    let mut out = Vec::new();
    let result = write_json_lines(RowReader::new(reader, selection).unwrap(), &mut out);
    let text = String::from_utf8(out).unwrap();
    (text.lines().map(str::to_owned).collect(), result)
}

fn json(reader: &Reader, selection: &Selection) -> Vec<String> {
    let (lines, result) = try_json(reader, selection);
    result.unwrap();
    lines
}

fn only(columns: &[usize]) -> Selection {
    let mut selection = Selection::default();
    selection.columns = Some(columns.to_vec());
    selection
}
