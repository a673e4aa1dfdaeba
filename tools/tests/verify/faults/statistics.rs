use parqodec::format::{
    BoundaryOrder, ColumnOrder, GeospatialStatistics, SizeStatistics, Statistics,
};
use parqodec::geospatial::BoundingBox;
use parqodec::{BatchRef, ByteArrays};

use crate::draft::*;

fn int(number: i32) -> Option<Vec<u8>> {
    Some(number.to_le_bytes().into())
}

fn double(number: f64) -> Option<Vec<u8>> {
    Some(number.to_le_bytes().into())
}

fn set_order(draft: &mut Draft, column: usize, order: ColumnOrder) {
    draft.footer.column_orders.as_mut().unwrap()[column] = order;
}

fn sizes(draft: &mut Draft, column: usize) -> &mut SizeStatistics {
    draft.metadata(column).size_statistics.as_mut().unwrap()
}

fn in_total_order(values: &[f64], [min, max]: [f64; 2]) -> Draft {
    let mut draft = Draft::single("required double x;", BatchRef::new(values));
    set_order(draft.strip(), 0, ColumnOrder::Ieee754TotalOrder);
    let nans = values.iter().filter(|value| value.is_nan()).count();
    let statistics = draft.statistics(0);
    (statistics.min_value, statistics.max_value) = (double(min), double(max));
    statistics.nan_count = Some(nans as i64);
    draft
}

/// Days and nanoseconds, whose bytes order otherwise.
fn int96(max_day: u8) -> Draft {
    let time = |day, nanos| [nanos, 0, 0, 0, 0, 0, 0, 0, day, 0, 0, 0];
    let mut draft = Draft::single(
        "required int96 t;",
        BatchRef::new(&[time(1, 9), time(2, 0)]),
    );
    set_order(&mut draft, 0, ColumnOrder::Int96TimestampOrder);
    draft.statistics(0).max_value = Some(time(max_day, 0).into());
    draft
}

/// Makes the file a ring of this type, and returns its statistics. The ring is clockwise, and on
/// the sphere its first edge rises to 54.7 degrees.
fn ring<'a>(draft: &'a mut Draft, annotation: &str) -> &'a mut GeospatialStatistics {
    let numbers = [0.0, 45.0, 90.0, 45.0, 45.0, 0.0, 0.0, 45.0].map(f64::to_le_bytes);
    let mut shapes = ByteArrays::new();
    let head = [1, 3, 0, 0, 0, 1, 0, 0, 0, 4, 0, 0, 0];
    shapes
        .push([&head[..], numbers.as_flattened()].concat())
        .unwrap();
    *draft = Draft::single(
        &format!("required binary g ({annotation});"),
        BatchRef::new(&shapes),
    );
    draft.metadata(0).geospatial_statistics.as_mut().unwrap()
}

fn set_box(stated: &mut GeospatialStatistics, x: [f64; 2], y: [f64; 2]) {
    stated.bbox = Some(
        BoundingBox {
            x,
            y,
            z: None,
            m: None,
        }
        .into(),
    );
}

