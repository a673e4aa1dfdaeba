//! The deprecated `min` and `max` in their own order, which is signed whatever the column's is.

use std::cmp::Ordering;

use parqodec::ValuesRef;
use parqodec::format::Statistics;
use parqodec::schema::Column;
use parqodec::statistics::Order;

/// The two bounds of an unsigned column, each for as long as it covers the values so far.
#[derive(Default)]
pub(super) struct SignedBounds([Option<Vec<u8>>; 2]);

impl SignedBounds {
    /// Leaves out those that only repeat `min_value` and `max_value`.
    pub(super) fn new(column: &Column, stated: &Statistics) -> Self {
        let is_unsigned = matches!(
            Order::of(column),
            Some(Order::Bytes | Order::UInt32 | Order::UInt64)
        );
        let ends = [
            (&stated.min, &stated.min_value),
            (&stated.max, &stated.max_value),
        ];
        Self(ends.map(|(old, new)| old.as_ref().filter(|_| is_unsigned && old != new).cloned()))
    }

    pub(super) fn observe(&mut self, values: ValuesRef<'_>) {
        for (bound, beyond) in self.0.iter_mut().zip([Ordering::Less, Ordering::Greater]) {
            bound.take_if(|bound| !covers(bound, beyond, values));
        }
    }

    pub(super) fn holds(&self, is_max: bool) -> bool {
        let [min, max] = &self.0;
        if is_max { max } else { min }.is_some()
    }
}

/// Whether `bound` is of the type of `values`, and none of them lies `beyond` it.
fn covers(bound: &[u8], beyond: Ordering, values: ValuesRef<'_>) -> bool {
    let signed = |byte: &u8| byte.cast_signed();
    let covers = |value: &[u8]| value.iter().map(signed).cmp(bound.iter().map(signed)) != beyond;
    match values {
        ValuesRef::Int32(values) => (bound.try_into().map(i32::from_le_bytes))
            .is_ok_and(|bound| values.iter().all(|value| value.cmp(&bound) != beyond)),
        ValuesRef::Int64(values) => (bound.try_into().map(i64::from_le_bytes))
            .is_ok_and(|bound| values.iter().all(|value| value.cmp(&bound) != beyond)),
        ValuesRef::ByteArray(values) => values.iter().all(covers),
        ValuesRef::Fixed(values) => values.iter().all(covers),
        _ => false,
    }
}
