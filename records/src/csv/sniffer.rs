//! The dialect of an input, from its first rows.

use parqodec::{Error, Result, Schema};

use super::cells::{Grid, NOT_UTF8};
use super::header::Names;
use super::outline::Outline;
use super::quotes::{Syntax, UNCLOSED_ADVICE};
use super::{CsvDialect, CsvReadOptions, error_on};
use crate::infer::{Blocks, Framing};

/// The later of two that fit equally well is the less likely to be text.
const DELIMITERS: [u8; 4] = [b',', b'|', b';', b'\t'];
/// Rows are worth waiting for until there are this many, or this many bytes.
const ENOUGH_ROWS: usize = 20;
const ENOUGH_SIZE: usize = 1 << 20;

/// What stands before the rows, and what they look like.
#[derive(Debug)]
pub(super) struct Head {
    pub(super) dialect: CsvDialect,
    pub(super) grid: Grid,
    /// The line of the header, or else of the first row.
    pub(super) line: u64,
    pub(super) notices: Vec<String>,
}

impl Syntax {
    /// The syntax to start with.
    pub(super) fn new(options: &CsvReadOptions) -> Result<Self> {
        let delimiter = options.delimiter.unwrap_or(b',');
        if !is_delimiter(delimiter) {
            let cause = "--delimiter must be an ASCII character, and not a quote or a line end";
            return Err(Error::invalid_input(cause));
        }
        Ok(Self {
            delimiter,
            has_quotes: options.quotes != Some(false),
            is_padded: options.trim != Some(false),
            line_end: b'\n',
            max_row_size: options.max_row_size.clamp(1 << 20, 1 << 30),
        })
    }
}

fn is_delimiter(byte: u8) -> bool {
    byte.is_ascii() && !b"\"\r\n".contains(&byte)
}

/// Leaves `blocks` at the first row of data.
pub(super) fn sniff(
    blocks: &mut Blocks<'_, Syntax>,
    options: &CsvReadOptions,
    schema: Option<&Schema>,
) -> Result<Head> {
    let names = schema.map(Names::new);
    let (mut syntax, mut size) = (blocks.framing, 16 << 10);
    loop {
        let (text, is_all) = blocks.peek(size)?;
        let has = |byte| memchr::memchr(byte, text).is_some();
        syntax.line_end = if has(b'\r') && !has(b'\n') {
            b'\r'
        } else {
            b'\n'
        };
        let (mut skipped, delimiter) = preamble(text, options);
        let body = text.get(skipped..).unwrap_or_default();
        let outline = |delimiter| {
            let syntax = Syntax {
                delimiter,
                ..syntax
            };
            Outline::new(body, is_all, syntax, options, names.as_ref())
        };
        let best = match options.delimiter.or(delimiter) {
            Some(delimiter) => outline(delimiter),
            None => (DELIMITERS
                .into_iter()
                .skip(1)
                .filter(|&byte| has(byte))
                .map(outline))
            .fold(outline(b','), Outline::better),
        };
        let is_enough = best.rows() >= if size < ENOUGH_SIZE { ENOUGH_ROWS } else { 1 };
        let line_at = |at| {
            let before = text.get(..skipped.saturating_add(at)).unwrap_or_default();
            syntax.count_lines(before).saturating_add(1)
        };
        if !is_all && !is_enough {
            if size >= syntax.max_row_size {
                return Err(syntax.too_long(body, line_at(0)));
            }
            size = size.saturating_mul(4).min(syntax.max_row_size);
            continue;
        }
        if let Some(at) = best.unclosed_quote() {
            let cause = format_args!("a quote is never closed; {UNCLOSED_ADVICE}");
            return Err(error_on(line_at(at), cause));
        }
        let (start, end) = best.extent();
        let line = line_at(start);
        let above = text
            .get(..skipped.saturating_add(start))
            .unwrap_or_default();
        skipped = skipped.saturating_add(end);
        check_text(text.get(..skipped).unwrap_or_default(), body, syntax)?;
        let mut head = best.head(line, options, schema)?;
        head.dialect.skipped_lines = lines(above);
        blocks.framing = head.grid.syntax;
        blocks.skip(skipped);
        return Ok(head);
    }
}

/// The length of the lines to skip and of a line such as `sep=;`, and the delimiter in that.
fn preamble(text: &[u8], options: &CsvReadOptions) -> (usize, Option<u8>) {
    let mut rest = text;
    let (first, _) = split_line(text);
    let first = first.strip_prefix(b"\"").unwrap_or(first);
    let delimiter = match first.split_at_checked(4) {
        Some((start, [byte] | [byte, b'"'])) if start.eq_ignore_ascii_case(b"sep=") => Some(*byte),
        _ => None,
    };
    let count = options
        .skip_lines
        .unwrap_or(0)
        .max(delimiter.is_some().into());
    for _ in 0..count.min(text.len()) {
        rest = split_line(rest).1;
    }
    let delimiter = delimiter.filter(|&byte| is_delimiter(byte));
    (text.len().saturating_sub(rest.len()), delimiter)
}

/// The first line without its end, and what follows that.
pub(super) fn split_line(text: &[u8]) -> (&[u8], &[u8]) {
    let end = memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len());
    match text.split_at(end) {
        (line, [b'\r', b'\n', rest @ ..] | [_, rest @ ..] | rest) => (line, rest),
    }
}

fn lines(mut text: &[u8]) -> Vec<String> {
    let mut lines = Vec::new();
    while !text.is_empty() {
        let (line, rest) = split_line(text);
        lines.push(String::from_utf8_lossy(line).into_owned());
        text = rest;
    }
    lines
}

/// `head` is all before the rows of data, and `body` starts after the lines to skip.
fn check_text(head: &[u8], body: &[u8], syntax: Syntax) -> Result<()> {
    if matches!(body, [0, _, 0, ..] | [_, 0, _, 0, ..]) {
        let cause = "the text has zero bytes, as UTF-16 has; without a byte-order mark, \
                     pass --charset utf-16le or --charset utf-16be";
        return Err(error_on(1, cause));
    }
    str::from_utf8(head).map(drop).map_err(|error| {
        let before = head.get(..error.valid_up_to()).unwrap_or_default();
        error_on(syntax.count_lines(before).saturating_add(1), NOT_UTF8)
    })
}
