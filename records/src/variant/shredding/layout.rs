//! What each column of a VARIANT group is for.

use std::ops::Range;

use hashbrown::HashMap;
use parqodec::schema::{Column, LogicalType, PhysicalType, Shape, ShapeKind};
use parqodec::{Error, Result, Schema};

use super::shredded_type::ShreddedType;
use crate::variant::error;

/// A VARIANT group that follows the specification. Its columns are numbered from its first.
#[derive(Debug)]
pub(super) struct Layout {
    pub(super) metadata: usize,
    pub(super) root: Pair,
    /// The distinct names of the shredded fields, numbered from 0.
    pub(super) names: HashMap<Box<str>, usize>,
}

/// A `value` and a `typed_value`, of which one may be left out.
#[derive(Debug)]
pub(super) struct Pair {
    pub(super) value: Option<Part>,
    pub(super) typed_value: Option<(Part, Typed)>,
}

#[derive(Debug)]
pub(super) struct Part {
    pub(super) columns: Range<usize>,
    /// The definition level that says "null", if it can be null.
    pub(super) null_level: Option<u8>,
}

#[derive(Debug)]
pub(super) enum Typed {
    Primitive(ShreddedType),
    /// In the order of their names.
    Object(Vec<Field>),
    Array {
        /// The repetition level of each element after the first.
        repetition_level: u8,
        /// The definition level that says "empty".
        empty_level: u8,
        element: Box<Pair>,
    },
}

#[derive(Debug)]
pub(super) struct Field {
    pub(super) name: Box<str>,
    /// The name's number in [`Layout::names`].
    pub(super) number: usize,
    pub(super) first_column: usize,
    pub(super) pair: Pair,
}

impl Layout {
    pub(super) fn of(group: &Shape, schema: &Schema) -> Result<Self> {
        let planner = Planner {
            columns: schema.columns(),
            first: group.columns.start,
            names: HashMap::new(),
        };
        // A field without leaves has no column of its own to be named by.
        let first = schema.find(group.columns.start)?;
        (planner.layout(group)).map_err(|error| error.in_column(first))
    }
}

struct Planner<'a> {
    /// Those of the whole schema.
    columns: &'a [Column],
    first: usize,
    names: HashMap<Box<str>, usize>,
}

impl Planner<'_> {
    fn layout(mut self, group: &Shape) -> Result<Layout> {
        if let Some(LogicalType::Variant {
            version: Some(version),
        }) = group.logical_type
            && version != 1
        {
            let error = error!(Unsupported, "the VARIANT has version {version}, not 1");
            return Err(self.locate(error, group));
        }
        let [metadata, value, typed] = self.find(group, ["metadata", "value", "typed_value"])?;
        let metadata = metadata.ok_or_else(|| self.refuse(group, "has no `metadata`"))?;
        if metadata.nullable {
            return Err(self.refuse(metadata, "must be required"));
        }
        Ok(Layout {
            metadata: self.binary(metadata)?.columns.start,
            root: self.pair(group, value, typed)?,
            names: self.names,
        })
    }

    /// The fields of `group` with these names. It must have no others.
    fn find<'s, const N: usize>(
        &self,
        group: &'s Shape,
        names: [&str; N],
    ) -> Result<[Option<&'s Shape>; N]> {
        let mut found = [None; N];
        for field in group.fields() {
            match (names.iter().zip(&mut found)).find(|(name, _)| **name == field.name) {
                Some((_, slot @ None)) => *slot = Some(field),
                Some(_) => return Err(self.refuse(field, "occurs twice")),
                None => return Err(self.refuse(field, &format!("is none of {names:?}"))),
            }
        }
        Ok(found)
    }

    fn pair(
        &mut self,
        group: &Shape,
        value: Option<&Shape>,
        typed: Option<&Shape>,
    ) -> Result<Pair> {
        if value.is_none() && typed.is_none() {
            return Err(self.refuse(group, "has neither `value` nor `typed_value`"));
        }
        let value = value.map(|value| self.binary(value)).transpose()?;
        let typed_value = match typed {
            Some(typed) => Some((self.part(typed), self.typed(typed)?)),
            None => None,
        };
        Ok(Pair { value, typed_value })
    }

    /// A field of a shredded object, or the element of a shredded array.
    fn member(&mut self, group: &Shape) -> Result<Pair> {
        if group.nullable || !is_plain_group(group) {
            return Err(self.refuse(group, "must be a required group without an annotation"));
        }
        let [value, typed] = self.find(group, ["value", "typed_value"])?;
        self.pair(group, value, typed)
    }

    fn typed(&mut self, shape: &Shape) -> Result<Typed> {
        if let Some(column) = self.leaf(shape) {
            let shredded_type = ShreddedType::of(column).map_err(|e| e.in_column(column))?;
            return Ok(Typed::Primitive(shredded_type));
        }
        match &shape.kind {
            ShapeKind::List {
                repetition_level,
                element_level,
                element,
            } if shape.logical_type == Some(LogicalType::List) => Ok(Typed::Array {
                repetition_level: *repetition_level,
                empty_level: element_level.saturating_sub(1),
                element: Box::new(self.member(element)?),
            }),
            _ if is_plain_group(shape) && !shape.fields().is_empty() => self.object(shape),
            _ => Err(self.refuse(shape, "must be a leaf, a LIST or a group of fields")),
        }
    }

    fn object(&mut self, group: &Shape) -> Result<Typed> {
        let mut shapes: Vec<_> = group.fields().iter().collect();
        shapes.sort_by_key(|shape| &shape.name);
        let mut fields: Vec<Field> = Vec::new();
        for shape in shapes {
            let name: Box<str> = shape.name.as_str().into();
            if fields.last().is_some_and(|last| last.name == name) {
                return Err(self.refuse(shape, "occurs twice"));
            }
            let unused = self.names.len();
            fields.push(Field {
                number: *self.names.entry(name.clone()).or_insert(unused),
                name,
                first_column: self.part(shape).columns.start,
                pair: self.member(shape)?,
            });
        }
        Ok(Typed::Object(fields))
    }

    fn binary(&self, shape: &Shape) -> Result<Part> {
        match (
            self.leaf(shape).map(Column::physical_type),
            &shape.logical_type,
        ) {
            (Some(PhysicalType::ByteArray), None) => Ok(self.part(shape)),
            _ => Err(self.refuse(shape, "must be one BYTE_ARRAY without an annotation")),
        }
    }

    fn leaf(&self, shape: &Shape) -> Option<&Column> {
        match shape.kind {
            ShapeKind::Leaf(column) => self.columns.get(column),
            _ => None,
        }
    }

    fn part(&self, shape: &Shape) -> Part {
        let number = |column: usize| column.saturating_sub(self.first);
        Part {
            columns: number(shape.columns.start)..number(shape.columns.end),
            null_level: (shape.definition_level.checked_sub(1)).filter(|_| shape.nullable),
        }
    }

    fn refuse(&self, shape: &Shape, fault: &str) -> Error {
        let error = error!(Corrupt, "in a VARIANT, the field {:?} {fault}", shape.name);
        self.locate(error, shape)
    }

    fn locate(&self, error: Error, shape: &Shape) -> Error {
        match self.columns.get(shape.columns.clone()) {
            Some([column, ..]) => error.in_column(column),
            _ => error,
        }
    }
}

fn is_plain_group(shape: &Shape) -> bool {
    matches!(shape.kind, ShapeKind::Struct(_)) && shape.logical_type.is_none()
}
