//! The rows of a block that hold data, and the text of their cells.

use std::borrow::Cow;
use std::{fmt, mem};

use memchr::{memchr, memchr_iter, memchr2};
use parqodec::{Error, Result};

use super::error_on;
use super::quotes::{Syntax, UNCLOSED_ADVICE};
use super::scanner::{Row, Scanner, Span};
use crate::infer::{Block, Framing};
use crate::parse::excerpt;

pub(super) const NOT_UTF8: &str = "the text is not UTF-8, or not valid in the encoding that its byte-order \
     mark or else --charset names; if it has no mark, name its encoding, as in --charset windows-1252";

/// What rows and cells look like.
#[derive(Clone, Debug)]
pub(super) struct Grid {
    pub(super) syntax: Syntax,
    /// The cells of the header, or else of the first row.
    pub(super) width: u32,
    /// The cells that every row has. Those after them have no name.
    pub(super) least: u32,
    pub(super) pads_rows: bool,
    /// Whether quotes around what looks like whole rows are an error.
    pub(super) doubts_quotes: bool,
    pub(super) keeps_empty_rows: bool,
    /// Whether a row of mere spaces is text, because a given schema requires some.
    pub(super) keeps_spaces: bool,
    pub(super) nulls: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Cell<'t> {
    pub(super) text: Cow<'t, str>,
    pub(super) is_quoted: bool,
}

/// `raw` without its quotes, or `None` if it starts with one and is not well formed.
pub(super) fn unquote(raw: &str, syntax: Syntax) -> Option<Cell<'_>> {
    let raw = if syntax.is_padded { trim(raw) } else { raw };
    let Some(rest) = raw.strip_prefix('"').filter(|_| syntax.has_quotes) else {
        let (text, is_quoted) = (raw.into(), false);
        return Some(Cell { text, is_quoted });
    };
    let mut rest = rest.trim_end_matches(' ').strip_suffix('"')?;
    let mut text = String::new();
    while let Some(quote) = memchr(b'"', rest.as_bytes()) {
        let (before, after) = rest.split_at_checked(quote.checked_add(1)?)?;
        text.reserve(rest.len());
        text.push_str(before);
        rest = after.strip_prefix('"')?;
    }
    let text = match text.is_empty() {
        true => rest.into(),
        false => [&*text, rest].concat().into(),
    };
    let is_quoted = true;
    Some(Cell { text, is_quoted })
}

pub(super) fn trim(text: &str) -> &str {
    text.trim_matches([' ', '\t', '\u{a0}'])
}

/// Whether a cell has nothing but spaces.
pub(super) fn is_blank(raw: &[u8]) -> bool {
    raw.trim_ascii_start().is_empty()
}

/// A block, a run of rows at a time.
pub(super) struct Cells<'t> {
    pub(super) text: &'t str,
    pub(super) grid: &'t Grid,
    pub(super) scanner: Scanner<'t>,
    block: &'t Block,
    /// The rows left out so far that could have been rows of nulls.
    pub(super) empty_rows: u64,
    /// How many more rows are wanted, and where the first starts that was not.
    pub(super) room: usize,
    stop: Option<usize>,
}

impl<'t> Cells<'t> {
    pub(super) fn new(block: &'t Block, grid: &'t Grid) -> Result<Self> {
        let mut cells = Self {
            text: "",
            grid,
            scanner: Scanner::new(block.bytes(), grid.syntax),
            block,
            empty_rows: 0,
            room: usize::MAX,
            stop: None,
        };
        cells.text = block.text().map_err(|at| cells.error(at, NOT_UTF8))?;
        Ok(cells)
    }

    /// Moves on to the next rows. Returns `false` at the end.
    pub(super) fn next_run(&mut self) -> Result<bool> {
        if self.stop.is_some() {
            return Ok(false);
        }
        if !self.scanner.next_run() {
            let cause = format_args!("a quote is never closed; {UNCLOSED_ADVICE}");
            let unclosed = self.scanner.unclosed_quote();
            return unclosed.map_or(Ok(false), |at| Err(self.error(at, cause)));
        }
        if let Some(&row) = self.scanner.rows.get(self.room) {
            self.stop = Some(self.scanner.whole(row)[0] as usize);
            self.scanner.rows.truncate(self.room);
        }
        self.room = self.room.saturating_sub(self.scanner.rows.len());
        if self.grid.doubts_quotes && self.scanner.has_quotes() {
            (self.scanner.rows.iter()).try_for_each(|&row| self.check_lines(row))?;
        }
        let is_regular = |&row: &Row| {
            let starts_blank = |first: &u8| *first <= b' ' || *first == self.grid.syntax.delimiter;
            let bytes = self.scanner.bytes(self.scanner.whole(row));
            row.cells == self.grid.width && !bytes.iter().all(starts_blank)
        };
        if !self.scanner.rows.iter().all(is_regular) {
            let mut kept = Vec::new();
            for row in mem::take(&mut self.scanner.rows) {
                kept.extend(self.keeps(row)?.then_some(row));
            }
            self.scanner.rows = kept;
        }
        Ok(true)
    }

