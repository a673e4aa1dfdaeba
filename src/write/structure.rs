//! Columns under one group must agree on where that group is null and how long its lists are.
//!
//! Column writers run apart, so each keeps a checksum of what its levels say about the groups
//! that it shares with its two neighbours. If all neighbours agree, all columns do.

use crc32fast::Hasher;

use crate::BatchRef;
use crate::schema::{Column, Schema};

/// Checksums of the structure shared with the column before, and with the column after.
pub(super) type Fingerprints = [u64; 2];

/// What the levels of a column chunk say about the groups that it shares with its neighbours.
#[derive(Clone, Debug)]
pub struct Structure([Option<Shared>; 2]);

#[derive(Clone, Debug)]
struct Shared {
    /// The levels of the deepest shared group.
    repetition: u8,
    definition: u8,
    /// Whether the column repeats below that group.
    repeats_below: bool,
    hashers: [Hasher; 2],
}

impl Structure {
    /// For `column` of `schema`, before any levels.
    pub fn new(schema: &Schema, column: &Column) -> Self {
        let index = column.index();
        let after = Some(index + 1).filter(|&after| after < schema.columns().len());
        Self([index.checked_sub(1), after].map(|neighbour| {
            let (repetition, definition) = schema.shared_levels(index, neighbour?);
            (definition > 0).then(|| Shared {
                repetition,
                definition,
                repeats_below: column.max_repetition_level() > repetition,
                hashers: Default::default(),
            })
        }))
    }

    /// Takes in the next levels.
    pub fn observe(&mut self, batch: BatchRef<'_>) {
        self.0
            .iter_mut()
            .flatten()
            .for_each(|shared| shared.observe(batch));
    }

    /// Returns two fingerprints and starts on the next chunk. In a sound row group, the second of
    /// each column equals the first of the column after it.
    pub fn finish(&mut self) -> Fingerprints {
        self.0.each_mut().map(|shared| {
            let hashers = shared
                .as_mut()
                .map(|shared| std::mem::take(&mut shared.hashers));
            hashers
                .into_iter()
                .flatten()
                .fold(0, |both, hasher| both << 32 | u64::from(hasher.finalize()))
        })
    }
}

impl Shared {
    fn observe(&mut self, batch: BatchRef<'_>) {
        const BLOCK: usize = 2048;
        let (mut kept_repetition, mut kept_definition) = ([0; BLOCK], [0; BLOCK]);
        let mut repetitions = batch.repetition.chunks(BLOCK);
        for definition in batch.definition.chunks(BLOCK) {
            let mut repetition = repetitions.next().unwrap_or_default();
            let mut kept = definition.len();
            if self.repeats_below {
                kept = 0;
                for (&repeats, &defined) in repetition.iter().zip(definition) {
                    kept_repetition[kept % BLOCK] = repeats;
                    kept_definition[kept % BLOCK] = defined;
                    kept += usize::from(repeats <= self.repetition);
                }
                repetition = &kept_repetition[..kept];
            } else {
                kept_definition[..kept].copy_from_slice(definition);
            }
            let definition = &mut kept_definition[..kept];
            definition
                .iter_mut()
                .for_each(|level| *level = self.definition.min(*level));
            if self.repetition > 0 {
                self.hashers[0].update(repetition);
            }
            self.hashers[1].update(definition);
        }
    }
}
