//! From text to values: the inverse of the forms in which values print.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

mod bytes;
mod decimal;
mod float;
mod integer;
mod misfit;
mod numeral;
mod parser;
mod temporal;

pub(crate) use bytes::{parse_hex, parse_uuid};
pub(crate) use float::{parse_f16, parse_f32, parse_f64};
pub(crate) use integer::{join_digits, leading_digits, parse_bool, parse_i64};
pub use misfit::Misfit;
pub(crate) use misfit::excerpt;
pub(crate) use numeral::{Floor, MOST_DIGITS, Numeral};
pub use parser::ValueParser;
pub(crate) use parser::{Form, push_bytes, push_decimal, push_integer, push_unscaled, push_within};
pub(crate) use temporal::{
    DAY, Moment, nanos_in, parse_date, parse_interval, parse_time, parse_timestamp,
};
