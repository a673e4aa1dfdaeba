//! Schemas in both directions.

pub(crate) mod embedded;
mod from_arrow;
mod leaf_types;
mod to_arrow;

pub use from_arrow::from_arrow_schema;
pub(crate) use from_arrow::{encoded_values, leaves, list_element};
pub use to_arrow::to_arrow_schema;
pub(crate) use to_arrow::{Kind, Node, Plan};

const FIELD_ID: &str = "PARQUET:field_id";
/// The key by which the `parquet` crate is told that a time of day is in UTC.
const UTC: &str = "adjusted_to_utc";
const UUID: &str = "arrow.uuid";
const JSON: &str = "arrow.json";
const VARIANT: &str = "arrow.parquet.variant";

/// The most fields on a path. This crate and arrow-rs both recurse, with large frames if unoptimised.
const MAX_DEPTH: usize = 64;

pub(crate) const MILLIS_PER_DAY: i64 = 86_400_000;
