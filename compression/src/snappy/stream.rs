//! The exact Snappy decoder: safe, an element at a time, and the source of every error.
//!
//! A stream is its decompressed length as a varint, then elements. The low two bits of an element's
//! first byte, the tag, say whether it is a literal or a copy with an offset of 1, 2 or 4 bytes.

use crate::buffer::reserve;
use crate::error::Cause;

/// A page part of the way through decoding.
pub(super) struct Stream<'a> {
    /// The elements not yet decoded.
    pub(super) input: &'a [u8],
    /// The bytes decoded so far.
    pub(super) out: &'a mut Vec<u8>,
    /// The length that `out` must reach.
    pub(super) size: usize,
}

impl<'a> Stream<'a> {
    /// Checks the stream's own length against `size`, and makes room for it.
    pub(super) fn open(input: &'a [u8], size: usize, out: &'a mut Vec<u8>) -> Result<Self, Cause> {
        let mut stream = Self { input, out, size };
        let actual = stream.take_varint()?.into();
        if actual != size as u64 {
            return Err(Cause::WrongSize { size, actual });
        }
        stream.out.clear();
        reserve(stream.out, size)?;
        Ok(stream)
    }

    /// Checks that the elements added up to the size.
    pub(super) fn close(self) -> Result<(), Cause> {
        if self.out.len() != self.size {
            return Err(Cause::WrongSize {
                size: self.size,
                actual: self.out.len() as u64,
            });
        }
        Ok(())
    }

    /// Decodes one element, or fails and changes nothing.
    pub(super) fn step(&mut self) -> Result<(), Cause> {
        let before = self.input;
        self.element().inspect_err(|_| self.input = before)
    }

    fn element(&mut self) -> Result<(), Cause> {
        let tag = self.take_integer(1)?;
        let upper = tag >> 2;
        let (len, offset) = match tag & 3 {
            0 if upper < 60 => return self.literal(upper.saturating_add(1)),
            0 => {
                let len = self.take_integer(upper.saturating_sub(59))?;
                return self.literal(len.saturating_add(1));
            }
            1 => (
                (upper & 7).saturating_add(4),
                (tag >> 5 << 8) | self.take_integer(1)?,
            ),
            2 => (upper.saturating_add(1), self.take_integer(2)?),
            _ => (upper.saturating_add(1), self.take_integer(4)?),
        };
        self.copy(len, offset)
    }

    fn literal(&mut self, len: usize) -> Result<(), Cause> {
        let bytes = self.take(len)?;
        self.end_after(len)?;
        self.out.extend_from_slice(bytes);
        Ok(())
    }

    fn copy(&mut self, len: usize, offset: usize) -> Result<(), Cause> {
        let position = self.out.len();
        let Some(start) = position.checked_sub(offset).filter(|_| offset != 0) else {
            return Err(Cause::damaged(format_args!(
                "a copy at output byte {position} has offset {offset}"
            )));
        };
        // A copy that overlaps its source repeats it, so each round has twice as much to take from.
        let end = self.end_after(len)?;
        while self.out.len() < end {
            let missing = end.saturating_sub(self.out.len());
            let source_end = start.saturating_add(missing).min(self.out.len());
            self.out.extend_from_within(start..source_end);
        }
        Ok(())
    }

    /// The length of the output after `len` more bytes.
    fn end_after(&self, len: usize) -> Result<usize, Cause> {
        match self.out.len().checked_add(len) {
            Some(end) if end <= self.size => Ok(end),
            _ => Err(Cause::Overflow(self.size)),
        }
    }

    fn take(&mut self, len: usize) -> Result<&'a [u8], Cause> {
        match self.input.split_off(..len) {
            Some(bytes) => Ok(bytes),
            None => Err(Cause::Truncated),
        }
    }

    /// A little-endian integer of up to four bytes.
    fn take_integer(&mut self, len: usize) -> Result<usize, Cause> {
        let bytes = self.take(len)?;
        Ok(bytes
            .iter()
            .rfold(0, |value, &byte| (value << 8) | usize::from(byte)))
    }

    fn take_varint(&mut self) -> Result<u32, Cause> {
        let mut value = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.take_integer(1)? as u64;
            value |= (byte & 0x7f) << shift;
            if let (0..0x80, Ok(value)) = (byte, u32::try_from(value)) {
                return Ok(value);
            }
        }
        Err(Cause::damaged("its length takes more than 32 bits"))
    }
}
