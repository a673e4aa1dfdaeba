#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use std::slice;

use bytes::Bytes;

use super::Decoder;
use crate::values::byte_arrays::{MAX_SIZE, check_length, contiguous_views};
use crate::{Allow, ByteArrays, Error, Oddity, Result, Values, kernels, utf8};

/// Values handled at a time.
const BLOCK: usize = 256;

/// Decodes DELTA_LENGTH_BYTE_ARRAY.
#[derive(Clone, Debug)]
pub(crate) struct LengthDecoder {
    lengths: Decoder<u32>,
    bytes: Bytes,
    at: usize,
}

impl LengthDecoder {
    pub(crate) fn new(data: Bytes) -> Result<Self> {
        let lengths = Decoder::new(data)?;
        Ok(Self {
            bytes: lengths.rest()?,
            lengths,
            at: 0,
        })
    }

    pub(crate) fn oddity(&self) -> Option<Oddity> {
        (self.lengths.oddity(false)).or(Oddity::of_end(self.at, self.bytes.len()))
    }

    /// Fills `lengths` for the next values, and returns where their bytes start.
    fn advance(&mut self, lengths: &mut [u32]) -> Result<usize> {
        self.lengths.read(lengths)?;
        let start = self.at;
        let end = usize::try_from(sum(lengths))
            .ok()
            .and_then(|size| start.checked_add(size));
        let end = end.filter(|&end| end <= self.bytes.len());
        self.at = end.ok_or_else(|| Error::truncated("byte arrays", &self.bytes))?;
        Ok(start)
    }

    pub(crate) fn read(&mut self, count: usize, is_text: bool, out: &mut ByteArrays) -> Result<()> {
        let buffer = out.share(slice::from_ref(&self.bytes));
        out.note_checked(is_text);
        let mut lengths = [0; BLOCK];
        for size in crate::blocks(count, BLOCK) {
            let lengths = lengths.get_mut(..size).unwrap_or_default();
            let (start, first) = (self.advance(lengths)?, out.len());
            contiguous_views(&self.bytes, buffer, start, lengths, &mut out.views);
            if is_text {
                let bytes = self.bytes.get(start..self.at).unwrap_or_default();
                utf8::check_contiguous(bytes, out.views.get(first..).unwrap_or_default())
                    .inspect_err(|_| out.views.truncate(first))?;
            }
        }
        Ok(())
    }

    pub(crate) fn skip(&mut self, count: usize) -> Result<()> {
        let mut lengths = [0; BLOCK];
        for size in crate::blocks(count, BLOCK) {
            self.advance(lengths.get_mut(..size).unwrap_or_default())?;
        }
        Ok(())
    }
}

fn sum(lengths: &[u32]) -> u64 {
    lengths.iter().map(|&length| u64::from(length)).sum()
}

/// Decodes DELTA_BYTE_ARRAY.
#[derive(Clone, Debug)]
pub(crate) struct PrefixDecoder {
    prefixes: Decoder<u32>,
    suffixes: LengthDecoder,
    /// The value that the next one may borrow from.
    pub(crate) last: Vec<u8>,
}

impl PrefixDecoder {
    pub(crate) fn new(data: Bytes) -> Result<Self> {
        let prefixes = Decoder::new(data)?;
        Ok(Self {
            suffixes: LengthDecoder::new(prefixes.rest()?)?,
            prefixes,
            last: Vec::new(),
        })
    }

    pub(crate) fn oddity(&self) -> Option<Oddity> {
        match self.prefixes.first() {
            Some(1..) => Some(Oddity::BorrowedPrefix),
            _ => (self.prefixes.oddity(false)).or_else(|| self.suffixes.oddity()),
        }
    }

