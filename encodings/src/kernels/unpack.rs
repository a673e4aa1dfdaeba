//! Bit unpacking, least significant bit first.
//!
//! A byte shuffle moves the bytes of each value under its lane, and a shift and a mask finish it.
//! The shuffles come from tables, so one loop serves every width.

use fearless_simd::{Simd, prelude::*, u8x16, u8x32, u16x16, u32x8};

use super::{AHEAD, STEP, load_padded, prefetch};

/// Unpacks [`STEP`] values of one width at a time.
#[allow(unnameable_types, unreachable_pub, reason = "part of a sealed trait")]
pub trait Unpack<S: Simd> {
    type Lane: Copy + Default;

    fn new(simd: S, width: u8) -> Self;

    /// Unpacks the values that start at byte `at`. Bytes past the end of `data` read as zeros.
    fn step(&self, data: &[u8], at: usize, out: &mut [Self::Lane; STEP]);
}

/// Unpacks `count` values that start at byte `at` into `out`. It may scribble on the rest of `out`.
#[inline(always)]
pub(crate) fn unpack<S: Simd, U: Unpack<S>>(
    unpacker: &U,
    width: u8,
    data: &[u8],
    mut at: usize,
    count: usize,
    out: &mut [U::Lane],
) {
    let (steps, tail) = out.as_chunks_mut::<STEP>();
    let wanted = count.div_ceil(STEP);
    let whole = wanted.min(steps.len());
    for step in &mut steps[..whole] {
        prefetch(data, at + AHEAD / 2);
        unpacker.step(data, at, step);
        at += STEP / 8 * usize::from(width);
    }
    if whole < wanted {
        let mut last = [U::Lane::default(); STEP];
        unpacker.step(data, at, &mut last);
        tail.copy_from_slice(&last[..tail.len()]);
    }
}

/// The one value of up to 64 bits that starts at `bit`.
#[inline(always)]
pub(crate) fn extract(data: &[u8], bit: usize, width: u8) -> u64 {
    let window = u128::from_le_bytes(load_padded(data, bit / 8));
    (window >> (bit % 8)) as u64 & u64::MAX.unbounded_shr(64 - u32::from(width))
}

/// Two 16-byte halves, since byte shuffles do not cross them.
#[inline(always)]
fn load_halves<S: Simd>(simd: S, window: &[u8], low: usize, high: usize) -> u8x32<S> {
    let low = u8x16::from_slice(simd, &window[low..low + 16]);
    low.combine(u8x16::from_slice(simd, &window[high..high + 16]))
}

/// Runs `$body` on `$size` bytes at `$at`: in place if they are there, else on a padded copy.
macro_rules! with_window {
    ($window:ident = $data:ident[$at:ident; $size:expr] => $body:block) => {{
        let padded: [u8; $size];
        let $window = match super::window($data, $at) {
            Some(window) => window,
            None => {
                padded = load_padded($data, $at);
                &padded
            }
        };
        $body
    }};
}

/// Picks 32 bytes that start at any bits of two 16-byte halves. Narrow lanes have no per-lane
/// shift, so a multiplication lifts each into the high byte of a 16-bit lane: the even ones first,
/// then the odd ones.
#[derive(Debug)]
struct Picker<S: Simd> {
    shuffles: [u8x32<S>; 2],
    factors: [u16x16<S>; 2],
    masks: [u16x16<S>; 2],
}

type PickerTable = [([u8; 32], [u16; 16]); 2];

/// For each width, the picks that make values of `size` bytes.
const fn picker_tables<const WIDTHS: usize>(size: usize) -> [PickerTable; WIDTHS] {
    let mut tables = [[([0; 32], [0; 16]); 2]; WIDTHS];
    let mut index = 0;
    while index < WIDTHS * 32 {
        let (width, byte) = (index / 32, index % 32);
        let (bit, lane) = (byte % 16 / size * width + byte % size * 8, byte / 2);
        let (shuffle, factors) = &mut tables[width][byte % 2];
        shuffle[2 * lane] = (bit / 8) as u8 % 16;
        shuffle[2 * lane + 1] = (bit / 8 + 1) as u8 % 16;
        factors[lane] = 256 >> (bit % 8);
        index += 1;
    }
    tables
}

impl<S: Simd> Picker<S> {
    #[inline(always)]
    fn new(simd: S, [even, odd]: &PickerTable, mask: u16) -> Self {
        Self {
            shuffles: [even.0.simd_into(simd), odd.0.simd_into(simd)],
            factors: [even.1.simd_into(simd), odd.1.simd_into(simd)],
            masks: [
                u16x16::splat(simd, mask & 0xff),
                u16x16::splat(simd, mask & 0xff00),
            ],
        }
    }

