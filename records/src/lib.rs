//! Parquet columns assembled into rows of logical values, and those rows as JSON or CSV.
//!
//! ```
//! use parqodec::{BatchRef, Reader, WriteOptions, Writer};
//! use parqodec_records::{RowReader, Selection, write_json_lines};
//!
//! let schema = "message m { required int32 day (DATE); repeated int64 scores; }".parse()?;
//! let scores = BatchRef::new(&[1_i64, 2]).with_repetition(&[0, 1, 0]).with_definition(&[1, 1, 0]);
//! let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
//! writer.write(&[BatchRef::new(&[0, 365]), scores])?;
//! let reader = Reader::from_bytes(writer.finish()?)?;
//!
//! let mut json = Vec::new();
//! write_json_lines(RowReader::new(&reader, &Selection::default())?, &mut json)?;
//! assert_eq!(json, br#"{"day":"1970-01-01","scores":[1,2]}
//! {"day":"1971-01-01","scores":[]}
//! "#);
//! # Ok::<(), parqodec::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Write and read structs | [`Record`](trait@Record), [`RecordWriter`], [`RecordReader`] |
//! | Write and read rows without a struct | [`Row`], [`Datum`] |
//! | Turn rows into anything | [`RowReader`], [`Visitor`] |
//! | Read rows from JSON | [`JsonReader`] |
//! | Keep only the rows that match | [`parse_predicate`], [`Selection::predicate()`] |
//! | Read CSV or TSV | [`CsvReader`] |
//! | Print rows | [`write_json_lines`], [`write_csv`], [`Cells`]; on several threads, [`write_lines`] |
//! | See one column's levels beside its values | [`for_each_entry`] |
//! | Give a stored value its meaning | [`Meaning`], [`LogicalValue`] |
//! | Parse or print a schema as parquet-go's tags, or print it as Rust | [`Declaration`], [`to_json_tags`], [`to_tag_list`], [`to_rust_structs`] |
//! | Read, build or convert a Variant | [`variant`] |
//!
//! A program also depends on `parqodec`, whose features choose the codecs.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod csv;
mod declaration;
mod dynamic;
pub mod flow;
mod infer;
mod json;
mod parse;
mod predicate;
mod rows;
mod rust;
mod shredder;
mod structs;
mod supply;
mod tags;
mod text;
mod value;
pub mod variant;

pub use half::f16;

pub use csv::{CsvDialect, CsvInference, CsvReadOptions, CsvReader, DateOrder, DecimalMark};
pub use declaration::Declaration;
pub use dynamic::{Datum, Row};
pub use flow::{BatchSource, write_file};
pub use json::{JsonInference, JsonReadOptions, JsonReader};
pub use parse::{Misfit, ValueParser};
pub use predicate::{PredicateError, parse_implied_predicate, parse_literal, parse_predicate};
pub use rows::{Entry, Event, Name, RowReader, Selection, Visitor, for_each_entry};
pub use rust::to_rust_structs;
#[cfg(feature = "derive")]
pub use structs::derive::Record;
#[doc(hidden)]
pub use structs::support as __support;
pub use structs::{
    FromParquet, Int96, Record, RecordReader, RecordWriter, StructBatches, ToParquet,
};
pub use tags::{to_json_tags, to_tag_list};
pub use text::{
    Additions, Cell, Cells, Constant, CsvWriteOptions, LineFormat, escape_hidden, write_csv,
    write_json_lines, write_lines, write_lines_with,
};
pub use value::stored::decimal_type;
pub use value::{
    Decimal, FileLocation, FileReference, Interval, LogicalValue, Meaning, Time, Timestamp,
};

#[cfg(doctest)]
#[doc = include_str!("../../docs/json.md")]
#[doc = include_str!("../../docs/structs.md")]
#[doc = include_str!("../../docs/variant.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/csv.md")]
struct CsvManual;
