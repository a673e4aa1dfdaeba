//! CSV is written here because the `csv` crate cannot quote an empty string and leave a null bare.

use std::io::Write;

use parqodec::schema::Column;
use parqodec::{Error, Result};

use super::LineFormat;
use super::cells::PIECE;
use super::escapes::{any_byte, escape_hidden};
use super::lines::Lines;
use super::workers::write_alone;
use crate::value::TextSink;
use crate::variant::JsonSink;
use crate::{LogicalValue, RowReader, ValueParser};

/// Where CSV is going. By default it is exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CsvWriteOptions {
    /// Puts `'` before anything but a number that a spreadsheet would take for a formula.
    pub spreadsheet: bool,
    /// Passes text through [`escape_hidden`].
    pub terminal: bool,
}

/// Writes a header and the rows, with errors as in [`write_json_lines`](crate::write_json_lines).
///
/// A null is an empty cell and an empty string is `""`. A list, map, struct or Variant is a cell
/// of JSON. Some readers skip blank lines, so if there is only one field, its nulls are `""`
/// too, unless it holds text or bytes.
///
/// ```
/// # use parqodec::{BatchRef, Reader, WriteOptions, Writer};
/// use parqodec_records::{CsvWriteOptions, RowReader, Selection, write_csv};
///
/// # let schema = "message m { optional int32 n; repeated int32 list; }".parse()?;
/// # let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// # let list = BatchRef::new(&[1, 2]).with_repetition(&[0, 1, 0]).with_definition(&[1, 1, 0]);
/// # writer.write(&[BatchRef::new(&[7]).with_definition(&[1, 0]), list])?;
/// # let reader = Reader::from_bytes(writer.finish()?)?;
/// let mut csv = Vec::new();
/// write_csv(RowReader::new(&reader, &Selection::default())?, &mut csv, CsvWriteOptions::default())?;
/// assert_eq!(csv, b"n,list\n7,\"[1,2]\"\n,\"[]\"\n");
/// # Ok::<(), parqodec::Error>(())
/// ```
pub fn write_csv(rows: RowReader, sink: impl Write, options: CsvWriteOptions) -> Result<()> {
    write_alone(rows, LineFormat::Csv(options), sink)
}

impl CsvWriteOptions {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn write_value(self, value: LogicalValue<'_>, out: &mut impl TextSink) {
        match value {
            LogicalValue::Null => {}
            LogicalValue::Text(text) => self.write_text(text, out),
            LogicalValue::Binary([]) => self.write_text("", out),
            // No other value has a comma or a quote.
            value => {
                if self.spreadsheet && is_sign_before_no_number(value) {
                    out.append(b"'");
                }
                value.put_text(out);
            }
        }
    }

    fn write_text(self, text: &str, out: &mut impl TextSink) {
        let text = match self.terminal {
            true => &escape_hidden(text),
            false => text,
        };
        let is_special = |b| (b == b',') | (b == b'"') | (b == b'\n') | (b == b'\r');
        // Spreadsheets also split at tabs and semicolons.
        if !(self.spreadsheet || text.is_empty() || any_byte(text, is_special)) {
            return out.append(text.as_bytes());
        }
        out.append(b"\"");
        if self.spreadsheet && may_be_formula(text) {
            out.append(b"\'");
        }
        write_doubling_quotes(text.as_bytes(), out);
        out.append(b"\"");
    }
}

/// Whether `""` is the cell of one of the column's values, and so cannot stand for a null.
pub(super) fn may_be_empty(column: &Column) -> bool {
    ValueParser::new(column).form().is_verbatim()
}

/// A cell that holds the JSON of a list, map, struct or Variant.
pub(super) struct JsonCell<'a, 'l> {
    /// The JSON that has not been added to the line yet.
    json: &'a mut Vec<u8>,
    lines: &'a mut Lines<'l>,
    /// Whether the line has the opening quote.
    is_open: bool,
}

impl<'a, 'l> JsonCell<'a, 'l> {
    /// Adds nothing to the line unless it grows large or is closed.
    pub(super) fn new(json: &'a mut Vec<u8>, lines: &'a mut Lines<'l>) -> Self {
        json.clear();
        Self {
            json,
            lines,
            is_open: false,
        }
    }

    pub(super) fn close(mut self) {
        self.flush();
        self.lines.buffer.push(b'"');
    }

    fn flush(&mut self) {
        self.lines.buffer.extend((!self.is_open).then_some(b'"'));
        write_doubling_quotes(self.json, &mut self.lines.buffer);
        self.json.clear();
        self.is_open = true;
    }
}

impl JsonSink for JsonCell<'_, '_> {
    type Error = Error;

    #[inline(always)]
    fn buffer(&mut self) -> &mut Vec<u8> {
        self.json
    }

    #[inline(always)]
    fn relieve(&mut self) -> Result<()> {
        if self.json.len() < PIECE {
            return Ok(());
        }
        self.flush();
        self.lines.relieve()
    }
}

#[inline(never)]
fn is_sign_before_no_number(value: LogicalValue<'_>) -> bool {
    if value.is_number() || matches!(value, LogicalValue::Binary(_)) {
        return false;
    }
    let mut first = First(None);
    value.put_text(&mut first);
    matches!(first.0, Some(b'+' | b'-'))
}

/// Keeps the first byte of a text.
struct First(Option<u8>);

impl TextSink for First {
    fn append(&mut self, bytes: &[u8]) {
        self.0 = self.0.or(bytes.first().copied());
    }

    fn append_first<const N: usize>(&mut self, block: &[u8; N], length: usize) {
        self.append(&block[..length]);
    }
}

fn may_be_formula(text: &str) -> bool {
    // Importers may trim a cell, and some take the full-width signs too.
    let trimmed = text.trim_start_matches(|c: char| c.is_whitespace() || c.is_control());
    text.starts_with(['\t', '\r', '\n'])
        || trimmed.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

fn write_doubling_quotes(text: &[u8], out: &mut impl TextSink) {
    for piece in text.split_inclusive(|&byte| byte == b'"') {
        out.append(piece);
        out.append_if(piece.ends_with(b"\""), b'"');
    }
}
