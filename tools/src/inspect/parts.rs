//! What the bytes of one chunk are spent on.

use std::iter::Sum;
use std::mem;
use std::ops::{AddAssign, Range};

use parqodec::format::{ColumnChunk, CompressionCodec, MAGIC, PageType};
use parqodec::{Chunk, Error, Reader, Result};

use super::{Depth, PageFacts, field_size, pages};

/// Bytes in the file, by what they hold. No byte is in two parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parts {
    /// The values or dictionary keys in data pages.
    pub values: u64,
    /// Repetition and definition levels.
    pub levels: u64,
    /// The bodies of dictionary pages.
    pub dictionary: u64,
    /// Page headers without their statistics, and pages of an unknown type.
    pub headers: u64,
    /// The chunks' statistics in the footer, with size and geospatial statistics.
    pub footer_statistics: u64,
    /// The statistics in page headers.
    pub header_statistics: u64,
    /// Column indexes and offset indexes.
    pub page_index: u64,
    /// Bloom filters.
    pub bloom_filters: u64,
    /// Pages that could not be read.
    pub unreadable: u64,
    /// Not a part: the bytes of pages and their headers without compression.
    pub uncompressed: u64,
    /// Whether the line between `levels` and `values` is an estimate. A version 1 page compresses
    /// both as one stream, whose bytes they share in proportion to their uncompressed sizes.
    pub is_apportioned: bool,
}

impl Parts {
    /// Statistics in all four places.
    pub fn statistics(&self) -> u64 {
        sum([
            self.footer_statistics,
            self.header_statistics,
            self.page_index,
            self.bloom_filters,
        ])
    }

    /// All parts together.
    pub fn total(&self) -> u64 {
        let pages = [self.values, self.levels, self.dictionary, self.headers];
        sum([sum(pages), self.statistics(), self.unreadable])
    }

    fn of_page(page: &PageFacts, is_compressed: bool) -> Self {
        let (header_statistics, body) = (page.statistics_size(), page.stored_size);
        let mut parts = Self {
            headers: page.header_size.saturating_sub(header_statistics),
            header_statistics,
            uncompressed: sum([page.header_size, page.uncompressed_size]),
            ..Self::default()
        };
        if page.is_data() {
            let mut levels = sum(page.level_sizes.unwrap_or_default());
            if is_compressed && levels > 0 && page.page_type == PageType::DATA_PAGE {
                let share = levels as f64 / page.uncompressed_size as f64;
                (levels, parts.is_apportioned) = ((body as f64 * share).round() as u64, true);
            }
            (parts.levels, parts.values) = (levels.min(body), body.saturating_sub(levels));
        } else if page.page_type == PageType::DICTIONARY_PAGE {
            parts.dictionary = body;
        } else {
            parts.headers = sum([parts.headers, body]);
        }
        parts
    }
}

impl AddAssign for Parts {
    fn add_assign(&mut self, other: Self) {
        let add = u64::saturating_add;
        *self = Self {
            values: add(self.values, other.values),
            levels: add(self.levels, other.levels),
            dictionary: add(self.dictionary, other.dictionary),
            headers: add(self.headers, other.headers),
            footer_statistics: add(self.footer_statistics, other.footer_statistics),
            header_statistics: add(self.header_statistics, other.header_statistics),
            page_index: add(self.page_index, other.page_index),
            bloom_filters: add(self.bloom_filters, other.bloom_filters),
            unreadable: add(self.unreadable, other.unreadable),
            uncompressed: add(self.uncompressed, other.uncompressed),
            is_apportioned: self.is_apportioned || other.is_apportioned,
        };
    }
}

impl Sum for Parts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut total = Self::default();
        all.for_each(|parts| total.add_assign(parts));
        total
    }
}

pub(super) fn sum(sizes: impl IntoIterator<Item = u64>) -> u64 {
    sizes.into_iter().fold(0, u64::saturating_add)
}

pub(super) fn length(range: &Range<u64>) -> u64 {
    range.end.saturating_sub(range.start)
}

