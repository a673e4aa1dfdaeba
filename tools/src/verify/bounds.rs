//! Stated minima and maxima, against the real ones.

use std::cmp::Ordering;
use std::fmt::{self, Display};

use parqodec::format::{ColumnOrder, Statistics};
use parqodec::schema::{Column, LogicalType, PhysicalType};
use parqodec::statistics::{Order, total_cmp};
use parqodec::{Reader, Value};

use super::Rule;
use super::report::{Notes, Quoted, note};
use super::statistics::Claims;

/// How a column's values compare.
pub(super) struct Scale<'a> {
    pub(super) column: &'a Column,
    pub(super) order: Option<Order>,
    /// Whether floats are in IEEE 754 total order.
    pub(super) is_total: bool,
    /// Whether the footer has no order for the column.
    is_unstated: bool,
    /// Whether the order or the type is newer than we are.
    pub(super) is_unknown: bool,
    /// The bytes of a value, unless they vary.
    length: Option<usize>,
}

impl<'a> Scale<'a> {
    pub(super) fn new(reader: &Reader, column: &'a Column) -> Self {
        let stated =
            (reader.footer().column_orders.as_ref()).and_then(|orders| orders.get(column.index()));
        let order = (stated.and_then(|stated| Order::under(column, stated))).or(Order::of(column));
        Self {
            column,
            order,
            is_total: stated == Some(&ColumnOrder::Ieee754TotalOrder)
                && order.is_some_and(Order::is_float),
            length: match column.physical_type() {
                PhysicalType::Boolean => Some(1),
                PhysicalType::Int32 | PhysicalType::Float => Some(4),
                PhysicalType::Int64 | PhysicalType::Double => Some(8),
                PhysicalType::Int96 => Some(12),
                PhysicalType::ByteArray => None,
                PhysicalType::FixedLenByteArray(length) => Some(length),
            },
            is_unstated: stated.is_none(),
            is_unknown: matches!(stated, Some(ColumnOrder::Unrecognized(_)))
                || matches!(
                    column.field().logical_type(),
                    Some(LogicalType::Unrecognized(_))
                ),
        }
    }

    /// The rule against bounds without a NaN count. Total order demands one.
    pub(super) fn missing_nan_count(&self) -> Rule {
        match self.is_total {
            true => Rule::NanCount,
            false => Rule::FloatStatistics,
        }
    }

    /// Whether `bound` can be compared. One in bytes can, even if it was cut short.
    pub(super) fn is_comparable(&self, bound: &[u8]) -> bool {
        match self.order {
            None => false,
            Some(Order::Bytes) => true,
            Some(Order::Decimal) if self.length.is_none() => !bound.is_empty(),
            Some(Order::Boolean) => matches!(bound, [0 | 1]),
            Some(_) => self.length == Some(bound.len()),
        }
    }

    /// `None` if they are not ordered, or not in a way that we know.
    pub(super) fn compare(&self, a: &[u8], b: &[u8]) -> Option<Ordering> {
        match self
            .order
            .filter(|_| !self.is_unknown && self.is_comparable(a) && self.is_comparable(b))?
        {
            _ if self.is_total => Some(total_cmp(a, b)),
            order => order.compare(a, b),
        }
    }

    /// Notes bounds that readers must ignore. `whose` is like "the chunk's".
    pub(super) fn check_usable(&self, whose: &str, notes: &mut Notes) {
        match self.order {
            _ if self.is_unknown => {}
            None => note!(
                notes,
                IgnoredBounds,
                "{whose} bounds mean nothing, since the column has no sort order"
            ),
            _ if self.is_unstated => note!(
                notes,
                IgnoredBounds,
                "{whose} bounds mean nothing without column_orders"
            ),
            _ => {}
        }
    }
}

pub(super) fn longest_bound(statistics: Option<&Statistics>) -> usize {
    let bounds = statistics.map(|stated| {
        [
            &stated.min,
            &stated.max,
            &stated.min_value,
            &stated.max_value,
        ]
    });
    bounds
        .into_iter()
        .flatten()
        .flatten()
        .map(Vec::len)
        .max()
        .unwrap_or(0)
}

/// A stated minimum or maximum.
pub(super) struct Bound<'a> {
    pub(super) name: &'a dyn Display,
    pub(super) value: &'a [u8],
    pub(super) is_max: bool,
    pub(super) is_exact: bool,
    /// Whether the specification asks for the least or greatest value itself.
    pub(super) must_be_tight: bool,
    /// Whether a NaN count promises that the bound leaves NaNs out.
    pub(super) has_nan_count: bool,
}

impl Bound<'_> {
    fn pick<T>(&self, [min, max]: [T; 2]) -> T {
        if self.is_max { max } else { min }
    }

    /// How the bound compares with a value that it fails to cover.
    fn excluding(&self) -> Ordering {
        self.pick([Ordering::Greater, Ordering::Less])
    }
}

