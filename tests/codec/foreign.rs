//! Pages and footers that our writer does not produce, read and rewritten.

use parqodec::format::{DataPageHeader, Encoding, PageHeader, PageType};
use parqodec::pages::ChunkBuilder;
use parqodec::{
    Batch, BatchRef, Bytes, Codec, ErrorKind, Reader, Result, Value, Values, WriteOptions, Writer,
    nesting,
};
use parqodec_tools::{RewriteOptions, rewrite};

use crate::model::{
    data_pages, edit_footer, first_chunk, open, read_all, schema, uncompressed, write,
};

/// A file of one column, from the number of entries and the body of each version 1 page.
fn assembled(
    field: &str,
    rows: u64,
    [levels, values]: [Encoding; 2],
    pages: &[(i32, &[u8])],
) -> Bytes {
    let mut writer = Writer::new(Vec::new(), schema(field), &uncompressed()).unwrap();
    let mut chunk = ChunkBuilder::new(&writer.schema().columns()[0], Codec::Uncompressed).unwrap();
    for &(num_values, body) in pages {
        let header = PageHeader {
            r#type: PageType::DATA_PAGE,
            uncompressed_page_size: body.len() as i32,
            compressed_page_size: body.len() as i32,
            data_page_header: Some(DataPageHeader {
                num_values,
                encoding: values,
                definition_level_encoding: levels,
                repetition_level_encoding: levels,
                statistics: None,
            }),
            ..PageHeader::default()
        };
        chunk.push(&header, body, None).unwrap();
    }
    writer.append(chunk.finish(rows)).unwrap();
    writer.finish().unwrap().into()
}

fn rewritten(file: &Bytes, reencode: bool) -> Result<Bytes> {
    let mut options = RewriteOptions::default();
    options.reencode = reencode;
    Ok(rewrite(&open(file), Vec::new(), &options)?.into())
}

fn batch(file: &Bytes) -> Batch {
    let mut batch = Batch::new();
    first_chunk(file)
        .reader()
        .read(usize::MAX, &mut batch)
        .unwrap();
    batch
}

#[test]
fn the_slots_of_a_null_array_are_read_as_stored_and_not_written() {
    // The rows [7], null and [8], where null has three entries.
    let body = [
        [2, 0, 0, 0, 3, 0b01100].as_slice(),
        &[3, 0, 0, 0, 3, 2, 2],
        &[7, 0, 0, 0, 8, 0, 0, 0],
    ]
    .concat();
    let field = "optional group a { repeated int32 n; }";
    let file = assembled(field, 3, [Encoding::RLE, Encoding::PLAIN], &[(5, &body)]);
    let (stored, clean) = (batch(&file), batch(&rewritten(&file, true).unwrap()));
    assert_eq!(
        [&stored.repetition, &stored.definition],
        [&[0, 0, 1, 1, 0], &[2, 0, 0, 0, 2]]
    );
    assert_eq!(
        [&clean.repetition, &clean.definition],
        [&[0, 0, 0], &[2, 0, 2]]
    );
    assert_eq!(clean.values, Values::Int32(vec![7, 8]));
    let layers = |batch: &Batch| {
        nesting::to_layers(
            &schema(field).columns()[0],
            &batch.repetition,
            &batch.definition,
        )
        .unwrap()
    };
    assert_eq!(layers(&stored), layers(&clean));
    let mut writer = Writer::new(Vec::new(), schema(field), &uncompressed()).unwrap();
    assert!(writer.write(&[stored.as_ref()]).is_err());
}

#[test]
fn a_prefix_is_not_taken_from_before_a_skipped_page() {
    // One value: the length of its prefix, that of its suffix, and the suffix.
    let page = |prefix: u8, suffix: &[u8]| {
        let delta = |value: u8| [0x80, 1, 4, 1, 2 * value];
        [&delta(prefix), &delta(suffix.len() as u8), suffix].concat()
    };
    let pages = [page(0, b"aaa"), page(0, b"bbb"), page(2, b"x")];
    let encodings = [Encoding::RLE, Encoding::DELTA_BYTE_ARRAY];
    let file = assembled(
        "required binary s;",
        3,
        encodings,
        &pages.each_ref().map(|page| (1, &page[..])),
    );
    assert_eq!(batch(&file).values.get(2), Some(Value::Bytes(b"bbx")));
    let (mut reader, mut batch) = (first_chunk(&file).reader(), Batch::new());
    reader.read(1, &mut batch).unwrap();
    reader.skip(1).unwrap();
    assert_eq!(
        reader.read(1, &mut batch).unwrap_err().kind(),
        ErrorKind::Corrupt
    );
}

