use parqodec::schema::{Column, LogicalType, PhysicalType, TimeUnit};

use crate::text::may_be_empty;

/// What a column holds, as far as that decides how its cells are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    /// Bytes or JSON, where `""` is not null.
    Bytes,
    /// An integer, or a decimal in one, within these bounds.
    Scaled {
        scale: u32,
        min: i64,
        max: i64,
    },
    Double,
    OtherNumber,
    Date,
    Timestamp {
        unit: TimeUnit,
        utc: bool,
    },
    OtherTemporal,
    Boolean,
    Other,
}

impl Kind {
    pub(super) fn of(column: &Column) -> Self {
        use {LogicalType as L, PhysicalType as P};
        let integer = |bits: u8, signed: bool| {
            let max = (u64::MAX >> 64_u8.saturating_sub(bits) >> u8::from(signed))
                .min(i64::MAX as u64) as i64;
            let min = if signed { !max } else { 0 };
            Self::Scaled { scale: 0, min, max }
        };
        match (column.logical_type(), column.physical_type()) {
            (Some(L::Null), _) => Self::Other,
            (Some(L::Json), _) => Self::Bytes,
            _ if column.is_text() => Self::Text,
            _ if may_be_empty(column) => Self::Bytes,
            (Some(&L::Integer { bits, signed }), _) => integer(bits, signed),
            (Some(&L::Decimal { precision, scale }), P::Int32 | P::Int64) => {
                let max = 10_i64.saturating_pow(precision).saturating_sub(1);
                let min = max.saturating_neg();
                Self::Scaled { scale, min, max }
            }
            (Some(L::Decimal { .. } | L::Float16), _) | (_, P::Float) => Self::OtherNumber,
            (Some(L::Date), _) => Self::Date,
            (Some(&L::Timestamp { unit, utc }), _) => Self::Timestamp { unit, utc },
            (Some(L::Time { .. }), _) | (_, P::Int96) => Self::OtherTemporal,
            (_, P::Int32) => integer(32, true),
            (_, P::Int64) => integer(64, true),
            (_, P::Double) => Self::Double,
            (_, P::Boolean) => Self::Boolean,
            _ => Self::Other,
        }
    }

    /// Whether spaces belong to a value, and `""` is one.
    pub(super) fn is_verbatim(self) -> bool {
        matches!(self, Self::Text | Self::Bytes)
    }

    pub(super) fn is_number(self) -> bool {
        matches!(self, Self::Scaled { .. } | Self::Double | Self::OtherNumber)
    }

    pub(super) fn is_integer(self) -> bool {
        matches!(self, Self::Scaled { scale: 0, .. })
    }

    pub(super) fn is_temporal(self) -> bool {
        matches!(
            self,
            Self::Date | Self::Timestamp { .. } | Self::OtherTemporal
        )
    }
}
