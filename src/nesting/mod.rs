//! Levels as null masks and list offsets, and back.
//!
//! A column has one [`Layer`] for each optional or repeated field on its path, outermost first.
//! The first layer describes one *slot* for each row. A mask keeps the slots as they are, and
//! offsets turn them into the elements of their lists, as in Arrow.
//!
//! ```
//! use parqodec::nesting::{self, Layer};
//!
//! let schema: parqodec::Schema = "message m {
//!     optional group tags (LIST) { repeated group list { optional int32 element; } }
//! }".parse()?;
//! let column = &schema.columns()[0];
//!
//! // The rows [7, null], null and [].
//! let (repetition, definition) = (vec![0, 1, 0, 0], vec![3, 2, 0, 1]);
//! let layers = nesting::to_layers(column, &repetition, &definition)?;
//! let [Layer::Mask(lists), Layer::Offsets(offsets), Layer::Mask(elements)] = &layers[..] else {
//!     unreachable!()
//! };
//! assert!(lists.iter().by_vals().eq([true, false, true]));
//! assert_eq!(offsets, &[0, 2, 2, 2]);
//! assert_eq!(nesting::spread(&[7], elements)?, [7, 0]);
//! assert_eq!(nesting::to_levels(column, &layers)?, (repetition, definition));
//! # Ok::<(), parqodec::Error>(())
//! ```
//!
//! [`Nesting`] gives single layers, and [`LevelBuilder`] takes them one by one, so that columns
//! under one group share the work for it.

mod builder;
mod layers;
mod slots;

pub use builder::LevelBuilder;
pub use layers::Nesting;
pub use slots::{compact, spread, spread_bits};

use crate::Result;
use crate::encodings::Word;
use crate::encodings::bitvec::field::BitField;
use crate::encodings::bitvec::prelude::BitVec;
use crate::error::invalid;
use crate::schema::Column;

/// What one optional or repeated field says about each slot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layer {
    /// An optional field: whether it, and everything above it, is present.
    Mask(BitVec<Word>),
    /// A repeated field: slot `i` holds the elements `offsets[i]..offsets[i + 1]`.
    /// A slot that is null has none.
    Offsets(Vec<usize>),
}

/// The definition level of each layer, and whether its field is repeated.
fn depths(column: &Column) -> impl Iterator<Item = (u8, bool)> {
    let repeated = column.repeated_definition_levels();
    (1..=column.max_definition_level()).map(|level| (level, repeated.contains(&level)))
}

/// The layers of whole rows of `column`. Fails if the levels do not fit it.
/// [Placeholders](drop_placeholders) are passed over.
pub fn to_layers(column: &Column, repetition: &[u8], definition: &[u8]) -> Result<Vec<Layer>> {
    let nesting = match Nesting::new(column, repetition, definition) {
        Ok(nesting) => nesting,
        Err(error) => {
            let (mut repeats, mut defined) = (repetition.to_vec(), definition.to_vec());
            drop_placeholders(column, &mut repeats, &mut defined);
            return match defined.len() < definition.len() {
                true => to_layers(column, &repeats, &defined),
                false => Err(error),
            };
        }
    };
    let layer = |(level, is_repeated)| match is_repeated {
        true => Layer::Offsets(nesting.offsets(level, |offset| offset)),
        false => Layer::Mask(nesting.mask(level)),
    };
    Ok(depths(column).map(layer).collect())
}

/// Removes the entries that continue a list which the entry before has shown to be null or empty.
///
/// DuckDB writes one for each slot of a null fixed-size array. They carry no value. Column readers
/// return them as stored, and writers refuse them.
///
/// ```
/// let schema: parqodec::Schema = "message m { optional group a { repeated int32 n; } }".parse()?;
/// // The rows [1, 2] and null.
/// let (mut repetition, mut definition) = (vec![0, 1, 0, 1], vec![2, 2, 0, 0]);
/// parqodec::nesting::drop_placeholders(&schema.columns()[0], &mut repetition, &mut definition);
/// assert_eq!((repetition, definition), (vec![0, 1, 0], vec![2, 2, 0]));
/// # Ok::<(), parqodec::Error>(())
/// ```
pub fn drop_placeholders(column: &Column, repetition: &mut Vec<u8>, definition: &mut Vec<u8>) {
    let repeated = column.repeated_definition_levels();
    // Without an early exit, this is vectorised.
    let has_any = |(level, &needed): (u8, &u8)| {
        let entries = repetition.iter().zip(definition.iter());
        entries.fold(false, |any, (&repeats, &defined)| {
            any | (repeats == level) & (defined < needed)
        })
    };
    if repetition.len() != definition.len() || !(1..=u8::MAX).zip(repeated).any(has_any) {
        return;
    }
    let mut kept = 1;
    for entry in 1..definition.len() {
        let (repeats, defined) = (repetition[entry], definition[entry]);
        let needed = usize::from(repeats)
            .checked_sub(1)
            .and_then(|depth| repeated.get(depth));
        if defined != definition[kept - 1] || needed.is_none_or(|&needed| defined >= needed) {
            (repetition[kept], definition[kept]) = (repeats, defined);
            kept += 1;
        }
    }
    repetition.truncate(kept);
    definition.truncate(kept);
}

/// The repetition and the definition levels of `layers`. Fails if they do not fit `column` or
/// each other. A mask's bits under a null are ignored.
pub fn to_levels(column: &Column, layers: &[Layer]) -> Result<(Vec<u8>, Vec<u8>)> {
    let expected = usize::from(column.max_definition_level());
    if layers.len() != expected {
        return Err(
            invalid!("expected {expected} layers, found {}", layers.len()).in_column(column),
        );
    }
    let slots_of = |layer: &Layer| match layer {
        Layer::Mask(mask) => mask.len(),
        Layer::Offsets(offsets) => offsets.len().saturating_sub(1),
    };
    // Sizes first, so that no offset is believed before the next layer has confirmed it.
    let rows = layers.first().map_or(0, slots_of);
    let mut slots = rows;
    for (index, ((_, is_repeated), layer)) in depths(column).zip(layers).enumerate() {
        let fault = match layer {
            Layer::Mask(_) if is_repeated => "must be offsets".into(),
            Layer::Offsets(_) if !is_repeated => "must be a mask".into(),
            _ if slots_of(layer) != slots => {
                format!("must have {slots} slots, but has {}", slots_of(layer))
            }
            Layer::Offsets(offsets) if offsets.first() != Some(&0) || !offsets.is_sorted() => {
                "must start at 0 and never decrease".into()
            }
            Layer::Offsets(offsets) => {
                slots = offsets[slots];
                continue;
            }
            Layer::Mask(_) => continue,
        };
        return Err(invalid!("layer {index} {fault}").in_column(column));
    }

    let mut levels = LevelBuilder::new(rows);
    for layer in layers {
        match layer {
            Layer::Mask(mask) => levels.optional(mask.chunks(64).map(BitField::load_le)),
            Layer::Offsets(offsets) => {
                levels.repeated(offsets.windows(2).map(|pair| pair[1] - pair[0]))
            }
        }
        .map_err(|error| error.in_column(column))?;
    }
    Ok(levels.finish())
}
