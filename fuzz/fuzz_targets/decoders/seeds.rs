//! A valid page of each kind and type.

use parqodec_encodings::{hybrid, levels};
use parqodec_fuzz::{piece, samples};

use crate::round_trip::{numbers, values_of};
use crate::{Kind, encode, kinds, value_type};

pub fn seeds() -> Vec<Vec<u8>> {
    let mut samples = samples(numbers());
    let mut seeds = Vec::new();
    for (number, kind) in (0..).zip(kinds()) {
        for code in [0, 1, 2, 3, 4, 5, 6, 7, 9, 23, 76, 148] {
            // Some decoders take another path after a full block.
            let few = samples.next().unwrap();
            let many = (0..1100).map(|n| n * n % 3).collect();
            for numbers in [few, many] {
                let Some((entries, page)) = pages(kind, code, &numbers) else {
                    continue;
                };
                let [low, high] = (numbers.len() as u16).to_le_bytes();
                let steps = [1, 2, 0, 8, 1, 70, if high > 3 { 254 } else { 2 }, 33];
                let head = [number, code, seeds.len() as u8, low, high];
                seeds.push([&head[..], &steps, &piece(&entries), &page].concat());
            }
        }
    }
    seeds.retain(|seed| seed.len() < 8192);
    seeds
}

fn pages(kind: Kind, code: u8, numbers: &[i64]) -> Option<(Vec<u8>, Vec<u8>)> {
    let of = value_type(code);
    let below = |end: i64| numbers.iter().map(move |n| n.rem_euclid(end));
    let levels = Vec::from_iter(below(i64::from(code) + 1).map(|n| n as u8));
    let mut page = Vec::new();
    match kind {
        Kind::Values(encoding) if !encoding.supports(of) => return None,
        Kind::Values(encoding) => return Some(encode(Some(encoding), of, &values_of(of, numbers))),
        Kind::Dictionary => return Some(encode(None, of, &values_of(of, numbers))),
        Kind::Hybrid => {
            let keys = Vec::from_iter(below(1 << (code % 64)).map(|n| n as u32));
            hybrid::encode(&keys, code % 64, &mut page).unwrap();
        }
        Kind::Levels => levels::encode(&levels, code, &mut page).unwrap(),
        Kind::PrefixedLevels => levels::encode_prefixed(&levels, code, &mut page).unwrap(),
        // Nothing writes this encoding, but any bits are levels.
        Kind::BitPackedLevels => page = levels,
    }
    Some((vec![], page))
}
