//! The fast Snappy decoder.
//!
//! Elements in Parquet pages average five bytes, and whether the next is a literal or a copy is a coin
//! toss, so the time goes to mispredicted branches. Here both take one branch-free path, which selects
//! a source and moves a fixed number of bytes. The surplus is overwritten by the next element.
//!
//! That needs slack in both buffers. The kernel stops before an element that lacks it, is invalid, or
//! is too rare to matter, and leaves that element to [`Stream::step`].

#![allow(unsafe_code)]
#![expect(
    clippy::arithmetic_side_effects,
    reason = "every sum is of a few element lengths"
)]

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;

use super::stream::Stream;
use super::tags::{LONGEST, Tags, fill_strides, stride};

/// The short elements decoded for each check of the slack.
const UNROLL: usize = 2;
/// The input bytes whose strides are worked out together.
const BLOCK: usize = 1024;
/// The tag of a literal whose length is in the next byte.
const MEDIUM_LITERAL: u8 = 60 << 2;

/// Decodes as many elements as it can, moving `WIDTH` bytes for each short one.
///
/// The chain from one tag to the next bounds the speed. Working out a stride for every byte of a block,
/// which vectorises, shortens its links to a load and an addition.
#[inline(never)]
pub(super) fn run<const WIDTH: usize>(stream: &mut Stream) {
    let Some(mut cursor) = Cursor::<WIDTH>::new(stream) else {
        return;
    };
    let mut strides = [0; BLOCK + LONGEST];
    const { assert!((UNROLL - 1) * (1 + WIDTH) <= LONGEST) };
    'blocks: while cursor.has_slack() {
        fill_strides(&mut strides, cursor.rest());
        let first = cursor.body;
        let limit = first.wrapping_add(BLOCK.min(cursor.body_limit.addr() - first.addr()));
        let mut slot = strides.as_ptr();
        'elements: while cursor.body < limit && cursor.out < cursor.out_limit {
            for _ in 0..UNROLL {
                // SAFETY: the loop's condition implies `has_slack`, and that `slot` was below `BLOCK`.
                // Short steps have since moved it, level with the tag, by at most `LONGEST`.
                unsafe {
                    let stride = usize::from(*slot);
                    slot = slot.wrapping_add(stride);
                    if !cursor.step::<WIDTH>(stride) {
                        if !cursor.step_other() {
                            break 'blocks;
                        }
                        slot = strides
                            .as_ptr()
                            .wrapping_add(cursor.body.addr() - first.addr());
                        continue 'elements;
                    }
                }
            }
        }
    }
    cursor.close();
}

/// Decodes two streams in lockstep until either has to stop, and returns the index of that one.
///
/// Each fills the other's waits, for the next tag and for bytes that are still being stored.
#[inline(never)]
pub(super) fn run_pair<const WIDTH: usize>([first, second]: &mut [Stream; 2]) -> usize {
    let Some(mut a) = Cursor::<WIDTH>::new(first) else {
        return 0;
    };
    let Some(mut b) = Cursor::<WIDTH>::new(second) else {
        return 1;
    };
    let stopped = 'elements: loop {
        if !a.has_slack() {
            break 0;
        }
        if !b.has_slack() {
            break 1;
        }
        for _ in 0..UNROLL {
            // SAFETY: both cursors had slack for `UNROLL` short steps, and have taken no other since.
            unsafe {
                if !a.step::<WIDTH>(stride(a.tag())) {
                    if !a.step_other() {
                        break 'elements 0;
                    }
                    continue 'elements;
                }
                if !b.step::<WIDTH>(stride(b.tag())) {
                    if !b.step_other() {
                        break 'elements 1;
                    }
                    continue 'elements;
                }
            }
        }
    };
    a.close();
    b.close();
    stopped
}

/// A stream's position as pointers.
///
/// The bytes from `start` to `out` are initialised, and are at most the stream's size.
struct Cursor<'s, 'a, const WIDTH: usize> {
    stream: &'s mut Stream<'a>,
    /// The byte after the next tag, where a literal's bytes or a copy's offset begin.
    body: *const u8,
    body_limit: *const u8,
    start: *mut u8,
    out: *mut u8,
    out_limit: *mut u8,
}

