//! The extremes of byte arrays that all start alike, as URLs and paths do.
//!
//! The kernel sorts out values by the four bytes that a view holds, and compares the rest in full.
//! Here sixteen bytes sort out most of those first.

use parqodec::ValuesRef;
use parqodec::statistics::{Extremes, Order};

/// The values that set the first extremes. Each later block is a few times all before it.
const FIRST_BLOCK: usize = 64;

fn head(value: &[u8]) -> Option<u128> {
    value.first_chunk().copied().map(u128::from_be_bytes)
}

/// Takes byte arrays into `extremes`, under [`Order::Bytes`].
pub(super) fn observe(extremes: &mut Extremes, values: ValuesRef<'_>) {
    let (mut start, mut kept, mut views) = (0_usize, Vec::new(), Vec::new());
    while start < values.len() {
        let heads = extremes.get().map(|(min, max)| head(min).zip(head(max)));
        let is_alike = |&(low, high): &(u128, u128)| low != high && low >> 96 == high >> 96;
        let heads = heads.map(|heads| heads.filter(is_alike));
        let end = match heads {
            Some(None) => values.len(),
            _ => start.saturating_mul(8).max(FIRST_BLOCK).min(values.len()),
        };
        let mut block = values.slice(start..end).unwrap_or(values);
        if let (Some(Some((low, high))), ValuesRef::ByteArray(arrays)) = (heads, block) {
            kept.clear();
            for (index, value) in (0..u32::MAX).zip(arrays.iter()) {
                if !head(value).is_some_and(|head| low < head && head < high) {
                    kept.push(index);
                }
            }
            block = arrays
                .select(&kept, &mut views)
                .map_or(block, ValuesRef::ByteArray);
        }
        extremes.observe(Order::Bytes, block);
        start = end;
    }
}
