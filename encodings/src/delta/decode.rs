#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use std::ops::Range;

use bytes::Bytes;
use fearless_simd::Simd;

use super::integer::Integer;
use crate::kernels::{STEP, with_simd};
use crate::{Error, Oddity, Result, varint};

const WHAT: &str = "DELTA_BINARY_PACKED values";

/// Decodes DELTA_BINARY_PACKED.
#[derive(Clone, Debug)]
pub(crate) struct Decoder<T> {
    data: Bytes,
    blocks: Blocks,
    last: T,
    /// A step that was decoded but not wholly read, and its unread part.
    step: [T; STEP],
    unread: Range<usize>,
}

/// The position in the blocks.
#[derive(Clone, Debug)]
struct Blocks {
    miniblocks_per_block: usize,
    miniblock_size: usize,
    /// Deltas in the miniblocks after the current one.
    deltas_left: usize,
    min_delta: i64,
    /// Where the widths of the block's remaining miniblocks are.
    widths: Range<usize>,
    /// The current miniblock: its width, its deltas left, where they start and where it ends.
    width: u8,
    left: usize,
    at: usize,
    end: usize,
}

impl Blocks {
    #[inline(always)]
    fn next_miniblock(&mut self, data: &[u8]) -> Result<()> {
        if self.deltas_left == 0 {
            return Err(Error::truncated(WHAT, data));
        }
        if self.widths.is_empty() {
            self.min_delta = varint::read_zigzag(data, &mut self.end, WHAT)?;
            self.widths = self.end..self.end.saturating_add(self.miniblocks_per_block);
            self.end = self.widths.end;
        }
        let width = self.widths.next().and_then(|at| data.get(at));
        self.width = *width.ok_or_else(|| Error::truncated(WHAT, data))?;
        if self.width > 64 {
            return Err(Error::too_large(
                "a miniblock's bit width",
                self.width.into(),
                64,
            ));
        }
        self.left = self.miniblock_size.min(self.deltas_left);
        self.deltas_left = self.deltas_left.wrapping_sub(self.left);
        self.at = self.end;
        self.end = self.at.saturating_add(self.size_of(self.miniblock_size));
        // The padding of the last miniblock may be missing, but not its values.
        match self.at.saturating_add(self.size_of(self.left)) <= data.len() {
            true => Ok(()),
            false => Err(Error::truncated(WHAT, data)),
        }
    }

    #[inline(always)]
    fn size_of(&self, deltas: usize) -> usize {
        deltas.saturating_mul(self.width.into()).div_ceil(8)
    }

    /// Decodes up to a step of values that follow `last`, and returns their number.
    #[inline(always)]
    fn decode<S: Simd, T: Integer>(
        &mut self,
        simd: S,
        data: &[u8],
        last: &mut T,
        out: &mut [T; STEP],
    ) -> Result<usize> {
        if self.left == 0 {
            self.next_miniblock(data)?;
        }
        let min_delta = T::truncate(self.min_delta.cast_unsigned());
        T::decode_step(simd, (data, self.at), self.width, min_delta, *last, out);
        let count = self.left.min(STEP);
        self.left = self.left.wrapping_sub(count);
        self.at = self.at.wrapping_add(self.size_of(STEP));
        *last = out.get(count.wrapping_sub(1)).copied().unwrap_or_default();
        Ok(count)
    }
}

