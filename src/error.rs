use std::sync::Arc;
use std::{fmt, io};

use crate::schema::{Column, ColumnPath};
use crate::{compression, encodings, format, schema};

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and where.
///
/// ```
/// use parqodec::{ErrorKind, Reader};
///
/// let error = Reader::from_bytes("id,name\n1,Ada\n").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Corrupt);
/// assert!(error.to_string().starts_with("not a Parquet file"));
/// ```
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    cause: String,
    file: Option<String>,
    place: Place,
    io: Option<Arc<io::Error>>,
    check: Option<Check>,
    is_in_encrypted_chunk: bool,
}

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file breaks the specification or contradicts itself.
    Corrupt,
    /// The file may be sound, but uses something that this build cannot handle.
    Unsupported,
    /// Going on would take more memory than the [`Budget`](crate::Budget) or the system has, or
    /// pass a limit of the format.
    LimitExceeded,
    /// The caller's arguments or data are wrong.
    InvalidInput,
    /// The source or the sink failed.
    Io,
}

/// A check that [`ReadOptions`](crate::ReadOptions) can turn off or relax.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Check {
    /// `verify_checksums`.
    Checksum,
    /// `check_utf8`.
    Utf8,
    /// `memory`.
    Memory,
    /// `decryption` lacks a key.
    Key,
    /// `decryption` lacks the AAD prefix.
    AadPrefix,
    /// `decryption` does not [allow](crate::encryption::Decryption::allow_plain) a footer that
    /// cannot be authenticated.
    Authenticity,
}

/// Where an [`Error`] arose, as far as that is known. Numbers count from 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Place {
    /// The row group.
    pub row_group: Option<usize>,
    /// The column.
    pub column: Option<ColumnPath>,
    /// The page within its column chunk, counting the dictionary page.
    pub page: Option<usize>,
    /// The position in the file. For a fault inside a page, that of the page's header.
    pub offset: Option<u64>,
}

impl Error {
    /// An error without a place, for code that builds on this crate.
    #[cold]
    pub fn new(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            kind,
            cause: cause.to_string(),
            file: None,
            place: Place::default(),
            io: None,
            check: None,
            is_in_encrypted_chunk: false,
        }))
    }

    /// An error of the kind [`Corrupt`](ErrorKind::Corrupt).
    pub fn corrupt(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Corrupt, cause)
    }

    /// An error of the kind [`Unsupported`](ErrorKind::Unsupported).
    pub fn unsupported(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Unsupported, cause)
    }

    /// An error of the kind [`LimitExceeded`](ErrorKind::LimitExceeded).
    pub fn limit_exceeded(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::LimitExceeded, cause)
    }

    /// An error of the kind [`InvalidInput`](ErrorKind::InvalidInput).
    pub fn invalid_input(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidInput, cause)
    }

    /// A decoder's error, as the file's fault. `?` takes those that an encoder can give too, such
    /// as a key outside the dictionary, for the caller's.
    pub fn decoding(error: encodings::Error) -> Self {
        match error {
            encodings::Error::InvalidUtf8 => Self::corrupt(error).failing(Check::Utf8),
            encodings::Error::Unknown { .. } => Self::unsupported(error),
            encodings::Error::LimitExceeded { .. } => Self::limit_exceeded(error),
            _ => Self::corrupt(error),
        }
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What went wrong, without the place.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// The file that it is about, if one is named.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// Where it arose.
    pub fn place(&self) -> &Place {
        &self.0.place
    }

    /// The failure of the source or the sink, if that was the cause.
    pub fn io_error(&self) -> Option<&io::Error> {
        self.0.io.as_deref()
    }

    /// The check that failed, if the file may be readable without it.
    pub fn failed_check(&self) -> Option<Check> {
        self.0.check
    }

    /// Whether the fault lies in one part of the file, so that the other parts can still be read.
    /// That is not so if the source or the memory failed.
    pub fn is_local(&self) -> bool {
        !matches!(self.0.kind, ErrorKind::Io | ErrorKind::LimitExceeded)
    }

    /// Whether an index or a filter that fails so may be passed over: the fault is
    /// [local](Self::is_local), and not in an encrypted chunk, where no change must go unnoticed.
    pub fn is_plain_damage(&self) -> bool {
        self.is_local() && !self.0.is_in_encrypted_chunk
    }

    pub(crate) fn in_encrypted_chunk(mut self, is_encrypted: bool) -> Self {
        self.0.is_in_encrypted_chunk |= is_encrypted;
        self
    }

    /// The same error as somebody else's fault.
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub(crate) fn failing(mut self, check: Check) -> Self {
        self.0.check = Some(check);
        self
    }

    /// Names the column, unless one is named already.
    pub fn in_column(mut self, column: &Column) -> Self {
        self.0
            .place
            .column
            .get_or_insert_with(|| column.path().clone());
        self
    }

    /// Names the row group, unless one is named already.
    pub fn in_row_group(mut self, row_group: usize) -> Self {
        self.0.place.row_group.get_or_insert(row_group);
        self
    }

    /// Names the file, unless one is named already. The name is displayed before the cause.
    pub fn in_file(mut self, name: impl fmt::Display) -> Self {
        self.0.file.get_or_insert_with(|| name.to_string());
        self
    }

    pub(crate) fn in_page(mut self, page: usize, offset: u64) -> Self {
        self.0.place.page.get_or_insert(page);
        self.at(offset)
    }

    /// Names the position in the file, unless one is named already.
    pub fn at(mut self, offset: u64) -> Self {
        self.0.place.offset.get_or_insert(offset);
        self
    }

    /// A fault in the Thrift that starts at `offset`.
    pub(crate) fn thrift(error: &format::Error, offset: u64) -> Self {
        Self::corrupt(error).at(offset.saturating_add(error.offset() as u64))
    }
}

