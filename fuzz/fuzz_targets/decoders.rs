//! Every decoder, in reads and skips at every SIMD level, against a plain version. What is read is
//! then encoded again.
//!
//! The input is a [`Case`].
#![cfg_attr(fuzzing, no_main)]

#[path = "decoders/plain.rs"]
mod plain;
#[allow(unused)]
#[path = "../../encodings/tests/round_trip.rs"]
mod round_trip;
#[path = "decoders/seeds.rs"]
mod seeds;

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use parqodec_encodings::*;
use parqodec_fuzz::{take, take_piece};
use plain::Slot;

parqodec_fuzz::target!(check, seeds::seeds);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Hybrid,
    Levels,
    PrefixedLevels,
    BitPackedLevels,
    Dictionary,
    Values(Encoding),
}

fn kinds() -> impl Iterator<Item = Kind> + Clone {
    use Kind::*;
    let others = [Hybrid, Levels, PrefixedLevels, BitPackedLevels, Dictionary];
    let encodings = Encoding::ALL.iter().copied().map(Values);
    others.into_iter().chain(encodings)
}

fn value_type(code: u8) -> ValueType {
    use ValueType::*;
    let simple = [Boolean, Int32, Int64, Int96, Float, Double, ByteArray, Text];
    let code = usize::from(code % 64);
    simple.get(code).copied().unwrap_or_else(|| Fixed(code - 7))
}

struct Case<'a> {
    kind: Kind,
    /// The type of the values, the bit width or the maximum level.
    code: u8,
    /// The encoding to write the values in, whether reads ask for memory (64), and whether the
    /// page comes twice (128).
    flags: u8,
    count: usize,
    /// An action and a size for each step, repeated until `count` values have passed.
    steps: [u8; 8],
    /// A dictionary page.
    entries: &'a [u8],
    data: Bytes,
}

fn check(mut input: &[u8]) {
    let [kind, code, flags] = take(&mut input);
    let case = Case {
        kind: kinds().cycle().nth(kind.into()).unwrap(),
        code,
        flags,
        count: usize::from(u16::from_le_bytes(take(&mut input)) % 4200),
        steps: take(&mut input),
        entries: take_piece(&mut input),
        data: Bytes::copy_from_slice(input),
    };
    match case.kind {
        Kind::Hybrid if code < 64 => check_hybrid::<u8>(&case),
        Kind::Hybrid if code < 128 => check_hybrid::<u16>(&case),
        Kind::Hybrid => check_hybrid::<u32>(&case),
        Kind::Dictionary => check_dictionary(&case),
        Kind::Values(encoding) => check_encoding(&case, encoding),
        _ => check_levels(&case),
    }
}

const SKIP: u8 = 0;
const READ_KEYS: u8 = 1;

impl Case<'_> {
    fn steps(&self) -> impl Iterator<Item = (u8, Range<usize>)> {
        let steps = self.steps.as_chunks().0.iter().cycle();
        steps.scan(0, |at, &[action, size]| {
            let size = usize::from(action / 4) * 256 + usize::from(size) + 1;
            let start = std::mem::replace(at, self.count.min(*at + size));
            (start < self.count).then_some((action % 4, start..*at))
        })
    }
}

fn check_hybrid<T: hybrid::Lane>(case: &Case) {
    let width = case.code % 64 % (T::BITS as u8 + 1);
    let expected = plain::hybrid(&case.data, width, case.count);
    for_each_simd_level(|level| {
        let mut decoder = hybrid::Decoder::new(case.data.clone(), width).unwrap();
        for (action, range) in case.steps() {
            let mut out = vec![T::default(); range.len()];
            let result = match action {
                SKIP => decoder.skip(range.len()),
                _ => decoder.read(&mut out),
            };
            let Some(expected) = expected.get(range) else {
                return assert!(result.is_err(), "{level}");
            };
            result.expect(level);
            if action != SKIP {
                let mut runs = Vec::new();
                hybrid::encode(&out, width, &mut runs).unwrap();
                assert_eq!(plain::hybrid(&runs, width, out.len()), expected, "{level}");
                assert!(
                    out.into_iter().map(T::into).eq(expected.to_vec()),
                    "{level}"
                );
            }
        }
    });
}

