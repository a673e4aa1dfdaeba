//! The tags of a text, in their nesting.

use std::fmt::Display;

use jiter::{Jiter, JiterError, Peek};
use parqodec::schema::{MAX_DEPTH, Quoted};
use parqodec::{Error, Result};

use super::invalid_after;
use super::tag::Tag;

pub(super) struct Node<'a> {
    pub(super) tag: Tag<'a>,
    pub(super) fields: Option<Vec<Node<'a>>>,
}

impl<'a> From<Tag<'a>> for Node<'a> {
    fn from(tag: Tag<'a>) -> Self {
        Self { tag, fields: None }
    }
}

/// The lines that are neither blank nor `//` comments, each with the text before it.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut start = 0_usize;
    let lines = text.split_inclusive('\n').map(move |line| {
        let before = text.get(..start).unwrap_or_default();
        start = start.saturating_add(line.len());
        (before, line.trim())
    });
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with("//"))
}

/// One tag a line.
pub(super) fn from_lines(text: &str) -> Result<Vec<Node<'_>>> {
    (lines(text).map(|(before, line)| Ok(Tag::parse(line, before)?.into()))).collect()
}

/// `["name=a, type=INT32", ..]`
pub(super) fn from_array(text: &str) -> Result<Vec<Node<'_>>> {
    Json::whole(text, |json| json.array(|json| Ok(json.tag()?.into())))
}

/// `{"Tag": "name=root", "Fields": [..]}`
pub(super) fn from_object(text: &str) -> Result<Node<'_>> {
    Json::whole(text, |json| json.node(0))
}

struct Json<'a> {
    text: &'a str,
    tokens: Jiter<'a>,
}

impl<'a> Json<'a> {
    fn whole<T>(text: &'a str, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let tokens = Jiter::new(text.as_bytes());
        let mut json = Self { text, tokens };
        let parsed = parse(&mut json)?;
        json.step(Jiter::finish).map(|()| parsed)
    }

    fn node(&mut self, depth: usize) -> Result<Node<'a>> {
        if depth > MAX_DEPTH {
            return Err(self.error(format_args!("fields nest deeper than {MAX_DEPTH} levels")));
        }
        let (mut tag, mut fields) = (None, None);
        let mut next = self.step(|tokens| Ok(tokens.next_object()?.map(str::to_owned)))?;
        while let Some(key) = next {
            // Go's JSON decoder ignores the case of a key.
            match key.to_ascii_lowercase().as_str() {
                "tag" if tag.is_none() => tag = Some(self.tag()?),
                "fields" if self.step(Jiter::peek)? == Peek::Null => {
                    self.step(Jiter::known_null)?
                }
                "fields" if fields.is_none() => {
                    fields = Some(self.array(|json| json.node(depth.saturating_add(1)))?);
                }
                _ => {
                    return Err(self.error(format_args!(
                        r#"unexpected key {}; an object has one "Tag", and for a group "Fields""#,
                        Quoted(&key)
                    )));
                }
            }
            next = self.step(|tokens| Ok(tokens.next_key()?.map(str::to_owned)))?;
        }
        let tag = tag.ok_or_else(|| self.error(r#"the object has no "Tag""#))?;
        Ok(Node { tag, fields })
    }

    fn array(&mut self, element: impl Fn(&mut Self) -> Result<Node<'a>>) -> Result<Vec<Node<'a>>> {
        let (mut nodes, mut next) = (Vec::new(), self.step(Jiter::next_array)?);
        while next.is_some() {
            nodes.push(element(self)?);
            next = self.step(Jiter::array_step)?;
        }
        Ok(nodes)
    }

    fn tag(&mut self) -> Result<Tag<'a>> {
        let text = self.step(|tokens| tokens.next_str().map(str::to_owned))?;
        Tag::parse(&text, self.before(self.tokens.current_index()))
    }

    fn step<T>(&mut self, step: impl FnOnce(&mut Jiter<'a>) -> Result<T, JiterError>) -> Result<T> {
        step(&mut self.tokens).map_err(|JiterError { error_type, index }| {
            invalid_after(self.before(index), error_type)
        })
    }

    fn before(&self, index: usize) -> &'a str {
        self.text.split_at(self.text.floor_char_boundary(index)).0
    }

    fn error(&self, cause: impl Display) -> Error {
        invalid_after(self.before(self.tokens.current_index()), cause)
    }
}
