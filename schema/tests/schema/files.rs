//! FILE groups.

use parqodec_schema::{Field, FileField, LogicalType, Repetition, Schema};

fn parse(fields: &str) -> parqodec_schema::Result<Schema> {
    format!("message m {{ optional group f (FILE) {{ {fields} }} }}").parse()
}

#[test]
fn the_builder_the_text_and_the_footer_agree() {
    let built = Schema::new(
        "m",
        [Field::file(
            "f",
            Repetition::Optional,
            FileField::ALL.to_vec(),
        )],
    )
    .unwrap();
    let text = "optional binary uri (STRING); optional int64 offset; optional int64 size;
        optional binary content_type (STRING); optional binary checksum (STRING);
        optional binary inline;";
    assert_eq!(parse(text).unwrap(), built);
    assert_eq!(built.to_string().parse::<Schema>().unwrap(), built);
    assert_eq!(Schema::from_elements(&built.to_elements()).unwrap(), built);
    assert!(parse("optional int64 size (INT_64) = 4; optional binary uri (UTF8);").is_ok());
}

#[test]
fn other_fields_are_refused_in_a_schema_and_cost_a_footer_its_annotation() {
    for (fields, cause) in [
        ("optional binary URI (STRING);", "may hold only"),
        ("optional binary uri;", "optional STRING"),
        ("required binary inline;", "optional binary"),
        ("optional int32 size;", "optional int64"),
        ("optional int64 offset (UINT_64);", "optional int64"),
        ("optional int64 size; optional int64 size;", "twice"),
    ] {
        let message = parse(fields).unwrap_err().to_string();
        assert!(
            message.contains("field \"f\"") && message.contains(cause),
            "{message}"
        );

        let plain: Schema = format!("message m {{ optional group f {{ {fields} }} }}")
            .parse()
            .unwrap();
        let (mut elements, empty) = (plain.to_elements(), parse("").unwrap());
        assert_eq!(empty.fields()[0].logical_type(), Some(&LogicalType::File));
        elements[1].logical_type = empty.to_elements().remove(1).logical_type;
        assert_eq!(Schema::from_elements(&elements).unwrap(), plain);
    }
}
