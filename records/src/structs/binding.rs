//! How a type is read from one file.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use parqodec::schema::{LogicalType, Shape, ShapeKind};
use parqodec::{Error, Result, Schema};

use super::FromParquet;
use super::declarer;
use super::naming::{Label, annotated_name, invalid, type_name};
use crate::escape_hidden;
use crate::rows::{Assembly, ListLevels, is_whole_variant, null_level, positions};

/// A type, or a part of one, matched with a node of a file's schema.
#[derive(Debug)]
pub struct Binding {
    pub(crate) kind: Kind,
    pub(super) null_level: Option<u8>,
    /// The positions of its columns among those that are read. Until all are known, their indices.
    pub(crate) cursors: Range<usize>,
    pub(super) list: ListLevels,
    /// A struct's fields in the type's order, a list's element, or a map's key and value.
    pub(crate) parts: Vec<Binding>,
    /// What the type means by a leaf.
    pub(super) annotation: Option<LogicalType>,
    label: Label,
}

#[derive(Debug)]
pub(crate) enum Kind {
    /// A field that the file lacks.
    Missing,
    /// A leaf whose stored values are signed integers that need no conversion.
    Signed,
    /// The same for unsigned ones.
    Unsigned,
    Leaf,
    Struct,
    /// A dynamic struct, with the names of its fields.
    Row(Arc<[Box<str>]>),
    List,
    Map,
    /// A whole VARIANT group, with its position among those.
    Variant(usize),
}

impl Binding {
    /// The part at `index`.
    #[inline(always)]
    pub fn part(&self, index: usize) -> &Self {
        &self.parts[index]
    }

    /// Whether the file allows a null here.
    #[inline(always)]
    pub fn is_nullable(&self) -> bool {
        self.null_level.is_some()
    }

    /// The error for a value that a type with `via` refuses.
    #[cold]
    pub fn refusal<T>(&self, from: &Assembly<'_>, cause: impl fmt::Display) -> Error {
        let name = type_name::<T>();
        self.error(from.row, format_args!("cannot be read as {name}: {cause}"))
    }

    #[cold]
    pub(super) fn error(&self, row: u64, predicate: impl fmt::Display) -> Error {
        invalid(format_args!("row {row}: {} {predicate}", self.label))
    }

    /// Replaces the indices of columns by their positions in `columns`.
    fn place(&mut self, columns: &[usize]) {
        self.cursors = positions(&self.cursors, columns);
        self.parts.iter_mut().for_each(|part| part.place(columns));
    }
}

/// Matches a type with a file's schema.
#[derive(Debug)]
pub struct Binder<'s> {
    schema: &'s Schema,
    /// The columns that the selection allows, in order.
    allowed: Vec<usize>,
    /// The columns to read.
    pub(super) columns: Vec<usize>,
    pub(super) variants: Vec<&'s Shape>,
}

impl<'s> Binder<'s> {
    pub(super) fn new(schema: &'s Schema, allowed: Vec<usize>) -> Self {
        Self {
            schema,
            allowed,
            columns: Vec::new(),
            variants: Vec::new(),
        }
    }

    pub(super) fn row<T: FromParquet>(&mut self) -> Result<Binding> {
        let mut root = T::bind(self.schema.shape(), None, self)?;
        self.columns.sort_unstable();
        root.place(&self.columns);
        Ok(root)
    }

    /// A struct, whose fields `parts` binds.
    pub fn group<T>(
        &mut self,
        shape: &'s Shape,
        parts: impl FnOnce(&mut Self) -> Result<Vec<Binding>>,
    ) -> Result<Binding> {
        if !matches!(shape.kind, ShapeKind::Struct(_)) {
            return Err(self.mismatch::<T>(shape, None));
        }
        let before = self.columns.len();
        let parts = parts(self)?;
        // Only a column can tell whether the group is there.
        if self.columns.len() == before && shape.definition_level > 0 && !shape.columns.is_empty() {
            let (label, name) = (self.label(shape), type_name::<T>());
            return Err(invalid(format_args!(
                "{label} has none of the fields of {name}"
            )));
        }
        Ok(self.node(shape, Kind::Struct, parts))
    }

