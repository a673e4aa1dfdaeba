//! Compares rows by value. Both sides are brought into one form, which the fields' types decide.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

use std::collections::BTreeMap;
use std::fmt;

use parqodec::Result;
use parqodec::schema::LogicalType;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::report::shortened;
use super::scalar;
use crate::generate::{Case, Kind, Node};

/// The most characters shown of a value.
const LONGEST_VALUE: usize = 120;

/// Numbers stay text until their type is known, so that none is rounded.
type Object<'a> = BTreeMap<String, &'a RawValue>;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Null,
    Scalar(String),
    Parts(Vec<Form>),
}

/// The first difference between the rows of `case` and the JSON lines in `printed`, if any.
///
/// Spelling does not count: `1.0` is `1`, a FLOAT may have a DOUBLE's digits, and the keys of an
/// object and the entries of a map may come in any order.
///
/// ```
/// # use parqodec_tools::{conform::compare_rows, generate::Case};
/// let case = Case::from_seed(0);
/// let spaced = case.expected_rows()?.replace('}', ".0 }");
/// assert_eq!(compare_rows(&case, spaced.as_bytes())?, None);
/// assert!(compare_rows(&case, b"")?.is_some());
/// let repeated = case.expected_rows()?.replace('{', r#"{"f0":null,"#);
/// assert!(compare_rows(&case, repeated.as_bytes())?.is_some());
/// # Ok::<(), parqodec::Error>(())
/// ```
pub fn compare_rows(case: &Case, printed: &[u8]) -> Result<Option<String>> {
    let expected = case.expected_rows()?;
    let Ok(printed) = str::from_utf8(printed) else {
        return Ok(Some("the output is not UTF-8".into()));
    };
    let printed = printed.lines().filter(|line| !line.trim().is_empty());
    let mut pairs = expected.lines().zip(printed.clone()).enumerate();
    let in_a_row = pairs.find_map(|(index, (expected, printed))| {
        let difference = compare_row(&case.fields, expected, printed)?;
        Some(format!("row {index}: {difference}"))
    });
    let (wanted, found) = (case.rows.len(), printed.count());
    Ok(in_a_row.or((wanted != found).then(|| format!("{found} rows in place of {wanted}"))))
}

fn compare_row(fields: &[Node], expected: &str, printed: &str) -> Option<String> {
    if expected == printed {
        return None;
    }
    let differ = |place: &str, expected, printed| {
        let [expected, printed] = [expected, printed].map(|text| shortened(text, LONGEST_VALUE));
        Some(format!("{place}expected {expected}, got {printed}"))
    };
    if serde_json::from_str::<&RawValue>(printed).is_err() {
        return differ("not JSON: ", expected, printed);
    }
    let (Some(ours), Some(theirs)) = (object(expected), object(printed)) else {
        return differ("", expected, printed);
    };
    if !ours.keys().eq(theirs.keys()) {
        return differ("", expected, printed);
    }
    fields.iter().find_map(|field| {
        let (ours, theirs) = (ours.get(&field.name)?, theirs.get(&field.name)?);
        let is_same = form(field, theirs).is_some_and(|theirs| form(field, ours) == Some(theirs));
        differ(&format!("{}: ", field.name), ours.get(), theirs.get()).filter(|_| !is_same)
    })
}

/// `None` if a key comes twice, which a map alone would hide.
fn object(text: &str) -> Option<Object<'_>> {
    struct Unique;
    impl<'a> Visitor<'a> for Unique {
        type Value = Option<Object<'a>>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let (mut object, mut repeats) = (Object::new(), false);
            while let Some((key, value)) = entries.next_entry()? {
                repeats |= object.insert(key, value).is_some();
            }
            Ok((!repeats).then_some(object))
        }
    }
    let mut json = serde_json::Deserializer::from_str(text);
    let object = json.deserialize_map(Unique).ok()?;
    json.end().ok().and(object)
}

/// `None` if `json` is no value of the node's type.
fn form(node: &Node, json: &RawValue) -> Option<Form> {
    let text = json.get();
    let items = || serde_json::from_str::<Vec<&RawValue>>(text).ok();
    let parts: Option<_> = match &node.kind {
        _ if text == "null" => return Some(Form::Null),
        Kind::Leaf(leaf) => return scalar::form(leaf, text).map(Form::Scalar),
        Kind::Annotated(LogicalType::Variant { .. }, _) => return untyped(json, 0),
        Kind::Struct(fields) | Kind::Annotated(_, fields) => {
            let object = object(text).filter(|object| object.len() == fields.len())?;
            (fields
                .iter()
                .map(|field| form(field, object.get(&field.name)?)))
            .collect()
        }
        Kind::List(element) => items()?.iter().map(|item| form(element, item)).collect(),
        Kind::Map(fields) => {
            let entries = items()?.into_iter().map(|item| entry(fields, item));
            let mut entries: Vec<_> = entries.collect::<Option<_>>()?;
            entries.sort();
            Some(entries)
        }
    };
    parts.map(Form::Parts)
}

/// Any JSON, such as a Variant's, that is no deeper than a generated one could be.
fn untyped(json: &RawValue, depth: usize) -> Option<Form> {
    let (text, depth) = (json.get(), depth.checked_add(1).filter(|&depth| depth < 8)?);
    let named = |name, form| Form::Parts(vec![Form::Scalar(name), form]);
    let parts: Option<_> = match text.as_bytes().first()? {
        b'{' => (object(text)?.into_iter())
            .map(|(name, value)| Some(named(name, untyped(value, depth)?)))
            .collect(),
        b'[' => (serde_json::from_str::<Vec<_>>(text).ok()?.into_iter())
            .map(|item| untyped(item, depth))
            .collect(),
        b'"' => Some(vec![Form::Scalar(serde_json::from_str(text).ok()?)]),
        _ => {
            return Some(Form::Scalar(
                scalar::exact(text).unwrap_or_else(|| text.into()),
            ));
        }
    };
    Some(named(text.get(..1)?.into(), Form::Parts(parts?)))
}

/// The specification lets a map without values be its keys alone, or have null values.
fn entry(fields: &[Node], json: &RawValue) -> Option<Form> {
    match (fields, object(json.get())) {
        ([key], None) => form(key, json),
        ([key], Some(mut object)) => {
            object.retain(|name, value| name != "value" || value.get() != "null");
            form(key, object.get("key").filter(|_| object.len() == 1)?)
        }
        ([key, value], Some(object)) if object.len() == 2 => Some(Form::Parts(vec![
            form(key, object.get("key")?)?,
            form(value, object.get("value")?)?,
        ])),
        _ => None,
    }
}
