//! Floats, each rounded once to the nearest of its own width. NaN and the infinities go by name,
//! in any case. A number beyond the greatest float is not one.

use std::cmp::Ordering::{Equal, Greater, Less};

use half::f16;

use super::Numeral;

#[inline]
pub(crate) fn parse_f64(text: &[u8]) -> Option<f64> {
    (fast_float2::parse(text).ok()).filter(|number: &f64| number.is_finite() || is_name(text))
}

#[inline]
pub(crate) fn parse_f32(text: &[u8]) -> Option<f32> {
    (fast_float2::parse(text).ok()).filter(|number: &f32| number.is_finite() || is_name(text))
}

/// `half` converts by way of `f32`, which would round twice more.
pub(crate) fn parse_f16(text: &[u8]) -> Option<f16> {
    let wide = parse_f64(text)?;
    if !wide.is_finite() {
        return Some(f16::from_f64(wide));
    }
    let power_of_two = f64::from_bits(wide.to_bits() & f64::INFINITY.to_bits());
    let gap = power_of_two.max(f16::MIN_POSITIVE.to_f64()) / 1024.0;
    let steps = wide / gap;
    // Only at a tie does it matter which way the double was rounded.
    let side = match steps.fract().abs() == 0.5 {
        true => exact(text)?.cmp(&exact(format!("{wide:.25}").as_bytes())?),
        false => Equal,
    };
    let steps = match side {
        Less => steps.floor(),
        Equal => steps.round_ties_even(),
        Greater => steps.ceil(),
    };
    Some(f16::from_f64(steps * gap)).filter(|half| half.is_finite())
}

/// Orders as the number does among ties, which have at most 25 digits after the point.
fn exact(text: &[u8]) -> Option<impl Ord + use<>> {
    let floor = Numeral::parse(text)?.floor(25, 40)?;
    Some((floor.integer, !floor.is_exact))
}

fn is_name(text: &[u8]) -> bool {
    text.last().is_some_and(u8::is_ascii_alphabetic)
}
