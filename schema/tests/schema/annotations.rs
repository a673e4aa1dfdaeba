//! Logical types, converted types and sort orders.

use parqodec_format::{self as format, ConvertedType, SchemaElement, Type, UnknownField, WireType};
use parqodec_schema::SortOrder::{Signed, Undefined, Unsigned};
use parqodec_schema::{Column, LogicalType, Schema};

use crate::{leaf, parse, root, try_parse};

fn read(element: SchemaElement) -> Schema {
    Schema::from_elements(&[root(1), element]).unwrap()
}

fn annotation(column: &Column) -> Option<String> {
    column.logical_type().map(ToString::to_string)
}

fn newer_member() -> UnknownField {
    UnknownField {
        id: 77,
        wire_type: WireType::Struct,
        payload: vec![0x15, 0x02, 0x00],
    }
}

#[test]
fn each_annotation_has_its_converted_type_and_sort_order() {
    let cases = [
        ("binary", "STRING", Some("UTF8"), Unsigned),
        ("binary", "ENUM", Some("ENUM"), Unsigned),
        ("binary", "JSON", Some("JSON"), Unsigned),
        ("binary", "BSON", Some("BSON"), Unsigned),
        ("binary", "DECIMAL(40,3)", Some("DECIMAL"), Signed),
        ("binary", "GEOMETRY", None, Undefined),
        ("binary", "GEOGRAPHY(srid:1,KARNEY)", None, Undefined),
        ("int32", "INTEGER(8,true)", Some("INT_8"), Signed),
        ("int32", "INTEGER(16,true)", Some("INT_16"), Signed),
        ("int32", "INTEGER(32,true)", Some("INT_32"), Signed),
        ("int64", "INTEGER(64,true)", Some("INT_64"), Signed),
        ("int32", "INTEGER(8,false)", Some("UINT_8"), Unsigned),
        ("int32", "INTEGER(16,false)", Some("UINT_16"), Unsigned),
        ("int32", "INTEGER(32,false)", Some("UINT_32"), Unsigned),
        ("int64", "INTEGER(64,false)", Some("UINT_64"), Unsigned),
        ("int32", "DATE", Some("DATE"), Signed),
        ("int32", "TIME(MILLIS,true)", Some("TIME_MILLIS"), Signed),
        ("int64", "TIME(MICROS,true)", Some("TIME_MICROS"), Signed),
        ("int64", "TIME(NANOS,true)", None, Signed),
        (
            "int64",
            "TIMESTAMP(MILLIS,true)",
            Some("TIMESTAMP_MILLIS"),
            Signed,
        ),
        (
            "int64",
            "TIMESTAMP(MICROS,true)",
            Some("TIMESTAMP_MICROS"),
            Signed,
        ),
        ("int64", "TIMESTAMP(NANOS,true)", None, Signed),
        ("int32", "UNKNOWN", None, Undefined),
        ("fixed_len_byte_array(2)", "FLOAT16", None, Signed),
        (
            "fixed_len_byte_array(12)",
            "INTERVAL",
            Some("INTERVAL"),
            Undefined,
        ),
        ("fixed_len_byte_array(16)", "UUID", None, Unsigned),
    ];
    for (physical, name, converted, order) in cases {
        let schema = parse(&format!("optional {physical} c ({name});"));
        let column = &schema.columns()[0];
        assert_eq!(annotation(column).as_deref(), Some(name));
        assert_eq!(column.sort_order(), order, "{name}");
        assert_eq!(column.is_text(), ["STRING", "ENUM", "JSON"].contains(&name));

        let element = schema.to_elements().remove(1);
        assert_eq!(
            element.converted_type.and_then(ConvertedType::name),
            converted
        );
        assert_eq!(element.logical_type.is_some(), name != "INTERVAL");
        assert_eq!(read(element.clone()), schema);
        if converted.is_some() {
            assert_eq!(
                read(SchemaElement {
                    logical_type: None,
                    ..element
                }),
                schema
            );
        }
    }
}

