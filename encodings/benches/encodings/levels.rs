//! Definition levels, by their maximum and the share that is below it.

use std::hint::black_box;

use bytes::Bytes;
use criterion::Criterion;
use parqodec_encodings::bitvec::vec::BitVec;
use parqodec_encodings::levels;

use crate::data::{COUNT, random};
use crate::group;

pub(crate) fn by_shape(criterion: &mut Criterion) {
    for (max, percent) in [(1, 0), (1, 1), (1, 50), (1, 99), (3, 20), (7, 20), (20, 20)] {
        let mut group = group(criterion, &format!("levels/max{max}_nulls{percent}"));
        let level = |number: u64| match number % 100 < percent {
            true => (number / 100 % u64::from(max)) as u8,
            false => max,
        };
        let input: Vec<_> = random(32).map(level).collect();
        let encode = |page: &mut Vec<u8>| {
            page.clear();
            levels::encode(black_box(&input), max, black_box(page)).unwrap();
        };
        let mut page = Vec::new();
        encode(&mut page);
        let stored = Bytes::from(page.clone());
        let decoder = || levels::Decoder::new(stored.clone(), max);
        let decode = |out: &mut Vec<u8>| {
            out.clear();
            decoder().read(COUNT, black_box(out)).unwrap()
        };
        let (mut out, mut mask) = (Vec::new(), BitVec::new());
        decode(&mut out);
        assert_eq!(out, input);
        group.bench_function("encode", |bencher| bencher.iter(|| encode(&mut page)));
        group.bench_function("decode", |bencher| bencher.iter(|| decode(&mut out)));
        group.bench_function("skip", |bencher| {
            bencher.iter(|| decoder().skip(COUNT).unwrap())
        });
        group.bench_function("mask", |bencher| {
            bencher.iter(|| {
                mask.clear();
                levels::mask(black_box(&input), max, black_box(&mut mask));
            })
        });
    }
}
