use std::fmt;

use parqodec::{Error, Result};

use super::error;
use super::header::{Numbers, position, width};

pub(super) const VERSION: u8 = 1;
pub(super) const SORTED_STRINGS: u8 = 0x10;

/// The dictionary of the field names of a Variant.
#[derive(Clone, Copy)]
pub struct Metadata<'a> {
    bytes: &'a [u8],
    /// The end of `bytes`, kept as text so that no name is checked twice.
    names: &'a str,
}

impl<'a> Metadata<'a> {
    /// Checks all of `bytes`, which must end with the last name.
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let corrupt =
            |part: &[u8], cause: fmt::Arguments<'_>| corrupt(position(part, bytes), cause);
        let Some((&header, mut rest)) = bytes.split_first() else {
            return Err(corrupt(bytes, format_args!("the header is missing")));
        };
        let (version, width) = (header & 15, width(header >> 6));
        if version != VERSION {
            return Err(error!(
                Unsupported,
                "the version is {version}, not {VERSION}, at byte 0 of the Variant metadata"
            ));
        }
        let Some(len) = Numbers::take(&mut rest, 1, width).and_then(|size| size.get(0)) else {
            return Err(corrupt(rest, format_args!("the count of names is cut off")));
        };
        // The shredding specification shows empty metadata without its one offset.
        if len == 0 && rest.is_empty() {
            return Ok(Self::trusted(bytes, ""));
        }
        let Some(offsets) = Numbers::take(&mut rest, len.saturating_add(1), width) else {
            let cause = format_args!("the offsets of {len} names are cut off");
            return Err(corrupt(rest, cause));
        };
        for (index, needed) in [(0, 0), (len, rest.len())] {
            if let Some(found) = offsets.get(index).filter(|&found| found != needed) {
                let cause = format_args!("offset {index} is {found}, but must be {needed}");
                return Err(corrupt(offsets.bytes_from(index), cause));
            }
        }
        let names = str::from_utf8(rest).map_err(|error| {
            let bad = rest.get(error.valid_up_to()..).unwrap_or(rest);
            corrupt(bad, format_args!("a name is not UTF-8"))
        })?;
        let mut start = 0;
        for index in 1..=len {
            let end = offsets.get(index).unwrap_or(usize::MAX);
            if names.get(start..end).is_none() {
                let size = names.len();
                let cause = format_args!(
                    "offset {index} is {end}, not a character boundary from {start} to {size}"
                );
                return Err(corrupt(offsets.bytes_from(index), cause));
            }
            start = end;
        }
        Ok(Self::trusted(bytes, names))
    }

    /// For `bytes` that are known to be sound, and to end in `names`.
    pub(super) fn trusted(bytes: &'a [u8], names: &'a str) -> Self {
        Self { bytes, names }
    }

    /// The encoded metadata, as a `metadata` column stores it.
    pub fn as_bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// The number of names.
    pub fn len(self) -> usize {
        self.numbers().get(0).unwrap_or(0)
    }

    /// Whether there are no names.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Whether the names are marked as sorted and unique, and are. Nothing here relies on the
    /// mark, which DuckDB 1.5.0 sets on any names.
    pub fn is_sorted(self) -> bool {
        self.is_marked_sorted() && self.iter().is_sorted_by(|a, b| a < b)
    }

    pub(super) fn is_marked_sorted(self) -> bool {
        (self.bytes.first()).is_some_and(|header| header & SORTED_STRINGS != 0)
    }

    /// The name with this field ID.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(self, id: usize) -> Option<&'a str> {
        let numbers = self.numbers();
        let end = numbers.get(id.checked_add(2)?)?;
        self.names.get(numbers.get(id.wrapping_add(1))?..end)
    }

    /// The names, in the order of their IDs.
    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a str> {
        (0..self.len()).map(move |id| self.get(id).unwrap_or_default())
    }

    /// All names, without anything between them.
    pub(super) fn text(self) -> &'a str {
        self.names
    }

    /// The count of names, and then their offsets.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn numbers(self) -> Numbers<'a> {
        let end = self.bytes.len().wrapping_sub(self.names.len());
        match self.bytes.get(..end) {
            Some([header, bytes @ ..]) => Numbers {
                bytes,
                width: width(header >> 6),
            },
            _ => Numbers::default(),
        }
    }
}

impl fmt::Debug for Metadata<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

#[cold]
fn corrupt(at: usize, cause: fmt::Arguments<'_>) -> Error {
    error!(Corrupt, "{cause}, at byte {at} of the Variant metadata")
}
