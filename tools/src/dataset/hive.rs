//! The names in a data set's folder, and the columns that `key=value` folders stand for.
//!
//! ```
//! use parqodec_tools::dataset::hive;
//!
//! let name = hive::folder("path", Some("a/b"))?;
//! assert_eq!(name, "path=a%2Fb");
//! assert_eq!(hive::parse(&name), Some(("path".into(), Some("a/b".into()))));
//! assert!(hive::is_part("path=a%2Fb/part.0.parquet") && !hive::is_part(".old/part.0.parquet"));
//! # Ok::<(), parqodec::Error>(())
//! ```
#![deny(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic
)]

use parqodec::format::KeyValue;
use parqodec::schema::{Column, Field, PhysicalType, Repetition};
use parqodec::{Error, Result, Schema};
use parqodec_records::LogicalValue;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// The value of the folder that holds the rows whose key is null.
pub const DEFAULT_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";
/// The summary with the row groups of all parts.
pub const METADATA: &str = "_metadata";
/// The summary with only their schema.
pub const COMMON_METADATA: &str = "_common_metadata";

/// The folders in which table formats record which of the files count.
pub(super) const LOGS: [&str; 3] = ["_delta_log", "_spark_metadata", ".hoodie"];
pub(super) const EXTENSIONS: [&str; 3] = ["parquet", "parq", "pq"];
/// The bytes that common file systems allow in a name.
pub(super) const LONGEST_NAME: usize = 255;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Whether readers pass over a file or folder of this name: it starts with `.` or `_`. As in Spark,
/// `_key=value` is a partition all the same.
pub fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.starts_with('_') && !name.contains('=')
}

/// Whether the file at `path`, with `/` between its names below the data set's folder, holds rows:
/// no name is hidden, and the last ends in `.parquet`, `.parq` or `.pq`.
pub fn is_part(path: &str) -> bool {
    let extension = path.rsplit_once('.').map(|(_, extension)| extension);
    extension.is_some_and(|it| EXTENSIONS.contains(&it)) && !path.split('/').any(is_hidden)
}

/// The name of the folder whose rows have `value`, or null, in the column `key`.
///
/// Fails for a value that readers would take for null, and for a name of over 255 bytes.
pub fn folder(key: &str, value: Option<&str>) -> Result<String> {
    spell(key, value, false)
}

/// With `hides_case`, the name differs by more than case from that of any other value.
pub(super) fn spell(key: &str, value: Option<&str>, hides_case: bool) -> Result<String> {
    let refuse = |cause| Err(Error::invalid_input(cause));
    if value == Some(DEFAULT_PARTITION) {
        // pyarrow decodes a value before it compares, so no spelling helps.
        return refuse(format!(
            "{key:?} has the value {DEFAULT_PARTITION}, which as a folder's name means null"
        ));
    }
    let mut name = encode(key, key.starts_with(['_', '.'])) + "=";
    match value {
        None => name += DEFAULT_PARTITION,
        Some(value) if hides_case => name.extend(value.bytes().map(escape)),
        // DuckDB takes that word for null.
        Some(value) => name += &encode(value, value.eq_ignore_ascii_case("null")),
    }
    // Windows drops it.
    if let Some(rest) = name.strip_suffix('.') {
        name = format!("{rest}{}", escape(b'.'));
    }
    match name.len() {
        ..=LONGEST_NAME => Ok(name),
        length => refuse(format!(
            "a value of {key:?} needs a folder's name of {length} bytes, but the most is \
             {LONGEST_NAME}: {name:.40}..."
        )),
    }
}

/// Whether the column has bytes without an annotation.
pub(super) fn is_bytes(column: &Column) -> bool {
    use PhysicalType::{ByteArray, FixedLenByteArray};
    column.logical_type().is_none()
        && matches!(column.physical_type(), ByteArray | FixedLenByteArray(_))
}

