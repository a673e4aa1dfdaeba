//! The crate's one error.

use std::fmt;

use crate::StructDescription;

/// Why some bytes could not be decoded, and where.
///
/// ```
/// use parqodec_format::{PageHeader, Thrift};
///
/// let error = PageHeader::decode(&[0x15, 0x00, 0x15]).unwrap_err();
/// assert!(error.is_truncated());
/// assert_eq!(
///     error.to_string(),
///     "PageHeader.uncompressed_page_size at byte 3: the input ends early",
/// );
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    cause: Cause,
    offset: usize,
    structure: Option<&'static str>,
    field: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Truncated,
    LengthPastEnd { length: u64, available: usize },
    LengthTooLarge(u64),
    VarintTooLong,
    OutOfRange { value: i64, bits: u32 },
    WireType(u8),
    TooDeep(u32),
    MissingField,
    NoMemory(usize),
    Magic([u8; 4]),
}

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Where decoding stopped, in bytes from the start of the input.
    pub fn offset(&self) -> usize {
        self.0.offset
    }

    /// Whether the input ended too soon, so that a longer one might decode.
    pub fn is_truncated(&self) -> bool {
        matches!(self.0.cause, Cause::Truncated | Cause::LengthPastEnd { .. })
    }

    /// The size of the allocation that was not allowed or that failed, if that is the cause.
    pub fn refused_allocation(&self) -> Option<usize> {
        match self.0.cause {
            Cause::NoMemory(size) => Some(size),
            _ => None,
        }
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn new(cause: Cause, offset: usize) -> Self {
        Self(Box::new(Details {
            cause,
            offset,
            structure: None,
            field: None,
        }))
    }

    /// Names the struct and field being read, unless a more deeply nested one is named already.
    #[cold]
    #[inline(never)]
    pub(crate) fn within(mut self, structure: &StructDescription, id: Option<i16>) -> Self {
        if self.0.structure.is_none() {
            self.0.structure = Some(structure.name);
            self.0.field = id
                .and_then(|id| structure.field(id))
                .map(|field| field.name);
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details {
            cause,
            offset,
            structure,
            field,
        } = *self.0;
        match (structure, field) {
            (Some(structure), Some(field)) => write!(f, "{structure}.{field} at byte {offset}: ")?,
            (Some(structure), None) => write!(f, "{structure} at byte {offset}: ")?,
            (None, _) => {}
        }
        match cause {
            Cause::Truncated => f.write_str("the input ends early"),
            Cause::LengthPastEnd { length, available } => {
                write!(
                    f,
                    "a length of {length} exceeds the {available} bytes that remain"
                )
            }
            Cause::LengthTooLarge(length) => write!(f, "a length of {length} is too large"),
            Cause::VarintTooLong => f.write_str("a varint has more than 64 bits"),
            Cause::OutOfRange { value, bits } => write!(f, "{value} does not fit in an i{bits}"),
            Cause::WireType(code) => write!(f, "{code} is not the code of a Thrift type"),
            Cause::TooDeep(limit) => write!(f, "an unknown field nests more than {limit} deep"),
            Cause::MissingField => f.write_str("this required field is absent or has another type"),
            Cause::NoMemory(size) => write!(f, "there is no memory for {size} more bytes"),
            Cause::Magic(found) => write!(
                f,
                "the file ends in \"{}\", not in Parquet's \"PAR1\" or \"PARE\"",
                found.escape_ascii()
            ),
        }
    }
}

impl std::error::Error for Error {}
