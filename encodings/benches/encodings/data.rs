//! Seeded values.

use parqodec_encodings::{ByteArrays, FixedArrays, ValueType, Values};

/// The values in a page.
pub(crate) const COUNT: usize = 20_000;

/// A well-mixed function of `index`, with no repeats.
fn scramble(index: u64) -> u64 {
    (0..3).fold(index + 1, |state, _| {
        let state = state.wrapping_mul(6_364_136_223_846_793_005);
        state ^ (state >> 29)
    })
}

/// A page of random numbers of `width` bits.
pub(crate) fn random(width: u8) -> impl Iterator<Item = u64> {
    (0..COUNT as u64).map(move |index| {
        scramble(index)
            .checked_shr(64 - u32::from(width))
            .unwrap_or(0)
    })
}

/// A kind of column.
pub(crate) struct Kind {
    pub(crate) name: &'static str,
    pub(crate) value_type: ValueType,
    /// What the values of a byte array column start with.
    prefix: &'static str,
}

const fn kind(name: &'static str, value_type: ValueType, prefix: &'static str) -> Kind {
    Kind {
        name,
        value_type,
        prefix,
    }
}

pub(crate) const KINDS: [Kind; 10] = [
    kind("boolean", ValueType::Boolean, ""),
    kind("int32", ValueType::Int32, ""),
    kind("int64", ValueType::Int64, ""),
    kind("int96", ValueType::Int96, ""),
    kind("float", ValueType::Float, ""),
    kind("double", ValueType::Double, ""),
    kind("fixed7", ValueType::Fixed(7), ""),
    kind("fixed16", ValueType::Fixed(16), ""),
    kind("short_text", ValueType::Text, ""),
    kind(
        "long_text",
        ValueType::Text,
        "https://shop.example.com/catalogue?id=",
    ),
];

impl Kind {
    /// A value for each of `ids`. Equal ids give equal values.
    pub(crate) fn values(&self, ids: impl Iterator<Item = u64>) -> Values {
        let numbers = ids.map(scramble);
        let wide = |number: u64| (u128::from(number) << 64 | u128::from(!number)).to_le_bytes();
        match self.value_type {
            ValueType::Boolean => Values::Boolean(numbers.map(|n| n % 2 == 0).collect()),
            ValueType::Int32 => Values::Int32(numbers.map(|n| n as i32 >> 8).collect()),
            ValueType::Int64 => Values::Int64(numbers.map(|n| n as i64 >> 24).collect()),
            ValueType::Int96 => {
                Values::Int96(numbers.map(|n| *wide(n).first_chunk().unwrap()).collect())
            }
            ValueType::Float => Values::Float(numbers.map(|n| (n as f32).sqrt()).collect()),
            ValueType::Double => Values::Double(numbers.map(|n| (n as f64).sqrt()).collect()),
            ValueType::Fixed(width) => {
                let mut values = FixedArrays::new(width);
                numbers.for_each(|n| values.extend_from_slice(&wide(n)[..width]).unwrap());
                Values::Fixed(values)
            }
            ValueType::ByteArray | ValueType::Text => {
                let mut values = ByteArrays::new();
                for number in numbers {
                    // From 5 to 12 digits.
                    let digits = number >> (16 + number % 8 * 4);
                    values
                        .push_str(&format!("{}{digits:x}", self.prefix))
                        .unwrap();
                }
                Values::ByteArray(values)
            }
        }
    }
}
