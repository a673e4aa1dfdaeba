//! Maps, and vectors of pairs.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use parqodec::Result;
use parqodec::schema::{Field, LogicalType, Repetition, Shape, ShapeKind};

use super::support::{Assembly, Binder, Binding, Declarer, Shredder, Slot, assemble};
use super::{FromParquet, Kind, ToParquet};

macro_rules! writes_entries {
    ($([$($more:tt)*] $map:ty, $entry:expr;)*) => {$(
        impl<K: ToParquet, V: ToParquet, $($more)*> ToParquet for $map {
            const RECURSIVE_TYPES_HAVE_NO_SCHEMA: () = {
                let () = K::RECURSIVE_TYPES_HAVE_NO_SCHEMA;
                V::RECURSIVE_TYPES_HAVE_NO_SCHEMA
            };

            fn declare(annotation: Option<LogicalType>, declarer: &mut Declarer) -> Result<Field> {
                let (key, value) = (K::declare(None, declarer)?, V::declare(annotation, declarer)?);
                Ok(Field::map("", Repetition::Required, key, value))
            }

            #[inline]
            fn shred(&self, slot: Slot<'_>, to: &mut Shredder) -> Result<()> {
                shred_map(self.iter().map($entry), slot, to, |_| false)
            }
        }
    )*};
}
writes_entries! {
    [S] HashMap<K, V, S>, |entry| entry;
    [] BTreeMap<K, V>, |entry| entry;
    [] [(K, V)], |(key, value)| (key, value);
}

/// A map without values takes only those that are `is_null`.
#[inline]
pub(crate) fn shred_map<'a, K: ToParquet + 'a, V: ToParquet + 'a>(
    entries: impl ExactSizeIterator<Item = (&'a K, &'a V)>,
    slot: Slot<'_>,
    to: &mut Shredder,
    is_null: impl Fn(&V) -> bool,
) -> Result<()> {
    let (ShapeKind::Map { value: shape, .. }, Some(mut key_slot), Some(later_slot)) =
        (&slot.shape.kind, slot.element(0), slot.element(1))
    else {
        return Err(to.misfit(slot, "a map"));
    };
    to.check_is_kept(slot, entries.len() > 0)?;
    if entries.len() == 0 {
        to.empty(slot);
    }
    for (key, value) in entries {
        key.shred(key_slot, to)?;
        match shape {
            Some(shape) => value.shred(key_slot.part(shape), to)?,
            None if is_null(value) => {}
            None => return Err(to.misfit(slot, "values, as it has only keys")),
        }
        key_slot = later_slot;
    }
    Ok(())
}

macro_rules! reads_entries {
    ($([$($generics:tt)*] $map:ty, $new:expr, $add:expr;)*) => {$(
        impl<$($generics)*, V: FromParquet> FromParquet for $map {
            fn bind<'s>(
                shape: &'s Shape,
                annotation: Option<&LogicalType>,
                binder: &mut Binder<'s>,
            ) -> Result<Binding> {
                let ShapeKind::Map { key, value, .. } = &shape.kind else {
                    return Err(binder.mismatch::<Self>(shape, None));
                };
                let mut parts = vec![K::bind(key, None, binder)?];
                match value {
                    Some(value) => parts.push(V::bind(value, annotation, binder)?),
                    None if V::null().is_some() => {}
                    None => return Err(binder.mismatch::<Self>(shape, None)),
                }
                // Tables and trees are about half full.
                binder.repeated::<Self>(shape, Kind::Map, parts, 2 * size_of::<(K, V)>())
            }

            #[inline]
            fn assemble(binding: &Binding, from: &mut Assembly<'_>, repetition: u8) -> Result<Self> {
                assemble_map(binding, from, repetition, $new, $add)
            }
        }
    )*};
}
// The specification has the last of equal keys win.
reads_entries! {
    [K: FromParquet + Eq + Hash, S: BuildHasher + Default] HashMap<K, V, S>,
        |length| Self::with_capacity_and_hasher(length, S::default()),
        |map, (key, value)| drop(map.insert(key, value));
    [K: FromParquet + Ord] BTreeMap<K, V>,
        |_| Self::new(),
        |map, (key, value)| drop(map.insert(key, value));
    [K: FromParquet] Vec<(K, V)>, Self::with_capacity, Self::push;
}

#[inline]
pub(crate) fn assemble_map<M, K: FromParquet, V: FromParquet>(
    binding: &Binding,
    from: &mut Assembly<'_>,
    repetition: u8,
    new: impl FnOnce(usize) -> M,
    add: impl Fn(&mut M, (K, V)),
) -> Result<M> {
    let mut map = new(from.count_elements(&binding.cursors, binding.list));
    from.for_each_element(
        &binding.cursors,
        binding.list,
        repetition,
        |from, repetition| {
            let key = assemble(binding.part(0), from, repetition)?;
            let value = match binding.parts.get(1) {
                Some(value) => assemble(value, from, repetition)?,
                None => V::null().ok_or_else(|| binding.error(from.row, "has no values"))?,
            };
            add(&mut map, (key, value));
            Ok(())
        },
    )?;
    Ok(map)
}
