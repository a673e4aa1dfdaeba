//! Cutting a batch that is too large for Arrow.

use std::ops::Range;

use parqodec::encodings::levels;
use parqodec::schema::Column;
use parqodec::{Batch, Result, Values};

/// The first and the second half of `rows` rows, each with their number.
pub(super) fn halves(
    columns: &[Column],
    batches: &[Batch],
    rows: usize,
) -> Result<[(usize, Vec<Batch>); 2]> {
    let (middle, mut first, mut second) = (rows / 2, Vec::new(), Vec::new());
    for (column, batch) in columns.iter().zip(batches) {
        let entry = match column.max_repetition_level() {
            0 => middle,
            _ => levels::find_row(&batch.repetition, middle).unwrap_or(batch.repetition.len()),
        };
        let value = (batch.definition.get(..entry)).map_or(entry, |definition| {
            levels::count(definition, column.max_definition_level())
        });
        first.push(part(batch, 0..entry, 0..value)?);
        let (entries, values) = (batch.definition.len(), batch.values.len());
        second.push(part(batch, entry..entries, value..values)?);
    }
    Ok([(middle, first), (rows - middle, second)])
}

fn part(batch: &Batch, entries: Range<usize>, values: Range<usize>) -> Result<Batch> {
    let levels = |levels: &[u8]| levels.get(entries.clone()).unwrap_or_default().to_vec();
    let values = match &batch.values {
        Values::Dictionary { keys, entries } => Values::Dictionary {
            keys: keys.get(values).unwrap_or_default().to_vec(),
            entries: entries.clone(),
        },
        all => {
            let mut part = Values::new(all.value_type());
            (all.as_ref().slice(values)).map_or(Ok(()), |values| part.extend(values))?;
            part
        }
    };
    Ok(Batch {
        values,
        repetition: levels(&batch.repetition),
        definition: levels(&batch.definition),
    })
}
