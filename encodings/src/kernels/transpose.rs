//! The transposition of BYTE_STREAM_SPLIT, sixteen values at a time.

use fearless_simd::{Simd, prelude::*, u8x16};

/// Perfect shuffles of `16 * K` bytes. Each rotates the bits of a byte's position by one.
#[inline(always)]
pub(super) fn shuffle<S: Simd, const K: usize>(
    mut rows: [u8x16<S>; K],
    rounds: u32,
) -> [u8x16<S>; K] {
    for _ in 0..rounds {
        let before = rows;
        for i in 0..K / 2 {
            (rows[2 * i], rows[2 * i + 1]) = before[i].interleave(before[i + K / 2]);
        }
    }
    rows
}

/// Fills `out` with values from number `first` on, out of `width` equal streams.
#[inline(always)]
pub(crate) fn join_streams<S: Simd>(
    simd: S,
    streams: &[u8],
    width: usize,
    first: usize,
    out: &mut [u8],
) {
    let stride = streams.len() / width;
    let done = match width {
        2 => join_vectors::<S, 2>(simd, streams, first, out),
        4 => join_vectors::<S, 4>(simd, streams, first, out),
        8 => join_vectors::<S, 8>(simd, streams, first, out),
        16 => join_vectors::<S, 16>(simd, streams, first, out),
        _ => 0,
    };
    for byte in 0..width {
        let stream = &streams[byte * stride + first + done..];
        for (value, &from) in out[done * width..].chunks_exact_mut(width).zip(stream) {
            value[byte] = from;
        }
    }
}

#[inline(always)]
fn join_vectors<S: Simd, const K: usize>(
    simd: S,
    streams: &[u8],
    first: usize,
    out: &mut [u8],
) -> usize {
    let (stride, blocks) = (streams.len() / K, out.len() / (16 * K));
    let mut sources: [&[[u8; 16]]; K] = [&[]; K];
    for (byte, source) in sources.iter_mut().enumerate() {
        *source = &streams[byte * stride + first..].as_chunks().0[..blocks];
    }
    for (block, out) in (0..blocks).zip(out.chunks_exact_mut(16 * K)) {
        let mut rows = [u8x16::splat(simd, 0); K];
        for (row, source) in rows.iter_mut().zip(sources) {
            *row = u8x16::from_slice(simd, &source[block]);
        }
        for (row, out) in shuffle(rows, K.ilog2())
            .iter()
            .zip(out.chunks_exact_mut(16))
        {
            row.store_slice(out);
        }
    }
    16 * blocks
}

/// Writes `values` of `width` bytes as that many streams into `out`, which is equally long.
#[inline(always)]
pub(crate) fn split_streams<S: Simd>(simd: S, values: &[u8], width: usize, out: &mut [u8]) {
    let stride = values.len() / width;
    let done = match width {
        2 => split_vectors::<S, 2>(simd, values, out),
        4 => split_vectors::<S, 4>(simd, values, out),
        8 => split_vectors::<S, 8>(simd, values, out),
        16 => split_vectors::<S, 16>(simd, values, out),
        _ => 0,
    };
    for byte in 0..width {
        let stream = &mut out[byte * stride + done..];
        for (value, to) in values[done * width..].chunks_exact(width).zip(stream) {
            *to = value[byte];
        }
    }
}

#[inline(always)]
fn split_vectors<S: Simd, const K: usize>(simd: S, values: &[u8], out: &mut [u8]) -> usize {
    let stride = values.len() / K;
    for (block, values) in values.chunks_exact(16 * K).enumerate() {
        let mut rows = [u8x16::splat(simd, 0); K];
        for (row, from) in rows.iter_mut().zip(values.chunks_exact(16)) {
            *row = u8x16::from_slice(simd, from);
        }
        for (byte, row) in shuffle(rows, 4).iter().enumerate() {
            row.store_slice(&mut out[byte * stride + 16 * block..][..16]);
        }
    }
    stride / 16 * 16
}
