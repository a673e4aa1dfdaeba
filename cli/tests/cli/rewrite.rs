use parqodec::format::{Encoding, PageHeader, PageType};
use parqodec::{Batch, BatchRef, ByteArrays, Codec, Reader, Values, WriteOptions, Writer};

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
        ("RLE_DICTIONARY", 0, Encoding::RLE_DICTIONARY),
        ("plain-dictionary", 0, Encoding::RLE_DICTIONARY),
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

#[test]
fn other_options_keep_an_encoding() {
    let place = Place::new();
    place.ok("rewrite in.parquet -o delta --encoding id=delta-binary-packed");
    for (options, expected) in [
        ("--reencode", Encoding::DELTA_BINARY_PACKED),
        ("--statistics chunk", Encoding::DELTA_BINARY_PACKED),
        (
            "--page-rows 1 --encoding delta-byte-array",
            Encoding::DELTA_BINARY_PACKED,
        ),
        ("--encoding default", Encoding::PLAIN),
    ] {
        place.ok(&format!("rewrite delta -o out --force {options}"));
        let page = data_pages(&place.open("out"), 0).remove(0);
        assert_eq!(
            page.data_page_header.unwrap().encoding,
            expected,
            "{options}"
        );
    }
}

#[test]
fn omitted_statistics_stay_omitted() {
    let place = Place::new();
    place.ok("rewrite in.parquet -o bare --omit-stats title");
    place.ok("rewrite bare -o out --reencode");
    let has_statistics = |column: usize| {
        let chunk = place.open("out").chunk(0, column).unwrap();
        (
            chunk.metadata().unwrap().statistics.is_some(),
            chunk.column_index().unwrap().is_some(),
        )
    };
    assert_eq!([0, 1].map(has_statistics), [(true, true), (false, false)]);
}

#[test]
fn a_damaged_page_is_copied_without_its_checksum() {
    let place = Place::new();
    place.damage_title();
    place.ok("rewrite in.parquet -o out --no-checksums");
    let has_checksum = |column| data_pages(&place.open("out"), column)[0].crc.is_some();
    assert_eq!([0, 1].map(has_checksum), [true, false]);
}

#[test]
fn a_decimal_with_too_many_digits_keeps_its_values() {
    let place = Place::new();
    place.edit_footer(|footer| {
        let amount = &mut footer.schema[4];
        (amount.logical_type, amount.precision) = (None, Some(10));
    });
    place.ok("rewrite in.parquet -o out --reencode");
    for name in ["in.parquet", "out"] {
        assert_eq!(place.ok(&format!("cat {name} --format jsonl")), ROWS);
    }
}

fn words(words: &[&str]) -> Values {
    Values::ByteArray(ByteArrays::from_strs(words).unwrap())
}

/// Writes "low" and "high" with this dictionary, in a file with this metadata key.
fn categorical(key: &str, entries: &[&str]) -> Place {
    let schema = "message m { required binary c (STRING); }".parse().unwrap();
    let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new()).unwrap();
    let json = r#"{"columns": [{"name": "c", "pandas_type": "categorical"}]}"#;
    writer.add_metadata((key, json));
    let mut column = writer.column_writers().open(0).unwrap();
    column.start_dictionary(&words(entries)).unwrap();
    column
        .write(BatchRef::new(&words(&["low", "high"])))
        .unwrap();
    writer.append(column.finish().unwrap()).unwrap();
    let place = Place::new();
    std::fs::write(place.path("in.parquet"), writer.finish().unwrap()).unwrap();
    place
}

#[test]
fn a_categorical_keeps_its_dictionary_or_is_refused() {
    for categories in [
        &["high", "low"][..],
        &["low", "high"],
        &["low", "high", "unused"],
    ] {
        let place = categorical("pandas", categories);
        for options in [
            "--reencode",
            "--encoding auto",
            "--encoding plain --encoding c=dictionary",
        ] {
            place.ok(&format!("rewrite in.parquet -o out --force {options}"));
            let (column, mut batch) = (place.open("out").column(0).unwrap(), Batch::new());
            column.keep_dictionary().read(2, &mut batch).unwrap();
            assert!(batch.values.iter().eq(words(&["low", "high"]).iter()));
            assert!(
                matches!(batch.values, Values::Dictionary { entries, .. } if *entries == words(categories)),
                "{options}"
            );
        }
        place.fails(
            "rewrite in.parquet -o plain --encoding plain",
            2,
            "pass --encoding c=dictionary",
        );
    }
    let plain = "rewrite in.parquet -o out --encoding plain";
    categorical("pandas", &["high", "low"]).ok(&format!("{plain} --remove-metadata pandas"));
    categorical("other", &["high", "low"]).ok(plain);
}
