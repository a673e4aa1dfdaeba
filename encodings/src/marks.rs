//! Where some bytes stand in a text, such as the delimiters of CSV, and the numbers between them.
//!
//! ```
//! use parqodec_encodings::marks;
//!
//! let (mut masks, mut positions) = (Vec::new(), Vec::new());
//! marks::find(b"a,b\nc,d", *b",\n\r\"", &mut masks);
//! assert_eq!(masks, [[0b010_0010, 0b000_1000, 0, 0]]);
//! marks::positions(&[masks[0][0] | masks[0][1]], 100, &mut positions);
//! assert_eq!(positions, [101, 103, 105]);
//! ```

use crate::kernels::{self, with_simd};

/// For each 64 bytes of `text`, appends a mask for each of `bytes`, with a bit for each match.
pub fn find(text: &[u8], bytes: [u8; 4], masks: &mut Vec<[u64; 4]>) {
    with_simd!(simd => kernels::find_marks(simd, text, bytes, masks));
}

/// Appends the position of each set bit of `masks`, whose first bit is at `start`.
pub fn positions(masks: &[u64], start: u32, positions: &mut Vec<u32>) {
    with_simd!(_ => kernels::bit_positions(masks, start, positions));
}

/// A number as [`numerals`] found it.
#[derive(Clone, Copy, Debug)]
pub struct Numeral {
    pub(crate) unscaled: i64,
    /// All ones if there is no number.
    pub(crate) scale: u8,
}

impl Numeral {
    /// Its digits as one integer, and how many of them follow the decimal mark.
    #[inline(always)]
    pub fn get(self) -> Option<(i64, u8)> {
        (self.scale != u8::MAX).then_some((self.unscaled, self.scale))
    }
}

/// Appends the number in each of the parts of `text` that `spans` give as a start and a length.
///
/// Only the plainest are found: in up to 16 bytes, perhaps a minus, and then digits without a
/// leading zero, perhaps with `mark` between two of them. A negative zero is not.
pub fn numerals(text: &[u8], spans: &[[u32; 2]], mark: u8, numerals: &mut Vec<Numeral>) {
    with_simd!(simd => kernels::numerals(simd, text, spans, mark, numerals));
}
