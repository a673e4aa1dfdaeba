//! Column orders, geospatial statistics and FILE values.

use parqodec::{BatchRef, ByteArrays, WriteOptions};
use serde_json::json;

use crate::Place;

#[test]
fn rewrite_sets_the_orders_and_meta_shows_them() {
    let place = Place::new();
    let schema = "message m { required double a; required float b; required int96 t; }";
    let time = [[0, 0, 0, 0, 0, 0, 0, 0, 0x8c, 0x3d, 0x25, 0_u8]];
    let batches = [
        BatchRef::new(&[0.0]),
        BatchRef::new(&[0_f32]),
        BatchRef::new(&time),
    ];
    place.write(schema, &WriteOptions::new(), &batches);
    place.ok("rewrite in.parquet -o out --float-order total --float-order b=type --int96-order timestamp");
    let chunks = place.objects("meta out").split_off(2);
    assert_eq!(
        Vec::from_iter(
            chunks
                .iter()
                .map(|chunk| format!("{} {}", chunk["order"], chunk["min"]))
        ),
        [
            r#""IEEE_754_TOTAL_ORDER" 0.0"#,
            r#""TYPE_ORDER" -0.0"#,
            r#""INT96_TIMESTAMP_ORDER" "1970-01-01T00:00:00.000000000""#
        ]
    );
    let table = place.ok("meta out --chunks");
    assert!(
        table.contains("IEEE_754_TOTAL_ORDER: a\n") && !table.contains("unsafe"),
        "{table}"
    );
    place.fails(
        "rewrite in.parquet -o other --float-order ieee",
        2,
        "total, type",
    );
}

#[test]
fn meta_shows_the_box_and_the_types() {
    let (place, mut points) = (Place::new(), ByteArrays::new());
    for [x, y] in [[170.5, 1.0], [-170.0, 2.0]].map(|at| at.map(f64::to_le_bytes)) {
        points
            .push([&[1, 1, 0, 0, 0][..], &x, &y].concat())
            .unwrap();
    }
    let schema = "message m { required binary g (GEOGRAPHY); }";
    place.write(schema, &WriteOptions::new(), &[BatchRef::new(&points)]);
    let table = place.ok("meta in.parquet --chunks");
    assert!(
        table.ends_with("shapes of g: x 170.5 to -170.0 (wraps), y 1.0 to 2.0; Point\n"),
        "{table}"
    );
    let chunk = &place.objects("meta in.parquet")[2];
    assert_eq!(chunk["geospatial_types"], json!(["Point"]));
    assert_eq!(
        chunk["bounding_box"][0],
        json!({"axis": "x", "min": 170.5, "max": -170.0})
    );

    place.edit_footer(|footer| {
        let metadata = footer.row_groups[0].columns[0].meta_data.as_mut().unwrap();
        metadata
            .geospatial_statistics
            .as_mut()
            .unwrap()
            .bbox
            .as_mut()
            .unwrap()
            .ymin = 3.0;
    });
    assert!(
        place
            .ok("meta in.parquet --chunks")
            .contains("y 3.0 to 2.0 (unsafe)")
    );
    assert_eq!(
        place.objects("meta in.parquet")[2]["unsafe"],
        json!(["bounding_box"])
    );
}

#[test]
fn rewrite_refuses_to_move_bytes_from_under_a_file_value() {
    let place = Place::new();
    let schema = "message m {
        repeated group f (FILE) { optional int64 offset; optional int64 size; optional binary inline; }
    }";
    let number = BatchRef::new(&[4_i64])
        .with_repetition(&[0])
        .with_definition(&[2]);
    let write = |inline: &[&str], level: u8| {
        let (inline, levels) = (ByteArrays::from_strs(inline).unwrap(), [level]);
        let inline = BatchRef::new(&inline)
            .with_repetition(&[0])
            .with_definition(&levels);
        place.write(schema, &WriteOptions::new(), &[number, number, inline]);
    };
    write(&[], 1);
    place.fails(
        "rewrite in.parquet -o out",
        1,
        "points at bytes of this file",
    );
    place.fails(
        "salvage in.parquet -o out",
        1,
        "points at bytes of this file",
    );
    write(&["here"], 2);
    place.ok("rewrite in.parquet -o out");
    assert_eq!(place.ok("cat out"), place.ok("cat in.parquet"));
}
