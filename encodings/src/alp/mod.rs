//! ALP: floats as bit-packed decimal integers, with exceptions for those that have none.
//!
//! A page is a header, an offset for each vector, and the vectors. A vector is its scale, its frame
//! of reference, the packed integers, the exceptions' positions and their values.

mod decode;
mod encode;
mod page;
mod search;
mod trial;

pub(crate) use decode::Decoder;
pub(crate) use encode::Encoder;
