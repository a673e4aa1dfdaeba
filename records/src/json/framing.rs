//! Where rows start and end.

use std::io::Read;

use parqodec::{Error, ErrorKind, Result};

use super::scanner::{Scanner, end_of_plain, is_space};
use super::trouble::{Parsed, Trouble};
use crate::infer::{Block, Blocks, Fault, Framing, Portion, decoded};

/// How far into its line a fault must be for its byte to be named too.
const LONG_LINE: usize = 1000;
const NOT_UTF8: &str = "the text is not UTF-8, nor valid UTF-16 after a byte-order mark";
const UNCLOSED: &str = "the array is never closed";

/// How the rows of an input are joined.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    /// Whether they are the elements of one array. If not, only white space lies between them.
    is_array: bool,
    max_row_size: usize,
}

impl Layout {
    /// The blocks start after any opening bracket, and each but the first starts with a row.
    pub(super) fn open<'r>(
        input: impl Read + Send + 'r,
        max_row_size: usize,
    ) -> Result<Blocks<'r, Self>> {
        let layout = Self {
            is_array: false,
            max_row_size: max_row_size.max(1),
        };
        let mut blocks = Blocks::new(decoded(input, None)?, layout);
        loop {
            let (text, has_ended) = blocks.peek(4096)?;
            let spaces = text.iter().take_while(|&&byte| is_space(byte)).count();
            let first = text.get(spaces).copied();
            blocks.framing.is_array = first == Some(b'[');
            blocks.skip(spaces.saturating_add(blocks.framing.is_array.into()));
            if blocks.framing.is_array && blocks.peek(1)?.0.is_empty() {
                return Err(invalid(blocks.line(), UNCLOSED));
            }
            if first.is_some() || has_ended {
                return Ok(blocks);
            }
        }
    }

    /// Calls `row` at the brace of each row of `block`, for as long as it says that it has room.
    #[inline]
    pub(super) fn for_each_row<'t>(
        self,
        block: &'t Block,
        row: impl FnMut(&mut Scanner<'t>) -> Parsed<bool>,
    ) -> Result<Portion, Fault> {
        let not_utf8 = |at| Trouble::new(at, NOT_UTF8);
        let rows = (block.text().map_err(not_utf8))
            .and_then(|text| self.rows(&mut Scanner::new(text), block, row));
        rows.map_err(|trouble| Fault {
            error: locate(
                &trouble,
                block.bytes(),
                block.first_line,
                Some(block.offset),
            ),
            outgrew_schema: trouble.is_misfit(),
        })
    }

    #[inline]
    fn rows<'t>(
        self,
        json: &mut Scanner<'t>,
        block: &Block,
        mut row: impl FnMut(&mut Scanner<'t>) -> Parsed<bool>,
    ) -> Parsed<Portion> {
        let (mut rows, mut has_room) = (0_usize, true);
        let mut is_open = !(self.is_array && json.take(b']'));
        while is_open && !json.is_at_end() {
            if json.byte() != b'{' {
                return Err(json.unexpected("a row, which is an object,"));
            }
            if !has_room {
                let lines = self.count_lines(json.since(0).as_bytes());
                let rest = Some(block.rest(json.at, block.first_line.saturating_add(lines)));
                return Ok(Portion { rows, rest });
            }
            has_room = row(json)?;
            rows = rows.wrapping_add(1);
            is_open = !self.is_array || json.more(b']')?;
        }
        if !json.is_at_end() {
            return Err(json.unexpected("nothing after the array"));
        }
        match self.is_array && is_open && block.is_last {
            true => Err(Trouble::new(json.at, UNCLOSED)),
            false => Ok(Portion { rows, rest: None }),
        }
    }

    /// Follows strings and brackets to the start of the last row. At a sure fault it cuts just
    /// after that, for the parser to report it.
    fn last_row(self, text: &[u8]) -> usize {
        let (mut at, mut depth, mut start) = (0_usize, 0_usize, 0);
        while let Some(&byte) = text.get(at) {
            let here = at;
            at = at.wrapping_add(1);
            match (byte, depth) {
                (b'"', 1..) => loop {
                    at = end_of_plain(text, at).wrapping_add(1);
                    match text.get(at.wrapping_sub(1)) {
                        Some(b'\\') => at = at.wrapping_add(1),
                        Some(b'"') | None => break,
                        Some(_) => return at,
                    }
                },
                (b'{', 0) => (start, depth) = (here, 1),
                (b'{' | b'[', 1..) => depth = depth.wrapping_add(1),
                (b'}' | b']', 1..) => depth = depth.wrapping_sub(1),
                (_, 1..) => {}
                (b',', 0) if self.is_array => {}
                (b']', 0) if self.is_array && is_blank(text.get(at..)) => break,
                (_, 0) if is_space(byte) => {}
                (_, 0) => return text.iter().rposition(u8::is_ascii).map_or(0, after),
            }
        }
        start
    }
}

impl Framing for Layout {
    fn cut(&mut self, text: &[u8]) -> usize {
        // No string holds a line feed, and inside a row one of `,:[` comes before a brace.
        let starts_row = |&at: &usize| {
            let (before, rest) = text.split_at(at);
            rest.starts_with(b"{")
                && !matches!(before.trim_ascii_end().last(), Some(b',' | b':' | b'['))
        };
        let lines = (!self.is_array).then(|| memchr::memrchr_iter(b'\n', text).map(after));
        (lines.and_then(|mut lines| lines.find(starts_row))).unwrap_or_else(|| self.last_row(text))
    }

    fn limit(&self) -> usize {
        self.max_row_size
    }

    fn too_long(&self, text: &[u8], line: u64) -> Error {
        // A bracket that is never closed looks the same.
        let text = text.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        match Scanner::new(text).value(true) {
            Err(trouble) if trouble.at().saturating_add(16) < text.len() => {
                locate(&trouble, text.as_bytes(), line, None)
            }
            _ => {
                let cause = format_args!("a row has more than {} bytes", self.max_row_size);
                invalid(line, cause).with_kind(ErrorKind::LimitExceeded)
            }
        }
    }
}

fn after(at: usize) -> usize {
    at.wrapping_add(1)
}

fn is_blank(text: Option<&[u8]>) -> bool {
    text.into_iter().flatten().all(|&byte| is_space(byte))
}

fn invalid(line: u64, cause: impl std::fmt::Display) -> Error {
    Error::invalid_input(format_args!("line {line}: {cause}"))
}

/// `text` starts on `first_line`, and at `offset` of the input.
fn locate(trouble: &Trouble, text: &[u8], first_line: u64, offset: Option<u64>) -> Error {
    let mut before = text.get(..trouble.at()).unwrap_or(text);
    if before.len() == text.len() {
        before = before.trim_ascii_end();
    }
    let line = first_line.saturating_add(memchr::memchr_iter(b'\n', before).count() as u64);
    let mut place = format!("line {line}");
    let line_start = memchr::memrchr(b'\n', before);
    if let Some(offset) = offset
        && (before.len().saturating_sub(line_start.unwrap_or(0)) > LONG_LINE
            || line == 1 && offset > LONG_LINE as u64)
    {
        place += &format!(" (byte {})", offset.saturating_add(before.len() as u64));
    }
    if let Some(path) = trouble.path() {
        place += &format!(", column {path}");
    }
    let cause = format_args!("{place}: {}", trouble.cause());
    Error::invalid_input(cause)
}
