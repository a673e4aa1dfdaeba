//! The ALP kernels against the specification's formulas, one value at a time.

use super::*;
use crate::Encoder;

macro_rules! checks {
    ($module:ident, $float:ty, $integer:ty) => {
        mod $module {
            use super::*;

            const BITS: u8 = <$integer>::BITS as u8;

            fn power(exponent: i32) -> $float {
                format!("1e{exponent}").parse().unwrap()
            }

            fn decode(integer: $integer, scale: Scale) -> $float {
                integer as $float * power(scale.factor.into()) * power(-i32::from(scale.exponent))
            }

            fn encode(value: $float, scale: Scale) -> Option<$integer> {
                let scaled = value * power((scale.exponent - scale.factor).into());
                let integer = <$integer>::try_from(scaled.round_ties_even() as i128).ok()?;
                let is_exact = decode(integer, scale).to_bits() == value.to_bits();
                (is_exact && integer != <$integer>::MIN).then_some(integer)
            }

            fn scale(seed: u8) -> Scale {
                let exponent = seed % <$float>::POWERS.len() as u8;
                let factor = seed / 3 % (exponent + 1);
                Scale { exponent, factor }
            }

            /// Decimals of `width` bits around zero, among values that have no integer.
            fn floats(count: usize, width: u8, scale: Scale) -> Vec<$float> {
                let limit = <$float>::LIMIT;
                let odd = [-0.0, <$float>::NAN, <$float>::INFINITY, <$float>::from_bits(1), limit, -limit];
                let signed = |number: u64| number.wrapping_sub((1 << (width.max(1) - 1)) - 1) as _;
                let numbers = numbers(count, width).into_iter();
                let mut values = Vec::from_iter(numbers.map(|n| decode(signed(n), scale)));
                (values.iter_mut().step_by(11).zip(odd)).for_each(|(value, odd)| *value = odd);
                values
            }

            #[test]
            fn unpacking() {
                let references = [0, -77, (1 << 52) - 1, 1 - (1 << 52), 1 << 52, i64::MAX, i32::MAX.into()];
                at_every_level(|| {
                    for (width, reference) in (0..=BITS).flat_map(|w| references.map(|r| (w, r))) {
                        let count = SIZES[usize::from(width) % 4 * 2 + 5];
                        let (deltas, scale) = (numbers(count, width), scale(width));
                        let (packed, mut out) = (pack_bit_by_bit(&deltas, width), Vec::new());
                        let frame = Frame { scale, reference, width };
                        with_simd!(simd => <$float>::unpack(simd, &packed, frame, count, &mut out));
                        let sum = |&delta: &u64| reference.wrapping_add_unsigned(delta) as _;
                        let expected = deltas.iter().map(|n| decode(sum(n), scale).to_bits());
                        assert!(out.iter().map(|n| n.to_bits()).eq(expected), "{frame:?}");
                    }
                });
            }

            fn check_packing(values: &[$float], scale: Scale) {
                let integers = Vec::from_iter(values.iter().map(|&value| encode(value, scale)));
                let stored = || integers.iter().flatten().copied();
                let (mut found, mut bits) = ([[0.0; 8]; 12], [0; 12]);
                let groups = values.as_chunks().0;
                let range = with_simd!(simd => scale_floats(simd, groups, scale, &mut found, &mut bits));
                let (Some(min), Some(max)) = (stored().min(), stored().max()) else {
                    return assert_eq!(range, None);
                };
                assert_eq!(range, Some((min as _, max as _)));
                for (index, integer) in integers.iter().enumerate() {
                    assert_eq!(bits[index / 8] >> (index % 8) & 1 == 1, integer.is_some());
                }

                let width = BITS - max.abs_diff(min).leading_zeros() as u8;
                let kept = integers.iter().flat_map(|integer| integer.or(stored().next()));
                let deltas = Vec::from_iter(kept.map(|integer| integer.abs_diff(min) as _));
                for (step, deltas) in found.as_flattened().as_chunks().0.iter().zip(deltas.chunks(STEP)) {
                    let (expected, mut packed) = (pack_bit_by_bit(deltas, width), [0xff; 8 * STEP + PACK_SLACK]);
                    with_simd!(simd => <$float>::pack(simd, step, min as _, width, &mut packed));
                    assert_eq!(packed[..expected.len()], expected, "{scale:?}, {width} bits");
                }
            }

            #[test]
            fn packing() {
                at_every_level(|| {
                    for width in 0..=BITS {
                        let values = floats(3 * STEP, width, scale(width));
                        for seed in [0, width, width + 1] {
                            check_packing(&values, scale(seed));
                        }
                    }
                });
            }

            #[test]
            fn all_levels_write_the_same_page() {
                let parts = (0..=BITS).step_by(8).map(|width| floats(700, width, scale(width)));
                let values = Vec::from_iter(parts.flatten());
                let values = crate::ValuesRef::from(&values[..]);
                let first = std::cell::OnceCell::new();
                at_every_level(|| {
                    let mut encoder = Encoder::new(Encoding::Alp, values.value_type()).unwrap();
                    let mut page = Vec::new();
                    encoder.write(values).unwrap();
                    encoder.finish(&mut page);
                    assert!(*first.get_or_init(|| page.clone()) == page);
                });
            }
        }
    };
}

checks!(float, f32, i32);
checks!(double, f64, i64);
