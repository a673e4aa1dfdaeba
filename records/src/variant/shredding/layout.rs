//! What each column of a VARIANT group is for.

use std::ops::Range;

use hashbrown::HashMap;
use parqodec::schema::{Shape, ShapeKind, VariantFaultKind};
use parqodec::{Error, ErrorKind, Result, Schema};

use super::shredded_type::ShreddedType;

/// A VARIANT group that can be read. Its columns are numbered from its first.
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
    /// The group of a field or an element, if it is optional. Where it is null, both are.
    pub(super) group: Option<Part>,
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
        let first = schema.find(group.columns.start)?;
        let fault = (first.path_fields().iter())
            .filter(|step| step.field.logical_type() == group.logical_type.as_ref())
            .filter_map(|step| step.field.variant_fault())
            .find(|fault| fault.kind() > VariantFaultKind::Form);
        if let Some(fault) = fault {
            let kind = match fault.kind() {
                VariantFaultKind::Version => ErrorKind::Unsupported,
                _ => ErrorKind::Corrupt,
            };
            return Err(Error::new(kind, fault).in_column(first));
        }
        let mut planner = Planner {
            schema,
            first: group.columns.start,
            names: HashMap::new(),
        };
        Ok(Self {
            metadata: find(group, "metadata").map_or(0, |it| planner.part(it).columns.start),
            root: planner.pair(group)?,
            names: planner.names,
        })
    }
}

struct Planner<'a> {
    schema: &'a Schema,
    first: usize,
    names: HashMap<Box<str>, usize>,
}

impl Planner<'_> {
    fn pair(&mut self, group: &Shape) -> Result<Pair> {
        Ok(Pair {
            group: None,
            value: find(group, "value").map(|value| self.part(value)),
            // One without leaves stores nothing.
            typed_value: match find(group, "typed_value").filter(|it| !it.columns.is_empty()) {
                Some(typed) => Some((self.part(typed), self.typed(typed)?)),
                None => None,
            },
        })
    }

    /// A field of a shredded object, or the element of a shredded array.
    fn member(&mut self, group: &Shape) -> Result<Pair> {
        Ok(Pair {
            group: group.nullable.then(|| self.part(group)),
            ..self.pair(group)?
        })
    }

    fn typed(&mut self, shape: &Shape) -> Result<Typed> {
        Ok(match &shape.kind {
            ShapeKind::Leaf(column) => {
                Typed::Primitive(ShreddedType::of(self.schema.find(*column)?))
            }
            ShapeKind::List {
                repetition_level,
                element_level,
                element,
            } => Typed::Array {
                repetition_level: *repetition_level,
                empty_level: element_level.saturating_sub(1),
                element: Box::new(self.member(element)?),
            },
            _ => Typed::Object(self.fields(shape)?),
        })
    }

    fn fields(&mut self, group: &Shape) -> Result<Vec<Field>> {
        let mut shapes: Vec<_> = group.fields().iter().collect();
        shapes.sort_by_key(|shape| &shape.name);
        let mut fields = Vec::new();
        for shape in shapes {
            let name: Box<str> = shape.name.as_str().into();
            let unused = self.names.len();
            fields.push(Field {
                number: *self.names.entry(name.clone()).or_insert(unused),
                name,
                first_column: self.part(shape).columns.start,
                pair: self.member(shape)?,
            });
        }
        Ok(fields)
    }

    fn part(&self, shape: &Shape) -> Part {
        let number = |column: usize| column.saturating_sub(self.first);
        Part {
            columns: number(shape.columns.start)..number(shape.columns.end),
            null_level: (shape.definition_level.checked_sub(1)).filter(|_| shape.nullable),
        }
    }
}

fn find<'s>(group: &'s Shape, name: &str) -> Option<&'s Shape> {
    group.fields().iter().find(|field| field.name == name)
}
