//! Views of byte arrays that stay where they are in a page.

use fearless_simd::{Simd, prelude::*, u8x16, u8x64, u32x4};

use super::{AHEAD, append_with, load_padded, prefetch, window};
use crate::View;

/// For each inline length and then for all longer ones: the bytes of a view that come from the
/// length and the value, and those that come from its place.
#[repr(align(32))]
struct Masks([[[u8; 16]; 2]; View::INLINE + 2]);

const MASKS: &Masks = &{
    let long = u64::MAX as u128;
    let mut masks = [[long.to_le_bytes(), (!long).to_le_bytes()]; View::INLINE + 2];
    let mut length = 0;
    while length <= View::INLINE {
        masks[length] = [
            (u128::MAX >> (8 * (View::INLINE - length))).to_le_bytes(),
            [0; 16],
        ];
        length += 1;
    }
    Masks(masks)
};

/// Makes the views of one value after another, without a branch on their lengths.
struct Walk<S: Simd> {
    /// The next value's buffer and offset, where a view has them.
    place: u32x4<S>,
    /// The bytes between two values, in the offset's lane.
    gap: u32x4<S>,
}

impl<S: Simd> Walk<S> {
    #[inline(always)]
    fn new(simd: S, buffer: u32, offset: usize, gap: u32) -> Self {
        Self {
            place: [0, 0, buffer, offset as u32].simd_into(simd),
            gap: [0, 0, 0, gap].simd_into(simd),
        }
    }

    /// `head` is the value's `length` and the twelve bytes from its start.
    #[inline(always)]
    fn view(&mut self, head: u32x4<S>, length: u32) -> View {
        let row = (length as usize).min(View::INLINE + 1);
        let [own, placed] = MASKS.0[row].map(
            #[inline(always)]
            |mask| u8x16::from_slice(head.simd, &mask),
        );
        let view = head.to_bytes() & own | self.place.to_bytes() & placed;
        self.place += head.shift_elements_right::<3>(0) + self.gap;
        View::from_bytes(view.to_array())
    }
}

/// A walk through PLAIN byte arrays. It has no exit for bad input: after a value that runs past
/// the end, its views must be discarded.
pub(crate) struct PlainWalk<'a, S: Simd> {
    /// A slice, not an index: that takes an addition out of the chain from load to load.
    rest: &'a [u8],
    walk: Walk<S>,
    overruns: bool,
    /// How far to prefetch. The processor cannot run ahead by itself, because each address comes
    /// from the load before.
    ahead: usize,
}

impl<'a, S: Simd> PlainWalk<'a, S> {
    #[inline(always)]
    pub(crate) fn new(simd: S, data: &'a [u8], buffer: u32, at: usize) -> Self {
        Self {
            rest: data.get(at..).unwrap_or_default(),
            walk: Walk::new(simd, buffer, at + 4, 4),
            overruns: false,
            ahead: AHEAD,
        }
    }

    /// The bytes after the last value, or `None` if that ran past the end.
    #[inline(always)]
    pub(crate) fn bytes_left(&self) -> Option<usize> {
        (!self.overruns).then_some(self.rest.len())
    }

    #[inline(always)]
    fn next(&mut self) -> View {
        prefetch(self.rest, self.ahead);
        let (length, head) = head_at(self.walk.place.simd, self.rest, 0);
        match self.rest.get((length as usize).saturating_add(4)..) {
            Some(rest) => self.rest = rest,
            None => (self.rest, self.overruns) = (nothing(), true),
        }
        self.walk.view(head, length)
    }

    /// Appends the views of `count` values.
    #[inline(always)]
    pub(crate) fn append(&mut self, count: usize, out: &mut Vec<View>) {
        append_with(
            out,
            count,
            #[inline(always)]
            |_| {
                prefetch(self.rest, self.ahead + 64);
                self.next()
            },
        );
    }

