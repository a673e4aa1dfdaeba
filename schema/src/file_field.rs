//! The fields of a FILE group.

use crate::{Field, LogicalType, PhysicalType, Repetition};

/// A field that a [FILE](LogicalType::File) group may have. Each is optional.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FileField {
    /// The file that holds the bytes, as text. Without it, that is the Parquet file itself.
    Uri,
    /// Where the bytes start in that file.
    Offset,
    /// How many bytes there are.
    Size,
    /// Their media type, as text.
    ContentType,
    /// `ALGORITHM:DIGEST`, as text.
    Checksum,
    /// The bytes themselves.
    Inline,
}

impl FileField {
    /// All of them.
    pub const ALL: &[Self] = &[
        Self::Uri,
        Self::Offset,
        Self::Size,
        Self::ContentType,
        Self::Checksum,
        Self::Inline,
    ];

    /// Its name in a schema.
    pub fn name(self) -> &'static str {
        match self {
            Self::Uri => "uri",
            Self::Offset => "offset",
            Self::Size => "size",
            Self::ContentType => "content_type",
            Self::Checksum => "checksum",
            Self::Inline => "inline",
        }
    }

    /// The field that has exactly this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|field| field.name() == name)
    }

    /// Its types, and what to say of a field that has others.
    fn rule(self) -> (PhysicalType, Option<LogicalType>, &'static str) {
        match self {
            Self::Uri | Self::ContentType | Self::Checksum => (
                PhysicalType::ByteArray,
                Some(LogicalType::String),
                "the uri, content_type and checksum of a FILE must be optional STRING fields",
            ),
            Self::Offset | Self::Size => (
                PhysicalType::Int64,
                None,
                "the offset and size of a FILE must be optional int64 fields",
            ),
            Self::Inline => (
                PhysicalType::ByteArray,
                None,
                "the inline of a FILE must be an optional binary field",
            ),
        }
    }
}

impl Field {
    /// A FILE group with these of its fields.
    ///
    /// ```
    /// use parqodec_schema::{Field, FileField, Repetition, Schema};
    ///
    /// let photo = Field::file("photo", Repetition::Optional, [FileField::Uri, FileField::Size]);
    /// let text = "message m {
    ///     optional group photo (FILE) { optional binary uri (STRING); optional int64 size; }
    /// }";
    /// assert_eq!(Schema::new("m", [photo])?, text.parse()?);
    /// # Ok::<(), parqodec_schema::Error>(())
    /// ```
    pub fn file(
        name: impl AsRef<str>,
        repetition: Repetition,
        fields: impl IntoIterator<Item = FileField>,
    ) -> Self {
        let leaves = fields.into_iter().map(|field| {
            let (physical, logical, _) = field.rule();
            Self::optional(field.name(), physical).with_logical_type(logical)
        });
        Self::group(name, repetition, leaves).with_logical_type(LogicalType::File)
    }
}

/// Says why `group` cannot be a FILE.
pub(crate) fn check(group: &Field) -> Result<(), &'static str> {
    const PLAIN_INT64: LogicalType = LogicalType::Integer {
        bits: 64,
        signed: true,
    };
    let mut seen = Vec::new();
    for field in group.fields() {
        let known = FileField::named(field.name())
            .ok_or("a FILE may hold only uri, offset, size, content_type, checksum and inline")?;
        if seen.contains(&known) {
            return Err("a FILE must not hold a field twice");
        }
        seen.push(known);
        let (physical, logical, rule) = known.rule();
        if field.repetition() != Repetition::Optional
            || field.physical_type() != Some(physical)
            || field.logical_type().filter(|&it| *it != PLAIN_INT64) != logical.as_ref()
        {
            return Err(rule);
        }
    }
    Ok(())
}
