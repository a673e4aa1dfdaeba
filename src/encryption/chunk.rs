//! Decrypting the pages and the Bloom filter of one chunk.

use bytes::Bytes;

use super::module::room;
use super::{Module, Modules, module_size};
use crate::error::corrupt;
use crate::format::{
    BloomFilterHeader, ColumnMetaData, CompressionCodec, Encoding, PageHeader, Thrift,
};
use crate::pages::Page;
use crate::read::{Buffers, Counted};
use crate::{Budget, Result};

#[derive(Debug)]
pub(crate) struct ChunkDecryptor {
    pub(crate) modules: Modules,
    /// The chunk's metadata in plain text, if it is a module of its own.
    pub(super) metadata: Option<Bytes>,
    has_dictionary: bool,
    is_compressed: bool,
}

impl ChunkDecryptor {
    pub(super) fn new(modules: Modules, metadata: &ColumnMetaData, text: Option<Bytes>) -> Self {
        // Some writers leave out the offset of the dictionary page.
        let uses_keys = (metadata.encodings.iter().copied()).any(Encoding::is_dictionary);
        Self {
            modules,
            metadata: text,
            has_dictionary: uses_keys || metadata.dictionary_page_offset > Some(0),
            is_compressed: metadata.codec != CompressionCodec::UNCOMPRESSED,
        }
    }

    /// `index` counts the dictionary page, which ordinals do not.
    fn modules_of(&self, index: usize) -> (Module, Module) {
        Module::of_page(index.checked_sub(self.has_dictionary.into()))
    }

    /// The Thrift of the header of the page at `index`.
    pub(crate) fn header(&self, index: usize, stored: &[u8], budget: &Budget) -> Result<Bytes> {
        (self.modules).decrypt(self.modules_of(index).0, stored, budget)
    }

    /// Makes `page` what it would be in a plain file. A wrong checksum stays wrong.
    pub(crate) fn page(&self, page: &mut Page, buffers: &mut Buffers) -> Result<()> {
        let (module, stored) = (self.modules_of(page.index).1, &page.body);
        let size = self.modules.text_size(module, stored.len())?;
        let stated = page.header.uncompressed_page_size;
        // Nothing else would notice a GCM page that is read as CTR.
        if !self.is_compressed && !self.modules.has_tag(module) && size as i32 != stated {
            return Err(corrupt!(
                "the page has {size} bytes, but should have {stated}"
            ));
        }
        let (mut buffer, reservation) = buffers.take(size, &page.budget)?;
        let out = room(&mut buffer, module, size)?;
        let (levels, rest) = stored.split_at(plain_levels(&page.header, stored).min(size));
        let (for_levels, for_rest) = out.split_at_mut(levels.len());
        for_levels.copy_from_slice(levels);
        self.modules.decrypt_into(module, rest, for_rest)?;
        if let Some(crc) = &mut page.header.crc {
            *crc ^= (crc32fast::hash(stored) ^ crc32fast::hash(out)).cast_signed();
        }
        page.encryption_size = stored.len().saturating_sub(size);
        page.header.compressed_page_size = size as i32;
        page.body = buffers.lend(buffer.into(), reservation)?.slice(..size);
        Ok(())
    }

    /// The size of the two modules of a Bloom filter, from its first bytes.
    pub(crate) fn bloom_filter_size(head: &[u8]) -> Result<u64> {
        let (header, rest) = split_module(head)?;
        Ok(module_size(rest)?.saturating_add(header.len() as u64))
    }

