//! One condition on one column, tried on values and on what is known about them.

use super::domain::{Domain, Key, NAN};
use super::predicate::{Accepts, Condition};
use crate::error::invalid;
use crate::schema::{Column, LogicalType};
use crate::statistics::{PageSummary, Summary};
use crate::{Batch, BloomFilter, Result, Value, ValuesRef};

#[derive(Clone, Debug)]
pub(super) struct Term {
    pub(super) column: Column,
    /// The definition level from which the field in question is not null.
    level: u8,
    domain: Domain,
    /// The literals, ascending and distinct.
    points: Vec<Key<'static>>,
    accepts: Accepts,
}

impl Term {
    pub(super) fn new(condition: &Condition, column: &Column, level: u8) -> Result<Self> {
        use LogicalType::{Geography, Geometry, Interval};
        let (domain, mut accepts) = (Domain::of(column), condition.accepts);
        if let Some(kind @ (Interval | Geometry { .. } | Geography { .. })) = column.logical_type()
            && accepts.below != accepts.above
        {
            return Err(invalid!(
                "{kind} values have no order, so they can only be tested for equality"
            ));
        }
        let mut points = Vec::with_capacity(condition.literals.len());
        for literal in &condition.literals {
            match domain.literal(literal)? {
                Some(key) => points.push(key),
                // Whether a value differs from a null is unknown.
                None if accepts.below || accepts.above => {
                    (accepts.below, accepts.equal, accepts.above) = (false, false, false);
                }
                None => {}
            }
        }
        points.sort_unstable_by(|a, b| domain.compare(a, b));
        points.dedup_by(|a, b| domain.compare(a, b).is_eq());
        Ok(Self {
            column: column.clone(),
            level,
            domain,
            points,
            accepts,
        })
    }

    #[inline(always)]
    fn search(&self, key: &Key<'_>) -> Result<usize, usize> {
        (self.points).binary_search_by(|point| self.domain.compare(point, key))
    }

    #[inline(always)]
    fn is_accepted(&self, key: &Key<'_>, accepts: Accepts) -> bool {
        match self.search(key) {
            Ok(_) => accepts.equal,
            Err(0) => accepts.below,
            Err(_) => accepts.above,
        }
    }

    #[inline(always)]
    fn accepts(&self, key: &Key<'_>) -> bool {
        self.is_accepted(key, self.accepts)
    }

    /// Whether the term asks if a group above its column is null. Only the levels can tell that.
    pub(super) fn is_about_group(&self) -> bool {
        self.level < self.column.max_definition_level()
    }

    /// For each row, whether a term [about a group](Self::is_about_group) is true.
    pub(super) fn test_levels(&self, batch: &Batch) -> Vec<bool> {
        let levels = batch.definition.iter().enumerate();
        let firsts = levels.filter(|&(at, _)| batch.repetition.get(at).is_none_or(|&it| it == 0));
        (firsts.map(|(_, &level)| (level < self.level) == self.accepts_null())).collect()
    }

    pub(super) fn accepts_null(&self) -> bool {
        self.accepts.null == Some(true)
    }

    pub(super) fn accepts_value(&self, value: Value<'_>) -> bool {
        self.accepts(&self.domain.key(value))
    }

    /// Appends for each of `values` whether the term is true.
    pub(super) fn test(&self, values: ValuesRef<'_>, out: &mut Vec<bool>) {
        match values {
            ValuesRef::Int32(values) => {
                self.test_each(values.iter().copied().map(Value::Int32), out)
            }
            ValuesRef::Int64(values) => {
                self.test_each(values.iter().copied().map(Value::Int64), out)
            }
            ValuesRef::Float(values) => {
                self.test_each(values.iter().copied().map(Value::Float), out)
            }
            ValuesRef::Double(values) => {
                self.test_each(values.iter().copied().map(Value::Double), out)
            }
            ValuesRef::ByteArray(values) => self.test_each(values.iter().map(Value::Bytes), out),
            values => self.test_each(values.iter(), out),
        }
    }

