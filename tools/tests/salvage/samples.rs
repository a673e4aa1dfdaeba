//! The files that the tests damage.

use parqodec::encodings::levels;
use parqodec::format::{DataPageHeader, Encoding, PageHeader, PageType};
use parqodec::pages::ChunkBuilder;
use parqodec::{
    BatchRef, ByteArrays, Codec, Compression, PageVersion, Schema, WriteOptions, Writer,
};

pub(crate) const ROWS: u64 = 150;

/// Three row groups of 50 rows, in pages of 12.
pub(crate) fn options(codec: &str, version: PageVersion) -> WriteOptions {
    let options = WriteOptions::new().compression(codec.parse().unwrap());
    options
        .page_version(version)
        .row_group_rows(50)
        .page_rows(12)
}

/// The repetition and definition levels of lists of 0 to 3 elements.
fn lists() -> (Vec<u8>, Vec<u8>) {
    let entries = |row: u64| {
        (0..(row % 4).max(1)).map(move |at| (u8::from(at > 0), u8::from(!row.is_multiple_of(4))))
    };
    (0..ROWS).flat_map(entries).unzip()
}

/// A required, an optional and two repeated columns. Only the optional one repeats its values.
pub(crate) fn mixed(options: &WriteOptions) -> Vec<u8> {
    let schema = "message m {
        required int64 id;
        optional binary name (STRING);
        repeated group items { required int32 n; required double price; }
    }";
    let ids = Vec::from_iter((0..ROWS as i64).map(|id| id * 1_000_003));
    let present = Vec::from_iter((0..ROWS).map(|row| u8::from(row % 5 != 2)));
    let names =
        (0..levels::count(&present, 1)).map(|at| ["ash", "birch", "cedar"][at * at % 7 % 3]);
    let names = ByteArrays::from_strs(&Vec::from_iter(names)[..]).unwrap();
    let (repetition, definition) = lists();
    let numbers = Vec::from_iter(0..levels::count(&definition, 1) as i32);
    let prices = Vec::from_iter(numbers.iter().map(|&n| f64::from(n) / 3.0));
    let in_lists = [BatchRef::new(&numbers), BatchRef::new(&prices)].map(|values| {
        values
            .with_repetition(&repetition)
            .with_definition(&definition)
    });
    let flat = [
        BatchRef::new(&ids),
        BatchRef::new(&names).with_definition(&present),
    ];
    write(schema, options, &[flat, in_lists].concat())
}

pub(crate) fn write(schema: &str, options: &WriteOptions, batches: &[BatchRef<'_>]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), schema.parse().unwrap(), options).unwrap();
    writer.add_metadata(("origin", "test"));
    writer.write(batches).unwrap();
    writer.finish().unwrap()
}

/// Two columns of lists in one row group, whose version 1 pages end after every `step` entries,
/// within a row or not.
pub(crate) fn spanning(step: usize) -> Vec<u8> {
    let schema: Schema = "message m { repeated int32 a; repeated int64 b; }"
        .parse()
        .unwrap();
    let mut writer = Writer::new(Vec::new(), schema.clone(), &WriteOptions::new()).unwrap();
    let (repetition, definition) = lists();
    for (column, width) in schema.columns().iter().zip([4, 8]) {
        let mut builder = ChunkBuilder::new(column, Codec::Uncompressed).unwrap();
        let mut values = 1_u64..;
        for (repetition, definition) in repetition.chunks(step).zip(definition.chunks(step)) {
            let mut body = Vec::new();
            levels::encode_prefixed(repetition, 1, &mut body).unwrap();
            levels::encode_prefixed(definition, 1, &mut body).unwrap();
            for value in values.by_ref().take(levels::count(definition, 1)) {
                body.extend(&value.to_le_bytes()[..width]);
            }
            let header = page_header(repetition.len() as i32);
            builder
                .push_uncompressed(header, &body, Compression::UNCOMPRESSED, None)
                .unwrap();
        }
        writer.append(builder.finish(ROWS)).unwrap();
    }
    writer.finish().unwrap()
}

pub(crate) fn page_header(num_values: i32) -> PageHeader {
    PageHeader {
        r#type: PageType::DATA_PAGE,
        data_page_header: Some(DataPageHeader {
            num_values,
            encoding: Encoding::PLAIN,
            definition_level_encoding: Encoding::RLE,
            repetition_level_encoding: Encoding::RLE,
            statistics: None,
        }),
        ..PageHeader::default()
    }
}
