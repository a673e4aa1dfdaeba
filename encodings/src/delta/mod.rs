//! DELTA_BINARY_PACKED, and the two byte array encodings built on it.

mod decode;
mod decode_bytes;
mod encode;
mod encode_bytes;
mod integer;

pub(crate) use decode::Decoder;
pub(crate) use decode_bytes::{LengthDecoder, PrefixDecoder};
pub(crate) use encode::encode;
pub(crate) use encode_bytes::BytesEncoder;
