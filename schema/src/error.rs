use std::fmt;

/// The result of building, parsing or searching a schema.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a schema could not be built or parsed, or a column could not be found.
///
/// Names in the message are escaped, so it is safe to print to a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: Box<str>,
    position: Option<(usize, usize)>,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text, fields or elements do not describe a schema.
    Invalid,
    /// Fields are nested deeper than [`MAX_DEPTH`](crate::MAX_DEPTH).
    TooDeep,
    /// No column matches a selector.
    NotFound,
    /// Several columns match a selector.
    Ambiguous,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into().into(),
            position: None,
        }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn too_deep(name: &str) -> Self {
        let (name, limit) = (crate::quoting::Quoted(name), crate::MAX_DEPTH);
        let message = format!("field {name} is nested deeper than the limit of {limit} levels");
        Self::new(ErrorKind::TooDeep, message)
    }

    pub(crate) fn at(self, line: usize, column: usize) -> Self {
        let position = Some((line, column));
        Self { position, ..self }
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The line and column of an error in the text form. Both count from 1, columns in characters.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.position
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((line, column)) = self.position {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
