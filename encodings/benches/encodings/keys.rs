//! Hybrid runs and dictionaries, by bit width.

use std::hint::black_box;
use std::sync::Arc;

use bytes::Bytes;
use criterion::Criterion;
use parqodec_encodings::{Decoder, ValueType, Values, dictionary, hybrid};

use crate::data::{COUNT, KINDS, random};
use crate::group;

pub(crate) fn hybrid_by_width(criterion: &mut Criterion) {
    let packed = [1, 2, 3, 5, 8, 11, 16, 17, 24, 32].map(|width| (width, 1));
    for (width, run) in packed.into_iter().chain([(8, 10), (8, 200)]) {
        let mut group = group(criterion, &format!("hybrid/width{width}_runs{run}"));
        let keys = random(width).flat_map(|key| std::iter::repeat_n(key as u32, run));
        let keys: Vec<_> = keys.take(COUNT).collect();
        let encode = |page: &mut Vec<u8>| {
            page.clear();
            hybrid::encode(black_box(&keys), width, black_box(page)).unwrap();
        };
        let mut page = Vec::new();
        encode(&mut page);
        let stored = Bytes::from(page.clone());
        let decode = |out: &mut [u32]| {
            let mut decoder = hybrid::Decoder::new(stored.clone(), width).unwrap();
            decoder.read(black_box(out)).unwrap();
        };
        let mut out = vec![0; COUNT];
        decode(&mut out);
        assert_eq!(out, keys);
        group.bench_function("encode", |bencher| bencher.iter(|| encode(&mut page)));
        group.bench_function("decode", |bencher| bencher.iter(|| decode(&mut out)));
    }
}

pub(crate) fn dictionary_by_width(criterion: &mut Criterion) {
    for width in [1, 4, 8, 13] {
        // A writer can index such a narrow range directly.
        let dense = Values::Int64(random(width).map(|id| id as i64).collect());
        both_ways(
            criterion,
            &format!("dense_int64_width{width}"),
            ValueType::Int64,
            &dense,
        );
        for kind in KINDS
            .iter()
            .filter(|kind| kind.value_type != ValueType::Boolean)
        {
            let case = format!("{}_width{width}", kind.name);
            both_ways(
                criterion,
                &case,
                kind.value_type,
                &kind.values(random(width)),
            );
        }
    }
}

/// Encoding starts from an empty dictionary, and decoding expands the keys.
fn both_ways(criterion: &mut Criterion, case: &str, value_type: ValueType, values: &Values) {
    let mut group = group(criterion, &format!("dictionary/{case}"));
    let (mut builder, mut keys, mut page) =
        (dictionary::Builder::new(value_type), Vec::new(), Vec::new());
    let mut encode = |builder: &mut dictionary::Builder, page: &mut Vec<u8>| {
        builder.clear();
        keys.clear();
        page.clear();
        builder.insert(black_box(values), &mut keys).unwrap();
        dictionary::encode_keys(&keys, black_box(page));
    };
    encode(&mut builder, &mut page);
    let (entries, stored) = (
        Arc::new(builder.entries().clone()),
        Bytes::from(page.clone()),
    );
    let decode = |out: &mut Values| {
        out.clear();
        let mut decoder = Decoder::with_dictionary(entries.clone(), stored.clone()).unwrap();
        decoder.read(COUNT, black_box(out)).unwrap();
    };
    let mut out = Values::new(value_type);
    decode(&mut out);
    assert_eq!(&out, values);
    group.bench_function("encode", |bencher| {
        bencher.iter(|| encode(&mut builder, &mut page))
    });
    group.bench_function("decode", |bencher| bencher.iter(|| decode(&mut out)));
}
