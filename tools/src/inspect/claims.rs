//! Statistics as they are stored, in the footer, in page headers and in the page index.

use std::ops::Range;

use parqodec::format::{BoundaryOrder, ColumnMetaData, PageType, SizeStatistics, Statistics};
use parqodec::statistics::{Doubt, Doubts};
use parqodec::{BloomFilter, Chunk, Result};

use super::{Depth, pages};

/// What a writer says of a chunk or of a page.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Claims {
    /// The page's place in its chunk, as in [`PageFacts`](super::PageFacts). `None` for the chunk.
    pub page: Option<usize>,
    /// The values, nulls and empty lists, where the source tells.
    pub entries: Option<i64>,
    /// Bounds and counts.
    pub stored: Statistics,
    /// Why some of those are not safe to prune with.
    pub doubts: Doubts,
    /// The unencoded size and the level histograms.
    pub sizes: SizeStatistics,
}

impl Claims {
    /// Those in a chunk's `metadata`.
    pub fn of_chunk(chunk: &Chunk, metadata: &ColumnMetaData) -> Self {
        let stored = metadata.statistics.clone().unwrap_or_default();
        Self {
            page: None,
            entries: Some(metadata.num_values),
            doubts: chunk.trust().doubts(&stored, metadata.num_values),
            stored,
            sizes: metadata.size_statistics.clone().unwrap_or_default(),
        }
    }

    /// The minimum and the maximum, PLAIN-encoded: the deprecated ones if there are no others.
    pub fn bounds(&self) -> [Option<&[u8]>; 2] {
        match (&self.stored.min_value, &self.stored.max_value) {
            (None, None) => [&self.stored.min, &self.stored.max],
            (min, max) => [min, max],
        }
        .map(Option::as_deref)
    }
}

/// The claims of each page of `chunk` whose header has statistics. Only the headers are read.
pub fn header_claims(chunk: &Chunk) -> Result<impl Iterator<Item = Result<Claims>> + use<>> {
    let trust = chunk.trust().for_pages();
    Ok(pages(chunk, Depth::Headers)?.filter_map(move |page| {
        let claims = page.map(|page| {
            let (stored, entries) = (page.statistics?, page.entries?.cast_signed());
            Some(Claims {
                page: Some(page.index),
                entries: Some(entries),
                doubts: trust.doubts(&stored, entries),
                stored,
                sizes: SizeStatistics::default(),
            })
        });
        claims.transpose()
    }))
}

/// What the column index and the offset index say of one data page. A chunk may lack either.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct IndexedPage {
    /// Its statistics.
    pub claims: Claims,
    /// Its place in the file, with its header.
    pub bytes: Option<Range<i64>>,
    /// The length of `bytes`.
    pub size: Option<i64>,
    /// Its rows within the row group.
    pub rows: Option<Range<i64>>,
    /// The length of `rows`.
    pub row_count: Option<i64>,
    /// Whether it has no values, and so no bounds.
    pub all_null: Option<bool>,
    /// How the bounds move from page to page in the whole chunk.
    pub boundary_order: Option<BoundaryOrder>,
}

/// The page index of `chunk` as it is stored, even if its lists differ in length.
pub fn indexed_pages(chunk: &Chunk) -> Result<impl Iterator<Item = IndexedPage> + use<>> {
    let (bounds, offsets) = (chunk.column_index()?, chunk.offset_index()?);
    let is_broken = bounds.is_some() && chunk.sound_page_summaries()?.is_none();
    let boundary_order = bounds.as_ref().map(|index| index.boundary_order);
    let (bounds, offsets) = (bounds.unwrap_or_default(), offsets.unwrap_or_default());
    // The index leaves out the dictionary page.
    let first = match offsets.page_locations.first() {
        Some(page) => usize::from(page.offset.cast_unsigned() > chunk.byte_range()?.start),
        None if bounds.null_pages.is_empty() => 0,
        None => {
            let page = pages(chunk, Depth::Headers)?.next().transpose()?;
            usize::from(page.is_some_and(|page| page.page_type == PageType::DICTIONARY_PAGE))
        }
    };
    let (trust, column) = (chunk.trust().for_pages(), chunk.column().clone());
    let all_rows = chunk.rows().cast_signed();
    let count = offsets.page_locations.len().max(bounds.null_pages.len());
    Ok((0..count).map(move |page| {
        let location = offsets.page_locations.get(page);
        let next = offsets.page_locations.get(page.saturating_add(1));
        let end = next.map_or(all_rows, |next| next.first_row_index);
        let rows = location.map(|own| own.first_row_index..end);
        let row_count = location.map(|own| end.saturating_sub(own.first_row_index));
        let entries = row_count.filter(|_| column.max_repetition_level() == 0);

        let all_null = bounds.null_pages.get(page).copied();
        let bound = |all: &[Vec<u8>]| all.get(page).filter(|_| all_null != Some(true)).cloned();
        let count = |all: &Option<Vec<i64>>| all.as_ref()?.get(page).copied();
        let histogram = |all: &Option<Vec<i64>>, max: u8| {
            let mut each = all.as_ref()?.chunks(usize::from(max).saturating_add(1));
            each.nth(page).map(<[_]>::to_vec)
        };
        let stored = Statistics {
            min_value: bound(&bounds.min_values),
            max_value: bound(&bounds.max_values),
            null_count: count(&bounds.null_counts),
            nan_count: count(&bounds.nan_counts),
            ..Statistics::default()
        };
        let mut doubts = trust.doubts(&stored, entries.unwrap_or(i64::MAX));
        if is_broken {
            let has_bounds = stored.min_value.is_some() || stored.max_value.is_some();
            for (doubt, is_stored) in [
                (&mut doubts.bounds, has_bounds),
                (&mut doubts.null_count, stored.null_count.is_some()),
                (&mut doubts.nan_count, stored.nan_count.is_some()),
            ] {
                *doubt = doubt.or(is_stored.then_some(Doubt::BrokenIndex));
            }
        }
        let sizes = SizeStatistics {
            unencoded_byte_array_data_bytes: count(&offsets.unencoded_byte_array_data_bytes),
            repetition_level_histogram: histogram(
                &bounds.repetition_level_histograms,
                column.max_repetition_level(),
            ),
            definition_level_histogram: histogram(
                &bounds.definition_level_histograms,
                column.max_definition_level(),
            ),
        };
        IndexedPage {
            claims: Claims {
                page: Some(page.saturating_add(first)),
                entries,
                stored,
                doubts,
                sizes,
            },
            bytes: location
                .map(|own| own.offset..own.offset.saturating_add(own.compressed_page_size.into())),
            size: location.map(|own| own.compressed_page_size.into()),
            rows,
            row_count,
            all_null,
            boundary_order,
        }
    }))
}

/// A Bloom filter as it is stored.
#[derive(Debug)]
#[non_exhaustive]
pub struct StoredFilter {
    /// Its bits.
    pub filter: BloomFilter,
    /// Whether pruning goes by it: see [`Chunk::sound_bloom_filter`].
    pub is_sound: bool,
}

/// The Bloom filter of `chunk`, if it has one.
pub fn bloom_filter(chunk: &Chunk) -> Result<Option<StoredFilter>> {
    let (filter, is_sound) = if let Some(filter) = chunk.sound_bloom_filter()? {
        (filter, true)
    } else if let Some(stored) = chunk.bloom_filter_bytes()? {
        (
            BloomFilter::decode(&stored).map_err(|error| chunk.locate(error))?,
            false,
        )
    } else {
        return Ok(None);
    };
    Ok(Some(StoredFilter { filter, is_sound }))
}
