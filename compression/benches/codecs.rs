//! Each codec in both directions, on pages like those of common columns, with `snap` beside ours.

#![allow(missing_docs, reason = "criterion's macros define public functions")]

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use parqodec_compression::{Codec, Compression, Compressor, Decompressor};

const PAGE_SIZE: usize = 256 << 10;

/// Appends one PLAIN value, given its row and a source of numbers below a bound.
type Column = fn(&mut Vec<u8>, u64, &mut dyn FnMut(u64) -> u64);

const COLUMNS: [(&str, Column); 4] = [
    ("comments", |page, _, below| {
        let words: Vec<_> = (0..2 + below(5)).map(|_| word(below(300))).collect();
        push_string(page, &words.join(" "));
    }),
    ("urls", |page, _, below| {
        let (section, item, id) = (word(below(8)), word(below(300)), below(100_000));
        push_string(
            page,
            &format!("https://shop.example.com/catalogue/{section}/{item}?id={id}"),
        );
    }),
    ("timestamps", |page, row, below| {
        page.extend((1_700_000_000_000_000 + row * 5000 + below(5000)).to_le_bytes());
    }),
    ("floats", |page, _, below| {
        page.extend((below(1 << 40) as f64).sqrt().to_le_bytes());
    }),
];

fn word(number: u64) -> String {
    let mut below = numbers(number);
    (0..3 + below(7))
        .map(|_| char::from(b'a' + below(26) as u8))
        .collect()
}

fn push_string(page: &mut Vec<u8>, text: &str) {
    page.extend((text.len() as u32).to_le_bytes());
    page.extend(text.as_bytes());
}

fn numbers(mut state: u64) -> impl FnMut(u64) -> u64 {
    move |bound| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 24) % bound
    }
}

fn page(column: Column, seed: u64) -> Vec<u8> {
    let (mut page, mut below, mut row) = (Vec::new(), numbers(seed), 0);
    while page.len() < PAGE_SIZE {
        column(&mut page, row, &mut below);
        row += 1;
    }
    page.truncate(PAGE_SIZE);
    page
}

/// Every case handles the same two pages.
fn codecs(criterion: &mut Criterion) {
    let (mut compressor, mut decompressor) = (Compressor::new(), Decompressor::new());
    let (mut a, mut b) = (Vec::new(), Vec::new());
    for (name, column) in COLUMNS {
        let pages = [1, 2].map(|seed| page(column, seed));
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Bytes(2 * PAGE_SIZE as u64));
        let codecs = [
            Codec::Snappy,
            Codec::Zstd,
            Codec::Lz4Raw,
            Codec::Gzip,
            Codec::Brotli,
        ];
        for compression in codecs.into_iter().flat_map(Compression::new) {
            let codec = compression.codec();
            let stored = pages
                .each_ref()
                .map(|page| compressor.compress(compression, page).unwrap().to_vec());
            group.bench_function(format!("{codec}/compress"), |bencher| {
                bencher.iter(|| {
                    for page in &pages {
                        black_box(compressor.compress(compression, page).unwrap());
                    }
                });
            });
            group.bench_function(format!("{codec}/decompress"), |bencher| {
                bencher.iter(|| {
                    decompressor
                        .decompress(codec, &stored[0], PAGE_SIZE, &mut a)
                        .unwrap();
                    decompressor
                        .decompress(codec, &stored[1], PAGE_SIZE, &mut b)
                        .unwrap();
                });
            });
            if codec.gains_from_pairs() {
                group.bench_function(format!("{codec}/decompress_pair"), |bencher| {
                    bencher.iter(|| {
                        let pair = [
                            (&*stored[0], PAGE_SIZE, &mut a),
                            (&*stored[1], PAGE_SIZE, &mut b),
                        ];
                        decompressor
                            .decompress_pair(codec, pair)
                            .map(Result::unwrap)
                    });
                });
            }
            #[cfg(feature = "snappy")]
            if codec == Codec::Snappy {
                let mut outs = [vec![0; PAGE_SIZE], vec![0; PAGE_SIZE]];
                group.bench_function("SNAPPY/decompress_with_snap", |bencher| {
                    bencher.iter(|| {
                        for (input, out) in stored.iter().zip(&mut outs) {
                            snap::raw::Decoder::new()
                                .decompress(input, black_box(out))
                                .unwrap();
                        }
                    });
                });
            }
        }
    }
}

criterion_group!(benches, codecs);
criterion_main!(benches);
