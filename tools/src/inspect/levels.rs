//! What a column's levels mean, and how often each occurs.
#![allow(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    reason = "the numbers are counts of what has been read"
)]

use parqodec::schema::{Shape, ShapeKind};
use parqodec::{Reader, Result, Schema};
use parqodec_records::{Selection, for_each_entry};

/// Each level of a column, in the words of its schema. The groups that only carry the repetition
/// of a LIST or MAP are never named.
///
/// ```
/// let schema = "message m {
///     optional group tags (LIST) { repeated group list { optional binary element (STRING); } }
/// }".parse()?;
/// let meanings = parqodec_tools::inspect::LevelMeanings::of(&schema, 0)?;
/// assert_eq!(meanings.repetition, ["new row", "new element of tags"]);
/// assert_eq!(
///     meanings.definition,
///     ["tags is null", "tags is empty", "element of tags is null", "has a value"],
/// );
/// assert_eq!(meanings.of_entry(0, 1), "new row, tags is empty");
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LevelMeanings {
    /// For each repetition level from 0, what an entry starts.
    pub repetition: Vec<String>,
    /// For each definition level from 0, why an entry has no value. The last says that it has one.
    pub definition: Vec<String>,
}

impl LevelMeanings {
    /// The meanings for the column with this index.
    pub fn of(schema: &Schema, column: usize) -> Result<Self> {
        schema.find(column)?;
        let (mut repetition, mut definition) = (vec!["new row".to_owned()], Vec::new());
        let holds = |shape: &&Shape| shape.columns.contains(&column);
        let (mut shape, mut path) = (schema.shape(), String::new());
        // Every optional or repeated field on the way adds one level, so they come in order.
        loop {
            let (child, role) = match &shape.kind {
                ShapeKind::Leaf(_) => break,
                ShapeKind::Struct(fields) => (fields.iter().find(holds), None),
                ShapeKind::List { element, .. } => {
                    repetition.push(format!("new element of {path}"));
                    (Some(&**element), Some("element"))
                }
                ShapeKind::Map { key, value, .. } => {
                    repetition.push(format!("new entry of {path}"));
                    match value.as_deref().filter(holds) {
                        Some(value) => (Some(value), Some("value")),
                        None => (Some(&**key), Some("key")),
                    }
                }
            };
            let Some(child) = child else { break };
            let subject = match role {
                Some(role) => {
                    definition.push(format!("{path} is empty"));
                    let subject = format!("{role} of {path}");
                    path.push_str(if role == "key" { ".key" } else { "[]" });
                    subject
                }
                None => {
                    path = join(&path, &child.name);
                    path.clone()
                }
            };
            if child.nullable {
                definition.push(format!("{subject} is null"));
            }
            shape = child;
        }
        definition.push("has a value".to_owned());
        Ok(Self {
            repetition,
            definition,
        })
    }

    /// What an entry with these levels starts and, if it has no value, why.
    pub fn of_entry(&self, repetition: u8, definition: u8) -> String {
        let reasons = self.definition.split_last().map_or(&[][..], |all| all.1);
        let starts = self.repetition.get(usize::from(repetition));
        let parts = starts
            .into_iter()
            .chain(reasons.get(usize::from(definition)));
        Vec::from_iter(parts.map(String::as_str)).join(", ")
    }
}

/// The path of a field of the struct at `path`. Only a list in a list needs its brackets.
fn join(path: &str, name: &str) -> String {
    let parent = path.trim_end_matches("[]");
    let dot = if parent.is_empty() { "" } else { "." };
    match name.is_empty() || name.contains(['.', '[', '"']) {
        true => format!("{parent}{dot}{name:?}"),
        false => format!("{parent}{dot}{name}"),
    }
}

/// How many entries of a column have each level.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LevelHistogram {
    /// A count for each repetition level from 0 to the column's maximum.
    pub repetition: Vec<u64>,
    /// The same for the definition levels.
    pub definition: Vec<u64>,
}

impl LevelHistogram {
    /// Counts the stored levels of `column` in the rows of `selection`.
    pub fn of(reader: &Reader, column: usize, selection: &Selection) -> Result<Self> {
        let (mut repetition, mut definition) = (vec![0; 256], vec![0; 256]);
        for_each_entry(reader, column, selection, |entry| {
            repetition[usize::from(entry.repetition)] += 1;
            definition[usize::from(entry.definition)] += 1;
            Ok(())
        })?;
        let column = reader.schema().find(column)?;
        repetition.truncate(usize::from(column.max_repetition_level()) + 1);
        definition.truncate(usize::from(column.max_definition_level()) + 1);
        Ok(Self {
            repetition,
            definition,
        })
    }
}
