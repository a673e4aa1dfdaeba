//! Random values through every encoding, read back in random pieces, and damaged.

use std::sync::Arc;

use parqodec_encodings::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Numbers in runs, of a random size in bits and either sign.
pub(crate) fn numbers() -> impl Strategy<Value = Vec<i64>> {
    let run = (any::<i64>(), prop_oneof![5 => Just(1), 1 => 1..70_usize]);
    (0..64_u32, vec(run, 0..80)).prop_map(|(shift, runs)| {
        let repeat = |(number, count): (i64, _)| std::iter::repeat_n(number >> shift, count);
        runs.into_iter().flat_map(repeat).collect()
    })
}

fn value_type() -> impl Strategy<Value = ValueType> {
    use ValueType::*;
    let simple = [Boolean, Int32, Int64, Int96, Float, Double, ByteArray, Text];
    prop_oneof![4 => prop::sample::select(simple.to_vec()), 1 => (1..20_usize).prop_map(Fixed)]
}

pub(crate) fn values_of(value_type: ValueType, numbers: &[i64]) -> Values {
    let bytes = |n: i64, length| {
        n.to_be_bytes()
            .into_iter()
            .cycle()
            .take(length)
            .collect::<Vec<_>>()
    };
    let mut values = Values::new(value_type);
    for &n in numbers {
        let length = n.unsigned_abs() as usize % 300 % if n % 7 == 0 { 300 } else { 20 };
        match &mut values {
            Values::Boolean(out) => out.push(n & 1 == 1),
            Values::Int32(out) => out.push(n as i32),
            Values::Int64(out) => out.push(n),
            Values::Int96(out) => out.push(bytes(n, 12).try_into().unwrap()),
            Values::Float(out) => out.push(n as f32),
            Values::Double(out) => out.push(n as f64),
            Values::ByteArray(out) if value_type == ValueType::Text => {
                let letters = bytes(n, length).into_iter().map(char::from);
                out.push_str(&letters.collect::<String>()).unwrap();
            }
            Values::ByteArray(out) => out.push(bytes(n, length)).unwrap(),
            Values::Fixed(out) => out.extend_from_slice(&bytes(n, out.width())).unwrap(),
            Values::Dictionary { .. } => unreachable!(),
        }
    }
    values
}

/// Makes a decoder for some bytes.
type Open = Box<dyn Fn(Vec<u8>) -> Result<Decoder, Error>>;

