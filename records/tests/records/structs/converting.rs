use std::time::{Duration, SystemTime, UNIX_EPOCH};

use parqodec::{BatchRef, Reader, WriteOptions};
use parqodec_records::{Record, f16};

use super::{column, from_json, read};

fn file(declared: &str, values: &[&str]) -> Reader {
    let lines = String::from_iter(values.iter().map(|value| format!("{{\"a\":{value}}}\n")));
    from_json(&format!("{declared};"), &lines)
}

#[test]
fn numbers_convert_while_they_fit() {
    let small = file("optional int32 a", &["7", "-1"]);
    assert_eq!(column(&small), Ok(vec![7_i64, -1]));
    assert_eq!(column(&small), Ok(vec![7_i8, -1]));
    assert_eq!(column(&small), Ok(vec![7_i128, -1]));
    assert_eq!(column(&small), Ok(vec![7.0, -1.0]));
    let error = "row 1: field a (INT32) is -1, which u64 cannot hold";
    assert_eq!(column::<u64>(&small), Err(error.into()));

    let unsigned = file("required int32 a (INTEGER(32,false))", &["1", "4294967295"]);
    assert_eq!(column(&unsigned), Ok(vec![1_i64, 4_294_967_295]));
    assert_eq!(column(&unsigned), Ok(vec![1_u64, 4_294_967_295]));
    assert!(
        column::<i32>(&unsigned)
            .unwrap_err()
            .contains("is 4294967295, which i32")
    );
    assert!(column::<f32>(&unsigned).unwrap_err().starts_with("row 1"));
    assert!(column::<f64>(&file("required int64 a", &["9223372036854775807"])).is_err());

    let doubles = file("required double a", &["0.5", "0.1"]);
    assert!(column::<f32>(&doubles).unwrap_err().starts_with("row 1"));
    assert!(column::<f16>(&doubles).unwrap_err().starts_with("row 1"));
    assert_eq!(
        column(&file("required float a", &["0.1"])),
        Ok(vec![f64::from(0.1_f32)])
    );
}

