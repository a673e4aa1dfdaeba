//! What the footer alone tells of a file, a column and a chunk.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::{AddAssign, Range};

use parqodec::format::{ColumnMetaData, CompressionCodec, FlatChunk, Statistics};
use parqodec::geospatial::{BoundingBox, ShapeType};
use parqodec::schema::Column;
use parqodec::statistics::{Doubt, Order};
use parqodec::{Chunk, Error, Reader, Result};

use super::{Claims, with_chunks};

/// The pages of some chunks, with their headers, as the footer states them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StatedSize {
    /// The bytes in the file.
    pub compressed: i64,
    /// The bytes without compression.
    pub uncompressed: i64,
}

impl StatedSize {
    /// Of `chunks` together.
    pub fn of<'a>(chunks: impl IntoIterator<Item = &'a FlatChunk>) -> Self {
        chunks.into_iter().fold(Self::default(), Self::with)
    }

    /// Of each column of `reader` over all row groups.
    pub fn of_columns(reader: &Reader) -> Vec<Self> {
        let mut sizes = vec![Self::default(); reader.schema().columns().len()];
        for group in &reader.footer().row_groups {
            for (size, chunk) in sizes.iter_mut().zip(&group.columns) {
                *size = size.with(chunk);
            }
        }
        sizes
    }

    fn with(mut self, chunk: &FlatChunk) -> Self {
        self.add_assign(Self {
            compressed: chunk.total_compressed_size,
            uncompressed: chunk.total_uncompressed_size,
        });
        self
    }
}

impl AddAssign for StatedSize {
    fn add_assign(&mut self, other: Self) {
        self.compressed = self.compressed.saturating_add(other.compressed);
        self.uncompressed = self.uncompressed.saturating_add(other.uncompressed);
    }
}

/// The codecs that `chunks` use.
pub fn codecs<'a>(chunks: impl IntoIterator<Item = &'a FlatChunk>) -> BTreeSet<CompressionCodec> {
    let (mut codecs, mut last) = (BTreeSet::new(), None);
    for chunk in chunks.into_iter().filter(|chunk| chunk.has_meta_data) {
        if last.replace(chunk.codec) != Some(chunk.codec) {
            codecs.insert(chunk.codec);
        }
    }
    codecs
}

/// What the safe statistics of all its chunks say of a column. `None` if any chunk lacks it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ColumnSummary {
    /// A lower and an upper bound, PLAIN-encoded.
    pub bounds: Option<[Vec<u8>; 2]>,
    /// The nulls.
    pub nulls: Option<u64>,
}

/// Merges the statistics of `column` over all row groups.
pub fn column_summary(reader: &Reader, column: &Column) -> Result<ColumnSummary> {
    MergedStatistics::of(reader, column.index(), reader.row_groups()).map(Into::into)
}

/// A [`ColumnSummary`] in the making.
#[derive(Clone, Debug)]
pub(crate) struct MergedStatistics {
    order: Order,
    /// Of the chunks that have them.
    bounds: Option<[Vec<u8>; 2]>,
    /// Whether the other chunks have only nulls.
    is_bounded: bool,
    nulls: Option<u64>,
}

impl MergedStatistics {
    /// Of no rows.
    pub(crate) fn new(column: &Column) -> Self {
        Self {
            // Of the types without an order of their own, only INT96 can have safe bounds.
            order: Order::of(column).unwrap_or(Order::Int96Timestamp),
            bounds: None,
            is_bounded: true,
            nulls: Some(0),
        }
    }

    pub(crate) fn of(reader: &Reader, column: usize, row_groups: Range<usize>) -> Result<Self> {
        let column = reader.schema().find(column)?;
        let mut merged = Self::new(column);
        for row_group in with_chunks(reader, &Vec::from_iter(row_groups)) {
            let chunk = reader.chunk(row_group, column.index())?;
            if chunk.rows() == 0 {
                continue;
            }
            let summary = chunk.summary()?;
            let nulls = (summary.null_count).or((column.max_definition_level() == 0).then_some(0));
            let own = Statistics::from(summary);
            merged.add(own.min_value.zip(own.max_value), nulls, chunk.rows());
        }
        Ok(merged)
    }

    /// Adds so many `rows`.
    pub(crate) fn add(
        &mut self,
        bounds: Option<(Vec<u8>, Vec<u8>)>,
        nulls: Option<u64>,
        rows: u64,
    ) {
        self.merge(Self {
            order: self.order,
            is_bounded: bounds.is_some() || nulls == Some(rows),
            bounds: bounds.map(Into::into),
            nulls,
        });
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.nulls = (self.nulls.zip(other.nulls)).and_then(|(a, b)| a.checked_add(b));
        self.is_bounded &= other.is_bounded;
        match (other.bounds, &mut self.bounds) {
            (None, _) => {}
            (own, None) => self.bounds = own,
            (Some([min, max]), Some([low, high])) => {
                if self.order.compare(&min, low) == Some(Ordering::Less) {
                    *low = min;
                }
                if self.order.compare(&max, high) == Some(Ordering::Greater) {
                    *high = max;
                }
            }
        }
    }
}

impl From<MergedStatistics> for ColumnSummary {
    fn from(merged: MergedStatistics) -> Self {
        Self {
            bounds: merged.bounds.filter(|_| merged.is_bounded),
            nulls: merged.nulls,
        }
    }
}

/// A chunk's entry in the footer.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ChunkFacts {
    /// As stored. An encrypted chunk has none without its key.
    pub metadata: Option<ColumnMetaData>,
    /// Its statistics.
    pub claims: Claims,
    /// Its geospatial statistics.
    pub shapes: Shapes,
    /// Why the pages cannot be read, as far as the footer tells.
    pub fault: Option<Error>,
}

/// Geospatial statistics as they are stored.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Shapes {
    /// The types that occur. Empty means unknown.
    pub types: Vec<ShapeType>,
    /// Each axis of the bounding box, with its range.
    pub axes: Vec<(&'static str, [f64; 2])>,
    /// Why the box is not safe to prune with, if it is not.
    pub doubt: Option<Doubt>,
}

impl ChunkFacts {
    /// Reads nothing but the footer.
    pub fn of(chunk: &Chunk) -> Self {
        let metadata = chunk.metadata().ok();
        // The offsets of a chunk without rows are never followed.
        let fault = chunk.byte_range().err().or_else(|| chunk.codec().err());
        let stored = metadata.as_ref();
        Self {
            claims: stored.map_or_else(Claims::default, |own| Claims::of_chunk(chunk, own)),
            shapes: (stored.and_then(|own| Shapes::of(chunk, own))).unwrap_or_default(),
            fault: fault.filter(|_| chunk.rows() > 0),
            metadata,
        }
    }
}

impl Shapes {
    fn of(chunk: &Chunk, metadata: &ColumnMetaData) -> Option<Self> {
        let stored = metadata.geospatial_statistics.as_ref()?;
        let stored_box = stored.bbox.as_ref().map(BoundingBox::from);
        let ranges = stored_box.map(|all| [Some(all.x), Some(all.y), all.z, all.m]);
        let axes = ["x", "y", "z", "m"]
            .into_iter()
            .zip(ranges.unwrap_or_default());
        let safe = chunk.geospatial_summary().unwrap_or_default();
        let codes = stored.geospatial_types.iter().flatten();
        Some(Self {
            types: codes.map(|&code| ShapeType(code)).collect(),
            axes: (axes.filter_map(|(name, range)| Some((name, range?)))).collect(),
            doubt: (stored_box != safe.bounding_box).then_some(Doubt::Malformed),
        })
    }
}
