use std::fmt;

use parqodec::{Error, ErrorKind};

use crate::escape_hidden;

/// A text that is not exactly one of a column's values.
///
/// It displays what the column needs and what it got, without naming the column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Misfit(Box<str>);

impl Misfit {
    #[cold]
    pub(crate) fn new(needs: impl fmt::Display, text: &str) -> Self {
        Self(format!("expected {needs}, not \"{}\"", excerpt(text)).into())
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Misfit {}

impl From<Misfit> for Error {
    fn from(misfit: Misfit) -> Self {
        Self::new(ErrorKind::InvalidInput, misfit)
    }
}

/// The start of `text`, fit for a message.
pub(crate) fn excerpt(text: &str) -> String {
    let start = String::from_iter(text.chars().take(60));
    let more = if start.len() < text.len() { "…" } else { "" };
    format!("{}{more}", escape_hidden(&start))
}
