//! Parquet's value and level encodings, on SIMD kernels chosen at run time.
//!
//! ```
//! use parqodec_encodings::{Decoder, Encoder, Encoding, ValueType, Values};
//!
//! let mut encoder = Encoder::new(Encoding::DeltaBinaryPacked, ValueType::Int64)?;
//! encoder.write(&[10_i64, 11, 13, 16])?;
//! let mut page = Vec::new();
//! encoder.finish(&mut page);
//!
//! let mut decoder = Decoder::new(Encoding::DeltaBinaryPacked, ValueType::Int64, page.into())?;
//! let mut values = Values::new(ValueType::Int64);
//! decoder.skip(1)?;
//! decoder.read(3, &mut values)?;
//! assert_eq!(values, Values::Int64(vec![11, 13, 16]));
//! # Ok::<(), parqodec_encodings::Error>(())
//! ```
//!
//! [`Encoder`] and [`Decoder`] handle the values of a page. [`levels`] handles repetition and
//! definition levels, [`dictionary`] builds dictionaries, and [`hybrid`] is the run-length
//! encoding beneath both. The crate does no I/O and knows nothing of Thrift.
//!
//! # A whole page
//!
//! A version 1 page gives each kind of levels its length. A version 2 page has those lengths in its
//! header instead, so cut the levels off yourself and pass them to [`levels::Decoder::new`].
//!
//! ```
//! use parqodec_encodings::{Bytes, Decoder, Encoding, ValueType, Values, levels};
//!
//! // An optional INT32 column with the rows 7, null, 7 and 9. The headers give the counts.
//! let dictionary_page = Bytes::from_static(&[7, 0, 0, 0, 9, 0, 0, 0]);
//! let mut data_page = Bytes::from_static(&[2, 0, 0, 0, 3, 0b1101, 1, 3, 0b100]);
//!
//! let mut entries = Values::new(ValueType::Int32);
//! Decoder::new(Encoding::Plain, ValueType::Int32, dictionary_page)?.read(2, &mut entries)?;
//!
//! let (mut definition, mut values) = (Vec::new(), Values::new(ValueType::Int32));
//! let present = levels::Decoder::split_prefixed(&mut data_page, 1)?.read(4, &mut definition)?;
//! Decoder::with_dictionary(entries.into(), data_page)?.read(present, &mut values)?;
//! assert_eq!(definition, [1, 0, 1, 1]);
//! assert_eq!(values.as_int32()?, [7, 7, 9]);
//! # Ok::<(), parqodec_encodings::Error>(())
//! ```

#[cfg(target_endian = "big")]
compile_error!("parqodec supports little-endian targets only");

mod alp;
mod arena;
mod bits;
mod byte_stream_split;
mod decoder;
mod delta;
pub mod dictionary;
mod encoder;
mod encoding;
mod error;
#[doc(hidden)] // For the statistics of parqodec.
pub mod extremes;
pub mod hybrid;
mod kernels;
pub mod levels;
#[doc(hidden)] // For the CSV scanner of parqodec-records.
pub mod marks;
mod oddity;
mod plain;
mod room;
mod utf8;
mod values;
mod varint;

pub use bits::Word;
pub use bitvec;
pub use bytes::Bytes;
pub use decoder::Decoder;
pub use encoder::Encoder;
pub use encoding::Encoding;
pub use error::Error;
#[cfg(any(test, feature = "every-simd-level"))]
pub use kernels::for_each_simd_level;
pub use kernels::simd_level;
pub use oddity::Oddity;
pub use room::{Allow, reserve_within};
pub use values::{
    ByteArrays, ByteArraysRef, FixedArrays, FixedArraysRef, Value, ValueType, Values, ValuesRef,
    View,
};

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The sizes of the blocks that make up `count`, none larger than `block`.
fn blocks(count: usize, block: usize) -> impl Iterator<Item = usize> {
    (0..count)
        .step_by(block)
        .map(move |done| block.min(count - done))
}