#[test]
fn group_annotations_have_their_converted_types() {
    let schema = parse(
        "required group a (LIST) { repeated int32 e; }
         required group b (MAP) { repeated group e (MAP_KEY_VALUE) { required int32 k; } }
         required group c (FILE) { optional binary inline; }",
    );
    let mut elements = schema.to_elements();
    let written =
        [1, 3, 4, 6].map(|i| (elements[i].logical_type.clone(), elements[i].converted_type));
    let expected = [
        (Some(format::LogicalType::List), Some(ConvertedType::LIST)),
        (Some(format::LogicalType::Map), Some(ConvertedType::MAP)),
        (None, Some(ConvertedType::MAP_KEY_VALUE)),
        (Some(format::LogicalType::File), None),
    ];
    assert_eq!(written, expected);
    elements[..6]
        .iter_mut()
        .for_each(|element| element.logical_type = None);
    assert_eq!(Schema::from_elements(&elements), Ok(schema));
}

#[test]
fn local_times_get_converted_types_and_stay_local() {
    let schema =
        parse("required int32 a (TIME(MILLIS,false)); required int64 b (TIMESTAMP(MICROS,false));");
    let elements = schema.to_elements();
    assert_eq!(elements[1].converted_type, Some(ConvertedType::TIME_MILLIS));
    assert_eq!(
        elements[2].converted_type,
        Some(ConvertedType::TIMESTAMP_MICROS)
    );
    assert_eq!(Schema::from_elements(&elements), Ok(schema));
}

#[test]
fn physical_types_have_sort_orders() {
    let types = [
        "boolean",
        "int32",
        "int64",
        "int96",
        "float",
        "double",
        "binary",
        "fixed_len_byte_array(3)",
    ];
    let orders = types.map(|t| parse(&format!("required {t} c;")).columns()[0].sort_order());
    assert_eq!(
        orders,
        [
            Unsigned, Signed, Signed, Undefined, Signed, Signed, Unsigned, Unsigned
        ]
    );
}

#[test]
fn decimal_precision_is_limited_by_the_type() {
    let fits = |physical: &str, digits: u32| {
        try_parse(&format!("required {physical} d (DECIMAL({digits},0));")).is_ok()
    };
    let mut limits = vec![("int32".to_owned(), 9), ("int64".to_owned(), 18)];
    limits.push(("binary".to_owned(), i32::MAX as u32));
    limits.push(("fixed_len_byte_array(32)".to_owned(), 76));
    for length in 1..=16 {
        let largest = (1_u128 << (8 * length - 1)) - 1;
        limits.push((format!("fixed_len_byte_array({length})"), largest.ilog10()));
    }
    for (physical, most) in limits {
        assert_eq!(
            [0, 1, most, most + 1].map(|d| fits(&physical, d)),
            [false, true, true, false]
        );
    }
}

#[test]
fn declared_annotations_must_fit() {
    let cases = [
        (
            "required int32 c (STRING);",
            "STRING annotates BYTE_ARRAY, not INT32",
        ),
        (
            "required int32 c (LIST);",
            "LIST annotates a group, not INT32",
        ),
        (
            "required group c (DATE) {}",
            "DATE annotates INT32, not a group",
        ),
        (
            "required group c (UNKNOWN) {}",
            "UNKNOWN annotates a leaf, not a group",
        ),
        (
            "required int64 c (TIME(MILLIS,true));",
            "annotates INT32, not INT64",
        ),
        (
            "required int32 c (INTEGER(7,true));",
            "must have 8, 16, 32 or 64 bits",
        ),
        (
            "required int32 c (DECIMAL(3,4));",
            "has a scale above its precision",
        ),
        (
            "required float c (DECIMAL(3,1));",
            "annotates INT32, INT64 or bytes, not FLOAT",
        ),
        (
            "required fixed_len_byte_array(15) c (UUID);",
            "(16), not FIXED_LEN_BYTE_ARRAY(15)",
        ),
        (
            "required fixed_len_byte_array(0) c;",
            "from 1 to 2147483647, not 0",
        ),
        (
            "required fixed_len_byte_array(2147483648) c;",
            "not 2147483648",
        ),
    ];
    for (field, expected) in cases {
        let message = try_parse(field).unwrap_err().to_string();
        assert!(message.ends_with(expected), "{message}");
    }
}

#[test]
fn stored_annotations_that_cannot_apply_are_ignored() {
    let cases = [
        (Some(ConvertedType(24)), None),
        (Some(ConvertedType::UINT_64), None),
        (Some(ConvertedType::DECIMAL), None),
        (Some(ConvertedType::UTF8), Some(format::LogicalType::String)),
        (
            None,
            Some(format::LogicalType::Unrecognized(UnknownField::default())),
        ),
    ];
    for (converted_type, logical_type) in cases {
        let schema = read(SchemaElement {
            converted_type,
            logical_type,
            ..leaf("c", Type::INT32)
        });
        let column = &schema.columns()[0];
        assert!(column.has_ignored_annotation());
        assert_eq!(
            (column.logical_type(), column.sort_order()),
            (None, Undefined)
        );
        assert_eq!(schema.to_elements()[1], leaf("c", Type::INT32));
    }
}