macro_rules! corrupt {
    ($($cause:tt)*) => { $crate::Error::corrupt(format_args!($($cause)*)) };
}
macro_rules! unsupported {
    ($($cause:tt)*) => { $crate::Error::unsupported(format_args!($($cause)*)) };
}
macro_rules! too_large {
    ($($cause:tt)*) => { $crate::Error::limit_exceeded(format_args!($($cause)*)) };
}
macro_rules! invalid {
    ($($cause:tt)*) => { $crate::Error::invalid_input(format_args!($($cause)*)) };
}
pub(crate) use {corrupt, invalid, too_large, unsupported};

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        let mut error = Self::new(ErrorKind::Io, &cause);
        error.0.io = Some(Arc::new(cause));
        error
    }
}

impl From<schema::Error> for Error {
    fn from(cause: schema::Error) -> Self {
        Self::invalid_input(cause)
    }
}

impl From<format::Error> for Error {
    fn from(cause: format::Error) -> Self {
        Self::corrupt(cause)
    }
}

impl From<encodings::Error> for Error {
    fn from(cause: encodings::Error) -> Self {
        use encodings::Error::*;
        match cause {
            Truncated { .. }
            | Invalid { .. }
            | Unknown { .. }
            | BadVector { .. }
            | MisplacedVector { .. }
            | LimitExceeded { .. } => Self::decoding(cause),
            _ => Self::invalid_input(cause),
        }
    }
}

/// For those who implement [`Source`](crate::Source) or [`io::Write`] on top of this crate.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::Io => error
                .io_error()
                .map_or(io::ErrorKind::Other, io::Error::kind),
            ErrorKind::Corrupt => io::ErrorKind::InvalidData,
            ErrorKind::Unsupported => io::ErrorKind::Unsupported,
            ErrorKind::InvalidInput => io::ErrorKind::InvalidInput,
            ErrorKind::LimitExceeded => io::ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}

impl From<compression::Error> for Error {
    fn from(cause: compression::Error) -> Self {
        let kind = match cause.kind() {
            compression::ErrorKind::Unsupported => ErrorKind::Unsupported,
            compression::ErrorKind::InvalidInput => ErrorKind::InvalidInput,
            compression::ErrorKind::OutOfMemory => ErrorKind::LimitExceeded,
            _ => ErrorKind::Corrupt,
        };
        Self::new(kind, cause)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.row_group.map(|n| format!("row group {n}")),
            self.column.as_ref().map(|path| format!("column {path}")),
            self.page.map(|n| format!("page {n}")),
            self.offset.map(|n| format!("offset {n}")),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

/// The alternate form, `{:#}`, leaves out advice that names this library's options.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.0.file {
            write!(f, "{file}: ")?;
        }
        f.write_str(&self.0.cause)?;
        if self.0.place != Place::default() {
            write!(f, " ({})", self.0.place)?;
        }
        if self.0.check == Some(Check::Memory) && !f.alternate() {
            f.write_str("; raise ReadOptions::memory")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)
    }
}

impl std::error::Error for Error {}

/// Keeps the first error of a reader or a writer. Its state is unknown after one, so every later
/// call repeats that error rather than return shifted rows or write a bad file.
#[derive(Debug, Default)]
pub(crate) struct Fuse(Option<Error>);

impl Fuse {
    pub(crate) fn check(&self) -> Result<()> {
        self.0.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn record<T>(&mut self, result: Result<T>) -> Result<T> {
        result.inspect_err(|error| self.0 = Some(error.clone()))
    }
}
