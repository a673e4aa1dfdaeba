//! Output buffers: reused, allocated without aborting, and never sized by a claim alone.

use crate::error::Cause;

/// A stated size is believed up to this many bytes, which covers ordinary pages.
const BELIEVED_SIZE: usize = 8 << 20;
/// A stated size is also believed up to this multiple of the compressed size.
const BELIEVED_RATIO: usize = 32;
/// A stream that overflows its room has earned this many times as much.
const GROWTH: usize = 16;

/// Gives `buffer` a capacity of at least `capacity`. One that is too small is freed first and
/// replaced by one of that very size, so that callers can tell how much memory this takes.
pub(crate) fn reserve(buffer: &mut Vec<u8>, capacity: usize) -> Result<(), Cause> {
    if buffer.capacity() >= capacity {
        return Ok(());
    }
    *buffer = Vec::new();
    buffer
        .try_reserve_exact(capacity)
        .map_err(|_| Cause::NoBuffer(capacity))
}

/// The first `len` bytes of `buffer`, of which only those that it lacked are zeroed.
pub(crate) fn prefix(buffer: &mut Vec<u8>, len: usize) -> Result<&mut [u8], Cause> {
    if buffer.len() < len {
        let more = len.saturating_sub(buffer.len());
        buffer.try_reserve(more).map_err(|_| Cause::NoBuffer(len))?;
        buffer.resize(len, 0);
    }
    buffer.get_mut(..len).ok_or(Cause::NoBuffer(len))
}

/// Leaves exactly `size` bytes in `out`, by calling `decode(out, room)`.
///
/// `decode` decodes the whole stream to the start of `out` and returns its length, or
/// [`Cause::Overflow`] if it needs more than `room` bytes. An implausible `size` is approached in
/// steps, starting over at each. The steps are `size` divided by powers of [`GROWTH`], so the repeated
/// work is at most a fifteenth, and no codec needs a window of its own to resume from.
pub(crate) fn fill(
    input: &[u8],
    size: usize,
    out: &mut Vec<u8>,
    mut decode: impl FnMut(&mut Vec<u8>, usize) -> Result<usize, Cause>,
) -> Result<(), Cause> {
    let mut believed = input
        .len()
        .saturating_mul(BELIEVED_RATIO)
        .max(BELIEVED_SIZE)
        .max(out.capacity());
    loop {
        let mut room = size;
        while room > believed {
            room = room.div_ceil(GROWTH);
        }
        match decode(out, room) {
            Ok(actual) if actual == size => {
                out.truncate(size);
                return Ok(());
            }
            Ok(actual) => {
                return Err(Cause::WrongSize {
                    size,
                    actual: actual as u64,
                });
            }
            Err(Cause::Overflow(_)) if room < size => believed = room.saturating_mul(GROWTH),
            Err(cause) => return Err(cause),
        }
    }
}

/// [`fill`], for a decoder that writes to a slice.
pub(crate) fn fill_slice(
    input: &[u8],
    size: usize,
    out: &mut Vec<u8>,
    mut decode: impl FnMut(&[u8], &mut [u8]) -> Result<usize, Cause>,
) -> Result<(), Cause> {
    fill(input, size, out, |out, room| {
        reserve(out, room)?;
        decode(input, prefix(out, room)?)
    })
}
