//! Dates and times in ISO 8601. Calendar libraries stop at years that stored integers exceed.

use parqodec::schema::TimeUnit;

use super::TextSink;
use super::digits::{write_padded, write_pairs, write_unsigned};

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
    pub(super) fn write(self, out: &mut impl TextSink) {
        out.append_if(self.count < 0, b'-');
        let (count, per_second) = (self.count.unsigned_abs(), per_second(self.unit) as u64);
        let nanos = count % per_second * (NANOS_PER_SECOND as u64 / per_second);
        write_clock(count / per_second, nanos, self.unit, self.utc, out);
    }
}

impl Timestamp {
    /// `count` units from 1970-01-01 00:00.
    #[inline]
    pub fn new(count: i64, unit: TimeUnit, utc: bool) -> Self {
        let new = |unit| Self {
            seconds: count.div_euclid(per_second(unit)),
            nanos: (count.rem_euclid(per_second(unit)) * (NANOS_PER_SECOND / per_second(unit)))
                as u32,
            unit,
            utc,
        };
        // A division by a constant becomes a multiplication.
        match unit {
            TimeUnit::Millis => new(TimeUnit::Millis),
            TimeUnit::Micros => new(TimeUnit::Micros),
            TimeUnit::Nanos => new(TimeUnit::Nanos),
        }
    }

    /// An INT96: nanoseconds within a Julian day, then that day. It does not say its zone.
    pub fn from_int96(bytes: [u8; 12]) -> Self {
        let nanos = parqodec::mapping::int96_nanos(bytes);
        Self {
            seconds: nanos.div_euclid(NANOS_PER_SECOND.into()) as i64,
            nanos: nanos.rem_euclid(NANOS_PER_SECOND.into()) as u32,
            unit: TimeUnit::Nanos,
            utc: false,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn write(self, out: &mut impl TextSink) {
        write_date(self.seconds.div_euclid(SECONDS_PER_DAY), out);
        out.append(b"T");
        let seconds = self.seconds.rem_euclid(SECONDS_PER_DAY).cast_unsigned();
        write_clock(seconds, self.nanos.into(), self.unit, self.utc, out);
    }
}

impl Interval {
    pub(super) fn to_le_bytes(self) -> [[u8; 4]; 3] {
        [self.months, self.days, self.millis].map(u32::to_le_bytes)
    }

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

    pub(super) fn write(self, out: &mut impl TextSink) {
        let seconds = self.millis / 1000;
        for (before, number) in [("P", self.months), ("M", self.days), ("DT", seconds)] {
            out.append(before.as_bytes());
            write_unsigned(number.into(), out);
        }
        out.append(b".");
        write_padded((self.millis % 1000).into(), 3, out);
        out.append(b"S");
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

#[cfg_attr(not(debug_assertions), inline(always))]
fn write_clock(seconds: u64, nanos: u64, unit: TimeUnit, utc: bool, out: &mut impl TextSink) {
    write_padded(seconds / 3600, 2, out);
    let rest = (seconds % 3600) as u32;
    write_pairs(b':', rest / 60, rest % 60, out);
    out.append(b".");
    match unit {
        TimeUnit::Millis => write_padded(nanos / 1_000_000, 3, out),
        TimeUnit::Micros => write_padded(nanos / 1000, 6, out),
        TimeUnit::Nanos => write_padded(nanos, 9, out),
    }
    if utc {
        out.append(b"Z");
    }
}

/// A year outside 0 to 9999 gets a sign, as in ISO 8601's expanded form.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn write_date(days: i64, out: &mut impl TextSink) {
    let (year, [month, day]) = gregorian(days);
    match year {
        ..0 => out.append(b"-"),
        10_000.. => out.append(b"+"),
        _ => {}
    }
    write_padded(year.unsigned_abs(), 4, out);
    write_pairs(b'-', month.into(), day.into(), out);
}

/// The month and day of each day of a year that starts in March.
static DAYS_FROM_MARCH: [[u8; 2]; 366] = {
    let (mut table, mut day) = ([[0; 2]; 366], 0);
    while day < table.len() {
        // From March on, every five months have 153 days.
        let fifths = 5 * day + 2;
        table[day] = [
            ((fifths / 153 + 2) % 12 + 1) as u8,
            (fifths % 153 / 5 + 1) as u8,
        ];
        day += 1;
    }
    table
};

/// The year, month and day. `days` from 1970 stay within 48 bits, so nothing overflows.
#[inline]
fn gregorian(days: i64) -> (i64, [u8; 2]) {
    const DAYS_IN_400_YEARS: u64 = 146_097;
    const DAYS_IN_4_YEARS: u32 = 1461;
    /// Counting from so many cycles of 400 years earlier, no division has to mind a sign.
    const CYCLES: i64 = 1 << 32;
    // Years that start in March end with their leap day. Counted in quarter days, all centuries
    // are then equally long, and so are all years of a century.
    let since_march = days + 719_468 + CYCLES * DAYS_IN_400_YEARS.cast_signed();
    let quarters = 4 * since_march.cast_unsigned() + 3;
    let century = (quarters / DAYS_IN_400_YEARS).cast_signed() - 4 * CYCLES;
    let quarters = (quarters % DAYS_IN_400_YEARS) as u32 | 3;
    let year = 100 * century + i64::from(quarters / DAYS_IN_4_YEARS);
    let day_of_year = quarters % DAYS_IN_4_YEARS / 4;
    let is_next_year = day_of_year >= 306;
    (
        year + i64::from(is_next_year),
        DAYS_FROM_MARCH[day_of_year as usize],
    )
}
