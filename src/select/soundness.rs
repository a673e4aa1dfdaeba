//! Whether to believe a chunk's indexes, Bloom filter and dictionary.
//!
//! Pruning and copying share these checks. A copy gets new sizes and offsets, so a fault that shows
//! in the original may not show in it.

use std::ops::Range;
use std::sync::Arc;

use super::domain::{Domain, Key};
use super::length;
use crate::format::{ColumnMetaData, Encoding, OffsetIndex, PageType};
use crate::read::{Dictionary, PageMap, unless_damaged};
use crate::schema::PhysicalType;
use crate::statistics::{Order, PageSummary, Summary};
use crate::{BloomFilter, Chunk, Reservation, Result, Values};

/// What pruning goes by, and so all that a copy of a chunk may keep.
///
/// Each gives `None` for what is absent, [damaged](crate::Error::is_plain_damage), or at odds with
/// the chunk's other metadata. No data page is read.
impl Chunk {
    /// The offset index, if its pages tile the chunk's bytes and rows.
    pub fn sound_offset_index(&self) -> Result<Option<OffsetIndex>> {
        let Some(index) = unless_damaged(self.offset_index())? else {
            return Ok(None);
        };
        Ok(PageMap::new(self, &index)?.map(|_| index))
    }

    /// The [`stated_page_summaries`](Self::stated_page_summaries), if the offset index is sound and the column
    /// index agrees with the chunk's bounds and counts.
    pub fn sound_page_summaries(&self) -> Result<Option<Vec<PageSummary>>> {
        unless_damaged(pages(self, &mut self.nothing("the summary")))
    }

    /// The Bloom filter, if it has the stated length and holds the chunk's minimum and maximum.
    /// Only a chunk of nulls may have an empty one.
    pub fn sound_bloom_filter(&self) -> Result<Option<BloomFilter>> {
        let Some(range) = unless_damaged(self.bloom_filter_range())? else {
            return Ok(None);
        };
        unless_damaged(filter(self, range, &mut self.nothing("the Bloom filter")))
    }

    /// The dictionary, if the footer shows that every page uses it, and it holds the chunk's
    /// minimum and maximum. Some entries may be unused.
    pub fn sound_dictionary(&self) -> Result<Option<Arc<Values>>> {
        let (metadata, range) = (self.metadata()?, self.byte_range()?);
        let range = dictionary_range(&metadata, &range);
        if range.is_empty() || !has_only_keys(self, &metadata) {
            return Ok(None);
        }
        Ok(unless_damaged(dictionary(self, range))?.map(|found| found.entries.clone()))
    }
}

/// The statistics that the rest must agree with.
struct Witness {
    domain: Domain,
    summary: Summary,
    /// Whether the minimum and the maximum should be among the values.
    is_attained: [bool; 2],
    has_only_nulls: bool,
}

impl Witness {
    fn new(chunk: &Chunk, metadata: ColumnMetaData) -> Result<Self> {
        let (domain, stored) = (Domain::of(chunk.column()), metadata.statistics);
        let stored = stored.unwrap_or_default();
        // Writers that do not say shorten only byte arrays.
        let is_attained = [stored.is_min_value_exact, stored.is_max_value_exact]
            .map(|is_exact| is_exact.unwrap_or(domain.order() != Order::Bytes));
        Ok(Self {
            domain,
            summary: chunk.summary()?,
            is_attained,
            has_only_nulls: stored.null_count == Some(metadata.num_values),
        })
    }

