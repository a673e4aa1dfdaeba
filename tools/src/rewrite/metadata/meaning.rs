//! What only the metadata says of a column: the unit of its numbers, or that it is a categorical.

use std::collections::{BTreeMap, HashSet};

use parqodec::format::KeyValue;
use parqodec::schema::{Column, LogicalType, PhysicalType, Shape, ShapeKind};
use parqodec::{Error, Reader};

use super::super::RewriteOptions;
use super::super::input::Input;
use super::crs::Definitions;
use super::{arrow, pandas, parse};

/// With these, Spark counts old dates, and old INT96 timestamps, in the Julian calendar.
const LEGACY_DATES: &str = "org.apache.spark.legacyDateTime";
const LEGACY_INT96: &str = "org.apache.spark.legacyINT96";

fn find<'a>(reader: &'a Reader, key: &str) -> Option<&'a KeyValue> {
    let mut pairs = reader.footer().key_value_metadata.iter().flatten();
    pairs.find(|pair| pair.key == key)
}

fn arrow_schema(reader: &Reader) -> Option<arrow::Schema> {
    let text = find(reader, arrow::KEY)?.value.as_ref()?;
    Some(arrow::Schema::read(text)?.0)
}

/// For each column of `schema`, the unit that only Arrow's schema among `pairs` gives its numbers.
pub(crate) fn units(schema: &parqodec::Schema, pairs: &[KeyValue]) -> Option<Vec<Option<String>>> {
    let pair = pairs.iter().find(|pair| pair.key == arrow::KEY)?;
    (arrow::Schema::read(pair.value.as_ref()?)?.0).meanings(schema.columns())
}

/// Whether the source's pair with this key reaches the copy.
fn stays(key: &str, options: &RewriteOptions) -> bool {
    !options.remove_metadata.iter().any(|removed| removed == key)
        && !options.set_metadata.iter().any(|pair| pair.key == key)
}

/// A column that its readers expect to have a dictionary.
#[derive(Clone, Copy)]
pub(crate) struct Categorical {
    /// The key of the metadata that says so.
    pub(crate) key: &'static str,
    /// Whether the dictionary page gives the categories and their order.
    pub(super) is_listed_in_pages: bool,
}

/// For each column of `reader`, whether a copy made with `options` declares it a categorical.
/// Arrow's schema decides, and pandas' metadata in a file without one.
pub(crate) fn categoricals(reader: &Reader, options: &RewriteOptions) -> Vec<Option<Categorical>> {
    let schema = reader.schema();
    let (key, declared) = match arrow_schema(reader) {
        Some(mut arrow) => (arrow::KEY, arrow.categoricals()),
        None => {
            let json = find(reader, pandas::KEY)
                .and_then(parse)
                .unwrap_or_default();
            let columns = pandas::categoricals(&json).filter_map(|name| schema.find([name]).ok());
            let declared = Vec::from_iter(columns.map(|column| (column.index(), true)));
            (pandas::KEY, declared)
        }
    };
    let mut found = vec![None; schema.columns().len()];
    if stays(key, options) {
        let can_have_keys = |column: &Column| column.physical_type() != PhysicalType::Boolean;
        for (index, is_listed_in_pages) in declared {
            if schema.columns().get(index).is_some_and(can_have_keys) {
                found[index] = Some(Categorical {
                    key,
                    is_listed_in_pages,
                });
            }
        }
    }
    found
}

/// The columns whose categories have an order, each with those if the metadata lists them.
pub(in crate::rewrite) fn ordered_categoricals(reader: &Reader) -> Vec<(usize, Option<Vec<u8>>)> {
    if let Some(mut arrow) = arrow_schema(reader) {
        return arrow.ordered();
    }
    let json = find(reader, pandas::KEY)
        .and_then(parse)
        .unwrap_or_default();
    let columns = pandas::ordered(&json).filter_map(|name| reader.schema().find([name]).ok());
    columns.map(|column| (column.index(), None)).collect()
}

/// For each column, the Arrow type that its values cannot be understood without.
fn arrow_types(reader: &Reader) -> Vec<Option<String>> {
    let columns = reader.schema().columns();
    let types = arrow_schema(reader).and_then(|arrow| arrow.meanings(columns));
    types.unwrap_or_else(|| vec![None; columns.len()])
}

fn or_plain(meaning: &Option<String>) -> &str {
    meaning.as_deref().unwrap_or("plain")
}

