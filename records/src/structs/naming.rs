//! Fields and types as errors name them.

use std::{fmt, ptr};

use parqodec::Schema;
use parqodec::schema::{LogicalType, Shape, ShapeKind};

use crate::escape_hidden;

/// A node of a schema. It displays as `field items.element.price (DOUBLE)`.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    schema: Schema,
    /// Tells the shape from all others in the schema, at no cost until there is an error.
    address: usize,
}

impl Label {
    pub(crate) fn new(schema: &Schema, shape: &Shape) -> Self {
        Self {
            schema: schema.clone(),
            address: ptr::from_ref(shape).addr(),
        }
    }

    /// Adds the names on the way back up.
    fn find<'s>(&self, shape: &'s Shape, names: &mut Vec<&'s str>) -> Option<&'s Shape> {
        if ptr::from_ref(shape).addr() == self.address {
            return Some(shape);
        }
        let parts = match &shape.kind {
            ShapeKind::List { element, .. } => [Some(element), None],
            ShapeKind::Map { key, value, .. } => [Some(key), value.as_ref()],
            _ => [None, None],
        };
        let parts = parts.into_iter().flatten().map(Box::as_ref);
        (parts.chain(shape.fields()))
            .find_map(|part| self.find(part, names).inspect(|_| names.push(&part.name)))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names = Vec::new();
        let shape = self.find(self.schema.shape(), &mut names);
        let Some(shape) = shape.filter(|_| !names.is_empty()) else {
            return f.write_str("the message");
        };
        names.reverse();
        write!(f, "field {} (", escape_hidden(&names.join(".")))?;
        match (&shape.kind, self.schema.columns().get(shape.columns.start)) {
            (ShapeKind::List { .. }, _) => return f.write_str("a list)"),
            (ShapeKind::Map { .. }, _) => return f.write_str("a map)"),
            (ShapeKind::Leaf(_), Some(column)) => write!(f, "{}", column.physical_type())?,
            _ => f.write_str("a group")?,
        }
        match &shape.logical_type {
            Some(annotation) => write!(f, ", {annotation})"),
            None => f.write_str(")"),
        }
    }
}

/// The name of `T` without the paths of modules.
#[cold]
pub(super) fn type_name<T: ?Sized>() -> String {
    let is_in_path = |c: char| c.is_alphanumeric() || "_:".contains(c);
    (std::any::type_name::<T>().split_inclusive(|c| !is_in_path(c)))
        .filter_map(|path| path.rsplit("::").next())
        .collect()
}

/// The same, with the annotation that an attribute gave it.
#[cold]
pub(super) fn annotated_name<T: ?Sized>(annotation: Option<&LogicalType>) -> String {
    match annotation {
        Some(annotation) => format!("{} with {annotation}", type_name::<T>()),
        None => type_name::<T>(),
    }
}
