//! IEEE 754 total order, and the order of INT96 timestamps.

use parqodec::format::{BoundaryOrder, ColumnIndex, ColumnOrder, Statistics};
use parqodec::{
    BatchRef, Bytes, Chunk, ColumnOptions, Encoding, EncodingChoice, Reader, StatisticsLevel,
    WriteOptions,
};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};
use parqodec_tools::verify::{VerifyOptions, verify};
use parquet::basic;
use parquet::file::properties::WriterProperties;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::model::{
    assemble, data_pages, first_chunk, header_statistics, open, read_all, write, write_stored,
};
use crate::{audit, corpus, peer};

const INT96: &str = "required int96 t;";
const PAGE: usize = 2;

/// Each kind of float, with ten values in total order. Two at each end are NaNs.
fn floats() -> [(&'static str, [Vec<u8>; 10]); 3] {
    let ladder = |size: usize, infinity: u64| {
        let positive = [0, 1, infinity, infinity + 1, infinity + 2];
        std::array::from_fn(|place| {
            let bits = match place {
                ..5 => positive[4 - place] | 1 << (8 * size - 1),
                _ => positive[place - 5],
            };
            bits.to_le_bytes()[..size].to_vec()
        })
    };
    [
        (
            "required fixed_len_byte_array(2) x (FLOAT16);",
            ladder(2, 0x7c00),
        ),
        (
            "required float x;",
            ladder(4, f32::INFINITY.to_bits().into()),
        ),
        ("required double x;", ladder(8, f64::INFINITY.to_bits())),
    ]
}

/// Ten timestamps in order, which their bytes are not in.
fn times() -> [Vec<u8>; 10] {
    std::array::from_fn(|place| {
        let (day, nanos) = (
            [0, 255, 256, 2_440_588, 2_460_000_i32][place / 2],
            255 + place as i64 % 2,
        );
        [&nanos.to_le_bytes()[..], &day.to_le_bytes()].concat()
    })
}

fn options() -> WriteOptions {
    let options = WriteOptions::new().total_order(true).int96_order(true);
    options.page_rows(PAGE).page_header_statistics(true)
}

/// What the specification asks of values at these `places` of a `ladder`.
fn expected(ladder: &[Vec<u8>; 10], places: &[usize]) -> Statistics {
    let is_float = ladder[0].len() != 12;
    let mut counted = places.to_vec();
    counted.retain(|place| !is_float || (2..8).contains(place));
    let nans = places.len() - counted.len();
    let counted = if counted.is_empty() { places } else { &counted };
    Statistics {
        min_value: counted.iter().min().map(|&place| ladder[place].clone()),
        max_value: counted.iter().max().map(|&place| ladder[place].clone()),
        is_min_value_exact: Some(true),
        is_max_value_exact: Some(true),
        null_count: Some(0),
        nan_count: is_float.then_some(nans as i64),
        ..Statistics::default()
    }
}

type Stored = (
    Option<Statistics>,
    Option<ColumnIndex>,
    Vec<Option<Statistics>>,
);

fn stored(chunk: &Chunk) -> Stored {
    let headers = data_pages(chunk).iter().map(header_statistics).collect();
    (
        chunk.metadata().unwrap().statistics,
        chunk.column_index().unwrap(),
        headers,
    )
}

fn rewritten(file: &Reader, set: impl FnOnce(&mut RewriteOptions)) -> Bytes {
    let mut options = RewriteOptions::default();
    set(&mut options);
    rewrite(file, Vec::new(), &options).unwrap().sink.into()
}

fn check_ladder(field: &str, ladder: &[Vec<u8>; 10], places: &[usize], encoding: EncodingChoice) {
    let values = Vec::from_iter(places.iter().map(|&place| ladder[place].clone()));
    let file = write_stored(field, &options().encoding(encoding), &values);
    let ours = stored(&first_chunk(&file));
    let pages = Vec::from_iter(places.chunks(PAGE).map(|page| Some(expected(ladder, page))));
    assert_eq!(
        (&ours.0, &ours.2),
        (&Some(expected(ladder, places)), &pages)
    );
    assert_eq!(
        verify(file.clone(), &VerifyOptions::default())
            .unwrap()
            .findings,
        []
    );
    let rows = [assemble(0, &[], &[], values)];
    audit::check_summaries(&open(&file), &rows, field);

    // The `parquet` crate writes both orders by default.
    let properties = WriterProperties::builder().set_data_page_row_count_limit(PAGE);
    let properties = properties.set_write_batch_size(PAGE).build();
    let theirs = peer::write(&format!("message m {{ {field} }}"), properties, &rows, 1000);
    assert_eq!(
        open(&theirs).footer().column_orders,
        open(&file).footer().column_orders
    );
    let (statistics, index, _) = stored(&first_chunk(&theirs));
    let essence = |s: Option<Statistics>| s.map(|s| (s.min_value, s.max_value, s.nan_count));
    assert_eq!(essence(statistics), essence(ours.0.clone()), "{field}");
    assert_eq!(index, ours.1, "{field}");
    let seen = peer::metadata(&file);
    assert_eq!(peer::column_index(&seen, 0, 0), ours.1, "{field}");
    assert_ne!(
        seen.file_metadata().column_order(0).sort_order(),
        basic::SortOrder::SIGNED
    );
    assert_eq!(
        seen.file_metadata().column_order(0),
        peer::metadata(&theirs).file_metadata().column_order(0)
    );

    assert_eq!(rewritten(&open(&file), |_| {}), file);
    let again = rewritten(&open(&file), |options| {
        (options.page_rows, options.page_header_statistics) = (Some(PAGE), true);
    });
    assert_eq!(stored(&first_chunk(&again)), ours);
}

proptest! {
    #![proptest_config(Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn bounds_are_the_specifications_and_the_parquet_crates_and_survive_a_rewrite(
        places in prop::collection::vec(0..10_usize, 1..7),
        has_keys: bool,
    ) {
        let encoding = if has_keys { EncodingChoice::Dictionary } else { Encoding::Plain.into() };
        for (field, ladder) in floats().into_iter().chain([(INT96, times())]) {
            check_ladder(field, &ladder, &places, encoding);
        }
    }
}

