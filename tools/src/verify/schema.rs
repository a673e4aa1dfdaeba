//! The stored schema elements, against those that we would write for what the reader made of them.

use std::collections::HashSet;
use std::{fmt, iter, slice};

use parqodec::Reader;
use parqodec::format::{self, ConvertedType, FieldRepetitionType, SchemaElement};
use parqodec::schema::{Column, Field, LogicalType};

use super::groups::{self, Role};
use super::report::{Notes, Quoted, note};
use crate::rewrite::metadata::crs;

pub(super) fn check(reader: &Reader, notes: &mut Notes) {
    let (schema, stored) = (reader.schema(), &reader.footer().schema);
    let proper = schema.to_elements();
    let mut walk = Walk {
        elements: stored.iter().zip(&proper),
        columns: schema.columns().iter(),
        notes,
    };
    if let Some((root, _)) = walk.elements.next()
        && let Some(repetition) = root.repetition_type
        && repetition != FieldRepetitionType::REQUIRED
    {
        note!(walk.notes, SchemaForm, "the root is {repetition}");
    }
    walk.fields(schema.fields(), Role::Ordinary);
    check_systems(reader, notes);
}

fn check_systems(reader: &Reader, notes: &mut Notes) {
    let defined = crs::Definitions::of(reader, reader.schema());
    for column in reader.schema().columns() {
        if let Some(key) = crs::key(column).filter(|key| !defined.has(key)) {
            notes.place.column = Some(column.path().clone());
            let key = Quoted(key.as_bytes());
            note!(
                notes,
                UndefinedCrs,
                "the CRS refers to the metadata {key}, which is missing"
            );
        }
    }
    notes.place.column = None;
}

struct Walk<'a> {
    elements: iter::Zip<slice::Iter<'a, SchemaElement>, slice::Iter<'a, SchemaElement>>,
    columns: slice::Iter<'a, Column>,
    notes: &'a mut Notes,
}

impl Walk<'_> {
    /// The depth of a schema is bounded, and so this recursion is.
    fn fields(&mut self, fields: &[Field], role: Role) {
        let mut names = HashSet::with_capacity(fields.len());
        for field in fields {
            let Some((stored, proper)) = self.elements.next() else {
                return;
            };
            // A group is placed at its first column.
            let (notes, name) = (&mut *self.notes, Quoted(field.name().as_bytes()));
            let column = self.columns.as_slice().first();
            let is_empty = field.is_group() && field.fields().is_empty();
            notes.place.column = column
                .filter(|_| !is_empty)
                .map(|column| column.path().clone());
            if !names.insert(field.name()) {
                note!(
                    notes,
                    DuplicateName,
                    "an earlier field of the same group is named {name} too"
                );
            }
            match (field.is_group(), stored.r#type, stored.num_children) {
                _ if is_empty => note!(notes, SchemaForm, "the group {name} has no fields"),
                (true, Some(physical), _) => note!(
                    notes,
                    SchemaForm,
                    "the group {name} has the type {physical}"
                ),
                (false, _, Some(_)) => note!(notes, SchemaForm, "the leaf {name} has num_children"),
                _ => {}
            }
            // A map with optional keys would be written as a list.
            if !groups::has_optional_key(field, role) {
                let is_oversized =
                    !field.is_group() && column.is_some_and(Column::has_oversized_scale);
                check_annotations([stored, proper], field, role, is_oversized, notes);
            }
            let role = groups::check(field, role, notes);
            match field.is_group() {
                true => self.fields(field.fields(), role),
                false => _ = self.columns.next(),
            }
        }
        self.notes.place.column = None;
    }
}

