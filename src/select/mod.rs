//! Reading only the rows that a query needs.
//!
//! A [`Predicate`] and a file make a [`Filter`], which finds a [`RowSelection`], which any
//! [`ColumnReader`](crate::ColumnReader) can [`select`](crate::ColumnReader::select).
//!
//! ```
//! # use parqodec::*;
//! use parqodec::select::{Comparison, Filter, Predicate};
//!
//! # let schema = "message m { required int32 day; required int64 fare; }".parse()?;
//! # let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new())?;
//! # writer.write(&[BatchRef::new(&[1, 2, 3]), BatchRef::new(&[10_i64, 20, 30])])?;
//! # let reader = Reader::from_bytes(writer.finish()?)?;
//! let predicate = Predicate::compare("day", Comparison::GreaterOrEqual, 2);
//! let rows = Filter::new(&reader, &predicate)?.matches()?;
//! let mut batch = Batch::new();
//! reader.column("fare")?.select(&rows).read(1024, &mut batch)?;
//! assert_eq!(batch.values, Values::Int64(vec![20, 30]));
//! # Ok::<(), Error>(())
//! ```
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

mod domain;
mod evidence;
mod filter;
mod lookup;
mod matching;
mod predicate;
mod pruning;
mod residue;
mod rows;
mod soundness;
mod term;

pub use filter::Filter;
pub use predicate::{Comparison, Literal, Predicate};
pub use pruning::{Evidence, Outcome, Pruning, Step};
pub use residue::{Binding, Residue, Simplifier};
pub use rows::RowSelection;
pub(crate) use rows::{Cursor, length};
