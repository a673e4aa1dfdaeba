//! The text form of predicates.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

mod advice;
mod literal;
mod number;
mod parser;
mod temporal;
mod tokens;

use std::fmt;

use parqodec::schema::Column;
use parqodec::select::{Literal, Predicate};
use parqodec::{Error, ErrorKind, Schema};

use tokens::{Token, Tokens};

/// Reads a condition as in SQL's `WHERE`. Each literal is read by its column's logical type.
/// `NULL` is refused as a literal, since no row could match it.
///
/// ```
/// use parqodec::select::{Comparison, Predicate};
/// use parqodec_records::parse_predicate;
///
/// let schema = "message m { required int32 price (DECIMAL(9,2)); }".parse()?;
/// let predicate = parse_predicate("price >= 1.5", &schema)?;
/// assert_eq!(predicate, Predicate::compare(0, Comparison::GreaterOrEqual, 150));
///
/// let error = parse_predicate("price >= 'cheap'", &schema).unwrap_err();
/// assert_eq!(error.offset(), 9);
/// # Ok::<(), parqodec::Error>(())
/// ```
pub fn parse_predicate(text: &str, schema: &Schema) -> Result<Predicate, PredicateError> {
    parse(text, schema, false)
}

/// What `text` says of the columns of `schema`, where it may be about others too: a predicate that
/// is true wherever `text` can be. A condition that does not suit `schema` rules nothing out.
///
/// ```
/// use parqodec::select::{Binding, Residue, Simplifier};
/// use parqodec_records::parse_implied_predicate;
///
/// let schema = "message m { optional int32 k; }".parse()?;
/// let predicate = parse_implied_predicate("k IS NULL AND NOT x IN (1, 2)", &schema)?;
/// assert_eq!(Simplifier::new(&predicate, &schema)?.given(|_| Binding::Null), Residue::Always);
/// # Ok::<(), parqodec::Error>(())
/// ```
#[doc(hidden)]
pub fn parse_implied_predicate(text: &str, schema: &Schema) -> Result<Predicate, PredicateError> {
    parse(text, schema, true)
}

fn parse(text: &str, schema: &Schema, is_lenient: bool) -> Result<Predicate, PredicateError> {
    parser::parse(text, schema, is_lenient).map_err(|Fault { cause, rest }| {
        let offset = text.len().saturating_sub(rest.len());
        let before = text.get(..offset).unwrap_or_default();
        let mut excerpt: String = rest.chars().take(24).collect();
        if excerpt.len() < rest.len() {
            excerpt.push('…');
        }
        PredicateError {
            cause,
            offset,
            character: before.chars().count().saturating_add(1),
            excerpt,
        }
    })
}

/// Reads one value of `column` as it is printed: text without quotes, other bytes in hexadecimal.
/// A literal in single quotes, `'a'` or `x'00ff'`, is read as in [`parse_predicate`].
/// A value that the column cannot store, such as 2.5 for an integer, gives [`Literal::Null`],
/// which equals nothing.
pub fn parse_literal(text: &str, column: &Column) -> Result<Literal, Error> {
    let invalid = |cause| Error::invalid_input(cause);
    let mut tokens = Tokens::new(text);
    let place = match tokens.literal() {
        Ok(token @ (Token::Quoted(_) | Token::Hex(_))) if tokens.rest.is_empty() => {
            literal::check(&token, column).map_err(invalid)?;
            literal::read(token, column)
        }
        _ => literal::read_printed(text, column),
    };
    let path = column.path();
    let place = place
        .map_err(|expected| invalid(format!("column {path} needs {expected}, not {text:?}")))?;
    Ok(place.exact().unwrap_or(Literal::Null))
}

/// What is wrong with the text of a predicate, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PredicateError {
    cause: String,
    offset: usize,
    character: usize,
    excerpt: String,
}

impl PredicateError {
    /// The bytes of the text before the fault.
    pub fn offset(&self) -> usize {
        self.offset
    }
}

impl fmt::Display for PredicateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match crate::escape_hidden(&self.excerpt) {
            excerpt if excerpt.is_empty() => write!(f, "at the end: {}", self.cause),
            excerpt => write!(
                f,
                "at character {} (`{excerpt}`): {}",
                self.character, self.cause
            ),
        }
    }
}

impl std::error::Error for PredicateError {}

impl From<PredicateError> for Error {
    fn from(error: PredicateError) -> Self {
        Self::new(ErrorKind::InvalidInput, error)
    }
}

/// An error, and the text from its place on.
struct Fault<'a> {
    cause: String,
    rest: &'a str,
}

type Parsed<'a, T> = Result<T, Fault<'a>>;

fn fault<'a>(rest: &'a str, cause: impl fmt::Display) -> Fault<'a> {
    let cause = cause.to_string();
    Fault { cause, rest }
}
