//! The tallies of the columns of some blocks.

use parqodec::Result;

use super::cells::{Cells, Grid, trim};
use super::notation::Notation;
use super::tally::Tally;
use crate::infer::{Block, check_table};

pub(super) struct Survey {
    /// One for each position in a row.
    pub(super) tallies: Vec<Tally>,
    /// Whether empty rows were left out.
    pub(super) skips_rows: bool,
}

impl Survey {
    pub(super) fn new(grid: &Grid) -> Self {
        Self {
            tallies: vec![Tally::default(); grid.width as usize],
            skips_rows: false,
        }
    }

    pub(super) fn append(&mut self, later: Self) {
        for (all, more) in self.tallies.iter_mut().zip(later.tallies) {
            *all = all.join(more);
        }
        self.skips_rows |= later.skips_rows;
    }
}

pub(super) fn survey(block: &Block, grid: &Grid) -> Result<Survey> {
    let mut tallies = Survey::new(grid).tallies;
    let (mut cells, mut scratch) = (Cells::new(block, grid)?, String::new());
    let mut rows = 0_u64;
    while cells.next_run()? {
        rows = rows.saturating_add(cells.scanner.rows.len() as u64);
        check_table(tallies.len(), rows, block.bytes().len() as u64)?;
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
    Ok(Survey {
        tallies,
        skips_rows: cells.empty_rows > 0,
    })
}

fn is_value(text: &str, scratch: &mut String) -> bool {
    let mut tally = Tally::default();
    tally.add(text, scratch);
    !tally.is_text()
}

/// Whether a cell at one of `positions` has a point that cannot separate thousands.
pub(super) fn has_decimal_point(block: &Block, grid: &Grid, positions: &[u32]) -> Result<bool> {
    let (mut cells, mut scratch) = (Cells::new(block, grid)?, String::new());
    while cells.next_run()? {
        for &row in &cells.scanner.rows {
            for &position in positions {
                let cell = cells.cell(row, position)?;
                let text = trim(&cell.text);
                if text.contains('.')
                    && !cells.is_null(text)
                    && Notation::default().number(text, &mut scratch).is_some()
                {
                    return Ok(true);
                }
            }
        }
    }
    Ok(false)
}
