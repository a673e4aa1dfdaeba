use std::iter;

#[inline]
pub(super) fn write_integer(number: impl itoa::Integer, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Writes at least `WIDTH` digits, with zeros in front.
#[inline]
pub(super) fn write_padded<const WIDTH: usize>(number: u64, out: &mut Vec<u8>) {
    if number >= 10_u64.pow(WIDTH as u32) {
        return write_integer(number, out);
    }
    let (mut digits, mut rest) = ([0; WIDTH], number as u32);
    for digit in digits.iter_mut().rev() {
        *digit = b'0' + (rest % 10) as u8;
        rest /= 10;
    }
    out.extend_from_slice(&digits);
}

pub(super) fn write_zeros(count: usize, out: &mut Vec<u8>) {
    out.extend(iter::repeat_n(b'0', count));
}

#[inline]
pub(super) fn write_hex(bytes: &[u8], out: &mut Vec<u8>) {
    let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'a' - 10 };
    out.extend(bytes.iter().flat_map(|b| [digit(b >> 4), digit(b & 15)]));
}

pub(super) fn write_uuid(bytes: &[u8; 16], out: &mut Vec<u8>) {
    write_hex(&bytes[..4], out);
    for group in [4..6, 6..8, 8..10, 10..16] {
        out.push(b'-');
        write_hex(&bytes[group], out);
    }
}
