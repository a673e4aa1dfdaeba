//! A selection of a data set, as selections of its parts.

use std::collections::VecDeque;

use parqodec::select::{Binding, Filter, Predicate, Residue, Simplifier};
use parqodec::{Error, Result};
use parqodec_records::Selection;

use super::Dataset;
use super::waves::{LONGEST_WAVE, side_by_side};
use crate::inspect::{ScanOptions, count};

pub(super) const NO_ROW_GROUPS: &str =
    "row groups are numbered within one file, not across several";

/// What is wanted of one part.
#[derive(Clone, Debug, Default)]
pub(super) struct Piece {
    pub(super) part: usize,
    /// On the part's own columns.
    pub(super) predicate: Option<Predicate>,
    pub(super) skip: u64,
    pub(super) limit: Option<u64>,
}

impl Piece {
    /// `stored` are the indices of the part's own columns.
    pub(super) fn selection(&self, stored: &[usize]) -> Selection {
        let mut selection = Selection::default();
        selection.columns = Some(stored.to_vec());
        selection.predicate.clone_from(&self.predicate);
        (selection.skip, selection.limit) = (self.skip, self.limit);
        selection
    }
}

/// The parts that can have selected rows, in order.
#[derive(Debug)]
pub(super) struct Pieces {
    dataset: Dataset,
    simplifier: Option<Simplifier>,
    skip: u64,
    limit: Option<u64>,
    /// The first part that has not been looked at.
    next: usize,
    /// How many to count at once. It grows, so that a small limit opens few.
    stride: usize,
    ready: VecDeque<Result<Piece>>,
}

impl Pieces {
    pub(super) fn new(dataset: &Dataset, selection: &Selection) -> Result<Self> {
        if selection.row_groups.is_some() {
            return Err(Error::invalid_input(NO_ROW_GROUPS));
        }
        if selection.rows.is_some() {
            return Err(Error::invalid_input(
                "rows are chosen by number in one file, not in a data set",
            ));
        }
        let predicate = selection.predicate.as_ref();
        Ok(Self {
            simplifier: (predicate.map(|it| Simplifier::new(it, dataset.schema()))).transpose()?,
            skip: selection.skip,
            limit: selection.limit,
            ..Self::all(dataset)
        })
    }

    pub(super) fn all(dataset: &Dataset) -> Self {
        Self {
            dataset: dataset.clone(),
            simplifier: None,
            skip: 0,
            limit: None,
            next: 0,
            stride: 1,
            ready: VecDeque::new(),
        }
    }

    /// `None` if its folders, or its statistics in the summary, rule the part out.
    fn prune(&self, part: usize) -> Option<Piece> {
        let (layout, mut piece) = (&self.dataset.0.layout, Piece::default());
        piece.part = part;
        let Some(simplifier) = &self.simplifier else {
            return Some(piece);
        };
        let stored = |column| Binding::Column(layout.origin(column).stored.unwrap_or(column));
        // Where the parts store a column, a folder need not repeat it: it may name a range.
        let by_file = |at| {
            layout
                .restored(at)
                .map_or(stored(at), |it| it.binding(part))
        };
        piece.predicate = match simplifier.given(by_file) {
            Residue::Always => None,
            Residue::Never => return None,
            Residue::Where(predicate) if self.is_refuted(part, &predicate) => return None,
            Residue::Where(predicate) => Some(predicate),
        };
        Some(piece)
    }

    fn is_refuted(&self, part: usize, predicate: &Predicate) -> bool {
        let refute = || -> Result<bool> {
            let (summary, mut row_groups) = self.dataset.footer(part)?;
            let filter = Filter::new(&summary, predicate)?;
            Ok(row_groups.all(|group| filter.may_match(group).is_ok_and(|may| !may)))
        };
        self.dataset.has_summary_statistics(part) && refute().unwrap_or(false)
    }

    /// Counts the rows of the next parts, and shares the skip and the limit among them.
    fn count_ahead(&mut self) {
        let mut pieces = Vec::new();
        while pieces.len() < self.stride
            && let Some(piece) = self.next_whole()
        {
            pieces.push(piece);
        }
        self.stride = self.stride.saturating_mul(2).min(LONGEST_WAVE);
        let enough = self.skip.saturating_add(self.limit.unwrap_or(1));
        let counts = side_by_side(&pieces, |piece| self.dataset.rows_up_to(piece, enough));
        for (mut piece, rows) in pieces.into_iter().zip(counts) {
            let rows = match rows {
                _ if self.limit == Some(0) => return,
                Ok(rows) => rows,
                Err(error) => {
                    self.limit = Some(0);
                    return self.ready.push_back(Err(error));
                }
            };
            (piece.skip, piece.limit) = (self.skip, self.limit);
            let left = rows.saturating_sub(self.skip);
            self.skip = self.skip.saturating_sub(rows);
            self.limit = self.limit.map(|limit| limit.saturating_sub(left));
            self.ready.extend((left > 0).then_some(Ok(piece)));
        }
    }

    fn next_whole(&mut self) -> Option<Piece> {
        let count = self.dataset.parts().len();
        let piece = (self.next..count).find_map(|part| self.prune(part));
        self.next = piece.as_ref().map_or(count, |it| it.part.saturating_add(1));
        piece
    }
}

impl Iterator for Pieces {
    type Item = Result<Piece>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty()
            && self.limit != Some(0)
            && self.next < self.dataset.parts().len()
        {
            if self.skip == 0 && self.limit.is_none() {
                return self.next_whole().map(Ok);
            }
            self.count_ahead();
        }
        self.ready.pop_front()
    }
}

impl Dataset {
    /// The rows of the part that match, or any number from `enough` on if there are so many.
    pub(super) fn rows_up_to(&self, piece: &Piece, enough: u64) -> Result<u64> {
        self.in_part(piece.part, || {
            let Some(predicate) = &piece.predicate else {
                let (reader, row_groups) = self.footer(piece.part)?;
                let options = ScanOptions::new().row_groups(&Vec::from_iter(row_groups));
                return count(&reader, None, &options.threads(1));
            };
            let reader = self.open_part(piece.part)?;
            let (filter, mut rows) = (Filter::new(&reader, predicate)?, 0_u64);
            for group in reader.row_groups() {
                rows = rows.saturating_add(filter.refine(group, &filter.prune(group)?.rows)?.len());
                if rows >= enough {
                    break;
                }
            }
            Ok(rows)
        })
    }
}
