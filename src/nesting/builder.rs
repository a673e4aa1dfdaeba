//! From layers to levels.

use super::slots::ones;
use crate::Result;
use crate::error::invalid;
use crate::schema::MAX_DEPTH;

/// The definition level of an entry that every layer so far has found present. A layer without
/// nulls then changes no entry.
const OPEN: u8 = u8::MAX;

/// Makes the levels of some rows from their layers, outermost first. A clone goes on from the same
/// point, for another column under the same group.
///
/// ```
/// use parqodec::nesting::LevelBuilder;
///
/// // The rows [7, null], null and [].
/// let mut levels = LevelBuilder::new(3);
/// levels.optional([0b101])?;
/// levels.repeated([2, 0, 0].into_iter())?;
/// levels.optional([0b01])?;
/// assert_eq!(levels.finish(), (vec![0, 1, 0, 0], vec![3, 2, 0, 1]));
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LevelBuilder {
    repetition: Vec<u8>,
    definition: Vec<u8>,
    slots: usize,
    /// The layers so far, and the repeated ones among them.
    layers: u8,
    lists: u8,
    /// The definition level from which an entry is a slot.
    slot_level: u8,
}

impl LevelBuilder {
    /// A slot for each row, and no layers.
    pub fn new(rows: usize) -> Self {
        Self {
            repetition: Vec::new(),
            definition: Vec::new(),
            slots: rows,
            layers: 0,
            lists: 0,
            slot_level: 0,
        }
    }

    /// Starts a layer, and returns the definition level of what ends there.
    fn descend(&mut self) -> Result<u8> {
        if usize::from(self.layers) == MAX_DEPTH {
            return Err(invalid!("a column has at most {MAX_DEPTH} layers"));
        }
        if self.layers == 0 {
            self.definition.resize(self.slots, OPEN);
        }
        self.layers += 1;
        Ok(self.layers - 1)
    }

    /// Adds an optional field. Each word of `mask` says which of 64 slots are present, from its
    /// lowest bit on. Slots after the last word are, and bits under a null are ignored.
    pub fn optional(&mut self, mask: impl IntoIterator<Item = u64>) -> Result<()> {
        let level = self.descend()?;
        if self.definition.len() == self.slots {
            for (block, word) in self.definition.chunks_mut(64).zip(mask) {
                match word {
                    0 => block.iter_mut().for_each(|it| *it = level.min(*it)),
                    _ => ones(!word & u64::MAX >> (64 - block.len()))
                        .for_each(|null| block[null] = level.min(block[null])),
                }
            }
            return Ok(());
        }
        let (mask, mut slot) = (Vec::from_iter(mask), 0);
        for defined in &mut self.definition {
            let Some(word) = mask.get(slot / 64) else {
                break;
            };
            // An entry that is no slot is below `level` already.
            let ceiling = level | ((word >> (slot % 64)) as u8 & 1).wrapping_neg();
            slot += usize::from(*defined >= self.slot_level);
            *defined = ceiling.min(*defined);
        }
        Ok(())
    }

    /// Adds a repeated field, with the number of its elements in each slot. Those are the slots
    /// from here on. Fails if there are more or fewer lengths than slots, or a null has elements.
    pub fn repeated(&mut self, lengths: impl Iterator<Item = usize> + Clone) -> Result<()> {
        let add = |(count, sum): (usize, usize), length| (count + 1, sum.saturating_add(length));
        let (count, elements) = lengths.clone().fold((0, 0), add);
        if count != self.slots {
            return Err(invalid!("{count} lengths for {} slots", self.slots));
        }
        let level = self.descend()?;
        let most = self.definition.len().saturating_add(elements);
        let filled = |level| {
            let mut levels = Vec::new();
            (levels.try_reserve_exact(most))
                .map_err(|_| invalid!("{most} elements do not fit in memory"))?;
            levels.resize(most, level);
            Result::<_>::Ok(levels)
        };
        let (mut repetition, mut definition) = (filled(self.lists + 1)?, filled(OPEN)?);
        self.repetition.resize(self.definition.len(), 0);
        let (mut lengths, mut at) = (lengths.enumerate(), 0);
        for (&repeats, &defined) in self.repetition.iter().zip(&self.definition) {
            let slot = (defined >= self.slot_level).then(|| lengths.next());
            let (slot, length) = slot.flatten().unwrap_or_default();
            if (length > 0) & (defined != OPEN) {
                return Err(invalid!(
                    "slot {slot} of layer {level} is null, but has {length} elements"
                ));
            }
            repetition[at] = repeats;
            definition[at] = if length > 0 { OPEN } else { level.min(defined) };
            at += length.max(1);
        }
        repetition.truncate(at);
        definition.truncate(at);
        (self.repetition, self.definition) = (repetition, definition);
        (self.slots, self.lists, self.slot_level) = (elements, self.lists + 1, self.layers);
        Ok(())
    }

    /// The repetition and the definition levels. A kind whose maximum is 0 is empty.
    pub fn finish(mut self) -> (Vec<u8>, Vec<u8>) {
        let max = self.layers;
        (self.definition.iter_mut()).for_each(|defined| *defined = max.min(*defined));
        (self.repetition, self.definition)
    }
}
