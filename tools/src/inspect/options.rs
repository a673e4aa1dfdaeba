//! The part of a file to look at.

use parqodec::Reader;

use crate::{Progress, parallel};

/// The chunks for [`scan`](super::scan), [`sizes`](super::sizes), [`count`](super::count) and
/// [`explain`](super::explain) to look at. By default they are all of them, on all threads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScanOptions {
    /// The indices of the columns, in the order of the results.
    pub columns: Option<Vec<usize>>,
    /// The indices of the row groups.
    pub row_groups: Option<Vec<usize>>,
    /// The most threads to use. 0 means as many as rayon's current pool has.
    pub threads: usize,
    /// Told how far the job has come.
    pub progress: Progress,
}

impl ScanOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`columns`](field@Self::columns).
    pub fn columns(mut self, columns: &[usize]) -> Self {
        self.columns = Some(columns.into());
        self
    }

    /// Sets [`row_groups`](field@Self::row_groups).
    pub fn row_groups(mut self, row_groups: &[usize]) -> Self {
        self.row_groups = Some(row_groups.into());
        self
    }

    /// Sets [`threads`](field@Self::threads).
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Sets [`progress`](field@Self::progress).
    pub fn progress(mut self, progress: &Progress) -> Self {
        self.progress = progress.clone();
        self
    }

    /// The columns, the row groups and the threads.
    pub(super) fn resolve(&self, reader: &Reader) -> (Vec<usize>, Vec<usize>, usize) {
        let or_all =
            |some: &Option<Vec<_>>, count| some.clone().unwrap_or_else(|| Vec::from_iter(0..count));
        let row_groups = or_all(&self.row_groups, reader.row_groups().len());
        (
            or_all(&self.columns, reader.schema().columns().len()),
            row_groups,
            parallel::threads(self.threads),
        )
    }
}