    /// Appends the views of up to `count` values, whose first half should take about `half_size`
    /// bytes. `scratch` must have room for half of them.
    ///
    /// One walk spends its time waiting for each length. So a second one runs beside it, from what
    /// looks like a length near the middle. Its views are kept only if the first walk arrives
    /// exactly there, which proves the guess.
    #[inline(always)]
    pub(crate) fn append_in_pairs(
        &mut self,
        count: usize,
        half_size: usize,
        scratch: &mut [View],
        out: &mut Vec<View>,
    ) {
        // Each walk fetches its own half of the next block, or the second would always start cold.
        self.ahead = 2 * half_size;
        let Some(mut second) = self.fork(half_size) else {
            return self.append(count, out);
        };
        let (meeting, steps) = (second.rest.len(), count * 15 / 32);
        let (scratch, most) = (&mut scratch[..steps], out.len() + count - steps);
        append_with(
            out,
            steps,
            #[inline(always)]
            |index| {
                scratch[index] = second.next();
                self.next()
            },
        );
        while self.rest.len() > meeting && out.len() < most {
            out.push(self.next());
        }
        if self.bytes_left() == Some(meeting) {
            out.extend_from_slice(scratch);
            *self = second;
        }
    }

    /// A walk from the first place after `skip` bytes where a short length could stand.
    #[inline(always)]
    fn fork(&self, skip: usize) -> Option<Self> {
        let simd = self.walk.place.simd;
        let zeros = u8x64::from_slice(simd, window::<64>(self.rest, skip)?)
            .simd_eq(0)
            .to_bitmask();
        let lengths = !zeros & zeros >> 1 & zeros >> 2 & zeros >> 3 & !zeros >> 4;
        let skip = skip + (lengths != 0).then_some(lengths.trailing_zeros() as usize)?;
        let place = self.walk.place + u32x4::from_slice(simd, &[0, 0, 0, skip as u32]);
        Some(Self {
            rest: &self.rest[skip..],
            walk: Walk { place, ..self.walk },
            ..*self
        })
    }
}

/// A call, so that the test stays a branch and out of the chain.
#[cold]
#[inline(never)]
fn nothing() -> &'static [u8] {
    std::hint::black_box(&[])
}

/// The sixteen bytes at `at`, and the first four again as a number.
#[inline(always)]
fn head_at<S: Simd>(simd: S, data: &[u8], at: usize) -> (u32, u32x4<S>) {
    #[inline(always)]
    fn split<S: Simd>(simd: S, head: &[u8; 16]) -> (u32, u32x4<S>) {
        let [a, b, c, d, ..] = *head;
        (
            u32::from_le_bytes([a, b, c, d]),
            u8x16::from_slice(simd, head).bitcast(),
        )
    }
    #[cold]
    fn near_end(data: &[u8], at: usize) -> [u8; 16] {
        load_padded(data, at)
    }
    match window(data, at) {
        Some(head) => split(simd, head),
        None => split(simd, &near_end(data, at)),
    }
}

/// Appends views of values of the given `lengths` that lie back to back from `at` on.
#[inline(always)]
pub(crate) fn contiguous_views<S: Simd>(
    simd: S,
    data: &[u8],
    buffer: u32,
    mut at: usize,
    lengths: &[u32],
    out: &mut Vec<View>,
) {
    let mut walk = Walk::new(simd, buffer, at, 0);
    append_with(
        out,
        lengths.len(),
        #[inline(always)]
        |index| {
            prefetch(data, at.wrapping_add(AHEAD));
            let (length, (_, bytes)) = (lengths[index], head_at(simd, data, at));
            at += length as usize;
            walk.view(bytes.shift_elements_right::<1>(length), length)
        },
    );
}

/// Appends views of the parts of `text` that `spans` give as a start and a length. Those of long
/// values have no place yet. Returns the greatest length, or `None` if a span is not a `str`.
#[inline(always)]
pub(crate) fn span_views<S: Simd>(
    simd: S,
    text: &str,
    spans: &[[u32; 2]],
    out: &mut Vec<View>,
) -> Option<usize> {
    let (mut longest, mut is_valid) = (0, true);
    let is_boundary = |at: usize| match text.as_bytes().get(at) {
        Some(byte) => byte & 0xc0 != 0x80,
        None => at == text.len(),
    };
    append_with(
        out,
        spans.len(),
        #[inline(always)]
        |index| {
            let [start, length] = spans[index];
            is_valid &= is_boundary(start as usize);
            is_valid &= is_boundary((start as usize).saturating_add(length as usize));
            longest = longest.max(length);
            let (_, bytes) = head_at(simd, text.as_bytes(), start as usize);
            Walk::new(simd, 0, 0, 0).view(bytes.shift_elements_right::<1>(length), length)
        },
    );
    is_valid.then_some(longest as usize)
}
