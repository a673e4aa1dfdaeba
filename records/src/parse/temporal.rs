//! Dates and times in ISO 8601, over all the years that stored integers reach.
#![allow(
    clippy::arithmetic_side_effects,
    reason = "no field has more than 13 digits"
)]

use parqodec::mapping::int96_nanos;
use parqodec::schema::TimeUnit;

use super::integer::{digit_pairs, digit_values, parse_digits, split_sign};
use super::numeral::split_digits;
use crate::value::POWERS;
use crate::{LogicalValue, Time};

const SECOND: i64 = 1_000_000_000;
const SECONDS_PER_DAY: i64 = 86_400;
/// In nanoseconds.
pub(crate) const DAY: i64 = SECONDS_PER_DAY * SECOND;

/// A timestamp or a time of day.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Moment {
    /// From 1970 or from midnight. If the text has a zone, they are in UTC.
    pub(crate) seconds: i64,
    pub(crate) nanos: u32,
    /// The digits written after the point, up to 9.
    pub(crate) places: u8,
    /// Whether digits after the ninth add to `nanos`.
    pub(crate) has_more: bool,
    /// The seconds that its zone is ahead of UTC.
    pub(crate) zone: Option<i32>,
}

impl Moment {
    pub(crate) fn total_nanos(self) -> i128 {
        i128::from(self.seconds) * i128::from(SECOND) + i128::from(self.nanos)
    }

    /// The count of `unit`, if that is exact and fits.
    #[inline(always)]
    pub(crate) fn count(self, unit: TimeUnit) -> Option<i64> {
        let count = |unit| {
            let (size, nanos) = (nanos_in(unit), i64::from(self.nanos));
            let whole = i128::from(self.seconds) * i128::from(SECOND / size);
            let count = (whole + i128::from(nanos / size)).try_into().ok();
            count.filter(|_| nanos % size == 0 && !self.has_more)
        };
        // A division by a constant becomes a multiplication.
        match unit {
            TimeUnit::Millis => count(TimeUnit::Millis),
            TimeUnit::Micros => count(TimeUnit::Micros),
            TimeUnit::Nanos => count(TimeUnit::Nanos),
        }
    }

    /// The days from 1970, if this is the start of one.
    pub(super) fn days(self) -> Option<i64> {
        let is_midnight = self.seconds % SECONDS_PER_DAY == 0 && self.nanos == 0;
        (is_midnight && !self.has_more && self.zone.is_none())
            .then_some(self.seconds / SECONDS_PER_DAY)
    }

    pub(crate) fn int96(self) -> Option<[u8; 12]> {
        const JULIAN_DAY_OF_1970: i64 = 2_440_588;
        // Beyond the last day, the nanoseconds reach a little further.
        let day = (self.seconds.div_euclid(SECONDS_PER_DAY) + JULIAN_DAY_OF_1970)
            .clamp(i32::MIN.into(), i32::MAX.into());
        let start = i128::from(day - JULIAN_DAY_OF_1970) * i128::from(DAY);
        let nanos = i64::try_from(self.total_nanos() - start).ok()?;
        let bits = i128::from(day) << 64 | i128::from(nanos.cast_unsigned());
        let stored = *bits.to_le_bytes().first_chunk()?;
        (int96_nanos(stored) == self.total_nanos() && !self.has_more).then_some(stored)
    }
}

#[inline(always)]
pub(crate) fn nanos_in(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Millis => 1_000_000,
        TimeUnit::Micros => 1000,
        TimeUnit::Nanos => 1,
    }
}

/// The days from 1970 of `YYYY-MM-DD`. The year may have a sign, and up to 11 digits.
#[inline]
pub(crate) fn parse_date(text: &[u8]) -> Option<i64> {
    let (days, []) = split_date(text)? else {
        return None;
    };
    Some(days)
}

/// A date, perhaps followed by `T` or a space and what [`parse_time`] takes.
#[inline]
pub(crate) fn parse_timestamp(text: &[u8]) -> Option<Moment> {
    let (days, rest) = split_date(text)?;
    let mut moment = match rest {
        [] => Moment::default(),
        [b'T' | b't' | b' ', clock @ ..] => parse_clock(clock)?,
        _ => return None,
    };
    moment.seconds += days * SECONDS_PER_DAY;
    Some(moment)
}

/// `HH:MM`, perhaps with seconds and their fraction, then perhaps `Z`, `+HH`, `+HHMM` or `+HH:MM`.
pub(crate) fn parse_time(text: &[u8]) -> Option<Moment> {
    let mut time = parse_clock(text)?;
    // A zone can move it across midnight.
    if time.zone.is_some_and(|zone| zone != 0) {
        time.seconds = time.seconds.rem_euclid(SECONDS_PER_DAY);
    }
    Some(time)
}

/// A stored time that lies outside a day. To pass for one, a text must be just as it prints.
#[cold]
pub(super) fn parse_stray_time(text: &str, unit: TimeUnit, utc: bool) -> Option<i64> {
    let (is_negative, unsigned) = split_sign(text.as_bytes());
    let (hours, rest) = split_digits(unsigned);
    let mut time = parse_clock(&[b"00", rest].concat())?;
    time.seconds += field(hours, 13)? * 3600;
    let magnitude = time.total_nanos() / i128::from(nanos_in(unit));
    let count = i64::try_from(if is_negative { -magnitude } else { magnitude }).ok()?;
    (LogicalValue::Time(Time { count, unit, utc }).to_string() == text).then_some(count)
}

