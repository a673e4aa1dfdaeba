use std::mem;

use parqodec::{Error, Result};

use super::checker::check_name_bytes;
use super::dictionary::{Dictionary, OwnedMetadata};
use super::encoder::{Child, Encoder, Open};
use super::{Primitive, Value, Variant, error};

/// Encodes one Variant after another, with the narrowest counts, IDs and offsets that each allows.
///
/// Fields can come in any order. The first mistake is kept for [`finish`](Self::finish) to return.
///
/// ```
/// use parqodec_records::variant::{Builder, Primitive};
///
/// let mut builder = Builder::new();
/// builder.start_object();
/// builder.field("tags").start_array().value("a").value(7).end();
/// builder.field("day").value(Primitive::Date(365));
/// let variant = builder.end().finish()?;
/// assert_eq!(variant.to_string(), r#"{"day":"1971-01-01","tags":["a",7]}"#);
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Debug)]
pub struct Builder {
    pub(super) draft: Draft,
    failure: Option<Error>,
    /// The parts of the finished Variant.
    metadata: OwnedMetadata,
    value: Vec<u8>,
}

/// The Variant that is being built.
#[derive(Debug)]
pub(super) struct Draft {
    encoder: Encoder,
    dictionary: Dictionary,
    /// The open containers, each with whether it is an object.
    stack: Vec<(Open, bool)>,
    next: Next,
    /// The bytes of the names, counted at each use.
    name_bytes: usize,
}

/// What can come next, apart from the end of a container.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Next {
    /// The outermost value, or that of a field.
    Value,
    Element,
    Field,
    Nothing,
}

impl Builder {
    /// A builder. One that is reused keeps its buffers.
    pub fn new() -> Self {
        let draft = Draft {
            encoder: Encoder::new(None),
            dictionary: Dictionary::default(),
            stack: Vec::new(),
            next: Next::Value,
            name_bytes: 0,
        };
        Self {
            draft,
            failure: None,
            metadata: OwnedMetadata::default(),
            value: Vec::new(),
        }
    }

    /// Adds a primitive: as the whole Variant, as an element, or as the value of a field.
    #[inline]
    pub fn value<'a>(&mut self, value: impl Into<Primitive<'a>>) -> &mut Self {
        self.step(|draft| draft.primitive(value.into()))
    }

    /// Adds a copy of a Variant, with the same types and only the names that it uses.
    pub fn variant(&mut self, variant: Variant<'_>) -> &mut Self {
        self.step(|draft| draft.variant(variant))
    }

    /// Starts an object, which takes a [`field`](Self::field) before each value.
    pub fn start_object(&mut self) -> &mut Self {
        self.step(|draft| draft.start(true))
    }

    /// Starts an array.
    pub fn start_array(&mut self) -> &mut Self {
        self.step(|draft| draft.start(false))
    }

    /// Names the next value of an object, which must not have that name already.
    #[inline]
    pub fn field(&mut self, name: &str) -> &mut Self {
        self.step(|draft| draft.field(name))
    }

    /// Ends the innermost object or array.
    pub fn end(&mut self) -> &mut Self {
        self.step(Draft::end)
    }

    /// The Variant, or the first mistake. Either way, the builder is ready for the next one.
    pub fn finish(&mut self) -> Result<Variant<'_>> {
        self.step(|draft| draft.expect(Next::Nothing, "`finish`"));
        let draft = &mut self.draft;
        draft.dictionary.finish(&mut self.metadata);
        mem::swap(&mut draft.encoder.bytes, &mut self.value);
        draft.encoder.clear();
        draft.stack.clear();
        draft.next = Next::Value;
        let name_bytes = mem::take(&mut draft.name_bytes);
        self.failure.take().map_or(Ok(()), Err)?;
        check_name_bytes(name_bytes, self.metadata.get(), self.value.len())?;
        Ok(Variant::trusted(self.metadata.get(), &self.value))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn step(&mut self, step: impl FnOnce(&mut Draft) -> Result<()>) -> &mut Self {
        if self.failure.is_none()
            && let Err(error) = step(&mut self.draft)
        {
            self.failure = Some(error);
        }
        self
    }
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

impl Draft {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn primitive(&mut self, primitive: Primitive<'_>) -> Result<()> {
        self.before_value()?;
        self.after_value();
        self.encoder.primitive(primitive)
    }

    pub(super) fn start(&mut self, is_object: bool) -> Result<()> {
        self.before_value()?;
        self.stack.push((self.encoder.open()?, is_object));
        self.after_value();
        Ok(())
    }

    pub(super) fn field(&mut self, name: &str) -> Result<()> {
        self.expect(Next::Field, "a field")?;
        let id = self.dictionary.id(name)?;
        (self.encoder).child(self.encoder.bytes.len(), id, prefix(name.as_bytes()));
        self.name_bytes = self.name_bytes.saturating_add(name.len());
        self.next = Next::Value;
        Ok(())
    }

    pub(super) fn end(&mut self) -> Result<()> {
        let (Next::Field | Next::Element, Some((open, is_object))) = (self.next, self.stack.pop())
        else {
            return Err(self.misplaced("`end`"));
        };
        if is_object {
            let name = |field: &Child| self.dictionary.name(field.id);
            let fields = self.encoder.fields(open);
            fields
                .sort_unstable_by(|a, b| a.order.cmp(&b.order).then_with(|| name(a).cmp(name(b))));
            let mut pairs = fields.iter().zip(fields.iter().skip(1));
            if let Some((twice, _)) = pairs.find(|(a, b)| a.id == b.id) {
                let name = String::from_utf8_lossy(name(twice));
                return Err(error!(
                    InvalidInput,
                    "an object has the field {name:?} twice"
                ));
            }
        }
        self.after_value();
        self.encoder.close(open, is_object)
    }

    fn variant(&mut self, variant: Variant<'_>) -> Result<()> {
        match variant.get() {
            Value::Primitive(primitive) => return self.primitive(primitive.widened()),
            Value::Object(object) => {
                self.start(true)?;
                for (name, value) in object.iter() {
                    self.field(name)?;
                    self.variant(value)?;
                }
            }
            Value::Array(array) => {
                self.start(false)?;
                array.iter().try_for_each(|value| self.variant(value))?;
            }
        }
        self.end()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn before_value(&mut self) -> Result<()> {
        if self.next == Next::Element {
            self.encoder.child(self.encoder.bytes.len(), 0, 0);
            return Ok(());
        }
        self.expect(Next::Value, "a value")
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn after_value(&mut self) {
        self.next = match self.stack.last() {
            Some((_, true)) => Next::Field,
            Some((_, false)) => Next::Element,
            None => Next::Nothing,
        };
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn expect(&self, next: Next, found: &str) -> Result<()> {
        match self.next == next {
            true => Ok(()),
            false => Err(self.misplaced(found)),
        }
    }

    #[cold]
    fn misplaced(&self, found: &str) -> Error {
        let needed = match self.next {
            Next::Value => "a value",
            Next::Element => "a value or `end`",
            Next::Field => "a field or `end`",
            Next::Nothing => "`finish`",
        };
        error!(
            InvalidInput,
            "the Variant builder got {found} where it needs {needed}"
        )
    }
}

/// The first 8 bytes as a number that sorts as they do.
#[cfg_attr(not(debug_assertions), inline(always))]
fn prefix(name: &[u8]) -> u64 {
    match name.first_chunk() {
        Some(&bytes) => u64::from_be_bytes(bytes),
        None => (name.iter().rev()).fold(0, |rest, &byte| u64::from(byte) << 56 | rest >> 8),
    }
}
