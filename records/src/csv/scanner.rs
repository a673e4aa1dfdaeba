//! The positions of a text's cells, a few rows at a time.
#![allow(
    clippy::arithmetic_side_effects,
    reason = "positions lie in a block of at most 1 GiB"
)]

use parqodec::encodings::marks;

use super::quotes::{Syntax, Walk};

/// A run has this many bytes, so that it stays in the cache while its columns are parsed.
const RUN_SIZE: usize = 24 << 10;
/// It has this many rows too, over which to spread the cost of turning to a column.
const RUN_ROWS: usize = 64;

/// The start and the length of a cell.
pub(super) type Span = [u32; 2];

#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    /// The index of its first cell among the bounds.
    first: u32,
    pub(super) cells: u32,
}

pub(super) struct Scanner<'t> {
    text: &'t [u8],
    walk: Walk<'t>,
    /// The position before the first cell, and the one after each cell.
    bounds: Vec<u32>,
    /// The first cell of the row that has not ended yet.
    open: usize,
    /// The rows of this run.
    pub(super) rows: Vec<Row>,
    /// Where the last strides that had quotes, and inner quotes, end.
    quotes_end: usize,
    inner_quotes_end: usize,
}

impl<'t> Scanner<'t> {
    pub(super) fn new(text: &'t [u8], syntax: Syntax) -> Self {
        Self {
            text,
            walk: Walk::new(text, syntax),
            bounds: vec![u32::MAX],
            open: 0,
            rows: Vec::new(),
            quotes_end: 0,
            inner_quotes_end: 0,
        }
    }

    /// Moves on to the next rows. Returns `false` at the end.
    pub(super) fn next_run(&mut self) -> bool {
        self.next_rows(RUN_SIZE, RUN_ROWS)
    }

    /// The same for at least `count` rows in at least `size` bytes, if the text has them.
    pub(super) fn next_rows(&mut self, size: usize, count: usize) -> bool {
        self.bounds.drain(..std::mem::take(&mut self.open));
        self.rows.clear();
        let goal = self.walk.at + size;
        while self.walk.at < goal || self.rows.len() < count {
            let Some(start) = self.walk.advance() else {
                if self.open_start() < self.text.len() && !self.walk.is_in_quotes {
                    self.bounds.push(self.text.len() as u32);
                    self.end_row(self.bounds.len() - 1);
                }
                break;
            };
            self.add_stride(start);
        }
        !self.rows.is_empty()
    }

    fn add_stride(&mut self, start: usize) {
        let mut next = self.bounds.len();
        marks::positions(&self.walk.cell_ends, start as u32, &mut self.bounds);
        let row_ends = std::mem::take(&mut self.walk.row_ends);
        let cell_ends = std::mem::take(&mut self.walk.cell_ends);
        for (&(mut rows), cells) in row_ends.iter().zip(&cell_ends) {
            while rows != 0 {
                let before = cells & !rows & (rows - 1);
                self.end_row(next + before.count_ones() as usize);
                rows &= rows - 1;
            }
            next += cells.count_ones() as usize;
        }
        (self.walk.row_ends, self.walk.cell_ends) = (row_ends, cell_ends);
        if self.walk.saw_quotes {
            self.quotes_end = self.walk.at;
        }
        if self.walk.saw_inner_quotes {
            self.inner_quotes_end = self.walk.at;
        }
    }

    /// Ends the open row at the bound with this index.
    #[inline(always)]
    fn end_row(&mut self, last: usize) {
        let first = std::mem::replace(&mut self.open, last);
        let is_within_crlf = || {
            let before = self.bound(first) as usize;
            self.text
                .get(before..)
                .is_some_and(|it| it.starts_with(b"\r\n"))
        };
        if last - first > 1 || !is_within_crlf() {
            let (first, cells) = (first as u32, (last - first) as u32);
            self.rows.push(Row { first, cells });
        }
    }

    #[inline(always)]
    fn bound(&self, index: usize) -> u32 {
        self.bounds.get(index).copied().unwrap_or_default()
    }

    fn open_start(&self) -> usize {
        self.bound(self.open).wrapping_add(1) as usize
    }

    /// At the end, where the cell starts whose quote is still open.
    pub(super) fn unclosed_quote(&self) -> Option<usize> {
        let last = self.bounds.last().filter(|_| self.walk.is_in_quotes)?;
        Some(last.wrapping_add(1) as usize)
    }

    /// Whether a cell of this run may be in quotes.
    pub(super) fn has_quotes(&self) -> bool {
        self.quotes_end > self.bound(0).wrapping_add(1) as usize
    }

    /// Whether such a cell may have more quotes than its first and its last byte.
    pub(super) fn has_inner_quotes(&self) -> bool {
        self.inner_quotes_end > self.bound(0).wrapping_add(1) as usize
    }

    /// With its quotes. A cell that the row lacks is empty.
    #[inline(always)]
    pub(super) fn cell(&self, row: Row, position: u32) -> Span {
        let index = row.first as usize + position as usize;
        match self.bounds.get(index..index + 2) {
            Some(&[before, end]) if position < row.cells => {
                let start = before.wrapping_add(1);
                [start, end.wrapping_sub(start)]
            }
            _ => [self.whole(row)[0], 0],
        }
    }

    /// The same for each row of this run.
    #[inline(always)]
    pub(super) fn column(&self, position: u32) -> impl Iterator<Item = Span> {
        let bounds = self.bounds.get(position as usize..).unwrap_or_default();
        let ends = bounds.get(1..).unwrap_or_default();
        let befores = bounds.get(..ends.len()).unwrap_or_default();
        self.rows.iter().map(move |row| {
            match (
                befores.get(row.first as usize),
                ends.get(row.first as usize),
            ) {
                (Some(before), Some(end)) if position < row.cells => {
                    let start = before.wrapping_add(1);
                    [start, end.wrapping_sub(start)]
                }
                _ => [0, 0],
            }
        })
    }

    /// The row without its end.
    #[inline(always)]
    pub(super) fn whole(&self, row: Row) -> Span {
        let start = self.bound(row.first as usize).wrapping_add(1);
        let end = self.bound((row.first + row.cells) as usize);
        [start, end.wrapping_sub(start)]
    }

    #[inline(always)]
    pub(super) fn bytes(&self, [start, length]: Span) -> &'t [u8] {
        let start = start as usize;
        (self.text.get(start..start + length as usize)).unwrap_or_default()
    }

    /// The cells of `row`, with their quotes.
    pub(super) fn cells(&self, row: Row) -> impl Iterator<Item = &'t [u8]> {
        (0..row.cells).map(move |position| self.bytes(self.cell(row, position)))
    }
}
