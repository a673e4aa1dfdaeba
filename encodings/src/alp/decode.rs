#![deny(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic
)]

use bytes::Bytes;

use super::page::{Page, Vector};
use crate::kernels::{Float, with_simd};
use crate::{Error, Oddity, Result};

/// Decodes ALP. A skip only moves the position.
#[derive(Clone, Debug)]
pub(crate) struct Decoder<T> {
    page: Page,
    position: usize,
    /// The vector after the last one that was decoded.
    next_vector: usize,
    /// The values of the vector before `next_vector`, if it was read in part. Exceptions come in
    /// any order, so each short read would otherwise go through all of them.
    partial: Vec<T>,
}

impl<T: Float> Decoder<T> {
    pub(crate) fn new(data: Bytes) -> Result<Self> {
        Ok(Self {
            page: Page::new(data)?,
            position: 0,
            next_vector: 0,
            partial: Vec::new(),
        })
    }

    pub(crate) fn read(&mut self, count: usize, out: &mut Vec<T>) -> Result<()> {
        let mut at = self.position;
        self.skip(count)?;
        while at < self.position {
            let (index, before) = self.page.locate(at);
            let wanted = self.position.wrapping_sub(at);
            if index >= self.next_vector {
                if index > self.next_vector {
                    // Only the vector before can vouch for this one's offset.
                    self.page.vector::<T>(index.wrapping_sub(1))?;
                }
                let vector = self.page.vector::<T>(index)?;
                let is_whole = before == 0 && wanted >= vector.count;
                self.partial.clear();
                decode(
                    &vector,
                    index,
                    if is_whole { out } else { &mut self.partial },
                )?;
                self.next_vector = index.wrapping_add(1);
                if is_whole {
                    at = at.wrapping_add(vector.count);
                    continue;
                }
            }
            let unread = self.partial.get(before..).unwrap_or_default();
            let values = unread.get(..wanted).unwrap_or(unread);
            out.extend_from_slice(values);
            at = at.wrapping_add(values.len());
        }
        Ok(())
    }

    pub(crate) fn skip(&mut self, count: usize) -> Result<()> {
        let position = self.position.saturating_add(count);
        if position > self.page.count {
            return Err(self.mismatch(position));
        }
        self.position = position;
        Ok(())
    }

    /// The header's count places the last vector's exceptions, so it has to be right.
    pub(crate) fn finish(&self) -> Result<()> {
        match self.position == self.page.count {
            true => Ok(()),
            false => Err(self.mismatch(self.position)),
        }
    }

    pub(crate) fn oddity(&self) -> Option<Oddity> {
        Oddity::of_end(0, self.page.spare_bytes::<T>()?)
    }

    fn mismatch(&self, expected: usize) -> Error {
        Error::Mismatch {
            what: "ALP values",
            expected,
            actual: self.page.count,
        }
    }
}

/// Appends the values of `vector`, which is number `index` in its page.
fn decode<T: Float>(vector: &Vector<'_>, index: usize, out: &mut Vec<T>) -> Result<()> {
    let start = out.len();
    with_simd!(simd => T::unpack(simd, vector.packed, vector.frame, vector.count, out));
    let values = out.get_mut(start..).unwrap_or_default();
    let exceptions = vector.exceptions.chunks_exact(size_of::<T>());
    for (&position, exception) in vector.positions.iter().zip(exceptions) {
        let position = usize::from(u16::from_le_bytes(position));
        let Some(value) = values.get_mut(position) else {
            return Err(Error::BadVector {
                vector: index,
                what: "exception position",
                value: position,
                max: vector.count.saturating_sub(1),
            });
        };
        bytemuck::bytes_of_mut(value).copy_from_slice(exception);
    }
    Ok(())
}
