use parqodec::encodings::{FixedArraysRef, levels};
use parqodec::format::{ConvertedType, Encoding, IndexPageHeader, PageHeader, PageType};
use parqodec::{BatchRef, ByteArrays, Compression, PageVersion, Schema};

use crate::draft::*;

/// Replaces the levels of the first page of the column `FIRST`, which has two values.
fn set_levels(draft: &mut Draft, repetition: [u8; 4], definition: [u8; 4]) {
    draft.strip().edit_page(FIRST, 0, |_, body| {
        let values = body.split_off(body.len() - 8);
        body.clear();
        levels::encode_prefixed(&repetition, 1, body).unwrap();
        levels::encode_prefixed(&definition, 3, body).unwrap();
        body.extend(values);
    });
}

/// A column of `physical` that gets `annotation` after its values are written.
fn annotated(physical: &str, annotation: &str, batch: BatchRef<'_>) -> Draft {
    let mut draft = Draft::single(&format!("required {physical} v;"), batch);
    let schema: Schema = format!("message m {{ required {physical} v ({annotation}); }}")
        .parse()
        .unwrap();
    draft.strip().footer.schema = schema.to_elements();
    draft
}

fn texts(annotation: &str, texts: &[&[u8]]) -> Draft {
    let mut values = ByteArrays::new();
    texts.iter().for_each(|text| values.push(text).unwrap());
    annotated("binary", annotation, BatchRef::new(&values))
}

/// One row of two entries, in two pages.
fn split_row(draft: &mut Draft, version: PageVersion) {
    let batch = BatchRef::new(&[1, 2])
        .with_repetition(&[0, 0])
        .with_definition(&[1, 1]);
    let schema =
        "message m { required group l (LIST) { repeated group list { required int32 element; } } }";
    *draft = Draft::of(write(
        schema,
        &options().page_rows(1).page_version(version),
        &[batch],
    ));
    (draft.footer.num_rows, draft.group().num_rows) = (1, 1);
    let offsets = draft.chunks[0].offsets.take();
    draft.strip().chunks[0].offsets = offsets;
    draft.edit_page(0, 1, |header, body| {
        // The level follows its run's header, and in version 1 a length.
        body[if version == PageVersion::V1 { 5 } else { 1 }] = 1;
        header
            .data_page_header_v2
            .iter_mut()
            .for_each(|v2| v2.num_rows = 0);
    });
}

fn v2(draft: &mut Draft, compression: Compression) -> &mut Draft {
    *draft = Draft::of(sample(
        options()
            .page_version(PageVersion::V2)
            .compression(compression),
    ));
    draft
}

fn deltas(draft: &mut Draft, bytes: &[u8]) {
    let options = options().encoding(parqodec::Encoding::DeltaBinaryPacked);
    *draft = Draft::of(write(
        "message m { required int32 n; }",
        &options,
        &[BatchRef::new(&[1, 1])],
    ));
    draft
        .strip()
        .edit_page(0, 0, |_, body| *body = bytes.to_vec());
}

