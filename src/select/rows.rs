use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// A set of rows, kept as ranges. Clones share them.
///
/// Rows count from the start of whatever they are applied to: a file for
/// [`Reader::column`](crate::Reader::column), a row group for a [`Chunk`](crate::Chunk).
///
/// ```
/// use parqodec::RowSelection;
///
/// let rows = RowSelection::from_iter([20..30, 0..5, 3..8]);
/// assert_eq!(rows.ranges(), [0..8, 20..30]);
/// assert_eq!(rows.len(), 18);
/// // As seen from a row group that holds rows 6 to 24.
/// assert_eq!(rows.within(6..25).ranges(), [0..2, 14..19]);
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct RowSelection(Arc<Vec<Range<u64>>>);

impl RowSelection {
    /// The ranges, in ascending order. None is empty, and no two touch.
    pub fn ranges(&self) -> &[Range<u64>] {
        &self.0
    }

    /// Counts the rows.
    pub fn len(&self) -> u64 {
        self.0.iter().map(length).sum()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The rows, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = u64> {
        self.0.iter().cloned().flatten()
    }

    /// Whether any of `rows` is selected.
    pub fn overlaps(&self, rows: Range<u64>) -> bool {
        self.clipped(rows).next().is_some()
    }

    /// Whether all of `rows` are selected.
    pub fn covers(&self, rows: Range<u64>) -> bool {
        rows.is_empty() || self.clipped(rows.clone()).next() == Some(rows)
    }

    /// The selected ones of `rows`, counted from the first of `rows`.
    pub fn within(&self, rows: Range<u64>) -> Self {
        let rebase = |row: u64| row.saturating_sub(rows.start);
        let ranges = self.clipped(rows.clone());
        ranges
            .map(|range| rebase(range.start)..rebase(range.end))
            .collect()
    }

    /// The rows in both.
    pub fn intersection(&self, other: &Self) -> Self {
        let ranges = self.0.iter().cloned();
        ranges.flat_map(|range| other.clipped(range)).collect()
    }

    /// The rows in either.
    pub fn union(&self, other: &Self) -> Self {
        self.0.iter().chain(other.ranges()).cloned().collect()
    }

    fn clipped(&self, rows: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let first = self.0.partition_point(|range| range.end <= rows.start);
        (self.0.iter().skip(first))
            .map(move |range| range.start.max(rows.start)..range.end.min(rows.end))
            .take_while(|range| !range.is_empty())
    }
}

pub(crate) fn length(range: &Range<u64>) -> u64 {
    range.end.saturating_sub(range.start)
}

/// The ranges may come in any order, and overlap.
impl FromIterator<Range<u64>> for RowSelection {
    fn from_iter<I: IntoIterator<Item = Range<u64>>>(ranges: I) -> Self {
        let mut ranges = Vec::from_iter(ranges);
        ranges.retain(|range| !range.is_empty());
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        Self(Arc::new(ranges))
    }
}

impl From<Range<u64>> for RowSelection {
    fn from(rows: Range<u64>) -> Self {
        Self::from_iter([rows])
    }
}

impl fmt::Debug for RowSelection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A place among the rows of a selection.
#[derive(Debug)]
pub(crate) struct Cursor {
    pub(crate) selection: RowSelection,
    range: usize,
    row: u64,
}

impl Cursor {
    pub(crate) fn new(selection: RowSelection) -> Self {
        Self {
            selection,
            range: 0,
            row: 0,
        }
    }

    /// Moves past the next rows that are adjacent: at least one, and at most `most`.
    pub(crate) fn take(&mut self, most: usize) -> Option<Range<u64>> {
        let range = self.selection.0.get(self.range).filter(|_| most > 0)?;
        let start = range.start.max(self.row);
        self.row = range.end.min(start.saturating_add(most as u64));
        self.range = self.range.saturating_add((self.row == range.end).into());
        Some(start..self.row)
    }
}
