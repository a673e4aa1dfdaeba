//! Stated statistics, against a tally.

use std::fmt::Display;

use parqodec::format::{SizeStatistics, Statistics};
use parqodec::schema::{PhysicalType, Repetition};
use parqodec::statistics::Order;

use super::Rule;
use super::bounds::{Bound, Scale};
use super::report::{Notes, note};
use super::tally::Tally;

/// What statements about a page or a chunk are held against.
pub(super) struct Claims<'a> {
    pub(super) scale: &'a Scale<'a>,
    pub(super) tally: &'a Tally,
}

impl Claims<'_> {
    /// `whose` is like "the chunk's".
    pub(super) fn check_statistics(&self, whose: &str, stated: &Statistics, notes: &mut Notes) {
        let ends = [
            (
                "min",
                &stated.min_value,
                &stated.min,
                stated.is_min_value_exact,
            ),
            (
                "max",
                &stated.max_value,
                &stated.max,
                stated.is_max_value_exact,
            ),
        ];
        for (end, current, legacy, is_exact) in ends {
            let (is_max, has_nan_count) = (end == "max", stated.nan_count.is_some());
            if let Some(value) = current {
                let (name, is_exact) =
                    (&format_args!("{whose} {end}_value"), is_exact == Some(true));
                self.check_bound(
                    &Bound {
                        name,
                        value,
                        is_max,
                        is_exact,
                        must_be_tight: self.scale.is_total,
                        has_nan_count,
                    },
                    notes,
                );
            }
            if let Some(value) = legacy.as_ref().filter(|_| legacy != current) {
                let name = &format_args!("{whose} deprecated {end}");
                self.check_legacy_bound(
                    &Bound {
                        name,
                        value,
                        is_max,
                        is_exact: false,
                        must_be_tight: false,
                        has_nan_count,
                    },
                    notes,
                );
            }
        }
        if stated.min_value.is_some() || stated.max_value.is_some() {
            self.scale.check_usable(whose, notes);
            let Tally { nans, values, .. } = *self.tally;
            if nans == values && nans > 0 && !self.scale.is_total && !self.scale.is_unknown {
                note!(
                    notes,
                    FloatStatistics,
                    "{whose} values are all NaN, which rules out bounds"
                );
            }
            if stated.nan_count.is_none() && self.scale.order.is_some_and(Order::is_float) {
                notes.add(
                    self.scale.missing_nan_count(),
                    format_args!("{whose} bounds come without a nan_count"),
                );
            }
        }
        self.check_nulls(format_args!("{whose} null_count"), stated.null_count, notes);
        self.check_nans(format_args!("{whose} nan_count"), stated.nan_count, notes);
        if let Some(count) = stated.distinct_count {
            self.check_distinct(whose, count, notes);
        }
    }

    pub(super) fn check_nulls(&self, name: impl Display, stated: Option<i64>, notes: &mut Notes) {
        let (Some(stated), actual) = (stated, self.tally.nulls()) else {
            return;
        };
        // Some writers leave out the entries of empty lists and of null ancestors. Outside lists
        // that is no harmless habit, since readers prune `IS NULL` by the count.
        let is_repeated = self.scale.column.max_repetition_level() > 0;
        let [_, definition] = self.tally.histograms();
        let max = self.scale.column.max_definition_level();
        let is_optional = self.scale.column.field().repetition() == Repetition::Optional;
        let levels = usize::from(max).saturating_sub(is_optional.into());
        let mut others = definition.take(levels).scan(actual, |left, count| {
            *left = left.saturating_sub(count);
            Some(*left)
        });
        let rule = match is_repeated && others.any(|other| u64::try_from(stated) == Ok(other)) {
            true => Rule::NestedNullCount,
            false => Rule::NullCount,
        };
        notes.compare(rule, name, stated, actual);
    }

    pub(super) fn check_nans(&self, name: impl Display, stated: Option<i64>, notes: &mut Notes) {
        let physical = self.scale.column.physical_type();
        let is_float = matches!(physical, PhysicalType::Float | PhysicalType::Double)
            || self.scale.order.is_some_and(Order::is_float);
        match stated {
            // An annotation that we do not know gives no order to count NaNs by.
            Some(..0 | 1..) if self.scale.order.is_none() => {}
            Some(0) if !is_float && !self.scale.is_unknown => {
                note!(
                    notes,
                    FloatStatistics,
                    "{name} is set, but the column has no floats"
                );
            }
            _ => notes.compare(Rule::NanCount, name, stated, self.tally.nans),
        }
    }

    /// The specification does not say whether null counts, nor which floats are the same.
    fn check_distinct(&self, whose: &str, stated: i64, notes: &mut Notes) {
        let Some(distinct) = &self.tally.distinct else {
            return;
        };
        let count = distinct.count();
        let has_zeros = self.scale.order.is_some_and(Order::is_float) && count > 1;
        let fewest = count
            .saturating_sub(self.tally.nans)
            .saturating_sub(has_zeros.into());
        let (most, more) = match distinct.is_cut_short {
            true => (self.tally.entries, "at least "),
            false => (count.saturating_add(self.tally.nulls().min(1)), ""),
        };
        if !u64::try_from(stated).is_ok_and(|stated| (fewest..=most).contains(&stated)) {
            note!(
                notes,
                DistinctCount,
                "{whose} distinct_count is {stated}, but there are {more}{count}"
            );
        }
    }

    pub(super) fn check_sizes(&self, stated: &SizeStatistics, notes: &mut Notes) {
        self.check_bytes("the chunk's", stated.unencoded_byte_array_data_bytes, notes);
        let histograms = [
            &stated.repetition_level_histogram,
            &stated.definition_level_histogram,
        ];
        self.check_histograms("the chunk's", histograms.map(Option::as_deref), notes);
    }

    pub(super) fn check_bytes(&self, whose: &str, stated: Option<i64>, notes: &mut Notes) {
        // For other types it has no meaning that could be wrong.
        if self.scale.column.physical_type() == PhysicalType::ByteArray {
            let name = format_args!("{whose} unencoded_byte_array_data_bytes");
            notes.compare(Rule::SizeStatistics, name, stated, self.tally.bytes);
        }
    }

    pub(super) fn check_histograms(
        &self,
        whose: &str,
        stated: [Option<&[i64]>; 2],
        notes: &mut Notes,
    ) {
        let kinds = ["repetition", "definition"].into_iter().zip(stated);
        for ((kind, stated), actual) in kinds.zip(self.tally.histograms()) {
            // Writers omit a histogram as an empty list too.
            if let Some(stated @ [_, ..]) = stated
                && !stated
                    .iter()
                    .map(|count| count.cast_unsigned())
                    .eq(actual.clone())
            {
                let actual = Vec::from_iter(actual);
                let stated = stated.get(..=actual.len()).unwrap_or(stated);
                note!(
                    notes,
                    SizeStatistics,
                    "{whose} {kind} level histogram is {stated:?}, but should be {actual:?}"
                );
            }
        }
    }
}
