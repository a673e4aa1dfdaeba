//! Draws single values, as PLAIN bytes, with a taste for the edges of their type.

use std::ops::RangeInclusive;

use parqodec::schema::{LogicalType, PhysicalType, TimeUnit};

use super::choices::Choices;
use super::{Feature, Features, Leaf};

/// Days from 1970 that lie in the years 1 to 9999, and in 1678 to 2261.
const COMMON_DAYS: RangeInclusive<i128> = -719_162..=2_932_896;
const NANOSECOND_DAYS: RangeInclusive<i128> = -106_650..=106_650;
const JULIAN_DAY_OF_1970: i128 = 2_440_588;

pub(super) fn draw(leaf: &Leaf, palette: Features, choices: &mut Choices<'_>) -> Vec<u8> {
    use {LogicalType as L, PhysicalType as P};
    let far = palette.contains(Feature::FarTimes);
    let special = palette.contains(Feature::NonFinite);
    match (leaf.physical, &leaf.logical) {
        (_, &Some(L::Decimal { precision, .. })) => {
            decimal(leaf.physical, precision, palette, choices)
        }
        (P::Boolean, _) => vec![choices.up_to(1) as u8],
        (P::Int32 | P::Int64, logical) => {
            let width = if leaf.physical == P::Int32 { 4 } else { 8 };
            let range = match (logical, common_times(leaf)) {
                (&Some(L::Integer { bits, signed }), _) => integers(bits.into(), signed),
                (&Some(L::Time { unit, .. }), _) => 0..=per_day(unit) - 1,
                (_, Some(common)) if !far => common,
                _ => integers(8 * width as u32, true),
            };
            integer(range, choices).to_le_bytes()[..width].into()
        }
        (P::Int96, _) => {
            let nanos = integer(0..=per_day(TimeUnit::Nanos) - 1, choices);
            let day = integer(if far { COMMON_DAYS } else { NANOSECOND_DAYS }, choices);
            ((day + JULIAN_DAY_OF_1970) << 64 | nanos).to_le_bytes()[..12].into()
        }
        (P::Float | P::Double, _) | (_, Some(L::Float16)) => float(leaf, special, choices),
        (_, Some(L::Interval)) => {
            let most = if far { u32::MAX } else { u32::MAX / 2 };
            let part = |_| (integer(0..=most.into(), choices) as u32).to_le_bytes();
            (0..3).flat_map(part).collect()
        }
        (P::FixedLenByteArray(width), _) => binary(width, choices),
        (_, Some(L::String | L::Enum)) => text(choices).into(),
        (_, Some(L::Json)) => {
            let documents = [
                "0",
                "null",
                "[]",
                "\"é\\n\"",
                "{\"a\": [1.50, true]}",
                " -1e3 ",
            ];
            choices.pick(&documents).into()
        }
        // An empty document, or one with the 32-bit integer `n`.
        (_, Some(L::Bson)) => match choices.chance(3, 4) {
            true => [&b"\x0c\0\0\0\x10n\0"[..], &choices.bytes(4), &[0]].concat(),
            false => vec![5, 0, 0, 0, 0],
        },
        // A point in little-endian well-known binary.
        (_, Some(L::Geometry { .. } | L::Geography { .. })) => {
            let degrees = |most: i128| (integer(-4 * most..=4 * most, choices) as f64) / 4.0;
            let [x, y] = [180, 90].map(degrees).map(f64::to_le_bytes);
            [&[1, 1, 0, 0, 0][..], &x, &y].concat()
        }
        (P::ByteArray, _) => binary(length(choices), choices),
    }
}