impl<'s, 'a, const WIDTH: usize> Cursor<'s, 'a, WIDTH> {
    /// The input that [`UNROLL`] short steps can read.
    const INPUT_SLACK: usize = UNROLL * (1 + WIDTH);
    /// The output that they can write.
    const OUTPUT_SLACK: usize = UNROLL * WIDTH;

    /// `None` unless the stream has slack.
    #[inline(always)]
    fn new(stream: &'s mut Stream<'a>) -> Option<Self> {
        let start = stream.out.as_mut_ptr();
        let body = stream.input.as_ptr().wrapping_add(1);
        // With `start` above the largest offset in the tables, subtracting one cannot wrap around.
        if stream.size > stream.out.capacity() || start.addr() <= 0xffff {
            return None;
        }
        let cursor = Self {
            body,
            body_limit: body.wrapping_add(stream.input.len().checked_sub(Self::INPUT_SLACK)?),
            start,
            out: start.wrapping_add(stream.out.len()),
            out_limit: start.wrapping_add(stream.size.checked_sub(Self::OUTPUT_SLACK)?),
            stream,
        };
        cursor.has_slack().then_some(cursor)
    }

    /// Hands the position back to the stream.
    #[inline(always)]
    fn close(self) {
        self.stream.input = self.rest();
        // SAFETY: the bytes up to `out` are initialised, and `new` checked the size against the capacity.
        unsafe { self.stream.out.set_len(self.produced()) };
    }

    /// The input from the next tag on.
    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        let input = self.stream.input;
        input
            .get(self.body.addr() - 1 - input.as_ptr().addr()..)
            .unwrap_or_default()
    }

    #[inline(always)]
    fn produced(&self) -> usize {
        self.out.addr() - self.start.addr()
    }

    /// Whether both buffers allow [`UNROLL`] calls of `step::<WIDTH>`, the short step.
    #[inline(always)]
    fn has_slack(&self) -> bool {
        self.body < self.body_limit && self.out < self.out_limit
    }

    /// # Safety
    ///
    /// Some input is left.
    #[inline(always)]
    unsafe fn tag(&self) -> u8 {
        // SAFETY: the tag is the first byte that is left.
        unsafe { *self.body.wrapping_sub(1) }
    }

    /// The length and offset of the next element, as the tables for `N` bytes have them.
    ///
    /// # Safety
    ///
    /// Three bytes of input are left.
    #[inline(always)]
    #[expect(clippy::indexing_slicing, reason = "a byte indexes 256 entries")]
    unsafe fn element<const N: usize>(&self) -> (usize, usize) {
        let tags = const { &Tags::up_to(N) };
        // SAFETY: the caller vouches for these three bytes.
        let (tag, next) = unsafe { (usize::from(self.tag()), self.body.cast::<[u8; 2]>().read()) };
        let offset = (u32::from(u16::from_le_bytes(next)) & tags.mask[tag]) + tags.base[tag];
        (tags.len[tag].into(), offset as usize)
    }

    /// Decodes the next element if it is valid, has at most `N` bytes and does not overlap itself.
    ///
    /// # Safety
    ///
    /// `N` bytes, at least two, can be read at `body` and written at `out`. `stride` is that of the tag.
    #[inline(always)]
    unsafe fn step<const N: usize>(&mut self, stride: usize) -> bool {
        // SAFETY: the caller vouches for the input.
        let (tag, (len, offset)) = unsafe { (self.tag(), self.element::<N>()) };
        let behind = self.out.wrapping_sub(offset);
        if offset < len || behind < self.start {
            rarely();
            return false;
        }
        let source = select_unpredictable(tag & 3 == 0, self.body, behind);
        // SAFETY: `behind` is between `start` and `out`, so `N` bytes can be read there too. The offset
        // is not 0, so `len <= N`, and it is at least `len`, so those `len` bytes are initialised.
        unsafe { store::<N>(self.out, load(source)) };
        self.advance(stride, len);
        true
    }

    /// Decodes an element that the short step refused, if it is valid, at most 256 bytes, and has slack.
    #[inline(always)]
    fn step_other(&mut self) -> bool {
        let input_left = self.body_limit.addr() + Self::INPUT_SLACK - self.body.addr();
        let room = self.out_limit.addr() + Self::OUTPUT_SLACK - self.out.addr();
        if input_left <= LONGEST || room < 2 * LONGEST {
            return false;
        }
        // SAFETY: `LONGEST` bytes follow the tag, and `out` has room for twice as many. The medium
        // literal checks for more, and the copy checks its offset as `repeat` asks.
        unsafe {
            let (tag, (len, offset)) = (self.tag(), self.element::<LONGEST>());
            if offset >= len {
                return self.step::<LONGEST>(stride(tag));
            }
            if tag == MEDIUM_LITERAL {
                let len = usize::from(*self.body) + 1;
                if len + LONGEST >= input_left.min(room) {
                    return false;
                }
                for done in (0..len).step_by(LONGEST) {
                    store::<LONGEST>(self.out.add(done), load(self.body.add(1 + done)));
                }
                self.advance(2 + len, len);
                return true;
            }
            let (offset, stride) = match tag & 3 {
                3 => (
                    u32::from_le_bytes(self.body.cast::<[u8; 4]>().read()) as usize,
                    5,
                ),
                _ => (offset, stride(tag)),
            };
            if offset == 0 || self.produced() < offset.max(8) {
                return false;
            }
            repeat(self.out, offset, len);
            self.advance(stride, len);
        }
        true
    }

    /// Moves past an element whose `len` bytes were written.
    #[inline(always)]
    fn advance(&mut self, stride: usize, len: usize) {
        self.body = self.body.wrapping_add(stride);
        self.out = self.out.wrapping_add(len);
    }
}

