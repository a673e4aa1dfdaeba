//! Which type keeps the digits of some numbers.

use super::ScalarType;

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

/// A number without its sign.
struct Parts<'a> {
    whole: &'a str,
    fraction: &'a str,
    exponent: Option<&'a str>,
}

impl Numbers {
    /// `None` unless `text` is a number that has no plus sign and no leading zero.
    pub(super) fn of(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let Some(parts) = Parts::of(unsigned) else {
            let names = ["nan", "inf", "infinity"];
            let is_name = names.iter().any(|name| unsigned.eq_ignore_ascii_case(name));
            return is_name.then_some(Self {
                flags: NOT_INTEGER,
                whole: u8::MAX,
                scale: 0,
            });
        };
        let flag = |flag, is_set| if is_set { flag } else { 0 };
        let flags = match (parts.fraction, parts.exponent) {
            // Only a float has this sign.
            ("", None) if text == "-0" => NOT_INTEGER,
            ("", None) if unsigned.len() <= DOUBLE_DIGITS => 0,
            ("", None) => match text.parse::<i64>() {
                Ok(integer) => flag(NOT_DOUBLE, integer.unsigned_abs() > 1 << 53),
                Err(_) => NOT_INT64 | NOT_DOUBLE,
            },
            (fraction, exponent) => {
                let is_bare = |it: &str| it.starts_with(|c: char| c.is_ascii_digit());
                let look = match fraction.is_empty() && exponent.is_some_and(is_bare) {
                    true => LIKE_ID,
                    false => UNLIKE_ID,
                };
                NOT_INTEGER | look | flag(NOT_DOUBLE, !parts.survive_as_double(unsigned))
            }
        };
        let clamp = |digits: i64| digits.clamp(0, u8::MAX.into()) as u8;
        let whole = parts.whole.strip_prefix('0').unwrap_or(parts.whole);
        Some(Self {
            flags: flags | HAS_DIGITS,
            whole: clamp((whole.len() as i64).saturating_add(parts.power())),
            scale: clamp((parts.fraction.len() as i64).saturating_sub(parts.power())),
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

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let (whole, rest) = split_digits(text);
        let (fraction, rest) = match rest.strip_prefix('.').map(split_digits) {
            Some(("", _)) => return None,
            Some(split) => split,
            None => ("", rest),
        };
        let exponent = rest.strip_prefix(['e', 'E']);
        let is_complete = exponent.map_or(rest.is_empty(), |exponent| {
            let (digits, rest) =
                split_digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent));
            !digits.is_empty() && rest.is_empty()
        });
        let is_plain = match whole.as_bytes() {
            [] => !fraction.is_empty(),
            [b'0', _, ..] => false,
            _ => true,
        };
        (is_complete && is_plain).then_some(Self {
            whole,
            fraction,
            exponent,
        })
    }

    fn power(&self) -> i64 {
        // As a float, an exponent of any length saturates.
        (self.exponent.and_then(|it| it.parse::<f64>().ok())).map_or(0, |power| power as i64)
    }

    /// From the first digit that is not zero.
    fn digits(&self) -> impl Iterator<Item = u8> {
        (self.whole.bytes().chain(self.fraction.bytes())).skip_while(|&digit| digit == b'0')
    }

    fn has_digits_of(&self, printed: &str) -> bool {
        let Some(other) = Parts::of(printed) else {
            return false;
        };
        let (mut ours, mut theirs) = (self.digits(), other.digits());
        loop {
            match (ours.next(), theirs.next()) {
                (None, None) => return true,
                (a, b) if a.unwrap_or(b'0') != b.unwrap_or(b'0') => return false,
                _ => {}
            }
        }
    }

    /// Whether the double nearest to `text`, which has these parts, prints with its digits.
    fn survive_as_double(&self, text: &str) -> bool {
        let length = self.whole.len().saturating_add(self.fraction.len());
        if length <= DOUBLE_DIGITS && self.power().unsigned_abs() < 290 {
            return true;
        }
        let Ok(double) = fast_float2::parse::<f64, _>(text) else {
            return false;
        };
        // Programs that print with an exponent often ask for more digits than a double needs.
        let is_printed_at_length = || {
            let places = self.digits().count().saturating_sub(1);
            self.exponent.is_some()
                && places < 40
                && self.has_digits_of(&format!("{double:.places$e}"))
        };
        self.has_digits_of(zmij::Buffer::new().format(double)) || is_printed_at_length()
    }
}

pub(super) fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}
