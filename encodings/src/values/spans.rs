//! Many values that are parts of one text.

use crate::kernels::{span_views, with_simd};
use crate::{ByteArrays, Error, Result, View};

impl ByteArrays {
    /// Appends a copy of each of the parts of `text` that `spans` give as a start and a length.
    /// It is quicker than [`push_str`](Self::push_str) for each.
    ///
    /// Fails, and appends nothing, if a span is out of range or cuts a character.
    #[doc(hidden)]
    pub fn extend_from_spans(&mut self, text: &str, spans: &[[u32; 2]]) -> Result<()> {
        super::byte_arrays::check_length(text.len() as u64)?;
        let first = self.len();
        let Some(longest) = with_simd!(simd => span_views(simd, text, spans, &mut self.views))
        else {
            self.views.truncate(first);
            return Err(Error::InvalidUtf8);
        };
        if longest > View::INLINE {
            for (index, &[start, _]) in (first..).zip(spans) {
                self.views[index] =
                    self.copy(self.views[index], &text.as_bytes()[start as usize..]);
            }
        }
        Ok(())
    }
}
