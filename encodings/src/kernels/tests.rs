//! Every kernel, at every level that this CPU has, against a plain version.

mod alp;
mod marks;

use super::*;
use crate::arena::Arena;
use crate::{
    ByteArrays, Decoder, Encoding, Error, FixedArraysRef, ValueType, Values, extremes, hybrid,
    levels,
};

/// Sizes around the edges of steps and vectors.
const SIZES: [usize; 14] = [0, 1, 7, 8, 9, 31, 32, 33, 63, 64, 65, 100, 257, 1000];

fn at_every_level(test: impl Fn()) {
    for_each_simd_level(|name| {
        println!("level {name}");
        test();
    });
}

/// Seeded numbers of `width` bits.
fn numbers(count: usize, width: u8) -> Vec<u64> {
    let mut state = 0x9e37_79b9_7f4a_7c15 ^ (count as u64) << 8 ^ u64::from(width);
    let mut next = move || {
        state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        (state ^ state >> 29).unbounded_shr(64 - u32::from(width))
    };
    (0..count).map(|_| next()).collect()
}

fn lanes<T: Lane>(count: usize, width: u8) -> Vec<T> {
    let numbers = numbers(count, width).into_iter();
    numbers.map(|n| T::truncate(n as u32)).collect()
}

fn pack_bit_by_bit(values: &[u64], width: u8) -> Vec<u8> {
    let width = usize::from(width);
    let mut bytes = vec![0; (values.len() * width).div_ceil(8)];
    for bit in 0..values.len() * width {
        bytes[bit / 8] |= ((values[bit / width] >> (bit % width)) as u8 & 1) << (bit % 8);
    }
    bytes
}

fn check_packing<T: Lane + std::fmt::Debug>() {
    for (width, count) in (0..=T::BITS as u8).flat_map(|w| SIZES.map(|n| (w, n))) {
        let values = lanes::<T>(count, width);
        let expected = pack_bit_by_bit(&numbers(count, width), width);
        let mut packed = vec![0xff; expected.len() + PACK_SLACK];
        let mut unpacked = vec![T::default(); count];
        with_simd!(simd => {
            pack(simd, &values, width, &mut packed);
            unpack(&T::Unpacker::new(simd, width), width, &expected, 0, count, &mut unpacked);
        });
        assert_eq!(packed[..expected.len()], expected, "{count} x {width} bits");
        assert_eq!(unpacked, values, "{count} x {width} bits");
    }
}

#[test]
fn packing() {
    at_every_level(check_packing::<u8>);
    at_every_level(check_packing::<u16>);
    at_every_level(check_packing::<u32>);
}

#[test]
fn wide_packing() {
    for width in 0..=64 {
        let values: [u64; STEP] = numbers(STEP, width).try_into().unwrap();
        let expected = pack_bit_by_bit(&values, width);
        let mut packed = [0; 8 * STEP + PACK_SLACK];
        pack_wide(&values, width, &mut packed);
        assert_eq!(packed[..expected.len()], expected);
        let extracted = (0..STEP).map(|i| extract(&expected, i * usize::from(width), width));
        assert!(extracted.eq(values));
    }
}

#[test]
fn runs_are_found_wherever_they_start() {
    fn check<T: Lane + std::fmt::Debug>() {
        for start in 0..70 {
            let mut values: Vec<T> = (0..start).map(|i| T::truncate(i % 2)).collect();
            values.extend([T::truncate(9); 500]);
            let mut runs = Vec::new();
            hybrid::encode(&values, 4, &mut runs).unwrap();
            let groups = start.div_ceil(8) as usize;
            assert_eq!(runs.len(), groups.min(1) + 4 * groups + 3, "from {start}");
            let mut decoded = vec![T::default(); values.len()];
            let mut decoder = hybrid::Decoder::new(runs.into(), 4).unwrap();
            decoder.read(&mut decoded).unwrap();
            assert_eq!(decoded, values);
        }
    }
    at_every_level(check::<u8>);
    at_every_level(check::<u16>);
    at_every_level(check::<u32>);
}

#[test]
fn counting_levels() {
    at_every_level(|| {
        assert_eq!(levels::count(&[1; 20_000], 1), 20_000);
        for size in SIZES {
            let bytes = lanes::<u8>(size, 2);
            let zeros: Vec<_> = (0..size).filter(|&i| bytes[i] == 0).collect();
            assert_eq!(levels::count(&bytes, 0), zeros.len());
            assert_eq!(
                levels::max(&bytes),
                bytes.iter().copied().max().unwrap_or(0)
            );
            for row in 0..zeros.len() + 2 {
                let expected = zeros.get(row).copied().ok_or(zeros.len());
                assert_eq!(levels::find_row(&bytes, row), expected);
            }
            let mut mask = bitvec::bitvec![u64, bitvec::order::Lsb0; 1; 3];
            levels::mask(&bytes, 2, &mut mask);
            let expected = [true; 3].into_iter().chain(bytes.iter().map(|&b| b >= 2));
            assert!(mask.iter().by_vals().eq(expected));
            let mut back = Vec::new();
            with_simd!(simd => bytes_from_bits(simd, mask.as_raw_slice(), &mut back));
            assert!(
                mask.iter()
                    .by_vals()
                    .zip(back)
                    .all(|(a, b)| u8::from(a) == b)
            );
        }
    });
}

