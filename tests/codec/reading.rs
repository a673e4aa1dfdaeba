//! Which bytes the reader asks for, and how it fails.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use parqodec::format::{FileMetaData, PageType};
use parqodec::pages::ChunkBuilder;
use parqodec::{
    Batch, BatchRef, Bytes, Codec, Encoding, ErrorKind, PageVersion, ReadOptions, Reader, Source,
    Values, WriteOptions, Writer,
};

use crate::generate::{Table, noise};
use crate::model::{
    assert_columns, chunks, edit_footer, first_chunk, footer_start, on_disk, open, pages, read,
    read_all, schema, uncompressed, write, write_stored,
};

/// Passes the answer to each read through a function.
struct Hooked<F>(Bytes, F);

impl<F: Fn(Range<u64>, Bytes) -> io::Result<Bytes> + Send + Sync> Source for Hooked<F> {
    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }

    fn read(&self, range: Range<u64>, recycled: Vec<u8>) -> io::Result<Bytes> {
        self.1(range.clone(), self.0.read(range, recycled)?)
    }
}

/// The open file, and a function that gives the ranges read since its last call.
pub(crate) fn watch(bytes: &Bytes) -> (Reader, impl Fn() -> Vec<Range<u64>> + use<>) {
    let log = Arc::new(Mutex::new(Vec::new()));
    let source = Hooked(bytes.clone(), {
        let log = log.clone();
        move |range, bytes| {
            log.lock().unwrap().push(range);
            Ok(bytes)
        }
    });
    let file = Reader::new(source, ReadOptions::default()).unwrap();
    (file, move || std::mem::take(&mut *log.lock().unwrap()))
}

pub(crate) fn total(ranges: &[Range<u64>]) -> u64 {
    ranges.iter().map(|range| range.end - range.start).sum()
}

/// Three columns that count to 100,000, in two row groups of five pages.
fn counting(options: WriteOptions) -> Bytes {
    let values = Vec::from_iter(0..100_000_i64);
    let options = options
        .encoding(Encoding::Plain)
        .page_rows(10_000)
        .row_group_rows(50_000);
    write(
        "required int64 a; required int64 b; required int64 c;",
        &options,
        &[BatchRef::new(&values); 3],
    )
}

#[test]
fn only_the_footer_and_the_chosen_column_are_read() {
    let bytes = counting(WriteOptions::new());
    let (file, reads) = watch(&bytes);
    assert_eq!(total(&reads()) as usize, bytes.len() - footer_start(&bytes));

    assert_eq!(
        file.column("b")
            .unwrap()
            .read(usize::MAX, &mut Batch::new())
            .unwrap(),
        100_000
    );
    let reads = reads();
    let own = [0, 1].map(|group| file.chunk(group, "b").unwrap().byte_range().unwrap());
    let is_own = |read: &Range<u64>| {
        own.iter()
            .any(|own| own.start <= read.start && read.end <= own.end)
    };
    assert!(reads.iter().all(is_own), "{reads:?}");
    assert!(total(&reads) < total(&own) * 105 / 100, "{reads:?}");
}

#[test]
fn skipped_row_groups_and_pages_are_not_read() {
    let (file, reads) = watch(&counting(uncompressed()));
    let (mut column, mut batch) = (file.column("b").unwrap(), Batch::new());
    reads();
    assert_eq!(column.skip(50_000).unwrap(), 50_000);
    assert_eq!(reads(), []);
    assert_eq!(column.skip(30_000).unwrap(), 30_000);
    assert!(total(&reads()) <= 3 * 1024, "more than three headers");
    column.read(2, &mut batch).unwrap();
    assert_eq!(batch.values, Values::Int64(vec![80_000, 80_001]));
    assert!(total(&reads()) < 83_000, "more than one page");
    assert_eq!(column.skip(usize::MAX).unwrap(), 19_998);
    assert_eq!(reads(), []);
}

#[test]
fn a_source_that_fails_or_falls_short_is_an_io_error() {
    let bytes = counting(WriteOptions::new());
    let start = open(&bytes)
        .chunk(1, "b")
        .unwrap()
        .byte_range()
        .unwrap()
        .start;
    type Fault = fn(Bytes) -> io::Result<Bytes>;
    let faults: [(Fault, _); 2] = [
        (
            |_| Err(io::Error::other("the disk is gone")),
            "the disk is gone",
        ),
        (|bytes| Ok(bytes.slice(1..)), "asked the source for"),
    ];
    for (fault, message) in faults {
        let always = Hooked(bytes.clone(), move |_, bytes| fault(bytes));
        assert_eq!(
            Reader::new(always, ReadOptions::default())
                .unwrap_err()
                .kind(),
            ErrorKind::Io
        );

        let once = Hooked(bytes.clone(), move |range: Range<u64>, bytes| {
            if range.start == start {
                fault(bytes)
            } else {
                Ok(bytes)
            }
        });
        let mut column = Reader::new(once, ReadOptions::default())
            .unwrap()
            .column("b")
            .unwrap();
        let error = column.read(usize::MAX, &mut Batch::new()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io);
        assert!(error.io_error().unwrap().to_string().starts_with(message));
        assert!(
            error
                .to_string()
                .ends_with(&format!("(row group 1, column b, page 0, offset {start})")),
            "{error}"
        );
    }
}

