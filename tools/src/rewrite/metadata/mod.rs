//! The footer's key-value pairs, kept true of a copy with other columns or other rows.
//!
//! Arrow's, pandas' and GeoParquet's are edited. Other schemas are removed when they would lie.

mod arrow;
pub(crate) mod crs;
mod flatbuffer;
mod geo;
mod json;
mod meaning;
mod pandas;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem;
use std::ops::Range;

use parqodec::format::KeyValue;
use parqodec::{Result, Schema};
use serde_json::Value;

use super::fate::Fate;
use super::input::Input;
use super::projection::Projection;
use super::{Notices, RewriteOptions, categories};
pub(crate) use meaning::{Categorical, arrow_disagreements, categoricals, units};
pub(super) use meaning::{Meanings, ordered_categoricals};

/// By the names of the source's top-level fields.
type Fates<'a> = HashMap<&'a str, &'a Fate>;

/// Whether `pair` gives the schema in another system's terms, and says nothing of the rows.
pub(crate) fn restates_schema(pair: &KeyValue) -> bool {
    matches!(
        &pair.key[..],
        b"ARROW:schema"
            | b"org.apache.spark.sql.parquet.row.metadata"
            | b"parquet.avro.schema"
            | b"avro.schema"
            | b"iceberg.schema"
            | b"parquet.proto.class"
            | b"parquet.proto.descriptor"
            | b"thrift.class"
            | b"thrift.descriptor"
            | b"pig.schema"
            | b"huggingface"
    )
}

/// What becomes of the rows of an input.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rows {
    Kept,
    /// They are divided among files, and no row groups are joined.
    Cut,
    /// Row groups or files are joined.
    Joined,
}

#[derive(Clone)]
pub(super) struct Metadata {
    /// The footer's pairs, and those inside Arrow's schema, which pyarrow reads in their place.
    lists: [Vec<KeyValue>; 2],
    /// What the pair with its key stands for, once that has been read.
    arrow: Option<arrow::Schema>,
    /// The same with its pairs as it was read. While they are equal, the stored text will do.
    as_read: Option<(arrow::Schema, Vec<KeyValue>)>,
    schema: Schema,
    rows: u64,
    /// The keys that were to be removed, but that no input has had.
    absent: Vec<String>,
    /// By their indices in the copy, the dictionary that all their chunks share, if they do.
    dictionaries: BTreeMap<usize, Option<Vec<u8>>>,
}

impl Metadata {
    /// The pairs of `input`, made true of its projection and of the `fate` of its rows.
    pub(super) fn new(input: &Input<'_>, fate: Rows, notices: &mut Notices) -> Result<Self> {
        let (options, projection) = (input.options, &input.projection);
        let stored = input.reader.footer().key_value_metadata.clone();
        let mut this = Self::unread(stored.unwrap_or_default(), &projection.schema);
        (this.rows, this.absent) = (input.rows(), options.remove_metadata.clone());
        let set = options.set_metadata.iter().map(|pair| &pair.key[..]);
        let given: HashSet<_> = set
            .chain(options.remove_metadata.iter().map(|key| key.as_bytes()))
            .collect();
        if fate == Rows::Kept && given.is_empty() && projection.fates.is_empty() {
            return Ok(this);
        }
        if !given.contains(arrow::KEY.as_bytes()) {
            this.read_arrow();
        }
        for list in &mut this.lists {
            (this.absent).retain(|key| !list.iter().any(|pair| pair.key == key.as_str()));
            list.retain(|pair| !given.contains(&pair.key[..]));
        }
        if !projection.fates.is_empty() {
            this.project(input.reader.schema(), &projection.fates, notices);
        }
        if fate != Rows::Kept {
            let rows = this.rows;
            this.edit(pandas::KEY, notices, |json, _| {
                pandas::check_rows(json, rows)
            });
            if fate == Rows::Joined && rows > 0 {
                this.find_dictionaries(input)?;
            }
            this.loosen(notices);
        }
        Ok(this)
    }

    /// The `pairs` of a table with the schema `source`, made true of any rows of its `projection`.
    pub(super) fn of_any_rows(
        source: &Schema,
        projection: &Projection,
        pairs: Vec<KeyValue>,
        notices: &mut Notices,
    ) -> Self {
        let mut this = Self::unread(pairs, &projection.schema);
        this.read_arrow();
        if !projection.fates.is_empty() {
            this.project(source, &projection.fates, notices);
        }
        this.forget_order(notices);
        this.edit(geo::KEY, notices, geo::forget_rows);
        this
    }

    fn unread(pairs: Vec<KeyValue>, schema: &Schema) -> Self {
        Self {
            lists: [pairs, Vec::new()],
            arrow: None,
            as_read: None,
            schema: schema.clone(),
            rows: 0,
            absent: Vec::new(),
            dictionaries: BTreeMap::new(),
        }
    }

