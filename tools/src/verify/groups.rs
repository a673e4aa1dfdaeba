//! The fields that LIST, MAP and VARIANT groups must have. A VARIANT or FILE with wrong fields,
//! or a LIST or MAP that not even the rules for old files cover, has lost its annotation.

use parqodec::schema::{Field, LogicalType, Repetition, VariantFaultKind};

use super::Rule;
use super::report::{Notes, Quoted, note};

/// What a field's parent makes of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Ordinary,
    /// The repeated field of a list.
    Elements,
    /// The repeated group of a map.
    Entries,
}

/// The repeated group, if `field` is a map.
fn entries(field: &Field, role: Role) -> Option<&Field> {
    let is_map = matches!(
        field.logical_type(),
        Some(LogicalType::Map | LogicalType::MapKeyValue)
    );
    field
        .fields()
        .first()
        .filter(|_| is_map && role != Role::Entries)
}

pub(super) fn has_optional_key(field: &Field, role: Role) -> bool {
    let key = entries(field, role).and_then(|entries| entries.fields().first());
    key.is_some_and(|key| key.repetition() == Repetition::Optional)
}

/// Returns the role of the field's children.
pub(super) fn check(field: &Field, role: Role, notes: &mut Notes) -> Role {
    let name = Quoted(field.name().as_bytes());
    if role == Role::Ordinary && field.repetition() == Repetition::Repeated {
        note!(
            notes,
            LegacyLayout,
            "{name} is repeated outside a LIST or MAP"
        );
    }
    if let Some(entries) = entries(field, role) {
        let mut names = entries
            .fields()
            .iter()
            .map(Field::name)
            .zip(["key", "value"]);
        if has_optional_key(field, role) {
            note!(
                notes,
                GroupLayout,
                "the keys of the map {name} are optional"
            );
        } else if field.logical_type() != Some(&LogicalType::Map) {
            note!(
                notes,
                LegacyLayout,
                "{name} has MAP_KEY_VALUE where MAP belongs"
            );
        } else if entries.name() != "key_value" || names.any(|(name, proper)| name != proper) {
            note!(
                notes,
                LegacyLayout,
                "the fields of the map {name} are not key_value, key and value"
            );
        }
        return Role::Entries;
    }
    match field.logical_type() {
        Some(LogicalType::List) => {
            let is_standard = |list: &Field| {
                matches!(list.fields(), [element] if (list.name(), element.name()) == ("list", "element")
                    && element.repetition() != Repetition::Repeated)
            };
            if !field.fields().iter().all(is_standard) {
                note!(
                    notes,
                    LegacyLayout,
                    "the list {name} does not have the levels list and element"
                );
            }
            return Role::Elements;
        }
        Some(LogicalType::Variant { .. }) => check_variant(field, notes),
        _ => {}
    }
    Role::Ordinary
}

fn check_variant(group: &Field, notes: &mut Notes) {
    let name = Quoted(group.name().as_bytes());
    let Some(fault) = group.variant_fault() else {
        return;
    };
    let rule = match fault.kind() {
        VariantFaultKind::Repetition => Rule::LegacyLayout,
        VariantFaultKind::Version => Rule::Unsupported,
        _ => Rule::GroupLayout,
    };
    notes.add(rule, format_args!("in {name}, {fault}"));
}