faults! {
    [Bounds] "the chunk's max_value is 599, but the greatest value is 600" |d| d.statistics(NUMBER).max_value = int(599);
    [Bounds] "min_value is \"aa\", but the least value is \"a\"" |d| d.statistics(TEXT).min_value = Some("aa".into());
    [Bounds] "the header's min_value is 5" |d| d.edit_v1(NUMBER, 1, |v1| v1.statistics.as_mut().unwrap().min_value = int(5));
    [Bounds] "the column index's maximum is 2" |d| d.columns(NUMBER).max_values[0] = int(2).unwrap();
    [Bounds] "deprecated min is 2" |d| d.statistics(NUMBER).min = int(2);
    [Bounds] "0x01, which is no INT32" |d| d.statistics(NUMBER).min_value = Some(vec![1]);
    [Bounds] "must leave NaNs out" |d| d.statistics(FLOAT).max_value = double(f64::NAN);
    [Bounds] "max_value" |d| {
        // The two differ only far beyond the bytes that a writer looks at.
        let long = |last| "x".repeat(9000) + last;
        let values = ByteArrays::from_strs([long("b").as_str()]).unwrap();
        *d = Draft::single("required binary v;", BatchRef::new(&values));
        d.statistics(0).max_value = Some(long("a").into());
    };
    [Bounds] "the greatest value is 4294967295" |d| {
        *d = Draft::single("required int32 u (INTEGER(32,false));", BatchRef::new(&[1, -1]));
        d.statistics(0).max_value = int(1);
    };
    [] "" |d| *d = int96(2);
    [Bounds] "max_value" |d| *d = int96(1);
    [] "" |d| *d = in_total_order(&[0.0, f64::NAN, 1.0], [0.0, 1.0]);
    [] "" |d| *d = in_total_order(&[-f64::NAN, f64::NAN], [-f64::NAN, f64::NAN]);
    [Bounds] "the other zero" |d| *d = in_total_order(&[0.0, -0.0], [0.0, 0.0]);
    [Bounds] "min_value is NaN" |d| *d = in_total_order(&[-f64::NAN, f64::NAN], [f64::NAN, f64::NAN]);
    [Bounds] "must leave NaNs out" |d| *d = in_total_order(&[1.0, f64::NAN], [1.0, f64::NAN]);
    [] "" |d| d.statistics(TEXT).min = Some("a".into());
    [IgnoredBounds] "deprecated min" |d| d.statistics(TEXT).min = Some("é".into());
    [LegacyBounds] "deprecated min" |d| d.statistics(TEXT).min = Some("b".into());
    [IgnoredBounds] "deprecated max is 1" |d| {
        *d = Draft::single("required int32 u (INTEGER(32,false));", BatchRef::new(&[1, -1]));
        (d.statistics(0).min, d.statistics(0).max) = (int(-1), int(1));
    };
    [LegacyBounds] "deprecated max is 0" |d| {
        *d = Draft::single("required int32 u (INTEGER(32,false));", BatchRef::new(&[1, -1]));
        d.statistics(0).max = int(0);
    };
    [BoundForm] "must be the greatest value, 2.0" |d| *d = in_total_order(&[0.0, 2.0], [0.0, 9.0]);
    [FloatStatistics] "all NaN" |d| {
        *d = in_total_order(&[f64::NAN], [1.0, 1.0]);
        set_order(d, 0, ColumnOrder::TypeOrder);
    };
    [FloatStatistics] "has no floats" |d| d.statistics(NUMBER).nan_count = Some(0);
    [ExposedStatistics, Encrypted] "the plain footer shows" |d| {
        d.footer.encryption_algorithm = Some(Default::default());
        d.entry(NUMBER).crypto_metadata = Some(Default::default());
    };
    [Exactness] "said to be exact" |d| d.statistics(NUMBER).max_value = int(601);
    [] "" |d| (d.statistics(NUMBER).max_value, d.statistics(NUMBER).is_max_value_exact) = (int(601), None);
    [BoundForm] "no value of the column's type" |d| d.columns(TEXT).max_values[1] = vec![0xff];
    [BoundForm] "has bounds for it" |d| {
        *d = Draft::single("optional int32 n;", BatchRef::new(&[0_i32; 0]).with_definition(&[0]));
        d.columns(0).min_values[0] = vec![0];
    };
    [ColumnOrder] "4 column orders for 5" |d| _ = d.strip().footer.column_orders.as_mut().unwrap().pop();
    [ColumnOrder] "does not apply to INT32" |d| set_order(d, NUMBER, ColumnOrder::Ieee754TotalOrder);
    [IgnoredBounds] "without column_orders" |d| d.footer.column_orders = None;
    [IgnoredBounds] "no sort order" |d| {
        *d = int96(1);
        set_order(d, 0, ColumnOrder::TypeOrder);
    };
    [FloatStatistics] "without a nan_count" |d| d.statistics(FLOAT).nan_count = None;
    [FloatStatistics] "the other sign" |d| d.statistics(FLOAT).min_value = double(0.0);
    [FloatStatistics] "max_value is NaN" |d| {
        *d.statistics(FLOAT) = Statistics { max_value: double(f64::NAN), ..Statistics::default() };
    };

    [NullCount] "null_count is 0, but should be 1" |d| d.statistics(TEXT).null_count = Some(0);
    [NullCount] "null count is 2, but should be 0" |d| d.columns(TEXT).null_counts = Some(vec![1, 2]);
    [NullCount] "null_count is 0, but should be 3" |d| d.statistics(SECOND).null_count = Some(0);
    [NestedNullCount] "null_count is 1, but should be 3" |d| d.statistics(SECOND).null_count = Some(1);
    [NestedNullCount] "null_count is 0, but should be 2" |d| d.statistics(FIRST).null_count = Some(0);
    [NullCount] "null_count is 0, but should be 1" |d| {
        let batch = BatchRef::new(&[1, 3]).with_definition(&[2, 0, 2]);
        *d = Draft::single("optional group s { optional int32 x; }", batch);
        d.statistics(0).null_count = Some(0);
    };
    [NullPage] "neither says so" |d| {
        *d = Draft::single("optional int32 n;", BatchRef::new(&[0_i32; 0]).with_definition(&[0]));
        d.columns(0).null_pages[0] = false;
    };
    [NanCount] "no nan_counts" |d| {
        *d = Draft::single("required double x;", BatchRef::new(&[1.0]));
        set_order(d, 0, ColumnOrder::Ieee754TotalOrder);
        d.columns(0).nan_counts = None;
    };
    [NanCount] "nan_count is 0, but should be 1" |d| d.statistics(FLOAT).nan_count = Some(0);
    [NanCount] "NaN count is 1, but should be 0" |d| d.columns(FLOAT).nan_counts = Some(vec![1, 1]);
    [] "" |d| d.statistics(TEXT).distinct_count = Some(3);
    [] "" |d| d.statistics(TEXT).distinct_count = Some(4);
    [DistinctCount] "is 2, but there are 3" |d| d.statistics(TEXT).distinct_count = Some(2);
    [DistinctCount] "is 4, but there are 3" |d| d.edit_v1(NUMBER, 1, |v1| v1.statistics.as_mut().unwrap().distinct_count = Some(4));
    [SizeStatistics] "is 6, but should be 7" |d| sizes(d, TEXT).unencoded_byte_array_data_bytes = Some(6);
    [SizeStatistics] "[6, 1], but should be [6, 2]" |d| sizes(d, FIRST).repetition_level_histogram = Some(vec![6, 1]);
    [SizeStatistics] "should be [1, 1, 1, 5]" |d| sizes(d, SECOND).definition_level_histogram = Some(vec![1, 1, 1]);
    [SizeStatistics] "the offset index's" |d| d.offsets(TEXT).unencoded_byte_array_data_bytes = Some(vec![2, 4]);
    [SizeStatistics] "the column index's definition" |d| d.columns(TEXT).definition_level_histograms = Some(vec![1, 2, 1, 2]);

    [] "" |d| _ = ring(d, "GEOMETRY");
    [] "" |d| _ = ring(d, "GEOGRAPHY");
    [] "" |d| ring(d, "GEOMETRY").geospatial_types = Some(vec![]);
    [] "" |d| set_box(ring(d, "GEOGRAPHY"), [0.0, 90.0], [0.0, 55.0]);
    [GeospatialStatistics] "leave out Polygon" |d| ring(d, "GEOMETRY").geospatial_types = Some(vec![1]);
    [GeospatialStatistics] "Polygon twice" |d| ring(d, "GEOMETRY").geospatial_types = Some(vec![3, 1, 3]);
    [GeospatialStatistics] "X from 0.0 to 89.0, but a shape reaches 90.0" |d| set_box(ring(d, "GEOMETRY"), [0.0, 89.0], [0.0, 45.0]);
    [GeospatialStatistics] "reaches 54.7" |d| set_box(ring(d, "GEOGRAPHY"), [0.0, 90.0], [0.0, 45.0]);
    [GeospatialStatistics] "X from 45.0 to 0.0" |d| set_box(ring(d, "GEOGRAPHY"), [45.0, 0.0], [0.0, 55.0]);
    [GeospatialStatistics] "not on the globe" |d| set_box(ring(d, "GEOGRAPHY"), [0.0, 190.0], [0.0, 55.0]);
    [DoubtfulValue] "(300.0 45.0) is not on the globe" |d| {
        ring(d, "GEOGRAPHY").bbox = None;
        d.edit_page(0, 0, |_, body| body[33..41].copy_from_slice(&300_f64.to_le_bytes()));
    };
    [Domain] "9 is not a byte order" |d| {
        ring(d, "GEOMETRY");
        d.edit_page(0, 0, |_, body| body[4] = 9);
    };

    [PageIndex] "no offset index" |d| d.chunks[NUMBER].offsets = None;
    [PageIndex] "min_values has 1 elements" |d| _ = d.columns(NUMBER).min_values.pop();
    [PageIndex] "the index has 1 pages, but the chunk has 2" |d| {
        d.chunks[NUMBER].columns = None;
        d.offsets(NUMBER).page_locations.pop();
    };
    [PageLocation] "offset is 5, but should be 4" |d| d.offsets(NUMBER).page_locations[0].offset = 5;
    [PageLocation] "compressed_page_size is 5" |d| d.offsets(NUMBER).page_locations[0].compressed_page_size = 5;
    [PageLocation] "first_row_index is 4, but should be 3" |d| d.offsets(FIRST).page_locations[1].first_row_index = 4;
    [NullPage] "it has 3 values" |d| d.columns(NUMBER).null_pages[1] = true;
    [BoundaryOrder] "is DESCENDING" |d| d.columns(NUMBER).boundary_order = BoundaryOrder::DESCENDING;
    [BoundaryOrder] "is ASCENDING" |d| d.columns(FIRST).boundary_order = BoundaryOrder::ASCENDING;
    [] "" |d| d.columns(FIRST).boundary_order = BoundaryOrder::UNORDERED;
}