    fn test_each<'a>(&self, values: impl Iterator<Item = Value<'a>>, out: &mut Vec<bool>) {
        let (
            domain,
            Accepts {
                below,
                equal,
                above,
                ..
            },
        ) = (self.domain, self.accepts);
        match *self.points.as_slice() {
            // The usual case, without a branch on the data.
            [Key::Number(point)] => out.extend(values.map(|value| match domain.key(value) {
                Key::Number(n) => below & (n < point) | equal & (n == point) | above & (n > point),
                Key::Bytes(_) => above,
            })),
            _ => out.extend(values.map(|value| self.accepts(&domain.key(value)))),
        }
    }

    /// Whether the term may be true for one of the `rows` rows that `summary` describes.
    pub(super) fn may_match(&self, summary: &Summary, rows: u64) -> bool {
        self.accepts_null() && self.may_have_nulls(summary)
            || self.may_have_value(self.accepts, summary, rows)
    }

    pub(super) fn may_match_page(&self, page: &PageSummary) -> bool {
        let (summary, rows) = (&page.summary, super::length(&page.rows));
        // Writers have taken a page of NaNs, which has no bounds, for one of nulls.
        let may_have_nans = self.domain.is_float() && summary.nan_count != Some(0);
        match page.all_null && !may_have_nans {
            true => self.accepts_null(),
            false => self.may_match(summary, rows),
        }
    }

    /// Whether the term may be false or unknown for one of the rows.
    pub(super) fn may_fail(&self, summary: &Summary, rows: u64) -> bool {
        !self.accepts_null() && self.may_have_nulls(summary)
            || self.may_have_value(!self.accepts, summary, rows)
    }

    fn may_have_nulls(&self, summary: &Summary) -> bool {
        self.column.max_definition_level() > 0 && summary.null_count != Some(0)
    }

    /// Whether one of the values may be among those that `accepts` names.
    fn may_have_value(&self, accepts: Accepts, summary: &Summary, rows: u64) -> bool {
        let Accepts {
            below,
            equal,
            above,
            ..
        } = accepts;
        let nulls = summary.null_count.unwrap_or(0);
        let nans = if self.domain.is_float() {
            summary.nan_count
        } else {
            Some(0)
        };
        if nulls < rows && nans != Some(0) && self.is_accepted(&Key::Number(NAN), accepts) {
            return true;
        }
        let Some([min, max]) = self.domain.span(summary) else {
            let has_others = nulls.saturating_add(nans.unwrap_or(0)) < rows;
            return has_others && (below || above || equal && !self.points.is_empty());
        };
        match (self.search(&min), self.search(&max)) {
            // Both bounds are the same literal, so every value is.
            (Ok(low), Ok(high)) if low == high => equal,
            (low, high) => {
                let spans_literal = low.is_ok() || high.is_ok() || low != high;
                // With `below` and `above` alike, any value that is no literal will do, and there
                // may be one. Otherwise there is one literal, which a bound must lie beyond.
                equal && spans_literal
                    || below && above
                    || below && low == Err(0)
                    || above && high == Err(self.points.len())
            }
        }
    }

    /// Whether knowing the chunk's distinct values could show the term to be true nowhere. A bound
    /// that it accepts is most likely one of them.
    pub(super) fn may_be_refuted(&self, summary: &Summary) -> bool {
        let span = self.domain.span(summary);
        !self.points.is_empty() && !span.iter().flatten().any(|bound| self.accepts(bound))
    }

    /// Whether a Bloom filter can tell anything.
    pub(super) fn is_lookup(&self) -> bool {
        !self.accepts.below
            && !self.accepts.above
            && self
                .points
                .iter()
                .all(|point| self.domain.can_look_up(point))
    }

    pub(super) fn may_be_in(&self, filter: &BloomFilter) -> bool {
        (self.points.iter()).any(|point| self.domain.may_be_in(point, filter))
    }
}
