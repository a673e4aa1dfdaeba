//! The data set that is appended to, whose rows must read afterwards as they do now.

use std::collections::HashMap;

use parqodec::schema::Column;
use parqodec::{Batch, Error, Result};
use parqodec_records::{LogicalValue, Meaning, ValueParser};

use super::super::Dataset;
use super::super::hive::{self, Partitioning};
use super::summary::pairs_of;

/// One level of its folders.
pub(super) struct Level {
    /// With the type that its values are read in.
    column: Column,
    is_recorded: bool,
    /// From our spelling of a value to the one that its folder has.
    spellings: HashMap<String, String>,
}

/// The levels that stand for the new `keys`, and the record that keeps their types and positions
/// if a new part is read first.
pub(super) fn levels(old: &Dataset, keys: &[Column]) -> Result<(Vec<Level>, Partitioning)> {
    let recorded = Partitioning::from_metadata(pairs_of(&old.open_part(0)?)).unwrap_or_default();
    let (mut levels, mut record) = (Vec::new(), Partitioning::default());
    for (depth, (index, key)) in old.partition_columns().zip(keys).enumerate() {
        let (column, name) = (old.schema().find(index)?, key.field().name());
        let own = recorded.fields.iter().find(|it| it.1.name() == name);
        let position = (old.schema().fields().iter()).position(|field| field.name() == name);
        let found = position.map(|position| (position, column.field().clone()));
        record.fields.extend(own.cloned().or(found));

        let mut spellings = HashMap::new();
        for (at, part) in old.parts().iter().enumerate() {
            let folder = part
                .name()
                .split(['/', '\\'])
                .filter_map(hive::parse)
                .nth(depth);
            let Some((_, Some(text))) = folder else {
                continue;
            };
            if column.is_text() && old.partition_values(at).nth(depth) == Some(LogicalValue::Null) {
                return Err(Error::invalid_input(format_args!(
                    "beside a new part, the null in {name}={text} could read as text; rename that \
                     folder to {name}={}",
                    hive::DEFAULT_PARTITION
                )));
            }
            // Times without a record are read as text, and each writer has its own digits for them.
            let is_time = column.is_text() && text.contains(':');
            if let Some(ours) = respelled(if is_time { key } else { column }, &text) {
                spellings.entry(ours).or_insert(text);
            }
        }
        levels.push(Level {
            column: column.clone(),
            is_recorded: own.is_some(),
            spellings,
        });
    }
    Ok((levels, record))
}

impl Level {
    /// The folder's value for `text`. Fails unless it reads back the same in the folders' type.
    pub(super) fn admit(&self, text: String) -> Result<String> {
        if let Some(theirs) = self.spellings.get(&text) {
            return Ok(theirs.clone());
        }
        // Where the type is inferred, these would make it text.
        let is_odd = ["NaN", "Infinity", "-Infinity"].contains(&&*text) && !self.is_recorded;
        if self.column.is_text()
            || hive::is_bytes(&self.column) && text.is_ascii() && !text.contains('\\')
            || !is_odd && respelled(&self.column, &text).as_ref() == Some(&text)
        {
            return Ok(text);
        }
        let (name, physical) = (self.column.path(), self.column.physical_type());
        let kind = (self.column.logical_type()).map_or(physical.to_string(), |it| it.to_string());
        Err(Error::invalid_input(format_args!(
            "cannot append: the folders of {name} are read as {kind}, which {text:?} does not suit"
        )))
    }
}

/// `text` as we spell the value that it is in `column`.
fn respelled(column: &Column, text: &str) -> Option<String> {
    if hive::is_bytes(column) {
        return None;
    }
    let mut values = Batch::for_column(column).values;
    ValueParser::new(column).push(text, &mut values).ok()?;
    hive::text(column, Meaning::of(column).apply(values.get(0)?)).ok()
}
