//! Whether two files have the same columns.

use parqodec::schema::{Field, LogicalType};
use parqodec::{Error, Result, Schema};

/// Fails with the first field in which `schema` differs from that of the `first` file. The name of
/// the root does not count.
pub(crate) fn check(first: &Schema, schema: &Schema) -> Result<()> {
    difference(first.fields(), schema.fields(), "")
        .map_or(Ok(()), |cause| Err(Error::invalid_input(cause)))
}

/// The annotation, unless it only repeats what the physical type means.
pub(crate) fn annotation(field: &Field) -> Option<&LogicalType> {
    field.logical_type().filter(|annotation| {
        !matches!(
            annotation,
            LogicalType::Integer {
                bits: 32 | 64,
                signed: true
            }
        )
    })
}

/// Whether two fields mean the same, apart from their names and the fields within them.
fn are_alike(a: &Field, b: &Field) -> bool {
    (a.repetition(), a.id(), a.physical_type()) == (b.repetition(), b.id(), b.physical_type())
        && annotation(a) == annotation(b)
}

fn difference(expected: &[Field], found: &[Field], group: &str) -> Option<String> {
    let count = expected.len().max(found.len());
    (0..count).find_map(|at| field_difference(expected.get(at), found.get(at), group))
}

fn field_difference(
    expected: Option<&Field>,
    found: Option<&Field>,
    group: &str,
) -> Option<String> {
    let path = |field: &Field| format!("{group}{}", field.name());
    Some(match (expected, found) {
        _ if expected == found => return None,
        (expected, None) => format!("it lacks the first file's column {}", path(expected?)),
        (None, Some(found)) => format!("the first file lacks its column {}", path(found)),
        (Some(expected), Some(found)) if expected.name() != found.name() => format!(
            "it has the column {} where the first file has {}",
            path(found),
            path(expected)
        ),
        (Some(expected), Some(found)) if are_alike(expected, found) => {
            difference(expected.fields(), found.fields(), &(path(found) + "."))?
        }
        (Some(expected), Some(found)) => {
            let remedy = match expected.physical_type() == found.physical_type() {
                true => "",
                false => "; no option converts a type, so cast the column with another tool first",
            };
            let (path, expected, found) = (path(found), type_of(expected), type_of(found));
            format!("its column {path} is {found}, but the first file's is {expected}{remedy}")
        }
    })
}

fn type_of(field: &Field) -> String {
    let physical = field.physical_type().map(|physical| physical.to_string());
    let parts = [
        Some(field.repetition().to_string()),
        physical.or(Some("group".to_owned())),
        field.logical_type().map(|logical| format!("({logical})")),
        field.id().map(|id| format!("with id {id}")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" ")
}
