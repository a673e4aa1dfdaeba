use std::ops::Range;

use parqodec::RowSelection;

/// The rows of a batch.
#[derive(Debug, Default)]
pub(super) struct Span {
    pub(super) row_group: usize,
    pub(super) rows: RowQueue,
}

/// Indices of rows in a row group, as ranges that are not empty. The next range is at the end.
#[derive(Debug, Default)]
pub(super) struct RowQueue(Vec<Range<u64>>);

impl RowQueue {
    pub(super) fn new(rows: &RowSelection) -> Self {
        Self(rows.ranges().iter().rev().cloned().collect())
    }

    /// From the first row to the last.
    pub(super) fn extent(&self) -> Option<Range<u64>> {
        Some(self.0.last()?.start..self.0.first()?.end)
    }

    pub(super) fn len(&self) -> u64 {
        (self.0.iter().map(|it| it.end.saturating_sub(it.start))).sum()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Removes the next rows: at most `most`, and only adjacent ones.
    #[inline]
    pub(super) fn pop(&mut self, most: u64) -> Option<Range<u64>> {
        let range = self.0.last_mut().filter(|_| most > 0)?;
        let popped = range.start..range.start.saturating_add(most).min(range.end);
        range.start = popped.end;
        self.0.pop_if(|range| range.is_empty());
        Some(popped)
    }

    /// Removes up to `most` rows, and returns them with their number.
    pub(super) fn split_off(&mut self, most: u64) -> (Self, u64) {
        let (mut ranges, mut count) = (Vec::new(), 0);
        while let Some(range) = self.pop(most.saturating_sub(count)) {
            count = count.saturating_add(range.end.saturating_sub(range.start));
            ranges.push(range);
        }
        ranges.reverse();
        (Self(ranges), count)
    }
}
