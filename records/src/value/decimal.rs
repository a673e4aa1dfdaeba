use num_bigint::BigInt;

use super::TextSink;
use super::digits::{POWERS, write_padded, write_unsigned};

/// The most zeros that are spelled out after the point. A scale can be two billion, and then one
/// stored byte would become gigabytes of text.
const MOST_ZEROS: usize = 1000;
/// The longest integer that is turned into decimal digits, which takes far more than linear time.
const MOST_BYTES: usize = 1024;

/// An integer of any size divided by ten to the power of a scale.
///
/// Its text has all the digits of the scale, such as `1.50`. If over a thousand of them would be
/// leading zeros, it has an exponent instead: `15e-2000`. An integer of more than 1,024 bytes is in
/// hexadecimal, followed by its divisor: `0x1f00…/1e2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decimal<'a> {
    unscaled: Unscaled<'a>,
    scale: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Unscaled<'a> {
    Small(i128),
    /// More than 16 significant bytes.
    Large(&'a [u8]),
}

impl<'a> Decimal<'a> {
    /// `unscaled` divided by ten to the power `scale`.
    #[inline]
    pub fn new(unscaled: i128, scale: u32) -> Self {
        let unscaled = Unscaled::Small(unscaled);
        Self { unscaled, scale }
    }

    /// The same for an integer in big-endian two's complement. `None` if there are no bytes.
    #[inline]
    pub fn from_be_bytes(mut bytes: &'a [u8], scale: u32) -> Option<Self> {
        let sign = bytes.first()?.cast_signed() >> 7;
        if bytes.len() <= size_of::<i64>() {
            let append = |high: i64, &byte: &u8| high << 8 | i64::from(byte);
            let narrow = bytes.iter().fold(sign.into(), append);
            return Some(Self::new(narrow.into(), scale));
        }
        while let [first, second, ..] = *bytes
            && bytes.len() > size_of::<i128>()
        {
            if first.cast_signed() != sign || second.cast_signed() >> 7 != sign {
                let unscaled = Unscaled::Large(bytes);
                return Some(Self { unscaled, scale });
            }
            bytes = &bytes[1..];
        }
        let append = |high: i128, &byte: &u8| high << 8 | i128::from(byte);
        Some(Self::new(bytes.iter().fold(sign.into(), append), scale))
    }

    /// The integer, if it fits.
    pub fn unscaled(self) -> Option<i128> {
        match self.unscaled {
            Unscaled::Small(unscaled) => Some(unscaled),
            Unscaled::Large(_) => None,
        }
    }

    /// The integer's bytes if it does not fit, and otherwise none.
    pub(crate) fn wide_bytes(self) -> &'a [u8] {
        match self.unscaled {
            Unscaled::Small(_) => &[],
            Unscaled::Large(bytes) => bytes,
        }
    }

    /// The digits after the point.
    pub fn scale(self) -> u32 {
        self.scale
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn write(self, out: &mut impl TextSink) {
        let (Unscaled::Small(unscaled), Some(divisor)) =
            (self.unscaled, POWERS.get(self.scale as usize))
        else {
            return self.write_wide(out);
        };
        let Ok(magnitude) = u64::try_from(unscaled.unsigned_abs()) else {
            return self.write_wide(out);
        };
        out.append_if(unscaled < 0, b'-');
        write_unsigned(magnitude / divisor, out);
        if self.scale > 0 {
            out.append(b".");
            write_padded(magnitude % divisor, self.scale as usize, out);
        }
    }

    /// For an integer or a divisor of more than 64 bits.
    #[inline(never)]
    fn write_wide(self, out: &mut impl TextSink) {
        let mut buffer = itoa::Buffer::new();
        let integer = match self.unscaled {
            Unscaled::Small(unscaled) => buffer.format(unscaled),
            Unscaled::Large(bytes) if bytes.len() > MOST_BYTES => {
                let integer = BigInt::from_signed_bytes_be(bytes);
                return out.append(format!("{integer:#x}/1e{}", self.scale).as_bytes());
            }
            Unscaled::Large(bytes) => &BigInt::from_signed_bytes_be(bytes).to_string(),
        };
        let (sign, digits) = (integer.as_bytes()).split_at(integer.starts_with('-').into());
        let scale = self.scale as usize;
        out.append(sign);
        match scale.checked_sub(digits.len()) {
            None if scale == 0 => out.append(digits),
            None => {
                let (whole, fraction) = digits.split_at(digits.len() - scale);
                out.append(whole);
                out.append(b".");
                out.append(fraction);
            }
            Some(zeros @ ..=MOST_ZEROS) => {
                out.append(b"0.");
                out.append(&[b'0'; MOST_ZEROS][..zeros]);
                out.append(digits);
            }
            Some(_) => {
                out.append(digits);
                out.append(b"e-");
                write_unsigned(self.scale.into(), out);
            }
        }
    }
}
