//! What both formats show.

use std::collections::BTreeSet;

use parqodec::format::{ColumnMetaData, ColumnOrder, FlatRowGroup, KeyValue, Statistics};
use parqodec::geospatial::{BoundingBox, ShapeType};
use parqodec::schema::Column;
use parqodec::statistics::Summary;
use parqodec::{Chunk, Error, Reader};
use parqodec_records::{LogicalValue, Meaning};

/// The bytes of some row groups' chunks.
#[derive(Default)]
pub(super) struct Sizes {
    pub(super) compressed: i64,
    pub(super) uncompressed: i64,
}

impl Sizes {
    pub(super) fn of<'a>(groups: impl IntoIterator<Item = &'a FlatRowGroup>) -> Self {
        let chunks = groups.into_iter().flat_map(|group| &group.columns);
        chunks.fold(Self::default(), |sum, chunk| Self {
            compressed: sum.compressed.saturating_add(chunk.total_compressed_size),
            uncompressed: (sum.uncompressed).saturating_add(chunk.total_uncompressed_size),
        })
    }
}

pub(super) fn codecs(reader: &Reader) -> Vec<String> {
    let chunks = (reader.footer().row_groups.iter()).flat_map(|group| &group.columns);
    let mut codecs = BTreeSet::new();
    codecs.extend(chunks.filter(|c| c.has_meta_data).map(|c| c.codec));
    codecs.iter().map(ToString::to_string).collect()
}

pub(super) fn key_values(
    pairs: &Option<Vec<KeyValue>>,
) -> impl Iterator<Item = (LogicalValue<'_>, LogicalValue<'_>)> {
    pairs.iter().flatten().map(|pair| {
        let value = (pair.value.as_ref()).map(|value| LogicalValue::text_or_binary(value));
        (LogicalValue::text_or_binary(&pair.key), value.into())
    })
}

/// The path of a sorting column, or its index if the schema has no such column.
pub(super) fn sorting_path(reader: &Reader, index: i32) -> String {
    let column = usize::try_from(index).ok();
    let column = column.and_then(|index| reader.schema().columns().get(index));
    column.map_or_else(|| index.to_string(), |column| column.path().to_string())
}

pub(super) const OTHER_ORDERS: [&str; 2] = ["IEEE_754_TOTAL_ORDER", "INT96_TIMESTAMP_ORDER"];

/// The name of the order of a column's bounds.
pub(super) fn order(reader: &Reader, column: &Column) -> Option<&'static str> {
    Some(match reader.column_order(column)? {
        ColumnOrder::TypeOrder => "TYPE_ORDER",
        ColumnOrder::Ieee754TotalOrder => OTHER_ORDERS[0],
        ColumnOrder::Int96TimestampOrder => OTHER_ORDERS[1],
        ColumnOrder::Unrecognized(_) => "unknown",
    })
}

/// The chunks of a row group. Fails only if the group as a whole does not match the schema.
pub(super) fn chunks(
    reader: &Reader,
    row_group: usize,
    columns: &[usize],
) -> Result<Vec<Chunk>, Error> {
    let chunk = |&column: &usize| reader.chunk(row_group, column);
    columns.iter().map(chunk).collect()
}

pub(super) struct ChunkFacts {
    pub(super) metadata: Option<ColumnMetaData>,
    /// Why the pages cannot be read, as far as the footer tells.
    pub(super) fault: Option<Error>,
    meaning: Meaning,
    safe: Summary,
    safe_box: Option<BoundingBox>,
}

/// A statistic as it is stored.
#[derive(Clone, Copy)]
pub(super) struct Stored<'a> {
    pub(super) value: LogicalValue<'a>,
    pub(super) is_safe: bool,
}

impl ChunkFacts {
    pub(super) fn of(chunk: &Chunk) -> Self {
        // The offsets of a chunk without rows are never followed.
        let fault = chunk.byte_range().err().or_else(|| chunk.codec().err());
        Self {
            metadata: chunk.metadata().ok(),
            fault: fault.filter(|_| chunk.rows() > 0),
            meaning: Meaning::of(chunk.column()),
            safe: chunk.summary().unwrap_or_default(),
            safe_box: chunk.geospatial_summary().unwrap_or_default().bounding_box,
        }
    }

    pub(super) fn shape_types(&self) -> impl Iterator<Item = String> {
        let stored = (self.metadata.iter()).flat_map(|metadata| &metadata.geospatial_statistics);
        let codes = stored.flat_map(|stored| &stored.geospatial_types).flatten();
        codes.map(|&code| ShapeType(code).to_string())
    }

    fn stored_box(&self) -> Option<BoundingBox> {
        let stored = self.metadata.as_ref()?.geospatial_statistics.as_ref()?;
        stored.bbox.as_ref().map(Into::into)
    }

    /// Each axis of the bounding box, with its range as stored.
    pub(super) fn axes(&self) -> impl Iterator<Item = (&'static str, [f64; 2])> {
        let ranges = (self.stored_box()).map(|all| [Some(all.x), Some(all.y), all.z, all.m]);
        let axes = ["x", "y", "z", "m"]
            .into_iter()
            .zip(ranges.unwrap_or_default());
        axes.filter_map(|(name, range)| Some((name, range?)))
    }

    pub(super) fn has_unsafe_box(&self) -> bool {
        self.stored_box() != self.safe_box
    }

    pub(super) fn statistics(&self) -> Option<&Statistics> {
        self.metadata.as_ref()?.statistics.as_ref()
    }

    pub(super) fn min(&self) -> Option<Stored<'_>> {
        let (stored, safe) = (self.statistics()?, self.safe.bounds.as_ref());
        let bound = stored.min_value.as_ref().or(stored.min.as_ref())?;
        Some(self.bound(bound, safe.map(|bounds| bounds.min())))
    }

    pub(super) fn max(&self) -> Option<Stored<'_>> {
        let (stored, safe) = (self.statistics()?, self.safe.bounds.as_ref());
        let bound = stored.max_value.as_ref().or(stored.max.as_ref())?;
        Some(self.bound(bound, safe.map(|bounds| bounds.max())))
    }

    pub(super) fn null_count(&self) -> Option<Stored<'_>> {
        Some(count(self.statistics()?.null_count?, self.safe.null_count))
    }

    pub(super) fn nan_count(&self) -> Option<Stored<'_>> {
        Some(count(self.statistics()?.nan_count?, self.safe.nan_count))
    }

    fn bound<'a>(&self, stored: &'a [u8], safe: Option<parqodec::Value<'_>>) -> Stored<'a> {
        let value = self.meaning.apply_to_bound(stored);
        let is_safe = safe.is_some_and(|safe| self.meaning.apply(safe) == value);
        Stored { value, is_safe }
    }
}

fn count(stored: i64, safe: Option<u64>) -> Stored<'static> {
    Stored {
        value: stored.into(),
        is_safe: safe.is_some(),
    }
}
