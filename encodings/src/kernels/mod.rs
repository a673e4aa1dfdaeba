//! The inner loops. Each is written once over [`Simd`](fearless_simd::Simd) and compiled for
//! every CPU level; callers pick the level with [`with_simd`].
//!
//! Kernels trust their arguments' sizes, which the parsing code around them has checked.

mod alp;
mod copy;
mod count;
mod cpu;
mod gather;
mod lane;
mod marks;
mod memory;
mod numerals;
mod pack;
mod prefix_sum;
mod prefixes;
mod runs;
#[cfg(test)]
mod tests;
mod transpose;
mod unpack;
mod views;

pub(crate) use alp::{Float, Frame, Scale, scale_floats};
pub(crate) use copy::{common_prefix, copy_padded, load_padded};
pub(crate) use count::{bits_from_bytes, bytes_from_bits, count, is_ascii, max, position};
#[cfg(any(test, feature = "every-simd-level"))]
pub use cpu::for_each_simd_level;
pub use cpu::simd_level;
pub(crate) use cpu::{level, with_simd};
pub(crate) use gather::{check_keys, gather, gather_fixed, gather_numbers};
pub use lane::Lane;
pub(crate) use lane::STEP;
pub(crate) use marks::{bit_positions, find_marks};
pub(crate) use memory::{AHEAD, append_with, prefetch, window};
pub(crate) use numerals::numerals;
pub(crate) use pack::{PACK_SLACK, pack, pack_wide};
pub(crate) use prefix_sum::{prefix_sum_32, prefix_sum_64};
pub(crate) use prefixes::expand_prefixes;
pub(crate) use runs::short_runs;
pub(crate) use transpose::{join_streams, split_streams};
pub(crate) use unpack::{Unpack, UnpackWords, extract, unpack};
pub(crate) use views::{PlainWalk, contiguous_views, span_views};
