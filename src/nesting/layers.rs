//! From levels to layers, a word of entries at a time.

use super::slots::{WORD, ones};
use crate::Result;
use crate::encodings::Word;
use crate::encodings::bitvec::prelude::BitVec;
use crate::encodings::levels;
use crate::schema::Column;
use crate::write::check_levels;

/// The checked levels of whole rows of a column, which give its layers one at a time.
///
/// A layer is named by the definition level at which its field is present, as a
/// [`Shape`](crate::schema::Shape) has it.
///
/// ```
/// use parqodec::nesting::Nesting;
///
/// let schema: parqodec::Schema = "message m { optional group a { repeated int32 n; } }".parse()?;
/// // The rows [1, 2], null and [3].
/// let nesting = Nesting::new(&schema.columns()[0], &[0, 1, 0, 0], &[2, 2, 0, 2])?;
/// assert!(nesting.mask(1).iter().by_vals().eq([true, false, true]));
/// assert_eq!(nesting.offsets(2, |offset| offset as i32), [0, 2, 2, 3]);
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Nesting<'a> {
    /// The definition levels of the repeated fields.
    repeated: &'a [u8],
    repetition: &'a [u8],
    definition: &'a [u8],
}

impl<'a> Nesting<'a> {
    /// Fails if the levels do not fit `column`, or have [placeholders](super::drop_placeholders).
    pub fn new(column: &'a Column, repetition: &'a [u8], definition: &'a [u8]) -> Result<Self> {
        check_levels(column, repetition, definition).map_err(|error| error.in_column(column))?;
        Ok(Self {
            repeated: column.repeated_definition_levels(),
            repetition,
            definition,
        })
    }

    /// For each slot of the field that is present from definition `level` on, whether it is.
    pub fn mask(&self, level: u8) -> BitVec<Word> {
        let present = at_least(self.definition, level);
        if self.repeated.is_empty() {
            return present;
        }
        let starts = self.starts(self.repeated.partition_point(|&list| list <= level));
        let (mut mask, mut slots) = (vec![Word::MAX; starts.len()], 0);
        for (starts, present) in starts.into_iter().zip(present.into_vec()) {
            for entry in ones(starts & !present) {
                let slot = slots + ones_below(starts, entry);
                mask[slot / WORD] ^= 1 << (slot % WORD);
            }
            slots += starts.count_ones() as usize;
        }
        let mut mask = BitVec::from_vec(mask);
        mask.truncate(slots);
        mask
    }

    /// The offsets of the lists that have an element from definition `level` on, each through
    /// `convert`. None is above the number of levels.
    pub fn offsets<T>(&self, level: u8, convert: impl Fn(usize) -> T) -> Vec<T> {
        let depth = self.repeated.partition_point(|&list| list < level);
        let (lists, elements) = (self.starts(depth), self.starts(depth + 1));
        let count: usize = lists.iter().map(|word| word.count_ones() as usize).sum();
        let (mut offsets, mut before) = (Vec::with_capacity(count + 1), 0);
        for (lists, elements) in lists.into_iter().zip(elements) {
            for entry in ones(lists) {
                offsets.push(convert(before + ones_below(elements, entry)));
            }
            before += elements.count_ones() as usize;
        }
        offsets.push(convert(before));
        offsets
    }

    /// A bit for each entry: whether it starts a slot inside `depth` lists.
    fn starts(&self, depth: usize) -> Vec<Word> {
        let (entries, innermost) = (
            self.definition.len(),
            self.repeated.iter().take(depth).next_back(),
        );
        let mut starts = match innermost {
            Some(&level) => at_least(self.definition, level),
            None => BitVec::repeat(true, entries),
        };
        starts.set_uninitialized(false);
        let mut starts = starts.into_vec();
        if depth < self.repeated.len() {
            let deeper = at_least(self.repetition, depth as u8 + 1).into_vec();
            (starts.iter_mut().zip(deeper)).for_each(|(starts, deeper)| *starts &= !deeper);
        }
        starts
    }
}

fn at_least(levels: &[u8], level: u8) -> BitVec<Word> {
    let mut mask = BitVec::new();
    levels::mask(levels, level, &mut mask);
    mask
}

#[inline(always)]
fn ones_below(word: Word, bit: usize) -> usize {
    match word {
        Word::MAX => bit,
        _ => (word & !(Word::MAX << bit)).count_ones() as usize,
    }
}
