//! Short copies. Moving a fixed number of bytes, some of them needless, avoids both the call to
//! `memcpy` and its unpredictable branches on the length.

const CHUNK: usize = 64;

/// The `N` bytes at `at`, with zeros in place of those past the end.
#[inline(always)]
pub(crate) fn load_padded<const N: usize>(data: &[u8], at: usize) -> [u8; N] {
    #[cold]
    fn pad<const N: usize>(rest: &[u8]) -> [u8; N] {
        let mut padded = [0; N];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    }
    match super::window(data, at) {
        Some(window) => *window,
        None => pad(data.get(at..).unwrap_or_default()),
    }
}

/// Copies the first `len` bytes of `from` to the start of `to`, and may scribble after them.
#[inline(always)]
pub(crate) fn copy_padded(from: &[u8], len: usize, to: &mut [u8]) {
    match (
        from.first_chunk::<{ 2 * CHUNK }>(),
        to.first_chunk_mut::<{ 2 * CHUNK }>(),
    ) {
        (Some(from), Some(to)) if len <= 2 * CHUNK => {
            to[..CHUNK].copy_from_slice(&from[..CHUNK]);
            if len > CHUNK {
                to[CHUNK..].copy_from_slice(&from[CHUNK..]);
            }
        }
        _ => to[..len].copy_from_slice(&from[..len]),
    }
}

/// How many leading bytes `a` and `b` share, up to `most`, which both must have.
#[inline(always)]
pub(crate) fn common_prefix(a: &[u8], b: &[u8], most: usize) -> usize {
    let mut at = 0;
    while at < most {
        let differing =
            u64::from_le_bytes(load_padded(a, at)) ^ u64::from_le_bytes(load_padded(b, at));
        if differing != 0 {
            return most.min(at + differing.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    most
}
