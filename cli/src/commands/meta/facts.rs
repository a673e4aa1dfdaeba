//! What both formats show.

use std::collections::BTreeSet;

use parqodec::format::{ColumnMetaData, FlatRowGroup, KeyValue, Statistics};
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
        }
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
