//! Valid files of every kind, with the rows that a reader must find in them.
//!
//! ```
//! use parqodec::Reader;
//! use parqodec_tools::generate::{Feature, Generator};
//!
//! let case = Generator::new().without(Feature::Int96).case(7);
//! assert!(!case.features().contains(Feature::Int96));
//!
//! let reader = Reader::from_bytes(case.file()?)?;
//! assert_eq!(reader.rows(), case.expected_rows()?.lines().count() as u64);
//! # Ok::<(), parqodec::Error>(())
//! ```
//!
//! A [`Case`] is plain data: fields, rows and a layout. It comes from a seed, from a fuzzer's bytes
//! (with the Cargo feature `arbitrary`) or from a strategy that shrinks (with `proptest`).

mod annotated;
mod case;
mod census;
mod choices;
mod data;
mod feature;
mod fields;
mod file;
mod generator;
mod json;
mod layout;
mod node;
mod pages;
mod shredding;
mod shrinking;
mod spelling;
mod steps;
#[cfg(feature = "proptest")]
mod strategy;
mod values;

pub use case::Case;
pub use feature::{Feature, Features};
pub use generator::Generator;
pub use layout::Layout;
pub use node::{Datum, Kind, Leaf, Node, Storage};
pub use shredding::values_from_plain;
pub(crate) use shrinking::Shrinker;
#[cfg(feature = "proptest")]
pub use strategy::{CaseTree, Cases};
