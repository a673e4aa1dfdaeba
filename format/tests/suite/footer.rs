//! The flat footer against the full one, and the trailer.

use bytes::Bytes;
use parqodec_format::*;
use proptest::prelude::*;

use crate::encoded;
use crate::generate::generator;

/// Checks that both decoders find the same footer in `bytes`, or the same error.
pub(crate) fn assert_decoders_agree(bytes: &[u8]) {
    let full = FileMetaData::decode(bytes).map(|(full, _)| encoded(&full));
    let flat = Footer::decode(Bytes::copy_from_slice(bytes)).map(|flat| {
        assert_eq!(flat.bytes(), bytes);
        encoded(&expand(&flat))
    });
    // Encodings are compared because a bounding box may hold NaN.
    assert_eq!(flat, full);
}

fn expand(footer: &Footer) -> FileMetaData {
    let row_group = |group: &FlatRowGroup| RowGroup {
        columns: group
            .columns
            .iter()
            .map(|chunk| expand_chunk(footer, chunk))
            .collect(),
        total_byte_size: group.total_byte_size,
        num_rows: group.num_rows,
        sorting_columns: group.sorting_columns.clone(),
        file_offset: group.file_offset,
        total_compressed_size: group.total_compressed_size,
        ordinal: group.ordinal,
    };
    FileMetaData {
        version: footer.version,
        schema: footer.schema.clone(),
        num_rows: footer.num_rows,
        row_groups: footer.row_groups.iter().map(row_group).collect(),
        key_value_metadata: footer.key_value_metadata.clone(),
        created_by: footer.created_by.clone(),
        column_orders: footer.column_orders.clone(),
        encryption_algorithm: footer.encryption_algorithm.clone(),
        footer_signing_key_metadata: footer.footer_signing_key_metadata.clone(),
    }
}

fn expand_chunk(footer: &Footer, flat: &FlatChunk) -> ColumnChunk {
    let full = footer.column_chunk(flat).unwrap();
    let meta = full.meta_data.clone().unwrap_or_default();
    assert_eq!(flat.r#type, meta.r#type);
    assert_eq!(flat.codec, meta.codec);
    assert_eq!(flat.num_values, meta.num_values);
    assert_eq!(flat.total_uncompressed_size, meta.total_uncompressed_size);
    assert_eq!(flat.total_compressed_size, meta.total_compressed_size);
    let offsets = meta
        .dictionary_page_offset
        .into_iter()
        .chain([meta.data_page_offset]);
    let first = offsets.filter(|&offset| offset > 0).min();
    assert_eq!(flat.first_page_offset, first.unwrap_or(0));
    assert_eq!(flat.has_meta_data, full.meta_data.is_some());
    assert_eq!(
        flat.has_file_path,
        full.file_path.as_ref().is_some_and(|path| !path.is_empty())
    );
    let encrypted = full.crypto_metadata.is_some() || full.encrypted_column_metadata.is_some();
    assert_eq!(flat.is_encrypted, encrypted);
    full
}

proptest! {
    #![proptest_config(crate::config(200))]

    #[test]
    fn flat_footer_equals_full_footer(mut random in generator()) {
        let tree = random.value("FileMetaData");
        for tree in [random.disguise("FileMetaData", &tree), tree] {
            let signed = [tree.to_bytes(), vec![0xa5; 28]].concat();
            FileMetaData::decode(&signed)?;
            assert_decoders_agree(&signed);
        }
    }
}

#[test]
fn chunk_of_a_longer_footer_is_an_error() {
    let footer = |chunks| {
        let columns = vec![ColumnChunk::default(); chunks];
        let row_groups = vec![RowGroup {
            columns,
            ..Default::default()
        }];
        Footer::decode(
            encoded(&FileMetaData {
                row_groups,
                ..Default::default()
            })
            .into(),
        )
        .unwrap()
    };
    assert!(
        footer(1)
            .column_chunk(&footer(100).row_groups[0].columns[99])
            .is_err()
    );
}

#[test]
fn trailer_is_a_length_and_a_magic() {
    for (bytes, encrypted) in [
        (*b"\x04\x03\x02\xf1PAR1", false),
        (*b"\x04\x03\x02\xf1PARE", true),
    ] {
        let trailer = Trailer {
            footer_length: 0xf102_0304,
            encrypted,
        };
        assert_eq!(Trailer::decode(bytes), Ok(trailer));
        assert_eq!(trailer.encode(), bytes);
    }
}

#[test]
fn wrong_magic_is_shown_escaped() {
    let error = Trailer::decode(*b"1,2,\x1b[m\n").unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"the file ends in "\x1b[m\n", not in Parquet's "PAR1" or "PARE""#
    );
    assert_eq!((error.offset(), error.is_truncated()), (4, false));
}
