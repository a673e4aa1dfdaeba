use half::f16;

/// Writes the fewest digits that read back as `number`, or the name of what is not a number.
#[inline]
pub(super) fn write_float<F: zmij::Float + Into<f64> + Copy>(number: F, out: &mut Vec<u8>) {
    let mut buffer = zmij::Buffer::new();
    let text = match number.into() {
        wide if wide.is_finite() => buffer.format_finite(number),
        f64::INFINITY => "Infinity",
        f64::NEG_INFINITY => "-Infinity",
        _ => "NaN",
    };
    out.extend_from_slice(text.as_bytes());
}

/// The number with the fewest decimal digits that rounds to `half`.
pub(super) fn shorten(half: f16) -> f64 {
    let exact = half.to_f64();
    if exact == 0.0 || !exact.is_finite() {
        return exact;
    }
    // Half-precision floats lie below 1e5, and no two are closer than 1e-8.
    let candidates = (-4..=8_i32).flat_map(|places| {
        let power = f64::from(10_u32.pow(places.unsigned_abs()));
        let (up, down) = if places < 0 {
            (1.0, power)
        } else {
            (power, 1.0)
        };
        let scaled = exact * up / down;
        let nearest = scaled.round_ties_even();
        // At a power of two, the gap to the next float is wider on one side.
        let other = nearest + (scaled - nearest).signum();
        [nearest, other].map(|digits| digits * down / up)
    });
    let mut fitting = candidates.filter(|&candidate| f16::from_f64(candidate) == half);
    fitting.next().unwrap_or(exact)
}
