use std::fmt;

use parqodec::Result;

use super::checker::Checker;
use super::header::{Container, basic_type, first_value};
use super::{Array, Metadata, Object, Primitive};

/// A checked view of an encoded Variant, or of a value inside one. It displays as JSON, and
/// allocates nothing unless an [`Object`] lists its fields out of order.
///
/// Two are equal if they have the same types and values, however those are laid out.
///
/// ```
/// use parqodec_records::variant::Variant;
///
/// // The name "a", and an object whose field 0 is the 1-byte integer 5.
/// let variant = Variant::new(b"\x01\x01\x00\x01a", b"\x02\x01\x00\x00\x02\x0c\x05")?;
/// assert_eq!(variant.to_string(), r#"{"a":5}"#);
/// assert_eq!(variant.field("a").unwrap().value_bytes(), b"\x0c\x05");
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Variant<'a> {
    pub(super) metadata: Metadata<'a>,
    /// Starts with the value, and may go on past it.
    pub(super) bytes: &'a [u8],
    /// Whether all objects in the outermost value list their fields in order.
    pub(super) is_ordered: bool,
}

/// What a [`Variant`] holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// A null, a number, a string or the like.
    Primitive(Primitive<'a>),
    /// Named fields.
    Object(Object<'a>),
    /// Elements.
    Array(Array<'a>),
}

impl<'a> Variant<'a> {
    /// Checks both parts in full, in time that is linear in their size if fields are in order.
    pub fn new(metadata: &'a [u8], value: &'a [u8]) -> Result<Self> {
        Self::with_metadata(Metadata::new(metadata)?, value)
    }

    /// Whether its fields are in order, and its names as sorted as they are marked.
    pub(crate) fn is_in_order(self) -> bool {
        self.is_ordered && self.metadata.is_marked_sorted() == self.metadata.is_sorted()
    }

    /// The same, for values that share their metadata.
    pub fn with_metadata(metadata: Metadata<'a>, value: &'a [u8]) -> Result<Self> {
        Checker::new(metadata, value).check(0)
    }

    /// For `bytes` that are known to start with a sound value, whose fields are in order.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn trusted(metadata: Metadata<'a>, bytes: &'a [u8]) -> Self {
        Self {
            metadata,
            bytes,
            is_ordered: true,
        }
    }

    /// The names of the fields, which a value shares with those around it.
    pub fn metadata(self) -> Metadata<'a> {
        self.metadata
    }

    /// The encoded value, as a `value` column stores it. The size of a
    /// [`Primitive::Unknown`] is unknown too, so it comes with the rest of its container.
    #[inline]
    pub fn value_bytes(self) -> &'a [u8] {
        first_value(self.bytes).unwrap_or(self.bytes)
    }

    /// What it holds.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(self) -> Value<'a> {
        let Self {
            metadata,
            bytes,
            is_ordered,
        } = self;
        let values = || Array {
            metadata,
            container: Container::parse(bytes).unwrap_or_default(),
            is_ordered,
        };
        match bytes.first().map(|header| header & basic_type::MASK) {
            Some(basic_type::OBJECT) => Value::Object(Object { values: values() }),
            Some(basic_type::ARRAY) => Value::Array(values()),
            _ => Value::Primitive(Primitive::decode(bytes).unwrap_or(Primitive::Null)),
        }
    }

    /// The field with this name, if this is an object that has one.
    pub fn field(self, name: &str) -> Option<Self> {
        match self.get() {
            Value::Object(object) => object.get(name),
            _ => None,
        }
    }

    /// The element at this index, if this is an array that has one.
    pub fn element(self, index: usize) -> Option<Self> {
        match self.get() {
            Value::Array(array) => array.get(index),
            _ => None,
        }
    }
}

impl PartialEq for Variant<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl fmt::Debug for Variant<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.get() {
            Value::Primitive(primitive) => primitive.fmt(f),
            Value::Object(object) => object.fmt(f),
            Value::Array(array) => array.fmt(f),
        }
    }
}
