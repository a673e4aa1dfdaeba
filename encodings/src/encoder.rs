use std::mem;

use bitvec::vec::BitVec;
use bytemuck::cast_slice;

use crate::Word;
use crate::arena::Arena;
use crate::kernels::{self, with_simd};
use crate::{
    Encoding, Result, ValueType, Values, ValuesRef, alp, bits, byte_stream_split, delta, hybrid,
    plain,
};

/// Enough for the levels of a page without nulls.
const LEAST_ROOM: usize = 16;

/// Encodes values into pages: any number of writes, then [`finish`](Self::finish), and again.
///
/// For dictionaries see [`dictionary`](crate::dictionary).
#[derive(Clone, Debug)]
pub struct Encoder {
    state: State,
    value_type: ValueType,
}

#[derive(Clone, Debug)]
enum State {
    /// The values, after room for what [`Encoder::finish_behind`] puts before them.
    Plain(Arena, usize),
    PlainBits(BitVec<Word>),
    Rle(BitVec<Word>),
    Split(Arena),
    Delta(Values),
    DeltaBytes(delta::BytesEncoder),
    Alp32(alp::Encoder<f32>),
    Alp64(alp::Encoder<f64>),
}

impl Encoder {
    /// Fails if the specification does not allow `encoding` on `value_type`.
    pub fn new(encoding: Encoding, value_type: ValueType) -> Result<Self> {
        encoding.check(value_type)?;
        let state = match encoding {
            Encoding::Plain if value_type == ValueType::Boolean => State::PlainBits(BitVec::new()),
            Encoding::Plain => {
                let mut page = Arena::default();
                page.spare(LEAST_ROOM);
                State::Plain(page, LEAST_ROOM)
            }
            Encoding::Rle => State::Rle(BitVec::new()),
            Encoding::ByteStreamSplit => State::Split(Arena::default()),
            Encoding::DeltaBinaryPacked => State::Delta(Values::new(value_type)),
            Encoding::DeltaLengthByteArray => State::DeltaBytes(delta::BytesEncoder::new(false)),
            Encoding::DeltaByteArray => State::DeltaBytes(delta::BytesEncoder::new(true)),
            Encoding::Alp if value_type == ValueType::Float => {
                State::Alp32(alp::Encoder::default())
            }
            Encoding::Alp => State::Alp64(alp::Encoder::default()),
        };
        Ok(Self { state, value_type })
    }

    /// Adds `values` to the page. Fails if they are of another type.
    pub fn write<'a>(&mut self, values: impl Into<ValuesRef<'a>>) -> Result<()> {
        self.write_ref(values.into())
    }

    fn write_ref(&mut self, values: ValuesRef<'_>) -> Result<()> {
        self.value_type.check(values.value_type())?;
        match (&mut self.state, values) {
            (_, ValuesRef::Dictionary { .. }) => {
                let mut expanded = Values::new(self.value_type);
                expanded.extend(values)?;
                self.write(&expanded)?;
            }
            (State::PlainBits(page) | State::Rle(page), ValuesRef::Boolean(values)) => {
                bits::extend(page, values);
            }
            (State::Plain(page, _) | State::Split(page), _) => plain::encode(values, page),
            (State::Delta(page), _) => page.extend(values)?,
            (State::DeltaBytes(page), _) => page.write(values),
            (State::Alp32(page), ValuesRef::Float(values)) => page.write(values)?,
            (State::Alp64(page), ValuesRef::Double(values)) => page.write(values)?,
            _ => return Err(self.value_type.mismatch(values.value_type())),
        }
        Ok(())
    }

    /// As [`finish`](Self::finish), but returns `out` and the page together, and appends the page to
    /// `out` only if it has to. That spares PLAIN values a copy when `out` holds their levels.
    #[doc(hidden)]
    pub fn finish_behind<'a>(&'a mut self, out: &'a mut Vec<u8>) -> &'a [u8] {
        if !matches!(self.state, State::Plain(..)) {
            self.finish(out);
            return out;
        }
        let State::Plain(page, room) = &mut self.state else {
            return out;
        };
        let (start, end) = (mem::replace(room, LEAST_ROOM + 2 * out.len()), page.len());
        page.clear();
        page.spare(*room);
        let bytes = page.padded_mut();
        match start.checked_sub(out.len()) {
            Some(first) => {
                bytes[first..start].copy_from_slice(out);
                &bytes[first..end]
            }
            None => {
                out.extend_from_slice(&bytes[start..end]);
                out
            }
        }
    }

    /// Appends the page to `out` and starts a new one, which owes nothing to this one.
    pub fn finish(&mut self, out: &mut Vec<u8>) {
        match &mut self.state {
            State::Plain(page, room) => {
                out.extend_from_slice(&page.as_slice()[*room..]);
                page.shrink(page.len() - *room);
            }
            State::PlainBits(page) => {
                out.extend_from_slice(&cast_slice(page.as_raw_slice())[..page.len().div_ceil(8)]);
                page.clear();
            }
            State::Rle(page) => {
                let mut bytes = Vec::with_capacity(page.len().next_multiple_of(64));
                with_simd!(simd => kernels::bytes_from_bits(simd, page.as_raw_slice(), &mut bytes));
                bytes.truncate(page.len());
                hybrid::with_length_prefix(out, |out| hybrid::encode_fitting(&bytes, 1, out));
                page.clear();
            }
            State::Split(page) => {
                byte_stream_split::encode(page.as_slice(), self.value_type.slot_size(), out);
                page.clear();
            }
            State::Delta(page) => {
                match page {
                    Values::Int32(numbers) => delta::encode::<u32>(cast_slice(numbers), out),
                    Values::Int64(numbers) => delta::encode::<u64>(cast_slice(numbers), out),
                    _ => {}
                }
                page.clear();
            }
            State::DeltaBytes(page) => page.finish(out),
            State::Alp32(page) => page.finish(out),
            State::Alp64(page) => page.finish(out),
        }
    }
}
