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

use std::iter;

use crate::Result;
use crate::encodings::bitvec::prelude::{BitSlice, BitVec};
use crate::encodings::levels;
use crate::error::invalid;
use crate::schema::Column;
use crate::write::check_levels;

/// What one optional or repeated field says about each slot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layer {
    /// An optional field: whether it, and everything above it, is present.
    Mask(BitVec<u64>),
    /// A repeated field: slot `i` holds the elements `offsets[i]..offsets[i + 1]`.
    /// A slot that is null has none.
    Offsets(Vec<usize>),
}

/// One layer's place among the levels.
struct Depth {
    /// The definition level at which its field is present.
    definition: u8,
    is_repeated: bool,
    /// An entry starts a slot if its repetition level is at most the first of these and its
    /// definition level at least the second.
    slots: (u8, u8),
}

fn depths(column: &Column) -> impl Iterator<Item = Depth> {
    let repeated = column.repeated_definition_levels();
    (1..=column.max_definition_level()).map(move |definition| {
        let above = &repeated[..repeated.partition_point(|&level| level < definition)];
        Depth {
            definition,
            is_repeated: repeated.contains(&definition),
            slots: (above.len() as u8, above.last().copied().unwrap_or(0)),
        }
    })
}

/// The layers of whole rows of `column`. Fails if the levels do not fit it.
/// [Placeholders](drop_placeholders) are passed over.
pub fn to_layers(column: &Column, repetition: &[u8], definition: &[u8]) -> Result<Vec<Layer>> {
    if let Err(error) = check_levels(column, repetition, definition) {
        let (mut repeats, mut defined) = (repetition.to_vec(), definition.to_vec());
        drop_placeholders(column, &mut repeats, &mut defined);
        return match defined.len() < definition.len() {
            true => to_layers(column, &repeats, &defined),
            false => Err(error.in_column(column)),
        };
    }
    let layer = |depth: Depth| match depth.is_repeated {
        true => Layer::Offsets(offsets(&depth, repetition, definition)),
        false => Layer::Mask(mask(&depth, repetition, definition)),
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

// These two write every candidate and keep it by moving on, so that no branch depends on the data.

fn offsets(depth: &Depth, repetition: &[u8], definition: &[u8]) -> Vec<usize> {
    let (outer, needed) = depth.slots;
    let mut offsets = vec![0; definition.len() + 1];
    let (mut slots, mut elements) = (0, 0);
    for (&repeats, &defined) in repetition.iter().zip(definition) {
        offsets[slots] = elements;
        slots += usize::from((repeats <= outer) & (defined >= needed));
        elements += usize::from((repeats <= outer + 1) & (defined >= depth.definition));
    }
    offsets[slots] = elements;
    offsets.truncate(slots + 1);
    offsets
}

fn mask(depth: &Depth, repetition: &[u8], definition: &[u8]) -> BitVec<u64> {
    let mut mask = BitVec::new();
    if repetition.is_empty() {
        levels::mask(definition, depth.definition, &mut mask);
        return mask;
    }
    let (outer, needed) = depth.slots;
    let (mut kept, mut slots) = (vec![0; definition.len()], 0);
    for (&repeats, &defined) in repetition.iter().zip(definition) {
        kept[slots] = defined;
        slots += usize::from((repeats <= outer) & (defined >= needed));
    }
    levels::mask(&kept[..slots], depth.definition, &mut mask);
    mask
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
    for (index, (depth, layer)) in depths(column).zip(layers).enumerate() {
        let fault = match layer {
            Layer::Mask(_) if depth.is_repeated => "must be offsets".into(),
            Layer::Offsets(_) if !depth.is_repeated => "must be a mask".into(),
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

    let (mut repetition, mut definition) = (vec![0; rows], vec![0; rows]);
    for (depth, layer) in depths(column).zip(layers) {
        match layer {
            Layer::Mask(mask) => {
                let slots = definition
                    .iter_mut()
                    .filter(|defined| **defined >= depth.slots.1);
                for (defined, present) in slots.zip(mask.iter().by_vals()) {
                    *defined += u8::from(present & (*defined == depth.definition - 1));
                }
            }
            Layer::Offsets(offsets) => {
                (repetition, definition) = repeat(&depth, offsets, &repetition, &definition)
                    .map_err(|error| error.in_column(column))?;
            }
        }
    }
    if column.max_repetition_level() == 0 {
        repetition.clear();
    }
    Ok((repetition, definition))
}

/// Replaces each slot's entry by one for each of its elements.
fn repeat(
    depth: &Depth,
    offsets: &[usize],
    repetition: &[u8],
    definition: &[u8],
) -> Result<(Vec<u8>, Vec<u8>)> {
    let most = definition
        .len()
        .saturating_add(offsets.last().copied().unwrap_or(0));
    let (mut new_repetition, mut new_definition) = (Vec::new(), Vec::new());
    (new_repetition
        .try_reserve(most)
        .and_then(|()| new_definition.try_reserve(most)))
    .map_err(|_| invalid!("{most} elements do not fit in memory"))?;
    let mut lengths = offsets.windows(2).map(|pair| pair[1] - pair[0]).enumerate();
    for (&repeats, &defined) in repetition.iter().zip(definition) {
        new_repetition.push(repeats);
        match (defined >= depth.slots.1).then(|| lengths.next()).flatten() {
            None | Some((_, 0)) => new_definition.push(defined),
            Some((_, length)) if defined == depth.definition - 1 => {
                new_repetition.extend(iter::repeat_n(depth.slots.0 + 1, length - 1));
                new_definition.extend(iter::repeat_n(depth.definition, length));
            }
            Some((slot, length)) => {
                let layer = depth.definition - 1;
                return Err(invalid!(
                    "slot {slot} of layer {layer} is null, but has {length} elements"
                ));
            }
        }
    }
    Ok((new_repetition, new_definition))
}

/// Dense `values` spread over the slots of `mask`, with the default in each null slot.
pub fn spread<T: Copy + Default>(values: &[T], mask: &BitSlice<u64>) -> Result<Vec<T>> {
    if mask.count_ones() != values.len() {
        return Err(invalid!(
            "there are {} values, but the mask has {}",
            values.len(),
            mask.count_ones()
        ));
    }
    let mut spread = vec![T::default(); mask.len()];
    for (slot, &value) in mask.iter_ones().zip(values) {
        spread[slot] = value;
    }
    Ok(spread)
}
