//! What a schema costs, worked out before it is built.

use parqodec_format::{LogicalType, SchemaElement, TimeUnit};

use crate::MAX_DEPTH;

/// Covers a field, its column or scope, its entry in the index, and two shapes.
const PER_ELEMENT: usize = 1024;
/// Covers the copies of a name or an annotation in those.
const PER_BYTE: usize = 8;

pub(crate) fn bound(elements: &[SchemaElement]) -> usize {
    // For each open group: its children still to come, and the size of its path.
    let mut open: Vec<(i32, usize)> = Vec::new();
    let mut total = 0_usize;
    for element in elements {
        while open.pop_if(|(left, _)| *left <= 0).is_some() {}
        let path = open.last_mut().map_or(0, |(left, parent)| {
            *left = left.saturating_sub(1);
            (parent.saturating_add(element.name.len())).saturating_add(size_of::<String>())
        });
        let bytes = element.name.len().saturating_add(annotation_size(element));
        total = (total.saturating_add(PER_ELEMENT)).saturating_add(bytes.saturating_mul(PER_BYTE));
        match element.num_children {
            Some(children @ 1..) if open.len() <= MAX_DEPTH => open.push((children, path)),
            _ => total = total.saturating_add(path),
        }
    }
    total
}

fn annotation_size(element: &SchemaElement) -> usize {
    let of_unit = |unit: &TimeUnit| match unit {
        TimeUnit::Unrecognized(field) => field.payload.len(),
        _ => 0,
    };
    match &element.logical_type {
        Some(LogicalType::Geometry(shapes)) => shapes.crs.as_ref().map_or(0, String::len),
        Some(LogicalType::Geography(shapes)) => shapes.crs.as_ref().map_or(0, String::len),
        Some(LogicalType::Time(time)) => of_unit(&time.unit),
        Some(LogicalType::Timestamp(time)) => of_unit(&time.unit),
        Some(LogicalType::Unrecognized(field)) => field.payload.len(),
        _ => 0,
    }
}
