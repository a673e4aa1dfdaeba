//! Values in memory: owned, borrowed, and one at a time.

pub(crate) mod byte_arrays;
mod fixed_arrays;
mod owned;
mod slice;
mod spans;
mod value_type;
mod view;

pub use byte_arrays::{ByteArrays, ByteArraysRef};
pub use fixed_arrays::{FixedArrays, FixedArraysRef};
pub use owned::Values;
pub use slice::{Value, ValuesRef};
pub use value_type::ValueType;
pub use view::View;
