//! The encodings decoded a bit at a time. Each gives up to `count` values, and stops at a fault.

use parqodec_encodings::{Encoding, ValueType};

/// A value's PLAIN bytes without a length, or `None` for one that can be skipped but not read.
pub type Slot = Option<Vec<u8>>;

/// `None` for an encoding that has no plain version here.
pub fn values(
    encoding: Encoding,
    value_type: ValueType,
    mut data: &[u8],
    count: usize,
) -> Option<Vec<Slot>> {
    let size = value_type.slot_size();
    let values: Vec<Vec<u8>> = match (encoding, value_type) {
        (Encoding::Plain, ValueType::Boolean) => {
            let values = (0..count).map_while(|at| bits(data, at, 1));
            values.map(|bit| vec![bit as u8]).collect()
        }
        (Encoding::Plain, ValueType::ByteArray | ValueType::Text) => {
            let values = (0..count).map_while(|_| prefixed(&mut data));
            values.map(Vec::from).collect()
        }
        (Encoding::Plain, _) => data.chunks_exact(size).take(count).map(Vec::from).collect(),
        (Encoding::Rle, _) => {
            let values = hybrid(prefixed(&mut data).unwrap_or_default(), 1, count);
            values.iter().map(|&bit| vec![bit as u8]).collect()
        }
        (Encoding::ByteStreamSplit, _) if !data.len().is_multiple_of(size) => vec![],
        (Encoding::ByteStreamSplit, _) => {
            let stream = data.len() / size;
            let value = |at| data[at..].iter().step_by(stream).copied().collect();
            (0..count.min(stream)).map(value).collect()
        }
        (Encoding::DeltaBinaryPacked, _) => {
            let mut numbers = Vec::new();
            delta(&mut data, count, &mut numbers);
            let bytes = |number: &u64| number.to_le_bytes()[..size].to_vec();
            numbers.iter().take(count).map(bytes).collect()
        }
        (Encoding::DeltaLengthByteArray, _) => delta_lengths(data, count),
        (Encoding::DeltaByteArray, _) => {
            let (mut prefixes, mut last) = (Vec::new(), Vec::new());
            let suffixes =
                delta(&mut data, count, &mut prefixes).map(|()| delta_lengths(data, count));
            let pairs = prefixes.iter().zip(suffixes.unwrap_or_default());
            let values = pairs.map_while(|(&prefix, suffix)| {
                last = [last.get(..prefix as u32 as usize)?, &suffix].concat();
                Some(last.clone())
            });
            values.collect()
        }
        (Encoding::Alp, _) => {
            let mut values = Vec::new();
            alp(data, size, count, &mut values);
            values
        }
        _ => return None,
    };
    let is_valid = |value: &Vec<u8>| match value_type {
        ValueType::Text => str::from_utf8(value).is_ok(),
        ValueType::Fixed(width) => value.len() == width,
        _ => true,
    };
    Some(
        values
            .into_iter()
            .map(|v| Some(v).filter(is_valid))
            .collect(),
    )
}

/// The entries that a dictionary-encoded page refers to.
pub fn dictionary(entries: &[Slot], data: &[u8], count: usize) -> Vec<Slot> {
    let (&width, runs) = data.split_first().unwrap_or((&0, &[]));
    let entry = |key| entries.get(key as usize).cloned().flatten();
    hybrid(runs, width, count).into_iter().map(entry).collect()
}

pub fn hybrid(mut data: &[u8], width: u8, count: usize) -> Vec<u32> {
    let (mut values, width) = (Vec::new(), usize::from(width));
    while values.len() < count
        && width <= 32
        && let Some(header) = varint_32(&mut data)
    {
        let (length, wanted) = (header / 2, count - values.len());
        let size = if header % 2 == 1 {
            let packed = (0..wanted.min(length * 8)).map_while(|at| bits(data, at * width, width));
            values.extend(packed.map(|value| value as u32));
            length * width
        } else {
            match bits(data, 0, width.next_multiple_of(8)).filter(|value| value >> width == 0) {
                Some(value) => values.resize(values.len() + wanted.min(length), value as u32),
                None => break,
            }
            width.div_ceil(8)
        };
        data = data.get(size..).unwrap_or_default();
    }
    values
}

/// The deprecated BIT_PACKED encoding, which has all `count` values or none.
pub fn bit_packed(data: &[u8], width: u8, count: usize) -> Vec<u32> {
    let width = usize::from(width);
    let bit = |at: usize| Some(u32::from(data.get(at / 8)? >> (7 - at % 8) & 1));
    let value = |at| (0..width).try_fold(0, |value, i| Some(value * 2 + bit(at * width + i)?));
    let values: Option<_> = (0..count).map(value).collect();
    values.unwrap_or_default()
}

