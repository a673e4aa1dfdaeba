//! BROTLI, through `brotli`.

use std::io::{Cursor, Write};

use brotli::enc::{BrotliEncoderParams, StandardAlloc};
use brotli::{BrotliDecompressStream, BrotliResult, BrotliState, CompressorWriter};

use crate::error::Cause;

/// The size of the pieces in which the encoder hands over its output.
const PIECE: usize = 4096;

pub(crate) fn compress(input: &[u8], level: i32, out: &mut Vec<u8>) -> Result<usize, Cause> {
    // Both ends allocate by the window, so it is no larger than the page needs.
    let page_bits = input.len().max(1).ilog2().saturating_add(1);
    let params = BrotliEncoderParams {
        quality: level,
        lgwin: page_bits.clamp(10, 22).cast_signed(),
        size_hint: input.len(),
        ..BrotliEncoderParams::default()
    };
    let mut writer = CompressorWriter::with_params(Cursor::new(out), PIECE, &params);
    writer.write_all(input).map_err(Cause::refused)?;
    Ok(writer.finish().map_err(Cause::refused)?.position() as usize)
}

/// What decoding `input` allocates: the window that its first bits ask for, and the code tables.
pub(crate) fn working_memory(input: &[u8]) -> usize {
    // Three groups of up to 256 tables, each of 1,080 four-byte entries, and some small change.
    const TABLES: usize = 7 << 19;
    let extra_bits = match input.first() {
        Some(byte) if byte & 1 == 1 => byte >> 1 & 7,
        _ => 0,
    };
    TABLES.saturating_add(1 << 17 << extra_bits)
}

pub(crate) fn decompress(input: &[u8], out: &mut [u8]) -> Result<usize, Cause> {
    // Strict means RFC 7932, whose window stops at 16 MiB. The extension would allocate 1 GiB on request.
    let alloc = StandardAlloc::default;
    let mut state = BrotliState::new_strict(alloc(), alloc(), alloc());
    let (mut unread, mut read) = (input.len(), 0);
    let (mut room, mut written, mut total) = (out.len(), 0, 0);
    let result = BrotliDecompressStream(
        &mut unread,
        &mut read,
        input,
        &mut room,
        &mut written,
        out,
        &mut total,
        &mut state,
    );
    match result {
        BrotliResult::ResultSuccess if unread == 0 => Ok(written),
        BrotliResult::ResultSuccess => Err(Cause::TrailingBytes(unread)),
        BrotliResult::NeedsMoreInput => Err(Cause::Truncated),
        BrotliResult::NeedsMoreOutput => Err(Cause::Overflow(out.len())),
        BrotliResult::ResultFailure => Err(Cause::damaged(format_args!("{:?}", state.error_code))),
    }
}
