//! The order of each column's bounds.

use super::{ColumnOptions, WriteOptions};
use crate::format::ColumnOrder;
use crate::schema::Column;
use crate::statistics::other_order;

/// Whether each order that is not type-defined is wanted, if that has been said.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Orders {
    total: Option<bool>,
    int96: Option<bool>,
}

impl Orders {
    pub(super) fn or(self, earlier: Self) -> Self {
        Self {
            total: self.total.or(earlier.total),
            int96: self.int96.or(earlier.int96),
        }
    }

    pub(super) fn of(self, column: &Column) -> ColumnOrder {
        let is_wanted = |order: &ColumnOrder| match order {
            ColumnOrder::Int96TimestampOrder => self.int96 == Some(true),
            _ => self.total == Some(true),
        };
        (other_order(column).filter(is_wanted)).unwrap_or(ColumnOrder::TypeOrder)
    }
}

impl WriteOptions {
    /// Whether the bounds of FLOAT, DOUBLE and FLOAT16 columns are in IEEE 754 total order. Off by
    /// default, because a reader that does not know the order cannot use them.
    pub fn total_order(mut self, enabled: bool) -> Self {
        self.all.orders.total = Some(enabled);
        self
    }

    /// Whether INT96 columns are ordered as timestamps, which gives them bounds. Off by default.
    pub fn int96_order(mut self, enabled: bool) -> Self {
        self.all.orders.int96 = Some(enabled);
        self
    }
}

impl ColumnOptions {
    /// [`WriteOptions::total_order`], for those of the columns that hold floats.
    pub fn total_order(mut self, enabled: bool) -> Self {
        self.orders.total = Some(enabled);
        self
    }

    /// [`WriteOptions::int96_order`], for those of the columns that hold INT96.
    pub fn int96_order(mut self, enabled: bool) -> Self {
        self.orders.int96 = Some(enabled);
        self
    }
}