    #[inline(always)]
    fn pick(&self, window: &[u8], low: usize, high: usize) -> u16x16<S> {
        let bytes = load_halves(self.masks[0].simd, window, low, high);
        let even: u16x16<S> = bytes.swizzle_dyn_within_blocks(self.shuffles[0]).bitcast();
        let odd: u16x16<S> = bytes.swizzle_dyn_within_blocks(self.shuffles[1]).bitcast();
        ((even * self.factors[0]) >> 8) & self.masks[0] | (odd * self.factors[1]) & self.masks[1]
    }
}

/// Widths up to 8.
#[derive(Debug)]
#[expect(unnameable_types, reason = "part of a sealed trait")]
pub struct UnpackBytes<S: Simd>(Picker<S>, usize);

impl<S: Simd> Unpack<S> for UnpackBytes<S> {
    type Lane = u8;

    #[inline(always)]
    fn new(simd: S, width: u8) -> Self {
        static TABLES: [PickerTable; 9] = picker_tables(1);
        let width = usize::from(width).min(8);
        Self(
            Picker::new(simd, &TABLES[width], ((1 << width) - 1) * 0x0101),
            width,
        )
    }

    #[inline(always)]
    fn step(&self, data: &[u8], at: usize, out: &mut [u8; STEP]) {
        with_window!(window = data[at; 32] => {
            self.0.pick(window, 0, 2 * self.1.min(8)).to_bytes().store_slice(out);
        })
    }
}

/// Widths up to 16.
#[derive(Debug)]
#[expect(unnameable_types, reason = "part of a sealed trait")]
pub struct UnpackHalves<S: Simd>(Picker<S>, usize);

impl<S: Simd> Unpack<S> for UnpackHalves<S> {
    type Lane = u16;

    #[inline(always)]
    fn new(simd: S, width: u8) -> Self {
        static TABLES: [PickerTable; 17] = picker_tables(2);
        let width = usize::from(width).min(16);
        Self(
            Picker::new(simd, &TABLES[width], ((1_u32 << width) - 1) as u16),
            width,
        )
    }

    #[inline(always)]
    fn step(&self, data: &[u8], at: usize, out: &mut [u16; STEP]) {
        let width = self.1.min(16);
        with_window!(window = data[at; 64] => {
            self.0.pick(window, 0, width).store_slice(&mut out[..16]);
            self.0.pick(window, 2 * width, 3 * width).store_slice(&mut out[16..]);
        })
    }
}

/// Widths up to 32, eight values a vector.
#[derive(Debug)]
#[expect(unnameable_types, reason = "part of a sealed trait")]
pub struct UnpackWords<S: Simd> {
    shuffle: u8x32<S>,
    shifts: u32x8<S>,
    mask: u32x8<S>,
    width: usize,
}

static WORD_TABLES: [([u8; 32], [u32; 8]); 33] = {
    let mut tables = [([0; 32], [0; 8]); 33];
    let mut index = 0;
    while index < 33 * 32 {
        let (width, byte) = (index / 32, index % 32);
        let value = byte / 4;
        // The upper half is loaded from the byte in which the fifth value starts.
        let bit = value * width - value / 4 * (width / 2 * 8);
        tables[width].0[byte] = (bit / 8 + byte % 4) as u8 % 16;
        tables[width].1[value] = (bit % 8) as u32;
        index += 1;
    }
    tables
};

impl<S: Simd> Unpack<S> for UnpackWords<S> {
    type Lane = u32;

    #[inline(always)]
    fn new(simd: S, width: u8) -> Self {
        let width = usize::from(width).min(32);
        let (shuffle, shifts) = WORD_TABLES[width];
        Self {
            shuffle: shuffle.simd_into(simd),
            shifts: shifts.simd_into(simd),
            mask: u32x8::splat(simd, ((1_u64 << width) - 1) as u32),
            width,
        }
    }

    #[inline(always)]
    fn step(&self, data: &[u8], at: usize, out: &mut [u32; STEP]) {
        let (simd, width) = (self.mask.simd, self.width.min(32));
        with_window!(window = data[at; 128] => {
            for (group, out) in out.as_chunks_mut::<8>().0.iter_mut().enumerate() {
                let bytes = load_halves(simd, window, group * width, group * width + width / 2);
                let low: u32x8<S> = bytes.swizzle_dyn_within_blocks(self.shuffle).bitcast();
                let mut values = low >> self.shifts;
                if width > 25 {
                    // A value can now straddle five bytes.
                    let next = bytes.swizzle_dyn_within_blocks((self.shuffle + 1) & 15);
                    values |= next.bitcast::<u32x8<S>>() << (u32x8::splat(simd, 8) - self.shifts);
                }
                (values & self.mask).store_slice(out);
            }
        })
    }
}