#[test]
fn the_boundary_order_tells_zeros_and_nans_apart() {
    for (field, ladder) in floats() {
        for (places, order) in [
            ([0, 4, 5, 9], BoundaryOrder::ASCENDING),
            ([9, 8, 5, 4], BoundaryOrder::DESCENDING),
            ([4, 5, 4, 5], BoundaryOrder::UNORDERED),
        ] {
            let file = write_stored(field, &options().page_rows(1), places.map(|at| &ladder[at]));
            assert_eq!(stored(&first_chunk(&file)).1.unwrap().boundary_order, order);
        }
    }
}

#[test]
fn a_time_outside_its_day_leaves_no_bounds_to_mislead() {
    let mut values = times();
    values[4][..8].copy_from_slice(&i64::MAX.to_le_bytes());
    let (statistics, index, headers) =
        stored(&first_chunk(&write_stored(INT96, &options(), values)));
    assert_eq!((statistics.unwrap().min_value, index), (None, None));
    let has_bounds = headers
        .iter()
        .flatten()
        .map(|page| page.min_value.is_some());
    assert!(has_bounds.eq([true, true, false, true, true]));
}

#[test]
fn orders_apply_on_request_to_the_columns_that_can_have_them() {
    use ColumnOrder::{Ieee754TotalOrder as Total, Int96TimestampOrder as Time, TypeOrder as Type};
    let fields = "required double a; required double b; required int96 t; required int32 n;";
    let (zero, time) = (BatchRef::new(&[0.0]), BatchRef::new(&[[0_u8; 12]]));
    let file = |options| write(fields, &options, &[zero, zero, time, BatchRef::new(&[1])]);
    let orders = |file: &Bytes| open(file).footer().column_orders.clone().unwrap();
    let plain = file(WriteOptions::new().statistics(StatisticsLevel::None));
    assert_eq!(orders(&plain), [Type, Type, Type, Type]);
    let but_b = file(options().column("b", ColumnOptions::new().total_order(false)));
    assert_eq!(orders(&but_b), [Total, Type, Time, Type]);

    let asked = rewritten(&open(&plain), |options| {
        options.total_order.columns.push(("a".into(), true));
        options.int96_order.all = Some(true);
    });
    assert_eq!(orders(&asked), orders(&but_b));
    let bounds = |file: &Bytes, column: &str| {
        open(file)
            .chunk(0, column)
            .unwrap()
            .summary()
            .unwrap()
            .bounds
    };
    assert!(bounds(&asked, "a").is_some() && bounds(&asked, "t").is_some());
    let undone = rewritten(&open(&but_b), |options| {
        (options.total_order.all, options.int96_order.all) = (Some(false), Some(false));
    });
    assert_eq!(orders(&undone), orders(&plain));
    audit::check_written(&open(&undone), &read_all(&open(&plain)).unwrap());
}

#[test]
#[ignore = "needs PARQODEC_CORPUS"]
fn parquet_javas_total_order_is_ours() {
    let theirs = open(&corpus::load(
        "parquet-testing/data",
        "floating_orders_nan_count",
    ));
    for reencode in [false, true] {
        let ours = open(&rewritten(&theirs, |options| options.reencode = reencode));
        assert_eq!(ours.footer().column_orders, theirs.footer().column_orders);
        for group in 0..5 {
            for column in ["float_ieee754", "double_ieee754", "float16_ieee754"] {
                let [ours, theirs] = [&ours, &theirs].map(|file| {
                    let (chunk, index, _) = stored(&file.chunk(group, column).unwrap());
                    let (chunk, index) = (chunk.unwrap(), index.unwrap());
                    let pages = (index.min_values, index.max_values, index.nan_counts);
                    (chunk.min_value, chunk.max_value, chunk.nan_count, pages)
                });
                assert_eq!(ours, theirs, "{column} {group}");
            }
        }
    }
}
