#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use std::mem;
use std::sync::Arc;

use bytemuck::cast_slice_mut;
use bytes::Bytes;

use crate::values::byte_arrays::check_length;
use crate::{
    Allow, Encoding, Error, Oddity, Result, ValueType, Values, alp, byte_stream_split, delta,
    dictionary, hybrid, levels, plain,
};

/// Integers and booleans decoded at a time, so that memory grows only as the data proves to hold
/// them, and is still in cache when it is filled.
const BLOCK: usize = 2048;

/// The bytes of values that [`Decoder::read_within`] makes room for before they are proven to exist.
const STEP: usize = 1 << 20;

/// Decodes the values of one page, any number at a time.
///
/// Bad input gives an error. The values appended before it are safe to look at but incomplete,
/// and the decoder's position is unspecified.
#[derive(Clone, Debug)]
pub struct Decoder {
    state: State,
    value_type: ValueType,
    limit: usize,
}

#[derive(Clone, Debug)]
enum State {
    Plain(plain::Decoder),
    Dictionary(dictionary::Decoder),
    Rle(hybrid::Decoder),
    Split(byte_stream_split::Decoder),
    Delta32(Box<delta::Decoder<u32>>),
    Delta64(Box<delta::Decoder<u64>>),
    DeltaLength(Box<delta::LengthDecoder>),
    DeltaPrefix(Box<delta::PrefixDecoder>),
    Alp32(alp::Decoder<f32>),
    Alp64(alp::Decoder<f64>),
}

impl Decoder {
    /// A decoder of `data`, which is a page without its levels.
    pub fn new(encoding: Encoding, value_type: ValueType, mut data: Bytes) -> Result<Self> {
        encoding.check(value_type)?;
        check_length(data.len() as u64)?;
        let state = match encoding {
            // A page of nulls may leave out even the encoding's header.
            _ if data.is_empty() => State::Plain(plain::Decoder::new(data, value_type)),
            Encoding::Plain => State::Plain(plain::Decoder::new(data, value_type)),
            Encoding::Rle => {
                let runs = hybrid::split_prefixed(&mut data, "RLE booleans")?;
                State::Rle(hybrid::Decoder::for_max(runs, 1))
            }
            Encoding::ByteStreamSplit => State::Split(byte_stream_split::Decoder::new(
                data,
                value_type.slot_size(),
            )?),
            Encoding::DeltaBinaryPacked if value_type == ValueType::Int32 => {
                State::Delta32(delta::Decoder::new(data)?.into())
            }
            Encoding::DeltaBinaryPacked => State::Delta64(delta::Decoder::new(data)?.into()),
            Encoding::DeltaLengthByteArray => {
                State::DeltaLength(delta::LengthDecoder::new(data)?.into())
            }
            Encoding::DeltaByteArray => State::DeltaPrefix(delta::PrefixDecoder::new(data)?.into()),
            Encoding::Alp if value_type == ValueType::Float => {
                State::Alp32(alp::Decoder::new(data)?)
            }
            Encoding::Alp => State::Alp64(alp::Decoder::new(data)?),
        };
        Ok(Self::from_state(state, value_type))
    }

    /// A decoder of a dictionary-encoded page without its levels.
    pub fn with_dictionary(entries: Arc<Values>, data: Bytes) -> Result<Self> {
        let value_type = entries.value_type();
        let state = State::Dictionary(dictionary::Decoder::new(entries, data)?);
        Ok(Self::from_state(state, value_type))
    }

    fn from_state(state: State, value_type: ValueType) -> Self {
        Self {
            state,
            value_type,
            limit: usize::MAX,
        }
    }

    /// Caps the bytes that one read may append. Runs and shared prefixes let a small page expand
    /// almost without bound, so set this for input that you do not trust.
    pub fn set_limit(&mut self, bytes: usize) {
        self.limit = bytes;
    }

    /// Exchanges `value` with the one that the next DELTA_BYTE_ARRAY value takes its prefix from.
    /// Other encodings ignore this.
    ///
    /// Until 1.8.0, parquet-mr let a page borrow from the page before. To read that, call this
    /// after one page's last value and before the next page's first.
    pub fn swap_previous_value(&mut self, value: &mut Vec<u8>) {
        if let State::DeltaPrefix(state) = &mut self.state {
            mem::swap(&mut state.last, value);
        }
    }

    /// Appends the next `count` values to `out`. Keys already in `out` become values.
    pub fn read(&mut self, count: usize, out: &mut Values) -> Result<()> {
        self.decode(count, out, &mut |_| true)
    }

    /// As [`read`](Self::read), but asks `allow` before `out` grows. If that or the allocator
    /// refuses, this fails with [`Error::LimitExceeded`].
    pub fn read_within(&mut self, count: usize, out: &mut Values, allow: Allow<'_>) -> Result<()> {
        self.read_in_steps(count, false, out, allow)
    }

    /// As [`read_keys`](Self::read_keys), but asks `allow` as [`read_within`](Self::read_within) does.
    pub fn read_keys_within(
        &mut self,
        count: usize,
        out: &mut Values,
        allow: Allow<'_>,
    ) -> Result<()> {
        self.read_in_steps(count, true, out, allow)
    }