impl<T: Integer> Decoder<T> {
    pub(crate) fn new(data: Bytes) -> Result<Self> {
        let mut at = 0;
        let mut number = |what| {
            let number = varint::read(&data, &mut at, "the DELTA_BINARY_PACKED header")?;
            u32::try_from(number).map_err(|_| Error::invalid(what, number))
        };
        let block_size = number("block size")?;
        let miniblocks = number("number of miniblocks")?;
        let count = number("number of values")? as usize;
        let first = varint::read_zigzag(&data, &mut at, "the DELTA_BINARY_PACKED header")?;
        // The specification asks for multiples of 32, but whole bytes are all that it takes.
        let miniblock_size = (block_size.checked_div(miniblocks))
            .filter(|&size| size > 0 && size & 7 == 0 && block_size.is_multiple_of(miniblocks))
            .ok_or_else(|| match block_size == 0 || block_size & 7 != 0 {
                true => Error::invalid("block size", block_size),
                false => Error::invalid("number of miniblocks", miniblocks),
            })?;
        let last = T::truncate(first.cast_unsigned());
        Ok(Self {
            data,
            blocks: Blocks {
                miniblocks_per_block: miniblocks as usize,
                miniblock_size: miniblock_size as usize,
                deltas_left: count.saturating_sub(1),
                min_delta: 0,
                widths: 0..0,
                width: 0,
                left: 0,
                at,
                end: at,
            },
            last,
            step: [last; STEP],
            unread: 0..count.min(1),
        })
    }

    /// The bytes after the last miniblock. Only the blocks' headers are read.
    pub(crate) fn rest(&self) -> Result<Bytes> {
        let mut blocks = self.blocks.clone();
        while blocks.deltas_left > 0 {
            blocks.next_miniblock(&self.data)?;
        }
        Ok(self.data.slice(blocks.end.min(self.data.len())..))
    }

    /// `is_last` says that nothing else belongs in the data. Only the blocks' headers are read.
    pub(crate) fn oddity(&self, is_last: bool) -> Option<Oddity> {
        let mut blocks = Self::new(self.data.clone()).ok()?.blocks;
        let miniblock = blocks.miniblock_size;
        let block = miniblock.saturating_mul(blocks.miniblocks_per_block);
        if !block.is_multiple_of(128) || !miniblock.is_multiple_of(32) {
            return Some(Oddity::BlockSize(block, miniblock));
        }
        let deltas = self.blocks.deltas_left.saturating_add(self.blocks.left);
        if let spare @ 1.. = deltas.saturating_add(self.unread.len()) {
            return Some(Oddity::SpareValues(spare));
        }
        while blocks.deltas_left > 0 {
            blocks.next_miniblock(&self.data).ok()?;
            if usize::from(blocks.width).div_ceil(8) > size_of::<T>() {
                return Some(Oddity::WideDeltas(blocks.width));
            }
        }
        Oddity::of_end(blocks.end, self.data.len()).filter(|_| is_last)
    }

    /// The first value of the header.
    pub(crate) fn first(&self) -> Option<T> {
        Some(Self::new(self.data.clone()).ok()?.last)
    }

    pub(crate) fn read(&mut self, out: &mut [T]) -> Result<()> {
        with_simd!(simd => self.read_steps(simd, out))
    }

    #[inline(always)]
    fn read_steps<S: Simd>(&mut self, simd: S, mut out: &mut [T]) -> Result<()> {
        let (data, mut blocks, mut last) = (self.data.as_ref(), self.blocks.clone(), self.last);
        loop {
            let unread = self.step.get(self.unread.clone()).unwrap_or_default();
            let count = unread.len().min(out.len());
            out.iter_mut()
                .zip(unread)
                .for_each(|(out, &value)| *out = value);
            self.unread.start = self.unread.start.wrapping_add(count);
            out = out.get_mut(count..).unwrap_or_default();
            while let Some(step) = out.first_chunk_mut() {
                let count = blocks.decode(simd, data, &mut last, step)?;
                out = out.get_mut(count..).unwrap_or_default();
            }
            if out.is_empty() {
                (self.blocks, self.last) = (blocks, last);
                return Ok(());
            }
            self.unread = 0..blocks.decode(simd, data, &mut last, &mut self.step)?;
        }
    }

    pub(crate) fn skip(&mut self, count: usize) -> Result<()> {
        let mut block = [T::default(); 256];
        crate::blocks(count, block.len())
            .try_for_each(|size| self.read(block.get_mut(..size).unwrap_or_default()))
    }
}
