//! Pages and footers that our writer does not produce, read and rewritten.

use parqodec::format::{
    DataPageHeader, DecimalType, Encoding, LogicalType, PageHeader, PageType, Thrift,
};
use parqodec::pages::ChunkBuilder;
use parqodec::{
    Batch, BatchRef, Bytes, Codec, ErrorKind, Reader, Result, Value, Values, WriteOptions, Writer,
    nesting,
};
use parqodec_records::{RowReader, Selection, parse_predicate, write_json_lines};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};

use crate::model::{
    data_pages, edit_footer, first_chunk, footer_start, open, read_all, schema, uncompressed, write,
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
    Ok(rewrite(&open(file), Vec::new(), &options)?.sink.into())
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

#[test]
fn pages_of_other_types_are_passed_over() {
    let snappy = WriteOptions::new().compression("snappy".parse().unwrap());
    let options = snappy
        .encoding(parqodec::EncodingChoice::Dictionary)
        .page_rows(2);
    let plain = write(
        "required int32 x;",
        &options,
        &[BatchRef::new(&[1, 2, 3, 4])],
    );
    let chunk = first_chunk(&plain);
    let (mut index, pages) = (
        chunk.offset_index().unwrap().unwrap(),
        chunk.byte_range().unwrap(),
    );
    let at = index.page_locations[0].offset as usize;
    for r#type in [PageType::INDEX_PAGE, PageType(9)] {
        let header = PageHeader {
            r#type,
            uncompressed_page_size: 3,
            compressed_page_size: 3,
            ..PageHeader::default()
        };
        let mut file = plain[..at].to_vec();
        header.encode(&mut file);
        file.extend(b"raw");
        let (first, added) = (file.len() as i64, (file.len() - at) as i64);
        file.extend(&plain[at..pages.end as usize]);
        let shift = first - index.page_locations[0].offset;
        index
            .page_locations
            .iter_mut()
            .for_each(|page| page.offset += shift);
        let index_start = file.len();
        index.encode(&mut file);
        let index_length = file.len() - index_start;
        file.extend(&plain[footer_start(&plain)..]);
        let file = edit_footer(&file, |footer| {
            let entry = &mut footer.row_groups[0].columns[0];
            (entry.column_index_offset, entry.column_index_length) = (None, None);
            entry.offset_index_offset = Some(index_start as i64);
            entry.offset_index_length = Some(index_length as i32);
            let metadata = entry.meta_data.as_mut().unwrap();
            metadata.data_page_offset = first;
            metadata.total_compressed_size += added;
        });
        assert_eq!(batch(&file).values, Values::Int32(vec![1, 2, 3, 4]));
        let mut skipped = first_chunk(&file).reader();
        skipped.skip(3).unwrap();
        let selected = first_chunk(&file)
            .reader()
            .select(&std::iter::once(3..4).collect());
        for mut reader in [skipped, selected] {
            let mut last = Batch::new();
            reader.read(9, &mut last).unwrap();
            assert_eq!(last.values, Values::Int32(vec![4]));
        }
    }
}

#[test]
fn a_newer_type_is_read_and_filtered_by_its_converted_type() {
    let fields = "required int32 d (DECIMAL(9,2)); required int32 u (UINT_32);
        required binary s (STRING); required binary b (DECIMAL(9,0));";
    let [mut text, mut minus_one] = [(); 2].map(|()| parqodec::ByteArrays::new());
    text.push("hi").unwrap();
    minus_one.push([0xff]).unwrap();
    let batches = [
        BatchRef::new(&[150]),
        BatchRef::new(&[-1]),
        BatchRef::new(&text),
        BatchRef::new(&minus_one),
    ];
    // The union's member 40, an empty struct.
    let (newer, _) = LogicalType::decode(&[0x0c, 80, 0, 0]).unwrap();
    let file = edit_footer(&write(fields, &uncompressed(), &batches), |footer| {
        for element in &mut footer.schema[1..] {
            element.logical_type = Some(newer.clone());
        }
    });
    for file in [open(&rewritten(&file, true).unwrap()), open(&file)] {
        assert_eq!(file.footer().schema[1].logical_type.as_ref(), Some(&newer));
        let (mut selection, mut json) = (Selection::default(), Vec::new());
        selection.predicate = Some(parse_predicate("u > 5 AND b < 0", file.schema()).unwrap());
        write_json_lines(RowReader::new(&file, &selection).unwrap(), &mut json).unwrap();
        assert_eq!(
            json.trim_ascii_end(),
            br#"{"d":"1.50","u":4294967295,"s":"hi","b":"-1"}"#
        );
    }
}

#[test]
fn a_copy_states_no_decimal_that_its_type_or_its_values_break() {
    let decimal = |value: i32, precision, scale| {
        let plain = write(
            "required int32 d;",
            &uncompressed(),
            &[BatchRef::new(&[value])],
        );
        edit_footer(&plain, |footer| {
            footer.schema[1].logical_type =
                Some(LogicalType::Decimal(DecimalType { precision, scale }));
        })
    };
    for (file, cause) in [
        (decimal(5, 10, 10), "scale is beyond INT32"),
        (decimal(2_000_000_000, 12, 2), "2000000000 does not fit"),
        (decimal(2_000_000_000, 0, 2), "2000000000 does not fit"),
    ] {
        let error = rewritten(&file, false).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Corrupt && error.cause().contains(cause),
            "{error}"
        );
    }
    let copy = rewritten(&decimal(150, 12, 2), false).unwrap();
    assert_eq!(
        open(&copy).schema(),
        &schema("required int32 d (DECIMAL(9,2));")
    );
    assert_eq!(batch(&copy).values, Values::Int32(vec![150]));
}
