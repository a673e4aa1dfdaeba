//! What each of the 256 tags means, as tables that let literals and copies share one path.

use std::hint::select_unpredictable;

/// The longest element that the tables describe: every copy, and every literal whose length is in its tag.
pub(super) const LONGEST: usize = 64;

/// An element's offset is `(the two bytes after the tag & mask) + base`.
///
/// A literal gets its length as its offset, which passes for a copy that does not overlap. An element
/// that the tables leave out gets offset 0, which no valid copy has, so one test finds them all.
pub(super) struct Tags {
    pub(super) mask: [u32; 256],
    pub(super) base: [u32; 256],
    /// The bytes that the element adds to the output; at least 1.
    pub(super) len: [u8; 256],
}

impl Tags {
    /// Leaves out elements of more than `width` bytes, copies with a four-byte offset, and literals
    /// whose length follows the tag.
    #[expect(
        clippy::indexing_slicing,
        clippy::arithmetic_side_effects,
        reason = "runs at compile time"
    )]
    pub(super) const fn up_to(width: usize) -> Self {
        let mut tags = Self {
            mask: [0; 256],
            base: [0; 256],
            len: [0; 256],
        };
        let mut tag = 0;
        while tag < 256 {
            let upper = tag >> 2;
            let (len, mask, base) = match tag & 3 {
                0 if upper < 60 => (upper + 1, 0, upper + 1),
                1 => ((upper & 7) + 4, 0xff, tag >> 5 << 8),
                2 => (upper + 1, 0xffff, 0),
                _ => (upper + 1, 0, 0),
            };
            if len <= width {
                tags.mask[tag] = mask;
                tags.base[tag] = base as u32;
            }
            tags.len[tag] = len as u8;
            tag += 1;
        }
        tags
    }
}

/// The distance from this tag to the next, for an element that the tables describe.
///
/// The next element waits for this, and arithmetic has the answer sooner than a table would.
#[inline(always)]
pub(super) fn stride(tag: u8) -> usize {
    let (kind, upper) = (usize::from(tag) & 3, usize::from(tag) >> 2);
    select_unpredictable(kind == 0, upper.wrapping_add(2), kind.wrapping_add(1))
}

/// The [`stride`] of each byte of `input`, were it a tag. In byte arithmetic this vectorises well.
#[inline(always)]
pub(super) fn fill_strides(strides: &mut [u8], input: &[u8]) {
    for (slot, &tag) in strides.iter_mut().zip(input) {
        *slot = match tag & 3 {
            0 => (tag >> 2).wrapping_add(2),
            kind => kind.wrapping_add(1),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_of_stride_agree() {
        let tags: Vec<u8> = (0..=255).collect();
        let mut strides = [0; 256];
        fill_strides(&mut strides, &tags);
        assert!(tags.into_iter().map(stride).eq(strides.map(usize::from)));
    }
}
