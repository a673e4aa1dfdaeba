//! One small table, with every kind of module.

use parqodec::encryption::{Decryption, Encryption, Key, Keys};
use parqodec::format::{
    BloomFilterAlgorithm, BloomFilterCompression, BloomFilterHash, BloomFilterHeader, Thrift,
};
use parqodec::{
    Batch, BatchRef, ByteArrays, Bytes, ColumnOptions, ColumnReader, Compression, EncodedChunk,
    Encoding, EncodingChoice, ReadOptions, Reader, Result, WriteOptions, Writer,
};

const SCHEMA: &str =
    "message m { required int64 id; optional binary name (STRING); repeated int32 codes; }";
pub(crate) const FIRST_ID: i64 = 0x1122_3344_5566_7700;
pub(crate) const NAMES: [&str; 2] = ["Aardvark", "Zucchini"];
/// A Bloom filter with these bits holds every value.
pub(crate) const BITS: [u8; 32] = [0xff; 32];

pub(crate) fn key(byte: u8, size: usize) -> Key {
    Key::new(&vec![byte; size]).unwrap()
}

/// `name` has a key of its own.
pub(crate) fn keys(size: usize) -> Keys {
    Keys::from(key(1, size).with_metadata("main")).column("name", key(2, size).with_metadata("hr"))
}

/// Uncompressed pages of two rows. Only `name` has a dictionary.
pub(crate) fn options() -> WriteOptions {
    WriteOptions::new()
        .compression(Compression::UNCOMPRESSED)
        .encoding(Encoding::Plain)
        .column(
            "name",
            ColumnOptions::new().encoding(EncodingChoice::Dictionary),
        )
        .page_rows(2)
}

pub(crate) fn encrypted(encryption: Encryption) -> Bytes {
    write(&options().encryption(encryption), 2, 6, |_| {})
}

pub(crate) fn plain() -> Bytes {
    write(&options(), 2, 6, |_| {})
}

/// `rows` must be even.
pub(crate) fn write(
    options: &WriteOptions,
    groups: usize,
    rows: usize,
    edit: impl Fn(&mut EncodedChunk),
) -> Bytes {
    let mut writer = Writer::new(Vec::new(), SCHEMA.parse().unwrap(), options).unwrap();
    let header = BloomFilterHeader {
        num_bytes: BITS.len() as i32,
        algorithm: BloomFilterAlgorithm::Block,
        hash: BloomFilterHash::XxHash,
        compression: BloomFilterCompression::Uncompressed,
    };
    let mut filter = Vec::new();
    header.encode(&mut filter);
    filter.extend(BITS);
    for group in 0..groups {
        let ids = Vec::from_iter((FIRST_ID + (group * rows) as i64..).take(rows));
        let names = Vec::from_iter(NAMES.into_iter().cycle().take(rows / 2));
        let names = ByteArrays::from_strs(&names).unwrap();
        let codes = Vec::from_iter((0..).take(rows).map(|code: i32| code * 7));
        let [present, repetition, definition] =
            [&[1_u8, 0][..], &[0, 1, 0], &[1, 1, 0]].map(|levels| levels.repeat(rows / 2));
        let batches = [
            BatchRef::new(&ids),
            BatchRef::new(&names).with_definition(&present),
            (BatchRef::new(&codes).with_repetition(&repetition)).with_definition(&definition),
        ];
        for (index, batch) in batches.into_iter().enumerate() {
            let mut column = writer.column_writers().open(index).unwrap();
            column.write(batch).unwrap();
            let mut chunk = column.finish().unwrap();
            chunk.bloom_filter = (index == 1).then(|| filter.clone().into());
            edit(&mut chunk);
            writer.append(chunk).unwrap();
        }
    }
    writer.finish().unwrap().into()
}

/// A writer of one INT32 column, with the footer's key of [`keys`].
pub(crate) fn one_column(options: WriteOptions) -> Writer<Vec<u8>> {
    let options = options.encryption(Encryption::new(key(1, 16)));
    let schema = "message m { required int32 n; }".parse().unwrap();
    Writer::new(Vec::new(), schema, &options).unwrap()
}

pub(crate) fn open(file: &Bytes, decryption: impl Into<Option<Decryption>>) -> Result<Reader> {
    let mut options = ReadOptions::default();
    options.decryption = decryption.into();
    Reader::new(file.clone(), options)
}

pub(crate) fn values(mut column: ColumnReader) -> Result<String> {
    let mut batch = Batch::new();
    column.read(1 << 20, &mut batch)?;
    let values = Vec::from_iter(batch.values.as_ref().iter());
    Ok(format!(
        "{values:?} {:?} {:?}",
        batch.repetition, batch.definition
    ))
}

/// All that the modules hold, apart from offsets and sizes.
pub(crate) fn contents(reader: &Reader) -> Result<Vec<String>> {
    let mut contents = vec![reader.schema().to_string()];
    for group in reader.row_groups() {
        for column in 0..reader.schema().columns().len() {
            let chunk = reader.chunk(group, column)?;
            let (metadata, filter) = (chunk.metadata()?, chunk.bloom_filter_bytes()?);
            let statistics = (metadata.statistics, metadata.size_statistics);
            let (index, pages) = (chunk.column_index()?, chunk.stated_page_summaries()?);
            contents.push(format!("{statistics:?} {filter:?} {index:?} {pages:?}"));
            contents.push(values(chunk.reader())?);
        }
    }
    Ok(contents)
}

#[track_caller]
pub(crate) fn fails<T>(result: Result<T>, cause: &str) -> parqodec::Error {
    let error = result.err().expect(cause);
    assert!(error.to_string().contains(cause), "{error}");
    error
}
