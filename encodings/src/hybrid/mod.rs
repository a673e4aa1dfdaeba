//! The hybrid of run-length encoding and bit packing that stores levels, keys and booleans.
//!
//! ```
//! use parqodec_encodings::hybrid;
//!
//! let mut runs = Vec::new();
//! hybrid::encode(&[0_u8, 1, 2, 3, 4, 5, 6, 7], 3, &mut runs)?;
//! assert_eq!(runs, [0b11, 0b1000_1000, 0b1100_0110, 0b1111_1010]);
//!
//! let mut decoder = hybrid::Decoder::new(runs.into(), 3)?;
//! let mut values = [0_u32; 3];
//! decoder.skip(5)?;
//! decoder.read(&mut values)?;
//! assert_eq!(values, [5, 6, 7]);
//! # Ok::<(), parqodec_encodings::Error>(())
//! ```

mod decode;
mod encode;

pub use crate::kernels::Lane;
pub use decode::Decoder;
pub(crate) use decode::split_prefixed;
pub use encode::encode;
pub(crate) use encode::{encode_fitting, with_length_prefix};

/// The bit width that values up to `max` need.
pub fn bit_width(max: u32) -> u8 {
    (u32::BITS - max.leading_zeros()) as u8
}

fn check_width(width: u8, max: u32) -> crate::Result<()> {
    match u32::from(width) <= max {
        true => Ok(()),
        false => Err(crate::Error::too_large(
            "the bit width",
            width.into(),
            max.into(),
        )),
    }
}
