//! `pandas`: JSON that gives each column's dtype, and tells which are the index. A RangeIndex has
//! no column, and lives only here.
//!
//! Each function returns `None` if the JSON is not as pandas writes it, or cannot be made true.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::{Value, json};

use super::super::Notices;
use super::super::fate::Fate;
use super::{Fates, array, set};

pub(super) const KEY: &str = "pandas";

/// Old versions have only `name`.
fn field_name(column: &Value) -> Option<&str> {
    column["field_name"].as_str().or(column["name"].as_str())
}

pub(super) fn project(json: &mut Value, fates: &Fates<'_>, notices: &mut Notices) -> Option<()> {
    let fate = |name: Option<&str>| {
        *name
            .and_then(|name| fates.get(name))
            .unwrap_or(&&Fate::Dropped)
    };
    let (mut new_index_names, mut has_new_label) = (HashSet::new(), false);
    array(json, "index_columns")?.retain_mut(|level| {
        match level.as_str().map(|name| fate(Some(name))) {
            Some(Fate::Dropped) => {
                notices.add(format_args!("the pandas index loses its column {level}"));
                return false;
            }
            Some(Fate::Kept {
                new_name: Some(name),
                ..
            }) => {
                *level = json!(name);
                new_index_names.insert(name);
            }
            _ => {}
        }
        true
    });
    array(json, "columns")?.retain_mut(|column| {
        let Fate::Kept { new_name, parts } = fate(field_name(column)) else {
            return false;
        };
        if let Some(name) = new_name {
            set(column, [("name", json!(name)), ("field_name", json!(name))]);
            has_new_label |= !new_index_names.contains(name);
        }
        if !parts.is_empty() {
            forget_dtype(column);
        }
        true
    });
    // Labels that are numbers or tuples are parsed from the names, which a new one need not allow.
    let labels = json["column_indexes"].as_array().map(Vec::as_slice);
    let are_text =
        |level: &Value| matches!(level["pandas_type"].as_str(), Some("unicode" | "string"));
    if has_new_label
        && labels.is_some_and(|levels| levels.len() > 1 || !levels.iter().all(are_text))
    {
        notices.add("pandas now reads the column labels as plain text");
        set(json, [("column_indexes", json!([]))]);
    }
    Some(())
}

/// Leaves it to the reader to choose the dtype.
fn forget_dtype(column: &mut Value) {
    let unknown = [
        ("pandas_type", json!("object")),
        ("numpy_type", json!("object")),
    ];
    set(
        column,
        unknown.into_iter().chain([("metadata", Value::Null)]),
    );
}

fn is_categorical(column: &Value) -> bool {
    column["pandas_type"] == "categorical"
}

/// The names of the categorical columns.
pub(super) fn categoricals(json: &Value) -> impl Iterator<Item = &str> {
    let columns = json["columns"].as_array().into_iter().flatten();
    columns
        .filter(|column| is_categorical(column))
        .filter_map(field_name)
}

/// The names of those whose categories have an order.
pub(super) fn ordered(json: &Value) -> impl Iterator<Item = &str> {
    let columns = json["columns"].as_array().into_iter().flatten();
    columns
        .filter(|column| is_categorical(column) && column["metadata"]["ordered"] == true)
        .filter_map(field_name)
}

/// Forgets the number and the order of the categories of the columns with these `names`.
pub(super) fn loosen(json: &mut Value, names: &HashSet<&str>) -> Option<()> {
    for column in array(json, "columns")? {
        if is_categorical(column) && field_name(column).is_some_and(|name| names.contains(name)) {
            forget_dtype(column);
        }
    }
    Some(())
}

#[derive(Clone, PartialEq)]
struct RangeIndex {
    name: Value,
    start: i128,
    step: i128,
    rows: u64,
}

impl RangeIndex {
    fn of(json: &Value) -> Option<Self> {
        let [level] = json["index_columns"].as_array()?.as_slice() else {
            return None;
        };
        let number = |key| level[key].as_i64().map(i128::from);
        let (start, stop, step) = (number("start")?, number("stop")?, number("step")?);
        let rows = (stop - start + step - step.signum()).checked_div(step)?;
        let (name, rows) = (level["name"].clone(), rows.max(0).try_into().ok()?);
        Some(Self {
            name,
            start,
            step,
            rows,
        })
    }

    fn label(&self, row: u64) -> i128 {
        self.start
            .saturating_add(self.step.saturating_mul(row.into()))
    }

    /// Whether it is what pandas makes up for rows without an index.
    fn is_default(&self) -> bool {
        self.name.is_null() && (self.start, self.step) == (0, 1)
    }

    fn store(&self, rows: Range<u64>, json: &mut Value) -> Option<()> {
        let numbers = [self.label(rows.start), self.label(rows.end), self.step];
        let [start, stop, step] = numbers.map(|number| i64::try_from(number).ok());
        let level = json!({
            "kind": "range", "name": self.name, "start": start?, "stop": stop?, "step": step?
        });
        *array(json, "index_columns")? = vec![level];
        Some(())
    }
}

/// Removes a RangeIndex that does not have `rows` rows. pandas ignores it, but might not after the
/// rows have changed.
pub(super) fn check_rows(json: &mut Value, rows: u64) -> Option<()> {
    if RangeIndex::of(json).is_none_or(|index| index.rows != rows) {
        array(json, "index_columns")?.retain(Value::is_string);
    }
    Some(())
}

/// Removes a RangeIndex, whose labels go by the positions of the rows.
pub(super) fn forget_order(json: &mut Value, notices: &mut Notices) -> Option<()> {
    if RangeIndex::of(json).is_some_and(|index| !index.is_default()) {
        notices.add("the pandas RangeIndex does not move with its rows, so they count from 0");
    }
    array(json, "index_columns")?.retain(Value::is_string);
    Some(())
}

pub(super) fn keep_rows(json: &mut Value, rows: Range<u64>) -> Option<()> {
    RangeIndex::of(json).map_or(Some(()), |index| index.store(rows, json))
}

/// Makes `json` true of the rows of `next` too.
pub(super) fn join(json: &mut Value, mut next: Value, notices: &mut Notices) -> Option<()> {
    let ranges = [RangeIndex::of(json), RangeIndex::of(&next)];
    for side in [&mut *json, &mut next] {
        array(side, "index_columns")?.retain(Value::is_string);
    }
    let theirs = array(&mut next, "columns")?;
    for (ours, theirs) in array(json, "columns")?.iter_mut().zip(theirs) {
        if ours != theirs {
            let name = field_name(ours).unwrap_or_default();
            notices.add(format_args!(
                "the pandas dtype of {name:?} differs between the files, and is left to the reader"
            ));
            forget_dtype(ours);
            forget_dtype(theirs);
        }
    }
    let keys = ["index_columns", "columns", "column_indexes"];
    if keys.iter().any(|key| json[key] != next[key]) {
        return None;
    } else if json["attributes"] != next["attributes"] {
        notices.add("the pandas attributes differ between the files, and are left out");
        json.as_object_mut()?.remove("attributes");
    }
    match &ranges {
        [Some(ours), Some(theirs)]
            if (&ours.name, ours.label(ours.rows)) == (&theirs.name, theirs.start)
                && (ours.step == theirs.step || theirs.rows == 1) =>
        {
            return ours.store(0..ours.rows.checked_add(theirs.rows)?, json);
        }
        _ if ranges.iter().flatten().all(RangeIndex::is_default) => {}
        _ => notices.add(
            "the pandas RangeIndex does not run on from file to file, so the rows count from 0",
        ),
    }
    Some(())
}
