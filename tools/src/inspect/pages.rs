//! A chunk's pages, one by one.

use parqodec::encodings::{self, levels};
use parqodec::format::{Encoding, PageHeader, PageType, Statistics};
use parqodec::pages::{Page, PageReader};
use parqodec::{Chunk, Error, Result};

use super::field_size;

/// How much [`pages`] reads. Values are never decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Depth {
    /// The headers alone.
    Headers,
    /// Also the start of each version 1 page with levels, to tell their size.
    LevelSizes,
    /// Every page, to check its checksum and to count its rows and nulls.
    Counts,
}

/// What is known of one page. `None` means that it does not apply, or takes a greater [`Depth`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PageFacts {
    /// Its place in the chunk, from 0. The dictionary page counts.
    pub index: usize,
    /// Where its header starts in the file.
    pub offset: u64,
    /// The bytes of the header.
    pub header_size: u64,
    /// What it holds.
    pub page_type: PageType,
    /// The encoding of its values.
    pub encoding: Option<Encoding>,
    /// Its values, nulls and empty lists, or the entries of a dictionary.
    pub entries: Option<u64>,
    /// The rows that start in it.
    pub rows: Option<u64>,
    /// Its nulls and empty lists.
    pub nulls: Option<u64>,
    /// The bytes of the body in the file, with what encryption adds.
    pub stored_size: u64,
    /// The bytes of the body without compression.
    pub uncompressed_size: u64,
    /// The uncompressed bytes of its repetition levels and of its definition levels.
    pub level_sizes: Option<[u64; 2]>,
    /// The checksum in the header.
    pub checksum: Option<u32>,
    /// Whether the body matches it. A reader that verifies checksums fails instead of saying no.
    pub matches_checksum: Option<bool>,
    /// The statistics in the header, as stored.
    pub statistics: Option<Statistics>,
}

impl PageFacts {
    /// Whether it is a data page of either version.
    pub fn is_data(&self) -> bool {
        matches!(self.page_type, PageType::DATA_PAGE | PageType::DATA_PAGE_V2)
    }

    /// The part of the header's bytes that its statistics take.
    pub fn statistics_size(&self) -> u64 {
        field_size(self.statistics.as_ref()).min(self.header_size)
    }

    /// Where the body ends in the file.
    pub fn end(&self) -> u64 {
        (self.offset.saturating_add(self.header_size)).saturating_add(self.stored_size)
    }
}

/// The pages of `chunk`, read as they are asked for. A chunk without rows has none.
pub fn pages(chunk: &Chunk, depth: Depth) -> Result<Pages> {
    Ok(Pages {
        stored: (chunk.rows() > 0).then(|| chunk.pages()).transpose()?,
        chunk: chunk.clone(),
        depth,
    })
}

/// The iterator that [`pages`] returns. It ends after an error.
#[derive(Debug)]
pub struct Pages {
    stored: Option<PageReader>,
    chunk: Chunk,
    depth: Depth,
}

impl Iterator for Pages {
    type Item = Result<PageFacts>;

    fn next(&mut self) -> Option<Self::Item> {
        let has_levels = self.chunk.column().max_definition_level() > 0;
        let mut has_body = false;
        let page = self.stored.as_mut()?.next_with_body_if(|page| {
            let header = &page.header;
            has_body = match self.depth {
                Depth::Headers => false,
                Depth::LevelSizes => has_levels && header.r#type == PageType::DATA_PAGE,
                Depth::Counts => true,
            };
            has_body
        })?;
        let facts = page.and_then(|page| self.describe(page, has_body));
        if facts.is_err() {
            self.stored = None;
        }
        Some(facts.map_err(|error| self.chunk.locate(error)))
    }
}

