//! A Variant into the columns of a VARIANT group, shredded as far as its fields allow.

use parqodec::Error;
use parqodec::schema::Shape;

use crate::parse::excerpt;
use crate::shredder::Slot;
use crate::variant::{Primitive, Value, Variant};

/// A shredder, and how its owner reports faults.
pub(crate) trait Target {
    type Error;

    /// Stores `primitive` if `slot` is a leaf that gives it back.
    fn typed(&mut self, slot: Slot<'_>, primitive: Primitive<'_>) -> bool;

    fn bytes(&mut self, slot: Slot<'_>, bytes: Option<&[u8]>) -> Result<(), Self::Error>;

    fn empty(&mut self, slot: Slot<'_>) -> Result<(), Self::Error>;

    /// Returns `false` if the slot is required.
    fn null(&mut self, slot: Slot<'_>) -> Result<bool, Self::Error>;

    fn no_place(&self, group: Slot<'_>, found: &str) -> Self::Error;

    fn failure(&self, error: Error) -> Self::Error;

    fn in_field(error: Self::Error, _name: &str) -> Self::Error {
        error
    }

    fn in_element(error: Self::Error, _position: usize) -> Self::Error {
        error
    }
}

/// Fills the `value` and the `typed_value` of `group`. `None` is a field that an object lacks.
pub(crate) fn split<T: Target>(
    to: &mut T,
    group: Slot<'_>,
    variant: Option<Variant<'_>>,
) -> Result<(), T::Error> {
    let no_place = |to: &T| {
        let found = variant.map_or("a missing key".into(), |it| excerpt(&it.to_string()));
        to.no_place(group, &found)
    };
    let residue;
    let mut rest = variant.map(Variant::value_bytes);
    match (part(group, "typed_value"), variant.map(Variant::get)) {
        (None, _) => {}
        (Some(typed), _) if typed.shape.columns.is_empty() => {}
        (Some(typed), Some(Value::Object(object))) if !typed.shape.fields().is_empty() => {
            let mut shredded = Vec::new();
            for field in typed.shape.fields() {
                let value = object.get(&field.name);
                split(to, typed.part(field), value).map_err(|it| T::in_field(it, &field.name))?;
                shredded.extend(value.map(|_| field.name.as_str()));
            }
            residue = (object.without(&mut shredded)).map_err(|error| to.failure(error))?;
            rest = residue.as_deref();
        }
        (Some(typed), Some(Value::Array(array))) if typed.element(0).is_some() => {
            if array.is_empty() {
                to.empty(typed)?;
            }
            let slots = (0..array.len()).filter_map(|position| typed.element(position));
            for (position, (slot, element)) in slots.zip(array.iter()).enumerate() {
                split(to, slot, Some(element)).map_err(|it| T::in_element(it, position))?;
            }
            rest = None;
        }
        (Some(typed), Some(Value::Primitive(primitive))) if to.typed(typed, primitive) => {
            rest = None;
        }
        (Some(typed), _) => {
            if !to.null(typed)? {
                return Err(no_place(to));
            }
        }
    }
    match part(group, "value") {
        Some(value) => to.bytes(value, rest),
        None => rest.map_or(Ok(()), |_| Err(no_place(to))),
    }
}

/// The field of `group` with this name.
pub(crate) fn part<'s>(group: Slot<'s>, name: &str) -> Option<Slot<'s>> {
    let is_named = |field: &&Shape| field.name == name;
    Some(group.part(group.shape.fields().iter().find(is_named)?))
}
