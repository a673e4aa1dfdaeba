//! A stream of text, cut into blocks of whole records.

use std::io::{self, Read};
use std::{fmt, mem};

use parqodec::{Error, Result};

/// The size at which a block is cut, unless its first record is longer.
const BLOCK: usize = 1 << 20;
/// The size of a new buffer, so that small inputs cost little.
const FIRST_BUFFER: usize = 16 << 10;

/// Where the records of a format end.
pub(crate) trait Framing: Send {
    /// The length of the whole records that start `text`, or 0 if there is none. `text` starts
    /// where the last cut was, and more of the input may follow it.
    fn cut(&mut self, text: &[u8]) -> usize;

    /// The most bytes in a record.
    fn limit(&self) -> usize;

    /// The error for the record that starts `text`, on `line`, and has no end within the limit.
    fn too_long(&self, text: &[u8], line: u64) -> Error;

    fn count_lines(&self, text: &[u8]) -> u64 {
        memchr::memchr_iter(b'\n', text).count() as u64
    }
}

/// Whole records, or whatever ends the input.
#[derive(Debug, Default)]
pub(crate) struct Block {
    /// It keeps its length, so that it is zeroed only once.
    buffer: Vec<u8>,
    length: usize,
    /// The line that it starts on, from 1.
    pub(crate) first_line: u64,
    /// The bytes of text before it.
    pub(crate) offset: u64,
    /// Whether the input is known to end with it.
    pub(crate) is_last: bool,
}

impl Block {
    pub(crate) fn bytes(&self) -> &[u8] {
        self.buffer.get(..self.length).unwrap_or_default()
    }

    /// The bytes as text, or the position of the first that is not UTF-8.
    pub(crate) fn text(&self) -> Result<&str, usize> {
        simdutf8::compat::from_utf8(self.bytes()).map_err(|error| error.valid_up_to())
    }

    /// What follows `at`, where a record starts on `first_line`.
    pub(crate) fn rest(&self, at: usize, first_line: u64) -> Self {
        let buffer = self.bytes().get(at..).unwrap_or_default().to_vec();
        Self {
            length: buffer.len(),
            buffer,
            first_line,
            offset: self.offset.saturating_add(at as u64),
            is_last: self.is_last,
        }
    }

    fn set(&mut self, bytes: &[u8]) {
        self.length = bytes.len();
        match self.buffer.get_mut(..bytes.len()) {
            Some(start) => start.copy_from_slice(bytes),
            None => self.buffer = bytes.to_vec(),
        }
    }

    /// Reads until it has `size` bytes. Returns whether the input ended before that.
    fn fill(&mut self, input: &mut dyn Read, size: usize) -> io::Result<bool> {
        while self.length < size {
            if self.length == self.buffer.len() {
                let grown = self.length.saturating_mul(4).max(FIRST_BUFFER);
                self.buffer.resize(grown.min(size), 0);
            }
            let end = size.min(self.buffer.len());
            match input.read(self.buffer.get_mut(self.length..end).unwrap_or_default()) {
                Ok(0) => return Ok(true),
                Ok(count) => self.length = self.length.saturating_add(count),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(false)
    }
}

/// The input that is in no block yet. The cuts depend on its bytes alone.
pub(crate) struct Blocks<'r, F> {
    input: Box<dyn Read + Send + 'r>,
    pub(crate) framing: F,
    /// What was read of it.
    head: Block,
    offset: u64,
    has_ended: bool,
}

impl<'r, F: Framing> Blocks<'r, F> {
    pub(crate) fn new(input: Box<dyn Read + Send + 'r>, framing: F) -> Self {
        let head = Block {
            first_line: 1,
            ..Block::default()
        };
        Self {
            input,
            framing,
            head,
            offset: 0,
            has_ended: false,
        }
    }

    /// The next `size` bytes or more, and whether they are all that is left.
    pub(crate) fn peek(&mut self, size: usize) -> Result<(&[u8], bool)> {
        self.has_ended = self.has_ended || self.head.fill(&mut self.input, size)?;
        Ok((self.head.bytes(), self.has_ended))
    }

    /// Drops `count` of the bytes that were peeked at.
    pub(crate) fn skip(&mut self, count: usize) {
        let (head, count) = (&mut self.head.buffer, count.min(self.head.length));
        let lines = (self.framing).count_lines(head.get(..count).unwrap_or_default());
        head.copy_within(count..self.head.length, 0);
        self.head.length = self.head.length.saturating_sub(count);
        self.head.first_line = self.head.first_line.saturating_add(lines);
        self.offset = self.offset.saturating_add(count as u64);
    }

    /// The line of the next byte.
    pub(crate) fn line(&self) -> u64 {
        self.head.first_line
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.has_ended && self.head.length == 0
    }

    /// Refills `block`. Returns `false` at the end, and after an error.
    pub(super) fn next(&mut self, block: &mut Block) -> Result<bool> {
        mem::swap(block, &mut self.head);
        if block.buffer.len() < self.head.buffer.len() {
            // The larger buffer takes what is read.
            self.head.set(block.bytes());
            self.head.first_line = block.first_line;
            mem::swap(block, &mut self.head);
        }
        self.head.length = 0;
        let cut = self.extend(block).inspect_err(|_| self.has_ended = true)?;
        self.head.set(block.bytes().get(cut..).unwrap_or_default());
        (block.length, block.offset, block.is_last) = (cut, self.offset, self.has_ended);
        self.offset = self.offset.saturating_add(cut as u64);
        let lines = self.framing.count_lines(block.bytes());
        self.head.first_line = block.first_line.saturating_add(lines);
        Ok(cut > 0)
    }

    /// Reads into `block` until it can be cut, and returns where.
    fn extend(&mut self, block: &mut Block) -> Result<usize> {
        let limit = self.framing.limit();
        let mut size = BLOCK.min(limit);
        loop {
            self.has_ended = self.has_ended || block.fill(&mut self.input, size)?;
            if self.has_ended {
                return Ok(block.length);
            }
            match self.framing.cut(block.bytes()) {
                0 if size < limit => size = size.saturating_mul(2).min(limit),
                0 => return Err(self.framing.too_long(block.bytes(), block.first_line)),
                cut => return Ok(cut.min(block.length)),
            }
        }
    }
}

impl<F> fmt::Debug for Blocks<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Blocks at line {}", self.head.first_line)
    }
}
