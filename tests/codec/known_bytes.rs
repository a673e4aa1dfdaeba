//! The bytes of pages. Our own reader forgives mistakes here that other readers do not.

use parqodec::format::{self, CompressionCodec, PageType};
use parqodec::{
    BatchRef, ByteArrays, Bytes, Codec, Compression, Encoding, EncodingChoice, PageVersion,
    StatisticsLevel, WriteOptions, Writer,
};

use crate::generate::noise;
use crate::model::{
    data_pages, first_chunk, open, pages, schema, uncompressed, write, write_stored,
};

fn bodies(file: &Bytes) -> Vec<Vec<u8>> {
    let pages = data_pages(&first_chunk(file));
    pages.into_iter().map(|page| page.body.into()).collect()
}

fn keys() -> WriteOptions {
    uncompressed().encoding(EncodingChoice::Dictionary)
}

#[test]
fn keys_of_no_bits_still_have_a_run_header() {
    let file = write("required int32 n;", &keys(), &[BatchRef::new(&[7; 40])]);
    assert_eq!(bodies(&file), [[0, 40 << 1]]);
}

#[test]
fn a_page_of_nulls_still_has_the_width_of_its_keys() {
    let batch = BatchRef::new(&[7; 40]).with_definition([[1; 40], [0; 40]].as_flattened());
    let file = write("optional int32 n;", &keys().page_rows(40), &[batch]);
    assert_eq!(bodies(&file)[1], [2, 0, 0, 0, 40 << 1, 0, 0]);
}

#[test]
fn the_last_group_of_keys_is_padded_with_zeros() {
    let file = write("required int32 n;", &keys(), &[BatchRef::new(&[7, 8, 9])]);
    assert_eq!(bodies(&file), [[2, 1 << 1 | 1, 0b10_01_00, 0]]);
}

#[test]
fn the_last_miniblock_is_padded_and_unused_ones_have_no_width() {
    let options = uncompressed().encoding(Encoding::DeltaBinaryPacked);
    let file = write("required int32 n;", &options, &[BatchRef::new(&[5, 6, 10])]);
    let header = [0x80, 1, 4, 3, 5 << 1];
    let block = [1 << 1, 2, 0, 0, 0];
    let miniblock = [0b11_00, 0, 0, 0, 0, 0, 0, 0];
    assert_eq!(bodies(&file), [[&header[..], &block, &miniblock].concat()]);
}

#[test]
fn int32_deltas_wrap_at_32_bits() {
    let options = uncompressed().encoding(Encoding::DeltaBinaryPacked);
    let file = write(
        "required int32 n;",
        &options,
        &[BatchRef::new(&[i32::MAX, i32::MIN, i32::MAX])],
    );
    // The deltas are 1 and -1.
    let header = [0x80, 1, 4, 3, 0xfe, 0xff, 0xff, 0xff, 0x0f];
    let block = [1, 2, 0, 0, 0];
    let miniblock = [0b00_10, 0, 0, 0, 0, 0, 0, 0];
    assert_eq!(bodies(&file), [[&header[..], &block, &miniblock].concat()]);
}

#[test]
fn prefixes_do_not_cross_pages() {
    let options = uncompressed()
        .encoding(Encoding::DeltaByteArray)
        .page_rows(2);
    let pages = bodies(&write_stored(
        "required binary s;",
        &options,
        ["apple", "apply"].repeat(2),
    ));
    assert!(pages[0].ends_with(b"appley"));
    assert_eq!(pages[0], pages[1]);
}

#[test]
fn byte_stream_split_transposes_the_whole_page() {
    let bytes = noise(4 * 10_000);
    let options = uncompressed().encoding(Encoding::ByteStreamSplit);
    let file = write_stored("required float x;", &options, bytes.chunks(4));
    let streams = (0..4).flat_map(|stream| bytes[stream..].iter().step_by(4).copied());
    assert_eq!(bodies(&file), [Vec::from_iter(streams)]);
}

/// The rows [1; 20], null, [] and [null].
fn list(options: &WriteOptions) -> Bytes {
    let fields = "optional group a (LIST) { repeated group list { optional int32 element; } }";
    let repetition = [&[0][..], &[1; 19], &[0; 3]].concat();
    let definition = [&[3; 20][..], &[0, 1, 2]].concat();
    let batch = BatchRef::new(&[1; 20])
        .with_repetition(&repetition)
        .with_definition(&definition);
    write(fields, &options.clone().encoding(Encoding::Plain), &[batch])
}

#[test]
fn version_2_counts_rows_and_empty_slots_without_statistics() {
    let file = list(
        &uncompressed()
            .page_version(PageVersion::V2)
            .statistics(StatisticsLevel::None),
    );
    let header = pages(&first_chunk(&file))
        .remove(0)
        .header
        .data_page_header_v2
        .unwrap();
    assert_eq!(
        (header.num_values, header.num_rows, header.num_nulls),
        (23, 4, 3)
    );
}

