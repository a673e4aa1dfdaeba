//! Pages to compress, and the calls that every test makes.

use parqodec_compression::{Codec, Compression, Compressor, Decompressor, Error};

/// Each codec that this build writes, at its default level.
pub(crate) fn writable() -> impl Iterator<Item = Compression> {
    use Codec::*;
    [Uncompressed, Snappy, Gzip, Zstd, Lz4Raw, Brotli]
        .into_iter()
        .filter(|codec| codec.is_available())
        .map(|codec| Compression::new(codec).unwrap())
}

pub(crate) fn compress(compression: Compression, page: &[u8]) -> Vec<u8> {
    Compressor::new()
        .compress(compression, page)
        .unwrap()
        .to_vec()
}

pub(crate) fn decompress(codec: Codec, input: &[u8], size: usize) -> Result<Vec<u8>, Error> {
    let mut out = Vec::new();
    Decompressor::new()
        .decompress(codec, input, size, &mut out)
        .map(|()| out)
}

/// Bytes that do not compress.
pub(crate) fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut state = seed;
    let mut next = || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 56) as u8
    };
    (0..len).map(|_| next()).collect()
}

/// Words in a random order.
pub(crate) fn prose(seed: u64, len: usize) -> Vec<u8> {
    let words: Vec<_> = crate::streams::TEXT
        .split_inclusive(|&byte| byte == b' ')
        .collect();
    let picks = noise(seed, len).into_iter();
    picks
        .flat_map(|pick| words[usize::from(pick) % words.len()])
        .copied()
        .take(len)
        .collect()
}