    fn read_arrow(&mut self) {
        let text = self.lists[0].iter().find(|pair| pair.key == arrow::KEY);
        self.as_read = text.and_then(|pair| arrow::Schema::read(pair.value.as_ref()?));
        if let Some((schema, pairs)) = self.as_read.clone() {
            (self.arrow, self.lists[1]) = (Some(schema), pairs);
        }
    }

    /// Makes the pairs true of the rows in any order.
    pub(super) fn forget_order(&mut self, notices: &mut Notices) {
        self.edit(pandas::KEY, notices, pandas::forget_order);
        self.leave_unread_arrow(notices);
    }

    fn project(&mut self, source: &Schema, fates: &[Fate], notices: &mut Notices) {
        self.arrow.take_if(|schema| schema.project(fates).is_none());
        self.leave_old_schemas(notices);
        let names = source.fields().iter().map(|field| field.name());
        let fates = Fates::from_iter(names.zip(fates));
        self.edit(pandas::KEY, notices, |json, notices| {
            pandas::project(json, &fates, notices)
        });
        self.edit(geo::KEY, notices, |json, _| geo::project(json, &fates));
    }

    /// Makes the pairs true of `table`, which has these top-level `columns` too, in ascending order.
    pub(super) fn widen(&mut self, table: &Schema, columns: &[usize], notices: &mut Notices) {
        for &column in columns {
            let position =
                (table.shape().fields().iter()).position(|it| it.columns.contains(&column));
            let insert =
                |schema: &mut arrow::Schema| schema.insert(position?, &table.columns()[column]);
            self.arrow.take_if(|schema| insert(schema).is_none());
            self.leave_old_schemas(notices);
        }
    }

    /// After a change of the columns. Only Arrow's schema can have followed that.
    fn leave_old_schemas(&mut self, notices: &mut Notices) {
        let kept = [self.arrow.is_some(), false];
        for (list, keeps_arrow) in self.lists.iter_mut().zip(kept) {
            let lies = |pair: &mut KeyValue| {
                restates_schema(pair) && !(keeps_arrow && pair.key == arrow::KEY)
            };
            for KeyValue { key, .. } in list.extract_if(.., lies) {
                notices.add(format_args!(
                    "the metadata {key:?} is left out: it lists the old columns"
                ));
            }
        }
    }

    /// Applies `change` to the JSON under `key`, or removes the pair if that fails.
    fn edit(
        &mut self,
        key: &str,
        notices: &mut Notices,
        change: impl Fn(&mut Value, &mut Notices) -> Option<()>,
    ) {
        for list in &mut self.lists {
            list.retain_mut(|pair| {
                let is_true = pair.key != key || edit(pair, |json| change(json, notices)).is_some();
                if !is_true {
                    notices.add(format_args!(
                        "the metadata {key:?} is left out: it cannot be made to fit"
                    ));
                }
                is_true
            });
        }
    }

    fn find_dictionaries(&mut self, input: &Input<'_>) -> Result<()> {
        for (position, plan) in input.plans.iter().enumerate() {
            if plan.categorical.is_some_and(|own| own.is_listed_in_pages) {
                let column = input.projection.columns[position];
                let shared = categories::shared_dictionary(&input.reader, column)?;
                self.dictionaries.insert(position, shared);
            }
        }
        Ok(())
    }

    pub(super) fn mixes_categories(&self) -> bool {
        self.dictionaries.values().any(Option::is_none)
    }

    /// Categories that differ among the rows have no one order, and may outnumber their keys.
    fn loosen(&mut self, notices: &mut Notices) {
        let mixed = self
            .dictionaries
            .iter()
            .filter(|(_, shared)| shared.is_none());
        let mixed = Vec::from_iter(mixed.map(|(&column, _)| column));
        if mixed.is_empty() {
            return;
        }
        let schema = self.schema.clone();
        for column in self.arrow.iter_mut().flat_map(|arrow| arrow.loosen(&mixed)) {
            let path = schema.columns()[column].path();
            notices.add(format_args!(
                "the categories of {path} differ among the rows, so it is no longer ordered"
            ));
        }
        let columns = mixed.iter().map(|&column| &schema.columns()[column]);
        let names = columns
            .filter(|column| !column.is_nested())
            .map(|column| column.field().name());
        let names = HashSet::from_iter(names);
        self.edit(pandas::KEY, notices, |json, _| pandas::loosen(json, &names));
    }

    /// Makes the pairs true of only these rows.
    pub(super) fn keep_rows(&mut self, rows: Range<u64>, notices: &mut Notices) {
        self.edit(pandas::KEY, notices, |json, _| {
            pandas::keep_rows(json, rows.clone())
        });
        self.edit(geo::KEY, notices, geo::forget_rows);
        self.leave_unread_arrow(notices);
    }

    /// A RangeIndex may hide in an Arrow schema that cannot be read.
    fn leave_unread_arrow(&mut self, notices: &mut Notices) {
        let is_unread = |pair: &mut KeyValue| self.arrow.is_none() && pair.key == arrow::KEY;
        for KeyValue { key, .. } in self.lists[0].extract_if(.., is_unread) {
            notices.add(format_args!(
                "the metadata {key:?} is left out: it cannot be made to fit"
            ));
        }
    }

