//! Which type keeps some dates or times in ISO 8601.

use parqodec::schema::TimeUnit;

use super::ScalarType;
use crate::parse::{parse_time, parse_timestamp};

/// What is true of any of some dates and times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Moments {
    has_date: bool,
    has_time: bool,
    has_zone: bool,
    /// Whether one is beyond the reach of nanoseconds in 64 bits.
    is_far: bool,
    /// The most digits after the seconds.
    digits: u8,
}

/// `24:00` would come back as another time, and `09:00-10:30` after a space is a range.
#[inline(always)]
fn is_odd_timestamp(text: &[u8]) -> bool {
    matches!(
        text.get(10..).unwrap_or_default(),
        [_, b'2', b'4', ..]
            | [b' ', _, _, _, _, _, b'-', ..]
            | [b' ', _, _, _, _, _, b' ', b'-', ..]
    )
}

/// The count of `unit`, if a column that was inferred to be of that type stays so with `text`.
#[inline(always)]
pub(crate) fn plain_timestamp(text: &[u8], unit: TimeUnit, utc: bool) -> Option<i64> {
    let moment = parse_timestamp(text)?;
    let most_places = match unit {
        TimeUnit::Millis => 3,
        TimeUnit::Micros => 6,
        TimeUnit::Nanos => 9,
    };
    let is_plain = text.get(4) == Some(&b'-') && !is_odd_timestamp(text);
    (moment.count(unit))
        .filter(|_| is_plain && moment.zone.is_some() == utc && moment.places <= most_places)
}

impl Moments {
    pub(super) fn of(text: &str) -> Option<Self> {
        let (moment, has_date, clock) = match text.as_bytes() {
            // `03:45` may as well be minutes and seconds, or a ratio.
            all @ [_, _, b':', _, _, b':', ..] => (parse_time(all)?, false, all),
            all @ [b'0'..=b'9', _, _, _, b'-', ..] => (
                parse_timestamp(all)?,
                true,
                all.get(11..).unwrap_or_default(),
            ),
            _ => return None,
        };
        let is_odd = match has_date {
            true => is_odd_timestamp(text.as_bytes()),
            // `09:00:00-10:30` is a range, and an offset could move a time across midnight.
            false => text.starts_with("24") || text.contains(['+', '-']),
        };
        (!is_odd && !moment.has_more).then(|| Self {
            has_date,
            has_time: !clock.is_empty(),
            has_zone: moment.zone.is_some(),
            is_far: i64::try_from(moment.total_nanos()).is_err(),
            digits: moment.places,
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
