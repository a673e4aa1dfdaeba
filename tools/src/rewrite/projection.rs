//! The schema of a copy in which columns are left out or renamed.

use std::collections::{HashMap, HashSet};

use parqodec::format::SortingColumn;
use parqodec::schema::{Field, LogicalType, Repetition};
use parqodec::{Columns, Error, Result, Schema};

use super::RewriteOptions;
use super::fate::{self, Fate};

pub(super) struct Projection {
    pub(super) schema: Schema,
    /// For each of its columns, the index in the source. They ascend.
    pub(super) columns: Vec<usize>,
    /// What becomes of each of the source's top-level fields. Empty if all stay as they are.
    pub(super) fates: Vec<Fate>,
}

/// New names, by a field's first column in the copy and the number of groups above it.
type Names = HashMap<(usize, usize), String>;

impl Projection {
    pub(super) fn new(source: &Schema, options: &RewriteOptions) -> Result<Self> {
        let mut is_kept = vec![options.select.is_empty(); source.columns().len()];
        for (chosen, verdict) in [(&options.select, true), (&options.drop, false)] {
            for columns in chosen {
                (columns.indices(source)?.into_iter()).for_each(|index| is_kept[index] = verdict);
            }
        }
        let columns = Vec::from_iter((0..is_kept.len()).filter(|&index| is_kept[index]));
        if columns.len() == is_kept.len() && options.rename.is_empty() {
            let (schema, fates) = (source.clone(), Vec::new());
            return Ok(Self {
                schema,
                columns,
                fates,
            });
        } else if columns.is_empty() {
            return Err(Error::invalid_input("no column would be left"));
        }
        let mut schema = source.project(&columns)?;
        if !options.rename.is_empty() {
            let fields = rename(
                schema.fields(),
                &names(source, &columns, options)?,
                &mut 0,
                0,
            )?;
            schema = Schema::new(source.name(), fields)?;
        }
        let fates = fate::of_fields(source, &schema, &columns)?;
        Ok(Self {
            schema,
            columns,
            fates,
        })
    }
}

/// The order holds up to the first key that is not among `columns`.
pub(crate) fn sorting(keys: &[SortingColumn], columns: &[usize]) -> Vec<SortingColumn> {
    let moved = |key: &SortingColumn| {
        let position = columns
            .binary_search(&key.column_idx.try_into().ok()?)
            .ok()?;
        Some(SortingColumn {
            column_idx: position.try_into().ok()?,
            ..*key
        })
    };
    keys.iter().map_while(moved).collect()
}

/// `group` with other names.
fn rebuild(group: &Field, name: &str, mut children: Vec<Field>) -> Field {
    // In an old list, the repeated group is the element only if it has several fields or a telling
    // name. Without either, a list of structs would turn into a list of their one field.
    let is_element = |repeated: &Field, list: &str| {
        !matches!(repeated.fields(), [only] if only.repetition() != Repetition::Repeated)
            || repeated.name() == "array"
            || repeated.name().strip_suffix("_tuple") == Some(list)
    };
    if group.logical_type() == Some(&LogicalType::List)
        && let ([old], [new]) = (group.fields(), &mut children[..])
        && is_element(old, group.name())
        && !is_element(new, name)
    {
        *new = new.clone().with_name("array");
    }
    Field::group(name, group.repetition(), children)
        .with_id(group.id())
        .with_logical_type(group.logical_type().cloned())
}

fn names(source: &Schema, kept: &[usize], options: &RewriteOptions) -> Result<Names> {
    let mut names = Names::new();
    for (old, new) in &options.rename {
        let columns = old.indices(source)?;
        let Some(position) = (columns.iter()).find_map(|index| kept.binary_search(index).ok())
        else {
            return Err(Error::invalid_input(format_args!(
                "the column to be renamed {new:?} is left out"
            )));
        };
        let path = Vec::from_iter(source.columns()[kept[position]].path().names());
        let parents = match old {
            Columns::Path(text) => parents_in(text, &path),
            Columns::Index(_) => path.len() - 1,
        };
        // The new name may repeat the path of its group.
        let group = String::from_iter(path.iter().take(parents).flat_map(|&name| [name, "."]));
        let as_spelled = match old {
            Columns::Path(text) => (text.match_indices('.').map(|(at, _)| at))
                .filter(|&at| parents_in(&text[..at], &path) + 1 == parents)
                .filter_map(|at| new.strip_prefix(&text[..=at]))
                .next_back(),
            Columns::Index(_) => None,
        };
        let name = new.strip_prefix(&group).or(as_spelled).unwrap_or(new);
        let name = unquoted(name).unwrap_or_else(|| name.to_owned());
        if name.is_empty() {
            return Err(Error::invalid_input("a new name must not be empty"));
        } else if let Some(other) = names.insert((position, parents), name.clone()) {
            return Err(Error::invalid_input(format_args!(
                "one field cannot be renamed both {other:?} and {name:?}"
            )));
        }
    }
    Ok(names)
}

/// What `name` stands for if it is in quotes, which a schema's text reads as a path does.
fn unquoted(name: &str) -> Option<String> {
    name.strip_prefix('"')?.strip_suffix('"')?;
    let schema: Schema = format!("message m {{ required int32 {name}; }}")
        .parse()
        .ok()?;
    match schema.fields() {
        [only] => Some(only.name().to_owned()),
        _ => None,
    }
}

/// The number of groups above the field that `text` names, which is one of those on `path`.
fn parents_in(text: &str, path: &[&str]) -> usize {
    let spelled = (0..path.len()).find(|&last| path[..=last].join(".") == text);
    spelled.unwrap_or_else(|| {
        let (mut dots, mut is_quoted, mut characters) = (0, false, text.chars());
        while let Some(character) = characters.next() {
            match character {
                '\\' if is_quoted => _ = characters.next(),
                '"' => is_quoted = !is_quoted,
                '.' if !is_quoted => dots += 1,
                _ => {}
            }
        }
        dots
    })
}

fn rename(
    fields: &[Field],
    names: &Names,
    column: &mut usize,
    parents: usize,
) -> Result<Vec<Field>> {
    let (mut renamed, mut new_names) = (Vec::new(), HashSet::new());
    for field in fields {
        let new_name = names
            .get(&(*column, parents))
            .map(String::as_str)
            .filter(|_| has_leaves(field));
        new_names.extend(new_name);
        let name = new_name.unwrap_or(field.name());
        renamed.push(match field.is_group() {
            true => rebuild(
                field,
                name,
                rename(field.fields(), names, column, parents + 1)?,
            ),
            false => {
                *column += 1;
                field.clone().with_name(name)
            }
        });
    }
    let mut seen = HashSet::new();
    let mut final_names = renamed.iter().map(Field::name);
    match final_names.find(|name| new_names.contains(name) && !seen.insert(*name)) {
        Some(name) => Err(Error::invalid_input(format_args!(
            "two fields of one group would be named {name:?}"
        ))),
        None => Ok(renamed),
    }
}

fn has_leaves(field: &Field) -> bool {
    !field.is_group() || field.fields().iter().any(has_leaves)
}
