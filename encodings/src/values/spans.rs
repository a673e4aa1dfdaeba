//! Many values that are parts of one text.

use crate::kernels::{append_with, load_padded};
use crate::{ByteArrays, Error, Result, View};

/// For each length up to the first that is not inline, the bytes of a view that its value fills.
const FILLED: [u128; View::INLINE + 2] = {
    let mut masks = [u128::MAX; View::INLINE + 2];
    let mut length = 0;
    while length < View::INLINE {
        masks[length] = u128::MAX >> (8 * (View::INLINE - length));
        length += 1;
    }
    masks
};

impl ByteArrays {
    /// Appends a copy of each of the parts of `text` that `spans` give as a start and a length.
    /// It is quicker than [`push_str`](Self::push_str) for each.
    ///
    /// Fails, and appends nothing, if a span is out of range or cuts a character.
    pub fn extend_from_spans(&mut self, text: &str, spans: &[[u32; 2]]) -> Result<()> {
        super::byte_arrays::check_length(text.len() as u64)?;
        let (first, mut lengths, mut is_valid) = (self.len(), 0, true);
        append_with(&mut self.views, spans.len(), |index| {
            let [start, length] = spans[index].map(|number| number as usize);
            is_valid &= text.is_char_boundary(start);
            is_valid &= text.is_char_boundary(start.saturating_add(length));
            lengths = lengths.max(length);
            let head = u128::from_le_bytes(load_padded(text.as_bytes(), start)) << 32;
            let bits = head & FILLED[length.min(View::INLINE + 1)] | length as u128;
            View::from_bytes(bits.to_le_bytes())
        });
        if !is_valid {
            self.views.truncate(first);
            return Err(Error::InvalidUtf8);
        }
        if lengths > View::INLINE {
            for (index, &[start, _]) in (first..).zip(spans) {
                self.views[index] =
                    self.copy(self.views[index], &text.as_bytes()[start as usize..]);
            }
        }
        Ok(())
    }
}
