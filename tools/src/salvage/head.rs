//! A page header that makes sense, and the unpacking of its body.

use std::ops::Range;

use parqodec::compression::Decompressor;
use parqodec::format::{DataPageHeaderV2, Encoding, PageHeader, PageType, Statistics};
use parqodec::{Bytes, Codec, Error, Result};

use super::window::recycle;

pub(super) struct Head {
    pub(super) header: PageHeader,
    pub(super) start: u64,
    pub(super) body: Range<u64>,
    /// Of a data page its values, nulls and empty lists; of a dictionary its entries.
    pub(super) count: u64,
    pub(super) encoding: Encoding,
    /// The bytes of a version 2 page's levels.
    levels_size: usize,
}

impl Head {
    pub(super) fn new(header: PageHeader, range: Range<u64>) -> Option<Self> {
        let size = u64::try_from(header.compressed_page_size).ok()?;
        let (count, encoding) = header.values()?;
        let levels_size = match (header.r#type, &header.data_page_header_v2) {
            (PageType::DATA_PAGE_V2, Some(v2)) => v2.levels_size()?,
            _ => 0,
        };
        let room = header
            .compressed_page_size
            .min(header.uncompressed_page_size);
        (levels_size <= usize::try_from(room).ok()?).then_some(Self {
            header,
            start: range.start,
            body: range.end..range.end.checked_add(size)?,
            count: count.try_into().ok()?,
            encoding,
            levels_size,
        })
    }

    pub(super) fn body_size(&self) -> u64 {
        self.body.end.saturating_sub(self.body.start)
    }

    pub(super) fn is_dictionary(&self) -> bool {
        self.header.r#type == PageType::DICTIONARY_PAGE
    }

    pub(super) fn has_keys(&self) -> bool {
        !self.is_dictionary() && self.encoding.is_dictionary()
    }

    /// The values, nulls and empty lists that the page adds to its chunk.
    pub(super) fn entries(&self) -> u64 {
        if self.is_dictionary() { 0 } else { self.count }
    }

    /// The rows that start in the page, if the header tells.
    pub(super) fn rows(&self, is_repeated: bool) -> Option<u64> {
        match is_repeated && !self.is_dictionary() {
            true => self.v2()?.num_rows.try_into().ok(),
            false => Some(self.entries()),
        }
    }

    pub(super) fn v2(&self) -> Option<&DataPageHeaderV2> {
        let v2 = self.header.data_page_header_v2.as_ref();
        v2.filter(|_| self.header.r#type == PageType::DATA_PAGE_V2)
    }

    pub(super) fn statistics(&self) -> Option<&Statistics> {
        match self.v2() {
            Some(v2) => v2.statistics.as_ref(),
            None => self.header.data_page_header.as_ref()?.statistics.as_ref(),
        }
    }

    pub(super) fn fails_checksum(&self, body: &[u8]) -> bool {
        (self.header.crc).is_some_and(|crc| crc.cast_unsigned() != crc32fast::hash(body))
    }

    fn keeps_size(&self) -> bool {
        self.header.compressed_page_size == self.header.uncompressed_page_size
    }

    /// Whether the part of the body that a codec covers expands to nothing.
    pub(super) fn is_hollow(&self) -> bool {
        self.header.uncompressed_page_size as usize == self.levels_size
    }

    /// Whether the body is the same under every codec.
    pub(super) fn ignores_codec(&self) -> bool {
        let is_raw = self.v2().is_some_and(|v2| v2.is_compressed == Some(false));
        self.keeps_size() && (is_raw || self.body_size() == self.levels_size as u64)
    }
}

/// Decompresses bodies into one buffer.
pub(super) struct Unpacker {
    /// The most bytes of one page.
    pub(super) limit: usize,
    decompressor: Decompressor,
    buffer: Bytes,
}

impl Unpacker {
    pub(super) fn new(limit: usize) -> Self {
        Self {
            limit,
            decompressor: Decompressor::new(),
            buffer: Bytes::new(),
        }
    }

    /// The levels of a version 2 page, and the rest of the body.
    pub(super) fn unpack(
        &mut self,
        head: &Head,
        mut body: Bytes,
        codec: Codec,
    ) -> Result<[Bytes; 2]> {
        let (size, stored) = (head.header.uncompressed_page_size, body.len());
        if size as usize > self.limit {
            return Err(Error::corrupt(format!(
                "a page of {size} bytes is past the memory budget of {}",
                self.limit
            )));
        }
        let levels = body.split_to(head.levels_size.min(stored));
        if codec == Codec::Uncompressed || head.ignores_codec() {
            return match head.keeps_size() {
                true => Ok([levels, body]),
                false => Err(Error::corrupt(format!(
                    "an uncompressed page of {stored} bytes claims {size}"
                ))),
            };
        }
        let size = (size as usize).saturating_sub(levels.len());
        let mut out = recycle(&mut self.buffer);
        let result = self.decompressor.decompress(codec, &body, size, &mut out);
        self.buffer = out.into();
        result?;
        Ok([levels, self.buffer.clone()])
    }
}
