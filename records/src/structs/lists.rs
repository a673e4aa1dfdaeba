//! Slices and vectors.

use parqodec::Result;
use parqodec::schema::{Field, LogicalType, Repetition, Shape, ShapeKind};

use super::leaves::{Blob, bind_bytes, take_leaf};
use super::support::{Assembly, Binder, Binding, Declarer, Shredder, Slot, assemble, shred_each};
use super::{FromParquet, Kind, ToParquet};

impl<T: ToParquet> ToParquet for [T] {
    const RECURSIVE_TYPES_HAVE_NO_SCHEMA: () = T::RECURSIVE_TYPES_HAVE_NO_SCHEMA;

    fn declare(annotation: Option<LogicalType>, declarer: &mut Declarer) -> Result<Field> {
        if T::as_bytes(&[]).is_some() {
            return Blob::declare(annotation, declarer);
        }
        let element = T::declare(annotation, declarer)?;
        Ok(Field::list("", Repetition::Required, element))
    }

    #[inline]
    fn shred(&self, slot: Slot<'_>, to: &mut Shredder) -> Result<()> {
        match T::as_bytes(self) {
            Some(bytes) => Blob(bytes).shred(slot, to),
            None => shred_list(self, slot, to),
        }
    }
}

#[inline]
pub(crate) fn shred_list<T: ToParquet>(
    elements: &[T],
    slot: Slot<'_>,
    to: &mut Shredder,
) -> Result<()> {
    /// Below this, setting up a run costs more than it saves.
    const SHORTEST_RUN: usize = 4;
    let Some((first_slot, later_slot)) = slot.element(0).zip(slot.element(1)) else {
        return Err(to.misfit(slot, "a list"));
    };
    to.check_is_kept(slot, !elements.is_empty())?;
    let Some((first, rest)) = elements.split_first() else {
        to.empty(slot);
        return Ok(());
    };
    first.shred(first_slot, to)?;
    let rest = rest.iter().map(Some);
    if T::IS_LEAF
        && rest.len() >= SHORTEST_RUN
        && T::shred_all(rest.clone(), later_slot, to).is_ok()
    {
        return Ok(());
    }
    // After a failed run, this names the value.
    shred_each(rest, later_slot, to)
}

impl<T> ToParquet for Vec<T>
where
    [T]: ToParquet,
{
    const RECURSIVE_TYPES_HAVE_NO_SCHEMA: () = <[T]>::RECURSIVE_TYPES_HAVE_NO_SCHEMA;

    fn declare(annotation: Option<LogicalType>, declarer: &mut Declarer) -> Result<Field> {
        <[T]>::declare(annotation, declarer)
    }

    #[inline]
    fn shred(&self, slot: Slot<'_>, to: &mut Shredder) -> Result<()> {
        self.as_slice().shred(slot, to)
    }
}

impl<T: FromParquet> FromParquet for Vec<T> {
    fn bind<'s>(
        shape: &'s Shape,
        annotation: Option<&LogicalType>,
        binder: &mut Binder<'s>,
    ) -> Result<Binding> {
        match &shape.kind {
            ShapeKind::List { element, .. }
            | ShapeKind::Map {
                key: element,
                value: None,
                ..
            } => {
                let element = T::bind(element, annotation, binder)?;
                binder.repeated::<Self>(shape, Kind::List, vec![element], size_of::<T>())
            }
            _ if T::from_bytes(&[]).is_some() => bind_bytes::<Self>(shape, annotation, binder),
            _ => Err(binder.mismatch::<Self>(shape, None)),
        }
    }

    #[inline]
    fn assemble(binding: &Binding, from: &mut Assembly<'_>, repetition: u8) -> Result<Self> {
        match T::from_bytes(&[]).is_some() && binding.parts.is_empty() {
            true => take_leaf(binding, from, repetition, |cursor, index| {
                T::from_bytes(cursor.bytes(index)?)
            }),
            false => assemble_list(binding, from, repetition),
        }
    }
}

#[inline]
pub(crate) fn assemble_list<T: FromParquet>(
    binding: &Binding,
    from: &mut Assembly<'_>,
    repetition: u8,
) -> Result<Vec<T>> {
    let (cursors, list, element) = (&binding.cursors, binding.list, binding.part(0));
    let mut elements = Vec::with_capacity(from.count_elements(cursors, list));
    from.for_each_element(cursors, list, repetition, |from, repetition| {
        elements.push(assemble(element, from, repetition)?);
        T::assemble_run(
            element,
            from,
            list.repetition,
            usize::MAX,
            |it| it,
            &mut elements,
        )
    })?;
    Ok(elements)
}
