//! Which type keeps the digits of some numbers.

use super::ScalarType;
use crate::parse::{Numeral, parse_f64};

pub(super) const DECIMAL_DIGITS: u32 = 38;
/// A double keeps any number with this many digits, unless it is near the ends of its range.
const DOUBLE_DIGITS: usize = 15;

/// Has a point or an exponent, or is not finite.
const NOT_INTEGER: u8 = 1;
const NOT_INT64: u8 = 2;
const NOT_DOUBLE: u8 = 4;
/// Looks like `12e3`, as hexadecimal ids can.
const LIKE_ID: u8 = 8;
/// Has a point or a signed exponent, as those cannot.
const UNLIKE_ID: u8 = 16;
/// Is not a word such as `Nan`.
const HAS_DIGITS: u8 = 32;

/// What is true of any of some numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Numbers {
    flags: u8,
    /// The most digits before the point and after it. They saturate.
    whole: u8,
    scale: u8,
}

impl Numbers {
    /// `None` unless `text` is a number that has no plus sign and no leading zero.
    pub(super) fn of(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let Some((numeral, exponent)) = plain(unsigned.as_bytes()) else {
            let names = ["nan", "inf", "infinity"];
            let is_name = names.iter().any(|name| unsigned.eq_ignore_ascii_case(name));
            return is_name.then_some(Self {
                flags: NOT_INTEGER,
                whole: u8::MAX,
                scale: 0,
            });
        };
        let flag = |flag, is_set| if is_set { flag } else { 0 };
        let flags = match (numeral.fraction, exponent) {
            // Only a float has this sign.
            ([], []) if text == "-0" => NOT_INTEGER,
            ([], []) if unsigned.len() <= DOUBLE_DIGITS => 0,
            ([], []) => match text.parse::<i64>() {
                Ok(integer) => flag(NOT_DOUBLE, integer.unsigned_abs() > 1 << 53),
                Err(_) => NOT_INT64 | NOT_DOUBLE,
            },
            parts => {
                let look = match parts {
                    ([], [_, b'0'..=b'9', ..]) => LIKE_ID,
                    _ => UNLIKE_ID,
                };
                let survives = survives_as_double(numeral, unsigned, !exponent.is_empty());
                NOT_INTEGER | look | flag(NOT_DOUBLE, !survives)
            }
        };
        let clamp = |digits: i64| digits.clamp(0, u8::MAX.into()) as u8;
        let whole = numeral.whole.strip_prefix(b"0").unwrap_or(numeral.whole);
        Some(Self {
            flags: flags | HAS_DIGITS,
            whole: clamp((whole.len() as i64).saturating_add(numeral.exponent)),
            scale: clamp((numeral.fraction.len() as i64).saturating_sub(numeral.exponent)),
        })
    }

    /// The same, known not to be ids or words.
    pub(super) fn certain(self) -> Self {
        let flags = self.flags | UNLIKE_ID | HAS_DIGITS;
        Self { flags, ..self }
    }

    pub(super) fn join(self, other: Self) -> Self {
        Self {
            flags: self.flags | other.flags,
            whole: self.whole.max(other.whole),
            scale: self.scale.max(other.scale),
        }
    }

    pub(super) fn resolve(self) -> ScalarType {
        let has = |flags| self.flags & flags != 0;
        let scale = self.scale.into();
        if !has(HAS_DIGITS) || has(LIKE_ID) && !has(UNLIKE_ID) {
            ScalarType::Text
        } else if !has(NOT_INTEGER | NOT_INT64) {
            ScalarType::Int64
        } else if !has(NOT_DOUBLE) {
            ScalarType::Double
        } else if self.fits_decimal(scale) {
            ScalarType::Decimal { scale }
        } else {
            ScalarType::Text
        }
    }

    pub(super) fn fits_decimal(self, scale: u32) -> bool {
        let is_id = self.flags & (LIKE_ID | UNLIKE_ID) == LIKE_ID;
        let digits = scale.saturating_add(self.whole.into());
        !is_id && u32::from(self.scale) <= scale && digits <= DECIMAL_DIGITS
    }
}

/// A number without a sign, a leading zero or a final point, and its exponent from the `e` on.
fn plain(text: &[u8]) -> Option<(Numeral<'_>, &[u8])> {
    if matches!(text, [b'+' | b'-', ..] | [b'0', b'0'..=b'9', ..]) {
        return None;
    }
    let numeral = Numeral::parse(text)?;
    let rest = text.get(numeral.whole.len()..)?;
    let exponent = match numeral.fraction {
        [] => rest,
        fraction => rest.get(1..)?.get(fraction.len()..)?,
    };
    (!exponent.starts_with(b".")).then_some((numeral, exponent))
}

/// From the first that is not zero.
fn digits(numeral: Numeral<'_>) -> impl Iterator<Item = &u8> {
    (numeral.whole.iter().chain(numeral.fraction)).skip_while(|&&digit| digit == b'0')
}

fn has_digits_of(numeral: Numeral<'_>, printed: &str) -> bool {
    let Some(printed) = Numeral::parse(printed.as_bytes()) else {
        return false;
    };
    let (mut ours, mut theirs) = (digits(numeral), digits(printed));
    loop {
        match (ours.next(), theirs.next()) {
            (None, None) => return true,
            (a, b) if a.unwrap_or(&b'0') != b.unwrap_or(&b'0') => return false,
            _ => {}
        }
    }
}

/// Whether the double nearest to `text`, which is `numeral`, prints with its digits.
fn survives_as_double(numeral: Numeral<'_>, text: &str, has_exponent: bool) -> bool {
    let length = numeral.whole.len().saturating_add(numeral.fraction.len());
    if length <= DOUBLE_DIGITS && numeral.exponent.unsigned_abs() < 290 {
        return true;
    }
    let Some(double) = parse_f64(text.as_bytes()) else {
        return false;
    };
    let mut buffer = zmij::Buffer::new();
    let shortest = buffer.format(double);
    // Programs that print with an exponent often ask for more digits than a double needs.
    let is_printed_at_length = || {
        let places = digits(numeral).count().saturating_sub(1);
        has_exponent && places < 40 && has_digits_of(numeral, &format!("{double:.places$e}"))
    };
    shortest == text || has_digits_of(numeral, shortest) || is_printed_at_length()
}