#[test]
fn only_version_1_levels_have_a_length_and_nothing_follows_the_values() {
    let v2 = pages(&first_chunk(&list(
        &uncompressed().page_version(PageVersion::V2),
    )))
    .remove(0);
    let header = v2.header.data_page_header_v2.unwrap();
    let sizes = [
        header.repetition_levels_byte_length,
        header.definition_levels_byte_length,
    ];
    let (repetition, rest) = v2.body.split_at(sizes[0] as usize);
    let (definition, values) = rest.split_at(sizes[1] as usize);
    assert_eq!(repetition, [3 << 1 | 1, 0xfe, 0xff, 0x0f]);
    assert_eq!(values, [1, 0, 0, 0].repeat(20));
    let v1 = [
        &sizes[0].to_le_bytes(),
        repetition,
        &sizes[1].to_le_bytes(),
        definition,
        values,
    ];
    assert_eq!(bodies(&list(&uncompressed())), [v1.concat()]);
}

#[test]
fn rle_booleans_have_a_length_in_both_versions() {
    for version in [PageVersion::V1, PageVersion::V2] {
        let options = uncompressed().encoding(Encoding::Rle).page_version(version);
        let file = write_stored("required boolean b;", &options, [[1]; 60]);
        assert_eq!(bodies(&file), [[2, 0, 0, 0, 60 << 1, 1]]);
    }
}

#[test]
fn checksums_cover_the_stored_body_unless_turned_off() {
    for version in [PageVersion::V1, PageVersion::V2] {
        for enabled in [true, false] {
            let file = list(&WriteOptions::new().page_version(version).checksums(enabled));
            let page = pages(&first_chunk(&file)).remove(0);
            assert_eq!(
                page.header.crc,
                enabled.then(|| crc32fast::hash(&page.body).cast_signed())
            );
        }
    }
}

#[test]
fn nothing_is_chosen_that_many_readers_refuse() {
    let options = keys().compression("lz4".parse().unwrap());
    let metadata = first_chunk(&write_stored("required boolean b;", &options, [[1]; 60]))
        .metadata()
        .unwrap();
    assert_eq!(metadata.codec, CompressionCodec::LZ4_RAW);
    assert_eq!(
        metadata.encodings,
        [format::Encoding::PLAIN, format::Encoding::RLE]
    );
    assert!(Compression::new(Codec::Lz4).is_err());

    let file = write(
        "required int32 n;",
        &WriteOptions::new(),
        &[BatchRef::new(&[7; 99])],
    );
    assert_ne!(
        open(&file).footer().schema[0].repetition_type,
        Some(format::FieldRepetitionType::REPEATED)
    );
    assert_eq!(first_chunk(&file).codec().unwrap(), Codec::Snappy);
    let types = pages(&first_chunk(&file))
        .into_iter()
        .map(|page| page.header.r#type);
    assert!(types.eq([PageType::DICTIONARY_PAGE, PageType::DATA_PAGE]));
}

#[test]
fn the_zstd_window_is_no_larger_than_the_page() {
    let options = WriteOptions::new().compression("zstd:22".parse().unwrap());
    // A frame of a single segment has its content as its window.
    const SINGLE_SEGMENT: u8 = 0x20;
    assert_ne!(bodies(&list(&options))[0][4] & SINGLE_SEGMENT, 0);
}

#[test]
fn no_row_group_is_empty() {
    let mut writer = Writer::new(
        Vec::new(),
        schema("required int32 n;"),
        &WriteOptions::new(),
    )
    .unwrap();
    for values in [&[][..], &[1_i32, 2], &[]] {
        writer.write(&[BatchRef::new(values)]).unwrap();
        writer.finish_row_group().unwrap();
        let empty = writer.column_writers().open(0).unwrap().finish().unwrap();
        writer.append(empty).unwrap();
    }
    let file = open(&writer.finish().unwrap().into());
    assert_eq!((file.row_groups(), file.rows()), (0..1, 2));
}

#[test]
fn row_groups_may_outnumber_16_bit_ordinals() {
    let options = uncompressed()
        .encoding(Encoding::Plain)
        .statistics(StatisticsLevel::None);
    let file = write(
        "required int32 n;",
        &options.row_group_rows(1),
        &[BatchRef::new(&[7; 32_770])],
    );
    let file = open(&file);
    assert_eq!(file.row_groups().len(), 32_770);
    assert!(
        file.footer()
            .row_groups
            .iter()
            .all(|group| group.ordinal.is_none())
    );
}

#[test]
fn plain_strings_have_a_length_and_their_bounds_do_not() {
    let strings = ByteArrays::from_strs(["b", "", "ab"]).unwrap();
    let file = write(
        "required binary s (STRING);",
        &uncompressed(),
        &[BatchRef::new(&strings)],
    );
    assert_eq!(bodies(&file), [b"\x01\0\0\0b\0\0\0\0\x02\0\0\0ab"]);
    let statistics = first_chunk(&file).metadata().unwrap().statistics.unwrap();
    assert_eq!(
        (statistics.min_value, statistics.max_value),
        (Some(vec![]), Some(b"b".into()))
    );
}
