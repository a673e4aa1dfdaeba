use std::iter;
use std::ops::Range;

use parqodec::schema::{FileField, LogicalType, Shape, ShapeKind};
use parqodec::{Batch, Error, Result, Value};

use super::LogicalValue;

/// The value of a FILE group, which a row has as a struct. It fetches nothing.
///
/// ```
/// use parqodec_records::{FileLocation, FileReference};
///
/// let mut photo = FileReference::default();
/// photo.set("uri", "photos.tar".into());
/// photo.set("offset", 512.into());
/// assert!(photo.resolve().is_err());
/// photo.set("size", 100.into());
/// let range = Some(512..612);
/// assert_eq!(photo.resolve()?, FileLocation::External { uri: "photos.tar", range });
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileReference {
    /// The file that holds the bytes. Empty text counts as none.
    pub uri: Option<String>,
    /// Where the bytes start.
    pub offset: Option<i64>,
    /// How many there are.
    pub size: Option<i64>,
    /// Their media type.
    pub content_type: Option<String>,
    /// `ALGORITHM:DIGEST`.
    pub checksum: Option<String>,
    /// The bytes themselves.
    pub inline: Option<Vec<u8>>,
}

/// Where the bytes of a [`FileReference`] are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileLocation<'a> {
    /// In the row.
    Inline(&'a [u8]),
    /// In another file.
    External {
        /// Absolute or relative, and as untrusted as the file that it came from.
        uri: &'a str,
        /// `None` for all of that file.
        range: Option<Range<u64>>,
    },
    /// In the Parquet file that has the row.
    Internal(Range<u64>),
}

impl FileReference {
    /// Takes a field of the struct. One that a FILE does not have changes nothing.
    pub fn set(&mut self, name: &str, value: LogicalValue<'_>) {
        use FileField::{Checksum, ContentType, Inline, Offset, Size, Uri};
        use LogicalValue::{Binary, Signed, Text};
        match (FileField::named(name), value) {
            (Some(Uri), Text(text)) => self.uri = Some(text.into()),
            (Some(Offset), Signed(number)) => self.offset = Some(number),
            (Some(Size), Signed(number)) => self.size = Some(number),
            (Some(ContentType), Text(text)) => self.content_type = Some(text.into()),
            (Some(Checksum), Text(text)) => self.checksum = Some(text.into()),
            (Some(Inline), Binary(bytes)) => self.inline = Some(bytes.into()),
            _ => {}
        }
    }

    /// Where the bytes are. Fails if the fields do not say.
    pub fn resolve(&self) -> Result<FileLocation<'_>> {
        let (inline, uri) = (self.inline.as_deref(), self.uri.as_deref());
        FileLocation::of(inline, uri, self.offset, self.size)
    }
}

impl<'a> FileLocation<'a> {
    /// The FILE groups at or under `shape` that have columns.
    pub fn groups_in(shape: &Shape) -> Vec<&Shape> {
        match &shape.kind {
            _ if shape.columns.is_empty() => Vec::new(),
            ShapeKind::Leaf(_) => Vec::new(),
            _ if shape.logical_type == Some(LogicalType::File) => vec![shape],
            ShapeKind::Struct(fields) => fields.iter().flat_map(Self::groups_in).collect(),
            ShapeKind::List { element, .. } => Self::groups_in(element),
            ShapeKind::Map { key, value, .. } => {
                let parts = iter::once(key).chain(value);
                parts.flat_map(|part| Self::groups_in(part)).collect()
            }
        }
    }

    /// Resolves the values of the FILE `group` in the last `rows` of `batches`, which are those of
    /// its columns. They come last first, each with the index of its row among those.
    pub fn in_last_rows(
        group: &'a Shape,
        batches: &'a [Batch],
        mut rows: usize,
    ) -> impl Iterator<Item = (usize, Result<Self>)> {
        let mut values_left = Vec::from_iter(batches.iter().map(|batch| batch.values.len()));
        let entries = batches.first().map_or(0, |batch| batch.definition.len());
        let resolve = move |entry: usize| {
            let (row, first) = (rows.checked_sub(1)?, batches.first()?);
            if first.repetition.get(entry).is_none_or(|&level| level == 0) {
                rows = row;
            }
            let (mut inline, mut uri, mut offset, mut size) = (None, None, None, None);
            for ((field, batch), left) in group.fields().iter().zip(batches).zip(&mut values_left) {
                if batch.definition.get(entry) != Some(&field.definition_level) {
                    continue;
                }
                *left = left.checked_sub(1)?;
                match (FileField::named(&field.name), batch.values.get(*left)?) {
                    (Some(FileField::Inline), Value::Bytes(bytes)) => inline = Some(bytes),
                    (Some(FileField::Uri), Value::Bytes(text)) => uri = str::from_utf8(text).ok(),
                    (Some(FileField::Offset), Value::Int64(number)) => offset = Some(number),
                    (Some(FileField::Size), Value::Int64(number)) => size = Some(number),
                    _ => {}
                }
            }
            let is_present = first.definition.get(entry) >= Some(&group.definition_level);
            Some(is_present.then(|| (row, Self::of(inline, uri, offset, size))))
        };
        (0..entries).rev().map_while(resolve).flatten()
    }

    fn of(
        inline: Option<&'a [u8]>,
        uri: Option<&'a str>,
        offset: Option<i64>,
        size: Option<i64>,
    ) -> Result<Self> {
        if let Some(bytes) = inline {
            return Ok(Self::Inline(bytes));
        }
        let fault = |cause: &str| Error::corrupt(format!("a FILE value {cause}"));
        let count = |name: &str, number: i64| {
            u64::try_from(number).map_err(|_| fault(&format!("has the {name} {number}")))
        };
        let range = match (offset, size) {
            (None, None) => None,
            (Some(_), None) => return Err(fault("has an offset but no size")),
            (offset, Some(size)) => {
                let start = count("offset", offset.unwrap_or(0))?;
                Some(start..start.saturating_add(count("size", size)?))
            }
        };
        match (uri.filter(|uri| !uri.is_empty()), range) {
            (Some(uri), range) => Ok(Self::External { uri, range }),
            (None, Some(range)) if offset.is_some() => Ok(Self::Internal(range)),
            _ => Err(fault("has no inline, uri or offset")),
        }
    }
}