    /// Whether `holds` is true of the values that the statistics say the chunk has.
    fn is_covered_by(&self, holds: impl Fn(&Key<'_>) -> bool) -> bool {
        let ends = self.domain.span(&self.summary).into_iter().flatten();
        (ends.zip(self.is_attained)).all(|(key, is_attained)| !is_attained || holds(&key))
    }
}

pub(super) fn pages(
    chunk: &Chunk,
    reservation: &mut Reservation,
) -> Result<Option<Vec<PageSummary>>> {
    let Some((pages, offsets)) = chunk.page_index(reservation)? else {
        return Ok(None);
    };
    let witness = Witness::new(chunk, chunk.metadata()?)?;
    let (domain, summary) = (witness.domain, &witness.summary);
    let is_ordered = |a: &Key<'_>, b: &Key<'_>| domain.compare(a, b).is_le();
    let spans = (pages.iter().filter(|page| !page.all_null)).map(|page| domain.span(&page.summary));
    let holds = |key: &Key<'_>| {
        (spans.clone()).any(|span| {
            span.is_none_or(|[min, max]| is_ordered(&min, key) && is_ordered(key, &max))
        })
    };
    let whole = domain.span(summary);
    let overlaps = |[min, max]: [Key<'_>; 2]| {
        (whole.as_ref()).is_none_or(|[low, high]| is_ordered(&min, high) && is_ordered(low, &max))
    };
    let adds_up = |count: fn(&Summary) -> Option<u64>| {
        let sum =
            (pages.iter()).try_fold(0_u64, |sum, page| sum.checked_add(count(&page.summary)?));
        (sum.zip(count(summary))).is_none_or(|(sum, stated)| sum == stated)
    };
    let is_sound = PageMap::new(chunk, &offsets)?.is_some()
        && witness.is_covered_by(holds)
        && spans.clone().flatten().all(overlaps)
        && adds_up(|summary| summary.null_count)
        && adds_up(|summary| summary.nan_count);
    Ok(is_sound.then_some(pages))
}

/// `range` is where the filter's own header says that it lies.
pub(super) fn filter(
    chunk: &Chunk,
    range: Range<u64>,
    reservation: &mut Reservation,
) -> Result<Option<BloomFilter>> {
    let metadata = chunk.metadata()?;
    let has_stated_size =
        stated_size(metadata.bloom_filter_length).is_none_or(|size| size == length(&range));
    // In an encrypted filter, a changed size must come out as an error.
    if !has_stated_size && !chunk.is_encrypted() {
        return Ok(None);
    }
    let witness = Witness::new(chunk, metadata)?;
    let stored = chunk.read_bloom_filter(range)?;
    reservation.resize(stored.len())?;
    let filter = BloomFilter::decode(&stored)?;
    let is_sound = (witness.has_only_nulls || !filter.is_empty())
        && witness.is_covered_by(|key| witness.domain.may_be_in(key, &filter));
    Ok(is_sound.then_some(filter))
}

pub(super) fn dictionary(chunk: &Chunk, range: Range<u64>) -> Result<Option<Arc<Dictionary>>> {
    let witness = Witness::new(chunk, chunk.metadata()?)?;
    let dictionary = Dictionary::read(chunk, range).map_err(|error| chunk.locate(error))?;
    let (domain, entries) = (witness.domain, &dictionary.entries);
    let is_sound = witness.is_covered_by(|key| {
        (entries.iter()).any(|entry| domain.compare(&domain.key(entry), key).is_eq())
    });
    Ok(is_sound.then_some(dictionary))
}

pub(super) fn stated_size(length: Option<i32>) -> Option<u64> {
    u64::try_from(length?).ok().filter(|&size| size > 0)
}

/// Of the chunk's `bytes`. Empty if there is none, or if the footer does not say where it ends.
pub(super) fn dictionary_range(metadata: &ColumnMetaData, bytes: &Range<u64>) -> Range<u64> {
    let end = Some(metadata.data_page_offset.cast_unsigned());
    bytes.start..end.filter(|end| bytes.contains(end)).unwrap_or(bytes.start)
}

/// How many data pages have each encoding, if the metadata says.
pub(super) fn data_pages(metadata: &ColumnMetaData) -> impl Iterator<Item = (Encoding, i32)> {
    let kinds = metadata.encoding_stats.iter().flatten();
    let kinds = kinds.filter(|kind| kind.page_type != PageType::DICTIONARY_PAGE && kind.count != 0);
    kinds.map(|kind| (kind.encoding, kind.count))
}

/// Whether the metadata shows that no page fell back from the dictionary.
pub(super) fn has_only_keys(chunk: &Chunk, metadata: &ColumnMetaData) -> bool {
    // PLAIN in the list may be the dictionary page's or a data page's. Only the counts can tell.
    let is_counted = data_pages(metadata).next().is_some();
    let is_harmless = |encoding| match encoding {
        Encoding::RLE | Encoding::BIT_PACKED => true,
        Encoding::PLAIN => is_counted,
        other => other.is_dictionary(),
    };
    let listed = || metadata.encodings.iter().copied();
    // For booleans, RLE in the list need not be that of the levels.
    chunk.column().physical_type() != PhysicalType::Boolean
        && listed().any(Encoding::is_dictionary)
        && listed().all(is_harmless)
        && data_pages(metadata).all(|kind| kind.0.is_dictionary())
}
