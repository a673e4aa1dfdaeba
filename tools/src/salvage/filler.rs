//! What writers put between chunks, and between the last one and the footer.

use parqodec::Result;
use parqodec::format::{
    BloomFilterHeader, ColumnChunk, ColumnIndex, ColumnMetaData, OffsetIndex, Thrift,
};

use super::window::{Found, Window};

/// A Bloom filter, a chunk's metadata or an index at `at`. An offset index is returned.
pub(super) fn filler(window: &mut Window<'_>, at: u64) -> Result<Found<Option<OffsetIndex>>> {
    fn attempt<T: Thrift>(
        window: &mut Window<'_>,
        at: u64,
        is_cut: &mut bool,
    ) -> Result<Option<(T, u64)>> {
        Ok(match window.decode(at)? {
            Found::Whole(value, end) => Some((value, end)),
            found => {
                *is_cut |= matches!(found, Found::Cut);
                None
            }
        })
    }
    let mut is_cut = false;
    let cut = &mut is_cut;
    // The first field's number and type tell the candidates apart from most other bytes.
    let end = match window.read(at, 1)?.first() {
        None => return Ok(Found::Cut),
        Some(0x15) => match attempt::<BloomFilterHeader>(window, at, cut)? {
            Some((header, end)) => u64::try_from(header.num_bytes)
                .ok()
                .and_then(|size| end.checked_add(size)),
            None => attempt::<ColumnMetaData>(window, at, cut)?.map(|found| found.1),
        },
        Some(0x19) => match attempt::<ColumnIndex>(window, at, cut)? {
            Some((_, end)) => Some(end),
            None => match attempt::<OffsetIndex>(window, at, cut)? {
                Some((index, end)) => return Ok(Found::Whole(Some(index), end)),
                None => None,
            },
        },
        Some(0x18 | 0x26) => attempt::<ColumnChunk>(window, at, cut)?
            .and_then(|(chunk, end)| chunk.meta_data.map(|_| end)),
        Some(_) => None,
    };
    Ok(match end {
        Some(end) => Found::Whole(None, end.min(window.end())),
        None if is_cut => Found::Cut,
        None => Found::Nothing,
    })
}