impl Pages {
    fn describe(&self, mut page: Page, has_body: bool) -> Result<PageFacts> {
        let header_size = page.header_size as u64;
        let mut facts = PageFacts {
            index: page.index,
            offset: page.offset,
            header_size,
            page_type: page.header.r#type,
            encoding: page.encoding(),
            entries: page.num_values(),
            stored_size: page.stored_size().saturating_sub(header_size),
            uncompressed_size: count(page.header.uncompressed_page_size).unwrap_or(0),
            checksum: page.header.crc.map(i32::cast_unsigned),
            matches_checksum: has_body.then(|| page.matches_checksum()).flatten(),
            ..PageFacts::default()
        };
        self.take_particulars(&mut page.header, &mut facts);
        let is_wanted = match self.depth {
            Depth::Counts => facts.nulls.is_none() || facts.rows.is_none(),
            _ => facts.level_sizes.is_none(),
        };
        if has_body && is_wanted && facts.is_data() {
            match self.add_levels(&page, &mut facts) {
                // The checksum has already told what is wrong.
                Err(_) if facts.matches_checksum == Some(false) => {}
                result => result?,
            }
        }
        Ok(facts)
    }

    /// Adds what the header and the schema tell without the body.
    fn take_particulars(&self, header: &mut PageHeader, facts: &mut PageFacts) {
        let column = self.chunk.column();
        facts.statistics = header.take_statistics();
        match header.r#type {
            PageType::DICTIONARY_PAGE => {
                let dictionary = header.dictionary_page_header.as_ref();
                facts.encoding = dictionary.map(|header| header.encoding);
                facts.entries = dictionary.and_then(|header| count(header.num_values));
            }
            PageType::DATA_PAGE => {
                facts.rows = facts.entries.filter(|_| column.max_repetition_level() == 0);
                if column.max_definition_level() == 0 {
                    (facts.nulls, facts.level_sizes) = (Some(0), Some([0; 2]));
                }
            }
            PageType::DATA_PAGE_V2 => {
                if let Some(v2) = &header.data_page_header_v2 {
                    (facts.rows, facts.nulls) = (count(v2.num_rows), count(v2.num_nulls));
                    let sizes = count(v2.repetition_levels_byte_length)
                        .zip(count(v2.definition_levels_byte_length));
                    facts.level_sizes = sizes.map(Into::into);
                }
            }
            _ => {}
        }
    }

    fn add_levels(&self, page: &Page, facts: &mut PageFacts) -> Result<()> {
        let levels = page.levels(self.chunk.codec()?, self.chunk.column())?;
        facts.level_sizes = Some(levels.sizes.map(|size| size as u64));
        if self.depth == Depth::Counts {
            let entries = facts.entries.unwrap_or(0) as usize;
            let corrupt = |error| Error::decoding(error).at(page.offset);
            let rows = (levels.repetition).map_or(Ok(entries), |own| count_rows(own, entries));
            let values = (levels.definition).map_or(Ok(entries), |mut own| own.skip(entries));
            facts.rows = Some(rows.map_err(corrupt)? as u64);
            facts.nulls = Some(entries.saturating_sub(values.map_err(corrupt)?) as u64);
        }
        Ok(())
    }
}

fn count(stored: i32) -> Option<u64> {
    stored.try_into().ok()
}

fn count_rows(mut repetition: levels::Decoder, mut left: usize) -> Result<usize, encodings::Error> {
    const BLOCK: usize = 16 * 1024;
    let (mut rows, mut block) = (0_usize, Vec::new());
    while left > 0 {
        // A few bytes can hold billions of levels.
        let (size, started) = match repetition.peek_run()? {
            Some((level, length @ BLOCK..)) => {
                let size = length.min(left);
                repetition.skip(size)?;
                (size, if level == 0 { size } else { 0 })
            }
            _ => {
                block.clear();
                repetition.read(left.min(BLOCK), &mut block)?;
                (block.len(), levels::count(&block, 0))
            }
        };
        (left, rows) = (left.saturating_sub(size), rows.saturating_add(started));
    }
    Ok(rows)
}
