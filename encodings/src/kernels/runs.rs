//! Short hybrid runs. Levels and sorted keys have one every few values, and then the work for each
//! run, not for each value, is what counts.

use fearless_simd::Simd;

use super::{Lane, STEP, Unpack, load_padded};

/// Decodes whole runs of up to two steps, from the header at `at`, for as long as there is slack in
/// `data` and `out`. Returns where it stopped in each. Anything unusual or wrong is left to the caller.
#[inline(always)]
pub(crate) fn short_runs<S: Simd, T: Lane>(
    unpacker: &T::Unpacker<S>,
    width: u8,
    data: &[u8],
    mut at: usize,
    out: &mut [T],
) -> (usize, usize) {
    let width = usize::from(width).min(T::BITS as usize);
    let (size, slack) = (width.div_ceil(8), 1 + 2 * size_of::<[T; STEP]>());
    let stored_bits = ((1_u64 << (8 * size)) - 1) as u32;
    let max = ((1_u64 << width) - 1) as u32;
    let (Some(last_at), Some(last_filled)) = (
        data.len().checked_sub(slack),
        out.len().checked_sub(2 * STEP),
    ) else {
        return (at, 0);
    };
    let mut filled = 0;
    while at <= last_at && filled <= last_filled {
        let run = &data[at..][..slack];
        let steps = out[filled..][..2 * STEP].as_chunks_mut::<STEP>().0;
        let (is_packed, length) = (run[0] & 1 == 1, usize::from(run[0] >> 1));
        if is_packed {
            if !(1..=2 * STEP / 8).contains(&length) {
                break;
            }
            unpacker.step(run, 1, &mut steps[0]);
            if length > STEP / 8 {
                unpacker.step(run, 1 + STEP / 8 * width, &mut steps[1]);
            }
            (at, filled) = (at + 1 + length * width, filled + 8 * length);
        } else {
            let value = u32::from_le_bytes(load_padded(run, 1)) & stored_bits;
            if !(1..2 * STEP).contains(&length) || value > max {
                break;
            }
            steps.fill([T::truncate(value); STEP]);
            (at, filled) = (at + 1 + size, filled + length);
        }
    }
    (at, filled)
}
