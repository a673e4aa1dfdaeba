use bytemuck::{bytes_of, cast_slice};

use super::search::Search;
use super::trial::{Sample, Trial, VECTOR};
use crate::kernels::{Float, Frame, PACK_SLACK, STEP, with_simd};
use crate::{Error, Result};

/// At ten bytes each, these still fit the 32-bit offsets.
const MAX_VALUES: usize = 1 << 28;

/// Encodes ALP.
#[derive(Clone, Debug, Default)]
pub(crate) struct Encoder<T> {
    values: Vec<T>,
}

impl<T: Float> Encoder<T> {
    pub(crate) fn write(&mut self, values: &[T]) -> Result<()> {
        let count = self.values.len() + values.len();
        if count > MAX_VALUES {
            let what = "the number of values in an ALP page";
            return Err(Error::too_large(what, count as u64, MAX_VALUES as u64));
        }
        self.values.extend_from_slice(values);
        Ok(())
    }

    pub(crate) fn finish(&mut self, out: &mut Vec<u8>) {
        let count = self.values.len();
        out.extend_from_slice(&[0, 0, VECTOR.ilog2() as u8]);
        out.extend_from_slice(&(count as u32).to_le_bytes());
        let offsets = out.len();
        out.resize(offsets + 4 * count.div_ceil(VECTOR), 0);

        self.values.resize(count.next_multiple_of(8), T::NAN);
        let mut search = Search::new(count.min(VECTOR));
        for (index, values) in self.values.chunks(VECTOR).enumerate() {
            let offset = (out.len() - offsets) as u32;
            out[offsets + 4 * index..][..4].copy_from_slice(&offset.to_le_bytes());
            let vector = Sample {
                groups: values.as_chunks().0,
                count: VECTOR.min(count - index * VECTOR),
            };
            append_vector(&values[..vector.count], search.choose(vector), out);
        }
        self.values.clear();
    }
}

fn append_vector<T: Float>(values: &[T], trial: &Trial<T>, out: &mut Vec<u8>) {
    let Frame {
        scale,
        reference,
        width,
    } = trial.frame;
    out.extend_from_slice(&[scale.exponent, scale.factor]);
    out.extend_from_slice(&(trial.exceptions as u16).to_le_bytes());
    out.extend_from_slice(&reference.to_le_bytes()[..size_of::<T>()]);
    out.push(width);
    if width > 0 {
        append_integers(&trial.integers[..values.len()], trial.min, width, out);
    }
    if trial.exceptions == values.len() {
        out.extend((0..values.len() as u16).flat_map(u16::to_le_bytes));
        out.extend_from_slice(cast_slice(values));
    } else if trial.exceptions > 0 {
        let start = out.len();
        out.resize(start + trial.exceptions * (2 + size_of::<T>()), 0);
        let (positions, exceptions) = out[start..].split_at_mut(2 * trial.exceptions);
        let exceptions = exceptions.chunks_exact_mut(size_of::<T>());
        let (mut word, mut bits) = (0, !trial.exact[0]);
        for (position, exception) in positions.as_chunks_mut().0.iter_mut().zip(exceptions) {
            while bits == 0 {
                word += 1;
                bits = !trial.exact[word];
            }
            let index = 64 * word + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            *position = (index as u16).to_le_bytes();
            exception.copy_from_slice(bytes_of(&values[index]));
        }
    }
}

fn append_integers<T: Float>(integers: &[T], min: T, width: u8, out: &mut Vec<u8>) {
    let (steps, tail) = integers.as_chunks();
    let mut last = [min; STEP];
    last[..tail.len()].copy_from_slice(tail);
    let (start, step_size) = (out.len(), STEP / 8 * usize::from(width));
    out.resize(start + (steps.len() + 1) * step_size + PACK_SLACK, 0);
    let packed = &mut out[start..];
    with_simd!(simd => for index in 0..integers.len().div_ceil(STEP) {
        let step = steps.get(index).unwrap_or(&last);
        T::pack(simd, step, min, width, &mut packed[index * step_size..]);
    });
    out.truncate(start + (integers.len() * usize::from(width)).div_ceil(8));
}