fn check_levels(case: &Case) {
    let (max, width) = (case.code, hybrid::bit_width(case.code.into()));
    let runs = match case.kind {
        Kind::PrefixedLevels => plain::prefixed(&mut &case.data[..]).unwrap_or_default(),
        _ => &case.data,
    };
    let expected = match case.kind {
        Kind::BitPackedLevels => plain::bit_packed(runs, width, case.count),
        _ => plain::hybrid(runs, width, case.count),
    };
    let expected = expected.into_iter().map(|level| level as u8);
    let expected = Vec::from_iter(expected.take_while(|&level| level <= max));
    for_each_simd_level(|level| {
        let mut page = case.data.clone();
        let Ok(mut decoder) = (match case.kind {
            Kind::PrefixedLevels => levels::Decoder::split_prefixed(&mut page, max),
            Kind::BitPackedLevels => levels::Decoder::split_bit_packed(&mut page, max, case.count),
            _ => Ok(levels::Decoder::new(page, max)),
        }) else {
            return assert_eq!(expected, []);
        };
        let mut out = Vec::new();
        for (action, range) in case.steps() {
            let start = out.len();
            let at_max = match action {
                SKIP => decoder.skip(range.len()),
                _ => decoder.read(range.len(), &mut out),
            };
            let Some(expected) = expected.get(range) else {
                return assert!(at_max.is_err(), "{level}");
            };
            let count = expected.iter().filter(|&&level| level == max).count();
            assert_eq!(at_max, Ok(count), "{level}");
            assert!(action == SKIP || out[start..] == *expected, "{level}");
            let rows = Vec::from_iter((0..expected.len()).filter(|&at| expected[at] == 0));
            let row = usize::from(case.flags);
            let place = rows.get(row).copied().ok_or(rows.len());
            assert_eq!(levels::find_row(expected, row), place, "{level}");
        }
    });
}

fn check_dictionary(case: &Case) {
    let value_type = value_type(case.code);
    let mut slots = plain::values(Encoding::Plain, value_type, case.entries, 600).unwrap();
    slots.truncate(slots.iter().take_while(|slot| slot.is_some()).count());
    let (page, mut entries) = (case.entries.to_vec().into(), Values::new(value_type));
    let mut decoder = Decoder::new(Encoding::Plain, value_type, page).unwrap();
    decoder.read(slots.len(), &mut entries).unwrap();
    let expected = plain::dictionary(&slots, &case.data, case.count);
    check_values(case, &expected, true, || {
        Decoder::with_dictionary(Arc::new(entries.clone()), case.data.clone())
    });
}

fn check_encoding(case: &Case, encoding: Encoding) {
    let value_type = value_type(case.code);
    if !encoding.supports(value_type) {
        return assert!(Decoder::new(encoding, value_type, case.data.clone()).is_err());
    }
    let (expected, is_exact) = reference(encoding, value_type, &case.data, case.count);
    check_values(case, &expected, is_exact, || {
        Decoder::new(encoding, value_type, case.data.clone())
    });
}

/// The values by the plain version, and whether that fails exactly where the decoder must. An
/// encoding without a plain version is read a value at a time.
fn reference(encoding: Encoding, of: ValueType, data: &Bytes, count: usize) -> (Vec<Slot>, bool) {
    if let Some(slots) = plain::values(encoding, of, data, count) {
        // A skip passes over the faults of an ALP vector.
        return (slots, encoding != Encoding::Alp);
    }
    let mut slots = Vec::new();
    if let Ok(mut decoder) = Decoder::new(encoding, of, data.clone()) {
        slots.extend((0..count).map_while(|_| {
            let mut value = Values::new(of);
            decoder.read(1, &mut value).ok()?;
            value.get(0).map(slot)
        }));
    }
    (slots, false)
}

