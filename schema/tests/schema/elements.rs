//! Odd and hostile element lists.

use parqodec_format::{FieldRepetitionType as Rep, SchemaElement, Type};
use parqodec_schema::{ErrorKind, Field, MAX_DEPTH, PhysicalType, Repetition, Schema};

use crate::{group, leaf, parse, root, try_parse};

#[test]
fn the_root_adds_no_level_and_child_counts_decide_what_is_a_leaf() {
    let elements = [
        group("m", Rep::REPEATED, 1),
        SchemaElement {
            r#type: Some(Type::INT32),
            ..group("g", Rep::REQUIRED, 1)
        },
        SchemaElement {
            num_children: Some(0),
            type_length: Some(3),
            ..leaf("c", Type::INT32)
        },
    ];
    let schema = Schema::from_elements(&elements).unwrap();
    assert_eq!(schema, parse("required group g { optional int32 c; }"));
    assert_eq!(schema.columns()[0].max_repetition_level(), 0);
    assert_eq!(
        schema.to_elements(),
        [
            root(1),
            group("g", Rep::REQUIRED, 1),
            leaf("c", Type::INT32)
        ]
    );
}

#[test]
fn a_schema_may_have_no_columns() {
    let bare_root = SchemaElement {
        num_children: None,
        ..root(0)
    };
    for elements in [vec![bare_root], vec![root(1), group("g", Rep::REPEATED, 0)]] {
        let schema = Schema::from_elements(&elements).unwrap();
        assert_eq!(schema.shape().columns, 0..0);
        assert_eq!(
            schema.find("g").unwrap_err().to_string(),
            r#"no column "g": the schema has no columns"#
        );
        assert_eq!(schema.to_string().parse(), Ok(schema));
    }
}

#[test]
fn broken_trees_name_the_element() {
    let c = || leaf("c", Type::INT32);
    let fixed = |type_length| SchemaElement {
        type_length,
        ..leaf("c", Type::FIXED_LEN_BYTE_ARRAY)
    };
    let repeated = |repetition_type| SchemaElement {
        repetition_type,
        ..c()
    };
    let cases = [
        (vec![], "no root element"),
        (
            vec![root(i32::MAX), c()],
            r#"element 0 ("m"): it claims 2147483647 children, with 1"#,
        ),
        (vec![root(-1)], "claims -1 children"),
        (
            vec![root(2), group("g", Rep::REQUIRED, 1), c()],
            r#"element 1 ("g"): it claims 1"#,
        ),
        (
            vec![root(1), c(), c()],
            r#"element 2 ("c"): it comes after the root's last child"#,
        ),
        (
            vec![root(1), leaf("\x1b", Type(8))],
            r#"("\u{1b}"): unknown physical type 8"#,
        ),
        (vec![root(1), fixed(None)], "has no length"),
        (vec![root(1), fixed(Some(0))], "not 0"),
        (vec![root(1), fixed(Some(-4))], "not -4"),
        (vec![root(1), repeated(None)], "no repetition"),
        (
            vec![root(1), repeated(Some(Rep(3)))],
            "unknown repetition 3",
        ),
    ];
    for (elements, expected) in cases {
        let message = Schema::from_elements(&elements).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

/// The same chain of repeated fields from elements, text and the builder.
fn nested(depth: usize) -> [parqodec_schema::Result<Schema>; 3] {
    let mut elements = vec![group("g", Rep::REPEATED, 1); depth];
    elements[0] = root(1);
    elements.push(SchemaElement {
        repetition_type: Some(Rep::REPEATED),
        ..leaf("c", Type::INT32)
    });
    let text =
        "repeated group g {".repeat(depth - 1) + "repeated int32 c;" + &"}".repeat(depth - 1);
    let field = (1..depth).fold(Field::repeated("c", PhysicalType::Int32), |inner, _| {
        Field::group("g", Repetition::Repeated, [inner])
    });
    [
        Schema::from_elements(&elements),
        try_parse(&text),
        Schema::new("m", [field]),
    ]
}

#[test]
fn the_deepest_schema_works_throughout() {
    for schema in nested(MAX_DEPTH).map(Result::unwrap) {
        let column = &schema.columns()[0];
        assert_eq!(
            (column.max_repetition_level(), column.max_definition_level()),
            (254, 254)
        );
        assert_eq!(column.repeated_definition_levels(), Vec::from_iter(1..=254));
        assert_eq!(schema.find(column.path().to_string()), Ok(column));
        assert_eq!(schema.shape().clone().columns, 0..1);
        assert_eq!(
            Schema::from_elements(&schema.to_elements()).as_ref(),
            Ok(&schema)
        );
        assert_eq!(schema.to_string().parse(), Ok(schema));
    }
}

#[test]
fn deeper_schemas_are_refused() {
    for depth in [MAX_DEPTH + 1, 100_000] {
        let kinds = nested(depth).map(|schema| schema.unwrap_err().kind());
        assert_eq!(kinds, [ErrorKind::TooDeep; 3]);
    }
}

#[test]
fn leaves_share_a_long_group_name() {
    // A copy of the name for each leaf would take 20 GB.
    let name = "n".repeat(1 << 20);
    let mut elements = vec![root(1), group(&name, Rep::REPEATED, 20_000)];
    elements.extend((0..20_000).map(|i| leaf(&i.to_string(), Type::INT32)));
    let schema = Schema::from_elements(&elements).unwrap();
    assert_eq!(schema.find([&name, "19999"]).unwrap().index(), 19_999);
    assert_eq!(schema.shape().columns, 0..20_000);
}