#[test]
fn prefix_sums() {
    at_every_level(|| {
        let deltas: [u32; STEP] = lanes(STEP, 32).try_into().unwrap();
        let (mut narrow, mut wide) = ([0; STEP], [0; STEP]);
        with_simd!(simd => prefix_sum_32(simd, &deltas, u32::MAX, 7, &mut narrow));
        prefix_sum_64(&deltas, u64::MAX, 7, &mut wide);
        let mut sum = 7;
        for i in 0..STEP {
            sum += u64::from(deltas[i]) - 1;
            assert_eq!((narrow[i], wide[i]), (sum as u32, sum));
        }
    });
}

#[test]
fn transposition() {
    at_every_level(|| {
        for (width, count) in (1..=17).flat_map(|w| SIZES.map(|n| (w, n))) {
            let values = lanes::<u8>(width * count, 8);
            let stream_byte = |at| values[at % count * width + at / count];
            let expected: Vec<_> = (0..values.len()).map(stream_byte).collect();
            let first = count / 3;
            let mut streams = vec![0; values.len()];
            let mut joined = vec![0; (count - first) * width];
            with_simd!(simd => {
                split_streams(simd, &values, width, &mut streams);
                join_streams(simd, &expected, width, first, &mut joined);
            });
            assert_eq!(streams, expected);
            assert_eq!(joined, values[first * width..]);
        }
    });
}

#[test]
fn lookups() {
    fn check(value_type: ValueType, known: usize, width: u8, count: usize) {
        let mut entries = Values::new(value_type);
        entries.extend_from_plain(&lanes::<u8>(known * value_type.slot_size(), 6));
        let mut keys: Vec<_> = lanes::<u32>(count, 32)
            .iter()
            .map(|key| key % known as u32)
            .collect();
        keys.extend(vec![0; if width == 7 { 5000 } else { 40 }]);
        let read = |keys: &[u32], entries: &Values| {
            let mut page = vec![width];
            hybrid::encode(keys, width, &mut page).unwrap();
            let mut decoder = Decoder::with_dictionary(entries.clone().into(), page.into())?;
            let mut out = Values::new(value_type);
            decoder.read(3, &mut out)?;
            decoder.read(keys.len() - 3, &mut out).map(|()| out)
        };
        let expected = keys.iter().map(|&key| entries.get(key as usize).unwrap());
        assert!(read(&keys, &entries).unwrap().as_ref().iter().eq(expected));

        for at in [count / 2, count + 20] {
            let mut keys = keys.clone();
            keys[at] = known as u32;
            let (key, entries) = (keys[at], known);
            assert_eq!(
                read(&keys, &entries_of(value_type, known)),
                Err(Error::KeyOutOfRange { key, entries })
            );
        }
    }
    fn entries_of(value_type: ValueType, count: usize) -> Values {
        let mut entries = Values::new(value_type);
        entries.grow(count);
        entries
    }
    use ValueType::{Fixed, Int32, Int64, Int96};
    at_every_level(|| {
        for value_type in [
            Int32,
            Int64,
            Int96,
            Fixed(1),
            Fixed(7),
            Fixed(8),
            Fixed(16),
            Fixed(17),
            Fixed(200),
        ] {
            for (width, count) in (1..=32).zip(SIZES.into_iter().cycle().skip(9)) {
                check(
                    value_type,
                    ((1_u64 << width) - 1).min(300) as usize,
                    width,
                    count + 60,
                );
            }
        }
    });
}

#[test]
fn prefix_expansion() {
    at_every_level(|| {
        for (longest, from) in [10, 32, 64, 127, 300]
            .into_iter()
            .flat_map(|n| [(n, 0), (n, 400)])
        {
            let suffixes = lanes::<u8>(from + 100 * longest, 8);
            let previous = vec![7; longest];
            let (mut prefixes, mut lengths) = (Vec::new(), Vec::new());
            let (mut value, mut expected, mut at) = (previous.clone(), Vec::<u8>::new(), from);
            for number in numbers(100, 32) {
                value.truncate(number as usize % (longest + 1));
                prefixes.push(value.len() as u32);
                let added = (number >> 16) as usize % (longest + 1 - value.len());
                value.extend(&suffixes[at..at + added]);
                lengths.push(value.len() as u32);
                expected.extend(&value);
                at += added;
            }
            let mut out = vec![0_u8; expected.len() + Arena::SLACK];
            expand_prefixes(
                &previous,
                &prefixes,
                &lengths,
                (&suffixes[..at], from),
                &mut out,
            );
            assert_eq!(out[..expected.len()], expected);
        }
    });
}

#[test]
fn windows_equal_slices() {
    let data = lanes::<u8>(20, 8);
    for (size, at) in (0..=20).flat_map(|size| (0..25).map(move |at| (size, at))) {
        let expected = data[..size].get(at..).and_then(<[u8]>::first_chunk::<8>);
        assert_eq!(window(&data[..size], at), expected);
    }
    assert_eq!(window::<8>(&data, usize::MAX), None);
}

