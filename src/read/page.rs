use bytes::Bytes;

use super::buffers::Counted;
use super::decompress::{Stored, decompress_one};
use crate::budget::out_of_memory;
use crate::format::{Encoding, PageHeader};
use crate::{Budget, Codec, Error, Result};

/// A page as stored.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Page {
    /// The header.
    pub header: PageHeader,
    /// The bytes after the header, still compressed.
    pub body: Bytes,
    /// Where the header starts in the file.
    pub offset: u64,
    /// The bytes in the header.
    pub header_size: usize,
    /// The page's place in its chunk, counting from 0.
    pub index: usize,
    /// The bytes that encryption added to the body, which `header` no longer counts.
    pub(crate) encryption_size: usize,
    pub(crate) budget: Budget,
}

impl Page {
    /// The bytes that the header and the body take in the file.
    pub fn stored_size(&self) -> u64 {
        let rest = self.header_size.saturating_add(self.encryption_size);
        u64::from(self.header.compressed_page_size.cast_unsigned()).saturating_add(rest as u64)
    }

    /// For a data page of either version: its values, nulls and empty lists.
    pub fn num_values(&self) -> Option<u64> {
        self.header
            .data_values()
            .and_then(|facts| facts.0.try_into().ok())
    }

    /// For a data page of either version: the encoding of its values.
    pub fn encoding(&self) -> Option<Encoding> {
        self.header.data_values().map(|facts| facts.1)
    }

    /// Whether the body matches the header's checksum. `None` if it has none.
    pub fn matches_checksum(&self) -> Option<bool> {
        Some(self.header.crc?.cast_unsigned() == crc32fast::hash(&self.body))
    }

    /// The body without compression: the levels, if there are any, then the values.
    pub fn decompress(&self, codec: Codec) -> Result<Bytes> {
        self.join_parts(codec).map_err(|error| self.locate(error))
    }

    fn join_parts(&self, codec: Codec) -> Result<Bytes> {
        let Stored {
            levels,
            rest,
            decompressed_size,
        } = Stored::of(self, codec)?;
        let Some(size) = decompressed_size else {
            return Ok(self.body.clone());
        };
        let total = size.saturating_add(levels.len());
        let reservation = Counted::reserve(&self.budget, "the page", total)?;
        let mut bytes = Vec::new();
        decompress_one(codec, &rest, size, &mut bytes, &self.budget)?;
        if !levels.is_empty() {
            let _while_it_moves = self.budget.reserve("the page", size)?;
            (bytes.try_reserve_exact(levels.len()))
                .map_err(|_| out_of_memory("the page", total))?;
            bytes.splice(..0, levels.iter().copied());
        }
        let bytes = bytes.into();
        Counted { bytes, reservation }.share()
    }

    /// A data page without entries may have no streams at all.
    pub(super) fn has_entries(&self) -> bool {
        self.num_values().is_some_and(|count| count > 0)
    }

    pub(super) fn locate(&self, error: Error) -> Error {
        error.in_page(self.index, self.offset)
    }
}
