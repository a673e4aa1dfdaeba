//! Memory follows the page and the batch, not the file or what its headers claim.

use std::io::Write;

use parqodec::format::PageHeader;
use parqodec::pages::ChunkBuilder;
use parqodec::{Batch, BatchRef, ByteArrays, EncodingChoice, Reader, WriteOptions, Writer};

use crate::allocator::peak;

const PAGE: usize = 32 * 1024;
const MIB: isize = 1 << 20;

/// Writes 10 MB of strings, ten to a row.
fn write_strings(sink: impl Write, options: WriteOptions) {
    let schema = "message m { repeated binary s (STRING); }".parse().unwrap();
    let options = options.encoding(parqodec::Encoding::Plain).page_size(PAGE);
    let mut writer = Writer::new(sink, schema, &options).unwrap();
    let mut strings = ByteArrays::new();
    for number in 0..100 {
        strings.push_str(&format!("{number:x>1000}")).unwrap();
    }
    let repetition = Vec::from_iter((0..100).map(|index| u8::from(index % 10 > 0)));
    let batch = BatchRef::new(&strings)
        .with_repetition(&repetition)
        .with_definition(&[1; 100]);
    for _ in 0..100 {
        writer.write(&[batch]).unwrap();
    }
    writer.finish().unwrap();
}

fn codec(name: &str) -> WriteOptions {
    WriteOptions::new().compression(name.parse().unwrap())
}

#[test]
fn a_reader_holds_a_few_pages() {
    for name in ["none", "snappy", "lz4"] {
        let file = tempfile::NamedTempFile::new().unwrap();
        write_strings(file.as_file(), codec(name));
        let most = peak(|| {
            let mut column = Reader::open(file.path()).unwrap().column(0).unwrap();
            let (mut batch, mut rows) = (Batch::new(), column.skip(300).unwrap());
            while let count @ 1.. = column.read(2, &mut batch).unwrap() {
                rows += count;
            }
            assert_eq!(rows, 1000);
        });
        assert!(most < 10 * PAGE as isize, "{name}: {most}");
    }
}

#[test]
fn a_writer_holds_one_row_group() {
    let most = peak(|| write_strings(std::io::sink(), codec("none").row_group_size(500_000)));
    assert!(most < 2 * MIB, "{most}");
}

/// A file of three values, whose page headers `edit` has changed and whose footer claims `rows`.
fn forge(options: &WriteOptions, rows: u64, edit: fn(&mut PageHeader)) -> Reader {
    let new_writer = || {
        Writer::new(
            Vec::new(),
            "message m { optional int64 n; }".parse().unwrap(),
            options,
        )
        .unwrap()
    };
    let (mut sound, mut forged) = (new_writer(), new_writer());
    sound
        .write(&[BatchRef::new(&[1_i64, 2, 3]).with_definition(&[1; 3])])
        .unwrap();
    let chunk = Reader::from_bytes(sound.finish().unwrap())
        .unwrap()
        .chunk(0, 0)
        .unwrap();
    let mut builder = ChunkBuilder::new(chunk.column(), chunk.codec().unwrap()).unwrap();
    for mut page in chunk.pages().unwrap().map(Result::unwrap) {
        edit(&mut page.header);
        builder.push(&page.header, &page.body, None).unwrap();
    }
    forged.append(builder.finish(rows)).unwrap();
    Reader::from_bytes(forged.finish().unwrap()).unwrap()
}

#[test]
fn counts_in_headers_allocate_nothing() {
    const HUGE: i32 = 400_000_000;
    let keys = |name| codec(name).encoding(EncodingChoice::Dictionary);
    let mut files = vec![
        forge(&keys("none"), 3, |header| {
            header
                .dictionary_page_header
                .iter_mut()
                .for_each(|page| page.num_values = HUGE)
        }),
        forge(&keys("none"), HUGE as u64, |header| {
            header
                .data_page_header
                .iter_mut()
                .for_each(|page| page.num_values = HUGE)
        }),
    ];
    for name in ["snappy", "gzip", "zstd", "lz4", "brotli"] {
        files.push(forge(&keys(name), 3, |header| {
            header.uncompressed_page_size = HUGE
        }));
    }
    for (number, file) in files.iter().enumerate() {
        let most = peak(|| {
            drop(
                file.column(0)
                    .unwrap()
                    .read(usize::MAX, &mut Batch::new())
                    .unwrap_err(),
            )
        });
        assert!(most < 8 * MIB, "file {number}: {most}");
    }
}