/// Each step must give the `expected` values, and if `is_exact`, fail only where they end.
fn check_values(
    case: &Case,
    expected: &[Slot],
    is_exact: bool,
    open: impl Fn() -> Result<Decoder, Error>,
) {
    let value_type = value_type(case.code);
    let mut first_pages = None;
    for_each_simd_level(|level| {
        let (mut out, mut wanted) = (Values::new(value_type), Vec::<&Slot>::new());
        // A batch may go on into another page, with another dictionary.
        'pages: for _ in 0..=case.flags / 128 {
            let Ok(mut decoder) = open() else {
                return assert!(expected.is_empty() || !is_exact);
            };
            let mut has_skipped = false;
            for (action, range) in case.steps() {
                let result = match action {
                    SKIP => decoder.skip(range.len()),
                    READ_KEYS if case.flags & 64 != 0 => {
                        decoder.read_keys_within(range.len(), &mut out, &mut |_| true)
                    }
                    _ if case.flags & 64 != 0 => {
                        decoder.read_within(range.len(), &mut out, &mut |_| true)
                    }
                    READ_KEYS => decoder.read_keys(range.len(), &mut out),
                    _ => decoder.read(range.len(), &mut out),
                };
                let slots = expected.get(range);
                let slots = slots.filter(|slots| action == SKIP || !slots.contains(&None));
                has_skipped |= action == SKIP;
                match (result, slots) {
                    (Ok(()), Some(slots)) => wanted.extend(slots.iter().filter(|_| action != SKIP)),
                    (Ok(()), None) if !is_exact && has_skipped => break 'pages,
                    (Ok(()), None) => panic!("{level} finds values in a faulty page"),
                    (Err(error), Some(_)) if is_exact => panic!("{level}: {error}"),
                    (Err(_), _) => break 'pages,
                }
            }
        }
        // What a failed read leaves behind must be sound too.
        let read = Vec::from_iter(out.iter().map(slot));
        assert_eq!(read.len(), out.len(), "{level}");
        assert!(read.iter().take(wanted.len()).eq(wanted), "{level}");
        let is_text = |value| str::from_utf8(value).is_ok();
        assert!(value_type != ValueType::Text || read.iter().flatten().all(|value| is_text(value)));

        let encodings = Encoding::ALL.iter().filter(|e| e.supports(value_type));
        let choices = encodings.copied().map(Some).chain([None]);
        let encoding = choices.cycle().nth(case.flags.into()).unwrap();
        let pages = encode(encoding, value_type, &out);
        if let Some((first_count, first)) = &first_pages {
            return assert!(*first_count != read.len() || *first == pages, "{level}");
        }
        let (entries, page) = first_pages.insert((read.len(), pages)).1.clone();
        let again = match encoding {
            Some(encoding) => reference(encoding, value_type, &page.into(), read.len()).0,
            None => {
                let entries = plain::values(Encoding::Plain, value_type, &entries, read.len());
                plain::dictionary(&entries.unwrap(), &page, read.len())
            }
        };
        assert!(again == read);
    });
}

/// A dictionary page and a data page. The first is empty unless `encoding` is `None`.
fn encode(encoding: Option<Encoding>, of: ValueType, values: &Values) -> (Vec<u8>, Vec<u8>) {
    let mut page = Vec::new();
    let Some(encoding) = encoding else {
        let (mut builder, mut keys) = (dictionary::Builder::new(of), Vec::new());
        builder.insert(values, &mut keys).unwrap();
        dictionary::encode_keys(&keys, &mut page);
        return (encode(Some(Encoding::Plain), of, builder.entries()).1, page);
    };
    let mut encoder = Encoder::new(encoding, of).unwrap();
    encoder.write(values).unwrap();
    encoder.finish(&mut page);
    (vec![], page)
}

fn slot(value: Value) -> Slot {
    Some(value.as_bytes().into())
}