/// The bytes of one chunk, and where they lie. What it lacks has an empty range.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ChunkSize {
    /// What they hold.
    pub parts: Parts,
    /// Its pages.
    pub pages: Range<u64>,
    /// Its column index.
    pub column_index: Range<u64>,
    /// Its offset index.
    pub offset_index: Range<u64>,
    /// Its Bloom filter.
    pub bloom_filter: Range<u64>,
    /// Why something could not be read.
    pub fault: Option<Error>,
}

/// Where the footer's `entry` puts the parts of `chunk`. Only a Bloom filter's header is read.
pub(crate) fn stated_places(
    reader: &Reader,
    chunk: &Chunk,
    entry: &ColumnChunk,
) -> Result<ChunkSize> {
    // Whatever the footer claims, a chunk owns nothing outside the data.
    let clip = |start: Option<i64>, size: Option<i64>| {
        let start = start.map_or(0, i64::cast_unsigned);
        let end = start.saturating_add(size.unwrap_or(0).max(0).cast_unsigned());
        match (MAGIC.len() as u64..reader.data_end()).contains(&start) {
            true => start..end.min(reader.data_end()),
            false => 0..0,
        }
    };
    let group = reader.footer().row_groups.get(chunk.row_group());
    let flat = group.and_then(|group| group.columns.get(chunk.column().index()));
    let flat = flat.filter(|flat| !flat.has_file_path);
    let index = |start, size: Option<i32>| clip(start, size.map(i64::from));
    let mut size = ChunkSize {
        pages: clip(
            flat.map(|flat| flat.first_page_offset),
            flat.map(|flat| flat.total_compressed_size),
        ),
        column_index: index(entry.column_index_offset, entry.column_index_length),
        offset_index: index(entry.offset_index_offset, entry.offset_index_length),
        ..ChunkSize::default()
    };
    if let Some(metadata) = &entry.meta_data
        && metadata.bloom_filter_offset.is_some()
    {
        let bytes = match chunk.bloom_filter_range() {
            Ok(range) => range.map(|range| length(&range).cast_signed()),
            Err(fault) => {
                size.note(fault)?;
                metadata.bloom_filter_length.map(i64::from)
            }
        };
        size.bloom_filter = clip(metadata.bloom_filter_offset, bytes);
    }
    Ok(size)
}

/// Measures `chunk`, at [`Depth::LevelSizes`]. Damage or a missing key is a
/// [`fault`](ChunkSize::fault); only a failing source or a lack of memory is an error.
pub fn chunk_size(chunk: &Chunk) -> Result<ChunkSize> {
    let reader = chunk.file();
    let entry = chunk.entry()?;
    let mut size = stated_places(reader, chunk, &entry)?;
    let (metadata, stated) = (
        entry.meta_data.unwrap_or_default(),
        mem::take(&mut size.pages),
    );

    let is_compressed = metadata.codec != CompressionCodec::UNCOMPRESSED;
    if let Err(fault) = size.add_pages(chunk, is_compressed) {
        size.pages = stated.start..stated.end.max(size.pages.end);
        size.parts.unreadable = length(&size.pages).saturating_sub(size.parts.total());
        // Bad pages matter more than a bad Bloom filter.
        size.fault = None;
        size.note(fault)?;
    }
    size.parts.bloom_filters = length(&size.bloom_filter);
    size.parts.page_index = sum([&size.column_index, &size.offset_index].map(length));
    size.parts.footer_statistics = sum([
        field_size(metadata.statistics.as_ref()),
        field_size(metadata.size_statistics.as_ref()),
        field_size(metadata.geospatial_statistics.as_ref()),
    ]);
    Ok(size)
}

impl ChunkSize {
    fn add_pages(&mut self, chunk: &Chunk, is_compressed: bool) -> Result<()> {
        for page in pages(chunk, Depth::LevelSizes)? {
            let page = page?;
            if page.index == 0 {
                self.pages.start = page.offset;
            }
            self.pages.end = page.end();
            self.parts.add_assign(Parts::of_page(&page, is_compressed));
        }
        Ok(())
    }

    fn note(&mut self, fault: Error) -> Result<()> {
        if !fault.is_local() {
            return Err(fault);
        }
        self.fault.get_or_insert(fault);
        Ok(())
    }
}
