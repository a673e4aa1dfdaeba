//! What kernels need from memory and safe Rust lacks.
#![expect(unsafe_code, reason = "spare capacity, cheap windows and prefetching")]

use crate::View;

// SAFETY: a view is sixteen bytes without padding, and accessors check whatever those say.
unsafe impl bytemuck::Zeroable for View {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for View {}

/// Appends `make(0)` to `make(count - 1)`. Unlike `extend`, this is sure to be inlined, which keeps
/// the closure's state in registers and its code at the caller's CPU level.
#[inline(always)]
pub(crate) fn append_with<T>(out: &mut Vec<T>, count: usize, mut make: impl FnMut(usize) -> T) {
    out.reserve(count);
    for (index, slot) in out.spare_capacity_mut()[..count].iter_mut().enumerate() {
        slot.write(make(index));
    }
    // SAFETY: the loop has initialised the `count` slots after the old length.
    unsafe { out.set_len(out.len() + count) };
}

/// How many bytes ahead of a pass over memory to prefetch. At 25 GB/s and 100 ns, less than a few
/// thousand leaves the memory idle.
pub(crate) const AHEAD: usize = 8192;

/// Starts loading `data[index]` into the cache. The index may be out of range.
#[inline(always)]
pub(crate) fn prefetch<T>(data: &[T], index: usize) {
    let _address = data.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that never faults, whatever the address, and x86-64 has SSE.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}

/// The `N` bytes at `at`. It takes one comparison, where `get` takes two or three.
#[inline(always)]
pub(crate) fn window<const N: usize>(data: &[u8], at: usize) -> Option<&[u8; N]> {
    let starts = (data.len() + 1).saturating_sub(N);
    // SAFETY: `at + N` is at most `data.len()`, and an array of bytes needs no alignment.
    (at < starts).then(|| unsafe { &*data.as_ptr().add(at).cast() })
}
