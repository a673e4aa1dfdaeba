//! Random schemas, from element lists that mix sense with nonsense.

use parqodec_format::{self as format, ConvertedType, FieldRepetitionType, SchemaElement, Type};
use parqodec_schema::{
    Column, ErrorKind, Field, LogicalType, PhysicalType, Schema, Shape, ShapeKind, VariantFaultKind,
};
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

fn name() -> BoxedStrategy<String> {
    let telling = [
        "a", "b", "a.b", "", "array", "a_tuple", "field_id", "karney", "crs", "//", "\"a\"",
    ];
    prop_oneof![
        4 => select(telling.to_vec()).prop_map(str::to_owned),
        1 => r#"[ab."\\ \n;(){}=,/]{0,4}"#,
        1 => prop::collection::vec(any::<char>(), 0..4).prop_map(String::from_iter),
    ]
    .boxed()
}

fn logical_type() -> BoxedStrategy<format::LogicalType> {
    use format::{LogicalType as L, TimeUnit as U};
    let newer = format::UnknownField {
        id: 40,
        wire_type: format::WireType::Struct,
        payload: vec![0],
    };
    let units = vec![
        U::Millis,
        U::Micros,
        U::Nanos,
        U::Unrecognized(newer.clone()),
    ];
    let time = (any::<bool>(), select(units));
    let plain = vec![
        L::String,
        L::Map,
        L::List,
        L::Enum,
        L::Date,
        L::Unknown,
        L::Json,
        L::Bson,
        L::Uuid,
        L::Float16,
        L::File,
        L::Unrecognized(newer),
    ];
    let algorithm = weighted(0.5, (-1..7).prop_map(format::EdgeInterpolationAlgorithm));
    prop_oneof![
        4 => select(plain),
        1 => (0..6, -1..20).prop_map(|(scale, precision)| L::Decimal(format::DecimalType { scale, precision })),
        1 => time.clone().prop_map(|(is_adjusted_to_utc, unit)| L::Time(format::TimeType { is_adjusted_to_utc, unit })),
        1 => time.prop_map(|(is_adjusted_to_utc, unit)| L::Timestamp(format::TimestampType { is_adjusted_to_utc, unit })),
        1 => (select(vec![-8, 7, 8, 16, 32, 64]), any::<bool>()).prop_map(|(bit_width, is_signed)| L::Integer(format::IntType { bit_width, is_signed })),
        1 => any::<Option<i8>>().prop_map(|specification_version| L::Variant(format::VariantType { specification_version })),
        1 => weighted(0.8, name()).prop_map(|crs| L::Geometry(format::GeometryType { crs })),
        1 => (weighted(0.8, name()), algorithm).prop_map(|(crs, algorithm)| L::Geography(format::GeographyType { crs, algorithm })),
    ]
    .boxed()
}

prop_compose! {
    fn element(converted: std::ops::Range<i32>, logical_chance: f64)(
        name in name(),
        repetition in 0..3,
        field_id in any::<Option<i32>>(),
        converted in weighted(0.6, converted),
        logical_type in weighted(logical_chance, logical_type()),
        precision in weighted(0.8, 0..12),
        scale in weighted(0.5, 0..4),
    ) -> SchemaElement {
        SchemaElement {
            name, field_id, logical_type, precision, scale,
            repetition_type: Some(FieldRepetitionType(repetition)),
            converted_type: converted.map(ConvertedType),
            ..Default::default()
        }
    }
}

fn flatten(mut parent: SchemaElement, children: Vec<Vec<SchemaElement>>) -> Vec<SchemaElement> {
    parent.num_children = Some(children.len() as i32);
    [vec![parent], children.concat()].concat()
}