/// A `value` of `column` as pyarrow and DuckDB read it from a folder's name, before it is escaped.
pub(super) fn text(column: &Column, value: LogicalValue<'_>) -> Result<String> {
    let fault = match value {
        LogicalValue::Timestamp(_) => return Ok(value.to_string().replacen('T', " ", 1)),
        LogicalValue::Time(_) => return Ok(value.to_string().replace('Z', "")),
        LogicalValue::Binary(_) if column.is_text() => "a value is not UTF-8",
        LogicalValue::Binary(it) if is_bytes(column) && it.is_ascii() && !it.contains(&b'\\') => {
            return Ok(String::from_utf8_lossy(it).into_owned());
        }
        LogicalValue::Binary(_) => {
            "readers agree on the folder for bytes only if they are plain ASCII without a backslash"
        }
        _ => return Ok(value.to_string()),
    };
    let cause = format!("cannot partition on {}: {fault}", column.path());
    Err(Error::invalid_input(cause))
}

fn escape(byte: u8) -> &'static str {
    percent_encoding::percent_encode_byte(byte)
}

fn encode(text: &str, escapes_first: bool) -> String {
    let (first, rest) = text
        .split_at_checked(escapes_first.into())
        .unwrap_or(("", text));
    let mut encoded = String::from_iter(first.bytes().map(escape));
    encoded.extend(utf8_percent_encode(rest, ESCAPED));
    encoded
}

/// The key and the value that a folder's name gives, if it is a partition's. Escapes that are not
/// UTF-8 stay as they are.
pub fn parse(name: &str) -> Option<(String, Option<String>)> {
    let decode = |text: &str| {
        let decoded = percent_decode_str(text).decode_utf8();
        decoded.map_or_else(|_| text.to_owned(), String::from)
    };
    let (key, value) = name.split_once('=').filter(|(key, _)| !key.is_empty())?;
    let value = Some(decode(value)).filter(|value| value != DEFAULT_PARTITION);
    Some((decode(key), value))
}

/// The columns that folders stand for, as each part's footer records them. With that, `01234` comes
/// back as text and a date as a date.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Partitioning {
    /// From the outermost folder in: the field, and its position among the table's top-level fields.
    pub fields: Vec<(usize, Field)>,
}

impl Partitioning {
    /// The key in the key-value metadata. The value is a line of positions, and then a schema.
    pub const KEY: &str = "parqodec.partitions";

    /// What a footer's `pairs` record, if they do and it can be read. The part may have been moved
    /// since, so the caller compares the names with its folders.
    pub fn from_metadata(pairs: &[KeyValue]) -> Option<Self> {
        let pair = pairs.iter().find(|pair| pair.key == Self::KEY)?;
        let (positions, schema) = str::from_utf8(pair.value.as_ref()?)
            .ok()?
            .split_once('\n')?;
        let positions = positions.split(' ').map(|position| position.parse().ok());
        let positions: Vec<usize> = positions.collect::<Option<_>>()?;
        let schema: Schema = schema.parse().ok()?;
        let fields = schema.fields();
        (positions.len() == fields.len() && fields.iter().all(Self::allows)).then(|| Self {
            fields: positions.into_iter().zip(fields.iter().cloned()).collect(),
        })
    }

    /// The pair for a footer.
    pub fn to_metadata(&self) -> Result<KeyValue> {
        let positions = Vec::from_iter(self.fields.iter().map(|(at, _)| at.to_string()));
        let schema = self.schema()?;
        Ok((Self::KEY, format!("{}\n{schema}", positions.join(" "))).into())
    }

    pub(super) fn schema(&self) -> Result<Schema> {
        let fields = self.fields.iter().map(|(_, field)| field.clone());
        Ok(Schema::new("partitions", fields)?)
    }

    /// Whether a top-level `field` has at most one value in a row.
    pub(super) fn allows(field: &Field) -> bool {
        !field.is_group() && field.repetition() != Repetition::Repeated
    }
}
