//! What the schema and the footer say of the values stays true.

use parqodec::format::{ColumnOrder, GeospatialStatistics, LogicalType};
use parqodec::geospatial::BoundingBox;
use parqodec::{BatchRef, ByteArrays, ErrorKind, StatisticsLevel, WriteOptions};
use parqodec_records::{RowReader, Selection, write_json_lines};
use parqodec_tools::rewrite::{RewriteOptions, rewrite};

use crate::samples::write;
use crate::*;

fn bytes(value: &[u8]) -> ByteArrays {
    let mut values = ByteArrays::new();
    values.push(value).unwrap();
    values
}

#[test]
fn a_part_of_a_variant_is_its_raw_columns() {
    let schema = "message m { required group v (VARIANT) {
        required binary metadata; optional binary value; optional int32 typed_value; } }";
    let (metadata, values) = (bytes(&[1, 0, 0]), ByteArrays::new());
    let batches = [
        BatchRef::new(&metadata),
        BatchRef::new(&values).with_definition(&[0]),
        BatchRef::new(&[7]).with_definition(&[1]),
    ];
    let file = write(schema, &WriteOptions::new(), &batches);
    for (columns, expected) in [
        (&[0, 1, 2][..], r#"{"v":7}"#),
        (&[0, 1], r#"{"v":{"metadata":"010000","value":null}}"#),
    ] {
        let reader = open(&try_salvage(&file, None, columns).unwrap().output);
        let (rows, mut json) = (RowReader::new(&reader, &Selection::default()), Vec::new());
        write_json_lines(rows.unwrap(), &mut json).unwrap();
        assert_eq!(json.trim_ascii_end(), expected.as_bytes());
    }
}

#[test]
fn a_malformed_file_group_must_not_point_into_its_file() {
    let schema = "message m { required int32 n; required group f {
        required binary uri; required int32 offset (UINT_32); required int64 size; } }";
    for (uri, refusal) in [("a.tar", None), ("", Some(ErrorKind::Unsupported))] {
        let (uri, four) = (bytes(uri.as_bytes()), BatchRef::new(&[4]));
        let batches = [four, BatchRef::new(&uri), four, BatchRef::new(&[3_i64])];
        let file = with_footer(&write(schema, &WriteOptions::new(), &batches), |footer| {
            footer.schema[2].logical_type = Some(LogicalType::File);
        });
        let rewritten = rewrite(&open(&file), Vec::new(), &RewriteOptions::default());
        assert_eq!(rewritten.err().map(|error| error.kind()), refusal);
        assert_eq!(
            try_salvage(&file, None, &[])
                .err()
                .map(|error| error.kind()),
            refusal
        );
        assert!(try_salvage(&file, None, &[0, 1, 3]).is_ok());
    }
}

#[test]
fn column_orders_stay_with_their_bounds() {
    let schema = "message m { required int32 n; required double x; required int96 t; }";
    let times = [
        [0, 0, 0, 0, 0, 0, 0, 0, 9, 0, 0, 0],
        [1, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0_u8],
    ];
    let batches = [
        BatchRef::new(&[1, 2]),
        BatchRef::new(&[0.0, 2.0]),
        BatchRef::new(&times),
    ];
    let file = write(
        schema,
        &WriteOptions::new().total_order(true).int96_order(true),
        &batches,
    );
    let reader = open(&try_salvage(&file, None, &[1, 2]).unwrap().output);
    let orders = vec![
        ColumnOrder::Ieee754TotalOrder,
        ColumnOrder::Int96TimestampOrder,
    ];
    assert_eq!(reader.footer().column_orders, Some(orders));
    let min = |column: usize| {
        reader
            .chunk(0, column)
            .unwrap()
            .metadata()
            .unwrap()
            .statistics?
            .min_value
    };
    assert_eq!(
        (min(0), min(1)),
        (Some(vec![0; 8]), Some(times[1].to_vec()))
    );
}

#[test]
fn geospatial_statistics_are_computed_or_checked() {
    let numbers = [1.0, 2.0, 3.0, 4.0].map(f64::to_le_bytes);
    let line = bytes(&[&[1, 2, 0, 0, 0, 2, 0, 0, 0], numbers.as_flattened()].concat());
    let statistics = |x: Option<[f64; 2]>, code| GeospatialStatistics {
        bbox: x.map(|x| {
            BoundingBox {
                x,
                y: [2.0, 4.0],
                z: None,
                m: None,
            }
            .into()
        }),
        geospatial_types: Some(vec![code]),
    };
    // No box is computed for edges on an ellipsoid.
    let ellipsoid = "GEOGRAPHY(srid:4326,KARNEY)";
    for (annotation, stored, expected) in [
        ("GEOMETRY", [2.0, 9.0], Some([1.0, 3.0])),
        (ellipsoid, [0.0, 9.0], Some([0.0, 9.0])),
        (ellipsoid, [2.0, 9.0], None),
        (ellipsoid, [0.0, 190.0], None),
    ] {
        let schema = format!("message m {{ required binary g ({annotation}); }}");
        let file = write(&schema, &WriteOptions::new(), &[BatchRef::new(&line)]);
        let file = with_footer(&file, |footer| {
            let metadata = footer.row_groups[0].columns[0].meta_data.as_mut().unwrap();
            metadata.geospatial_statistics = Some(statistics(Some(stored), 1));
        });
        let Outcome { report, output } = salvaged(&file, &file);
        assert_eq!(report.copied_chunks, 1);
        let found = |file: &[u8]| {
            open(file)
                .chunk(0, 0)
                .unwrap()
                .metadata()
                .unwrap()
                .geospatial_statistics
        };
        assert_eq!(found(&output), Some(statistics(expected, 2)));

        let mut options = RewriteOptions::default();
        let copy = rewrite(&open(&file), Vec::new(), &options).unwrap().sink;
        let safe = Some(stored).filter(|x| x[1] <= 180.0);
        assert_eq!(found(&copy), Some(statistics(safe, 1)));
        options.statistics.all = Some(StatisticsLevel::All);
        let fresh = rewrite(&open(&file), Vec::new(), &options).unwrap().sink;
        assert_eq!(found(&fresh), Some(statistics(expected, 2)));
    }
}
