//! Whole uncompressed columns in both directions, and the cost of statistics in each sort order.
//! Throughput is in rows.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput};
use parqodec::{
    Batch, ByteArrays, Bytes, Compression, Encoding, FixedArrays, Reader, Schema, StatisticsLevel,
    Values, WriteOptions, Writer,
};

const ROWS: usize = 100_000;

/// Seeded numbers below `bound`.
fn random(count: usize, bound: u64) -> impl Iterator<Item = u64> {
    let mut state = bound;
    (0..count).map(move |_| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 24) % bound
    })
}

/// Makes `count` values, with at most `distinct` different ones.
type Make = fn(count: usize, distinct: u64) -> Values;

const BOOLEANS: Make = |count, _| Values::Boolean(random(count, 2).map(|n| n == 0).collect());
const INT32S: Make =
    |count, distinct| Values::Int32(random(count, distinct).map(|n| n as i32).collect());
const INT64S: Make =
    |count, distinct| Values::Int64(random(count, distinct).map(|n| n as i64).collect());
const FLOATS: Make =
    |count, distinct| Values::Float(random(count, distinct).map(|n| n as f32).collect());
const DOUBLES: Make =
    |count, distinct| Values::Double(random(count, distinct).map(|n| n as f64).collect());
const WORDS: Make = |count, distinct| texts(count, distinct, "");
const URLS: Make =
    |count, distinct| texts(count, distinct, "https://shop.example.com/catalogue?id=");

fn texts(count: usize, distinct: u64, prefix: &str) -> Values {
    let mut values = ByteArrays::new();
    for number in random(count, distinct) {
        values.push_str(&format!("{prefix}{number:x}")).unwrap();
    }
    Values::ByteArray(values)
}

/// Big-endian numbers on both sides of zero.
fn fixed<const WIDTH: usize>(count: usize, distinct: u64) -> Values {
    let mut values = FixedArrays::new(WIDTH);
    for number in random(count, distinct) {
        let bytes = (i128::from(number) - i128::from(distinct / 2)).to_be_bytes();
        values.extend_from_slice(&bytes[16 - WIDTH..]).unwrap();
    }
    Values::Fixed(values)
}

const FEW: u64 = 200;
const MANY: u64 = 1 << 40;

/// A file's only column, and its rows.
struct Column {
    schema: Schema,
    batch: Batch,
}

impl Column {
    /// Where `field` allows them, a tenth of the entries are null and lists have three items.
    fn new(field: &str, make: Make, distinct: u64) -> Self {
        let schema: Schema = format!("message m {{ {field} }}").parse().unwrap();
        let column = &schema.columns()[0];
        let (max, mut batch) = (column.max_definition_level(), Batch::new());
        let mut count = ROWS;
        if column.max_repetition_level() > 0 {
            batch.repetition = [0, 1, 1].repeat(ROWS);
            count *= 3;
        }
        if max > 0 {
            batch.definition = random(count, 10).map(|n| max - u8::from(n == 0)).collect();
            count = batch
                .definition
                .iter()
                .filter(|&&level| level == max)
                .count();
        }
        batch.values = make(count, distinct);
        Self { schema, batch }
    }

    fn write(&self, options: &WriteOptions, sink: &mut Vec<u8>) {
        sink.clear();
        let mut writer = Writer::new(sink, self.schema.clone(), options).unwrap();
        writer.write(&[black_box(&self.batch).as_ref()]).unwrap();
        black_box(writer.finish().unwrap());
    }
}

fn uncompressed() -> WriteOptions {
    WriteOptions::new().compression(Compression::UNCOMPRESSED)
}

fn read(file: &Bytes, batch: &mut Batch) {
    let mut column = Reader::from_bytes(file.clone()).unwrap().column(0).unwrap();
    let rows = column.suggested_rows();
    while column.read(rows, batch).unwrap() > 0 {
        black_box(&batch);
    }
}

fn columns(criterion: &mut Criterion) {
    const LIST: &str =
        "optional group c (LIST) { repeated group list { optional int32 element; } }";
    for (name, field, make, distinct) in [
        ("boolean", "required boolean c;", BOOLEANS, 2),
        ("int64_few", "required int64 c;", INT64S, FEW),
        ("int64_many", "required int64 c;", INT64S, MANY),
        ("int64_nullable", "optional int64 c;", INT64S, FEW),
        ("double_many", "required double c;", DOUBLES, MANY),
        ("words_few", "required binary c (STRING);", WORDS, FEW),
        ("words_many", "required binary c (STRING);", WORDS, MANY),
        ("urls_few", "required binary c (STRING);", URLS, FEW),
        ("urls_many", "required binary c (STRING);", URLS, MANY),
        ("list", LIST, INT32S, FEW),
    ] {
        let (column, options) = (Column::new(field, make, distinct), uncompressed());
        let (mut sink, mut batch) = (Vec::new(), Batch::new());
        column.write(&options, &mut sink);
        let file = Bytes::from(sink.clone());
        let mut reader = Reader::from_bytes(file.clone()).unwrap().column(0).unwrap();
        reader.read(ROWS, &mut batch).unwrap();
        assert_eq!(batch, column.batch);

        let mut group = criterion.benchmark_group(format!("column/{name}"));
        group.throughput(Throughput::Elements(ROWS as u64));
        group.bench_function("write", |bencher| {
            bencher.iter(|| column.write(&options, &mut sink))
        });
        group.bench_function("read", |bencher| bencher.iter(|| read(&file, &mut batch)));
    }
}

/// PLAIN, because with a dictionary the writer looks at the distinct values only.
fn statistics(criterion: &mut Criterion) {
    for (order, field, make) in [
        ("boolean", "boolean c", BOOLEANS),
        ("signed_int32", "int32 c", INT32S),
        ("unsigned_int32", "int32 c (INTEGER(32,false))", INT32S),
        ("signed_int64", "int64 c", INT64S),
        ("unsigned_int64", "int64 c (INTEGER(64,false))", INT64S),
        ("float16", "fixed_len_byte_array(2) c (FLOAT16)", fixed::<2>),
        ("float", "float c", FLOATS),
        ("double", "double c", DOUBLES),
        (
            "signed_fixed",
            "fixed_len_byte_array(7) c (DECIMAL(16,2))",
            fixed::<7>,
        ),
        (
            "unsigned_fixed",
            "fixed_len_byte_array(16) c (UUID)",
            fixed::<16>,
        ),
        ("words", "binary c (STRING)", WORDS),
        ("urls", "binary c (STRING)", URLS),
    ] {
        let (column, mut sink) = (
            Column::new(&format!("required {field};"), make, MANY),
            Vec::new(),
        );
        let mut group = criterion.benchmark_group(format!("statistics/{order}"));
        group.throughput(Throughput::Elements(ROWS as u64));
        for (name, level) in [("on", StatisticsLevel::All), ("off", StatisticsLevel::None)] {
            let options = uncompressed().encoding(Encoding::Plain).statistics(level);
            group.bench_function(name, |bencher| {
                bencher.iter(|| column.write(&options, &mut sink))
            });
        }
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500))
        .sample_size(10)
        .nresamples(2000)
        .configure_from_args();
    columns(&mut criterion);
    statistics(&mut criterion);
    criterion.final_summary();
}
