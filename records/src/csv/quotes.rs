//! Which delimiters and line ends stand outside quotes, 64 bytes at a time.
#![allow(
    clippy::arithmetic_side_effects,
    reason = "positions lie in a block of at most 1 GiB"
)]

use memchr::{memchr, memchr_iter, memrchr2};
use parqodec::Error;
use parqodec::encodings::marks;

use super::error_on;
use crate::infer::Framing;

/// The bytes that are searched at once.
const STRIDE: usize = 4096;

pub(super) const UNCLOSED_ADVICE: &str = "if quotes are ordinary characters here, pass --no-quotes";

/// What it takes to find the cells of a text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Syntax {
    pub(super) delimiter: u8,
    pub(super) has_quotes: bool,
    /// Whether spaces may stand around a cell and its quotes.
    pub(super) is_padded: bool,
    /// The byte by which lines are counted. A row ends at either kind.
    pub(super) line_end: u8,
    pub(super) max_row_size: usize,
}

/// A walk through a text that starts with a row.
///
/// A quote opens only at the start of a cell. Elsewhere outside quotes, it is a character.
pub(super) struct Walk<'t> {
    text: &'t [u8],
    syntax: Syntax,
    /// Where the next stride starts.
    pub(super) at: usize,
    masks: Vec<[u64; 4]>,
    /// For each 64 bytes of the last stride, the bytes that end a cell, and those that end a row.
    pub(super) cell_ends: Vec<u64>,
    pub(super) row_ends: Vec<u64>,
    pub(super) is_in_quotes: bool,
    /// Whether the last byte ended a cell, and whether it closed a quote, as a bit.
    after_end: u64,
    after_close: u64,
    /// Whether the last stride had a quote that opened or closed.
    pub(super) saw_quotes: bool,
    /// Whether one of those was not the first or the last byte of a cell.
    pub(super) saw_inner_quotes: bool,
}

impl<'t> Walk<'t> {
    pub(super) fn new(text: &'t [u8], syntax: Syntax) -> Self {
        Self {
            text,
            syntax,
            at: 0,
            masks: Vec::new(),
            cell_ends: Vec::new(),
            row_ends: Vec::new(),
            is_in_quotes: false,
            after_end: 1,
            after_close: 0,
            saw_quotes: false,
            saw_inner_quotes: false,
        }
    }

    /// Covers the next stride, and returns where that starts.
    pub(super) fn advance(&mut self) -> Option<usize> {
        let start = self.at;
        let stride = self.text.get(start..)?.chunks(STRIDE).next()?;
        self.at += stride.len();
        let mut masks = std::mem::take(&mut self.masks);
        masks.clear();
        let bytes = [self.syntax.delimiter, b'"', b'\n', b'\r'];
        marks::find(stride, bytes, &mut masks);
        self.cell_ends.clear();
        self.row_ends.clear();
        (self.cell_ends).extend(
            masks
                .iter()
                .map(|[delimiters, _, lf, cr]| delimiters | lf | cr),
        );
        (self.row_ends).extend(masks.iter().map(|[_, _, lf, cr]| lf | cr));
        let quotes = masks.iter().fold(0, |all, [_, quotes, ..]| all | quotes);
        self.saw_inner_quotes = false;
        self.saw_quotes = self.is_in_quotes || self.after_close != 0 || quotes != 0;
        self.saw_quotes &= self.syntax.has_quotes;
        if self.saw_quotes {
            self.drop_quoted(&masks, start);
        } else {
            self.after_end = self.cell_ends.last().map_or(0, |ends| ends >> 63);
        }
        self.masks = masks;
        Some(start)
    }

    fn drop_quoted(&mut self, masks: &[[u64; 4]], start: usize) {
        let words = self.cell_ends.iter_mut().zip(&mut self.row_ends).zip(masks);
        for (((ends, row_ends), &[_, mut quotes, ..]), at) in words.zip((start..).step_by(64)) {
            let mut starts = *ends << 1 | self.after_end;
            loop {
                let inside = running_parity(quotes) ^ u64::from(self.is_in_quotes).wrapping_neg();
                let closes = quotes & !inside;
                let after_close = closes << 1 | self.after_close;
                let strays = quotes & inside & !(starts | after_close);
                if strays == 0 {
                    self.saw_inner_quotes |= after_close & !*ends != 0;
                    self.is_in_quotes = inside >> 63 == 1;
                    (self.after_end, self.after_close) = (*ends >> 63, closes >> 63);
                    *ends &= !inside;
                    *row_ends &= !inside;
                    break;
                }
                // The meaning of those after it depends on the first.
                let first = strays.trailing_zeros();
                let before = self.text.get(..at + first as usize).unwrap_or_default();
                match self.syntax.is_padded && self.syntax.ends_with_padding(before) {
                    true => starts |= 1 << first,
                    false => quotes ^= 1 << first,
                }
            }
        }
    }
}

/// In each bit, whether an odd number of the bits up to it are set.
fn running_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32]
        .iter()
        .fold(bits, |bits, by| bits ^ bits << by)
}

impl Syntax {
    /// Whether the last cell of `text` has only spaces so far.
    fn ends_with_padding(self, text: &[u8]) -> bool {
        let last = text.iter().rfind(|&&byte| byte != b' ');
        last.is_none_or(|last| [self.delimiter, b'\n', b'\r'].contains(last))
    }

    /// The position of the last row end.
    fn last_row_end(self, text: &[u8]) -> Option<usize> {
        if !self.has_quotes || memchr(b'"', text).is_none() {
            return memrchr2(b'\n', b'\r', text);
        }
        let (mut walk, mut last) = (Walk::new(text, self), None);
        while let Some(start) = walk.advance() {
            if let Some((word, ends)) = walk.row_ends.iter().enumerate().rfind(|it| *it.1 != 0) {
                last = Some(start + 64 * word + ends.ilog2() as usize);
            }
        }
        last
    }
}

impl Framing for Syntax {
    fn cut(&mut self, text: &[u8]) -> usize {
        // An LF may follow.
        let text = text.strip_suffix(b"\r").unwrap_or(text);
        self.last_row_end(text).map_or(0, |end| end + 1)
    }

    fn limit(&self) -> usize {
        self.max_row_size
    }

    fn too_long(&self, text: &[u8], line: u64) -> Error {
        let size = format!("the row does not end within {} bytes", self.max_row_size);
        let cause = match self.count_lines(text) {
            0 => format!("{size}; pass a larger --max-row-size"),
            _ => format!(
                "{size}, so a quote may not be closed; {UNCLOSED_ADVICE}, \
                 or else a larger --max-row-size"
            ),
        };
        error_on(line, cause)
    }

    fn count_lines(&self, text: &[u8]) -> u64 {
        memchr_iter(self.line_end, text).count() as u64
    }
}
