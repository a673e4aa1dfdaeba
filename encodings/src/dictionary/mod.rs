//! Dictionary encoding: RLE_DICTIONARY, and PLAIN_DICTIONARY, which has the same bytes.
//!
//! ```
//! use std::sync::Arc;
//! use parqodec_encodings::{Decoder, ValueType, Values, dictionary};
//!
//! let mut builder = dictionary::Builder::new(ValueType::Int32);
//! let (mut keys, mut page) = (Vec::new(), Vec::new());
//! builder.insert(&[70, 80, 70, 70], &mut keys)?;
//! assert_eq!(keys, [0, 1, 0, 0]);
//! dictionary::encode_keys(&keys, &mut page);
//!
//! let mut values = Values::new(ValueType::Int32);
//! Decoder::with_dictionary(Arc::new(builder.entries().clone()), page.into())?
//!     .read(4, &mut values)?;
//! assert_eq!(values, Values::Int32(vec![70, 80, 70, 70]));
//! # Ok::<(), parqodec_encodings::Error>(())
//! ```

mod builder;
mod byte_arrays;
mod decode;
mod hashes;
mod numbers;
mod recent;
mod table;

pub use builder::Builder;
pub(crate) use decode::Decoder;

use crate::hybrid;
use crate::kernels::{self, with_simd};

/// Appends the values of a dictionary-encoded data page: a bit width, then `keys` as hybrid runs.
pub fn encode_keys(keys: &[u32], out: &mut Vec<u8>) {
    let width = hybrid::bit_width(with_simd!(_ => kernels::max(keys)));
    out.push(width);
    hybrid::encode_fitting(keys, width, out);
}
