use parqodec::ErrorKind;
use parqodec_records::variant::{Builder, MAX_DEPTH, Primitive, Variant};

use crate::Parts;

#[test]
fn the_bytes_are_the_smallest() {
    let parts = Parts::from_json(r#"{"b": [true, 300], "a": "x"}"#);
    assert_eq!(parts.0, b"\x01\x02\x00\x01\x02ba");
    let array = b"\x03\x02\x00\x01\x04\x04\x10\x2c\x01";
    assert_eq!(
        parts.1,
        [b"\x02\x02\x01\x00\x09\x00\x0b", &array[..], b"\x05x"].concat()
    );
    assert!(
        Parts::from_json(r#"{"a":1,"b":{"a":2}}"#)
            .view()
            .metadata()
            .is_sorted()
    );
}

#[test]
fn widths_grow_only_when_they_must() {
    let mut builder = Builder::new();
    for (length, size) in [(63, 64), (64, 69)] {
        let variant = builder.value("x".repeat(length).as_str()).finish().unwrap();
        assert_eq!(variant.value_bytes().len(), size);
    }
    for (data, width) in [(255, 1), (256, 2), (65_535, 2), (65_536, 3), (1 << 24, 4)] {
        let bytes = vec![7; data - 5];
        let parts = Parts::of(
            builder
                .start_array()
                .value(&bytes[..])
                .end()
                .finish()
                .unwrap(),
        );
        assert_eq!(parts.1.len(), 2 + 2 * width + data);
        assert_eq!(parts.view().element(0).unwrap().value_bytes().len(), data);
    }
    for (count, size) in [(255, 2 + 256 + 255), (256, 5 + 2 * 257 + 256)] {
        let text = format!("[{}]", vec!["null"; count].join(","));
        assert_eq!(Parts::from_json(&text).1.len(), size);
    }
}

#[test]
fn mistakes_are_errors_and_leave_no_trace() {
    type Steps = fn(&mut Builder) -> &mut Builder;
    let mistakes: [(Steps, &str); 9] = [
        (|b| b, "got `finish` where it needs a value"),
        (
            |b| b.value(1).value(2),
            "got a value where it needs `finish`",
        ),
        (|b| b.end(), "got `end` where it needs a value"),
        (
            |b| b.start_array(),
            "got `finish` where it needs a value or `end`",
        ),
        (|b| b.start_array().field("a"), "got a field where"),
        (
            |b| b.start_object().value(1),
            "where it needs a field or `end`",
        ),
        (
            |b| b.start_object().field("a").end(),
            "got `end` where it needs a value",
        ),
        (
            |b| b.value(Primitive::Decimal4(1_000_000_000, 0)),
            "a type of 9 digits",
        ),
        (|b| b.value(Primitive::Decimal16(1, 39)), "with scale 39"),
    ];
    let mut builder = Builder::new();
    for (steps, cause) in mistakes {
        let error = steps(&mut builder).finish().unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        let next = Parts::of(builder.json(r#"{"z":1}"#).finish().unwrap());
        assert_eq!(next, Parts::from_json(r#"{"z":1}"#));
    }
}

#[test]
fn a_copy_has_only_its_own_names() {
    let parts = Parts::from_json(r#"{"outer": {"inner": 1.0}, "other": 2}"#);
    let mut builder = Builder::new();
    let copy = builder
        .variant(parts.view().field("outer").unwrap())
        .finish();
    assert_eq!(
        Parts::of(copy.unwrap()),
        Parts::from_json(r#"{"inner": 1.0}"#)
    );

    let overfull = Variant::new(b"\x01\0\0", b"\x20\x01\xff\xff\xff\x7f").unwrap();
    let copy = builder.variant(overfull).finish().unwrap();
    assert_eq!(format!("{copy:?}"), "Decimal8(2147483647, 1)");
}

#[test]
fn what_could_not_be_read_is_not_built() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(
        Parts::from_json(&nested(MAX_DEPTH)).view().to_string(),
        nested(MAX_DEPTH)
    );
    let mut builder = Builder::new();
    let error = builder.json(nested(1_000_000)).finish().unwrap_err();
    assert_eq!(
        error.to_string(),
        "objects and arrays are nested more than 256 deep, at byte 256 of the JSON"
    );

    let name = "n".repeat(1 << 20);
    builder.start_array();
    for _ in 0..20 {
        builder.start_object().field(&name).value(1).end();
    }
    assert_eq!(
        builder.end().finish().unwrap_err().kind(),
        ErrorKind::LimitExceeded
    );
}
