//! The types of other crates, each behind its feature.

#[cfg(any(feature = "chrono", feature = "jiff", feature = "time"))]
mod calendar {
    pub(super) use parqodec::schema::LogicalType;
    use parqodec::schema::TimeUnit;

    pub(super) use super::super::logical::{logical, timestamp, timestamp_type};
    pub(super) use crate::LogicalValue;
    use crate::Time;
    use crate::parse::DAY;
    use crate::value::stored::to_integer;

    const SECOND: i64 = 1_000_000_000;
    pub(super) const TIME: LogicalType = LogicalType::Time {
        unit: TimeUnit::Nanos,
        utc: false,
    };

    /// `None` for a leap second, which would read as the next one.
    #[inline]
    pub(super) fn time(seconds: i64, nanos: i64) -> Option<LogicalValue<'static>> {
        (nanos < SECOND).then_some(LogicalValue::Time(Time {
            count: seconds * SECOND + nanos,
            unit: TimeUnit::Nanos,
            utc: false,
        }))
    }

    /// The seconds and nanoseconds of a time that lies within a day.
    #[inline]
    pub(super) fn clock(value: LogicalValue<'_>) -> Option<(u32, u32)> {
        let nanos = i64::try_from(to_integer(value, Some(&TIME))?).ok()?;
        ((0..DAY).contains(&nanos)).then_some(((nanos / SECOND) as u32, (nanos % SECOND) as u32))
    }
}

#[cfg(feature = "chrono")]
mod of_chrono {
    use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Timelike, Utc};

    use super::calendar::*;

    logical! {
        NaiveDate: LogicalType::Date,
            |it| LogicalValue::Date(it.to_epoch_days()),
            |LogicalValue::Date(days)| Self::from_epoch_days(days);
        NaiveTime: TIME,
            |it| time(it.num_seconds_from_midnight().into(), it.nanosecond().into())?,
            |value| {
                let (seconds, nanos) = clock(value)?;
                Self::from_num_seconds_from_midnight_opt(seconds, nanos)
            };
        NaiveDateTime: timestamp_type(false),
            |it| timestamp(it.and_utc().timestamp(), it.nanosecond()),
            |LogicalValue::Timestamp(it)| {
                Some(DateTime::from_timestamp(it.seconds, it.nanos)?.naive_utc())
            };
        DateTime<Utc>: timestamp_type(true),
            |it| timestamp(it.timestamp(), it.nanosecond()),
            |LogicalValue::Timestamp(it)| Self::from_timestamp(it.seconds, it.nanos);
    }
}

#[cfg(feature = "jiff")]
mod of_jiff {
    use jiff::civil::{self, Date, DateTime, Time};
    use jiff::{SignedDuration, Timestamp};

    use super::calendar::*;

    const EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

    /// The parts of a negative duration are both negative.
    #[inline]
    fn since_epoch(duration: SignedDuration) -> LogicalValue<'static> {
        let nanos = duration.subsec_nanos();
        let seconds = duration.as_secs() - i64::from(nanos < 0);
        timestamp(seconds, nanos.rem_euclid(1_000_000_000).cast_unsigned())
    }

    logical! {
        Date: LogicalType::Date,
            |it| LogicalValue::Date((it.duration_since(EPOCH.date()).as_hours() / 24) as i32),
            |LogicalValue::Date(days)| {
                EPOCH.date().checked_add(SignedDuration::from_hours(24 * i64::from(days))).ok()
            };
        Time: TIME,
            |it| time(it.duration_since(Self::MIN).as_secs(), it.subsec_nanosecond().into())?,
            |value| {
                let (seconds, nanos) = clock(value)?;
                Self::MIN.checked_add(SignedDuration::new(seconds.into(), nanos.cast_signed())).ok()
            };
        DateTime: timestamp_type(false),
            |it| since_epoch(it.duration_since(EPOCH)),
            |LogicalValue::Timestamp(it)| {
                EPOCH.checked_add(SignedDuration::new(it.seconds, it.nanos.cast_signed())).ok()
            };
        Timestamp: timestamp_type(true),
            |it| since_epoch(it.as_duration()),
            |LogicalValue::Timestamp(it)| Self::new(it.seconds, it.nanos.cast_signed()).ok();
    }
}

#[cfg(feature = "time")]
mod of_time {
    use time::{Date, Duration, OffsetDateTime, PrimitiveDateTime, Time};

    use super::calendar::*;

    const EPOCH: i32 = OffsetDateTime::UNIX_EPOCH.to_julian_day();

    #[inline]
    fn instant(it: crate::Timestamp) -> Option<OffsetDateTime> {
        let whole = OffsetDateTime::from_unix_timestamp(it.seconds).ok()?;
        whole.replace_nanosecond(it.nanos).ok()
    }

    logical! {
        Date: LogicalType::Date,
            |it| LogicalValue::Date(it.to_julian_day() - EPOCH),
            |LogicalValue::Date(days)| Self::from_julian_day(days.checked_add(EPOCH)?).ok();
        Time: TIME,
            |it| time((it - Self::MIDNIGHT).whole_seconds(), it.nanosecond().into())?,
            |value| {
                let (seconds, nanos) = clock(value)?;
                Some(Self::MIDNIGHT + Duration::new(seconds.into(), nanos.cast_signed()))
            };
        PrimitiveDateTime: timestamp_type(false),
            |it| timestamp(it.assume_utc().unix_timestamp(), it.nanosecond()),
            |LogicalValue::Timestamp(it)| instant(it).map(|it| Self::new(it.date(), it.time()));
        OffsetDateTime: timestamp_type(true),
            |it| timestamp(it.unix_timestamp(), it.nanosecond()),
            |LogicalValue::Timestamp(it)| instant(it);
    }
}

#[cfg(feature = "uuid")]
mod of_uuid {
    use parqodec::schema::LogicalType;

    use super::super::logical::logical;
    use crate::LogicalValue;

    logical! {
        uuid::Uuid: LogicalType::Uuid,
            |it| LogicalValue::Uuid(it.into_bytes()),
            |value| match value {
                LogicalValue::Uuid(bytes) => Some(Self::from_bytes(bytes)),
                LogicalValue::Binary(bytes) => Self::from_slice(bytes).ok(),
                _ => None,
            };
    }
}

#[cfg(feature = "rust_decimal")]
mod of_rust_decimal {
    use parqodec::schema::LogicalType;

    use super::super::logical::logical;
    use crate::value::stored::to_integer;
    use crate::{Decimal, LogicalValue};

    logical! {
        rust_decimal::Decimal: LogicalType::Decimal { precision: 38, scale: 18 },
            |it| LogicalValue::Decimal(Decimal::new(it.mantissa(), it.scale())),
            |value| {
                let (mut unscaled, mut scale) = match value {
                    LogicalValue::Decimal(it) => (it.unscaled()?, it.scale()),
                    _ => (to_integer(value, None)?, 0),
                };
                // Zeros at the end make room for more digits before the point.
                loop {
                    match Self::try_from_i128_with_scale(unscaled, scale) {
                        Ok(decimal) => break Some(decimal),
                        Err(_) if unscaled == 0 => break Some(Self::ZERO),
                        Err(_) if unscaled % 10 != 0 => break None,
                        Err(_) => (unscaled, scale) = (unscaled / 10, scale.checked_sub(1)?),
                    }
                }
            };
    }
}
