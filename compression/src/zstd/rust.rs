//! ZSTD without a C compiler, through `structured-zstd`.

use std::cell::Cell;

use structured_zstd::decoding::errors::FrameDecoderError;
use structured_zstd::decoding::{ContentChecksum, FrameDecoder};
use structured_zstd::encoding::{CompressionLevel, FrameCompressor};

use crate::buffer::fill_slice;
use crate::error::Cause;

thread_local! {
    /// The library's compressor is not `Send`, so it stays with the thread.
    static CONTEXT: Cell<Option<Box<FrameCompressor>>> = const { Cell::new(None) };
}

#[derive(Default)]
pub(crate) struct Encoder(());

impl Encoder {
    pub(crate) fn compress(
        &mut self,
        input: &[u8],
        level: i32,
        out: &mut Vec<u8>,
    ) -> Result<usize, Cause> {
        let level = CompressionLevel::from_level(level);
        let kept = CONTEXT.try_with(Cell::take).ok().flatten();
        let mut context = kept.unwrap_or_else(|| Box::new(FrameCompressor::new(level)));
        context.set_compression_level(level);
        context.set_content_checksum(false);
        context.compress_independent_frame_into(input, out);
        // A thread that is ending has nowhere to keep it.
        let _ = CONTEXT.try_with(|slot| slot.set(Some(context)));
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
