//! Bounds of a bounded size, so that large values do not bloat the metadata.

use super::{Bounds, Extremes, Order};
use crate::schema::{Column, LogicalType, PhysicalType};

/// The bytes that a truncated bound keeps.
const TRUNCATED: usize = 64;
/// Above this, bounds that cannot be truncated are left out.
pub(super) const LARGEST: usize = 4096;

/// How a column's bounds may be shortened. They must remain valid values of its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Truncation {
    Binary,
    Text,
    Never,
}

impl Truncation {
    pub(super) fn of(column: &Column) -> Self {
        match (column.physical_type(), column.logical_type()) {
            (PhysicalType::ByteArray, None) => Self::Binary,
            (PhysicalType::ByteArray, Some(LogicalType::String)) => Self::Text,
            _ => Self::Never,
        }
    }

    /// The bounds to write for `extremes`.
    pub(super) fn bounds(self, order: Order, extremes: &Extremes) -> Option<Bounds> {
        let (min, max) = extremes.get()?;
        let lower = self.cut(min).unwrap_or(min);
        let upper = self.cut(max).and_then(|prefix| self.successor(prefix));
        if lower.len().max(upper.as_deref().unwrap_or(max).len()) > LARGEST {
            return None;
        }
        let mut bounds = Bounds {
            order,
            min_is_exact: lower.len() == min.len(),
            max_is_exact: upper.is_none(),
            min: lower.to_vec(),
            max: upper.unwrap_or_else(|| max.to_vec()),
        };
        bounds.widen_zeros();
        Some(bounds)
    }

    /// A prefix of `value`, if it is too long and may be cut.
    fn cut(self, value: &[u8]) -> Option<&[u8]> {
        let prefix = value.get(..TRUNCATED).filter(|_| value.len() > TRUNCATED)?;
        match self {
            Self::Binary => Some(prefix),
            Self::Text => Some(prefix.utf8_chunks().next()?.valid().as_bytes()),
            Self::Never => None,
        }
    }

    /// A short value above everything that starts with `prefix`.
    fn successor(self, prefix: &[u8]) -> Option<Vec<u8>> {
        if self == Self::Text {
            let text = str::from_utf8(prefix).ok()?;
            let next = |(at, last): (usize, char)| Some((at, (last..=char::MAX).nth(1)?));
            let (at, next) = text.char_indices().rev().find_map(next)?;
            return Some(format!("{}{next}", &text[..at]).into_bytes());
        }
        let at = prefix.iter().rposition(|&byte| byte < u8::MAX)?;
        Some([&prefix[..at], &[prefix[at] + 1]].concat())
    }
}
