//! From the cells at one position of some rows to the batch of a flat column.

use parqodec::encodings::marks::{self, Numeral};
use parqodec::schema::Column;
use parqodec::{Batch, Values};

use super::DecimalMark;
use super::cells::{Cell, Cells, trim};
use super::notation::{Notation, Spelling, respell_date};
use super::plain::{locate, push_plain};
use super::scanner::Span;
use super::tally::Tally;
use crate::infer::Scalar;
use crate::parse::{Form, Misfit, ValueParser};

pub(super) const REQUIRED: &str = "the cell is null, but the field is required";

/// Memory that all columns share.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    spans: Vec<Span>,
    numerals: Vec<Numeral>,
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
    parser: ValueParser,
    is_optional: bool,
    notation: Notation,
    /// The values that its type was inferred from.
    inferred: Option<Scalar>,
}

impl ColumnParser {
    pub(super) fn new(column: &Column, mut notation: Notation, inferred: Option<Scalar>) -> Self {
        let parser = ValueParser::new(column);
        // An integer that is written `1.000` is hardly 1.
        if parser.form().is_integer() && !notation.has_groups {
            notation.mark.take_if(|mark| *mark == DecimalMark::Point);
        }
        Self {
            parser,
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
        let (grid, rows, form) = (cells.grid, cells.scanner.rows.len(), self.parser.form());
        // Other words for null are caught when they fail to be values.
        let may_be_value = |null: &String| {
            form.is_verbatim() || form == Form::Boolean || null.contains(char::is_numeric)
        };
        if grid.syntax.is_padded || grid.nulls.iter().any(may_be_value) {
            return Ok(false);
        }
        let Scratch {
            spans,
            numerals,
            text,
        } = scratch;
        let first = batch.definition.len();
        batch.definition.resize(first.saturating_add(rows), 0);
        let levels = batch.definition.get_mut(first..).unwrap_or_default();
        let count = locate(cells, position, levels, spans);
        let count = count.filter(|&count| self.is_optional || count == rows);
        if count.is_none() || !self.is_optional {
            batch.definition.truncate(first);
        }
        let Some(spans) = count.and_then(|count| spans.get(..count)) else {
            return Ok(false);
        };
        numerals.clear();
        if form.is_number() {
            let mark = match self.notation.mark {
                Some(DecimalMark::Point) => b'.',
                Some(DecimalMark::Comma) => b',',
                None => b'0',
            };
            marks::numerals(cells.text.as_bytes(), spans, mark, numerals);
        }
        let mut levels = batch
            .definition
            .iter_mut()
            .skip(first)
            .filter(|it| **it == 1);
        let (mut spans, mut numerals) = (spans, &numerals[..]);
        loop {
            let done = push_plain(
                form,
                self.notation.barred,
                cells.text,
                spans,
                numerals,
                &mut batch.values,
            );
            let Some([span, others @ ..]) = spans.get(done..) else {
                return Ok(true);
            };
            let cell = cells.slice(*span);
            let pushed = match levels.nth(done) {
                _ if form.is_verbatim() || !cells.is_null(trim(cell)) => {
                    self.push_value(cell, &mut batch.values, text)
                }
                Some(level) => {
                    *level = 0;
                    Ok(())
                }
                None => Err(REQUIRED.to_owned()),
            };
            pushed.map_err(|cause| BadCell { at: span[0], cause })?;
            spans = others;
            numerals = numerals.get(done.saturating_add(1)..).unwrap_or_default();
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
        let is_null = match self.parser.form().is_verbatim() {
            // Where null is impossible, an empty cell can only be an empty text.
            true => {
                let is_null = match cell.is_quoted {
                    true => cell.text.is_empty() && cells.grid.nulls.iter().any(String::is_empty),
                    false => cells.is_null(&cell.text),
                };
                is_null && self.is_optional
            }
            false => cells.is_null(trim(&cell.text)),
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
        let form = self.parser.form();
        let text = if form.is_verbatim() { text } else { trim(text) };
        let mut push = |text: &str| {
            let admits = |scalar: Scalar| scalar.admits(Scalar::of_text(text));
            let is_admitted = form == Form::Text || self.inferred.is_none_or(admits);
            is_admitted.then(|| self.parser.try_push(text, values))?
        };
        let pushed = match form {
            _ if self.is_like_barred_version(text) => None,
            _ if form.is_number() => self.notation.number(text, scratch).and_then(push),
            _ if form.is_temporal() => push(text).or_else(|| {
                respell_date(text, self.notation.order, scratch)
                    .filter(|it| !it.has(self.notation.barred))?;
                push(scratch)
            }),
            _ => push(text),
        };
        pushed.ok_or_else(|| self.misfit(text))
    }

    fn is_like_barred_version(&self, text: &str) -> bool {
        let barred = self.notation.barred & Spelling::VERSION;
        barred != 0 && Spelling::of_plain(text).has(barred)
    }

    #[cold]
    fn misfit(&self, text: &str) -> String {
        let (form, mut tally) = (self.parser.form(), Tally::default());
        tally.add(text, &mut String::new());
        let is_respelled = tally.is_typed() && Scalar::of_text(text) == Scalar::Text;
        let is_unsure = self.notation.number(text, &mut String::new()).is_none();
        let advice = if tally.null_words != 0 && self.is_optional {
            format!("; if that means null, pass --null '{text}'")
        } else if self.is_like_barred_version(text) && tally.is_typed() {
            "; the column may hold versions such as 1.1 and 1.10, so for numbers, pass --decimal-mark point".to_owned()
        } else if form.is_hex() {
            "; for text, give the field (STRING) or convertedtype=UTF8".to_owned()
        } else if form.is_number() && is_unsure && self.notation.has_groups {
            let other = match self.notation.mark {
                Some(DecimalMark::Comma) => "point",
                _ => "comma",
            };
            format!("; if its decimal mark is a {other}, pass --decimal-mark {other}")
        } else if form.is_number() && (is_respelled || is_unsure) {
            "; to say what points and commas mean, pass --decimal-mark point or --decimal-mark comma".to_owned()
        } else if form.is_temporal() && is_respelled {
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
