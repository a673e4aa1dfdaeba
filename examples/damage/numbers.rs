//! Random numbers, and where the numbers are in encoded Thrift.

use std::ops::Range;

/// SplitMix64, so that a seed means the same everywhere and for ever.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// A number below `end`, or 0.
    pub(crate) fn below(&mut self, end: usize) -> usize {
        (self.next() % end.max(1) as u64) as usize
    }

    pub(crate) fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    /// A number to put in the place of `old`: near it, small, or at the edge of a type.
    pub(crate) fn instead_of(&mut self, old: i64) -> i64 {
        let nudge = self.below(3) as i64 - 1;
        match self.below(8) {
            0 | 1 => old.wrapping_add(self.below(17) as i64 - 8),
            2 | 3 => self.below(13) as i64 - 1,
            4 => old.wrapping_mul(self.below(1000) as i64),
            5 => (1_i64 << self.below(31)) + nudge,
            6 => (1_i64 << self.below(64)).wrapping_add(nudge),
            _ => [i32::MAX.into(), i32::MIN.into(), i64::MAX, -old.max(0)][self.below(4)],
        }
    }
}

pub(crate) fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

/// Replaces one integer, enum or length in the Thrift struct that `bytes` start with.
pub(crate) fn change_a_number(bytes: &mut Vec<u8>, random: &mut Random) {
    let mut walk = Walk {
        bytes,
        at: 0,
        numbers: Vec::new(),
    };
    walk.value(12, 0);
    if let Some((range, old, is_zigzag)) = random.pick(&walk.numbers).cloned() {
        let new = match is_zigzag {
            true => {
                let new = random.instead_of((old >> 1) as i64 ^ -((old & 1) as i64));
                new << 1 ^ new >> 63
            }
            false => random.instead_of(old as i64),
        };
        bytes.splice(range, varint(new as u64));
    }
}

/// Finds varints until the bytes end or make no sense.
struct Walk<'a> {
    bytes: &'a [u8],
    at: usize,
    numbers: Vec<(Range<usize>, u64, bool)>,
}

impl Walk<'_> {
    fn byte(&mut self) -> Option<u8> {
        let byte = *self.bytes.get(self.at)?;
        self.at += 1;
        Some(byte)
    }

    fn number(&mut self, is_zigzag: bool) -> Option<usize> {
        let (start, mut number) = (self.at, 0);
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
        }
        self.numbers.push((start..self.at, number, is_zigzag));
        Some(number as usize)
    }

    /// `wire` is a type code of the compact protocol.
    fn value(&mut self, wire: u8, depth: u8) -> Option<()> {
        match wire {
            _ if depth > 16 => return None,
            1 | 2 => {}
            3 => self.at = self.at.checked_add(1)?,
            4..=6 => drop(self.number(true)?),
            7 => self.at = self.at.checked_add(8)?,
            8 => self.at = self.number(false)?.checked_add(self.at)?,
            9 => {
                let header = self.byte()?;
                let length = match header >> 4 {
                    15 => self.number(false)?,
                    short => short.into(),
                };
                // A boolean in a list takes a byte.
                for _ in 0..length.min(self.bytes.len()) {
                    self.value((header & 15).max(3), depth + 1)?;
                }
            }
            12 => {
                while let header @ 1.. = self.byte()? {
                    if header < 16 {
                        self.number(true)?;
                    }
                    self.value(header & 15, depth + 1)?;
                }
            }
            _ => return None,
        }
        Some(())
    }
}