/// The values as a page of each encoding that their type allows, written in two parts.
fn pages(value_type: ValueType, values: &Values) -> Vec<(Vec<u8>, Open)> {
    let middle = values.len() / 3;
    let parts = [0..middle, middle..values.len()].map(|part| values.as_ref().slice(part).unwrap());
    let mut pages: Vec<(_, Open)> = Vec::new();
    for &encoding in Encoding::ALL.iter().filter(|e| e.supports(value_type)) {
        let mut encoder = Encoder::new(encoding, value_type).unwrap();
        // The page before must leave no trace.
        encoder.write(parts[1]).unwrap();
        encoder.finish_behind(&mut vec![0; middle]);
        parts.iter().for_each(|&part| encoder.write(part).unwrap());
        let (mut page, levels) = (vec![9; 40], vec![9; 40]);
        encoder.clone().finish(&mut page);
        assert_eq!(encoder.finish_behind(&mut levels.clone()), page);
        page.drain(..levels.len());
        pages.push((
            page,
            Box::new(move |page| Decoder::new(encoding, value_type, page.into())),
        ));
    }
    let (mut builder, mut keys, mut page) = (dictionary::Builder::new(value_type), vec![], vec![]);
    parts
        .iter()
        .for_each(|&part| builder.insert(part, &mut keys).unwrap());
    dictionary::encode_keys(&keys, &mut page);
    let entries = Arc::new(builder.entries().clone());
    let distinct: std::collections::HashSet<_> =
        values.as_ref().iter().map(|v| format!("{v:?}")).collect();
    assert_eq!(entries.len(), distinct.len());
    pages.push((
        page,
        Box::new(move |page| Decoder::with_dictionary(entries.clone(), page.into())),
    ));
    pages
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn reads_and_skips_give_back_what_was_written(
        value_type in value_type(),
        numbers in numbers(),
        steps in vec((0..3, 1..200_usize), 1..6),
    ) {
        let values = values_of(value_type, &numbers);
        for (page, open) in pages(value_type, &values) {
            let mut decoder = open(page).unwrap();
            let (mut actual, mut expected, mut at) = (Values::new(value_type), Vec::new(), 0);
            for &(action, size) in steps.iter().cycle() {
                let size = size.min(values.len() - at);
                match action {
                    0 => decoder.skip(size).unwrap(),
                    1 => decoder.read(size, &mut actual).unwrap(),
                    _ => decoder.read_keys(size, &mut actual).unwrap(),
                }
                if action > 0 {
                    expected.extend((at..at + size).map(|index| values.get(index).unwrap()));
                }
                at += size;
                if at == values.len() {
                    break;
                }
            }
            decoder.finish().unwrap();
            prop_assert_eq!(actual.as_ref().iter().collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn damage_gives_an_error_or_the_right_number_of_sound_values(
        value_type in value_type(),
        numbers in numbers(),
        damage in vec((any::<prop::sample::Index>(), any::<u8>(), any::<bool>()), 8),
    ) {
        let values = values_of(value_type, &numbers);
        for (page, open) in pages(value_type, &values).iter().filter(|page| !page.0.is_empty()) {
            for (round, (at, byte, cut)) in damage.iter().enumerate() {
                let mut page = page.clone();
                // Headers deserve more than their share.
                let at = at.index(if round % 2 == 0 { page.len().min(12) } else { page.len() });
                if *cut { page.truncate(at) } else { page[at] = *byte }
                let mut out = Values::new(value_type);
                let read = open(page).and_then(|mut decoder| decoder.read(values.len(), &mut out));
                prop_assert_eq!(out.as_ref().iter().count(), out.len());
                prop_assert!(read.is_err() || out.len() == values.len());
                if let (ValueType::Text, Values::ByteArray(texts)) = (value_type, &out) {
                    prop_assert!(texts.iter().all(|text| str::from_utf8(text).is_ok()));
                }
            }
        }
    }

    #[test]
    fn levels_come_back_with_their_count(numbers in numbers(), max in any::<u8>(), cut in 0..500_usize) {
        let level = |n: &i64| (n.unsigned_abs() % (u64::from(max) + 1)) as u8;
        let written: Vec<u8> = numbers.iter().map(level).collect();
        let mut page = Vec::new();
        levels::encode_prefixed(&written, max, &mut page).unwrap();
        let mut page = bytes::Bytes::from([page, b"rest".to_vec()].concat());
        let mut decoder = levels::Decoder::split_prefixed(&mut page, max).unwrap();
        prop_assert_eq!(&page[..], b"rest");

        let (skipped, kept) = written.split_at(cut.min(written.len()));
        let at_max = |levels: &[u8]| levels.iter().filter(|&&level| level == max).count();
        let mut read = Vec::new();
        prop_assert_eq!(decoder.skip(skipped.len()), Ok(at_max(skipped)));
        prop_assert_eq!(decoder.read(kept.len(), &mut read), Ok(at_max(kept)));
        prop_assert_eq!(read, kept);
    }
}

#[test]
fn long_inputs_cross_the_run_limit_intact() {
    let values: Vec<u8> = (0..2_200_003_u32)
        .map(|i| (i % 7 * (i / 1001 % 2)) as u8)
        .collect();
    let mut runs = Vec::new();
    hybrid::encode(&values, 3, &mut runs).unwrap();
    let mut decoded = vec![0; values.len()];
    hybrid::Decoder::new(runs.into(), 3)
        .unwrap()
        .read(&mut decoded)
        .unwrap();
    assert!(decoded == values);
}

#[test]
fn keys_stay_right_as_the_range_of_numbers_changes() {
    let drifting = (0..300_000).flat_map(|n| [n, -n / 2]);
    let wrapping = [i64::MAX, i64::MAX - 1, i64::MIN, i64::MIN + 1, 0, i64::MAX];
    for numbers in [drifting.collect(), wrapping.to_vec()] {
        let (mut builder, mut keys) = (dictionary::Builder::new(ValueType::Int64), Vec::new());
        for part in numbers.chunks(numbers.len().div_ceil(500)) {
            builder.insert(part, &mut keys).unwrap();
        }
        let Values::Int64(entries) = builder.entries() else {
            unreachable!()
        };
        assert!(keys.iter().map(|&key| &entries[key as usize]).eq(&numbers));
        assert_eq!(
            entries.len(),
            numbers
                .iter()
                .collect::<std::collections::HashSet<_>>()
                .len()
        );
    }
}

#[test]
fn equal_views_into_other_buffers_get_their_own_keys() {
    let (mut builder, mut keys) = (dictionary::Builder::new(ValueType::Text), Vec::new());
    let mut expected = Vec::new();
    // Every page has the same lengths, prefixes and offsets, so its views equal the last page's.
    for page in 0..40 {
        let words =
            Vec::from_iter((0..600).map(|n| format!("long value {:04}", page % 7 * 100 + n % 3)));
        let plain = words
            .iter()
            .flat_map(|word| [&15_u32.to_le_bytes(), word.as_bytes()].concat());
        let mut decoder = Decoder::new(Encoding::Plain, ValueType::Text, plain.collect()).unwrap();
        let mut values = Values::new(ValueType::Text);
        decoder.read(words.len(), &mut values).unwrap();
        for _ in 0..2 {
            builder.insert(&values, &mut keys).unwrap();
            expected.extend(words.clone());
        }
    }
    let entries = builder.entries();
    assert_eq!(entries.len(), 21);
    let values = ValuesRef::Dictionary {
        keys: &keys,
        entries,
    };
    assert!(
        values
            .iter()
            .eq(expected.iter().map(|word| Value::Bytes(word.as_bytes())))
    );
}
