use std::ops::Range;

use parqodec::schema::FileField;
use parqodec::{Error, ErrorKind, Result};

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
        if let Some(bytes) = &self.inline {
            return Ok(FileLocation::Inline(bytes));
        }
        let fault = |cause: &str| Error::new(ErrorKind::Corrupt, format!("a FILE value {cause}"));
        let count = |name: &str, number: i64| {
            u64::try_from(number).map_err(|_| fault(&format!("has the {name} {number}")))
        };
        let range = match (self.offset, self.size) {
            (None, None) => None,
            (Some(_), None) => return Err(fault("has an offset but no size")),
            (offset, Some(size)) => {
                let start = count("offset", offset.unwrap_or(0))?;
                Some(start..start.saturating_add(count("size", size)?))
            }
        };
        match (self.uri.as_deref().filter(|uri| !uri.is_empty()), range) {
            (Some(uri), range) => Ok(FileLocation::External { uri, range }),
            (None, Some(range)) if self.offset.is_some() => Ok(FileLocation::Internal(range)),
            _ => Err(fault("has no inline, uri or offset")),
        }
    }
}
