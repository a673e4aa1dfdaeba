//! PLAIN: values back to back.

mod decode;
mod encode;

pub(crate) use decode::Decoder;
pub(crate) use encode::encode;
