#![allow(
    clippy::indexing_slicing,
    clippy::arithmetic_side_effects,
    reason = "the numbers are counts of what has been read"
)]

use parqodec::select::{Filter, Outcome, Predicate, Step};
use parqodec::{Reader, Result};

use super::ScanOptions;

/// What pruning leaves of one row group.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// The index of the row group.
    pub row_group: usize,
    /// Its rows.
    pub rows: u64,
    /// The rows that may match.
    pub candidates: u64,
    /// The bytes of its chunks in the columns that were asked for and those of the predicate.
    pub stored_size: u64,
    /// The part of those that the candidates need: their pages and the dictionaries. Chunks
    /// without an offset index count whole.
    pub needed_size: u64,
    /// What ruled the other rows out, and what did not.
    pub steps: Vec<Step>,
}

impl Explanation {
    /// The bytes of the page indexes, Bloom filters and dictionaries that pruning read.
    pub fn pruning_size(&self) -> u64 {
        let read = (self.steps.iter())
            .filter(|step| !matches!(step.outcome, Outcome::TooLarge | Outcome::OverBudget));
        read.filter_map(|step| step.size).sum()
    }
}

/// Prunes by `predicate`, and tells what reading the columns would then take. No data page is read.
pub fn explain(
    reader: &Reader,
    predicate: &Predicate,
    options: &ScanOptions,
) -> Result<Vec<Explanation>> {
    let (columns, row_groups, _) = options.resolve(reader);
    let filter = Filter::new(reader, predicate)?;
    let mut columns = Vec::from_iter(columns.iter().copied().chain(filter.columns()));
    columns.sort_unstable();
    columns.dedup();
    let explain_group = |&row_group: &usize| {
        let pruning = filter.prune(row_group)?;
        let rows = reader.footer().row_groups[row_group]
            .num_rows
            .cast_unsigned();
        let (mut stored_size, mut needed_size) = (0, 0);
        // An empty row group may lack its chunks.
        for &column in columns.iter().filter(|_| rows > 0) {
            let chunk = reader.chunk(row_group, column)?;
            let size = |range: std::ops::Range<u64>| range.end - range.start;
            stored_size += size(chunk.byte_range()?);
            needed_size += chunk
                .selected_ranges(&pruning.rows)?
                .into_iter()
                .map(size)
                .sum::<u64>();
        }
        Ok(Explanation {
            row_group,
            rows,
            candidates: pruning.rows.len(),
            stored_size,
            needed_size,
            steps: pruning.steps,
        })
    };
    row_groups.iter().map(explain_group).collect()
}
