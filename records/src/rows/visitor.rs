use parqodec::Result;

use crate::LogicalValue;
use crate::text::Snippet;
use crate::variant::Variant;

/// One step through a row. A row is a struct of the top-level fields.
///
/// A map is a list of structs with the fields `key` and `value`, whatever the file calls them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A leaf's value, or a null in place of a leaf, list or struct.
    Value(LogicalValue<'a>),
    /// The value of a VARIANT group that is not null, if all its columns are selected. A shredded
    /// one has been rebuilt.
    Variant(Variant<'a>),
    /// The elements follow, up to the matching [`EndList`](Self::EndList).
    StartList,
    /// The innermost list is complete.
    EndList,
    /// The fields follow, up to the matching [`EndStruct`](Self::EndStruct).
    StartStruct,
    /// This field's value follows.
    Field(&'a Name),
    /// The innermost struct is complete.
    EndStruct,
}

/// Receives rows from a [`RowReader`](crate::RowReader). A closure is one too.
///
/// Events borrow from the decoded pages, so that assembly allocates nothing.
pub trait Visitor {
    /// Takes the next event. An error ends the reading.
    fn visit(&mut self, event: Event<'_>) -> Result<()>;
}

impl<F: FnMut(Event<'_>) -> Result<()>> Visitor for F {
    #[inline(always)]
    fn visit(&mut self, event: Event<'_>) -> Result<()> {
        self(event)
    }
}

/// The name of a field. Two fields of a struct can have the same one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    text: Box<str>,
    /// `"name":`, escaped once instead of in every row.
    pub(crate) json_key: Snippet,
}

impl Name {
    pub(crate) fn new(text: &str) -> Self {
        let mut json_key = Vec::new();
        LogicalValue::Text(text).write_json(&mut json_key);
        json_key.push(b':');
        Self {
            text: text.into(),
            json_key: Snippet::new(&json_key),
        }
    }

    /// The name as the schema has it.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}
