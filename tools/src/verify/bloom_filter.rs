//! A chunk's Bloom filter: its place, its form, and that it holds every value.

use parqodec::schema::PhysicalType;
use parqodec::{BloomFilter, Reservation, Result, ValuesRef};

use super::Rule;
use super::chunk::Stored;
use super::layout::Layout;
use super::report::{Notes, Quoted, note};

/// A filter that values can be looked up in.
pub(super) struct Filter {
    filter: BloomFilter,
    _memory: Reservation,
}

impl Filter {
    pub(super) fn read(
        stored: &Stored<'_>,
        layout: &mut Layout,
        notes: &mut Notes,
    ) -> Result<Option<Self>> {
        let Stored {
            chunk, metadata, ..
        } = stored;
        let Some(offset) = metadata.bloom_filter_offset else {
            return Ok(None);
        };
        // Encryption makes a filter take more room than its bytes.
        let read = || Ok(chunk.bloom_filter_bytes()?.zip(chunk.bloom_filter_range()?));
        let (bytes, range) = match read() {
            // Some writers store 0 for "none".
            Ok(None) if offset == 0 => return Ok(None),
            Ok(None) => {
                note!(
                    notes,
                    BloomFilter,
                    "the Bloom filter at offset {offset} is not within the data"
                );
                return Ok(None);
            }
            Ok(Some(found)) => found,
            Err(error) => {
                layout.is_whole = false;
                return notes.failure(Rule::BloomFilter, error).map(|()| None);
            }
        };
        let (stated, size) = (
            metadata.bloom_filter_length.map(i64::from),
            range.end.saturating_sub(range.start),
        );
        notes.compare(Rule::BloomFilter, "bloom_filter_length", stated, size);
        layout.claim(chunk, "the Bloom filter", offset.cast_unsigned(), size);
        let decode = || {
            Ok(Self {
                _memory: (stored.file.options.memory).reserve("the Bloom filter", bytes.len())?,
                filter: BloomFilter::decode(&bytes)?,
            })
        };
        // The specification does not say how to hash a boolean.
        let has_hashes = chunk.column().physical_type() != PhysicalType::Boolean;
        match decode() {
            Ok(filter) => Ok(has_hashes.then_some(filter)),
            Err(error) => notes.failure(Rule::BloomFilter, error).map(|()| None),
        }
    }

    /// Notes the first of `values` that the filter lacks, and returns whether there is one.
    pub(super) fn lacks_any(&self, values: ValuesRef<'_>, notes: &mut Notes) -> bool {
        let lacking = values.iter().find(|&value| !self.filter.may_contain(value));
        if let Some(value) = lacking {
            note!(
                notes,
                BloomFilterValue,
                "the Bloom filter lacks the value stored as {}",
                Quoted(value.as_bytes())
            );
        }
        lacking.is_some()
    }
}
