//! A literal as its column's type reads it.

use parqodec::schema::{Column, LogicalType, PhysicalType};
use parqodec::select::{Comparison, Literal, Predicate};

use super::tokens::Token;
use super::{number, temporal};
use crate::LogicalValue;
use crate::parse::{DAY, nanos_in, parse_bool, parse_hex, parse_interval, parse_uuid};

/// Where a literal lies among the values that a column can store.
pub(super) enum Place {
    At(Literal),
    /// Between this and the next, as 2.5 is after 2 among integers.
    After(Literal),
}

impl Place {
    pub(super) fn new(floor: impl Into<Literal>, is_exact: bool) -> Self {
        match is_exact {
            true => Self::At(floor.into()),
            false => Self::After(floor.into()),
        }
    }

    /// The literal, if a value can equal it.
    pub(super) fn exact(self) -> Option<Literal> {
        match self {
            Self::At(literal) => Some(literal),
            Self::After(_) => None,
        }
    }

    pub(super) fn compare(self, column: usize, comparison: Comparison) -> Predicate {
        use Comparison::*;
        let never = || Predicate::is_in(column, None::<Literal>);
        match (self, comparison) {
            (Self::At(literal), _) => Predicate::compare(column, comparison, literal),
            (Self::After(_), Equal) => never(),
            (Self::After(_), NotEqual) => !never(),
            (Self::After(floor), Less | LessOrEqual) => {
                Predicate::compare(column, LessOrEqual, floor)
            }
            (Self::After(floor), Greater | GreaterOrEqual) => {
                Predicate::compare(column, Greater, floor)
            }
        }
    }
}

/// The error says what the column needs.
pub(super) fn read(token: Token<'_>, column: &Column) -> Result<Place, &'static str> {
    use {LogicalType as L, PhysicalType as P};
    let text = match &token {
        Token::Bare(word) => *word,
        Token::Quoted(text) => text.as_str(),
        Token::Hex(_) => "",
    };
    let physical = column.physical_type();
    let is_bytes = matches!(physical, P::ByteArray | P::FixedLenByteArray(_));
    let at = |bytes: Vec<u8>| Place::At(bytes.into());
    const NUMBER: &str = "a number";
    match (column.logical_type(), physical, &token) {
        (Some(&L::Decimal { precision, scale }), ..) if is_bytes => {
            number::wide_decimal(text, precision, scale)
        }
        (Some(&L::Decimal { scale, .. }), ..) => number::integer(text, scale).ok_or(NUMBER),
        (Some(L::Float16), ..) => number::float(text, 16).ok_or(NUMBER),
        (Some(L::Date), ..) => temporal::timestamp(text, DAY, false),
        (Some(&L::Timestamp { unit, utc }), ..) => temporal::timestamp(text, nanos_in(unit), utc),
        (Some(&L::Time { unit, utc }), ..) => temporal::time(text, nanos_in(unit), utc),
        (_, P::Int96, _) => temporal::timestamp(text, 1, false),
        (_, P::Int32 | P::Int64, _) => number::integer(text, 0).ok_or(NUMBER),
        (_, P::Float, _) => number::float(text, 32).ok_or(NUMBER),
        (_, P::Double, _) => number::float(text, 64).ok_or(NUMBER),
        (_, P::Boolean, _) => parse_bool(text.as_bytes())
            .map(|value| Place::At(value.into()))
            .ok_or("TRUE or FALSE"),
        (_, _, Token::Hex(bytes)) => Ok(at(bytes.clone())),
        (Some(L::Uuid), ..) => parse_uuid(text.as_bytes())
            .map(|bytes| at(bytes.into()))
            .ok_or("a UUID, such as '00112233-4455-6677-8899-aabbccddeeff'"),
        (Some(L::Interval), ..) => parse_interval(text.as_bytes())
            .map(|bytes| at(bytes.into()))
            .ok_or("an interval, such as 'P14M3DT0.500S'"),
        (_, _, Token::Quoted(_)) => Ok(at(text.into())),
        (_, _, Token::Bare(_)) => Err("text in single quotes, or bytes such as x'00ff'"),
    }
}

/// As [`read`], for a value as it is printed.
pub(super) fn read_printed(text: &str, column: &Column) -> Result<Place, &'static str> {
    let token = match prints_as_hex(column) {
        true => Token::Hex(parse_hex(text.as_bytes()).ok_or("bytes in hexadecimal")?),
        false => Token::Quoted(text.into()),
    };
    read(token, column)
}

/// Refuses a literal that would quietly miss the rows that its writer most likely wants.
pub(super) fn check(token: &Token<'_>, column: &Column) -> Result<(), String> {
    match token {
        Token::Bare(word) if word.eq_ignore_ascii_case("NULL") => {
            Err("a comparison with NULL is never true; use IS NULL or IS NOT NULL".to_owned())
        }
        Token::Quoted(text)
            if prints_as_hex(column)
                && !text.is_empty()
                && parse_hex(text.as_bytes()).is_some() =>
        {
            Err(format!(
                "column {} holds bytes, so this is ambiguous; write x'{text}' for the bytes that \
                 print so, or x'{}' for the text",
                column.path(),
                LogicalValue::Binary(text.as_bytes())
            ))
        }
        _ => Ok(()),
    }
}

fn prints_as_hex(column: &Column) -> bool {
    use {LogicalType as L, PhysicalType as P};
    match (column.logical_type(), column.physical_type()) {
        (Some(L::Decimal { .. } | L::Float16 | L::Uuid | L::Interval), _) => false,
        (_, P::ByteArray | P::FixedLenByteArray(_)) => !column.is_text(),
        _ => false,
    }
}