/// Takes bytes that lie behind a four-byte length.
pub fn prefixed<'a>(data: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = bits(data.split_off(..4)?, 0, 32)?;
    data.split_off(..length as usize)
}

fn delta_lengths(mut data: &[u8], count: usize) -> Vec<Vec<u8>> {
    let mut lengths = Vec::new();
    if delta(&mut data, count, &mut lengths).is_none() {
        return vec![];
    }
    let value = |&length: &u64| data.split_off(..length as u32 as usize).map(Vec::from);
    lengths.iter().map_while(value).collect()
}

/// Takes all blocks, and keeps the first `count` numbers or so.
fn delta(data: &mut &[u8], count: usize, numbers: &mut Vec<u64>) -> Option<()> {
    let (block, miniblocks, total) = (varint_32(data)?, varint_32(data)?, varint_32(data)?);
    let mut last = zigzag(data)?;
    let size = block.checked_div(miniblocks)?;
    if size == 0 || size % 8 != 0 || size * miniblocks != block {
        return None;
    }
    numbers.extend((total > 0).then_some(last));
    let mut left = total.saturating_sub(1);
    while left > 0 {
        let min_delta = zigzag(data)?;
        let widths = *data;
        let mut end = miniblocks;
        for at in 0..miniblocks.min(left.div_ceil(size)) {
            let (width, used) = (usize::from(*widths.get(at)?), left.min(size));
            let packed = widths.get(end..end + (used * width).div_ceil(8));
            let packed = packed.filter(|_| width <= 64)?;
            for at in 0..used.min(count.saturating_sub(numbers.len())) {
                last =
                    (last.wrapping_add(min_delta)).wrapping_add(bits(packed, at * width, width)?);
                numbers.push(last);
            }
            (left, end) = (left - used, end + size * width / 8);
        }
        *data = widths.get(end..).unwrap_or_default();
    }
    Some(())
}

/// Appends floats of `size` bytes. It checks less than the real decoder.
fn alp(mut data: &[u8], size: usize, count: usize, values: &mut Vec<Vec<u8>>) -> Option<()> {
    let [0, 0, log @ 3..=15] = *data.split_off(..3)? else {
        return None;
    };
    let total = bits(data.split_off(..4)?, 0, 32)? as usize;
    for vector in 0..total.min(count).div_ceil(1 << log) {
        let mut rest = data.get(bits(data, 32 * vector, 32)? as usize..)?;
        let mut field = |bytes: usize| bits(rest.split_off(..bytes)?, 0, 8 * bytes);
        let (exponent, factor, exceptions) = (field(1)?, field(1)?, field(2)? as usize);
        let (frame, width) = (
            field(size)?,
            field(1).filter(|&width| width <= 64)? as usize,
        );
        let length = (total - values.len()).min(1 << log);
        let packed = rest.split_off(..(length * width).div_ceil(8))?;
        let powers = [format!("1e{factor}"), format!("1e-{exponent}")];
        let [up32, down32] = powers.each_ref().map(|text| text.parse::<f32>().unwrap());
        let [up, down] = powers.map(|text| text.parse::<f64>().unwrap());
        let start = values.len();
        for at in 0..length.min(count - start) {
            let integer = frame.wrapping_add(bits(packed, at * width, width)?);
            values.push(match size {
                4 => (integer as i32 as f32 * up32 * down32).to_le_bytes().into(),
                _ => (integer as i64 as f64 * up * down).to_le_bytes().into(),
            });
        }
        let positions = rest.split_off(..2 * exceptions)?.chunks(2);
        for (position, exception) in positions.zip(rest.get(..size * exceptions)?.chunks(size)) {
            if let Some(value) = values.get_mut(start + bits(position, 0, 16)? as usize) {
                *value = exception.into();
            }
        }
    }
    Some(())
}

fn bits(data: &[u8], start: usize, width: usize) -> Option<u64> {
    let bit = |at: usize| Some(u64::from(data.get(at / 8)? >> (at % 8) & 1));
    (0..width).map(|at| Some(bit(start + at)? << at)).sum()
}

fn varint(data: &mut &[u8]) -> Option<u64> {
    let length = 1 + data.iter().take(10).position(|&byte| byte < 0x80)?;
    let bytes = data.split_off(..length)?.iter().rev();
    Some(bytes.fold(0, |value, byte| value << 7 | u64::from(byte & 0x7f)))
}

fn varint_32(data: &mut &[u8]) -> Option<usize> {
    Some(u32::try_from(varint(data)?).ok()? as usize)
}

fn zigzag(data: &mut &[u8]) -> Option<u64> {
    varint(data).map(|value| value >> 1 ^ (value & 1).wrapping_neg())
}
