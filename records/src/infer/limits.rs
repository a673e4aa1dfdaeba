//! Bounds on cells, as a few bytes of text can stand for a null in each of thousands of columns.

use parqodec::{Error, Result};

/// A batch ends with the row that brings it to this many cells, or nulls.
pub(crate) const BATCH_CELLS: usize = 1 << 22;

/// A writer needs some 5 KB for each column, however few its values.
const MOST_COLUMNS: usize = 20_000;
/// Beyond this many cells, an inferred table may have only so many for each byte of its text.
const FREE_CELLS: u64 = 1 << 24;
const CELLS_PER_BYTE: u64 = 100;

/// Fails if an inferred table would cost far more than its text, which has `bytes`.
pub(crate) fn check_table(columns: usize, rows: u64, bytes: u64) -> Result<()> {
    let most_cells = FREE_CELLS.max(bytes.saturating_mul(CELLS_PER_BYTE));
    let cause = if columns > MOST_COLUMNS {
        format!("the rows have over {MOST_COLUMNS} columns; for so many, pass --schema")
    } else if rows.saturating_mul(columns as u64) > most_cells {
        format!(
            "{rows} rows of {columns} columns would have over {CELLS_PER_BYTE} nulls for each \
             byte of text; put such sparse keys in a map, or pass --schema"
        )
    } else {
        return Ok(());
    };
    Err(Error::limit_exceeded(cause))
}
