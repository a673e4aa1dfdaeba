//! Every type against the specification and the `thrift` crate.

use parqodec_format::{Presence, Shape};
use proptest::prelude::*;

use crate::generate::generator;
use crate::spec::{ENUMS, Enum, STRUCTS, Struct, element};
use crate::tree::Tree;

/// The `Debug` text that the library's value for `tree` must have. It shows which Rust field each
/// id lands in, which a round trip would not.
fn debug_text(kind: &str, tree: &Tree) -> String {
    match tree {
        Tree::Bool(value) => value.to_string(),
        Tree::Double(bits) => format!("{:?}", f64::from_bits(*bits)),
        Tree::Binary(bytes) if kind == "binary" => format!("{bytes:?}"),
        Tree::Binary(bytes) => format!("{:?}", str::from_utf8(bytes).unwrap()),
        Tree::List(_, items) => {
            let kind = element(kind).unwrap();
            let items: Vec<_> = items.iter().map(|item| debug_text(kind, item)).collect();
            format!("[{}]", items.join(", "))
        }
        Tree::Struct(values) => {
            let declared = Struct::named(kind).unwrap();
            let mut parts = Vec::new();
            for field in declared.fields() {
                let value = values.iter().find(|(id, _)| *id == field.id);
                let (name, text) = (field.name, value.map(|(_, v)| debug_text(field.kind, v)));
                match (field.mark, text) {
                    ("|", Some(text)) if text == field.kind => return name.into(),
                    ("|", Some(text)) => return format!("{name}({text})"),
                    ("?", Some(text)) => parts.push(format!("{name}: Some({text})")),
                    (_, Some(text)) => parts.push(format!("{name}: {text}")),
                    (_, None) => parts.push(format!("{name}: None")),
                }
            }
            if parts.is_empty() {
                kind.into()
            } else {
                format!("{kind} {{ {} }}", parts.join(", "))
            }
        }
        _ => {
            let number = tree.integer().unwrap();
            let names = Enum::named(kind).map(Enum::values).unwrap_or_default();
            let name = names.iter().find(|(known, _)| i64::from(*known) == number);
            name.map_or(number.to_string(), |(_, name)| name.to_string())
        }
    }
}

fn kind_of(shape: Shape) -> String {
    match shape {
        Shape::Enum(declared) => declared.name.into(),
        Shape::Struct(declared) => declared.name.into(),
        Shape::List(element) => format!("[{}]", kind_of(*element)),
        base => format!("{base:?}").to_lowercase(),
    }
}

#[test]
fn descriptions_match_the_specification() {
    for declared in STRUCTS {
        let ours = declared.description;
        assert_eq!(
            (ours.name, ours.is_union),
            (declared.name, declared.is_union())
        );
        assert_eq!(ours.fields.len(), declared.fields().len());
        for (ours, field) in ours.fields.iter().zip(declared.fields()) {
            let presence = match field.mark {
                "!" => Presence::Required,
                "~" => Presence::Expected,
                _ => Presence::Optional,
            };
            assert_eq!(
                (ours.id, ours.name, ours.presence, kind_of(ours.shape)),
                (field.id, field.name, presence, field.kind.into()),
            );
        }
    }
    for declared in ENUMS {
        assert_eq!(declared.description.name, declared.name);
        assert_eq!(declared.description.values, declared.values());
    }
}

proptest! {
    #![proptest_config(crate::config(100))]

    #[test]
    fn each_side_reads_what_the_other_writes(mut random in generator()) {
        for declared in STRUCTS {
            let tree = random.value(declared.name);
            let bytes = tree.to_bytes();
            let followed = [bytes.as_slice(), &[0x15, 0x02]].concat();
            let (text, written, length) = (declared.transcode)(&followed)?;
            prop_assert_eq!(text, debug_text(declared.name, &tree));
            prop_assert_eq!(length, bytes.len());
            prop_assert_eq!(Tree::from_bytes(&written)?, tree);
        }
    }

    #[test]
    fn odd_ways_to_write_a_value_change_nothing(mut random in generator()) {
        for declared in STRUCTS {
            let tree = random.value(declared.name);
            let bytes = random.disguise(declared.name, &tree).to_bytes();
            let (_, written, length) = (declared.transcode)(&bytes)?;
            prop_assert_eq!(length, bytes.len());
            prop_assert_eq!(Tree::from_bytes(&written)?, tree);
        }
    }

    #[test]
    fn unknown_members_of_unions_are_written_back(mut random in generator()) {
        for declared in STRUCTS.iter().filter(|declared| declared.is_union()) {
            let wire_type = random.any_type();
            let id = [0, 9, 20, -3, 9000][random.below(5)];
            let bytes = Tree::Struct(vec![(id, random.anything(wire_type, 3))]).to_bytes();
            let (text, written, _) = (declared.transcode)(&bytes)?;
            prop_assert!(text.starts_with("Unrecognized"));
            prop_assert_eq!(written, bytes);
        }
    }
}

proptest! {
    #![proptest_config(crate::config(8))]

    #[test]
    fn only_required_fields_are_missed(mut random in generator()) {
        for declared in STRUCTS {
            let Tree::Struct(fields) = random.value(declared.name) else { unreachable!() };
            for field in declared.fields() {
                let others = fields.iter().filter(|(id, _)| *id != field.id).cloned().collect();
                let result = (declared.transcode)(&Tree::Struct(others).to_bytes());
                prop_assert_eq!(result.is_err(), field.mark == "!");
                if let Err(error) = result {
                    let place = format!("{}.{} at ", declared.name, field.name);
                    prop_assert!(error.to_string().starts_with(&place), "{error}");
                    prop_assert!(!error.is_truncated());
                }
            }
        }
    }
}
