//! The layout of a page, checked as far as it is read.
#![deny(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic
)]

use bytes::{Buf, Bytes};

use crate::kernels::{Float, Frame, Scale};
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub(super) struct Page {
    /// The offsets and the vectors.
    body: Bytes,
    log_vector_size: u8,
    pub(super) count: usize,
}

pub(super) struct Vector<'a> {
    pub(super) frame: Frame,
    pub(super) count: usize,
    /// The integers, then the rest of the page, which spares the kernels their padded copies.
    pub(super) packed: &'a [u8],
    pub(super) positions: &'a [[u8; 2]],
    pub(super) exceptions: &'a [u8],
    /// The bytes of the page after this vector.
    rest: usize,
}

impl Page {
    pub(super) fn new(mut data: Bytes) -> Result<Self> {
        let header = data.first_chunk::<7>();
        let &[mode, integers, log_vector_size, ref count @ ..] =
            header.ok_or_else(|| Error::truncated("the ALP header", &data))?;
        let count = i32::from_le_bytes(*count);
        for (what, value) in [
            ("ALP compression mode", mode),
            ("ALP integer encoding", integers),
        ] {
            if value != 0 {
                return Err(Error::Unknown { what, value });
            }
        }
        if !(3..=15).contains(&log_vector_size) {
            return Err(Error::invalid("ALP log vector size", log_vector_size));
        }
        let count =
            usize::try_from(count).map_err(|_| Error::invalid("number of ALP values", count))?;
        data.advance(7);
        let page = Self {
            body: data,
            log_vector_size,
            count,
        };
        let first = page.vectors().saturating_mul(size_of::<u32>());
        if first > page.body.len() {
            return Err(page.truncated("the ALP offsets"));
        }
        page.check_offset(0, first).map(|()| page)
    }

    fn vectors(&self) -> usize {
        self.count.div_ceil(1 << self.log_vector_size)
    }

    /// The vector that holds the value at `position`, and the values before it there.
    pub(super) fn locate(&self, position: usize) -> (usize, usize) {
        let before = position & !(usize::MAX << self.log_vector_size);
        (position >> self.log_vector_size, before)
    }

    fn offset(&self, vector: usize) -> Option<usize> {
        let offsets = self.body.as_chunks().0.get(..self.vectors())?;
        Some(u32::from_le_bytes(*offsets.get(vector)?) as usize)
    }

    fn check_offset(&self, vector: usize, expected: usize) -> Result<()> {
        match self.offset(vector) {
            Some(offset) if offset != expected => Err(Error::MisplacedVector {
                vector,
                offset,
                expected,
            }),
            _ => Ok(()),
        }
    }

    fn truncated(&self, what: &'static str) -> Error {
        let size = self.body.len().saturating_add(7);
        Error::Truncated { what, size }
    }

    /// The bytes after the last vector, if that is sound.
    pub(super) fn spare_bytes<T: Float>(&self) -> Option<usize> {
        match self.vectors().checked_sub(1) {
            Some(last) => Some(self.vector::<T>(last).ok()?.rest),
            None => Some(self.body.len()),
        }
    }

    /// Also checks that the next vector starts where this one ends.
    pub(super) fn vector<T: Float>(&self, index: usize) -> Result<Vector<'_>> {
        let truncated = || self.truncated("an ALP vector");
        let at_most = |what, value: usize, max: usize| match value <= max {
            true => Ok(()),
            false => Err(Error::BadVector {
                vector: index,
                what,
                value,
                max,
            }),
        };
        let start = self.offset(index).ok_or_else(truncated)?;
        at_most("offset", start, self.body.len())?;
        let rest = self.body.get(start..).unwrap_or_default();
        let (&[exponent, factor, low, high], rest) =
            rest.split_first_chunk().ok_or_else(truncated)?;
        let (reference, rest) = (rest.split_at_checked(size_of::<T>())).ok_or_else(truncated)?;
        let (&width, packed) = rest.split_first().ok_or_else(truncated)?;

        let left = self.count.saturating_sub(index << self.log_vector_size);
        let count = left.min(1 << self.log_vector_size);
        let exceptions = usize::from(u16::from_le_bytes([low, high]));
        at_most(
            "exponent",
            exponent.into(),
            T::POWERS.len().saturating_sub(1),
        )?;
        at_most("factor", factor.into(), exponent.into())?;
        at_most("bit width", width.into(), size_of::<T>().saturating_mul(8))?;
        at_most("number of exceptions", exceptions, count)?;

        let rest = packed.get(count.saturating_mul(width.into()).div_ceil(8)..);
        let (positions, rest) = rest
            .and_then(|rest| rest.split_at_checked(exceptions.saturating_mul(2)))
            .ok_or_else(truncated)?;
        let (exceptions, rest) = rest
            .split_at_checked(exceptions.saturating_mul(size_of::<T>()))
            .ok_or_else(truncated)?;
        let end = self.body.len().saturating_sub(rest.len());
        self.check_offset(index.saturating_add(1), end)?;
        Ok(Vector {
            frame: Frame {
                scale: Scale { exponent, factor },
                reference: reference
                    .iter()
                    .rfold(0, |high, &byte| high << 8 | i64::from(byte)),
                width,
            },
            count,
            packed,
            positions: positions.as_chunks().0,
            exceptions,
            rest: rest.len(),
        })
    }
}
