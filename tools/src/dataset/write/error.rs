use std::path::{Path, PathBuf};
use std::{fmt, io};

use parqodec::Error;

/// A failure that concerns the folder, and not the rows on their way there. It travels inside an
/// [`Error`], so that a caller need not blame its input.
#[derive(Debug)]
pub struct FolderError {
    path: PathBuf,
    cause: String,
    kind: FolderErrorKind,
}

/// What a [`FolderError`] calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FolderErrorKind {
    /// The folder holds a data set, and the [`Mode`](super::Mode) is to create one.
    Exists,
    /// The write does not suit what the folder holds.
    Refused,
    /// The disk or a file on it has failed, or another writer has the folder.
    Failed,
}

impl FolderError {
    /// The one inside `error`, if it has one.
    pub fn within(error: &Error) -> Option<&Self> {
        error.io_error()?.get_ref()?.downcast_ref()
    }

    /// What it calls for.
    pub fn kind(&self) -> FolderErrorKind {
        self.kind
    }
}

impl FolderErrorKind {
    pub(super) fn at(self, path: &Path, cause: impl fmt::Display) -> Error {
        let kind = match self {
            Self::Exists => io::ErrorKind::AlreadyExists,
            Self::Refused => io::ErrorKind::InvalidInput,
            Self::Failed => io::ErrorKind::Other,
        };
        self.wrap(kind, path, cause.to_string()).into()
    }

    fn wrap(self, io: io::ErrorKind, path: &Path, cause: String) -> io::Error {
        let (path, kind) = (path.to_owned(), self);
        io::Error::new(io, FolderError { path, cause, kind })
    }
}

pub(super) fn cannot_write(path: &Path) -> impl Fn(io::Error) -> io::Error + Copy {
    move |cause| FolderErrorKind::Failed.wrap(cause.kind(), path, format!("cannot write: {cause}"))
}

impl fmt::Display for FolderError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.cause)
    }
}

impl std::error::Error for FolderError {}
