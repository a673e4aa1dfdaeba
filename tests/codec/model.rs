//! A column as plain rows, and the way into and out of the codec.

use std::ops::Range;

use parqodec::format::{FileMetaData, Statistics, Thrift, Trailer};
use parqodec::pages::Page;
use parqodec::schema::Column;
use parqodec::{
    Batch, Bytes, Chunk, ColumnReader, Compression, ReadOptions, Reader, Result, Schema, Value,
    Values, WriteOptions, Writer,
};

/// A value, a null or an empty list. A value is its PLAIN bytes, so floats compare by their bits.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub(crate) repetition: u8,
    pub(crate) definition: u8,
    pub(crate) value: Option<Vec<u8>>,
}

pub(crate) type Row = Vec<Entry>;

pub(crate) fn stored(value: Value<'_>) -> Vec<u8> {
    value.as_bytes().into()
}

pub(crate) fn values_in(rows: &[Row]) -> impl Iterator<Item = &[u8]> + Clone {
    let entries = rows.iter().flatten();
    entries.filter_map(|entry| entry.value.as_deref())
}

/// Rows from values and levels. Levels whose maximum is 0 are empty.
pub(crate) fn assemble(
    max_definition: u8,
    repetition: &[u8],
    definition: &[u8],
    values: Vec<Vec<u8>>,
) -> Vec<Row> {
    let entries = definition.len().max(values.len());
    let (mut rows, mut values) = (Vec::<Row>::new(), values.into_iter());
    for index in 0..entries {
        let [repetition, definition] = [repetition, definition]
            .map(|levels| if levels.is_empty() { 0 } else { levels[index] });
        if repetition == 0 {
            rows.push(Row::new());
        }
        rows.last_mut().unwrap().push(Entry {
            repetition,
            definition,
            value: (definition == max_definition).then(|| values.next().unwrap()),
        });
    }
    assert_eq!(values.len(), 0, "values without levels");
    rows
}

pub(crate) fn to_rows(column: &Column, batch: &Batch) -> Vec<Row> {
    assert!(column.max_repetition_level() > 0 || batch.repetition.is_empty());
    assert!(column.max_definition_level() > 0 || batch.definition.is_empty());
    let values = batch.values.as_ref().iter().map(stored).collect();
    let max = column.max_definition_level();
    assemble(max, &batch.repetition, &batch.definition, values)
}

pub(crate) fn to_values(
    column: &Column,
    stored: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> Values {
    parqodec_tools::generate::values_from_plain(column, stored).unwrap()
}

pub(crate) fn array<const N: usize>(bytes: &[u8]) -> [u8; N] {
    bytes.try_into().unwrap()
}

pub(crate) fn to_batch(column: &Column, rows: &[Row]) -> Batch {
    let levels = |max: u8, level: fn(&Entry) -> u8| {
        let entries = rows.iter().flatten().filter(|_| max > 0);
        entries.map(level).collect()
    };
    Batch {
        values: to_values(column, values_in(rows)),
        repetition: levels(column.max_repetition_level(), |entry| entry.repetition),
        definition: levels(column.max_definition_level(), |entry| entry.definition),
    }
}

/// The rest of a column, read `batch_rows` at a time.
pub(crate) fn read(mut reader: ColumnReader, batch_rows: usize) -> Result<Vec<Row>> {
    let (mut rows, mut batch) = (Vec::new(), Batch::new());
    loop {
        let (before, count) = (rows.len(), reader.read(batch_rows, &mut batch)?);
        rows.extend(to_rows(reader.column(), &batch));
        assert_eq!(rows.len() - before, count);
        if count < batch_rows {
            assert_eq!(reader.read(1, &mut batch)?, 0);
            return Ok(rows);
        }
    }
}

pub(crate) fn read_all(file: &Reader) -> Result<Vec<Vec<Row>>> {
    let columns = file.schema().columns().iter();
    columns
        .map(|column| read(file.column(column)?, 1000))
        .collect()
}

/// Reads and skips in turn, by the `steps` over and over, and compares what it reads.
pub(crate) fn check_steps(mut reader: ColumnReader, steps: &[usize], expected: &[Row], what: &str) {
    let what = format!("{what}, {}, steps {steps:?}", reader.column().path());
    let (mut batch, mut rest) = (Batch::new(), expected);
    for (turn, &step) in steps.iter().cycle().enumerate() {
        let next = rest.split_off(..step.min(rest.len())).unwrap();
        let count = match turn % 2 {
            0 => reader.read(step, &mut batch),
            _ => reader.skip(step),
        };
        assert_eq!(count.expect(&what), next.len(), "{what}");
        if turn % 2 == 0 {
            assert_rows(&to_rows(reader.column(), &batch), next, &what);
        }
        if next.len() < step {
            return;
        }
    }
}

#[track_caller]
pub(crate) fn assert_rows(actual: &[Row], expected: &[Row], what: &str) {
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert_eq!(actual, expected, "{what}, row {index}");
    }
    assert_eq!(actual.len(), expected.len(), "{what}");
}

