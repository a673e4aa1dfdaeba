#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use std::slice;

use bytes::Bytes;

use crate::kernels::with_simd;
use crate::{ByteArrays, Error, Result, ValueType, Values, bits, kernels, utf8};

/// Byte arrays walked at a time, so that their bytes are still in cache for the UTF-8 check.
const BLOCK: usize = 256;

#[derive(Clone, Debug)]
pub(crate) struct Decoder {
    data: Bytes,
    value_type: ValueType,
    /// In bits for booleans, else in bytes.
    at: usize,
}

impl Decoder {
    pub(crate) fn new(data: Bytes, value_type: ValueType) -> Self {
        Self {
            data,
            value_type,
            at: 0,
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
        for size in crate::blocks(count, BLOCK) {
            let first = out.len();
            let end = with_simd!(simd => kernels::plain_views(simd, &self.data, buffer, self.at, size, &mut out.views));
            let end = end.unwrap_or(usize::MAX);
            let checked = match self.data.get(self.at..end) {
                None => Err(self.truncated()),
                Some(_) if !is_text => Ok(()),
                Some(bytes) if utf8::is_ascii(bytes) => Ok(()),
                Some(bytes) => utf8::check_plain(bytes, out.views.get(first..).unwrap_or_default()),
            };
            checked.inspect_err(|_| out.views.truncate(first))?;
            self.at = end;
        }
        Ok(())
    }

    fn truncated(&self) -> Error {
        Error::truncated("PLAIN values", &self.data)
    }
}
