//! Levels.

use parqodec_schema::{Column, Schema, Shape};

use crate::parse;

/// The schema of the Dremel paper's running example.
fn document() -> Schema {
    parse(
        "required int64 DocId;
         optional group Links { repeated int64 Backward; repeated int64 Forward; }
         repeated group Name {
             repeated group Language { required binary Code; optional binary Country; }
             optional binary Url;
         }",
    )
}

#[test]
fn levels_follow_the_path() {
    let expected: [(&str, u8, u8, &[u8]); 6] = [
        ("DocId", 0, 0, &[]),
        ("Links.Backward", 1, 2, &[2]),
        ("Links.Forward", 1, 2, &[2]),
        ("Name.Language.Code", 2, 2, &[1, 2]),
        ("Name.Language.Country", 2, 3, &[1, 2]),
        ("Name.Url", 1, 2, &[1]),
    ];
    let schema = document();
    assert_eq!(schema.columns().len(), expected.len());
    for (column, (path, repetition, definition, repeated)) in schema.columns().iter().zip(expected)
    {
        assert_eq!(column.path().to_string(), path);
        assert_eq!(column.max_repetition_level(), repetition);
        assert_eq!(column.max_definition_level(), definition);
        assert_eq!(column.repeated_definition_levels(), repeated);
    }
}

#[test]
fn a_column_outlives_its_schema_and_knows_its_fields() {
    let column = document().columns()[4].clone();
    let fields = column.path_fields().into_iter();
    let fields: Vec<_> = fields
        .map(|f| (f.field.name(), f.repetition_level, f.definition_level))
        .collect();
    assert_eq!(
        fields,
        [("Name", 1, 1), ("Language", 2, 2), ("Country", 2, 3)]
    );
}

#[test]
fn shared_levels_are_those_of_the_deepest_common_group() {
    let schema = document();
    let cases = [
        (0, 1, (0, 0)),
        (1, 2, (0, 1)),
        (2, 3, (0, 0)),
        (3, 4, (2, 2)),
        (4, 5, (1, 1)),
        (5, 6, (0, 0)),
    ];
    for (a, b, levels) in cases {
        assert_eq!(
            [schema.shared_levels(a, b), schema.shared_levels(b, a)],
            [levels; 2]
        );
    }
    let twins =
        parse("repeated group g { required int32 a; } repeated group g { required int32 a; }");
    assert_eq!(twins.shared_levels(0, 1), (0, 0));
}

#[test]
fn schemas_cross_threads() {
    fn shared<T: Send + Sync + 'static>(value: T) -> T {
        std::thread::spawn(|| value).join().unwrap()
    }
    let schema = document();
    let parts: (Column, Shape) = (schema.columns()[1].clone(), schema.shape().clone());
    assert_eq!(shared(parts.clone()), parts);
    assert_eq!(shared(schema), document());
}
