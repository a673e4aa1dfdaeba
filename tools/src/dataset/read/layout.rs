//! The columns of a data set: those of its parts, and those that folders stand for.

use parqodec::format::SchemaElement;
use parqodec::schema::{Column, Field};
use parqodec::select::Binding;
use parqodec::{Reader, Result, Schema, Value};

use super::keys::Key;
use super::types::{Records, Typed, is_spelled_alike};

#[derive(Debug)]
pub(super) struct Layout {
    pub(super) schema: Schema,
    /// One for each column of the schema.
    pub(super) origins: Vec<Origin>,
    pub(super) partitions: Vec<Partition>,
}

/// Where the values of a column are. It has at least one of the two.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Origin {
    /// Its index in each part.
    pub(super) stored: Option<usize>,
    /// Its position among the partitions.
    pub(super) partition: Option<usize>,
}

#[derive(Debug)]
pub(super) struct Partition {
    pub(super) key: Key,
    pub(super) typed: Typed,
    /// The index in the data set's schema.
    pub(super) column: usize,
}

impl Partition {
    pub(super) fn value(&self, part: usize) -> Option<Value<'_>> {
        self.typed.get(*self.key.of_part.get(part)?)
    }

    pub(super) fn binding(&self, part: usize) -> Binding<'_> {
        self.value(part).map_or(Binding::Null, Binding::Value)
    }
}

impl Layout {
    /// `first` is the part at `index`.
    pub(super) fn new(
        keys: Vec<Key>,
        (index, first): (usize, &Reader),
        common: Option<&Schema>,
        notices: &mut Vec<String>,
    ) -> Result<Self> {
        let (stored, records) = (first.schema(), Records::new(Some(first), common));
        let (mut typed_keys, mut restored) = (Vec::new(), Vec::new());
        for key in keys {
            if stored.fields().iter().all(|field| field.name() != key.name) {
                let typed = records.apply(&key, notices)?;
                let position = records.position(&key).unwrap_or(usize::MAX);
                restored.push((position, typed.column.field().clone()));
                typed_keys.push((key, typed));
            } else if let Some(typed) = copy_of(&key, index, first) {
                typed_keys.push((key, typed));
            }
        }
        restored.sort_by_key(|(position, _)| *position);
        let schema = match restored.is_empty() {
            true => stored.clone(),
            false => with_fields(first.footer().schema.clone(), &restored)?,
        };

        let (mut indices, mut partitions) = (0.., Vec::new());
        let mut origins = Vec::with_capacity(schema.columns().len());
        for column in schema.columns() {
            let mut origin = Origin::default();
            if !(restored.iter()).any(|(_, field)| is_called(column, field.name())) {
                origin.stored = indices.next();
            }
            origin.partition =
                (typed_keys.iter()).position(|(key, _)| is_called(column, &key.name));
            origins.push(origin);
        }
        for (position, (key, typed)) in typed_keys.into_iter().enumerate() {
            let column = origins.iter().position(|it| it.partition == Some(position));
            partitions.extend(column.map(|column| Partition { key, typed, column }));
        }
        Ok(Self {
            schema,
            origins,
            partitions,
        })
    }

    pub(super) fn origin(&self, column: usize) -> Origin {
        self.origins.get(column).copied().unwrap_or_default()
    }

    /// The partition that `column` is, whether or not the parts have it too.
    pub(super) fn partition(&self, column: usize) -> Option<&Partition> {
        self.partitions.get(self.origin(column).partition?)
    }

    /// The same for a column that the parts lack.
    pub(super) fn restored(&self, column: usize) -> Option<&Partition> {
        (self.partition(column)).filter(|_| self.origin(column).stored.is_none())
    }

    /// `chosen` in ascending order, or all. Fails if one does not exist.
    pub(super) fn choose(&self, chosen: Option<&[usize]>) -> Result<Vec<usize>> {
        let mut columns = chosen.map_or_else(|| (0..self.origins.len()).collect(), <[_]>::to_vec);
        columns.sort_unstable();
        columns.dedup();
        columns
            .last()
            .map(|last| self.schema.find(last))
            .transpose()?;
        Ok(columns)
    }

    /// The indices in each part of those of `columns` that the parts have.
    pub(super) fn stored(&self, columns: &[usize]) -> Vec<usize> {
        (columns.iter().filter_map(|&it| self.origin(it).stored)).collect()
    }
}

fn is_called(column: &Column, name: &str) -> bool {
    column.path().names().eq([name])
}

/// The values of a key that the parts have as a column too, if the folders only repeat it. They
/// may instead be coarser, as the day is beside a timestamp.
fn copy_of(key: &Key, index: usize, first: &Reader) -> Option<Typed> {
    let mut columns = first.schema().columns().iter();
    let column = columns.find(|it| is_called(it, &key.name) && is_spelled_alike(it))?;
    let typed = Typed::new(key, column.field(), false).ok()?;
    let value = typed.get(*key.of_part.get(index)?);
    (first.rows() > 0 && has_only(first, column.index(), value)?).then_some(typed)
}

/// Whether all rows have `value`, or null, in `column`, if the statistics tell.
pub(super) fn has_only(reader: &Reader, column: usize, value: Option<Value<'_>>) -> Option<bool> {
    let mut verdict = Some(true);
    for (index, group) in reader.footer().row_groups.iter().enumerate() {
        if group.num_rows == 0 {
            continue;
        }
        let chunk = reader.chunk(index, column).ok()?;
        let summary = chunk.summary().ok()?;
        let is_required = chunk.column().max_definition_level() == 0;
        let nulls = summary.null_count.or(is_required.then_some(0));
        let expected_nulls = if value.is_some() { 0 } else { chunk.rows() };
        let (mut is_proven, mut is_refuted) =
            (nulls.is_some(), nulls.is_some_and(|n| n != expected_nulls));
        match (value, &summary.bounds) {
            (None, _) => {}
            (Some(_), None) => is_proven = false,
            (Some(value), Some(bounds)) => {
                let (min, max) = (bounds.min() == value, bounds.max() == value);
                is_proven &= min && max;
                is_refuted |= !min && bounds.min_is_exact() || !max && bounds.max_is_exact();
            }
        }
        if is_refuted {
            return Some(false);
        }
        verdict = verdict.filter(|_| is_proven);
    }
    verdict
}

/// Inserts top-level `fields` into a footer's schema. Going by way of its elements tolerates what
/// reading the part alone does.
fn with_fields(mut elements: Vec<SchemaElement>, fields: &[(usize, Field)]) -> Result<Schema> {
    let children = |element: &SchemaElement| element.num_children.unwrap_or(0).max(0) as usize;
    for (position, field) in fields {
        let (mut at, mut trees) = (1_usize, *position);
        while trees > 0
            && let Some(element) = elements.get(at)
        {
            trees = trees.saturating_sub(1).saturating_add(children(element));
            at = at.saturating_add(1);
        }
        let added = Schema::new("", [field.clone()])?.to_elements();
        elements.splice(at..at, added.into_iter().skip(1));
        if let Some(root) = elements.first_mut() {
            root.num_children = Some(root.num_children.unwrap_or(0).saturating_add(1));
        }
    }
    Ok(Schema::from_elements(&elements)?)
}