#[test]
fn a_converted_type_outranks_unknown() {
    let schema = read(SchemaElement {
        type_length: Some(12),
        converted_type: Some(ConvertedType::INTERVAL),
        logical_type: Some(format::LogicalType::Unknown),
        ..leaf("c", Type::FIXED_LEN_BYTE_ARRAY)
    });
    assert_eq!(
        schema.columns()[0].logical_type(),
        Some(&LogicalType::Interval)
    );
}

#[test]
fn a_stored_decimal_with_an_impossible_precision_keeps_its_scale() {
    for (physical, precision, scale, expected) in [
        (Type::INT32, 10, 2, "DECIMAL(9,2)"),
        (Type::INT64, 38, 18, "DECIMAL(18,18)"),
        (Type::INT32, 12, 10, "DECIMAL(10,10)"),
        (Type::INT32, 2, 3, "DECIMAL(3,3)"),
        (Type::INT32, 0, 2, "DECIMAL(9,2)"),
        (Type::INT64, -1, 2, "DECIMAL(18,2)"),
        (Type::BYTE_ARRAY, 0, 2, "DECIMAL(38,2)"),
    ] {
        let logical = format::LogicalType::Decimal(format::DecimalType { scale, precision });
        for logical_type in [None, Some(logical)] {
            let schema = read(SchemaElement {
                converted_type: logical_type.is_none().then_some(ConvertedType::DECIMAL),
                logical_type,
                precision: Some(precision),
                scale: Some(scale),
                ..leaf("c", physical)
            });
            assert_eq!(annotation(&schema.columns()[0]).unwrap(), expected);
        }
    }
}

#[test]
fn a_scale_needs_no_precision_but_cannot_be_negative() {
    let converted = |scale| SchemaElement {
        converted_type: Some(ConvertedType::DECIMAL),
        scale: Some(scale),
        ..leaf("c", Type::INT32)
    };
    assert_eq!(
        annotation(&read(converted(2)).columns()[0]).unwrap(),
        "DECIMAL(9,2)"
    );

    let logical = SchemaElement {
        logical_type: Some(format::LogicalType::Decimal(format::DecimalType {
            scale: -2,
            precision: 5,
        })),
        ..leaf("c", Type::INT32)
    };
    for element in [converted(-2), logical] {
        let mut elements = read(converted(2)).to_elements();
        elements[1] = element;
        assert_eq!(
            parqodec_schema::Schema::from_elements(&elements)
                .unwrap_err()
                .to_string(),
            r#"schema element 1 ("c"): a DECIMAL cannot have the scale -2"#
        );
    }
}

#[test]
fn a_converted_decimal_needs_no_scale() {
    let schema = read(SchemaElement {
        converted_type: Some(ConvertedType::DECIMAL),
        precision: Some(5),
        ..leaf("c", Type::INT32)
    });
    assert_eq!(annotation(&schema.columns()[0]).unwrap(), "DECIMAL(5,0)");
}

#[test]
fn newer_annotations_survive_a_rewrite_and_the_text_form() {
    let newer_unit = format::LogicalType::Timestamp(format::TimestampType {
        is_adjusted_to_utc: true,
        unit: format::TimeUnit::Unrecognized(newer_member()),
    });
    let newer_type = format::LogicalType::Unrecognized(newer_member());
    let cases = [
        (Type::INT64, newer_unit, None),
        (Type::BYTE_ARRAY, newer_type.clone(), None),
        (Type::BYTE_ARRAY, newer_type, Some(ConvertedType::UTF8)),
    ];
    for (physical, logical, converted_type) in cases {
        let element = SchemaElement {
            logical_type: Some(logical),
            converted_type,
            ..leaf("c", physical)
        };
        let schema = read(element.clone());
        let column = &schema.columns()[0];
        assert!(matches!(
            column.field().logical_type(),
            Some(LogicalType::Unrecognized(_))
        ));
        assert_eq!(
            (column.sort_order(), column.is_text()),
            (Undefined, converted_type.is_some())
        );
        assert_eq!(schema.to_elements()[1], element);
        assert_eq!(schema.to_string().parse(), Ok(schema));
    }
}
