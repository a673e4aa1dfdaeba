//! The types of partition columns, and their values.

use std::collections::HashSet;

use parqodec::schema::{Column, Field, Repetition};
use parqodec::{Batch, Reader, Result, Schema, Value, Values};
use parqodec_records::{LogicalValue, Meaning, ValueParser};

use super::keys::Key;
use crate::dataset::hive::{self, Partitioning};

/// What DuckDB up to 1.4 calls the folder of nulls, and later versions that of this text.
const DUCKDB_NULL: &str = "NULL";
const TEXT: &str = "binary k (STRING)";
/// What is tried, in order, where nothing is recorded.
const GUESSES: [&str; 4] = ["boolean k", "int64 k", "int32 k (DATE)", "double k"];

/// The distinct values of a [`Key`].
#[derive(Debug)]
pub(super) struct Typed {
    pub(super) column: Column,
    values: Values,
    /// For each of the key's texts, the position of its value.
    positions: Vec<Option<usize>>,
}

impl Typed {
    /// Fails if a text is no value of `field`.
    pub(super) fn new(key: &Key, field: &Field, is_old_duckdb: bool) -> Result<Self> {
        let field = field.clone().with_name(&key.name);
        let is_null = |text: &str, column: &Column| {
            text == DUCKDB_NULL && (is_old_duckdb || !column.is_text() && !hive::is_bytes(column))
        };
        let mut column = only_column(field.clone())?;
        let parser = ValueParser::new(&column);
        let (mut values, mut positions) = (Batch::for_column(&column).values, Vec::new());
        for text in &key.texts {
            let text = text.as_deref().filter(|text| !is_null(text, &column));
            positions.push(text.map(|_| values.len()));
            // The parser takes bytes in hex.
            let hex = text.filter(|_| hive::is_bytes(&column));
            let hex = hex.map(|text| LogicalValue::Binary(text.as_bytes()).to_string());
            (hex.as_deref().or(text)).map_or(Ok(()), |text| parser.push(text, &mut values))?;
        }
        if positions.contains(&None) {
            column = only_column(field.with_repetition(Repetition::Optional))?;
        }
        Ok(Self {
            column,
            values,
            positions,
        })
    }

    /// The value of the key's text at `position`.
    pub(super) fn get(&self, position: usize) -> Option<Value<'_>> {
        self.values.get((*self.positions.get(position)?)?)
    }

    /// The same as a list of one value, or of none for a null.
    pub(super) fn slice(&self, position: usize) -> Option<parqodec::ValuesRef<'_>> {
        let at = (*self.positions.get(position)?)?;
        self.values.as_ref().slice(at..at.checked_add(1)?)
    }

    /// A text such as `01234` that has become an integer. No writer spells one so.
    fn padded<'a>(&self, key: &'a Key) -> Option<&'a str> {
        key.texts.iter().enumerate().find_map(|(at, text)| {
            let value = Meaning::of(&self.column).apply(self.get(at)?);
            let is_integer = matches!(value, LogicalValue::Signed(_) | LogicalValue::Unsigned(_));
            let text = text.as_deref().filter(|text| text.starts_with(['0', '+']));
            text.filter(|&text| is_integer && text != "0")
        })
    }

    /// Whether the values print as their texts, and so `01234` has not become 1234.
    fn loses_nothing(&self, key: &Key) -> bool {
        let (meaning, mut seen) = (Meaning::of(&self.column), HashSet::new());
        let pairs = key.texts.iter().enumerate();
        let mut pairs = pairs.filter_map(|(at, text)| text.as_deref().zip(self.get(at)));
        let keeps = |(text, value)| {
            let printed = meaning.apply(value).to_string();
            // pyarrow writes the float 1.0 as 1.
            let is_whole = printed.strip_suffix(".0") == Some(text);
            let is_finite = !matches!(value, Value::Double(number) if !number.is_finite());
            (printed == text || is_whole) && is_finite && seen.insert(printed)
        };
        !self.values.is_empty() && pairs.all(keeps)
    }
}

/// What the writer has left about the columns that folders stand for.
#[derive(Default)]
pub(super) struct Records {
    own: Partitioning,
    common: Option<Schema>,
    pandas: serde_json::Value,
    is_old_duckdb: bool,
}

impl Records {
    /// From a `part`, and from the schema of `_common_metadata`.
    pub(super) fn new(part: Option<&Reader>, common: Option<&Schema>) -> Self {
        let footer = part.map(Reader::footer);
        let pairs = footer.and_then(|footer| footer.key_value_metadata.as_deref());
        let pairs = pairs.unwrap_or_default();
        let pandas = pairs.iter().find(|pair| pair.key == "pandas");
        let pandas = pandas.and_then(|pair| serde_json::from_slice(pair.value.as_ref()?).ok());
        Self {
            own: Partitioning::from_metadata(pairs).unwrap_or_default(),
            common: common.cloned(),
            pandas: pandas.unwrap_or_default(),
            is_old_duckdb: footer
                .is_some_and(|it| it.created_by.as_deref().is_some_and(is_old_duckdb)),
        }
    }

