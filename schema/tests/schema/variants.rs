//! VARIANT groups.

use parqodec_format::{LogicalType, VariantType};
use parqodec_schema::VariantFaultKind::{self, Fields, Form, Repetition, Type};
use parqodec_schema::{ErrorKind, Field, PhysicalType, Schema};

use crate::{parse, try_parse};

fn stored(specification_version: Option<i8>) -> Option<LogicalType> {
    Some(LogicalType::Variant(VariantType {
        specification_version,
    }))
}

#[track_caller]
fn assert_fault(fields: &str, kind: VariantFaultKind, cause: &str) {
    let error = try_parse(&format!("optional group v (VARIANT(1)) {{ {fields} }}")).unwrap_err();
    assert!(error.to_string().contains(cause), "{error}");

    let plain = parse(&format!("optional group v {{ {fields} }}"));
    let mut elements = plain.to_elements();
    elements[1].logical_type = stored(Some(1));
    let read = Schema::from_elements(&elements).unwrap();
    match kind {
        Fields => assert_eq!(read, plain),
        _ => assert_eq!(read.fields()[0].variant_fault().unwrap().kind(), kind),
    }
}

#[test]
fn faults_are_refused_in_a_schema_and_only_the_gravest_cost_a_footer_its_annotation() {
    assert_fault("optional int64 a;", Fields, "has no `metadata`");
    assert_fault(
        "optional binary metadata; required binary value;",
        Fields,
        "be required",
    );
    let member = "{ optional binary value; }";
    let object = |fields: &str| format!("optional group typed_value {{ {fields} }}");
    let list = |fields: &str| format!("optional group typed_value (LIST) {{ {fields} }}");
    for (fields, kind, cause) in [
        ("", Fields, "has neither `value` nor `typed_value`"),
        ("required int32 value;", Fields, "must be a BYTE_ARRAY"),
        ("repeated binary value;", Fields, "must not be repeated"),
        (
            "optional binary value; optional binary value;",
            Fields,
            "twice",
        ),
        (
            "optional binary value; optional binary more;",
            Fields,
            "is none of",
        ),
        (
            "optional int96 typed_value; optional binary more;",
            Fields,
            "is none of",
        ),
        ("optional binary value;", Repetition, "must be required"),
        ("optional int32 typed_value;", Repetition, "has no `value`"),
        (
            "required binary value; optional int32 typed_value;",
            Repetition,
            "both must be optional",
        ),
        (
            "optional binary value; required int32 typed_value;",
            Repetition,
            "both must be optional",
        ),
        (&object(""), Form, "has no fields"),
        (
            "required group typed_value { }",
            Fields,
            "must be a leaf, a LIST or a group",
        ),
        (&object("required int32 a;"), Fields, "must be a group"),
        (
            &object(&format!("repeated group a {member}")),
            Fields,
            "repeated",
        ),
        (
            &object(&format!("required group a {member}").repeat(2)),
            Fields,
            "twice",
        ),
        (
            "optional int96 typed_value;",
            Type,
            "cannot be shredded as INT96",
        ),
        ("optional int32 typed_value (UINT_8);", Type, "as INTEGER"),
        (
            "optional int64 typed_value (TIMESTAMP(MILLIS,true));",
            Type,
            "as TIMESTAMP",
        ),
        (
            "optional int64 typed_value (TIME(MICROS,true));",
            Type,
            "as TIME",
        ),
        (
            "optional binary typed_value (DECIMAL(39,0));",
            Type,
            "as DECIMAL",
        ),
        (
            &object("optional group a { optional binary typed_value (JSON); }"),
            Type,
            "as JSON",
        ),
        (
            &object(&format!("optional group a {member}")),
            Form,
            "required group",
        ),
        (
            &list(&format!("repeated group array {member}")),
            Form,
            "required group",
        ),
        (
            &list(&format!(
                "repeated group list {{ optional group element {member} }}"
            )),
            Form,
            "required group",
        ),
    ] {
        assert_fault(&format!("required binary metadata; {fields}"), kind, cause);
    }
}

#[test]
fn the_version_is_always_written() {
    let schema =
        parse("optional group v (VARIANT) { required binary metadata; required binary value; }");
    let mut elements = schema.to_elements();
    assert_eq!(elements[1].logical_type, stored(Some(1)));
    elements[1].logical_type = stored(None);
    assert_eq!(Schema::from_elements(&elements), Ok(schema));
}

#[test]
fn endless_shredding_is_too_deep() {
    let required = parqodec_schema::Repetition::Required;
    let group = |name, inner| Field::group(name, required, [inner]);
    let leaf = |name| Field::required(name, PhysicalType::ByteArray);
    let typed = (0..20_000).fold(leaf("typed_value"), |inner, _| {
        group("typed_value", group("a", inner))
    });
    let value = Field::optional("value", PhysicalType::ByteArray);
    let typed = typed.with_repetition(parqodec_schema::Repetition::Optional);
    let variant = Field::group("v", required, [leaf("metadata"), value, typed])
        .with_logical_type(parqodec_schema::LogicalType::Variant { version: 1 });
    assert_eq!(
        Schema::new("m", [variant]).unwrap_err().kind(),
        ErrorKind::TooDeep
    );
}
