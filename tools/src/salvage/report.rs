//! What a salvage kept and lost.

use parqodec::{Error, Place};

/// The outcome of [`salvage`](crate::salvage::salvage).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SalvageReport {
    /// Where the file's layout came from.
    pub footer: FooterState,
    /// The rows in the output.
    pub rows_kept: u64,
    /// The rows of the losses whose size is known, each counted once.
    pub rows_lost: u64,
    /// Every loss, by its first row. Those of different columns may overlap.
    pub losses: Vec<Loss>,
    /// The pages behind the output that have no checksum, so that damage in them may be unseen.
    pub unchecked_pages: u64,
    /// The chunks whose pages were copied.
    pub copied_chunks: u64,
    /// The chunks that were encoded anew.
    pub encoded_chunks: u64,
    /// The keys of the metadata that would no longer be true.
    pub dropped_metadata: Vec<String>,
}

impl SalvageReport {
    /// Whether a file was written, which it is unless every row was lost.
    pub fn has_output(&self) -> bool {
        self.rows_kept > 0 || self.losses.is_empty()
    }
}

/// Where the layout of a damaged file came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FooterState {
    /// The footer, read as usual.
    #[default]
    Read,
    /// The footer, found although the eight bytes after it are missing or damaged.
    Found,
    /// The page headers and a [`Template`](crate::salvage::Template).
    Rebuilt,
}

/// Consecutive rows that are not in the output.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loss {
    /// The first of them, counted from 0 across the whole input.
    pub first_row: u64,
    /// Their number. `None` stands for all further rows of a file whose length is unknown.
    pub rows: Option<u64>,
    /// Where the damage is.
    pub place: Place,
    /// What is wrong there.
    pub cause: String,
}

/// Damage within a chunk.
#[derive(Clone, PartialEq)]
pub(super) struct Fault {
    pub(super) page: Option<usize>,
    pub(super) offset: Option<u64>,
    pub(super) cause: String,
}

impl Fault {
    pub(super) fn of_chunk(cause: impl Into<String>) -> Self {
        Self {
            page: None,
            offset: None,
            cause: cause.into(),
        }
    }

    pub(super) fn into_loss(self, first_row: u64, rows: Option<u64>, mut place: Place) -> Loss {
        (place.page, place.offset) = (self.page, self.offset);
        Loss {
            first_row,
            rows,
            place,
            cause: self.cause,
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let place = error.place();
        Self {
            page: place.page,
            offset: place.offset,
            cause: error.cause().into(),
        }
    }
}
