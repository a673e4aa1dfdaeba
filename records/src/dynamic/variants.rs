//! A Variant's bytes into a VARIANT group.

use parqodec::schema::{LogicalType, ShapeKind};
use parqodec::{Batch, Error, ErrorKind, Result};

use crate::Meaning;
use crate::parse::push_bytes;
use crate::shredder::{Shredder, Slot};
use crate::value::stored;
use crate::variant::shredding::{Target, part, split};
use crate::variant::{Builder, Primitive, Variant};

pub(super) fn shred_variant(
    metadata: &[u8],
    value: &[u8],
    group: Slot<'_>,
    to: &mut Shredder,
) -> Result<()> {
    let (Some(slot), Some(LogicalType::Variant { version: 1 })) =
        (part(group, "metadata"), &group.shape.logical_type)
    else {
        return Err(to.misfit(group, "a Variant"));
    };
    let refuse = |error: Error| to.misfit(group, format_args!("this Variant: {error}"));
    let (mut variant, mut builder) = (Variant::new(metadata, value).map_err(refuse)?, None);
    // Other readers find fields by binary search.
    if !variant.is_in_order() {
        let copy = builder.insert(Builder::new()).variant(variant);
        variant = copy.finish().map_err(refuse)?;
    }
    to.bytes(slot, Some(variant.metadata().as_bytes()))?;
    split(to, group, Some(variant))
}

impl Target for Shredder {
    type Error = Error;

    /// Only the width of an integer or a decimal may change.
    fn typed(&mut self, slot: Slot<'_>, primitive: Primitive<'_>) -> bool {
        let given = primitive.to_logical();
        let as_stored = || {
            let (ShapeKind::Leaf(index), false) =
                (&slot.shape.kind, matches!(primitive, Primitive::Unknown(_)))
            else {
                return None;
            };
            let column = self.schema.columns().get(*index)?;
            let mut values = Batch::for_column(column).values;
            stored::push(given, column.logical_type(), &mut values)?;
            let read = Meaning::of(column).apply(values.get(0)?);
            let is_nan = std::mem::discriminant(&read) == std::mem::discriminant(&given)
                && given.as_float().is_some_and(f64::is_nan);
            (read == given || is_nan).then_some(())?;
            Some(values)
        };
        as_stored().is_some_and(|value| self.value(slot).extend(value.as_ref()).is_ok())
    }

    fn bytes(&mut self, slot: Slot<'_>, bytes: Option<&[u8]>) -> Result<()> {
        match bytes {
            None => self.null_or_error(slot),
            Some(bytes) => {
                push_bytes(bytes, self.value(slot)).ok_or_else(|| self.misfit(slot, "a Variant"))
            }
        }
    }

    fn empty(&mut self, slot: Slot<'_>) -> Result<()> {
        Self::empty(self, slot);
        Ok(())
    }

    fn null(&mut self, slot: Slot<'_>) -> Result<bool> {
        Ok(Self::null(self, slot))
    }

    fn no_place(&self, group: Slot<'_>, found: &str) -> Error {
        self.misfit(group, found)
    }

    fn failure(&self, error: Error) -> Error {
        error.with_kind(ErrorKind::InvalidInput)
    }
}