/// Writes at least `len` bytes at `out` that repeat the `period` bytes before it.
///
/// The pattern is loaded once, because a load of bytes that were just stored in pieces has to wait.
///
/// # Safety
///
/// `period > 0`, `len <= LONGEST`, the `max(period, 8)` bytes before `out` are initialised, and there is
/// room for `2 * LONGEST` bytes at it.
#[inline(always)]
unsafe fn repeat(out: *mut u8, period: usize, len: usize) {
    /// Multiplying a pattern of 1, 2, 4 or 8 bytes by its entry fills a word with it.
    const SPREAD: [u64; 9] = [
        0,
        0x0101_0101_0101_0101,
        0x0001_0001_0001_0001,
        0,
        0x1_0000_0001,
        0,
        0,
        0,
        1,
    ];
    // SAFETY: loads start within the initialised bytes, and stores less than `len` bytes after `out`.
    // None is longer than `LONGEST`.
    unsafe {
        match SPREAD.get(period) {
            Some(&spread) if spread != 0 => {
                let pattern =
                    u64::from_le_bytes(out.sub(8).cast::<[u8; 8]>().read()) >> (64 - 8 * period);
                let word = (pattern * spread).to_le_bytes();
                out.cast::<[[u8; 8]; LONGEST / 8]>().write([word; _]);
            }
            _ if period <= 16 => tile::<16>(out, period, len),
            _ => tile::<LONGEST>(out, period, len),
        }
    }
}

/// [`repeat`] for any period, in stores of `N` bytes.
///
/// # Safety
///
/// As for [`repeat`], and `min(period, len) <= N <= LONGEST`.
#[inline(always)]
unsafe fn tile<const N: usize>(out: *mut u8, period: usize, len: usize) {
    // SAFETY: see `repeat`. Each store's surplus is overwritten by the next, or lies beyond `len`.
    unsafe {
        let pattern = load::<N>(out.sub(period));
        let mut done = 0;
        while done < len {
            store(out.add(done), pattern);
            done += period;
        }
    }
}

/// # Safety
///
/// `N` bytes can be read at `source`. They need not be initialised.
#[inline(always)]
unsafe fn load<const N: usize>(source: *const u8) -> MaybeUninit<[u8; N]> {
    // SAFETY: the caller vouches for the bytes, and the type has alignment 1.
    unsafe { source.cast::<MaybeUninit<[u8; N]>>().read() }
}

/// # Safety
///
/// `N` bytes can be written at `target`.
#[inline(always)]
unsafe fn store<const N: usize>(target: *mut u8, bytes: MaybeUninit<[u8; N]>) {
    // SAFETY: the caller vouches for the bytes, and the type has alignment 1.
    unsafe { target.cast::<MaybeUninit<[u8; N]>>().write(bytes) }
}

/// Tells the compiler to lay a branch out of the way.
#[cold]
#[inline(always)]
fn rarely() {}
