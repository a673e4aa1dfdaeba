//! BYTE_STREAM_SPLIT: one stream for each byte position of a value.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use bytes::Bytes;

use crate::kernels::{self, with_simd};
use crate::{Error, FixedArraysRef, Result, Values};

/// Values transposed at a time, so that clearing and filling their memory meet in cache.
const BLOCK: usize = 1024;

#[derive(Clone, Debug)]
pub(crate) struct Decoder {
    streams: Bytes,
    width: usize,
    count: usize,
    next: usize,
}

impl Decoder {
    pub(crate) fn new(streams: Bytes, width: usize) -> Result<Self> {
        Ok(Self {
            count: FixedArraysRef::new(width, &streams)?.len(),
            streams,
            width,
            next: 0,
        })
    }

    pub(crate) fn read(&mut self, count: usize, out: &mut Values) -> Result<()> {
        for size in crate::blocks(count, BLOCK) {
            let first = self.next;
            self.skip(size)?;
            let out = out.grow(size);
            with_simd!(simd => kernels::join_streams(simd, &self.streams, self.width, first, out));
        }
        Ok(())
    }

    pub(crate) fn skip(&mut self, count: usize) -> Result<()> {
        let next = self
            .next
            .checked_add(count)
            .filter(|&next| next <= self.count);
        self.next = next.ok_or_else(|| Error::truncated("byte streams", &self.streams))?;
        Ok(())
    }

    /// The streams' length comes from the size of the page, so spare bytes shift every value.
    pub(crate) fn finish(&self) -> Result<()> {
        match self.next == self.count {
            true => Ok(()),
            false => Err(Error::Mismatch {
                what: "BYTE_STREAM_SPLIT values",
                expected: self.next,
                actual: self.count,
            }),
        }
    }
}

/// Appends the streams of the PLAIN `values`, which are `width` bytes each.
pub(crate) fn encode(values: &[u8], width: usize, out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start.saturating_add(values.len()), 0);
    let out = out.get_mut(start..).unwrap_or_default();
    with_simd!(simd => kernels::split_streams(simd, values, width, out));
}
