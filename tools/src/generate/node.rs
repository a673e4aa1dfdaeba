//! Fields and values as a reader should see them, whatever their spelling in the file.

use std::slice;

use parqodec::Encoding;
use parqodec::schema::{LogicalType, PhysicalType};

/// A field, or the element, key or value of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// The name. Elements, keys and values get theirs from the layout instead.
    pub name: String,
    /// Whether it can be null.
    pub nullable: bool,
    /// What it holds.
    pub kind: Kind,
}

/// What a [`Node`] holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A column.
    Leaf(Leaf),
    /// One or more fields.
    Struct(Vec<Node>),
    /// A VARIANT or a FILE, with the fields that the specification gives it.
    Annotated(LogicalType, Vec<Node>),
    /// Any number of this element.
    List(Box<Node>),
    /// Any number of entries of these fields: a key, and usually a value.
    Map(Vec<Node>),
}

/// A column's type and encoding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leaf {
    /// The physical type.
    pub physical: PhysicalType,
    /// The annotation.
    pub logical: Option<LogicalType>,
    /// How the values are encoded.
    pub storage: Storage,
}

/// How a column's values are encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Storage {
    /// In this encoding.
    Direct(Encoding),
    /// As keys into a dictionary.
    Dictionary,
    /// As keys in the first half of each chunk's pages, and PLAIN in the rest.
    Fallback,
}

/// The value of a [`Node`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Datum {
    /// A null.
    Null,
    /// A leaf's PLAIN bytes without a length. A boolean is one byte.
    Value(Vec<u8>),
    /// The fields of a row, a struct or a map's entry.
    Group(Vec<Datum>),
    /// The elements of a list, or the entries of a map.
    List(Vec<Datum>),
}

impl Leaf {
    pub(super) const BASELINE: Self = Self::plain(PhysicalType::Int32, None);

    pub(super) const fn plain(physical: PhysicalType, logical: Option<LogicalType>) -> Self {
        Self {
            physical,
            logical,
            storage: Storage::Direct(Encoding::Plain),
        }
    }

    pub(super) fn is_always_null(&self) -> bool {
        self.logical == Some(LogicalType::Null)
    }

    fn admits(&self, bytes: &[u8]) -> bool {
        match self.physical {
            PhysicalType::Boolean => matches!(bytes, [0 | 1]),
            PhysicalType::Int32 | PhysicalType::Float => bytes.len() == 4,
            PhysicalType::Int64 | PhysicalType::Double => bytes.len() == 8,
            PhysicalType::Int96 => bytes.len() == 12,
            PhysicalType::FixedLenByteArray(width) => bytes.len() == width,
            PhysicalType::ByteArray => true,
        }
    }
}

impl Node {
    pub(super) fn children(&self) -> &[Node] {
        match &self.kind {
            Kind::Leaf(_) => &[],
            Kind::List(element) => slice::from_ref(element),
            Kind::Struct(fields) | Kind::Annotated(_, fields) | Kind::Map(fields) => fields,
        }
    }

    pub(super) fn children_mut(&mut self) -> &mut [Node] {
        match &mut self.kind {
            Kind::Leaf(_) => &mut [],
            Kind::List(element) => slice::from_mut(element),
            Kind::Struct(fields) | Kind::Annotated(_, fields) | Kind::Map(fields) => fields,
        }
    }

    pub(super) fn leaf(&self) -> Option<&Leaf> {
        match &self.kind {
            Kind::Leaf(leaf) => Some(leaf),
            _ => None,
        }
    }

    fn admits(&self, datum: &Datum) -> bool {
        match (&self.kind, datum) {
            (_, Datum::Null) => self.nullable,
            (Kind::Leaf(leaf), Datum::Value(bytes)) => leaf.admits(bytes),
            (Kind::Struct(fields) | Kind::Annotated(_, fields), _) => admit(fields, datum),
            (Kind::List(element), Datum::List(items)) => items.iter().all(|x| element.admits(x)),
            (Kind::Map(fields), Datum::List(entries)) => entries.iter().all(|x| admit(fields, x)),
            _ => false,
        }
    }
}

/// Whether `group` has the shape of `fields`.
pub(super) fn admit(fields: &[Node], group: &Datum) -> bool {
    matches!(group, Datum::Group(data) if data.len() == fields.len()
        && fields.iter().zip(data).all(|(field, datum)| field.admits(datum)))
}

/// All nodes at or under `fields`, depth first.
pub(super) fn descendants(fields: &[Node]) -> Vec<&Node> {
    let from = |node| [vec![node], descendants(Node::children(node))].concat();
    fields.iter().flat_map(from).collect()
}

impl Datum {
    /// The fields of a group or the items of a list.
    pub(super) fn parts(&self) -> &[Datum] {
        match self {
            Self::Group(parts) | Self::List(parts) => parts,
            _ => &[],
        }
    }
}
