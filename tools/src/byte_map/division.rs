//! The smaller regions within a chunk's pages or a Bloom filter.

use parqodec::format::PageType;
use parqodec::{Chunk, Codec, Error, Result};

use super::thrift::MODULE_LENGTH;
use super::{ByteMap, Part, Region, Regions, find, lacks_key};
use crate::inspect::{Depth, PageFacts, pages};

/// What [`ByteMap::divide`] makes of a region.
#[derive(Debug)]
pub struct Division {
    regions: Regions,
    /// Why some of it is [`Part::Unknown`]. A missing key is no fault.
    pub fault: Option<Error>,
}

impl Division {
    /// The smaller regions in order. Every byte of the divided one is in exactly one.
    pub fn regions(&self) -> &[Region] {
        &self.regions.list
    }

    /// The one that has the byte at `offset`.
    pub fn region_at(&self, offset: u64) -> Option<&Region> {
        find(self.regions(), offset).filter(|region| region.range.contains(&offset))
    }
}

impl ByteMap {
    /// Divides a chunk's pages into headers, levels and values, and a Bloom filter into its header
    /// and bitset. Other regions, and pages that lack their key, stay whole.
    pub fn divide(&self, region: &Region) -> Result<Division> {
        let (whole, budget) = (region.whole.clone(), &self.file.budget);
        let (mut found, mut rest, mut fault) = (Regions::new(budget)?, Part::Gap, None);
        let mut split = |first, size: Option<u64>| {
            let end = size.map_or(whole.end, |size| whole.start.saturating_add(size));
            found.push(region.sibling(first, whole.start..end.min(whole.end)))
        };
        match (region.part, self.chunk(region.chunk)) {
            (Part::Pages, Some(chunk)) => match self.add_pages(&chunk, region, &mut found) {
                Ok(()) => {}
                Err(error) if !error.is_local() => return Err(error),
                Err(error) if lacks_key(&error) => rest = Part::Pages,
                Err(error) => (rest, fault) = (Part::Unknown, Some(error)),
            },
            (Part::BloomFilter, _) => {
                rest = Part::BloomFilterBitset;
                split(Part::BloomFilterHeader, self.filter_header_size(region)?)?;
            }
            // Only its bytes tell where a copy ends, and whether there is one.
            (Part::MetadataCopy, _) => {
                let size = self.struct_size(whole.clone())?;
                split(
                    Part::MetadataCopy,
                    size.filter(|&size| size > 1).or(Some(0)),
                )?;
            }
            _ => found.push(region.clone())?,
        }
        let regions = found.tile(region.range.clone(), budget, &region.sibling(rest, 0..0))?;
        Ok(Division { regions, fault })
    }

    fn filter_header_size(&self, filter: &Region) -> Result<Option<u64>> {
        let whole = filter.whole.clone();
        if !filter.is_encrypted {
            return self.struct_size(whole);
        }
        let end = whole.start.saturating_add(MODULE_LENGTH).min(whole.end);
        let (length, _) = self.file.read(whole.start..end)?;
        let length = length.first_chunk().map(|&bytes| u32::from_le_bytes(bytes));
        Ok(length.map(|length| MODULE_LENGTH.saturating_add(length.into())))
    }

    fn add_pages(&self, chunk: &Chunk, region: &Region, found: &mut Regions) -> Result<()> {
        // Elsewhere the levels of a version 1 page have no place in the file.
        let is_plain = !chunk.is_encrypted() && matches!(chunk.codec(), Ok(Codec::Uncompressed));
        let mut walk = |depth| -> Result<()> {
            found.list.clear();
            let has_levels = chunk.column().max_definition_level() > 0;
            pages(chunk, depth)?.try_for_each(|page| add_page(&page?, has_levels, region, found))
        };
        // Damaged levels are no reason to lose the pages after them.
        let walked = match is_plain && walk(Depth::LevelSizes).is_ok() {
            true => Ok(()),
            false => walk(Depth::Headers),
        };
        let Err(error) = walked else {
            // A reader stops at the last value, but pages without values may come after it.
            let start = (found.list.last()).map_or(region.whole.start, |last| last.range.end);
            if !region.is_encrypted {
                self.follow(&region.sibling(Part::Pages, start..region.whole.end), found)?;
            }
            return Ok(());
        };
        // The header that was refused is the one that a reader of a dump wants to see.
        if let (Some(start), false) = (error.place().offset, region.is_encrypted) {
            let room = start..region.whole.end.max(start);
            let (Ok(size) | Err(size)) = self.measure(room)?;
            let mut header = region.sibling(Part::PageHeader, start..start.saturating_add(size));
            header.page = error.place().page;
            found.push(header)?;
        }
        Err(error)
    }
}

fn add_page(page: &PageFacts, has_levels: bool, chunk: &Region, found: &mut Regions) -> Result<()> {
    let mut at = page.offset;
    let mut add = |part, size: u64| {
        let start = at;
        at = at.saturating_add(size).min(page.end());
        let mut region = chunk.sibling(part, start..at);
        region.page = Some(page.index);
        found.push(region)
    };
    add(Part::PageHeader, page.header_size)?;
    let body = match page.level_sizes.filter(|_| !chunk.is_encrypted) {
        _ if page.page_type == PageType::DICTIONARY_PAGE => Part::Dictionary,
        _ if !page.is_data() => Part::PageBody,
        Some([repetition, definition]) => {
            add(Part::RepetitionLevels, repetition)?;
            add(Part::DefinitionLevels, definition)?;
            Part::Values
        }
        None if has_levels => Part::LevelsAndValues,
        None => Part::Values,
    };
    add(body, page.stored_size)
}
