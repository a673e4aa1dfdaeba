//! Draws rows a field at a time, so that each has its own pattern of nulls, lengths and values.

use std::collections::BTreeSet;

use super::choices::Choices;
use super::{Datum, Feature, Features, Kind, Leaf, Node, annotated, values};

/// Above this many lists in one field, they stop multiplying.
const MANY_LISTS: usize = 300;

pub(super) struct Data<'a, 'b> {
    palette: Features,
    choices: &'a mut Choices<'b>,
}

impl<'a, 'b> Data<'a, 'b> {
    pub(super) fn new(palette: Features, choices: &'a mut Choices<'b>) -> Self {
        Self { palette, choices }
    }

    pub(super) fn groups(&mut self, fields: &[Node], count: usize) -> Vec<Datum> {
        let mut groups = vec![Vec::new(); count];
        for field in fields {
            for (group, datum) in groups.iter_mut().zip(self.data(field, count)) {
                group.push(datum);
            }
        }
        groups.into_iter().map(Datum::Group).collect()
    }

    pub(super) fn data(&mut self, node: &Node, count: usize) -> Vec<Datum> {
        let absent = match node.leaf().is_some_and(Leaf::is_always_null) {
            true => vec![true; count],
            false => self.absences(node.nullable, count),
        };
        let count = absent.iter().filter(|&&absent| !absent).count();
        let present = match &node.kind {
            Kind::Leaf(leaf) => self.values(leaf, count),
            Kind::Struct(fields) => self.groups(fields, count),
            Kind::Annotated(annotation, _) => {
                self.runs(count, |choices| annotated::draw(annotation, choices))
            }
            Kind::List(element) => self.lists(count, |this, total| this.data(element, total)),
            Kind::Map(fields) => {
                let mut maps = self.lists(count, |this, total| this.groups(fields, total));
                maps.iter_mut().for_each(remove_repeated_keys);
                maps
            }
        };
        let mut present = present.into_iter();
        let datum = |absent: bool| (!absent).then(|| present.next()).flatten();
        let data = absent.into_iter().map(datum);
        data.map(|datum| datum.unwrap_or(Datum::Null)).collect()
    }

    /// Which of `count` slots are null or empty: none, few or most, alone or in runs.
    fn absences(&mut self, possible: bool, count: usize) -> Vec<bool> {
        let eighths = match (possible, self.palette.contains(Feature::NullPages)) {
            (false, _) => return vec![false; count],
            (_, false) => self.choices.pick(&[0, 1, 1, 3, 3, 5]),
            (_, true) => self.choices.pick(&[1, 3, 7, 8]),
        };
        self.runs(count, |choices| choices.chance(eighths, 8))
    }

    fn runs<T: Clone>(
        &mut self,
        count: usize,
        mut draw: impl FnMut(&mut Choices<'_>) -> T,
    ) -> Vec<T> {
        let longest = self.choices.pick(&[1, 1, 1, 20]).min(count.div_ceil(3));
        let mut all = Vec::new();
        while all.len() < count {
            let end = count.min(all.len() + self.choices.within(1..=longest));
            all.resize(end, draw(self.choices));
        }
        all
    }

    fn lists(
        &mut self,
        count: usize,
        items: impl FnOnce(&mut Self, usize) -> Vec<Datum>,
    ) -> Vec<Datum> {
        let usual: &[usize] = match count > MANY_LISTS {
            true => &[1, 1, 1, 2],
            false => &[1, 1, 2, 2, 3, 5],
        };
        let empty = self.absences(true, count).into_iter();
        let length = |empty| if empty { 0 } else { self.choices.pick(usual) };
        let mut lengths = Vec::from_iter(empty.map(length));
        if count > 0 && self.palette.contains(Feature::LongLists) {
            self.palette = self.palette - Feature::LongLists;
            lengths[self.choices.within(0..=count - 1)] = self.choices.within(101..=2100);
        }
        let mut items = items(self, lengths.iter().sum()).into_iter();
        let list = |length| Datum::List(items.by_ref().take(length).collect());
        lengths.into_iter().map(list).collect()
    }

    /// Few or many distinct values, sometimes in runs or in order.
    fn values(&mut self, leaf: &Leaf, count: usize) -> Vec<Datum> {
        let palette = self.palette;
        let draw = |choices: &mut Choices<'_>| values::draw(leaf, palette, choices);
        let mut all = match self.choices.pick(&[0, 0, 0, 1, 2, 5, 40]).min(count) {
            0 => self.runs(count, draw),
            distinct => {
                let pool = Vec::from_iter((0..distinct).map(|_| draw(self.choices)));
                self.runs(count, |choices| choices.pick(&pool))
            }
        };
        if count > 0 && palette.contains(Feature::LongValues) {
            values::lengthen(
                leaf,
                &mut all[self.choices.within(0..=count - 1)],
                self.choices,
            );
        }
        if self.choices.chance(1, 3) {
            all.sort_by_cached_key(|value| values::sort_key(leaf, value));
            if self.choices.chance(1, 2) {
                all.reverse();
            }
        }
        all.into_iter().map(Datum::Value).collect()
    }
}

/// Readers may drop or keep all but the last entry for a key, so no map has two.
pub(super) fn remove_repeated_keys(map: &mut Datum) {
    if let Datum::List(entries) = map {
        let mut seen = BTreeSet::new();
        entries.retain(|entry| seen.insert(entry.parts().first().cloned()));
    }
}
