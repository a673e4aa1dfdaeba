//! Keywords, names and literals.

use super::{Parsed, fault};
use crate::parse::parse_hex;

/// A literal as written, before a column gives it a meaning.
pub(super) enum Token<'a> {
    /// A number, or a word such as TRUE or NaN.
    Bare(&'a str),
    Quoted(String),
    Hex(Vec<u8>),
}

/// The text that is left, which never starts with a space.
pub(super) struct Tokens<'a> {
    pub(super) rest: &'a str,
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn split_while(text: &str, test: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !test(c)).unwrap_or(text.len()))
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let rest = text.trim_start();
        Self { rest }
    }

    /// Passes `symbol`, if it is next.
    pub(super) fn symbol(&mut self, symbol: &str) -> bool {
        let rest = self.rest.strip_prefix(symbol);
        rest.map(|rest| *self = Self::new(rest)).is_some()
    }

    /// Passes `keyword`, if it is next in any letter case.
    pub(super) fn keyword(&mut self, keyword: &str) -> bool {
        let (word, rest) = split_while(self.rest, is_in_word);
        let is_next = word.eq_ignore_ascii_case(keyword) && !rest.starts_with('.');
        if is_next {
            *self = Self::new(rest);
        }
        is_next
    }

    /// Digits, if they are next.
    pub(super) fn index(&mut self) -> Option<usize> {
        let (digits, rest) = split_while(self.rest, |c| c.is_ascii_digit());
        digits.parse().ok().inspect(|_| *self = Self::new(rest))
    }

    /// Names joined by dots, spelled as a schema looks them up.
    pub(super) fn path(&mut self) -> Parsed<'a, String> {
        let (mut path, mut rest) = (String::new(), self.rest);
        loop {
            rest = if rest.starts_with('"') {
                quoted_name(rest, &mut path)
                    .ok_or_else(|| fault(rest, "this quote is never closed"))?
            } else {
                let (name, after) = split_while(rest, is_in_word);
                if name.is_empty()
                    || path.is_empty() && name.starts_with(|c: char| c.is_ascii_digit())
                {
                    return Err(fault(
                        rest,
                        "expected a column's name, in double quotes if it is odd",
                    ));
                }
                path.push_str(name);
                after
            };
            let Some(after) = rest.strip_prefix('.') else {
                *self = Self::new(rest);
                return Ok(path);
            };
            path.push('.');
            rest = after;
        }
    }

    pub(super) fn literal(&mut self) -> Parsed<'a, Token<'a>> {
        let start = self.rest;
        if let Some(quote) = start
            .strip_prefix(['x', 'X'])
            .filter(|rest| rest.starts_with('\''))
        {
            let bytes = parse_hex(self.string(quote)?.as_bytes());
            return (bytes.map(Token::Hex))
                .ok_or_else(|| fault(start, "expected pairs of hex digits"));
        }
        if start.starts_with('\'') {
            return self.string(start).map(Token::Quoted);
        }
        match split_while(start, |c| is_in_word(c) || matches!(c, '.' | '+' | '-')) {
            ("", _) if start.starts_with('"') => {
                Err(fault(start, "expected a value; text takes single quotes"))
            }
            ("", _) => Err(fault(start, "expected a value")),
            (word, rest) => {
                *self = Self::new(rest);
                Ok(Token::Bare(word))
            }
        }
    }

    /// The text in the single quotes that `start` starts with. Two quotes stand for one.
    fn string(&mut self, start: &'a str) -> Parsed<'a, String> {
        let (mut parts, mut rest) = (Vec::new(), start);
        while let Some(inner) = rest.strip_prefix('\'') {
            let (part, after) = (inner.split_once('\''))
                .ok_or_else(|| fault(start, "this quote is never closed"))?;
            parts.push(part);
            rest = after;
        }
        *self = Self::new(rest);
        Ok(parts.join("'"))
    }
}

/// Appends the quoted name that `text` starts with, and returns what follows. SQL doubles a quote
/// in a name, and a schema's paths put a backslash before it. Both work here.
fn quoted_name<'a>(text: &'a str, path: &mut String) -> Option<&'a str> {
    let mut chars = text.chars();
    path.extend(chars.next());
    loop {
        match chars.next()? {
            '\\' => path.extend(['\\', chars.next()?]),
            '"' if chars.as_str().starts_with('"') => path.extend(['\\', chars.next()?]),
            '"' => {
                path.push('"');
                return Some(chars.as_str());
            }
            c => path.push(c),
        }
    }
}
