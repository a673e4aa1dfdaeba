//! Dates and times, placed exactly among a column's values.

use super::literal::Place;
use crate::parse::{Moment, parse_time, parse_timestamp};

const NO_ZONE: &str = "a time without a zone, because it is not adjusted to UTC";

/// A date, with or without a time, in a column that counts `unit` nanoseconds.
pub(super) fn timestamp(text: &str, unit: i64, utc: bool) -> Result<Place, &'static str> {
    const DATE: &str = "a date, such as '2024-02-29' or '2024-02-29 13:05:09.25'";
    let advice = || named_zone(text.split_once(['T', 't', ' '])?.1, utc);
    let moment = parse_timestamp(text.as_bytes()).ok_or_else(|| advice().unwrap_or(DATE))?;
    place(moment, unit, utc)
}

pub(super) fn time(text: &str, unit: i64, utc: bool) -> Result<Place, &'static str> {
    let moment = parse_time(text.as_bytes())
        .ok_or_else(|| named_zone(text, utc).unwrap_or("a time, such as '13:05:09.25'"))?;
    place(moment, unit, utc)
}

fn place(moment: Moment, unit: i64, utc: bool) -> Result<Place, &'static str> {
    if moment.zone.is_some() && !utc {
        return Err(NO_ZONE);
    }
    let (nanos, unit) = (moment.total_nanos(), unit.into());
    Ok(Place::new(
        nanos.div_euclid(unit),
        nanos.rem_euclid(unit) == 0 && !moment.has_more,
    ))
}

/// What a column needs instead of a `time` that has a word after its digits, such as UTC.
fn named_zone(time: &str, utc: bool) -> Option<&'static str> {
    let (digits, word) = time.split_at(time.find(char::is_alphabetic)?);
    (parse_time(digits.as_bytes()).is_some() && word.len() > 1).then_some(match utc {
        true => "a 24-hour time whose zone is Z or an offset such as +01:00, not a name",
        false => NO_ZONE,
    })
}
