//! Columns under one group must agree on where it is null and how long its lists are. If each
//! agrees with the one before it, all do.

use parqodec::{Place, Schema};

use super::report::{Notes, note};

/// What the levels of a chunk say of the groups above its column.
pub(super) struct Outline {
    pub(super) row_group: usize,
    pub(super) column: usize,
    /// Where the pages start.
    pub(super) start: u64,
    /// Of the groups that it shares with the column before, and with the column after.
    pub(super) fingerprints: [u64; 2],
}

impl Outline {
    pub(super) fn check(&self, before: &Self, schema: &Schema, notes: &mut Notes) {
        if before.row_group == self.row_group
            && before.fingerprints[1] != self.fingerprints[0]
            && let Some([neighbour, column]) = schema.columns().get(before.column..=self.column)
        {
            notes.place = Place::default();
            notes.place.row_group = Some(self.row_group);
            notes.place.column = Some(column.path().clone());
            let neighbour = neighbour.path();
            note!(
                notes.at(self.start),
                SiblingLevels,
                "the levels disagree with those of {neighbour} on their shared groups"
            );
        }
    }
}
