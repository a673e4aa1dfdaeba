//! From the cells at one position of some rows to the batch of a flat column.

use parqodec::schema::{Column, LogicalType, PhysicalType, TimeUnit};
use parqodec::{Batch, Values};

use super::DecimalMark;
use super::cells::{Cell, Cells, trim};
use super::notation::{Notation, respell_date};
use super::scanner::Span;
use super::short_number::ShortNumber;
use super::tally::Tally;
use crate::infer::Scalar;
use crate::parse::{Misfit, ValueParser, parse_date, parse_timestamp};
use crate::text::may_be_empty;

pub(super) const REQUIRED: &str = "the cell is null, but the field is required";

/// What a column holds, as far as that decides how its cells are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Text,
    /// Bytes or JSON, where `""` is not null.
    Bytes,
    /// An integer, or a decimal in one, within these bounds.
    Scaled {
        scale: u32,
        min: i64,
        max: i64,
    },
    Double,
    OtherNumber,
    Date,
    Timestamp {
        unit: TimeUnit,
        utc: bool,
    },
    OtherTemporal,
    Other,
}

impl Kind {
    fn of(column: &Column) -> Self {
        use {LogicalType as L, PhysicalType as P};
        let integer = |bits: u8, signed: bool| {
            let max = (u64::MAX >> 64_u8.saturating_sub(bits) >> u8::from(signed))
                .min(i64::MAX as u64) as i64;
            let min = if signed { !max } else { 0 };
            Self::Scaled { scale: 0, min, max }
        };
        match (column.logical_type(), column.physical_type()) {
            (Some(L::Null), _) => Self::Other,
            (Some(L::Json), _) => Self::Bytes,
            _ if column.is_text() => Self::Text,
            _ if may_be_empty(column) => Self::Bytes,
            (Some(&L::Integer { bits, signed }), _) => integer(bits, signed),
            (Some(&L::Decimal { precision, scale }), P::Int32 | P::Int64) => {
                let max = 10_i64.saturating_pow(precision).saturating_sub(1);
                let min = max.saturating_neg();
                Self::Scaled { scale, min, max }
            }
            (Some(L::Decimal { .. } | L::Float16), _) | (_, P::Float) => Self::OtherNumber,
            (Some(L::Date), _) => Self::Date,
            (Some(&L::Timestamp { unit, utc }), _) => Self::Timestamp { unit, utc },
            (Some(L::Time { .. }), _) | (_, P::Int96) => Self::OtherTemporal,
            (_, P::Int32) => integer(32, true),
            (_, P::Int64) => integer(64, true),
            (_, P::Double) => Self::Double,
            _ => Self::Other,
        }
    }

    fn is_number(self) -> bool {
        matches!(self, Self::Scaled { .. } | Self::Double | Self::OtherNumber)
    }

    fn is_temporal(self) -> bool {
        matches!(
            self,
            Self::Date | Self::Timestamp { .. } | Self::OtherTemporal
        )
    }
}

/// Memory that all columns share.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    spans: Vec<Span>,
    text: String,
}

/// A cell that does not suit its column.
#[derive(Debug)]
pub(super) struct BadCell {
    /// Where it starts.
    pub(super) at: u32,
    pub(super) cause: String,
}

#[derive(Clone, Debug)]
pub(super) struct ColumnParser {
    kind: Kind,
    parser: ValueParser,
    is_optional: bool,
    notation: Notation,
    /// The values that its type was inferred from.
    inferred: Option<Scalar>,
}

impl ColumnParser {
    pub(super) fn new(column: &Column, notation: Notation, inferred: Option<Scalar>) -> Self {
        Self {
            kind: Kind::of(column),
            parser: ValueParser::new(column),
            is_optional: column.max_definition_level() > 0,
            notation,
            inferred,
        }
    }

