//! What a projection does to each field, in the terms of structs, lists and maps.

use parqodec::schema::{LogicalType, Shape, ShapeKind};
use parqodec::{Error, Result, Schema};

#[derive(Debug, PartialEq)]
pub(super) enum Fate {
    Dropped,
    Kept {
        new_name: Option<String>,
        /// For a struct's fields, a list's element, or a map's struct of key and value. Empty if
        /// all stay as they are.
        parts: Vec<Fate>,
    },
}

impl Fate {
    pub(super) const SAME: Self = Self::Kept {
        new_name: None,
        parts: Vec::new(),
    };

    fn kept(old_name: &str, new_name: &str, mut parts: Vec<Self>) -> Self {
        if parts.iter().all(|part| *part == Self::SAME) {
            parts = Vec::new();
        }
        let new_name = (old_name != new_name).then(|| new_name.to_owned());
        Self::Kept { new_name, parts }
    }
}

/// The fates of the top-level fields of `old`, of whose columns `new` has those that are `kept`.
/// Fails if what is left of a field no longer means what it did.
pub(super) fn of_fields(old: &Schema, new: &Schema, kept: &[usize]) -> Result<Vec<Fate>> {
    of_struct(old.shape().fields(), new.shape().fields(), kept)
}

fn count_kept(shape: &Shape, kept: &[usize]) -> usize {
    let before = |column| kept.partition_point(|&index| index < column);
    before(shape.columns.end) - before(shape.columns.start)
}

fn of_struct(old: &[Shape], new: &[Shape], kept: &[usize]) -> Result<Vec<Fate>> {
    // A group without leaves is gone, or has stayed as it was.
    let mut new = new.iter().filter(|new| !new.columns.is_empty());
    let fate = |old| match (count_kept(old, kept) > 0).then(|| new.next()).flatten() {
        Some(new) => of_shape(old, new, kept),
        None => Ok(Fate::Dropped),
    };
    old.iter().map(fate).collect()
}

fn of_shape(old: &Shape, new: &Shape, kept: &[usize]) -> Result<Fate> {
    use ShapeKind::{Leaf, List, Map, Struct};
    let name = &old.name;
    let parts = match (&old.kind, &new.kind) {
        (Leaf(_), Leaf(_)) => Vec::new(),
        (Struct(old), Struct(new)) => of_struct(old, new, kept)?,
        (List { element: old, .. }, List { element: new, .. }) => vec![of_shape(old, new, kept)?],
        (
            Map {
                entries_name,
                key,
                value,
                ..
            },
            Map {
                entries_name: new_entries_name,
                key: new_key,
                value: new_value,
                ..
            },
        ) => {
            // Parts of keys need not be distinct, and few readers take a map without values.
            if count_kept(key, kept) < key.columns.len() || value.is_some() != new_value.is_some() {
                return Err(Error::invalid_input(format_args!(
                    "the map {name:?} needs its whole keys and a column of its values"
                )));
            }
            let both = [(key, new_key)]
                .into_iter()
                .chain(value.iter().zip(new_value));
            let parts = both.map(|(old, new)| of_shape(old, new, kept));
            vec![Fate::kept(
                entries_name,
                new_entries_name,
                parts.collect::<Result<_>>()?,
            )]
        }
        _ => {
            return Err(Error::invalid_input(format_args!(
                "the list at {name:?} has an old layout, in which that would change its elements"
            )));
        }
    };
    let is_sealed = |logical: &&LogicalType| {
        !matches!(
            logical,
            LogicalType::List | LogicalType::Map | LogicalType::MapKeyValue
        )
    };
    match old.logical_type.as_ref().filter(is_sealed) {
        Some(logical) if parts.iter().any(|part| *part != Fate::SAME) => {
            Err(Error::invalid_input(format_args!(
                "the fields inside the {logical} {name:?} cannot be dropped or renamed, only all of it"
            )))
        }
        _ => Ok(Fate::kept(name, &new.name, parts)),
    }
}
