//! How a type is read from one file.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use parqodec::schema::{LogicalType, Shape, ShapeKind};
use parqodec::{Error, Result, Schema};

use super::FromParquet;
use super::declarer;
use super::naming::{Label, annotated_name, type_name};
use crate::escape_hidden;
use crate::rows::{Assembly, Cursor, ListLevels, is_whole_variant, null_level, positions};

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
    /// The definition level from which it is not null.
    level: u8,
    /// The bytes that it allocates, each time that it reaches a definition level.
    allocations: Vec<(u8, usize)>,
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
        Error::invalid_input(format_args!("row {row}: {} {predicate}", self.label))
    }

    /// Notes that it allocates `bytes` if it is not null, or else `even_if_null`.
    pub(crate) fn allocating(mut self, bytes: usize, even_if_null: bool) -> Self {
        let level = self.null_level.filter(|_| even_if_null);
        self.allocations.push((level.unwrap_or(self.level), bytes));
        self
    }

    /// The bytes that it allocates in the next `rows` rows, without those of its leaves. `outer`
    /// is a cursor of the node above, with the repetition level there.
    pub(super) fn allocated(
        &self,
        cursors: &[Cursor],
        rows: usize,
        outer: (Option<&Cursor>, u8),
    ) -> usize {
        let cursor = cursors[self.cursors.clone()].first().or(outer.0);
        let inner = match self.kind {
            Kind::List | Kind::Map => self.list.repetition,
            _ => outer.1,
        };
        let own = self.allocations.iter().map(|&(level, bytes)| {
            let repetition = if level > self.level { inner } else { outer.1 };
            bytes.saturating_mul(cursor.map_or(rows, |it| it.occurrences(rows, repetition, level)))
        });
        let parts = (self.parts.iter()).map(|part| part.allocated(cursors, rows, (cursor, inner)));
        own.chain(parts).fold(0, usize::saturating_add)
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
        let parts = parts(self)?;
        if shape.nullable {
            self.check_is_read::<T>(shape)?;
        }
        Ok(self.node(shape, Kind::Struct, parts))
    }

    /// A list or a map, which takes `bytes` for each element. `parts` have just been bound.
    pub(crate) fn repeated<T>(
        &self,
        shape: &Shape,
        kind: Kind,
        parts: Vec<Binding>,
        bytes: usize,
    ) -> Result<Binding> {
        self.check_is_read::<T>(shape)?;
        let mut binding = self.node(shape, kind, parts);
        (binding.allocations).push((binding.level.saturating_add(1), bytes));
        Ok(binding)
    }

    /// Only a column can tell whether the node that has just been bound is there, and how often.
    fn check_is_read<T>(&self, shape: &Shape) -> Result<()> {
        let is_read = (self.columns.last()).is_some_and(|last| shape.columns.contains(last));
        if is_read || shape.columns.is_empty() {
            return Ok(());
        }
        let (label, name) = (self.label(shape), type_name::<T>());
        Err(Error::invalid_input(format_args!(
            "{label} has none of the fields of {name}"
        )))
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
            (Some(_), Some(_)) => Err(Error::invalid_input(format_args!(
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
        let annotation = declarer::annotation(outer.cloned(), text).map_err(|error| {
            Error::invalid_input(format_args!("{}: {error}", self.label(shape)))
        })?;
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
            return Err(Error::invalid_input(format_args!(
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
            level: shape.definition_level,
            allocations: Vec::new(),
            label: self.label(shape),
        }
    }

    pub(super) fn schema(&self) -> &'s Schema {
        self.schema
    }

    #[cold]
    pub(crate) fn mismatch<T>(&self, shape: &Shape, annotation: Option<&LogicalType>) -> Error {
        let (label, name) = (self.label(shape), annotated_name::<T>(annotation));
        Error::invalid_input(format_args!("{label} cannot be read as {name}"))
    }

    #[cold]
    fn missing(&self, parent: &'s Shape, name: &str, type_name: &str) -> Error {
        const MOST_NAMES: usize = 20;
        let mut names = Vec::from_iter(self.fields(parent).map(|field| field.name.as_str()));
        if names.len() > MOST_NAMES {
            names.splice(MOST_NAMES.., ["…"]);
        }
        Error::invalid_input(format_args!(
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
