//! Any JSON into a VARIANT group, shredded as far as the group's fields allow.

use parqodec::schema::{Column, LogicalType, ShapeKind};
use parqodec::{Batch, Error, Values};

use super::scanner::Scanner;
use super::trouble::{Parsed, Trouble};
use super::walker::Walker;
use crate::shredder::Slot;
use crate::variant::Primitive;
use crate::variant::shredding::{Target, part, split};
use crate::{Meaning, ValueParser};

impl<'t> Walker<'_, 't> {
    #[inline(never)]
    pub(super) fn variant(&mut self, json: &mut Scanner<'t>, group: Slot<'_>) -> Parsed<()> {
        let start = json.clone();
        let (Some(metadata), Some(LogicalType::Variant { version: 1 })) =
            (part(group, "metadata"), &group.shape.logical_type)
        else {
            return Err(Trouble::new(start.at, "only version 1 of VARIANT is known"));
        };
        let mut builder = self.builder.take().unwrap_or_default();
        let variant = (builder.printed_json(json.value(false)?).finish())
            .map_err(|error| Trouble::new(start.at, error))?;
        let mut target = Place(self, &start);
        target.bytes(metadata, Some(variant.metadata().as_bytes()))?;
        split(&mut target, group, Some(variant))?;
        self.builder = Some(builder);
        Ok(())
    }
}

/// A walker, and where in the text its Variant starts.
struct Place<'a, 'w, 't>(&'a mut Walker<'w, 't>, &'a Scanner<'t>);

impl Target for Place<'_, '_, '_> {
    type Error = Trouble;

    fn typed(&mut self, slot: Slot<'_>, primitive: Primitive<'_>) -> bool {
        let ShapeKind::Leaf(index) = slot.shape.kind else {
            return false;
        };
        let column = self.0.schema.columns().get(index);
        (column.and_then(|column| as_stored(primitive, column)))
            .is_some_and(|value| self.0.shredder.value(slot).extend(value.as_ref()).is_ok())
    }

    fn bytes(&mut self, slot: Slot<'_>, bytes: Option<&[u8]>) -> Parsed<()> {
        let is_stored = match bytes {
            None => self.0.shredder.null(slot),
            Some(bytes) => match self.0.shredder.value(slot) {
                Values::ByteArray(all) => all.push(bytes).is_ok(),
                _ => false,
            },
        };
        match is_stored {
            true => Ok(()),
            false => Err(self
                .1
                .misfit("a value that suits the VARIANT's required fields")),
        }
    }

    fn empty(&mut self, slot: Slot<'_>) -> Parsed<()> {
        self.0.empty(self.1, slot)
    }

    fn null(&mut self, slot: Slot<'_>) -> Parsed<bool> {
        self.0.count(self.1, slot)?;
        Ok(self.0.shredder.null(slot))
    }

    #[cold]
    fn no_place(&self, _: Slot<'_>, found: &str) -> Trouble {
        let cause = format_args!("the shredded VARIANT has no place for {found}");
        Trouble::misfit(self.1.at, cause)
    }

    fn failure(&self, error: Error) -> Trouble {
        Trouble::new(self.1.at, error)
    }

    fn in_field(trouble: Trouble, name: &str) -> Trouble {
        trouble.in_field(name)
    }

    fn in_element(trouble: Trouble, position: usize) -> Trouble {
        trouble.in_element(position)
    }
}

/// The value of `column` that prints as `primitive` does, or is the same decimal number.
fn as_stored(primitive: Primitive<'_>, column: &Column) -> Option<Values> {
    let (given, mut values) = (primitive.to_logical(), Batch::for_column(column).values);
    ValueParser::new(column).try_push(&given.to_string(), &mut values)?;
    let printed = [given, Meaning::of(column).apply(values.get(0)?)].map(|value| {
        let mut json = Vec::new();
        value.write_json(&mut json);
        json
    });
    let is_same = match column.logical_type() {
        Some(LogicalType::Decimal { .. }) if given.is_number() => true,
        // A decimal prints as a string, but is not one.
        _ if matches!(given, crate::LogicalValue::Decimal(_)) => false,
        _ => printed[0] == printed[1],
    };
    is_same.then_some(values)
}
