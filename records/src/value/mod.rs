//! Values as their annotations mean them.

mod decimal;
mod digits;
mod file;
mod float;
mod logical;
mod meaning;
mod sink;
pub(crate) mod stored;
mod temporal;

pub use decimal::Decimal;
pub(crate) use digits::POWERS;
pub use file::{FileLocation, FileReference};
pub use logical::LogicalValue;
pub use meaning::Meaning;
pub(crate) use sink::TextSink;
pub use temporal::{Interval, Time, Timestamp};
