//! The tallies of the columns of some blocks.

use parqodec::Result;

use super::cells::{Cells, Grid, trim};
use super::tally::Tally;
use crate::infer::Block;

/// A tally for each position in a row.
pub(super) fn survey(block: &Block, grid: &Grid) -> Result<Vec<Tally>> {
    let mut tallies = vec![Tally::default(); grid.width as usize];
    let (mut cells, mut scratch) = (Cells::new(block, grid)?, String::new());
    while cells.next_run()? {
        for (position, tally) in (0..).zip(&mut tallies) {
            for &row in &cells.scanner.rows {
                if tally.is_text() {
                    break;
                }
                let cell = cells.cell(row, position)?;
                let text = trim(&cell.text);
                if !cells.is_null(text) {
                    tally.add(text, &mut scratch);
                }
            }
        }
    }
    Ok(tallies)
}

pub(super) fn join(all: &mut [Tally], more: Vec<Tally>) {
    for (all, more) in all.iter_mut().zip(more) {
        *all = all.join(more);
    }
}
