use std::fmt;
use std::ops::Range;

use crate::arena::Arena;
use crate::kernels::load_padded;
use crate::{Error, Result};

/// FIXED_LEN_BYTE_ARRAY values, back to back.
///
/// ```
/// use parqodec_encodings::FixedArrays;
///
/// let mut codes = FixedArrays::new(3);
/// codes.extend_from_slice(b"JFKLGA")?;
/// assert_eq!(codes.get(1), Some(&b"LGA"[..]));
/// # Ok::<(), parqodec_encodings::Error>(())
/// ```
#[derive(Clone)]
pub struct FixedArrays {
    width: usize,
    pub(crate) bytes: Arena,
}

impl FixedArrays {
    /// No values of `width` bytes each. Nothing can be added if `width` is 0.
    pub fn new(width: usize) -> Self {
        let bytes = Arena::default();
        Self { width, bytes }
    }

    /// The bytes in each value.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.as_ref().len()
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.as_ref().is_empty()
    }

    /// The value at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        self.as_ref().get(index)
    }

    /// The values in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.as_ref().iter()
    }

    /// Borrows all values.
    #[inline]
    pub fn as_ref(&self) -> FixedArraysRef<'_> {
        FixedArraysRef {
            width: self.width,
            size: self.bytes.len(),
            padded: self.bytes.padded(),
        }
    }

    /// Appends any whole number of values.
    pub fn extend_from_slice(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes
            .extend(FixedArraysRef::new(self.width, bytes)?.as_bytes());
        Ok(())
    }

    /// Removes all values and keeps the memory.
    pub fn clear(&mut self) {
        self.bytes.clear();
    }

    /// All values, back to back.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes.into_vec()
    }
}

impl PartialEq for FixedArrays {
    fn eq(&self, other: &Self) -> bool {
        self.width == other.width && self.bytes.as_slice() == other.bytes.as_slice()
    }
}

impl fmt::Debug for FixedArrays {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ref().fmt(f)
    }
}

/// Borrowed FIXED_LEN_BYTE_ARRAY values.
#[derive(Clone, Copy)]
pub struct FixedArraysRef<'a> {
    width: usize,
    size: usize,
    /// The values' `size` bytes and whatever follows them, for copies of a fixed size.
    pub(crate) padded: &'a [u8],
}

impl<'a> FixedArraysRef<'a> {
    /// Takes `bytes` as values of `width` bytes each. Fails if some are left over.
    pub fn new(width: usize, bytes: &'a [u8]) -> Result<Self> {
        match bytes.len().checked_rem(width).unwrap_or(bytes.len()) {
            0 => Ok(Self {
                width,
                size: bytes.len(),
                padded: bytes,
            }),
            actual => Err(Error::Mismatch {
                what: "bytes in a fixed-length value",
                expected: width,
                actual,
            }),
        }
    }

    /// The bytes in each value.
    pub fn width(self) -> usize {
        self.width
    }

    /// The number of values.
    pub fn len(self) -> usize {
        self.size / self.width.max(1)
    }

    /// Whether there are no values.
    pub fn is_empty(self) -> bool {
        self.size == 0
    }

    /// All values, back to back.
    #[inline]
    pub fn as_bytes(self) -> &'a [u8] {
        &self.padded[..self.size]
    }

    /// The value at `index`.
    #[inline]
    pub fn get(self, index: usize) -> Option<&'a [u8]> {
        let start = index.checked_mul(self.width)?;
        self.as_bytes().get(start..)?.get(..self.width.max(1))
    }

    /// The values in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a [u8]> + Clone {
        self.as_bytes().chunks_exact(self.width.max(1))
    }

    pub(crate) fn slice(self, range: Range<usize>) -> Option<Self> {
        let bytes = range.start.checked_mul(self.width)?..range.end.checked_mul(self.width)?;
        Some(Self {
            width: self.width,
            size: self.as_bytes().get(bytes.clone())?.len(),
            padded: &self.padded[bytes.start..],
        })
    }

    /// Calls `visit` with each value's index, and its first eight bytes as a signed big-endian
    /// number, as decimals are stored. Up to a width of eight, equal numbers mean equal values.
    #[inline(always)]
    pub(crate) fn for_each_number(self, mut visit: impl FnMut(usize, i64)) {
        let unused = 64 - 8 * self.width.clamp(1, 8);
        let mut at = 0;
        for index in 0..self.len() {
            visit(
                index,
                i64::from_be_bytes(load_padded(self.padded, at)) >> unused,
            );
            at += self.width;
        }
    }
}

impl fmt::Debug for FixedArraysRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