/// The top-level fields in which Arrow's schemas give the same stored values another meaning, each
/// with a phrase such as `duration[s], not duration[ns]`, which starts with what `a` has.
pub(crate) fn arrow_disagreements(a: &Reader, b: &Reader) -> Vec<(String, String)> {
    let [ours, theirs] = [a, b].map(arrow_types);
    if ours.iter().chain(&theirs).all(Option::is_none) {
        return Vec::new();
    }
    let [our_leaves, their_leaves] = [a, b].map(|reader| {
        let mut leaves = BTreeMap::new();
        for field in reader.schema().shape().fields() {
            list_leaves(field, &[], &field.name, &mut leaves);
        }
        leaves
    });
    let mut seen = HashSet::new();
    let differing = our_leaves.iter().filter_map(|(path, &column)| {
        let (ours, theirs) = (&ours[column], &theirs[*their_leaves.get(path)?]);
        (ours != theirs && seen.insert(path[0])).then(|| {
            let phrase = format!("{}, not {}", or_plain(ours), or_plain(theirs));
            (path[0].to_owned(), phrase)
        })
    });
    differing.collect()
}

/// Adds the columns of `shape`, by paths that do not depend on how lists and maps are spelled.
fn list_leaves<'a>(
    shape: &'a Shape,
    parents: &[&'a str],
    name: &'a str,
    leaves: &mut BTreeMap<Vec<&'a str>, usize>,
) {
    let path = [parents, &[name][..]].concat();
    match &shape.kind {
        ShapeKind::Leaf(column) => _ = leaves.entry(path).or_insert(*column),
        ShapeKind::Struct(fields) => {
            for field in fields.iter() {
                list_leaves(field, &path, &field.name, leaves);
            }
        }
        ShapeKind::List { element, .. } => list_leaves(element, &path, "", leaves),
        ShapeKind::Map { key, value, .. } => {
            list_leaves(key, &path, "key", leaves);
            if let Some(value) = value {
                list_leaves(value, &path, "value", leaves);
            }
        }
    }
}

/// What the metadata says the values of a copy mean.
pub(in crate::rewrite) struct Meanings {
    /// For each column, the key of the metadata that gives its unit or calendar, and that.
    units: Vec<(&'static str, Option<String>)>,
    systems: Definitions,
}

impl Meanings {
    pub(in crate::rewrite) fn of(input: &Input<'_>) -> Self {
        let (reader, options) = (&input.reader, input.options);
        let mut types = arrow_types(reader);
        let [has_arrow, has_old_dates, has_old_int96] = [arrow::KEY, LEGACY_DATES, LEGACY_INT96]
            .map(|key| find(reader, key).is_some() && stays(key, options));
        let calendar = |is_old: bool| is_old.then(|| "in Spark's legacy calendar".to_owned());
        let meaning = |&index: &usize| {
            let column = &reader.schema().columns()[index];
            match (column.physical_type(), column.logical_type()) {
                (PhysicalType::Int96, _) => (LEGACY_INT96, calendar(has_old_int96)),
                (_, Some(LogicalType::Date | LogicalType::Timestamp { .. })) if has_old_dates => {
                    (LEGACY_DATES, calendar(true))
                }
                _ => (arrow::KEY, types[index].take().filter(|_| has_arrow)),
            }
        };
        Self {
            units: input.projection.columns.iter().map(meaning).collect(),
            systems: Definitions::of(reader, &input.projection.schema),
        }
    }

    /// Fails unless the values of `input` mean the same.
    pub(in crate::rewrite) fn check(&self, input: &Input<'_>) -> parqodec::Result<()> {
        let Self { units, systems } = Self::of(input);
        if let Some(key) =
            (self.systems.differences(&systems)).find(|key| stays(key, input.options))
        {
            return Err(Error::invalid_input(format_args!(
                "its CRS projjson:{key} is not defined as in the rows before; to join the stored \
                 shapes anyway, set or remove the metadata {key:?}"
            )));
        }
        let both = self.units.iter().zip(units);
        for ((before, own), column) in both.zip(input.projection.schema.columns()) {
            if before.1 != own.1 {
                let key = if before.1.is_some() { before.0 } else { own.0 };
                return Err(Error::invalid_input(format_args!(
                    "its column {} is {}, but {} in the rows before; to join the stored values \
                     anyway, remove the metadata {key:?}",
                    column.path(),
                    or_plain(&own.1),
                    or_plain(&before.1),
                )));
            }
        }
        Ok(())
    }
}