pub(crate) fn elements() -> impl Strategy<Value = Vec<SchemaElement>> {
    let physical = prop_oneof![0..8, select(vec![1, 2, 6, 7])];
    let leaf = (
        element(0..25, 0.7).boxed(),
        physical,
        select(vec![2, 12, 16]),
    )
        .prop_map(|(mut leaf, physical, length)| {
            (leaf.r#type, leaf.type_length) = (Some(Type(physical)), Some(length));
            vec![leaf]
        });
    let field = leaf.prop_recursive(4, 16, 2, |field| {
        // Converted types 1 to 3 are MAP, MAP_KEY_VALUE and LIST.
        let group = || element(1..4, 0.2).boxed();
        let plain = (group(), prop::collection::vec(field, 0..3))
            .prop_map(|(g, fields)| flatten(g, fields))
            .boxed();
        let wrapped = (group(), plain.clone()).prop_map(|(outer, mut inner)| {
            inner[0].repetition_type = Some(FieldRepetitionType::REPEATED);
            flatten(outer, vec![inner])
        });
        prop_oneof![plain, wrapped]
    });
    (name(), prop::collection::vec(field, 0..5)).prop_map(|(name, fields)| {
        flatten(
            SchemaElement {
                name,
                ..Default::default()
            },
            fields,
        )
    })
}

fn schema() -> impl Strategy<Value = Schema> {
    elements().prop_map(|elements| Schema::from_elements(&elements).unwrap())
}

/// A column's index, definition level and repeated definition levels.
type LeafLevels = (usize, u8, Vec<u8>);

/// Works out each column's levels from only the nullability and nesting of the shape.
fn leaf_levels(shape: &Shape, parent: u8, repeated: &[u8]) -> Vec<LeafLevels> {
    let level = parent + u8::from(shape.nullable);
    assert_eq!(shape.definition_level, level);
    let within = |repetition: u8, element_level: u8, child: &Shape| {
        assert_eq!(
            (usize::from(repetition), element_level),
            (repeated.len() + 1, level + 1)
        );
        leaf_levels(child, element_level, &[repeated, &[element_level]].concat())
    };
    let leaves: Vec<_> = match &shape.kind {
        ShapeKind::Leaf(index) => vec![(*index, level, repeated.to_vec())],
        ShapeKind::Struct(fields) => fields
            .iter()
            .flat_map(|f| leaf_levels(f, level, repeated))
            .collect(),
        ShapeKind::List {
            repetition_level,
            element_level,
            element,
        } => within(*repetition_level, *element_level, element),
        ShapeKind::Map {
            repetition_level,
            element_level,
            key,
            value,
            ..
        } => {
            let parts = [key].into_iter().chain(value);
            parts
                .flat_map(|part| within(*repetition_level, *element_level, part))
                .collect()
        }
    };
    assert!(leaves.iter().map(|leaf| leaf.0).eq(shape.columns.clone()));
    leaves
}

fn has_optional_key(shape: &Shape) -> bool {
    match &shape.kind {
        ShapeKind::Map { key, value, .. } => {
            key.nullable || [key].into_iter().chain(value).any(|s| has_optional_key(s))
        }
        ShapeKind::List { element, .. } => has_optional_key(element),
        _ => shape.fields().iter().any(has_optional_key),
    }
}

fn can_be_built(schema: &Schema) -> bool {
    fn has_faulty_variant(field: &Field) -> bool {
        (field.variant_fault()).is_some_and(|fault| fault.kind() != VariantFaultKind::Version)
            || field.fields().iter().any(has_faulty_variant)
    }
    !has_oversized_scale(schema) && !schema.fields().iter().any(has_faulty_variant)
}

/// Whether a DECIMAL has a scale that its type cannot hold. Only a footer can give a schema that.
fn has_oversized_scale(schema: &Schema) -> bool {
    schema.columns().iter().any(|column| {
        let bytes = match column.physical_type() {
            PhysicalType::Int32 => 4,
            PhysicalType::Int64 => 8,
            PhysicalType::FixedLenByteArray(bytes) => bytes,
            _ => return false,
        };
        let digits = (8.0 * bytes as f64 - 1.0) * 2_f64.log10();
        matches!(column.logical_type(), Some(&LogicalType::Decimal { scale, .. }) if f64::from(scale) > digits)
    })
}

fn text_round_trips(schema: &Schema) {
    let text = schema.to_string();
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
    let expected = can_be_built(schema).then_some(schema);
    assert_eq!(text.parse().ok().as_ref(), expected);
}

fn whatever_is_read_is_written_validly(schema: &Schema) {
    let elements = schema.to_elements();
    let written = Schema::from_elements(&elements).unwrap();
    assert_eq!(written.to_elements(), elements);
    assert_eq!(written.columns(), schema.columns());
    assert!(!has_optional_key(written.shape()));
    assert_eq!(written == *schema, !has_optional_key(schema.shape()));
    let built = Schema::new(schema.name(), schema.fields().to_vec()).ok();
    assert_eq!(built.as_ref(), can_be_built(schema).then_some(schema));
}

fn the_shape_agrees_with_the_columns(schema: &Schema) {
    let levels = |c: &Column| {
        (
            c.index(),
            c.max_definition_level(),
            c.repeated_definition_levels().to_vec(),
        )
    };
    let expected: Vec<_> = schema.columns().iter().map(levels).collect();
    assert_eq!(leaf_levels(schema.shape(), 0, &[]), expected);
}

fn a_displayed_path_finds_its_column(schema: &Schema) {
    for column in schema.columns() {
        let twins = schema
            .columns()
            .iter()
            .filter(|c| c.path() == column.path())
            .count();
        let expected = if twins == 1 {
            Ok(column)
        } else {
            Err(ErrorKind::Ambiguous)
        };
        let path = column.path().to_string();
        assert!(!path.contains(char::is_control));
        assert_eq!(schema.find(path).map_err(|e| e.kind()), expected);
    }
}

/// What holds for every schema.
pub(crate) fn assert_consistent(schema: &Schema) {
    text_round_trips(schema);
    whatever_is_read_is_written_validly(schema);
    the_shape_agrees_with_the_columns(schema);
    a_displayed_path_finds_its_column(schema);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn schemas_are_consistent(schema in schema()) {
        assert_consistent(&schema);
    }

    #[test]
    fn damaged_elements_fail_or_keep_their_count(
        mut elements in elements(),
        place: Index,
        count in prop_oneof![-1..4, any::<i32>()],
    ) {
        place.get_mut(&mut elements).num_children = Some(count);
        match Schema::from_elements(&elements) {
            Ok(schema) => prop_assert_eq!(schema.to_elements().len(), elements.len()),
            Err(error) => prop_assert!(error.to_string().starts_with("schema element ")),
        }
    }

    #[test]
    fn damaged_text_fails_or_round_trips(schema in schema(), place: Index, patch in name()) {
        let mut text: Vec<char> = schema.to_string().chars().collect();
        let place = place.index(text.len());
        text.splice(place..=place, patch.chars());
        match String::from_iter(text).parse::<Schema>() {
            Ok(schema) => prop_assert_eq!(schema.to_string().parse(), Ok(schema)),
            Err(error) => {
                prop_assert!(error.position().is_some());
                prop_assert!(!error.to_string().contains(char::is_control));
            }
        }
    }
}
