//! One spelling for each value of a type.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

use parqodec::schema::{LogicalType, PhysicalType};
use parqodec_records::f16;

use crate::generate::Leaf;

/// `None` if `json` is no value of the leaf's type.
pub(super) fn form(leaf: &Leaf, json: &str) -> Option<String> {
    use {LogicalType as L, PhysicalType as P};
    let string = serde_json::from_str::<String>(json).ok();
    // A number may come as a string, which is how JavaScript keeps 64 bits.
    let numeral = string.as_deref().unwrap_or(json);
    Some(match (&leaf.logical, leaf.physical) {
        (Some(L::String | L::Enum | L::Json), _) => string?,
        (Some(L::Uuid), _) => string?.replace('-', "").to_ascii_lowercase(),
        (Some(L::Date), _) => string?.trim_start_matches('+').into(),
        (Some(L::Timestamp { .. }), _) => clock(&string?),
        // Few languages have a time of day with a zone, and an INT96 does not tell its zone.
        (Some(L::Time { .. }), _) | (_, P::Int96) => clock(&string?).trim_end_matches('Z').into(),
        (Some(L::Interval), _) => without_zeros(string?.strip_suffix('S')?).into(),
        (Some(L::Float16), _) => f16::from_f64(numeral.parse().ok()?).to_string(),
        (_, P::Float) => numeral.parse::<f32>().ok()?.to_string(),
        (_, P::Double) => numeral.parse::<f64>().ok()?.to_string(),
        (Some(L::Decimal { .. }), _) | (_, P::Int32 | P::Int64) => exact(numeral)?,
        (_, P::Boolean) => json.into(),
        (_, P::ByteArray | P::FixedLenByteArray(_)) => string?.to_ascii_lowercase(),
    })
}

/// Digits without zeros at either end, and an exponent.
pub(super) fn exact(numeral: &str) -> Option<String> {
    let (mantissa, exponent) = numeral.split_once(['e', 'E']).unwrap_or((numeral, "0"));
    let (sign, mantissa) = (mantissa.strip_prefix('-')).map_or(("", mantissa), |rest| ("-", rest));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = [whole, fraction].concat();
    if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let significant = all.trim_end_matches('0');
    let shift = (whole.len() as i64).checked_sub(significant.len() as i64)?;
    let exponent = exponent.parse::<i64>().ok()?.checked_add(shift)?;
    Some(match significant.trim_start_matches('0') {
        "" => "0".into(),
        digits => format!("{sign}{digits}e{exponent}"),
    })
}

/// A time or timestamp with `T`, with `Z` for UTC, and with no more digits than it needs.
fn clock(text: &str) -> String {
    let text = text.trim_start_matches('+').replace(' ', "T");
    let mut zones = ["Z", "+00:00", "+00"].into_iter();
    match zones.find_map(|zone| text.strip_suffix(zone)) {
        Some(time) => format!("{}Z", without_zeros(time)),
        None => without_zeros(&text).into(),
    }
}

fn without_zeros(text: &str) -> &str {
    match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.'),
        false => text,
    }
}
