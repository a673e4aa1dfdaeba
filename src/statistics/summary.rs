use std::fmt;
use std::ops::Range;

use super::Order;
use crate::Value;
use crate::format::Statistics;

/// What is known about the values of a chunk or a page. `None` means unknown, never zero.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// Bounds on the values that are not NaN.
    pub bounds: Option<Bounds>,
    /// The number of nulls. Unknown for nested columns, where writers disagree on what counts.
    pub null_count: Option<u64>,
    /// The number of NaNs.
    pub nan_count: Option<u64>,
}

impl From<Summary> for Statistics {
    fn from(summary: Summary) -> Self {
        let exactness = summary
            .bounds
            .as_ref()
            .map(|bounds| (bounds.min_is_exact, bounds.max_is_exact));
        let (is_min_value_exact, is_max_value_exact) = exactness.unzip();
        let (min_value, max_value) = summary
            .bounds
            .map(|bounds| (bounds.min, bounds.max))
            .unzip();
        Self {
            min_value,
            max_value,
            is_min_value_exact,
            is_max_value_exact,
            null_count: summary.null_count.map(u64::cast_signed),
            nan_count: summary.nan_count.map(u64::cast_signed),
            ..Self::default()
        }
    }
}

/// What is known about one data page.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PageSummary {
    /// The page's rows within the row group.
    pub rows: Range<u64>,
    /// Whether it has only nulls and empty lists.
    pub all_null: bool,
    /// Its statistics.
    pub summary: Summary,
}

/// No value is below the minimum or above the maximum in the column's sort order: an unsigned
/// column's [`Value::Int32`] compares as `u32`, a decimal's bytes as a signed number.
///
/// A bound that is not exact need not occur in the data, nor be valid UTF-8.
#[derive(Clone, PartialEq)]
pub struct Bounds {
    pub(super) order: Order,
    pub(super) min: Vec<u8>,
    pub(super) max: Vec<u8>,
    pub(super) min_is_exact: bool,
    pub(super) max_is_exact: bool,
}

impl Bounds {
    /// The lower bound.
    pub fn min(&self) -> Value<'_> {
        self.order.value(&self.min)
    }

    /// The upper bound.
    pub fn max(&self) -> Value<'_> {
        self.order.value(&self.max)
    }

    /// Whether the lower bound is known to be one of the values.
    pub fn min_is_exact(&self) -> bool {
        self.min_is_exact
    }

    /// Whether the upper bound is known to be one of the values.
    pub fn max_is_exact(&self) -> bool {
        self.max_is_exact
    }

    /// Makes a zero bound cover both zeros, as the type-defined order of floats asks. The sign
    /// that the data has is then unknown, but the two compare as equal.
    pub(super) fn widen_zeros(&mut self) {
        if !self.order.is_float() {
            return;
        }
        for (bound, sign) in [(&mut self.min, 0x80), (&mut self.max, 0)] {
            if let Some((top, rest)) = bound.split_last_mut()
                && *top & 0x7f == 0
                && rest.iter().all(|&byte| byte == 0)
            {
                *top = sign;
            }
        }
    }
}

impl fmt::Debug for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Bounds");
        for (name, bound) in [("min", self.min()), ("max", self.max())] {
            match bound {
                Value::Bytes(bytes) => {
                    fields.field(name, &format_args!("b\"{}\"", bytes.escape_ascii()))
                }
                value => fields.field(name, &value),
            };
        }
        fields
            .field("min_is_exact", &self.min_is_exact)
            .field("max_is_exact", &self.max_is_exact)
            .finish()
    }
}