#[test]
fn spare_bytes_in_byte_streams_fail_the_first_read() {
    let encodings = [Encoding::RLE, Encoding::BYTE_STREAM_SPLIT];
    let two_defined = [2, 0, 0, 0, 4, 1];
    for (field, levels) in [
        ("required float x;", &[][..]),
        ("optional float x;", &two_defined),
    ] {
        let first = |size| {
            let body = [levels, &vec![1; size]].concat();
            let file = assembled(field, 2, encodings, &[(2, &body)]);
            let read = first_chunk(&file).reader().read(1, &mut Batch::new());
            read.map_err(|error| error.kind())
        };
        assert_eq!([first(8), first(12)], [Ok(1), Err(ErrorKind::Corrupt)]);
    }
}

#[test]
fn values_in_a_row_group_without_rows_are_an_error() {
    let file = write(
        "required int32 n;",
        &WriteOptions::new().row_group_rows(2),
        &[BatchRef::new(&[1, 2, 3])],
    );
    let file = edit_footer(&file, |footer| footer.row_groups[0].num_rows = 0);
    let [copied, reencoded] = [false, true].map(|reencode| rewritten(&file, reencode).unwrap_err());
    for error in [read_all(&open(&file)).unwrap_err(), copied, reencoded] {
        assert_eq!(
            format!("{error:?}"),
            "Corrupt: the row group has no rows, but the chunk has 2 values (row group 0, column n)"
        );
    }
}

#[test]
fn bit_packed_levels_are_not_copied() {
    let encodings = [Encoding::BIT_PACKED, Encoding::PLAIN];
    let file = assembled(
        "optional int32 n;",
        2,
        encodings,
        &[(2, &[0x40, 7, 0, 0, 0])],
    );
    let copy = rewritten(&file, false).unwrap();
    let header = data_pages(&first_chunk(&copy)).remove(0).header;
    assert_eq!(
        header.data_page_header.unwrap().definition_level_encoding,
        Encoding::RLE
    );
    assert_eq!(
        (batch(&copy).definition, batch(&copy).values),
        (vec![0, 1], Values::Int32(vec![7]))
    );
}

#[test]
fn int32_deltas_from_writers_of_wide_ones_are_not_copied() {
    // The values 1 and 2, with a least delta of 1 + 2^32.
    let body = [0x80, 1, 4, 2, 2, 0x82, 0x80, 0x80, 0x80, 0x20, 0, 0, 0, 0];
    let encodings = [Encoding::RLE, Encoding::DELTA_BINARY_PACKED];
    let file = assembled("required int32 n;", 2, encodings, &[(2, &body)]);
    for (writer, is_copied) in [
        ("DuckDB version v1.2.0 (build 1)", false),
        ("parquet-go version 18.0.0", false),
        ("parquet-rs version 60.0.0", true),
    ] {
        let file = edit_footer(&file, |footer| footer.created_by = Some(writer.into()));
        let copy = rewritten(&file, false).unwrap();
        let page = data_pages(&first_chunk(&copy)).remove(0);
        assert_eq!(
            (page.encoding(), page.body == body[..]),
            (Some(encodings[1]), is_copied)
        );
        assert_eq!(batch(&copy).values, Values::Int32(vec![1, 2]));
    }
}

#[test]
fn unknown_encodings_are_not_copied() {
    let (unknown, body) = (Encoding(999), [2, 0, 0, 0, 2, 0]);
    for encodings in [[Encoding::RLE, unknown], [unknown, Encoding::PLAIN]] {
        let file = assembled("optional int32 n;", 1, encodings, &[(1, &body)]);
        assert_eq!(
            rewritten(&file, false).unwrap_err().kind(),
            ErrorKind::Unsupported
        );
    }
    let no_levels = assembled(
        "required int32 n;",
        1,
        [unknown, Encoding::PLAIN],
        &[(1, &[7, 0, 0, 0])],
    );
    let listed = first_chunk(&rewritten(&no_levels, false).unwrap())
        .metadata()
        .unwrap()
        .encodings;
    assert_eq!(listed, [Encoding::PLAIN, Encoding::RLE]);
}

#[test]
fn a_file_that_cannot_be_opened_is_named() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("a\x1b.parquet");
    let missing = Reader::open(&path).unwrap_err();
    assert_eq!(
        missing.io_error().unwrap().kind(),
        std::io::ErrorKind::NotFound
    );
    std::fs::write(&path, "text").unwrap();
    for error in [missing, Reader::open(&path).unwrap_err()] {
        assert!(
            error.to_string().contains(r#"a\u{1b}.parquet": "#),
            "{error}"
        );
    }
}
