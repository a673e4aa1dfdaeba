//! Streams that other implementations made, in every arrangement that files have.

use parqodec_compression::Codec;

use crate::decompress;
use crate::streams::*;

/// A valid stream, and how many times it holds [`TEXT`].
pub(crate) struct Sample {
    pub(crate) name: &'static str,
    pub(crate) codec: Codec,
    pub(crate) input: Vec<u8>,
    pub(crate) times: usize,
}

fn hadoop_block(pieces: usize) -> Vec<u8> {
    let length = |len: usize| u32::try_from(len).unwrap().to_be_bytes();
    let block = bytes(LZ4_BLOCK);
    let piece = [&length(block.len())[..], &block].concat();
    [&length(TEXT.len() * pieces)[..], &piece.repeat(pieces)].concat()
}

pub(crate) fn samples() -> impl Iterator<Item = Sample> {
    let mut wide_window = bytes(ZSTD_STREAMED);
    wide_window[5] = (27 - 10) << 3;
    let skippable = bytes("502a4d1802000000abcd");
    let frames = [bytes(ZSTD), skippable, bytes(ZSTD_STREAMED)].concat();
    [
        ("plain bytes", Codec::Uncompressed, TEXT.to_vec(), 1),
        ("snappy", Codec::Snappy, bytes(SNAPPY), 1),
        ("gzip", Codec::Gzip, bytes(GZIP), 1),
        ("gzip members", Codec::Gzip, bytes(GZIP).repeat(3), 3),
        ("brotli", Codec::Brotli, bytes(BROTLI), 1),
        ("zstd", Codec::Zstd, bytes(ZSTD), 1),
        ("zstd without a size", Codec::Zstd, bytes(ZSTD_STREAMED), 1),
        ("zstd with a 128 MiB window", Codec::Zstd, wide_window, 1),
        ("zstd frames", Codec::Zstd, frames, 2),
        ("lz4 raw", Codec::Lz4Raw, bytes(LZ4_BLOCK), 1),
        ("lz4 as a block", Codec::Lz4, bytes(LZ4_BLOCK), 1),
        ("lz4 as a frame", Codec::Lz4, bytes(LZ4_FRAME), 1),
        ("hadoop block", Codec::Lz4, hadoop_block(1), 1),
        ("hadoop pieces", Codec::Lz4, hadoop_block(3), 3),
        (
            "hadoop blocks",
            Codec::Lz4,
            [hadoop_block(2), hadoop_block(1), hadoop_block(0)].concat(),
            3,
        ),
    ]
    .into_iter()
    .filter(|(_, codec, ..)| codec.is_available())
    .map(|(name, codec, input, times)| Sample {
        name,
        codec,
        input,
        times,
    })
}

#[test]
fn streams_of_other_writers_decode() {
    for Sample {
        name,
        codec,
        input,
        times,
    } in samples()
    {
        let out = decompress(codec, &input, TEXT.len() * times).expect(name);
        assert_eq!(out, TEXT.repeat(times), "{name}");
        assert!(out.capacity() < 4096, "{name}");
    }
}

#[test]
#[cfg(feature = "lz4")]
fn legacy_lz4_holds_nothing_in_each_framing() {
    for hex in [
        "00",
        "00000000",
        "000000000000000100",
        "04224d1860408200000000",
    ] {
        assert_eq!(decompress(Codec::Lz4, &bytes(hex), 0), Ok(vec![]), "{hex}");
    }
}

#[test]
#[cfg(feature = "lz4")]
fn a_bare_block_that_opens_like_hadoops_framing_decodes() {
    // Bytes 4 to 8 read as a piece of one byte, and that piece is valid.
    let page = [9, 9, 9, 0, 0, 0, 1, 0, 7, 7];
    let block = [&[0xa0][..], &page].concat();
    assert_eq!(decompress(Codec::Lz4, &block, page.len()).unwrap(), page);
}

#[test]
fn a_few_bytes_of_brotli_hold_megabytes() {
    let size = 9 << 20;
    let out = decompress(Codec::Brotli, &bytes(BROTLI_ZEROS), size).ok();
    assert!(out == cfg!(feature = "brotli").then(|| vec![0; size]));
}