    /// Keeps what is also true of the rows of `next`, which follow. A file without rows has no say.
    pub(super) fn join(&mut self, mut next: Self, notices: &mut Notices) {
        self.absent.retain(|key| next.absent.contains(key));
        next.absent.clone_from(&self.absent);
        match (self.rows, next.rows) {
            (_, 0) => return,
            (0, _) => return *self = next,
            (ours, theirs) => self.rows = ours.saturating_add(theirs),
        }
        for (column, ours) in &mut self.dictionaries {
            if let Some(theirs) = next
                .dictionaries
                .get_mut(column)
                .filter(|theirs| **theirs != *ours)
            {
                (*ours, *theirs) = (None, None);
            }
        }
        for side in [&mut *self, &mut next] {
            side.loosen(notices);
            side.leave_unread_arrow(notices);
        }
        let widened = (self.arrow.as_mut().zip(next.arrow.as_ref()))
            .and_then(|(ours, theirs)| ours.join(theirs));
        self.arrow.take_if(|_| widened.is_none());
        for name in widened.into_iter().flatten() {
            notices.add(format_args!(
                "the type of {name:?} in \"ARROW:schema\" differs between the files, and becomes one that suits all"
            ));
        }
        let kept = [self.arrow.is_some(), false];
        for ((ours, theirs), keeps_arrow) in self.lists.iter_mut().zip(next.lists).zip(kept) {
            join(ours, &theirs, keeps_arrow, notices);
        }
    }

    /// The pairs for the footer, with those that `options` set.
    pub(super) fn into_pairs(
        self,
        options: &RewriteOptions,
        notices: &mut Notices,
    ) -> Vec<KeyValue> {
        for key in &self.absent {
            notices.add(format_args!("there is no metadata {key:?} to remove"));
        }
        for key in crs::keys(&self.schema) {
            let is_key = |other: &String| other == key;
            if options.remove_metadata.iter().any(is_key) && !self.absent.iter().any(is_key) {
                notices.add(format_args!(
                    "without the metadata {key:?}, the CRS projjson:{key} has no definition"
                ));
            }
        }
        let [mut pairs, mut inside] = self.lists;
        let mut keys = HashSet::new();
        let last = options
            .set_metadata
            .iter()
            .rev()
            .filter(|pair| keys.insert(&pair.key));
        for pair in Vec::from_iter(last).into_iter().rev() {
            pairs.push(pair.clone());
            inside.push(pair.clone());
        }
        let edited = self.arrow.map(|schema| (schema, inside));
        if let Some((schema, inside)) =
            edited.filter(|edited| Some(edited) != self.as_read.as_ref())
        {
            let mut text = Some(schema.write(inside).into());
            // A second pair with the key would still be the old one.
            pairs.retain_mut(|pair| {
                pair.key != arrow::KEY || {
                    pair.value = mem::take(&mut text);
                    pair.value.is_some()
                }
            });
        }
        pairs
    }
}

fn join(ours: &mut Vec<KeyValue>, theirs: &[KeyValue], keeps_arrow: bool, notices: &mut Notices) {
    let by_key = HashMap::<_, _>::from_iter(theirs.iter().rev().map(|pair| (&pair.key, pair)));
    let mut keys = Vec::from_iter(ours.iter().chain(theirs).map(|pair| pair.key.clone()));
    ours.retain_mut(|pair| {
        let Some(&other) = by_key.get(&pair.key) else {
            return false;
        };
        let join = match str::from_utf8(&pair.key) {
            Ok(arrow::KEY) => return keeps_arrow,
            Ok(pandas::KEY) => pandas::join,
            Ok(geo::KEY) => geo::join,
            _ => return pair == other,
        };
        edit(pair, |json| join(json, parse(other)?, notices)).is_some()
    });
    let kept = HashSet::<_>::from_iter(ours.iter().map(|pair| &pair.key));
    keys.retain(|key| !kept.contains(key));
    for key in keys {
        notices.add(format_args!(
            "the metadata {key:?} is left out: it differs between the files"
        ));
    }
}

fn parse(pair: &KeyValue) -> Option<Value> {
    json::read(pair.value.as_ref()?)
}

/// JSON that does not change keeps its spelling.
fn edit(pair: &mut KeyValue, change: impl FnOnce(&mut Value) -> Option<()>) -> Option<()> {
    let old = parse(pair)?;
    let mut new = old.clone();
    change(&mut new)?;
    if new != old {
        pair.value = Some(json::write(&new).into());
    }
    Some(())
}

fn array<'a>(json: &'a mut Value, key: &str) -> Option<&'a mut Vec<Value>> {
    json.get_mut(key)?.as_array_mut()
}

fn set<'a>(json: &mut Value, members: impl IntoIterator<Item = (&'a str, Value)>) {
    if let Some(object) = json.as_object_mut() {
        object.extend(
            members
                .into_iter()
                .map(|(key, value)| (key.to_owned(), value)),
        );
    }
}
