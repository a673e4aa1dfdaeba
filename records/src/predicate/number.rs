//! Numbers of any size, placed exactly among a column's values.

use std::cmp::Ordering::{Equal, Greater, Less};

use half::f16;

use super::literal::Place;
use crate::LogicalValue;
use crate::parse::{Floor, MOST_DIGITS, Numeral, parse_f16};

/// Enough to be beyond every 64-bit integer, and few enough for an `i128`.
const INTEGER_DIGITS: usize = 30;

fn floor(text: &str, scale: u32, most: usize) -> Option<Floor> {
    Numeral::parse(text.as_bytes())?.floor(scale, most)
}

/// For an integer column, or a decimal in one.
pub(super) fn integer(text: &str, scale: u32) -> Option<Place> {
    let floor = floor(text, scale, INTEGER_DIGITS)?;
    Some(Place::new(
        i128::try_from(floor.integer).ok()?,
        floor.is_exact,
    ))
}

/// For a decimal in a byte array.
pub(super) fn wide_decimal(text: &str, precision: u32, scale: u32) -> Result<Place, &'static str> {
    let floor = floor(text, scale, MOST_DIGITS).ok_or("a number")?;
    match floor.is_clamped && precision as usize > MOST_DIGITS {
        true => Err("a number of at most 10,000 digits at its scale"),
        false => Ok(Place::new(
            floor.integer.to_signed_bytes_be(),
            floor.is_exact,
        )),
    }
}

/// For a float of `bits` bits. What a value prints as finds it. No other number is rounded.
pub(super) fn float(text: &str, bits: u8) -> Option<Place> {
    /// No float has more digits after the point.
    const PLACES: usize = 1074;
    let (nearest, printed) = match bits {
        16 => {
            let beyond = || text.parse().ok().map(f16::from_f64);
            let half = parse_f16(text.as_bytes()).or_else(beyond)?;
            (half.to_f64(), LogicalValue::Float16(half))
        }
        32 => (text
            .parse()
            .map(|x: f32| (x.into(), LogicalValue::Float(x))))
        .ok()?,
        _ => (text.parse().map(|x| (x, LogicalValue::Double(x)))).ok()?,
    };
    // These pairs order as the numbers do.
    let exact = |text: &str| {
        floor(text, PLACES as u32, MOST_DIGITS).map(|floor| (floor.integer, !floor.is_exact))
    };
    let Some(literal) = exact(text) else {
        // NaN or an infinity, by name.
        return Some(Place::At(nearest.into()));
    };
    let compare = |text: String| Some(literal.cmp(&exact(&text)?));
    // Other programs print a float as a double, in the fewest digits or in 17.
    let forms = [
        printed.to_string(),
        format!("{nearest:e}"),
        format!("{nearest:.16e}"),
    ];
    let side = match forms.into_iter().any(|form| compare(form) == Some(Equal)) {
        true => Equal,
        false if nearest.is_infinite() => 0_f64.total_cmp(&nearest),
        false => compare(format!("{nearest:.PLACES$}"))?,
    };
    Some(match side {
        Less => Place::After(nearest.next_down().into()),
        Equal => Place::At(nearest.into()),
        Greater => Place::After(nearest.into()),
    })
}
