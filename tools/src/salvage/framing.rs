//! Whether a stream holds just the entries that its page's header claims.
//!
//! No checksum covers a header, and decoders ignore spare bytes. So a lowered count, a changed
//! encoding or a wrong type shows only as bytes that are left over.

use parqodec::encodings::ValueType;
use parqodec::format::Encoding;
use parqodec::{Error, Result};

/// How many more entries the padding of a stream could hold. `None` if it admits only one count.
pub(super) type Slack = Option<u64>;

/// DuckDB pads bit-packed runs to 256 values, and other writers to 8.
pub(super) const MOST_PADDING: u64 = 256;

/// A stream's slack, and the bytes after it.
type Measure<'a> = Option<(Slack, &'a [u8])>;

/// Checks hybrid runs of `count` levels.
pub(super) fn levels(data: &[u8], width: u8, count: u64) -> Result<Slack> {
    match runs(data, width, count) {
        Some((slack, [])) => Ok(slack),
        _ => Err(Error::corrupt(format!(
            "{} bytes of levels do not hold exactly {count}",
            data.len()
        ))),
    }
}

/// Checks `count` values. Byte arrays total `plain_size`. With `is_padded`, zeros may follow.
pub(super) fn values(
    data: &[u8],
    (encoding, value_type): (Encoding, ValueType),
    (count, plain_size): (u64, u64),
    is_padded: bool,
) -> Result<Slack> {
    let exact = |rest| (None, rest);
    let measure = || match encoding {
        _ if data.is_empty() => Some(exact(data)),
        Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY => {
            runs(data.get(1..)?, *data.first()?, count)
        }
        Encoding::RLE => runs(data.get(4..)?, 1, count),
        Encoding::PLAIN if value_type == ValueType::Boolean => Some((
            Some(count.wrapping_neg() & 7),
            after(data, count.div_ceil(8)),
        )),
        Encoding::PLAIN | Encoding::BYTE_STREAM_SPLIT => Some(exact(after(data, plain_size))),
        Encoding::DELTA_BINARY_PACKED => deltas(data, count, value_type).map(exact),
        Encoding::DELTA_LENGTH_BYTE_ARRAY => {
            let bytes = plain_size.saturating_sub(count.saturating_mul(4));
            Some(exact(after(deltas(data, count, ValueType::Int32)?, bytes)))
        }
        Encoding::DELTA_BYTE_ARRAY => {
            let suffixes = deltas(data, count, ValueType::Int32)?;
            deltas(suffixes, count, ValueType::Int32).map(|_| exact(&[]))
        }
        // ALP checks its own size.
        _ => Some(exact(&[])),
    };
    match measure() {
        Some((slack, [])) => Ok(slack),
        Some((_, rest)) if is_padded && rest.iter().all(|&byte| byte == 0) => {
            Ok(Some(MOST_PADDING))
        }
        _ => Err(Error::corrupt(format!(
            "{} bytes do not hold exactly {count} {value_type} values",
            data.len()
        ))),
    }
}

/// Decoders have already failed on a stream that lacks more than its padding.
fn after(data: &[u8], size: u64) -> &[u8] {
    let size = usize::try_from(size).unwrap_or(usize::MAX);
    data.get(size..).unwrap_or_default()
}

fn varint(data: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = *data.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

fn runs(mut data: &[u8], width: u8, count: u64) -> Measure<'_> {
    let (mut total, mut is_packed) = (0_u64, false);
    // Some writers give a stream without entries an empty run.
    while total < count || count == 0 && total == 0 && !data.is_empty() {
        let header = varint(&mut data)?;
        let length = header >> 1;
        is_packed = header & 1 == 1;
        let (entries, size) = match is_packed {
            true => (length.checked_mul(8)?, length.checked_mul(width.into())?),
            false => (length, width.div_ceil(8).into()),
        };
        (total, data) = (total.checked_add(entries)?, after(data, size));
    }
    match total.checked_sub(count)? {
        spare @ ..MOST_PADDING if is_packed => Some((Some(spare), data)),
        0 => Some((None, data)),
        _ => None,
    }
}

/// The bytes after a DELTA_BINARY_PACKED stream of `count` integers.
fn deltas(mut data: &[u8], count: u64, value_type: ValueType) -> Option<&[u8]> {
    let (block, miniblocks) = (varint(&mut data)?, varint(&mut data)?);
    let (stated, first) = (varint(&mut data)?, varint(&mut data)?);
    // In zigzag form, even an unsigned 32-bit value has at most 33 bits.
    if stated != count || value_type == ValueType::Int32 && first >> 33 != 0 {
        return None;
    }
    let miniblock = block.checked_div(miniblocks).filter(|&size| size > 0)?;
    let mut left = count.saturating_sub(1);
    while left > 0 {
        varint(&mut data)?;
        for &width in data.split_off(..usize::try_from(miniblocks).ok()?)? {
            if left > 0 {
                data = after(data, miniblock.checked_mul(width.into())? / 8);
            }
            left = left.saturating_sub(miniblock);
        }
    }
    Some(data)
}
