//! Encrypting pages on their way to the sink.
//!
//! Each module names its row group, which a chunk made on another thread does not know. So chunks
//! are made in plain text, and cut into pages again here.
#![expect(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    reason = "the pages are the writer's own"
)]

use std::mem;

use super::{Module, Modules};
use crate::Result;
use crate::error::invalid;
use crate::format::{ColumnMetaData, OffsetIndex, PageHeader, PageType, Thrift};
use crate::write::to_i32;

#[derive(Debug, Default)]
pub(crate) struct PageEncryptor {
    /// Whether pages without a tag get a checksum.
    checksums: bool,
    /// The start of a page, and the size that it must reach before another look is of use.
    pending: Vec<u8>,
    awaited: usize,
    /// The modules of the last page.
    header: Vec<u8>,
    body: Vec<u8>,
    chunk: Sizes,
}

/// Of the current chunk, as encrypted.
#[derive(Debug, Default)]
struct Sizes {
    dictionary: usize,
    data_pages: Vec<i32>,
    uncompressed: i64,
}

impl PageEncryptor {
    pub(crate) fn new(checksums: bool) -> Self {
        Self {
            checksums,
            ..Self::default()
        }
    }

    /// Takes the next bytes of a chunk, and passes each page that they complete to `outlet`.
    pub(crate) fn push(
        &mut self,
        modules: &Modules,
        bytes: &[u8],
        outlet: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut pending = mem::take(&mut self.pending);
        pending.extend_from_slice(bytes);
        let mut rest = &pending[..];
        while rest.len() >= self.awaited {
            let (header, start) = match PageHeader::decode(rest) {
                Ok(decoded) => decoded,
                Err(error) if error.is_truncated() => break,
                Err(error) => return Err(invalid!("{error}")),
            };
            self.awaited = start + header.compressed_page_size as usize;
            if let Some((page, after)) = rest.split_at_checked(self.awaited) {
                self.encrypt(modules, header, &page[start..])?;
                outlet(&self.header)?;
                outlet(&self.body)?;
                (rest, self.awaited) = (after, 0);
            }
        }
        let done = pending.len() - rest.len();
        pending.drain(..done);
        self.pending = pending;
        Ok(())
    }

    fn encrypt(&mut self, modules: &Modules, mut header: PageHeader, body: &[u8]) -> Result<()> {
        let is_data = header.r#type != PageType::DICTIONARY_PAGE;
        let (for_header, for_body) =
            Module::of_page(is_data.then_some(self.chunk.data_pages.len()));
        self.header.clear();
        self.body.clear();
        modules.encrypt(for_body, body, &mut self.body)?;
        header.compressed_page_size = to_i32(self.body.len(), "bytes")?;
        header.crc = (self.checksums && !modules.has_tag(for_body))
            .then(|| crc32fast::hash(&self.body).cast_signed());
        modules.encrypt_thrift(for_header, &header, &mut self.header)?;
        let size = self.header.len() + self.body.len();
        match is_data {
            true => self.chunk.data_pages.push(to_i32(size, "bytes")?),
            false => self.chunk.dictionary = size,
        }
        self.chunk.uncompressed +=
            self.header.len() as i64 + i64::from(header.uncompressed_page_size);
        Ok(())
    }

    /// Ends a chunk, and corrects its sizes. Returns that of its dictionary page.
    pub(crate) fn finish(
        &mut self,
        metadata: &mut ColumnMetaData,
        index: Option<&mut OffsetIndex>,
    ) -> Result<usize> {
        let sizes = mem::take(&mut self.chunk);
        let data_size: i64 = sizes.data_pages.iter().copied().map(i64::from).sum();
        metadata.total_compressed_size = sizes.dictionary as i64 + data_size;
        metadata.total_uncompressed_size = sizes.uncompressed;
        if let Some(index) = index {
            let (listed, pages) = (index.page_locations.len(), sizes.data_pages.len());
            if listed != pages {
                return Err(invalid!("the offset index lists {listed} of {pages} pages"));
            }
            let mut offset = 0;
            for (location, size) in index.page_locations.iter_mut().zip(sizes.data_pages) {
                (location.offset, location.compressed_page_size) = (offset, size);
                offset += i64::from(size);
            }
        }
        Ok(sizes.dictionary)
    }
}
