#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use bytes::Bytes;
use fearless_simd::Simd;

use super::{Lane, check_width};
use crate::kernels::{self, Unpack, with_simd};
use crate::{Error, Oddity, Result, varint};

/// Decodes hybrid runs, which must come without a length prefix.
#[derive(Clone, Debug)]
pub struct Decoder {
    data: Bytes,
    width: u8,
    run: Run,
    has_empty_run: bool,
}

/// What is left of the current run.
#[derive(Clone, Copy, Debug, Default)]
struct Run {
    left: usize,
    /// The value of an RLE run.
    repeated: Option<u32>,
    /// Where the next value of a bit-packed run starts.
    bit: usize,
    /// Where the next run starts.
    end: usize,
}

impl Run {
    /// Parses the header at `at`.
    #[inline(always)]
    fn parse(data: &[u8], mut at: usize, width: u8) -> Result<Self> {
        let header = varint::read(data, &mut at, "hybrid runs")?;
        let length = u32::try_from(header).map_err(|_| Error::invalid("run header", header))? >> 1;
        let (length, width) = (length as usize, usize::from(width));
        let rest = data.get(at..).unwrap_or_default();
        if header & 1 == 0 {
            let size = width.div_ceil(8);
            if rest.len() < size {
                return Err(Error::truncated("an RLE run", data));
            }
            let stored = u64::from(u32::from_le_bytes(kernels::load_padded(rest, 0)));
            let value = stored & !(u64::MAX << (size << 3));
            if value >> width != 0 {
                return Err(Error::too_large(
                    "a run's value",
                    value,
                    !(u64::MAX << width),
                ));
            }
            return Ok(Self {
                left: length,
                repeated: Some(value as u32),
                bit: 0,
                end: at.wrapping_add(size),
            });
        }
        let size = length.saturating_mul(width);
        let left = match size <= rest.len() {
            true => length.saturating_mul(8),
            // Some writers store only the values they need of the last run.
            false => rest.len().saturating_mul(8).checked_div(width).unwrap_or(0),
        };
        Ok(Self {
            left,
            repeated: (width == 0).then_some(0),
            bit: at.saturating_mul(8),
            end: at.saturating_add(size),
        })
    }

    /// Moves on to a run that has values left.
    #[inline(always)]
    fn refill(&mut self, data: &[u8], width: u8, has_empty_run: &mut bool) -> Result<()> {
        while self.left == 0 {
            *self = Self::parse(data, self.end, width)?;
            if self.left == 0 {
                *has_empty_run = true;
            }
        }
        Ok(())
    }

    /// Passes `count` values, which is at most `left`.
    #[inline(always)]
    fn advance(&mut self, count: usize, width: u8) {
        self.left = self.left.wrapping_sub(count);
        self.bit = self.bit.wrapping_add(count.wrapping_mul(width.into()));
    }
}

impl Decoder {
    /// A decoder of values that are `width` bits wide, at most 32. It reads nothing yet.
    pub fn new(data: Bytes, width: u8) -> Result<Self> {
        check_width(width, u32::BITS)?;
        Ok(Self::start(data, width))
    }

    pub(crate) fn for_max(data: Bytes, max: u8) -> Self {
        Self::start(data, super::bit_width(max.into()))
    }

    fn start(data: Bytes, width: u8) -> Self {
        Self {
            data,
            width,
            run: Run::default(),
            has_empty_run: false,
        }
    }

    /// The width of the values in bits.
    pub fn width(&self) -> u8 {
        self.width
    }

    /// Fills `out` with the next values.
    pub fn read<T: Lane>(&mut self, out: &mut [T]) -> Result<()> {
        check_width(self.width, T::BITS)?;
        with_simd!(simd => self.read_runs(simd, out))
    }

    #[inline(always)]
    fn read_runs<S: Simd, T: Lane>(&mut self, simd: S, mut out: &mut [T]) -> Result<()> {
        let (data, width, mut run) = (self.data.as_ref(), self.width, self.run);
        let unpacker = T::Unpacker::new(simd, width);
        loop {
            if run.left == 0 {
                let (end, filled) =
                    kernels::short_runs::<S, T>(&unpacker, width, data, run.end, out);
                (run.end, out) = (end, out.get_mut(filled..).unwrap_or_default());
            }
            let Some(first) = out.first_mut() else { break };
            run.refill(data, width, &mut self.has_empty_run)?;
            let count = match run.repeated {
                // A read that stopped inside a byte goes on value by value.
                None if run.bit & 7 != 0 => {
                    *first = T::truncate(kernels::extract(data, run.bit, width) as u32);
                    1
                }
                None => {
                    let count = run.left.min(out.len());
                    kernels::unpack(&unpacker, width, data, run.bit >> 3, count, out);
                    count
                }
                Some(value) => {
                    let count = run.left.min(out.len());
                    out.get_mut(..count)
                        .unwrap_or_default()
                        .fill(T::truncate(value));
                    count
                }
            };
            run.advance(count, width);
            out = out.get_mut(count..).unwrap_or_default();
        }
        self.run = run;
        Ok(())
    }

    /// Passes over the next `count` values.
    pub fn skip(&mut self, mut count: usize) -> Result<()> {
        while count > 0 {
            self.run
                .refill(&self.data, self.width, &mut self.has_empty_run)?;
            let step = self.run.left.min(count);
            self.run.advance(step, self.width);
            count = count.wrapping_sub(step);
        }
        Ok(())
    }

    pub(crate) fn oddity(&self) -> Option<Oddity> {
        match self.has_empty_run {
            true => Some(Oddity::EmptyRun),
            false => Oddity::of_end(self.run.end, self.data.len()),
        }
    }

    /// If an RLE run is next, its value and what is left of its length.
    pub(crate) fn peek_run(&mut self) -> Result<Option<(u32, usize)>> {
        self.run
            .refill(&self.data, self.width, &mut self.has_empty_run)?;
        Ok(self.run.repeated.map(|value| (value, self.run.left)))
    }

    /// If the next `count` values lie in one RLE run, passes over them and returns their value.
    #[inline]
    pub(crate) fn take_repeated(&mut self, count: usize) -> Result<Option<u32>> {
        if count == 0 {
            return Ok(None);
        }
        self.run
            .refill(&self.data, self.width, &mut self.has_empty_run)?;
        let value = self.run.repeated.filter(|_| self.run.left >= count);
        if value.is_some() {
            self.run.advance(count, self.width);
        }
        Ok(value)
    }
}

/// Takes runs that lie behind a four-byte length off the front of `data`.
pub(crate) fn split_prefixed(data: &mut Bytes, what: &'static str) -> Result<Bytes> {
    let (length, rest) = data
        .split_first_chunk()
        .ok_or_else(|| Error::truncated(what, data))?;
    let runs = rest.split_at_checked(u32::from_le_bytes(*length) as usize);
    let (runs, rest) = runs.ok_or_else(|| Error::truncated(what, data))?;
    let runs = data.slice_ref(runs);
    *data = data.slice_ref(rest);
    Ok(runs)
}
