//! Each encoding in both directions, a page at a time. Throughput is in values.

mod data;
mod keys;
mod levels;
mod values;

use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput};

fn group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(data::COUNT as u64));
    group
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(250))
        .sample_size(20)
        .nresamples(2000)
        .configure_from_args();
    values::by_type(&mut criterion);
    values::delta_by_width(&mut criterion);
    values::alp_by_width(&mut criterion);
    values::extremes(&mut criterion);
    keys::hybrid_by_width(&mut criterion);
    keys::dictionary_by_width(&mut criterion);
    levels::by_shape(&mut criterion);
    criterion.final_summary();
}
