//! ZSTD without a C compiler, through `structured-zstd`.

use structured_zstd::decoding::errors::FrameDecoderError;
use structured_zstd::decoding::{ContentChecksum, FrameDecoder};
use structured_zstd::encoding::{CompressionLevel, FrameCompressor};

use crate::buffer::fill_slice;
use crate::error::Cause;

#[derive(Default)]
pub(crate) struct Encoder(Option<Box<FrameCompressor>>);

impl Encoder {
    pub(crate) fn compress(
        &mut self,
        input: &[u8],
        level: i32,
        out: &mut Vec<u8>,
    ) -> Result<usize, Cause> {
        let level = CompressionLevel::from_level(level);
        let context = self
            .0
            .get_or_insert_with(|| Box::new(FrameCompressor::new(level)));
        context.set_compression_level(level);
        context.set_content_checksum(false);
        context.compress_independent_frame_into(input, out);
        Ok(out.len())
    }
}

#[derive(Default)]
pub(crate) struct Decoder(Option<Box<FrameDecoder>>);

impl Decoder {
    pub(crate) fn decompress(
        &mut self,
        input: &[u8],
        size: usize,
        out: &mut Vec<u8>,
    ) -> Result<(), Cause> {
        let context = self.0.get_or_insert_with(|| Box::new(FrameDecoder::new()));
        context.set_content_checksum(ContentChecksum::Verify);
        fill_slice(input, size, out, |input, out| {
            context.decode_all(input, out).map_err(|error| match error {
                FrameDecoderError::TargetTooSmall => Cause::Overflow(out.len()),
                error => Cause::damaged(error),
            })
        })
    }
}
