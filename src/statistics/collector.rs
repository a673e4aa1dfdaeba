//! The statistics of a chunk that is being written.

use std::mem;

use super::truncation::Truncation;
use super::{Extremes, Order, Summary};
use crate::encodings::levels;
use crate::format::{BoundaryOrder, ColumnIndex, SizeStatistics, Statistics};
use crate::schema::{Column, PhysicalType};

/// What the writer saw of one page.
#[derive(Debug, Default)]
pub(crate) struct PageFacts {
    pub(crate) rows: usize,
    /// Values, nulls and empty lists.
    pub(crate) entries: usize,
    pub(crate) values: usize,
    pub(crate) plain_size: usize,
    pub(crate) nans: usize,
    pub(crate) extremes: Extremes,
}

impl PageFacts {
    pub(crate) fn nulls(&self) -> usize {
        self.entries - self.values
    }

    /// The bytes of BYTE_ARRAY values without their lengths.
    fn byte_array_size(&self) -> i64 {
        self.plain_size.saturating_sub(4 * self.values) as i64
    }
}

#[derive(Debug)]
pub(crate) struct Collector {
    pub(crate) order: Option<Order>,
    truncation: Truncation,
    is_byte_array: bool,
    /// The greatest repetition and definition level.
    max_levels: [u8; 2],
    chunk: PageFacts,
    /// Each page's histograms of the two kinds of level, one after another.
    histograms: [Vec<i64>; 2],
    page_sizes: Vec<i64>,
    index: ColumnIndex,
    /// Whether some page has values but no bounds, which a column index cannot express.
    has_gap: bool,
}

/// The statistics of a finished chunk.
pub(crate) struct Collected {
    pub(crate) statistics: Statistics,
    pub(crate) sizes: Option<SizeStatistics>,
    pub(crate) index: Option<ColumnIndex>,
    pub(crate) page_sizes: Option<Vec<i64>>,
}

impl Collector {
    pub(crate) fn new(column: &Column) -> Self {
        Self {
            order: Order::of(column),
            truncation: Truncation::of(column),
            is_byte_array: column.physical_type() == PhysicalType::ByteArray,
            max_levels: [column.max_repetition_level(), column.max_definition_level()],
            chunk: PageFacts::default(),
            histograms: Default::default(),
            page_sizes: Vec::new(),
            index: ColumnIndex::default(),
            has_gap: false,
        }
    }

    fn summarise(&self, facts: &PageFacts) -> Summary {
        Summary {
            bounds: self
                .order
                .and_then(|order| self.truncation.bounds(order, &facts.extremes)),
            null_count: Some(facts.nulls() as u64),
            nan_count: self
                .order
                .is_some_and(Order::is_float)
                .then_some(facts.nans as u64),
        }
    }

    /// Adds a page with its repetition and definition levels, and returns its own statistics.
    pub(crate) fn add_page(&mut self, page: &PageFacts, page_levels: [&[u8]; 2]) -> Summary {
        self.chunk.entries += page.entries;
        self.chunk.values += page.values;
        self.chunk.plain_size += page.plain_size;
        self.chunk.nans += page.nans;
        if let Some(order) = self.order {
            self.chunk.extremes.include(order, page.extremes.get());
        }
        if self.is_byte_array {
            self.page_sizes.push(page.byte_array_size());
        }
        for ((histogram, page_levels), max) in self
            .histograms
            .iter_mut()
            .zip(page_levels)
            .zip(self.max_levels)
        {
            if max > 0 {
                let start = histogram.len();
                histogram.extend((0..max).map(|level| levels::count(page_levels, level) as i64));
                histogram.push(page.entries as i64 - histogram[start..].iter().sum::<i64>());
            }
        }

        let summary = self.summarise(page);
        let bounds = summary.bounds.as_ref();
        self.has_gap |= bounds.is_none() && page.values > 0;
        let index = &mut self.index;
        index.null_pages.push(page.values == 0);
        index
            .min_values
            .push(bounds.map(|bounds| bounds.min.clone()).unwrap_or_default());
        index
            .max_values
            .push(bounds.map(|bounds| bounds.max.clone()).unwrap_or_default());
        index
            .null_counts
            .get_or_insert_default()
            .push(page.nulls() as i64);
        if let Some(nans) = summary.nan_count {
            index
                .nan_counts
                .get_or_insert_default()
                .push(nans.cast_signed());
        }
        summary
    }

    /// Returns the chunk's statistics and starts on the next chunk.
    pub(crate) fn finish(&mut self) -> Collected {
        let chunk = mem::take(&mut self.chunk);
        let histograms =
            mem::take(&mut self.histograms).map(|all| Some(all).filter(|all| !all.is_empty()));
        let total = |kind: usize| {
            let stride = usize::from(self.max_levels[kind]) + 1;
            let all = histograms[kind].as_ref()?;
            Some(
                (0..stride)
                    .map(|level| all[level..].iter().step_by(stride).sum())
                    .collect(),
            )
        };
        let sizes = SizeStatistics {
            unencoded_byte_array_data_bytes: self.is_byte_array.then(|| chunk.byte_array_size()),
            repetition_level_histogram: total(0),
            definition_level_histogram: total(1),
        };
        let (index, has_gap) = (mem::take(&mut self.index), mem::take(&mut self.has_gap));
        let [repetition_level_histograms, definition_level_histograms] = histograms;
        Collected {
            statistics: self.summarise(&chunk).into(),
            sizes: Some(sizes).filter(|sizes| *sizes != SizeStatistics::default()),
            index: self.order.filter(|_| !has_gap).map(|order| ColumnIndex {
                boundary_order: boundary_order(order, &index),
                repetition_level_histograms,
                definition_level_histograms,
                ..index
            }),
            page_sizes: self.is_byte_array.then(|| mem::take(&mut self.page_sizes)),
        }
    }
}

/// Judged on the bounds as written, since truncation can reorder them.
fn boundary_order(order: Order, index: &ColumnIndex) -> BoundaryOrder {
    let pages = (0..index.null_pages.len()).filter(|&page| !index.null_pages[page]);
    let holds = |broken: &dyn Fn(&[u8], &[u8]) -> bool| {
        let mut pairs = pages.clone().zip(pages.clone().skip(1));
        pairs.all(|(a, b)| {
            [&index.min_values, &index.max_values]
                .iter()
                .all(|bounds| !broken(&bounds[a], &bounds[b]))
        })
    };
    if holds(&|a, b| order.is_less(b, a)) {
        BoundaryOrder::ASCENDING
    } else if holds(&|a, b| order.is_less(a, b)) {
        BoundaryOrder::DESCENDING
    } else {
        BoundaryOrder::UNORDERED
    }
}
