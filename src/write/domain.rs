//! The values that a logical type allows.

use crate::encodings::extremes;
use crate::error::invalid;
use crate::schema::{Column, LogicalType};
use crate::statistics::decimal_extremes;
use crate::{Result, ValuesRef, geospatial};

/// The values that a column's logical type allows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Domain {
    /// All of the physical type.
    Any,
    /// Only nulls.
    Nothing,
    /// UTF-8.
    Text,
    /// Integers from the first to the second.
    Range(i64, i64),
    /// Decimals with at most this many digits.
    Digits(u32),
    /// Shapes in ISO well-known binary.
    Shapes,
}

impl Domain {
    /// The domain of `column`.
    pub fn of(column: &Column) -> Self {
        match column.logical_type() {
            _ if column.is_text() => Self::Text,
            Some(LogicalType::Null) => Self::Nothing,
            Some(&LogicalType::Integer {
                bits: bits @ (8 | 16),
                signed,
            }) => match signed {
                true => Self::Range(-1 << (bits - 1), (1 << (bits - 1)) - 1),
                false => Self::Range(0, (1 << bits) - 1),
            },
            Some(&LogicalType::Decimal { precision, .. }) => Self::Digits(precision),
            Some(LogicalType::Geometry { .. } | LogicalType::Geography { .. }) => Self::Shapes,
            _ => Self::Any,
        }
    }

    /// Fails if one of `values`, which must not be keys, is outside the domain.
    pub fn check(&self, values: ValuesRef<'_>, column: &Column) -> Result<()> {
        let outlier = match (self, values) {
            (Self::Any, _) => None,
            (Self::Nothing, _) => (!values.is_empty()).then(|| "a value that is not null".into()),
            (Self::Text, ValuesRef::ByteArray(values)) => values.find_invalid_utf8().map(|value| {
                format!(
                    "\"{}\", which is not UTF-8,",
                    value[..value.len().min(32)].escape_ascii()
                )
            }),
            (Self::Shapes, ValuesRef::ByteArray(values)) => {
                return values.iter().try_for_each(geospatial::check);
            }
            (_, ValuesRef::Int32(values)) => {
                self.integer_outlier(extremes::integers(values).map(|(a, b)| [a.into(), b.into()]))
            }
            (_, ValuesRef::Int64(values)) => {
                self.integer_outlier(extremes::integers(values).map(Into::into))
            }
            (&Self::Digits(digits), ValuesRef::Fixed(values)) => {
                let range = extremes::fixed_arrays(values, true).map(<[_; 2]>::from);
                decimal_outlier(range.into_iter().flatten(), digits)
            }
            (&Self::Digits(digits), ValuesRef::ByteArray(values)) => {
                let (min, max) = decimal_extremes(values).unzip();
                let empty = values.iter().find(|value| value.is_empty());
                decimal_outlier([empty, min, max].into_iter().flatten(), digits)
            }
            _ => None,
        };
        match outlier.zip(column.logical_type()) {
            Some((outlier, logical)) => Err(invalid!("{outlier} does not fit the type {logical}")),
            None => Ok(()),
        }
    }

    fn integer_outlier(&self, extremes: Option<[i64; 2]>) -> Option<String> {
        let allowed = match *self {
            Self::Range(min, max) => min..=max,
            Self::Digits(digits) => 1 - 10_i64.checked_pow(digits)?..=10_i64.pow(digits) - 1,
            _ => return None,
        };
        let outlier = extremes?
            .into_iter()
            .find(|value| !allowed.contains(value))?;
        Some(format!("the stored value {outlier}"))
    }
}

fn decimal_outlier<'a>(mut values: impl Iterator<Item = &'a [u8]>, digits: u32) -> Option<String> {
    let outlier = values.find(|value| value.is_empty() || !has_at_most(value, digits))?;
    Some(format!(
        "the {}-byte value {:02x?}",
        outlier.len(),
        &outlier[..outlier.len().min(32)]
    ))
}

/// Whether the big-endian two's complement `number` has at most `digits` decimal digits.
fn has_at_most(number: &[u8], digits: u32) -> bool {
    // The one's complement of a negative number is its magnitude less one.
    let negative = number[0] >= 0x80;
    let fill = if negative { 0xff } else { 0 };
    let mut magnitude: Vec<u8> = number
        .iter()
        .map(|byte| byte ^ fill)
        .skip_while(|&byte| byte == 0)
        .collect();
    // A byte holds between 2.408 and 2.409 digits, which settles all but the closest cases.
    let bytes = magnitude.len() as u64;
    if bytes * 2409 <= u64::from(digits) * 1000
        || bytes.saturating_sub(1) * 2408 > u64::from(digits) * 1000
    {
        return bytes * 2409 <= u64::from(digits) * 1000;
    }
    // Divides by ten for each digit. Only all nines would overflow on adding the one back.
    let mut all_nines = true;
    for _ in 0..digits {
        let mut remainder = 0_u16;
        for byte in &mut magnitude {
            let part = remainder << 8 | u16::from(*byte);
            (*byte, remainder) = ((part / 10) as u8, part % 10);
        }
        all_nines &= remainder == 9;
    }
    magnitude.iter().all(|&byte| byte == 0) && !(negative && all_nines)
}

#[cfg(test)]
mod tests {
    use super::has_at_most;

    #[test]
    fn digits_are_counted_as_i128_counts_them() {
        for digits in 1..=38 {
            for number in (0..=38)
                .map(|power| 10_i128.pow(power))
                .flat_map(|n| [n - 1, n, 1 - n, -n])
            {
                let expected = number.unsigned_abs() < 10_u128.pow(digits);
                assert_eq!(
                    has_at_most(&number.to_be_bytes(), digits),
                    expected,
                    "{number} in {digits}"
                );
            }
        }
    }
}
