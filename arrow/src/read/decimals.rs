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
        ValuesRef::Fixed(values) if values.width() <= WIDEN.len() => {
            WIDEN[values.width() - 1](values.as_bytes())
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

type Widen = fn(&[u8]) -> Vec<i128>;

/// A loop for each width, in which loads and shifts are constant.
#[rustfmt::skip]
const WIDEN: [Widen; 16] = [
    widen::<1>, widen::<2>, widen::<3>, widen::<4>, widen::<5>, widen::<6>, widen::<7>, widen::<8>,
    widen::<9>, widen::<10>, widen::<11>, widen::<12>, widen::<13>, widen::<14>, widen::<15>, widen::<16>,
];

fn widen<const WIDTH: usize>(bytes: &[u8]) -> Vec<i128> {
    // A value that is followed by others is loaded with some of them, and the shift drops those.
    let number = |start: &[u8]| {
        let mut window = [0; 16];
        window[..start.len()].copy_from_slice(start);
        i128::from_be_bytes(window) >> (128 - 8 * WIDTH)
    };
    let size = WIDTH.next_multiple_of(8);
    let mut numbers = Vec::with_capacity(bytes.len() / WIDTH);
    let whole = (bytes.len() + WIDTH).saturating_sub(size) / WIDTH;
    numbers.extend(
        (0..whole).map(move |index| {
            number(&bytes[index * WIDTH..][..const { WIDTH.next_multiple_of(8) }])
        }),
    );
    numbers.extend(bytes[whole * WIDTH..].chunks_exact(WIDTH).map(number));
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