    /// Where the column stood among the top-level fields of the table that was written.
    pub(super) fn position(&self, key: &Key) -> Option<usize> {
        self.own(key).map(|(position, _)| *position)
    }

    fn own(&self, key: &Key) -> Option<&(usize, Field)> {
        (self.own.fields.iter()).find(|(_, field)| field.name() == key.name)
    }

    /// The values in the recorded type, or else in the first that loses nothing.
    pub(super) fn apply(&self, key: &Key, notices: &mut Vec<String>) -> Result<Typed> {
        let typed = |field: &Field| Typed::new(key, field, self.is_old_duckdb);
        let recorded = (self.own(key).map(|(_, field)| field.clone()))
            .or_else(|| self.common_field(key))
            .or_else(|| field(&self.pandas_type(key)?).ok());
        let checked = |field| {
            let typed = typed(field).map_err(|misfit| misfit.to_string())?;
            let padded = typed.padded(key);
            padded.map_or(Ok(typed), |text| {
                Err(format!("{text:?} is not spelled as an integer"))
            })
        };
        match recorded.as_ref().map(checked) {
            Some(Ok(typed)) => return Ok(typed),
            Some(Err(misfit)) => notices.push(format!(
                "the type of the partition column {:?} is inferred, because a folder does not \
                 have the recorded one: {misfit}",
                key.name
            )),
            None => {}
        }
        let mut guesses = GUESSES.iter().filter_map(|it| typed(&field(it).ok()?).ok());
        (guesses.find(|guess| guess.loses_nothing(key))).map_or_else(|| typed(&field(TEXT)?), Ok)
    }

    fn common_field(&self, key: &Key) -> Option<Field> {
        let columns = self.common.as_ref()?.columns();
        let column = columns
            .iter()
            .find(|it| it.path().names().eq([&*key.name]))?;
        is_spelled_alike(column).then(|| column.field().clone())
    }

    fn pandas_type(&self, key: &Key) -> Option<String> {
        let columns = self.pandas.get("columns")?.as_array()?;
        let column = columns
            .iter()
            .find(|it| it.get("name").is_some_and(|it| *it == *key.name))?;
        let text = |name| column.get(name).and_then(serde_json::Value::as_str);
        let number = |name| column.get("metadata")?.get(name)?.as_u64();
        let (kind, dtype) = (text("pandas_type")?, text("numpy_type").unwrap_or_default());
        let unit = if dtype.contains("[ns") {
            "NANOS"
        } else {
            "MICROS"
        };
        Some(match kind {
            "unicode" => TEXT.to_owned(),
            "object" if dtype.contains("str") => TEXT.to_owned(),
            "bool" => "boolean k".to_owned(),
            "int32" | "int64" => format!("{kind} k"),
            "int8" | "int16" => format!("int32 k (INTEGER({},true))", kind.get(3..)?),
            "uint8" | "uint16" | "uint32" => format!("int32 k (INTEGER({},false))", kind.get(4..)?),
            "uint64" => "int64 k (INTEGER(64,false))".to_owned(),
            "float32" => "float k".to_owned(),
            "float64" => "double k".to_owned(),
            "date" => "int32 k (DATE)".to_owned(),
            "time" => "int64 k (TIME(MICROS,false))".to_owned(),
            "datetime" => format!("int64 k (TIMESTAMP({unit},false))"),
            "datetimetz" => format!("int64 k (TIMESTAMP({unit},true))"),
            "decimal" => {
                let (precision, scale) = (number("precision")?, number("scale")?);
                format!("fixed_len_byte_array(16) k (DECIMAL({precision},{scale}))")
            }
            _ => return None,
        })
    }
}

/// Whether other writers name a folder as the column's values print. For plain bytes, they differ.
pub(super) fn is_spelled_alike(column: &Column) -> bool {
    column.max_repetition_level() == 0 && !hive::is_bytes(column)
}

fn is_old_duckdb(created_by: &str) -> bool {
    let version = || {
        let mut numbers = created_by.strip_prefix("DuckDB version v")?.split('.');
        Some([
            numbers.next()?.parse::<u32>().ok()?,
            numbers.next()?.parse().ok()?,
        ])
    };
    created_by == "DuckDB" || version().is_some_and(|version| version <= [1, 4])
}

fn field(declaration: &str) -> Result<Field> {
    let schema: Schema = format!("message m {{ optional {declaration}; }}").parse()?;
    Ok(schema.find(0)?.field().clone())
}

fn only_column(field: Field) -> Result<Column> {
    Ok(Schema::new("partition", [field])?.find(0)?.clone())
}
