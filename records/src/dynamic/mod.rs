//! Rows whose types are known only at run time.

mod datum;
mod reading;
mod row;
mod variants;
mod writing;

pub use datum::Datum;
pub use row::Row;