    /// A Bloom filter as a plain file stores it.
    pub(crate) fn bloom_filter(&self, stored: &[u8], budget: &Budget) -> Result<Bytes> {
        let ((header, bits), module) = (split_module(stored)?, Module::BloomFilterBitset);
        let mut header = (self.modules).decrypt(Module::BloomFilterHeader, header, budget)?;
        let (decoded, length) =
            BloomFilterHeader::decode(&header).map_err(|error| corrupt!("{error}"))?;
        // parquet-java pads the Thrift that it encrypts.
        header.truncate(length);
        let (size, stated) = (
            self.modules.text_size(module, bits.len())?,
            decoded.num_bytes,
        );
        if usize::try_from(stated) != Ok(size) {
            return Err(corrupt!(
                "the Bloom filter has {size} bytes, but its header says {stated}"
            ));
        }
        let total = size.saturating_add(length);
        let reservation = Counted::reserve(budget, module.name(), total)?;
        let mut filter = Vec::new();
        let (for_header, for_bits) = room(&mut filter, module, total)?.split_at_mut(length);
        for_header.copy_from_slice(&header);
        self.modules.decrypt_into(module, bits, for_bits)?;
        let bytes = filter.into();
        Counted { bytes, reservation }.share()
    }
}

fn split_module(bytes: &[u8]) -> Result<(&[u8], &[u8])> {
    let size = module_size(bytes)?;
    (usize::try_from(size).ok())
        .and_then(|size| bytes.split_at_checked(size))
        .ok_or_else(|| corrupt!("{size} is not a valid size for a Bloom filter's header"))
}

/// The bytes before the module. parquet-java leaves the levels of a version 2 page outside it.
fn plain_levels(header: &PageHeader, stored: &[u8]) -> usize {
    // Levels can spell the length of any module, but a nonce or ciphertext does so only by chance.
    let is_module = |rest: &[u8]| module_size(rest).ok() == Some(rest.len() as u64);
    (header.data_page_header_v2.as_ref())
        .and_then(|v2| v2.levels_size())
        .filter(|&levels| stored.get(levels..).is_some_and(is_module))
        .unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::super::module::Identity;
    use super::super::{Algorithm, Key};
    use super::*;
    use crate::{BatchRef, PageVersion, Reader, WriteOptions, Writer};

    #[test]
    fn levels_that_spell_the_size_of_their_page_are_still_levels() {
        let v2 = crate::format::DataPageHeaderV2 {
            repetition_levels_byte_length: 4,
            definition_levels_byte_length: 4,
            ..Default::default()
        };
        let header = PageHeader {
            data_page_header_v2: Some(v2),
            ..Default::default()
        };
        // Runs of 20,000 zeros and ones. The first is also the length of a module of this size.
        let mut stored = vec![0xc0, 0xb8, 2, 0, 0xc0, 0xb8, 2, 1];
        stored.resize(178_372, 7);
        assert_eq!(plain_levels(&header, &stored), 0);
        stored[8..12].copy_from_slice(&178_360_u32.to_le_bytes());
        assert_eq!(plain_levels(&header, &stored), 8);
    }

    #[test]
    fn levels_may_stand_before_the_module() -> Result<()> {
        let options = WriteOptions::new().page_version(PageVersion::V2);
        let options = options.encoding(crate::Encoding::Plain);
        let schema = "message m { optional int32 n; }".parse()?;
        let mut writer = Writer::new(Vec::new(), schema, &options)?;
        writer.write(&[BatchRef::new(&[7, 3]).with_definition(&[1, 0, 1])])?;
        let chunk = Reader::from_bytes(writer.finish()?)?.chunk(0, 0)?;
        let plain = chunk.pages()?.next().unwrap()?;
        let v2 = plain.header.data_page_header_v2.as_ref().unwrap();
        let (levels, values) = (plain.body).split_at(v2.definition_levels_byte_length as usize);
        assert!(!levels.is_empty());

        for algorithm in [Algorithm::Gcm, Algorithm::GcmCtr] {
            let modules = Identity::new(algorithm, b"", b"id")?.chunk(&Key::new(&[1; 16])?, 0, 0);
            let (mut page, mut body) = (plain.clone(), levels.to_vec());
            modules.encrypt(Module::DataPage(0), values, &mut body)?;
            page.header.crc = Some(crc32fast::hash(&body).cast_signed());
            page.body = body.into();
            ChunkDecryptor::new(modules, &chunk.metadata()?, None)
                .page(&mut page, &mut Buffers::new(&Budget::default()))?;
            assert_eq!((&page.header, &page.body), (&plain.header, &plain.body));
        }
        Ok(())
    }
}
