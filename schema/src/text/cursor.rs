//! The tokens of the text form.

use crate::quoting::{Quoted, is_hidden, unquote};
use crate::{Error, Result};

/// Whether `c` may be part of a name or keyword without quotes.
pub(super) fn is_word_char(c: char) -> bool {
    !(c.is_whitespace() || is_hidden(c) || "{}()[],;=\"".contains(c))
}

/// A place in the text. It always rests on a token, never on space or a comment.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let mut cursor = Self { text, rest: text };
        cursor.move_to(text);
        cursor
    }

    fn move_to(&mut self, rest: &'a str) {
        self.rest = rest.trim_start();
        while self.rest.starts_with("//") {
            self.rest = self.rest.trim_start_matches(|c| c != '\n').trim_start();
        }
    }

    pub(super) fn starts_with(&self, prefix: &str) -> bool {
        self.rest.starts_with(prefix)
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    /// Takes `symbol` if it comes next.
    pub(super) fn eat(&mut self, symbol: &str) -> bool {
        let rest = self.rest.strip_prefix(symbol);
        rest.map(|rest| self.move_to(rest)).is_some()
    }

    pub(super) fn require(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) {
            return Ok(());
        }
        Err(self.expected(&format!("`{symbol}`")))
    }

    pub(super) fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.move_to(rest);
        taken
    }

    /// Takes the next word if `convert` accepts it. It sees the word in upper case.
    pub(super) fn try_word<T>(&mut self, convert: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let mut after = *self;
        let value = convert(&after.take_while(is_word_char).to_ascii_uppercase())?;
        *self = after;
        Some(value)
    }

    /// Takes the next word if it is `keyword`, in any case.
    pub(super) fn eat_word(&mut self, keyword: &str) -> bool {
        let matches = |word: &str| word.eq_ignore_ascii_case(keyword).then_some(());
        self.try_word(matches).is_some()
    }

    /// As [`Self::try_word`], with an error that says `what` should have come.
    pub(super) fn word<T>(
        &mut self,
        what: &str,
        convert: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T> {
        self.try_word(convert).ok_or_else(|| self.expected(what))
    }

    pub(super) fn number<T: std::str::FromStr>(&mut self, what: &str) -> Result<T> {
        self.word(what, |word| word.parse().ok())
    }

    /// Takes quoted text if it comes next.
    pub(super) fn quoted(&mut self) -> Result<Option<String>> {
        if !self.starts_with("\"") {
            return Ok(None);
        }
        let (value, rest) = unquote(self.rest).map_err(|e| self.locate(Error::invalid(e)))?;
        self.move_to(rest);
        Ok(Some(value))
    }

    /// Takes free text, such as JSON, up to a `,` or `)` that is outside its brackets and quotes.
    pub(super) fn free_text(&mut self) -> &'a str {
        let (mut depth, mut in_quotes, mut escaped) = (0_usize, false, false);
        let end = self.rest.find(|c| {
            match c {
                _ if escaped => escaped = false,
                '\\' if in_quotes => escaped = true,
                '"' => in_quotes = !in_quotes,
                _ if in_quotes => {}
                ',' | ')' if depth == 0 => return true,
                '(' | '[' | '{' => depth = depth.saturating_add(1),
                ')' | ']' | '}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            false
        });
        let (taken, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.move_to(rest);
        taken.trim_end()
    }

    pub(super) fn expected(&self, what: &str) -> Error {
        let word = self.rest.chars().take_while(|&c| is_word_char(c));
        let mut found: String = word.take(40).collect();
        if found.is_empty() {
            found.extend(self.rest.chars().next());
        }
        self.locate(Error::invalid(if found.is_empty() {
            format!("expected {what}, found the end of the text")
        } else {
            format!("expected {what}, found {}", Quoted(&found))
        }))
    }

    /// Gives `error` the line and column of this place.
    pub(super) fn locate(&self, error: Error) -> Error {
        let before = self.text.strip_suffix(self.rest).unwrap_or_default();
        let this_line = before.rsplit('\n').next().unwrap_or_default();
        let column = this_line.chars().count().saturating_add(1);
        error.at(before.split('\n').count(), column)
    }
}