    /// At the end, the rows that there was no room for.
    pub(super) fn rest(&self) -> Option<Block> {
        self.stop.map(|at| self.block.rest(at, self.line(at)))
    }

    /// Fails if the lines of `row` would each be a row but for its quotes.
    fn check_lines(&self, row: Row) -> Result<()> {
        let (grid, whole) = (self.grid, self.scanner.whole(row));
        let text = self.scanner.bytes(whole);
        let least = if grid.pads_rows {
            grid.least.min(2)
        } else {
            grid.least
        };
        let is_row = |line: &[u8]| {
            line.is_empty()
                || memchr_iter(grid.syntax.delimiter, line).count()
                    >= least.saturating_sub(1) as usize
        };
        if memchr2(b'\n', b'\r', text).is_none()
            || !text.split(|it| b"\r\n".contains(it)).all(is_row)
        {
            return Ok(());
        }
        let cause = format_args!(
            "a quote joins lines that each look like a row; {UNCLOSED_ADVICE}, \
             and if the lines are one cell, pass --quotes"
        );
        Err(self.error(whole[0] as usize, cause))
    }

    fn keeps(&mut self, row: Row) -> Result<bool> {
        let (grid, whole) = (self.grid, self.scanner.whole(row));
        if self.scanner.cells(row).all(is_blank) {
            let is_row = row.cells >= grid.least;
            if is_row && grid.keeps_spaces && self.scanner.cells(row).any(|it| !it.is_empty()) {
                return Ok(true);
            }
            self.empty_rows =
                (self.empty_rows).saturating_add((is_row && !grid.keeps_empty_rows).into());
            return Ok(is_row && grid.keeps_empty_rows);
        }
        let mut extra = self.scanner.cells(row).skip(grid.width as usize);
        let advice = if row.cells < grid.least && !grid.pads_rows {
            "remove it if it is no row of data, pass --pad-rows to fill it with nulls, \
             or check --delimiter and --skip-lines"
        } else if extra.all(is_blank) {
            return Ok(true);
        } else if grid.width == 1 && grid.syntax.delimiter == b',' {
            "for one column whose cells hold commas, pass --delimiter ';', or else check --skip-lines"
        } else {
            "name every column in the header, put a cell that holds the delimiter in quotes, \
             or check --delimiter and --skip-lines"
        };
        // A stray quote explains it better.
        for position in 0..row.cells {
            self.cell(row, position)?;
        }
        let cause = format_args!(
            "expected {} cells separated by {:?}, not {}, in \"{}\"; {advice}",
            grid.width,
            char::from(grid.syntax.delimiter),
            row.cells,
            excerpt(self.slice(whole)),
        );
        Err(self.error(whole[0] as usize, cause))
    }

    #[inline(always)]
    pub(super) fn slice(&self, [start, length]: Span) -> &'t str {
        let end = start.wrapping_add(length) as usize;
        self.text.get(start as usize..end).unwrap_or_default()
    }

    pub(super) fn cell(&self, row: Row, position: u32) -> Result<Cell<'t>> {
        let (span, syntax) = (self.scanner.cell(row, position), self.grid.syntax);
        let raw = self.slice(span);
        match unquote(raw, syntax) {
            Some(cell) => Ok(cell),
            // Most programs that write TSV do not quote.
            None if syntax.delimiter == b'\t' && !raw.contains(['\t', '\n', '\r']) => Ok(Cell {
                text: raw.into(),
                is_quoted: false,
            }),
            None => Err(self.error(
                span[0] as usize,
                format_args!(
                    "a quote is not closed at the end of its cell, or not doubled inside it, \
                     in {}; check --delimiter, or {UNCLOSED_ADVICE}",
                    excerpt(raw)
                ),
            )),
        }
    }

    /// Whether `text` is empty or one of the words for null.
    pub(super) fn is_null(&self, text: &str) -> bool {
        text.is_empty() || self.grid.nulls.iter().any(|null| null == text)
    }

    pub(super) fn line(&self, at: usize) -> u64 {
        let before = self.block.bytes().get(..at).unwrap_or_default();
        (self.block.first_line).saturating_add(self.grid.syntax.count_lines(before))
    }

    fn error(&self, at: usize, cause: impl fmt::Display) -> Error {
        error_on(self.line(at), cause)
    }
}
