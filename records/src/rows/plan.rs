//! The shape of a row, cut down to the selected columns.

use std::ops::Range;

use parqodec::format::SchemaElement;
use parqodec::schema::{LogicalType, Shape, ShapeKind};

use super::Name;

#[derive(Debug)]
pub(crate) struct Node {
    /// The definition level that says "null", if the node can be null.
    pub(super) null_level: Option<u8>,
    /// The positions, among the selected columns, of those at or under the node.
    pub(crate) cursors: Range<usize>,
    pub(crate) kind: Kind,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Leaf,
    Struct(Vec<(Name, Node)>),
    List(Box<List>),
    /// A whole VARIANT group, with its position among those.
    Variant(usize),
    /// The value of a map that has only keys.
    Null,
}

#[derive(Debug)]
pub(crate) struct List {
    pub(super) levels: ListLevels,
    pub(crate) element: Node,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ListLevels {
    /// The repetition level of each element after the first.
    pub(crate) repetition: u8,
    /// The definition level that says "empty".
    pub(super) empty: u8,
}

impl ListLevels {
    /// Those of a list or a map. No other shape has a use for them.
    pub(crate) fn of(shape: &Shape) -> Self {
        match shape.kind {
            ShapeKind::List {
                repetition_level,
                element_level,
                ..
            }
            | ShapeKind::Map {
                repetition_level,
                element_level,
                ..
            } => Self {
                repetition: repetition_level,
                empty: element_level.saturating_sub(1),
            },
            _ => Self::default(),
        }
    }
}

impl Node {
    /// The most that a plan takes. An element makes up to four nodes, and a name's JSON has up to
    /// six bytes for each of its own, in a vector that has doubled.
    pub(super) fn memory_bound(elements: &[SchemaElement]) -> usize {
        let size =
            |element: &SchemaElement| element.name.len().saturating_mul(20).saturating_add(768);
        elements.iter().map(size).fold(0, usize::saturating_add)
    }

    /// `columns` are in ascending order. The whole VARIANT groups are added to `variants`.
    pub(super) fn new<'s>(
        shape: &'s Shape,
        columns: &[usize],
        variants: &mut Vec<&'s Shape>,
    ) -> Self {
        let cursors = positions(&shape.columns, columns);
        let is_whole = cursors.len() == shape.columns.len();
        // A group without leaves cannot be selected, so it comes along with a whole parent.
        let mut field = |name: &str, shape: &'s Shape| {
            (is_whole || !positions(&shape.columns, columns).is_empty())
                .then(|| (Name::new(name), Self::new(shape, columns, variants)))
        };
        let kind = match &shape.kind {
            ShapeKind::Leaf(_) => Kind::Leaf,
            _ if is_whole_variant(shape, columns) => {
                variants.push(shape);
                Kind::Variant(variants.len().saturating_sub(1))
            }
            ShapeKind::Struct(fields) => {
                Kind::Struct(fields.iter().filter_map(|f| field(&f.name, f)).collect())
            }
            ShapeKind::List { element, .. } => list(shape, Self::new(element, columns, variants)),
            ShapeKind::Map { key, value, .. } => {
                let value = match value {
                    Some(value) => field("value", value),
                    None => Some((Name::new("value"), Self::required(0..0, Kind::Null))),
                };
                let fields = field("key", key).into_iter().chain(value).collect();
                let entry = Self::required(cursors.clone(), Kind::Struct(fields));
                list(shape, entry)
            }
        };
        Self {
            null_level: null_level(shape),
            cursors,
            kind,
        }
    }

    /// The fields of a struct.
    pub(crate) fn fields(&self) -> &[(Name, Self)] {
        match &self.kind {
            Kind::Struct(fields) => fields,
            _ => &[],
        }
    }

    fn required(cursors: Range<usize>, kind: Kind) -> Self {
        Self {
            null_level: None,
            cursors,
            kind,
        }
    }
}

fn list(shape: &Shape, element: Node) -> Kind {
    let levels = ListLevels::of(shape);
    Kind::List(Box::new(List { levels, element }))
}

/// The definition level that says "null", if the shape can be null.
pub(crate) fn null_level(shape: &Shape) -> Option<u8> {
    (shape.definition_level.checked_sub(1)).filter(|_| shape.nullable)
}

/// Whether `shape` is a VARIANT group with all its columns among `columns`.
pub(crate) fn is_whole_variant(shape: &Shape, columns: &[usize]) -> bool {
    matches!(shape.logical_type, Some(LogicalType::Variant { .. }))
        && !shape.columns.is_empty()
        && positions(&shape.columns, columns).len() == shape.columns.len()
}

/// Where those of `range` are among `columns`.
pub(crate) fn positions(range: &Range<usize>, columns: &[usize]) -> Range<usize> {
    let position = |bound| columns.partition_point(|&column| column < bound);
    position(range.start)..position(range.end)
}