faults! {
    [PageHeader] "page 0, offset 4)" |d| d.data[4] = 0xff;
    [PageHeader, Bounds] "the least value is 4 (row group 0, column number, page 1" |d| {
        // The offset index leads to the next page.
        d.data[4] = 0xff;
        d.columns(NUMBER).min_values[1] = 5_i32.to_le_bytes().into();
    };
    [PageHeader] "the header of a INDEX_PAGE" |d| d.edit_page(NUMBER, 0, |header, _| header.index_page_header = Some(IndexPageHeader {}));
    [PageHeader] "uncompressed_page_size is 13" |d| d.edit_page(NUMBER, 0, |header, _| header.uncompressed_page_size += 1);
    [PageHeader] "PLAIN cannot encode levels" |d| d.edit_v1(TEXT, 1, |v1| v1.definition_level_encoding = Encoding::PLAIN);
    [] "" |d| {
        d.strip().chunks[NUMBER].pages.push((PageHeader { r#type: PageType(9), ..Default::default() }, vec![1, 2]));
        d.lay_out();
    };
    [] "" |d| _ = v2(d, Compression::UNCOMPRESSED);
    [PageCounts] "num_nulls is 0, but should be 1" |d| {
        v2(d, Compression::UNCOMPRESSED).edit_page(TEXT, 1, |header, _| header.data_page_header_v2.as_mut().unwrap().num_nulls = 0);
    };
    [PageCounts] "num_rows is 4, but should be 3" |d| {
        v2(d, Compression::UNCOMPRESSED).edit_page(FIRST, 0, |header, _| header.data_page_header_v2.as_mut().unwrap().num_rows = 4);
    };
    [Checksum] "0x00000007" |d| d.edit_page(NUMBER, 1, |header, _| header.crc = Some(7));
    [Compression, NullCount] "column number, page 1" |d| {
        *d = Draft::of(sample(options().compression("snappy".parse().unwrap())));
        d.edit_page(NUMBER, 0, |_, body| body[0] ^= 1);
        d.edit_v1(NUMBER, 1, |v1| v1.statistics.as_mut().unwrap().null_count = Some(1));
    };
    [CompressionFlag] "is_compressed is false" |d| {
        let options = options().page_rows(100).page_version(PageVersion::V2).compression("snappy".parse().unwrap());
        *d = Draft::of(write("message m { required int32 n; }", &options, &[BatchRef::new(&[0; 100])]));
        d.edit_page(0, 0, |header, _| header.data_page_header_v2.as_mut().unwrap().is_compressed = Some(false));
    };
    [Deprecated] "LZ4" |d| {
        *d = Draft::of(sample(options().compression("lz4".parse().unwrap())));
        d.metadata(NUMBER).codec = parqodec::format::CompressionCodec::LZ4;
    };
    [Deprecated] "BIT_PACKED" |d| {
        *d = Draft::single("optional int32 n;", BatchRef::new(&[1]).with_definition(&[1]));
        d.metadata(0).encodings.push(Encoding::BIT_PACKED);
        d.edit_v1(0, 0, |v1| v1.definition_level_encoding = Encoding::BIT_PACKED);
        d.edit_page(0, 0, |_, body| *body = vec![0x80, 1, 0, 0, 0]);
    };
    [PageData] "cut short" |d| d.edit_page(NUMBER, 0, |_, body| _ = body.pop());
    [Unsupported] "encoding 77" |d| {
        d.strip().edit_v1(NUMBER, 0, |v1| v1.encoding = Encoding(77));
        d.metadata(NUMBER).encodings.push(Encoding(77));
    };
    [EmptyRun] "in the definition levels, a run has the length 0" |d| {
        *d = Draft::single("optional int32 n;", BatchRef::new(&[1]).with_definition(&[1]));
        d.edit_page(0, 0, |_, body| *body = vec![4, 0, 0, 0, 0, 0, 2, 1, 1, 0, 0, 0]);
    };
    [EmptyRun] "in the values" |d| {
        // Enough keys for the kernel that takes short runs.
        let (numbers, options) = (Vec::from_iter(0..2000), options().page_rows(2000));
        let keyed = options.encoding(parqodec::EncodingChoice::Dictionary);
        *d = Draft::of(write("message m { required int32 n; }", &keyed, &[BatchRef::new(&numbers)]));
        d.edit_page(0, 1, |_, body| body.insert(1, 1));
    };
    [EncodingForm] "in the values, 8 bytes follow" |d| d.edit_page(NUMBER, 0, |_, body| body.extend([0; 8]));
    [EncodingForm] "in the values, 1 bytes follow" |d| d.edit_page(TEXT, 1, |_, body| body.push(0));
    [] "" |d| deltas(d, &[128, 1, 4, 2, 2, 0, 0, 0, 0, 0]);
    [EncodingForm] "1 values too many" |d| deltas(d, &[128, 1, 4, 3, 2, 0, 0, 0, 0, 0]);
    [EncodingForm] "blocks of 8 and" |d| deltas(d, &[8, 1, 2, 2, 0, 0]);
    [EncodingForm] "lacks 3 bytes" |d| deltas(d, &[128, 1, 4, 2, 2, 0, 1, 0, 0, 0, 0]);
    [EncodingForm] "33 bits" |d| deltas(d, &[&[128, 1, 4, 2, 2, 0, 33, 0, 0, 0][..], &[0; 132]].concat());

    [Dictionary] "second dictionary" |d| {
        let pages = &mut d.strip().chunks[TEXT].pages;
        pages.insert(1, pages[0].clone());
        d.lay_out();
    };
    [Dictionary] "no dictionary page precedes" |d| {
        d.strip().chunks[TEXT].pages.remove(0);
        d.lay_out();
    };
    [Dictionary] "not the chunk's first" |d| {
        d.strip().chunks[TEXT].pages.swap(0, 1);
        d.lay_out();
    };
    [Dictionary] "cut short" |d| d.edit_page(TEXT, 0, |_, body| _ = body.pop());
    [DictionaryKey] "outside a dictionary of 2" |d| {
        d.edit_page(TEXT, 0, |header, _| header.dictionary_page_header.as_mut().unwrap().num_values = 2);
    };
    [DictionaryOrder] "entry 0 is above" |d| {
        d.edit_page(TEXT, 0, |header, _| header.dictionary_page_header.as_mut().unwrap().is_sorted = Some(true));
    };

    [] "" |d| set_levels(d, [0, 1, 0, 0], [2, 2, 1, 0]);
    [Levels] "a level is 3" |d| set_levels(d, [0, 1, 0, 0], [2, 2, 3, 0]);
    [SiblingLevels] "those of pairs.list.element.first" |d| set_levels(d, [0, 1, 0, 0], [2, 2, 0, 1]);
    [ListLevels, SiblingLevels] "entry 1 continues a list" |d| set_levels(d, [0, 1, 0, 0], [1, 2, 2, 0]);
    [RowStart, SiblingLevels] "the chunk must start a row" |d| set_levels(d, [1, 0, 0, 0], [2, 2, 1, 0]);
    [RowStart] "a page in an offset index" |d| split_row(d, PageVersion::V1);
    [] "" |d| {
        split_row(d, PageVersion::V1);
        d.strip();
    };
    [RowStart] "a version 2 page" |d| {
        split_row(d, PageVersion::V2);
        d.strip();
    };

    [Utf8] "\"c\\xff\", which is not UTF-8" |d| *d = texts("STRING", &[b"a", b"c\xff"]);
    [Utf8, NullCount] "column text, page 0" |d| {
        // The pages are still checked.
        d.strip().edit_page(TEXT, 0, |_, body| body[4] = 0xff);
        d.statistics(TEXT).null_count = Some(0);
    };
    [Domain] "128 does not fit" |d| *d = annotated("int32", "INTEGER(8,true)", BatchRef::new(&[-128, 128]));
    [Domain] "-1 does not fit" |d| *d = annotated("int32", "INTEGER(16,false)", BatchRef::new(&[0, -1, 9]));
    [Domain] "-100 does not fit" |d| *d = annotated("int64", "DECIMAL(2,0)", BatchRef::new(&[99_i64, -100]));
    [Domain] "[64]" |d| {
        *d = annotated("fixed_len_byte_array(1)", "DECIMAL(2,0)", BatchRef::new(FixedArraysRef::new(1, &[99, 100]).unwrap()));
    };
    [Domain] "0-byte value" |d| *d = texts("DECIMAL(2,0)", &[&[0xff], &[], &[1]]);
    [Domain] "not null" |d| *d = annotated("int32", "UNKNOWN", BatchRef::new(&[0]));
    [DoubtfulValue] "\"{\" is not JSON" |d| *d = texts("JSON", &[b"[1, {}]", b"{"]);
    [AnnotationPair, DoubtfulValue] "not within a day" |d| {
        *d = Draft::single("required int32 t;", BatchRef::new(&[86_400_001]));
        d.element("t").converted_type = Some(ConvertedType::TIME_MILLIS);
    };
}
