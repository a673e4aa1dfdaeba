//! The loops over a column's cells in their most common forms.

use parqodec::Values;
use parqodec::encodings::marks::Numeral;

use super::cells::Cells;
use super::kind::Kind;
use super::scanner::Span;
use crate::infer::is_odd_timestamp;
use crate::parse::{parse_bool, parse_date, parse_timestamp};

/// Each is exact as a double.
const POWERS: [f64; 16] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
];
/// A double keeps the digits of any smaller integer, wherever the point is.
const KEPT_BY_DOUBLE: u64 = 1_000_000_000_000_000;

/// Sets the level of each row, and the spans of the cells that are not empty, without their
/// quotes. Returns the number of those, or `None` if one may have quotes inside.
#[inline(never)]
pub(super) fn locate(
    cells: &Cells<'_>,
    position: u32,
    keeps_empty: bool,
    levels: &mut [u8],
    spans: &mut [Span],
) -> Option<usize> {
    let (text, mut count) = (cells.text.as_bytes(), 0_usize);
    let rows = cells.scanner.column(position).zip(levels);
    let mut put = |span: Span, is_present: bool, level: &mut u8| {
        if let Some(slot) = spans.get_mut(count) {
            *slot = span;
        }
        *level = is_present.into();
        count = count.wrapping_add(is_present.into());
    };
    if !cells.scanner.has_quotes() {
        rows.for_each(|(span, level)| put(span, span[1] > 0, level));
        return Some(count);
    }
    let mut has_quotes = false;
    for ([start, length], level) in rows {
        let is_quoted = (length > 0) & (text.get(start as usize) == Some(&b'"'));
        let quotes = u32::from(is_quoted);
        let span = [start.wrapping_add(quotes), length.wrapping_sub(quotes << 1)];
        has_quotes |= is_quoted;
        put(span, (span[1] > 0) | is_quoted & keeps_empty, level);
    }
    (!has_quotes || !cells.scanner.has_inner_quotes()).then_some(count)
}

/// Appends values up to the first that has none of the forms which suit a column whether its type
/// was inferred or not. Returns their number. Numbers come with their `numerals`.
#[inline(never)]
pub(super) fn push_plain(
    kind: Kind,
    text: &str,
    spans: &[Span],
    numerals: &[Numeral],
    values: &mut Values,
) -> usize {
    let cell = |[start, length]: Span| {
        text.as_bytes()
            .get(start as usize..)?
            .get(..length as usize)
    };
    match (kind, values) {
        (Kind::Text, Values::ByteArray(all)) => {
            (all.extend_from_spans(text, spans)).map_or(0, |()| spans.len())
        }
        // Both operands are exact, so the quotient is rounded once.
        (Kind::Double, Values::Double(all)) => push_while(all, numerals, |numeral| {
            let (unscaled, scale) = numeral.get()?;
            let power = POWERS.get(usize::from(scale))?;
            (unscaled.unsigned_abs() < KEPT_BY_DOUBLE).then(|| unscaled as f64 / power)
        }),
        (Kind::Scaled { scale, min, max }, values) => {
            let scaled = |numeral: Numeral| {
                let number = match numeral.get()? {
                    (number, own) if scale == own.into() => number,
                    (number, own) => {
                        number.checked_mul(10_i64.checked_pow(scale.checked_sub(own.into())?)?)?
                    }
                };
                (min..=max).contains(&number).then_some(number)
            };
            match values {
                Values::Int64(all) => push_while(all, numerals, scaled),
                Values::Int32(all) => push_while(all, numerals, |it| Some(scaled(it)? as i32)),
                _ => 0,
            }
        }
        (Kind::Date, Values::Int32(all)) => push_while(all, spans, |span| {
            Some(parse_date(cell(span).filter(|it| it.len() == 10)?)? as i32)
        }),
        (Kind::Timestamp { unit, utc }, Values::Int64(all)) => push_while(all, spans, |span| {
            let moment = parse_timestamp(cell(span).filter(|it| !is_odd_timestamp(it))?)?;
            moment.count(unit).filter(|_| moment.zone.is_some() == utc)
        }),
        (Kind::Boolean, Values::Boolean(all)) => {
            let before = all.len();
            for truth in spans.iter().map_while(|&span| parse_bool(cell(span)?)) {
                all.push(truth);
            }
            all.len().saturating_sub(before)
        }
        _ => 0,
    }
}

#[inline(always)]
fn push_while<I: Copy, T>(all: &mut Vec<T>, items: &[I], parse: impl Fn(I) -> Option<T>) -> usize {
    // A local keeps its length in a register.
    let (before, mut local) = (all.len(), std::mem::take(all));
    for value in items.iter().map_while(|&item| parse(item)) {
        local.push(value);
    }
    *all = local;
    all.len().saturating_sub(before)
}
