//! The values that a column's annotation allows. A page gets one finding at most.

use parqodec::checks::Domain;
use parqodec::encodings::FixedArraysRef;
use parqodec::geospatial::find_off_globe;
use parqodec::schema::{Column, LogicalType, PhysicalType, TimeUnit};
use parqodec::{Value, ValuesRef};
use serde::de::IgnoredAny;

use super::Rule;
use super::bounds::Scale;
use super::report::{Notes, Quoted, note};
use super::tally::Tally;

pub(super) struct Allowed<'a> {
    column: &'a Column,
    domain: Domain,
    /// Whether a page's least and greatest value stand for all.
    by_extremes: bool,
    /// Whether the page's values have had their finding, or were checked in the dictionary.
    is_settled: bool,
}

impl<'a> Allowed<'a> {
    pub(super) fn new(column: &'a Column) -> Self {
        let domain = Domain::of(column);
        Self {
            by_extremes: matches!(domain, Domain::Range(..) | Domain::Digits(_))
                && column.physical_type() != PhysicalType::ByteArray,
            column,
            domain,
            is_settled: false,
        }
    }

    /// Readers check all the text of a dictionary, used or not.
    pub(super) fn check_entries(&mut self, entries: ValuesRef<'_>, notes: &mut Notes) {
        self.is_settled = !self.column.is_text();
        self.check_values(entries, notes);
    }

    pub(super) fn start_page(&mut self, is_keyed: bool) {
        self.is_settled = is_keyed && self.column.is_text();
    }

    pub(super) fn check_values(&mut self, values: ValuesRef<'_>, notes: &mut Notes) {
        if self.is_settled || self.by_extremes {
            return;
        }
        self.is_settled = !self.fits(values, notes);
        if let (false, ValuesRef::ByteArray(values)) = (self.is_settled, values) {
            let doubt = match self.column.logical_type() {
                Some(LogicalType::Json) => values.iter().find_map(doubt_of_json),
                Some(LogicalType::Geography { .. }) => values.iter().find_map(doubt_of_geography),
                _ => None,
            };
            if let Some(doubt) = doubt {
                self.is_settled = true;
                notes.add(Rule::DoubtfulValue, doubt);
            }
        }
    }

    pub(super) fn check_extremes(&self, tally: &Tally, scale: &Scale<'_>, notes: &mut Notes) {
        let Some((order, (min, max))) = scale.order.zip(tally.extremes.get()) else {
            return;
        };
        for value in [order.value(min), order.value(max)] {
            let fits = match value {
                _ if !self.by_extremes => self.is_in_day(value, notes),
                Value::Int32(number) => self.fits((&[number]).into(), notes),
                Value::Int64(number) => self.fits((&[number]).into(), notes),
                Value::Bytes(bytes) => FixedArraysRef::new(bytes.len(), bytes)
                    .is_ok_and(|value| self.fits(value.into(), notes)),
                _ => true,
            };
            if !fits {
                return;
            }
        }
    }

    fn fits(&self, values: ValuesRef<'_>, notes: &mut Notes) -> bool {
        let rule = if self.column.is_text() {
            Rule::Utf8
        } else {
            Rule::Domain
        };
        let checked = self.domain.check(values, self.column);
        checked
            .map_err(|error| notes.add(rule, error.cause()))
            .is_ok()
    }

    fn is_in_day(&self, value: Value<'_>, notes: &mut Notes) -> bool {
        let (time, unit) = match (value, self.column.logical_type()) {
            (Value::Int32(time), Some(LogicalType::Time { unit, .. })) => (time.into(), unit),
            (Value::Int64(time), Some(LogicalType::Time { unit, .. })) => (time, unit),
            _ => return true,
        };
        let day: i64 = match unit {
            TimeUnit::Millis => 86_400_000,
            TimeUnit::Micros => 86_400_000_000,
            TimeUnit::Nanos => 86_400_000_000_000,
        };
        // SQL has 24:00:00.
        let fits = (0..=day).contains(&time);
        if !fits {
            note!(
                notes,
                DoubtfulValue,
                "the time {time} in {unit} is not within a day"
            );
        }
        fits
    }
}

fn doubt_of_json(text: &[u8]) -> Option<String> {
    let parsed = serde_json::from_slice::<IgnoredAny>(text);
    parsed
        .is_err()
        .then(|| format!("{} is not JSON", Quoted(text)))
}

fn doubt_of_geography(shape: &[u8]) -> Option<String> {
    let [x, y] = find_off_globe(shape).ok()??;
    Some(format!("the vertex ({x:?} {y:?}) is not on the globe"))
}
