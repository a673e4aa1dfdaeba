//! An index from paths to fields.
//!
//! It holds hashes, each chained from the parent's, because the paths themselves can be far larger
//! than the schema: a long group name recurs in the path of every leaf under it.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use crate::Field;

/// How closely a path must match. Each kind refines the one before.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Match {
    /// The names joined by dots spell the same text, in any letter case.
    AnyCase = 1,
    /// The names joined by dots spell the same text.
    Spelling,
    /// The names are the same.
    Exact,
}

/// A path's hash under each kind of [`Match`], the loosest first.
type Key = [u64; 3];

/// A field with at least one column at or under it.
pub(crate) struct Entry {
    key: Key,
    pub(crate) columns: Range<usize>,
    /// The number of names in its path.
    pub(crate) depth: usize,
    pub(crate) is_leaf: bool,
}

pub(crate) struct NameIndex {
    hasher: RandomState,
    /// Sorted by key, then by position in the schema.
    entries: Vec<Entry>,
}

impl NameIndex {
    pub(crate) fn new(root: &Field) -> Self {
        let mut index = Self {
            hasher: RandomState::new(),
            entries: Vec::with_capacity(root.fields().len()),
        };
        index.add(root.fields(), Key::default(), 1, 0);
        let entries = &mut index.entries;
        entries.sort_unstable_by_key(|entry| (entry.key, entry.columns.start));
        index
    }

    /// Adds siblings whose first column is `column`, and returns the column after their last.
    fn add(&mut self, fields: &[Field], parent: Key, depth: usize, mut column: usize) -> usize {
        for field in fields {
            let key = self.extend(parent, field.name());
            let (start, is_leaf) = (column, !field.is_group());
            let next = start.saturating_add(is_leaf.into());
            column = self.add(field.fields(), key, depth.saturating_add(1), next);
            if start < column {
                self.entries.push(Entry {
                    key,
                    columns: start..column,
                    depth,
                    is_leaf,
                });
            }
        }
        column
    }

    fn extend(&self, [mut any_case, mut spelling, exact]: Key, name: &str) -> Key {
        for part in name.split('.') {
            any_case = self.hasher.hash_one((any_case, part.to_lowercase()));
            spelling = self.hasher.hash_one((spelling, part));
        }
        [any_case, spelling, self.hasher.hash_one((exact, name))]
    }

    /// The fields whose hash matches that of `names`.
    pub(crate) fn get(&self, names: &[&str], kind: Match) -> &[Entry] {
        let key = (names.iter()).fold(Key::default(), |key, name| self.extend(key, name));
        let parts = ..kind as usize;
        let wanted = key.get(parts);
        let start = self.entries.partition_point(|e| e.key.get(parts) < wanted);
        let end = self.entries.partition_point(|e| e.key.get(parts) <= wanted);
        self.entries.get(start..end).unwrap_or_default()
    }

    /// Whether different names, joined by dots, spell the same text as these.
    pub(crate) fn has_namesake(&self, names: &[&str]) -> bool {
        matches!(self.get(names, Match::Spelling), [first, .., last] if first.key != last.key)
    }
}