    /// Appends the cells at `position` of a run, if none needs care to tell what text it holds.
    pub(super) fn push_run(
        &self,
        cells: &Cells<'_>,
        position: u32,
        batch: &mut Batch,
        scratch: &mut Scratch,
    ) -> Result<bool, BadCell> {
        let (levels, rows) = (batch.definition.len(), cells.scanner.rows.len());
        let Scratch { spans, text } = scratch;
        batch.definition.resize(levels.saturating_add(rows), 0);
        if spans.len() < rows {
            spans.resize(rows, [0, 0]);
        }
        let defined = batch.definition.get_mut(levels..).unwrap_or_default();
        let count = self.locate(cells, position, defined, spans);
        let count = count.filter(|&count| self.is_optional || count == rows);
        if count.is_none() || !self.is_optional {
            batch.definition.truncate(levels);
        }
        let Some(mut rest) = count.and_then(|count| spans.get(..count)) else {
            return Ok(false);
        };
        loop {
            let done = self.push_plain(cells.text, rest, &mut batch.values);
            let Some([span, others @ ..]) = rest.get(done..) else {
                return Ok(true);
            };
            let pushed = self.push_value(cells.slice(*span), &mut batch.values, text);
            pushed.map_err(|cause| BadCell { at: span[0], cause })?;
            rest = others;
        }
    }

    /// Sets each row's level, and the spans of the values. Returns their number.
    fn locate(
        &self,
        cells: &Cells<'_>,
        position: u32,
        levels: &mut [u8],
        spans: &mut [Span],
    ) -> Option<usize> {
        let (scanner, grid) = (&cells.scanner, cells.grid);
        if !grid.nulls.is_empty() || grid.syntax.is_padded {
            return None;
        }
        let (text, mut count) = (cells.text.as_bytes(), 0_usize);
        let rows = scanner.rows.iter().zip(levels);
        let mut put = |span: Span, is_present: bool, level: &mut u8| {
            if let Some(slot) = spans.get_mut(count) {
                *slot = span;
            }
            *level = is_present.into();
            count = count.wrapping_add(is_present.into());
        };
        let may_be_empty = matches!(self.kind, Kind::Text | Kind::Bytes);
        // A cell of spaces is null, unless it is text.
        let mut needs_care = false;
        let is_space = |at: u32| matches!(text.get(at as usize), Some(b' ' | b'\t' | 0xc2));
        if scanner.has_quotes() {
            let has_inner_quotes = scanner.has_inner_quotes();
            for (&row, level) in rows {
                let [start, length] = scanner.cell(row, position);
                let is_quoted = (length > 0) & (text.get(start as usize) == Some(&b'"'));
                let quotes = u32::from(is_quoted);
                let span = [start.wrapping_add(quotes), length.wrapping_sub(quotes << 1)];
                needs_care |= is_quoted & has_inner_quotes;
                needs_care |= !may_be_empty & (span[1] > 0) & is_space(span[0]);
                put(span, (span[1] > 0) | is_quoted & may_be_empty, level);
            }
        } else {
            for (&row, level) in rows {
                let span = scanner.cell(row, position);
                needs_care |= !may_be_empty && (span[1] > 0) & is_space(span[0]);
                put(span, span[1] > 0, level);
            }
        }
        (!needs_care).then_some(count)
    }

    /// Appends values up to the first that has none of the most common forms, which suit a column
    /// whether its type was inferred or not. Returns their number.
    fn push_plain(&self, text: &str, spans: &[Span], values: &mut Values) -> usize {
        let bytes = text.as_bytes();
        let mark = match self.notation.mark {
            Some(DecimalMark::Point) => b'.',
            Some(DecimalMark::Comma) => b',',
            None => b'0',
        };
        let cell = |[start, length]: Span| bytes.get(start as usize..)?.get(..length as usize);
        match (self.kind, values) {
            (Kind::Text, Values::ByteArray(all)) => all
                .extend_from_spans(text, spans)
                .map_or(0, |()| spans.len()),
            (Kind::Double, Values::Double(all)) => push_while(all, spans, |span| {
                ShortNumber::parse(bytes, span, mark)?.double()
            }),
            (Kind::Scaled { scale, min, max }, values) => {
                let parse = |span| {
                    let number = ShortNumber::parse(bytes, span, mark)?.scaled(scale)?;
                    (min..=max).contains(&number).then_some(number)
                };
                match values {
                    Values::Int64(all) => push_while(all, spans, parse),
                    Values::Int32(all) => push_while(all, spans, |span| Some(parse(span)? as i32)),
                    _ => 0,
                }
            }
            (Kind::Date, Values::Int32(all)) => push_while(all, spans, |span| {
                Some(parse_date(cell(span).filter(|it| it.len() == 10)?)? as i32)
            }),
            (Kind::Timestamp { unit, utc }, Values::Int64(all)) => push_while(all, spans, |span| {
                let moment = parse_timestamp(cell(span)?)?;
                moment.count(unit).filter(|_| moment.zone.is_some() == utc)
            }),
            _ => 0,
        }
    }