    fn read_in_steps(
        &mut self,
        mut count: usize,
        keep_keys: bool,
        out: &mut Values,
        allow: Allow<'_>,
    ) -> Result<()> {
        self.value_type.check(out.value_type())?;
        let step = STEP.checked_div(self.value_type.slot_size());
        loop {
            let size = count.min(step.unwrap_or(STEP).max(1));
            if !(keep_keys && self.try_keys(size, out, allow)?) {
                out.expand_within(allow)?;
                out.reserve_within(size, allow)?;
                self.decode(size, out, allow)?;
            }
            count = count.wrapping_sub(size);
            if count == 0 {
                return Ok(());
            }
        }
    }

    fn decode(&mut self, count: usize, out: &mut Values, allow: Allow<'_>) -> Result<()> {
        self.value_type.check(out.value_type())?;
        let expanded = match out {
            Values::Dictionary { keys, .. } => count.saturating_add(keys.len()),
            _ => count,
        };
        let limit = self.charge(expanded, self.value_type.slot_size())?;
        out.expand()?;
        let is_text = self.value_type == ValueType::Text;
        match (&mut self.state, out) {
            (State::Plain(state), out) => state.read(count, out),
            (State::Dictionary(state), out) => state.read(count, out),
            (State::Split(state), out) => state.read(count, out),
            (State::Delta32(state), out) => crate::blocks(count, BLOCK)
                .try_for_each(|size| state.read(cast_slice_mut(out.grow(size)))),
            (State::Delta64(state), out) => crate::blocks(count, BLOCK)
                .try_for_each(|size| state.read(cast_slice_mut(out.grow(size)))),
            (State::DeltaPrefix(state), out) => state.read(count, is_text, limit, out, allow),
            (State::DeltaLength(state), Values::ByteArray(out)) => state.read(count, is_text, out),
            (State::Alp32(state), Values::Float(out)) => state.read(count, out),
            (State::Alp64(state), Values::Double(out)) => state.read(count, out),
            (State::Rle(state), Values::Boolean(out)) => {
                let mut block = [0_u8; BLOCK];
                for size in crate::blocks(count, BLOCK) {
                    let block = block.get_mut(..size).unwrap_or_default();
                    state.read(block)?;
                    levels::mask(block, 1, out);
                }
                Ok(())
            }
            (_, out) => Err(self.value_type.mismatch(out.value_type())),
        }
    }

    /// As [`read`](Self::read), but leaves `out` as [`Values::Dictionary`] if this page is
    /// dictionary-encoded and `out` is empty or holds keys. If those are keys into another
    /// dictionary, it gains the entries that the new keys need.
    pub fn read_keys(&mut self, count: usize, out: &mut Values) -> Result<()> {
        match self.try_keys(count, out, &mut |_| true)? {
            true => Ok(()),
            false => self.read(count, out),
        }
    }

    /// Returns `false`, and does nothing, if `out` must hold values instead of keys.
    fn try_keys(&mut self, count: usize, out: &mut Values, allow: Allow<'_>) -> Result<bool> {
        let keeps_keys = out.is_empty() || matches!(out, Values::Dictionary { .. });
        let charged = self.charge(count, size_of::<u32>());
        match &mut self.state {
            State::Dictionary(state) if keeps_keys => {
                self.value_type.check(out.value_type())?;
                charged.and_then(|_| state.read_keys(count, out, allow))?;
                Ok(true)
            }
            // A page of nulls is no reason to give up keys.
            _ => Ok(count == 0),
        }
    }

    /// Returns what is left of the limit after `count` slots.
    fn charge(&self, count: usize, slot_size: usize) -> Result<usize> {
        let needed = count.saturating_mul(slot_size);
        (self.limit.checked_sub(needed)).ok_or(Error::LimitExceeded { needed })
    }

    /// Passes over the next `count` values.
    pub fn skip(&mut self, count: usize) -> Result<()> {
        match &mut self.state {
            State::Plain(state) => state.skip(count),
            State::Dictionary(state) => state.skip(count),
            State::Rle(state) => state.skip(count),
            State::Split(state) => state.skip(count),
            State::Delta32(state) => state.skip(count),
            State::Delta64(state) => state.skip(count),
            State::DeltaLength(state) => state.skip(count),
            State::DeltaPrefix(state) => state.skip(count),
            State::Alp32(state) => state.skip(count),
            State::Alp64(state) => state.skip(count),
        }
    }

    /// To be called after the page's last value. Says what a strict decoder would have refused.
    pub fn oddity(&self) -> Option<Oddity> {
        match &self.state {
            State::Plain(state) => state.oddity(),
            State::Dictionary(state) => state.oddity(),
            State::Rle(state) => state.oddity(),
            State::Delta32(state) => state.oddity(true),
            State::Delta64(state) => state.oddity(true),
            State::DeltaLength(state) => state.oddity(),
            State::DeltaPrefix(state) => state.oddity(),
            State::Alp32(state) => state.oddity(),
            State::Alp64(state) => state.oddity(),
            _ => None,
        }
    }

    /// To be called after the page's last value. Fails if values are left over in an encoding
    /// where that means the others were wrong: BYTE_STREAM_SPLIT and ALP.
    pub fn finish(&self) -> Result<()> {
        match &self.state {
            State::Split(state) => state.finish(),
            State::Alp32(state) => state.finish(),
            State::Alp64(state) => state.finish(),
            _ => Ok(()),
        }
    }
}
