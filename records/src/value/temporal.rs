//! Dates and times in ISO 8601. Calendar libraries stop at years that stored integers exceed.

use parqodec::schema::TimeUnit;

use super::digits::{write_integer, write_padded};

const SECONDS_PER_DAY: i64 = 86_400;
const NANOS_PER_SECOND: i64 = 1_000_000_000;

/// A time of day, such as `13:05:09.250Z`.
///
/// One that lies outside a day keeps its value, with a sign or with hours from 24 up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time {
    /// The units since midnight.
    pub count: i64,
    /// What is counted, which sets the digits of the fraction.
    pub unit: TimeUnit,
    /// Whether it is adjusted to UTC, and so ends in `Z`.
    pub utc: bool,
}

/// A date with a time, such as `2024-01-01T20:34:56.123Z`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp {
    /// Whole seconds from 1970-01-01 00:00, rounded down.
    pub seconds: i64,
    /// The nanoseconds past those.
    pub nanos: u32,
    /// The stored precision, which sets the digits of the fraction.
    pub unit: TimeUnit,
    /// Whether it is adjusted to UTC, and so ends in `Z`.
    pub utc: bool,
}

/// A duration in three independent parts, such as `P14M3DT0.500S`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    /// Months.
    pub months: u32,
    /// Days.
    pub days: u32,
    /// Milliseconds.
    pub millis: u32,
}

impl Time {
    pub(super) fn write(self, out: &mut Vec<u8>) {
        if self.count < 0 {
            out.push(b'-');
        }
        let (count, per_second) = (self.count.unsigned_abs(), per_second(self.unit) as u64);
        let nanos = count % per_second * (NANOS_PER_SECOND as u64 / per_second);
        write_clock(count / per_second, nanos, self.unit, self.utc, out);
    }
}

impl Timestamp {
    /// `count` units from 1970-01-01 00:00.
    #[inline]
    pub fn new(count: i64, unit: TimeUnit, utc: bool) -> Self {
        let per_second = per_second(unit);
        Self {
            seconds: count.div_euclid(per_second),
            nanos: (count.rem_euclid(per_second) * (NANOS_PER_SECOND / per_second)) as u32,
            unit,
            utc,
        }
    }

    /// An INT96: nanoseconds within a Julian day, then that day. It does not say its zone.
    pub fn from_int96(bytes: [u8; 12]) -> Self {
        let nanos = parqodec::select::int96_nanos(bytes);
        Self {
            seconds: nanos.div_euclid(NANOS_PER_SECOND.into()) as i64,
            nanos: nanos.rem_euclid(NANOS_PER_SECOND.into()) as u32,
            unit: TimeUnit::Nanos,
            utc: false,
        }
    }

    pub(super) fn write(self, out: &mut Vec<u8>) {
        write_date(self.seconds.div_euclid(SECONDS_PER_DAY), out);
        out.push(b'T');
        let seconds = self.seconds.rem_euclid(SECONDS_PER_DAY).cast_unsigned();
        write_clock(seconds, self.nanos.into(), self.unit, self.utc, out);
    }
}

impl Interval {
    pub(super) fn from_le_bytes(bytes: &[u8]) -> Option<Self> {
        let (&[months, days, millis], []) = bytes.as_chunks() else {
            return None;
        };
        Some(Self {
            months: u32::from_le_bytes(months),
            days: u32::from_le_bytes(days),
            millis: u32::from_le_bytes(millis),
        })
    }

    pub(super) fn write(self, out: &mut Vec<u8>) {
        let seconds = self.millis / 1000;
        for (before, number) in [("P", self.months), ("M", self.days), ("DT", seconds)] {
            out.extend_from_slice(before.as_bytes());
            write_integer(number, out);
        }
        out.push(b'.');
        write_padded::<3>((self.millis % 1000).into(), out);
        out.push(b'S');
    }
}

#[inline]
fn per_second(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Millis => 1000,
        TimeUnit::Micros => 1_000_000,
        TimeUnit::Nanos => NANOS_PER_SECOND,
    }
}

fn write_clock(seconds: u64, nanos: u64, unit: TimeUnit, utc: bool, out: &mut Vec<u8>) {
    for (part, after) in [
        (seconds / 3600, b':'),
        (seconds / 60 % 60, b':'),
        (seconds % 60, b'.'),
    ] {
        write_padded::<2>(part, out);
        out.push(after);
    }
    match unit {
        TimeUnit::Millis => write_padded::<3>(nanos / 1_000_000, out),
        TimeUnit::Micros => write_padded::<6>(nanos / 1000, out),
        TimeUnit::Nanos => write_padded::<9>(nanos, out),
    }
    if utc {
        out.push(b'Z');
    }
}

/// A year outside 0 to 9999 gets a sign, as in ISO 8601's expanded form.
pub(super) fn write_date(days: i64, out: &mut Vec<u8>) {
    let (year, month, day) = gregorian(days);
    match year {
        ..0 => out.push(b'-'),
        10_000.. => out.push(b'+'),
        _ => {}
    }
    write_padded::<4>(year.unsigned_abs(), out);
    for part in [month, day] {
        out.push(b'-');
        write_padded::<2>(part.cast_unsigned(), out);
    }
}

/// The year, month and day. `days` from 1970 stay within 48 bits, so nothing overflows.
fn gregorian(days: i64) -> (i64, i64, i64) {
    const DAYS_IN_400_YEARS: i64 = 146_097;
    const DAYS_IN_4_YEARS: i64 = 1461;
    // Years that start in March end with their leap day. Counted in quarter days, all centuries
    // are then equally long, and so are all years of a century.
    let since_march_of_year_0 = days + 719_468;
    let quarters = 4 * since_march_of_year_0 + 3;
    let century = quarters.div_euclid(DAYS_IN_400_YEARS);
    let quarters = quarters.rem_euclid(DAYS_IN_400_YEARS) | 3;
    let year = 100 * century + quarters / DAYS_IN_4_YEARS;
    let day_of_year = quarters % DAYS_IN_4_YEARS / 4;
    // From March on, every five months have 153 days.
    let fifths = 5 * day_of_year + 2;
    let day = fifths % 153 / 5 + 1;
    match fifths / 153 + 3 {
        month @ ..=12 => (year, month, day),
        month => (year + 1, month - 12, day),
    }
}