    /// Appends any cell.
    pub(super) fn push_cell(
        &self,
        cells: &Cells<'_>,
        cell: &Cell<'_>,
        batch: &mut Batch,
        scratch: &mut Scratch,
    ) -> Result<(), String> {
        let is_null = match self.kind {
            // Where null is impossible, an empty cell can only be an empty text.
            Kind::Text | Kind::Bytes => {
                !cell.is_quoted && self.is_optional && cells.is_null(&cell.text)
            }
            _ => cells.is_null(trim(&cell.text)),
        };
        if self.is_optional {
            batch.definition.push((!is_null).into());
        }
        match is_null {
            false => self.push_value(&cell.text, &mut batch.values, &mut scratch.text),
            true if self.is_optional => Ok(()),
            true => Err(REQUIRED.to_owned()),
        }
    }

    fn push_value(
        &self,
        text: &str,
        values: &mut Values,
        scratch: &mut String,
    ) -> Result<(), String> {
        let text = match self.kind {
            Kind::Text | Kind::Bytes => text,
            _ => trim(text),
        };
        let mut push = |text: &str| {
            let admits = |scalar: Scalar| scalar.admits(Scalar::of_text(text));
            let is_admitted = self.kind == Kind::Text || self.inferred.is_none_or(admits);
            is_admitted.then(|| self.parser.try_push(text, values))?
        };
        let pushed = match self.kind {
            kind if kind.is_number() => self.notation.number(text, scratch).and_then(push),
            kind if kind.is_temporal() => push(text).or_else(|| {
                respell_date(text, self.notation.order, scratch)?;
                push(scratch)
            }),
            _ => push(text),
        };
        pushed.ok_or_else(|| self.misfit(text))
    }

    #[cold]
    fn misfit(&self, text: &str) -> String {
        let mut tally = Tally::default();
        tally.add(text, &mut String::new());
        let is_respelled = tally.is_typed() && Scalar::of_text(text) == Scalar::Text;
        let is_unsure = self.notation.number(text, &mut String::new()).is_none();
        let advice = if !tally.is_typed() && !tally.is_text() && self.is_optional {
            format!("; if that means null, pass --null '{text}'")
        } else if self.kind.is_number() && (is_respelled || is_unsure) {
            "; to say what points and commas mean, pass --decimal-mark point or --decimal-mark comma".to_owned()
        } else if self.kind.is_temporal() && is_respelled {
            "; to say what comes first, pass --date-order dmy or --date-order mdy".to_owned()
        } else {
            String::new()
        };
        let misfit = match self.inferred {
            Some(scalar) => Misfit::new(
                format_args!("{}, as in the rows above", scalar.resolve()),
                text,
            ),
            None => Misfit::new(self.parser.needs(), text),
        };
        format!("{misfit}{advice}")
    }
}

#[inline(always)]
fn push_while<T: Copy + Default>(
    all: &mut Vec<T>,
    spans: &[Span],
    parse: impl Fn(Span) -> Option<T>,
) -> usize {
    for (count, &span) in spans.iter().enumerate() {
        match parse(span) {
            Some(value) => all.push(value),
            None => return count,
        }
    }
    spans.len()
}
