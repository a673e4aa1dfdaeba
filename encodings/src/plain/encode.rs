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
fn byte_arrays(values: ByteArraysRef<'_>, out: &mut [u8]) {
    let mut at = 0;
    for block in values.views().chunks(64) {
        values.prefetch_after(block);
        for view in block {
            // A view starts with the length, and an inline one goes on with the value.
            out[at..at + 16].copy_from_slice(view.as_bytes());
            if !view.is_inline() {
                let bytes = values.padded(view);
                kernels::prefetch(bytes, kernels::AHEAD);
                kernels::copy_padded(bytes, view.len(), &mut out[at + 4..]);
            }
            at += 4 + view.len();
        }
    }
}
