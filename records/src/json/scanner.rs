//! The tokens of JSON. The common ones are read in the caller's loop, which takes far less time
//! than a call to `jiter` for each. Escapes and whole values of any kind are left to that.

use std::borrow::Cow;
use std::fmt;

use jiter::{Jiter, JiterError, JsonErrorType};

use super::trouble::{Parsed, Trouble};
use crate::parse::excerpt;

#[derive(Clone, Debug)]
pub(super) struct Scanner<'t> {
    text: &'t str,
    pub(super) at: usize,
}

impl<'t> Scanner<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        Self { text, at: 0 }
    }

    #[inline(always)]
    pub(super) fn rest(&self) -> &'t [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    #[inline(always)]
    pub(super) fn advance(&mut self, count: usize) {
        self.at = self.at.wrapping_add(count);
    }

    /// The next byte, or 0 at the end.
    #[inline(always)]
    pub(super) fn byte(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    /// The same after any white space.
    #[inline(always)]
    pub(super) fn peek(&mut self) -> u8 {
        loop {
            match self.byte() {
                byte if byte > b' ' || !is_space(byte) => return byte,
                _ => self.advance(1),
            }
        }
    }

    /// Passes `byte` if it comes next.
    #[inline(always)]
    pub(super) fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        if is_next {
            self.advance(1);
        }
        is_next
    }

    pub(super) fn is_at_end(&mut self) -> bool {
        self.peek();
        self.rest().is_empty()
    }

    /// The text from `start` to here.
    #[inline(always)]
    pub(super) fn since(&self, start: usize) -> &'t str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    /// Passes `true`, `false` or `null`.
    #[inline(always)]
    pub(super) fn word(&mut self, word: &'static str) -> Parsed<&'static str> {
        if !self.rest().starts_with(word.as_bytes()) {
            return Err(self.unexpected("a value"));
        }
        self.advance(word.len());
        Ok(word)
    }

    /// Passes an opening bracket, and returns whether anything comes before `close`.
    #[inline(always)]
    pub(super) fn open(&mut self, close: u8) -> bool {
        self.advance(1);
        !self.take(close)
    }

    /// After a member of an array or object, returns whether another follows.
    #[inline(always)]
    pub(super) fn more(&mut self, close: u8) -> Parsed<bool> {
        match self.peek() {
            byte if byte == b',' || byte == close => {
                self.advance(1);
                Ok(byte == b',')
            }
            _ => Err(self.unexpected(match close {
                b']' => "a comma or ]",
                _ => "a comma or }",
            })),
        }
    }

    /// Passes a key and its colon.
    #[inline]
    pub(super) fn key(&mut self) -> Parsed<Cow<'t, str>> {
        if self.peek() != b'"' {
            return Err(self.unexpected("a key in double quotes"));
        }
        let key = self.string()?;
        match self.take(b':') {
            true => Ok(key),
            false => Err(self.unexpected("a colon")),
        }
    }

    /// Passes the string whose quote is next.
    #[inline(always)]
    pub(super) fn string(&mut self) -> Parsed<Cow<'t, str>> {
        match self.plain_string() {
            Some(text) => Ok(text.into()),
            None => self.escaped_string().map(Cow::Owned),
        }
    }

    /// The same, unless it has an escape or a fault.
    #[inline(always)]
    pub(super) fn plain_string(&mut self) -> Option<&'t str> {
        let start = self.at.wrapping_add(1);
        let end = end_of_plain(self.text.as_bytes(), start);
        let text = self.text.get(start..end)?;
        (self.text.as_bytes().get(end) == Some(&b'"')).then(|| {
            self.at = end.wrapping_add(1);
            text
        })
    }

    #[inline(never)]
    fn escaped_string(&mut self) -> Parsed<String> {
        let mut json = Jiter::new(self.rest());
        let text = (json.known_str().map(str::to_owned)).map_err(|error| self.fault(error))?;
        self.advance(json.current_index());
        Ok(text)
    }

    /// Passes any value, and returns its text. It may hold NaN and infinities only if `is_lenient`.
    pub(super) fn value(&mut self, is_lenient: bool) -> Parsed<&'t str> {
        self.peek();
        let (start, mut json) = (self.at, Jiter::new(self.rest()));
        if is_lenient {
            json = json.with_allow_inf_nan();
        }
        json.next_skip().map_err(|error| self.fault(error))?;
        self.advance(json.current_index());
        Ok(self.since(start))
    }

    /// For a next value that is not what the schema `needs`.
    #[cold]
    pub(super) fn misfit(&self, needs: impl fmt::Display) -> Trouble {
        match self.clone().value(true) {
            Ok(value) => Trouble::misfit(
                self.at,
                format_args!("expected {needs}, not {}", excerpt(value)),
            ),
            Err(trouble) => trouble,
        }
    }

    /// For a next token that is not what the grammar `needs`.
    #[cold]
    pub(super) fn unexpected(&self, needs: &str) -> Trouble {
        Trouble::new(self.at, format!("expected {needs} {}", self.place(self.at)))
    }

    #[cold]
    fn fault(&self, error: JiterError) -> Trouble {
        let at = self.at.saturating_add(error.index);
        let cause = match error.error_type {
            jiter::JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded) => {
                "a value is nested more than 200 deep".to_owned()
            }
            other => other.to_string(),
        };
        Trouble::new(at, format_args!("{cause} {}", self.place(at)))
    }

    fn place(&self, at: usize) -> String {
        let rest = self.text.get(self.text.floor_char_boundary(at)..);
        match rest.and_then(|rest| rest.lines().next()) {
            None => "where the text ends".to_owned(),
            Some("") => "at the end of the line".to_owned(),
            Some(line) => format!("at `{}`", excerpt(line)),
        }
    }
}

#[inline(always)]
pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\r' | b'\t')
}

/// The eight bytes from `at`, with the first lowest, and zeros beyond the end.
#[inline(always)]
pub(super) fn word_at(text: &[u8], at: usize) -> u64 {
    #[cold]
    fn padded(rest: &[u8]) -> u64 {
        (rest.iter().rev()).fold(0, |high, &byte| high << 8 | u64::from(byte))
    }
    match text
        .get(at..at.wrapping_add(8))
        .and_then(<[u8]>::first_chunk)
    {
        Some(&bytes) => u64::from_le_bytes(bytes),
        None => padded(text.get(at..).unwrap_or_default()),
    }
}

/// The position of the first quote, backslash or control character from `at` on, or the end.
#[inline(always)]
pub(super) fn end_of_plain(text: &[u8], mut at: usize) -> usize {
    let all = |byte| u64::from_le_bytes([byte; 8]);
    loop {
        let word = word_at(text, at);
        // A borrow can only mark bytes after one that is rightly marked. Flipping the second bit
        // puts the quote just above the control characters.
        let below = (word ^ all(2)).wrapping_sub(all(b'!'));
        let backslashes = (word ^ all(b'\\')).wrapping_sub(all(1));
        match (below | backslashes) & !word & all(0x80) {
            0 => at = at.wrapping_add(8),
            marks => return at.wrapping_add(marks.trailing_zeros() as usize / 8),
        }
    }
}