    /// The field of `parent` with this name.
    pub fn field<T: FromParquet>(
        &mut self,
        parent: &'s Shape,
        name: &str,
        logical_type: Option<&str>,
        has_default: bool,
    ) -> Result<Binding> {
        let found = {
            let mut named = self.fields(parent).filter(|field| field.name == name);
            (named.next(), named.next())
        };
        match found {
            (Some(field), None) => self.annotated::<T>(field, None, logical_type),
            (None, _) if has_default => Ok(self.node(parent, Kind::Missing, Vec::new())),
            (None, _) => Err(self.missing(parent, name, &type_name::<T>())),
            (Some(_), Some(_)) => Err(invalid(format_args!(
                "{} has several fields named {name:?}",
                self.label(parent)
            ))),
        }
    }

    /// Binds `T` with `outer`, or else with the annotation that `text` spells.
    pub fn annotated<T: FromParquet>(
        &mut self,
        shape: &'s Shape,
        outer: Option<&LogicalType>,
        text: Option<&str>,
    ) -> Result<Binding> {
        let annotation = declarer::annotation(outer.cloned(), text)
            .map_err(|error| invalid(format_args!("{}: {error}", self.label(shape))))?;
        T::bind(shape, annotation.as_ref(), self)
    }

    /// The fields that the selection allows. One without leaves comes along with a whole parent.
    pub(crate) fn fields(&self, parent: &'s Shape) -> impl Iterator<Item = &'s Shape> {
        let is_whole = positions(&parent.columns, &self.allowed).len() == parent.columns.len();
        (parent.fields().iter()).filter(move |field| is_whole || self.allows(field))
    }

    /// Whether the selection has any column of `shape`.
    pub(crate) fn allows(&self, shape: &Shape) -> bool {
        !positions(&shape.columns, &self.allowed).is_empty()
    }

    /// A leaf, whose column is then read.
    pub(crate) fn leaf(&mut self, shape: &Shape, kind: Kind) -> Result<Binding> {
        if !self.allows(shape) {
            let label = self.label(shape);
            return Err(invalid(format_args!(
                "{label} is needed, but is not selected"
            )));
        }
        self.columns.push(shape.columns.start);
        Ok(self.node(shape, kind, Vec::new()))
    }

    /// If `shape` is a VARIANT group and all its columns are selected, reads it as one value.
    pub(crate) fn variant(&mut self, shape: &'s Shape) -> Option<Binding> {
        is_whole_variant(shape, &self.allowed).then(|| {
            self.columns.extend(shape.columns.clone());
            self.variants.push(shape);
            self.node(shape, Kind::Variant(self.variants.len() - 1), Vec::new())
        })
    }

    pub(crate) fn node(&self, shape: &Shape, kind: Kind, parts: Vec<Binding>) -> Binding {
        Binding {
            kind,
            null_level: null_level(shape),
            cursors: shape.columns.clone(),
            list: ListLevels::of(shape),
            parts,
            annotation: None,
            label: self.label(shape),
        }
    }

    pub(super) fn schema(&self) -> &'s Schema {
        self.schema
    }

    #[cold]
    pub(crate) fn mismatch<T>(&self, shape: &Shape, annotation: Option<&LogicalType>) -> Error {
        let (label, name) = (self.label(shape), annotated_name::<T>(annotation));
        invalid(format_args!("{label} cannot be read as {name}"))
    }

    #[cold]
    fn missing(&self, parent: &'s Shape, name: &str, type_name: &str) -> Error {
        const MOST_NAMES: usize = 20;
        let mut names = Vec::from_iter(self.fields(parent).map(|field| field.name.as_str()));
        if names.len() > MOST_NAMES {
            names.splice(MOST_NAMES.., ["…"]);
        }
        invalid(format_args!(
            "{} has no field {name:?} to read as {type_name}, only [{}]; \
             a field that may be missing needs #[parquet(default)]",
            self.label(parent),
            escape_hidden(&names.join(", "))
        ))
    }

    fn label(&self, shape: &Shape) -> Label {
        Label::new(self.schema, shape)
    }
}
