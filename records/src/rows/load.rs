use parqodec::Result;

use super::span::Span;
use super::{Batches, Cursor};

/// A batch of each column, all with the same rows.
#[derive(Debug, Default)]
pub(crate) struct Load {
    pub(crate) cursors: Vec<Cursor>,
    /// The rows that have not been assembled.
    pub(super) left: Span,
}

impl Load {
    pub(crate) fn new(batches: &Batches) -> Self {
        Self {
            cursors: batches.cursors(),
            left: Span::default(),
        }
    }

    /// Whether no row is left.
    pub(crate) fn is_empty(&self) -> bool {
        self.left.rows.is_empty()
    }

    /// The rows that are left.
    pub(crate) fn rows(&self) -> usize {
        self.left.rows.len() as usize
    }

    /// Counts the rows that are left as assembled, and returns their number.
    pub(crate) fn take_rows(&mut self) -> usize {
        self.left.rows.split_off(u64::MAX).1 as usize
    }

    /// Takes the next rows. At the end, it stays empty.
    pub(crate) fn refill(&mut self, batches: &mut Batches) -> Result<()> {
        if let Some(span) = batches.refill(&mut self.cursors)? {
            self.left = span;
            self.cursors.iter_mut().for_each(Cursor::drop_placeholders);
        }
        Ok(())
    }
}
