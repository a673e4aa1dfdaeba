//! Which type keeps some dates or times in ISO 8601.

use std::ops::RangeInclusive;

use parqodec::schema::TimeUnit;

use super::ScalarType;
use super::number::split_digits;

/// The years that nanoseconds from 1970 reach in 64 bits, in any zone.
const NANOSECOND_YEARS: RangeInclusive<u16> = 1678..=2261;

/// What is true of any of some dates and times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Moments {
    has_date: bool,
    has_time: bool,
    has_zone: bool,
    /// Whether a year is beyond [`NANOSECOND_YEARS`].
    is_far: bool,
    /// The most digits after the seconds.
    digits: u8,
}

impl Moments {
    pub(super) fn of(text: &str) -> Option<Self> {
        let Some((year, rest)) = date(text) else {
            return time(text);
        };
        let time = match rest {
            "" => Self::default(),
            _ => time(rest.strip_prefix(['T', ' '])?)?,
        };
        Some(Self {
            has_date: true,
            is_far: !NANOSECOND_YEARS.contains(&year),
            ..time
        })
    }

    /// A date among local timestamps is its midnight. Nothing else mixes.
    pub(super) fn join(self, other: Self) -> Option<Self> {
        (self.has_date == other.has_date && self.has_zone == other.has_zone).then_some(Self {
            has_time: self.has_time | other.has_time,
            is_far: self.is_far | other.is_far,
            digits: self.digits.max(other.digits),
            ..self
        })
    }

    pub(super) fn resolve(self) -> ScalarType {
        let unit = match self.digits {
            0..=3 => TimeUnit::Millis,
            4..=6 => TimeUnit::Micros,
            _ if self.is_far => return ScalarType::Text,
            _ => TimeUnit::Nanos,
        };
        let utc = self.has_zone;
        match (self.has_date, self.has_time) {
            (true, true) => ScalarType::Timestamp { unit, utc },
            (true, false) => ScalarType::Date,
            (false, _) => ScalarType::Time { unit, utc },
        }
    }
}

/// The number in the first `length` digits if it is within `range`, and what follows them.
#[inline]
fn number(text: &str, length: usize, range: RangeInclusive<u16>) -> Option<(u16, &str)> {
    let (digits, rest) = text.split_at_checked(length)?;
    let number = digits.bytes().try_fold(0_u16, |number, byte| {
        let digit = byte.wrapping_sub(b'0');
        (digit < 10).then_some(number.wrapping_mul(10).wrapping_add(digit.into()))
    })?;
    range.contains(&number).then_some((number, rest))
}

/// The year of the date that starts `text`, and what follows that.
fn date(text: &str) -> Option<(u16, &str)> {
    let (year, rest) = number(text, 4, 0..=9999)?;
    let (month, rest) = number(rest.strip_prefix('-')?, 2, 1..=12)?;
    let days = match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    Some((year, number(rest.strip_prefix('-')?, 2, 1..=days)?.1))
}

fn time(text: &str) -> Option<Moments> {
    let (_, rest) = number(text, 2, 0..=23)?;
    let (_, mut rest) = number(rest.strip_prefix(':')?, 2, 0..=59)?;
    let mut fraction = "";
    if let Some(seconds) = rest.strip_prefix(':') {
        (_, rest) = number(seconds, 2, 0..=59)?;
        if let Some(digits) = rest.strip_prefix('.') {
            (fraction, rest) = split_digits(digits);
            (1..=9).contains(&fraction.len()).then_some(())?;
        }
    } else if rest.starts_with('-') {
        // `09:00-10:30` is a range.
        return None;
    }
    (matches!(rest, "" | "Z") || is_offset(rest)).then_some(Moments {
        has_time: true,
        has_zone: !rest.is_empty(),
        digits: fraction.len() as u8,
        ..Moments::default()
    })
}

/// `+HH`, `+HHMM` or `+HH:MM`.
fn is_offset(text: &str) -> bool {
    let hours = text.strip_prefix(['+', '-']);
    match hours.and_then(|hours| number(hours, 2, 0..=18)) {
        Some((_, "")) => true,
        Some((_, rest)) => {
            let minutes = rest.strip_prefix(':').unwrap_or(rest);
            matches!(number(minutes, 2, 0..=59), Some((_, "")))
        }
        None => false,
    }
}
