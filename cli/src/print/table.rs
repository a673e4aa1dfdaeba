use std::borrow::Cow;
use std::io::{self, Write};
use std::iter;

use parqodec_records::{LogicalValue, escape_hidden};
use unicode_width::UnicodeWidthStr;

/// Columns are measured over this many rows or cells at a time, and never get narrower.
const BLOCK_ROWS: usize = 1000;
const BLOCK_CELLS: usize = 100_000;
/// A wider cell pushes the rest of its row aside instead of widening its column.
const WIDEST: usize = 64;
const GAP: usize = 2;

/// Aligned columns, printed a block of rows at a time. All text is escaped.
pub(crate) struct Table<W> {
    out: W,
    columns: Vec<Column>,
    /// The text of the cells not yet printed, back to back.
    text: String,
    cells: Vec<Cell>,
    /// How many of the cells belong to complete rows.
    complete: usize,
}

#[derive(Clone, Default)]
struct Column {
    width: usize,
    has_numbers: bool,
}

struct Cell {
    length: usize,
    width: usize,
}

impl<W: Write> Table<W> {
    pub(crate) fn without_header(out: W, columns: usize) -> Self {
        Self {
            out,
            columns: vec![Column::default(); columns],
            text: String::new(),
            cells: Vec::new(),
            complete: 0,
        }
    }

    pub(crate) fn new(out: W, header: &[&str]) -> Self {
        let mut table = Self::without_header(out, header.len());
        for name in header {
            table.text(name);
        }
        table.complete = header.len();
        table
    }

    pub(crate) fn text(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.push(text.as_ref(), false)
    }

    /// A cell that aligns its column to the right.
    pub(crate) fn number(&mut self, number: impl ToString) -> &mut Self {
        self.push(&number.to_string(), true)
    }

    /// A value, cut short after `most` characters.
    pub(crate) fn value(&mut self, value: LogicalValue<'_>, most: usize) -> &mut Self {
        self.push(&shortened(value, most), value.is_number())
    }

    fn push(&mut self, text: &str, is_number: bool) -> &mut Self {
        let text = escape_hidden(text);
        let length = text.len();
        let width = if text.is_ascii() {
            length
        } else {
            text.width()
        };
        let column = &mut self.columns[self.cells.len() - self.complete];
        column.width = column.width.max(width.min(WIDEST));
        column.has_numbers |= is_number;
        self.text.push_str(&text);
        self.cells.push(Cell { length, width });
        self
    }

    /// Ends a row. Cells that it lacks are empty.
    pub(crate) fn end_row(&mut self) -> io::Result<()> {
        while self.cells.len() < self.complete + self.columns.len() {
            self.text("");
        }
        self.complete = self.cells.len();
        match self.complete < BLOCK_CELLS.min(BLOCK_ROWS * self.columns.len()) {
            true => Ok(()),
            false => self.flush(),
        }
    }

    /// Prints the complete rows, and drops any other.
    pub(crate) fn flush(&mut self) -> io::Result<()> {
        let (mut rest, mut line) = (self.text.as_str(), String::new());
        for row in self.cells[..self.complete].chunks(self.columns.len().max(1)) {
            // Spaces wait for text to follow them, so that no line ends in padding.
            let mut spaces = 0;
            for (cell, column) in row.iter().zip(&self.columns) {
                let padding = column.width.saturating_sub(cell.width);
                let before = if column.has_numbers { padding } else { 0 };
                spaces += before;
                if cell.length > 0 {
                    let text;
                    (text, rest) = rest.split_at(cell.length);
                    line.extend(iter::repeat_n(' ', spaces));
                    line.push_str(text);
                    spaces = 0;
                }
                spaces += padding - before + GAP;
            }
            line.push('\n');
            self.out.write_all(line.as_bytes())?;
            line.clear();
        }
        self.text.clear();
        self.cells.clear();
        self.complete = 0;
        Ok(())
    }
}

/// The text of `value` in at most `most` characters and an ellipsis.
pub(crate) fn shortened(value: LogicalValue<'_>, most: usize) -> Cow<'_, str> {
    let text: Cow<'_, str> = match value {
        LogicalValue::Text(text @ ("" | "null")) => format!("{text:?}").into(),
        LogicalValue::Text(text) => text.into(),
        LogicalValue::Binary([]) => "\"\"".into(),
        LogicalValue::Binary(bytes) => {
            let shown = LogicalValue::Binary(&bytes[..bytes.len().min(most)]);
            shown.to_string().into()
        }
        _ => value.to_string().into(),
    };
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text,
    }
}
