//! Variant: semi-structured values in Parquet's binary encoding.
//!
//! ```
//! use parqodec_records::variant::{Builder, Primitive, Value, Variant};
//!
//! let mut builder = Builder::new();
//! let built = builder.json(r#"{"tags": ["a", "b"], "id": 7}"#).finish()?;
//! let (metadata, value) = (built.metadata().as_bytes(), built.value_bytes());
//!
//! let variant = Variant::new(metadata, value)?;
//! assert_eq!(variant.field("id").map(Variant::get), Some(Value::Primitive(Primitive::Int8(7))));
//! assert_eq!(variant.to_string(), r#"{"id":7,"tags":["a","b"]}"#);
//! # Ok::<(), parqodec::Error>(())
//! ```
//!
//! A [`RowReader`](crate::RowReader) gives each VARIANT group, shredded or not, as one [`Variant`].
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

// Inlining is forced only in optimised builds. In others it would make the stack frames too large
// for the deepest values.

mod builder;
mod checker;
mod containers;
mod dictionary;
mod encoder;
mod from_json;
mod header;
mod metadata;
mod number;
mod oddity;
mod order;
mod primitive;
pub(crate) mod shredding;
mod to_json;
mod view;

pub use builder::Builder;
pub use checker::MAX_DEPTH;
pub use containers::{Array, Object};
pub use metadata::Metadata;
pub use oddity::Oddity;
pub use primitive::Primitive;
pub(crate) use to_json::JsonSink;
pub use view::{Value, Variant};

/// An error of the named kind, with a formatted cause.
macro_rules! error {
    ($kind:ident, $($cause:tt)*) => {
        parqodec::Error::new(parqodec::ErrorKind::$kind, format_args!($($cause)*))
    };
}
use error;
