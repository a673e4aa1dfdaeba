//! The `key=value` folders of the parts, as text.

use std::collections::HashMap;
use std::path::is_separator;

use parqodec::{Error, Result};
use parqodec_records::escape_hidden;

use super::PartFile;
use crate::dataset::hive;

/// One level of folders.
#[derive(Debug, Default)]
pub(super) struct Key {
    pub(super) name: String,
    /// The distinct values. `None` is null.
    pub(super) texts: Vec<Option<String>>,
    /// For each part, the position of its value.
    pub(super) of_part: Vec<usize>,
}

/// From the outermost in. Fails unless all parts have the same keys.
pub(super) fn parse(parts: &[PartFile]) -> Result<Vec<Key>> {
    let Some(first) = parts.first() else {
        return Ok(Vec::new());
    };
    let mut keys = Vec::<Key>::new();
    for (name, _) in pairs(first) {
        if keys.iter().any(|key| key.name == name) {
            let cause = format!("two of its folders give the column {name:?} a value");
            return Err(first.blame(Error::invalid_input(cause)));
        }
        keys.push(Key {
            name,
            ..Key::default()
        });
    }
    let (mut positions, mut last_folder) = (vec![HashMap::new(); keys.len()], None);
    for part in parts {
        if last_folder.replace(folder(part)) == Some(folder(part)) {
            for key in &mut keys {
                key.of_part.extend(key.of_part.last().copied());
            }
            continue;
        }
        let mut found = pairs(part);
        let differs = |what: String| {
            let first = escape_hidden(&first.path);
            part.blame(Error::invalid_input(format!("it is {what} {first}")))
        };
        for (key, positions) in keys.iter_mut().zip(&mut positions) {
            let own = &key.name;
            let text = match found.next() {
                Some((name, text)) if name == *own => text,
                Some((name, _)) => {
                    let what = format!("partitioned by {name:?} where {own:?} partitions");
                    return Err(differs(what));
                }
                None => return Err(differs(format!("not partitioned by {own:?}, unlike"))),
            };
            key.of_part
                .push(*positions.entry(text).or_insert_with_key(|text| {
                    key.texts.push(text.clone());
                    key.texts.len().saturating_sub(1)
                }));
        }
        if let Some((name, _)) = found.next() {
            return Err(differs(format!("partitioned by {name:?}, unlike")));
        }
    }
    Ok(keys)
}

fn folder(part: &PartFile) -> &str {
    (part.name().rsplit_once(is_separator)).map_or("", |(folder, _)| folder)
}

fn pairs(part: &PartFile) -> impl Iterator<Item = (String, Option<String>)> {
    folder(part).split(is_separator).filter_map(hive::parse)
}
