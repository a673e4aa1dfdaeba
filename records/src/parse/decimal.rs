//! Decimals in bytes.

use num_bigint::{BigInt, BigUint};

use super::{MOST_DIGITS, Numeral};

/// The unscaled integer in the fewest bytes of big-endian two's complement.
#[inline]
pub(super) fn shortest(bytes: &[u8; 16]) -> &[u8] {
    let integer = i128::from_be_bytes(*bytes);
    let spare_bits = (integer ^ (integer >> 127)).leading_zeros();
    let spare = spare_bits.saturating_sub(1) / 8;
    bytes.get(spare as usize..).unwrap_or_default()
}

/// The same for a decimal of any size, if it has at most `precision` digits.
#[cold]
pub(super) fn parse_wide(text: &[u8], precision: u32, scale: u32) -> Option<Vec<u8>> {
    let integer = match Numeral::parse(text) {
        Some(numeral) => {
            let floor = numeral.floor(scale, MOST_DIGITS.min(precision as usize));
            floor.filter(|floor| floor.is_exact)?.integer
        }
        None => parse_hexadecimal(text, precision, scale)?,
    };
    Some(integer.to_signed_bytes_be())
}

/// The form in which the longest decimals print, such as `-0x1f/1e2`.
fn parse_hexadecimal(text: &[u8], precision: u32, scale: u32) -> Option<BigInt> {
    let text = text.strip_suffix(format!("/1e{scale}").as_bytes())?;
    let (sign, digits) = text.split_at_checked(text.starts_with(b"-").into())?;
    let integer = BigInt::parse_bytes(&[sign, digits.strip_prefix(b"0x")?].concat(), 16)?;
    // A digit has over three bits, so the power is never much longer than the text.
    let fits = integer.bits() / 3 < precision.into()
        || *integer.magnitude() < BigUint::from(10_u8).pow(precision);
    fits.then_some(integer)
}