#[test]
fn units_and_scales_convert_while_they_are_exact() {
    #[derive(Debug, PartialEq, Record)]
    struct Millis(#[parquet(logical_type = "TIMESTAMP(MILLIS,true)")] i64);
    #[derive(Debug, PartialEq, Record)]
    struct Cents(#[parquet(logical_type = "DECIMAL(18,2)")] i64);

    let times = [
        r#""1970-01-01T00:00:01.5""#,
        r#""1970-01-01T00:00:01.000001""#,
    ];
    for declared in [
        "required int64 a (TIMESTAMP(MICROS,true))",
        "required int96 a",
    ] {
        assert_eq!(column(&file(declared, &times[..1])), Ok(vec![Millis(1500)]));
        let error = column::<Millis>(&file(declared, &times)).unwrap_err();
        assert!(
            error.ends_with("which i64 with TIMESTAMP(MILLIS,true) cannot hold"),
            "{error}"
        );
        let instants = [1_500_000, 1_000_001].map(|it| UNIX_EPOCH + Duration::from_micros(it));
        assert_eq!(column(&file(declared, &times)), Ok(instants.to_vec()));
    }
    let declared = "required fixed_len_byte_array(7) a (DECIMAL(15,3))";
    assert_eq!(column(&file(declared, &["-1.5"])), Ok(vec![Cents(-150)]));
    assert!(column::<Cents>(&file(declared, &["1.005"])).is_err());
    assert_eq!(
        column(&file("required int32 a", &["3"])),
        Ok(vec![Cents(300)])
    );
}

#[test]
fn a_mismatch_names_the_field_and_both_types() {
    let local = file("required int64 a (TIMESTAMP(MILLIS,false))", &[]);
    let start = "field a (INT64, TIMESTAMP(MILLIS,false)) cannot be read as";
    assert_eq!(
        column::<SystemTime>(&local),
        Err(format!("{start} SystemTime"))
    );
    assert_eq!(column::<i64>(&local), Err(format!("{start} i64")));
    assert_eq!(
        column::<Vec<String>>(&local),
        Err(format!("{start} Vec<String>"))
    );
    let decimal = file("required int32 a (DECIMAL(9,2))", &["1.5"]);
    assert!(column::<i32>(&decimal).is_err() && column::<i128>(&decimal).is_err());
    assert!(column::<[u8; 3]>(&file("required fixed_len_byte_array(2) a", &[])).is_err());
    let error = "field a.a (DOUBLE) cannot be read as i64";
    assert_eq!(
        column::<Vec<i64>>(&file("repeated double a", &[])),
        Err(error.into())
    );
}

#[test]
fn bare_bytes_are_text_only_if_they_are_utf8() {
    assert_eq!(
        column(&file("required binary a", &[r#""6869""#])),
        Ok(vec!["hi".to_owned()])
    );
    let error = "row 0: field a (BYTE_ARRAY) is ff, which String cannot hold";
    assert_eq!(
        column::<String>(&file("required binary a", &[r#""ff""#])),
        Err(error.into())
    );
}

#[test]
fn only_a_real_null_needs_an_option() {
    let nulls = file("optional int32 a", &["1", "null"]);
    assert_eq!(column(&nulls), Ok(vec![Some(1), None]));
    let error = "row 1: field a (INT32) is null, which i32 cannot hold";
    assert_eq!(column::<i32>(&nulls), Err(error.into()));
    assert_eq!(column(&file("required int32 a", &["1"])), Ok(vec![Some(1)]));
    let unknown = file("optional int32 a (UNKNOWN)", &["null"]);
    assert_eq!(column::<Option<String>>(&unknown), Ok(vec![None]));
}

#[test]
fn a_missing_field_is_an_error_unless_it_has_a_default() {
    #[derive(Debug, PartialEq, Record)]
    struct Newer {
        #[parquet(default)]
        a: Option<String>,
        #[parquet(skip)]
        b: u8,
        #[parquet(default)]
        c: i32,
    }
    let schema = "message m { required int32 b; required int32 c; }";
    let file = crate::write(schema, &WriteOptions::new(), &[BatchRef::new(&[5]); 2]);
    let error = column::<Option<i32>>(&file).unwrap_err();
    assert!(
        error.starts_with(r#"the message has no field "a" to read as Option<i32>, only [b, c]"#)
    );
    assert_eq!(
        read::<Newer>(&file).unwrap(),
        [Newer {
            a: None,
            b: 0,
            c: 5
        }]
    );

    let nested = from_json("optional group a { required int32 x; }", "{}");
    let error = "field a (a group) has none of the fields of Newer";
    assert_eq!(column::<Option<Newer>>(&nested), Err(error.into()));
    let list = from_json(
        "repeated group a { required int32 x; }",
        r#"{"a":[{"x":1}]}"#,
    );
    assert!(
        column::<Vec<Newer>>(&list)
            .unwrap_err()
            .contains("none of the fields")
    );
    #[derive(Debug, Record)]
    struct Parent {
        x: i32,
        inner: Newer,
    }
    let fields =
        "repeated group a { required int32 x; required group inner { required int32 y; } }";
    let beside = from_json(
        fields,
        r#"{"a":[{"x":1,"inner":{"y":2}},{"x":3,"inner":{"y":4}}]}"#,
    );
    let parents = column::<Vec<Parent>>(&beside).unwrap().remove(0);
    assert!(
        parents
            .iter()
            .map(|it| (it.x, it.inner.c))
            .eq([(1, 0), (3, 0)])
    );

    let twice = "message m { required int32 a; required int32 a; }";
    let twice = crate::write(twice, &WriteOptions::new(), &[BatchRef::new(&[5]); 2]);
    assert!(
        column::<i32>(&twice)
            .unwrap_err()
            .contains("several fields")
    );
}
