//! The schema at the start of a footer whose end is lost.

use parqodec::format::SchemaElement;
use parqodec::schema::Column;
use parqodec::{Error, Result, Schema};

use crate::salvage::window::{Found, Window};

/// A schema of more fields is not compared, since its memory is outside the budget.
const MOST_FIELDS: usize = 100_000;

/// Fails if the footer at `start` still has its schema, and that stores other columns than
/// `given`. Names and annotations may differ, since damage to them could not be told.
pub(super) fn check(window: &mut Window<'_>, start: u64, given: &Schema) -> Result<()> {
    let Some(own) = schema(window, start)? else {
        return Ok(());
    };
    let storage = |column: &Column| {
        let levels = (column.max_repetition_level(), column.max_definition_level());
        (column.physical_type(), levels)
    };
    let (own, given) = (own.columns(), given.columns());
    let mut pairs = own.iter().zip(given);
    let difference = match pairs.find(|(a, b)| storage(a) != storage(b)) {
        Some((own, given)) => format!(
            "gives column {} another type or other levels than {} has",
            own.path(),
            given.path()
        ),
        None if own.len() != given.len() => {
            format!("has {} columns, not {}", own.len(), given.len())
        }
        None => return Ok(()),
    };
    Err(Error::corrupt(format!(
        "the schema is not this file's: what is left of the footer at offset {start} {difference}"
    )))
}

fn schema(window: &mut Window<'_>, start: u64) -> Result<Option<Schema>> {
    let Some(mut at) = window.schema_root(start)? else {
        return Ok(None);
    };
    let (mut elements, mut missing) = (Vec::new(), 1_u64);
    while missing > 0 && elements.len() < MOST_FIELDS {
        let Found::Whole(element, end) = window.decode::<SchemaElement>(at)? else {
            break;
        };
        let children = element.num_children.unwrap_or(0).cast_unsigned();
        (missing, at) = (
            missing.saturating_sub(1).saturating_add(children.into()),
            end,
        );
        elements.push(element);
    }
    Ok(Schema::from_elements(&elements)
        .ok()
        .filter(|_| missing == 0))
}
