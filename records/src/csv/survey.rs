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
                if tally.is_text() && tally.strays.are_many() {
                    break;
                }
                let cell = cells.cell(row, position)?;
                let text = trim(&cell.text);
                if !cells.is_null(text) {
                    tally.add(text, &mut scratch);
                    let is_value = !tally.is_text() || is_value(text, &mut scratch);
                    let [start, _] = cells.scanner.cell(row, position);
                    tally.strays.add(text, is_value, start);
                }
            }
        }
    }
    for Tally { strays, .. } in &mut tallies {
        let place = strays.place.filter(|_| !strays.are_many());
        strays.place = place.map(|at| cells.line(at as usize));
    }
    Ok(tallies)
}

fn is_value(text: &str, scratch: &mut String) -> bool {
    let mut tally = Tally::default();
    tally.add(text, scratch);
    !tally.is_text()
}

pub(super) fn join(all: &mut [Tally], more: Vec<Tally>) {
    for (all, more) in all.iter_mut().zip(more) {
        *all = all.join(more);
    }
}