#[test]
fn a_file_that_shrinks_while_open_is_an_io_error() {
    let on_disk = on_disk(&counting(WriteOptions::new()));
    let file = Reader::open(on_disk.path()).unwrap();
    on_disk.as_file().set_len(2000).unwrap();
    assert_eq!(
        read_all(&file).unwrap_err().io_error().unwrap().kind(),
        io::ErrorKind::UnexpectedEof
    );
}

#[test]
fn rows_before_a_bad_page_are_read_and_then_the_reader_stays_failed() {
    let bytes = counting(WriteOptions::new());
    // The second of a pair, which Snappy reads ahead.
    let bad = pages(&open(&bytes).chunk(1, "c").unwrap()).remove(3);
    let mut bytes = bytes.to_vec();
    bytes[bad.offset as usize + 100] ^= 1;
    let file = open(&bytes.into());
    let (mut column, mut batch) = (file.column("c").unwrap(), Batch::new());
    assert_eq!(column.read(80_000, &mut batch).unwrap(), 80_000);
    let error = column.read(1, &mut batch).unwrap_err();
    let place = error.place();
    assert_eq!((error.kind(), batch.values.len()), (ErrorKind::Corrupt, 0));
    assert_eq!(
        (place.row_group, place.page, place.offset),
        (Some(1), Some(3), Some(bad.offset))
    );
    assert_eq!(place.column.as_ref(), Some(column.column().path()));
    for again in [
        column.skip(10_000),
        column.read(1, &mut batch),
        column.read(0, &mut batch),
    ] {
        assert_eq!(again.unwrap_err().to_string(), error.to_string());
    }

    let raw = file.chunk(1, "c").unwrap().pages().unwrap();
    assert!(raw.map(|page| page.is_ok()).eq([true, true, true, false]));
}

#[test]
fn footers_that_contradict_the_pages_are_corrupt() {
    type Edit = fn(&mut FileMetaData);
    fn chunk(footer: &mut FileMetaData) -> &mut parqodec::format::ColumnMetaData {
        footer.row_groups[0].columns[0].meta_data.as_mut().unwrap()
    }
    let cases: [(Edit, _); 7] = [
        (
            |footer| footer.row_groups[0].num_rows = 5,
            "lacks 1 of the row group's 5 rows",
        ),
        (
            |footer| footer.row_groups[0].num_rows = 3,
            "more rows than the row group's 3",
        ),
        (
            |footer| footer.row_groups[0].columns.clear(),
            "1 columns, but the row group has 0",
        ),
        (
            |footer| chunk(footer).num_values = 0,
            "lacks 4 of the row group's 4 rows",
        ),
        (
            |footer| chunk(footer).data_page_offset = 1 << 40,
            "is not within",
        ),
        (
            |footer| chunk(footer).total_compressed_size = -1,
            "not a valid chunk size",
        ),
        (
            |footer| chunk(footer).r#type = parqodec::format::Type::FLOAT,
            "holds FLOAT",
        ),
    ];
    let bytes = write(
        "required int32 n;",
        &uncompressed(),
        &[BatchRef::new(&[1, 2, 3, 4])],
    );
    for (edit, message) in cases {
        let error = read_all(&open(&edit_footer(&bytes, edit))).unwrap_err();
        assert_eq!(
            (error.kind(), error.place().row_group),
            (ErrorKind::Corrupt, Some(0))
        );
        assert!(error.to_string().contains(message), "{error}");
    }
    let lzo = edit_footer(&bytes, |footer| {
        chunk(footer).codec = parqodec::format::CompressionCodec::LZO
    });
    let error = read_all(&open(&lzo)).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Unsupported && error.to_string().contains("LZO"),
        "{error}"
    );
}

