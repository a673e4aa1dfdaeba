//! The two parts of an INT96 timestamp.

pub(crate) const NANOS_PER_DAY: i64 = 86_400_000_000_000;

/// The Julian day, and the nanoseconds from its start.
pub(crate) fn parts([nanos @ .., a, b, c, d]: [u8; 12]) -> (i32, i64) {
    (i32::from_le_bytes([a, b, c, d]), i64::from_le_bytes(nanos))
}

/// The nanoseconds from 1970 of an INT96 timestamp.
pub fn int96_nanos(stored: [u8; 12]) -> i128 {
    const EPOCH: i128 = 2_440_588 * NANOS_PER_DAY as i128;
    const LOWEST_MICROS: i128 = i64::MIN as i128 * 1000;
    let (day, nanos) = parts(stored);
    let julian = i128::from(day) * i128::from(NANOS_PER_DAY) + i128::from(nanos);
    // Spark adds the epoch in 64-bit microseconds, so its last 6,700 years wrap around to just
    // before its first.
    match (LOWEST_MICROS..LOWEST_MICROS + EPOCH).contains(&julian) {
        true => julian - 2 * LOWEST_MICROS - EPOCH,
        false => julian - EPOCH,
    }
}
