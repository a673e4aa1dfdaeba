//! CSV is written here because the `csv` crate cannot quote an empty string and leave a null bare.

use std::io::Write;

use parqodec::Result;

use super::escapes::{any_byte, escape_hidden};
use super::lines::Lines;
use crate::{Cell, Cells, LogicalValue, RowReader};

/// Where CSV is going. By default it is exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CsvOptions {
    /// Puts `'` before anything but a number that a spreadsheet would take for a formula.
    pub spreadsheet: bool,
    /// Passes text through [`escape_hidden`].
    pub terminal: bool,
}

/// Writes a header and the rows, with errors as in [`write_json_lines`](crate::write_json_lines).
///
/// A null is an empty cell and an empty string is `""`. A list, map, struct or Variant is a cell
/// of JSON.
///
/// ```
/// # use parqodec::{BatchRef, Reader, WriteOptions, Writer};
/// use parqodec_records::{CsvOptions, RowReader, Selection, write_csv};
///
/// # let schema = "message m { optional int32 n; repeated int32 list; }".parse()?;
/// # let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
/// # let list = BatchRef::new(&[1, 2]).with_repetition(&[0, 1, 0]).with_definition(&[1, 1, 0]);
/// # writer.write(&[BatchRef::new(&[7]).with_definition(&[1, 0]), list])?;
/// # let reader = Reader::from_bytes(writer.finish()?)?;
/// let mut csv = Vec::new();
/// write_csv(RowReader::new(&reader, &Selection::default())?, &mut csv, CsvOptions::default())?;
/// assert_eq!(csv, b"n,list\n7,\"[1,2]\"\n,\"[]\"\n");
/// # Ok::<(), parqodec::Error>(())
/// ```
pub fn write_csv(rows: RowReader, sink: impl Write, options: CsvOptions) -> Result<()> {
    let mut lines = Lines::new(sink);
    for (position, name) in rows.field_names().enumerate() {
        if position > 0 {
            lines.buffer.push(b',');
        }
        options.write_text(name, &mut lines.buffer);
    }
    lines.end_line()?;
    let mut cells = Cells::new(rows);
    lines.write_all(|lines| {
        let mut after_cell = false;
        cells.read(|cell| {
            if after_cell {
                lines.buffer.push(b',');
            }
            after_cell = !matches!(cell, Cell::Json { is_last: false, .. });
            options.write_cell(cell, &mut lines.buffer);
            lines.relieve()
        })
    })
}

impl CsvOptions {
    #[inline]
    fn write_cell(self, cell: Cell<'_>, out: &mut Vec<u8>) {
        match cell {
            Cell::Value(LogicalValue::Null) => {}
            Cell::Value(LogicalValue::Text(text)) => self.write_text(text, out),
            Cell::Value(LogicalValue::Binary([])) => self.write_text("", out),
            // No other value has a comma or a quote.
            Cell::Value(value) => {
                let start = out.len();
                value.write_text(out);
                if self.spreadsheet && matches!(out[start], b'+' | b'-') && !value.is_number() {
                    out.insert(start, b'\'');
                }
            }
            Cell::Json {
                text,
                is_first,
                is_last,
            } => {
                out.extend(is_first.then_some(b'"'));
                write_doubling_quotes(text, out);
                out.extend(is_last.then_some(b'"'));
            }
        }
    }

    #[inline]
    fn write_text(self, text: &str, out: &mut Vec<u8>) {
        let text = match self.terminal {
            true => &escape_hidden(text),
            false => text,
        };
        let is_special = |b| (b == b',') | (b == b'"') | (b == b'\n') | (b == b'\r');
        // Spreadsheets also split at tabs and semicolons.
        if !(self.spreadsheet || text.is_empty() || any_byte(text, is_special)) {
            return out.extend_from_slice(text.as_bytes());
        }
        out.push(b'"');
        if self.spreadsheet && may_be_formula(text) {
            out.push(b'\'');
        }
        write_doubling_quotes(text.as_bytes(), out);
        out.push(b'"');
    }
}

fn may_be_formula(text: &str) -> bool {
    // Importers may trim a cell, and some take the full-width signs too.
    let trimmed = text.trim_start_matches(|c: char| c.is_whitespace() || c.is_control());
    text.starts_with(['\t', '\r', '\n'])
        || trimmed.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

fn write_doubling_quotes(text: &[u8], out: &mut Vec<u8>) {
    for piece in text.split_inclusive(|&byte| byte == b'"') {
        out.extend_from_slice(piece);
        out.extend(piece.last().filter(|&&byte| byte == b'"'));
    }
}