impl Claims<'_> {
    pub(super) fn check_bound(&self, bound: &Bound<'_>, notes: &mut Notes) {
        if !self.scale.is_unknown {
            self.check_in_order(bound, self.scale.is_total, Rule::Bounds, notes);
        }
    }

    /// The deprecated fields are in signed order, which need not be the column's.
    pub(super) fn check_legacy_bound(&self, bound: &Bound<'_>, notes: &mut Notes) {
        let rule = match self.scale.order {
            // Right by their definition, though not in the column's order.
            _ if self.tally.signed.holds(bound.is_max) => Rule::IgnoredBounds,
            Some(Order::Bytes | Order::UInt32 | Order::UInt64) => Rule::LegacyBounds,
            Some(Order::Decimal | Order::Float16 | Order::Int96Timestamp) => Rule::IgnoredBounds,
            _ => Rule::Bounds,
        };
        self.check_in_order(bound, false, rule, notes);
    }

    fn check_in_order(&self, bound: &Bound<'_>, is_total: bool, rule: Rule, notes: &mut Notes) {
        let (scale, &Bound { name, value, .. }) = (self.scale, bound);
        let Some(order) = scale.order else { return };
        if !scale.is_comparable(value) {
            let physical = scale.column.physical_type();
            return notes.add(
                rule,
                format_args!(
                    "{name} is {}, which is no {physical}",
                    Shown(Order::Decimal, value)
                ),
            );
        }
        let shown = Shown(order, value);
        let actual = self
            .tally
            .extremes
            .get()
            .map(|(min, max)| bound.pick([min, max]));
        let is_nan = order.is_float() && order.compare(value, value).is_none();
        if is_nan && !(is_total && actual.is_none()) {
            return match is_total || bound.has_nan_count && !scale.is_total {
                true => notes.add(rule, format_args!("{name} is NaN, but must leave NaNs out")),
                false => note!(notes, FloatStatistics, "{name} is NaN"),
            };
        }
        let ordering = match is_total {
            true => self
                .tally
                .total
                .get()
                .map(|ends| total_cmp(value, &bound.pick(ends))),
            false => actual.and_then(|actual| order.compare(value, actual)),
        };
        let truth = || match actual {
            Some(actual) if order.compare(value, actual) == Some(Ordering::Equal) => {
                "the other zero".into()
            }
            Some(actual) => Shown(order, actual).to_string(),
            None if self.tally.values > 0 => "NaN".into(),
            None => "missing".to_owned(),
        };
        let end = bound.pick(["least", "greatest"]);
        if ordering == Some(bound.excluding()) {
            notes.add(
                rule,
                format_args!("{name} is {shown}, but the {end} value is {}", truth()),
            );
        } else if bound.is_exact && ordering != Some(Ordering::Equal) {
            note!(
                notes,
                Exactness,
                "{name} is {shown} and said to be exact, but the {end} value is {}",
                truth()
            );
        } else if bound.must_be_tight && ordering.is_some_and(Ordering::is_ne) {
            note!(
                notes,
                BoundForm,
                "{name} is {shown}, but in this order must be the {end} value, {}",
                truth()
            );
        } else if order.is_float() && !scale.is_total && is_wrong_zero(value, bound.is_max) {
            note!(
                notes,
                FloatStatistics,
                "{name} is {shown}, but a zero there should have the other sign"
            );
        } else if order == Order::Bytes
            && (scale.length.is_some_and(|length| length != value.len())
                || scale.column.is_text() && str::from_utf8(value).is_err())
        {
            note!(
                notes,
                BoundForm,
                "{name} is {shown}, which is no value of the column's type"
            );
        }
    }
}

fn is_wrong_zero(float: &[u8], is_max: bool) -> bool {
    let wrong_sign = if is_max { 0x80 } else { 0 };
    float
        .split_last()
        .is_some_and(|(&top, rest)| top == wrong_sign && rest.iter().all(|&byte| byte == 0))
}

/// A stored value, for a message.
struct Shown<'a>(Order, &'a [u8]);

impl Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let &Self(order, stored) = self;
        match (order, order.value(stored)) {
            (Order::Bytes, _) => Quoted(stored).fmt(f),
            (Order::UInt32, Value::Int32(number)) => number.cast_unsigned().fmt(f),
            (Order::UInt64, Value::Int64(number)) => number.cast_unsigned().fmt(f),
            (_, Value::Boolean(flag)) => flag.fmt(f),
            (_, Value::Int32(number)) => number.fmt(f),
            (_, Value::Int64(number)) => number.fmt(f),
            (_, Value::Float(number)) => write!(f, "{number:?}"),
            (_, Value::Double(number)) => write!(f, "{number:?}"),
            _ if stored.is_empty() => f.write_str("empty"),
            _ => {
                f.write_str("0x")?;
                stored
                    .iter()
                    .take(32)
                    .try_for_each(|byte| write!(f, "{byte:02x}"))?;
                f.write_str(if stored.len() > 32 { "…" } else { "" })
            }
        }
    }
}
