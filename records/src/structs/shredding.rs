//! The steps of writing that are the same for every type.

use std::fmt;

use parqodec::{Error, Result};

use super::ToParquet;
use super::naming::{Label, type_name};
use crate::shredder::{Shredder, Slot};

/// Shreds values that share a slot, one after the other.
#[inline]
pub fn shred_each<'a, T: ToParquet + ?Sized + 'a>(
    mut values: impl Iterator<Item = Option<&'a T>>,
    slot: Slot<'_>,
    to: &mut Shredder,
) -> Result<()> {
    values.try_for_each(|value| match value {
        Some(value) => value.shred(slot, to),
        None => to.null_or_error(slot),
    })
}

/// Shreds `value` as a `Stored`.
#[inline]
pub fn shred_via<'a, T, Stored>(value: &'a T, slot: Slot<'_>, to: &mut Shredder) -> Result<()>
where
    Stored: ToParquet + TryFrom<&'a T, Error: fmt::Display>,
{
    match Stored::try_from(value) {
        Ok(stored) => stored.shred(slot, to),
        Err(cause) => Err(to.misfit(slot, format_args!("this {}: {cause}", type_name::<T>()))),
    }
}

impl Shredder {
    #[inline]
    pub(crate) fn null_or_error(&mut self, slot: Slot<'_>) -> Result<()> {
        match self.null(slot) {
            true => Ok(()),
            false => Err(self.misfit(slot, "a null, as it is required")),
        }
    }

    /// Fails if the slot is given more than a null, or `has_elements`, with no column to say so.
    #[inline(always)]
    pub(crate) fn check_is_kept(&self, slot: Slot<'_>, has_elements: bool) -> Result<()> {
        match slot.shape.columns.is_empty() && (slot.shape.nullable || has_elements) {
            true => Err(self.misfit(slot, "a value, as it has no columns")),
            false => Ok(()),
        }
    }

    /// The slots of a struct with `N` fields.
    #[inline(always)]
    pub fn fields<'s, const N: usize>(&self, slot: Slot<'s>) -> Result<[Slot<'s>; N]> {
        self.check_is_kept(slot, false)?;
        match <&[_; N]>::try_from(slot.shape.fields()) {
            Ok(fields) => Ok(fields.each_ref().map(|field| slot.part(field))),
            Err(_) => Err(self.misfit(slot, "this struct")),
        }
    }

    #[cold]
    pub(crate) fn misfit(&self, slot: Slot<'_>, value: impl fmt::Display) -> Error {
        let label = Label::new(&self.schema, slot.shape);
        Error::invalid_input(format_args!("{label} cannot hold {value}"))
    }
}
