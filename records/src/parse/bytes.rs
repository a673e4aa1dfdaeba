/// The bytes of pairs of hex digits in either case.
pub(crate) fn parse_hex(digits: &[u8]) -> Option<Vec<u8>> {
    let (pairs, []) = digits.as_chunks() else {
        return None;
    };
    pairs.iter().map(|&[high, low]| byte(high, low)).collect()
}

/// 32 hex digits, with or without hyphens.
#[inline]
pub(crate) fn parse_uuid(text: &[u8]) -> Option<[u8; 16]> {
    let mut digits = text.iter().copied().filter(|&byte| byte != b'-');
    let mut uuid = [0; 16];
    for slot in &mut uuid {
        *slot = byte(digits.next()?, digits.next()?)?;
    }
    digits.next().is_none().then_some(uuid)
}

#[inline(always)]
fn byte(high: u8, low: u8) -> Option<u8> {
    // A table, because a branch between digits and letters cannot be predicted.
    static VALUES: [u8; 256] = {
        let (mut table, mut byte) = ([0xff; 256], 0);
        #[allow(clippy::indexing_slicing, reason = "this runs at compile time")]
        while byte < table.len() {
            if let Some(value) = (byte as u8 as char).to_digit(16) {
                table[byte] = value as u8;
            }
            byte += 1;
        }
        table
    };
    let (high, low) = (
        VALUES.get(usize::from(high))?,
        VALUES.get(usize::from(low))?,
    );
    (high | low < 16).then_some(high << 4 | low)
}
