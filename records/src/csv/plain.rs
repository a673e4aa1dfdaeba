//! The loops over a column's cells in their most common forms.

use std::ops::RangeInclusive;

use parqodec::Values;
use parqodec::encodings::marks::Numeral;

use super::cells::Cells;
use super::notation::Spelling;
use super::scanner::Span;
use crate::infer::plain_timestamp;
use crate::parse::{Form, parse_bool, parse_date};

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
    levels: &mut [u8],
    spans: &mut Vec<Span>,
) -> Option<usize> {
    // Each of these loops is simple enough to keep its state in registers, or to be vectorised.
    spans.clear();
    spans.extend(cells.scanner.column(position));
    let mut count = 0_u32;
    for (level, &[_, length]) in levels.iter_mut().zip(&*spans) {
        *level = (length > 0).into();
        count = count.wrapping_add((length > 0).into());
    }
    let count = count as usize;
    if count < levels.len() {
        drop_empty(levels, spans);
    }
    let (text, spans) = (cells.text.as_bytes(), spans.get_mut(..count)?);
    let is_quoted = |[start, _]: Span| text.get(start as usize) == Some(&b'"');
    if cells.scanner.has_quotes() && spans.iter().any(|&span| is_quoted(span)) {
        if cells.scanner.has_inner_quotes() {
            return None;
        }
        for span in spans {
            let quotes = u32::from(is_quoted(*span));
            *span = [
                span[0].wrapping_add(quotes),
                span[1].wrapping_sub(quotes << 1),
            ];
        }
    }
    Some(count)
}

/// Moves the spans whose level is 1 to the front.
fn drop_empty(levels: &[u8], spans: &mut [Span]) {
    let mut kept = 0_usize;
    for (levels, first) in levels.chunks(64).zip((0_usize..).step_by(64)) {
        let mut present = (levels.iter()).rfold(0, |bits, &level| bits << 1 | u64::from(level));
        while present != 0 {
            let span = spans
                .get(first | present.trailing_zeros() as usize)
                .copied();
            if let (Some(span), Some(slot)) = (span, spans.get_mut(kept)) {
                *slot = span;
            }
            (kept, present) = (kept.wrapping_add(1), present & present.wrapping_sub(1));
        }
    }
}

/// Appends values up to the first that has none of the forms which suit a column whether its type
/// was inferred or not. Returns their number. Numbers come with their `numerals`.
#[inline(never)]
pub(super) fn push_plain(
    form: Form,
    barred: u16,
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
    match (form, values) {
        (Form::Text, Values::ByteArray(all)) => {
            (all.extend_from_spans(text, spans)).map_or(0, |()| spans.len())
        }
        // Both operands are exact, so the quotient is rounded once.
        (Form::Float { .. }, Values::Double(all)) => push_while(all, numerals, |numeral| {
            let (unscaled, scale) = numeral.get()?;
            let power = POWERS.get(usize::from(scale))?;
            (unscaled.unsigned_abs() < KEPT_BY_DOUBLE
                && !Spelling::may_have(barred, unscaled, scale))
            .then(|| unscaled as f64 / power)
        }),
        (Form::Integer { min, max }, values) => push_scaled(
            numerals,
            0,
            min..=max.try_into().unwrap_or(i64::MAX),
            values,
        ),
        (Form::Decimal { precision, scale }, values) => {
            let max = 10_i64.saturating_pow(precision).saturating_sub(1);
            push_scaled(numerals, scale, max.saturating_neg()..=max, values)
        }
        (Form::Date, Values::Int32(all)) => push_while(all, spans, |span| {
            Some(parse_date(cell(span).filter(|it| it.len() == 10)?)? as i32)
        }),
        (Form::Timestamp { unit, utc }, Values::Int64(all)) => {
            push_while(all, spans, |span| plain_timestamp(cell(span)?, unit, utc))
        }
        (Form::Boolean, Values::Boolean(all)) => {
            let before = all.len();
            for truth in spans.iter().map_while(|&span| parse_bool(cell(span)?)) {
                all.push(truth);
            }
            all.len().saturating_sub(before)
        }
        _ => 0,
    }
}

/// For an integer, or a decimal in one.
fn push_scaled(
    numerals: &[Numeral],
    scale: u32,
    range: RangeInclusive<i64>,
    values: &mut Values,
) -> usize {
    let scaled = |numeral: Numeral| {
        let number = match numeral.get()? {
            (number, own) if scale == own.into() => number,
            (number, own) => {
                number.checked_mul(10_i64.checked_pow(scale.checked_sub(own.into())?)?)?
            }
        };
        (*range.start()..=*range.end())
            .contains(&number)
            .then_some(number)
    };
    match values {
        Values::Int64(all) => push_while(all, numerals, scaled),
        Values::Int32(all) => push_while(all, numerals, |it| Some(scaled(it)? as i32)),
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
