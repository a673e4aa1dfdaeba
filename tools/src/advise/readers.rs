//! Which encodings a column can take, and which readers refuse them.

use std::fmt;

use parqodec::format::Encoding as Stored;
use parqodec::schema::{Column, LogicalType, PhysicalType, Repetition};
use parqodec::{Encoding, EncodingChoice};

/// A common reader whose gaps are known. It displays as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Peer {
    /// pyarrow 27, and so Arrow C++ and pandas.
    Pyarrow,
    /// DuckDB 2.0.
    DuckDb,
    /// Polars 2.2.
    Polars,
}

impl Peer {
    /// All of them.
    pub const ALL: &[Self] = &[Self::Pyarrow, Self::DuckDb, Self::Polars];

    /// Whether it fails on `column` in `encoding`, for some values or for all.
    pub(super) fn refuses(self, column: &Column, encoding: Stored) -> bool {
        let physical = column.physical_type();
        let is_fixed = matches!(physical, PhysicalType::FixedLenByteArray(_));
        match (self, encoding) {
            (Self::DuckDb | Self::Polars, Stored::ALP) => true,
            (Self::DuckDb | Self::Polars, Stored::BYTE_STREAM_SPLIT) if is_fixed => true,
            (Self::DuckDb, Stored::DELTA_LENGTH_BYTE_ARRAY) => {
                matches!(column.logical_type(), Some(LogicalType::Decimal { .. }))
            }
            (Self::Polars, Stored::DELTA_BYTE_ARRAY) => is_fixed,
            // It panics on a page of null structs.
            (Self::Polars, Stored::DELTA_BINARY_PACKED | Stored::BYTE_STREAM_SPLIT) => {
                matches!(physical, PhysicalType::Int32 | PhysicalType::Int64)
                    && is_in_optional_struct(column)
            }
            _ => false,
        }
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pyarrow => "pyarrow",
            Self::DuckDb => "DuckDB",
            Self::Polars => "Polars",
        })
    }
}

fn is_in_optional_struct(column: &Column) -> bool {
    column.path_fields().iter().any(|step| {
        step.field.is_group()
            && step.field.repetition() == Repetition::Optional
            && !matches!(
                step.field.logical_type(),
                Some(LogicalType::List | LogicalType::Map)
            )
    })
}

/// How pages name `choice`.
pub(super) fn as_stored(choice: EncodingChoice) -> Stored {
    let EncodingChoice::Fixed(fixed) = choice else {
        return Stored::RLE_DICTIONARY;
    };
    parqodec::mapping::stored_encoding(fixed).unwrap_or(Stored::PLAIN)
}

/// Those that `rewrite` takes for `column` and that all `peers` read. A dictionary comes last.
pub(super) fn encodings(
    column: &Column,
    is_categorical: bool,
    peers: &[Peer],
) -> Vec<EncodingChoice> {
    if is_categorical {
        return vec![EncodingChoice::Dictionary];
    }
    let fixed = Encoding::ALL.iter().map(|&encoding| encoding.into());
    let has_keys = column.physical_type() != PhysicalType::Boolean;
    let is_read = |choice| !peers.iter().any(|p| p.refuses(column, as_stored(choice)));
    let all = fixed.chain(has_keys.then_some(EncodingChoice::Dictionary));
    Vec::from_iter(all.filter(|&choice| choice.suits(column) && is_read(choice)))
}
