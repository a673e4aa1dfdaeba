//! Any JSON into a VARIANT group, shredded as far as the group's fields allow.

use parqodec::schema::{Column, LogicalType, Shape, ShapeKind};
use parqodec::{Batch, Values};

use super::scanner::Scanner;
use super::trouble::{Parsed, Trouble};
use super::walker::Walker;
use crate::parse::excerpt;
use crate::shredder::Slot;
use crate::variant::{Primitive, Value, Variant};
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
        self.bytes(&start, metadata, Some(variant.metadata().as_bytes()))?;
        self.pair(&start, group, Some(variant))?;
        self.builder = Some(builder);
        Ok(())
    }

    /// Fills the `value` and the `typed_value` of `group`. `None` is a field that an object lacks.
    fn pair(
        &mut self,
        json: &Scanner<'_>,
        group: Slot<'_>,
        variant: Option<Variant<'_>>,
    ) -> Parsed<()> {
        let residue;
        let mut rest = variant.map(Variant::value_bytes);
        match (part(group, "typed_value"), variant.map(Variant::get)) {
            (None, _) => {}
            (Some(typed), _) if typed.shape.columns.is_empty() => {}
            (Some(typed), Some(Value::Object(object))) if !typed.shape.fields().is_empty() => {
                let fields = typed.shape.fields();
                let mut shredded = Vec::new();
                for field in fields {
                    let value = object.get(&field.name);
                    (self.pair(json, typed.part(field), value))
                        .map_err(|it| it.in_field(&field.name))?;
                    shredded.extend(value.map(|_| field.name.as_str()));
                }
                residue = (object.without(&mut shredded))
                    .map_err(|error| Trouble::new(json.at, error))?;
                rest = residue.as_deref();
            }
            (Some(typed), Some(Value::Array(array))) if typed.element(0).is_some() => {
                if array.is_empty() {
                    self.empty(json, typed)?;
                }
                let slots = (0..array.len()).filter_map(|position| typed.element(position));
                for (position, (slot, element)) in slots.zip(array.iter()).enumerate() {
                    (self.pair(json, slot, Some(element))).map_err(|it| it.in_element(position))?;
                }
                rest = None;
            }
            (Some(typed), Some(Value::Primitive(primitive))) if self.typed(typed, primitive) => {
                rest = None;
            }
            (Some(typed), _) => {
                self.count(json, typed)?;
                if !self.shredder.null(typed) {
                    return Err(no_place(json, variant));
                }
            }
        }
        match part(group, "value") {
            Some(value) => self.bytes(json, value, rest),
            None => rest.map_or(Ok(()), |_| Err(no_place(json, variant))),
        }
    }

    /// Stores `primitive` if `slot` is a leaf that gives it back.
    fn typed(&mut self, slot: Slot<'_>, primitive: Primitive<'_>) -> bool {
        let ShapeKind::Leaf(index) = slot.shape.kind else {
            return false;
        };
        let column = self.schema.columns().get(index);
        (column.and_then(|column| as_stored(primitive, column)))
            .is_some_and(|value| self.shredder.value(slot).extend(value.as_ref()).is_ok())
    }

    fn bytes(&mut self, json: &Scanner<'_>, slot: Slot<'_>, bytes: Option<&[u8]>) -> Parsed<()> {
        let is_stored = match bytes {
            None => self.shredder.null(slot),
            Some(bytes) => match self.shredder.value(slot) {
                Values::ByteArray(all) => all.push(bytes).is_ok(),
                _ => false,
            },
        };
        match is_stored {
            true => Ok(()),
            false => Err(json.misfit("a value that suits the VARIANT's required fields")),
        }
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

fn part<'s>(group: Slot<'s>, name: &str) -> Option<Slot<'s>> {
    let is_named = |field: &&Shape| field.name == name;
    Some(group.part(group.shape.fields().iter().find(is_named)?))
}

#[cold]
fn no_place(json: &Scanner<'_>, variant: Option<Variant<'_>>) -> Trouble {
    let found = variant.map_or("a missing key".into(), |it| excerpt(&it.to_string()));
    Trouble::misfit(
        json.at,
        format_args!("the shredded VARIANT has no place for {found}"),
    )
}
