//! Where some bytes stand in a text, such as the delimiters of CSV.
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
