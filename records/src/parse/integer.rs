/// `true` or `false` in any case.
#[inline]
pub(crate) fn parse_bool(text: &[u8]) -> Option<bool> {
    let is_true = text.eq_ignore_ascii_case(b"true");
    (is_true || text.eq_ignore_ascii_case(b"false")).then_some(is_true)
}

/// Up to 19 digits, perhaps after a sign.
#[inline(always)]
pub(crate) fn parse_i64(text: &[u8]) -> Option<i64> {
    let (is_negative, digits) = split_sign(text);
    let magnitude = parse_digits(digits)?;
    match is_negative {
        true => 0_i64.checked_sub_unsigned(magnitude),
        false => magnitude.try_into().ok(),
    }
}

/// Whether `text` starts with a minus, and what follows its sign.
#[inline(always)]
pub(super) fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

/// From 1 to 19 digits, which cannot overflow.
#[inline(always)]
pub(super) fn parse_digits(digits: &[u8]) -> Option<u64> {
    if !(1..=19).contains(&digits.len()) {
        return None;
    }
    let (words, rest) = digits.as_chunks();
    let mut number = 0_u64;
    for &word in words {
        number = (number.wrapping_mul(100_000_000)).wrapping_add(eight_digits(word)?);
    }
    for byte in rest {
        let digit = Some(byte.wrapping_sub(b'0')).filter(|&digit| digit < 10)?;
        number = number.wrapping_mul(10).wrapping_add(digit.into());
    }
    Some(number)
}

#[inline(always)]
fn eight_digits(text: [u8; 8]) -> Option<u64> {
    digit_values(u64::from_le_bytes(text)).map(join_digits)
}

/// The number that the values of eight digits make.
#[inline(always)]
pub(crate) fn join_digits(digits: u64) -> u64 {
    // Each step joins neighbours into lanes of twice the width.
    let pairs = digit_pairs(digits) & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100).wrapping_add(pairs >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000).wrapping_add(fours >> 32) & 0xffff_ffff
}

/// The value of each character of a word, if all are digits.
#[inline(always)]
pub(super) fn digit_values(word: u64) -> Option<u64> {
    let (values, others) = classify(word);
    (others == 0).then_some(values)
}

/// The values of the digits that a word starts with, after zeros to make eight, and their count.
#[inline(always)]
pub(crate) fn leading_digits(word: u64) -> (u64, usize) {
    let (values, others) = classify(word);
    let count = others.trailing_zeros() / 8;
    let spare_bits = 64_u32.wrapping_sub(count << 3);
    (values.unbounded_shl(spare_bits), count as usize)
}

/// The characters as digits, and the top bit of the first that is none, and of some after it.
#[inline(always)]
fn classify(word: u64) -> (u64, u64) {
    let values = word ^ u64::from_le_bytes([b'0'; 8]);
    let beyond_nine = values | values.wrapping_add(u64::from_le_bytes([0x76; 8]));
    (values, beyond_nine & u64::from_le_bytes([0x80; 8]))
}

/// In each byte, the number that its digit makes with the next.
#[inline(always)]
pub(super) fn digit_pairs(digits: u64) -> u64 {
    digits.wrapping_mul(10).wrapping_add(digits >> 8)
}
