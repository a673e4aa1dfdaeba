//! Decimals, from integers or big-endian bytes to any of Arrow's widths.

use arrow_buffer::{Buffer, i256};
use arrow_schema::DataType;
use parqodec::{Result, Value, ValuesRef};

use super::values::{Conversion, Slots};
use crate::error::try_map;

pub(super) fn buffer(to: &Conversion<'_>, values: ValuesRef<'_>, slots: &Slots) -> Result<Buffer> {
    let mut numbers: Vec<i128> = match values {
        ValuesRef::Int32(values) => values.iter().map(|&n| n.into()).collect(),
        ValuesRef::Int64(values) => values.iter().map(|&n| n.into()).collect(),
        ValuesRef::Fixed(values) if values.width() <= 8 => {
            let unused = 64 - 8 * values.width();
            let widen = |bytes| (i64::from_be_bytes(bytes) >> unused).into();
            windows(values.as_bytes(), values.width(), widen)
        }
        ValuesRef::Fixed(values) if values.width() <= 16 => {
            let unused = 128 - 8 * values.width();
            let widen = |bytes| i128::from_be_bytes(bytes) >> unused;
            windows(values.as_bytes(), values.width(), widen)
        }
        _ => {
            let mut wide = try_map(values.iter(), wide).map_err(|value| {
                let bytes = value.as_bytes();
                let (len, head) = (bytes.len(), &bytes[..bytes.len().min(32)]);
                to.misfit(format_args!("{head:02x?} of {len} bytes"), "")
            })?;
            if let DataType::Decimal256(..) = to.data_type {
                return slots.fill(&mut wide);
            }
            try_map(wide.into_iter(), i256::to_i128).map_err(|value| to.misfit(value, ""))?
        }
    };
    match to.data_type {
        DataType::Decimal32(..) => to.mapped(&numbers, slots, |n| i32::try_from(n).ok()),
        DataType::Decimal64(..) => to.mapped(&numbers, slots, |n| i64::try_from(n).ok()),
        DataType::Decimal256(..) => to.mapped(&numbers, slots, |n| Some(i256::from_i128(n))),
        _ => slots.fill(&mut numbers),
    }
}

/// `widen` of the `N` bytes from the start of each value: one load, whatever the `width`.
fn windows<const N: usize>(
    bytes: &[u8],
    width: usize,
    widen: impl Fn([u8; N]) -> i128,
) -> Vec<i128> {
    let count = bytes.len() / width;
    let whole = (bytes.len().checked_sub(N)).map_or(0, |rest| rest / width + 1);
    let window = |index: usize, size: usize| {
        let mut window = [0; N];
        window[..size].copy_from_slice(&bytes[index * width..index * width + size]);
        widen(window)
    };
    let mut numbers = Vec::with_capacity(count);
    numbers.extend((0..whole).map(|index| window(index, N)));
    numbers.extend((whole..count).map(|index| window(index, width)));
    numbers
}

/// The number in any count of bytes, if all before the last 32 only extend its sign.
fn wide(value: Value<'_>) -> Option<i256> {
    let bytes = value.as_bytes();
    let sign = if *bytes.first()? < 0x80 { 0 } else { 0xff };
    let (excess, digits) = bytes.split_at(bytes.len().saturating_sub(32));
    let mut all = [sign; 32];
    all[32 - digits.len()..].copy_from_slice(digits);
    let fits = excess.iter().all(|&byte| byte == sign) && (all[0] ^ sign) < 0x80;
    fits.then(|| i256::from_be_bytes(all))
}
