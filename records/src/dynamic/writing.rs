use hashbrown::HashMap;
use parqodec::Result;
use parqodec::schema::{Field, LogicalType, ShapeKind};

use super::variants::shred_variant;
use super::{Datum, Row};
use crate::parse::excerpt;
use crate::shredder::{Shredder, Slot};
use crate::structs::support::Declarer;
use crate::structs::{shred_list, shred_map};
use crate::value::stored;
use crate::{LogicalValue, ToParquet};

impl ToParquet for Datum {
    const IS_DYNAMIC: bool = true;

    fn declare(_: Option<LogicalType>, declarer: &mut Declarer) -> Result<Field> {
        Err(declarer.error("a dynamic value can be read, but gives a struct no schema"))
    }

    fn shred(&self, slot: Slot<'_>, to: &mut Shredder) -> Result<()> {
        match (self, &slot.shape.kind) {
            (Self::Null, _) => to.null_or_error(slot),
            (Self::Struct(row), _) => row.shred(slot, to),
            (Self::List(elements), ShapeKind::List { .. }) => shred_list(elements, slot, to),
            (Self::Map(entries), _) => {
                let entries = entries.iter().map(|(key, value)| (key, value));
                shred_map(entries, slot, to, |value| *value == Self::Null)
            }
            (Self::Variant { metadata, value }, _) => shred_variant(metadata, value, slot, to),
            _ => self.shred_leaf(slot, to),
        }
    }
}

impl Datum {
    /// Apart from the recursion, whose stack frames it would enlarge.
    #[inline]
    fn shred_leaf(&self, slot: Slot<'_>, to: &mut Shredder) -> Result<()> {
        let annotation = slot.shape.logical_type.as_ref();
        let suits = |value: &LogicalValue<'_>| match (value, annotation) {
            (LogicalValue::Timestamp(it), Some(&LogicalType::Timestamp { utc, .. })) => {
                it.utc == utc
            }
            _ => matches!(slot.shape.kind, ShapeKind::Leaf(_)),
        };
        (self.as_leaf().filter(suits))
            .and_then(|value| stored::push(value, annotation, to.value(slot)))
            .ok_or_else(|| to.misfit(slot, self.describe()))
    }

    #[cold]
    fn describe(&self) -> String {
        let kind = match self {
            Self::Null => return "a null".into(),
            Self::List(_) => return "a list".into(),
            Self::Map(_) => return "a map".into(),
            Self::Struct(_) => return "a struct".into(),
            Self::Variant { .. } => return "a Variant".into(),
            Self::Boolean(_) => "boolean",
            Self::Signed(_) | Self::Unsigned(_) => "integer",
            Self::Float16(_) | Self::Float(_) | Self::Double(_) => "float",
            Self::Decimal(..) | Self::WideDecimal(..) => "decimal",
            Self::Text(_) => "text",
            Self::Binary(_) => "bytes",
            Self::Uuid(_) => "UUID",
            Self::Date(_) => "date",
            Self::Time(_) => "time",
            Self::Timestamp(_) => "timestamp",
            Self::Interval(_) => "interval",
        };
        let text = self.as_leaf().map(|it| it.to_string()).unwrap_or_default();
        format!("the {kind} {}", excerpt(&text))
    }
}

impl ToParquet for Row {
    const IS_DYNAMIC: bool = true;

    fn declare(annotation: Option<LogicalType>, declarer: &mut Declarer) -> Result<Field> {
        Datum::declare(annotation, declarer)
    }

    fn shred(&self, slot: Slot<'_>, to: &mut Shredder) -> Result<()> {
        let ShapeKind::Struct(fields) = &slot.shape.kind else {
            return Err(to.misfit(slot, "a struct"));
        };
        to.check_is_kept(slot, false)?;
        // Only their order tells fields of the same name apart.
        if (fields.iter().map(|field| field.name.as_str())).eq(self.names.iter().map(Box::as_ref)) {
            return (fields.iter().zip(&self.values))
                .try_for_each(|(field, value)| value.shred(slot.part(field), to));
        }
        let mut left = HashMap::with_capacity(self.values.len());
        if let Some((name, _)) = self
            .iter()
            .find(|&(name, it)| left.insert(name, it).is_some())
        {
            return Err(to.misfit(slot, format_args!("two fields named {name:?}")));
        }
        let values = Vec::from_iter(fields.iter().map(|field| left.remove(field.name.as_str())));
        if let Some((name, _)) = self.iter().find(|(name, _)| left.contains_key(name)) {
            return Err(to.misfit(slot, format_args!("a field named {name:?}")));
        }
        (fields.iter().zip(values)).try_for_each(|(field, value)| {
            value.unwrap_or(&Datum::Null).shred(slot.part(field), to)
        })
    }
}