/// The features that `value` brings into a file.
pub(super) fn features(leaf: &Leaf, value: &[u8]) -> Option<Feature> {
    use {LogicalType as L, PhysicalType as P};
    let (has, feature) = match (leaf.physical, &leaf.logical) {
        (P::Float | P::Double, _) | (_, Some(L::Float16)) => {
            let exponent = exponent_mask(leaf);
            let all_ones = little_endian(value) as u64 & exponent == exponent;
            (all_ones, Feature::NonFinite)
        }
        (P::Int32 | P::Int64, _) => {
            let common = common_times(leaf)?;
            (!common.contains(&little_endian(value)), Feature::FarTimes)
        }
        (P::Int96, _) => {
            let day = (little_endian(value) >> 64) - JULIAN_DAY_OF_1970;
            (!NANOSECOND_DAYS.contains(&day), Feature::FarTimes)
        }
        (_, Some(L::Interval)) => {
            let mut high_bytes = value.iter().skip(3).step_by(4);
            (high_bytes.any(|&byte| byte >= 0x80), Feature::FarTimes)
        }
        (P::ByteArray, Some(L::Decimal { .. })) => (is_padded(value), Feature::PaddedDecimals),
        _ => (value.len() > 1000, Feature::LongValues),
    };
    has.then_some(feature)
}

/// Makes a string or a plain byte array long.
pub(super) fn lengthen(leaf: &Leaf, value: &mut Vec<u8>, choices: &mut Choices<'_>) {
    let is_free = matches!(leaf.logical, None | Some(LogicalType::String));
    if leaf.physical == PhysicalType::ByteArray && is_free {
        let length = choices.pick(&[1001, 5000, 70_000]);
        value.push(b'-');
        *value = value.repeat(length / value.len() + 1);
    }
}

/// Orders values as their column does, but for NaNs.
pub(super) fn sort_key(leaf: &Leaf, value: &[u8]) -> (i128, Vec<u8>) {
    use {LogicalType as L, PhysicalType as P};
    let number = match (leaf.physical, &leaf.logical) {
        (_, Some(L::Integer { signed: false, .. })) => (little_endian(value) as u64).into(),
        (P::Int32 | P::Int64, _) => little_endian(value),
        (P::Float | P::Double, _) | (_, Some(L::Float16)) => match little_endian(value) {
            negative @ ..0 => i128::MIN - negative,
            positive => positive,
        },
        (_, Some(L::Decimal { .. })) => little_endian(&Vec::from_iter(value.iter().rev().copied())),
        _ => return (0, value.into()),
    };
    (number, Vec::new())
}

/// The signed number in the last 16 of `bytes`.
fn little_endian(bytes: &[u8]) -> i128 {
    let sign = bytes.last().map_or(0, |byte| byte.cast_signed() >> 7);
    let high = bytes.iter().rev().take(16);
    high.fold(sign.into(), |number, &byte| number << 8 | i128::from(byte))
}

fn per_day(unit: TimeUnit) -> i128 {
    match unit {
        TimeUnit::Millis => 86_400_000,
        TimeUnit::Micros => 86_400_000_000,
        TimeUnit::Nanos => 86_400_000_000_000,
    }
}

/// The dates or timestamps that most calendar libraries hold.
fn common_times(leaf: &Leaf) -> Option<RangeInclusive<i128>> {
    let (days, units) = match *leaf.logical.as_ref()? {
        LogicalType::Date => (COMMON_DAYS, 1),
        LogicalType::Timestamp { unit, .. } => match unit {
            TimeUnit::Nanos => (NANOSECOND_DAYS, per_day(unit)),
            _ => (COMMON_DAYS, per_day(unit)),
        },
        _ => return None,
    };
    Some(days.start() * units..=(days.end() + 1) * units - 1)
}

fn integers(bits: u32, signed: bool) -> RangeInclusive<i128> {
    match signed {
        true => -1 << (bits - 1)..=(1 << (bits - 1)) - 1,
        false => 0..=(1 << bits) - 1,
    }
}

/// A small number, an end of `range`, a neighbour of a power of two, or any.
fn integer(range: RangeInclusive<i128>, choices: &mut Choices<'_>) -> i128 {
    let (least, most) = range.into_inner();
    let magnitude = match choices.up_to(5) {
        0 | 1 => choices.up_to(100).into(),
        2 => return choices.pick(&[most, least, most - 1, least + 1]),
        3 => (1 << choices.up_to(most.ilog2().into())) - i128::from(choices.up_to(1)),
        _ => return least + i128::from(choices.up_to((most - least) as u64)),
    };
    let is_negative = least < 0 && choices.chance(1, 3);
    (if is_negative { -magnitude } else { magnitude }).clamp(least, most)
}

