use crate::arena::Arena;
use crate::kernels::{self, with_simd};
use crate::{ByteArraysRef, ValuesRef};

/// Appends values of any type but BOOLEAN, which does not end on a byte.
pub(crate) fn encode(values: ValuesRef<'_>, out: &mut Arena) {
    match values {
        ValuesRef::ByteArray(arrays) => {
            let out = out.spare(values.plain_size());
            with_simd!(_ => byte_arrays(arrays, out));
        }
        _ => out.extend(values.fixed_size_bytes()),
    }
}

#[inline(always)]
fn byte_arrays(values: ByteArraysRef<'_>, mut out: &mut [u8]) {
    for view in values.views() {
        // A view starts with the length, and an inline one goes on with the value.
        out[..16].copy_from_slice(view.as_bytes());
        if !view.is_inline() {
            kernels::copy_padded(values.padded(view), view.len(), &mut out[4..]);
        }
        out = &mut out[4 + view.len()..];
    }
}
