#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use std::slice;

use bytes::Bytes;
use fearless_simd::Simd;

use crate::kernels::{PlainWalk, with_simd};
use crate::{ByteArrays, Error, Oddity, Result, ValueType, Values, View, bits, utf8};

/// Byte arrays walked at a time, so that their bytes are still in cache for the UTF-8 check.
const BLOCK: usize = 512;
/// The same for long values. What the walk has prefetched then arrives during the check.
const LONG_BLOCK: usize = 32;
/// The `half_size` from which values are long: bound by memory, not by the walk.
const LONG: usize = BLOCK / 2 * 64;

#[derive(Clone, Debug)]
pub(crate) struct Decoder {
    data: Bytes,
    value_type: ValueType,
    /// In bits for booleans, else in bytes.
    at: usize,
    /// What half a block of byte arrays took, going by the last ones.
    half_size: usize,
    scratch: Vec<View>,
}

impl Decoder {
    pub(crate) fn new(data: Bytes, value_type: ValueType) -> Self {
        Self {
            data,
            value_type,
            at: 0,
            half_size: 0,
            scratch: Vec::new(),
        }
    }

    pub(crate) fn read(&mut self, count: usize, out: &mut Values) -> Result<()> {
        if let Values::ByteArray(out) = out {
            return self.read_byte_arrays(count, out);
        }
        let start = self.at;
        self.skip(count)?;
        match out {
            Values::Boolean(out) => bits::extend_from_bytes(out, &self.data, start, count),
            _ => out.extend_from_plain(self.data.get(start..self.at).unwrap_or_default()),
        }
        Ok(())
    }

    pub(crate) fn skip(&mut self, count: usize) -> Result<()> {
        let (end, size) = match self.value_type {
            ValueType::Boolean => (
                self.at.checked_add(count),
                self.data.len().saturating_mul(8),
            ),
            ValueType::ByteArray | ValueType::Text => {
                let end = (0..count).try_fold(self.at, |at, _| {
                    let length = u32::from_le_bytes(*self.data.get(at..)?.first_chunk()?);
                    at.wrapping_add(4).checked_add(length as usize)
                });
                (end, self.data.len())
            }
            fixed => {
                let size = count.saturating_mul(fixed.slot_size());
                (self.at.checked_add(size), self.data.len())
            }
        };
        self.at = end
            .filter(|&end| end <= size)
            .ok_or_else(|| self.truncated())?;
        Ok(())
    }

    fn read_byte_arrays(&mut self, count: usize, out: &mut ByteArrays) -> Result<()> {
        let is_text = self.value_type == ValueType::Text;
        let buffer = out.share(slice::from_ref(&self.data));
        out.note_checked(is_text);
        // Each value takes at least four bytes, which justifies the reservation.
        out.views.reserve(count.min(self.data.len() >> 2));
        let last = out.len().saturating_add(count);
        while let first = out.len()
            && first < last
        {
            let block = if self.half_size < LONG {
                BLOCK
            } else {
                LONG_BLOCK
            };
            let size = last.wrapping_sub(first).min(block);
            let left = with_simd!(simd => self.walk(simd, buffer, size, &mut out.views));
            let end = left.map_or(usize::MAX, |left| self.data.len().wrapping_sub(left));
            let checked = match self.data.get(self.at..end) {
                None => Err(self.truncated()),
                Some(_) if !is_text => Ok(()),
                // The check for ASCII would only add a pass over long values, whose lengths are not.
                Some(bytes) if bytes.len() < size.saturating_mul(128) && utf8::is_ascii(bytes) => {
                    Ok(())
                }
                Some(bytes) => utf8::check_plain(bytes, out.views.get(first..).unwrap_or_default()),
            };
            checked.inspect_err(|_| out.views.truncate(first))?;
            let (bytes, values) = (end.wrapping_sub(self.at), out.len().wrapping_sub(first));
            self.half_size = bytes
                .saturating_mul(BLOCK / 2)
                .checked_div(values)
                .unwrap_or(0);
            self.at = end;
        }
        Ok(())
    }

    /// Appends at least one view and at most `count`. Returns the bytes after them.
    #[inline(always)]
    fn walk<S: Simd>(
        &mut self,
        simd: S,
        buffer: u32,
        count: usize,
        out: &mut Vec<View>,
    ) -> Option<usize> {
        let mut walk = PlainWalk::new(simd, &self.data, buffer, self.at);
        if count == BLOCK && self.half_size > 0 {
            self.scratch.resize(BLOCK / 2, View::default());
            walk.append_in_pairs(BLOCK, self.half_size, &mut self.scratch, out);
        } else {
            walk.append(count, out);
        }
        walk.bytes_left()
    }

    pub(crate) fn oddity(&self) -> Option<Oddity> {
        let end = match self.value_type {
            ValueType::Boolean => self.at.div_ceil(8),
            _ => self.at,
        };
        Oddity::of_end(end, self.data.len())
    }

    fn truncated(&self) -> Error {
        Error::truncated("PLAIN values", &self.data)
    }
}
