//! A chunk's Bloom filter: its place and its size. Its bits are not compared with the values.

use parqodec::format::ColumnMetaData;
use parqodec::{Chunk, Result};

use super::Rule;
use super::layout::Layout;
use super::report::Notes;

pub(super) fn check(
    chunk: &Chunk,
    metadata: &ColumnMetaData,
    layout: &mut Layout,
    notes: &mut Notes,
) -> Result<()> {
    let Some(offset) = metadata.bloom_filter_offset else {
        return Ok(());
    };
    match chunk.bloom_filter() {
        Ok(None) => {}
        Ok(Some(filter)) => {
            let (stated, size) = (
                metadata.bloom_filter_length.map(i64::from),
                filter.len() as u64,
            );
            notes.compare(Rule::BloomFilter, "bloom_filter_length", stated, size);
            layout.claim(chunk, "the Bloom filter", offset.cast_unsigned(), size);
        }
        Err(error) => {
            layout.is_whole = false;
            notes.failure(Rule::BloomFilter, error)?;
        }
    }
    Ok(())
}
