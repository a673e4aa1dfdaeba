//! What a page or a chunk really holds.

use parqodec::ValuesRef;
use parqodec::encodings::levels;
use parqodec::format::Statistics;
use parqodec::schema::Column;
use parqodec::statistics::{Extremes, TotalExtremes};

use super::bounds::Scale;
use super::distinct::Distinct;
use super::signed::SignedBounds;

#[derive(Default)]
pub(super) struct Tally {
    /// Values, nulls and empty lists.
    pub(super) entries: u64,
    pub(super) values: u64,
    pub(super) rows: u64,
    pub(super) nans: u64,
    /// The lengths of BYTE_ARRAY values.
    pub(super) bytes: u64,
    pub(super) first_repetition: u8,
    /// How often each level below the maximum occurs: of repetition, and of definition.
    below_max: [Vec<u64>; 2],
    pub(super) extremes: Extremes,
    pub(super) total: TotalExtremes,
    pub(super) distinct: Option<Box<Distinct>>,
    pub(super) signed: SignedBounds,
}

fn add(total: &mut u64, more: u64) {
    *total = total.saturating_add(more);
}

impl Tally {
    pub(super) fn new(column: &Column) -> Self {
        let maxima = [column.max_repetition_level(), column.max_definition_level()];
        Self {
            below_max: maxima.map(|max| vec![0; max.into()]),
            ..Self::default()
        }
    }

    /// Starts afresh. A byte more than the `longest_bound` settles every comparison with one.
    pub(super) fn restart(
        &mut self,
        column: &Column,
        longest_bound: usize,
        stated: Option<&Statistics>,
    ) {
        let mut below_max = std::mem::take(&mut self.below_max);
        below_max.iter_mut().for_each(|counts| counts.fill(0));
        *self = Self {
            below_max,
            extremes: Extremes::keeping(longest_bound.saturating_add(1)),
            distinct: stated
                .and_then(|stated| stated.distinct_count)
                .map(|_| Distinct::new(column)),
            signed: stated
                .map(|stated| SignedBounds::new(column, stated))
                .unwrap_or_default(),
            ..Self::default()
        };
    }

    pub(super) fn nulls(&self) -> u64 {
        self.entries.saturating_sub(self.values)
    }

    /// The histograms of the repetition and the definition levels.
    pub(super) fn histograms(&self) -> [impl Iterator<Item = u64> + Clone; 2] {
        self.below_max.each_ref().map(|counts| {
            let at_max = self.entries.saturating_sub(counts.iter().sum());
            counts.iter().copied().chain([at_max])
        })
    }

    pub(super) fn count_levels(
        &mut self,
        [repetition, definition]: [&[u8]; 2],
        entries: usize,
        values: usize,
    ) {
        if self.entries == 0 {
            self.first_repetition = repetition.first().copied().unwrap_or(0);
        }
        add(&mut self.entries, entries as u64);
        add(&mut self.values, values as u64);
        let [repetitions, definitions] = &mut self.below_max;
        for (level, count) in (0..u8::MAX).zip(&mut *repetitions) {
            add(count, levels::count(repetition, level) as u64);
        }
        self.rows = repetitions.first().copied().unwrap_or(self.entries);
        // The nulls that are left at the last level need no counting.
        let mut nulls = entries.saturating_sub(values);
        let last = definitions.len().saturating_sub(1);
        for (level, count) in definitions.iter_mut().enumerate() {
            let found = match nulls == 0 || level == last {
                true => nulls,
                false => levels::count(definition, level as u8),
            };
            nulls = nulls.saturating_sub(found);
            add(count, found as u64);
        }
    }

    pub(super) fn count_bytes(&mut self, values: ValuesRef<'_>) {
        if let ValuesRef::ByteArray(values) = values {
            add(&mut self.bytes, values.total_length() as u64);
        }
    }

    pub(super) fn observe(&mut self, values: ValuesRef<'_>, scale: &Scale<'_>) {
        if let Some(order) = scale.order {
            add(&mut self.nans, self.extremes.observe(order, values) as u64);
            if scale.is_total {
                self.total.observe(values);
            }
        }
    }

    /// Adds all but the page's distinct values and signed bounds.
    pub(super) fn add(&mut self, page: &Self, scale: &Scale<'_>) {
        add(&mut self.entries, page.entries);
        add(&mut self.values, page.values);
        add(&mut self.rows, page.rows);
        add(&mut self.nans, page.nans);
        add(&mut self.bytes, page.bytes);
        for (total, &count) in self
            .below_max
            .iter_mut()
            .flatten()
            .zip(page.below_max.iter().flatten())
        {
            add(total, count);
        }
        if let Some(order) = scale.order {
            self.extremes.include(order, page.extremes.get());
            self.total.include(&page.total);
        }
    }
}