/// The stored bytes of an interval, from the form in which it prints.
pub(crate) fn parse_interval(text: &[u8]) -> Option<[u8; 12]> {
    let (months, rest) = split_digits(text.strip_prefix(b"P")?);
    let (days, rest) = split_digits(rest.strip_prefix(b"M")?);
    let (seconds, rest) = split_digits(rest.strip_prefix(b"DT")?);
    let (mut time, b"S") = split_fraction(rest)? else {
        return None;
    };
    time.seconds = field(seconds, 12)?;
    let millis = time.count(TimeUnit::Millis)?;
    let parts = [field(months, 12)?, field(days, 12)?, millis];
    let [months, days, millis] = parts.map(|part| u32::try_from(part).ok().map(u32::to_le_bytes));
    [months?, days?, millis?].as_flattened().try_into().ok()
}

fn field(digits: &[u8], most: usize) -> Option<i64> {
    let number = parse_digits(digits).filter(|_| digits.len() <= most)?;
    Some(number.cast_signed())
}

/// The days from 1970 of the date that `text` starts with, and the rest.
#[inline(always)]
fn split_date(text: &[u8]) -> Option<(i64, &[u8])> {
    let &[a, b, c, d, b'-', e, f, b'-', g, h, ref rest @ ..] = text else {
        return split_far_date(text);
    };
    let digits = digit_values(u64::from_le_bytes([a, b, c, d, e, f, g, h]))?;
    let [century, _, year, _, month, _, day, _] = digit_pairs(digits).to_le_bytes();
    let year = u32::from(century) * 100 + u32::from(year);
    Some((days(year, month, day)?, rest))
}

#[cold]
fn split_far_date(text: &[u8]) -> Option<(i64, &[u8])> {
    const DAYS_IN_400_YEARS: i64 = 146_097;
    let (is_negative, unsigned) = split_sign(text);
    let (year @ [_, _, _, _, ..], &[b'-', e, f, b'-', g, h, ref rest @ ..]) =
        split_digits(unsigned)
    else {
        return None;
    };
    let year = field(year, 11)? * if is_negative { -1 } else { 1 };
    let in_cycle = days(year.rem_euclid(400) as u32, pair(e, f)?, pair(g, h)?)?;
    Some((in_cycle + year.div_euclid(400) * DAYS_IN_400_YEARS, rest))
}

#[inline(always)]
fn days(year: u32, month: u8, day: u8) -> Option<i64> {
    /// For each month, its length, and its first day in a year that starts in March.
    const MONTHS: [(u8, u16); 12] = [
        (31, 306),
        (28, 337),
        (31, 0),
        (30, 31),
        (31, 61),
        (30, 92),
        (31, 122),
        (31, 153),
        (30, 184),
        (31, 214),
        (30, 245),
        (31, 275),
    ];
    let &(length, first) = MONTHS.get(usize::from(month).wrapping_sub(1))?;
    let is_leap_year = || year.is_multiple_of(if year.is_multiple_of(100) { 400 } else { 4 });
    if day.wrapping_sub(1) >= length && !((month, day) == (2, 29) && is_leap_year()) {
        return None;
    }
    // Such years end with their leap day. One more cycle of 400 keeps the first from being negative.
    let year = year + 400 - u32::from(month < 3);
    let start = year * 365 + year / 4 - year / 100 + year / 400;
    Some(i64::from(start + u32::from(first) + u32::from(day)) - 865_566)
}

#[inline(always)]
fn parse_clock(text: &[u8]) -> Option<Moment> {
    let &[a, b, b':', c, d, ref rest @ ..] = text else {
        return None;
    };
    let (seconds, (mut moment, rest)) = match *rest {
        [b':', e, f, ref rest @ ..] => (sixtieths(e, f)?, split_fraction(rest)?),
        _ => (0, (Moment::default(), rest)),
    };
    let seconds = (i32::from(pair(a, b)?) * 60 + sixtieths(c, d)?) * 60 + seconds;
    // A day ends at 24:00.
    let is_past_the_second = moment.nanos > 0 || moment.has_more;
    if i64::from(seconds) + i64::from(is_past_the_second) > SECONDS_PER_DAY {
        return None;
    }
    moment.zone = match rest.trim_ascii_start() {
        [] => None,
        [b'Z' | b'z'] => Some(0),
        offset => Some(parse_offset(offset)?),
    };
    moment.seconds = (seconds - moment.zone.unwrap_or(0)).into();
    Some(moment)
}

/// The part of a second that `text` may start with, and the rest.
#[inline(always)]
fn split_fraction(text: &[u8]) -> Option<(Moment, &[u8])> {
    let Some(text) = text.strip_prefix(b".") else {
        return Some((Moment::default(), text));
    };
    let (digits, rest) = split_digits(text);
    let (digits, more) = digits.split_at_checked(9).unwrap_or((digits, &[]));
    let moment = Moment {
        nanos: (parse_digits(digits)? * POWERS.get(9 - digits.len())?) as u32,
        places: digits.len() as u8,
        has_more: more.iter().any(|&byte| byte != b'0'),
        ..Moment::default()
    };
    Some((moment, rest))
}

fn parse_offset(text: &[u8]) -> Option<i32> {
    let &[sign @ (b'+' | b'-'), a, b, ref rest @ ..] = text else {
        return None;
    };
    let minutes = match *rest {
        [] => 0,
        [c, d] | [b':', c, d] => sixtieths(c, d)?,
        _ => return None,
    };
    let hours = pair(a, b).filter(|&hours| hours < 24)?;
    Some((i32::from(hours) * 60 + minutes) * if sign == b'-' { -60 } else { 60 })
}

#[inline(always)]
fn sixtieths(tens: u8, ones: u8) -> Option<i32> {
    pair(tens, ones).filter(|&count| count < 60).map(i32::from)
}

#[inline(always)]
fn pair(tens: u8, ones: u8) -> Option<u8> {
    let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
    (tens < 10 && ones < 10).then(|| tens * 10 + ones)
}
