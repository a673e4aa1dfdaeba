//! Coordinate reference systems that a column only names, and that the metadata defines.

use std::collections::{BTreeMap, BTreeSet};

use parqodec::schema::{Column, LogicalType};
use parqodec::{Reader, Schema};

/// The key of the metadata that defines the system of `column`, if it has such a system.
pub(crate) fn key(column: &Column) -> Option<&str> {
    match column.logical_type()? {
        LogicalType::Geometry { crs } | LogicalType::Geography { crs, .. } => {
            crs.as_ref()?.strip_prefix("projjson:")
        }
        _ => None,
    }
}

pub(super) fn keys(schema: &Schema) -> BTreeSet<&str> {
    schema.columns().iter().filter_map(key).collect()
}

/// What a file has under each key that a schema refers to.
pub(crate) struct Definitions(BTreeMap<String, Option<Vec<u8>>>);

impl Definitions {
    /// `schema` has some or all of the columns of `reader`.
    pub(crate) fn of(reader: &Reader, schema: &Schema) -> Self {
        let mut found = BTreeMap::from_iter(keys(schema).into_iter().map(|key| (key.into(), None)));
        for pair in reader.footer().key_value_metadata.iter().flatten().rev() {
            if let Some(slot) = (str::from_utf8(&pair.key).ok()).and_then(|key| found.get_mut(key))
            {
                *slot = pair.value.as_ref().map(|value| value.to_vec());
            }
        }
        Self(found)
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.0.get(key).is_some_and(Option::is_some)
    }

    /// The keys that both refer to, and that they do not define alike.
    pub(crate) fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        self.0
            .iter()
            .filter_map(|(key, own)| (other.0.get(key)? != own).then_some(key.as_str()))
    }
}
