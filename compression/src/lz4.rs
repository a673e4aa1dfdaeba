//! LZ4_RAW, and the three framings found under the deprecated LZ4 codec, through `lz4_flex`.

use std::io::{self, Read};

use lz4_flex::block::{self, DecompressError};
use lz4_flex::frame::FrameDecoder;

use crate::buffer::prefix;
use crate::error::Cause;

const FRAME_MAGIC: [u8; 4] = [0x04, 0x22, 0x4d, 0x18];
/// A Hadoop piece that holds nothing: a length of 1, and a token without literals.
const EMPTY_PIECE: [u8; 5] = [0, 0, 0, 1, 0];

/// What decoding `input` under the deprecated codec allocates. A frame's decoder holds one block
/// as stored, two decoded and a window, and its descriptor's second byte gives their size.
pub(crate) fn working_memory(input: &[u8]) -> usize {
    match input.strip_prefix(&FRAME_MAGIC) {
        Some(&[_, descriptor, ..]) => 1024 << (descriptor >> 3 & 0b1110) | 128 << 10,
        _ => 0,
    }
}

pub(crate) fn compress(input: &[u8], out: &mut Vec<u8>) -> Result<usize, Cause> {
    let out = prefix(out, block::get_maximum_output_size(input.len()))?;
    block::compress_into(input, out).map_err(Cause::refused)
}

pub(crate) fn decompress_block(input: &[u8], out: &mut [u8]) -> Result<usize, Cause> {
    block::decompress_into(input, out).map_err(|error| match error {
        DecompressError::OutputTooSmall { .. } => Cause::Overflow(out.len()),
        error => Cause::damaged(error),
    })
}

/// Nothing in a file says which framing it has, so Hadoop's is tried first and then the other two.
pub(crate) fn decompress_legacy(input: &[u8], out: &mut [u8]) -> Result<usize, Cause> {
    let as_hadoop = match decompress_hadoop(input, out) {
        Ok(written) => return Ok(written),
        Err(cause) => cause,
    };
    let is_frame = input.starts_with(&FRAME_MAGIC);
    let other = if is_frame {
        decompress_frame
    } else {
        decompress_block
    };
    other(input, out).map_err(|as_other| {
        // A bare block opens with literals, whose count is in the high half of its first byte.
        let only_hadoop_fits = !is_frame && input.first().is_some_and(|&token| token < 0x10);
        if only_hadoop_fits || matches!(as_hadoop, Cause::Overflow(_)) {
            as_hadoop
        } else {
            as_other
        }
    })
}

/// Each block is its decompressed length, then length-prefixed pieces that add up to it.
fn decompress_hadoop(mut input: &[u8], out: &mut [u8]) -> Result<usize, Cause> {
    let room = out.len();
    let mut written = 0_usize;
    while !input.is_empty() {
        let total = take_length(&mut input)?;
        let mut held = 0;
        while held < total || input == EMPTY_PIECE {
            let len = take_length(&mut input)?;
            let piece = input.split_off(..len).ok_or(Cause::Truncated)?;
            let made = match decompress_block(piece, out.get_mut(written..).unwrap_or_default()) {
                Err(Cause::Overflow(_)) => Err(Cause::Overflow(room)),
                result => result,
            }?;
            held = held.saturating_add(made);
            written = written.saturating_add(made);
        }
        if held != total {
            return Err(Cause::damaged(format_args!(
                "a Hadoop block of {total} bytes holds {held}"
            )));
        }
    }
    Ok(written)
}

fn take_length(input: &mut &[u8]) -> Result<usize, Cause> {
    let (length, rest) = input.split_first_chunk().ok_or(Cause::Truncated)?;
    *input = rest;
    Ok(u32::from_be_bytes(*length) as usize)
}

fn decompress_frame(input: &[u8], out: &mut [u8]) -> Result<usize, Cause> {
    let mut frame = FrameDecoder::new(input);
    let mut written = 0;
    loop {
        // With `out` full, one more read checks the end of the frame.
        let mut probe = [0];
        let room = out.get_mut(written..).filter(|room| !room.is_empty());
        match frame.read(room.unwrap_or(&mut probe)) {
            Ok(0) => break,
            Ok(_) if written == out.len() => return Err(Cause::Overflow(written)),
            Ok(made) => written = written.saturating_add(made),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                return Err(Cause::Truncated);
            }
            Err(error) => return Err(Cause::damaged(error)),
        }
    }
    match frame.into_inner().len() {
        0 => Ok(written),
        unread => Err(Cause::TrailingBytes(unread)),
    }
}
