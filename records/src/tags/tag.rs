//! One tag: `key=value` pairs with commas between them.

use std::cell::Cell;
use std::fmt::Display;

use parqodec::schema::Quoted;
use parqodec::{Error, Result};

use super::invalid_after;

/// The keys of a field. With `key` or `value` in front, they are of the parts of a map or a list.
const KEYS: &[&str] = &[
    "type",
    "convertedtype",
    "logicaltype",
    "logicaltype.precision",
    "logicaltype.scale",
    "logicaltype.isadjustedtoutc",
    "logicaltype.unit",
    "logicaltype.bitwidth",
    "logicaltype.issigned",
    "basetype",
    "length",
    "precision",
    "scale",
    "isadjustedtoutc",
    "fieldid",
    "repetitiontype",
    "encoding",
    "compression",
    "omitstats",
];

pub(super) struct Tag<'a> {
    /// The text that precedes it, which tells its line.
    before: &'a str,
    pairs: Vec<Pair>,
}

struct Pair {
    key: String,
    value: String,
    is_used: Cell<bool>,
}

impl<'a> Tag<'a> {
    pub(super) fn parse(text: &str, before: &'a str) -> Result<Self> {
        let text = text.replace('\t', "");
        let pairs = Vec::new();
        let (mut tag, mut fault, mut rest) = (Self { before, pairs }, None, Some(text.as_str()));
        // The name, which an error should have, may come after the fault.
        while let Some(text) = rest {
            let pair;
            (pair, rest) = first_pair(text);
            fault = fault.or(tag.add(pair.trim()).err());
        }
        // It names a field of a Go struct, and is no part of a file.
        tag.own().get("inname");
        match fault {
            Some(cause) => Err(tag.error(cause)),
            None => Ok(tag),
        }
    }

    fn add(&mut self, pair: &str) -> Result<(), String> {
        let Some((key, value)) = pair.split_once('=') else {
            return Err(format!("expected key=value, found {}", Quoted(pair)));
        };
        let (key, value) = (key.trim().to_ascii_lowercase(), value.trim().to_owned());
        let of_part = key.strip_prefix("key").or(key.strip_prefix("value"));
        if key != "name" && key != "inname" && !KEYS.contains(&of_part.unwrap_or(&key)) {
            let (key, known) = (Quoted(&key), KEYS.join(", "));
            return Err(format!(
                "unknown key {key}; the keys are name, inname, {known}"
            ));
        }
        match self.find("", &key) {
            Some(first) if first.value != value => {
                let (first, second) = (Quoted(&first.value), Quoted(&value));
                return Err(format!("{key} is both {first} and {second}"));
            }
            Some(_) => {}
            None => self.pairs.push(Pair {
                key,
                value,
                is_used: Cell::new(false),
            }),
        }
        Ok(())
    }

    fn find(&self, prefix: &str, key: &str) -> Option<&Pair> {
        (self.pairs.iter()).find(|pair| pair.key.strip_prefix(prefix) == Some(key))
    }

    /// The keys of the field itself.
    pub(super) fn own(&self) -> Keys<'_> {
        self.part("")
    }

    /// The keys that start with `prefix`.
    pub(super) fn part(&self, prefix: &'static str) -> Keys<'_> {
        Keys { tag: self, prefix }
    }

    /// Fails if a key has not been asked for, and so does not apply to `what` the field is.
    pub(super) fn check_all_used(&self, what: impl Display) -> Result<()> {
        match self.pairs.iter().find(|pair| !pair.is_used.get()) {
            Some(Pair { key, .. }) => Err(self.error(format!("{key} does not apply to {what}"))),
            None => Ok(()),
        }
    }

    /// An error with the line and the field.
    pub(super) fn error(&self, cause: impl Display) -> Error {
        match self.find("", "name") {
            Some(name) => self.locate(format_args!("field {}: {cause}", Quoted(&name.value))),
            None => self.locate(cause),
        }
    }

    /// An error with the line, for a `cause` that names the field.
    pub(super) fn locate(&self, cause: impl Display) -> Error {
        invalid_after(self.before, cause)
    }
}

/// Splits at the first comma, but not within a logical type that is written as in `message` text.
fn first_pair(text: &str) -> (&str, Option<&str>) {
    let key = text.split(['=', ',']).next().unwrap_or_default();
    let nests = key.trim().to_ascii_lowercase().ends_with("logicaltype");
    let (mut depth, mut in_quotes, mut is_escaped) = (0_usize, false, false);
    let ends = |c| {
        match c {
            _ if !nests => return c == ',',
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = in_quotes,
            '"' => in_quotes = !in_quotes,
            _ if in_quotes => {}
            '(' => depth = depth.saturating_add(1),
            ')' => depth = depth.saturating_sub(1),
            _ => return c == ',' && depth == 0,
        }
        false
    };
    (text.split_once(ends)).map_or((text, None), |(pair, rest)| (pair, Some(rest)))
}

/// The keys of a tag that describe one field.
#[derive(Clone, Copy)]
pub(super) struct Keys<'a> {
    pub(super) tag: &'a Tag<'a>,
    pub(super) prefix: &'static str,
}

impl<'a> Keys<'a> {
    pub(super) fn get(self, key: &str) -> Option<&'a str> {
        let pair = self.tag.find(self.prefix, key)?;
        pair.is_used.set(true);
        Some(&pair.value)
    }

    /// What `parse` makes of the value in upper case. It fails unless that is what was `expected`.
    pub(super) fn parse<T>(
        self,
        key: &str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let parse = |value: &str| {
            parse(&value.to_ascii_uppercase()).ok_or_else(|| self.unexpected(key, expected))
        };
        self.get(key).map(parse).transpose()
    }

    /// Takes all that Go takes for a boolean.
    pub(super) fn boolean(self, key: &str) -> Result<Option<bool>> {
        self.parse(key, "true or false", |value| match value {
            "TRUE" | "T" | "1" => Some(true),
            "FALSE" | "F" | "0" => Some(false),
            _ => None,
        })
    }

    /// A length or a number of digits.
    pub(super) fn count(self, key: &str) -> Result<Option<u32>> {
        self.parse(key, "a whole number below 2^31", |value| {
            value.parse::<i32>().ok()?.try_into().ok()
        })
    }

    pub(super) fn unexpected(self, key: &str, expected: &str) -> Error {
        (self.tag).error(format_args!("{}: expected {expected}", self.spelled(key)))
    }

    pub(super) fn missing(self, key: &str) -> Error {
        (self.tag).error(format_args!("the key {}{key} is missing", self.prefix))
    }

    pub(super) fn contradiction(self, first: &str, second: &str) -> Error {
        let (first, second) = (self.spelled(first), self.spelled(second));
        (self.tag).error(format_args!("{first} contradicts {second}"))
    }

    /// The pair, for an error.
    pub(super) fn spelled(self, key: &str) -> String {
        let value = crate::escape_hidden(self.get(key).unwrap_or_default());
        format!("{}{key}={value}", self.prefix)
    }
}
