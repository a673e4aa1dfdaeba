//! Choosing a codec and a level.

use parqodec_compression::{Codec, Compression, Compressor, Decompressor, ErrorKind};

use crate::{decompress, writable};

#[test]
fn names_parse_in_any_case() {
    for (text, codec, level, shown) in [
        ("none", Codec::Uncompressed, None, "none"),
        ("Uncompressed", Codec::Uncompressed, None, "none"),
        ("SNAPPY", Codec::Snappy, None, "snappy"),
        ("gzip", Codec::Gzip, Some(6), "gzip:6"),
        ("zstd", Codec::Zstd, Some(1), "zstd:1"),
        ("Zstd:-5", Codec::Zstd, Some(-5), "zstd:-5"),
        ("lz4", Codec::Lz4Raw, None, "lz4"),
        ("LZ4_RAW", Codec::Lz4Raw, None, "lz4"),
        ("brotli:11", Codec::Brotli, Some(11), "brotli:11"),
    ] {
        match text.parse::<Compression>() {
            Ok(compression) => {
                assert_eq!((compression.codec(), compression.level()), (codec, level));
                assert_eq!(compression.to_string(), shown);
                assert_eq!(shown.parse(), Ok(compression));
            }
            Err(error) => assert!(!codec.is_available(), "{error}"),
        }
    }
}

#[test]
fn bad_names_and_levels_say_what_is_allowed() {
    for (codec, text, message) in [
        (
            Codec::Gzip,
            "gzip:10",
            "GZIP takes a level from 0 to 9, not 10",
        ),
        (
            Codec::Brotli,
            "brotli:-1",
            "BROTLI takes a level from 0 to 11, not -1",
        ),
        (
            Codec::Zstd,
            "zstd:",
            "ZSTD takes a level from -131072 to 22, not \"\"",
        ),
        (
            Codec::Snappy,
            "snappy:1",
            "SNAPPY has no levels, but level 1 was given",
        ),
        (
            Codec::Uncompressed,
            "zip\x1b",
            "unknown compression \"zip\\u{1b}\": expected none, snappy, gzip, zstd, lz4 or brotli",
        ),
    ] {
        if codec.is_available() {
            let error = text.parse::<Compression>().unwrap_err();
            assert_eq!(
                (error.kind(), &*error.to_string()),
                (ErrorKind::InvalidInput, message)
            );
        }
    }
}

#[test]
fn a_missing_codec_is_named() {
    for (codec, message) in [
        (Codec::Lzo, "LZO is not supported"),
        (
            Codec::Snappy,
            "SNAPPY is not in this build: enable the `snappy` feature",
        ),
        (
            Codec::Gzip,
            "GZIP is not in this build: enable the `gzip` feature",
        ),
        (
            Codec::Zstd,
            "ZSTD is not in this build: enable the `zstd` feature",
        ),
        (
            Codec::Lz4Raw,
            "LZ4_RAW is not in this build: enable the `lz4` feature",
        ),
        (
            Codec::Brotli,
            "BROTLI is not in this build: enable the `brotli` feature",
        ),
    ] {
        if !codec.is_available() {
            let error = Compression::new(codec).unwrap_err();
            assert_eq!(
                (error.kind(), &*error.to_string()),
                (ErrorKind::Unsupported, message)
            );
            assert_eq!(decompress(codec, b"data", 4), Err(error.clone()));
            let pages = [(&b"data"[..], 4, &mut vec![]), (b"data", 4, &mut vec![])];
            assert_eq!(
                Decompressor::new().decompress_pair(codec, pages),
                [Err(error.clone()), Err(error)]
            );
        }
    }
}

#[test]
fn writing_legacy_lz4_points_to_lz4_raw() {
    let error = Compression::new(Codec::Lz4).unwrap_err();
    assert_eq!(
        error.to_string(),
        "LZ4 is deprecated and cannot be written: use LZ4_RAW"
    );
}

#[test]
fn the_default_is_snappy_if_it_is_built() {
    let snappy = writable().find(|compression| compression.codec() == Codec::Snappy);
    assert_eq!(
        Compression::default(),
        snappy.unwrap_or(Compression::UNCOMPRESSED)
    );
}

/// Column readers and writers hold these, and move between threads.
const _: fn() = || {
    fn shareable<T: Send + Sync>() {}
    shareable::<(Compressor, Decompressor)>();
};
