//! Levels to layers and back, against a version that builds each row as a tree.

use parqodec::encodings::bitvec::vec::BitVec;
use parqodec::nesting::{Layer, compact, spread, spread_bits, to_layers, to_levels};
use parqodec::schema::Column;
use proptest::prelude::*;

use crate::generate::{config, table};
use crate::model::{Entry, Row, schema, to_batch};

fn naive_layers(column: &Column, rows: &[Row]) -> Vec<Layer> {
    // The entries of each slot.
    let mut slots = Vec::from_iter(rows.iter().map(Vec::as_slice));
    let (mut layers, mut depth) = (Vec::new(), 0);
    for level in 1..=column.max_definition_level() {
        let is_present = |slot: &[Entry]| slot[0].definition >= level;
        if !column.repeated_definition_levels().contains(&level) {
            layers.push(Layer::Mask(
                slots.iter().map(|slot| is_present(slot)).collect(),
            ));
            continue;
        }
        depth += 1;
        let mut offsets = vec![0];
        for slot in std::mem::take(&mut slots) {
            if is_present(slot) {
                slots.extend(slot.chunk_by(|_, next| next.repetition > depth));
            }
            offsets.push(slots.len());
        }
        layers.push(Layer::Offsets(offsets));
    }
    layers
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn layers_match_the_naive_ones_both_ways(table in table()) {
        for (column, rows) in table.schema.columns().iter().zip(&table.columns) {
            let (batch, layers) = (to_batch(column, rows), naive_layers(column, rows));
            assert_eq!(to_layers(column, &batch.repetition, &batch.definition).unwrap(), layers);
            assert_eq!(to_levels(column, &layers).unwrap(), (batch.repetition, batch.definition));
        }
    }

    #[test]
    fn spread_fills_the_slots(slots in prop::collection::vec(any::<Option<i16>>(), 3..200), start in 0..3_usize) {
        let mask = BitVec::<u64>::from_iter(slots.iter().map(Option::is_some));
        let (mask, slots) = (&mask[start..], &slots[start..]);
        let mut values = Vec::from_iter(slots.iter().flatten().copied());
        assert_eq!(spread(&values, mask).unwrap(), Vec::from_iter(slots.iter().map(|slot| slot.unwrap_or(0))));
        values.push(1);
        assert!(spread(&values, mask).is_err());
    }

    #[test]
    fn runs_of_nulls_and_values_are_spread_and_compacted(runs in prop::collection::vec((1..150_usize, 0..3_usize), 0..8)) {
        let lengths = runs.iter().flat_map(|&(long, short)| if short == 0 { [2, long] } else { [long, short] });
        let mask = BitVec::<u64>::from_iter(lengths.enumerate().flat_map(|(run, n)| vec![run % 2 == 0; n]));
        let slots = Vec::from_iter((0..mask.len()).map(|slot| (slot + 1) * usize::from(mask[slot])));
        let values = Vec::from_iter(slots.iter().copied().filter(|&value| value > 0));
        assert_eq!(spread(&values, &mask).unwrap(), slots);
        assert_eq!(compact(&slots, mask.as_raw_slice().iter().copied()), values);
        let bits = |values: &[usize]| BitVec::<u64>::from_iter(values.iter().map(|value| value % 3 == 1));
        assert_eq!(spread_bits(&bits(&values), &mask).unwrap(), bits(&slots));
    }
}

fn mask<const N: usize>(bits: [bool; N]) -> Layer {
    Layer::Mask(bits.into_iter().collect())
}

#[test]
fn bits_under_a_null_are_ignored() {
    let schema = schema("optional group g { optional int32 n; }");
    let layers = [mask([false, true, true]), mask([true, false, true])];
    assert_eq!(
        to_levels(&schema.columns()[0], &layers).unwrap(),
        (vec![], vec![0, 1, 2])
    );
}

#[test]
fn layers_and_levels_that_do_not_fit_are_refused() {
    let schema = schema("optional group g { repeated int32 n; }");
    let column = &schema.columns()[0];
    let offsets = |offsets: &[usize]| Layer::Offsets(offsets.into());
    for (layers, message) in [
        (vec![mask([true])], "expected 2 layers"),
        (vec![mask([true]), mask([true])], "layer 1 must be offsets"),
        (
            vec![offsets(&[0, 1]), offsets(&[0, 1])],
            "layer 0 must be a mask",
        ),
        (
            vec![mask([true]), offsets(&[0, 1, 2])],
            "must have 1 slots, but has 2",
        ),
        (vec![mask([]), offsets(&[])], "must start at 0"),
        (vec![mask([true]), offsets(&[1, 2])], "must start at 0"),
        (vec![mask([true; 2]), offsets(&[0, 2, 1])], "never decrease"),
        (
            vec![mask([false]), offsets(&[0, 2])],
            "is null, but has 2 elements",
        ),
        (
            vec![mask([true]), offsets(&[0, usize::MAX])],
            "do not fit in memory",
        ),
    ] {
        let error = to_levels(column, &layers).unwrap_err().to_string();
        assert!(
            error.contains(message) && error.ends_with("(column g.n)"),
            "{error}"
        );
    }
    for (repetition, definition) in [
        (&[0][..], &[3][..]),
        (&[1], &[2]),
        (&[0, 1], &[2]),
        (&[0, 1], &[1, 2]),
    ] {
        assert!(to_layers(column, repetition, definition).is_err());
    }
}
