use std::fmt;

use crate::parse::excerpt;

pub(super) type Parsed<T> = Result<T, Trouble>;

/// What is wrong with some JSON. It gathers its path on the way out.
#[derive(Debug)]
pub(super) struct Trouble(Box<Details>);

#[derive(Debug)]
struct Details {
    at: usize,
    cause: String,
    /// Innermost first.
    path: Vec<String>,
    is_misfit: bool,
}

impl Trouble {
    /// A fault that no other schema would cure.
    #[cold]
    pub(super) fn new(at: usize, cause: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            at,
            cause: cause.to_string(),
            path: Vec::new(),
            is_misfit: false,
        }))
    }

    /// Sound JSON that the schema has no place for.
    #[cold]
    pub(super) fn misfit(at: usize, cause: impl fmt::Display) -> Self {
        let mut trouble = Self::new(at, cause);
        trouble.0.is_misfit = true;
        trouble
    }

    #[cold]
    pub(super) fn in_field(mut self, name: &str) -> Self {
        let is_word = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        self.0.path.push(match is_word {
            true => format!(".{}", excerpt(name)),
            false => format!(".\"{}\"", excerpt(name)),
        });
        self
    }

    #[cold]
    pub(super) fn in_element(mut self, position: usize) -> Self {
        self.0.path.push(format!("[{position}]"));
        self
    }

    /// The position in the text.
    pub(super) fn at(&self) -> usize {
        self.0.at
    }

    pub(super) fn is_misfit(&self) -> bool {
        self.0.is_misfit
    }

    pub(super) fn cause(&self) -> &str {
        &self.0.cause
    }

    /// Such as `items[2].price`, unless the fault is in the outermost value.
    pub(super) fn path(&self) -> Option<String> {
        let path = String::from_iter(self.0.path.iter().rev().map(String::as_str));
        (!path.is_empty()).then(|| path.trim_start_matches('.').to_owned())
    }
}
