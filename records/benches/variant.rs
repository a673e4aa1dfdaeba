//! Times Variant beside the `parquet-variant` crate, on files of JSON lines.
//!
//! `cargo bench -p parqodec-records --bench variant -- $PWD/events.jsonl`

use std::hint::black_box;
use std::time::Instant;

use parqodec_records::variant::{Builder, Variant};
use parquet_variant::{Variant as Theirs, VariantBuilder};
use parquet_variant_json::{JsonToVariant, VariantToJson};

const ROUNDS: usize = 7;

/// Prints the best time for a row of each, over alternating rounds.
fn compare<T>(job: &str, rows: &[T], mut ours: impl FnMut(&T), mut theirs: impl FnMut(&T)) {
    let time = |job: &mut dyn FnMut(&T)| {
        let start = Instant::now();
        rows.iter().for_each(job);
        start.elapsed().as_secs_f64() * 1e9 / rows.len() as f64
    };
    let (mut our_best, mut their_best) = (f64::MAX, f64::MAX);
    for _ in 0..ROUNDS {
        our_best = our_best.min(time(&mut ours));
        their_best = their_best.min(time(&mut theirs));
    }
    let ratio = their_best / our_best;
    println!("{job:<14} {our_best:6.0} ns, peer {their_best:6.0} ns, {ratio:.1}x");
}

fn run(lines: &[&str]) {
    let mut builder = Builder::new();
    let encode = |line| {
        let variant = builder.json(line).finish().unwrap();
        (
            variant.metadata().as_bytes().to_vec(),
            variant.value_bytes().to_vec(),
        )
    };
    let encoded: Vec<_> = lines.iter().map(encode).collect();
    let views: Vec<_> = (encoded.iter())
        .map(|(m, v)| (Variant::new(m, v).unwrap(), Theirs::try_new(m, v).unwrap()))
        .collect();

    compare(
        "parse",
        &encoded,
        |(m, v)| _ = black_box(Variant::new(m, v).unwrap()),
        |(m, v)| _ = black_box(Theirs::try_new(m, v).unwrap()),
    );
    compare(
        "build",
        &views,
        |(ours, _)| _ = black_box(builder.variant(*ours).finish().unwrap()),
        |(_, theirs)| _ = black_box(VariantBuilder::new().with_value(theirs.clone()).finish()),
    );
    compare(
        "from JSON",
        lines,
        |line| _ = black_box(builder.json(line).finish().unwrap()),
        |line| {
            let mut builder = VariantBuilder::new();
            builder.append_json(line).unwrap();
            black_box(builder.finish());
        },
    );
    let (mut our_text, mut their_text) = (Vec::new(), Vec::new());
    compare(
        "to JSON",
        &views,
        |(ours, _)| {
            black_box(&mut our_text).clear();
            ours.write_json(&mut our_text);
        },
        |(_, theirs)| {
            black_box(&mut their_text).clear();
            theirs.to_json(&mut their_text).unwrap();
        },
    );
}

fn main() -> std::io::Result<()> {
    // Cargo adds `--bench`.
    for path in std::env::args().skip(1).filter(|path| path != "--bench") {
        let text = std::fs::read_to_string(&path)?;
        let lines: Vec<_> = text.lines().collect();
        println!("{path}: {} rows, {} bytes", lines.len(), text.len());
        run(&lines);
    }
    Ok(())
}
