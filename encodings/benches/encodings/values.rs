//! The encodings that need no dictionary, and the search for a page's extremes.

use std::hint::black_box;

use bytes::Bytes;
use criterion::Criterion;
use parqodec_encodings::{Decoder, Encoder, Encoding, ValueType, Values, ValuesRef, extremes};

use crate::data::{COUNT, KINDS, random};
use crate::group;

fn both_ways(
    criterion: &mut Criterion,
    case: &str,
    encoding: Encoding,
    value_type: ValueType,
    values: &Values,
) {
    let mut group = group(criterion, &format!("{encoding}/{case}"));
    let mut encoder = Encoder::new(encoding, value_type).unwrap();
    let mut encode = |page: &mut Vec<u8>| {
        page.clear();
        encoder.write(black_box(values)).unwrap();
        encoder.finish(black_box(page));
    };
    let mut page = Vec::new();
    encode(&mut page);
    let stored = Bytes::from(page.clone());
    let decode = |out: &mut Values| {
        out.clear();
        let mut decoder = Decoder::new(encoding, value_type, stored.clone()).unwrap();
        decoder.read(COUNT, black_box(out)).unwrap();
    };
    let mut out = Values::new(value_type);
    decode(&mut out);
    assert_eq!(&out, values);
    group.bench_function("encode", |bencher| bencher.iter(|| encode(&mut page)));
    group.bench_function("decode", |bencher| bencher.iter(|| decode(&mut out)));
}

pub(crate) fn by_type(criterion: &mut Criterion) {
    for kind in &KINDS {
        let values = kind.values(random(64));
        for &encoding in Encoding::ALL {
            if encoding.supports(kind.value_type) {
                both_ways(criterion, kind.name, encoding, kind.value_type, &values);
            }
        }
    }
}

pub(crate) fn delta_by_width(criterion: &mut Criterion) {
    for width in [0, 1, 4, 8, 13, 20, 31, 45, 63] {
        let sums = random(width).scan(0_u64, |sum, step| {
            *sum = sum.wrapping_add(step);
            Some(*sum as i64)
        });
        let sums: Vec<_> = sums.collect();
        let narrow = Values::Int32(sums.iter().map(|&sum| sum as i32).collect());
        for (name, bits, values) in [("int32", 32, narrow), ("int64", 64, Values::Int64(sums))] {
            if width < bits {
                let case = format!("{name}_width{width}");
                both_ways(
                    criterion,
                    &case,
                    Encoding::DeltaBinaryPacked,
                    values.value_type(),
                    &values,
                );
            }
        }
    }
}

pub(crate) fn alp_by_width(criterion: &mut Criterion) {
    for width in [0, 7, 14, 20, 40] {
        let cents = || random(width).map(|number| number as f64 / 100.0);
        let floats = Values::Float(cents().map(|number| number as f32).collect());
        for (name, values) in [
            ("float", floats),
            ("double", Values::Double(cents().collect())),
        ] {
            let case = format!("{name}_width{width}");
            both_ways(
                criterion,
                &case,
                Encoding::Alp,
                values.value_type(),
                &values,
            );
        }
    }
}

pub(crate) fn extremes(criterion: &mut Criterion) {
    let mut group = group(criterion, "extremes");
    for kind in &KINDS {
        let (name, values) = (kind.name, kind.values(random(64)));
        match values.as_ref() {
            ValuesRef::Int32(values) => {
                group.bench_function(name, |b| b.iter(|| extremes::integers(black_box(values))))
            }
            ValuesRef::Int64(values) => {
                group.bench_function(name, |b| b.iter(|| extremes::integers(black_box(values))))
            }
            ValuesRef::Float(values) => {
                group.bench_function(name, |b| b.iter(|| extremes::floats(black_box(values))))
            }
            ValuesRef::Double(values) => {
                group.bench_function(name, |b| b.iter(|| extremes::floats(black_box(values))))
            }
            ValuesRef::ByteArray(values) => group.bench_function(name, |b| {
                b.iter(|| extremes::byte_arrays(black_box(values)))
            }),
            ValuesRef::Fixed(values) => group.bench_function(name, |b| {
                b.iter(|| extremes::fixed_arrays(black_box(values), true))
            }),
            _ => continue,
        };
    }
}