    /// Fills in the next values' prefixes and whole lengths. Returns where their suffixes start.
    fn advance(&mut self, prefixes: &mut [u32], lengths: &mut [u32]) -> Result<usize> {
        self.prefixes.read(prefixes)?;
        let start = self.suffixes.advance(lengths)?;
        // Suffixes are below 2 GiB, and so are prefixes that pass the check, so no sum wraps.
        let mut faulty = false;
        for (&prefix, length) in prefixes.iter().zip(&mut *lengths) {
            *length = length.wrapping_add(prefix);
            faulty |= (prefix | *length) as usize > MAX_SIZE;
        }
        let pairs = || prefixes.iter().skip(1).zip(&*lengths);
        let first = prefixes.first().copied().unwrap_or(0);
        if faulty
            || first as usize > self.last.len()
            || pairs().fold(false, |any, (a, b)| any | (a > b))
        {
            let mut last = self.last.len() as u64;
            for (&prefix, &length) in prefixes.iter().zip(&*lengths) {
                if u64::from(prefix) > last {
                    return Err(Error::too_large("a prefix length", prefix.into(), last));
                }
                last = check_length(length.into())?.into();
            }
        }
        Ok(start)
    }

    /// Prefixes let a few bytes expand without bound, so `limit` caps the bytes appended.
    pub(crate) fn read(
        &mut self,
        count: usize,
        is_text: bool,
        limit: usize,
        out: &mut Values,
        allow: Allow<'_>,
    ) -> Result<()> {
        let (mut prefixes, mut lengths) = ([0; BLOCK], [0; BLOCK]);
        let mut needed = 0_usize;
        for size in crate::blocks(count, BLOCK) {
            let prefixes = prefixes.get_mut(..size).unwrap_or_default();
            let lengths = lengths.get_mut(..size).unwrap_or_default();
            let mut at = self.advance(prefixes, lengths)?;
            let total = usize::try_from(sum(lengths)).unwrap_or(usize::MAX);
            needed = needed.saturating_add(total);
            if needed > limit {
                return Err(Error::LimitExceeded { needed });
            }
            // Values that together overflow a buffer go one by one.
            let step = if total <= MAX_SIZE { BLOCK } else { 1 };
            for (prefixes, lengths) in prefixes.chunks(step).zip(lengths.chunks(step)) {
                self.expand(prefixes, lengths, at, is_text, out, allow)?;
                at = at.wrapping_add(sum(lengths).wrapping_sub(sum(prefixes)) as usize);
            }
        }
        Ok(())
    }

    fn expand(
        &mut self,
        prefixes: &[u32],
        lengths: &[u32],
        at: usize,
        is_text: bool,
        out: &mut Values,
        allow: Allow<'_>,
    ) -> Result<()> {
        let size = sum(lengths) as usize;
        let suffixes = (self.suffixes.bytes.as_ref(), at);
        let fill = |out: &mut [u8]| {
            kernels::expand_prefixes(&self.last, prefixes, lengths, suffixes, out);
        };
        match out {
            Values::ByteArray(out) => {
                out.reserve_bytes(size, allow)?;
                out.note_checked(is_text);
                let first = out.len();
                let (bytes, views) = out.append_with(lengths, size, fill);
                if is_text {
                    utf8::check_contiguous(bytes, views)
                        .inspect_err(|_| out.views.truncate(first))?;
                }
            }
            Values::Fixed(out) => {
                if let Some(&length) = lengths.iter().find(|&&n| n as usize != out.width()) {
                    return Err(Error::Mismatch {
                        what: "bytes in a fixed-length value",
                        expected: out.width(),
                        actual: length as usize,
                    });
                }
                fill(out.bytes.spare(size));
            }
            _ => {}
        }
        if let Some(crate::Value::Bytes(last)) = out.get(out.len().wrapping_sub(1)) {
            last.clone_into(&mut self.last);
        }
        Ok(())
    }

    /// Rebuilds each value in place, which takes time for the suffixes only.
    pub(crate) fn skip(&mut self, count: usize) -> Result<()> {
        let (mut prefixes, mut lengths) = ([0; BLOCK], [0; BLOCK]);
        for size in crate::blocks(count, BLOCK) {
            let prefixes = prefixes.get_mut(..size).unwrap_or_default();
            let lengths = lengths.get_mut(..size).unwrap_or_default();
            let start = self.advance(prefixes, lengths)?;
            let mut suffixes = self.suffixes.bytes.get(start..).unwrap_or_default();
            for (&prefix, &length) in prefixes.iter().zip(&*lengths) {
                let suffix = suffixes.split_off(..length.wrapping_sub(prefix) as usize);
                self.last.truncate(prefix as usize);
                self.last.extend_from_slice(suffix.unwrap_or_default());
            }
        }
        Ok(())
    }
}