#[test]
fn views_equal_those_made_one_by_one() {
    at_every_level(|| {
        let lengths: Vec<_> = (0..40).chain([0, 300, 12, 0]).collect();
        let bytes = lanes::<u8>(lengths.iter().sum::<u32>() as usize, 8);
        let (mut rest, mut plain, mut expected) = (&bytes[..], Vec::new(), ByteArrays::new());
        for length in &lengths {
            let value = rest.split_off(..*length as usize).unwrap();
            plain.extend([&length.to_le_bytes(), value].concat());
            expected.push(value).unwrap();
        }
        let mut made = [ByteArrays::new(), ByteArrays::new()];
        made[0].share(&[bytes.clone().into()]);
        made[1].share(&[plain.clone().into()]);
        let end = with_simd!(simd => {
            contiguous_views(simd, &bytes, 0, 0, &lengths, &mut made[0].views);
            let mut walk = PlainWalk::new(simd, &plain, 0, 0);
            walk.append(lengths.len(), &mut made[1].views);
            walk.bytes_left()
        });
        assert_eq!(end, Some(0));
        for made in made {
            assert_eq!(made, expected);
            assert_eq!(made.views[..13], expected.views[..13]);
        }
        for size in SIZES {
            let mut text = lanes::<u8>(size, 7);
            assert!(with_simd!(simd => is_ascii(simd, &text)));
            text.insert(size * 9 / 10, 0x80);
            assert!(!with_simd!(simd => is_ascii(simd, &text)));
        }
    });
}

#[test]
fn paired_walks_are_not_fooled_by_values_that_look_like_lengths() {
    at_every_level(|| {
        for bytes in [
            &b"abcdefghijklmnopqrstuvwx"[..],
            b"a\x02\0\0\0bc\x01\0\0\0d\x09\0\0\0efghijkl",
        ] {
            let (mut page, mut expected) = (Vec::new(), ByteArrays::new());
            for length in numbers(5000, 8).iter().map(|&number| number as usize % 25) {
                page.extend([&(length as u32).to_le_bytes(), &bytes[..length]].concat());
                expected.push(&bytes[..length]).unwrap();
            }
            let read = |page: &[u8]| {
                let mut decoder =
                    Decoder::new(Encoding::Plain, ValueType::Text, page.to_vec().into())?;
                let mut values = Values::new(ValueType::Text);
                decoder.read(2000, &mut values)?;
                decoder.read(3000, &mut values).map(|()| values)
            };
            assert_eq!(read(&page), Ok(Values::ByteArray(expected)));
            assert!((1..40).all(|cut| read(&page[..page.len() - cut * cut * 10]).is_err()));
        }
    });
}

#[test]
fn appending_equals_extending() {
    let (mut appended, mut extended) = (vec![1], vec![1]);
    for size in SIZES {
        append_with(&mut appended, size, |index| index * 3);
        extended.extend((0..size).map(|index| index * 3));
    }
    assert_eq!(appended, extended);
}

#[test]
fn extreme_values() {
    fn naive<T: Copy + Ord>(values: impl Iterator<Item = T> + Clone) -> Option<(T, T)> {
        values.clone().min().zip(values.max())
    }
    at_every_level(|| {
        for size in SIZES {
            let signed: Vec<_> = numbers(size, 64)
                .into_iter()
                .map(u64::cast_signed)
                .collect();
            assert_eq!(extremes::integers(&signed), naive(signed.iter().copied()));

            let float = |&n: &i64| if n % 3 == 0 { f64::NAN } else { n as f64 };
            let kept = signed.iter().copied().filter(|n| n % 3 != 0);
            let expected = naive(kept.clone()).map(|(min, max)| (min as f64, max as f64));
            let floats: Vec<_> = signed.iter().map(float).collect();
            assert_eq!(extremes::floats(&floats), (expected, size - kept.count()));

            // Few distinct bytes, so that prefixes tie.
            let bytes: Vec<_> = lanes::<u8>(size * 20, 1).iter().map(|b| b * 200).collect();
            for start in ["", "http", "https://www.", "https://www.example."] {
                let mut arrays = ByteArrays::new();
                for (value, length) in bytes.chunks(20).zip(numbers(size, 8)) {
                    let value = [start.as_bytes(), &value[..length as usize % 21]].concat();
                    arrays.push(value).unwrap();
                }
                assert_eq!(extremes::byte_arrays(arrays.as_ref()), naive(arrays.iter()));
            }

            for width in [1, 2, 5, 10, 20] {
                let fixed = FixedArraysRef::new(width, &bytes).unwrap();
                assert_eq!(extremes::fixed_arrays(fixed, false), naive(fixed.iter()));
                let expected = naive(fixed.iter().map(|value| (value[0].cast_signed(), value)));
                let expected = expected.map(|(min, max)| (min.1, max.1));
                assert_eq!(extremes::fixed_arrays(fixed, true), expected);
            }
        }
    });
}
