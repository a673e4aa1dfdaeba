//! The integer sizes that bit-packed values are unpacked to.

use fearless_simd::{Simd, prelude::*, u8x32, u16x32, u32x8};

use super::pack::{pack_bytes, pack_halves, pack_words};
use super::unpack::{Unpack, UnpackBytes, UnpackHalves, UnpackWords};

/// Values per kernel step. They fill whole bytes at any bit width.
pub(crate) const STEP: usize = 32;

/// An integer that hybrid runs decode to: `u8`, `u16` or `u32`.
pub trait Lane: Kernels {}
impl Lane for u8 {}
impl Lane for u16 {}
impl Lane for u32 {}

/// What differs between the lane sizes. Being unnameable, it also seals [`Lane`].
#[expect(unnameable_types, reason = "sealed")]
pub trait Kernels: bytemuck::Pod + Default + Ord + Into<u32> {
    const BITS: u32;
    type Unpacker<S: Simd>: Unpack<S, Lane = Self>;

    fn truncate(value: u32) -> Self;

    /// Packs one step into the first `4 * width` bytes of `out`, and may scribble after them.
    fn pack_step<S: Simd>(simd: S, values: &[Self; STEP], width: usize, out: &mut [u8]);

    /// Bit `i` tells whether `a[i] == b[i]`.
    fn equal<S: Simd>(simd: S, a: &[Self; STEP], b: &[Self; STEP]) -> u32;
}

impl Kernels for u8 {
    const BITS: u32 = u8::BITS;
    type Unpacker<S: Simd> = UnpackBytes<S>;

    #[inline(always)]
    fn truncate(value: u32) -> Self {
        value as u8
    }

    #[inline(always)]
    fn pack_step<S: Simd>(simd: S, values: &[u8; STEP], width: usize, out: &mut [u8]) {
        pack_bytes(u8x32::from_slice(simd, values), width, out);
    }

    #[inline(always)]
    fn equal<S: Simd>(simd: S, a: &[u8; STEP], b: &[u8; STEP]) -> u32 {
        let (a, b) = (u8x32::from_slice(simd, a), u8x32::from_slice(simd, b));
        a.simd_eq(b).to_bitmask() as u32
    }
}

impl Kernels for u16 {
    const BITS: u32 = u16::BITS;
    type Unpacker<S: Simd> = UnpackHalves<S>;

    #[inline(always)]
    fn truncate(value: u32) -> Self {
        value as u16
    }

    #[inline(always)]
    fn pack_step<S: Simd>(simd: S, values: &[u16; STEP], width: usize, out: &mut [u8]) {
        pack_halves(u16x32::from_slice(simd, values).split().into(), width, out);
    }

    #[inline(always)]
    fn equal<S: Simd>(simd: S, a: &[u16; STEP], b: &[u16; STEP]) -> u32 {
        let (a, b) = (u16x32::from_slice(simd, a), u16x32::from_slice(simd, b));
        a.simd_eq(b).to_bitmask() as u32
    }
}

impl Kernels for u32 {
    const BITS: u32 = u32::BITS;
    type Unpacker<S: Simd> = UnpackWords<S>;

    #[inline(always)]
    fn truncate(value: u32) -> Self {
        value
    }

    #[inline(always)]
    fn pack_step<S: Simd>(simd: S, values: &[u32; STEP], width: usize, out: &mut [u8]) {
        pack_words(simd, values, width, out);
    }

    #[inline(always)]
    fn equal<S: Simd>(simd: S, a: &[u32; STEP], b: &[u32; STEP]) -> u32 {
        let mut bits = 0;
        for at in [0, 8, 16, 24] {
            let a = u32x8::from_slice(simd, &a[at..at + 8]);
            let b = u32x8::from_slice(simd, &b[at..at + 8]);
            bits |= (a.simd_eq(b).to_bitmask() as u32) << at;
        }
        bits
    }
}
