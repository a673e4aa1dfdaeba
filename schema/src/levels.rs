use crate::{Field, Repetition};

/// The most names that a path may have. It lets a level, and the count of levels, fit a `u8`.
pub const MAX_DEPTH: usize = 254;

/// The maximum levels at a field: how many repeated and non-required fields its path has.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Levels {
    pub(crate) repetition: u8,
    pub(crate) definition: u8,
}

impl Levels {
    /// The levels at `child`, given those of its parent. [`MAX_DEPTH`] keeps them from saturating.
    pub(crate) fn at(self, child: &Field) -> Self {
        let may_be_absent = child.repetition() != Repetition::Required;
        Self {
            repetition: self.repetition.saturating_add(child.is_repeated().into()),
            definition: self.definition.saturating_add(may_be_absent.into()),
        }
    }
}