#[test]
fn text_is_checked_unless_that_is_turned_off() {
    let text = schema("required binary s (STRING);");
    let mut encodings = crate::generate::encoding_choices();
    encodings.retain(|encoding| encoding.suits(&text.columns()[0]));
    // Together the two halves would be a character.
    let halves = [b"twelve bytes.\xc3", b"\xa9twelve bytes."];
    for encoding in encodings {
        let bytes = write_stored(
            "required binary s;",
            &uncompressed().encoding(encoding),
            halves,
        );
        let bytes = edit_footer(&bytes, |footer| footer.schema = text.to_elements());
        let error = read_all(&open(&bytes)).unwrap_err();
        assert_eq!(error.failed_check(), Some(parqodec::Check::Utf8));

        let (mut options, mut batch) = (ReadOptions::default(), Batch::new());
        options.check_utf8 = false;
        let mut column = Reader::new(bytes, options).unwrap().column(0).unwrap();
        column.read(2, &mut batch).unwrap();
        assert!(
            batch
                .values
                .as_ref()
                .iter()
                .eq(halves.map(|half| parqodec::Value::Bytes(half)))
        );
        let mut writer = Writer::new(Vec::new(), text.clone(), &uncompressed()).unwrap();
        assert!(writer.write(&[batch.as_ref()]).is_err());
    }
}

#[test]
fn raw_pages_are_the_files_bytes_and_decompress_to_those_of_an_uncompressed_file() {
    let table = Table::new("repeated binary s (STRING);", 200, 2);
    for version in [PageVersion::V1, PageVersion::V2] {
        let options = WriteOptions::new()
            .encoding(parqodec::EncodingChoice::Dictionary)
            .page_version(version)
            .page_rows(70);
        let bytes = table.write(&options);
        let plain = pages(&first_chunk(
            &table.write(&options.compression(parqodec::Compression::UNCOMPRESSED)),
        ));
        let found = pages(&first_chunk(&bytes));
        assert_eq!(
            (found.len(), found[0].header.r#type),
            (4, PageType::DICTIONARY_PAGE)
        );
        for (index, (page, plain)) in found.iter().zip(plain).enumerate() {
            assert_eq!(page.index, index);
            assert!(bytes[page.offset as usize + page.header_size..].starts_with(&page.body));
            assert_eq!(page.decompress(Codec::Snappy).unwrap(), plain.body);
        }
    }
}

#[test]
fn raw_pages_can_be_written_again() {
    let table = Table::new("optional int64 a; repeated binary b;", 200, 2);
    let file = open(&table.write(&WriteOptions::new().page_rows(30).row_group_rows(120)));
    let mut writer = Writer::new(Vec::new(), table.schema.clone(), &WriteOptions::new()).unwrap();
    for (chunk, _) in chunks(&file) {
        let mut builder = ChunkBuilder::new(chunk.column(), Codec::Snappy).unwrap();
        for page in pages(&chunk) {
            assert!(builder.push(&page.header, &page.body[1..], None).is_err());
            builder.push(&page.header, &page.body, None).unwrap();
        }
        writer.append(builder.finish(chunk.rows())).unwrap();
    }
    let copy = crate::peer::read(&writer.finish().unwrap().into()).unwrap();
    assert_columns(&copy, &table.columns, "raw");
}

#[test]
fn a_batch_keeps_its_strings_while_the_reader_reuses_buffers() {
    let values = noise(400_000);
    for options in [uncompressed(), WriteOptions::new()] {
        let options = options.encoding(Encoding::Plain).page_size(20_000);
        let bytes = write_stored("required binary b;", &options, values.chunks(1000));
        let on_disk = on_disk(&bytes);
        let mut column = Reader::open(on_disk.path()).unwrap().column(0).unwrap();
        let mut first = Batch::new();
        column.read(30, &mut first).unwrap();
        assert_eq!(read(column, 7).unwrap().len(), 370);
        assert!(
            first
                .values
                .as_ref()
                .iter()
                .eq(values.chunks(1000).take(30).map(parqodec::Value::Bytes))
        );
    }
}

#[test]
fn large_rows_get_small_batches_to_the_end() {
    let options = uncompressed().encoding(Encoding::Plain).row_group_rows(3);
    let bytes = write_stored("required binary b;", &options, vec![vec![7; 200_000]; 6]);
    let mut column = open(&bytes).column(0).unwrap();
    for _ in 0..6 {
        assert_eq!(
            column
                .read(column.suggested_rows(), &mut Batch::new())
                .unwrap(),
            1
        );
    }
}

#[test]
fn what_is_not_there_is_the_callers_fault() {
    let file = open(&write(
        "required int32 n;",
        &uncompressed(),
        &[BatchRef::new(&[1])],
    ));
    for error in [
        file.column("m").unwrap_err(),
        file.column(1).unwrap_err(),
        file.chunk(1, 0).unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::InvalidInput, "{error}");
    }
}