/// `is_oversized` says that not even `proper` has a DECIMAL that the type can hold.
fn check_annotations(
    [stored, proper]: [&SchemaElement; 2],
    field: &Field,
    role: Role,
    is_oversized: bool,
    notes: &mut Notes,
) {
    use format::LogicalType::{Decimal, File, List, Map, Unknown, Unrecognized, Variant};
    let (name, shown) = (Quoted(field.name().as_bytes()), Annotations(stored));
    let (logical, converted) = (stored.logical_type.as_ref(), stored.converted_type);
    let is_map_entries = converted == Some(ConvertedType::MAP_KEY_VALUE);
    let is_proper = match (logical, converted) {
        (None, None) | (Some(Unrecognized(_)), _) => return,
        _ if role == Role::Entries => {
            if logical.is_some() || !is_map_entries {
                note!(
                    notes,
                    IgnoredAnnotation,
                    "{name} is a map's repeated group, but has {shown}"
                );
            }
            return;
        }
        (_, Some(converted)) if converted.name().is_none() => {
            return note!(
                notes,
                IgnoredAnnotation,
                "{name} has converted type {converted}, which does not exist"
            );
        }
        (Some(Unknown), Some(_)) if proper.converted_type == converted => {
            return note!(notes, IgnoredAnnotation, "{name} has {shown}");
        }
        (Some(Variant(stored)), None) if field.is_group() => {
            return check_variant(stored.specification_version, field, notes);
        }
        (Some(_), _) => logical == proper.logical_type.as_ref(),
        (None, _) => {
            converted == proper.converted_type
                && proper
                    .precision
                    .is_none_or(|precision| stored.precision == Some(precision))
        }
    };
    if !is_proper || is_oversized {
        let is_nested = matches!(logical, Some(List | Map | File))
            || is_map_entries
            || matches!(converted, Some(ConvertedType::LIST | ConvertedType::MAP));
        return match field.physical_type() {
            Some(physical) => note!(
                notes,
                Annotation,
                "{name} has {shown}, which {physical} cannot have"
            ),
            None if is_nested => note!(
                notes,
                GroupLayout,
                "{name} has {shown}, but not the fields or the repetition for that"
            ),
            None => note!(
                notes,
                Annotation,
                "{name} has {shown}, which a group cannot have"
            ),
        };
    }
    let digits = [
        (stored.precision, proper.precision),
        // Beside the converted type, no scale means 0.
        (stored.scale.or(converted.map(|_| 0)), proper.scale),
    ];
    let is_decimal = matches!(logical, Some(Decimal(_)));
    let conflicts = converted.is_some()
        && converted != proper.converted_type
        && !(is_map_entries && logical == Some(&Map))
        || is_decimal
            && digits
                .iter()
                .any(|(stored, proper)| stored.is_some() && stored != proper);
    if conflicts {
        note!(
            notes,
            AnnotationConflict,
            "{name} has {shown}, which disagree"
        );
    } else if logical.is_some() != proper.logical_type.is_some() {
        let meaning = field.logical_type().unwrap_or(&LogicalType::Null);
        note!(
            notes,
            AnnotationPair,
            "{name} is {meaning} by its converted type alone"
        );
    } else if converted.is_some() != proper.converted_type.is_some()
        || is_decimal && stored.precision.and(stored.scale).is_none()
    {
        note!(
            notes,
            AnnotationPair,
            "{name} lacks the converted type, precision or scale that older readers need"
        );
    }
}

/// [`groups`] has the faults with which a VARIANT keeps its annotation.
fn check_variant(version: Option<i8>, group: &Field, notes: &mut Notes) {
    let name = Quoted(group.name().as_bytes());
    if version.is_none() {
        note!(notes, Annotation, "the VARIANT {name} lacks its version");
    }
    if group.logical_type().is_none() {
        let annotated = (group.clone()).with_logical_type(LogicalType::Variant { version: 1 });
        match annotated.variant_fault() {
            Some(fault) => note!(notes, GroupLayout, "in {name}, {fault}"),
            None => note!(
                notes,
                GroupLayout,
                "the VARIANT {name} holds a wrong annotation"
            ),
        }
    }
}

struct Annotations<'a>(&'a SchemaElement);

impl fmt::Display for Annotations<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = self.0;
        let parts = [
            (element.logical_type.as_ref())
                .map(|logical| format!("logical type {:.100}", format!("{logical:?}"))),
            element
                .converted_type
                .map(|converted| format!("converted type {converted}")),
            element
                .precision
                .map(|precision| format!("precision {precision}")),
            element.scale.map(|scale| format!("scale {scale}")),
        ];
        f.write_str(&Vec::from_iter(parts.into_iter().flatten()).join(", "))
    }
}
