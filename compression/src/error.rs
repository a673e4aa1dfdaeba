//! The error type.

use std::fmt;

use crate::Codec;

/// Why a page could not be compressed or decompressed, or a [`Compression`](crate::Compression)
/// could not be made. It displays the codec and the cause with its numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Details {
    Codec(Codec, Cause),
    UnknownName(String),
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The compressed bytes are damaged, or do not hold the stated size.
    Corrupt,
    /// This build cannot read or write the codec.
    Unsupported,
    /// A name, level or page that the codec does not take.
    InvalidInput,
    /// A buffer or context could not be allocated.
    OutOfMemory,
}

/// What went wrong, without the codec that it went wrong in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Unavailable,
    ReadOnly,
    /// The level as it was given.
    Level(String),
    /// The compressor refused a page, in the library's words.
    Refused(String),
    /// The stream breaks its format.
    Damaged(String),
    Truncated,
    TrailingBytes(usize),
    Impossible {
        size: usize,
        input: usize,
    },
    WrongSize {
        size: usize,
        actual: u64,
    },
    /// The stream holds more than this many bytes.
    Overflow(usize),
    NoBuffer(usize),
    NoContext,
}

impl Cause {
    #[cold]
    pub(crate) fn of(self, codec: Codec) -> Error {
        Error(Box::new(Details::Codec(codec, self)))
    }

    #[cold]
    pub(crate) fn damaged(reason: impl fmt::Display) -> Self {
        Self::Damaged(reason.to_string())
    }

    #[cold]
    pub(crate) fn refused(reason: impl fmt::Display) -> Self {
        Self::Refused(reason.to_string())
    }
}

impl Error {
    pub(crate) fn unknown_name(name: &str) -> Self {
        Self(Box::new(Details::UnknownName(name.to_owned())))
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        let Details::Codec(_, cause) = &*self.0 else {
            return ErrorKind::InvalidInput;
        };
        match cause {
            Cause::Unavailable | Cause::ReadOnly => ErrorKind::Unsupported,
            Cause::Level(_) | Cause::Refused(_) => ErrorKind::InvalidInput,
            Cause::Damaged(_)
            | Cause::Truncated
            | Cause::TrailingBytes(_)
            | Cause::Impossible { .. }
            | Cause::WrongSize { .. }
            | Cause::Overflow(_) => ErrorKind::Corrupt,
            Cause::NoBuffer(_) | Cause::NoContext => ErrorKind::OutOfMemory,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Details::Codec(codec, cause) => describe(*codec, cause, f),
            Details::UnknownName(name) => write!(
                f,
                "unknown compression {name:?}: expected none, snappy, gzip, zstd, lz4 or brotli"
            ),
        }
    }
}

fn describe(codec: Codec, cause: &Cause, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    write!(f, "{codec} ")?;
    match cause {
        Cause::Unavailable => match codec.feature() {
            Some(feature) => write!(f, "is not in this build: enable the `{feature}` feature"),
            None => write!(f, "is not supported"),
        },
        Cause::ReadOnly => write!(f, "is deprecated and cannot be written: use LZ4_RAW"),
        Cause::Level(level) => match codec.levels() {
            Some(levels) => write!(
                f,
                "takes a level from {} to {}, not {level}",
                levels.min, levels.max
            ),
            None => write!(f, "has no levels, but level {level} was given"),
        },
        Cause::Refused(reason) => write!(f, "cannot compress the page: {reason}"),
        Cause::Damaged(reason) => write!(f, "data is damaged: {reason}"),
        Cause::Truncated => write!(f, "data is cut short"),
        Cause::TrailingBytes(count) => write!(f, "data has {count} bytes after its end"),
        Cause::Impossible { size, input } => {
            write!(f, "data of {input} bytes cannot hold the stated {size}")
        }
        Cause::WrongSize { size, actual } => {
            write!(f, "data holds {actual} bytes, not the stated {size}")
        }
        Cause::Overflow(size) => write!(f, "data holds more than the stated {size} bytes"),
        Cause::NoBuffer(size) => write!(f, "could not allocate a buffer of {size} bytes"),
        Cause::NoContext => write!(f, "could not allocate its working memory"),
    }
}

impl std::error::Error for Error {}
