//! UTF-8 checks that cover many values with one pass over their bytes.

use crate::kernels::{self, with_simd};
use crate::{Error, Result, View};

pub(crate) fn is_ascii(bytes: &[u8]) -> bool {
    with_simd!(simd => kernels::is_ascii(simd, bytes))
}

#[inline]
pub(crate) fn check(bytes: &[u8]) -> Result<()> {
    match simdutf8::basic::from_utf8(bytes) {
        Ok(_) => Ok(()),
        Err(_) => Err(Error::InvalidUtf8),
    }
}

/// Checks `views`, whose values lie back to back in `bytes`.
pub(crate) fn check_contiguous(bytes: &[u8], views: &[View]) -> Result<()> {
    if is_ascii(bytes) {
        return Ok(());
    }
    // Valid text cut only at character boundaries gives valid pieces.
    let continues = |view: &View| view.prefix()[0] & 0xc0 == 0x80;
    match views.iter().fold(false, |any, view| any | continues(view)) {
        true => Err(Error::InvalidUtf8),
        false => check(bytes),
    }
}

/// Checks `views`, whose values lie in `bytes` each behind its four-byte length.
pub(crate) fn check_plain(bytes: &[u8], views: &[View]) -> Result<()> {
    // A length whose bytes are all ASCII separates its neighbours as any ASCII would.
    // Only the other lengths interrupt the pass.
    let (mut start, mut at) = (0, 0);
    for view in views {
        if view.len() & 0x8080_8080 != 0 {
            check(&bytes[start..at])?;
            start = at + 4;
        }
        at += 4 + view.len();
    }
    check(&bytes[start..at])
}
