//! SNAPPY: `snap` compresses, and this module decompresses.

mod stream;

use crate::buffer::prefix;
use crate::error::Cause;
use stream::Stream;

#[derive(Default)]
pub(crate) struct Encoder(Option<Box<snap::raw::Encoder>>);

impl Encoder {
    pub(crate) fn compress(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<usize, Cause> {
        let encoder = self
            .0
            .get_or_insert_with(|| Box::new(snap::raw::Encoder::new()));
        let out = prefix(out, snap::raw::max_compress_len(input.len()))?;
        encoder.compress(input, out).map_err(Cause::refused)
    }
}

pub(crate) fn decompress(input: &[u8], size: usize, out: &mut Vec<u8>) -> Result<(), Cause> {
    Stream::open(input, size, out)?.finish()
}
