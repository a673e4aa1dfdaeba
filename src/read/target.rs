use crate::encodings::{self, Allow};
use crate::{Batch, Reservation, Result};

/// Where decoded rows go.
pub(super) struct Target<'a> {
    batch: &'a mut Batch,
    pub(super) keep_keys: bool,
    reservation: &'a mut Reservation,
    /// What the batch had allocated, and all that it has allocated since.
    held: usize,
}

impl<'a> Target<'a> {
    /// Makes `reservation` cover the memory that the empty `batch` keeps for reuse.
    pub(super) fn new(
        batch: &'a mut Batch,
        keep_keys: bool,
        reservation: &'a mut Reservation,
    ) -> Result<Self> {
        let held = batch.allocated();
        // A little too much is not worth touching what all threads share.
        let is_covered = (reservation.size().checked_sub(held)).is_some_and(|spare| spare < 1024);
        if !is_covered && reservation.claim(held).is_err() {
            *batch = batch.without_memory();
            reservation.claim(batch.allocated())?;
        }
        Ok(Self {
            held: batch.allocated(),
            batch,
            keep_keys,
            reservation,
        })
    }

    /// Runs a decoder that appends to the batch, and asks before it makes that grow.
    pub(super) fn fill(
        &mut self,
        decode: impl FnOnce(&mut Batch, Allow<'_>) -> Result<(), encodings::Error>,
    ) -> Result<()> {
        (self.reservation).decode(&mut self.held, |allow| decode(self.batch, allow))
    }
}
