//! The walk over a struct's fields.
//!
//! Writers emit fields by ascending id, each with a one-byte header. So the walk first tries every
//! declared field once, in order, at one comparison each. Whatever is left before the stop byte
//! goes to a general loop.

use std::marker::PhantomData;

use super::skip::skip;
use super::{Presence, Reader, Thrift, Value, WireType};
use crate::error::{Cause, Error, Result};

/// Consumes the values of the fields of an `S`.
pub(crate) trait Visitor<S> {
    /// Must read or check the `T` ahead. Matching on `ID` costs nothing at run time.
    fn field<const ID: i16, T: Value>(
        &mut self,
        reader: &mut Reader<'_>,
        wire: WireType,
    ) -> Result<()>;

    /// Whether [`Self::unknown`] wants a copy of the next field that is skipped.
    fn keeps_unknown(&self) -> bool {
        false
    }

    /// Is told of a field that was skipped.
    fn unknown(&mut self, _id: i16, _wire: WireType, _payload: &[u8]) {}
}

/// The visitor that keeps nothing.
pub(crate) struct Checker;

impl<S> Visitor<S> for Checker {
    #[inline(always)]
    fn field<const ID: i16, T: Value>(
        &mut self,
        reader: &mut Reader<'_>,
        wire: WireType,
    ) -> Result<()> {
        T::check(reader, wire)
    }
}

/// A struct or union, as the macros declare it.
pub(crate) trait Struct: Thrift {
    /// Has each field's id as a constant of the field's name, for visitors to match on.
    type Id;

    /// A bit for the id of each required field.
    const REQUIRED: u32 = {
        let (mut fields, mut bits) = (Self::DESCRIPTION.fields, 0);
        while let [field, rest @ ..] = fields {
            if matches!(field.presence, Presence::Required) {
                bits |= 1 << field.id;
            }
            fields = rest;
        }
        bits
    };

    /// Hands every field up to the stop byte to `visitor`.
    fn walk(reader: &mut Reader<'_>, visitor: &mut impl Visitor<Self>) -> Result<()>;

    /// Hands one field to `visitor` if it is known, and says whether it was.
    fn visit(
        id: i16,
        wire: WireType,
        reader: &mut Reader<'_>,
        visitor: &mut impl Visitor<Self>,
    ) -> Result<bool>;
}

/// How far a walk over an `S` has come.
pub(crate) struct Fields<S> {
    /// The next byte plus 16 times the last field's id. For a one-byte header that makes
    /// `id << 4 | type`, whichever field came before; any other byte matches no later field.
    key: usize,
    structure: PhantomData<S>,
}

impl<S: Struct> Fields<S> {
    #[inline(always)]
    pub(crate) fn start(reader: &Reader<'_>) -> Self {
        Self {
            key: key(0, reader.peek()),
            structure: PhantomData,
        }
    }

    /// Visits field `ID` if it comes next, in its usual form. Says whether the pass in order may
    /// go on, which it may not past a required field.
    #[inline(always)]
    pub(crate) fn next<const ID: i16, T: Value>(
        &mut self,
        reader: &mut Reader<'_>,
        visitor: &mut impl Visitor<S>,
    ) -> Result<bool> {
        let wire = if self.key == key(ID, T::WIRE as u8) {
            T::WIRE
        } else if T::WIRE.is_bool() && self.key == key(ID, WireType::False as u8) {
            WireType::False
        } else {
            return Ok(S::REQUIRED & 1 << ID == 0);
        };
        let mut value = *reader;
        value.advance(1);
        if !T::is_usual(&value) {
            return Ok(false);
        }
        *reader = value;
        visitor
            .field::<ID, T>(reader, wire)
            .map_err(|error| Self::at(error, Some(ID)))?;
        self.key = key(ID, reader.peek());
        Ok(true)
    }

    /// Visits the remaining fields and takes the stop byte. `complete` says that the pass in order
    /// reached the last declared field.
    #[inline(always)]
    pub(crate) fn finish(
        &self,
        complete: bool,
        reader: &mut Reader<'_>,
        visitor: &mut impl Visitor<S>,
    ) -> Result<()> {
        if complete && reader.peek() == WireType::Stop as u8 {
            reader.advance(1);
            return Ok(());
        }
        let last = (self.key.wrapping_sub(reader.peek().into()) >> 4) as i16;
        reader.detached(move |reader| Self::any_order(last, reader, visitor))
    }

    #[cold]
    #[inline(never)]
    fn any_order(
        mut last: i16,
        reader: &mut Reader<'_>,
        visitor: &mut impl Visitor<S>,
    ) -> Result<()> {
        // The pass in order has seen every required field up to `last`.
        let mut missing = S::REQUIRED & (u32::MAX << 1) << last;
        let between_fields = |error| Self::at(error, None);
        while let Some((id, wire)) = reader.field_header(last).map_err(between_fields)? {
            let in_field = |error| Self::at(error, Some(id));
            if S::visit(id, wire, reader, visitor).map_err(in_field)? {
                missing &= !bit(id);
            } else {
                let start = reader.position();
                skip(reader, wire).map_err(in_field)?;
                let payload = reader.since(start);
                if visitor.keeps_unknown() {
                    reader.ask(payload.len())?;
                    visitor.unknown(id, wire, payload);
                }
            }
            last = id;
        }
        if missing == 0 {
            return Ok(());
        }
        Err(Self::at(
            reader.error(Cause::MissingField),
            Some(missing.trailing_zeros() as i16),
        ))
    }

    #[inline(always)]
    fn at(error: Error, id: Option<i16>) -> Error {
        error.within(S::DESCRIPTION, id)
    }
}

#[inline(always)]
fn key(id: i16, byte: u8) -> usize {
    ((id as usize) << 4).wrapping_add(byte.into())
}

#[inline(always)]
fn bit(id: i16) -> u32 {
    1u32.checked_shl(id as u32).unwrap_or(0)
}

/// [`Struct::walk`] as a real call, with a cursor of its own.
#[inline]
pub(crate) fn read_struct<S: Struct>(
    reader: &mut Reader<'_>,
    visitor: &mut impl Visitor<S>,
) -> Result<()> {
    reader.detached(|reader| S::walk(reader, visitor))
}