/// The bits of a float, and of its fraction.
fn float_bits(leaf: &Leaf) -> (u32, u32) {
    match leaf.physical {
        PhysicalType::Double => (64, 52),
        PhysicalType::Float => (32, 23),
        _ => (16, 10),
    }
}

fn exponent_mask(leaf: &Leaf) -> u64 {
    let (bits, fraction) = float_bits(leaf);
    (1 << (bits - 1)) - (1 << fraction)
}

fn float(leaf: &Leaf, special: bool, choices: &mut Choices<'_>) -> Vec<u8> {
    let ((bits, fraction), infinity) = (float_bits(leaf), exponent_mask(leaf));
    let (least_normal, one) = (1 << fraction, infinity >> 1 & infinity);
    let magnitude = match choices.up_to(4) {
        0 => choices.pick(&[0, one, 1, least_normal - 1, least_normal, infinity - 1]),
        1 if special => infinity | choices.pick(&[0, least_normal / 2, 1, least_normal - 1]),
        // Prices, which decimal encodings are made for.
        2 | 3 if bits == 64 => (choices.up_to(99_999) as f64 / 100.0).to_bits(),
        2 | 3 if bits == 32 => (choices.up_to(99_999) as f32 / 100.0).to_bits().into(),
        _ => choices.up_to(infinity - 1),
    };
    let sign = u64::from(choices.chance(1, 3)) << (bits - 1);
    (sign | magnitude).to_le_bytes()[..bits as usize / 8].into()
}

fn decimal(
    physical: PhysicalType,
    precision: u32,
    palette: Features,
    choices: &mut Choices<'_>,
) -> Vec<u8> {
    let most = precision.min(1000) as usize;
    let (digits, all_nines) = match choices.up_to(3) {
        3 => (most, true),
        _ => (choices.within(0..=most), false),
    };
    // Little-endian two's complement, with room for the sign.
    let mut number = vec![0_u8; digits / 2 + 2];
    let sign = if choices.chance(1, 3) { -1 } else { 1 };
    for _ in 0..digits {
        let mut carry = sign
            * if all_nines {
                9
            } else {
                choices.up_to(9) as i32
            };
        for byte in &mut number {
            carry += 10 * i32::from(*byte);
            (*byte, carry) = (carry as u8, carry >> 8);
        }
    }
    let fill = (little_endian(&number) >> 127) as u8;
    let width = match physical {
        PhysicalType::Int32 => 4,
        PhysicalType::Int64 => 8,
        PhysicalType::FixedLenByteArray(width) => width,
        _ => {
            let big_endian = Vec::from_iter(number.iter().rev().copied());
            let spare = big_endian.windows(2).take_while(|pair| is_padded(pair));
            let padding = usize::from(palette.contains(Feature::PaddedDecimals));
            number.len() - spare.count() + choices.within(0..=2 * padding)
        }
    };
    number.resize(width, fill);
    if !matches!(physical, PhysicalType::Int32 | PhysicalType::Int64) {
        number.reverse();
    }
    number
}

fn is_padded(big_endian: &[u8]) -> bool {
    matches!(big_endian, [0, 0..0x80, ..] | [0xff, 0x80..=0xff, ..])
}

/// Lengths around those at which views, words and truncated statistics change.
fn length(choices: &mut Choices<'_>) -> usize {
    choices.pick(&[0, 1, 2, 3, 4, 5, 8, 12, 13, 31, 64, 65, 90])
}

fn binary(length: usize, choices: &mut Choices<'_>) -> Vec<u8> {
    match choices.pick(&[&[0][..], &[0xff], &[0, 0x7f, 0x80, 0xff], &[], &[]]) {
        [] => choices.bytes(length),
        bytes => (0..length).map(|_| choices.pick(bytes)).collect(),
    }
}

fn text(choices: &mut Choices<'_>) -> String {
    let letters = choices.pick(&[
        &['a'][..],
        &['a', 'b'],
        &['e', 't', 'a', 'o', 'N', ' ', '7', '.'],
        &['\0', '\n', '"', '\\', '\x7f', '\u{2028}', 'z'],
        &['é', '語', '🦀', '\u{d7ff}', '\u{ffff}', char::MAX],
    ]);
    (0..length(choices))
        .map(|_| choices.pick(letters))
        .collect()
}