#[track_caller]
pub(crate) fn assert_columns(actual: &[Vec<Row>], expected: &[Vec<Row>], what: &str) {
    assert_eq!(actual.len(), expected.len(), "{what}");
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert_rows(actual, expected, &format!("{what}, column {index}"));
    }
}

/// A schema of these fields.
pub(crate) fn schema(fields: &str) -> Schema {
    format!("message m {{ {fields} }}").parse().unwrap()
}

pub(crate) fn uncompressed() -> WriteOptions {
    WriteOptions::new().compression(Compression::UNCOMPRESSED)
}

pub(crate) fn write(
    fields: &str,
    options: &WriteOptions,
    batches: &[parqodec::BatchRef<'_>],
) -> Bytes {
    let mut writer = Writer::new(Vec::new(), schema(fields), options).unwrap();
    writer.write(batches).unwrap();
    writer.finish().unwrap().into()
}

/// A file of one required column, from the PLAIN bytes of its values.
pub(crate) fn write_stored(
    field: &str,
    options: &WriteOptions,
    values: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> Bytes {
    let values = to_values(&schema(field).columns()[0], values);
    write(field, options, &[parqodec::BatchRef::new(&values)])
}

pub(crate) fn open(file: &Bytes) -> Reader {
    Reader::from_bytes(file.clone()).unwrap()
}

pub(crate) fn on_disk(bytes: &[u8]) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

pub(crate) fn without_checksums() -> ReadOptions {
    let mut options = ReadOptions::default();
    options.verify_checksums = false;
    options
}

pub(crate) fn first_chunk(file: &Bytes) -> Chunk {
    open(file).chunk(0, 0).unwrap()
}

/// Every chunk, with its rows' places in the file.
pub(crate) fn chunks(file: &Reader) -> Vec<(Chunk, Range<usize>)> {
    let (mut chunks, mut start) = (Vec::new(), 0);
    for (index, group) in file.footer().row_groups.iter().enumerate() {
        let rows = start..start + group.num_rows as usize;
        start = rows.end;
        for column in file.schema().columns() {
            chunks.push((file.chunk(index, column).unwrap(), rows.clone()));
        }
    }
    chunks
}

pub(crate) fn pages(chunk: &Chunk) -> Vec<Page> {
    chunk.pages().unwrap().map(Result::unwrap).collect()
}

pub(crate) fn data_pages(chunk: &Chunk) -> Vec<Page> {
    let mut pages = pages(chunk);
    pages.retain(|page| page.num_values().is_some());
    pages
}

pub(crate) fn header_statistics(page: &Page) -> Option<Statistics> {
    let (v1, v2) = (
        &page.header.data_page_header,
        &page.header.data_page_header_v2,
    );
    let v1 = v1.as_ref().and_then(|header| header.statistics.clone());
    v1.or_else(|| v2.as_ref()?.statistics.clone())
}

pub(crate) fn page_encoding(page: &Page) -> parqodec::format::Encoding {
    match (
        &page.header.data_page_header,
        &page.header.data_page_header_v2,
    ) {
        (Some(v1), _) => v1.encoding,
        (_, v2) => v2.as_ref().unwrap().encoding,
    }
}

pub(crate) fn footer_start(file: &[u8]) -> usize {
    let (rest, trailer) = file.split_last_chunk().unwrap();
    rest.len() - Trailer::decode(*trailer).unwrap().footer_length as usize
}

/// The file with a changed footer.
pub(crate) fn edit_footer(file: &[u8], edit: impl FnOnce(&mut FileMetaData)) -> Bytes {
    let start = footer_start(file);
    let (mut footer, _) = FileMetaData::decode(&file[start..]).unwrap();
    edit(&mut footer);
    let mut file = file[..start].to_vec();
    footer.encode(&mut file);
    let trailer = Trailer {
        footer_length: (file.len() - start) as u32,
        encrypted: false,
    };
    file.extend(trailer.encode());
    file.into()
}
