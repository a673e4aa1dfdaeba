use parqodec::format::{Encoding, PageHeader, PageType};
use parqodec::{BatchRef, Codec, Reader, WriteOptions};

use crate::{Place, ROWS, SCHEMA};

/// The rewritten file, once its rows, schema and metadata are found unchanged.
fn rewrite(options: &str) -> Reader {
    let place = Place::new();
    assert_eq!(
        place.ok(&format!("rewrite in.parquet -o out {options}")),
        ""
    );
    assert_eq!(place.ok("cat out --format jsonl"), ROWS);
    assert_eq!(place.ok("schema out"), SCHEMA);
    let (old, new) = (place.open("in.parquet"), place.open("out"));
    assert_eq!(
        new.footer().key_value_metadata,
        old.footer().key_value_metadata
    );
    new
}

fn data_pages(reader: &Reader, column: usize) -> Vec<PageHeader> {
    let pages = reader.chunk(0, column).unwrap().pages().unwrap();
    let headers = pages.map(|page| page.unwrap().header);
    headers
        .filter(|header| header.r#type != PageType::DICTIONARY_PAGE)
        .collect()
}

fn codec(reader: &Reader, column: usize) -> Codec {
    reader.chunk(0, column).unwrap().codec().unwrap()
}

#[test]
fn compression() {
    for (name, expected) in [
        ("none", Codec::Uncompressed),
        ("Snappy", Codec::Snappy),
        ("gzip:9", Codec::Gzip),
        ("ZSTD:-1", Codec::Zstd),
        ("lz4", Codec::Lz4Raw),
        ("brotli", Codec::Brotli),
    ] {
        assert_eq!(
            codec(&rewrite(&format!("--compression {name}")), 0),
            expected
        );
    }
    let reader = rewrite("--compression price=gzip --compression zstd --compression 4=lz4");
    let codecs = [1, 2, 3, 4].map(|column| codec(&reader, column));
    assert_eq!(
        codecs,
        [Codec::Zstd, Codec::Gzip, Codec::Gzip, Codec::Lz4Raw]
    );
}

#[test]
fn encoding() {
    for (setting, column, expected) in [
        ("plain", 0, Encoding::PLAIN),
        ("Dictionary", 0, Encoding::RLE_DICTIONARY),
        ("DELTA_BINARY_PACKED", 0, Encoding::DELTA_BINARY_PACKED),
        (
            "title=delta-length-byte-array",
            1,
            Encoding::DELTA_LENGTH_BYTE_ARRAY,
        ),
        ("delta-byte-array", 1, Encoding::DELTA_BYTE_ARRAY),
        ("price=byte_stream_split", 3, Encoding::BYTE_STREAM_SPLIT),
    ] {
        let page = data_pages(&rewrite(&format!("--encoding {setting}")), column).remove(0);
        assert_eq!(
            page.data_page_header.unwrap().encoding,
            expected,
            "{setting}"
        );
    }
    for setting in ["default", "auto", "rle"] {
        rewrite(&format!("--encoding {setting}"));
    }
}

#[test]
fn statistics() {
    let reader = rewrite("--omit-stats title --statistics title=all --statistics id=CHUNK");
    let kept = |column: usize| {
        let chunk = reader.chunk(0, column).unwrap();
        (
            chunk.summary().unwrap().bounds.is_some(),
            chunk.column_index().unwrap().is_some(),
        )
    };
    assert_eq!(
        [0, 1, 2].map(kept),
        [(true, false), (false, false), (true, true)]
    );
}

#[test]
fn pages() {
    let pages = data_pages(
        &rewrite("--page-version 2 --page-rows 1 --page-header-statistics"),
        0,
    );
    assert_eq!(pages.len(), 2);
    assert!(
        pages[0]
            .data_page_header_v2
            .as_ref()
            .unwrap()
            .statistics
            .is_some()
    );
    assert_eq!(
        data_pages(&rewrite("--page-size 8 --encoding plain"), 0).len(),
        2
    );
    assert_eq!(
        data_pages(&rewrite("--page-size 1KiB --encoding plain"), 0).len(),
        1
    );
}

#[test]
fn threads_change_no_byte() {
    let place = Place::new();
    place.ok("rewrite in.parquet -o one --reencode --threads 1");
    place.ok("rewrite in.parquet -o four --reencode --threads 4");
    assert_eq!(place.read("one"), place.read("four"));
}

#[test]
fn a_column_name_may_hold_an_equals_sign() {
    let place = Place::new();
    let schema = r#"message m { required int32 "a=b"; required int32 a; }"#;
    place.write(schema, &WriteOptions::new(), &[BatchRef::new(&[1]); 2]);
    place.ok("rewrite in.parquet -o out --compression a=b=zstd");
    let reader = place.open("out");
    assert_eq!(
        [codec(&reader, 0), codec(&reader, 1)],
        [Codec::Zstd, Codec::Uncompressed]
    );
}
