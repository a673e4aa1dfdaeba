//! Options for a file with only some of the columns that they were given for.

use crate::{Columns, Result, Schema};

/// Each of `settings` once for every column that it names and that is among `kept`, by its
/// position there.
pub(crate) fn project<T: Clone>(
    settings: &[(Columns, T)],
    schema: &Schema,
    kept: &[usize],
) -> Result<Vec<(Columns, T)>> {
    let mut projected = Vec::new();
    for (columns, setting) in settings {
        let indices = columns.indices(schema)?.into_iter();
        let positions = indices.filter_map(|index| kept.binary_search(&index).ok());
        projected.extend(positions.map(|position| (position.into(), setting.clone())));
    }
    Ok(projected)
}
